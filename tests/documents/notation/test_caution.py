"""What is not understood is never merged with something else, and what might make a false step true is a guess."""

import pytest

from stabproof.documents.notation import Unreadable, text
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import subterms


@pytest.mark.parametrize(
    "typed",
    [
        r"2 x^{(i,j)} \le 2 x_i^{(j)}",
        r"2 x^{(i)}_t \le 2 x^{(t)}_i",
        r"d x \le \mathrm{d} x",
        r"O(n) + 1 \le O(n) + 1",
        r"1 + (\dots) \le 1 + (\dots)",
        r"\mathbb{E}_{x \sim P}[f(x)] \le \mathbb{E}_{x \sim Q}[f(x)]",
        r"\mathbb{E}_P[X] \le \mathbb{E}_Q[X]",
        r"\int f \, d\mu \le \int f \, d\nu",
        r"\nabla_x f(x, y) = \nabla_y f(x, y)",
        r"2 \hat\nabla f(x) = 2 \nabla f(x)",
        r"\limsup_{n \to \infty} a_n \le \liminf_{n \to \infty} a_n",
        r"\|u\|_{L^2} \le \|u\|_{H^1}",
        r"\Pr(\eqref{a}) \le \Pr(\eqref{b})",
        r"\sum_{|k| \ge 1} a_k \le \sum_{k \ge 1} a_k",
        r"\sum_i a_i \le \sum_j a_j",
        r"2 M_{i_t j_t} = 2 M_{j_t i_t}",
    ],
)
def test_what_may_differ_is_two_terms(typed, last_step):
    left, right = last_step(rf"\[ {typed} \]")[1].goal().term.args
    assert left != right


@pytest.mark.parametrize(
    "typed",
    [r"a \otimes b", r"\lim_{n \to \infty} a_n", r"\int u \, d\mu", r"\mathcal{L} u", r"p(y \mid X = x)", "O(n)"],
)
def test_what_is_not_understood_is_marked(typed, last_step):
    goal = last_step(rf"\[ 1 + {typed} \le 2 \]")[1].goal()
    assert goal.opaque and goal.opaque <= goal.term.free


@pytest.mark.parametrize(
    ("source", "hidden"),
    [
        (r"Let $R = a_t$. Then \[ \sum_{t=1}^T R \le 1 \]", "R"),
        (r"For $x \sim P_i$, \[ \sum_{i=1}^n x \le 1 \]", "x"),
        (r"Let $x \in S_i$. Then \[ \sum_{i=1}^n x \le 1 \]", "x"),
        (r"Let $x$ be the loss of arm $i$. Then \[ \sum_{i=1}^n x \le 1 \]", "x"),
        (r"\[ \int_0^1 u \, dx \le 1 \]", "u"),
        (r"\[ \sup_{\theta} L \le 1 \]", "L"),
        (r"\[ \sum_{i=1}^n \partial_z a_i \le 1 \]", "∂"),
    ],
)
def test_a_term_changes_with_a_variable_that_it_does_not_show(source, hidden, last_step):
    (variable,) = [each for each in last_step(source)[1].goal().term.free if each.data.startswith(hidden)]
    assert variable.sort.kind == "function"


@pytest.mark.parametrize(
    "source",
    [
        r"Let $z \in \mathbb{C}$. Then \[ z^2 \ge 0 \]",
        r"Let $x \in \mathbb{R}^d$. Then \[ x^2 x = x^3 \]",
        r"Let $i = \sqrt{-1}$. Then \[ i^2 \ge 0 \]",
        r"Let $A, B \in \mathbb{S}^n$. Then \[ (A + B)(A - B) = A^2 - B^2 \]",
        r"Let $A, B$ be matrices. Then \[ e^{A + B} = e^A e^B \]",
        r"Let $\Sigma$ be given. Then \[ |\Sigma + \Lambda| \le |\Sigma| + |\Lambda| \]",
    ],
)
def test_a_reading_as_real_numbers_is_a_guess_where_they_may_be_none(source, last_step):
    assert "guess" in {granted.standing for granted in last_step(source)[1].goal().granted}


@pytest.mark.parametrize(
    "source",
    [
        r"Let $k > 0$. Then \[ k^2 + E_k \ge k + E_k \]",
        r"Let $0 < t < 1$ and $x_t = (1 - t) a + t b$. Then \[ x_t \le t \]",
        r"\[ \max_{0 \le k \le 1} k (1 - k) \le 0 \]",
        r"Let $K \subset \mathbb{R}$. Then \[ \sup_{k \in K} (k - k^2) \le 0 \]",
    ],
)
def test_a_letter_is_no_integer_for_its_name_alone(source, last_step):
    parts = list(subterms(last_step(source)[1].goal().term))
    sorts = [
        part.data if part.op == "lam" else part.sort for part in parts if part.op == "lam" or part.data in ("k", "t")
    ]
    assert set(sorts) == {REAL}


@pytest.mark.parametrize("typed", [f"f({', '.join('x' * 25)})", rf"\operatorname{{tr}}({'A B ' * 60})"])
def test_a_formula_past_a_limit_is_refused(typed, last_step):
    with pytest.raises(Unreadable, match="limit"):
        last_step(rf"\[ {typed} \le 1 \]")


def test_a_definition_from_a_random_variable_is_not_for_all_its_values(last_step):
    step, reader = last_step(r"Let $m(X) = \mathbb{E}[Y \mid X]$. Then \[ \mathbb{E}[m(X)] \le \mathbb{E}[Y] \]")
    assert [text(reader.fact(held.fact).term) for held in step.context.facts] == ["m(X) = 𝔼[Y ∣ X] almost surely"]


def test_a_partial_sum_of_weights_is_not_taken_for_the_whole(last_step):
    step, reader = last_step(r"Let $p$ be a distribution on $[n]$ and $m < n$. Then \[ \sum_{i=1}^m p_i \ge 1 \]")
    facts = [text(reader.fact(held.fact).term) for held in step.context.facts]
    assert "m < n" in facts and not any("∑" in fact for fact in facts)


@pytest.mark.parametrize("name", [r"\hat{G}", r"\widehat G_{i}", r"\gain", r"\gamma", "G", "G_i", "G^*", r"V^{(1,2)}"])
@pytest.mark.parametrize(("choice", "operation"), [(0, "call"), (1, "mul")])
def test_a_suggested_directive_is_spelt_as_typed_and_works(name, choice, operation, last_step):
    macro, display = r"\newcommand{\gain}{\tilde{H}}", rf"\[ {name}(a + b) \le 1 \]"
    (doubt,) = last_step(f"{macro}\n{display}")[0].doubts
    directive = doubt.split("`")[1::2][choice]
    step, _ = last_step(f"{macro}\n{directive}\n{display}")
    assert directive.endswith(f" {name}") and not step.doubts and step.formula.args[0].op == operation
