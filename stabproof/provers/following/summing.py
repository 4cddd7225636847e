"""Summing a premise that holds at every t over the step's own range, so that only arithmetic is left."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.sums.telescoping import collapsed
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import Clause, clauses_of, instances
from stabproof.provers.methods import Method
from stabproof.provers.order.rules import Comparison, by_rule
from stabproof.provers.steps import attempt, is_finite_sum, need, outermost
from stabproof.provers.tactics import carry, normalized, restate, right
from stabproof.terms.build import ZERO, ranged
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.tree import Term

_MOST_RANGES = 2
_SHARE = 0.6


def by_any_method(goal: Term, context: Context) -> Theorem | None:
    """By summing if that does it, and else by all the provers."""
    return context.limited(_SHARE * context.remaining, partial(attempt, _by_summing, goal)) or context.prove(goal)


def _by_summing(goal: Term, context: Context) -> Theorem | None:
    ranges = dict.fromkeys(each.args[1:] for each in outermost(goal, "sum") if is_finite_sum(each))
    bounds = [clause for fact in context.focus for clause in clauses_of(fact) if _is_bound(clause)]
    if goal.op != "le" or not ranges or not bounds:
        return None
    summed = list(_summed(bounds, list(ranges)[:_MOST_RANGES], context))
    if not summed:
        return None
    plain = [fact for fact in context.facts if fact.conclusion.op != "forall"]
    ends = instances([fact.conclusion for fact in summed], context.changed(effort=Effort.QUICK))
    inner = context.only([*plain, *summed, *(each for each in ends if each.conclusion.op != "implies")])
    return inner.without(Method.TERMWISE, Method.SUM_FACTS, Method.DESCENT).prove(goal, Effort.STANDARD)


def _is_bound(clause: Clause) -> bool:
    sorts = [each.sort for each in clause.variables]
    return sorts == [INT] and clause.conclusion.op in ("le", "lt") and clause.conclusion.args[1].sort == REAL


def _summed(bounds: list[Clause], ranges: list[tuple[Term, ...]], context: Context) -> Iterator[Theorem]:
    for clause in bounds:
        (index,), (small, large) = clause.variables, clause.conclusion.args
        for low, high in ranges if small.sort in (INT, REAL) else ():
            gap = ranged("sum", large - small, index, low, high)
            step = Comparison("le", ranged("sum", ZERO, index, low, high), gap, context, _at_a_point)
            if (proof := attempt(by_rule, step)) is not None:
                proof = restate(proof, gap >= 0)
                equation = attempt(collapsed, gap, context)
                yield normalized(carry(proof, right(equation) >= 0, equation) if equation else proof)


def _at_a_point(goal: Term, context: Context) -> Theorem:
    return need(context, goal, Effort.STANDARD)
