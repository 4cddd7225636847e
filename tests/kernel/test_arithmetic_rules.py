from fractions import Fraction

import pytest

from stabproof.kernel.algebra import field, normal_form, normalize, polynomial
from stabproof.kernel.logic import assume
from stabproof.kernel.polynomials import atom
from stabproof.kernel.signs import sign, weighted_sum
from stabproof.kernel.theorem import Rejected
from stabproof.syntax.claims import parse_given
from stabproof.terms.build import conjuncts, eq, total
from stabproof.terms.sorts import REAL, VEC
from stabproof.terms.tree import make, var

SETTING = parse_given(
    ["real x, y, z", "integer n, m", "vector u, v", "sequence a, b", "function f", "h : real, real -> real"],
    about=["sum(a(k), k, 1, n)"],
)
read = SETTING.term


def given(*texts):
    return [assume(read(text)) for text in texts]


@pytest.mark.parametrize(
    "left, right",
    [
        ("(x + y)^2", "x^2 + 2*x*y + y^2"),
        ("1/(x*y)", "(1/y)*(1/x)"),
        ("1/(1/x)", "x"),
        ("1/(2*x + 2)", "1/(x + 1)/2"),
        ("x^0", "1"),
        ("exp(x)^2/exp(y)", "exp(2*x - y)"),
        ("e^x", "exp(x)"),
        ("4^(-n)", "(2^(-n))^2"),
        ("2^(x + 1)", "2*2^x"),
        ("sqrt(8)*sqrt(3)", "2*sqrt(6)"),
        ("log(12*exp(x))", "2*log(2) + log(3) + x"),
        ("abs(2*y - 2*x)", "2*abs(x - y)"),
        ("abs(x)^3", "x^2*abs(x)"),
        ("erf(-x) + cos(-x)", "cos(x) - erf(x)"),
        ("norm(u - x*v)^2", "inner(u, u) - 2*x*inner(v, u) + x^2*norm(v)^2"),
        ("norm(-3*u)", "3*norm(u)"),
        ("sum(x*a(k) - b(k), k, 1, n)", "x*sum(a(j), j, 1, n) - sum(b(j), j, 1, n)"),
        ("sum(a(k)*u, k, 1, n)", "sum(a(k), k, 1, n)*u"),
        ("floor(n + 1) + ceil(5/2) + max(1, 2)", "n + 6"),
        ("if 1 < 2 then x else y", "x"),
        ("2*x <= 2*y", "not y < x"),
        ("fun t: f(t + 0)", "f"),
        ("sqrt(1/4) + sqrt(0) + 0^(1/2)", "1/2"),
        ("log(3/4) + log(1/(2^64 + 1))", "log(3) - 2*log(2) - log(2^64 + 1)"),
        ("log(4*(2^61 - 1))", "2*log(2) + log(2^61 - 1)"),
        ("first((x + x, y))", "2*x"),
        ("sqrt(1/2)^2 + sqrt(2/3)^3", "1/2 + 2/3*sqrt(2/3)"),
        ("-x/2 <= -y/2", "y <= x"),
        ("abs(-x/2) + sin(-x/3)", "abs(x)/2 - sin(x/3)"),
        ("provided(provided(x + x, y > 0), z > 0)", "2*x"),
        ("0^100001", "0"),
        ("abs(x)^2 + abs(y)^5", "x^2 + y^4*abs(y)"),
        ("sqrt(2)^5 + 2^(-1/2)", "9/2*sqrt(2)"),
        ("3^(7/2)", "27*sqrt(3)"),
        ("exp(log(1/2))", "1/2"),
        ("first(provided((x + x, y), x > 0))", "2*x"),
        ("x*(if 1 < 2 then y + z else oo)", "x*y + x*z"),
        ("real(if 1 < 2 then x + x else oo)", "2*x"),
        ("fun integer k: a(k + 0)", "a"),
        ("if x < y then z + z else 2*z", "2*z"),
        ("(if 2 < 1 then x + 1 else y + 1)*z", "y*z + z"),
        ("forall t: x < y", "x < y"),
        ("exists t: x < y", "x < y"),
        ("1 <= 1/2", "1 < 0"),
        ("oo < oo", "1 < 0"),
        ("oo <= oo", "0 < 1"),
        ("(3*x + y)/sup(f(t), t)", "3*x*(1/sup(f(t), t)) + y/sup(f(t), t)"),
        ("x/(if 1 < 2 then y else oo)", "x/y"),
        ("(x + 1)^3*x^1000*3^1000", "(x^3 + 3*x^2 + 3*x + 1)*(3*x)^1000"),
    ],
)
def test_the_normal_form_identifies(left, right):
    assert normalize(read(left)).conclusion == eq(read(left), normal_form(read(right)))


@pytest.mark.parametrize(
    "left, right",
    [
        ("x/x", "1"),
        ("sqrt(x)^2", "x"),
        ("sqrt(x^2)", "x"),
        ("exp(log(x))", "x"),
        ("log(x*y)", "log(x) + log(y)"),
        ("log(-2*exp(x))", "log(2) + x"),
        ("(x^2)^(1/2)", "x"),
        ("x^y*x^z", "x^(y + z)"),
        ("(-2)^x", "2^x"),
        ("0^x", "0"),
        ("abs(-x)", "-abs(x)"),
        ("cos(-x)", "-cos(x)"),
        ("floor(n/2)", "n/2"),
        ("norm(u + v)", "norm(u) + norm(v)"),
        ("inner(u, v)", "norm(u)*norm(v)"),
        ("sum(k*a(k), k, 1, n)", "n*sum(a(k), k, 1, n)"),
        ("sum(1, k, 1, n)", "n"),
        ("sum(a(k) - b(k), k, 1, oo)", "sum(a(k), k, 1, oo) - sum(b(k), k, 1, oo)"),
        ("sum(sum(a(j)*b(k), j, 1, k), k, 1, n)", "sum(sum(a(k)*b(k), j, 1, k), k, 1, n)"),
        ("-x <= 0", "x <= 0"),
        ("x < y", "x <= y"),
        ("fun t: f(2*t)", "f"),
        ("fun t: f(x)", "f"),
        ("fun t: h(t, t)", "h(x)"),
        ("fun integer k: f(k)", "f"),
        ("forall t: t < y", "x < y"),
        ("if x < y then z else 2*z", "z"),
        ("sqrt(-1)^2", "-1"),
        ("exp(log(0))", "0"),
        ("exp(log(-2))", "-2"),
        ("exp(log(-1/2))", "-1/2"),
        ("abs(x)^3", "x^2"),
        ("1/(1/sup(f(t), t))", "sup(f(t), t)"),
        ("sum(a(k) - b(k), k, -oo, 1)", "sum(a(k), k, -oo, 1) - sum(b(k), k, -oo, 1)"),
    ],
)
def test_the_normal_form_keeps_apart(left, right):
    assert normal_form(read(left)) != normal_form(read(right))
    assert normal_form(read(left)).free == read(left).free


@pytest.mark.parametrize("text", ["x", "2^(1/2)", "exp(x)", "abs(x)", "x^2", "2*x"])
def test_a_simple_term_is_its_own_normal_form(text):
    term = read(text)
    assert normal_form(term) == (make("pow", 2, Fraction(1, 2)) if not term.free else term)


@pytest.mark.parametrize(
    "text, expanded",
    [
        ("(x + 1)^200", True),
        ("(x + 1)^201", False),
        ("abs(x + 1)^201", False),
        ("(1/(x + 1))^(-201)", False),
        ("(x + y + z + n + m)^17", False),
        ("2^100000", True),
        ("2^100001", False),
        ("(-1)^100001", True),
    ],
)
def test_a_power_is_expanded_only_while_that_stays_short(text, expanded):
    assert (normal_form(read(text)).op != "pow") == expanded


@pytest.mark.parametrize("text", ["exp(log(0)/2)", "exp(log(-1/2)/2)"])
def test_the_exponential_of_a_logarithm_without_a_value_is_no_root(text):
    assert normal_form(read(text)).op == "exp"


@pytest.mark.parametrize("text, wanted", [("0 <= 6*x", "0 <= x"), ("6*x < 0", "0 < -1*x"), ("-6*x = 0", "0 = x")])
def test_a_comparison_is_written_with_coprime_coefficients(text, wanted):
    op, side = read(wanted).op, normal_form(read(wanted).args[1])
    assert normal_form(read(text)) == make(op, 0, side)


@pytest.mark.parametrize("exponent", [2, 3, 4, 5])
def test_an_atom_with_a_known_square_keeps_no_higher_power(exponent):
    size, square = read("abs(x)"), polynomial(read("x^2"))
    assert atom(size, exponent, square) == polynomial(read(f"x^{exponent - exponent % 2}*abs(x)^{exponent % 2}"))


@pytest.mark.parametrize("text", ["sup(f(t), t)", "x < y", "(x, y)"])
def test_only_numbers_vectors_and_matrices_are_polynomials(text):
    with pytest.raises(Rejected, match="algebra is for"):
        polynomial(read(text))


def test_the_logarithm_of_a_long_numeral_is_not_split():
    long = make("log", 2**65)
    assert normal_form(long) == long


def test_a_product_that_is_too_long_is_refused():
    for sort, op in ((REAL, "mul"), (VEC, "inner")):
        long = total(var(f"x{number}", sort) for number in range(700))
        with pytest.raises(Rejected, match="too long"):
            normalize(make(op, long, long))


@pytest.mark.parametrize("attempt", [lambda K: field(K, K), lambda K: weighted_sum(K < K + 1, ())])
def test_algebra_does_not_cancel_what_may_be_infinite(attempt):
    with pytest.raises(Rejected):
        attempt(read("sup(f(t), t)"))


@pytest.mark.parametrize(
    "left, right, conditions",
    [
        ("x/x", "1", ["x != 0"]),
        ("sqrt(x)^2", "x", ["x >= 0"]),
        ("(x^(1/3))^4", "x*x^(1/3)", ["x >= 0"]),
        ("1/sqrt(x)", "sqrt(x)/x", ["sqrt(x) != 0", "x != 0", "x >= 0"]),
        ("(x/x)/sup(f(t), t)", "1/sup(f(t), t)", ["x != 0"]),
        ("(x^2 - 1)/(x + 1)", "x - 1", ["x + 1 != 0"]),
    ],
)
def test_a_field_identity_carries_its_conditions(left, right, conditions):
    premise, conclusion = field(read(left), read(right)).conclusion.args
    assert conclusion == eq(read(left), read(right))
    assert set(map(normal_form, conjuncts(premise))) == {normal_form(read(each)) for each in conditions}


@pytest.mark.parametrize(
    "left, right",
    [
        ("x/y", "1"),
        ("(1/sup(f(t), t))*x", "0"),
        ("sqrt(x^2)", "x"),
        ("sqrt(x)", "x"),
        ("(x^(2/3))^3", "x"),
        ("(x^(1/3))^2", "x"),
    ],
)
def test_field_refuses_what_is_no_identity(left, right):
    with pytest.raises(Rejected):
        field(read(left), read(right))


@pytest.mark.parametrize(
    "goal, premises",
    [
        ("x*y + z^2 > 0", ["x < 0", "y < 0"]),
        ("x/y <= 0", ["x >= 0", "y < 0"]),
        ("x^y > 0", ["x > 0"]),
        ("x^n != 0", ["x != 0"]),
        ("sqrt(x) + exp(y) + norm(u) > 0", ["x >= 0"]),
        ("max(x, y) > 0", ["y > 0"]),
        ("x*y = 0", ["x >= 0", "x <= 0"]),
        ("Gamma(x)*factorial(y) > 0", ["x > 0", "y >= 0"]),
        ("x^y >= 0", ["x >= 0"]),
        ("x^y = 0", ["x = 0", "y > 0"]),
        ("sqrt(x) > 0", ["x > 0"]),
    ],
)
def test_a_sign_follows_from_those_of_the_parts(goal, premises):
    assert sign(read(goal), *given(*premises)).conclusion == read(goal)


@pytest.mark.parametrize(
    "goal, premises",
    [
        ("x^2 > 0", []),
        ("x^3 >= 0", []),
        ("sqrt(x) >= 0", []),
        ("x^y >= 0", ["x != 0"]),
        ("x^y > 0", ["x >= 0"]),
        ("x^y = 0", ["x = 0"]),
        ("x^y != 0", ["x < 0"]),
        ("x^n > 0", ["x < 0"]),
        ("1/x != 0", []),
        ("x + y >= 0", ["x > 0", "y < 0"]),
        ("x + y != 0", ["x != 0", "y != 0"]),
        ("min(x, y) > 0", ["y > 0"]),
        ("max(x, y) < 0", ["y < 0"]),
        ("Gamma(x) > 0", ["x >= 0"]),
        ("factorial(x) > 0", []),
        ("log(x) > 0", ["x > 0"]),
        ("inner(u, v) >= 0", []),
        ("norm(u) > 0", []),
        ("(if x > y then 1 else -1) > 0", []),
        ("x > 1", ["x > 0"]),
        ("x > 0", ["x > y"]),
        ("x > 0", ["0 < x or 0 < y"]),
        ("y > 0", ["1 < y - 2", "y < 1"]),
        ("x < 0", ["x < y"]),
        ("sup(f(t), t) > 0", ["sup(f(t), t) > 0"]),
        ("1/sum_ext(1, k, 1, oo) > 0", []),
    ],
)
def test_a_sign_that_does_not_follow_is_refused(goal, premises):
    with pytest.raises(Rejected):
        sign(read(goal), *given(*premises))


def test_a_weighted_sum_of_premises_gives_a_comparison():
    theorem = weighted_sum(read("x < z + 1"), (Fraction(1, 2), -1), *given("2*x < 2*y", "z + 1 = y"))
    assert theorem.conclusion == read("x < z + 1")
    assert weighted_sum(read("x < y + 1"), (1,), *given("x <= y")).conclusion == read("x < y + 1")


@pytest.mark.parametrize(
    "goal, weights, premises",
    [
        ("y <= x", (-1,), ["x <= y"]),
        ("x < x", (0,), ["x < y"]),
        ("x < y", (1,), ["x <= y"]),
        ("x + 1 <= y", (1,), ["x < y"]),
        ("x = y", (1,), ["x <= y"]),
        ("x <= z", (1,), ["x <= y"]),
        ("x <= y", (1, 1), ["x <= y"]),
        ("x <= y", (1,), ["x != y"]),
    ],
)
def test_a_wrong_weighted_sum_is_refused(goal, weights, premises):
    with pytest.raises(Rejected):
        weighted_sum(read(goal), weights, *given(*premises))
