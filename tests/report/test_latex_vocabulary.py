"""The new words as LaTeX."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from stabproof.report.latex import latex
from stabproof.syntax.claims import parse_claim, parse_term

GIVEN = ["matrix A, B", "vector u", "random X, Y", "sigma_algebra F", "finite S", "sequence a"]


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("(A*B)^T*u", r"(A B)^{\top} u"),
        ("(A + I)^-1 <= 2*I", r"(A + I)^{-1} \preceq 2I"),
        ("transpose(A^-1)", r"(A^{-1})^{\top}"),
        ("outer(u, A*u)", r"u (A u)^{\top}"),
        ("weighted_norm(u, A^-1)^2", r"\lVert u\rVert_{A^{-1}}^{2}"),
        ("lambda_min(A)", r"\lambda_{\min}(A)"),
        ("E[X | F]", r"\mathbb{E}[X \mid F]"),
        ("sum(a(k), k in S)", r"\sum_{k \in S} a_{k}"),
        ("[[1, 2], [3, 4]]", r"\begin{pmatrix} {1} & {2} \\ {3} & {4} \end{pmatrix}"),
        ("ℒ + 𝐰", r"\mathcal{L} + \mathbf{w}"),
    ],
)
def test_a_term_is_set_as_a_paper_would(text, wanted):
    assert latex(parse_term(text, GIVEN)) == wanted


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_each_claim_of_the_benchmark_compiles(tmp_path):
    lines = (Path(__file__).parents[1] / "benchmarks/data/mathematics.jsonl").read_text("utf-8").splitlines()
    claims = [parse_claim(record["claim"], record["given"]) for record in map(json.loads, lines)]
    body = "\n".join(rf"\[{latex(term)}\]" for claim in claims for term in (*claim.hypotheses, claim.conclusion))
    head = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{head}\n{body}\n\\end{{document}}")
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, input="", text=True
    )
    assert run.returncode == 0, run.stdout[-600:]
