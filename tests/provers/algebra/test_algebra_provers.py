import pytest

from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.algebra.laws import _LAWS, _general
from stabproof.provers.decide import NO_POINT, decide
from stabproof.provers.task import Citation, Task
from stabproof.syntax.claims import parse_claim, parse_term

TRUE = """
(x^2 - 1)/(x - 1) = x + 1 | x > 1
A/eta + B*eta^2 <= 2*A^(2/3)*B^(1/3) | A > 0; B > 0; eta = (A/B)^(1/3)
T^a*T^(1 - a) = T | T > 0
log(N)/eta + eta*T/8 = sqrt(T*log(N)/2) | N > 1; T > 0; eta = sqrt(8*log(N)/T)
sqrt(2*log(2/d)/n) <= sqrt(2*log(4/d)/n) | 0 < d < 1; n >= 1
(1 - q)^(t + 1) + q*(1 - q)^t = (1 - q)^t | integer t >= 0; 0 <= q <= 1
(1 - eta*mu)^T <= 1 | integer T >= 0; mu > 0; 0 < eta <= 1/mu
floor(n/2) + ceil(n/2) = n | integer n
norm(u + v + w)^2 <= 3*(norm(u)^2 + norm(v)^2 + norm(w)^2) | vector u, v, w
norm((w - a*g) - (v - a*h)) <= norm(w - v) + 2*a*L | vector w, v, g, h; a >= 0; norm(g) <= L; norm(h) <= L
inner(g - h, x - y) <= L*norm(x - y)^2 | vector g, h, x, y; norm(g - h) <= L*norm(x - y)
norm(p - q) <= norm(x - y) | vector x, y, p, q; inner(x - p, q - p) <= 0; inner(y - q, p - q) <= 0
inner(u, v)^2 + inner(u, w)^2 <= norm(u)^2 | vector u, v, w; norm(v) = 1; norm(w) = 1; inner(v, w) = 0
f(x) + f(2*x) <= 3*x | function f; forall t: f(t) <= t
C >= 0 | function f; forall t: abs(f(t)) <= C
a(i) = a(j) | sequence a; integer i, j; i <= j; j < i + 1
A/s + B*s^2 <= A*L + 2*B^(1/3)*A^(2/3) | A > 0; B > 0; L > 0; s = min(1/L, (A/B)^(1/3))
n^(-a)*d^b <= eps | eps > 0; a > 0; d >= 1; n >= (d^b/eps)^(1/a)
norm(x + y)^2 <= 4 - eps^2 | vector x, y; norm(x) <= 1; norm(y) <= 1; norm(x - y) >= eps; eps >= 0
abs(erf(norm(x)) + tanh(u) + sin(u*v)) < 3 | vector x
Normal(a)(x) = exp(-norm(x - a)^2/2)/(2*pi) | vector a, x; dim = 2
v in A | vector u, v; set A; u in A; u = v
(-1)^n + (-1)^(n + 1) = 0 | integer n
floor(x) + floor(x + 1/2) = floor(2*x) | real x
limit_right(fun s: sin(s)/s, 0, 1) and limit_left(fun s: 1/s, oo, 0) and limit_right(fun s: 1/s, -oo, 0) | real x
x/(KL(P, Q) + 1) <= x | distribution P, Q; x >= 0
norm((if z > 0 then 1 else -1)*basis(1)) <= 1 | real z
forall (w : points(1/2, 1/2)): abs(index(w) - 1/2) <= 1/2 | x > 0
abs(inner(basis(1), v) - inner(basis(1), w)) <= norm(v - w) | vector v, w
exists t: t > x and f(t) >= 0 | function f; f(x + 1) >= 0
sqrt(sup(f(t), t)) <= 2*c | function f; c >= 0; 0 <= sup(f(t), t) <= 4*c^2
"""


def claim_of(line):
    claim, _, given = line.rpartition(" | ")
    return parse_claim(claim, given.split("; "))


@pytest.mark.parametrize("line", TRUE.strip().splitlines())
def test_it_is_proved(line):
    claim = claim_of(line)
    assert judge(claim, decide(Task(claim, 30, refute=False, satisfy=False)).theorem) == Verdict.PROVED


@pytest.mark.parametrize("name", _LAWS)
def test_each_law_follows_from_the_axioms(name):
    assert not _general(name).hypotheses


def test_contradictory_hypotheses_make_a_claim_vacuous():
    claim = claim_of("x^2 >= 0 | x*y > 1; x > 0; y < 0")
    assert judge(claim, decide(Task(claim)).theorem) == Verdict.VACUOUS


def test_hypotheses_that_can_hold_bring_no_warning():
    assert NO_POINT not in decide(Task(claim_of("x > 0 | x > 1"))).warnings


TANGENT = parse_claim("log(1 + x) <= x", ["x > -1"]).statement


def citing(line, *values):
    claim = claim_of(line)
    return claim, decide(Task(claim, 20, (Citation("tangent", TANGENT, values=values),), refute=False))


@pytest.mark.parametrize(
    "line",
    [
        "log(y) <= y - 1 | y > 0",
        "3*log(1 + a*b) + log(2 + a) <= 3*a*b + a + 1 | a > 0; b > 0",
        "sum(log(1 + 1/k), k, 1, n) <= sum(1/k, k, 1, n) | integer n",
    ],
)
def test_a_cited_lemma_is_matched_up_to_algebra(line):
    claim, attempt = citing(line)
    assert judge(claim, attempt.theorem) == Verdict.PROVED
    assert "tangent" in {lemma.name for lemma in attempt.theorem.lemmas}


def test_a_hypothesis_that_does_not_follow_is_named():
    _, attempt = citing("log(1 + y) <= y | y > -2", ("x", parse_term("y", [])))
    assert attempt.theorem is None
    assert "y > -1" in attempt.blocked or "1 + y" in attempt.blocked


def test_a_step_that_does_not_need_its_citation_is_proved_without_it_and_with_a_note():
    claim, attempt = citing("x^2 + 1 >= x | x > 0")
    assert (judge(claim, attempt.theorem), attempt.theorem.lemmas) == (Verdict.PROVED, frozenset())
    assert attempt.warnings == ("the step holds without `tangent`",)


@pytest.mark.parametrize(
    ("conclusion", "statement", "verdict"), [("0 <= y^2", "0 <= x^2", "proved"), ("y <= y^2", "x <= x^2", "refuted")]
)
def test_the_missing_hypothesis_is_named_whether_the_step_is_true_or_false(conclusion, statement, verdict):
    claim, cited = parse_claim(conclusion, []), Citation("large", parse_claim(statement, ["x >= 1"]).statement)
    attempt = decide(Task(claim, 2, (cited,)))
    assert judge(claim, attempt.theorem, attempt.witness) == verdict
    assert "needs y >= 1" in attempt.blocked + "".join(attempt.warnings)


def test_a_limit_needs_the_function_on_its_own_side():
    assert decide(Task(parse_claim("limit_left(fun s: 0*sqrt(s), 0, 0)", []), 0.5, refute=False)).theorem is None
