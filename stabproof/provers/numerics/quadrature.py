"""Quick estimates of series, integrals and slopes, as balls whose radius is a guess at the error.

Integrals use the double exponential rule. A series is summed until its terms vanish, by averaging if they alternate,
and otherwise with an integral for its tail.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise
from typing import TypeAlias

from flint import arb, ctx

Curve: TypeAlias = Callable[[arb], arb]
_LEGENDRE = 8
_0, _LARGE, _HUGE = arb(0), arb(2**60), arb(2**4000)


class Undefined(Exception):
    """A term has no value at this point."""


class Diverges(Undefined):
    """A series or an integral seems to have no finite value."""


class Unknown(Exception):
    """A term can't be estimated at this point, or the work is used up."""


def nearest(value: arb) -> int:
    if value.is_exact() and abs(value) < _LARGE and (whole := value.unique_fmpz()) is not None:
        return int(whole)
    if not abs(value) < _HUGE:
        raise Unknown
    return int((value.mid() + 0.5).mid().floor().mid().fmpq().p)


def slope(curve: Curve, x: arb) -> arb:
    step = arb(2) ** -40
    left, middle, right = curve(x - step), curve(x), curve(x + step)
    if abs(left + right - 2 * middle) > step * (abs(middle) + 1) / 2**10:
        raise Undefined
    value = (right - left) / (2 * step)
    return value + arb(0, (abs(value) + 1) * step)


def derivative(curve: Curve, x: arb) -> arb:
    """Closer than `slope`, so that it can be taken twice."""
    step = arb(2) ** -(ctx.prec // 4)
    left, middle, right = curve(x - step), curve(x), curve(x + step)
    if abs(left + right - 2 * middle) > step * (abs(middle) + 1) / 2**8:
        raise Undefined
    value = (right - left) / (2 * step)
    return value + arb(0, (abs(value) + abs(middle) + 1) * step * step * 2**12)


@cache
def _nodes(level: int, infinite: bool) -> list[tuple[arb, arb]]:
    """The nodes that are new at this level, in (0, oo) or (0, 1), and their weights."""
    nodes, steps = [], 2**level
    with ctx.workprec(256):
        for k in range(-4 * steps, 4 * steps + 1):
            if k % 2 or level == 1:
                t = arb(k) / steps
                x = (t.sinh() * (1.5 if infinite else 2.5)).exp()
                weight = x * t.cosh() * (1.5 if infinite else 2.5)
                nodes.append((x.mid(), weight.mid()) if infinite else ((x / (1 + x)).mid(), weight / (1 + x) ** 2))
    return nodes


def integral(curve: Curve, low: arb, high: arb, reach: int) -> arb:
    if high.mid() < low.mid():
        return -integral(curve, high, low, reach)
    if not low.mid() < high.mid():
        return _0
    if not low.is_finite():
        if not high.is_finite():
            return integral(curve, low, _0, reach) + integral(curve, _0, high, reach)
        return integral(lambda x: curve(-x), -high, -low, reach)
    infinite = not high.is_finite()
    scale = abs(low).max(arb(1)) if infinite else high - low
    total = size = value = edge = error = _0
    for level in range(1, 5 if reach < 1000 else 7):
        terms = [curve(low + scale * x) * weight for x, weight in _nodes(level, infinite)]
        if level == 1:
            ends = (terms[0], terms[1]), (terms[-1], terms[-2])
            if any(not last.is_finite() or abs(last) > abs(before) > 0 for last, before in ends):
                raise Diverges
            edge = 100 * (abs(terms[0]) + abs(terms[-1]))
        total, size = total + sum(terms), size + sum(map(abs, terms))
        error, value = abs(total / 2**level - value), total / 2**level
        if level > 2 and error * 2**26 <= size / 2**level:
            break
    if not value.is_finite():
        raise Unknown
    return scale * (value + arb(0, 2 * error + edge + size / 2**50))


@cache
def _legendre_nodes() -> list[tuple[arb, arb]]:
    with ctx.workprec(128):
        return [arb.legendre_p_root(_LEGENDRE, k, weight=True) for k in range(_LEGENDRE)]


def fixed_integral(curve: Curve, low: arb, high: arb, reach: int) -> arb:
    """Gauss's rule, at the same few nodes whatever the integrand. So it is linear and monotone, even across jumps."""
    if not (low.is_finite() and high.is_finite()):
        raise Diverges
    middle, half = (low + high) / 2, (high - low) / 2
    terms = [curve(middle + half * x) * weight * half for x, weight in _legendre_nodes()]
    return sum(terms, arb(0, sum(map(abs, terms)) / 2**30))


def series(curve: Curve, low: arb, high: arb, reach: int) -> arb:
    if any(end.is_finite() and not end.contains_integer() for end in (low, high)):
        raise Undefined
    if high.mid() < low.mid():
        return _0
    if not low.is_finite():
        if not high.is_finite():
            return series(curve, low, _0, reach) + series(curve, arb(1), high, reach)
        return series(lambda k: curve(-k), -high, -low, reach)
    first = nearest(low)
    if high.is_finite():
        if high - low <= reach:
            return sum((curve(arb(k)) for k in range(first, nearest(high) + 1)), _0)
        if reach < 1000:
            raise Unknown
    terms = [curve(arb(k)) for k in range(first, first + 40 + min(max(-first, 0), reach // 2))]
    head, end = sum(terms, _0), arb(first + len(terms))
    if high.is_finite():
        return head + _tail(curve, end, high, reach)
    far = [abs(curve(end + 2**power)) for power in (20, 40)]
    if not far[1].is_finite() or (far[1] > 0 and not far[1] < far[0] * 0.99):
        # x^k/k! grows until k is x, and x may be huge.
        raise Unknown if abs(curve(arb(2) ** 1000)) < abs(terms[-1]) / 2**100 else Diverges
    if abs(terms[-1]) * 2**60 <= abs(head) and abs(terms[-1]) * 1.1 <= abs(terms[-2]):
        return head + arb(0, 16 * abs(terms[-1]))
    if all(a * b < 0 for a, b in pairwise(terms[-12:])):
        sums = list(accumulate(terms))[-12:]
        while len(sums) > 2:
            sums = [(a + b) / 2 for a, b in pairwise(sums)]
        return sums[0].union(sums[1])
    return head + _tail(curve, end, high, reach)


def _tail(curve: Curve, low: arb, high: arb, reach: int) -> arb:
    """The midpoint rule read backwards, with its first correction."""
    try:
        total = integral(curve, low - 0.5, high + 0.5 if high.is_finite() else high, reach)
        for sign, end in ((1, low), (-1, high + 1))[: 1 + high.is_finite()]:
            a, b, c, d = (curve(end + k) for k in (-2, -1, 0, 1))
            total += sign * (c - b) / 24 + arb(0, abs(d - 3 * c + 3 * b - a) / 8)
    except Undefined as reason:
        if isinstance(reason, Diverges) and not high.is_finite():
            raise
        raise Unknown from None
    return total
