"""The score of a relation between two values: positive if it holds, negative if not, larger the more clearly so."""

from __future__ import annotations

from math import inf
from typing import Any

from flint import arb, arb_mat

from stabproof.provers.numerics.meters import Meter
from stabproof.provers.numerics.quadrature import Unknown
from stabproof.terms.sorts import BOOL, INT, REAL, Sort

TIE = 1e-300  # the size of the score where the two sides can't be told apart
UNDEFINED = -inf
_OO = arb("inf")


def compared(op: str, a: arb, b: arb) -> float:
    tie, gap = -TIE if op == "lt" else TIE, b - a
    if not gap.is_finite():
        if not all(side.is_finite() or abs(side) >= _OO for side in (a, b)):
            raise Unknown
        return tie if a.mid() == b.mid() else 1.0 if op != "eq" and a.mid() < b.mid() else -1.0
    if not gap != 0:
        return tie
    # The second term tells apart points where one side is 0, or the two differ in sign.
    extent = abs(gap.mid())
    margin = 0.999 * float(extent / (abs(a.mid()) + abs(b.mid())))
    margin = max(margin + 0.001 * float(extent / (extent + 1)) if margin > 0.998 else margin, 2 * TIE)
    return margin if op != "eq" and gap > 0 else -margin


def numbers_in(value: Any, sort: Sort, meter: Meter) -> list[arb]:
    """Any value as a list of numbers. A function on an infinite sort gives its values at a few points."""
    if isinstance(value, arb):
        return [value]
    if isinstance(value, arb_mat):
        return list(value.entries())
    if sort.kind == "product":
        return [x for part, inner in zip(value, sort.parts, strict=True) for x in numbers_in(part, inner, meter)]
    if sort.kind != "function":
        return [arb(int(value > 0) if sort == BOOL else value)]
    source, target = sort.parts
    if source in (INT, REAL):
        meter.estimated = True
        places = [arb(k) for k in range(7)] if source == INT else [arb(0.375), arb(0.75), arb(2.5)]
    else:
        places = [place for place, _ in meter.points(source)]
    return [x for place in places for x in numbers_in(value(place), target, meter)]


def equality(a: Any, b: Any, sort: Sort, meter: Meter) -> float:
    pairs = zip(numbers_in(a, sort, meter), numbers_in(b, sort, meter), strict=True)
    return min(compared("eq", x, y) for x, y in pairs)
