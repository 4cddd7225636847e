"""Terms, trees and witnesses are shown as their paper writes them."""

import shutil
import subprocess

import pytest

from stabproof.documents.notation import latex, name_text, node_latex, node_text, text, witness_text
from stabproof.terms.build import ORIGIN, vector
from stabproof.terms.claims import Witness
from stabproof.terms.sorts import INT
from stabproof.terms.tree import lam, num, var

FORMULAS = [
    r"\|\hat{\mathbf{w}}_{t+1} - w^*\|^2 \le \eta_t \langle \nabla f_t(w_t), \bar{\mathcal{B}}'_n u \rangle",
    r"\mathbb{E}_{h \sim \rho}[\ell(h; z)] \le \sum_{x \in \mathcal{X}} \sqrt{p(x)} + \tilde{O}(n^{-1/2})",
    r"\Pr(\exists i: X_{(i)} > 1 \mid \mathcal{F}_t) \le \lim_{n \to \infty} \frac{\partial}{\partial x} \mathfrak{R}",
    r"\det \begin{pmatrix} a & 1 \\ 0 & \mathrm{Reg}_T \end{pmatrix} \le \int \min(\mathbb{1}_A, \text{5\% of x_1})",
]


@pytest.mark.parametrize(
    ("name", "shown"),
    [("B_cal_n", "ℬ_n"), ("x_star", "x^*"), ("grad_f", "∇f"), ("theta_bold_hat", "𝛉\u0302"), ("x_min'", "x'_min")],
)
def test_a_name_is_shown_without_the_words_for_its_fonts(name, shown):
    assert name_text(name) == shown


def test_a_term_has_subscripts_and_a_plain_zero(last_step):
    step, reader = last_step(r"Let $w_t \in \mathbb{R}^d$. Then \[ w_{t+1} - \eta \nabla f(w_t) = 0 \]")
    assert text(reader.goal().term) == node_text(step.formula) == "w_{t+1} - eta*∇f(w_t) = 0"
    assert latex(reader.goal().term).replace(" ", "") == r"w_{t+1}-\eta\nablaf(w_{t})=0"
    assert text(ORIGIN) == "0"


def test_a_witness_gives_the_members_that_the_step_has(last_step):
    _, reader = last_step(r"Let $w_t \in \mathbb{R}^2$. Then \[ \|w_{t+1}\| \le \|w_t\| \]")
    goal, k = reader.goal().term, var("k", INT)
    family = next(each for each in goal.free if each.sort.kind == "function")
    point = Witness({reader.variable("t"): num(1), family: lam(k, vector([k, 0]))}, dimension=2)
    assert witness_text(point, [goal]) == {"t": "1", "w_{t+1}": "(2, 0)", "w_t": "(1, 0)"}


def test_a_refuted_step_shows_no_internal_name(steps):
    (step,) = steps(r"Let $\hat{a}_1, \dots, \hat{a}_n > 0$. Then \[ \sum_{i=1}^n \hat{a}_i \le \hat{a}_1 \]")
    assert step.verdict == "refuted"
    assert {"n", "a\u0302_1", "a\u0302_2"} <= step.witness_text.keys()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_with_the_ams_packages_alone(last_step, tmp_path):
    read = [last_step(rf"\[ {formula} \]") for formula in FORMULAS]
    printed = [each for step, reader in read for each in (node_latex(step.formula), latex(reader.goal().term))]
    body = "".join(f"\\[ {each} \\]\n" for each in printed)
    assert body.isascii()
    start = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "all.tex").write_text(start + body + r"\end{document}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, input="", text=True
    )
    assert done.returncode == 0, done.stdout[-1000:]


def test_a_doubt_quotes_the_source_as_typed(last_step):
    step, _ = last_step(r"\[ 1/2\hat{a} \mathcal{B} \le 1 \]")
    assert step.doubts == (r"all of `2\hat{a} \mathcal{B}` was read as the denominator",)
