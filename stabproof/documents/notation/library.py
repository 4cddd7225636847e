"""The definitions of the bundled library, such as `convex`, so that a paper's words meet the library's lemmas."""

from __future__ import annotations

import re
from functools import cache

from stabproof.syntax.blocks import Define
from stabproof.syntax.bundled import BUNDLED
from stabproof.syntax.files import parse_file
from stabproof.terms.tree import Definition

_FILES = ("gradients", "convexity", "jensen", "chain_rule")
_DEFINITION = re.compile(r"^define .*(?:\n[ \t].*)*", re.MULTILINE)


def definition(name: str) -> Definition:
    return _definitions()[name]


@cache
def _definitions() -> dict[str, Definition]:
    texts = ((BUNDLED / "library" / f"{file}.proof").read_text("utf-8") for file in _FILES)
    parsed = parse_file("\n".join(found for text in texts for found in _DEFINITION.findall(text)), "library")
    return {entry.name: entry.definition for entry in parsed.entries if isinstance(entry, Define)}
