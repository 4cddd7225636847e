"""What a step may rest on, where the prose could be taken to give more or less than it does."""

import pytest

STEP = r" \[ x y \le z. \]"
SHOWN = r" Then \[ x^2 \le x. \] "


def lemma(label, text):
    return rf"\begin{{lemma}}\label{{{label}}} {text} \end{{lemma}} "


def usable(facts):
    return {text for text, standing in facts.items() if standing != "guess"}


@pytest.mark.parametrize(
    "text",
    [
        r"(a) Assume $x \le 1$." + SHOWN + "(b) We have",
        r"(i) Let $x \le 1$." + SHOWN + r"(ii) Suppose $y \le 1$. Then",
        r"$\bullet$ Suppose $x \le 1$." + SHOWN + r"$\bullet$ Suppose $y \le 1$. Then",
        r"Suppose $x \le 1$." + SHOWN + r"Similarly, suppose $y \le 1$. Then",
        r"Suppose $x \le 1$." + SHOWN + r"On the other hand, if $y \le 1$, then",
        r"There are two cases. Assume $x \le 1$." + SHOWN + r"Assume $y \le 1$. Then",
        r"If $x \le 1$, then $x^2 \le x$; if $y \ge 1$, then",
        r"1) Assume $x \le 1$." + SHOWN + "2) We have",
        r"$(\Rightarrow)$ Let $x \le 1$." + SHOWN + r"$(\Leftarrow)$ We have",
        r"For the upper bound, let $x \le 1$." + SHOWN + "For the lower bound, we have",
        r"For $x \le 1$, we have \[ x^2 \le x. \] For $y > 1$, we have",
        r"When $x \le 1$, we have \[ x^2 \le x, \] while for $y > 1$ we have",
        r"Let $x \le 1$." + SHOWN + "Take any $x$. Then",
        r"Let $x \sim P$. Assume $x \le 1$. Now let $x \sim Q$. Then",
        r"Let $x > 0$ \phantom{and $x \le 1$}. Then",
    ],
)
def test_a_supposition_ends_with_its_case(text, in_force):
    assert "x <= 1" not in usable(in_force(rf"\begin{{proof}} {text} {STEP} \end{{proof}}"))


@pytest.mark.parametrize(
    "text",
    [
        r"Assume $x \le 1$. (a) We have \[ x^2 \le x. \] (b) We have",
        r"Assume $x \le 1$." + SHOWN + r"Assume $y \le 1$. Then",
        r"For $x \le 1$, we have \[ x^2 \le x. \] For $t \ge 2$, we have",
        r"Suppose that the sequence $(a_k)$ satisfies, for all $k$, \[ x \le 1. \] Then",
    ],
)
def test_a_supposition_outlasts_what_only_goes_on(text, in_force):
    assert in_force(rf"\begin{{proof}} {text} {STEP} \end{{proof}}")["x <= 1"] == "firm"


@pytest.mark.parametrize(
    ("opening", "is_given"),
    [
        (r"\begin{proof}[Proof of Lemma~\ref{a}]", True),
        (r"\section{Details of Lemma~\ref{a}} \begin{proof}", True),
        (r"\begin{proof}[Proof of the converse of Lemma~\ref{a}]", False),
        (r"\begin{proof}[Proof of Theorem 3 using Lemma~\ref{a}]", False),
        (r"\section{Extension of Lemma~\ref{a}} \begin{proof}", False),
    ],
)
def test_only_a_proof_of_the_lemma_has_its_hypotheses(opening, is_given, in_force):
    text = lemma("a", r"Let $x \le 1$. Then $x^3 \le 1$.") + rf"{opening} We have {STEP} \end{{proof}}"
    assert ("x <= 1" in usable(in_force(text))) == is_given


@pytest.mark.parametrize(
    ("theirs", "ours", "count"),
    [
        (r"1 - \delta", r"1 - 2\delta", 2),
        (r"1 - \delta/2", r"1 - \delta", 2),
        (r"1 - \delta", r"1 - \delta", 1),
        ("0.995", "0.99", 2),
        ("1/2", "0.99", 0),
        (r"1 - \delta", r"1 - \epsilon", 0),
    ],
)
def test_the_chances_of_failure_add_up(theirs, ours, count, in_force):
    lemmas = "".join(lemma(name, rf"With probability at least ${theirs}$, \[ {name} \le 1. \]") for name in "XY")
    facts = in_force(lemmas + rf"By \ref{{X}} and \ref{{Y}}, with probability at least ${ours}$, \[ X + Y \le 2. \]")
    assert len(usable(facts) & {"X <= 1", "Y <= 1"}) == count


@pytest.mark.parametrize(
    ("words", "is_uniform"),
    [(r"For every $t$, with probability $1 - \delta$,", False), (r"With probability $1 - \delta$, for all $t$,", True)],
)
def test_one_event_serves_only_what_is_quantified_inside_it(words, is_uniform, in_force):
    step = r"By Lemma~\ref{a}, with probability $1 - \delta$, \[ \sum_{t=1}^T X_t \le T. \]"
    assert ("all t: X_t <= 1" in usable(in_force(lemma("a", words + r" \[ X_t \le 1. \]") + step))) == is_uniform


@pytest.mark.parametrize(
    ("text", "fact", "standing"),
    [
        (r"Let $\eta = 1/L$. Then @", "if eta = 1/L: R <= 1", "cited"),
        (r"Let $K = 2$. Then @", "if K = 2: R <= 1", "cited"),
        ("Let $n$ be sufficiently large. Then @", "R <= 1", "guess"),
        ("Let $T$ be even. Then @", "R <= 1", "guess"),
        ("Let the losses be linear. Then @", "R <= 1", "guess"),
        ("We have @ provided the losses are linear.", "R <= 1", "guess"),
        ("There is a problem on which @", "R <= 1", "guess"),
    ],
)
def test_a_lemma_keeps_the_hypotheses_that_its_formula_does_not_show(text, fact, standing, in_force):
    cited = lemma("a", text.replace("@", r"\[ R \le 1 \]"))
    assert in_force(cited + r"By Lemma~\ref{a}, \[ 2 R \le 2. \]")[fact] == standing


def test_two_lemmas_do_not_share_their_unknown_constant(in_force):
    lemmas = "".join(lemma(name, rf"We have \[ {name} \le C \] for a constant $C$.") for name in "gh")
    facts = in_force(lemmas + r"By \ref{g} and \ref{h}, \[ g + h \le 2 C. \]")
    assert (facts["g <= C"], facts["h <= C"]) == ("cited", "guess")


@pytest.mark.parametrize(("name", "standing"), [("p", "cited"), ("a", "guess")])
def test_unread_words_around_a_lemma_bear_on_it_by_their_symbols(name, standing, in_force):
    text = f"Suppose the rate of lost messages is ${name}$. " + lemma("a", r"We have \[ a \le b. \]")
    assert in_force(text + r"\section{Next} By Lemma~\ref{a}, \[ 2a \le 2b. \]")["a <= b"] == standing


def test_a_value_at_a_fixed_index_is_of_that_index(in_force):
    assert "a_i = 0" in in_force(r"Fix $i \le n$ and set $a_i = 0$. Then \[ \sum_{j=1}^n a_j = 0. \]")
    assert "all t: d_t = x_t - u" in in_force(r"Fix $t$ and define $d_t = x_t - u$. Then \[ d_{t+1} \le d_t. \]")


def test_a_case_on_a_random_variable_is_a_guess_for_its_mean(in_force):
    case = r"Let $X$ be a random variable. Case 1: $X \le 1$. Then "
    assert in_force(case + r"\[ \mathbb{E}[X] \le 1. \]")["X <= 1"] == "guess"
    assert in_force(case + r"\[ 2 X \le 2. \]")["X <= 1"] == "firm"


@pytest.mark.parametrize(("lead", "standing"), [("We get", "earlier"), ("It remains to show that", "guess")])
def test_an_equivalent_formula_stands_as_the_first_does(lead, standing, in_force):
    text = rf"{lead} \[ a \le b \] which is equivalent to \[ c \le d. \] Hence \[ 2c \le 2d. \]"
    assert in_force(text)["c <= d"] == standing


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (r"$x \le 1$; \item $y \le 1$; and \item $z \ge 1$.", {"x <= 1", "y <= 1", "z >= 1"}),
        (r"$x \le 1$; \item $y \le 1$; or \item $z \ge 1$.", set()),
        (r"$x \le 1$, \item $y \le 1$, \item or $z \ge 1$.", set()),
    ],
)
def test_items_joined_by_or_are_alternatives(items, expected, in_force):
    text = rf"Suppose that the following three conditions hold: \begin{{itemize}}\item {items} \end{{itemize}} Then"
    assert usable(in_force(text + STEP)) == expected


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        (r"Suppose that the errors $x \ge 0$ of value iteration satisfy $x \le y$. Then", "x <= y"),
        (r"Suppose that the good event has $x \le y$. Then", "x <= y"),
        (r"By induction, for every integer $x \ge 1$,", "x >= 1"),
    ],
)
def test_a_lead_in_or_a_noun_phrase_leaves_a_hypothesis_firm(text, fact, in_force):
    assert in_force(text + STEP)[fact] == "firm"


def test_a_sum_over_the_index_is_no_condition_on_it(in_force):
    text = r"Let $p_i > 0$ for $i = 1, \dots, K$, with $\sum_{i=1}^K p_i = 1$. Then \[ p_1 \le 1. \]"
    assert sum("p_i = 1" in fact and "p_i > 0" not in fact for fact in usable(in_force(text))) == 1
