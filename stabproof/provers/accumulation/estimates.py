"""Putting a bound in the place of a term."""

from __future__ import annotations

from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.linear import line
from stabproof.provers.context import Context
from stabproof.provers.steps import added, instead, is_comparison, need, scaled
from stabproof.provers.tactics import left, right
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import fresh, replace
from stabproof.terms.tree import Term


def slope(goal: Term, term: Term) -> Term | None:
    """The term's coefficient in the larger side less the smaller, if it enters linearly."""
    hole = fresh("y", REAL, [goal])
    found = line(replace(goal.args[1] - goal.args[0], {term: hole}), hole)
    return None if found is None else found[1]


def directions(goal: Term, term: Term, context: Context) -> list[bool]:
    """Which bounds on the term could prove an inequality: True for an upper one, False for a lower one."""
    if goal.op == "eq" or not is_comparison(goal):
        return []
    factor = slope(goal, term)
    if factor is not None:
        for upper in (True, False):
            if context.quick((-factor if upper else factor) >= 0):
                return [upper]
    on_left = replace(goal.args[0], {term: term + 1}) != goal.args[0]
    return [on_left, not on_left]


def promising(goal: Term, term: Term, bound: Term, context: Context) -> bool:
    return not context.hopeless(replace(goal, {term: bound}))


def by_estimate(goal: Term, term: Term, estimate: Theorem, context: Context) -> Theorem:
    """An inequality, from the same with the term replaced by the other side of the estimate."""
    upper = left(estimate) == term
    bound = right(estimate) if upper else left(estimate)
    if goal.op == "eq" or not is_comparison(goal) or not promising(goal, term, bound, context):
        raise Rejected("the estimate can't prove this")
    weaker, factor = replace(goal, {term: bound}), slope(goal, term)
    if factor is None:
        known = context.knowing(estimate)
        steps = [need(known, goal.args[0] <= weaker.args[0]), need(known, weaker.args[1] <= goal.args[1])]
    else:
        steps = [scaled(estimate, need(context, (-factor if upper else factor) >= 0))]
    return added(goal, instead(weaker, context), *steps)
