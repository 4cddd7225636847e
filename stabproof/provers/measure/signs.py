"""The quick facts on an integral of a non-negative function: it exists, and is non-negative."""

from __future__ import annotations

from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.provers.measure import bounds
from stabproof.provers.measure.integrable import follows
from stabproof.provers.measure.reading import exposed, integrals_in, mentions
from stabproof.provers.tactics import across, right
from stabproof.terms.build import ZERO
from stabproof.terms.tree import Term


def by_sign_of_integrand(goal: Term, context: Context) -> Theorem | None:
    is_sign = goal.op == "le" and goal.args[0] == ZERO and goal.args[1].op in ("call", "integ", "real")
    if not (goal.op == "has_integ" or (is_sign and mentions(goal))):
        return None
    start = exposed(goal)
    facts = bounds.of_nonnegative(integrals_in(right(start))[-1].args[0], context)
    if not facts:
        return None
    exact = [fact for fact in facts if fact.conclusion == right(start)]
    return across(start, exact[0] if exact else follows(right(start), *facts))
