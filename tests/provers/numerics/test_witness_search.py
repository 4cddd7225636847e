"""Witnesses: that they are found, that the kernel accepts them, and that they are simple."""

import pytest

from stabproof.checking.witnesses import plain, written
from stabproof.kernel.verdicts import judge, satisfies
from stabproof.provers.numerics.probe import looks_false
from stabproof.provers.numerics.review import second_opinion
from stabproof.provers.numerics.witnesses import plausible, refute, satisfy
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.syntax.claims import parse_claim


def read(line):
    claim, *given = line.split("; ")
    return parse_claim(claim, given)


def search(line):
    claim = read(line)
    context = new_context(map(assume, claim.facts), 10)
    witness, theorem = refute(claim, context, False) or refute(claim, context, True)
    verdict = judge(claim, theorem, witness)
    assert second_opinion(claim, verdict, witness)[0] == ""
    return verdict, {name: written(value) for name, value in plain(witness).items()}


@pytest.mark.parametrize(
    ("line", "witness"),
    [
        ("n^2 >= n; n >= 0", {"n": "1/2"}),
        ("exp(x) > 1 + x", {"x": "0"}),
        ("exp(x) <= 1 + x + x^2; x <= 1.8", {"x": "9/5"}),
        ("(x^2 - 2)^2 > 0; x > 0", {"x": "sqrt(2)"}),
        ("eta - L*eta^2/2 >= eta/2; L > 0; 0 < eta <= 2/L", {"L": "1", "eta": "2"}),
        ("sum(1, k, 1, n) = n; integer n", {"n": "-1"}),
        ("2^n >= n^10; integer n; n >= 58", {"n": "58"}),
        ("pi >= 355/113", {}),
        ("norm(u + v) <= norm(u); vector u, v", {"u": ["0"], "v": ["1"]}),
    ],
)
def test_witness_is_the_simplest(line, witness):
    assert search(line) == ("refuted", witness)


@pytest.mark.parametrize(
    "line",
    [
        "x^2 >= 10^(-50)*x; x >= 0",
        "cosh(x) <= exp(0.4999*x^2)",
        "log(log(x)) <= 5; x >= 3",
        "exp(-10000*(x - 0.7312)^2) <= 0.999; 0 <= x <= 1",
        "a/(b + c) + b/(a + c) + c/(a + b) >= 1.5001; a > 0; b > 0; c > 0",
        "t^2/(2*(v + b*t/3)) >= u; v > 0; b > 0; u > 0; t = sqrt(2*v*u) + b*u/3",
        "x + y + z <= 1.732; x^2 + y^2 + z^2 = 1",
        "inner(u, v)^2 = norm(u)^2*norm(v)^2; vector u, v",
        "norm(u + v) <= 1.41; vector u, v; norm(u) = 1; norm(v) = 1; inner(u, v) = 0",
        "KL(P, Q) >= 2.001*TV(P, Q)^2; distribution P, Q",
        "KL(P, P/2 + Q/2) + KL(Q, P/2 + Q/2) <= 0.69*triangular(P, Q); distribution P, Q",
        "integ(KL(k(x), l(x))*P(x), x) <= KL(P, Q); distribution P, Q on X; k, l : X -> distribution on Y",
        "E[X*Y] = E[X]*E[Y]; random X, Y",
        "Pr(X >= a) <= E[X]/(2*a); random X; a > 0; X >= 0",
        "sum(a(k + 1) - a(k), k, 1, n) = a(n) - a(1); sequence a; integer n; n >= 1",
        "f(x) - f(y) <= L*(x - y); function f; L > 0; forall s, t: abs(f(s) - f(t)) <= L*abs(s - t)",
        "sup(f(x), x, 0 <= x <= 1) + sup(g(x), x, 0 <= x <= 1) <= sup(f(x) + g(x), x, 0 <= x <= 1); function f, g",
        "sum(k*q^k, k, 1, oo) = 1/(1 - q)^2; 0 < q < 1",
        "integral(exp(-x^2/2), x, t, oo) >= exp(-t^2/2)/t; t > 0",
    ],
)
def test_false_claim_is_refuted(line):
    assert search(line)[0] == "refuted"


@pytest.mark.parametrize(
    ("line", "witness"),
    [
        ("x/x = 1; -1 <= x <= 1", {"x": "0"}),
        ("1/(x^2 - 2)^2 > 0; 1 <= x <= 2", {"x": "sqrt(2)"}),
        ("log(x)/(x - 1) > 0; x > 0", {"x": "1"}),
        ("sum(q^k, k, 0, oo) >= 1; 0 <= q <= 1", {"q": "1"}),
    ],
)
def test_pole_is_found(line, witness):
    assert search(line) == ("undefined", witness)


def test_true_claim_has_no_witness_and_is_plausible():
    claim, context = read("log(1 + x) <= x; x > -1"), new_context((), 0.3)
    assert refute(claim, context, False) is None and refute(claim, context, True) is None
    assert plausible(claim, context) is True


def test_claim_that_was_tested_nowhere_is_not_called_plausible():
    claim, context = read("x <= 1; x > 2; x < 1"), new_context()
    assert refute(claim, context, False) is None
    assert plausible(claim, context) is None


@pytest.mark.parametrize(
    "given", ["0 < mu < L; 1/L <= g <= (2*L - mu)/L^2", "distribution P, Q; TV(P, Q) > 0.9", "x^2 = 2", "x > 10^60"]
)
def test_hypotheses_are_satisfied(given):
    claim = read(f"1 <= 2; {given}")
    witness, theorem = satisfy(claim, new_context())
    assert satisfies(claim, theorem, witness)


def test_contradictory_hypotheses_are_not_satisfied():
    assert satisfy(read("n >= 5; integer n; 0 < n < 1"), new_context((), 1)) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("x^2 >= x; x > 0", True),
        ("KL(P, Q) <= TV(P, Q)^2; distribution P, Q", True),
        ("inner(u, v) >= 0; vector u, v", True),
        ("log(1 + x) <= x; x > -1", False),
        ("(x + 1/3)^2 = x^2 + 2*x/3 + 1/9", False),
        ("x >= 5; y < 0; y > 0", False),
        ("eta*L <= 1; L > 0; eta = 1/L", False),
        ("f(50) >= 0; function f; forall t: t > 49 and t < 51 implies f(t) >= 0", False),
    ],
)
def test_probe_objects_only_where_the_facts_hold(line, expected):
    claim = read(line)
    assert looks_false(claim.conclusion, claim.facts) is expected
