"""Numbered statements: what each supposes, how a reference finds it, and what outlives its environment."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import inf

from stabproof.documents.formulas.nodes import Node, family_of
from stabproof.documents.model.facts import Fact, Standing
from stabproof.documents.model.lapsing import is_a_range
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.occasions import is_condition
from stabproof.documents.model.paper import Statement
from stabproof.documents.model.scopes import LOOK_BACK, Entry, Scope, View
from stabproof.documents.prose.events import Opening, Part, Reference, Word
from stabproof.documents.prose.readings import Reading
from stabproof.documents.tex.tokens import Token


@dataclass
class Stated:
    """A statement as it was read."""

    scope: Scope
    opening: Opening
    outer: list[Entry]  # the hypotheses of the text around it
    end: int = 0
    claims: int = 0  # the sentences that may conclude something
    headings: int = 0  # those that put conditions on a list of claims
    after_first_claim: float = inf
    parts: dict[tuple[int, int], list[Entry]] = field(default_factory=dict)  # the hypotheses of each listed claim
    givens: list[tuple[Entry, Standing]] = field(default_factory=list)  # what its proof may use


class Results:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.stated: dict[Statement, Stated] = {}
        self._labelled: dict[str, Statement] = {}
        self._named: dict[str, Statement] = {}
        self._opened_by: dict[tuple[int, int], Statement] = {}

    def find(self, reference: Reference) -> Statement | None:
        if reference.label:
            return self._labelled.get(reference.label)
        return self._named.get(f"{reference.noun} {reference.number}".lower())

    def named_in(self, parts: Iterable[Part]) -> list[Statement]:
        """The theorems, lemmas and the like that some words refer to."""
        found = (self.find(part) for part in parts if isinstance(part, Reference))
        return [statement for statement in found if statement and statement.kind == "statement"]

    def opened_by(self, token: Token) -> Statement | None:
        return self._opened_by.get((id(token.source), token.offset))

    def label(self, label: str) -> None:
        if statement := self._ledger.scope.statement:
            statement.labels.append(label)
            self._labelled.setdefault(label, statement)

    def open(self, opening: Opening, title: str) -> Statement:
        ledger = self._ledger
        name = f"{opening.noun} {opening.number}".strip()
        statement = Statement(opening.kind, name, title, opening.token.place, len(ledger.document.sections))
        ledger.paper.statements.append(statement)
        if opening.kind == "statement":
            statement.restates = self._original(opening, name)
        self._named.setdefault(name.lower(), statement)
        self._opened_by[id(opening.token.source), opening.token.offset] = statement
        outer = [entry for scope in ledger.scope.chain for entry in scope.live if entry.hold != "shadow"]
        outer += [entry for entry in ledger.document.exported[-LOOK_BACK:] if not entry.defines]
        ledger.scope = ledger.scope.inner(opening.kind)
        ledger.scope.statement = statement
        self.stated[statement] = Stated(ledger.scope, opening, outer)
        return statement

    def _original(self, opening: Opening, name: str) -> Statement | None:
        """A restatement says so in its title, or has the original's number."""
        words = [part.text.lower() for part in opening.title if isinstance(part, Word)]
        says_so = any(word.startswith(("restat", "repeat")) for word in words) or not (words or opening.number)
        found = self.named_in(opening.title) if says_so else []
        same = self._named.get(name.lower()) if opening.number else None
        return found[0] if found else same

    def note_sentence(self, reading: Reading, since: int) -> None:
        scope = self._ledger.scope
        found = map(self.find, (*reading.references, *reading.under))
        scope.cited.update(each for each in found if each and each.kind == "assumption")
        scope.named += [(since, each) for each in (*reading.references, *reading.under)]
        only_sets_up = (
            reading.supposes
            or reading.sets_the_scene
            or any(said.mood in ("let", "define", "where") for said in reading.saids[:1])
        )
        if not (scope.statement and scope.kind == "statement"):
            return
        stated = self.stated[scope.statement]
        if reading.part:
            said = (e for e in scope.entries[-LOOK_BACK:] if e.born > since and e.standing == "firm")
            own = [entry for entry in said if entry.origin == "hypothesis" or entry.defines]
            is_one = not any(said.restarts for said in reading.saids)
            stated.parts.setdefault(reading.part, own * is_one)
        if reading.is_a_heading:
            stated.headings += 1
            return
        is_worded = stated.claims and any(said.mood == "claim" for said in reading.saids)
        if reading.has_claim or is_worded or not (reading.is_clear or only_sets_up):
            stated.claims += 1
            stated.after_first_claim = min(stated.after_first_claim, self._ledger.clock())
            scope.is_by_chance |= reading.is_by_chance

    def algorithms_at(self, view: View) -> set[Statement | str]:
        """Those that the statement at hand or its proof names, or else the last that the section names.

        One that is not in the document stands as its name.
        """
        for scope in view.scope.chain:
            since = scope.section_at(view.time)
            recent = scope.named[: bisect_right(scope.named, view.time, key=lambda each: each[0])][-LOOK_BACK:]
            named = [
                (time, each) for time, reference in recent if time > since and (each := self._algorithm(reference))
            ]
            if named:
                return {each for time, each in named if scope.parent or time == named[-1][0]}
        return set()

    def _algorithm(self, reference: Reference) -> Statement | str | None:
        if found := self.find(reference):
            return found if found.kind == "algorithm" else None
        return reference.label or reference.number if reference.noun == "algorithm" else None

    def take_on(self, statement: Statement) -> None:
        """As in "under Assumption 1" and "under the conditions of Theorem 2"."""
        scope, stated = self._ledger.scope, self.stated[statement]
        scope.cited.update(stated.scope.cited)
        scope.named += [(self._ledger.clock(), reference) for _, reference in stated.scope.named]
        for entry, standing in stated.givens:
            self._ledger.copy(entry, scope, standing, entry.hold if entry.hold in ("lasting", "shadow") else "assumed")

    def take_over(self, statement: Statement, subject: Node) -> None:
        """As in "let f be as in Theorem 2": what that says of f alone."""
        for entry, standing in self.stated[statement].givens:
            if entry.is_about(subject) and entry.hold != "shadow":
                hold = entry.hold if entry.hold == "lasting" else "assumed"
                self._ledger.copy(entry, self._ledger.scope, standing, hold)

    def recall(self, statement: Statement) -> None:
        """After a claim, "indeed" may start its proof, and "in particular" may be under its hypotheses."""
        for entry, _ in self.stated[statement].givens:
            if entry.hold != "shadow":
                self._ledger.copy(entry, self._ledger.scope, "guess", "paragraph").is_a_case = (
                    statement.kind == "statement"
                )

    def close(self, statement: Statement) -> None:
        ledger, stated = self._ledger, self.stated[statement]
        stated.end, ledger.scope = ledger.clock(), stated.scope.parent or ledger.document
        stated.givens = list(_givens(statement, stated))
        statement.hypotheses = [
            e.says for e, standing in stated.givens if isinstance(e.says, Fact) and standing == "firm"
        ]
        if statement.kind == "statement":
            self.export_notation(stated.scope)
        for entry, standing in stated.givens if statement.kind in ("assumption", "definition", "algorithm") else ():
            if entry.hold != "shadow" and (
                statement.kind == "assumption"
                or (entry.defines and (statement.kind == "algorithm" or entry.hold != "bound"))
                or entry.origin == "implied"
                or (statement.kind == "algorithm" and is_a_range(entry))
            ):
                self._export(entry, "earlier" if standing == "firm" else standing, statement)

    def _export(self, entry: Entry, standing: Standing, source: Statement | None) -> None:
        """Where two algorithms update one symbol, only a reference tells which of them is meant."""
        ledger = self._ledger
        rivals = [
            old
            for subject in entry.subjects * entry.defines
            for old in ledger.view().about(subject)
            if old.defines and (old.source is not source or not source) and _differ(old, entry)
        ]
        if source and source.kind == "algorithm" and is_a_range(entry):
            for old in (old for subject in entry.subjects for old in ledger.view().about(subject)):
                if old.source and old.source is not source and old.source.kind == "algorithm" and not old.defines:
                    old.lapsed = min(old.lapsed, ledger.clock())
        for old in rivals:
            old.is_rivalled, old.lapsed = old.is_rivalled or old.standing != "guess", min(old.lapsed, ledger.clock())
        if isinstance(entry.says, Fact):
            for name in entry.names & set(map(family_of, entry.subjects)):
                ledger.scope.meanings[name].append((ledger.clock(), entry.says.symbols[name]))
        section = ledger.document.section_at(ledger.clock())
        is_rivalled = source is not None and source.kind == "algorithm" and bool(rivals) and standing != "guess"
        is_unclear = is_rivalled and any(old.born > section and old.source for old in rivals)
        if source and source.kind == "assumption" and standing != "guess" and entry.origin != "implied":
            opening = self.stated[source].opening
            is_rivalled, is_unclear = opening.is_optional or opening.is_local, opening.is_optional
        copy = ledger.copy(entry, ledger.scope, "guess" if is_unclear else standing, "lasting")
        copy.source, copy.is_rivalled, copy.premises = source, is_rivalled, entry.premises
        ledger.scope.exported += [copy] * (copy.defines or is_rivalled)

    def export_notation(self, scope: Scope) -> None:
        """A name that a statement or a proof defines is the paper's from then on, if it has no other meaning."""
        view, outside = View(scope, self._ledger.clock()), self._ledger.view()
        for entry in scope.entries:
            if entry.is_notation and entry.hold == "lasting" and view.holds(entry) and not entry.premises:
                if not any(
                    outside.holds(old) and not old.word for subject in entry.subjects for old in outside.about(subject)
                ):
                    self._export(entry, "earlier", None)


def _differ(first: Entry, second: Entry) -> bool:
    return first.formula is None or second.formula is None or first.formula.args != second.formula.args


def _is_under_all(condition: Entry, conclusions: Iterable[Entry]) -> bool:
    place = condition.says.place
    return not is_condition(condition) or all(
        any(each.says.place == place and each.hold == condition.hold for each in entry.premises)
        for entry in conclusions
    )


def _givens(statement: Statement, stated: Stated) -> Iterator[tuple[Entry, Standing]]:
    """A hypothesis that is for only one of a statement's several claims is a guess."""
    view = View(stated.scope, stated.end)
    conclusions = [entry for entry in stated.scope.entries if entry.origin == "conclusion"][-LOOK_BACK:]
    for entry in [*stated.scope.entries, *stated.scope.conditions]:
        is_local = entry.hold in ("sentence", "paragraph")
        standing = (
            entry.standing if entry.hold == "sentence" or entry.scope is not stated.scope else view.standing(entry)
        )
        if standing is None or entry.hold == "asserted" or (entry.hold == "shadow" and not entry.quantifies):
            continue
        is_partial = (is_local and stated.claims > 1) or entry.born > stated.after_first_claim
        is_partial = is_partial or (is_local and entry.standing != "guess" and not _is_under_all(entry, conclusions))
        is_partial = is_partial or (entry.hold == "assumed" and stated.headings > 1)
        if statement.kind == "statement":
            yield entry, "guess" if is_partial and entry.hold != "lasting" else standing
        elif not is_local:
            yield entry, standing
