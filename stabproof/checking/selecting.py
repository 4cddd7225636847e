"""`--only`: reading a selection, and cutting a proof file down to it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from stabproof.checking.reviews import Selection
from stabproof.errors import InputError
from stabproof.syntax.blocks import Block, ProofFile

_LINES = re.compile(r"(?P<file>.+\.(?:tex|ltx|md|markdown|proof)):(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?", re.I)


def selection(text: str) -> Selection:
    """`FILE:FROM-TO`, `FILE:LINE`, or else a label or a name. A label such as `eq:3-4` is no range."""
    found = _LINES.fullmatch(text) or re.fullmatch(r"(?P<file>.+):(?P<first>\d{1,9})-(?P<last>\d{1,9})", text)
    if not found or (found.re is not _LINES and not os.path.isfile(found["file"])):
        return Selection(text)
    first, last = int(found["first"]), int(found["last"] or found["first"])
    if not 1 <= first <= last:
        raise InputError(f"--only {text}: lines count from 1, and the first can't come after the last")
    return Selection(found["file"], (first, last))


def chosen_blocks(file: ProofFile, only: Selection) -> list[Block]:
    if only.lines is None:
        return [block for block in file.blocks if block.name == only.name]
    if os.path.realpath(only.name) != os.path.realpath(file.file):
        return []
    first, last = only.lines

    def end(block: Block) -> int:
        return max(block.show_place.line, *(step.place.line for step in block.proof.steps()), 0)

    return [block for block in file.blocks if block.place.line <= last and first <= end(block)]


def cut_down(file: ProofFile, only: Sequence[Selection]) -> ProofFile:
    """A file of the chosen blocks and their instances, which imports the whole one."""
    chosen = {block for each in only for block in chosen_blocks(file, each)}
    kept = (block for block in file.blocks if block in chosen or (block.instance and block.instance.of in chosen))
    return replace(file, entries=tuple(kept), imports=(file,))
