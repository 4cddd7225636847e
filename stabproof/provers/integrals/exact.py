"""Closed forms of integrals.

The range is put in order and cut at the corners of `abs`, `min`, `max` and `ite`. On each piece an antiderivative is
proposed, checked by differentiation, and taken to its limits at the ends; an infinite one shows divergence.
Where there is no antiderivative, a substitution may lead to Euler's integral for Gamma.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.context import Context, Effort
from stabproof.provers.integrals.antiderivatives import antiderivative
from stabproof.provers.integrals.euler import by_gamma
from stabproof.provers.ranged.analysis import has_slope, limit_at, limit_value
from stabproof.provers.ranged.combining import halves, joined
from stabproof.provers.ranged.linear import line, numeral
from stabproof.provers.ranged.products import products, tidy
from stabproof.provers.ranged.steps import (
    Inside,
    attempt,
    continued,
    decided,
    inside,
    outermost,
    required,
    use,
)
from stabproof.provers.ranged.values import Value, either, exists, stated, value_of
from stabproof.provers.tactics import carry, instance, reflexive, right, transitive
from stabproof.terms.build import ZERO, eq, log, negation, sqrt
from stabproof.terms.sorts import EXT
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
    _function, _low, _high = term.args
    within = inside(term, context)
    smooth = smoothed(within)
    corners = [part for part in outermost(right(smooth), *_CORNERS) if within.point in part.free]
    if corners:
        return _around(term, list(roots(corners[-1], within)), context)
    plain = transitive(smooth, simplify(right(smooth), within.context))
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
    equation = reflexive(within.body)
    for _ in range(8):
        corners = (part for part in reversed(outermost(right(equation), *_CORNERS)) if within.point in part.free)
        side = next((found for part in corners if (found := _one_side(part, within.context)) is not None), None)
        if side is None:
            break
        equation = continued(equation, side)
    return equation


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
                one, other = parts
                logs = [
                    sign * times * log(base)
                    for sign, part in ((1, one), (-1, other))
                    for base, times in part.powers.items()
                ]
                moving, ratio = sum(logs, one.exponent - other.exponent), tidy(-other.coefficient / one.coefficient)
                for feature in (x, x**2, log(x)):
                    if x not in (times := tidy(moving / feature)).free and numeral(times) != 0:
                        value = log(ratio) / times
                        power = (
                            sqrt(ratio)
                            if numeral(times) == 2
                            else sqrt(tidy(1 / ratio))
                            if numeral(times) == -2
                            else ratio ** (1 / times)
                        )
                        yield from (
                            [value]
                            if feature == x
                            else [sqrt(value), -sqrt(value)]
                            if feature.op == "pow"
                            else [power, -power]
                        )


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
