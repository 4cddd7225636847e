"""Which variables an operator binds, and what its body may take for constant."""

import pytest

from stabproof.documents.notation import text
from stabproof.terms.sorts import SPACE
from stabproof.terms.substitution import subterms


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\max_{i \in [n], j \in [m]} a_{ij}", "max_{i: 1 <= i <= n} max_{j: 1 <= j <= m} a_{i,j}"),
        (r"\max_{1 \le i < j \le n} a_{ij}", "max_{j: 1 <= j <= n} max_{i: 1 <= i < j} a_{i,j}"),
        (r"\sup_{x \in K, y \in L: x < y} f(x, y)", "sup_{x ∈ K} sup_{y ∈ L, x < y} f(x, y)"),
        (r"\sum_{i \in S, j \in T} a_{ij}", "∑_{i ∈ S} ∑_{j ∈ T} a_{i,j}"),
        (r"\sum_{(s, a)} r(s, a)", "∑_s ∑_a r(s, a)"),
        (r"\sum_{(i, j) \in E} a_i a_j", "∑_i ∑_{j: (i, j) ∈ E} a_i*a_j"),
        (
            r"\sum_{i \ne j} a_i a_j + \sum_{i=1}^n a_i",
            "∑_{j=1}^n ∑_{i=1}^n (a_i*a_j if i != j, else 0) + ∑_{i=1}^n a_i",
        ),
        (r"a_j + \sum_{i \ne j} a_i + \sum_{i=1}^n a_i", "a_j + ∑_{i=1}^n (a_i if i != j, else 0) + ∑_{i=1}^n a_i"),
        (r"\Pr(X_t \le b, \ \forall t \in [T])", "ℙ(∀t, 1 <= t <= T: X_t <= b)"),
        (r"\Pr(X_t \le b \text{ for all } t \ge 1)", "ℙ(∀t, t >= 1: X_t <= b)"),
        (r"\Pr(\exists t \ge 1 \text{ such that } X_t > b)", "ℙ(∃t: t >= 1 and X_t > b)"),
        (r"\Pr(\exists x \in K, y \in L: f(x, y) > Z)", "ℙ(∃x: x ∈ K and (∃y: y ∈ L and f(x, y) > Z))"),
        (r"\int_{\mathbb{R}} e^{-x^2} dx", "∫_{-∞}^∞ exp(-x^2) dx"),
        (r"\int_A g(x_1, x_2) dx_1 dx_2", "∫_A ∫ g(x_1, x_2) dx_1 dx_2"),
        (r"(f - g)(x)", "f(x) - g(x)"),
        (r"b^n + a b^{n-1} + \cdots + a^n", "b^n + a*b^(n - 1) + … + a^n"),
        (r"\langle A, B \rangle_F", "tr(A^⊤*B)"),
        (r"\langle f, g \rangle_{\mathcal{H}} - \|f\|_{\mathcal{H}}", "⟨[ℋ]^{1/2}*f, [ℋ]^{1/2}*g⟩ - ‖[ℋ]^{1/2}*f‖"),
    ],
)
def test_it_is_read_as_it_is_meant(typed, meant, last_step):
    assert text(last_step(rf"\[ {typed} \le 1 \]")[1].goal().term) == f"{meant} <= 1"


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (r"\mathbb{E}_\sigma[\sigma X] = \sigma \mathbb{E}_\sigma[X]", "sigma"),
        (r"\mathbb{E}_{(u, v) \sim P}[u v] \le 1", "v"),
        (r"\int p \, q \le 1", "p"),
        (r"\int p \, f \, d\mu \le 1", "p"),
    ],
)
def test_what_is_averaged_over_is_no_constant(typed, name, last_step):
    free = last_step(rf"\[ {typed} \]")[1].goal().term.free
    assert {each.sort.kind for each in free if each.data.partition("¦")[0] == name} == {"function"}


def test_the_letter_of_a_member_of_a_class_does_not_matter(last_step):
    goal = last_step(r"\[ \sup_{f \in \mathcal{F}} f(x) \le \sup_{g \in \mathcal{F}} g(x) \]")[1].goal()
    assert goal.term.args[0] == goal.term.args[1]


def test_what_is_said_of_a_class_is_not_said_of_all_functions(last_step):
    source = r"Let $|f(x)| \le 1$ for all $f \in \mathcal{F}$, and $g \in \mathcal{F}$. \[ g(x) \le 1 \]"
    step, reader = last_step(source)
    (general,) = [reader.fact(held.fact).term for held in step.context.facts if held.fact.variables]
    assert reader.goal().opaque <= general.free and text(general) == "∀f, f ∈ ℱ: |f(x)| <= 1"


@pytest.mark.parametrize("typed", [r"\int \min(p, q)", r"\int |p(x) - q(x)| \, dx"])
def test_an_integral_of_densities_is_on_the_space_of_their_divergence(typed, last_step):
    goal = last_step(rf"Let $p, q$ be distributions. \[ {typed} \le \mathrm{{TV}}(p, q) \]")[1].goal()
    assert [part.args[0].data for part in subterms(goal.term) if part.op == "integ"] == [SPACE]


def test_a_bound_between_two_expectations_does_not_define_one(last_step):
    step, reader = last_step(r"\[ \mathbb{E}_t[X] \le \mathbb{E}[X \mid Y] \]")
    left, right = step.formula.args
    assert reader.value(left).term != reader.value(right).term
