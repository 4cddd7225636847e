"""Plots of a step in one variable: its two sides, and their difference, which shows what the first can't resolve.

The window is the range that the hypotheses allow, cut off where it is unbounded and widened to hold the witness.
Values are the midpoints of Arb's enclosures, or mpmath's estimates of integrals and series, which are far quicker.
A curve has a gap where a side has no value or a hypothesis fails.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from stabproof.checking.results import Outcome
from stabproof.kernel.evaluation import truth_of, value_of
from stabproof.kernel.theorem import Rejected
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.numerics.analysis import Inconclusive, NoValue
from stabproof.provers.numerics.reference import Reference
from stabproof.report.formulas import as_written
from stabproof.terms.build import OO, conjuncts, rational
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, num

LEFT, RIGHT, TOP, BOTTOM = 52, 330, 10, 160  # the frame, in the picture's own units
_SAMPLES, _FEW_SAMPLES = 64, 12
_SPAN = {REAL: 4, INT: 16}  # shown of a range with no end
_WORK = 5_000  # for one value
_LARGEST = 1e200

Point = tuple[float, float | None]


class Tick(NamedTuple):
    position: float
    label: str


class Panel(NamedTuple):
    """In the picture's units. A curve is the data of an SVG path."""

    curves: list[str]
    across: list[Tick]
    up: list[Tick]
    zero: float | None
    witness: float | None
    dots: list[float]  # the curves' heights at the witness


class Plot(NamedTuple):
    variable: Term
    sides: Panel
    difference: Panel


def plot(outcome: Outcome) -> Plot | None:
    """None unless the claim compares two numbers that depend on one real or integer variable."""
    claim = outcome.claim
    relation = as_written(claim.conclusion) if claim else None
    if claim is None or relation is None or len(claim.conclusion.free) != 1:
        return None
    (variable,) = claim.conclusion.free
    if variable.sort not in _SPAN:
        return None
    conditions = [part for given in claim.hypotheses for part in conjuncts(given) if part.free == {variable}]
    witness = _exact(outcome.point.values.get(variable)) if outcome.point else None
    low, high = _window(variable, conditions, witness)
    if not -_LARGEST < low < high < _LARGEST or float(high) - float(low) < 1e-9 * float(abs(high)) + 1 / _LARGEST:
        return None
    is_costly = _is_costly(claim.conclusion)
    if is_costly and relation[1] == "=" and outcome.verdict == Verdict.PROVED:
        return None  # one curve twice is not worth the quadrature
    samples = _FEW_SAMPLES if is_costly else _SAMPLES
    places = {low + (high - low) * Fraction(step, samples) for step in range(samples + 1)}
    places = {Fraction(round(x)) for x in places} if variable.sort == INT else places
    domain = [] if is_costly else [part for part in conjuncts(defined(claim.conclusion)) if part.op != "forall"]
    left: list[Point] = []
    right: list[Point] = []
    gaps: list[Point] = []
    for x in sorted(places if witness is None else {*places, witness}):
        at = {variable: num(x)}
        inside = all(truth_of(substitute(part, at), 0, 64, _WORK) is not False for part in [*conditions, *domain])
        a, b, gap = _heights(substitute(relation[0], at), substitute(relation[2], at)) if inside else [None] * 3
        for curve, height in ((left, a), (right, b), (gaps, gap)):
            curve.append((float(x), height))
    if sum(y is not None for _, y in gaps) < 2:
        return None
    mark = None if witness is None else float(witness)
    return Plot(variable, _panel([left, right], mark, from_zero=False), _panel([gaps], mark, from_zero=True))


@lru_cache(maxsize=10_000)
def _is_costly(term: Term) -> bool:
    if term.op in ("integral", "integral_ext", "integ", "sum_ext") or (term.op == "sum" and OO in term.args):
        return True
    return any(map(_is_costly, term.args)) or (term.op == "call" and _is_costly(term.data[0].body))


def _heights(left: Term, right: Term) -> list[float | None]:
    """Each side, and their difference."""
    if not _is_costly(right - left):
        return [_value(left), _value(right), _value(right - left)]
    a, b = _estimate(left), _estimate(right)
    return [a, b, None if a is None or b is None else 0.0 if abs(b - a) < 1e-9 * abs(b) else b - a]


def _estimate(term: Term) -> float | None:
    try:
        value = float(Reference(15, work=20 * _WORK).value(term))
    except (Inconclusive, NoValue, ArithmeticError):
        return None
    return value if abs(value) < _LARGEST else None


def _value(term: Term) -> float | None:
    try:
        found = value_of(term, 0, 96, _WORK)
    except Rejected:
        return None
    if found is None or not found.bounded:
        return None
    middle, radius = float(found.ball.mid()), float(found.ball.rad())
    if abs(middle) <= radius < 1e-12:
        return 0.0
    return middle if radius < 1e-3 * abs(middle) and 1 / _LARGEST < abs(middle) < _LARGEST else None


def _exact(term: Term | None) -> Fraction | None:
    if term is None or term.free or term.sort not in _SPAN:
        return None
    if (value := rational(term)) is not None:
        return value
    return None if (near := _value(term)) is None else Fraction(near)


def _window(variable: Term, conditions: list[Term], witness: Fraction | None) -> tuple[Fraction, Fraction]:
    bounds = [part.args for part in conditions if part.op in ("le", "lt")]
    low = max((end for a, b in bounds if b == variable and (end := _exact(a)) is not None), default=None)
    high = min((end for a, b in bounds if a == variable and (end := _exact(b)) is not None), default=None)
    centre = next((end for end in (low, high) if end is not None), Fraction(0))
    reach = max(Fraction(_SPAN[variable.sort]), abs(centre), 0 if witness is None else 2 * abs(witness - centre))
    if witness is not None and variable.sort == REAL and 0 < abs(witness - centre) < reach / 16:
        reach = 4 * abs(witness - centre)
    return centre - reach if low is None else low, centre + reach if high is None else high


def _panel(curves: list[list[Point]], witness: float | None, from_zero: bool) -> Panel:
    first, last = curves[0][0][0], curves[0][-1][0]
    heights = [y for curve in curves for _, y in curve if y is not None] + [0.0] * from_zero
    low, high = min(heights), max(heights)
    margin = (high - low) / 16 if high - low > 1e-9 * abs(high) else abs(high) / 2 or 1.0
    low, high = low - margin, high + margin

    def across(x: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (x - first) / (last - first), 1)

    def up(y: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (y - low) / (high - low), 1)

    def path(curve: list[Point]) -> str:
        runs = (list(run) for known, run in groupby(curve, lambda point: point[1] is not None) if known)
        return "".join("M" + "L".join(f"{across(x)} {up(y or 0.0)}" for x, y in run) for run in runs)

    return Panel(
        curves=[path(curve) for curve in curves],
        across=[Tick(across(x), _label(x)) for x in _ticks(first, last)],
        up=[Tick(up(y), _label(y)) for y in _ticks(low, high)],
        zero=up(0) if low < 0 < high else None,
        witness=None if witness is None else across(witness),
        dots=[up(y) for curve in curves for x, y in curve if x == witness and y is not None],
    )


def _ticks(low: float, high: float) -> list[float]:
    """Three to six round numbers in the range."""
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(size * power for size in (1, 2, 5, 10, 20) if (high - low) / (size * power) < 5.5)
    return [count * step for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _label(value: float) -> str:
    return f"{value:.6g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").replace("-", "−")
