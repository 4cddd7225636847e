"""The lemmas that provers may cite unasked: the bundled ones, and those of the user's that bear on a step.

A scan of the files' text gives the index, and a lemma's statement is parsed only when a prover asks for it, so the
library's size does not slow a claim. A lemma of the library itself may use only the lemmas above it and those of the
files that it imports, so no proof goes in a circle.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from stabproof.errors import InputError
from stabproof.kernel.theorem import Lemma
from stabproof.provers.lemmas.index import BROAD, MATRIX, Heading, Indexed, form_in, heads_in, heads_of, words_of
from stabproof.syntax.bundled import BUNDLED as BUNDLED
from stabproof.terms.build import ZERO
from stabproof.workers.cache import digest

if TYPE_CHECKING:
    from stabproof.syntax.blocks import Block, ProofFile
    from stabproof.terms.tree import Definition

_ENTRY = re.compile(r"^(?=(?:lemma|theorem|erratum|axiom|instance|define|import|symbol)\s)", re.MULTILINE)
_LEMMA = re.compile(r'(?:lemma|theorem)\s+(\w+)[ \t]*(?:"(.*)")?')
_DEFINE = re.compile(r"define\s+(\w+)")
_UNSAID = re.compile(r'^\s*(?:source|constant|improved)\s.*|"[^"\n]*"|#.*', re.MULTILINE)
_PROOF = re.compile(r"\s(?:proof|by)\s")
_VALUE = re.compile(r"(?<=\))\s+=\s")  # an equation is found by its left side
_SIGN = re.compile(r"^\s*0 <|[<>]=? 0\s*$")


class _Entry(NamedTuple):
    file: str
    title: str
    text: str

    @property
    def is_theorem(self) -> bool:
        return self.text.startswith("theorem")


@dataclass(frozen=True, eq=False)
class Library(Indexed):
    stamp: str  # changes when a bundled file does
    names: frozenset[str] | None = None  # the bundled lemmas that it holds; None for all
    own: tuple[tuple[Heading, Lemma], ...] = ()  # the user's, which hide bundled ones of their names

    @classmethod
    def bundled(cls) -> Library:
        return cls(digest(_texts()))

    @property
    def whole(self) -> bool:
        return self.names is None

    @property
    def version(self) -> str:
        """Changes when any of its lemmas does."""
        return digest(self.stamp, [(lemma.name, lemma.statement.key) for _, lemma in self.own])

    def only(self, names: Iterable[str]) -> Library:
        return replace(self, names=frozenset(names).intersection(_entries(self.stamp)))

    def file_of(self, name: str) -> Path:
        return BUNDLED / "library" / _entries(self.stamp)[name].file

    def definitions(self, names: Iterable[str]) -> dict[str, Definition]:
        """The bundled definitions that have these names."""
        wanted = set(names)
        found = ((file, _DEFINE.match(part)) for file, parts in _parts(self.stamp).items() for part in parts)
        files = {match[1]: file for file, match in found if match and match[1] in wanted}
        entries = (entry for file in set(files.values()) for entry in _definitions(self.stamp, file).entries)
        return {
            entry.name: entry.definition for entry in entries if entry.name in files and hasattr(entry, "definition")
        }

    @cached_property
    def headings(self) -> Sequence[Heading]:
        bundled = (each for each in _headings(self.stamp) if each.name in self and each.name not in self._own)
        return [*(heading for heading, _ in self.own), *bundled]

    @cached_property
    def _own(self) -> dict[str, Lemma]:
        return {lemma.name: lemma for _, lemma in self.own}

    def __reduce__(self) -> tuple[object, ...]:
        return Library, (self.stamp, self.names, self.own)

    def __contains__(self, name: object) -> bool:
        return name in self._own or name in (_entries(self.stamp) if self.names is None else self.names)

    def __iter__(self) -> Iterator[str]:
        return (heading.name for heading in self.headings)

    def __len__(self) -> int:
        return len(self.headings)

    def __getitem__(self, name: str) -> Lemma:
        if name not in self or (lemma := self._own.get(name) or _lemma(self.stamp, name)) is None:
            raise KeyError(name)
        return lemma


def heading_of(block: Block) -> Heading:
    """For a lemma of the user's."""
    shown = block.claim.conclusion
    is_sign = shown.op in ("le", "lt") and ZERO in shown.args
    return Heading(block.name, words_of(f"{block.name} {block.title}"), heads_of([shown]), frozenset(), is_sign, True)


def is_library_file(path: Path) -> bool:
    """Whether it is one, or a copy of one. A copy's lemmas must not be proved by their own originals."""
    return path.parent.name == "library" and (BUNDLED / "library" / path.name).is_file()


def _texts() -> list[tuple[str, str]]:
    return [(path.name, path.read_text("utf-8", "replace")) for path in sorted((BUNDLED / "library").glob("*.proof"))]


@lru_cache(maxsize=1)
def _parts(stamp: str) -> dict[str, list[str]]:
    return {file: _ENTRY.split(text) for file, text in _texts()}


@lru_cache(maxsize=1)
def _entries(stamp: str) -> dict[str, _Entry]:
    found = ((file, _LEMMA.match(part)) for file, parts in _parts(stamp).items() for part in parts)
    return {match[1]: _Entry(file, match[2] or "", match.string) for file, match in found if match}


def _statement(entry: _Entry) -> str:
    """Without its title, its notes and its proof."""
    return _PROOF.split(_UNSAID.sub("", entry.text), maxsplit=1)[0]


@lru_cache(maxsize=1)
def _headings(stamp: str) -> list[Heading]:
    headings = []
    for name, entry in _entries(stamp).items():
        statement = _statement(entry).partition("\n")[2]
        heads, show = heads_in(statement), re.split(r"\sshow\s", statement)[-1]
        shown = heads & heads_in("\n".join([*re.findall(r"\blet\s.*", statement), show]))
        if not shown - BROAD and re.search(r"\bmatrix\b", statement):
            shown |= {MATRIX}
        words = words_of(f"{name} {entry.title}")
        form = form_in(_VALUE.split(show)[0], shown) if entry.is_theorem else None
        headings.append(Heading(name, words, shown, heads - shown, bool(_SIGN.search(show)), form=form))
    return headings


def _parsed(stamp: str, text: str) -> ProofFile:
    from stabproof.syntax.files import parse_file

    return parse_file(text, "library", lambda name, _: _definitions(stamp, f"{name}.proof"))


@lru_cache(maxsize=100)
def _definitions(stamp: str, file: str) -> ProofFile:
    return _parsed(stamp, "".join(part for part in _parts(stamp)[file] if part.startswith(("define", "import"))))


@lru_cache(maxsize=2_000)
def _lemma(stamp: str, name: str) -> Lemma | None:
    entry = _entries(stamp)[name]
    try:
        [block] = _parsed(stamp, f"import {entry.file.removesuffix('.proof')}\n{_statement(entry)}").blocks
    except InputError:  # checking the library reports it; other claims go on without this lemma
        return None
    return Lemma(name, block.claim.statement)
