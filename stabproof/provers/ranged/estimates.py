"""Putting a bound in the place of a term."""

from __future__ import annotations

from stabproof.kernel.logic import tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.ranged.linear import line
from stabproof.provers.ranged.steps import added, is_comparison, need, proves, scaled
from stabproof.provers.tactics import left, right
from stabproof.terms.build import TRUE
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import fresh, replace
from stabproof.terms.tree import Term, make


def hopeless(goal: Term, context: Context) -> bool:
    """Whether floating point finds the goal false, so that no time need be spent on it."""
    from stabproof.provers.numerics.probe import looks_false

    return looks_false(goal, context.formulas)


def slope(goal: Term, term: Term) -> Term | None:
    """The term's coefficient in the larger side less the smaller, if it enters linearly."""
    hole = fresh("y", REAL, [goal])
    found = line(replace(goal.args[1] - goal.args[0], {term: hole}), hole)
    return None if found is None else found[1]


def by_estimate(goal: Term, term: Term, estimate: Theorem, context: Context) -> Theorem:
    """An inequality, from the same with the term replaced by the other side of the estimate."""
    if goal.op == "eq" or not is_comparison(goal):
        raise Rejected("an estimate serves only an inequality")
    upper = left(estimate) == term
    weaker = replace(goal, {term: right(estimate) if upper else left(estimate)})
    factor = slope(goal, term)
    if factor is not None:
        step = scaled(estimate, need(context, (-factor if upper else factor) >= 0))
    if hopeless(weaker, context):
        raise Rejected("the estimate is too crude")
    if factor is None:
        gaps = (each.args[1] - each.args[0] for each in (weaker, goal))
        known = context.knowing(estimate)
        steps = [
            need(known, make("le", *pair))
            for pair in ((goal.args[0], weaker.args[0]), (weaker.args[1], goal.args[1]))
        ]
        return added(goal, proves(weaker, context), *steps)
    return added(goal, proves(weaker, context), step)
