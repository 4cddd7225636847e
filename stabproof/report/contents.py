"""What a report holds, in which order, and how one part refers to another.

The checked files come first, each after those that it imports, and then the errata. A result or a definition of a
library, or of a file that was not asked for, stands just before its first use. What nothing uses is left out.
So is a lemma that only examples need, and an example for a lemma that is a step to something else, unless it has a
comment.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from stabproof.checking.results import Result, Run, Status
from stabproof.errors import InputError
from stabproof.provers.derived import stated
from stabproof.report.outline import WIDTH, Prose, Span, prose, series
from stabproof.report.phrases import lowered, marked, phrase_of, reprinted
from stabproof.report.proofs import indexed_in, terms_of
from stabproof.report.reasons import Sources
from stabproof.report.setting import Setter
from stabproof.report.sharing import Shared, shared_by
from stabproof.report.symbols import Names
from stabproof.syntax.blocks import Block, Define, Given, ProofFile, Reference
from stabproof.terms.tree import Definition, Term

Item = Block | Define | Shared
_PLURALS = {"Erratum": "Errata"}
_ERRATA = "Each erratum states a disputed claim, and then the values at which it fails. No proof uses one."
_FURTHER = "No result above uses these."


def heading(item: Item) -> str:
    if isinstance(item, Block):
        return "Counterexample" if _refutes(item) else "Example" if item.instance else item.kind.title()
    return "Definition" if isinstance(item, Define) else "Setting"


class Chapter(NamedTuple):
    title: str
    introduction: str
    items: list[Item]


class Contents:
    """With `proofs`, no proof is left out, and the lemmas that a prover chose are stated and proved too."""

    def __init__(self, run: Run, proofs: bool, width: float = WIDTH) -> None:
        self.proofs, self.width = proofs, width
        everything = (*run.supporting, *run.results)
        self.results: dict[Block, Result] = {each.source: each for each in everything if not each.in_document}
        self._by_name = {block.name: block for block in self.results}
        listed = [file for file in run.files if isinstance(file, ProofFile)]
        files = _imports_first(listed)
        self._defines = {
            entry.definition.label: entry for file in files for entry in file.entries if isinstance(entry, Define)
        }
        self._looks = _looks(files)
        self._homes: dict[Item, ProofFile] = {entry: file for file in files for entry in file.entries}
        self.phrases = {label: words for label, each in self._defines.items() if (words := phrase_of(each))}
        self.axioms: dict[str, str] = {}  # the label of each of the kernel's that is cited
        self.vocabulary: dict[str, Definition] = {}  # the definitions in use that no listed or imported file holds
        self.settings: dict[Block, list[Shared]] = {}
        self.labels: dict[Given, str] = {}  # of the lines of settings
        self._uses: dict[Item, list[Item]] = {}
        own = [file for file in files if file in listed and not _in_library(file)] or [f for f in files if f in listed]
        # A definition looks the same where it is quoted as where it is used.
        named = {name: tex for file in own for name, tex in self._looks[file].items()}
        for file in (each for each in files if each not in own):
            defined = {name: tex for name, tex in named.items() if isinstance(file.names.get(name), Define)}
            self._looks[file] = {**self._looks[file], **defined}
        drafts = self._drafts(own, [file for file in listed if file not in own])
        self._own = {item for draft in drafts for item in draft.items}
        self._asides, self.left_out = self._minor([block for file in own for block in file.blocks])
        drafts = [each._replace(items=[item for item in each.items if item not in self.left_out]) for each in drafts]
        self.anchors: dict[Item, str] = {}
        self._taken: set[str] = set()
        self.chapters = [chapter for draft in drafts if (chapter := self._filled(draft)).items]
        self._order = {item: place for place, item in enumerate(self.anchors)}

    def _drafts(self, own: Sequence[ProofFile], libraries: Sequence[ProofFile]) -> list[Chapter]:
        """A file called `errata` goes to the errata whole, with the lemmas that support them."""
        errata: list[Item] = [
            entry for file in own for entry in file.entries if _is_erratum(entry) or _is_of_errata(file)
        ]
        notable = [
            block
            for file in libraries
            for block in file.blocks
            if block.sources or block.constants or (block in self.results and self.results[block].status != Status.FINE)
        ]
        chapters = [_chapter(file) for file in own if not _is_of_errata(file)]
        errata += filter(_is_erratum, notable)
        further = Chapter("Further results", _FURTHER, [block for block in notable if not _is_erratum(block)])
        return [*chapters, Chapter("Errata", _ERRATA, errata), further]

    def _minor(self, blocks: Sequence[Block]) -> tuple[set[Block], set[Block]]:
        """The examples and the limits of constants, with the lemmas that only they need; and those left out."""
        users: dict[Block, list[Block]] = {}
        for block in blocks:
            for cited in block.cited:
                users.setdefault(cited, []).append(block)

        def is_step(block: Block) -> bool:
            return block.kind == "lemma" and block in users and not block.constants

        asides = {block for block in blocks if block.instance and (block.instance.more is None or _refutes(block))}
        limits = {block for block in blocks if block not in users and _only_fills_a_cell(block)}
        asides |= limits
        for block in reversed(blocks):
            if is_step(block) and not block.sources and asides.issuperset(users[block]):
                asides.add(block)
        clean = (each for each in asides if (found := self.results.get(each)) and _is_clean(found) and not self.proofs)
        bare = (each for each in clean if not each.sources and not each.comment and each not in limits)
        return asides, {each for each in bare if not each.instance or is_step(each.instance.of)}

    def _filled(self, draft: Chapter) -> Chapter:
        """With each item after what it uses, and with the settings."""
        items: dict[Item, None] = {}
        pending = draft.items[::-1]
        while pending:  # a chain of citations may be thousands long
            missing = (each for each in self.uses(pending[-1]) if each not in self.anchors and each not in items)
            if needed := next((each for each in missing if not _is_erratum(each)), None):
                pending.append(needed)
            elif (item := pending.pop()) not in self.anchors:
                items[item] = None
        settings = shared_by(
            [item for item in items if isinstance(item, Block) and item in self._own and not item.instance]
        )
        for setting in settings:
            self._homes[setting] = self._homes.get(setting.users[0], _NO_FILE)
            for user in setting.users:
                self.settings.setdefault(user, []).append(setting)
        before = {item: [each for each in settings if each.users[0] is item] for item in items}
        ordered = [each for item in items for each in (*before[item], item)]
        for item in ordered:
            anchor = stem = re.sub(r"[^A-Za-z0-9]+", "-", item.name).strip("-") or "result"
            while anchor in self._taken:
                anchor = f"{stem}--{len(self._taken)}"
            self._taken.add(anchor)
            self.anchors[item] = anchor
        return draft._replace(items=ordered)

    def counterexamples(self, erratum: Block) -> list[Block]:
        return [each for each in self.results if each.instance and each.instance.of is erratum]

    def examples_before(self, block: Block) -> list[Block]:
        """Those that are printed, in the same file."""
        home = self._homes.get(block, _NO_FILE).blocks
        earlier = home[: home.index(block)] if block in home else []
        return [each for each in earlier if each.instance and each in self.anchors]

    def is_quoted(self, block: Block) -> bool:
        return block not in self._own

    def shows_proof(self, block: Block) -> bool:
        """A proof that fails is shown in any case."""
        result = self.results.get(block)
        if result is None or block.kind == "axiom":
            return False
        is_aside = self.is_quoted(block) or block in self._asides
        return self.proofs or not is_aside or result.status != Status.FINE

    def setter(self, terms: Iterable[Term], item: Item | None = None) -> Setter:
        names = Names(terms, self.phrases, self._looks.get(self._homes.get(item, _NO_FILE) if item else _NO_FILE))
        names.indexed = indexed_in(item) if isinstance(item, Block) else set()
        return Setter(names, self.width)

    def uses(self, item: Item) -> list[Item]:
        """The results and definitions that its printed text refers to."""
        if item not in self._uses:
            used: list[Item] = []
            terms = [item.definition.body] if isinstance(item, Define) else []
            if isinstance(item, Block):
                terms = [*item.claim.hypotheses, item.claim.conclusion]
                used += [item.instance.of] if item.instance else []
                if self.shows_proof(item):
                    terms = terms_of(item)
                    chosen = self.results[item].uses if self.proofs else ()
                    used += [*item.cited, *(self._by_name[name] for name in chosen if name in self._by_name)]
                if item.instance:
                    terms += [value for _, value in item.instance.values]
            self._uses[item] = [each for each in dict.fromkeys([*self.defined_in(terms), *used]) if each is not item]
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

    @property
    def sources(self) -> Sources:
        return Sources(self._refer, self._result, lambda name: self._by_name.get(name) in self.anchors)

    def _refer(self, reference: Reference) -> Prose:
        if reference.kind == "rule":
            label = self.axioms.setdefault(reference.name, f"(A{len(self.axioms) + 1})")
            title = stated(reference.name).title
            return prose(marked(lowered(title)), "\N{NBSP}", label) if "theorem" in title else prose(label)
        same_name = [each for each in self._defines.values() if each.name == reference.name and each in self.anchors]
        if reference.block is not None or len(same_name) == 1:
            return self.link(reference.block or same_name[0])
        return prose("definition")

    def _result(self, name: str) -> Prose:
        block = self._by_name.get(name)
        if block in self.anchors and block is not None:
            return self.link(block)
        title = block.title if block else ""
        return prose("“", marked(title), "”") if title else prose(Span("code", name))


_NO_FILE = ProofFile("", "", (), ())


def _only_fills_a_cell(block: Block) -> bool:
    """Such a lemma is there for the table of constants: it says how far a route goes, or what no route can pass."""
    roles = [mark.role for mark in block.constants]
    return block.kind == "lemma" and not block.sources and bool(roles) and all(roles)


def _refutes(block: Block) -> bool:
    return block.instance is not None and block.instance.refutes


def _is_erratum(item: Item) -> bool:
    """Or its counterexample."""
    return isinstance(item, Block) and (item.kind == "erratum" or _refutes(item))


def _is_clean(result: Result) -> bool:
    return result.status == Status.FINE and not result.warnings


def _is_of_errata(file: ProofFile) -> bool:
    return PurePath(file.file).stem == "errata"


def _in_library(file: ProofFile) -> bool:
    return PurePath(file.file).parent.name == "library"


def _looks(files: Sequence[ProofFile]) -> dict[ProofFile, Mapping[str, str]]:
    """A `symbol` line holds in its file, and in those that import it."""
    found: dict[ProofFile, Mapping[str, str]] = {}
    for file in files:
        looks = {name: tex for imported in file.imports for name, tex in found[imported].items()}
        for look in file.looks:
            if not (tex := reprinted(look.latex.strip("$"))):
                raise InputError(f"the symbol of `{look.name}` is not LaTeX that can be read", look.place)
            looks[look.name] = tex
        found[file] = looks
    return found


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
    items: list[Item] = [entry for entry in file.entries if not _is_erratum(entry)]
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
