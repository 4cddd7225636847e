"""Points of equality that `roots` does not see: found numerically, and then given a name."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import exp as float_exp
from math import log as float_log
from math import pi

from flint import arb

from stabproof.kernel.algebra import normal_form
from stabproof.provers.calculus.monotone import slope
from stabproof.provers.calculus.samples import Samples
from stabproof.terms.build import PI, exp, log, sqrt
from stabproof.terms.tree import Term, num


@lru_cache(maxsize=500)
def tangencies(term: Term, x: Term, samples: Samples) -> list[Term]:
    """The local minima of a term in one variable at which it is zero, where they have a short name."""
    change = slope(term, x)
    line = sorted((float(at), sign) for at, sign in zip(samples.values(x), samples.signs(change), strict=True) if sign)
    lowest = [_zero(change, x, low, high) for (low, before), (high, after) in pairwise(line) if before < after][:4]
    names = (name for place in lowest for name in _names(place))
    return [normal_form(name) for name in names if samples.few(1).moved(x, name).vanishes(term)]


def _zero(term: Term, x: Term, low: float, high: float) -> float:
    """Of a term that is negative at `low` and positive at `high`."""
    for _ in range(13):
        grid = [low + (high - low) * step / 8 for step in range(9)]
        signs = Samples({x: list(map(arb, grid[1:-1]))}, 7).signs(term)
        below = next((place for place, sign in enumerate(signs) if sign >= 0), 7)
        low, high = grid[below : below + 2]
    return high


def _names(number: float) -> Iterator[Term]:
    """Rationals, their exponentials, logarithms and roots, and multiples of pi, that are close to the number."""
    sign, extent = (1 if number > 0 else -1), min(abs(number), 1e100)
    forms: list[tuple[float, Callable[[Fraction], Term]]]
    forms = [(extent, num), (extent / pi, lambda q: q * PI), (extent**2, sqrt), (float_exp(min(extent, 30)), log)]
    for value, name in [*forms, (float_log(extent or 1), exp)]:
        near = Fraction(value).limit_denominator(100)
        if abs(near - value) <= 1e-10 * max(1, abs(value)) < 1e-4:
            yield sign * name(near)
