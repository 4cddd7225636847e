"""What words say of the laws of random variables, as terms."""

import pytest

from stabproof.terms.printing import to_text


def facts_of(step, reader):
    return [to_text(reader.fact(held.fact).term) for held in step.context.facts if held.standing != "guess"]


@pytest.mark.parametrize(
    ("words", "is_read"),
    [
        (r"Suppose that $U \to V \to W$ forms a Markov chain.", True),
        (r"Suppose that $U \to V \to W$ is not a Markov chain.", False),
        (r"Suppose that $U \to V \to W$ is a Markov chain given $Z$.", False),
        (r"Suppose that $U \to V \to W$ is a Markov chain of order two.", False),
    ],
)
def test_the_ends_of_a_markov_chain_are_independent_given_its_middle(words, is_read, last_step):
    assert ("independent(U, W | V)" in facts_of(*last_step(words + r" \[ I(U; W) \le I(V; W) \]"))) == is_read


@pytest.mark.parametrize(
    ("source", "is_read"),
    [
        (r"\[ I(W; X_1, \dots, X_m) \ge 0 \]", True),
        (r"\[ I(W; X_{1:m}) \ge 0 \]", True),
        (r"Let $D = (X_1, X_2, \dots, X_m)$. \[ I(W; D) \ge 0 \]", True),
        (r"\[ I(W; X_1, X_3, \dots, X_m) \ge 0 \]", False),
        (r"Let $D = (X_1, X_3, \dots, X_m)$. \[ I(W; D) \ge 0 \]", False),
        (r"Let $D = (X_1, \dots, X_m, Y)$. \[ I(W; D) \ge 0 \]", False),
    ],
)
def test_a_list_of_variables_is_their_history_only_if_it_leaves_none_out(source, is_read, last_step):
    assert ("history(" in to_text(last_step(source)[1].goal().term)) == is_read


def test_the_chances_of_a_draw_are_said_of_all_its_values(last_step):
    source = r"The learner draws $B \in [m]$ with $\Pr(B = j) = q_j$. Then \[ \sum_{j=1}^m q_j = \Pr(B \le m) \]"
    assert any(each.startswith("forall integer j") and "j <= m" in each for each in facts_of(*last_step(source)))


@pytest.mark.parametrize(("domain", "word"), [(r"\mathbb{R}", "convex_curve("), (r"\mathbb{R}^d", "convex(")])
def test_a_convex_function_takes_numbers_if_its_domain_is_the_line(domain, word, last_step):
    source = rf"Let $h : {domain} \to \mathbb{{R}}$ be convex. Then \[ h(\mathbb{{E}}[Z]) \le \mathbb{{E}}[h(Z)] \]"
    assert any(each.startswith(word) for each in facts_of(*last_step(source)))
