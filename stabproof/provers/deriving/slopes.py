"""What the derivative says of a function of one variable: where it falls and rises, and what passes to a limit."""

from __future__ import annotations

from collections.abc import Callable

from stabproof.kernel.logic import discharge, generalize
from stabproof.kernel.theorem import Theorem
from stabproof.provers.calculus.derivatives import derivative
from stabproof.provers.calculus.limits import limit
from stabproof.provers.context import Context
from stabproof.provers.steps import required, use
from stabproof.provers.tactics import both, restate
from stabproof.terms.build import all_of, conjuncts
from stabproof.terms.sorts import REAL
from stabproof.terms.tree import Term, lam

AtPoint = Callable[[Term, Term, Context], Theorem | None]  # a search, given its goal and the point that this is about


def falls(function: Term, low: Term, high: Term, context: Context, search: AtPoint) -> Theorem:
    """function(high) <= function(low). `search` shows that the derivative is at most 0 at a point between them."""
    t = context.fresh("#t", REAL, function, low, high)
    between = all_of(low <= t, t <= high)
    inside = context.assuming(between)
    slope = required(derivative(inside, function, t))
    value = slope.conclusion.args[2]
    everywhere = generalize(discharge(both(slope, required(search(value <= 0, t, inside))), between), t)
    return use("calculus.nonincreasing", context, everywhere, f=function, df=lam(t, value), x=low, y=high)


def rises(function: Term, low: Term, high: Term, context: Context, search: AtPoint) -> Theorem:
    t = context.fresh("#t", REAL, function)
    return restate(falls(lam(t, -function(t)), low, high, context, search), function(low) <= function(high))


def below_limit(
    bound: Term, function: Term, end: Term, other: Term, side: str, context: Context, search: AtPoint
) -> Theorem:
    """bound <= the function's limit at the end. `search` shows bound <= function(t) between the end and `other`."""
    t = context.fresh("#t", REAL, function, bound, end, other)
    approach = required(limit(context, function, end, side, other))
    level = required(limit(context, lam(t, bound), end, side, other))
    low, high = (end, other) if side == "right" else (other, end)
    between = all_of(low < t, t < high)
    inside = context.assuming(*conjuncts(between))
    near = generalize(discharge(required(search(bound <= function(t), t, inside)), between), t)
    values = {"f": lam(t, bound), "g": function, "L": level.conclusion.args[2], "M": approach.conclusion.args[2]}
    return use(f"calculus.{side}_order", context, near, approach, level, a=end, b=other, **values)
