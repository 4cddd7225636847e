"""The bundled lemmas that provers may cite unasked.

A scan of the files' text finds which holds each name, so only a file that a prover asks for is parsed. A lemma of the
library itself may use only the lemmas above it and those of the files that it imports, so no proof goes in a circle.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from stabproof.errors import InputError
from stabproof.kernel.theorem import Lemma
from stabproof.workers.cache import digest

if TYPE_CHECKING:
    from stabproof.checking.proofs.imports import Loader

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel holds the derivations inside the package; in a clone they lie beside it.
BUNDLED = _PACKAGE / "derivations" if (_PACKAGE / "derivations").is_dir() else _PACKAGE.parent / "derivations"
_HEADING = re.compile(r"^[ \t]*(?:lemma|theorem)[ \t]+(\w+)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Library(Mapping[str, Lemma]):
    stamp: str  # changes when a file of the library does
    names: frozenset[str] | None = None  # None for all

    @classmethod
    def bundled(cls) -> Library:
        return cls(digest(_texts()))

    @property
    def whole(self) -> bool:
        return self.names is None

    def only(self, names: Iterable[str]) -> Library:
        return replace(self, names=frozenset(names).intersection(_index(self.stamp)))

    def file_of(self, name: str) -> Path:
        return _index(self.stamp)[name]

    def __contains__(self, name: object) -> bool:
        return name in (_index(self.stamp) if self.names is None else self.names)

    def __iter__(self) -> Iterator[str]:
        return (name for name in _index(self.stamp) if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, name: str) -> Lemma:
        if name not in self:
            raise KeyError(name)
        return _lemmas(self.stamp, self.file_of(name))[name]


def is_library_file(path: Path) -> bool:
    """Whether it is one, or a copy of one. A copy's lemmas must not be proved by their own originals."""
    return path.parent.name == "library" and (BUNDLED / "library" / path.name).is_file()


def _texts() -> list[tuple[str, str]]:
    return [(path.name, path.read_text("utf-8", "replace")) for path in sorted((BUNDLED / "library").glob("*.proof"))]


@lru_cache(maxsize=1)
def _index(stamp: str) -> dict[str, Path]:
    return {name: BUNDLED / "library" / file for file, text in _texts() for name in _HEADING.findall(text)}


@lru_cache(maxsize=1)
def _loader(stamp: str) -> Loader:
    from stabproof.checking.proofs.imports import Loader

    return Loader()


@lru_cache(maxsize=64)
def _lemmas(stamp: str, path: Path) -> dict[str, Lemma]:
    try:
        blocks = _loader(stamp).load(path).blocks
    except InputError:  # checking the library reports it; other claims go on without this file
        return {}
    return {block.name: Lemma(block.name, block.claim.statement) for block in blocks}
