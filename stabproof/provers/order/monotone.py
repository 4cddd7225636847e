"""Steps that change a part of an expression: take away what the two sides share, and compare what is left.

`rules` says how each operator passes a comparison on to its parts. One prover follows the rules all the way down, so
that a small change deep in a long expression costs about as much as that change alone. The other takes one step, and
hands the parts to all the provers.
"""

from __future__ import annotations

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.matching import is_structure, size
from stabproof.provers.order.rules import Comparison, NoRule, by_rule
from stabproof.provers.steps import attempt, is_inequality, need, proves
from stabproof.provers.tactics import restate
from stabproof.terms.signature import BINDERS, RELATIONS
from stabproof.terms.sorts import BOOL, EXT
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

_POLYNOMIAL = frozenset("var num add mul neg div le lt eq".split())
_LONG = 60  # nodes


def by_descent(goal: Term, context: Context) -> Theorem | None:
    if not _is_relation(goal) or not _is_deep(goal):
        return None
    return by_rule(Comparison(goal.op, goal.args[0], goal.args[1], context, _deeply, cautious=True))


def _deeply(goal: Term, context: Context) -> Theorem:
    context.check_time()
    if (proof := context.stated(goal)) is not None:
        return proof
    if not _is_relation(goal) or not _is_deep(goal):
        return need(context, goal)
    # A fact may bound this very part. Under a binder that is rare, and stated.
    if operations(goal).isdisjoint(BINDERS - {"integ"}) and (proof := context.quick(goal)) is not None:
        return proof
    try:
        return by_rule(Comparison(goal.op, goal.args[0], goal.args[1], context, _deeply, cautious=True))
    except NoRule:
        return need(context, goal, Effort.STANDARD)


def by_monotonicity(goal: Term, context: Context) -> Theorem | None:
    """Polynomial goals are left to the polynomial solver."""
    if not _is_relation(goal) or operations(goal) <= _POLYNOMIAL:
        return None
    for low, high in dict.fromkeys([*_two_terms(goal), (goal.args[0], goal.args[1])]):
        if (proof := attempt(by_rule, Comparison(goal.op, low, high, context, proves))) is not None:
            return restate(proof, goal)
    return None


def _is_deep(goal: Term) -> bool:
    """Whether arithmetic can't see through it, or it is long."""
    is_wide = any(side.sort == EXT for side in goal.args)
    return is_wide or not operations(goal).isdisjoint(BINDERS - {"conditional"}) or size(goal) >= _LONG


def _is_relation(goal: Term) -> bool:
    return goal.op in RELATIONS and goal.args[0].sort != BOOL


def _two_terms(goal: Term) -> list[tuple[Term, Term]]:
    """The goal as one atom against another, if all else cancels."""
    gap = polynomial(goal.args[1] - goal.args[0]) if is_inequality(goal) else {}
    if len(gap) != 2 or sum(gap.values()) != 0:
        return []
    low, high = (poly.monomial_term(monomial) for monomial in sorted(gap, key=lambda each: gap[each]))
    return [] if is_structure(low) or is_structure(high) else [(low, high)]
