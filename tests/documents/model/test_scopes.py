"""What is in force at a step. No prover runs here."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from stabproof.checking.checker import Checker
from stabproof.checking.settings import Settings

STEP = r" \[ x^2 \le y \]"


@pytest.mark.parametrize(
    ("before", "fact", "standing"),
    [
        ("Let $x > 0$. Then", "x > 0", "firm"),
        ("Let $x$ be a positive real number. The rest is algebra:", "x > 0", "firm"),
        ("If $x > 0$, then $x^3 > 0$. Also", "x > 0", "guess"),
        (r"For $x > 0$, we have $x^3 > 0$. Also", "x > 0", "firm"),
        ("For $x > 0$, we have $x^3 > 0$.\n\nAlso", "x > 0", "guess"),
        (r"Suppose $x \le 1$. Then \[ x^3 \le 1. \] Now suppose $x > 1$. Then", "x <= 1", None),
        (r"Suppose $x \le 1$. Then \[ x^3 \le 1. \] Otherwise,", "if x <= 1: x^3 <= 1", "earlier"),
        (r"Let $x > 0$. \section{Next} Then", "x > 0", "guess"),
        (r"Let $y = x + 1$. \section{Next} Then", "y = x + 1", "earlier"),
        (r"Let $y = x + 1$. Then \[ y > x. \] Now let $y = 2 x$. Then", "y = x + 1", None),
        (r"Let $x > 0$. Replacing $x$ by $-x$, we get", "x > 0", "guess"),
        (r"Let $x > 0$.\footnote{Take $x < 1$.} Then", "x < 1", "guess"),
        (r"Since $x^2 \le 2 x$, we have", "x^2 <= 2*x", "earlier"),
        (r"We want to show that $x^2 \le 2 x$. We have", "x^2 <= 2*x", "guess"),
        (r"With probability $1 - \delta$, \[ x^2 \le 2 x. \] Hence", "x^2 <= 2*x", "guess"),
        (r"With probability $1 - \delta$, \[ x^2 \le 2 x. \] On this event,", "x^2 <= 2*x", "earlier"),
        (r"\begin{assumption} $x \le 1$. \end{assumption} Then", "x <= 1", "earlier"),
        (r"\begin{proof} Define $y := x + 1$. \end{proof} Then", "y := x + 1", "earlier"),
        (r"\begin{proof} Let $y = x + 1$. \end{proof} Then", "y = x + 1", None),
        ("We write $y$ for $x + 1$. Then", "y := x + 1", "firm"),
        ("Denote $x + 1$ by $y$. Then", "y := x + 1", "firm"),
        ("We write $y$ for $x + 1$ rounded up. Then", "y := x + 1", None),
        ("If we choose $x = 1$, we get", "x = 1", "firm"),
        (r"Taking $2 x \le 1$, we get $x < 1$. Also", "2*x <= 1", "guess"),
    ],
)
def test_a_fact_has_the_standing_that_its_words_and_its_place_give_it(before, fact, standing, in_force):
    assert in_force(before + STEP).get(fact) == standing


@pytest.mark.parametrize(
    ("statement", "standing"),
    [
        (r"For all $x > 0$, and for any choice of the weights whatsoever, \[ x \le y \]", "firm"),
        (r"Save for $x > 0$, \[ x \le y \]", "guess"),
        (r"If $x > 0$, the following hold. We have $x < y$. Also $x < 2 y$.", "firm"),
        (r"If $x > 0$, the following hold. $x < y$. If $y > 1$, the following hold. $x < 2 y$.", "guess"),
    ],
)
def test_a_proof_has_the_hypotheses_that_stand_over_all_its_statement(statement, standing, in_force):
    assert (
        in_force(rf"\begin{{lemma}} {statement} \end{{lemma}} \begin{{proof}} {STEP} \end{{proof}}")["x > 0"]
        == standing
    )


def test_an_algorithm_gives_the_ranges_of_its_parameters_until_another_does(in_force):
    box = r"\begin{algorithm} \Require $\gamma \in (0, @]$ \end{algorithm}"
    facts = in_force(box.replace("@", "1") + box.replace("@", "2") + r"Then \[ \gamma^2 \le \gamma \]")
    assert (facts["gamma <= 1"], facts["gamma <= 2"]) == ("guess", "earlier")


def test_the_range_of_what_a_family_denotes_is_that_of_every_member(in_force):
    facts = in_force(r"We play, where $r_t \in [0, 1]$ denotes the reward if one is paid. Then \[ r_1 + r_2 \le 2 \]")
    assert facts["all t: r_t <= 1"] == "standard"


def test_a_definition_holds_for_every_index_but_a_hypothesis_only_where_it_is_said(in_force):
    facts = in_force(r"Let $x_{t+1} = x_t - g_t$, and suppose $g_t \le 1$. Then \[ x_{t+2} \le g_t \]")
    assert facts == {"all t: x_{t+1} = x_t - g_t": "firm", "g_t <= 1": "firm"}


def test_a_range_becomes_a_condition(in_force):
    facts = in_force(r"Let $a_i > 0$ for all $i \in [n]$. Then \[ a_1 > 0 \]")
    assert facts == {"all i: if integer i, 1 <= i, i <= n: a_i > 0": "firm"}


def test_an_earlier_display_is_summed_over_its_index_unless_a_symbol_hides_that(in_force):
    summed = r" \[ a_t \le c. \] Summing over $t$, \[ \sum_{t=1}^T a_t \le c T \]"
    assert in_force("We have" + summed)["all t: a_t <= c"] == "earlier"
    assert "all t: a_t <= c" not in in_force("Let $c = 2 t$. Then" + summed)


def test_a_constant_that_changes_from_line_to_line_carries_nothing_over(in_force):
    text = r"The constant $C$ may change from line to line. We have \[ a \le C b. \] Hence \[ 2 a \le 2 C b \]"
    assert in_force(text)["a <= C*b"] == "guess"


@pytest.mark.parametrize(
    ("words", "fact"),
    [
        (r"We use the step size $\eta$.", "eta > 0"),
        (r"We iterate $x_{t+1} = x_t - \eta \nabla f(x_t)$.", "eta > 0"),
        ("We are given a sample of size $n$.", "n >= 1"),
        ("Each loss is $L$-Lipschitz.", "L > 0"),
        (r"With probability at least $1 - \delta$, all is well.", "delta < 1"),
        (r"Let $\kappa > 1$ be the condition number. \section{Next}", "kappa > 1"),
    ],
)
def test_the_role_of_a_symbol_implies_its_sign(words, fact, in_force):
    assert in_force(words + r" Then \[ \eta n L \delta \kappa \le 1 \]")[fact] == "standard"


def test_no_sign_is_implied_against_the_text(in_force):
    assert "eta > 0" not in in_force(r"Let $\eta < 0$ be the step size. Then \[ \eta \le 1 \]")


def test_an_algorithms_update_rule_is_a_fact_and_a_branch_is_not(in_force):
    box = r"""\begin{algorithm} \begin{algorithmic} \State $x_{t+1} \gets x_t - g_t$
        \If{$g_t > 1$} \State $y_t \gets x_t$ \EndIf \end{algorithmic} \end{algorithm}"""
    facts = in_force(box + r"Then \[ x_{t+1} \le y_t \]")
    assert facts["all t: x_{t+1} = x_t - g_t"] == "earlier"
    assert {standing for fact, standing in facts.items() if "y_t" in fact} == {"guess"}


def test_a_directive_that_is_mistyped_spoils_nothing_else(model):
    paper = model("% stabproof: suppose x > 0\n% stabproof: given x > 1\n\\[ x > 0 \\]")
    assert [error.place.line for error in paper.errors] == [1]
    assert [each.standing for each in paper.relations[0].context.facts] == ["firm"]


def test_accept_is_for_the_next_display_or_for_the_line_that_it_ends(model):
    text = (
        "% stabproof: accept known\n\\[ a = b \\]\n\\begin{align} a &= c \\\\ % stabproof: accept\n &= d \\end{align}"
    )
    assert [relation.accepted for relation in model(text).relations] == [True, True, False]


def test_misleading_prose_leaves_no_false_step_followed_and_plain_prose_leaves_true_ones(pool):
    prose = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/prose.py")))
    with Checker(Settings(timeout=0.3), pool) as checker:
        controls = list(prose.cases(5, 1, prose.CONTROLS))
        assert list(prose.followed(controls, checker)) == controls
        assert list(prose.followed(list(prose.cases(prose.MISLEADING.count("$S"), 1)), checker)) == []


def test_a_list_may_end_in_dots(command, write):
    text = r"Let $A_1, A_2, \cdots$ be events. Then \[ 1 < 2 \]"
    assert command("check", write("a.tex", text)).status == 0


def test_a_crash_at_a_sentence_spoils_only_the_rest_of_its_section(command, write, monkeypatch):
    def suppose(at, formulas):
        raise IndexError

    monkeypatch.delenv("STABPROOF_DEBUG")
    monkeypatch.setattr("stabproof.documents.model.assertions.suppose", suppose)
    text = r"\[ 0 < 1 \] Then, assume \[ x > 1. \] Then \[ x^2 > 1 \] \section{Next} Then \[ 1 < 2 \]"
    run = command("check", write("a.tex", text), "--json")
    shown = [each["verdict"] for each in run.json["results"]]
    assert (shown[0], shown[-2:], run.status) == ("proved", ["skipped", "proved"], 3)
