"""What a formula is read as."""

from fractions import Fraction

import pytest

from stabproof.errors import InputError
from stabproof.syntax.claims import parse_claim, parse_given, parse_term
from stabproof.terms.build import conjuncts, declare, rational
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import INT, REAL, VEC, function, space
from stabproof.terms.tree import make, var
from stabproof.terms.vocabulary import TOTAL_PROBABILITY

GIVEN = ["integer n, T", "vector u, v", "function f, h", "sequence s", "distribution P, Q", "random X", "set Omega"]


def read(text):
    return parse_term(text, GIVEN)


def error_of(text, given=GIVEN):
    with pytest.raises(InputError) as raised:
        parse_claim(text, given)
    return raised.value


def test_a_formula_is_the_term_that_python_builds():
    a, b, c = declare("a b c")
    assert read("-a^2 + b/c <= exp(a)") == (-(a**2) + b / c <= make("exp", a))
    assert read("a > b") == (b < a)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("-x^2", "-(x^2)"),
        ("a^b^c", "a^(b^c)"),
        ("2^-x", "2^(-x)"),
        ("a/b/c", "(a/b)/c"),
        ("a/b*c", "(a/b)*c"),
        ("a*b/c", "(a*b)/c"),
        ("a - b + c", "a + (-b) + c"),
        ("2^n!", "2^(n!)"),
        ("0 <= R < 1", "0 <= R and R < 1"),
        ("not a < b and c < d", "(not a < b) and c < d"),
        ("a < 1 or b < 1 and c < 1", "a < 1 or (b < 1 and c < 1)"),
        ("a < 1 or b < 1 implies c < 1", "(a < 1 or b < 1) implies c < 1"),
        ("a < 1 implies b < 1 implies c < 1", "a < 1 implies (b < 1 implies c < 1)"),
        ("a < 1 implies b < 1 iff c < 1", "(a < 1 implies b < 1) iff c < 1"),
        ("a < 1 iff b < 1 implies c < 1", "a < 1 iff (b < 1 implies c < 1)"),
        ("a < 1 and forall x: x < 1 or b < 1", "a < 1 and (forall x: (x < 1 or b < 1))"),
        ("if a < 1 then 1 else 2 + b <= 3", "(if a < 1 then 1 else (2 + b)) <= 3"),
    ],
)
def test_operators_bind_as_the_manual_says(typed, meant):
    assert read(typed) == read(meant)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("x**2 ≥ 0", "x^2 >= 0"),
        ("ln(x) ≤ x − 1", "log(x) <= x - 1"),
        ("a·b × c ≠ π", "a*b*c != pi"),
        ("33R²", "33*R^2"),
        ("2(x + 1)", "2*(x + 1)"),
        ("π(x + 1)", "pi*(x + 1)"),
        ("γL", "gamma*L"),
        ("𝛾𝐿", "gamma*L"),
        ("λ + Λ", "lambda + Lambda"),
        ("ϖ", "varpi"),
        ("μ′ + x₀", "mu' + x_0"),
        ("x⁻¹ + xⁿ⁺¹", "x^(-1) + x^(n + 1)"),
        ("2ᵀ + xᵃ", "2^T + x^a"),
        ("xᵣ", "x_r"),
        ("√x + √(8T)", "sqrt(x) + sqrt(8*T)"),
        ("½x", "(1/2)*x"),
        ("|x| + ||x| - |y||", "abs(x) + abs(abs(x) - abs(y))"),
        ("‖u‖² + ||v|| + ⟨u, v⟩", "norm(u)^2 + norm(v) + inner(u, v)"),
        ("n!", "factorial(n)"),
        ("x!=0", "x != 0"),
        ("∀ x ∈ ℝ: ∃ k ∈ ℤ: x < k ∧ ¬ k = ∞", "forall real x: exists integer k: x < k and not k = oo"),
        ("x\u00a0+\u200b y", "x + y"),
        ("0.1", "1e-1"),
    ],
)
def test_a_spelling_means_what_it_does_on_paper(typed, meant):
    assert read(typed) == read(meant)


@pytest.mark.parametrize(("typed", "value"), [("0.1", "1/10"), (".5", "1/2"), ("2.5e3", "2500"), ("1E-2", "1/100")])
def test_decimals_are_exact(typed, value):
    assert rational(read(typed)) == Fraction(value)


@pytest.mark.parametrize("name", ["gamma", "beta", "lambda", "S", "N", "I", "E", "dim", "Gamma", "LC", "step"])
def test_any_other_name_is_a_real_variable(name):
    assert parse_term(name) == var(name, REAL)


@pytest.mark.parametrize(
    ("typed", "readings"),
    [
        ("1/2n > 0", ["1/(2*n)", "(1/2)*n"]),
        ("√8T > 0", ["sqrt(8*T)", "sqrt(8)*T"]),
        ("√x^2 > 0", ["sqrt(x^2)", "sqrt(x)^2"]),
        ("e^2x > 0", ["e^(2*x)", "e^2*x"]),
        ("x < 0,5", ["0.5", "0, 5"]),
        ("exp(0,5) > 1", ["0.5", "0, 5"]),
        ("x < 1,000", ["1.000", "1000"]),
        ("4!=24", ["4! =", "4 !="]),
        ("n!=n*(n - 1)!", ["n! =", "n !="]),
    ],
)
def test_an_ambiguous_spelling_shows_its_readings(typed, readings):
    message = error_of(typed).message
    assert "ambiguous" in message
    assert all(f"`{reading}`" in message for reading in readings)


@pytest.mark.parametrize(
    ("typed", "column", "cause"),
    [
        ("", 1, "expected an expression"),
        ("x + <= 1", 5, "expected an expression"),
        ("(x + 1 <= 2", 1, "never closed"),
        ("x + 1) <= 2", 6, "closes nothing"),
        ("x y <= 2", 3, "an operator is missing"),
        ("x <= 2 $", 8, "`$` has no meaning"),
        ("x⑴ <= 2", 1, "`⑴` has no meaning"),
        ("\\frac{1}{2} < 1", 1, "not LaTeX"),
        ("__import__('os') > 0", 1, "no meaning"),
        ("x.real > 0", 1, "not a name"),
        ("x + 1", 1, "a statement is needed"),
        ("1 < sqr(x)", 5, "did you mean `sqrt`"),
        ("n(n + 1) > 0", 1, "`n*(…)`"),
        ("exp > 1", 1, "its arguments go in brackets"),
        ("log(x, 2) > 1", 1, "takes 1 argument"),
        ("f(x, y) > 1", 6, "too many arguments"),
        ("0 <= u", 6, "perhaps `norm(u)`"),
        ("norm(w) >= 0", 6, "declare it with `vector w`"),
        ("s(x) >= 0", 3, "declare it with `integer x`"),
        ("u*v = 0", 1, "inner(u, v)"),
        ("u + 1 = v", 5, "a vector is needed"),
        ("KL(P, x) >= 0", 7, "is a real number"),
        ("KL(P*Q, P) >= 0", 4, "weighted sum"),
        ("x in y", 6, "not a set"),
        ("forall pi: pi > 0", 8, "is a constant"),
        ("forall x, x: x > 0", 11, "named twice"),
        ("a < 1 iff b < 1 iff c < 1", 17, "ambiguous"),
        ("forall n in 1..n: s(n) > 0", 16, "`n` is bound here"),
        ("forall k in 1..n, integer n > 0: s(k) > 0", 16, "`n` is bound here"),
        ("sup(x, x < x + 1) > 0", 12, "`x` is bound here"),
        ("sum(x_k, k, 1, n) = n*x_k", 5, "would not depend on `k`"),
        ("forall i in 1..n: xᵢ > 0", 19, "write `x(i)`"),
    ],
)
def test_an_error_gives_its_place_and_cause(typed, column, cause):
    error = error_of(typed)
    assert cause in error.message
    assert (error.place.file, error.place.line, error.place.column) == ("<claim>", 1, column)


def test_an_error_in_a_hypothesis_names_that_hypothesis():
    error = error_of("x > 0", ["integer x", "vector x"])
    assert (str(error.place), error.message) == ("<given 2>:1:8", "`x` is already declared as `integer`")


@pytest.mark.parametrize(
    ("declaration", "sort"),
    [
        ("integer a", INT),
        ("vector b, a", VEC),
        ("sequence a", function(INT, REAL)),
        ("sequence a of vector", function(INT, VEC)),
        ("b, a : Z, vector -> real", function(space("Z"), VEC, REAL)),
        ("a : (integer -> Z) -> vector", function(function(INT, space("Z")), VEC)),
        ("distribution a on X", function(space("X"), REAL)),
        ("a : Omega -> real", function(space("Omega"), REAL)),
    ],
)
def test_a_declaration_gives_its_sort(declaration, sort):
    assert parse_term("a", [declaration]) == var("a", sort)


def test_a_declaration_holds_wherever_it_stands():
    assert parse_claim("n >= 1", ["n > 0", "integer n"]).hypotheses == (var("n", INT) > 0,)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("forall w: norm(w) >= 0", "forall vector w: norm(w) >= 0"),
        ("forall t: s(t + 1) >= 0", "forall integer t: s(t + 1) >= 0"),
        ("forall t: t^2 >= t", "forall real t: t^2 >= t"),
        ("exists n: 2*n = 1", "exists integer k: 2*k = 1"),
        ("exists u: u != 0", "exists vector w: w != 0"),
        ("forall u: f(u) > 0", "forall real x: f(x) > 0"),
        ("forall x: forall function s: s(x) > x", "forall real x, function g: g(x) > x"),
        ("forall x, function s: s(x) > x", "forall real x, function g: g(x) > x"),
        ("forall t in 1..T: s(t) > 0", "forall integer t: 1 <= t <= T implies s(t) > 0"),
        ("forall x, y > 0: x*y > 0", "forall x, y: x > 0 and y > 0 implies x*y > 0"),
        ("forall x, y > x: f(y) > f(x)", "forall x, y: y > x implies f(y) > f(x)"),
        ("exists x > 0: x < 1", "exists x: x > 0 and x < 1"),
        ("sum(n, n, 1, n)", "sum(k, k, 1, n)"),
        ("integral(n, n, 0, 1)", "integral(x, x, 0, 1)"),
    ],
)
def test_a_bound_variable_has_the_sort_and_range_that_a_reader_gives_it(typed, meant):
    assert read(typed) == read(meant)


def test_zero_is_a_vector_where_one_is_needed():
    u, origin = var("u", VEC), make("origin")
    assert (read("u = 0"), read("u - 0"), read("0 - u")) == (make("eq", u, origin), u - origin, origin - u)


@pytest.mark.parametrize("mixture", ["P + Q", "2*P - Q", "P/2"])
def test_a_mixture_with_wrong_weights_has_no_value(mixture):
    conditions = [(part.op, *map(rational, part.args)) for part in conjuncts(defined(read(mixture)))]
    assert any(left != right if op == "eq" else left > right for op, left, right in conditions)


@pytest.mark.parametrize("mixture", ["a*P + (1 - a)*Q", "a*P + (1 - a)*P", "Q + a*(P - Q)"])
def test_a_mixture_asks_that_its_weights_are_not_negative(mixture):
    a = var("a")
    assert {a >= 0, 1 - a >= 0} <= set(defined(read(mixture)).args)


def test_arithmetic_on_plain_functions_is_pointwise():
    assert read("2*f + h") == read("fun x: 2*f(x) + h(x)")


def test_a_formula_on_random_symbols_is_about_every_outcome():
    claim = parse_claim("E[X] >= 0", ["random X", "X >= 0"])
    assert [hypothesis.op for hypothesis in claim.hypotheses] == ["forall", "eq"]
    assert claim.hypotheses[-1] == TOTAL_PROBABILITY


def test_a_line_of_a_longer_text_may_leave_unsaid_what_is_random():
    assert "nothing here is random" in error_of("E[X] = X", []).message
    assert len(parse_given(["E[X] = 0"], variables=()).hypotheses) == 1


def test_a_space_called_omega_is_not_taken_for_the_outcomes():
    assert TOTAL_PROBABILITY not in parse_claim("integ(1, x in Omega) = 1").hypotheses


def test_distributions_lie_on_the_vectors_once_a_gaussian_is_mentioned():
    setting = parse_given(["distribution P", "vector mu"], about=["KL(P, Normal(mu)) >= 0"])
    assert setting.term("P").sort == function(VEC, REAL)
