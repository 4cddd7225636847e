"""Guessing how much of each known integral to add, so that a relation between integrals holds pointwise.

The relation is `0 <= integ(gap) + slack`, where the real term `slack` may hold the values of the columns. A guess
gives a multiplier to each column. It is right if gap + the multiples is non-negative at each point, and the multiples'
values add up to no more than the slack. Guesses come from four sources:

- tangents: the derivative of the slack in a column's value, which makes Jensen's inequality a pointwise one;
- bounds: where a fact bounds a column's value by a term that the slack holds, the coefficient of that term;
- matching: multiples that cancel monomials of the gap, perhaps together with a pointwise fact;
- masses: what is left of the slack is spread over densities, and the spread is tuned on samples.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import TYPE_CHECKING

from stabproof.kernel.derivatives import derivative
from stabproof.kernel.theorem import Rejected
from stabproof.provers.measure.elimination import eliminate
from stabproof.provers.measure.expansion import (
    UNIT,
    Expansion,
    as_sum,
    constant,
    expand,
    plus,
    reciprocal,
    scaled,
    times,
)
from stabproof.provers.measure.integrable import Integrable
from stabproof.provers.measure.samples import Samples, leaves
from stabproof.terms.build import ZERO, rational, total
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import replace, subterms
from stabproof.terms.tree import Term, lam

if TYPE_CHECKING:
    from stabproof.provers.measure.known_integrals import Table

Guess = dict[Integrable, Expansion]


def slope(term: Term, part: Term, table: Table) -> Expansion:
    """The derivative of a term in one of its subterms; nothing where it has none."""
    name = table.context.fresh("v", REAL, term, part)
    curve = replace(term, {part: name})
    if name not in curve.free:
        return {}
    try:
        found = derivative(lam(name, curve), part).conclusion
    except Rejected:
        return {}
    return expand((found.args[1] if found.op == "implies" else found).args[2])


def simplest_between(low: float, high: float) -> Fraction | None:
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        found = simplest_between(-high, -low)
        return None if found is None else -found
    candidates = (Fraction(math.ceil(low * denominator), denominator) for denominator in (*range(1, 25), 100, 1000))
    return next((each for each in candidates if each <= high), None) if low < 1e9 else None


class Multipliers:
    def __init__(self, gap: Term, slack: Term, table: Table, variable: Term) -> None:
        self.gap, self.slack, self.table, self.x = gap, slack, table, variable
        self.columns = table.columns(variable)
        self.masses = [each for each in self.columns if table.is_mass(each)]
        self.limits = {each: limit for each in self.columns if (limit := self._limit(each.value)) is not None}

    def body(self, guess: Guess) -> Term:
        return total(as_sum(weight) * each.function(self.x) for each, weight in guess.items() if weight)

    def _limit(self, value: Term) -> Term | None:
        """What a fact compares the value with; a bound that says more than a sign comes first."""
        if rational(value) is not None:
            return None
        facts = [fact for fact in self.table.context.formulas if fact.op in ("eq", "le", "lt") and value in fact.args]
        facts.sort(key=lambda fact: fact.op != "eq")
        ends = [(fact.op, fact.args[fact.args[0] == value]) for fact in facts]
        usable = (end for op, end in ends if end.sort in (INT, REAL) and (op == "eq" or end != ZERO))
        return min(usable, key=lambda end: not end.free, default=None)

    def _rest(self, guess: Guess, limited: frozenset[Integrable] = frozenset()) -> Expansion:
        """The slack that the guess has not used, with the limited columns counted at their bounds."""
        used = (times(w, expand(self.limits[each] if each in limited else each.value)) for each, w in guess.items())
        return plus(expand(self.slack), scaled(plus(*used), -1))

    def _tangent(self) -> Guess:
        parts, guess = set(subterms(self.slack)), {}
        for each in self.columns:
            if each.value in parts and rational(each.value) is None:
                parts.discard(each.value)
                guess[each] = slope(self.slack, each.value, self.table)
        return guess

    def _by_bounds(self, start: Guess) -> tuple[Guess, frozenset[Integrable]]:
        guess, limited = dict(start), frozenset[Integrable]()
        for each in self.columns:
            end = expand(self.limits.get(each, each.value))
            symbolic = [monomial for monomial in end if monomial != UNIT]
            if guess.get(each) or not symbolic:
                continue
            rest = self._rest(guess, limited)
            multiples = {monomial: weight for monomial, weight in rest.items() if _divides(symbolic[0], monomial)}
            if multiples and (inverse := reciprocal({symbolic[0]: end[symbolic[0]]})):
                guess[each] = times(multiples, inverse)
                limited |= {each} if each in self.limits else set()
        return guess, limited

    def _matched(self, start: Guess, columns: list[Integrable], helpers: list[Term]) -> Guess:
        bodies = [*helpers, *(each.function(self.x) for each in columns)]
        weights, _ = eliminate(self.gap + self.body(start), bodies, self.x)
        return _sum(start, {each: scaled(w, -1) for each, w in zip(columns, weights[len(helpers) :], strict=True)})

    def _helpers(self) -> list[list[Term]]:
        """The gaps of pointwise facts, which the proof under the integral sign is free to use."""
        facts = self.table.at(self.x).facts_about(self.gap, *(each.function(self.x) for each in self.columns))
        usable = [
            fact.args[1] - fact.args[0]
            for fact in facts
            if fact.op in ("le", "eq", "lt")
            and fact.args[0].sort in (INT, REAL)
            and sum(self.x in leaf.free for leaf in leaves(fact)) > 1
        ]
        return [[], *([each] for each in usable[:4]), *([usable] if len(usable) > 1 else [])]

    def _spreads(self) -> Iterator[dict[Integrable, Fraction]]:
        yield from ({each: Fraction(1)} for each in self.masses)
        yield from (dict.fromkeys(pair, Fraction(1, 2)) for pair in combinations(self.masses[:5], 2))
        if len(self.masses) > 2:
            yield dict.fromkeys(self.masses[:3], Fraction(1, 3))

    def _starts(self) -> Iterator[tuple[Guess, frozenset[Integrable]]]:
        tangent = self._tangent()
        for start, limited in [(tangent, frozenset()), self._by_bounds(tangent)]:
            yield start, limited
            free = [each for each in self.columns if not start.get(each)]
            for helpers in self._helpers():
                for columns in ([each for each in free if each not in self.masses], free):
                    guess = self._matched(start, columns, helpers)
                    yield guess, limited | {each for each in free if each in self.limits}
            yield self._matched(start, self.masses, []), limited

    def guesses(self) -> Iterator[Guess]:
        for start, limited in self._starts():
            rest = self._rest(start, limited)
            if not rest:
                yield start
                continue
            for spread in self._spreads():
                yield _sum(start, {each: scaled(rest, share) for each, share in spread.items()})
            yield start

    def tuned(self, samples: Samples) -> Iterator[Guess]:
        """Guesses moved along one direction that leaves the value alone, as far as the samples allow."""
        if not self.masses:
            return
        first = self.masses[0]
        directions: list[Guess] = [{a: constant(1), b: constant(-1)} for a, b in combinations(self.masses[:4], 2)]
        for each in self.columns:
            if each not in self.masses and rational(end := self.limits.get(each, each.value)) is not None:
                directions.append({each: constant(1), first: scaled(expand(end), -1)})
        tangent = self._tangent()
        rest = self._rest(tangent)
        start = _sum(tangent, {first: rest})
        for direction in directions:
            for size in [constant(1), *([rest] if any(rest) else [])]:
                step = {each: times(weight, size) for each, weight in direction.items()}
                low, high = -math.inf, math.inf
                for error, (gap, added, change) in samples.values(self.gap, self.body(start), self.body(step)):
                    if change:
                        edge = -(gap + added + error) / change
                        low, high = (max(low, edge), high) if change > 0 else (low, min(high, edge))
                if low <= high and (amount := simplest_between(low, high)):
                    yield _sum(start, {each: scaled(weight, amount) for each, weight in step.items()})


def _divides(small: frozenset[tuple[Term, int]], large: frozenset[tuple[Term, int]]) -> bool:
    powers = dict(large)
    return all(powers.get(atom, 0) / power >= 1 for atom, power in small)


def _sum(first: Guess, second: Guess) -> Guess:
    return {each: plus(first.get(each, {}), second.get(each, {})) for each in {**first, **second}}
