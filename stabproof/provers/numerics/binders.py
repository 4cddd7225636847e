"""The evaluator's rules for what binds a variable: sums, integrals, means, suprema and quantifiers.

Each takes the term and the function that compiles its parts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from typing import Any, TypeAlias

from flint import arb, arb_mat

from stabproof.provers.numerics import quadrature
from stabproof.provers.numerics.comparing import equality
from stabproof.provers.numerics.meters import Bound, Compiled, Meter, Point
from stabproof.provers.numerics.operations import OPERATIONS
from stabproof.provers.numerics.quadrature import Undefined, Unknown, nearest
from stabproof.terms.build import conjuncts
from stabproof.terms.sorts import INT, REAL, VEC, Sort, is_number
from stabproof.terms.tree import Term, bound, rebuild

Compiler: TypeAlias = Callable[[Term], Compiled]
_0, _1, _OO = arb(0), arb(1), arb("inf")
_PROBES = [arb(value) for value in (0, 1, -1, 2, 0.5, -3, 0.125, 7, -0.375, 100, -1000)]
_INTEGERS = [arb(value) for value in (0, 1, -1, 2, 3, 4, 5, -3, 7, 100, -1000)]


def zero(sort: Sort, meter: Meter) -> Any:
    return _0 if is_number(sort) else arb_mat(meter.dimension, 1 if sort == VEC else meter.dimension)


def ranged(term: Term, compiled: Compiler) -> Compiled:
    op, (curve, low, high) = term.op, map(compiled, term.args)
    method = quadrature.series if op.startswith("sum") else quadrature.integral
    is_generic = _is_generic(term.args[0].args[0])

    def total(at: Point, held: Bound = ()) -> Any:
        meter, f, a, b = at[None], curve(at, held), low(at, held), high(at, held)
        if op == "prod" or not is_number(term.sort):
            values = [f(arb(k)) for k in _indices(a, b, meter)]
            return reduce(OPERATIONS["mul"], values, _1) if op == "prod" else sum(values, zero(term.sort, meter))
        rule = method
        if is_generic and meter.horizon and rule is quadrature.integral:
            rule, meter.estimated = quadrature.fixed_integral, True
        try:
            return rule(f, a, b, meter.reach)
        except quadrature.Diverges:
            if is_generic and meter.horizon:
                meter.estimated, far = True, arb(meter.horizon)
                return rule(f, a if a.is_finite() else -far, b if b.is_finite() else far, meter.reach)
            if op.endswith("_ext"):
                return _OO
            raise

    return total


@lru_cache(maxsize=10_000)
def _is_generic(body: Term) -> bool:
    """Whether it gives a bound variable to an unknown function, or compares one with a random term."""
    if not body.loose or not any(x.sort.kind == "function" for x in body.free):
        return False
    return body.op in ("apply", "call", "integ") or any(map(_is_generic, body.args))


def _indices(low: arb, high: arb, meter: Meter) -> range:
    if not (low.contains_integer() and high.contains_integer()):
        raise Undefined
    if not high - low <= meter.reach:
        raise Unknown
    return range(nearest(low), nearest(high) + 1)


def over_space(term: Term, compiled: Compiler) -> Compiled:
    curve, source = compiled(term.args[0]), term.args[0].data

    def total(at: Point, held: Bound = ()) -> arb:
        f = curve(at, held)
        return sum([f(place) * mass for place, mass in at[None].points(source)], _0)

    return total


def conditional(term: Term, compiled: Compiler) -> Compiled:
    (variable, observed), (source, seen) = map(compiled, term.args), term.args[1].sort.parts

    def close(at: Point, held: Bound = ()) -> Callable[[Any], arb]:
        meter, x, z = at[None], variable(at, held), observed(at, held)
        outcomes = [(place, mass, z(place)) for place, mass in meter.points(source)]

        def average(outcome: Any) -> arb:
            label = z(outcome)
            alike = [(place, mass) for place, mass, other in outcomes if equality(label, other, seen, meter) > 0]
            return sum([x(place) * mass for place, mass in alike], _0) / sum([mass for _, mass in alike], _0)

        return average

    return close


def _candidates(function: Term, condition: Term, compiled: Compiler) -> Callable[[Point, Bound], Iterable[Any]]:
    """Where to try a bound variable: all of a finite space or of a short range of integers, or else a sample."""
    sort = function.data
    if sort not in (INT, REAL):
        return lambda at, held: [place for place, _ in at[None].points(sort)]
    x = bound(0, sort)
    ends: tuple[list[Compiled], list[Compiled]] = ([], [])
    for part in conjuncts(condition):
        for place in (0, 1) if part.op in ("le", "lt") else ():
            if part.args[1 - place] == x and (0, sort) not in part.args[place].loose:
                ends[place].append(compiled(part.args[place]))

    def points(at: Point, held: Bound) -> Sequence[arb]:
        inner = (None, *held)
        low, high = (next((value for end in side if (value := end(at, inner)).is_finite()), None) for side in ends)
        if low is not None and high is not None:
            if sort == INT and high - low < at[None].reach:
                return [arb(k) for k in range(nearest(low), nearest(high) + 1)]
            values = [low + (high - low) * k / 8 for k in range(9)]
        elif low is not None or high is not None:
            values = [low + abs(step) if low is not None else high - abs(step) for step in _PROBES]  # type: ignore[operator]
        else:
            values = _INTEGERS if sort == INT else _PROBES
        at[None].estimated = True
        return [value.mid().floor() for value in values] if sort == INT else values

    return points


def _rim(f: Callable[[arb_mat], arb], size: Callable[[arb_mat], arb], radius: arb, dimension: int) -> list[arb_mat]:
    """The points of an ℓ1, ℓ2 or ℓ∞ ball among which a linear function has its extremes."""
    axes = [arb_mat(dimension, 1, [int(i == k) for i in range(dimension)]) for k in range(dimension)]
    slopes = [f(axis) - f(-axis) for axis in axes]
    rays = [*axes, *(arb_mat(dimension, 1, each) for each in (slopes, [slope.sgn() for slope in slopes]))]
    return [ray * (sign * radius / length) for ray in rays if (length := size(ray)) > 0 for sign in (1, -1)]


def extreme(term: Term, compiled: Compiler) -> Compiled:
    points, (curve, condition) = _candidates(term.args[0], term.args[1].args[0], compiled), map(compiled, term.args)
    pick, empty = (arb.max, -_OO) if term.op == "sup" else (arb.min, _OO)
    within = term.args[1].args[0]
    size, radius = within.args if within.op == "le" else (within, within)
    is_norm = size.op == "norm" or (size.op == "call" and size.data[0].name.startswith("norm("))
    is_ball = is_norm and size.args[0] == bound(0, VEC) and (0, VEC) not in radius.loose
    ball = is_ball and (compiled(rebuild(term.args[1], [size])), compiled(radius))

    def extreme(at: Point, held: Bound = ()) -> arb:
        value, inside = curve(at, held), condition(at, held)
        values = [value(x) for x in points(at, held) if inside(x) > 0]
        if ball:
            values += map(value, _rim(value, ball[0](at, held), ball[1](at, (None, *held)), at[None].dimension))
        return reduce(pick, values) if values else empty

    return extreme


def quantified(formula: Term, compiled: Compiler) -> Compiled:
    function, every = formula.args[0], formula.op == "forall"
    body = function.args[0]
    points, curve = (
        _candidates(function, body.args[0] if every and body.op == "implies" else body, compiled),
        compiled(function),
    )

    def decide(at: Point, held: Bound = ()) -> float:
        result, test = 1.0 if every else -1.0, curve(at, held)
        for x in points(at, held):
            result = min(result, test(x)) if every else max(result, test(x))
            if (result < 0) == every:
                break
        return result

    return decide
