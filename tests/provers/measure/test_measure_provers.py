# ruff: noqa: E501
import pickle

import pytest

from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.decide import decide
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim

EXPECTATIONS = """
E[a*X + b*Y + c] = a*E[X] + b*E[Y] + c | random X, Y; E[abs(X)] < oo; E[abs(Y)] < oo
E[X + Y] = E[X] + E[Y] | random X, Y; X >= 0; Y >= 0
c*E[X] <= c*E[Y] | random X, Y; c >= 0; 0 <= X <= Y
E[X] <= L*E[D] | random X, D; L >= 0; D >= 0; X <= L*D; E[D] <= b
E[(X - E[X])^2] = E[X^2] - E[X]^2 | random X; E[X^2] < oo
E[sum(X(i), i, 1, n)] = sum(E[X(i)], i, 1, n) | random X : integer -> real; integer n; forall i: 0 <= X(i) <= 1
exp(E[X]) <= E[exp(X)] | random X; E[abs(X)] < oo
E[X]^2 <= E[X^2] | random X; E[abs(X)] < oo
abs(E[X]) <= E[abs(X)] | random X; E[abs(X)] < oo
E[log(X)] <= log(E[X]) | random X; 1 <= X <= 2
E[sqrt(X)] <= sqrt(E[X]) | random X; X >= 0
E[norm(v)] <= sqrt(E[norm(v)^2]) | random vector v
1/E[X] <= E[1/X] | random X; X > 0; E[X] < oo
max(E[X], E[Y]) <= E[max(X, Y)] | random X, Y; X >= 0; Y >= 0
B*E[sqrt(sum(X(i)^2, i, 1, n))] <= B*sqrt(sum(E[X(i)^2], i, 1, n)) | random X : integer -> real; integer n; B > 0; forall i in 1..n: E[X(i)^2] < oo
E[abs(X*Y)] <= E[X^2]^(1/2)*E[Y^2]^(1/2) | random X, Y; E[X^2] < oo; E[Y^2] < oo
Pr(X >= t) <= E[X]/t | random X; X >= 0; t > 0
Pr(abs(X - m) >= t) <= E[(X - m)^2]/t^2 | random X; t > 0
Pr(X >= t) <= exp(-s*t)*E[exp(s*X)] | random X; s > 0
Pr(X > a) <= Pr(X > b) | random X; b <= a
Pr(X > t) = Pr(exp(s*X) > exp(s*t)) | random X; s > 0
Pr(X > t) = 1 - Pr(X <= t) | random X
Pr(X + Y > 2*t) <= Pr(X > t) + Pr(Y > t) | random X, Y
Pr(abs(X) > t) <= Pr(X > t) + Pr(X < -t) | random X
Pr(exists j in 1..p: X(j) > t) <= sum(Pr(X(j) > t), j, 1, p) | random X : integer -> real; integer p
Pr(sup(X(j), j in 1..n) > t) <= sum(Pr(X(j) > t), j, 1, n) | random X : integer -> real; integer n
sup(inner(w, v), w, norm(w) <= B) = B*norm(v) | vector v; B >= 0
inf(exp(a^2*s^2/2 - a*t), a, a > 0) = exp(-t^2/(2*s^2)) | t > 0; s > 0
sup(a*t - a^2/2, a) = t^2/2 | real t
sup(f(x) + g(x), x in A) <= sup(f(x), x in A) + sup(g(x), x in A) | f, g : X -> real; set A of X; y : X; y in A
sup(c*f(x), x) = c*sup(f(x), x) | function f; c > 0
B*E[sup(abs(f(u)), u, norm(u) <= 1/2)] <= B*E[sup(abs(f(u)), u, norm(u) <= 1)] | random f : vector -> real; B > 0
E[sup(1/n*inner(w, v), w, norm(w) <= B)] = 1/n*E[sup(inner(w, v), w, norm(w) <= B)] | random vector v; B >= 0; n >= 1
sup(E[f(x)^2], real x) <= E[sup(f(x)^2, real x)] | random f : real -> real
integ(integ(f(x, y)^2, x), y) = integ(integ(f(x, y)^2, y), x) | f : X, Y -> real
integ(Normal(u)(x)*Normal(v)(x)/Normal(0)(x), x) = exp(inner(u, v)) | vector u, v
E[c] = c + E[X - X] | random X
integ(c, (x : points(1/2, 2))) = 5*c/2 | real c
"""

DIVERGENCES = """
KL(P, Q) <= log(1 + chi2(P, Q)) | distribution P, Q
hellinger2(P, Q) <= min(KL(P, Q), KL(Q, P)) | distribution P, Q
hellinger2(P, Q) <= 2 - 2*exp(-KL(P, Q)/2) | distribution P, Q
hellinger2(P, Q) = 0 | distribution P, Q; TV(P, Q) = 0
4*TV(P, Q)^2 <= chi2(P, Q) | distribution P, Q
TV(P, Q) < 1 | distribution P, Q
TV(P, Q)^2 <= (chi2(P, R) + chi2(Q, R))/2 | distribution P, Q, R
KL(P, Q) <= 1/(n - 1) | distribution P, Q; integer n >= 2; chi2(P, Q) <= 1/n
chi2(a*P + (1 - a)*Q, Q) = a^2*chi2(P, Q) | distribution P, Q; 0 <= a <= 1
KL(Normal(u), Normal(u + a*v)) <= a^2*L^2/2 | vector u, v; norm(v) <= L
triangular(Normal(u), Normal(v)) <= norm(u - v)^2/2 | vector u, v
integ(P(x)*KL(K(x), M(x)), x) >= 0 | distribution P on X; K, M : X -> distribution on Y
"""

# Each is false, or has no value, for some functions. Those on the first lines fail only where something is infinite.
UNSOUND = """
KL(P, Q) - KL(P, Q) = 0 | distribution P, Q
KL(P, Q) < KL(P, Q) + 1 | distribution P, Q
KL(P, Q) < oo | distribution P, Q
E[X] - E[X] = 0 | random X; X >= 0
E[X - Y] = E[X] - E[Y] | random X, Y; X >= 0; Y >= 0
E[X] = E[X] | random X
E[X] < E[X + 1] | random X; X >= 0
E[X] <= E[Y] | random X, Y; X >= 0; Y >= 0; E[X] + E[Z] <= E[Y] + E[Z]; random Z; Z >= 0
integ(integ(f(x, y), x), y) = integ(integ(f(x, y), y), x) | f : X, Y -> real; integ(integ(f(x, y), x), y) = 0; integ(integ(f(x, y), y), x) = c
sup(f(x), x) < oo | function f
integ(1, (x : X)) = 1 | real c
E[X*Y] = E[X]*E[Y] | random X, Y; 0 <= X <= 1; 0 <= Y <= 1
c*E[X] <= c*E[Y] | random X, Y; 0 <= X <= Y
Pr(X >= t) <= E[X]/t | random X; -1 <= X <= 1; t > 0
Pr(exists j in 0..p: X(j) > t) <= sum(Pr(X(j) > t), j, 1, p) | random X : integer -> real; integer p
E[sup(f(x)^2, real x)] <= sup(E[f(x)^2], real x) | random f : real -> real
sup(inner(w, v), w, norm(w) <= B) = B*norm(v) | vector v
KL(Q, P) <= chi2(P, Q) | distribution P, Q
"""


def claim_of(line):
    claim, _, given = line.rpartition(" | ")
    return parse_claim(claim, given.split("; "))


def proof_of(claim, seconds):
    return decide(Task(claim, seconds, refute=False, satisfy=False)).theorem


@pytest.mark.parametrize("line", EXPECTATIONS.strip().splitlines())
def test_a_law_of_expectations_or_suprema_is_proved(line):
    claim = claim_of(line)
    assert judge(claim, proof_of(claim, 30)) == Verdict.PROVED


@pytest.mark.parametrize("line", DIVERGENCES.strip().splitlines())
def test_a_claim_on_divergences_is_proved_as_a_worker_receives_it(line):
    claim = pickle.loads(pickle.dumps(claim_of(line)))
    assert judge(claim, proof_of(claim, 30)) == Verdict.PROVED


@pytest.mark.parametrize("line", UNSOUND.strip().splitlines())
def test_an_unsound_law_is_not_proved(line):
    assert proof_of(claim_of(line), 0.7) is None


def test_what_was_proved_of_an_integral_is_not_reused_without_its_hypotheses():
    for conclusion in ("E[X] >= 0", "E[X] < oo"):
        assert proof_of(claim_of(f"{conclusion} | random X; 0 <= X <= 1"), 30) is not None
        assert proof_of(claim_of(f"{conclusion} | random X"), 0.7) is None
