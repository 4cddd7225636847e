"""Closed forms of integrals.

The range is put in order and cut at the corners of `abs`, `min`, `max` and `ite`. On each piece an antiderivative is
proposed, checked by differentiation, and taken to its limits at the ends; an infinite one shows divergence.
Where there is no antiderivative, a substitution may lead to Euler's integral for Gamma.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import congruence, tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.analysis import has_slope, limit_at, limit_value
from stabproof.provers.accumulation.combining import halves, joined
from stabproof.provers.accumulation.integrals.antiderivatives import antiderivative
from stabproof.provers.accumulation.integrals.euler import by_gamma
from stabproof.provers.accumulation.linear import line, numeral
from stabproof.provers.accumulation.products import Product, products, tidy
from stabproof.provers.accumulation.values import Value, either, exists, stated, value_of
from stabproof.provers.algebra.fractions import factors_of
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import (
    Inside,
    attempt,
    continued,
    decided,
    inside,
    need,
    outermost,
    required,
    use,
)
from stabproof.provers.tactics import carry, instance, left, replacing, restate, right, symmetric, transitive
from stabproof.terms.build import ZERO, absolute, eq, log, negation, sqrt
from stabproof.terms.sorts import EXT, INT
from stabproof.terms.tree import Term, make

_CORNERS = ("abs", "min", "max", "ite")


def integral_value(term: Term, context: Context) -> Value | None:
    function, low, high = term.args
    if (order := decided(low < high, context)) is not None:
        return _forward(term, context.knowing(order))
    if (same := context.quick(eq(low, high))) is not None:
        empty = use("integrals.empty", context, a=low, f=function)
        return stated(carry(empty, make("and", exists(term), eq(term, 0)), same))
    if decided(high < low, context) is not None:
        value = required(value_of(make("integral", function, high, low), context))
        law = instance("integrals.reverse", f=function, a=low, b=high)
        if value.equation is None:
            return Value(
                tautology(
                    negation(exists(term)), value.existence, instance("integrals.reverse", f=function, a=high, b=low)
                )
            )
        turned = stated(tautology(right(law), law, value.existence))
        return turned._replace(equation=continued(required(turned.equation), value.equation))
    return either(high < low if context.quick(high <= low) else low < high, term, context)


def _forward(term: Term, context: Context) -> Value | None:
    _, low, high = term.args
    within = inside(term, context)
    smooth = smoothed(within)
    corners = [part for part in outermost(right(smooth), *_CORNERS) if within.point in part.free]
    if corners:
        return _around(term, list(roots(corners[-1], within)), context)
    plain = transitive(smooth, simplify(right(smooth), within.context))
    if poles := _poles(right(plain), within, low, high, context):
        return _around(term, poles, context)
    cheap = within.context.changed(effort=Effort.STANDARD)
    primitive = antiderivative(right(plain), within.point, cheap)
    if primitive is None:
        if (value := attempt(by_gamma, term, within, plain, context)) is not None:
            return value
        primitive = required(antiderivative(right(plain), within.point, within.context))
    curve = within.function(primitive)
    slope = has_slope(curve, within.point, right(plain), within.context)
    slope = carry(slope, make("has_derivative", curve, within.point, within.body), plain)
    return from_antiderivative(term, curve, within.everywhere(slope), context)


def _poles(body: Term, within: Inside, low: Term, high: Term, context: Context) -> list[Term]:
    """The zeros of linear divisors that are seen to lie inside the range."""
    divisors = (u for each in products(body, within.point) for u, s in each.powers.items() if (numeral(s) or 0) < 0)
    zeros = (normal_form(tidy(-shape[0] / shape[1])) for u in divisors if (shape := line(u, within.point)))
    return [zero for zero in zeros if context.quick(low < zero) and context.quick(zero < high)]


def from_antiderivative(term: Term, curve: Term, slopes: Theorem, context: Context) -> Value:
    """The fundamental theorem, or divergence, for a range that is in order."""
    function, low, high = term.args
    ends = [limit_at(curve, low, "right", high, context), limit_at(curve, high, "left", low, context)]
    first, last = map(limit_value, ends)
    given = {"F": curve, "f": function, "a": low, "b": high}
    if EXT in (first.sort, last.sort):
        return Value(use("integrals.unbounded", context, slopes, *ends, A=first, B=last, **given))
    return stated(use("integrals.fundamental", context, slopes, *ends, r=first, s=last, **given))


def smoothed(within: Inside) -> Theorem:
    """The body, without those corners at which the range lies on one side."""
    equation = replacing(within.body, *_even_powers(within))
    for _ in range(8):
        corners = (part for part in reversed(outermost(right(equation), *_CORNERS)) if within.point in part.free)
        side = next((found for part in corners if (found := _one_side(part, within.context)) is not None), None)
        if side is None:
            break
        equation = continued(equation, side)
    return equation


def _even_powers(within: Inside) -> Iterator[Theorem]:
    """u^(2k) = |u|^(2k), so that the laws of powers apply where u is negative."""
    for base, exponent in (part.args for part in outermost(within.body, "pow")):
        if exponent.sort == INT and exponent.free and within.point in base.free and not within.context.quick(base >= 0):
            if (half := normal_form(exponent / 2)).sort == INT:
                laws = [instance("numbers.power_power", a=each, m=2, n=half) for each in (base, absolute(base))]
                same = congruence(left(laws[0]), left(laws[1]), need(within.context, eq(base**2, absolute(base) ** 2)))
                yield restate(
                    transitive(symmetric(laws[0]), same, laws[1]), eq(base**exponent, absolute(base) ** exponent)
                )


def _one_side(corner: Term, context: Context) -> Theorem | None:
    args = corner.args
    if corner.op == "abs":
        options = [(args[0], args[0] >= 0), (-args[0], args[0] <= 0)]
    elif corner.op == "ite":
        options = [(args[1], args[0]), (args[2], negation(args[0]))]
    else:
        others = ([each for each in args if each is not arg] for arg in args)
        options = [
            (a, make("and", *[a <= b if corner.op == "min" else b <= a for b in (*rest, a)]))
            for a, rest in zip(args, others, strict=True)
        ]
    for effort in (Effort.QUICK, Effort.FULL):
        for value, condition in options:
            proof = context.quick(condition) if effort == Effort.QUICK else decided(condition, context, effort)
            if proof is not None:
                return smt(eq(corner, value), "linear", 5_000, proof)
    return None


def roots(corner: Term, within: Inside) -> Iterator[Term]:
    """Where a corner may lie: the zeros of a linear term, or of two products of powers and exponentials."""
    x = within.point
    relations = outermost(corner.args[0], "le", "lt", "eq") if corner.op == "ite" else [corner]
    for relation in relations:
        sides = (*relation.args, ZERO) if relation.op == "abs" else relation.args
        for gap in (a - b for place, a in enumerate(sides) for b in sides[:place]):
            parts = products(gap, x)
            if (found := line(gap, x)) is not None:
                yield normal_form(tidy(-found[0] / found[1]))
            elif len(parts) == 2:
                yield from _crossings(parts[0], parts[1], x)


def _crossings(one: Product, other: Product, x: Term) -> list[Term]:
    """Where the two cancel, if the logarithm of their ratio is linear in x, in x^2 or in log(x)."""
    logs = (sign * times * log(base) for sign, part in ((1, one), (-1, other)) for base, times in part.powers.items())
    moving = sum(logs, one.exponent - other.exponent)
    for feature in (x, x**2, log(x)):
        times, ratio = tidy(moving / feature), tidy(-other.coefficient / one.coefficient)
        if x in times.free or numeral(times) == 0:
            continue
        if factors_of(times).coefficient < 0:
            times, ratio = tidy(-times), tidy(1 / ratio)
        value = tidy(1 / times) * log(ratio)
        if feature == x:
            return [value]
        root = sqrt(value) if feature.op == "pow" else sqrt(ratio) if numeral(times) == 2 else ratio ** (1 / times)
        return [root, -root]
    return []


def _around(term: Term, points: list[Term], context: Context) -> Value | None:
    _function, low, high = term.args
    for point in points:
        conditions = (low < point, point < high)
        if any(decided(make("le", *reversed(each.args)), context) for each in conditions):
            continue
        for condition in conditions:
            if (proof := decided(condition, context)) is None:
                return either(condition, term, context)
            context = context.knowing(proof)
        return joined(term, point, [required(value_of(half, context)) for half in halves(term, point)], context)
    return None
