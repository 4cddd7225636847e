"""The value of one constant at which a claim turns false, estimated numerically.

Some trial values give one at which the claim fails and a neighbour at which it seems to hold. Bisection follows, each
descent starting from the last counterexample, which can so run off to a limit. A fresh search then checks the end that
holds, and the bisection goes on if it finds another way to fail.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice, pairwise
from math import ceil, floor
from typing import NamedTuple

from flint import ctx, fmpq

from stabproof.provers.context import Context
from stabproof.provers.numerics.balls import TIE, Meter
from stabproof.provers.numerics.descent import descend
from stabproof.provers.numerics.sampling import Choice, Sample, Space
from stabproof.provers.numerics.searching import Search, searches
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, num

_TINY = Fraction(1, 10**40)


class Failure(NamedTuple):
    search: Search
    space: Space
    sample: Sample


class Bracket(NamedTuple):
    fails: Fraction
    holds: Fraction
    failure: Failure
    safe: Fraction  # the trial value that held

    @property
    def side(self) -> int:
        """1 if the claim holds above the threshold, and -1 if below."""
        return 1 if self.holds > self.fails else -1


def fixed(claim: Claim, constant: Term, value: Fraction | Term) -> Claim:
    values = {constant: value if isinstance(value, Term) else num(value)}
    *hypotheses, conclusion = (substitute(each, values) for each in (*claim.hypotheses, claim.conclusion))
    return Claim(tuple(hypotheses), conclusion, tuple(x for x in claim.declared if x != constant))


class Threshold:
    def __init__(self, claim: Claim, constant: Term, context: Context, care: int) -> None:
        """`care` is how many turns of search a value must survive."""
        self._searches = list(islice(searches(claim, claim.conclusion, constant), 1 + care))
        self._constant, self._context, self._care = constant, context, care

    def _look(self, value: Fraction, turns: int) -> Failure | bool:
        """A failure, or else whether the hypotheses could be met."""
        met = False
        for turn in range(1, turns + 1):
            for search in self._searches:
                self._context.check_time()
                search.setting, search.met = fmpq(value.numerator, value.denominator), 0
                for space, sample in search.failures(30 * turn, 1, Meter(15_000 * turn, 300), turn):
                    if sample.score < -TIE:
                        return Failure(search, space, sample)
                met |= search.met > 0
        return met

    def moved(self, failure: Failure, value: Fraction) -> Failure | None:
        """A failure at another value, near this one."""
        search, space, sample = failure
        meter = Meter(200_000, 1_000)
        with ctx.workprec(512):
            start = space.follow([Choice(fmpq(value.numerator, value.denominator)), *sample.choices[1:]], meter)
            if start and start.score > 0:
                start = descend(space, start, search.random, meter, 15 + 15 * self._care)
        return Failure(search, space, start) if start and start.score < -TIE else None

    def witness(self, failure: Failure, nearby: bool) -> Witness:
        found = failure.search.witness(failure.space, failure.sample, 60_000, nearby)
        values = {x: value for x, value in found.values.items() if x != self._constant}
        return Witness(values, found.spaces, found.dimension)

    def bracket(self, trials: Sequence[Fraction], digits: int) -> Bracket | None:
        """Around the change between the earliest trial values that disagree."""
        outcomes: dict[Fraction, Failure | bool] = {}
        for trial in trials:
            if trial.denominator != 1 and self._constant.sort == INT:
                continue
            outcomes[trial] = self._look(trial, 1)
            while pair := _neighbours(outcomes):
                fails, safe, failure = pair
                if isinstance(outcome := self._look(safe, self._care), Failure):
                    outcomes[safe] = outcome
                elif found := self._narrowed(Bracket(fails, safe, failure, safe), digits):
                    return found
                else:
                    del outcomes[safe]
        return None

    def _narrowed(self, bracket: Bracket, digits: int) -> Bracket | None:
        fails, holds, failure, safe = bracket
        for _ in range(8):
            while (middle := _middle(fails, holds, digits, self._constant.sort == INT)) is not None:
                self._context.check_time()
                if found := self.moved(failure, middle):
                    fails, failure = middle, found
                else:
                    holds = middle
            if holds == safe:
                return None if self.moved(failure, safe) else Bracket(fails, holds, failure, safe)
            # A step clear of the threshold, so that the same failure is not found again.
            beyond = holds + (0 if self._constant.sort == INT else 30 * (holds - fails))
            beyond = min(beyond, safe) if safe > fails else max(beyond, safe)
            if not isinstance(other := self._look(beyond, self._care), Failure):
                break
            if beyond == safe:
                return None
            fails, holds, failure = beyond, safe, other
        return Bracket(fails, holds, failure, safe) if holds != safe else None


def _neighbours(outcomes: dict[Fraction, Failure | bool]) -> tuple[Fraction, Fraction, Failure] | None:
    tested = sorted(value for value, outcome in outcomes.items() if outcome is not False)
    for pair in reversed(list(pairwise(tested))):
        for fails, holds in (pair, pair[::-1]):
            if isinstance(failure := outcomes[fails], Failure) and outcomes[holds] is True:
                return fails, holds, failure
    return None


def _middle(a: Fraction, b: Fraction, digits: int, whole: bool) -> Fraction | None:
    low, high = sorted((a, b))
    if whole:
        return Fraction((low + high) // 2) if high - low > 1 else None
    if (high - low) * 10**digits <= max(-low, high) or high - low < _TINY:
        return None
    if low * high <= 0:
        return Fraction(0) if low * high else (low + high) / 100
    return (low + high) / 2


def rounded(value: Fraction, digits: int, side: int) -> Fraction:
    """Up or down, to this many significant digits."""
    if not value:
        return value
    unit: Fraction = Fraction(10) ** (len(str(abs(value.numerator))) - len(str(value.denominator)) + 1)
    while unit > abs(value):
        unit /= 10
    unit /= 10 ** (digits - 1)
    return Fraction((ceil(value / unit) if side > 0 else floor(value / unit)) * unit)


def simple_value(bracket: Bracket, most: int) -> Fraction | None:
    """A fraction with a denominator up to `most` that the threshold seems to be."""
    near, width = bracket.holds.limit_denominator(most), abs(bracket.holds - bracket.fails)
    return near if 0 < (near - bracket.fails) * bracket.side <= 10 * width else None
