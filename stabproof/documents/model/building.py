"""The forward pass that makes the model of a paper."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import cast

from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, walk
from stabproof.documents.manuscript import Manuscript
from stabproof.documents.model import lapsing
from stabproof.documents.model.assertions import Assertions
from stabproof.documents.model.citations import Citations, carried
from stabproof.documents.model.contexts import Contexts
from stabproof.documents.model.descriptions import imply_all
from stabproof.documents.model.directives import Directives
from stabproof.documents.model.facts import Convention, Property, Unread
from stabproof.documents.model.ledger import Ledger, nodes_of
from stabproof.documents.model.pages import Pages
from stabproof.documents.model.paper import Display, Paper, Passage, Proof, Relation, Statement
from stabproof.documents.model.proofs import Proofs
from stabproof.documents.model.redefinitions import redefined
from stabproof.documents.model.relations import Displays
from stabproof.documents.model.results import Results
from stabproof.documents.model.scopes import Entry, View
from stabproof.documents.model.solutions import note_solutions
from stabproof.documents.prose import events
from stabproof.documents.prose.headings import heads_a_proof
from stabproof.documents.prose.readings import Reading, Said
from stabproof.documents.prose.segments import events_of
from stabproof.documents.prose.sentences import readings_of
from stabproof.documents.prose.subjects import is_an_example, opens_an_example
from stabproof.documents.prose.titles import case_heading, is_of_examples, lifts_assumptions
from stabproof.documents.prose.trust import distrust
from stabproof.errors import InputError


def model_of(manuscript: Manuscript) -> Paper:
    return _Builder(manuscript).paper


class _Builder:
    def __init__(self, manuscript: Manuscript) -> None:
        self._ledger = ledger = Ledger()
        self.paper = ledger.paper
        self._displays = Displays(ledger)
        self._assertions, self._results = Assertions(ledger, self._displays), Results(ledger)
        self._proofs = Proofs(ledger, self._results)
        self._pages = Pages(manuscript, self.paper.blocks, self._displays)
        self._open: list[Statement | Proof] = []
        self._items: list[int] = []  # when the item at hand began, in each open list
        self._branches = self._title = 0
        self._stated: Statement | None = None  # if no sentence has come since
        self._examples: tuple[int, int] | None = None  # the level of an open section of them, and when it began
        self._example = 0  # when one began in the running text of the paragraph at hand
        self._sections = [(1, 0)]  # the level of each that is open, and when it began
        self._shown: deque[int] = deque(maxlen=lapsing.MOST_DISPLAYS + 1)
        read = list(readings_of(events_of(manuscript), ledger.formulas.clauses_of))
        for reading in (event for event in read if isinstance(event, Reading)):
            self.paper.conventions.update(cast(list[Convention], reading.conventions))
            for said in _all_said(reading):
                ledger.formulas.count(said)
                self.paper.conventions.update(redefined(said, reading, ledger.formulas))
        self._directives = Directives(ledger.formulas.names, ledger.formulas.typed)
        spoilt: list[Relation] = []
        is_spoiling = False
        for at, event in enumerate(read):
            before = len(self.paper.relations)
            is_spoiling &= not isinstance(event, events.Section)
            try:
                self._event(event)
                if isinstance(event, events.Opening) and event.kind == "statement":
                    ledger.scope.summed = self._summed(read[at + 1 : at + 200])
            except Exception:
                if not isinstance(event, Reading) or os.environ.get("STABPROOF_DEBUG"):
                    raise
                is_spoiling = True
            spoilt += self.paper.relations[before:] if is_spoiling else ()
        self.paper.errors += ledger.formulas.errors
        self._link()
        for relation in spoilt:
            relation.formula, relation.role, relation.asserted = None, "step", True
            relation.problem = (
                "an internal error left a sentence of this section unread (STABPROOF_DEBUG=1 shows where)"
            )

    def _summed(self, ahead: Sequence[events.Event | Reading]) -> set[Node]:
        """A hypothesis on `a_t` is for every t if the result sums over t, and claims nothing of one t."""
        inside = takewhile(lambda event: not isinstance(event, events.Closing), ahead)
        claims = (said for each in inside if isinstance(each, Reading) for said in each.saids if said.mood == "claim")
        sides = ((side, said.piece.maths) for said in claims for side in said.piece.clause.sides)
        trees = [tree for side in sides for tree in self._ledger.formulas.listed(*side)]
        bound = {node.args[0] for node in walk(*trees) if node.op in ("sum", "prod")}
        return bound - {each for tree in trees for each in free_symbols(tree)}

    def _event(self, event: events.Event | Reading) -> None:
        is_paragraph = isinstance(event, events.Break) and event.kind == "paragraph"
        if self._example and (is_paragraph or isinstance(event, events.Opening | events.Section)):
            lapsing.leave_example(self._ledger, self._example)
            self._example = 0
        match event:
            case Reading():
                self._sentence(event)
            case events.Directive():
                self._directive(event)
            case events.Opening():
                self._begin(event)
            case events.Closing():
                self._end()
            case events.Labelled(label):
                self._results.label(label)
            case events.Restated(original, token):
                self._proofs.awaited = statement = self._results.opened_by(original) if original else None
                if statement:
                    self._pages.open(Passage("statement", f"{statement.where}, restated", token.place, statement))
                    self._pages.close()
            case events.Section():
                self._heading(event)
            case events.Break(kind):
                self._break(kind)
            case events.Text():
                self._pages.text(event)

    def _sentence(self, reading: Reading) -> None:
        ledger = self._ledger
        for maths in reading.formulas:
            self._displays.of(maths)
        if self._branches:
            distrust(reading)
        lapsing.before_sentence(ledger, reading)
        self._proofs.begin_part(reading)
        if reading.goes_on and ledger.scope.kind == "statement" and not ledger.scope.entries:
            for before in self.paper.statements[-2:-1]:  # a corollary that opens with "in this case"
                self._results.recall(before)
        elif self._stated and (reading.justifies or (reading.goes_on and ledger.scope is ledger.document)):
            self._results.recall(self._stated)
        self._stated, since = None, ledger.clock()
        if ledger.scope is ledger.document and not reading.is_aside and opens_an_example(reading.units):
            self._example = self._example or since
        for reference in self._spelt_out(reading.under):
            self._take_on(reference, reading)
        note_solutions(ledger, reading)
        self._assertions.enter(reading, since)
        for piece, reference in reading.alike if reading.is_understood else ():
            statement = self._results.find(reference)
            for subject in ledger.formulas.listed(piece.clause.sides[0], piece.maths):
                if statement and self._results.stated[statement].end and subject.op == "sym":
                    self._results.take_over(statement, subject)
        imply_all(ledger, reading, since)
        self._results.note_sentence(reading, since)
        self._proofs.note_sentence(reading)
        lapsing.after_sentence(ledger, reading)
        if ledger.scope is ledger.document and any(maths.environment for maths in reading.formulas):
            self._shown.append(ledger.clock())
            if len(self._shown) > lapsing.MOST_DISPLAYS:
                lapsing.age(ledger, self._shown[0])

    def _spelt_out(self, references: Sequence[events.Reference]) -> Iterator[events.Reference | Statement]:
        """ "Assumptions 1-3" has the second too."""
        statements = self.paper.statements
        for before, reference in zip([None, *references], references, strict=False):
            first, last = self._results.find(before) if before else None, self._results.find(reference)
            if reference.is_range_end and first and last:
                yield from (
                    s for s in statements[statements.index(first) + 1 : statements.index(last)] if s.kind == last.kind
                )
            yield reference

    def _take_on(self, reference: events.Reference | Statement, reading: Reading) -> None:
        ledger = self._ledger
        found = self._displays.labelled.get(reference.label) if isinstance(reference, events.Reference) else None
        statement = reference if isinstance(reference, Statement) else self._results.find(reference)
        if found and not (statement and statement.kind == "assumption"):
            for relation in found[1] or found[0].relations:
                for entry in self._assertions.entries[relation][:1]:
                    if carried_here := carried(entry, ledger.view(), "firm", entry.general_in):
                        standing = carried_here.standing if reading.is_understood else "guess"
                        ledger.add(Entry(carried_here.fact, standing, "assumed", entry.subjects))
        elif statement and self._results.stated[statement].end:
            if reading.is_understood:
                self._results.take_on(statement)
        elif isinstance(reference, events.Reference):
            ledger.add(Entry(Unread(self._pages.printed(reference), reference.token.place), "firm", "assumed"))

    def _directive(self, directive: events.Directive) -> None:
        ledger, declared = self._ledger, self._ledger.scope.declared
        try:
            read = list(self._directives.read(directive))
        except InputError as error:
            self.paper.errors.append(error)
            return
        for says in read:
            subjects = tuple(nodes_of(says))
            fact = ledger.fact(says, "directive", directive.text, directive.place, subjects)
            ledger.add(Entry(fact, "firm", "lasting", subjects, is_directive=True))
            for name in map(family_of, subjects):
                if isinstance(says, Property) and (says.word != "constant" or name not in declared):
                    declared[name] = says.word
                elif not ledger.formulas.is_function(name):
                    declared.setdefault(name, "value")

    def _begin(self, opening: events.Opening) -> None:
        title, place = self._pages.title(opening.printed), opening.token.place
        subject: Statement | Proof
        if opening.kind == "proof":
            subject = self._proofs.open(opening)
            heading = (
                title
                if title.startswith("Proof")
                else f"Proof {title}".strip()
                if title[:1].islower() or not title
                else f"Proof ({title})"
            )
        else:
            subject = self._results.open(opening, title)
            heading = subject.where
        self._open.append(subject)
        self._pages.open(Passage(opening.kind, "" if opening.is_section else heading, place, subject))

    def _end(self) -> None:
        subject = self._open.pop()
        if isinstance(subject, Proof):
            self._proofs.close(subject)
        else:
            if subject.kind == "aside" and is_an_example(subject.name):
                lapsing.leave_example(self._ledger, 0)
            self._results.close(subject)
            self._stated = subject
            self._proofs.awaited = subject if subject.kind == "statement" else self._proofs.awaited
        self._pages.close()

    def _heading(self, section: events.Section) -> None:
        ledger = self._ledger
        self._pages.heading(section)
        named = self._results.named_in(piece for piece in section.title if isinstance(piece, events.Reference))
        self._proofs.awaited = named[0] if len(named) == 1 and heads_a_proof(section.title) else None
        if section.level < 4 and ledger.scope is ledger.document:
            lapsing.end_section(ledger)
            closed = [time for level, time in self._sections if level >= section.level]
            lapsing.end_standing(ledger, closed[0] if closed else ledger.clock())
            self._sections = [*self._sections[: len(self._sections) - len(closed)], (section.level, ledger.clock())]
            if self._examples and section.level <= self._examples[0]:
                lapsing.end_examples(ledger, self._examples[1])
                self._examples = None
            if not self._examples and is_of_examples(section):
                self._examples = section.level, ledger.clock()
        elif (self._title or section.level < 4) and ledger.scope.kind != "statement":
            lapsing.end_item(ledger, self._title * (section.level == 4))
        if ledger.scope is ledger.document and lifts_assumptions(section):
            lapsing.lift(ledger, is_passing=True)
        elif ledger.scope is ledger.document and case_heading(section.parts):
            lapsing.end_standing(ledger, 0)
        self._title = ledger.clock() if section.level == 4 else 0

    def _break(self, kind: str) -> None:
        ledger = self._ledger
        if kind == "paragraph":
            lapsing.end_paragraph(ledger)
        elif kind == "list":
            self._items.append(0)
        elif kind in ("branch", "branch end"):
            self._branches = max(self._branches + (1 if kind == "branch" else -1), 0)
        elif ledger.scope.kind != "algorithm":
            if self._items and self._items[-1] and kind != "given item":
                lapsing.end_item(ledger, self._items[-1])
            self._items[-1:] = [] if kind == "list end" else [0 if kind == "given item" else ledger.clock()]
        if ledger.scope.kind != "algorithm":
            self._branches = 0

    def _link(self) -> None:
        """Tie the citations, now that every label is known, and let each relation find its context."""
        results, paper = self._results, self.paper
        citations = Citations(results, self._displays, self._assertions.entries)
        for proof, references in self._proofs.references.items():
            targets = (citations.target(reference)[0] for reference in references)
            owners = (
                each.relations[0].statement if isinstance(each, Display) and each.relations else each
                for each in targets
            )
            proof.uses = [
                each for each in dict.fromkeys(owners) if isinstance(each, Statement) and each is not proof.proves
            ]
        contexts = Contexts(paper, citations, self._pages.printed)
        for relation, site in self._assertions.sites.items():
            relation.find_bearing = partial(contexts.bearing, relation, site)
        for statement in results.stated:
            outside = View(self._ledger.document, 0)
            entries = (entry for relation in statement.conclusions for entry in self._assertions.entries[relation])
            statement.claims = [
                found.fact for entry in entries if (found := carried(entry, outside, "cited", entry.general_in))
            ]
            proofs = statement.proofs or (statement.restates.proofs if statement.restates else [])
            for relation in statement.conclusions if proofs and proofs[-1] in self._proofs.ends else ():
                relation.find_from_proof = partial(contexts.from_proof, relation, self._proofs.ends[proofs[-1]])


def _all_said(reading: Reading) -> list[Said]:
    return list(dict.fromkeys(each for said in reading.saids for each in (said, *said.conditions)))
