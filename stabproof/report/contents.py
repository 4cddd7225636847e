"""What a report holds, in which order, and how one part refers to another.

The checked files come first, each after those that it imports; then the errata; then the files of a `library` folder;
then, as statements only, what is used from files that were not asked for.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from stabproof.checking.results import Result, Run
from stabproof.report.outline import Prose, Span, prose, series
from stabproof.report.phrases import phrase_of
from stabproof.report.proofs import terms_of
from stabproof.report.setting import Setter
from stabproof.syntax.blocks import Block, Define, ProofFile, Reference
from stabproof.terms.tree import Definition, Term

Item = Block | Define
_PLURALS = {"Erratum": "Errata"}


def heading(item: Item) -> str:
    return "Definition" if isinstance(item, Define) else "Example" if item.kind == "instance" else item.kind.title()


class Chapter(NamedTuple):
    title: str
    introduction: str
    items: list[Item]


class Contents:
    """With `found`, the lemmas that a prover chose by itself are listed too. They can differ from run to run."""

    def __init__(self, run: Run, found: bool) -> None:
        everything = (*run.supporting, *run.results)
        self.results: dict[Block, Result] = {each.source: each for each in everything if each.kind != "display"}
        self._by_name = {block.name: block for block in self.results} if found else {}
        listed = [file for file in run.files if isinstance(file, ProofFile)]
        files = _imports_first(listed)
        self._defines = {
            entry.definition.label: entry for file in files for entry in file.entries if isinstance(entry, Define)
        }
        self.phrases = {label: words for label, each in self._defines.items() if (words := phrase_of(each))}
        self.axioms: dict[str, str] = {}  # the label of each of the kernel's that is cited
        self.vocabulary: dict[str, Definition] = {}  # the definitions in use that no listed or imported file holds
        self._uses: dict[Item, list[Item]] = {}
        own, library = ([f for f in files if f in listed and _in_library(f) == wanted] for wanted in (False, True))
        errata: list[Item] = [block for file in own + library for block in file.blocks if block.kind == "erratum"]
        chapters = [*map(_chapter, own), Chapter("Errata", _ERRATA, errata), *map(_chapter, library)]
        self.quoted = self._outside([item for chapter in chapters for item in chapter.items])
        chapters.append(Chapter("Results used from other files", _QUOTED, self.quoted))
        self.chapters = [chapter for chapter in chapters if chapter.items]
        self.anchors: dict[Item, str] = {}
        taken: set[str] = set()
        for item in (item for chapter in self.chapters for item in chapter.items):
            anchor = stem = re.sub(r"[^A-Za-z0-9]+", "-", item.name).strip("-") or "result"
            while anchor in taken:
                anchor = f"{stem}--{len(taken)}"
            taken.add(anchor)
            self.anchors[item] = anchor
        self._order = {item: place for place, item in enumerate(self.anchors)}

    def setter(self, terms: Iterable[Term]) -> Setter:
        return Setter(terms, self.phrases)

    def uses(self, item: Item) -> list[Item]:
        """The results and definitions that it refers to."""
        if item not in self._uses:
            used: list[Item] = []
            if isinstance(item, Block):
                result = self.results.get(item)
                used += [*item.cited, *([item.instance.of] if item.instance else [])]
                used += [
                    self._by_name[name] for name in (() if result is None else result.uses) if name in self._by_name
                ]
            used += self.defined_in(terms_of(item) if isinstance(item, Block) else [item.definition.body])
            self._uses[item] = [each for each in dict.fromkeys(used) if each is not item]
        return self._uses[item]

    def defined_in(self, terms: Iterable[Term]) -> list[Define]:
        found = []
        for definition in _called(terms):
            if definition.label in self._defines:
                found.append(self._defines[definition.label])
            else:
                self.vocabulary[definition.label] = definition
        return found

    def link(self, item: Item) -> Prose:
        return prose(Span("link", self.anchors[item]) if item in self.anchors else Span("code", item.name))

    def links(self, items: Iterable[Item]) -> list[Prose]:
        """With those of one kind together: "Lemmas 2.1 and 2.4"."""
        found: list[Prose] = []
        items = sorted(dict.fromkeys(items), key=lambda item: self._order.get(item, -1))
        for kind, run in groupby(items, lambda item: heading(item) if item in self.anchors else ""):
            group = list(run)
            if kind and group[1:]:
                numbers = series([prose(Span("number", self.anchors[item])) for item in group])
                found.append(prose(_PLURALS.get(kind, f"{kind}s"), "\N{NBSP}", numbers))
            else:
                found += map(self.link, group)
        return found

    def refer(self, references: Iterable[Reference]) -> list[Prose]:
        items: list[Item] = []
        others: list[str] = []
        for reference in references:
            same_name = [each for each in self._defines.values() if each.name == reference.name]
            if reference.kind == "rule":
                others.append(self.axioms.setdefault(reference.name, f"(A{len(self.axioms) + 1})"))
            elif reference.block is not None or len(same_name) == 1:
                items.append(reference.block or same_name[0])
            else:
                others.append("definition")
        return [*self.links(items), *map(prose, dict.fromkeys(others))]

    def _outside(self, inside: list[Item]) -> list[Item]:
        known = set(inside)
        outside = list(dict.fromkeys(used for item in inside for used in self.uses(item) if used not in known))
        known.update(outside)
        for item in outside:
            # Only its statement is printed, so only the definitions in that are needed.
            terms = [item.definition.body] if isinstance(item, Define) else [*item.claim.hypotheses, item.show]
            needed = [each for each in dict.fromkeys(self.defined_in(terms)) if each not in known]
            outside += needed
            known.update(needed)
        return sorted(outside, key=lambda item: (isinstance(item, Block), item.name))


_ERRATA = "Each statement here is expected to be wrong, and nothing rests on it. The checker found the witnesses."
_QUOTED = "These come from files that were not asked for. The same run checked their proofs, which are left out here."


def _in_library(file: ProofFile) -> bool:
    return PurePath(file.file).parent.name == "library"


def _imports_first(listed: list[ProofFile]) -> list[ProofFile]:
    order: dict[ProofFile, None] = {}

    def visit(file: ProofFile) -> None:
        if file not in order:
            for imported in file.imports:
                visit(imported)
            order[file] = None

    for file in listed:
        visit(file)
    return list(order)


def _chapter(file: ProofFile) -> Chapter:
    """A short first line of the opening comment is the title. Otherwise the file's name is."""
    title, _, introduction = file.comment.strip().partition("\n")
    if not title or len(title) > 80 or (introduction[:1].islower() and not title.endswith(".")):
        name = PurePath(file.file).stem.replace("_", " ")
        title, introduction = name[:1].upper() + name[1:], file.comment
    items = [entry for entry in file.entries if not (isinstance(entry, Block) and entry.kind == "erratum")]
    return Chapter(title.strip().removesuffix("."), introduction.strip(), items)


def _called(terms: Iterable[Term]) -> Iterator[Definition]:
    seen: set[Term] = set()
    pending = list(terms)[::-1]
    while pending:
        term = pending.pop()
        if term not in seen:
            seen.add(term)
            pending += reversed(term.args)
            if term.op == "call":
                yield term.data[0]
