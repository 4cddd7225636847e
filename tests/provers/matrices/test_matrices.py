"""Identities and bounds on matrices, by the provers alone: the library's own proofs are checked elsewhere."""

import pytest

from stabproof.checking.proofs.library import Library
from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.decide import decide
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim


def _attempt(line, **options):
    given, text = line.split("|-")
    claim = parse_claim(text, [each for each in given.split(";") if each.strip()])
    return claim, decide(Task(claim, library=Library.bundled(), refute=False, satisfy=False, **options))


@pytest.mark.parametrize(
    "line",
    [
        "matrix A, B; det(A) != 0; det(B) != 0 |- (A*B)^-1 = B^-1*A^-1",
        "matrix(d,d) A; matrix(d,k) U; pd(A) |- (A + U*U^T)^-1 = A^-1 - A^-1*U*(I + U^T*A^-1*U)^-1*U^T*A^-1",
        "matrix(n,d) X; lambda > 0 |- (X^T*X + lambda*I)^-1*X^T = X^T*(X*X^T + lambda*I)^-1",
        "matrix P, Q; det(I - g*P) != 0; det(I - g*Q) != 0"
        " |- (I - g*P)^-1 - (I - g*Q)^-1 = g*(I - g*P)^-1*(P - Q)*(I - g*Q)^-1",
        "matrix A, B |- operator_norm(A*B) <= operator_norm(A)*operator_norm(B)",
        "matrix A, B; symmetric(A); symmetric(B) |- lambda_min(A + B) >= lambda_min(A) + lambda_min(B)",
        "matrix V; pd(V); vector x, y |- inner(x, y) <= weighted_norm(x, V^-1)*weighted_norm(y, V)",
        "matrix V; pd(V); vector x |- norm(V^(-1/2)*x)^2 = x^T*V^-1*x",
        "matrix V; pd(V); vector x |- det(V + x*x^T) = det(V)*(1 + weighted_norm(x, V^-1)^2)",
        "matrix P; P*P = P; symmetric(P); vector x |- norm(P*x) <= norm(x)",
        "matrix(n,d) X; det(X^T*X) != 0 |- trace(X*(X^T*X)^-1*X^T) = d",
        "matrix(n,d) X |- det(I + X^T*X) = det(I + X*X^T)",
        "x : integer -> vector; integer N >= 1; vector v"
        " |- v^T*sum(outer(x(t), x(t)), t, 1, N)*v = sum(inner(x(t), v)^2, t, 1, N)",
        "matrix A; psd(A) |- lambda_max(A) <= trace(A)",
        "matrix V; lambda > 0; V >= lambda*I; vector x |- weighted_norm(x, V^-1) <= norm(x)/sqrt(lambda)",
        "matrix A; vector u, v |- abs(u^T*A*v) <= operator_norm(A)*norm(u)*norm(v)",
        "matrix H; 0 < mu <= L; mu*I <= H <= L*I; vector v |- norm((I - H/L)*v) <= (1 - mu/L)*norm(v)",
        "|- det([[1, x], [x, 1]]) = 1 - x^2",
        "|- [[1, 2], [3, 4]]^-1 = [[-2, 1], [3/2, -1/2]] and pd([[2, 1], [1, 2]])",
        "matrix A, S; random vector x; E[x*x^T] = S |- E[x^T*A*x] = trace(A*S)",
        "matrix A; integer k >= 0 |- A^(k + 1) = A*A^k",
    ],
)
def test_a_textbook_fact_is_proved(line):
    claim, attempt = _attempt(line)
    assert attempt.theorem and judge(claim, attempt.theorem) == Verdict.PROVED, attempt.blocked


@pytest.mark.parametrize(
    "line",
    [
        "matrix A, B; det(A) != 0; det(B) != 0 |- (A*B)^-1 = A^-1*B^-1",
        "matrix A; psd(A) |- A*A^-1 = I",
        "matrix(n, d) X; det(X^T*X) != 0 |- trace(X*(X^T*X)^-1*X^T) = n",
    ],
)
def test_a_near_miss_is_not_proved(line):
    assert _attempt(line, seconds=0.4)[1].theorem is None
