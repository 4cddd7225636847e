import pytest

from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.calculus.limits import limit
from stabproof.provers.context import Effort
from stabproof.provers.decide import decide
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim, parse_term
from stabproof.terms.build import eq
from stabproof.terms.tree import lam, var


def found(body, point, side, given=()):
    context = new_context(map(assume, parse_claim("0 = 0", given).facts), 30)
    theorem = limit(context, lam(var("x"), parse_term(body)), parse_term(point), side)
    return context, theorem and theorem.conclusion.args[2]


@pytest.mark.parametrize(
    ("body", "point", "side", "given", "value"),
    [
        ("x^2 + 1", "2", "left", [], "5"),
        ("(1 - cos(x))/x^2", "0", "right", [], "1/2"),
        ("x*log(x)", "0", "right", [], "0"),
        ("1/x", "0", "left", [], "-oo"),
        ("(1 + 1/x)^x", "oo", "left", [], "e"),
        ("x^3*exp(-a*x)", "oo", "left", ["a > 0"], "0"),
        ("sin(x)/x", "oo", "left", [], "0"),
        ("log(Gamma(x)) + log(x)", "0", "right", [], "0"),
    ],
)
def test_limit_has_its_value(body, point, side, given, value):
    context, result = found(body, point, side, given)
    assert result == parse_term(value) or context.prove(eq(result, parse_term(value)), Effort.STANDARD)


@pytest.mark.parametrize(("body", "point", "side"), [("sin(x)", "oo", "left"), ("sin(1/x)", "0", "right")])
def test_oscillation_has_no_limit(body, point, side):
    assert found(body, point, side)[1] is None


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        ("has_derivative(fun s: s*log(s), a, log(a) + 1)", ["a > 0"]),
        ("has_derivative(fun s: f(2*s), a, 2*g(2*a))", ["function f, g", "forall t: has_derivative(f, t, g(t))"]),
    ],
)
def test_derivative_is_proved(goal, given):
    claim = parse_claim(goal, given)
    assert judge(claim, decide(Task(claim, 30, refute=False, satisfy=False)).theorem) == Verdict.PROVED


def test_corner_has_no_derivative():
    assert decide(Task(parse_claim("has_derivative(fun s: abs(s), 0, 0)"), 1, refute=False)).theorem is None
