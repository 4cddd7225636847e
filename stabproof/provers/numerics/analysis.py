"""Series, integrals, limits and derivatives for the second opinion, in an mpmath context `mp`.

mpmath gives a number for a divergent series too, so convergence is judged first, from how fast the ends fall off.
A divergent series or integral is None.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

from stabproof.terms.sorts import INT, REAL, VEC, Sort

Function = Callable[[Any], Any]
_DIGITS = 12


class NoValue(Exception):
    """An author's term has no value."""


class Inconclusive(Exception):
    """The evaluator can't tell."""


def masses(sort: Sort) -> list[tuple[Any, Fraction]]:
    """The points of a finite sort, with their weights."""
    if sort.kind == "product":
        return [((a, b), u * v) for (a, u), (b, v) in product(*map(masses, sort.parts))]
    return list(enumerate(sort.weights))


def _falls(mp: Any, sizes: list[Any]) -> bool:
    """Whether some sizes, taken ever further out, go to 0."""
    if not sizes[-1] or sizes[-1] < sizes[0] / 2:
        return True
    if not mp.isfinite(sizes[-1]) or sizes[-1] >= sizes[0] * 0.999:
        return False
    raise Inconclusive


def series(mp: Any, f: Function, low: Any, high: Any) -> Any:
    if low == high and mp.isinf(low):
        return mp.zero
    if low == -mp.inf:
        end = min(mp.floor(high), 0) if mp.isfinite(high) else mp.zero
        halves = series(mp, lambda k: f(-k), -end, mp.inf), series(mp, f, end + 1, high)
        return None if None in halves else sum(halves)
    low = mp.ceil(low)
    if mp.isfinite(high):
        return mp.fsum(f(mp.mpf(k)) for k in range(int(low), int(mp.floor(high)) + 1))
    terms = [f(low + k) for k in range(100)]
    far = [abs(low) + 10**power for power in (4, 12)]
    alternating = all(a * b < 0 for a, b in pairwise(terms[-9:]))
    if not all(map(mp.isfinite, terms)) or not _falls(mp, [abs(f(k)) * (1 if alternating else k) for k in far]):
        return None
    head = mp.fsum(terms)
    if max(map(abs, terms[-4:])) <= abs(head) * mp.mpf(10) ** -_DIGITS:
        return head
    if alternating:
        return head + mp.nsum(f, [low + 100, mp.inf], method="alternating")
    if not all(0 < b / a < 1 for a, b in pairwise(terms[-9:]) if a):
        raise Inconclusive
    # Euler and Maclaurin's formula, with the derivatives taken from the terms.
    end = low + 100
    slope = (27 * (f(end) - terms[-1]) - (f(end + 1) - terms[-2])) / 24
    tail = integral(mp, f, end - 0.5, mp.inf)
    return None if tail is None else head + tail + slope / 24


def integral(mp: Any, f: Function, low: Any, high: Any) -> Any:
    if low >= high:
        value = integral(mp, f, high, low) if low > high else mp.zero
        return None if value is None else -value
    cuts = [low, *(mp.mpf(x) for x in (-1, 0, 1) if low < x < high), high]
    for end, inward in ((low, 1), (high, -1), *([(0, 1), (0, -1)] if low < 0 < high else [])):
        distances = [mp.mpf(10) ** -power for power in (4, 14)]
        if mp.isinf(end):
            sizes = [abs(f(-inward / d)) / d for d in distances]
        else:
            sizes = [abs(f(end + inward * d * min(high - low, 1))) * d for d in distances]
        if not _falls(mp, sizes):
            return None
    digits = mp.dps

    def precise(x: Any) -> Any:
        with mp.workdps(digits):
            return f(x) if x not in cuts else mp.zero

    with mp.workdps(_DIGITS):
        value, error = mp.quad(precise, cuts, error=True, maxdegree=5)
    if not error <= 1e-8 * max(abs(value), 1):
        raise Inconclusive
    return value


def lebesgue(mp: Any, f: Function, sort: Sort, dimension: int) -> Any:
    """Against the sort's measure. None where it is oo - oo."""
    if found := masses(sort):
        terms = [f(x) * weight.numerator / weight.denominator for x, weight in found]
        return None if mp.inf in terms and -mp.inf in terms else mp.fsum(terms)
    if sort == VEC and dimension == 2:
        return _on_plane(mp, f)
    if sort not in (INT, REAL) and (sort, dimension) != (VEC, 1):
        raise Inconclusive
    line: Function = (lambda x: f((x,))) if sort == VEC else f
    method = series if sort == INT else integral
    if (value := method(mp, line, -mp.inf, mp.inf)) is not None:
        return value
    up = method(mp, lambda x: max(line(x), mp.zero), -mp.inf, mp.inf)
    down = method(mp, lambda x: max(-line(x), mp.zero), -mp.inf, mp.inf)
    return None if up is None and down is None else mp.inf if up is None else -mp.inf


def _on_plane(mp: Any, f: Function) -> Any:
    """The trapezoid rule, which suits a smooth function that dies away near the origin, and checks that it does."""
    grid = {(i, j): f((mp.mpf(i) / 2, mp.mpf(j) / 2)) for i, j in product(range(-16, 17), repeat=2)}
    fine = mp.fsum(grid.values()) / 4
    coarse = mp.fsum(value for (i, j), value in grid.items() if i % 2 == j % 2 == 0)
    edge = max(abs(value) for (i, j), value in grid.items() if 16 in (abs(i), abs(j)))
    if edge > 1e-9 * max(map(abs, grid.values())) or abs(fine - coarse) > 1e-3:
        raise Inconclusive
    return fine


def has_limit(mp: Any, f: Function, point: Any, limit: Any, side: int) -> bool:
    if point == side * mp.inf:
        return True
    with mp.workdps(120):
        steps = [mp.mpf(10) ** -power for power in (10, 20, 40)]
        first, second, last = (f(-side / step if mp.isinf(point) else point + side * step) for step in steps)
    if mp.isinf(limit):
        sign = mp.sign(limit)
        return bool(sign * first < sign * second and sign * (last - second) >= sign * (second - first))
    return bool(abs(last - limit) < 1e-8 and abs(second - limit) < 1e-4)


def has_derivative(mp: Any, f: Function, point: Any, slope: Any) -> bool:
    with mp.workdps(2 * mp.dps + 20):
        step, middle = mp.mpf(10) ** -20, f(point)
        quotients = [(f(point + side * step) - middle) / (side * step) for side in (1, -1)]
    return all(abs(quotient - slope) <= 1e-8 * max(1, abs(slope)) for quotient in quotients)
