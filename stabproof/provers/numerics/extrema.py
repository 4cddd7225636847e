"""Bounds on a closed `sup` or `inf` over a range of reals: the best of a grid, and a little beyond it."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from stabproof.kernel.evaluation import evaluate, truth_of, value_of
from stabproof.kernel.logic import modus_ponens
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.tactics import instance
from stabproof.terms.build import conjuncts
from stabproof.terms.sorts import REAL, within
from stabproof.terms.substitution import opened, subterms
from stabproof.terms.tree import Term, num

_SIMPLE = [num(Fraction(n, 2)) for n in (0, 1, -1, 2, -2, 4, -4, 8, -8, 20, -20)]


def extreme_values(goal: Term, dimension: int) -> list[Theorem]:
    closed = [part for part in subterms(goal) if part.op in ("sup", "inf") and not part.free]
    return [bound for part in closed if part.args[0].data == REAL for bound in _bounds(part, dimension)]


def _bounds(term: Term, dimension: int) -> list[Theorem]:
    (f, inside), sign = term.args, 1 if term.op == "sup" else -1
    _, condition = opened(inside)
    sides = (side for part in conjuncts(condition) if part.op in ("le", "lt") for side in part.args)
    ends = [side for side in sides if not side.free and within(side.sort, REAL)][:2]
    grid = [*ends, *_SIMPLE, *(ends[0] + (ends[-1] - ends[0]) * k / 32 for k in range(1, 32) if ends)]
    values = {
        at: Fraction(float(span.ball.mid()))
        for at in grid
        if truth_of(inside(at), dimension, 64, 500) and (span := value_of(f(at), dimension, 64, 2_000))
        if span.bounded and abs(span.ball) < 1e100
    }
    if not values:
        return []
    best = max(values, key=lambda at: sign * values[at])

    def by_evaluation(implication: Theorem) -> Theorem:
        return modus_ponens(implication, evaluate(implication.conclusion.args[0], dimension, 64, 4_000))

    reached = by_evaluation(instance(f"suprema.{term.op}_bound", f=f, inside=inside, x=best))
    near = values[best].limit_denominator(10**6)
    for slack in (0, Fraction(1, 1000), Fraction(1, 20)):
        with suppress(Rejected):
            bound = num(near + sign * slack * (1 + abs(near)))
            return [reached, by_evaluation(instance(f"suprema.{term.op}_best", f=f, inside=inside, bound=bound))]
    return [reached]
