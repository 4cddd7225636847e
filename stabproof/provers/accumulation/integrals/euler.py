"""Integrals that a substitution y = F(x) turns into Euler's integral of y^(s - 1) * exp(-y) from 0 to oo.

These are u^r * exp(-b*u^p) for a linear u that runs from 0 to oo, and x^r * log(1/x)^q between 0 and 1.
"""

from __future__ import annotations

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.analysis import identical, limit_at, limit_being, limit_value, slope_at
from stabproof.provers.accumulation.combining import body_of, combination
from stabproof.provers.accumulation.linear import line
from stabproof.provers.accumulation.products import Product, products, tidy
from stabproof.provers.accumulation.values import Value, stated
from stabproof.provers.context import Context
from stabproof.provers.steps import Inside, continued, required, use
from stabproof.provers.tactics import right, transitive
from stabproof.terms.build import OO, ZERO, log, ne, total
from stabproof.terms.sorts import EXT
from stabproof.terms.tree import Term


def by_gamma(term: Term, within: Inside, plain: Theorem, context: Context) -> Value:
    """`plain` is an equation for the body."""
    parts = [_substituted(product, term, within, context) for product in products(right(plain), within.point)]
    body = total(factor * body_of(value, within.point) for factor, value in parts)
    return combination(parts, transitive(plain, identical(right(plain), body, within.context)), within, context)


def _substituted(product: Product, term: Term, within: Inside, context: Context) -> tuple[Term, Value]:
    """c, and the value of an integral whose body is the product over c."""
    _, low, high = term.args
    x = within.point
    inner, order, factor = _change_of_variable(product, x)
    curve = within.function(inner)
    ends = [limit_at(curve, low, "right", high, context), limit_at(curve, high, "left", low, context)]
    rising = limit_value(ends[1]).sort == EXT
    ends[not rising] = limit_being(ends[not rising], ZERO, context)
    euler = stated(use("integrals.Gamma", context, s=order))
    g = euler.existence.conclusion.args[0]
    if not rising:
        turned = stated(use("integrals.reverse", context, euler.existence, f=g, a=OO, b=0))
        euler = Value(turned.existence, continued(required(turned.equation), required(euler.equation)))
    slope = slope_at(curve, x, within.context)
    f = within.function(slope.conclusion.args[2])
    known = (within.everywhere(slope), within.shown(ne(f(x), 0)), *ends, euler.existence)
    values = {"F": curve, "f": f, "g": g, "A": limit_value(ends[0]), "B": limit_value(ends[1])}
    value = stated(use("integrals.substitution", context, *known, a=low, b=high, **values))
    return factor, Value(value.existence, continued(required(value.equation), required(euler.equation)))


def _change_of_variable(product: Product, x: Term) -> tuple[Term, Term, Term]:
    """F, s and c, where the product is c * F^(s - 1) * exp(-F) * F'."""
    powers = dict(product.powers)
    if product.exponent == ZERO:
        rate = normal_form(powers.pop(x, ZERO) + 1)
        if len(powers) == 1:
            ((base, q),) = powers.items()
            if x not in (times := tidy(base / log(x))).free:
                order = normal_form(q + 1)
                return -rate * log(x), order, -product.coefficient * tidy(-times / rate) ** q / rate
    elif len(decay := products(-product.exponent, x)) == 1 and len(decay[0].powers) == 1:
        ((u, p),), b = decay[0].powers.items(), tidy(decay[0].coefficient)
        if set(powers) == {normal_form(-u)}:
            u, b = normal_form(-u), tidy(b * (-1) ** p)
        order, shape = tidy((powers.pop(u, ZERO) + 1) / p), line(u, x)
        if not powers and shape is not None and decay[0].exponent == ZERO:
            return b * u**p, order, product.coefficient / (p * shape[1]) * b ** (-order)
    raise Rejected("no substitution leads to Euler's integral")
