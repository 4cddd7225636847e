"""The provers for sums and series. A line is a claim, a bar, and its hypotheses."""

import pytest

from stabproof.checking.proofs.library import Library
from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.accumulation.sums.induction import by_induction_early
from stabproof.provers.context import Context
from stabproof.provers.decide import decide
from stabproof.provers.lemmas.unasked import likely_instances
from stabproof.provers.strategy import new_context
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim

CLOSED_FORMS = """
sum(k^3, k, 1, n) = (n*(n + 1)/2)^2 | integer n >= 0
(1 - q)*sum(q^k, k, 0, n - 1) = 1 - q^n | integer n >= 0
sum(k*2^(-k), k, 1, n) = 2 - (n + 2)/2^n | integer n >= 0
sum(1/(k*(k + 1)*(k + 2)), k, 1, oo) = 1/4
sum(k*q^k, k, 1, oo) = q/(1 - q)^2 | -1 < q < 1
sum(abs(a)^k*b^k, k, 0, oo) = 1/(1 - abs(a)*b) | b > 0; abs(a) < 1/b
sum(x^k/factorial(k), k, 2, oo) = exp(x) - 1 - x
sum(k^2*m^k/factorial(k), k, 0, oo) = (m + m^2)*exp(m) | m > 0
sum(binomial(n, k)*p^k*(1 - p)^(n - k), k, 0, n) = 1 | integer n >= 0; 0 <= p <= 1
sum(k*binomial(n, k), k, 0, n) = n*2^(n - 1) | integer n >= 1
sum(k, k, 3, n) = 0 | integer n <= 2
sum_ext(1/k, k, 1, oo) = oo
"""

EXPLICIT_BOUNDS = """
sum(1/t, t, 1, T) <= 1 + integral(1/x, x, 1, T) | integer T >= 1
sum(1/sqrt(t), t, 1, T) <= 1 + integral(1/sqrt(x), x, 1, T) | integer T >= 1
sum(1/(1 + mu*t)^2, t, 1, T) <= 1/mu | integer T >= 1; mu > 0
sum(log(k), k, 1, n) >= n*log(n) - n + 1 | integer n >= 1
sum(1/k^2, k, n + 1, oo) <= 1/n | integer n >= 1
sum(sum(1/t^2, s, 1, t), t, 1, T) <= 1 + log(T) | integer T >= 1
sum(exp(-c*t)/t, t, 1, oo) <= 1/(exp(c) - 1) | c > 0
sum(x^k/factorial(k), k, 2, oo) <= x^2/(2*(1 - x/3)) | 0 <= x < 3
sum(binomial(n, k), k, 0, d) <= (e*n/d)^d | integer d, n; 1 <= d <= n
binomial(n, k) >= (n/k)^k | integer k, n; 1 <= k <= n
4^n < n*binomial(2*n, n) | integer n >= 4
factorial(n + 2) = (n + 2)*(n + 1)*factorial(n) | integer n >= 0
binomial(2*n, n) <= 4^n/sqrt(3*n + 1) | integer n >= 0
"""

SEQUENCES = """
sum(2*a(t) - b(t), t, 1, T) = 2*sum(a(t), t, 1, T) - sum(b(t), t, 1, T) | sequence a, b; integer T
sum(a(t + 1), t, 0, T - 1) = sum(a(t), t, 1, T) | sequence a; integer T
sum(a(T - t), t, 0, T) = sum(a(t), t, 0, T) | sequence a; integer T
sum(d(t) - d(t + 1), t, 0, T - 1) <= d(0) | sequence d; integer T >= 0; d(T) >= 0
sum(a(t), t, 1, T)/T <= (d(0) - d(T))/T | sequence a, d; integer T >= 1; forall t in 1..T: a(t) <= d(t - 1) - d(t)
a(n) <= 2^n | sequence a; integer n >= 0; a(0) = 1; forall integer k >= 0: a(k + 1) <= 2*a(k)
c <= sum(a(t), t, 1, T)/T | sequence a; integer T >= 1; forall t in 1..T: c <= a(t)
a(j) <= sum(a(t), t, 1, T) | sequence a; integer j, T; j in 1..T; forall t in 1..T: a(t) >= 0
sum(sum(a(s), s, 1, t), t, 1, T) = sum((T - s + 1)*a(s), s, 1, T) | sequence a; integer T >= 1
sum(w(i)*a(i), i, 1, 9) > 0 | sequence w, a; sum(w(i), i, 1, 9) = 1; forall i in 1..9: w(i) >= 0 and a(i) > 0
sum(a(i), i, 1, n)^2 <= n*sum(a(i)^2, i, 1, n) | sequence a; integer n >= 1
norm(sum(v(i), i, 1, n)) <= n*L | v : integer -> vector; integer n >= 0; forall i in 1..n: norm(v(i)) <= L
sum_ext(a(k)^2, k, 0, oo) + sum_ext(b(k)^2, k, 0, oo) >= sum_ext((a(k) + b(k))^2, k, 0, oo)/2 | sequence a, b
"""

# Each is a true claim from above, less the hypothesis that makes it so.
FALSE = """
sum(1, k, 1, n) = n | integer n
sum(q^k, k, 0, oo) = 1/(1 - q) | q != 1
sum(q^k, k, 0, n) <= 1/(1 - q) | integer n >= 0; -1 < q < 1
sum(1/t, t, 1, T) <= log(T) | integer T >= 1
sum(d(t) - d(t + 1), t, 0, T - 1) = d(0) - d(T) | sequence d; integer T
sum(a(t), t, 1, T)/T <= sum(b(t), t, 1, T)/T | sequence a, b; integer T >= 2; forall t in 2..T: a(t) <= b(t)
sum(w(i)*a(i), i, 1, n) > 0 | sequence w, a; integer n; sum(w(i), i, 1, n) = 1; forall i in 1..n: a(i) > 0
sum(binomial(n, k), k, 0, d) <= (e*n/d)^d | integer d, n; d >= 1; n >= 1
sum(binomial(n, k), k, 1, n) = 2^n | integer n >= 0
sum_ext(a(k), k, 0, oo) < 2*sum_ext(a(k), k, 0, oo) | sequence a; forall integer k >= 0: a(k) > 0
"""


def claim_of(line):
    claim, _, given = line.partition(" | ")
    return parse_claim(claim, given.split("; ") if given else [])


def proof_of(claim, seconds):
    return decide(Task(claim, seconds, library=Library.bundled(), refute=False, satisfy=False)).theorem


@pytest.mark.parametrize(
    "line", "\n".join(each.strip() for each in (CLOSED_FORMS, EXPLICIT_BOUNDS, SEQUENCES)).splitlines()
)
def test_it_is_proved(line):
    claim = claim_of(line)
    theorem = proof_of(claim, 30)
    assert theorem is not None
    assert theorem.conclusion == claim.target
    assert theorem.hypotheses <= set(claim.facts)


@pytest.mark.parametrize("line", FALSE.strip().splitlines())
def test_a_false_claim_is_not_proved_even_with_no_samples_to_warn_the_provers(line, monkeypatch):
    monkeypatch.setattr(Context, "hopeless", lambda *_: False)
    assert proof_of(claim_of(line), 0.4) is None


@pytest.mark.parametrize("series", ["sum(1/k, k, 1, oo)", "sum((-1)^k, k, 0, oo)"])
def test_a_divergent_series_is_undefined(series):
    claim = claim_of(f"{series} <= 5")
    attempt = decide(Task(claim, 30))
    assert judge(claim, attempt.theorem, attempt.witness) == Verdict.UNDEFINED


def test_a_bound_from_the_library_names_its_lemma_which_a_narrower_library_lacks():
    claim = claim_of("sum(binomial(n, k), k, 0, d) <= (n + 1)^d | integer d, n; 0 <= d <= n")
    assert {lemma.name for lemma in proof_of(claim, 30).lemmas} == {"binomial_sum_polynomial"}
    assert Library.bundled().only([]).get("binomial_sum_polynomial") is None


@pytest.mark.parametrize(("base", "holds"), [(4, True), (3, False)])
def test_two_products_are_compared_by_the_ratios_of_successive_values(base, holds):
    claim = claim_of(f"binomial(2*n, n) <= {base}^n | integer n >= 0")
    assert (by_induction_early(claim.conclusion, new_context().assuming(*claim.facts)) is not None) == holds


def test_a_recurrence_is_not_unrolled_unasked():
    claim = claim_of("binomial(n, k) <= n^k | integer k, n; 1 <= k <= n")
    context = new_context(library=Library.bundled()).assuming(*claim.facts)
    offered = {lemma.name for each in likely_instances(claim.conclusion, context) for lemma in each.lemmas}
    assert ("binomial_upper" in offered, "pascal" in offered) == (True, False)
