"""How relations are read, and where they are said to stand. No prover runs here."""

import pytest

from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of

SAMPLE = "Soit $\\eta > 0$, d\u00e9j\u00e0.\n\\begin{align}\n  a + b &\\le 2 \\eta \\\\\n  &= c\n\\end{align}\n"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\frac12 x^2 \leqslant {a \over b}", "1/2*x^2 <= a/b"),
        (r"\sqrt[3]{x} \overset{(a)}{\ge} \log^2 x", "(x^(1/3) if x >= 0, else -(-x)^(1/3)) >= log(x)^2"),
        (r"\log_2 n = \ln 2 \cdot x", "log(n)/log(2) = log(2)*x"),
        (r"\hat x + x' + x^* + \mathbf{x} = X", "x̂ + x' + x^* + 𝐱 = X"),
        (r"\sum_{i=1}^n x_i = x_{n+1}", "∑_{i=1}^n x_i = x_{n+1}"),
        (r"x_1 + x_2 + \dots + x_n = 0", "∑_{ι=1}^n x_ι = 0"),
        (r"\int_0^1 d \, s \, ds = d", "∫_0^1 d*s ds = d"),
        (r"||u||^2 = u^\top u", "‖u‖^2 = ⟨u, u⟩"),
        (r"\bigl| |a| - |b| \bigr| \le 1", "||a| - |b|| <= 1"),
        (r"\mathbb{E}[X^2] \ge \Pr(X > 1)", "𝔼[X^2] >= ℙ(X > 1)"),
        (r"\max\{a, b\} \ge (a)_+ \quad \text{(trivially)}.", "max(a, b) >= max(a, 0)"),
        ("η² ≤ α·β − 1", "eta^2 <= alpha*beta - 1"),
    ],
)
def test_a_formula_is_read_as_its_author_meant(typed, meant, read):
    assert [text for *_, text in read(rf"\[ {typed} \]")] == [meant]


@pytest.mark.parametrize("name", ["align", "align*", "eqnarray", "multline", "gather", "flalign", "equation"])
def test_a_row_that_starts_with_a_relation_continues_the_chain(name, read):
    found = read(f"\\begin{{{name}}}\na + 1 &\\le& b \\\\\n &+ 2 \\\\\n &<& 3c\n\\end{{{name}}}")
    assert found == [(2, "step", "a + 1 <= b + 2"), (4, "step", "b + 2 < 3*c")]


def test_a_display_that_starts_with_a_relation_continues_the_one_before(read):
    assert read("$$2a \\le b$$\n\n$$\\le 3c.$$", "note.md")[1] == (3, "step", "b <= 3*c")


def test_the_whole_document_tells_a_call_from_a_product(read):
    assert read(r"Take $g(0)$ and $2h$. \[ g(x + 1) \le 2 \] \[ c(x + 1) \le 2c \]")[:2] == [
        (1, "step", "g(x + 1) <= 2"),
        (1, "step", "c*(x + 1) <= 2*c"),
    ]


def test_an_undecided_bracket_offers_the_directive(write):
    (display,) = model_of(read_manuscript(write("a.tex", r"\[ q(x + 1) \le 2 \]"))).displays
    assert "% stabproof: function q" in display.relations[0].doubts[0]


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand{\sq}[1]{#1^2}", r"\[ \sq{x} \le 1 \]"),
        (r"\newcommand{\sq}[2][2]{#2^#1}", r"\[ \sq x \le 1 \]"),
        (r"\def\sq(#1){#1^2}", r"\[ \sq(x) \le 1 \]"),
        (r"\let\below\le \renewcommand{\le}{\ge}", r"\[ x^2 \below 1 \]"),
        (r"\newcommand{\al}[1]{\begin{align}#1\end{align}}", r"\al{ x^2 &\le 1 }"),
        (r"\newenvironment{eq}{\[}{\]}", r"\begin{eq} x^2 \le 1 \end{eq}"),
        (r"\DeclarePairedDelimiter\p{(}{)}", r"\[ \p*{x}^2 \le 1 \]"),
        (r"\iffalse \[ 1 = 2 \] \fi", r"\[ x^2 \le 1 \] % \[ 1 = 2 \]"),
    ],
)
def test_macros_are_expanded_and_lines_are_those_typed(definition, use, read):
    assert read(f"{definition}\n\n{use}") == [(3, "step", "x^2 <= 1")]


def test_macros_come_from_a_local_style_file_or_from_the_option(read, write):
    style = write("mine.sty", r"\newcommand{\half}{\frac12}")
    assert read("\\usepackage{amsmath,mine}\\[ \\half < 1 \\]") == read(r"\[ \half < 1 \]", macros=[style])


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.replace("\n", "\r\n").encode(),
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.encode("latin-1"),
        SAMPLE.replace(" ", "\t").encode(),
        SAMPLE.replace(" ", "\u00a0").encode(),
        SAMPLE.replace("\\le", "\u2264").replace("\\eta", "\u03b7").encode(),
    ],
    ids=["crlf", "bom", "utf-16", "latin-1", "tabs", "no-break spaces", "unicode"],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, read):
    assert read(saved, "PAPER.TEX") == [(3, "step", "a + b <= 2*eta"), (4, "step", "2*eta = c")]


def test_code_in_markdown_is_not_read(read):
    assert read("It costs $5 or $6.\n\n```\n$$1 = 2$$\n```\n\n$$2 > 1$$\n", "note.md") == [(7, "step", "2 > 1")]


def test_a_missing_input_is_a_warning_and_the_rest_is_read(write):
    write("there.tex", "\n\\[ 1 < 2 \\]")
    manuscript = read_manuscript(write("main.tex", r"\input{gone} \include{there}"))
    assert ["gone" in problem.message for problem in manuscript.problems] == [True]
    assert [display.place.file for display in model_of(manuscript).displays] == ["there.tex"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("\\[" + "{" * 5000 + "x" + "}" * 5000 + "< 1\\]", "limit of 100"),
        ("\\[" + "9" * 10_001 + "> 1\\]", "10,000 digits"),
        ("\\[" + "x+" * 10_000 + "1 > 0\\]", "20,000 tokens"),
        ("% stabproof: suppose x > 0", "not a directive"),
    ],
    ids=["nesting", "numeral", "length", "directive"],
)
def test_a_limit_is_refused_by_name(text, named, write):
    (refusal,) = model_of(read_manuscript(write("main.tex", text))).errors
    assert named in str(refusal)
    assert refusal.place.line == 1


def test_an_endless_sentence_is_refused_where_it_passes_the_limit(write, command):
    printed = command("check", write("main.tex", "Let\n" + "$x > 0$ and\n" * 1_001 + "so on."))
    assert printed.status == 2
    assert "main.tex:1002:1: error: this sentence holds more than the limit of 1,000 formulas" in printed.err


@pytest.mark.parametrize(
    ("typed", "why"),
    [(r"(1 + x = 1", "unclosed bracket"), (r"\mystery + 1 = 1", "--macros"), (r"x \approx 1", r"\approx")],
)
def test_what_is_not_read_says_why(typed, why, write):
    (display,) = model_of(read_manuscript(write("a.tex", rf"\[ {typed} \]"))).displays
    assert why in display.relations[0].problem


def test_a_paper_whose_only_finding_is_inline_is_not_called_empty(write, command):
    printed = command("check", write("main.tex", r"Clearly $1 + 1 \le 1$."))
    assert (printed.status, "no displayed relation to check" in printed.out) == (1, True)
