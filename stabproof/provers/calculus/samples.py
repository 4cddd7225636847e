"""Points of a region, and the values of terms there. They steer the search and prove nothing.

The values are Arb balls: near a point of equality floats would show signs that are only rounding.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from random import Random
from typing import TypeAlias

from flint import arb, ctx, fmpq

from stabproof.kernel.theorem import Rejected
from stabproof.provers.accumulation.linear import line
from stabproof.provers.numerics.operations import OPERATIONS
from stabproof.provers.numerics.quadrature import Undefined
from stabproof.terms.build import rational
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import INT
from stabproof.terms.tree import Term

Column: TypeAlias = "list[arb]"
_BITS = 192
_COUNT = 64
_NAN = arb("nan")
_PARTIAL = frozenset("div pow log sqrt tan atanh Gamma factorial binomial".split())


def _total(operation: Callable[..., arb]) -> Callable[..., arb]:
    """With no number for a value that is undefined, so that one point spoils no other."""

    def compute(*values: arb) -> arb:
        try:
            return operation(*values)
        except Undefined:
            return _NAN

    return compute


_OPERATIONS = {
    op: _total(OPERATIONS[op]) if op in _PARTIAL else OPERATIONS[op]
    for op in ELEMENTARY | _PARTIAL | {"add", "mul", "neg", "min", "max", "polygamma"}
}
EVALUATED = frozenset(_OPERATIONS) | {"num", "pi", "e"}


class Samples:
    def __init__(self, columns: dict[Term, Column], count: int, bits: int = _BITS) -> None:
        self.columns, self.count, self._bits = columns, count, bits
        self._values = dict(columns)
        self._fewer: dict[int, Samples] = {}
        self._signs: dict[Term, list[int]] = {}

    def values(self, term: Term) -> Column:
        with ctx.workprec(self._bits):
            return self._column(term)

    def _column(self, term: Term) -> Column:
        if term not in self._values:
            self._values[term] = self._computed(term)
        return self._values[term]

    def _computed(self, term: Term) -> Column:
        op = term.op
        if op == "num":
            return [arb(fmpq(term.data.numerator, term.data.denominator))] * self.count
        if op in ("pi", "e"):
            return [arb.pi() if op == "pi" else arb.const_e()] * self.count
        if op not in _OPERATIONS:
            raise Rejected(f"`{op}` has no numerical value")
        columns, operation = [self._column(arg) for arg in term.args], _OPERATIONS[op]
        if not term.free and self.count:
            first = [column[0] for column in columns]
            if op != "pow":
                return [operation(*first) if len(first) == 1 else reduce(operation, first)] * self.count
        if len(columns) == 1:
            return list(map(operation, columns[0]))
        if op == "pow" and rational(term.args[1]) == 2:
            return list(map(operator.mul, columns[0], columns[0]))  # Arb has no power of a ball around 0
        return reduce(lambda left, right: list(map(operation, left, right)), columns)

    def signs(self, term: Term) -> list[int]:
        """0 stands for a value that is zero, undefined, or too close to tell."""
        if term not in self._signs:
            self._signs[term] = [1 if value > 0 else -1 if value < 0 else 0 for value in self.values(term)]
        return self._signs[term]

    def sign(self, term: Term) -> int | None:
        """The one sign that the term takes, 0 if it takes none, None if it takes both."""
        seen = set(self.signs(term)) - {0}
        return None if len(seen) > 1 else sum(seen)

    def finite(self, term: Term) -> bool:
        return all(value.is_finite() for value in self.values(term))

    def vanishes(self, term: Term) -> bool:
        return self.sign(term) == 0 and any(value.rad() < 1e-25 for value in self.values(term))

    def meets(self, relation: Term) -> list[bool]:
        """Where a relation is seen to hold. A weak one holds where its sides can't be told apart."""
        gap = gap_of(relation)
        if relation.op == "le":
            return [sign > 0 or (not sign and x.rad() < 1e-40) for sign, x in self._both(gap)]
        return [sign > 0 if relation.op == "lt" else sign != 0 for sign in self.signs(gap)]

    def _both(self, term: Term) -> Iterator[tuple[int, arb]]:
        return zip(self.signs(term), self.values(term), strict=True)

    def moved(self, x: Term, place: Term) -> Samples:
        """The same points, with another value for one variable."""
        return Samples({**self.columns, x: self.values(place)}, self.count, self._bits)

    def few(self, count: int) -> Samples:
        """No more than this many of the points."""
        if count not in self._fewer:
            self._fewer[count] = self.only(range(0, self.count, self.count // count + 1))
        return self._fewer[count]

    def only(self, rows: Sequence[int], bits: int = _BITS) -> Samples:
        return Samples({x: [column[row] for row in rows] for x, column in self.columns.items()}, len(rows), bits)


def gap_of(relation: Term) -> Term:
    """What a comparison, or a negated equation, compares with zero."""
    small, large = (relation.args[0] if relation.op == "not" else relation).args
    return large if small.op == "num" and not small.data else large - small


@lru_cache(maxsize=200)
def drawn(variables: tuple[Term, ...], facts: tuple[Term, ...]) -> Samples:
    """Points that satisfy the facts: each variable is drawn between its linear bounds, and the rest is rejection."""
    kept: dict[Term, Column] = {x: [] for x in variables}
    count, order = 0, list(variables)
    for attempt in range(8 if variables else 1):
        samples = Samples({}, _COUNT if variables else 1)
        for place, x in enumerate(order):
            ready = [fact for fact in facts if x in fact.free and fact.free <= {x, *samples.columns}]
            with ctx.workprec(_BITS):
                samples = Samples({**samples.columns, x: _between(samples, x, ready, 8 * place + attempt)}, _COUNT)
        tests = [samples.meets(fact) for fact in facts]
        rows = [row for row in range(samples.count) if all(test[row] for test in tests)]
        count += len(rows)
        for x in variables:
            kept[x] += [samples.columns[x][row] for row in rows]
        if count >= _COUNT * (3 if len(variables) < 2 else 5) // 4:
            break
        order = order[::-1] if attempt % 2 else order[1:] + order[:1]
    return Samples(kept, count)


def _between(samples: Samples, x: Term, facts: Sequence[Term], seed: int) -> Column:
    lows: list[tuple[arb, bool] | None] = [None] * _COUNT
    highs = list(lows)
    for fact in facts:
        if fact.op != "not" and (shape := line(gap_of(fact), x)):
            for row, (sign, end) in enumerate(
                zip(samples.signs(shape[1]), samples.values(-shape[0] / shape[1]), strict=True)
            ):
                ends = lows if sign > 0 else highs
                if sign and ((old := ends[row]) is None or (end > old[0] if sign > 0 else end < old[0])):
                    ends[row] = end, fact.op == "le"
    column = []
    for low, high, (part, length, side) in zip(lows, highs, _spread(seed), strict=True):
        near, direction = (low, 1) if low and (side > 0 or not high) else (high, -1)
        if near is None:
            value = side * length
        elif part < 3e-7 and near[1]:
            value = near[0]
        else:
            value = near[0] + direction * ((high[0] - low[0]) * part if low and high else length)
        column.append(value.mid().floor() if x.sort == INT else value)
    return column


@cache
def _spread(seed: int) -> list[tuple[arb, arb, int]]:
    """For each point: a part of a bounded range, a distance in an unbounded one, and the end to measure it from."""
    random, rows = Random(seed), []
    for row in range(_COUNT):
        u = (row + random.random()) / _COUNT
        part = 10 ** (-7 + 5.3 * u / 0.3) if u < 0.3 else 0.02 + 0.48 * (u - 0.3) / 0.7
        decades = -5 + 4 * u / 0.2 if u < 0.2 else -1 + 2 * (u - 0.2) / 0.65 if u < 0.85 else 1 + 2 * (u - 0.85) / 0.15
        rows.append((arb(part), arb(10**decades), 1 if row % 2 else -1))
    random.shuffle(rows)
    return rows
