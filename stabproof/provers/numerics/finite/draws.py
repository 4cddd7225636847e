"""Values that nothing constrains. Each depends only on the regime, the variable and its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from operator import mul
from typing import Any, NamedTuple

from flint import arb, arb_mat, ctx, fmpq

from stabproof.provers.numerics.arrays import column, diagonal
from stabproof.provers.numerics.meters import Masses, Meter
from stabproof.provers.numerics.quadrature import Unknown
from stabproof.provers.numerics.shapes import INFORMATION
from stabproof.terms.sorts import BOOL, INT, MAT, OMEGA, VEC, Sort, is_number

BITS = 128
with ctx.workprec(BITS):
    # Two digits keep a witness readable. Halves and their like are left out, since they make terms agree by chance.
    _SMALL = [arb(fmpq(n, 100)) for n in range(13, 88) if n % 5 and n not in (33, 67)]
    _LARGE = [arb(fmpq(n, 10)) for n in range(13, 44) if n % 5]
_WORD = 2**64 - 1
_FAR = (2, 3, 40, 1000, 100_000)
_WEIGHTS = (2, 5, 3, 7, 4, 6, 1, 9)


class Regime(NamedTuple):
    """What sort of model to draw. Inequalities are often tight in the degenerate ones."""

    seed: int
    dimension: int = 2
    outcomes: int = 4  # and at most three points in any other space
    signed: bool = False  # whether a number may be negative when nothing says so
    level: bool = False  # whether sequences and functions are constant
    edge: int = 0  # inequalities are met with equality: 1 for premises, 2 for hypotheses too
    spread: int = 1  # the power to which magnitudes are raised
    curvature: int | None = None  # 0 or 1 for the least or the most that a function's class allows
    symmetric: bool = False  # whether a matrix is positive definite when nothing says so
    alike: int = 0  # 1 if all variables have one value where they may, and 2 if that is 1


def chance(*key: object) -> float:
    """In [0, 1). The key holds numbers only, whose hashes are the same in every process."""
    mixed = hash(key) & _WORD
    for odd in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # a tuple's hash moves nearly in step with its members
        mixed = (mixed ^ mixed >> 31) * odd & _WORD
    return (mixed >> 40) / 0x1000000


def pick(options: Sequence[Any], *key: object) -> Any:
    return options[int(chance(*key) * len(options))]


class Site(NamedTuple):
    """A variable at some arguments: those that are discrete, as numbers, and those that vary continuously."""

    variable: int
    discrete: tuple[int, ...] = ()
    continuous: tuple[arb, ...] = ()

    def at(self, argument: Any, sort: Sort, meter: Meter) -> Site:
        """A function or a set is known by its values at a few points."""
        if isinstance(argument, arb) and sort == INT:
            if not argument.is_finite():
                raise Unknown
            return self._replace(discrete=(*self.discrete, round(float(argument.mid().min(arb(2**60))))))
        if isinstance(argument, arb | arb_mat):
            numbers = [argument] if isinstance(argument, arb) else argument.entries()
            return self._replace(continuous=(*self.continuous, *numbers))
        if sort.kind == "product":
            return self.at(argument[0], sort.parts[0], meter).at(argument[1], sort.parts[1], meter)
        if sort.kind == "function":
            source, target = sort.parts
            places = [arb(1), arb(2), arb(3)] if is_number(source) else [0] if source.kind == "space" else []
            site = self
            for place in places or [point for point, _ in meter.points(source)[:2]]:
                site = site.at(argument(place), target, meter)
            return site
        return self._replace(discrete=(*self.discrete, int(argument > 0 if sort == BOOL else argument)))


def number(regime: Regime, site: Site, salt: int = 0, signed: bool = False) -> arb:
    """Small or large by its variable. It moves smoothly with continuous arguments, so that it has derivatives."""
    if regime.alike and salt < 64:  # a later attempt is for a value that a hypothesis refused
        return arb(1) if regime.alike == 2 else _chosen(regime.seed, 0, (), 0, 0)[0]
    places = () if regime.level else site.continuous
    value, sign, angle, rates = _chosen(
        regime.seed, site.variable, () if regime.level else site.discrete, salt, len(places)
    )
    if regime.spread > 1:
        value = value**regime.spread
    if not places:
        return sign * value if signed else value
    wave = sum(map(mul, places, rates), angle).sin()
    return value * wave if signed else value * (wave + 2.25) / 3


@lru_cache(maxsize=50_000)
def _chosen(
    seed: int, variable: int, discrete: tuple[int, ...], salt: int, count: int
) -> tuple[arb, int, arb, list[arb]]:
    """A size and a sign, and the phase and the rates of a wave."""
    key = (seed, variable, discrete, salt)
    value = pick(_SMALL if chance(seed, variable, salt // 64) < 0.55 else _LARGE, *key)
    rates = [arb(0.25 + chance(*key, k)) for k in range(count)]
    return value, -1 if chance(*key, -2) < 0.4 else 1, arb(6 * chance(*key, -1)), rates


def drawn(regime: Regime, site: Site, sort: Sort, attempt: int, signed: bool, meter: Meter) -> Any:
    """A value of any sort but a function's."""
    salt, size = 64 * attempt, meter.dimension
    key = (regime.seed, site.variable, () if regime.level else site.discrete, salt)
    if sort == INT:
        return arb(pick(_FAR if regime.spread > 3 else range(2, 2 + 3 * regime.spread + attempt), *key))
    if is_number(sort):
        return number(regime, site, salt, signed)
    if sort == BOOL:
        return 1.0 if chance(regime.seed, site.variable, site.discrete, salt) < 0.6 else -1.0
    if sort == VEC:
        return column([number(regime, site, salt + k, signed) for k in range(size)])
    if sort == MAT:
        square = arb_mat(size, size, [number(regime, site, salt + k, signed) for k in range(size * size)])
        return definite(square) if regime.symmetric else square
    if sort.kind == "product":
        return tuple(
            drawn(regime, site.at(k, OMEGA, meter), part, attempt, signed, meter) for k, part in enumerate(sort.parts)
        )
    if sort.kind == "function":
        source, target = sort.parts
        return lambda x: drawn(regime, site.at(x, source, meter), target, attempt, signed, meter)
    if sort == INFORMATION:
        return _block(regime, site)
    return pick(meter.points(sort), regime.seed, site.variable, site.discrete, salt)[0]


def definite(square: arb_mat) -> arb_mat:
    """A positive definite matrix of about the same size."""
    size = square.nrows()
    lengths = [abs(square[k, k]) for k in range(size)]
    result = diagonal(lengths, size)
    for i in range(size):
        for j in range(i):
            result[i, j] = result[j, i] = lengths[i].min(lengths[j]) * square[i, j] / (1 + abs(square[i, j])) / size
    return result


def _block(regime: Regime, site: Site) -> int:
    """The label of an outcome under a σ-algebra. One with an index grows with it, so it is a filtration."""
    *indices, outcome = site.discrete or (0,)
    indices += [round(float(each)) for each in site.continuous if abs(each) < 1000]
    halvings = 1 if not indices else min(max(2 + regime.seed % 2 - indices[0], 0), 8)
    return outcome >> halvings


class Spaces(Meter):
    """Every space has a few points here. On the reals or the vectors they only stand in for the whole."""

    def __init__(self, regime: Regime, work: int) -> None:
        super().__init__(work, 60, regime.dimension)
        self.regime, self.memo, self.horizon = regime, {}, 7
        self._points: dict[Sort, Masses] = {}

    def points(self, sort: Sort) -> Masses:
        if sort.kind in ("points", "product"):
            return super().points(sort)
        self.estimated |= sort.kind != "space"
        if sort not in self._points:
            self._points[sort] = self._few(sort)
        return self._points[sort]

    def _few(self, sort: Sort) -> Masses:
        regime = self.regime
        if sort == OMEGA:
            weights = [_WEIGHTS[(regime.seed + k) % len(_WEIGHTS)] for k in range(regime.outcomes)]
            return [(k, arb(fmpq(weight, sum(weights)))) for k, weight in enumerate(weights)]
        count = min(regime.outcomes, 3)
        if sort.kind == "space" or sort == INT:
            return [(arb(k + 1) if sort == INT else k, arb(1)) for k in range(count)]
        varied = regime._replace(level=False)
        return [(drawn(varied, Site(k), sort, 0, regime.signed, self), arb(1)) for k in range(count)]
