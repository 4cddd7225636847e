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
        rf"Others show \[ H(z) \le {RIGHT}, \] and we show \[ H(z) \le 2 {RIGHT}. \]",
        rf"""\begin{{proof}} On the left we solve \[ {RIGHT} = 0, \] that is, \[ 0 = {RIGHT}. \]
        On the right we solve \[ {RIGHT.replace("1 -", "1 +")} = 0. \] \end{{proof}}""",
    ],
)
def test_a_formula_that_rightly_differs_gets_no_warning(source, warnings):
    assert warnings(source) == []
