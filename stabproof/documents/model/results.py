"""Statements and proofs: which proves which, what a proof is given, and what outlives an environment."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from stabproof.documents.model.facts import Fact, Standing
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.paper import Proof, Statement
from stabproof.documents.model.scopes import Entry, Mark, Scope, View
from stabproof.documents.prose.events import Opening, Reference, Word
from stabproof.documents.prose.readings import Reading
from stabproof.documents.tex.tokens import Token


@dataclass
class Stated:
    """A statement as it was read."""

    scope: Scope
    end: int = 0
    claims_at: list[int] = field(default_factory=list)  # when each sentence that concludes something began
    first_claim_end: float = float("inf")
    outer: list[Entry] = field(default_factory=list)  # the hypotheses of the text around it


class Results:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.stated: dict[Statement, Stated] = {}
        self.ends: dict[Proof, View] = {}
        self.labelled: dict[str, Statement] = {}
        self.cited_in: dict[Proof, list[Reference]] = defaultdict(list)
        self._named: dict[str, Statement] = {}
        self._opened_by: dict[tuple[int, int], Statement] = {}
        self._awaited: Statement | None = None  # by a proof that has no title

    def find(self, reference: Reference) -> Statement | None:
        if reference.label:
            return self.labelled.get(reference.label)
        return self._named.get(f"{reference.noun} {reference.number}")

    def label(self, label: str) -> None:
        if statement := self._ledger.scope.statement:
            statement.labels.append(label)
            self.labelled.setdefault(label, statement)

    def open_statement(self, opening: Opening, title: str) -> Statement:
        ledger = self._ledger
        name = f"{opening.noun} {opening.number}".strip()
        statement = Statement(opening.kind, name, title, opening.token.place)
        ledger.paper.statements.append(statement)
        words = {part.text.lower() for part in opening.title if isinstance(part, Word)}
        if opening.kind == "statement":
            named = (
                self._named_in(opening)
                if any(word.startswith(("restat", "repeat", "formal")) for word in words)
                or not (words or opening.number)
                else None
            )
            statement.restates = named or (self._named.get(name.lower()) if opening.number else None)
            self._awaited = statement
        self._named.setdefault(name.lower(), statement)
        self._opened_by[id(opening.token.source), opening.token.offset] = statement
        outer = [entry for scope in ledger.scope.chain for entry in scope.live if entry.hold != "shadow"]
        ledger.scope = ledger.scope.inner(opening.kind)
        ledger.scope.statement = statement
        self.stated[statement] = Stated(ledger.scope, outer=outer)
        return statement

    def _named_in(self, opening: Opening) -> Statement | None:
        found = (self.find(part) for part in opening.title if isinstance(part, Reference))
        return next((statement for statement in found if statement and statement.kind == "statement"), None)

    def restate(self, original: Token | None) -> Statement | None:
        self._awaited = self._opened_by.get((id(original.source), original.offset)) if original else None
        return self._awaited

    def note_heading(self) -> None:
        self._awaited = None

    def note_sentence(self, reading: Reading, since: int) -> None:
        scope = self._ledger.scope
        if (
            scope.statement
            and scope.kind == "statement"
            and (
                reading.has_claim
                or not (
                    reading.is_clear
                    or reading.supposes
                    or (reading.saids[:1] and reading.saids[0].mood in ("let", "define", "where"))
                )
            )
        ):
            stated = self.stated[scope.statement]
            stated.claims_at.append(since)
            stated.first_claim_end = min(stated.first_claim_end, self._ledger.clock())
            scope.is_by_chance |= reading.is_by_chance
        if scope.proof:
            self.cited_in[scope.proof] += [*reading.references, *reading.under]
        scope.cited += [(since, found) for each in (*reading.references, *reading.under) if (found := self.find(each))]
        if reading.announces and not scope.statement:
            found = [
                statement
                for statement in map(self.find, reading.references)
                if statement and statement.kind == "statement"
            ]
            is_clear = len(found) == 1 or (not found and not reading.references and not scope.proof)
            self._awaited = (found[0] if found else self._awaited) if is_clear else None

    def take_on(self, statement: Statement) -> None:
        """ "Under Assumption 1", and "under the conditions of Theorem 2"."""
        scope = self._ledger.scope
        if statement in self.stated and self.stated[statement].end:
            for entry, standing in self._givens(statement):
                if entry.hold != "shadow":
                    hold = "lasting" if entry.hold == "lasting" else "assumed"
                    self._ledger.copy(entry, scope, standing=standing, hold=hold, premises=())

    def close_statement(self, statement: Statement) -> None:
        ledger, stated = self._ledger, self.stated[statement]
        stated.end, ledger.scope = ledger.clock(), stated.scope.parent or ledger.document
        givens = self._givens(statement)
        statement.hypotheses = [e.says for e, standing in givens if isinstance(e.says, Fact) and standing == "firm"]
        if statement.kind == "statement":
            self._awaited = statement
        for entry, standing in givens if statement.kind in ("assumption", "definition", "algorithm") else ():
            if entry.hold != "shadow" and (
                statement.kind == "assumption" or entry.defines or entry.origin == "implied"
            ):
                self._export(entry, "earlier" if standing == "firm" else standing, statement)

    def _export(self, entry: Entry, standing: Standing, source: Statement) -> None:
        ledger, is_rivalled = self._ledger, False
        for subject in entry.subjects if entry.defines else ():
            ledger.introduce(subject.text + "_" * bool(subject.args), source.place, is_new=False)
            rivals = [old for old in ledger.view().about(subject) if old.defines and old.formula != entry.formula]
            rivals = [
                old
                for old in rivals
                if old.source is not source and (old.formula or subject).args[:1] == (entry.formula or subject).args[:1]
            ]
            for old in rivals:
                old.lapsed = min(old.lapsed, ledger.clock())
                old.is_rivalled = old.is_rivalled or old.standing != "guess"
            if rivals and source.kind == "algorithm":  # only a reference tells which algorithm is meant
                standing, is_rivalled = "guess", is_rivalled or standing != "guess"
        if isinstance(entry.says, Fact):
            for name, symbol in entry.says.symbols.items():
                if name in entry.says.subjects and name in entry.names:
                    ledger.scope.meanings[name].append((ledger.clock(), symbol))
        ledger.copy(entry, ledger.scope, standing=standing, hold="lasting", source=source, is_rivalled=is_rivalled)

    def _givens(self, statement: Statement) -> list[tuple[Entry, Standing]]:
        """The hypotheses of a statement. One that is for only one of its several claims is a guess."""
        stated = self.stated[statement]
        view, claims = View(stated.scope, stated.end), stated.claims_at
        found: list[tuple[Entry, Standing]] = []
        for entry in [*stated.scope.entries, *stated.scope.conditions]:
            standing = view.standing(entry) if entry.scope is stated.scope else entry.standing
            if standing is None or entry.hold == "asserted":
                continue
            is_local = entry.hold in ("sentence", "paragraph") or (bool(claims) and entry.born > stated.first_claim_end)
            is_partial = (
                statement.kind == "statement"
                and (len(claims) > 1 or (entry.born > stated.first_claim_end and entry.origin == "hypothesis"))
                and is_local
                and not (entry.defines or entry.word)
            )
            if statement.kind == "assumption" and entry.hold in ("sentence", "paragraph"):
                continue
            found.append((entry, "guess" if is_partial else standing))
        return found

    def open_proof(self, opening: Opening) -> Proof:
        ledger = self._ledger
        is_titled = any(isinstance(part, Reference) for part in opening.title)
        names_another = opening.is_section or any(
            isinstance(p, Word) and p.text in ("of", "for") for p in opening.title[:2]
        )
        statement = (
            self._named_in(opening)
            if is_titled and (names_another or len(opening.title) == 1)
            else None
            if names_another
            else self._awaited
        )
        around = ledger.scope.proof
        is_within = around is not None and ((statement is None and not names_another) or statement is around.proves)
        proof = around if around and is_within else Proof(opening.token.place, statement)
        self._awaited = None
        ledger.scope = ledger.scope.inner("proof")
        ledger.scope.proof, ledger.scope.statement = proof, None
        if proof is not around:
            ledger.paper.proofs.append(proof)
            if statement and self.stated[statement].end:
                for each in {statement, statement.restates or statement}:
                    each.proofs.append(proof)
                self._give(statement)
        return proof

    def _give(self, statement: Statement) -> None:
        """Bring back what was in force at a statement, however far away its proof stands."""
        ledger, stated = self._ledger, self.stated[statement]
        scope, then = ledger.scope, View(stated.scope, stated.end)
        outer = [entry for entry in stated.outer if then.holds(entry) and not ledger.view().holds(entry)]
        for entry in self._superseded(then):
            for subject in entry.subjects:
                scope.marks[subject.text + "_" * bool(subject.args)].append(Mark(ledger.clock(), subject, "value"))
            outer.append(entry)
        for name, marks in stated.scope.marks.items():
            scope.marks[name] += [mark._replace(time=ledger.clock()) for mark in marks]
        for entry in outer:
            ledger.copy(
                entry, scope, standing=then.standing(entry), hold="lasting" if entry.hold == "lasting" else "given"
            )
        for name, meanings in stated.scope.meanings.items():
            scope.meanings[name].append((ledger.clock(), meanings[-1][1]))
        for entry, standing in self._givens(statement):
            hold = entry.hold if entry.hold in ("lasting", "shadow") else "given"
            if entry.hold != "shadow" or entry.quantifies:
                ledger.copy(entry, scope, standing=standing, hold=hold, premises=())
        scope.declared |= stated.scope.declared
        scope.cited += [(0, cited) for _, cited in stated.scope.cited]
        scope.is_by_chance = stated.scope.is_by_chance

    def _superseded(self, then: View) -> list[Entry]:
        """The definitions that were in force at a statement, and that the text has since replaced."""
        document, now = self._ledger.document, self._ledger.view()
        marked = {mark.symbol for mark in document.redefined[-100:] if mark.time > then.time}
        old = (entry for symbol in sorted(marked, key=repr) for entry in then.about(symbol) if entry.scope is document)
        return [entry for entry in dict.fromkeys(old) if entry.defines and then.holds(entry) and not now.holds(entry)]

    def close_proof(self, proof: Proof) -> None:
        """What the proof supposed for itself does not reach its statement."""
        ledger, scope = self._ledger, self._ledger.scope
        own = (entry for entry in scope.live if entry.hold not in ("given", "shadow"))
        scope.lapse((entry for entry in own if not entry.is_witness), ledger.clock())
        if proof not in self.ends or scope.asserted:
            self.ends[proof] = ledger.view()
        ledger.scope, self._awaited = scope.parent or ledger.document, None
