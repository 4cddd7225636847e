import pytest

from stabproof.provers.numerics.reference import truth
from stabproof.syntax.claims import parse_given, parse_term
from stabproof.terms.build import OO, TRUE, all_of, any_of, conjuncts, declare, eq, finite, integ, ne, provided
from stabproof.terms.definedness import define, defined, holds
from stabproof.terms.sorts import EXT
from stabproof.terms.substitution import unfolded
from stabproof.terms.tree import lam, make, var

WITH_VALUES = [
    "0^0",
    "0^(1/2)",
    "(-8)^(6/2)",
    "(-2)^(-1)",
    "sqrt(0)",
    "Gamma(-1/2)",
    "factorial(0)",
    "binomial(2, -1)",
    "atanh(1/2)",
    "sum(1/k, k, 1, 3)",
    "sum(1/k, k, 1, 0)",
    "integral(1/x, x, 1, 2)",
    "integral(1/x, x, -1, -2)",
    "if 1 < 2 then 1 else 1/0",
    "integral(log(x), x, 0, 1)",
    "(1 - 1)^(2 - 2)",
    "oo + oo",
    " + ".join(["oo"] * 12),
    "0*oo",
]
WITHOUT = [
    "1/0",
    "0*log(0)",
    "0^(-1)",
    "0^(-1/2)",
    "(-8)^(1/3)",
    "sqrt(-1)",
    "Gamma(0)",
    "Gamma(-2)",
    "factorial(1/2)",
    "factorial(-1)",
    "binomial(-1, 0)",
    "binomial(2, 1/2)",
    "atanh(1)",
    "atanh(-1)",
    "sum(1/k, k, 0, 3)",
    "sum(k, k, 1, 5/2)",
    "(1/0)^0",
    "integral(sqrt(x), x, 1, -1)",
    "if 1/0 < 2 then 1 else 1",
    "if 2 < 1 then 1 else 1/0",
    "oo - oo",
    " + ".join(["oo"] * 12) + " - oo",
    "oo/oo",
    "sum_ext(-1, k, 1, 2)",
]


@pytest.mark.parametrize("text", WITH_VALUES)
def test_it_has_a_value(text):
    assert truth(defined(parse_term(text, []))) is True


@pytest.mark.parametrize("text", WITHOUT)
def test_it_has_no_value(text):
    assert truth(defined(parse_term(text, []))) is False


@pytest.mark.parametrize(
    "text, value",
    [
        ("1/0 = 0", False),
        ("1/0 != 1", False),
        ("not 1/0 > 1", False),
        ("1/0 = 0 or 1 < 2", True),
        ("1/0 = 0 implies 2 < 1", True),
    ],
)
def test_a_relation_holds_only_where_its_sides_have_values(text, value):
    assert truth(holds(parse_term(text, []))) is value


SETTING = parse_given(["real x, y, c, d", "integer n, m", "function f", "vector v"])
K, M = declare("K M", EXT)


@pytest.mark.parametrize(
    "text, condition",
    [
        ("x/2 + x^2 + x^0 + sqrt(0) + log(1/2) + exp(x) + Gamma(1/2) + norm(basis(1))", None),
        ("x/y", "y != 0"),
        ("log(x)", "0 < x"),
        ("sqrt(x)", "0 <= x"),
        ("x^n", "0 <= n or x != 0"),
        ("x^(-1)", "x != 0"),
        ("x^(1/2)", "0 <= x"),
        ("x^(-1/2)", "0 < x"),
        ("x^y", "0 < x or (0 <= x and 0 <= y) or (floor(y) = y and x != 0)"),
        ("tan(x)", "cos(x) != 0"),
        ("Gamma(x)", "0 < x or floor(x) != x"),
        ("factorial(x)", "floor(x) = x and 0 <= x"),
        ("binomial(n, y)", "floor(y) = y and 0 <= n"),
        ("basis(n)", "1 <= n and n <= dim"),
        ("basis(2)", "2 <= dim"),
        ("fun t: 1/t", "forall t: t != 0"),
        ("fun t: t/x", "x != 0"),
        ("if x < 1 then 1/y else 1/c", "(x < 1 implies y != 0) and (not x < 1 implies c != 0)"),
        ("1/x < 1 and 1/y < 1", "x != 0 and (1/x < 1 implies y != 0)"),
        ("x < 1 or y < 1 or 1/c < 1", "not x < 1 implies (not y < 1 implies c != 0)"),
        ("x < 1 implies 1/y < 1", "x < 1 implies y != 0"),
        ("sum(k, k, 1/x, n)", "x != 0 and floor(1/x) = 1/x"),
        ("sum(k, k, n, 1/x)", "x != 0 and floor(1/x) = 1/x"),
        ("sum(1/k, k, n, m)", "forall integer k: n <= k and k <= m implies k != 0"),
        ("sum_ext(k, k, n, oo)", "forall integer k: n <= k and k <= oo implies 0 <= k"),
        ("integral_ext(t, t, x, y)", "x <= y and forall t: x < t and t < y implies 0 <= t"),
        ("sup(1/t, t, 1/x < t)", "x != 0 and forall t: 1/x < t implies t != 0"),
        ("limit_left(fun t: 1/t, x, y)", "exists r: 0 < r and forall t: x - r < t and t < x implies t != 0"),
        ("limit_right(fun t: 1/t, x, y)", "exists r: 0 < r and forall t: -x - r < -t and -t < -x implies t != 0"),
        (
            "limit_left(fun t: 1/t, oo, y)",
            "exists r: 0 < r and forall t: (if oo = oo then 1/r else real(oo) - r) < t and t < oo implies t != 0",
        ),
        ("has_derivative(f, 1/x, 1/y)", "x != 0 and y != 0"),
        ("has_derivative(fun t: 1/t, x, y)", "exists r: 0 < r and forall t: abs(t - x) < r implies t != 0"),
    ],
)
def test_the_condition_is_exactly_this(text, condition):
    assert conjuncts(defined(SETTING.term(text))) == (conjuncts(SETTING.term(condition)) if condition else [])


@pytest.mark.parametrize(
    "limits, inside",
    [
        ("x, y", "(x < t and t < y) or (y < t and t < x)"),
        ("2, 1", "(2 < t and t < 1) or (1 < t and t < 2)"),
        ("1, 2", "1 < t and t < 2"),
        ("x, oo", "x < t and t < oo"),
        ("-oo, y", "-oo < t and t < y"),
    ],
)
def test_an_integral_needs_a_body_on_the_open_interval_and_must_converge(limits, inside):
    term = SETTING.term(f"integral(1/t, t, {limits})")
    assert conjuncts(defined(term)) == [
        SETTING.term(f"forall t: {inside} implies t != 0"),
        make("integrable", *term.args),
    ]


@pytest.mark.parametrize("limits", ["n, oo", "-oo, n"])
def test_a_series_must_converge(limits):
    term = SETTING.term(f"sum(k, k, {limits})")
    assert defined(term) == make("summable", *term.args)


def test_the_conditions_of_the_kernels_own_operations():
    x, y, n = (SETTING.term(name) for name in "xyn")
    assert defined(make("polygamma", n, x)) == all_of(n >= 0, x > 0)
    assert defined(make("atanh", x)) == all_of(x > -1, x < 1)
    assert defined(provided(1 / x, 1 / y > 0)) == all_of(ne(x, 0), ne(y, 0), 1 / y > 0)
    assert defined(integ(x, y)) == make("has_integ", lam(x, y))
    assert defined(K**M) == all_of(finite(M), any_of(finite(K), all_of(eq(K, OO), M >= 0)), defined(K**M).args[-1])


def test_a_definition_is_used_only_where_its_body_has_a_value():
    x, y = (SETTING.term(name) for name in "xy")
    assert defined(define("inverse", [x], 1 / x)(y)) == ne(y, 0)
    assert defined(define("square", [x], x * x, x > 0)(y)) == (y > 0)
    small = define("small", [x], 1 / x < 1)(y)
    assert (defined(small), unfolded(small)) == (TRUE, all_of(ne(y, 0), 1 / y < 1))


@pytest.mark.parametrize("word", ["forall", "exists"])
def test_a_quantifier_ranges_over_the_points_where_its_body_holds(word):
    assert holds(SETTING.term(f"{word} t: 1/t > 0")) == SETTING.term(f"{word} t: t != 0 and 1/t > 0")


def test_a_conjunction_holds_if_each_part_does():
    assert holds(SETTING.term("1/x > 0 and 1/y > 0")) == SETTING.term("x != 0 and 1/x > 0 and y != 0 and 1/y > 0")


def test_only_a_sum_can_clash_at_infinity_however_many_terms_it_has():
    wide = [var(f"a{number}", EXT) for number in range(9)]
    assert defined(make("max", *wide)) == TRUE
    assert defined(make("add", *wide)) != TRUE
