"""Steps that are followed by way of a notation or a wording, each with a twin that must not be."""

import pytest

KL = r"\mathrm{KL}"
PAIRS = KL + r"((U, V), (U', V'))"
NORMALS = r"Let $P = \mathcal{N}(u, I)$ and $Q = \mathcal{N}(v, I)$ be two distributions. Then "
DESCENT = r"\[ f(y) \le f(x) + \langle \nabla f(x), y - x \rangle + \frac{L}{2} \|y - x\|^2 \]"
SLOPES = r"\[ \|\nabla f(x) - \nabla f(y)\| \le L \|x - y\| \]"
FEW = r"\[ \|v\|_1 \le \sqrt{k} \|v\|_2 \]"
ROW = r"\[ \sum_{j=1}^n M_{1j} = 1 \]"
MIDPOINT = r"\[ h(0) \le \frac{h(-1) + h(1)}{2} \]"
SMOOTH_RESULT = r"\begin{lemma}\label{a} Let $f$ be $L$-smooth and let $0 < c < 1$. Then $h(c) > 0$. \end{lemma} "
CLAIMS = (
    "**Lemma 1** The following hold.\n\n- If $c > 1$, then $c^3 > 1$.\n- If $c < 0$, then $c^3 < 0$.\n\n**Proof:**\n\n"
)

# A document in which `@` stands for the first text, whose last step is followed, or for the second.
TWINS = [
    (rf"\[ {KL}(V, V') @ {PAIRS} \]", r"\le", r"\ge"),
    (NORMALS + r"\[ \mathcal{N}(u, I) + 2 \mathcal{N}(v, I) = @ \]", "P + 2Q", "Q + 2P"),
    (r"Assume that each $f_i$ @. \[ \|\nabla f_i(x) - \nabla f_i(y)\|^2 \le L^2 \|x - y\|^2 \]", "is $L$-smooth", "is"),
    (r"Suppose $f$ is @ and its gradient is $L$-Lipschitz. " + DESCENT, "differentiable", "a part of $h$"),
    (r"Suppose $\|\nabla f(u) - \nabla f(v)\| \le L \|u - v\|$ for all @. " + DESCENT, "$u, v$", "$u, v \\in K$"),
    (r"Suppose the map $G$ is a $\rho$-contraction@. \[ \|G(u) - G(v)\| \le \rho \|u - v\| \]", "", " in the sup norm"),
    (r"Suppose the @ $G$ is a $\rho$-contraction. \[ \|G(u) - G(v)\| \le \rho \|u - v\| \]", "map", "compressor"),
    (r"Let $G$ be nonexpansive@. \[ \|G(u) - G(v)\| \le \|u - v\| \]", "", " on $K$"),
    (r"Let $G$ be nonexpansive@. \[ \|G(u) - G(v)\| \le \|u - v\| \]", "", " in the Bregman sense"),
    (r"Let $f$ be $L$-smooth@. " + SLOPES, "", " in each coordinate"),
    (r"Let $f$ be $L$-smooth, i.e., $\|\nabla f(u) - \nabla f(v)\| \le @ \|u - v\|$. " + DESCENT, "L", "2L"),
    (
        r"A map $C$ is a $c$-contraction if $@$. Let $G$ be a $\rho$-contraction."
        r" \[ \|G(u) - G(v)\| \le \rho \|u - v\| \]",
        r"\|C(x) - C(y)\| \le c \|x - y\|",
        r"\|C(x) - x\|^2 \le (1 - c) \|x\|^2",
    ),
    (r"We minimise $f$ over $@$. Let $f$ be convex with minimiser $u$. \[ f(u) \le f(y) \]", r"\mathbb{R}^d", "K"),
    (
        r"Let $S$ be the set of @ states. Assume $r(s, a) \le 1$ for all $(s, a) \in S \times A$. \[ r(s', a) \le 2 \]",
        "all",
        "non-terminal",
    ),
    (r"Let $f$ be convex@ with minimizer $u$. \[ f(u) \le f(y) \]", "", " on $K$"),
    (r"Denote by $m$ the minimum value of $f$@. \[ f(x) - f(y) \le f(x) - m \]", "", " over $K$"),
    (r"Suppose $f$ is bounded below by $m$@. \[ f(x) - f(y) \le f(x) - m \]", "", " on $K$"),
    (r"Assume that $g \le c$@. \[ g(5) \le c \]", "", r" for all $u \in [1, 2]$"),
    (r"Let $u < 0$. Assume that $g \le c$@. \[ g(1 - u) \le c \]", "", " whenever $u < 0$"),
    (r"@ $g \le c$. \[ g(v) \le c \]", "Suppose that", "Let $p$ be a point where"),
    (
        r"Let $f : \R^d \to \R$ and $y \in \R^d$. Let $m = \inf_x f(x)$@. Then \[ m \le f(y) \]",
        "",
        ", where the infimum is over all sparse vectors",
    ),
    (r"Let $y \in \R^d$ and $m = \inf_{x @} f(x)$. Here $x$ is feasible. \[ m \le f(y) \]", r"\in \R^d", ""),
    (
        r"@ Assume $|r(s, a)| \le 1$ for all $(s, a) \in \mathcal{S} \times \mathcal{A}$. \[ r(s_t, a_t) \le 1 \]",
        "",
        r"Let $\mathcal{A} = \{a : c(a) \le 0\}$.",
    ),
    (r"\begin{assumption} The noise is bounded, @ \[ |z| \le 1 . \] \end{assumption} \[ z^2 \le 1 \]", "", "or else"),
    (r"Assume $\|x - y\| \le D$ for all $x, y \in K$. Let $u, @ \in K$. \[ \|u - v\|^2 \le D^2 \]", "v", "w"),
    (r"\[ \Pr(\exists t \in [n] : X_t > 1) \le \sum_{t=1}^{@} \Pr(X_t > 1) \]", "n", "n - 1"),
    (r"\[ \Pr(\sum_{t=1}^n X_t > n) \le \Pr(\exists t \in [n] : X_t > @) \]", "1", "2"),
    (r"Let $v \in \mathbb{R}^d$ be $k$-sparse@. " + FEW, "", " in the Fourier domain"),
    (r"@Let $v \in \mathbb{R}^d$ be $k$-sparse. " + FEW, "", "We call a vector $k$-sparse if it has $k$ blocks. "),
    (
        r"@Let $M \in \mathbb{R}^{n \times n}$ be a stochastic matrix. " + ROW,
        "",
        "A stochastic matrix means by columns. ",
    ),
    (r"Let $M \in \mathbb{R}^{n \times n}$ be a stochastic matrix@. " + ROW, "", " with Gaussian entries"),
    (r"Let $h : \mathbb{R} \to \mathbb{R}$ be convex@. " + MIDPOINT, "", r" for $u \ge 0$"),
    (r"Let $h : \mathbb{R} \to \mathbb{R}$ and $u > 1$. Suppose $h$ is convex@. " + MIDPOINT, "", " at $u$"),
    (
        r"Suppose that@ $U$ and $V$ are independent. \[ \mathbb{E}[UV] = \mathbb{E}[U] \mathbb{E}[V] \]",
        "",
        ", given $W$,",
    ),
    (r"@ \[ \sum_j b_j \le 1 + \sum_{j=1}^m b_j \]", "Then", r"Summing over $j = 0, \dots, m$ gives"),
    (r"Summing over $@$ gives \[ \sum_j b_j = b_0 + \sum_{j=1}^m b_j \]", r"j = 0, \dots, m", r"i = 0, \dots, m"),
    (r"Summing from $j = 0$ to $j = @$ gives \[ \sum_j b_j = b_0 + \sum_{j=1}^m b_j \]", "m", "m - 1"),
    (r"For $j = @$ to $m$, we have \[ j^2 \le m^2 \]", "1", "k"),
    (r"Let $f$ be @ function which is $L$-smooth. " + SLOPES, "a", "the gradient of a"),
    (r"Assume we have a function $f$ that is $L$-smooth@. " + SLOPES, "", " near the optimum"),
    (r"Consider a convex function $f$ with @. " + SLOPES, "$L$-Lipschitz gradient", "$L$ smooth"),
    (r"Consider @ $L$-smooth and convex function $f$. " + SLOPES, "an", "the envelope of an"),
    (r"Let $f$ be convex with minimiser $u$, and @. \[ f(u) \le f(y) \]", "let $c > 0$", "domain $K$"),
    (r"Let $w^*$ be the @ minimum of $f$. \[ f(w^*) \le f(y) \]", "global", "local"),
    (r"Let $D$ be an upper bound on $\|u - v\|$@. \[ \|u - v\|^2 \le D^2 \]", "", ", up to a constant"),
    (r"Let $D$ be @ bound on $h(u) - h(v)$. \[ h(u) \le h(v) + D \]", "an upper", "a lower"),
    (r"Let the step size be $c = 1/L$@. Then \[ c L = 1 \]", "", " or smaller"),
    (SMOOTH_RESULT + r"Assume $f$ as in Lemma \ref{a}@. " + SLOPES, "", ", but for its smoothness"),
    (SMOOTH_RESULT + r"Let $@$ be as in Lemma \ref{a}. \[ c^2 \le 1 \]", "c", "f"),
    (r"\[ \sup_{h \in H} (h(u) + h(v)) @ \sup_{h \in H} h(u) + \sup_{h \in H} h(v) \]", r"\le", "="),
    (r"\[ \sup_{h \in H} h(u) - \sup_{h \in H} h(v) \le \sup_{h \in @} (h(u) - h(v)) \]", "H", "G"),
    (
        r"\[ \E \sup_{h \in H} (h(U) - h(V)) \le \E \sup_{h \in H} h(U) @ h(V) \]",
        r"- \E \inf_{h \in H}",
        r"- \E \sup_{h \in H}",
    ),
    (r"\[ \E \max_j Z_j @ \max_j \E Z_j \]", r"\ge", r"\le"),
    (r"Assume $c_t \le 1$ for all $t$ and $@ \le M$ for all $t$. \[ c_1 + d_1 \le 1 + M \]", "d_t", "e_t"),
    (
        r"Suppose that for each $t$, $c_t \le 1$, and for each $s$, $@$. \[ c_1 + d_1 \le 1 + M \]",
        r"d_s \le M",
        r"d_s \ge M",
    ),
    (r"Let $N_a \le M$ for @. \[ \sum_{a \in A} N_a \le \sum_{a \in A} M \]", "all $a$", r"all $a \in B$"),
    (r"Assume $r(s) \le 1$ for every @state $s$. \[ r(u) \le 2 \]", "", "terminal "),
    (
        r"Suppose the noise is unbiased, $\E Z = 0$, @ has bounded variance, $\E Z^2 \le 1$. \[ \E Z^2 \le 2 \]",
        "and",
        "or",
    ),
    (
        r"@Let $g_t \in \partial f_t(x_t)$. \[ f_1(x_1) - f_1(u) \le \langle g_1, x_1 - u \rangle \]",
        "",
        "Fix $t \\ge 2$. ",
    ),
    (r"Let $v$ minimize $f$@. \[ f(v) \le f(y) \]", "", " over $K$"),
    (r"Let $f$ be convex@ and let $v$ be its unique minimizer. \[ f(v) \le f(y) \]", "", " on $K$"),
    (
        r"@Let $f : \mathbb{R}^d \to \mathbb{R}$, $y \in \mathbb{R}^d$ and $m = \inf_x f(x)$. \[ \|y\| + f(y) \ge m \]",
        "",
        "Only feasible points count. ",
    ),
    (r"Let $h$ be positive and @$L$-Lipschitz. \[ h(u) - h(v) \le L |u - v| \]", "", "log "),
    (r"Let $h$ be continuous and @Lipschitz with constant $L$. \[ h(u) - h(v) \le L |u - v| \]", "", "gradient "),
    (r"Let $1 \le s < m$ be integers. \[ \sum_{j<m} a_j = \sum_{@} a_j \]", "1 \\le j < m", "s < j < m"),
    (r"Let $1 \le s < m$ be integers. \[ \sum_{j<m} a_j = \sum_{j=1}^{@} a_j \]", "m-1", "s"),
    (r"Let $h$ be $1$-Lipschitz with $h(0) = @$. \[ |h(u)| \le |u| \]", "0", "1"),
    (
        r"Let $c > 0$ and $n > 1$ be constants. \[ \E \log \sum_{i=1}^n e^{c X_i} @ \log \E \sum_{i=1}^n e^{c X_i} \]",
        r"\le",
        r"\ge",
    ),
    (
        r"Let $f$ be @ and $m = \frac{1}{n} \sum_{i=1}^n x_i$, where $x_i \in \mathbb{R}^d$."
        r" \[ f(m) - f(u) \le \frac{1}{n} \sum_{i=1}^n (f(x_i) - f(u)) \]",
        "convex",
        "concave",
    ),
    (
        r"A function is $c$-smooth if $h(v) \le h(u) + c$. Let $f$ be $G$-Lipschitz and $L$-smooth. @",
        r"\[ f(u) - f(v) \le G |u - v| \]",
        SLOPES,
    ),
    (r"Summing over $t = 1, \dots, T$@, \[ \sum_t c = c T \]", "", " except the last"),
    (
        r"Let $\Pi_K$ denote the projection onto $K$@, and let $u \in K$. \[ \|\Pi_K(y) - u\| \le \|y - u\| \]",
        "",
        " in the Mahalanobis metric",
    ),
    (r"Assume $@_{x \in K} \|x\| \le R$ and let $u \in K$. \[ \|u\|^2 \le R^2 \]", r"\sup", r"\inf"),
    (r"Let $K$ be a set whose @ is at most $D$, and let $u, v \in K$. \[ \|u - v\| \le D \]", "diameter", "radius"),
    (r"Assume that $r_t$ lies in $[0, 1]$ for @ $t$. \[ r_1 + r_2 \le 2 \]", "all", "some"),
    (r"Assume that each $r_t$ lies in $@$. \[ r_1 + r_2 \le 2 \]", "[0, 1]", "[0, 2]"),
    (r"Let $u$ be a vector of @norm at most $B$. \[ \|u\|^2 \le B^2 \]", "", "maximum "),
    (r"Let $h$ be a loss function taking values in $[@, 1]$. \[ h(u, z)^2 \le h(u, z) \]", "0", "-1"),
    (r"Assume that each local function $f_i$ is @$L$-Lipschitz. \[ f_1(u) - f_1(v) \le L |u - v| \]", "", "locally "),
    (r"Assume we have access to @ gradients: $\E Z = 0$. \[ \E Z \le 1 \]", "unbiased", "nearly unbiased"),
    (r"We have \[ h(u) \le 1 \] or@ \[ 0 \le 1 - h(u) \] Hence \[ h(u) \le 2 \]", ", rearranging,", " else"),
]
MARKDOWN_TWINS = [
    (CLAIMS + "• We start with the @ claim.\n\nThen\n\n$$c^2 \\ge c$$\n\n• This is clear.\n", "first", "second"),
    (CLAIMS + "• We cube it.\n\n@\n\n$$c^2 \\ge c$$\n\n• This is clear.\n", "Then", "• This is clear.\n\n• Then"),
    (CLAIMS + "• We cube it.\n\nThen\n\n$$c^2 \\ge c$$\n\n@• This is clear.\n", "", "There are two cases:\n\n"),
]


@pytest.mark.parametrize(("text", "right", "wrong"), TWINS + MARKDOWN_TWINS)
def test_a_step_is_followed_and_its_twin_is_not(text, right, wrong, steps):
    name = "note.md" if text.startswith("**") else "paper.tex"
    assert steps(text.replace("@", right), name)[-1].followed
    assert not steps(text.replace("@", wrong), name, timeout=0.4)[-1].followed


def test_the_mean_of_a_conditional_divergence_is_under_the_first_law_only(read):
    chain = rf"\[ {PAIRS} = {KL}(U, U') + \mathbb{{E}}_{{u \sim @}} [{KL}(V \mid U = u, V' \mid U' = u)] \]"
    right, wrong = (read(chain.replace("@", law))[0][2] for law in ("U", "U'"))
    assert "∫ U(u)*KL((V | U)(u) ‖ (V' | U')(u)) du" in right
    assert "∫" not in wrong


def test_a_member_that_is_compared_with_a_number_is_an_entry(read):
    text = r"Let $W_{s,t}$ be a matrix. @ Then \[ (W_{1,2} + W_{1,3})^2 = V^2 \]"
    entry, block = (read(text.replace("@", known))[-1][2] for known in (r"We have $\E[W_{1,2}] = 1/n$.", ""))
    assert entry.startswith("(W_{1,2} + W_{1,3})^2")
    assert block.startswith("(W_{1,2} + W_{1,3})^{2}")


@pytest.mark.parametrize("words", [r"Summing over $t = 0, \dots, T - 1$,", r"We sum over $t \in [T]$ to get"])
def test_the_range_of_a_summation_claims_nothing_of_its_index(words, steps):
    text = r"Let $(a_t)_{t \ge 0}$ be reals. We have, for all $t \ge 0$, \[ a_{t+1} \le a_t . \] " + words
    text += r" \[ \sum_{t=1}^T a_t \le t \]"
    premises = steps(text, timeout=0.2)[-1].notes
    assert any("t >= 0" in each for each in premises)
    assert not any("⌊t⌋" in each for each in premises)


def test_the_constant_of_smoothness_is_a_factor_before_a_bracket(read):
    text = r"Let $f$ be $L$-smooth. Then \[ \|\nabla f(x)\|^2 \le 2L(f(x) - f(y)) \]"
    assert read(text)[-1][2].endswith("2*L*(f(x) - f(y))")


@pytest.mark.parametrize(
    ("words", "roles"),
    [
        ("The flow is the differential equation", ["assumption", "step"]),
        ("This gives the differential equation", ["step", "step"]),
        (r"\begin{proof} The flow is the differential equation", ["step", "step"]),
    ],
)
def test_an_equation_that_sets_up_a_model_is_no_step(words, roles, read):
    text = words + r" \[ \dot X + c X = 0 \] Hence \[ c X = -\dot X \]" + r"\end{proof}" * ("proof" in words)
    assert [role for _, role, _ in read(text)] == roles


@pytest.mark.parametrize(("words", "role"), [("The second method has updates", "definition"), ("Hence", "step")])
def test_a_later_section_may_present_another_update_rule(words, role, read):
    first = r"\section{One} Let $w(t+1) = w(t) - g(t)$. \section{Two} "
    assert read(first + words + r" \[ w(t+1) = w(t) - 2 g(t) \]")[-1][1] == role


def test_a_block_that_is_as_large_as_its_matrix_is_no_error(read):
    wide, square = (rf"\begin{{pmatrix}} {cells} \end{{pmatrix}}" for cells in ("A & B", r"A & B \\ B & A"))
    text = rf"Let $A, B$ be matrices and $M = {wide}$. \[ \|A + {wide}\|_F \le \|{square} + A\|_F \]"
    assert read(text)[-1][2].startswith("‖A + ")
