"""Notations that look like others. Each is read as it is meant, or only with a guess."""

import pytest

from stabproof.documents.notation import text
from stabproof.terms.sorts import INT, MAT, REAL
from stabproof.terms.substitution import operations, subterms

SPLIT = r"\sigma(a + b) + \sigma(a - b) = \sigma(2a)"
SWAPPED = r"\mathbb{E}_{S \sim D} \mathbb{E}_{h \sim P}[f(h, S)] = \mathbb{E}_{h \sim P} \mathbb{E}_{S \sim D}[f(h, S)]"


def guesses(read):
    return [granted.text for granted in read.granted if granted.standing == "guess"]


def sorts(read):
    return {each.data: each.sort for each in read.term.free}


@pytest.mark.parametrize(
    ("words", "step", "is_a_guess"),
    [
        (r"The variance is $\sigma^2$. Let $\sigma$ be the sigmoid.", SPLIT, True),
        (r"Let $\sigma$ be a convex function.", r"\sigma(a + b) = \sigma a + \sigma b", True),
        ("Let $T$ be a map.", "T(a + b) = T a + T b", True),
        ("", "f(x + y) = f x + f y", True),
        ("", r"f \cdot (x + y) = f x + f y", False),
        ("% stabproof: real f\n", "f(x + y) = f x + f y", False),
        (r"Let $\sigma > 0$.", SPLIT, False),
        ("Let $h > 0$.", "h(a + b) = h a + h b", False),
        ("", "x(a + b) = x a + x b", False),
    ],
)
def test_a_letter_before_a_bracket_is_a_factor_only_if_it_is_no_function(words, step, is_a_guess, last_step):
    assert bool(guesses(last_step(rf"{words} Then \[ {step} \]")[1].goal())) == is_a_guess


@pytest.mark.parametrize(
    ("words", "square", "is_a_square"),
    [
        ("Let $R^2$ be the coefficient of determination.", "R^2", False),
        ("", r"\bar{R}^2(f)", False),
        ("Let $M^2 = 1 - a/b$.", "M^2", False),
        (r"Let $\|x\|^2 \le R^2$.", "R^2", True),
        ("Let $R > 0$.", "R^2", True),
        (r"Let $\sigma^2 = a b$.", r"\sigma^2", True),
    ],
)
def test_a_square_may_be_one_name(words, square, is_a_square, last_step):
    assert ("pow" in operations(last_step(rf"{words} Then \[ {square} \ge 0 \]")[1].goal().term)) == is_a_square


@pytest.mark.parametrize(
    ("words", "step", "meant"),
    [
        ("", r"E(X^2) \ge 0", "𝔼[X^2] >= 0"),
        ("Let $E(X) = 0$.", r"E(E(X \mid Y)) = 0", "𝔼[𝔼[X ∣ Y]] = 0"),
        (r"Let $E(X) = X^2$.", r"E(X + Y) \ge 0", "E(X + Y) >= 0"),
        (r"We have $E(0) = 1$.", r"E(X) \ge 0", "E(X) >= 0"),
        ("Let $A$ be an event.", r"\mathbb{E}[1_A] = P(A)", "𝔼[𝟙{A}] = ℙ(A)"),
        ("", r"\int_0^\infty t \, dF(t) \ge 0", "∫_{[0, ∞]} t dF(t) >= 0"),
        ("", r"\int_A \int f(x, y) \mu_n(dx) \, \nu(dy) \ge 0", "∫_A ∫ f(x, y) dmu_n(x) dnu(y) >= 0"),
        ("", r"\{X > 1\} \subseteq \{X > 0\}", "X > 1 ⇒ X > 0"),
        ("", r"\sum_{T > j \ge 2} a_j \le \sum_{t > T} r^t a_T", "∑_{j=2}^{T-1} a_j <= ∑_{t=T+1}^∞ r^t*a_T"),
        (r"Let $x \in \mathbb{R}^d$.", r"|\nabla_i f(x)| \le 1", "|(∇f(x))_i| <= 1"),
    ],
)
def test_it_is_read_as_it_is_meant(words, step, meant, last_step):
    assert text(last_step(rf"{words} Then \[ {step} \]")[1].goal().term) == meant


def test_a_stieltjes_integral_may_be_against_a_falling_function(last_step):
    assert guesses(last_step(r"\[ \int_0^1 t^2 \, dg(t) \ge 0 \]")[1].goal()) == ["g is increasing"]


def test_a_stretch_of_a_sequence_is_no_integer_and_has_no_powers(last_step):
    goal = last_step(r"\[ \sum_{t=1}^T N_{a_{1:t}} \le N_{a^m_{1:T}} + N_{i + 1} \]")[1].goal()
    values = [part for part in subterms(goal.term) if part.op == "apply" and text(part).startswith("a_{1:")]
    assert values and INT not in {part.sort for part in values} and "pow" not in operations(goal.term)


def test_a_matrix_is_no_vector_for_the_sake_of_a_step_that_does_not_fit(last_step):
    words = r"Let $x, y, b \in \mathbb{R}^d$. We have $\operatorname{tr}(D) > 0$."
    goal = last_step(rf"{words} Then \[ x^\top D b = \|D\|_1 \langle x, D \rangle \]")[1].goal()
    assert sorts(goal)["D"] == MAT or guesses(goal)


def test_what_was_said_of_numbers_is_not_said_of_vectors(last_step):
    source = r"We have $W_t = W_{t-1} + w_t g_t$. \[ W_t = W_{t-1} + \langle w_t, g_t \rangle \]"
    step, reader = last_step(source)
    assert sorts(reader.goal())["W_①"].parts[1] == REAL
    assert [bool(guesses(reader.fact(held.fact))) for held in step.context.facts if "W_" in held.fact.symbols] == [True]


@pytest.mark.parametrize(("words", "count"), [("", 2), (r"We draw $\mathbb{E}_{h \sim Q_S}[h] \le 1$.", 1)])
def test_a_law_is_free_of_a_draw_only_in_a_paper_that_shows_such_dependence(words, count, last_step):
    names = sorts(last_step(rf"{words} Then \[ {SWAPPED} \]")[1].goal())
    assert sum("the law P" in name for name in names) == count


def test_a_family_at_a_time_and_at_zero_is_one_variable(last_step):
    source = r"Let $T > 0$ be real, and $\sum_{n=1}^N q_n \le 1$. \[ q_{T/2} - q_0 \le f(0) + f(x) + \|x\| \]"
    assert not last_step(source)[1].goal().opaque


def test_a_definition_for_another_setting_makes_no_parameter_random(last_step):
    source = r"\[ \mathbb{E}[\gamma X] \le \gamma \] \section{Tuning} Let $\gamma = 1/Y$."
    assert sorts(last_step(source)[1].goal())["gamma"] == REAL


@pytest.mark.parametrize(
    ("words", "is_of_a_vector"),
    [
        ("Let $u(x) = x^2$.", False),
        (r"Let $u \in L^2(\Omega)$.", False),
        ("Let $u$ be a measurable function.", False),
        (r"Let $u \in \mathbb{R}^d$.", True),
        ("", True),
    ],
)
def test_the_norms_of_a_function_are_not_those_of_a_vector(words, is_of_a_vector, last_step):
    assert bool(last_step(rf"{words} Then \[ \|u\|_2 \le \|u\|_1 \]")[1].goal().opaque) != is_of_a_vector


def test_the_norm_of_a_random_number_is_a_moment(last_step):
    read = last_step(r"Let $X$ be a real random variable. \[ \|X\|_4 \ge 0 \]")[1].goal()
    assert text(read.term) == "𝔼[|X|^4]^(1/4) >= 0"


@pytest.mark.parametrize(
    ("words", "step", "is_a_guess"),
    [
        ("Let $X$ be a random variable.", r"\|X\|_4 \le \|X\|_2", True),
        ("Let $X$ be a random vector.", r"\|X\|_4 \le \|X\|_2", False),
        ("Let $S$ be a map.", "S^2(x) = S(x) S(x)", True),
        ("Let $T(x) = x/2$.", "T^2(x) = x^2/4", True),
        ("Let $T(x) = x/2$.", "T(x)^2 = x^2/4", False),
        ("Let $f(x) = x/2$.", "f^2(x) = x^2/4", False),
        ("", "d(xy) = x dy", True),
        ("", r"2 d L \ge d L", False),
        (r"Let $g, h \in SO(3)$.", "(gh)^2 = g^2 h^2", True),
        (r"Let $\sigma, \tau \in S_n$.", r"\sigma \tau = \tau \sigma", True),
        (r"Let $i, j \in S_n$.", "i j = j i", False),
        (r"Let $\tau = \log T$.", r"\sum_{t=1}^\tau 1 \ge \log T", True),
        (r"Let $\tau = \lceil \log T \rceil$.", r"\sum_{t=1}^\tau 1 \ge \log T", False),
        ("The network computes $W_2 W_1 x$.", "W_2 W_1 x = W_1 W_2 x", True),
        (r"For $x \in \mathbb{R}^d$, absolute values are taken coordinatewise.", r"|x| = \|x\|_2", True),
        (r"For $x \in \mathbb{R}^d$, we write bars for the length.", r"|x| = \|x\|_2", False),
        ("", "C_2 C_1 x = C_1 C_2 x", False),
        ("Let $A, B > 0$.", "A B = B A", False),
        (r"Let $K = \{x \in \mathbb{R}^d : \|x\| = 1\}$.", r"\|\Pi_K(x) - \Pi_K(y)\| \le \|x - y\|", True),
        (r"Let $K = \{x \in \mathbb{R}^d : \|x\| \le 1\}$.", r"\|\Pi_K(x) - \Pi_K(y)\| \le \|x - y\|", False),
        (r"We use $\mathrm{TV}(P, Q) = \int |p - q|$.", r"\mathrm{TV}(P, Q) \le 1", True),
        (r"We use $\mathrm{TV}(P, Q) = \frac12 \int |p - q|$.", r"\mathrm{TV}(P, Q) \le 1", False),
        ("Let $P$ and $Q$ be finite measures.", r"\mathrm{KL}(P \| Q) \ge 0", True),
        ("Let $x$ be a row vector.", r"x^\top x = \|x\|^2", True),
        (r"Let $A$ be a matrix, so that $x_T = A^T x_0$.", r"\|A^T y\| \ge 0", True),
        (r"Let $A$ be a matrix, so that $z_T = A^T y$.", r"\|A^T y\| \ge 0", False),
        (r"Let $g \in \mathbb{R}^d$, with all operations elementwise.", r"g^2 = \|g\|^2", True),
        (r"For matrices we always use the Frobenius norm. Let $A$ be a matrix.", r"\|A\| \ge 0", True),
        ("", r"\frac{d}{dt} (x y) = \dot x y", True),
        ("", r"\frac{d}{dt} (\mu x) = \mu \dot x", False),
    ],
)
def test_a_reading_that_the_text_puts_in_doubt_is_a_guess(words, step, is_a_guess, last_step):
    assert bool(guesses(last_step(rf"{words} Then \[ {step} \]")[1].goal())) == is_a_guess


@pytest.mark.parametrize(
    ("words", "side", "read"),
    [
        ("", r"\mathbb{E}_{h \sim P} [a(h)] b(h)", "𝔼_{h∼P}[a(h)*b(h)]"),
        ("Let $W$ be a random matrix.", r"\|\mathbb{E}_{t,P}[W]\|_F", "‖𝔼_{t, P}[W]‖_F"),
        (
            r"We use the convention $\operatorname{sign}(0) = 1$.",
            r"\operatorname{sign}(x)",
            "(1 if x = 0, else sign(x))",
        ),
        (
            r"Let $\dot x = 1$ and $\dot \beta_t = 1$.",
            r"\frac{d}{dt} (e^{\beta_t} x)",
            "β̇_t*exp(beta_t)*x + exp(beta_t)*ẋ",
        ),
        (r"Let $\dot x = 1$.", r"\frac{d}{dt} (x - x_0)^2", "2*(x - x_0)*ẋ"),
        (r"Let $\dot x = 1$ and let $V(t) = t/x$.", r"\frac{dV}{dt}", "1/x - ẋ*t/x^2"),
        (r"Let $X_t \in \mathbb{R}^d$ and $\dot X_t = 0$.", r"\frac{d}{dt} f(X_t)", "⟨∇f(X_t), Ẋ_t⟩"),
        (r"Let $\dot x(t) = 1$.", r"\frac{d}{dt} (a(t) x(t))", "d/dt (a(t)*x(t))"),
    ],
)
def test_a_side_is_read_as_it_is_meant(words, side, read, last_step):
    assert text(last_step(rf"{words} Then \[ {side} \ge 0 \]")[1].goal().term) == f"{read} >= 0"


@pytest.mark.parametrize(("integrand", "is_eulers"), [("t^{z-1} e^{-t}", True), ("t^z e^{-t}", False)])
def test_the_gamma_function_may_be_recalled(integrand, is_eulers, last_step):
    source = rf"Let $\Gamma(z) = \int_0^\infty {integrand} dt$. \[ \Gamma(x) > 0 \]"
    assert ("Gamma" in operations(last_step(source)[1].goal().term)) == is_eulers


def test_a_random_index_makes_a_constant_family_random(last_step):
    source = r"Let $i$ be uniform on $[n]$ and let $a_1, \dots, a_n$ be constants. \[ \mathbb{E}[a_i] = a_1 \]"
    assert sorts(last_step(source)[1].goal())["i"].kind == "function"


def test_an_index_that_is_picked_in_each_round_changes_under_a_sum(last_step):
    source = r"At time $t$ let $a$ be the arm that is played. Then \[ \sum_{t=1}^T \mu_a = T \mu_a \]"
    assert "a¦t" in sorts(last_step(source)[1].goal())


def test_a_capital_that_ends_a_sum_is_an_index(last_step):
    assert sorts(last_step(r"\[ y_M = y_0 + \sum_{i=0}^{M-1} (y_{i+1} - y_i) \]")[1].goal()).keys() == {"M", "y_①"}
