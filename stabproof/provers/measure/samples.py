"""Samples of a pointwise problem. They rank guesses, so that few proofs are tried, and prove nothing.

Any term that is not arithmetic is a leaf with a value of its own. Leaves are drawn one by one, each so that the facts
about it and the earlier ones hold.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import product
from random import Random
from typing import Any

from flint import arb

from stabproof.provers.numerics.arrays import column
from stabproof.provers.numerics.balls import Meter, compiled
from stabproof.provers.numerics.operations import OPERATIONS
from stabproof.provers.numerics.quadrature import Undefined, Unknown
from stabproof.terms.signature import CONNECTIVES, RELATIONS
from stabproof.terms.sorts import BOOL, EXT, INT, REAL, VEC
from stabproof.terms.substitution import unfolded
from stabproof.terms.tree import Term, num, rebuild, var
from stabproof.terms.vocabulary import NORMAL

_ARITHMETIC = (OPERATIONS.keys() - {"real"}) | CONNECTIVES | RELATIONS | {"ite"}
_CONSTANTS = frozenset(("num", "pi", "e", "oo", "dim", "origin", "true", "false"))
_PLAIN = (INT, REAL, EXT, VEC, BOOL)
_MARGIN = num(Fraction(1, 10**9))
_FAILURES = (Undefined, Unknown)
_LEAF = "#leaf"


@lru_cache(maxsize=20_000)
def _parts(term: Term) -> tuple[Term, ...] | None:
    """What the value is computed from, or None for a leaf."""
    if term.op in _CONSTANTS:
        return ()
    if term.op == "apply" and term.args[0].op == "call" and term.args[0].data[0].label == NORMAL.label:
        return (unfolded(term.args[0])(term.args[1]),)
    if term.op == "provided":
        return term.args[:1]
    return term.args if term.op in _ARITHMETIC and all(arg.sort in _PLAIN for arg in term.args) else None


@lru_cache(maxsize=20_000)
def leaves(term: Term) -> tuple[Term, ...]:
    parts = _parts(term)
    return (term,) if parts is None else tuple(dict.fromkeys(leaf for part in parts for leaf in leaves(part)))


@lru_cache(maxsize=20_000)
def _arithmetic(term: Term) -> Term:
    """With a variable for each leaf."""
    if (parts := _parts(term)) is None:
        return var(_LEAF + term.key.hex(), term.sort)
    plain = [_arithmetic(part) for part in parts]
    return plain[0] if term.op in ("apply", "provided") else rebuild(term, plain)


class Point:
    """The plane stands for every dimension, and a vector in it is drawn as a complex number."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.drawn: dict[Term, Any] = {}
        self._balls: dict[Any, Any] = {None: Meter(0, 0, dimension=2)}

    def __getitem__(self, term: Term) -> Any:
        for leaf in leaves(term):
            if leaf not in self.drawn:
                self.draw(leaf)
        return compiled(_arithmetic(term))(self._balls)

    def draw(self, leaf: Term, value: Any = None) -> None:
        value = self.drawn[leaf] = self._guess(leaf) if value is None else value
        if leaf.sort == VEC:
            ball: Any = column([arb(value.real), arb(value.imag)])
        else:
            ball = value - 0.5 if leaf.sort == BOOL else arb(value, 0 if leaf.sort == INT else abs(value) * 1e-15)
        self._balls[_arithmetic(leaf).key] = ball

    def plain(self, term: Term) -> Any:
        """Its value, as `draw` takes it."""
        value = self[term]
        if term.sort == VEC:
            return complex(*map(float, value.entries()))
        return value > 0 if term.sort == BOOL else float(value)

    def _guess(self, leaf: Term) -> Any:
        chance = self.random
        if leaf.sort in (BOOL, INT):
            return chance.random() < 0.5 if leaf.sort == BOOL else chance.choice((-1, 0, 1, 1, 2, 3, 5, 40))
        scale = 10 ** chance.uniform(*chance.choice(((-1, 0), (-1, 0), (-1, 1), (-1, 1), (-5, 2), (-14, 6))))
        if leaf.sort == VEC:
            return complex(chance.gauss(0, scale), chance.gauss(0, scale))
        # Inequalities are often tight where two values meet.
        others = [value for value in self.drawn.values() if isinstance(value, float)]
        if others and chance.random() < 0.3:
            return chance.choice(others) * chance.uniform(0.7, 1.3)
        return scale if chance.random() < 0.7 else -scale

    def meets(self, fact: Term) -> bool:
        try:
            return bool(self[fact] > 0)
        except _FAILURES:
            return False


class Samples:
    """Points that meet those of the facts that can be evaluated."""

    def __init__(self, facts: Iterable[Term], count: int = 120) -> None:
        usable = [fact for fact in facts if _parts(fact) is not None or fact.op == "apply"]
        self._order = list(dict.fromkeys(leaf for fact in usable for leaf in leaves(fact)))
        self._checks: dict[Term, list[Term]] = {leaf: [] for leaf in self._order}
        for fact in usable:
            if leaves(fact):
                self._checks[max(leaves(fact), key=self._order.index)].append(fact)
        self._points: list[Point] = []
        self._seeds = iter(range(count))

    def __iter__(self) -> Iterator[Point]:
        yield from self._points[:]
        for seed in self._seeds:
            point = Point(seed)
            if all(self._place(point, leaf) for leaf in self._order):
                self._points.append(point)
                yield point

    def _place(self, point: Point, leaf: Term) -> bool:
        checks = self._checks[leaf]
        sides = [side for fact in checks if fact.op in ("eq", "le") and leaf in fact.args for side in fact.args]
        ends = [side for side in sides if leaf not in leaves(side)]
        for attempt in range(12):
            try:
                point.draw(leaf, point.plain(ends[attempt % len(ends)]) if ends and attempt >= 9 else None)
            except _FAILURES:
                continue
            if all(map(point.meets, checks)):
                return True
        return False

    def values(self, *terms: Term) -> Iterator[tuple[float, list[float]]]:
        """The rounding error to allow, and the terms' values, at each point where they have finite ones."""
        for point in self:
            try:
                found = [float(point[term]) for term in terms]
            except _FAILURES:
                continue
            if all(map(math.isfinite, found)):
                sizes = [abs(point.drawn[leaf]) for term in terms for leaf in leaves(term)]
                yield 1e-10 * max(map(abs, found)) + 1e-13 * max(sizes, default=0), found

    def allow(self, small: Term, large: Term) -> bool:
        """Whether no sample contradicts small <= large."""
        return all(a <= b + error for error, (a, b) in self.values(small, large))

    def allow_on_grid(self, small: Term, large: Term, grids: dict[Term, list[float]]) -> bool:
        """The same, with these leaves of one sample run through their values."""
        facts = [fact for checks in self._checks.values() for fact in checks]
        point = Point(0)
        for leaf, value in next(iter(self)).drawn.items():
            point.draw(leaf, value)
        for values in product(*grids.values()):
            for leaf, value in zip(grids, values, strict=True):
                point.draw(leaf, value)
            if all(map(point.meets, facts)) and point.meets(large + _MARGIN < small):
                return False
        return True

    def failures(self, small: Term, large: Term) -> float:
        """The share of the samples that contradict small <= large."""
        wrong = [a > b + error for error, (a, b) in self.values(small, large)]
        return sum(wrong) / max(1, len(wrong))
