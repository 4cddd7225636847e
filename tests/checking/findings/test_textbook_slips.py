"""Slips whose models need discrete variables or the rim of a ball, and steps that only a name could save."""

import pytest

from stabproof.checking.papers import obstacles
from stabproof.checking.papers.posing import Posed
from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.notation import Notation

SLIPS = [
    r"Let $c \in \mathbb{R}^d$ and $r > 0$. Then"
    r" \[ \max_{v : \|v\|_\infty \le r} \langle c, v \rangle = r \|c\|_«1¦\infty» \]",
    r"Let $v \in \mathbb{R}^d$ satisfy $\|v\|_\infty \le B$. Then \[ \|v\|_2^2 \le «d¦\sqrt{d}» B^2 \]",
    r"Let $X$ and $Y$ be random variables. Then \[ I(X; Y) = H(X) + H(Y) «-¦+» H(X, Y) \]",
    r"Let $U$ and $V$ be random variables. Then"
    r" \[ \Pr(U = u \mid V = v) = \Pr(V = v \mid U = u)"
    r" \cdot «\frac{\Pr(U = u)}{\Pr(V = v)}¦\frac{\Pr(V = v)}{\Pr(U = u)}» \]",
    r"Let $P$ and $Q$ be distributions. Then"
    r" \[ \|P^{\otimes n} - Q^{\otimes n}\|_1^2 \le «2¦\frac{1}{4}» n \, \mathrm{KL}(P \| Q) \]",
]


@pytest.mark.parametrize("marked", SLIPS)
def test_a_slip_gets_a_warning_and_the_right_step_none(marked, versions, warnings):
    right, wrong = versions(marked)
    assert not warnings(right)
    assert warnings(wrong)


def test_cross_terms_that_may_vanish_get_no_warning(warnings):
    given = r"Let $z_1, \dots, z_n$ be martingale differences with $\mathbb{E}[z_k^2] \le s^2$ for all $k$. Then "
    assert not warnings(given + r"\[ \mathbb{E}\Big[ \Big( \sum_{k=1}^n z_k \Big)^2 \Big] \le n s^2 \]")


RATE = r"Let $r \in (0, 1)$ be the @. For all $k \ge 0$, \begin{equation}\label{s} u_{k+1} \le r u_k . \end{equation}"
RATE += r" By \eqref{s}, \[ u_2 \le r^3 u_0 \]"
NAMES = [
    (RATE, "rate of the method", "ratio of the first two errors"),
    (RATE, "rate of the method", "rate that is chosen below"),
    (
        r"Let $a, b > 0$, and let $c > 0$ be the gain of the filter@. Then \[ c \le 2 a b \]",
        r", with $c \le 3 a b$",
        "",
    ),
]


@pytest.mark.parametrize(("source", "plain", "telling"), NAMES)
def test_a_name_can_save_a_step_only_if_it_may_stand_for_a_formula(source, plain, telling, write):
    def cannot_be_saved(words):
        paper = model_of(read_manuscript(write("paper.tex", source.replace("@", words))))
        posed = Posed(paper.relations[-1], Notation(paper))
        test = obstacles.test_of(posed, ())
        reasons = [*obstacles.of_the_step(posed), *test.obstacles]
        assert reasons
        return obstacles.are_mere_names(posed, test, reasons)

    assert cannot_be_saved(plain)
    assert not cannot_be_saved(telling)
