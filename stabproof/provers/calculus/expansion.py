"""One spelling for each transcendental atom, so that derivatives and values cancel by algebra alone.

Powers become exponentials, logarithms and roots are spread over irreducible factors, hyperbolic functions become
exponentials, factorials become Gamma, and whole numbers and multiples of pi/2 leave the arguments of Gamma and sine.
What comes out is smooth on the whole region: an edge where it would not be is split off.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import floor

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.logic import congruence, tautology
from stabproof.kernel.signs import sign as by_signs
from stabproof.kernel.theorem import Theorem
from stabproof.provers.calculus.quotients import collected, factored, grouped
from stabproof.provers.calculus.regions import Region, Split
from stabproof.provers.matching import size
from stabproof.provers.tactics import (
    by_algebra,
    instance,
    left,
    parts_of,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import ONE, PI, ZERO, exp, log, ne, product_of, rational, sqrt
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, num, rebuild

_HALF = Fraction(1, 2)
_MOST_STEPS = 12
_VALUES = {"sin": "angles", "cos": "angles", "atan": "atan_values", "Gamma": "Gamma_values"}


def expanded(region: Region, term: Term) -> Theorem:
    """term = its expansion."""
    # How far Gamma's argument can go down depends on the region, and its atoms must agree there.
    owner = None if operations(term).isdisjoint(("Gamma", "polygamma", "factorial")) else region
    return region.remembered(("expanded", term, owner), lambda: _expanded(region, term))


def equal(region: Region, first: Term, second: Term) -> Theorem:
    """first = second, where their expansions are one rational function."""
    if normal_form(first) == normal_form(second):
        return by_algebra(first, second)
    there, back = expanded(region, first), symmetric(expanded(region, second))
    return transitive(there, region.identity(right(there), left(back)), back)


def _expanded(region: Region, term: Term) -> Theorem:
    region.atlas.context.check_time()
    whole = term.op == "pow" and (times := rational(term.args[1])) is not None and times.denominator == 1
    arithmetic = whole or term.op in ("add", "mul", "neg", "div")
    steps = [_argument(region, arg, not arithmetic) for arg in term.args]
    inner = rebuild(term, [right(step) if step else arg for step, arg in zip(steps, term.args, strict=True)])
    result = congruence(term, inner, *filter(None, steps))
    step = None if arithmetic or term.op not in _RULES else _RULES[term.op](region, inner)
    if step is None or right(step) == inner:
        return result
    return transitive(result, step, expanded(region, right(step)))


def _argument(region: Region, term: Term, tidy: bool) -> Theorem | None:
    if not term.args:
        return None
    step = expanded(region, term)
    if tidy:
        simplest = min(normal_form(right(step)), normal_form(collected(right(step))), key=size)
        step = transitive(step, region.identity(right(step), simplest))
    return None if right(step) == term else step


def _positive(region: Region, term: Term) -> Term:
    """The term or its negative."""
    sign, _ = region.strict_sign(term)
    return term if sign > 0 else normal_form(-term)


def _as_exponential(region: Region, factor: Term) -> Theorem:
    """exp(…) = a positive factor."""
    if factor.op != "sqrt":
        return region.axiom("numbers.exp_log", x=factor)
    inside = factor.args[0]
    half = parts_of(region.axiom("numbers.sqrt", x=inside))[2]
    return transitive(symmetric(region.axiom("numbers.power", a=inside, b=_HALF)), half)


def _logarithm(region: Region, term: Term) -> Theorem | None:
    argument = term.args[0]
    parts = factored(argument)
    if not parts.factors or normal_form(term).op != "log":
        return by_algebra(term, normal_form(term))
    if abs(parts.coefficient) == 1 and list(parts.factors.values()) == [1] and argument.op != "sqrt":
        return None
    powers, equations = [num(abs(parts.coefficient))], []
    for factor, times in parts.factors.items():
        if normal_form(log(factor)).op == "log" and factor.op != "exp":
            factor = _positive(region, factor)
            equations.append(symmetric(_as_exponential(region, factor)))
        powers.append(factor**times)
    # Factor by factor, since one of them may also occur inside another.
    values = {left(each): right(each) for each in equations}
    product = product_of([powers[0], *(values.get(each.args[0], each.args[0]) ** each.args[1] for each in powers[1:])])
    plain = product_of(powers)
    merged = log(product)
    same = transitive(region.identity(argument, plain), congruence(plain, product, *equations))
    return transitive(congruence(term, merged, same), by_algebra(merged, normal_form(merged)))


def _exponential(region: Region, term: Term) -> Theorem | None:
    """Whole and half multiples of logarithms come out as powers and roots."""
    rest, before, after, equations = term.args[0], [], [], []
    for product, coefficient in grouped(rest, lambda _: True).items():
        times = rational(coefficient)
        if product.op == "log" and product.args[0].op != "num" and times is not None and times.denominator <= 2:
            if abs(times) <= _MOST_STEPS:
                base = product.args[0] if times.denominator == 1 else sqrt(product.args[0])
                equations.append(_as_exponential(region, base))
                before.append(left(equations[-1]) ** times.numerator)
                after.append(base**times.numerator)
                rest = rest - coefficient * product
    if not equations:
        return None
    first, second = (product_of([exp(normal_form(rest)), *parts]) for parts in (before, after))
    return transitive(by_algebra(term, first), congruence(first, second, *equations))


def _root(region: Region, term: Term) -> Theorem | None:
    inside = term.args[0]
    if inside.op == "num":
        return None
    parts = factored(inside)
    for factor in parts.factors:
        region.strict_sign(factor)
    if abs(parts.coefficient) == 1 and list(parts.factors.values()) == [1] and inside.op != "exp":
        return None
    return symmetric(_as_exponential(region, term))


def _power(region: Region, term: Term) -> Theorem | None:
    base, exponent = term.args
    if base == ZERO:
        return region.axiom(
            "numbers.zero_power", by_signs(ne(exponent, 0), region.strict_sign(exponent)[1]), b=exponent
        )
    if base.op == "num" and base.data > 0:
        return None if exponent.op == "num" else region.axiom("numbers.power", a=base, b=exponent)
    for factor in factored(base).factors:
        region.strict_sign(factor)
    return region.axiom("numbers.power", a=base, b=exponent)


def _defined_as(region: Region, term: Term) -> Theorem:
    return region.axiom(f"special.{term.op}", x=term.args[0])


def _value(term: Term) -> Theorem | None:
    for equation in parts_of(instance(f"special.{_VALUES[term.op]}")):
        if normal_form(left(equation)) == normal_form(term):
            return transitive(by_algebra(term, left(equation)), equation)
    return None


def _symmetry(region: Region, term: Term) -> Theorem | None:
    normal = normal_form(term)
    return by_algebra(term, normal) if normal != term else _value(term) if term.op in _VALUES else None


def _complement(region: Region, term: Term) -> Theorem | None:
    # Where it is small, 1 - erf would lose it to cancellation.
    return _defined_as(region, term) if term.args[0] == ZERO else None


def _circular(region: Region, term: Term) -> Theorem | None:
    if step := _symmetry(region, term):
        return step
    angle = term.args[0]
    coefficients = grouped(angle, lambda _: True)
    turns = rational(coefficients.get(PI, ZERO)) or Fraction(0)
    content = abs(poly.exact(poly.primitive(polynomial(angle))[0]))
    if _HALF <= abs(turns) <= _MOST_STEPS:
        part = PI / 2 if turns > 0 else -PI / 2
    elif angle.free and content.denominator == 1 and 1 < content <= 4:
        part = angle / content
    else:
        return None
    step = instance(f"special.{term.op}_sum", x=part, y=angle - part)
    return transitive(by_algebra(term, left(step)), step)


def _recurrence(region: Region, term: Term) -> Theorem | None:
    """The argument goes down by whole steps for as long as it stays positive and holds a whole number."""
    argument = term.args[-1]
    if term.op == "Gamma" and (value := _value(term)):
        return value
    whole = floor(rational(grouped(argument, lambda _: True).get(ONE, ZERO)) or 0)
    lower = normal_form(argument - 1)
    if not 1 <= whole <= _MOST_STEPS or set(region.samples.signs(lower)) != {1}:
        return None
    try:
        positive = region.strict_sign(lower)[1]
    except Split:
        return None
    step = step_down(region, rebuild(term, [*term.args[:-1], lower]), positive)
    return transitive(by_algebra(term, left(step)), step)


def step_down(region: Region, term: Term, positive: Theorem) -> Theorem:
    """Gamma or polygamma at x + 1, in terms of the same at a positive x."""
    if term.op == "polygamma":
        return region.axiom("special.polygamma_step", n=term.args[0], x=term.args[1])
    step = instance("special.Gamma_step", x=term.args[0])
    return tautology(step.conclusion.args[1], step, positive)


_RULES: dict[str, Callable[[Region, Term], Theorem | None]] = {
    **dict.fromkeys(("sinh", "cosh", "tanh", "atanh", "tan", "factorial"), _defined_as),
    **dict.fromkeys(("atan", "erf"), _symmetry),
    **dict.fromkeys(("sin", "cos"), _circular),
    **dict.fromkeys(("Gamma", "polygamma"), _recurrence),
    "log": _logarithm,
    "exp": _exponential,
    "sqrt": _root,
    "pow": _power,
    "erfc": _complement,
}
