"""Proving a step at the place where its sides differ, from the facts that speak of that place.

A paper's step is long, comes with a condition for every quotient and expectation in it, and changes one small part.
So its shared parts are taken away first. Only then do the provers get their time, on a short goal with few facts.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.calculating import by_calculation
from stabproof.provers.following.lowering import lowering
from stabproof.provers.following.obligations import AMPLE
from stabproof.provers.following.parts import about, outlook, subject_of
from stabproof.provers.instances import instances
from stabproof.provers.matching import head, size
from stabproof.provers.order.rules import Comparison, NoRule, by_rule
from stabproof.provers.steps import attempt, required
from stabproof.provers.strategy import introduce
from stabproof.provers.tactics import across, assume, cut, parts_of, right
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, OMEGA
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

# Shares of the time for a goal's only part, and for its several parts, which may have been paired wrongly.
_INWARDS, _PAIRED = 0.95, 0.6
_CALCULATING, _LONGEST_CALCULATION = 0.3, 1.0  # a share, and seconds
_SHORT = 60  # nodes of a goal on which the costly provers have a chance in little time
_DEPTH, _MOST_INSTANCES = 2, 12
_POLYNOMIAL = frozenset("var num add mul neg div le lt eq".split())


class Narrowing:
    """The context holds the chosen premises. Only a calculation sees the `spare` ones, since many don't slow it."""

    def __init__(self, spare: Sequence[Theorem] = ()) -> None:
        self.spare = spare
        self._is_stuck = False  # whether a part that seems to hold was not proved

    def __call__(self, goal: Term, context: Context) -> Theorem | None:
        return introduce(goal, context, self._whole)

    def _whole(self, goal: Term, context: Context) -> Theorem | None:
        if goal.op not in RELATIONS or goal.args[0].sort == BOOL:
            return context.prove(goal)
        return context.stated(goal) or self._compared(goal, context)

    def _part(self, goal: Term, context: Context) -> Theorem:
        if (proof := context.stated(goal)) is not None:
            return proof
        self._hoped(goal, context)
        return required(self._compared(goal, context))

    def _hoped(self, goal: Term, context: Context) -> Theorem:
        context.check_time()
        if outlook(goal, context) == "fails":
            raise Rejected("this part does not hold by itself")
        return assume(goal)

    def _compared(self, goal: Term, context: Context) -> Theorem | None:
        if goal.args[0].sort != BOOL and not operations(goal) <= _POLYNOMIAL:
            if proof := context.limited(_INWARDS * context.remaining, partial(attempt, self._by_parts, goal)):
                return proof
        was_stuck, self._is_stuck = self._is_stuck, True
        seconds = min(_CALCULATING * context.remaining, _LONGEST_CALCULATION)
        proof = context.limited(seconds, partial(by_calculation, goal, spare=self.spare))
        if proof is None and (not was_stuck or context.remaining >= AMPLE / 4):
            narrow = about([goal, *(fact.conclusion for fact in context.focus)], context)
            is_worth_all = size(goal) <= _SHORT or context.remaining >= AMPLE / 2
            proof = _at_its_terms(goal, narrow).prove(goal, Effort.FULL if is_worth_all else Effort.STANDARD)
        self._is_stuck = proof is None
        return proof

    def _by_parts(self, goal: Term, context: Context) -> Theorem:
        """The terms of a sum or a product are all tried in the models before any is proved."""
        low, high = goal.args
        if {low.op, high.op}.isdisjoint(("add", "mul", "div")):
            if head(low) != head(high):
                raise NoRule
            return by_rule(Comparison(goal.op, low, high, context, self._part))
        plain, parts = attempt(lowering, goal, context), list[tuple[Term, Context]]()

        def put_off(part: Term, there: Context) -> Theorem:
            parts.append((part, there))
            return there.stated(part) or self._hoped(part, there)

        low, high = (right(plain) if plain else goal).args
        proof = by_rule(Comparison(goal.op, low, high, context, put_off))
        parts = [(part, there) for part, there in parts if part in proof.hypotheses and not there.stated(part)]
        end = context.deadline if len(parts) < 2 else context.deadline - (1 - _PAIRED) * context.remaining
        for part, there in sorted(parts, key=lambda pair: -size(pair[0])):
            proof = cut(proof, required(self._compared(part, there.changed(deadline=end))))
        return across(plain, proof) if plain else proof


def _at_its_terms(goal: Term, context: Context) -> Context:
    """With each chosen premise for all t replaced by its instances, unless a binder leaves no instance to take."""
    general = [fact for fact in context.focus if fact.conclusion.op == "forall"]
    plain = [fact.conclusion for fact in context.focus if fact not in general]
    if not general:
        return context
    found: dict[Theorem, None] = {}
    for _ in range(_DEPTH):
        at_hand = [goal, *plain, *(each.conclusion for each in found)]
        found |= dict.fromkeys(instances(at_hand, context.only(general).changed(effort=Effort.QUICK)))
    found = dict.fromkeys(context.discharged(each, Effort.STANDARD) or each for each in list(found)[:_MOST_INSTANCES])
    bound = {name for term in (goal, *plain, *(each.conclusion for each in found)) for name in _under_binders(term)}
    used = frozenset[Term]().union(*(each.hypotheses for each in found))
    done = [fact for fact in general if fact.hypotheses <= used and subject_of(fact.conclusion) not in bound]
    done = [fact for fact in done if subject_of(fact.conclusion) is not None or not bound & fact.conclusion.free]
    narrow = context.only(fact for fact in context.facts if fact not in done).knowing(*found)
    parts = {part.conclusion for each in found for part in parts_of(each)}
    return narrow.changed(focus=(*narrow.focus, *(fact for fact in narrow.facts if fact.conclusion in parts)))


def _under_binders(term: Term) -> set[Term]:
    """The functions that are applied to a bound variable."""
    own = set(term.args[0].free) if term.op == "apply" and any(sort != OMEGA for _, sort in term.loose) else set()
    return own.union(*map(_under_binders, term.args))
