"""Terms are typeset as their author spelled them, with every bracket that their meaning needs."""

import pytest

from stabproof.report.boxes import break_lines
from stabproof.report.escaping import escape
from stabproof.report.formulas import in_words
from stabproof.report.latex import Printer, latex
from stabproof.report.page import mathml
from stabproof.report.phrases import marked
from stabproof.report.symbols import Names
from stabproof.syntax.claims import parse_term
from stabproof.terms.tree import num, var

GIVEN = [
    "integer n, T",
    "vector u, v",
    "distribution P, Q",
    "function f",
    "sequence s",
    "random X",
    "random w : integer -> vector",
    "set Omega",
]
SPELLINGS = {
    "gamma*L*C*sqrt(8*T)/n": r"\frac{\gamma L C\sqrt{8T}}{n}",
    "4.130*R^2": "4.130R^{2}",
    "2.5e-3": r"2.5 \times 10^{-3}",
    "mu_A' + x1 + eps": r"\mu'_{A} + x_{1} + \varepsilon",
    "b >= a": r"b \ge a",
    "0 <= R <= 1/10": r"0 \le R \le \frac{1}{10}",
    "x != 0": r"x \ne 0",
    "inner(u, v) <= norm(u)*abs(a)": r"\langle u, v\rangle \le \lVert u\rVert\lvert a\rvert",
    "E[norm(w(T + 1))^2]": r"\mathbb{E}[\lVert w_{T + 1}\rVert^{2}]",
    "E[(X - E[X])^2]": r"\mathbb{E}[(X - \mathbb{E}[X])^{2}]",
    "Pr(X > a)": r"\Pr[X > a]",
    "KL(a*P + (1 - a)*Q, Q)": r"\operatorname{KL}\bigl(a P + (1 - a)\,Q, Q\bigr)",
    "sum(Normal(s(i)*u), i, 1, n)/n": r"\frac{1}{n}\sum_{i=1}^{n} \mathcal{N}(s_{i}u, I)",
    "u in Omega": r"u \in \Omega",
    "exp(-x^2/2)": "e^{-x^{2}/2}",
    "integral(f(x) + 1, x, 0, oo)": r"\int_{0}^{\infty}(f(x) + 1)\,\mathrm{d}x",
    "if x > 0 then 1 else 0": r"\mathbf{1}[x > 0]",
    "if x > 0 then a + 1 else 0": r"(a + 1)\,\mathbf{1}[x > 0]",
    "if x > 0 then 1/x else 0": r"\begin{cases} {1/x} & \text{if }x > 0 \\ {0} & \text{otherwise} \end{cases}",
    "if x > 0 then 1 else if a > 0 then 2 else 3": (
        r"\begin{cases} {1} & \text{if }x > 0 \\ {2} & \text{else if }a > 0 \\ {3} & \text{otherwise} \end{cases}"
    ),
}
BRACKETS = {
    "a - (b - c)": "a - (b - c)",
    "a - (-b)": "a - (-b)",
    "a*(-b)": r"a\,(-b)",
    "(-a)^2": "(-a)^{2}",
    "-a^2": "-a^{2}",
    "(a^b)^c": "(a^{b})^{c}",
    "a^(b^c)": "a^{b^{c}}",
    "(a*b)^2": "(a b)^{2}",
    "(a/b)^2": r"\Bigl(\frac{a}{b}\Bigr)^{2}",
    "exp(a)^2": "(e^{a})^{2}",
    "a'^2": "(a')^{2}",
    "2^(a/(b*c))": "2^{a/(b c)}",
    "2^((a/b)*c)": "2^{(a/b)\\,c}",
    "2^((a + b)/c)": "2^{(a + b)/c}",
    "2*3": r"2 \cdot 3",
    "2*(1/2)": r"2 \cdot \frac{1}{2}",
    "a*2^n": r"a \cdot 2^{n}",
    "factorial(2*n)": "(2n)!",
    "sum(s(k), k, 1, n)*a": r"\biggl(\sum_{k=1}^{n} s_{k}\biggr)\,a",
    "sum(s(k) + a, k, 1, n)": r"\sum_{k=1}^{n} (s_{k} + a)",
    "sum(s(k), k, 1, n)^2": r"\biggl(\sum_{k=1}^{n} s_{k}\biggr)^{2}",
    "sup(f(x), x) + a": r"\biggl(\sup_{x \in \mathbb{R}} f(x)\biggr) + a",
    "(a > 0 or b > 0) and c > 0": r"(a > 0\text{ or }b > 0)\text{ and }c > 0",
    "(forall x: f(x) > 0) implies a > 0": r"(\forall\, x \in \mathbb{R}\colon f(x) > 0) \;\Rightarrow\; a > 0",
}


@pytest.mark.parametrize(("typed", "expected"), [*SPELLINGS.items(), *BRACKETS.items()])
def test_a_term_is_typeset_as_written(typed, expected):
    assert latex(parse_term(typed, GIVEN)) == expected
    assert mathml(expected).startswith("<math>")


@pytest.mark.parametrize("typed", ["x1 - x_1", "eps - varepsilon", "s(n) - s_n"])
def test_different_symbols_never_look_alike(typed):
    left, right = latex(parse_term(typed, GIVEN)).split(" - ")
    assert left != right


def test_a_bound_variable_does_not_take_the_name_of_its_limit():
    assert latex(parse_term("sum(n, n, 1, n)", GIVEN)) == r"\sum_{n'=1}^{n} n'"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("k in 1..n: s(k) > 0", r"k \in \{1, \dots, n\}"),
        ("k in 1..n: k != T implies s(k) > 0", r"k \in \{1, \dots, n\}\text{ with }k \ne T"),
        ("integer k >= 0: s(k) > 0", r"k \in \mathbb{Z}_{\ge 0}"),
        ("integer k: 0 < k < a implies s(k) > 0", r"k \in \mathbb{Z}\text{ with }0 < k < a"),
        ("p > 0, q > 0, r >= 0: p + q > r", r"p, q > 0\text{ and }r \ge 0"),
        ("x in Omega: forall t: 0 < t <= 1 implies t*x in Omega", r"x \in \Omega\text{ and }t \in (0, 1]"),
        ("x, y: y < x implies f(y) < f(x)", r"x, y \in \mathbb{R}\text{ with }y < x"),
    ],
)
def test_quantifiers_follow_a_statement_with_their_ranges(typed, expected):
    term = parse_term(f"forall {typed}", GIVEN)
    assert in_words(Printer(Names([term])), term).tex.partition(r"\text{for all }")[2] == expected


@pytest.mark.parametrize(
    ("text", "variables"),
    [
        ("A loss f is L-Lipschitz, e.g. in Lemma A.1 of Euler's note", ["f", "L"]),
        ("a bound on a + b, for x_t and S′", ["a", "b", "x_{t}", "S'"]),
        ("Means within ε", [r"\epsilon"]),
        ("I follow Topsøe, Rényi and `f x` to γLC/n", [r"\gamma", "LC", "n"]),
    ],
)
def test_a_letter_that_stands_alone_in_prose_is_a_variable(text, variables):
    assert [span.content for span in marked(text) if span.kind == "math"] == variables


def test_a_long_sum_is_broken_between_its_terms():
    term = parse_term(" + ".join(f"{k}*(a - b)^{k}" for k in range(2, 30)))
    lines = break_lines(Printer(Names([term]), 30).box(term), 30)
    assert len(lines) > 3
    assert all(line.startswith("{} + ") and line.count("(") == line.count(")") for line in lines[1:])
    assert "".join(lines).replace("{}", "") == latex(term)


def test_a_fraction_wider_than_the_line_is_set_with_a_slash():
    term = parse_term("(" + " + ".join(f"x^{k}" for k in range(40)) + ")/(a*b)")
    lines = break_lines(Printer(Names([term]), 30).box(term), 30)
    assert len(lines) > 1
    assert lines[0].startswith("(")
    assert lines[-1].endswith(")/(a b)")


def test_a_numeral_of_ten_thousand_digits_is_printed():
    assert latex(num(10**9999)) == "1" + "0" * 9999


def test_a_name_from_a_document_stays_text():
    assert latex(var(r"\input{x}")) == r"\textit{$\backslash$input$\{$x$\}$}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("100% & #1_a", r"100\% \& \#1\_a"),
        ("Topsøe, Rényi, Erdős", r"Tops{\o}e, R\'{e}nyi, Erd\H{o}s"),
        ("γ ≤ R²", r"$\gamma$ $\le$ R${}^{2}$"),
        ("2⁻¹⁰", "2${}^{-10}$"),
        ("^^5c --", r"\^{}\^{}5c -{}-"),
        ("界\x00", "{[U+754C]}{[U+0000]}"),
    ],
)
def test_text_is_escaped_to_ascii(text, expected):
    assert escape(text) == expected
