"""Slips that a formula's writing shows, in steps that no model follows."""

import pytest

TERM = r"\frac{«\eta^2¦\eta» \sigma^2 d}{(1 - \rho) n} \Psi(u_t, v_t) + \Phi(u_t)"
RIGHT = TERM.replace("«", "").replace(r"¦\eta»", "")

SLIPS = {
    "term of the result that is being proved": rf"""\begin{{lemma}} \[ Q(w) \le {RIGHT} \] \end{{lemma}}
        \begin{{proof}} By the usual argument, \[ H(z) + z \le {TERM}. \] \end{{proof}}""",
    "stray letter": r"""\begin{align*} F(x_t) - F(u) &\le \Lambda(g_t, 2 x_t - «u¦q») \\
        &\le \Theta(2 x_t - u) \end{align*}""",
    "lost minus": r"\[ \Lambda(h(u) - h(v)) \ge c \|h(u) «- ¦»h(v)\|^2 \]",
    "inner limit": r"""\[ y_0 + \sum_{s=1}^t \Psi(u_s, v_s) b_s \prod_{r=«s¦s+1»}^t M_r
        = \sum_{s=1}^t \Psi(u_s, v_s) b_s \prod_{r=s}^t M_r \]""",
    "unsquared deviation": r"By Hoeffding's inequality, \[ \Pr(S - m > \epsilon) \le \exp(-2 n \epsilon«^2¦»). \]",
    "one side for two": r"By Azuma's inequality, \[ \Pr(|M_n| > t) \le «2¦» e^{-t^2/(2n)}. \]",
    "two values for one term": r"\[ \frac{P(A) P(B)}{P(A) + P(C)} = \frac{0.7 \cdot 0.2}{«0.7¦0.07» + 0.1} \]",
    "bound that is spent with another constant": r"""\begin{proof} First, \[ \Lambda(u) \le 2 b / m. \]
        By a coupling, \[ \|u - v\| \le «2¦» a b / m. \]
        Hence \[ \|u - v\|^2 \le 4 a^2 b^2 / m^2. \] \end{proof}""",
    "bound whose mean has another constant": r"""\begin{proof} On a bad draw, \[ g_{t+1} \le r g_t + «3¦» a_t M. \]
        Averaging, \[ \mathbb{E}[g_{t+1}] \le r \mathbb{E}[g_t] + \frac{3 a M}{m}. \] \end{proof}""",
    "hypothesis that allows too much": r"""\begin{lemma} If $a \le «1¦2»/M$, then \[ \Lambda(a) \le Q. \] \end{lemma}
        \begin{proof} We can use the contraction and $a \le 1/M$ s.t. $r_{t+1} \le r_t$. \end{proof}""",
    "range that is too wide": r"""\begin{lemma} Let $a \in [0, 1/«8¦2»]$. Then \[ \Lambda(a) \le Q. \] \end{lemma}
        \begin{proof} We have \[ \Lambda(a) \le \Psi(a). \]
        Finally, for any $a \in [0, 1/8]$, we have $\Psi(a) \le Q$. \end{proof}""",
    "reordered term": r"""\[ \Psi(u) + p + q + 2 M^2 h^2 s = \Phi(v, w) + p + q + 2 s M«^2¦» h^2 \]""",
    "term that is not scaled as the rest": r"""\begin{proof} We have
        \begin{equation} \label{one} h \Psi(u) \le h^2 \Phi(u) + 3 h s + \Lambda(u) / 2. \end{equation}
        Dividing \eqref{one}, \[ 2 \Psi(u) \le 2 h \Phi(u) + 6 s + \frac{\Lambda(u)}{«¦2»h}. \] \end{proof}""",
    "bound that is put in with another power": r"""\begin{proof} We have
        \begin{equation} \label{one} \Psi(u) \le \frac{h s M^2}{q} \Lambda(u). \end{equation}
        By \eqref{one}, \[ \Phi(u) + \Psi(u) \le \Theta(v) + \frac{h s M«^2¦»}{q} \Lambda(u). \] \end{proof}""",
    "cross term": r"""\[ \Psi(u) + \|g + z_{t+1}\|^2
        \le \Phi(u) + h (\|g\|^2 + \|z_{t+1}\|^2 + 2 \langle g, z_«{t+1}¦t» \rangle) \]""",
    "union": r"""\[ \Pr(|U + V| > a) «\le¦=» \Pr(|U| > a/2 \text{ or } |V| > a/2) \]""",
    "lost deviation": r"""We have \[ \Pr(U_i > \epsilon) \le e^{-m b \epsilon}. \]
        So \[ \Pr(V > \epsilon) \le m e^{-m b« \epsilon¦»}. \]""",
    "named deviation": r"""Let $\delta = G(s) - q$.
        By Hoeffding's inequality, \[ \Pr(S > m (G(s) - q)) \le e^{-2 m \delta«^2¦»}. \]""",
    "bound that is summed as an equation": r"""\begin{proof} We have
        \[ \langle z_i, Q z_j \rangle \le (1 - h r / 2)^{j - i} \Psi(z_i). \] Thus
        \[ \sum_{i=1}^m \langle z_i, z_j \rangle «\le¦=» \sum_{i=1}^m (1 - h r / 2)^{j - i} \Psi(z_i). \]
        \end{proof}""",
    "variance": r"\[ \Pr(|Y - m| \ge a) \le \frac{\mathrm{Var}(Y)}{a«^2¦»} \]",
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_miscopy_is_told_with_its_fix(name, warnings, mended, versions):
    true, false = versions(SLIPS[name])
    assert warnings(true) == []
    (finding,) = warnings(false)
    after = mended(false, finding)
    assert warnings(after) == []
    assert name == "inner limit" or "".join(after.split()) == "".join(true.split())  # either side may be the wrong one


@pytest.mark.parametrize(
    "source",
    [
        r"By Bernstein's inequality, \[ \Pr(S > t) \le \exp(-c t). \]",
        r"By Hoeffding's inequality, \[ \Pr(S_t > t \epsilon) \le \exp(-2 t \epsilon^2). \]",
        r"By Markov's inequality, \[ \Pr((Y - m)^2 \ge a) \le \frac{\mathrm{Var}(Y)}{a}. \]",
        r"\begin{proof} We have \[ \|u - v\| \le a b / m. \] So \[ \|u - v\| \le 2 a b / m. \] \end{proof}",
        r"""\begin{lemma} If $a \le 2/M$, then \[ \Lambda(a) \le Q. \] \end{lemma}
        \begin{proof} It is clear if $a \le 1/M$. If $a > 1/M$, we halve it. \end{proof}""",
        r"\[ \sum_{k=0}^T (1 - r)^{k-1} \Psi(u) \le \frac{2}{r} \Phi(u) \]",
        r"\[ \Lambda(u) = c u_1 + c u_2 + \cdots + c u_m \]",
        r"\[ \sum_{j < m} (v_j - v_s) = \sum_{j < s} (v_j - v_s) + \sum_{s < j < m} (v_j - v_s) \]",
        r"\[ \sum_{j=0}^m r^j \le \frac{1}{r} \sum_{j=1}^\infty r^j \]",
        r"Let $c_0 = 0$. Then \[ \sum_{j=0}^m c_j \le \sum_{j=1}^\infty c_j. \]",
        r"The graph has no loops, so \[ \sum_{j=1}^m A_{sj} = \sum_{j=1}^{s-1} A_{sj} + \sum_{j=s+1}^m A_{sj}. \]",
        r"By independence, \[ \mathbb{E}[M z \mid \mathcal{F}_{s-1}] = M \mathbb{E}[z \mid \mathcal{F}_s]. \]",
        r"Each part is at most $\|v\|$, so \[ \Lambda(u) \le h(\|v\| + \|v\|). \]",
        r"By a coupling, \[ \|u - v\| \le a b / m. \] Hence, crudely, \[ \|u - v\|^2 \le 4 a^2 b^2 / m^2. \]",
        r"For an even function, \[ (\psi \ast \left\|\cdot\right\|)^* = \psi^* \ast \left\|\cdot\right\|. \]",
        r"Let $u$ be a point at which $h$ is smallest. Then \[ h(u) \le h(v). \]",
        r"Let $c_j = 1$ for all $j$. Summing over $j = 0, \dots, m$ gives \[ \sum_j c_j = 1 + \sum_{j=1}^m c_j. \]",
        r"""\begin{proof} We have \[ -A u_1 = b_1 . \]
        Hence $-A S u_1 = b_1$, because $S^2 = \mathrm{id}$. \end{proof}""",
        r"By symmetry, \[ \mathbb{E}[Y \mid U > 0] \cdot \Pr(U > 0) = \frac{1}{2} \mathbb{E}[Y \mid U > 0]. \]",
        r"\[ s / \sqrt{T} + s / T = O(s / \sqrt{T}) \]",
        r"By the choice of the step, \[ h T = O(\sqrt{T}). \]",
        r"\[ \sum_{j < m} v_j = \sum_{j < s} v_j + \sum_{s \le j < m} v_j \]",
        r"""\begin{proof} Above, \[ m + g - 2 w = q - 2 w. \] Below, \[ m - g + 2 w \ge q + 2 w. \] \end{proof}""",
        r"""\begin{proof} We have \begin{equation} \label{one} \Psi(u) \le \eta^2 \Phi(u) + s + \Lambda(u).
        \end{equation} Steps are small, so \eqref{one} gives \[ \Psi(u) \le \eta \Phi(u) + s + \Lambda(u). \]
        \end{proof}""",
        r"""\begin{proof} Fix $u$ and $z$. We have \[ \Lambda(z) \le (1 - h r / 2)^{j - i} \Psi(u, h). \]
        It is attained: \[ \Lambda(u) = (1 - h r / 2)^{j - i} \Psi(u, h). \] \end{proof}""",
        r"By Hoeffding's inequality, \[ \Pr((S - m)^2 > a) \le 2 e^{-2 n a}. \]",
        r"""Let $v_{k+1} = v_k + s_k$, where the kick $s_k$ is perpendicular to $u$. Then
        \[ \|u + v_{k+1}\|^2 = \|u\|^2 + \|v_{k+1}\|^2 + 2 \langle u, v_k \rangle. \]""",
        r"""The modulus $K$ stays short of one. We have \[ R \le a b K^2 S / q. \]
        Hence \[ Q + R \le Q + a b K S / q. \]""",
        r"Since the number of rounds $M$ is an absolute constant, \[ M^2 s / T = O(M s / T). \]",
        r"""We have \[ g(\delta) = \delta Q + O(\delta^2). \]
        In fact the even terms cancel by symmetry, so \[ g(\delta) / \delta = Q + O(\delta^2). \]""",
        r"""\begin{proof} We have \[ r_k \le b + 2 h M. \]
        This is attained on the hardest instance, for which \[ \mathbb{E}[r_k] = b + 2 h M. \] \end{proof}""",
        rf"Others show \[ H(z) \le {RIGHT}, \] and we show \[ H(z) \le 2 {RIGHT}. \]",
        rf"""\begin{{proof}} On the left we solve \[ {RIGHT} = 0, \] that is, \[ 0 = {RIGHT}. \]
        On the right we solve \[ {RIGHT.replace("1 -", "1 +")} = 0. \] \end{{proof}}""",
    ],
)
def test_a_formula_that_rightly_differs_gets_no_warning(source, warnings):
    assert warnings(source) == []


@pytest.mark.parametrize(
    "marked",
    [
        r"\[ \Lambda(u) \le h(\|«u¦v»\| + \|v\|) + h(\|u\| - \|v\|) \]",
        r"\[ \Lambda(u) = u^{m} + v u^{m«-1¦»} + \cdots + v^{m} \]",
        r"\[ \sum_{k=0}^T (1 - r)^{k«¦-1»} \Psi(u) \le \frac{1}{r} \Phi(u) \]",
        r"\[ a \sum_{j < m} v_j = a \sum_{j < s} v_j + a \sum_{s «\le¦<» j < m} v_j \]",
        r"\[ \sum_{j=s}^m r^j \Lambda(u) \le \Lambda(u) \sum_{j=s«¦+1»}^\infty r^j \]",
        r"\[ \mathbb{E}[M_t z_s \mid \mathcal{F}_{s-1}] = (I - A)^t \mathbb{E}[z_s \mid \mathcal{F}_{s«-1¦»}] \]",
        r"\[ \lim_{p \to \infty} \log \Lambda(p) = \log \lim_{p \to «\infty¦1»} \Lambda(p) \]",
        r"\[ s / \sqrt{T} + q = O(s / «\sqrt{T}¦T» + q) \]",
        r"\[ a \sum_{j < m} v_j = a \sum_{j < s} v_j + a \sum_{«s \le j < m¦j \ge s»} v_j \]",
        r"""\begin{proof} We have
        \begin{equation} \label{one} \Psi(u) = \delta \Phi(u) + \delta s + O(\delta^3). \end{equation}
        Dividing \eqref{one}, \[ \Psi(u) / \delta = \Phi(u) + s + O(\delta^«2¦3»). \] \end{proof}""",
        r"Let $p = \sum_i a_i v_i$. In the limit, \[ \lim_{t \to \infty} p_t = a_1 v_«1¦i» = q. \]",
    ],
)
def test_a_misprint_that_has_no_sure_fix_is_told(marked, warnings, versions):
    true, false = versions(marked)
    assert (len(warnings(true)), len(warnings(false))) == (0, 1)


@pytest.mark.parametrize(
    ("bound", "count"), [(r"\min(u / r, v)", 1), (r"\min(u / 4, v)", 0), (r"r \min(u, v)", 0), (r"\min(u, W(v))", 0)]
)
def test_a_letter_that_a_long_paper_has_only_once_is_told(bound, count, warnings):
    filler = r"Suppose that \[ \Psi(u, v) \le \hat W + h. \] " * 2 + r"Let \[ m > 0. \] " * 48
    source = rf"{filler} \begin{{proof}} Then \[ \Psi(v, u) \le h + {bound}. \] \end{{proof}}"
    assert len(warnings(source)) == count
