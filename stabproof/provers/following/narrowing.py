"""Proving a step at the place where its sides differ, from the facts that speak of that place.

A paper's step is long, comes with a condition for every quotient and expectation in it, and changes one small part.
So its shared parts are taken away first, and only then do the provers get all their time, on a short goal with few facts.
"""

from __future__ import annotations

from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.parts import atoms, is_among, names_of
from stabproof.provers.order.rules import Comparison, by_rule
from stabproof.provers.steps import need
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

_INWARDS = 0.75  # the share of the time for a goal's parts. The rest is for the goal as a whole.
_POLYNOMIAL = frozenset("var num add mul neg div le lt eq".split())


def by_narrowing(goal: Term, target: Term, context: Context) -> Theorem | None:
    """The target is the goal with the conditions for its sides to have values."""
    if goal.op not in RELATIONS or goal.args[0].sort == BOOL:
        return context.prove(target)
    try:
        proof = _narrowly(goal, context)
    except Rejected:
        return None
    return context.knowing(proof).changed(deadline=context.deadline + 0.1).prove(target)


def _narrowly(goal: Term, context: Context) -> Theorem:
    """Raises `Rejected` if no proof is found."""
    context.check_time()
    if (proof := context.stated(goal)) is not None:
        return proof
    if goal.args[0].sort != BOOL and not operations(goal) <= _POLYNOMIAL:
        if (proof := context.limited(_INWARDS * context.remaining, lambda inner: _by_parts(goal, inner))) is not None:
            return proof
    return need(_about(goal, context), goal, Effort.FULL)


def _by_parts(goal: Term, context: Context) -> Theorem | None:
    try:
        return by_rule(Comparison(goal.op, goal.args[0], goal.args[1], context, _narrowly))
    except Rejected:
        return None


def _about(goal: Term, context: Context) -> Context:
    """Without the facts on terms that neither the goal nor a chosen premise holds."""
    chosen = [goal, *(fact.conclusion for fact in context.focus)]
    at_hand = frozenset[Term]().union(*map(atoms, chosen))
    names = frozenset[Term]().union(*map(names_of, chosen))
    averages = "integ" in operations(*chosen)

    def bears(formula: Term) -> bool:
        if not formula.free:
            return averages or "integ" not in operations(formula)
        if formula.op == "call":
            return not names.isdisjoint(formula.free)
        return all(is_among(atom, at_hand) or atom.op not in _COSTLY for atom in atoms(formula)) and (
            not names.isdisjoint(formula.free) or not atoms(formula)
        )

    return context.only(fact for fact in context.facts if fact in context.focus or bears(fact.conclusion))


_COSTLY = frozenset(("integ", "sum", "sup", "inf", "integral", "prod"))
