"""The rules for derivatives and finite limits, against mpmath, and against wrong uses."""

from fractions import Fraction

import mpmath
import pytest

from stabproof.kernel.derivatives import continuity, derivative
from stabproof.kernel.logic import assume
from stabproof.kernel.theorem import Rejected
from stabproof.terms.build import OO, absolute, conjuncts, declare, exp, floor, inner, log, ne, norm, sqrt
from stabproof.terms.sorts import EXT, INT, REAL, VEC, function
from stabproof.terms.tree import lam, make, num, var

x, y, d = declare("x y d")
n, f, wide = var("n", INT), var("f", function(REAL, REAL)), var("K", EXT)
u, v = declare("u v", VEC)


def conditions(theorem):
    return conjuncts(theorem.conclusion.args[0]) if theorem.conclusion.op == "implies" else []


def found(theorem):
    formula = theorem.conclusion
    return (formula.args[1] if formula.op == "implies" else formula).args[2]


def number(term, at):
    if term.op in ("num", "var"):
        return at if term.op == "var" else mpmath.mpf(term.data.numerator) / term.data.denominator
    operations = {
        "add": lambda *parts: sum(parts),
        "mul": lambda *parts: mpmath.fprod(parts),
        "neg": lambda a: -a,
        "div": lambda a, b: a / b,
        "pow": lambda a, b: a**b,
        "pi": lambda: mpmath.pi,
        "lt": lambda a, b: a < b,
        "ite": lambda test, a, b: a if test else b,
        "polygamma": lambda order, a: mpmath.psi(int(order), a),
        "abs": abs,
        "min": min,
        "max": max,
        "Gamma": mpmath.gamma,
    }
    return (operations.get(term.op) or getattr(mpmath, term.op))(*(number(arg, at) for arg in term.args))


NAMES = "exp log sqrt abs sin cos tan atan sinh cosh tanh atanh erf erfc Gamma".split()
BODIES = [
    *(make(name, x * x + Fraction(1, 5)) for name in NAMES),
    *(make(name, x, 1 - x) for name in ("min", "max")),
    *(x**power for power in (0, 1, 3, -2, Fraction(1, 3), x)),
    make("mul", x, exp(x), -x) / (1 + x),
    make("polygamma", 1, 2 * x),
    absolute(x - 1),
    2**x,
]


@pytest.mark.parametrize("body", BODIES, ids=repr)
def test_derivative_agrees_with_a_numerical_one(body):
    at = mpmath.mpf("0.3")
    expected = mpmath.diff(lambda point: number(body, point), at)
    assert mpmath.almosteq(number(found(derivative(lam(x, body), y)), at), expected, 1e-9, 1e-9)


@pytest.mark.parametrize(
    ("body", "condition"),
    [
        (log(x), y > 0),
        (sqrt(x), y > 0),
        (1 / x, ne(y, 0)),
        (x**-1, ne(y, 0)),
        (x ** Fraction(3, 2), y > 0),
        (x**d, y > 0),
        (d**x, d > 0),
        (x**n, make("or", n >= 0, ne(y, 0))),
        (absolute(x), ne(y, 0)),
        (make("max", x, 1), ne(y, 1)),
        (make("tan", x), ne(make("cos", y), 0)),
        (make("atanh", x), y < 1),
        (make("atanh", x), y > -1),
        (make("polygamma", n, x), y > 0),
        (make("Gamma", x), y > 0),
        (make("polygamma", n, x), n >= 0),
        (norm(x * u), norm(y * u) > 0),
        (0 * log(x), y > 0),
    ],
    ids=repr,
)
def test_derivative_is_given_only_on_the_open_domain(body, condition):
    assert condition in conditions(derivative(lam(x, body), y))


@pytest.mark.parametrize("body", [floor(x), f(x), x / wide, x + wide, make("sin", x + wide), make("ite", x < 0, 0, x)])
def test_what_is_not_known_to_be_smooth_is_refused(body):
    with pytest.raises(Rejected):
        derivative(lam(x, body), y)
    with pytest.raises(Rejected):
        continuity("limit_left", lam(x, body), y)


@pytest.mark.parametrize(
    ("body", "slope"),
    [
        (x**n, n * y ** (n - 1)),
        (make("polygamma", n, x), make("polygamma", n + 1, y)),
        (norm(x * u), inner(y * u / norm(y * u), u)),
    ],
    ids=repr,
)
def test_derivative_with_a_parameter(body, slope):
    assert found(derivative(lam(x, body), y)) == slope


def test_a_constant_power_is_smooth_at_zero():
    assert (
        conditions(derivative(lam(x, x**0), y)) == conditions(continuity("limit_left", lam(x, x**2 + x / 2), y)) == []
    )


def test_squared_norm_is_smooth_at_the_origin():
    theorem = derivative(lam(x, norm(u + x * v) ** 2), y)
    assert (conditions(theorem), found(theorem)) == ([], inner(u + y * v, v) + inner(u + y * v, v))


def test_premise_gives_the_derivative_of_an_unknown_function():
    premise = assume(make("has_derivative", f, y, d))
    theorem = derivative(lam(x, exp(f(x))), y, premise)
    assert (found(theorem), theorem.hypotheses) == (exp(f(y)) * d, premise.hypotheses)


def test_premise_at_another_point_or_side_is_refused():
    with pytest.raises(Rejected):
        derivative(lam(x, f(x)), y, assume(make("has_derivative", f, 0, d)))
    with pytest.raises(Rejected):
        continuity("limit_left", lam(x, f(x)), y, assume(make("limit_right", f, y, d)))


def test_premise_about_a_constant_of_the_same_name_is_not_about_the_variable():
    with pytest.raises(Rejected):
        derivative(lam(x, f(x)), y, assume(make("has_derivative", lam(d, f(x)), y, 0)))


def test_infinite_limits_are_not_put_into_continuous_functions():
    with pytest.raises(Rejected):
        continuity("limit_left", lam(x, make("sin", x)), OO)
    with pytest.raises(Rejected, match="must be finite"):
        continuity("limit_left", lam(x, 0 * f(x)), y, assume(make("limit_left", f, y, OO)))


def test_exponent_that_tends_to_an_integer_needs_a_positive_base():
    assert conditions(continuity("limit_right", lam(x, x**x), num(0))) == [num(0) > 0]


def test_corners_are_continuous():
    theorem = continuity("limit_right", lam(x, absolute(x)), num(0))
    assert (conditions(theorem), found(theorem)) == ([], absolute(0))


def test_only_limits_and_real_curves_are_accepted():
    with pytest.raises(Rejected):
        continuity("has_derivative", lam(x, x), y)
    with pytest.raises(Rejected, match="real function"):
        derivative(lam(n, n), y)
