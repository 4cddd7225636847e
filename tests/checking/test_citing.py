"""Citations find their values, and a step that fails says what to do."""

from dataclasses import replace

import pytest

import stabproof
from stabproof.checking.proofs.imports import Loader
from stabproof.checking.proofs.library import Library
from stabproof.checking.proofs.narrowing import MANY_FACTS
from stabproof.checking.proofs.obligations import plan
from stabproof.provers.decide import decide

FAMILY = """import convexity
lemma a
  given f : integer, vector -> real
  given g : integer, vector -> vector
  given x : integer -> vector
  given vector u
  given integer t
  given forall t: gradient(f(t), g(t))
"""
TANGENT = "  show f(t, x(t)) - f(t, u) <= inner(g(t, x(t)), x(t) - u)"


@pytest.fixture
def attempt(write):
    """The provers' answer to the only step of a file, without a check of the lemmas that it cites."""

    def run(text, seconds=10):
        (obligation,) = plan(Loader().load(write("a.proof", text)).blocks[0]).obligations
        return decide(replace(obligation.task, seconds=seconds, library=Library.bundled(), satisfy=False))

    return run


def test_a_citation_finds_a_member_of_a_family(attempt):
    found = attempt(f"{FAMILY}  given forall t: convex(f(t))\n{TANGENT} by convex_lower_model\n")
    assert ([lemma.name for lemma in found.theorem.lemmas], found.warnings) == (["convex_lower_model"], ())


def test_one_step_may_cite_three_results(attempt):
    text = FAMILY + "  given forall t: convex(f(t)) and smooth(g(t), beta) and lipschitz(f(t), L)\n  given eta >= 0\n"
    text += "  let y = x(t) - eta*g(t, x(t))\n  show f(t, y) - f(t, u)\n"
    text += "    <= inner(g(t, x(t)), y - u) + beta/2*norm(y - x(t))^2 + L - norm(g(t, x(t)))\n"
    assert len(attempt(text + "  by smooth_upper_model, convex_lower_model, gradient_bounded\n").theorem.lemmas) == 3


def test_an_unknown_says_what_a_citation_gave_and_what_is_left(attempt):
    text = "lemma a\n  given function f\n  given up: forall x > 0: f(x) <= x\n"
    text += "  show z + f(1) + 1/(y - cos(y))^2 <= z + 1 + 1/(y - cos(y))^2 by up\n"
    reason = attempt(text, 0.3).blocked
    assert "`up` gives f(1) <= 1" in reason
    assert "needs it to have a value" in reason


def test_an_unknown_names_the_hypothesis_that_a_lemma_lacks(attempt):
    text = f"{FAMILY}  given forall t: smooth(g(t), 1)\n{TANGENT}"
    assert "needs convex(f(t))" in attempt(f"{text} by convex_lower_model\n", 0.3).blocked
    assert "nearly fits: given convex(f(t))" in attempt(f"{text}\n", 0.2).blocked


def test_a_projection_has_a_value_only_by_a_hypothesis(attempt):
    head = "import norms\nlemma a\n  given set K\n  given convex_set(K)\n  given vector x, u\n  given u in K\n"
    show = "  show norm(projection(K, x) - u) <= norm(x - u) by projection_closer\n"
    assert "`projection_closer` needs that projection(K, x) has a value" in attempt(head + show, 0.3).blocked
    assert attempt(f"{head}  given forall v: projection(K, v) in K\n{show}").theorem


@pytest.mark.parametrize(
    ("text", "home"),
    [
        ("lemma a\n  show x^2 >= 0 by pinsker\n", "`import pinsker`"),
        ("lemma a\n  show x^2 >= 0 by co_coercivity\n", "`import sgd/updates`"),
        ("lemma a\n  given f : vector -> real\n  given lipschitz(f, 1)\n  show x^2 >= 0\n", "`import gradients`"),
        ("import updates\n", "`sgd/updates`"),
    ],
)
def test_an_unknown_name_says_which_import_has_it(write, text, home):
    assert home in str(stabproof.check(write("a.proof", text)).errors[0])


def test_a_step_far_down_a_long_proof_can_still_use_any_fact(write):
    filler = "".join(f"    have x + {k} > x\n" for k in range(1, MANY_FACTS + 9))
    text = "lemma a\n  given function f\n  show x <= x + 1\n  proof\n    obtain real c with c = 5\n      take c := 5\n"
    text += f"    obtain real d with d = c\n      take d := c\n{filler}    have x + d > x + 4\n    have x + d > x + 5\n"
    steps = stabproof.check(write("a.proof", text))["a"].steps
    assert [step.verdict for step in steps[-3:-1]] == ["proved", "refuted"]
    assert len(steps[-4].claim.hypotheses) < MANY_FACTS
