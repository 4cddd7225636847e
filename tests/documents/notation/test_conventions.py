"""A convention is a guess once the text calls its symbol something for which it may fail, and only then."""

import pytest

from stabproof.checking.papers.guesses import domains
from stabproof.documents.notation import text
from stabproof.terms.sorts import REAL

SCALED = r"\mathbb{E}[m X] = m \mathbb{E}[X]"
SUMMED = r"\mathbb{E}[\sum_{t=1}^K X_t] = 0"
SHRINKS = r"\|\Pi_K(x) - \Pi_K(y)\| \le \|x - y\|"
SQUARES = r"\|x + y\|^2 + \|x - y\|^2 = 2\|x\|^2 + 2\|y\|^2"
PULLED = r"\sum_{t=1}^T \eta g_t = \eta \sum_{t=1}^T g_t"
# The step, words after which it takes a guess, and words after which it takes none.
CASES = [
    (SCALED, "Let $m$ be the median of the batch.", "Let $m$ be the noise level."),
    (SCALED, "Let $m$ be the weight chosen by the learner.", "Let $m$ be the variance of a random variable."),
    (SUMMED, "Let $K$ be the iteration at which it halts.", "Let $K$ be the budget."),
    (SUMMED, "Let $K$ be the number of arrivals until noon.", "Let $K$ be the number of machines."),
    ("UV = VU", "Let $U$ and $V$ be the layers.", "Let $U$ and $V$ be the costs."),
    ("g h g^{-1} = h", "Let $g$ and $h$ be symmetries.", "Let $g$ and $h$ be the prices."),
    ("|z|^2 = z^2", "Let $z$ be a root of the polynomial.", "Let $z$ be the residual."),
    (SQUARES, r"Let $x, y \in L^1$.", r"Let $x, y \in L^2$."),
    (SQUARES, r"Let $X$ be a Sobolev space and $x, y \in X$.", r"Let $X$ be a Hilbert space and $x, y \in X$."),
    (SHRINKS, "Let $K$ be the Stiefel manifold.", "Let $K$ be the feasible set."),
    (SHRINKS, r"Let $\Pi_K$ be the oblique projection.", r"Let $\Pi_K$ be the Euclidean projection."),
    (r"\int_0^T \gamma \, dt = \gamma T", r"Let $\gamma$ be the drift.", r"Let $\gamma$ be the friction."),
    (PULLED, r"Let $\eta$ be the step size, which decays.", r"Let $\eta$ be the step size."),
    (PULLED, r"In round $t$, the learner picks a step size $\eta$.", r"The learner picks a step size $\eta$."),
    (r"\int_0^1 R \, dR = 1/2", "Let $R$ be a diffusion.", "Let $R$ be the radius."),
    (r"\int f^2 \, d\mu \ge 0", r"Let $\mu$ be a signed measure.", r"Let $\mu$ be a measure."),
    (r"\mathbb{E}[X] < \mathbb{E}[X] + 1", "Let $X$ have infinite mean.", "Let $X$ be the reward."),
    (
        r"\mathbb{E}[\mathbb{E}_t[X]] = \mathbb{E}[X]",
        r"Let $\mathbb{E}_t$ be the expectation under task $t$.",
        r"Let $t \ge 1$, and let $\mathbb{E}_t$ be the expectation given the past.",
    ),
    (r"\sum_i a_i \le \sum_{i=1}^m a_i", r"Let $a_1, \dots, a_n \ge 0$.", r"Let $a_1, \dots, a_m \ge 0$."),
    (r"\sum_i a_i \le \sum_{i \in S} a_i", r"Let $a_1, \dots, a_n \ge 0$.", "Let $S$ be a set."),
]


def guessed(*reads):
    return any(granted.standing == "guess" for read in reads for granted in read.granted)


@pytest.mark.parametrize(("step", "doubtful", "plain"), CASES)
def test_a_description_decides_whether_a_convention_is_a_guess(step, doubtful, plain, last_step):
    found = [guessed(last_step(rf"{words} Then \[ {step} \]")[1].goal()) for words in (doubtful, plain)]
    assert found == [True, False]


@pytest.mark.parametrize("step", [r"\int_0^T W \, dW = T^2/2", r"\int_0^2 d\mu = 2", r"\int f(t)^2 dW(t) \ge 0"])
def test_a_differential_may_be_of_a_process_or_a_measure(step, last_step):
    assert guessed(last_step(rf"\[ {step} \]")[1].goal())


@pytest.mark.parametrize(
    ("words", "is_a_guess"), [("Case 1:", True), ("On the event that", True), ("Assume that", False)]
)
def test_a_case_is_not_of_every_outcome(words, is_a_guess, last_step):
    step, reader = last_step(rf"Let $X$ be a random variable. {words} $X \le 1$, we have \[ \mathbb{{E}}[X] \le 1 \]")
    assert guessed(*(reader.fact(held.fact) for held in step.context.facts)) == is_a_guess


@pytest.mark.parametrize("words", ["the doubling dimension", r"the horizon, and $J = \int_0^d c(t) dt$"])
def test_a_dimension_or_a_horizon_may_be_no_count(words, last_step):
    step, reader = last_step(rf"Let $d > 0$ be {words}. Then \[ d^2 \ge d \]")
    implied = [reader.fact(held.fact) for held in step.context.facts if held.standing == "standard"]
    assert reader.variable("d").sort == REAL and all(map(guessed, implied))


@pytest.mark.parametrize(("exponent", "standing"), [("t - 1", "guess"), ("t/2", "standard"), (r"\alpha", "standard")])
def test_a_base_may_be_negative_if_its_exponent_may_be_whole(exponent, standing, last_step):
    step, reader = last_step(rf"\[ (1 - x)^{{{exponent}}} \ge 0 \]")
    assert [each.standing for each in domains(reader.goal().term, [], step.place)] == [standing]


@pytest.mark.parametrize(
    ("names", "said"),
    [("$X$ and $Y$", "Y and X are independent"), ("$X_i, X_j$", "X_j and X_i are independent")],
)
def test_independence_is_of_just_the_variables_that_are_listed(names, said, last_step):
    step, reader = last_step(rf"Let {names} be independent. Then \[ \mathbb{{E}}[X Y X_i X_j] = 0 \]")
    assert said in [text(reader.fact(held.fact).term) for held in step.context.facts]


@pytest.mark.parametrize(
    ("words", "step"),
    [
        ("$f$ be an even function", "f(x) + f(-x) = 2 f(x)"),
        ("$B$ be a Bernoulli random variable", r"\mathbb{E}[B^2] = \mathbb{E}[B]"),
        ("$P$ be a projection matrix", "(I - P)^2 = I - P"),
        ("$f$ be a symmetric function", "f(x, y) + f(y, x) = 2 f(x, y)"),
    ],
)
def test_a_property_of_one_described_symbol_gets_no_warning(words, step, command, write):
    write("paper.tex", rf"Let {words}. Then \[ {step} \]")
    printed = command("check", "paper.tex", "--timeout", "0.3")
    assert "warning" not in printed.out and "error" not in printed.out and "1 relation" in printed.out


@pytest.mark.parametrize(
    ("body", "is_alike"), [("f(h, S)", True), ("S h", True), ("f(h) + Z", False), ("g(h) + w(h)", False)]
)
def test_a_draw_changes_what_shows_it_and_what_may_come_after_it(body, is_alike, last_step):
    source = rf"Let $w(x) = x Z$ and $Z \sim Q_h$. Then \[ \mathbb{{E}}_{{h \sim P_S}}[{body}] \le {body} \]"
    left, right = last_step(source)[1].goal().term.args
    assert ({each for each in right.free if each.data != "h"} <= left.free) == is_alike


def test_a_density_under_a_mean_is_that_of_the_divergence(last_step):
    source = r"\[ \mathrm{KL}(P \| Q) = \mathbb{E}_{h \sim P}[\log (P(h) / Q(h))] \]"
    left, right = last_step(source)[1].goal().term.args
    assert left.free == right.free


def test_an_identity_in_a_sum_has_the_size_of_the_other_terms(last_step):
    goal = last_step(r"Let $U, V$ be matrices. Then \[ (a I + U V)^{-1} U = U (a I + V U)^{-1} \]")[1].goal()
    assert not goal.opaque


def test_a_path_is_one_function_at_its_start_and_at_its_horizon(last_step):
    goal = last_step(r"Let $s_n = \sum_{k=1}^n q_k$. Then \[ q_T - q_0 + T = \int_0^T q_t \, dt \]")[1].goal()
    assert len([each for each in goal.term.free if each.data.startswith("q")]) == 1
