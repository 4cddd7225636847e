"""What a paper's steps rest on, and which of them a run decides."""

import pytest

from stabproof.checking.checker import Checker
from stabproof.checking.files import Request, check_paths
from stabproof.checking.findings import Findings
from stabproof.checking.papers import settling
from stabproof.checking.reviews import Selection
from stabproof.checking.settings import Settings

LEMMA = "\\begin{lemma}\\label{g} For all $x > 1$, \\[ g(x) \\le 2x. \\]\\end{lemma}\n"
CHAIN = (
    "Let $x > 0$. Then\n"
    "\\begin{equation}\\label{false} x^2 \\le x. \\end{equation}\n"
    "Hence\n"
    "\\begin{equation}\\label{next} x^2 + y^2 \\le x + y^2. \\end{equation}\n"
    "Also \\[ x + 1 > 1. \\]\n"
)


@pytest.fixture
def check(pool, write):
    def run(text, *only, timeout=3):
        with Checker(Settings(timeout=timeout), pool) as checker:
            return check_paths(checker, Request([write("paper.tex", text)], only=only))

    return run


def kinds(step):
    return {premise.kind for premise in step.rests_on}


def test_a_cited_lemma_is_applied_at_other_arguments(check):
    step = check(LEMMA + r"Let $y > 1$. By Lemma~\ref{g}, \[ g(3y) + y \le 7y. \]").displayed[-1]
    assert (step.verdict, kinds(step), step.followed) == ("assumed", {"cited"}, True)


def test_a_lemma_cited_where_its_hypothesis_is_false_gets_a_warning(check):
    run = check(LEMMA + r"Let $0 < z < 1$. By Lemma~\ref{g}, \[ g(z) \le 2z. \]")
    assert not run.displayed[-1].followed
    assert [(each.code, each.place.line) for each in run.findings] == [("unmet-hypothesis", 2)]


def test_accept_silences_that_warning(check):
    text = LEMMA + "Let $0 < z < 1$. By Lemma~\\ref{g},\n% stabproof: accept\n\\[ g(z) \\le 2z. \\]"
    assert check(text).findings == ()


def test_a_display_is_summed_over_its_index(check):
    text = (
        r"Let $\eta > 0$ and $T \ge 1$. For all $t$, "
        r"\[ 2\eta \langle g_t, x_t - u\rangle \le \|x_t - u\|^2 - \|x_{t+1} - u\|^2 + \eta^2 \|g_t\|^2. \] Summing, "
        r"\[ \sum_{t=1}^T \langle g_t, x_t - u\rangle \le "
        r"\frac{\|x_1 - u\|^2}{@\eta} + \frac\eta2 \sum_{t=1}^T \|g_t\|^2 \]"
    )
    assert [check(text.replace("@", factor), timeout=1).displayed[-1].followed for factor in "24"] == [True, False]


def test_an_index_lies_where_its_sequence_is_defined(check):
    text = r"For $1 \le s \le N$, define $u_s = v_s^2 + 1$. " "\n\n" r"Then \[ u_@ + u_@^3 \ge 2 \]"
    steps = [check(text.replace("@", index), timeout=1).displayed[-1] for index in ("j", "{N+1}")]
    assert [step.followed for step in steps] == [True, False]


def test_strong_convexity_is_at_most_smoothness(check):
    text = r"Let $f$ be $\mu$-strongly convex, and let $@$ be $L$-smooth. Let $\mu > 0$. Then "
    text += r"\[ \mu^2 + f(x) + g(x) \le \mu L + f(x) + g(x) \]"
    assert [check(text.replace("@", name), timeout=1).displayed[-1].followed for name in "fg"] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        r"Let $j \ge 1$ and $N \ge 1$ be integers. Then \[ \sum_{i=j}^N 2 = 2(N - j + 1) \]",
        r"Let $r \ge 1$. Then \[ |y|^r = y^r \]",
        r"Let $r > 0$ and $-2 \le y \le 2$. Then \[ y^{2r} = y^r y^r \cdot y/|y| \]",
        r"Let $r > 0$. Then \[ (y^2)^{r/2} = y^r \]",
    ],
)
def test_a_step_that_hangs_on_an_open_sign_or_order_is_not_followed(check, text):
    assert not check(text, timeout=0.5).displayed[-1].followed


def test_expectations_telescope_once_they_are_finite(check):
    (step,) = check(r"Let $T \ge 1$. \[ \sum_{t=1}^T (\E[X_t] - \E[X_{t+1}]) = \E[X_1] - \E[X_{T+1}] \]").displayed
    assert step.followed and kinds(step) <= {"standard"}


def test_a_statement_follows_from_its_proof_and_counts_in_its_coverage(check):
    run = check(
        r"\begin{lemma} Let $x > 0$. Then \[ f(x) \le 3x. \] \end{lemma}"
        r"\begin{proof} We have \[ f(x) \le 2x \le 3x. \] \end{proof}"
    )
    assert (run.displayed[0].verdict, kinds(run.displayed[0])) == ("assumed", {"earlier"})
    assert [(len(each.steps), each.followed) for each in run.reviews[0].coverage] == [(2, 1)]


def test_a_false_statement_and_a_false_inline_claim_are_refuted(check):
    run = check("\\begin{lemma} For $x > 0$, \\[ (1+x)^2 \\le 1 + x^2. \\] \\end{lemma}\nWe have $2 + 2 = 5$.")
    assert sorted((each.code, each.place.line) for each in run.findings) == [("false-step", 1), ("false-step", 2)]
    assert [result.kind for result in run] == ["display", "inline"]


def test_an_open_step_says_what_it_needs(check):
    (step,) = check(r"We get \[ c + \log(1 + A) \le \log(1 + B) + c. \]").displayed
    assert (step.verdict, step.needs) == ("unknown", "A <= B")


def test_an_integral_is_not_refuted_where_its_range_is_empty(check):
    (step,) = check(r"\[ \int_u^w \frac{2z}{w - u} \, dz = u + w \]").displayed
    assert step.verdict != "refuted"


@pytest.mark.parametrize("only", [Selection("next"), Selection("paper.tex", (4, 4))])
def test_only_gives_the_verdict_of_the_whole_run(check, only):
    whole, part = check(CHAIN), check(CHAIN, only)
    assert [step.verdict for step in whole.displayed] == ["refuted", "refuted", "proved"]
    assert [(step.line, step.verdict) for step in part.displayed] == [(4, "refuted")]
    assert part.findings == tuple(each for each in whole.findings if each.place.line == 4)


def test_an_internal_error_spoils_one_step(check, monkeypatch):
    posed = settling.Posed

    def failing(relation, *others, **named):
        return posed(relation, *others, **named) if relation.index else 1 / 0

    monkeypatch.delenv("STABPROOF_DEBUG")
    monkeypatch.setattr(settling, "Posed", failing)
    first, second = check(r"\[ 1 + 1 = 2 \] \[ 2 + 2 = 4 \]").displayed
    assert (first.verdict, second.verdict) == ("unknown", "proved")
    assert "ZeroDivisionError" in first.reason


def test_a_member_of_a_sequence_under_a_logarithm_is_positive_but_a_plain_letter_is_not(check):
    text = r"Suppose that $A \ge B$. Then \[ \log\frac{A}{C} \ge \log\frac{B}{C} \]"
    members, letters = (
        check(text.replace("A", a).replace("B", b).replace("C", c)).displayed[-1]
        for a, b, c in (("W_T", "w_T", "W_1"), ("x", "y", "z"))
    )
    assert (members.followed, letters.followed) == (True, False)
    assert "standard" in {premise.kind for premise in members.rests_on}


def test_a_near_miss_comes_from_the_cache_until_its_place_changes(check, monkeypatch):
    text = "By the remark, for all reals $a, b$,\n\\[ (a + b)^2 = a^2 + ab + b^2. \\]\n"
    first = check(text).findings
    assert [each.fix is not None for each in first] == [True]
    with monkeypatch.context() as patched:
        patched.setattr(Findings, "slip", lambda *_: None)
        assert check(text).findings == first
    assert [each.fix.place.line for each in check("% a comment\n" + text).findings] == [3]


def test_no_slip_is_sought_in_a_step_that_only_its_reading_leaves_in_doubt(check, monkeypatch):
    searched = []
    monkeypatch.setattr(Findings, "slip", lambda _, relation: searched.append(relation.place.line))
    text = r"""Let $u, v \in \mathbb{R}^d$. We have \[ (u + \nabla f(u) - v)(u - v) \le 0. \]
    Hence \[ \nabla f(u) (v - u) \ge \|u - v\|_2^2. \]"""
    step = check(text).displayed[-1]
    assert (step.verdict, "guess" in kinds(step), searched) == ("assumed", True, [1])


def test_a_bound_on_a_term_less_itself_gets_a_warning_though_it_follows(check):
    run = check(r"Let $M > 0$. Then \[ |g(x) - g(x)| \le M. \]")
    assert (run.displayed[0].followed, [each.code for each in run.findings]) == (True, ["likely-slip"])


@pytest.mark.parametrize(("name", "is_refuted"), [("Y", True), ("Y_t", False)])
def test_a_sigma_algebra_needs_no_introduction_beside_a_lone_variable(check, name, is_refuted):
    short = r"$\mathbb{E}_t[\cdot] = \mathbb{E}[\cdot \mid \mathcal{G}_t]$"
    step = rf"\mathbb{{E}}[(\mathbb{{E}}_t[{name}])^2] = (\mathbb{{E}}[{name}])^2"
    review = check(rf"Let ${name}$ be a random variable and write {short}. Then \[ {step}. \]")
    assert [each.code for each in review.findings] == ["false-step"] * is_refuted
