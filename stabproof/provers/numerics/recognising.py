"""Guessing the exact constant behind a decimal: a small fraction times a root or a familiar number, perhaps shifted."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from stabproof.terms.build import EULER, ONE, PI, log, product_of, sqrt
from stabproof.terms.tree import Term, num

_TOLERANCE = 3e-8
_FAMILIAR = [
    (EULER, math.e),
    (PI, math.pi),
    (log(2), math.log(2)),
    (sqrt(PI), math.sqrt(math.pi)),
    (sqrt(2 * PI), math.sqrt(2 * math.pi)),
    (sqrt(EULER), math.sqrt(math.e)),
    (sqrt(2 * EULER), math.sqrt(2 * math.e)),
    (PI**2, math.pi**2),
    (EULER**2, math.e**2),
    (log(3), math.log(3)),
    *((sqrt(n), math.sqrt(n)) for n in (2, 3, 5)),
]


def recognised(value: Fraction) -> list[Term]:
    """The likeliest two at most, and none if it seems to be a fraction."""
    if not 1e-6 < abs(value) < 1e6 or _fraction(float(value), 10**6) is not None:
        return []
    return list(dict.fromkeys(_guesses(float(value))))[:2]


def _fraction(value: float, most: int) -> Fraction | None:
    """One whose numerator times its denominator is at most this."""
    near = Fraction(value).limit_denominator(1_000)
    is_simple = 0 < abs(near.numerator) * near.denominator <= most
    return near if is_simple and abs(near - value) <= _TOLERANCE * abs(value) else None


def _guesses(value: float) -> Iterator[Term]:
    if (square := _fraction(value**2, 10**5)) is not None:
        whole = square.numerator * square.denominator
        outside = max(n for n in range(1, math.isqrt(whole) + 1) if whole % n**2 == 0)
        yield _multiple(
            Fraction(outside if value > 0 else -outside, square.denominator), sqrt(whole // outside**2), ONE
        )
    for term, size in _FAMILIAR:
        for above, below, scale in ((term, ONE, size), (ONE, term, 1 / size)):
            if (times := _fraction(value / scale, 500)) is not None:
                yield _multiple(times, above, below)
    if value > 0 and (cube := _fraction(value**3, 10**4)) is not None:
        yield num(cube) ** (ONE / 3)
    for shift in (Fraction(n, 2) for n in (2, -2, 4, -4, 1, -1, 6, -6, 3, -3)):
        for term, size in _FAMILIAR:
            for above, below, scale in ((term, ONE, size), (ONE, term, 1 / size)):
                if (times := _fraction((value - shift) / scale, 6)) is not None:
                    part = _multiple(times, above, below)
                    yield part - -shift if shift < 0 else shift + part


def _multiple(times: Fraction, above: Term, below: Term) -> Term:
    top, bottom = (
        product_of(each for each in pair if each != ONE)
        for pair in ((num(abs(times.numerator)), above), (num(times.denominator), below))
    )
    size = top if bottom == ONE else top / bottom
    return size if times > 0 else -size
