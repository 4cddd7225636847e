"""The defining facts of the trigonometric and hyperbolic functions, the error function, and Gamma and its kin.

Their derivatives are in `derivatives.py`.
"""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from math import factorial as _factorial

from stabproof.kernel.axioms import Axiom
from stabproof.terms.build import OO, PI, all_of, any_of, declare, eq, exp, floor, log, ne, sqrt, total
from stabproof.terms.sorts import INT
from stabproof.terms.tree import Term, lam, make, num

x, y = declare("x y")
n, k = declare("n k", INT)
sin, cos, tan, atan, erf = (partial(make, name) for name in ("sin", "cos", "tan", "atan", "erf"))
Gamma, polygamma, factorial, binomial = (partial(make, op) for op in ("Gamma", "polygamma", "factorial", "binomial"))

_BERNOULLI = {2: Fraction(1, 6), 4: Fraction(-1, 30), 6: Fraction(1, 42)}


def _stirling(order: int) -> Axiom:
    """For x > 0 the partial sums of Stirling's series lie below and above in turn, and so do their derivatives."""
    if order == 0:
        value, start = log(Gamma(x)), (x - Fraction(1, 2)) * log(x) - x + log(2 * PI) / 2
    elif order == 1:
        value, start = -polygamma(0, x), 1 / (2 * x) - log(x)
    else:
        value = polygamma(order - 1, x) if order % 2 == 0 else -polygamma(order - 1, x)
        start = _factorial(order - 2) / x ** (order - 1) + _factorial(order - 1) / (2 * x**order)
    terms: list[Term] = [
        num(number * _factorial(index + order - 2) / _factorial(index)) / x ** (index + order - 1)
        for index, number in _BERNOULLI.items()
    ]
    sums = [total([start, *terms[:count]]) for count in range(len(terms) + 1)]
    bounds = (value < bound if count % 2 else bound < value for count, bound in enumerate(sums))
    return Axiom("Stirling's series", [x > 0], all_of(*bounds))


AXIOMS = {
    "pythagoras": Axiom("The circle", [], eq(sin(x) ** 2 + cos(x) ** 2, 1)),
    "sin_sum": Axiom("The sine of a sum", [], eq(sin(x + y), sin(x) * cos(y) + cos(x) * sin(y))),
    "cos_sum": Axiom("The cosine of a sum", [], eq(cos(x + y), cos(x) * cos(y) - sin(x) * sin(y))),
    "sin_positive": Axiom("The sine's first arch", [x > 0, x < PI], sin(x) > 0),
    "tan": Axiom("The tangent", [ne(cos(x), 0)], eq(tan(x), sin(x) / cos(x))),
    "atan": Axiom(
        "The arctangent",
        [],
        all_of(-PI / 2 < atan(x), atan(x) < PI / 2, cos(atan(x)) > 0, eq(sin(atan(x)), x * cos(atan(x)))),
    ),
    "atan_tan": Axiom("The arctangent inverts the tangent", [-PI / 2 < x, x < PI / 2], eq(atan(tan(x)), x)),
    "atan_values": Axiom("Values of the arctangent", [], all_of(eq(atan(0), 0), eq(atan(1), PI / 4))),
    "atan_limit": Axiom("The arctangent at infinity", [], make("limit_left", lam(x, atan(x)), OO, PI / 2)),
    "sinh": Axiom("The hyperbolic sine", [], eq(make("sinh", x), (exp(x) - exp(-x)) / 2)),
    "cosh": Axiom("The hyperbolic cosine", [], eq(make("cosh", x), (exp(x) + exp(-x)) / 2)),
    "tanh": Axiom("The hyperbolic tangent", [], eq(make("tanh", x), (exp(x) - exp(-x)) / (exp(x) + exp(-x)))),
    "atanh": Axiom("Its inverse", [x > -1, x < 1], eq(make("atanh", x), (log(1 + x) - log(1 - x)) / 2)),
    "erf_range": Axiom("The range of the error function", [], all_of(erf(x) > -1, erf(x) < 1, eq(erf(0), 0))),
    "erf_limit": Axiom("The error function at infinity", [], make("limit_left", lam(x, erf(x)), OO, 1)),
    "erfc": Axiom("The complementary error function", [], eq(make("erfc", x), 1 - erf(x))),
    "Gamma_values": Axiom("Values of Gamma", [], all_of(eq(Gamma(1), 1), eq(Gamma(Fraction(1, 2)), sqrt(PI)))),
    "Gamma_step": Axiom("The recurrence of Gamma", [any_of(x > 0, ne(floor(x), x))], eq(Gamma(x + 1), x * Gamma(x))),
    "Gamma_positive": Axiom("Gamma is positive", [x > 0], Gamma(x) > 0),
    "polygamma_step": Axiom(
        "The recurrence of polygamma",
        [n >= 0, x > 0],
        eq(polygamma(n, x + 1), polygamma(n, x) + (-1) ** n * factorial(n) / x ** (n + 1)),
    ),
    **{f"stirling_{order}": _stirling(order) for order in range(4)},
    "factorial": Axiom("The factorial", [], eq(factorial(x), Gamma(x + 1))),
    "factorial_step": Axiom("The recurrence of the factorial", [x >= 0], eq(factorial(x + 1), (x + 1) * factorial(x))),
    "binomial": Axiom(
        "The binomial coefficient",
        [k >= 0, k <= n],
        eq(binomial(n, k), factorial(n) / (factorial(k) * factorial(n - k))),
    ),
    "binomial_outside": Axiom("Outside Pascal's triangle", [n >= 0, any_of(k < 0, k > n)], eq(binomial(n, k), 0)),
}
