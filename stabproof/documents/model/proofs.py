"""Which statement a proof is of, and what it is given."""

from __future__ import annotations

from collections import defaultdict
from itertools import takewhile

from stabproof.documents.formulas.nodes import family_of
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.paper import Proof, Statement
from stabproof.documents.model.results import Results, Stated
from stabproof.documents.model.scopes import LOOK_BACK, Entry, Mark, View
from stabproof.documents.prose.events import Opening, Reference, Word
from stabproof.documents.prose.headings import proved_in
from stabproof.documents.prose.readings import Reading
from stabproof.documents.prose.vocabulary import ANOTHER_RESULT


class Proofs:
    def __init__(self, ledger: Ledger, results: Results) -> None:
        self._ledger, self._results = ledger, results
        self.awaited: Statement | None = None  # by a proof that has no title
        self._parts: dict[Proof, int] = {}  # how many items of its list have begun, or -1 if it starts with none
        self.ends: dict[Proof, View] = {}
        self.references: dict[Proof, list[Reference]] = defaultdict(list)

    def note_sentence(self, reading: Reading) -> None:
        """After "we can now prove the theorem", the lemma just above is not what is proved."""
        scope = self._ledger.scope
        if scope.proof:
            self.references[scope.proof] += [*reading.references, *reading.under]
        if reading.announces and not scope.statement:
            named = self._results.named_in(reading.references)
            noun = self.awaited.name.split()[0].lower() if self.awaited else ""
            is_the_last = not reading.references and any(unit.text in (noun, "result") for unit in reading.units)
            self.awaited = named[0] if len(named) == 1 else self.awaited if is_the_last else None
            words = takewhile(lambda unit: unit.text != "REF", reading.units)
            self.awaited = None if any(ANOTHER_RESULT.fullmatch(unit.text) for unit in words) else self.awaited

    def begin_part(self, reading: Reading) -> None:
        """A proof that starts with a list as long as its result's has the hypotheses of each claim in turn."""
        scope = self._ledger.scope
        proof = scope.proof if scope.kind == "proof" else None
        if not (proof and proof.proves):
            return
        done = self._parts.setdefault(proof, 0 if reading.part else -1)
        if reading.part and reading.part[0] == done:
            self._parts[proof] = done + 1
            for entry in self._results.stated[proof.proves].parts.get(reading.part, ()):
                self._ledger.copy(entry, scope, "earlier", "bound")

    def open(self, opening: Opening) -> Proof:
        """A proof within the section that is headed "Proof of Theorem 1" is a part of that."""
        ledger, around = self._ledger, self._ledger.scope.proof
        is_titled = opening.is_section or any(
            isinstance(part, Word) and part.text in ("of", "for", "to") for part in opening.title[:2]
        )
        is_titled = is_titled or (len(opening.title) == 1 and isinstance(opening.title[0], Reference))
        statement = next(iter(self._results.named_in(proved_in(opening.title))), None) if is_titled else self.awaited
        is_within = around is not None and (statement is around.proves if statement else not is_titled)
        proof = around if around and is_within else Proof(opening.token.place, statement)
        ledger.scope, self.awaited = ledger.scope.inner("proof"), None
        ledger.scope.proof, ledger.scope.statement = proof, None
        if proof is not around:
            ledger.paper.proofs.append(proof)
            for each in dict.fromkeys((statement, statement.restates or statement)) if statement else ():
                each.proofs.append(proof)
            if statement and self._results.stated[statement].end:
                self._give(self._results.stated[statement])
        return proof

    def _give(self, stated: Stated) -> None:
        """Bring back what was in force at a statement, however far away its proof stands."""
        ledger, scope, then = self._ledger, self._ledger.scope, View(stated.scope, stated.end)
        now, superseded = ledger.view(), self._superseded(then)
        outer = [entry for entry in stated.outer if then.holds(entry) and not now.holds(entry)]
        for subject in (subject for entry in superseded for subject in entry.subjects):
            scope.marks[family_of(subject)].append(Mark(ledger.clock(), subject, "value"))
        for name, marks in stated.scope.marks.items():
            scope.marks[name] += [mark._replace(time=ledger.clock()) for mark in marks]
        for name, meanings in stated.scope.meanings.items():
            scope.meanings[name].append((ledger.clock(), meanings[-1][1]))
        givens = [(entry, then.standing(entry) or "guess") for entry in dict.fromkeys((*outer, *superseded))]
        for entry, standing in (*givens, *stated.givens):
            ledger.copy(entry, scope, standing, entry.hold if entry.hold in ("lasting", "shadow") else "given")
        scope.declared |= stated.scope.declared
        scope.cited |= stated.scope.cited
        if len({name for _, name in stated.scope.methods}) == 1:
            scope.methods.append((ledger.clock(), stated.scope.methods[0][1]))
        scope.named += [(ledger.clock(), reference) for _, reference in stated.scope.named]
        scope.is_by_chance, scope.stands_alone = stated.scope.is_by_chance, stated.scope.stands_alone

    def _superseded(self, then: View) -> list[Entry]:
        """The definitions that were in force at a statement, and that the text has since replaced."""
        document, now = self._ledger.document, self._ledger.view()
        marked = dict.fromkeys(mark.symbol for mark in document.redefined[-3 * LOOK_BACK :] if mark.time > then.time)
        old = dict.fromkeys(entry for symbol in marked for entry in then.about(symbol) if entry.scope is document)
        old |= dict.fromkeys(entry for entry in document.exported[-3 * LOOK_BACK :] if entry.is_rivalled)
        return [entry for entry in old if entry.defines and then.holds(entry) and not now.holds(entry)]

    def close(self, proof: Proof) -> None:
        """What the proof supposed for itself does not reach its statement."""
        ledger, scope = self._ledger, self._ledger.scope
        own = (entry for entry in scope.live if entry.hold not in ("given", "shadow") and not entry.is_witness)
        scope.lapse(
            [*own, *(entry for entry in scope.live if entry.hold == "shadow" and entry.is_rivalled)], ledger.clock()
        )
        if proof not in self.ends or scope.asserted:
            self.ends[proof] = ledger.view()
        scope.lapse((entry for entry in scope.live if entry.hold == "shadow" and entry.is_a_case), ledger.clock())
        ledger.scope, self.awaited = scope.parent or ledger.document, None
        self._results.export_notation(scope)
