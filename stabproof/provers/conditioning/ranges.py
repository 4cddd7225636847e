"""The range in which a random number lies, almost surely."""

from __future__ import annotations

from stabproof.kernel.theorem import Rejected
from stabproof.provers.conditioning.knowledge import is_symbol
from stabproof.provers.conditioning.outcomes import Outcomes
from stabproof.provers.context import Context
from stabproof.provers.instances import facts_on
from stabproof.provers.tactics import normal
from stabproof.terms.build import ONE, ZERO
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import REAL, within
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term


def range_of(function: Term, context: Context) -> tuple[Term, Term]:
    """The narrowest whose ends the facts on its symbols name. Raises `Rejected` if there is none."""
    outcomes = Outcomes(context, function)
    point = outcomes.point
    value = function(point)
    symbols = [part for part in subterms(value) if is_symbol(part, point) and within(part.sort, REAL)]
    facts = [fact for symbol in symbols for fact in facts_on(symbol, outcomes.context)]
    parts = subterms(*(fact.conclusion for fact in facts), under_binders=False)
    sides = [side for part in parts if part.op in RELATIONS and point in part.free for side in part.args]
    named = [side for side in (*sides, ZERO, ONE) if point not in side.free and within(side.sort, REAL)]
    ends = list(dict.fromkeys(normal(each) for end in named for each in (end, -end)))
    known = outcomes.context.knowing(*facts)
    return normal(-_least_above(-value, ends, known)), _least_above(value, ends, known)


def _least_above(value: Term, ends: list[Term], context: Context) -> Term:
    best = None
    for end in ends:
        if context.quick(value <= end) and (best is None or context.quick(end <= best)):
            best = end
    if best is None:
        raise Rejected("it is not known to be bounded")
    return best
