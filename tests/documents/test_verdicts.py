"""Verdicts on whole documents. The labels of `cases/` and `steps/` are model-labelled."""

import json
from pathlib import Path

import pytest

from stabproof.checking.checker import Checker
from stabproof.checking.files import Request, check_paths
from stabproof.checking.settings import Settings

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "cases/expected.json").read_text())
ALLOWED = {
    "proved": {"proved"},
    "follows": {"proved", "assumed"},
    "refuted": {"refuted"},
    "not_proved": {"assumed", "refuted", "undefined", "unknown", "skipped"},
    "not_refuted": {"proved", "assumed", "unknown", "skipped"},
    "neither": {"assumed", "unknown", "skipped"},
}
STEPS = [
    pytest.param(kind, text, id=f"{kind}:{line}")
    for kind in ALLOWED
    for line, text in enumerate((HERE / f"steps/{kind}.txt").read_text().splitlines()[1:], 2)
]


def test_the_cases_are_refuted_at_their_false_lines_and_nearly_all_else_is_proved(pool):
    true_steps = []
    with Checker(Settings(timeout=5), pool) as checker:
        for name, expected in EXPECTED.items():
            steps = [
                step
                for result in check_paths(checker, Request([HERE / "cases" / name]))
                for step in result.steps
                if not step.inline
            ]
            assert len(steps) == expected["steps"], name
            assert [step.line for step in steps if step.verdict == "refuted"] == expected["false_lines"], name
            true_steps += [step.verdict for step in steps if step.verdict != "refuted"]
    assert true_steps.count("proved") >= 0.9 * len(true_steps)


@pytest.mark.parametrize(("kind", "text"), STEPS)
def test_the_last_step_gets_a_verdict_of_its_kind(kind, text, steps):
    # A misreading or a false alarm shows at once, so what must not happen needs little time.
    found = steps(text, timeout=5 if len(ALLOWED[kind]) < 3 else 0.4)
    assert found[-1].verdict in ALLOWED[kind] if found else "skipped" in ALLOWED[kind]
    if found and kind == "not_proved":
        assert not found[-1].followed


def test_a_step_that_leans_on_an_unproved_display_names_its_line(steps):
    first, second = steps("By the lemma,\n\\[ f(x) \\le g(x). \\]\nHence\n\\[ 2 f(x) - 1 < 2 g(x). \\]")
    assert (first.verdict, second.verdict, second.axioms) == ("unknown", "assumed", ("line 2",))


def test_a_later_step_may_lean_on_the_ends_of_a_chain(steps):
    *_, last = steps("\\[ f(x) \\le g(x) \\le h(x). \\]\nHence \\[ 3 f(x) \\le 3 h(x). \\]")
    assert (last.verdict, last.axioms) == ("assumed", ("line 1",))


def test_a_refuted_step_is_never_a_fact(steps):
    found = steps(r"Let $x > 0$. Then \[ x^2 \le x. \] So \[ 2x^2 \le 2x. \]")
    assert [step.verdict for step in found] == ["refuted", "refuted"]


def test_a_sign_left_unsaid_is_named(steps):
    (step,) = steps(r"\[ \frac{1}{\eta + 1} \le \frac{1}{\eta} \]")
    assert (step.verdict, step.axioms) == ("assumed", ("eta > 0",))


def test_the_constant_of_a_class_of_functions_is_checked(steps):
    bound = r"Let $f$ be $L$-smooth. Then \[ f(y) \le f(x) + \langle \nabla f(x), y - x\rangle + @ \|x - y\|^2 \]"
    (right,), (wrong,) = (steps(bound.replace("@", constant)) for constant in (r"\frac L2", r"\frac L4"))
    assert (right.verdict, wrong.followed) == ("proved", False)


def test_jensen_needs_weights_that_add_up_to_one(steps):
    mean = r"Let $f$ be convex. Then \[ f(x/3 + @ y) \le f(x)/3 + @ f(y) \]".replace("x/3", r"\frac13 x")
    assert [steps(mean.replace("@", weight))[0].followed for weight in (r"\frac23", r"\frac13")] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        r"\[ \langle u, v\rangle \le \|u\|_1 \|v\|_\infty \]",
        r"\[ \E[\E[X \mid Y]] = \E[X] \]",
        r"Let $u \in K$. \[ \|\Pi_K(y) - u\| \le \|y - u\| \]",
    ],
)
def test_a_standard_rule_is_followed_from_the_library(text, steps):
    (step,) = steps(text)
    assert step.followed


def test_independence_that_is_only_named_is_a_guess(steps):
    (step,) = steps(r"They are independent, so \[ \E[XY] = \E[X] \E[Y] \]")
    assert (step.verdict, step.followed, "X and Y are independent" in step.axioms) == ("assumed", False, True)


def test_no_sign_is_guessed_of_what_is_declared_real(steps):
    assert [step.verdict for step in steps(r"Let $z$ be real. We have \[|z| = z.\] So \[3|z| = 3z\]")] == [
        "refuted"
    ] * 2


def test_a_minimiser_is_no_worse_than_any_other_point(steps):
    (step,) = steps(r"Let $u \in K$ and $w = \argmin_{z \in K} F(z)$. Then \[ F(w) \le F(u) \]")
    assert step.verdict == "proved"


def test_an_inverse_cancels_its_matrix(steps):
    (step,) = steps(r"Let $A$ be a matrix and $v \in \R^d$. \[ (A + \lambda I)^{-1} (A v + \lambda v) = v \]")
    assert step.verdict == "proved"


def test_a_definition_or_an_assumption_is_skipped_but_a_false_statement_is_refuted(steps):
    found = steps(r"Define \[ c := 2 \] Assume \[ x \le 0. \] \begin{lemma} \[ y^2 \le y \] \end{lemma}")
    assert [(step.verdict, step.role) for step in found] == [
        ("skipped", "definition"),
        ("skipped", "assumption"),
        ("refuted", "statement"),
    ]


def test_a_step_that_may_be_right_gives_its_point_and_the_reason(steps):
    (step,) = steps(r"Let $x > 0$ be small enough. Then \[ x^2 \le x \]")
    assert step.verdict == "unknown"
    assert step.witness["x"] > 1
    assert '"enough"' in step.reason or "line 1" in step.reason


def test_a_ball_of_radius_r_does_not_block_a_refutation_and_is_listed(steps):
    text = (
        "Lemma 1. Let $u$, $v$ be points in a ball of radius $R \\in [0, 1]$. Then $\\|u - v\\| \\le 2R$.\n\n"
        "Proof. We have\n\n$$(1 + R)^2 = 1 + R^2.$$\n"
    )
    (step,) = steps(text, "note.md")
    assert (step.verdict, step.line) == ("refuted", 5)


def test_a_directive_holds_to_the_end_of_its_environment(steps):
    found = steps("\\begin{proof}\n% stabproof: given 0 <= x <= 1\n\\[x^2 \\le x\\]\n\\end{proof}\n\\[x^3 \\le x\\]")
    assert found[0].verdict == "proved"
    assert found[1].verdict != "proved"


def test_directives_in_markdown_declare_and_skip(steps):
    text = "<!-- stabproof: integer n -->\n$$n^2 \\ge n$$\n\n<!-- stabproof: skip -->\n$$1 = 2$$\n"
    assert [step.verdict for step in steps(text, "note.md")] == ["proved", "skipped"]


def test_contradictory_directives_make_a_step_vacuous(steps):
    (step,) = steps("% stabproof: given x > 1\n% stabproof: given x < 0\n\\[ x \\ge 5 \\]")
    assert step.verdict == "vacuous"


def test_explain_shows_the_reading_and_where_each_hypothesis_is_from(command, write):
    write("macros.sty", r"\newcommand{\step}{\eta}")
    write("part.tex", "Let $0 < \\step \\le 1$.\n\\[ \\step^2 \\le \\step \\]")
    printed = command("check", "part.tex", "--macros", "macros.sty", "--explain")
    assert printed.status == 0
    assert "eta^2 <= eta" in printed.out
    assert "given eta <= 1 (line 1)" in printed.out


def test_the_consequence_of_a_condition_is_no_fact_later(steps):
    (step,) = steps(r"When $r = 0$, we have $u = 0$. In all, \[ u \le v^2 \]", timeout=1)
    assert step.verdict == "unknown"


def test_a_relation_that_was_shown_before_is_marked_as_a_repetition(steps):
    *_, last = steps(r"We know \[ f(x) + 1 = 2 g(x). \] Again, \[ 2 g(x) = f(x) + 1 \]", timeout=1)
    assert (last.verdict, last.method) == ("assumed", "repetition")


@pytest.mark.parametrize(
    "before",
    ["~~Let $x \\ge 1$.~~\n", "1. Let $x \\ge 1$.\n\n2. We have\n", "A\n===\n\nLet $x \\ge 1$.\n\nB\n===\n"],
)
def test_a_hypothesis_in_markdown_ends_with_its_item_or_section_and_is_not_struck(before, steps):
    assert steps(before + "\n$$x^3 \\ge x$$\n", "note.md", timeout=0.4)[-1].verdict != "proved"
