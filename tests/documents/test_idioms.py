"""Terms of the trade and turns of speech: what each gives a step, and a twin that must give it nothing."""

import pytest

from stabproof.checking.papers.posing import Posed
from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.notation import Notation, text

MEAN = r" Then \[ \mathbb{E}[W_3] = 0 \]"
TALL = r"$V \in \mathbb{R}^{n \times k}$"
IMAGE = r" Let $z \in \mathbb{R}^k$. Then \[ \|V z\| \le c \]"
STEP = r" and for all $k \ge 0$, \begin{equation}\label{s} u_{k+1} \le u_k / 2 . \end{equation} "
TAIL = r" Then \[ \Pr(W \ge 1) \le c \]"

# A document, a premise of its last step if `@` is the first text, and a text with which that is no premise.
CASES = [
    (r"Suppose that the @ $u_k \ge 0$ satisfy $u_0 = 1$. Then \[ u_3 \ge 0 \]", "∀k: u_k >= 0", "gaps", "last gap"),
    (r"Let $V$ and $W$ be @ random variables." + TAIL, "𝔼[V*W] =", "uncorrelated", "correlated"),
    (r"Let $V$ and $W$ be uncorrelated random variables@." + TAIL, "𝔼[V*W] =", "", " given $Z$"),
    (r"Let $W$ be a @Bernoulli variable with parameter $1/2$." + TAIL, "𝔼[W] =", "", "symmetric "),
    (r"Let $A, B \in \mathbb{R}^{n \times n}$ be matrices that commute@. \[ AB = C \]", "= B*A", "", " with $C$"),
    (r"Let $A$ and $B$ be @ events. Then \[ \Pr(A) \le c \]", "ℙ(A and B) = 0", "disjoint", "nested"),
    (
        r"Let $A_1, \dots, A_m$ be events, @ of probability at most $q$. Then \[ \Pr(A_1) \le c \]",
        "<= q",
        "each",
        "some",
    ),
    (r"Let $W_1, \dots, W_m$ be Bernoulli variables with @ $q_1, \dots, q_m$." + MEAN, "= q_k", "means", "odds"),
    (
        r"Let $W_1, \dots, W_m$ be independent, where @ $W_i$ satisfies $|W_i| \le c$." + MEAN,
        "<= m: |W_i|",
        "each",
        "some",
    ),
    (
        r"Let $W$ be a random vector with @ $S$. Then \[ \mathbb{E}\|W\|^2 \le c \]",
        "= S",
        "covariance matrix",
        "precision",
    ),
    (r"Let $A \subseteq [n]$ be a set of @ $m$. Then \[ |A| \le c \]", "|A| = m", "size", "size at most"),
    (r"Let $a, b \in \mathbb{R}^k$ be @. Then \[ \|a + b\| \le c \]", "⟨a, b⟩ = 0", "orthogonal", "parallel"),
    (r"Let $V \in \mathbb{R}^{k \times k}$ be @." + IMAGE, "V^⊤ = -V", "skew-symmetric", "symmetric"),
    (r"Let $U, V \in \mathbb{R}^{k \times k}$ be matrices that @." + IMAGE, "U*V = V*U", "commute", "do not commute"),
    (
        r"Let $V \in \mathbb{R}^{k \times k}$ be symmetric with @ eigenvalue $c > 0$." + IMAGE,
        "(V) = c",
        "smallest",
        "an",
    ),
    (
        r"Let $(W_j)_{j \ge 0}$ be a @ with respect to $(\mathcal{G}_j)$." + MEAN,
        "𝒢_j] = W_j",
        "martingale",
        "supermartingale",
    ),
    (
        r"Let $(W_j)$ be a @ with respect to $(\mathcal{G}_j)$." + MEAN,
        "𝒢_j] >= W_j",
        "submartingale",
        "local submartingale",
    ),
    (r"Let $(W_j)_{j \ge @}$ be a martingale." + MEAN, "0 <= j: 𝔼[W_{j+1}", "0", "1"),
    (
        r"@ $W_1, \dots, W_m$ is a martingale difference sequence." + MEAN,
        "_{k-1}] = 0",
        "Assume that",
        "Suppose $m > 1$ or",
    ),
    (
        r"Let $(\mathcal{G}_j)$ be a @. Then \[ \mathbb{E}[W \mid \mathcal{G}_2] = 0 \]",
        "filtration(",
        "filtration",
        "family",
    ),
    (
        r"Let $W_1, \dots, W_m$ be random variables with $|W_i| \le c$@." + MEAN,
        "1 <= i <= m: |W_i|",
        "",
        " for $i = 1$",
    ),
    (r"Let $W$ be a Bernoulli random variable with @ $q \in (0, 1)$." + TAIL, "𝔼[W] = q", "parameter", "variance"),
    (r"Let $W_1, \dots, W_m$ be i.i.d. @ random variables with mean $q$." + MEAN, "W_ι = 1", "Bernoulli", "Poisson"),
    (r"Let $W$ be a @ of independent Bernoulli variables." + TAIL, "W = ∑", "sum", "weighted sum"),
    (r"Let $W$ be sub-Gaussian with @ $s^2$." + TAIL, "lambda^2*(s^2)", "variance proxy", "variance"),
    (r"Let $W$ be a random variable with @ mean $q$." + TAIL, "𝔼[W] = q", "finite", "conditional"),
    (r"Let $A$ and $B$ be events of @ probability. Then \[ \Pr(A) \le c \]", "ℙ(A) > 0", "positive", "equal"),
    (
        r"Suppose that @ of the events $A_1, \dots, A_m$ has probability at most $q$. Then \[ \Pr(A_1) \le c \]",
        "ℙ(A_k) <= q",
        "each",
        "one",
    ),
    (
        r"Let $r$ be a probability @ function on a finite set $V$. Then \[ \sum_{v \in V} r(v)^2 \le c \]",
        "r(v) = 1",
        "mass",
        "generating",
    ),
    (r"Let $w_1, \dots, w_m$ be reals that sum to @. Then \[ w_1 \le c \]", "w_k = 1", "one", "at most one"),
    (r"Let $A$ and $B$ be @ finite sets. Then \[ |A \cup B| \le c \]", "k ∈ A and k ∈ B", "disjoint", "distinct"),
    (rf"Let {TALL} have orthonormal @." + IMAGE, "V^⊤*V = I", "columns", "rows"),
    (rf"Let {TALL} have full @ rank." + IMAGE, "V^⊤*V ≻ 0", "column", "row"),
    (rf"Suppose that {TALL} is such that $V^\top V$ is @." + IMAGE, "det(", "invertible", "not invertible"),
    (r"Let $V \in \mathbb{R}^{k \times k}$ be an @ projection." + IMAGE, "V^⊤ = V", "orthogonal", "oblique"),
    (r"Let $V \in \mathbb{R}^{k \times k}$ be @ with eigenvalues in $[a, b]$." + IMAGE, "V ⪯ b*I", "symmetric", "real"),
    (r"Let $e_1, \dots, e_m$ be @ basis of $\mathbb{R}^m$. Then \[ \|e_1\| \le c \]", "e_ι = e_ι", "the standard", "a"),
    (r"Let $g$ be a classifier with values in @. Then \[ g(x) \le c \]", "g(x0) = 1", r"$\{0, 1\}$", "a set"),
    (r"Let the margin @ $c \in (0, 1)$. Then \[ c^2 \le c \]", "c < 1", "be", "never be"),
    (
        r"The sequence $(u_k)$ @ $u_0 = 1$," + STEP + r"Then \[ u_3 \le 1 \]",
        "u_0 = 1",
        "starts from",
        "need not start from",
    ),
    (r"Assume $u_0 = 1$," + STEP + r"Using \eqref{s} @ $J \ge 1$ rounds, \[ u_J \le 1 \]", "J >= 1", "for", "until"),
    (r"Let $c > 0$, and @ $b = 2c$ for the width. Then \[ b > c \]", "b = 2*c", "write", "test"),
]


@pytest.fixture
def posed(write):
    def last(source):
        paper = model_of(read_manuscript(write("paper.tex", source)))
        return Posed(paper.relations[-1], Notation(paper))

    return last


@pytest.mark.parametrize(("source", "premise", "right", "wrong"), CASES)
def test_it_gives_a_premise_and_its_twin_does_not(source, premise, right, wrong, posed):
    def is_given(words):
        supports = posed(source.replace("@", words)).supports
        return any(premise in text(each.term) for each in supports if each.standing != "guess")

    assert is_given(right)
    assert not is_given(wrong)


@pytest.mark.parametrize(("words", "is_claimed"), [("never increases the size", True), ("does not give", False)])
def test_a_denial_in_a_lead_may_leave_the_display_claimed(words, is_claimed, posed):
    assert posed(rf"Clipping {words}: \[ \min(x, 1) \le x \]").relation.asserted == is_claimed


def test_a_display_after_a_where_clause_is_the_claim(posed):
    assert posed(r"By symmetry, where $n \ge 0$ is an integer, \[ a_n \le 1 \]").relation.role == "step"


@pytest.mark.parametrize(("given", "is_read"), [(r"$1 \le a < b < \infty$", True), ("$a, b > 0$", False)])
def test_a_letter_below_a_norm_is_an_exponent_if_it_has_the_range_of_one(given, is_read, posed):
    goal = posed(rf"Let {given} and $v \in \mathbb{{R}}^d$. Then \[ \|v\|_b \le \|v\|_a \]").goal
    assert bool(goal.opaque) != is_read


@pytest.mark.parametrize(("part", "is_summed"), [(r"A \subseteq V", True), (r"A \subseteq W", False)])
def test_the_mass_of_a_part_is_the_sum_of_its_weights(part, is_summed, posed):
    goal = posed(rf"Let $P$ be a distribution on a finite set $V$, and let ${part}$. Then \[ P(A) \le 1 \]").goal
    assert ("∑" in text(goal.term)) == is_summed


def test_a_divergence_is_written_out_only_as_it_was_defined(posed):
    given = r"Let $P$ and $Q$ be positive distributions on a finite set $V$, and let $A \subseteq V$. "
    given += r"Let $C(P \| Q) = \sum_{v \in V} P(v)^2 / Q(v)$. Then \[ P(A) Q(A) \le C(@) \]"
    assert not posed(given.replace("@", r"P \| Q")).goal.opaque
    assert posed(given.replace("@", r"Q \| P")).goal.opaque


def test_the_divergence_of_samples_is_granted_only_for_one_count(posed):
    step = r"\[ \|P^{\otimes n} - Q^{\otimes @}\|_1 \le \mathrm{KL}(P \| Q) \]"
    same, other = (text(posed(step.replace("@", count)).goal.term) for count in "nm")
    assert same.endswith("/n")
    assert not other.endswith(("/n", "/m"))


def test_a_matrix_that_only_a_definition_has_keeps_its_sizes(posed):
    source = (
        rf"Let {TALL} and $H = V (V^\top V)^{{-1}} V^\top$. Let $y \in \mathbb{{R}}^n$. Then \[ \|H y\| \le \|y\| \]"
    )
    assert not any(each.read.opaque for each in posed(source).supports)


def test_the_range_of_an_index_is_not_what_a_sentence_describes(posed):
    source = r"Let $\{W_n^i, i = 1, \ldots, d\}$, $n = 1, 2, \ldots$ be Rademacher. Then \[ n W_n^1 \le c \]"
    said = [text(each.term) for each in posed(source).supports]
    assert ("1 <= n" in said, "n = 1 or n = -1" in said) == (True, False)
