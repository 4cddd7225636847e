"""Each method of the search, on a claim that calls for it, with the other provers left out."""

import pytest

from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.calculus.inequalities import by_calculus
from stabproof.provers.calculus.trigonometry import by_angles
from stabproof.provers.decide import decide
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim

TRUE = {
    "equality at an end": "log(1 + x) >= x - x^2/2; x >= 0",
    "equality inside": "x/(1 + x) <= log(1 + x); x > -1",
    "equality at infinity": "erfc(x) <= exp(-x^2)/(x*sqrt(pi)); x > 0",
    "equality at an open end": "-x*log(x) <= sqrt(x)*(1 - x); 0 < x <= 1",
    "equality at a point found numerically": "log(T)^2 <= 4*T/exp(2); T >= 1",
    "a strict inequality": "log(x) + 1/(x + 1) < log(x + 1); x > 0",
    "a margin on an unbounded range": "abs((1 + erf(x/sqrt(2)))/2 - 1/(1 + exp(-1.702*x))) <= 0.01",
    "a minimum that is tight at an end": "x - log(1 + x) >= (1 - log(2))*min(x, x^2); x >= 0",
    "Stirling's bounds": "Gamma(x + 1) >= sqrt(2*pi*x)*(x/e)^x; x > 0",
    "polygamma on an unbounded range": "log(Gamma(x)) <= x*log(x); x >= 1",
    "Gamma near its pole": "Gamma(x) <= 1/x; 0 < x <= 1",
    "concavity": "Gamma(x + s) <= x^s*Gamma(x); x > 0; 0 <= s <= 1",
    "a split where two variables meet": "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2; 0<p<1; 0<q<1",
    "homogeneity": "sqrt(a*b) <= (a - b)/(log(a) - log(b)); a > b; b > 0",
    "a logarithm as a variable": "t*gamma^t <= 1/(e*log(1/gamma)); 0 < gamma < 1; t >= 0",
    "cancelling by a fact": "x <= 2*a*log(2*a) + 2*b; a >= 1; b >= 0; x > 0; x <= a*log(x) + b",
    "weighted means": "a*b <= a^p/p + b^q/q; a >= 0; b >= 0; p > 1; 1/p + 1/q = 1",
    "means with the shares of a sum": "(x + y)^p <= t^(1 - p)*x^p + (1 - t)^(1 - p)*y^p; x > 0; y > 0; 0<t<1; p >= 1",
    "exponentials of both sides": "p*x - p*log(p) - (1 - p)*log(1 - p) <= log(exp(x) + 1); 0 < p < 1",
    "squares of both sides": "tanh(x) <= sqrt(1 - exp(-x^2)); x >= 0",
    "mirrored cases": "abs(1/(1 + exp(-x)) - 1/(1 + exp(-y))) <= abs(x - y)/4",
    "a corner of the region": "(1 - x*y)^n <= 1 - x + exp(-y*n); 0 <= x <= 1; 0 <= y <= 1; n > 0",
    "an integer whose first values stand apart": "n^2 <= 2^n; integer n; n >= 4",
    "a norm as a variable": "log(1 + norm(u)^2) <= norm(u); vector u",
    "contraposition": "x <= 0.57; x*exp(x) <= 1",
    "inverting a bound": "abs(p - q) <= sqrt(c/2); c >= 0; 0<p<1; 0<q<1; p*log(p/q) + (1-p)*log((1-p)/(1-q)) <= c",
    "a ceiling": "(1 - 1/k)^t <= eps; k > 1; 0 < eps < 1; integer t; t = ceil(k*log(1/eps))",
    "one function at two places": "Gamma(x + a)^2 <= Gamma(x)*Gamma(x + 2*a); x > 0; a >= 0",
    "arctangents": "4*atan(1/5) - atan(1/239) = pi/4",
}
# Each is false only where the samples that steer the search are unlikely to fall, so the kernel must stop it.
FALSE = [
    "cosh(x) <= exp((1/2 - 10^(-30))*x^2)",
    "log(x) <= (1/e - 10^(-30))*x; x > 0",
    "log(x) <= x^(1/1000); x >= 10^10",
    "exp(x) > 1 + x",
    "log(T)^2 < 4*T/exp(2); T >= 1",
    "Gamma(x + s) < x^s*Gamma(x); x > 0; 0 <= s <= 1",
    "a*b + 10^(-30) <= a^p/p + b^q/q; a > 0; b > 0; p > 1; 1/p + 1/q = 1",
]


def attempt(prover, line, seconds):
    goal, *given = line.split("; ")
    claim = parse_claim(goal, given)
    proof = new_context(map(assume, claim.facts), 60).limited(
        seconds, lambda context: prover(claim.conclusion, context)
    )
    return proof is not None and proof.conclusion == claim.conclusion and proof.hypotheses <= set(claim.facts)


@pytest.mark.parametrize("line", TRUE.values(), ids=TRUE)
def test_true_claim_is_proved(line):
    assert attempt(by_calculus, line, 30)


@pytest.mark.parametrize("line", FALSE)
def test_claim_that_fails_in_a_sliver_is_not_proved(line):
    assert not attempt(by_calculus, line, 0.5)


@pytest.mark.parametrize(
    ("line", "is_true"),
    [
        ("cos(x)*cos(y) + sin(x)*sin(y) = cos(x - y)", True),
        ("1 - cos(x) = 2*sin(x/2)^2", True),
        ("cos(pi/5) = (1 + sqrt(5))/4", True),
        ("atan(sqrt(3)) = pi/3", True),
        ("cos(x)*cos(y) + sin(x)*sin(y) = cos(x + y)", False),
        ("cos(pi/5) = (1 - sqrt(5))/4", False),
    ],
)
def test_addition_formulas_prove_the_true_identities(line, is_true):
    assert attempt(by_angles, line, 30) == is_true


@pytest.mark.parametrize("goal", ["x = 1", "x^2 >= 0"])
def test_hypothesis_that_calculus_refutes_makes_a_claim_vacuous(goal):
    claim = parse_claim(goal, ["x*log(x) < -1"])
    assert judge(claim, decide(Task(claim, 30)).theorem) == Verdict.VACUOUS
