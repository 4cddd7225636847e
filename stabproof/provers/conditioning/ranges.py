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
from stabproof.terms.sorts import OMEGA, REAL, within
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, lam


def range_of(function: Term, context: Context) -> tuple[Term, Term]:
    """The narrowest whose ends the facts on its symbols name. Raises `Rejected` if there is none."""
    point = context.fresh("ω", OMEGA, function)
    return normal(-upper_end(lam(point, -function(point)), context)), upper_end(function, context)


def upper_end(function: Term, context: Context) -> Term:
    outcomes = Outcomes(context, function)
    point = outcomes.point
    value = function(point)
    symbols = [part for part in subterms(value) if is_symbol(part, point) and within(part.sort, REAL)]
    facts = [fact for symbol in symbols for fact in facts_on(symbol, outcomes.context)]
    parts = subterms(*(fact.conclusion for fact in facts), under_binders=False)
    sides = [side for part in parts if part.op in RELATIONS and point in part.free for side in part.args]
    named = [side for side in (*sides, ZERO, ONE) if point not in side.free and within(side.sort, REAL)]
    ends = list(dict.fromkeys(normal(each) for end in named for each in (end, -end)))
    context, best = outcomes.context.knowing(*facts), None
    for end in ends:
        if context.quick(value <= end) and (best is None or context.quick(end <= best)):
            best = end
    if best is None:
        raise Rejected("it is not known to be bounded")
    return best
