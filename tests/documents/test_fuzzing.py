"""Whatever a file holds, reading it ends in steps or in an `InputError`. No prover runs here.

STABPROOF_LONG_TESTS=1 reads 50 times as many documents.
"""

import os
import random
from pathlib import Path

import pytest

from stabproof.checking.papers.posing import Posed
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.notation import Notation
from stabproof.errors import InputError

DOCUMENTS = 4000 if os.environ.get("STABPROOF_LONG_TESTS") else 80
CASES = [path.read_text() for path in sorted((Path(__file__).parent / "cases").glob("*.tex"))]
PIECES = r"""{ } { } ( ) [ ] \{ \} | \| ^ _ ' $ $$ \[ \] \\ & , . ; : = = \le \ge < \in \sim := \ne + - / ! 0 1 2 0.5
x y n i t f A e d T \pi \eta \infty \dots \cdot \quad \frac \sqrt \binom \left \right \big \langle \rangle \lfloor
\sum \prod \int \sup \min \argmin \arg \lim \log \exp \nabla \partial \top \hat \mathbb \mathrm \mathbf \text
\operatorname \E \Pr \mid \forall \exists \cup \over \overset \underbrace \tag \label \ref \footnote \substack \not
\def \let \newcommand \x #1 # \ifx \ifnum \else \fi \input \item \section \par \begin \end \begin{align} \end{align}
\begin{cases} \end{cases} \begin{proof} \end{proof} \begin{lemma} \end{lemma} \begin{pmatrix} \end{pmatrix} % ``` <!--
--> ≤ ² ‖ é ٣ Let if for where convex \newenvironment \DeclarePairedDelimiter""".split()
PIECES += ["\n", "\n\n", " ", "% stabproof: given ", "% stabproof: vector x\n", "Lemma 1. ", "Proof. ", "\n# "]
LEAVES = r"x y w x_t x_{t+1} x^* \hat{w} A X_i n T \eta 0 1 2 \infty e f \sigma_i^2".split()
FORMS = r"""@+@ @-@ @@ \frac{@}{@} (@) (@)^{@} (@)^\top A^{-1}(@) \|@\| \|@\|_1 \|@\|_\infty |@| \langle@,@\rangle
f(@) \nabla{f}(@) \Pi_K(@) \sqrt{@} \log(@) e^{@} \max\{@,@\} \sum_{t=1}^T@ \sum_{i\in{S}}@ \prod_{i=1}^n@
\int_0^1@\,dx \sup_{w}@ \sup_{\theta}@ \inf_{\|w\|\le1}@ \argmin_{w\in{K}}@ \E[@] \E[@\mid@] \E_{w}[@] \Pr(@>@)
\mathbb{1}\{@\le@\} @+\dots+@ O(@) \mathrm{Var}(@) (@)! \mathrm{KL}(@\|@) \operatorname{tr}(@) \det(@) \|@\|_{@}
(@)_i @\cup@ \{i:@>@\} \mathbb{E}_t[@] \mathbb{E}[@\mid@] \mathbb{E}_{x\sim{@}}[@] H(@) \frac{d}{dx}@ \lim_{n\to\infty}@
\int@\,d\mu \sum_{j<i}@ @\otimes@ \begin{pmatrix}@&@\\@&@\end{pmatrix} \mathcal{T}@""".split()
LEADS = ["", "Let", "Suppose", "If", "For all", "Since", "Let $f$ be convex and $L$-smooth, $A$ a matrix, and", "Then"]


def formula(chance, depth=3):
    if depth == 0 or chance.random() < 0.2:
        return f" {chance.choice(LEAVES)} "
    first, *rest = chance.choice(FORMS).split("@")
    return first + "".join(formula(chance, depth - 1) + piece for piece in rest)


def well_formed(chance):
    def said(depth):
        return formula(chance, depth - 1) + chance.choice(["=", "=", r"\le", ">"]) + formula(chance, depth)

    return "They are independent. " + "".join(rf"{chance.choice(LEADS)} ${said(1)}$. \[{said(3)}\] " for _ in range(3))


def damaged(chance):
    text = chance.choice([chance.choice(CASES), well_formed(chance)])
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(text) + 1)
        text = text[:at] + chance.choice(PIECES) + " " + text[at + chance.choice([0, 0, 1, 3, 20]) :]
    return text


def soup(chance):
    def some():
        return " ".join(chance.choices(PIECES, k=chance.randint(1, 6)))

    return "".join(rf"{some()} \[ {some()} = {some()} \] " for _ in range(3))


def read(path):
    """The number of relations that got as far as a task for the provers."""
    paper, count = model_of(read_manuscript(path)), 0
    notation = Notation(paper)
    for step in paper.relations:
        try:
            posed = Posed(step, notation)
        except Unreadable:
            continue
        count += bool(posed.obligation(posed.supports, 1).claim([]).variables)
    return count


@pytest.mark.parametrize("kind", [well_formed, damaged, soup])
def test_no_document_crashes_the_reader(kind, write):
    posed = 0
    for seed in range(DOCUMENTS):
        chance = random.Random(seed)
        text = kind(chance)
        try:
            posed += read(write(chance.choice(["a.tex", "a.tex", "a.md"]), text.encode()))
        except InputError as error:
            assert error.place is not None, text
        except Exception as error:
            raise AssertionError(f"seed {seed}:\n{text}") from error
    assert posed > 0
