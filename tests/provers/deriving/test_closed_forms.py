"""`derive`, through the public function: each value is proved, and is written as a person would write it."""

import pytest

from stabproof import Verdict, derive, prove
from stabproof.terms.printing import to_text

RADIAL = "1/(2*pi)*integral((exp(-max(r - 2*R, 0)^2/2) - exp(-(r + 2*R)^2/2))^2/exp(-r^2/2)*2*pi*r, r, 0, oo)"
EQUATION_3 = (
    "2*sqrt(2*pi)*R*exp(4*R^2)*(erf(sqrt(2)*R) + erf(2*sqrt(2)*R)) + 2*exp(2*R^2) - 1 + exp(-4*R^2)"
    " - (exp(-2*R^2) - exp(-6*R^2))/(2*R^2)"
)


@pytest.mark.parametrize(
    ("expression", "given", "value"),
    [
        ("sum(k^2, k, 1, n)", ["integer n >= 0"], "n*(n + 1)*(2*n + 1)/6"),
        ("sum(q^k, k, 0, n)", ["integer n >= 0"], "if q != 1 then (q^(n + 1) - 1)/(q - 1) else n + 1"),
        ("sum(k*q^k, k, 1, oo)", ["0 < q < 1"], "q/(1 - q)^2"),
        ("sum(a(t + 1) - a(t), t, 0, T - 1)", ["sequence a", "integer T >= 0"], "a(T) - a(0)"),
        ("sum(binomial(n, k)*x^k, k, 0, n)", ["integer n >= 0"], "(x + 1)^n"),
        ("integral(x^2*exp(-x^2/(2*s^2)), x, -oo, oo)", ["s > 0"], "sqrt(2*pi)*s^3"),
        ("integral(x*log(x), x, 0, 1)", [], "-1/4"),
        ("KL(Normal(u), Normal(v))", ["vector u, v"], "norm(u - v)^2/2"),
        ("chi2(Normal(u), Normal(v))", ["vector u, v"], "exp(norm(u - v)^2) - 1"),
        ("hellinger2(Normal(u), Normal(v))", ["vector u, v"], "2 - 2*exp(-norm(u - v)^2/8)"),
    ],
)
def test_the_closed_form_is_found(expression, given, value):
    found = derive(expression, given, timeout=30)
    assert found.verdict == Verdict.PROVED
    assert to_text(found.term) == value


def test_the_radial_integral_gives_the_right_equation_3():
    found = derive(RADIAL, ["R > 0"], timeout=30)
    assert found.verdict == Verdict.PROVED
    assert prove(f"{to_text(found.term)} = {EQUATION_3}", ["R > 0"]).verdict == Verdict.PROVED


@pytest.mark.parametrize(
    ("expression", "given", "verdict"),
    [
        ("sum(1/k, k, 1, n)", ["integer n >= 1"], Verdict.UNKNOWN),
        ("sum(1/k, k, 1, oo)", [], Verdict.UNDEFINED),
        ("integral(exp(-a*x), x, 0, oo)", [], Verdict.UNDEFINED),
        ("sum(k, k, 1, n)", ["integer n", "0 < n < 1"], Verdict.VACUOUS),
    ],
)
def test_there_is_no_value_without_a_proof(expression, given, verdict):
    found = derive(expression, given, timeout=30)
    assert (found.verdict, found.term) == (verdict, None)
