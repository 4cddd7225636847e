"""Tuning, unrolling, solving and exact constants, through the public functions."""

import pytest
import sympy

from stabproof import InputError, Verdict, best_constant, derive, prove, solve
from stabproof.terms.printing import to_text

STEP = "sequence a; integer T >= 1; forall t >= 0: "


def ask(function, line, *more):
    formula, *given = line.split("; ")
    return function(formula, *more, given, timeout=60)


@pytest.mark.parametrize(
    ("line", "value", "at"),
    [
        ("inf(log(N)/eta + eta*T/8, eta, eta > 0); N > 1; T > 0", "sqrt(T*log(N)/2)", "2*sqrt(2*log(N)/T)"),
        ("inf(exp(-s*t + s^2*v/2), s, s > 0); t > 0; v > 0", "exp(-t^2/(2*v))", "t/v"),
        ("sup(x*y - exp(x), x in real); y > 0", "y*(log(y) - 1)", "log(y)"),
        ("inf(max(1 - h*mu, h*L - 1), h, h > 0); 0 < mu < L", "(L - mu)/(L + mu)", "2/(L + mu)"),
        ("sup(s*t - s^2/2, s, 0 <= s <= b); t > 0; b > 0", "if t <= b then t^2/2 else b*(t - b/2)", "min(t, b)"),
        ("inf(inner(g, d) + L/2*norm(d)^2, d in vector); vector g; L > 0", "-norm(g)^2/(2*L)", "-g/L"),
        ("inf(1 + 1/x, x, x > 0)", "1", None),
    ],
)
def test_an_optimum_has_its_value_and_its_place(line, value, at):
    found = ask(derive, line)
    assert (found.verdict, to_text(found.term)) == (Verdict.PROVED, value)
    assert [to_text(point) for _, point in found.points] == ([at] if at else [])


def test_definitions_are_substituted_and_a_number_gets_its_decimal():
    found = ask(derive, "1/eta + eta*T; eta = 1/sqrt(T); T = 2")
    assert (found.value, found.decimal) == (2 * sympy.sqrt(2), "2.828427")


@pytest.mark.parametrize(
    ("line", "relation", "value"),
    [
        (f"a(T); {STEP}a(t + 1) = 2*a(t) + 1; a(0) = 0", "=", "2^T - 1"),
        (f"a(T); {STEP}a(t + 1) >= a(t) + c; a(0) = D", ">=", "T*c + D"),
        (f"a(T); {STEP}a(t + 1) <= (1 - 2/(t + 2))*a(t) + 2*C/(t + 2)^2; C > 0", "<=", "2*C/(T + 2)"),
        (
            f"a(T); {STEP}a(t + 1) <= r*a(t) + b(t); r >= 0; sequence b; a(0) = 0",
            "<=",
            "sum(r^(T - t)*b(t - 1), t, 1, T)",
        ),
        (f"a(T); {STEP}a(t + 1)^2 <= a(t)^2 + 1; a(0) = 0", "<=", "sqrt(T)"),
        (f"sum(g(t)^2, t, 0, T - 1)/T; {STEP}0 <= a(t + 1) <= a(t) - g(t)^2; sequence g", "<=", "a(0)/T"),
    ],
)
def test_a_recurrence_is_unrolled(line, relation, value):
    found = ask(derive, line)
    assert (found.verdict, found.relation, to_text(found.term)) == (Verdict.PROVED, relation, value)


def test_a_missing_bound_on_the_index_is_named():
    found = ask(derive, "a(T); sequence a; integer T; forall t >= 1: a(t + 1) = 2*a(t)")
    assert (found.verdict, found.reason) == (Verdict.UNKNOWN, "to unroll it, add the hypothesis T >= 1")


@pytest.mark.parametrize(
    "line",
    [
        "x + 1",
        "a(T); sequence a; integer T >= 0",
        f"a(T); {STEP}a(t + 1) <= r*a(t)",
        "inf(f(x), x in real); function f",
    ],
)
def test_the_input_is_no_answer(line):
    found = ask(derive, line)
    assert (found.verdict, found.value) == (Verdict.UNKNOWN, None)


@pytest.mark.parametrize(
    ("line", "condition", "exact"),
    [
        ("2*exp(-2*x*t^2) <= delta; t > 0; delta > 0", "x >= log(2/delta)/(2*t^2)", True),
        ("r^x <= t; 0 < r < 1; t > 0; integer x >= 0", "x >= log(t)/log(r)", True),
        ("(1 - x*L)^2 < 1; L > 0", "x > 0 and x < 2/L", True),
        ("x <= a + b*sqrt(x); a >= 0; b >= 0; x >= 0", "x <= (sqrt(b^2 + 4*a) + b)^2/4", True),
        ("a/x = b*x; a > 0; b > 0; x > 0", "x = sqrt(a/b)", True),
        ("log(x)/x <= t; t > 0; x >= 1", "x >= 2*log(1/t)/t", False),
        ("1/x^2 + 1/sqrt(x) <= t; t > 0; x > 0", "x >= max(sqrt(2/t), 4/t^2)", False),
        ("a + 1/x <= t; x > 0", "x >= 1/(t - a) and t - a > 0", True),
        ("x^2/(1 + x) >= L; x > 0; L > 0", "x >= (sqrt(L*(L + 4)) + L)/2", True),
    ],
)
def test_the_claim_is_proved_from_its_condition(line, condition, exact):
    found = ask(solve, line, "x")
    assert (found.verdict, to_text(found.term), found.exact) == (Verdict.PROVED, condition, exact)


@pytest.mark.parametrize("line", ["x >= 5", "x^2 <= -1", "x + 1 <= 0; x > 0"])
def test_a_condition_is_new_and_can_be_met(line):
    found = ask(solve, line, "x")
    assert (found.verdict, found.condition) == (Verdict.UNKNOWN, None)


def test_a_condition_from_the_cache_is_written_as_it_first_was():
    assert [to_text(solve("3*y >= 12", "y").term) for _ in range(2)] == ["y >= 4"] * 2


def test_the_unknown_is_a_variable_of_the_claim():
    with pytest.raises(InputError, match="must be a variable"):
        solve("x <= 1", "y")


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("a + b <= c*sqrt(a^2 + b^2)", sympy.sqrt(2)),
        ("x/(1 + x) <= c; x >= 0", 1),
        ("h - L*h^2/2 >= h/2; L > 0; 0 < h <= c/L", 1),
        ("sum(1/sqrt(t), t, 1, T) <= c*sqrt(T); integer T >= 1", 2),
    ],
)
def test_a_constant_is_exact_and_sharp(line, value):
    found = ask(best_constant, line, "c")
    assert (found.value, found.sharp, found.impossible) == (value, True, False)


def test_a_constant_that_is_only_the_end_of_one_range_is_not_sharp():
    found = ask(best_constant, "(c - 1)*(c - 3)*(c - 3.5) <= x^2", "c")
    assert (found.value is not None, found.sharp) == (True, found.value == sympy.Rational(7, 2))


def test_it_is_said_when_no_constant_exists():
    found = ask(best_constant, "log(x) <= c; x > 0", "c")
    assert (found.value, found.impossible, found.status) == (None, True, 1)


def test_latex_goes_in_and_comes_out(command):
    given = ["--given", r"\epsilon > 0, \delta > 0", "--latex", "--json"]
    found = command("solve", r"e^{-n\epsilon} \le \delta", "--for", "n", *given).json
    assert (found["verdict"], found["exact"]) == ("proved", True)
    assert command("prove", r"e^{-n\epsilon} \le \delta", "--given", found["condition"], *given).status == 0


def test_a_notebook_shows_where_an_optimum_is_attained():
    assert "attained at $x = 2$" in ask(derive, "inf(x + 4/x, x, x > 0)")._repr_markdown_()


def test_a_claim_may_use_the_librarys_definitions_unless_it_declares_their_names():
    assert prove("f(x) - f(y) <= L*norm(x - y)", ["f : vector -> real", "vector x, y", "lipschitz(f, L)"])
    assert prove("convex(x) = convex(x)", ["function convex"])
