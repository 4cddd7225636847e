"""A slip gets one warning, whose fix gives back the true text; and the true text gets none."""

import pytest

LEMMA = r"""\begin{lemma}Let $\eta > 0$ and $T \ge 1$. Then
\[ R \le «\frac{2 D}{\eta T}¦\frac{D}{\eta T}». \]
\end{lemma}
\begin{proof} We have \[ \eta T R \le 2 D. \] \end{proof}"""

SLIPS = {
    "constant": r"\[ (a + b)^2 = a^2 + «2¦3»ab + b^2 \]",
    "numeral that the lines before and after have": r"""\begin{align*} \Psi(u) + 3 a b c &\le q + «3 ¦»a b / m + s \\
        &= s + q + 3 a b / m \end{align*}""",
    "factor that would cancel": r"\[ \frac{1}{m} a + «\frac{1}{m} ¦»b c = \frac{1}{m} (a + c b) \]",
    "event": r"\[ \Pr(S > (1 - q) m) = \Pr(S - (1 - r) m > (r - q«¦^2») m) \]",
    "term that the next line has right": r"""\[ \frac{3^{-k} (u - v)^2}{m^2 (w + u)}
        \le \frac{«3¦5»^{-k} (u - v)^2}{m^2 w}. \] So \[ \Lambda(k) \le \Psi(\frac{3^{-k} (u - v)^2}{m^2 w}). \]""",
    "lost constant": r"\[ \|u - v\|^2 = \|u\|^2 - «2¦»\langle u, v\rangle + \|v\|^2 \]",
    "constant without braces": r"\[ \frac{x}{24} + \frac{x}{24} = \frac1«{12}¦6» x \]",
    "sign": r"\[ -\eta g^2 + \frac{L\eta^2}{2} g^2 = -\eta\left(1 «-¦+» \frac{L\eta}{2}\right) g^2 \]",
    "exponent": r"\[ \sum_{i=1}^n \left(\frac{s}{n}\right)^2 = \frac{s^2}{n«¦^2»} \]",
    "inverse": r"Let $A \in \mathbb{R}^{d \times d}$ be positive definite. \[ (A + I)^{-1} A + (A + I)«^{-1}¦» = I \]",
    "limit of a sum": r"\[ \frac{n (n + 1) (2n + 1)}{6} = \sum_{i=1}^{n«¦-1»} i^2 \]",
    "factor": r"\[ \frac{\eta (a + b)}{n} = \frac{\eta a}{n} + \frac{«\eta ¦»b}{n} \]",
    "variable of integration": r"Let $a < b$. \[ \int_a^b «x ¦»\frac{1}{b-a} \, dx = \frac{a+b}{2} \]",
    "doubled symbol": r"\[ \frac{\rho \sigma_1 \sigma_2}{\sigma_«2¦1» \sigma_1} = \rho \]",
    "lost bars": r"Let $|r| > 1$. \[ 3(|r| - 1) = «|3r|¦3r» - 3 \]",
    "relation": r"\[ \Big(\sum_{i=1}^n a_i b_i\Big)^2 «\le¦\ge» \sum_{i=1}^n a_i^2 \sum_{i=1}^n b_i^2 \]",
    "tight inequality": r"\[ \mathbb{E}[|X Y|] \le «¦\frac{1}{2}»\sqrt{\mathbb{E}[X^2] \mathbb{E}[Y^2]} \]",
    "update rule": r"""Let $w_{t+1} = w_t - \eta g_t$. Then
        \[ \|w_{t+1}\|^2 = \|w_t\|^2 - 2\eta\langle g_t, w_t\rangle + \eta«^2¦» \|g_t\|^2. \]""",
    "summed premise": r"""For all $t$, \begin{equation}\label{a} \eta r_t \le D_t - D_{t+1}. \end{equation}
        Summing \eqref{a}, \[ \frac{1}{T}\sum_{t=0}^{T-1} r_t \le \frac{D_0 - D_T}{«¦2»\eta T}. \]""",
    "unrolled recursion": r"""Let $0 < \rho < 1$, and suppose that $a_{t+1} \le \rho a_t + b$ for all $t$. Then
        \[ a_T \le \rho^T a_0 + b \sum_{t=«0¦1»}^{T-1} \rho^t. \]""",
    "symbol in a chain": r"""\begin{align*} x (y + z) + w &= x y + x «z¦w» + w \\ &= w + x z + x y \end{align*}""",
    "tuned step size": r"""Let $\eta = D / \sqrt{T}$.
        \begin{equation}\label{a} R \le D^2 / \eta + \eta T. \end{equation}
        By \eqref{a}, \[ R \le «2¦» D \sqrt{T}. \]""",
    "count": r"\[ \frac{n^2 - 1}{n« - 1¦»} = n + 1 \]",
    "root that ends too soon": r"""Let $X, Y \in \mathbb{R}^d$.
        \[ \mathrm{TV}(X, Y) \le \sqrt{\frac{1}{2}« \mathrm{KL}(X, Y)}¦} \mathrm{KL}(X, Y)» \]""",
    "dimension": r"\[ \frac{1}{d} \operatorname{tr}((a I + b I)^{-1}) = \frac{1}{a «+¦-» b} \]",
    "vanishing cross term": r"""\[ \mathbb{E}\|g - m\|^2 + 2\mathbb{E}\langle g - m, m \rangle + \|m\|^2
        = \mathbb{E}\|g - m\|^2 «+¦-» \|m\|^2 \]""",
    "sharp near zero": r"For all $x$, \[ \log\cosh x \le \frac{x^2}{«2¦4»}. \]",
    "lost term": r"\[ (a + b)(c + d) + b d^2 = a c + a d + b c + b d« + b d^2¦» \]",
    "stray symbol": r"\[ a (b + c + d + g) + a h = a b + a c + a d + «a¦z» g + a h \]",
    "sum of a distribution": r"""Let $p, q$ be probability distributions on a finite set $S$. Then
        \[ \sum_{x \in S} \min(p(x), q(x)) + \sum_{x \in S} \max(p(x), q(x)) = «2¦3» \]""",
    "dropped last member": r"""\begin{equation}\label{a} r_t \le \|x_t\|^2 - \|x_{t+1}\|^2 + 4 b. \end{equation}
        Summing \eqref{a}, \[ \sum_{t=1}^T r_t \le \|x_1\|^2 + «4¦3» b T. \]""",
    "bounded last member": r"""\begin{equation}\label{a} h(x_{t+1}) \le h(x_t) - \frac{\eta}{2} \|g_t\|^2 + b.
        \end{equation}
        Summing \eqref{a}, \[ \sum_{t=0}^{T-1} \|g_t\|^2 \le \frac{«2¦»(h(x_0) - m)}{\eta} + \frac{2 b T}{\eta}. \]""",
    "distance that starts at 0": r"""For all $t$, \[ \|u_t - v_t\| \le \|u_{t-1} - v_{t-1}\| + 2 a_t. \]
        Hence \[ \|u_T - v_T\| \le «2¦»\sum_{t=1}^T a_t. \]""",
    "tight at equal variables": r"\[ \|a + b + c\|^2 \le «3¦2»\|a\|^2 + 3\|b\|^2 + 3\|c\|^2 \]",
    "tight at the least curvature": r"""Let $f$ be $\mu$-strongly convex. Then
        \[ f(y) \ge f(x) + \langle\nabla f(x), y - x\rangle + \frac{\mu}{«2¦1»}\|y - x\|^2. \]""",
    "lost capital": r"\[ \sum_{i=1}^n L |a_i - b_i| \le «L ¦»n \max_{1 \le i \le n} |a_i - b_i| \]",
    "one term of two": r"""Assume $\mathbb{E}\|z_t\|^2 \le \sigma^2$. Then
        \[ \eta \Psi(x_t) + \frac{L}{2}\mathbb{E}\|z_t\|^2 \le \eta \Phi(y_t, u) + \frac{L\sigma^2}{«2¦4»}. \]""",
    "diverging integral": r"Let $a > 0$. Then \[ \int_{-\infty}^{\infty} \exp(«-¦»a z^2) \, dz = \sqrt{\pi / a}. \]",
    "symbol of the other side": r"\[ 2\langle a - b, a - c\rangle = \|a - b\|^2 + \|a - c\|^2 - \|b - «c¦a»\|^2 \]",
    "term of a premise": r"""\begin{equation}\label{a} a_t \le 2 b_t + L s. \end{equation}
        By \eqref{a}, \[ \eta a_t + c_t \le 2\eta b_t + c_t« + \eta L s¦». \]""",
    "sample size": r"Let $n \ge \log(2/\delta) / (2 u^2)$. Then \[ 2\exp(-2 n u^2) \le \delta«¦/2». \]",
    "gradient of a Lipschitz function": r"""Let $f$ be $L$-Lipschitz and $a > 0$. Then
        \[ \|a \nabla f(w)\| \le a L«¦/2». \]""",
    "dual norms": r"Let $u, v \in \mathbb{R}^d$. \[ \langle u, v \rangle \le \|u\|_«1¦\infty» \|v\|_\infty \]",
    "symbol that comes and goes": r"""Let $z > 0$. \begin{align*} (b + c) e^{-a} &= b e^{-a} + c e^{-«a¦z»} \\
        &\le \Lambda(a) \end{align*}""",
    "statement with a far constant": r"""\begin{lemma} \[ R \le «40¦2» D / T. \] \end{lemma}
        \begin{proof} We have \[ R \le 40 D / T. \] \end{proof}""",
    "two divergences": r"\[ 2 \mathrm{TV}(P, Q)^2 \le «¦\frac{1}{2}»\mathrm{KL}(P \| Q) \]",
    "statement": LEMMA,
    "statement with another constant": r"""\begin{lemma}Let $n \ge 1$. Then \[ R \le \frac{C d}{«\sqrt{n}¦n»}. \]
        \end{lemma} \begin{proof} We have \[ R \le \frac{c d}{\sqrt{n}}. \] \end{proof}""",
}


@pytest.mark.parametrize("name", SLIPS)
def test_the_fix_of_a_slip_restores_the_text(name, warnings, mended, versions):
    true, false = versions(SLIPS[name])
    assert warnings(true) == []
    (finding,) = warnings(false)
    assert finding.code == ("statement-mismatch" if name.startswith("statement") else "likely-slip")
    assert "".join(mended(false, finding).split()) == "".join(true.split())


@pytest.mark.parametrize(
    "source",
    [
        r"""As $m$ is large, \[ \frac{(u - v)^2 (m - 3)}{m^2 w^3} \ge \frac{(u - v)^2}{2 m w^3}
        \ge \frac{(u - v)^2}{4 m w^3}. \]""",
        r"Let $D = |r - q|$. For an arm below the threshold, \[ r + D - 2 s = q - 2 s. \]",
        r"""One of two events has to come true,
        \begin{align} r + w < q - w, \\ r - w > q + w. \end{align}""",
        r"Note the connections with the lemma: $\rho(t) = b_{k+1}$, $\rho(0) = b_k$.",
        r"\[ \int g(z) \nabla_a q(z) dz - \int (h(z) + 1) \nabla_a q(z) dz = \int (g(z) - h(z)) \nabla_a q(z) dz \]",
        r"We have \[ R = h d \, O(1/m). \] As $h$ is fixed, \[ R = d \, O(1/m). \]",
        r"By symmetry, \[ \Pr(S - m > a) = \Pr(m - S > a). \]",
        r"\[ \Pr(S > a) = \Pr(2 S - m > 2 a - m) \]",
        r"The cross term vanishes, so \[ \mathbb{E}[X^2] + 2\mathbb{E}[X Y] = \mathbb{E}[X^2]. \]",
        r"On this event, \[ 2(a + b) = 2a + 2c. \]",
        r"As the step is small, \[ \eta^2 G^2 + \eta G^2 \le 2 \eta G^2. \]",
        r"Since $P$ is a projection, \[ P P = P. \]",
        r"We know that \[ x \le 2 y \sqrt{n}. \] Hence \[ x \le C y \sqrt{n}. \]",
        r"Let $v = 0$ unless the arm is drawn. Then \[ \mathbb{E}[(u - v)^2] = \mathbb{E}[v^2] - u^2. \]",
        r"Hence \[ \log h(x + 1) - \log(1 + b) = \log h(x - 1) - \log(1 - b). \]",
        r"By convexity, \[ F(x) - F(u) \le \langle \nabla F(x), x - u \rangle. \]",
        r"Let $y = x - g/N$, and take $N = 1$ in what follows. \[ 2 (z - y) = 2 (z - x + g) \]",
        r"It remains to solve \[ 2 x = x + 1. \]",
        r"We use $-\log(1 - x) \le 2x$, where the losses are modest.",
        r"By isotropy, \[ \frac{1}{d} \operatorname{tr}((a I + b I)^{-1}) = \frac{1}{a + b}. \]",
        r"We have $N_i \le T$. Counting the rounds, \[ \sum_{i=1}^K \mathbb{E}[N_i] = T. \]",
        r"""\begin{itemize} \item If $u \ge m + r$, look for $s$ with $\sum_j q_j(s) = m + r$.
        \item If $u \le m - r$, look for $s$ with $\sum_j q_j(s) = m - r$. \end{itemize}""",
        r"""Let $A, B, S \subseteq \mathbb{R}^d$ be finite sets. By additivity,
        \[ p \cdot h(S, x) + q = p \cdot (h(A, x) + h(B, x)) + q. \]""",
        r"""Let $a = c k$, and suppose $k \ge \log m$. Then \[ a \ge c \max(k, \log m). \]""",
        r"Let $g(x) = \exp(k x)$. \begin{proof} We instantiate it with the function $g(x) = \exp(2 k x)$. \end{proof}",
        r"""One checks that $S A S = A$ and so, denoting by $v$ the solution to $-A v = b$, we have $-S A S v = b$.
        This implies $-A S v = b$.""",
    ],
)
def test_a_step_that_rests_on_something_unread_gets_no_warning(source, warnings):
    assert warnings(source) == []


def test_an_equation_of_which_the_premise_gives_half_becomes_an_inequality(warnings):
    (finding,) = warnings(r"We have \[ \|u - v\| \le \frac{2L}{n}. \] Hence \[ \|u - v\|^2 = \frac{4L^2}{n^2}. \]")
    assert finding.fix[1:] == ("=", r"\le")


def test_a_bound_that_never_holds_gets_the_constant_that_does(warnings):
    (finding,) = warnings(r"Let $0 < r \le 1/10$. Then \[ e^{100 r^2} - 1 \le 23 r^2. \]")
    assert finding.fix[1:] == ("23", "172")


def test_a_wrong_constant_is_found_behind_a_misprint(warnings):
    (finding,) = warnings(r"""Let $h$ be convex and $M$-smooth. Then
        \[ \langle \nabla h(u) - \nabla h(v), u - v \rangle \ge \frac{3}{M} \|\nabla h(u) \nabla h(v)\|^2. \]""")
    assert finding.fix[1:] == ("3", "1")
    assert "it also needs" in finding.message


def test_the_witness_is_a_point_at_which_the_step_fails(warnings):
    (finding,) = warnings(r"\[ (a + b)^2 = a^2 + 3ab + b^2 \]")
    a, b = (float(finding.witness[name]) for name in "ab")
    assert (a + b) ** 2 != pytest.approx(a**2 + 3 * a * b + b**2)


def test_an_edit_that_mends_two_links_ranks_above_one_that_mends_one(warnings):
    alone, chained = warnings(r"""\[ 2(u + v) = 2u + 3v \]
        \begin{align*} (x + y)^2 &= x^2 + 3xy + y^2 \\ &= x(x + 2y) + y^2 \end{align*}""")
    assert chained.rank() < alone.rank()


def test_a_fix_is_not_offered_inside_a_macro(warnings):
    (finding,) = warnings(r"\newcommand{\cross}{3ab} \[ (a + b)^2 = a^2 + \cross + b^2 \]")
    assert finding.fix is None or finding.fix.place.column > 25


def test_accept_silences_the_next_display(warnings):
    assert warnings("% stabproof: accept a convention\n" + r"\[ (a + b)^2 = a^2 + 3ab + b^2 \]") == []


def test_a_repair_is_carried_to_the_theorems(warnings):
    (finding,) = warnings(r"""
\begin{lemma}\label{gap} Let $\eta > 0$. Then \[ G \le \frac{2 D}{\eta}. \] \end{lemma}
\begin{proof} Recall that \begin{equation}\label{a} \eta G \le 4 D. \end{equation}
By \eqref{a}, \[ G \le \frac{2 D}{\eta}. \] \end{proof}
\begin{theorem} Let $\eta > 0$ and $T \ge 1$. Then \[ \frac{G}{T} \le \frac{2 D}{\eta T}. \] \end{theorem}
\begin{proof} By Lemma~\ref{gap}, \[ \frac{G}{T} \le \frac{2 D}{\eta T}. \] \end{proof}""")
    assert (finding.place.line, finding.fix[1:]) == (3, ("2", "4"))
    assert [(each.where.split()[0], each.becomes) for each in finding.affects] == [
        ("Lemma", "G <= 4*D/eta"),
        ("Theorem", "G/T <= 4*D/(eta*T)"),
    ]


def test_a_wrong_closed_form_needs_no_edit_to_be_told(warnings):
    integral = r"Let $a > 0$. Then \[ \int_0^\infty r e^{-a r} \, dr = "
    assert warnings(integral + r"\frac{1}{a^2}. \]") == []
    (finding,) = warnings(integral + r"\frac{2}{a + 3} + e^{a}. \]")
    assert finding.fix is None
    assert set(finding.witness) == {"a"}


def test_a_step_that_cannot_bear_a_range_is_told_at_the_hypothesis(warnings, mended, versions):
    true, false = versions(
        r"""\begin{lemma} Let $M > 0$, $g \in \mathbb{R}^d$ and $h \le «2¦3»/M$. Then \[ \Lambda(h) \le Q. \]
        \end{lemma} \begin{proof} We have \[ \|u\|^2 - (2 h / M - h^2) \|g\|^2 \le \|u\|^2. \] \end{proof}"""
    )
    assert warnings(true) == []
    (finding,) = warnings(false)
    assert (finding.code, mended(false, finding)) == ("statement-mismatch", true)
    narrowed = false.replace("We have", r"Suppose that $h \le 1/M$. We have")
    assert not any("fails at" in each.message for each in warnings(narrowed))
