"""Proofs that no constant is better than a given one, or that none will do.

The claim is assumed for all values of its variables, and the bound on the constant is read off one instance: at a point
of equality, at a point that moves with the constant, or in the limit along one variable.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import islice, product

from stabproof.kernel.evaluation import truth_of, value_of
from stabproof.kernel.logic import discharge, instantiate
from stabproof.kernel.theorem import Lemma, Theorem
from stabproof.provers.accumulation.linear import line
from stabproof.provers.context import Context, Effort, OutOfTime
from stabproof.provers.deriving.claims import restriction
from stabproof.provers.deriving.counting import START, below_at_infinity
from stabproof.provers.deriving.slopes import below_limit
from stabproof.provers.methods import Method
from stabproof.provers.steps import attempt, need, proves, required
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.provers.task import Attempt
from stabproof.terms.build import MINUS_OO, ONE, OO, ORIGIN, ZERO, absolute, all_of, basis
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.sorts import INT, REAL, VEC, within
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, lam, make, num

_Point = dict[Term, Term]
_SIMPLE = [num(Fraction(each)) for each in ("1", "0", "2", "1/2", "-1", "3", "1/3", "4")]
_MOST_POINTS, _NEAR, _FAR = 600, Fraction(1, 10**8), 10**8


def sharpness(
    claim: Claim,
    constant: Term,
    value: Term | None,
    side: int,
    near: Witness | None,
    seconds: float,
    library: Mapping[str, Lemma],
) -> Attempt:
    """`side` is 1 if larger constants are looser. `near` is where the claim fails at a constant just too sharp."""
    wanted = restriction(claim, constant, value, side)
    context = new_context(map(assume, wanted.facts), seconds, library)
    if any(variable.sort not in (INT, REAL, VEC) for variable in claim.variables):
        return Attempt()
    try:
        for plan in _Search(claim, constant, value, wanted.conclusion).plans(near, side):
            if (proof := context.limited(context.remaining / 3, partial(attempt, plan))) is not None:
                known = context.knowing(discharge(proof, wanted.conclusion.args[0]))
                return Attempt(known.prove(wanted.target), method=Method.INSTANCES)
            context.check_time()
    except OutOfTime:
        pass
    return Attempt()


class _Search:
    def __init__(self, claim: Claim, constant: Term, value: Term | None, implication: Term) -> None:
        self.claim, self.constant, self.value = claim, constant, value
        self.statement, self.goal = implication.args
        self.names = [variable for variable in claim.variables if variable != constant]

    def plans(self, near: Witness | None, side: int) -> Iterator[partial[Theorem]]:
        points = (each for each in self._points(near) if self._is_allowed(each))
        allowed = list(islice(points, 150))
        for point in islice(filter(self._is_tight, allowed), 3):
            yield partial(self._at, point)
        for point, x in product(allowed[:3], self.names):
            if x.sort == REAL:
                yield from self._limits(point, x, side)
        for point, x in product(allowed[:1], self.names):
            if x.sort == INT and self._is_allowed({**point, x: num(_FAR)}):
                yield partial(self._along_integers, point, x, side)
            yield from (
                partial(self._at, {**point, x: each}) for each in self._moving(point, x) if within(each.sort, x.sort)
            )

    def _points(self, near: Witness | None) -> Iterator[_Point]:
        sizes = [value_of(near.values[x]) for x in self.names if x.sort != VEC] if near else []
        if sizes and len(sizes) == len(self.names) and None not in sizes:
            floats = [float(each.ball.mid()) for each in sizes if each is not None]
            for unit in (1, max(map(abs, floats)) or 1) if max(map(abs, floats)) < _FAR else ():
                yield {
                    x: num(Fraction(each / unit).limit_denominator(12))
                    for x, each in zip(self.names, floats, strict=True)
                }
        options = [[basis(1), -basis(1), ORIGIN, 2 * basis(1)] if x.sort == VEC else _SIMPLE for x in self.names]
        for count in range(1, len(_SIMPLE) + 1):
            for chosen in islice(product(*(each[:count] for each in options)), _MOST_POINTS):
                if count == 1 or any(
                    each[count - 1 : count] == [value] for each, value in zip(options, chosen, strict=True)
                ):
                    yield dict(zip(self.names, chosen, strict=True))

    def _number(self, term: Term, point: _Point) -> Term:
        return substitute(term, {**point, self.constant: ONE if self.value is None else self.value})

    def _is_allowed(self, point: _Point) -> bool:
        fits = all(within(value.sort, x.sort) for x, value in point.items())
        return fits and truth_of(self._number(all_of(*self.claim.facts), point), 1, 128, 2_000) is not False

    def _is_tight(self, point: _Point) -> bool:
        relation = self.claim.conclusion
        if self.value is None or relation.op not in ("le", "lt"):
            return False
        gap = relation.args[1] - relation.args[0]
        moved = self._number(substitute(gap, {self.constant: self.constant + 1}), point)
        return bool(
            truth_of(all_of(absolute(self._number(gap, point)) <= _NEAR**2, absolute(moved) > _NEAR), 1, 128, 2_000)
        )

    def _instance(self, point: _Point, context: Context) -> Theorem:
        instance = instantiate(assume(self.statement), *(point[x] for x in self.names))
        return context.discharged(instance) or instance

    def _at(self, point: _Point, context: Context) -> Theorem:
        return proves(self.goal, context.knowing(self._instance(point, context)))

    def _ends(self, point: _Point, x: Term) -> Iterator[tuple[Term, str]]:
        """What the hypotheses compare the variable with, and the side on which it lies."""
        others = {name: value for name, value in point.items() if name != x}
        for fact in self.claim.facts:
            if fact.op in ("le", "lt") and x in fact.args and x not in (end := fact.args[fact.args[0] == x]).free:
                yield substitute(end, others), "left" if fact.args[0] == x else "right"

    def _moving(self, point: _Point, x: Term) -> Iterator[Term]:
        for end, _ in self._ends(point, x) if self.value is not None else ():
            if self.constant in end.free:
                yield from (end, (end + self._number(end, {})) / 2)
        if self.value is None and x.sort != VEC:
            large = make("ceil", absolute(self.constant)) + 2
            yield from (large, large**2)

    def _limits(self, point: _Point, x: Term, side: int) -> Iterator[partial[Theorem]]:
        relation = self.claim.conclusion
        shape = line(relation.args[1] - relation.args[0], self.constant) if relation.op in ("le", "lt") else None
        if shape is None:
            return
        ratio = lam(x, substitute(-shape[0] / shape[1], {name: each for name, each in point.items() if name != x}))
        ends = [
            *self._ends(point, x),
            (ZERO, "right"),
            (ONE, "right"),
            (ONE, "left"),
            (OO, "left"),
            (MINUS_OO, "right"),
        ]
        for end, approach in dict.fromkeys(each for each in ends if not each[0].free):
            turn = 1 if approach == "right" else -1
            close, other = (
                (num(-turn * _FAR), num(-64 * turn))
                if end.sort not in (INT, REAL)
                else (end + turn * _NEAR, end + Fraction(turn, 64))
            )
            if not self._is_allowed({**point, x: close}):
                continue
            own = side or (1 if truth_of(substitute(shape[1], {**point, x: close}) > 0, 1) else -1)
            is_promising = (
                own * ratio(close) > own * ratio(other) + 1
                if self.value is None
                else absolute(ratio(close) - self.value) < Fraction(1, 8)
            )
            if truth_of(is_promising, 1, 512):
                yield partial(
                    self._in_the_limit, point, x, lam(x, -own * ratio(x)), -own * self.constant, (end, other, approach)
                )

    def _along_integers(self, point: _Point, n: Term, side: int, context: Context) -> Theorem:
        relation, others = self.claim.conclusion, {name: each for name, each in point.items() if name != n}
        gap = substitute(relation.args[1] - relation.args[0], others) if relation.op in ("le", "lt") else None
        rest, slope = required(line(required(gap), self.constant))
        own = side or (1 if truth_of(substitute(slope, {n: START}) > 0, 1) else -1)

        def claim_at(integer: Term, inside: Context) -> Theorem:
            return self._instance({**point, n: integer}, inside)

        limit = below_at_infinity(-own * self.constant, rest, own * slope, n, claim_at, context)
        return need(context.knowing(limit), self.goal, Effort.FULL)

    def _in_the_limit(
        self, point: _Point, x: Term, function: Term, bound: Term, path: tuple[Term, Term, str], context: Context
    ) -> Theorem:
        def bounded(goal: Term, t: Term, inside: Context) -> Theorem:
            return proves(goal, inside.knowing(self._instance({**point, x: t}, inside)))

        return need(context.knowing(below_limit(bound, function, *path, context, bounded)), self.goal, Effort.FULL)
