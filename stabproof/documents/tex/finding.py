"""Finding a file where TeX would look for it, and the limits on how much a document may include."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stabproof.documents.sources import Project
from stabproof.documents.tex.engine import Engine
from stabproof.documents.tex.meanings import Macro, Spoilt
from stabproof.documents.tex.tokens import MAX_DEPTH, Source, Token, text_of
from stabproof.errors import InputError

MAX_INCLUDES = 2000
_REREAD = 4  # times its own size that a document may grow by reading files again, besides a megabyte


@dataclass
class File:
    path: Path
    options: list[str] = field(default_factory=list)
    declared: dict[str, list[Token]] = field(default_factory=dict)  # the code of each option
    at_end: list[list[Token]] = field(default_factory=list)
    is_ending: bool = False
    is_whole: bool = False  # it is included, though it has a preamble and a `document` of its own


class Finder:
    def __init__(self, tex: Engine, project: Project) -> None:
        self._tex, self._project = tex, project
        self.open: list[File] = []
        self.read: dict[Path, Path] = {}  # by identity
        self.imports: list[Path] = []
        self._includes, self._searches, self._room = 0, 0, 2**20

    def find(self, name: str, endings: Sequence[str]) -> Path | None:
        self._searches += 1
        if self._searches > 2 * MAX_INCLUDES:
            raise Spoilt(f"is past the limit of {MAX_INCLUDES} included files, so nothing is read for it")
        usable = 0 < len(name) < 1000 and "\0" not in name
        return next(filter(self._project.exists, self._candidates(name, endings)), None) if usable else None

    def _candidates(self, name: str, endings: Sequence[str]) -> Iterator[Path]:
        # TeX looks where it was started: beside the main file or, for a chapter checked alone, some way above it.
        start = self._project.document.parent
        listing = self._tex.meaning("\\input@path")
        extra = re.findall(r"\{([^{}]*)\}", text_of(listing.body))[:20] if isinstance(listing, Macro) else []
        above = [start.joinpath(*[".."] * steps) for steps in (1, 2, 3)]
        folders = [*reversed(self.imports), start, *(start / each for each in extra), self.open[-1].path.parent]
        for folder in dict.fromkeys([*folders, *above]):
            yield from (_tidy(folder / (name + ending), self._project) for ending in endings)

    def source(self, path: Path) -> Source:
        """Raises `InputError` for a file that can't or mayn't be read."""
        identity = self._project.identity(path)
        self._includes += 1
        if any(self._project.identity(file.path) == identity for file in self.open):
            raise InputError(f"`{path.name}` includes itself")
        if len(self.open) >= MAX_DEPTH:
            raise InputError(f"`{path.name}` is nested deeper than the limit of {MAX_DEPTH}, so it is not read")
        if self._includes > MAX_INCLUDES:
            raise InputError(f"`{path.name}` is past the limit of {MAX_INCLUDES} included files, so it is not read")
        if identity in self.read and self._room < 0:
            raise InputError(f"`{path.name}` is included again past the limit for a document of this size")
        text = self._project.read(path)
        self._room += -len(text) if identity in self.read else _REREAD * len(text)
        return Source(str(path), text, foreign=not self._project.holds(path))


def _tidy(path: Path, project: Project) -> Path:
    """Without `..`, unless a link makes that another file."""
    short = Path(os.path.normpath(path))
    return short if ".." not in path.parts or project.identity(short) == project.identity(path) else path
