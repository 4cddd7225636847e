"""The provers for integrals over an interval. A line is a claim, a bar, and its hypotheses."""

import pytest

from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.context import Context
from stabproof.provers.decide import decide
from stabproof.provers.steps import looks_false
from stabproof.provers.strategy import new_context
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim

TRUE = """
integral(exp(-a*x^2 + b*x), x, -oo, oo) = sqrt(pi/a)*exp(b^2/(4*a)) | a > 0
integral(abs(x)^p*exp(-x^2/2), x, -oo, oo) = 2^((p + 1)/2)*Gamma((p + 1)/2) | p > 0
integral(x^(2*k)*exp(-x^2), x, -oo, oo) = Gamma(k + 1/2) | integer k >= 0
integral(min(1, n*exp(-t)), t, 0, oo) = 1 + log(n) | n >= 1
integral(x^2, x, a, b) = (b^3 - a^3)/3
integral(log(1/x), x, 0, d) = d*(1 + log(1/d)) | d > 0
integral(1/(x*(x + 1)^2), x, 1, oo) = log(2) - 1/2
integral(1/(1 + exp(x)), x, 0, oo) = log(2)
integral(1/sqrt(x*(1 - x)), x, 0, 1) = pi
integral(sqrt(log(D/x)), x, 0, D) = D*sqrt(pi)/2 | D > 0
integral(exp(-x^2/2), x, t, oo) <= exp(-t^2/2)/t | t > 0
integral(exp(x^2), x, 0, t) <= t*exp(t^2) | t >= 0
integral(f(x), x, 0, 2) <= integral(f(x), x, 0, 1) + 1 | function f; integral(f(x), x, 0, 2) < oo; forall x: f(x) <= 1
integral_ext(f(x), x, 0, oo) <= 2*integral_ext(g(x), x, 0, oo) | function f, g; forall x: 0 <= f(x) <= 2*g(x)
integral_ext(1/x, x, 0, 1) = oo
"""

FALSE = """
integral(1/x^2, x, -1, 1) = -2
integral(x, x, -oo, oo) = 0
integral(exp(-a*x), x, 0, oo) = 1/a | a != 0
integral(abs(x), x, a, 1) = (1 - a^2)/2
integral(x^2, x, 0, t) >= 0
integral(x^k*exp(-x^2), x, -oo, oo) = Gamma((k + 1)/2) | integer k >= 0
integral(sqrt(log(D/x)), x, 0, D) = sqrt(pi)/2 | D > 0
integral(f(x), x, 0, 1) <= 1 | function f; forall x: f(x) <= 1
"""


def claim_of(line):
    claim, _, given = line.partition(" | ")
    return parse_claim(claim, given.split("; ") if given else [])


@pytest.mark.parametrize("line", TRUE.strip().splitlines())
def test_it_is_proved(line):
    claim = claim_of(line)
    assert judge(claim, decide(Task(claim, 30, refute=False, satisfy=False)).theorem) == Verdict.PROVED


@pytest.mark.parametrize("line", FALSE.strip().splitlines())
def test_a_false_claim_is_not_proved_even_with_no_samples_to_warn_the_provers(line, monkeypatch):
    monkeypatch.setattr(Context, "hopeless", lambda *_: False)
    assert decide(Task(claim_of(line), 0.4, refute=False, satisfy=False)).theorem is None


@pytest.mark.parametrize("integral", ["1/x, x, 0, 1", "1/(x - 1/3)^2, x, 0, 1", "x, x, -oo, oo"])
def test_a_divergent_integral_is_undefined(integral):
    claim = claim_of(f"integral({integral}) <= 5")
    attempt = decide(Task(claim, 30))
    assert judge(claim, attempt.theorem, attempt.witness) == Verdict.UNDEFINED


def test_a_false_majorant_is_seen_to_be_so_beside_a_quantified_fact():
    claim = parse_claim("sqrt(log(D/x)) <= 1", ["0 < x < D", "forall y > 0: y < D implies log(D/y) >= 0"])
    assert looks_false(claim.conclusion, new_context().assuming(*claim.facts))
