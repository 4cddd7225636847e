"""Values of a named class: a convex function, a positive definite matrix, a distribution, a measurable variable.

Each rule takes a value that was drawn freely, and the other arguments of the word that names the class.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from flint import arb, arb_mat

from stabproof.provers.numerics import arrays, quadrature
from stabproof.provers.numerics.comparing import equality
from stabproof.provers.numerics.finite.draws import Regime, Site, chance, definite, number
from stabproof.provers.numerics.meters import Meter
from stabproof.provers.numerics.quadrature import Unknown, nearest
from stabproof.provers.numerics.shapes import INFORMATION
from stabproof.terms.sorts import VEC, Sort
from stabproof.terms.tree import Term

_0 = arb(0)


class Shaping(NamedTuple):
    regime: Regime
    site: Site
    meter: Meter
    formula: Term  # that names the class

    @property
    def sort(self) -> Sort:
        return self.formula.args[0].sort


@dataclass(frozen=True)
class Bowl:
    """A function whose curvature lies between two bounds: a quadratic, or a rounded cone if its slope is bounded."""

    shaping: Shaping
    least: arb | None = None
    most: arb | None = None
    slope: arb | None = None

    def __call__(self, x: arb | arb_mat) -> arb:
        regime, (height, *centre) = self.shaping.regime, self._numbers
        offsets = [
            place - middle for place, middle in zip([x] if isinstance(x, arb) else x.entries(), centre, strict=False)
        ]
        if self.slope is not None and not (self.least is not None and self.least > 0):
            if regime.curvature == 0:
                return height + self.slope * offsets[0]
            rounding = arb(1) if self.most is None else self.slope / self.most
            return height + self.slope * sum([each * each for each in offsets], rounding * rounding).sqrt()
        return height + sum([c * each * each for c, each in zip(self._curvatures, offsets, strict=False)], _0) / 2

    def gradient(self, x: arb | arb_mat) -> arb | arb_mat:
        places = [x] if isinstance(x, arb) else x.entries()
        offsets = [place - middle for place, middle in zip(places, self._numbers[1:], strict=False)]
        if self.slope is None or (self.least is not None and self.least > 0):
            slopes = [c * each for c, each in zip(self._curvatures, offsets, strict=False)]
        elif self.shaping.regime.curvature == 0:
            slopes = [self.slope, *[_0] * (len(offsets) - 1)]
        else:
            slopes = [self.slope * self.slope * each / (self(x) - self._numbers[0]) for each in offsets]
        return slopes[0] if isinstance(x, arb) else arrays.column(slopes)

    @cached_property
    def _numbers(self) -> list[arb]:
        """Its height, and then its centre."""
        regime, site = self.shaping.regime._replace(level=False, alike=0), self.shaping.site
        return [number(regime, site, k, signed=k > 0) for k in range(1 + regime.dimension)]

    @cached_property
    def _curvatures(self) -> list[arb]:
        return [self._curvature(axis) for axis in range(self.shaping.regime.dimension)]

    def _curvature(self, axis: int) -> arb:
        regime, least = self.shaping.regime, _0 if self.least is None else self.least
        part = chance(regime.seed, self.shaping.site.variable, axis) if regime.curvature is None else regime.curvature
        return least + part * (arb(2) if self.most is None else self.most - least)


def _bowl(shaping: Shaping, value: Any, **bounds: arb) -> Any:
    return replace(value if isinstance(value, Bowl) else Bowl(shaping), **bounds)  # type: ignore[arg-type]


def _smooth(shaping: Shaping, value: Any, constant: arb, *_: Any) -> Any:
    """The word is said of a gradient. Its clause goes to the function, if the gradient has one."""
    bowl = _bowl(shaping, value, most=constant)
    return bowl if shaping.site.variable != hash(_head(shaping.formula.args[0])) else _gradient(shaping, value, bowl)


def _head(term: Term) -> Term:
    return _head(term.args[0]) if term.op == "apply" else term


def _gradient(shaping: Shaping, _: Any, function: Callable[[Any], arb]) -> Any:
    def at(x: arb | arb_mat) -> arb | arb_mat:
        if isinstance(x, arb):
            return quadrature.derivative(function, x)
        size = x.nrows()
        units = [arrays.column([int(i == k) for i in range(size)]) for k in range(size)]
        return arrays.column([quadrature.derivative(lambda s, u=u: function(x + u * s), _0) for u in units])  # type: ignore[misc]

    return function.gradient if isinstance(function, Bowl) else at


def _normalised(shaping: Shaping, value: Callable[[Any], arb]) -> Any:
    if not callable(value):
        raise Unknown
    total = sum([abs(value(x)) * mass for x, mass in shaping.meter.points(shaping.sort.parts[0])], _0)
    return lambda x: abs(value(x)) / total


def _cut(shaping: Shaping, value: arb_mat, rows: arb, columns: arb | None = None) -> arb_mat:
    height, width = (1 if size is None else min(max(nearest(size), 0), value.nrows()) for size in (rows, columns))
    part = arrays.resized(value, height, width)
    return arrays.resized(part, value.nrows(), 1 if shaping.sort == VEC else value.ncols())


def _definite(shaping: Shaping, value: arb_mat, size: arb | None = None) -> arb_mat:
    return definite(value) if size is None else _cut(shaping, definite(value), size, size)


def _measurable(shaping: Shaping, value: Callable[[Any], Any], observed: Callable[[Any], Any]) -> Any:
    """Its value at the first outcome that looks the same."""
    meter, (outcomes, seen) = shaping.meter, shaping.formula.args[1].sort.parts
    if shaping.sort.parts[1] == INFORMATION:
        return value  # σ-algebras are drawn as a filtration

    def at(outcome: Any) -> Any:
        label = observed(outcome)
        return value(next(w for w, _ in meter.points(outcomes) if equality(observed(w), label, seen, meter) > 0))

    return at


_RULES: dict[str, Callable[..., Any]] = {
    "convex convex_on": lambda shaping, value, *_: _bowl(shaping, value),
    "strongly_convex strongly_convex_on": lambda shaping, value, least, *_: _bowl(shaping, value, least=least),
    "lipschitz lipschitz_on": lambda shaping, value, slope, *_: _bowl(shaping, value, slope=slope),
    "smooth smooth_on": _smooth,
    "gradient": _gradient,
    "distribution density": _normalised,
    "shape length": _cut,
    "psd pd": _definite,
    "measurable": _measurable,
    "finite filtration": lambda shaping, value: value,  # each is drawn so in any case
}
SHAPES = {word: rule for words, rule in _RULES.items() for word in words.split()}
