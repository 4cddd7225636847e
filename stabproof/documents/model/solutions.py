"""Which problem a symbol such as `x^*` solves. Two results may each have one of their own."""

from __future__ import annotations

from stabproof.documents.formulas.nodes import Node, family_of, walk
from stabproof.documents.model.facts import Unread
from stabproof.documents.model.introducing import change
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.names import families
from stabproof.documents.model.scopes import Entry, View
from stabproof.documents.prose.readings import Reading


def note_solutions(ledger: Ledger, reading: Reading) -> None:
    """After "the fixed point x^* of T", what was said of the minimiser x^* of f is a guess."""
    for pair in () if reading.is_aside else reading.solutions:
        names, problems = (ledger.formulas.listed(piece.clause.sides[0], piece.maths) for piece in pair)
        for name in (each for each in names if each.op == "sym" and problems):
            own, known = families(*problems) - {family_of(name)}, _problem(ledger.view(), name)
            if _differ(own, known):
                change(ledger, name, is_passing=ledger.scope is ledger.document)
            if _differ(own, known) or not known:
                words = Unread(reading.text, reading.token.place, frozenset([family_of(name)]))
                ledger.add(Entry(words, "guess", "lasting", (name,), solves=own))


def is_another(symbol: Node, there: View, here: View) -> bool:
    return _differ(_problem(there, symbol), _problem(here, symbol))


def _differ(first: frozenset[str], second: frozenset[str]) -> bool:
    return not (first <= second or second <= first)


def _problem(view: View, symbol: Node) -> frozenset[str]:
    """The symbols of the last problem that it was said to solve."""
    for entry in view.about(symbol):
        is_optimal = entry.formula is not None and any(node.op == "argmin" for node in walk(entry.formula))
        if entry.solves or is_optimal or entry.word == "minimiser":
            return entry.solves or entry.names - {family_of(symbol)}
    return frozenset()
