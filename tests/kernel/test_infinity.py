from fractions import Fraction
from itertools import product
from math import inf

import pytest

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.infinity import lower
from stabproof.terms.build import MINUS_OO, OO, TRUE, eq, ite, provided, real
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import EXT, INT, REAL, function
from stabproof.terms.substitution import substitute, subterms
from stabproof.terms.tree import lam, make, num, var

VALUES = [-inf, -2, 0, 4, inf]
a, b = var("a", EXT), var("b", EXT)


def term(value):
    return OO if value == inf else MINUS_OO if value == -inf else num(Fraction(value))


def truths(formula, x, y):
    """With the values put in before lowering, and after."""
    values = {a: term(x), b: term(y)}
    closed = [substitute(formula, values), substitute(lower(formula).conclusion.args[1], values)]
    found = {normal_form(lower(each).conclusion.args[1]).op for each in closed}
    assert found in ({"true"}, {"false"})
    return found == {"true"}


def expected(op, x, y):
    """The value, or None where there is none."""
    if op == "add":
        return None if {x, y} == {inf, -inf} else x + y
    if op == "mul":
        return 0 if 0 in (x, y) else x * y
    if op == "div":
        return None if y == 0 or abs(x) == abs(y) == inf else x / y
    return {"min": min, "max": max}[op](x, y)


@pytest.mark.parametrize("op", ["add", "mul", "div", "min", "max"])
def test_arithmetic_at_infinity_has_the_usual_values_and_domain(op):
    for x, y in product(VALUES, repeat=2):
        value = expected(op, x, y)
        assert truths(defined(make(op, a, b)), x, y) == (value is not None), (x, y)
        for other in [] if value is None else {*VALUES, value}:
            assert truths(eq(make(op, a, b), term(other)), x, y) == (other == value), (x, y, other)


def test_lowering_leaves_alone_what_it_cannot_look_into():
    x, f = var("x"), var("f", function(EXT, REAL))
    for kept in (a + 1, f(a + 1), make("forall", lam(x, x < a)), make("sum", lam(var("k", INT), x), 0, a + 1), real(a)):
        assert lower(kept).conclusion == eq(kept, kept)


def test_a_long_sum_has_a_value_unless_it_holds_both_infinities():
    for x, y in product(VALUES[::2], repeat=2):
        assert truths(defined(make("add", *[a] * 9, b)), x, y) == ({x, y} != {inf, -inf})


@pytest.mark.parametrize("factor, value", [(Fraction(1, 2), inf), (Fraction(-1, 2), -inf)])
def test_a_small_factor_does_not_make_infinity_finite(factor, value):
    assert truths(eq(a * b, term(value)), inf, factor)


def test_order_at_infinity():
    for x, y in product(VALUES, repeat=2):
        assert [truths(formula, x, y) for formula in (a < b, a <= b, eq(a, b))] == [x < y, x <= y, x == y]


@pytest.mark.parametrize(
    "built, x, value",
    [
        (make("exp", a), inf, inf),
        (make("exp", a), -inf, 0),
        (make("exp", a), 0, 1),
        (make("log", a), inf, inf),
        (make("sqrt", a), inf, inf),
        (make("sqrt", a), 4, 2),
        (make("abs", a), -inf, inf),
        (make("abs", a), -2, 2),
        (-a, inf, -inf),
        (a**2, inf, inf),
        (a**2, -2, 4),
        (a**0, inf, 1),
        (1 / a, inf, 0),
        (8 / a, 4, 2),
        (a * Fraction(1, 2), inf, inf),
        (a * Fraction(-1, 2), inf, -inf),
        (provided(a + 1, TRUE), inf, inf),
        (real(a + 1), inf, 0),
        (real(a + 1), 4, 5),
        (make("floor", a / 3), 4, 1),
        (ite(a > 0, a, 1), inf, inf),
        (ite(a > 0, a, 1), -inf, 1),
        (ite(a > 0, 1, a), -inf, -inf),
    ],
)
def test_functions_at_infinity(built, x, value):
    assert [other for other in {*VALUES, value} if truths(eq(built, term(other)), x, 0)] == [value]


@pytest.mark.parametrize("built", [make("sin", a), make("floor", a), a**-1, 2**a, a - a, make("log", -a), (-a) ** 2])
def test_these_have_no_value_at_infinity(built):
    assert defined(built) != TRUE
    assert not truths(defined(built), inf, 0)


def test_lowering_leaves_a_formula_about_reals_as_it_is_written():
    positive = var("x") > 0
    for kept in (make("not", make("not", positive)), make("and", positive, positive), make("or", positive, TRUE)):
        assert lower(kept).conclusion == eq(kept, kept)


def test_the_condition_for_a_long_sum_grows_only_with_its_length():
    summands = [var(f"a{number}", EXT) for number in range(30)]
    assert len(list(subterms(defined(make("add", *summands))))) < 4 * len(summands)
