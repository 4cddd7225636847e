"""Markdown gives the formulas that its renderers show, each at its place."""

import re

import pytest

from stabproof.documents.manuscript import read_manuscript


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("It costs $5 or $6, \\$7 and $$ a lot.\n\n$$ 1 $$", [r"\[1\]"]),
        ("    echo $$ 2 $$\n\n`$2$` ``a\n$$`` $1$", ["$1$"]),
        ("```text\n```python\n$$ 2 $$\n```\n\n- ```\n  $2$\n  ```\n\n> ```\n> $2$\n> ```\n\n$1$", ["$1$"]),
        ("~~$2$~~ <del>$2$</del> <!-- $2$ --> $1$\n\n<pre>\n$$ 2 $$\n</pre>", ["$1$"]),
        ("<del>\n\n$$ 2 $$\n\n</del>\n\n$1$", ["$1$"]),
        ("$`a`$ \\(b\\) {math}`c` $ d > 0 $ $e*f*g$", ["$a$", "$b$", "$c$", "$d>0$", "$e*f*g$"]),
        ("So\n$$\na\n- b\n=\n\n> c\n$$", [r"\[a-b=>c\]"]),
        ("> $$ a\n> - 1 > b $$", [r"\[a-1>b\]"]),
        ("1. one\n\n   $$\n   a\n   + b\n   $$", [r"\[a+b\]"]),
        (
            "> ```math\n> a\n> ```\n\n```{math}\n:label: k\nb\n```\n\n$$ c $$ (m)",
            [r"\[a\]", r"\[\label{k}b\]", r"\[\label{m}c\]"],
        ),
        ("<details>\n<summary>Why</summary>\n$$ a <b, c> d $$\n</details>", [r"\[a<b,c>d\]"]),
        ("```{note}\n$a$\n```\n\n```{code-block} tex\n$b$\n```", ["$a$"]),
        ("$$\\newcommand{\\c}{2}$$ \\def\\d{3}\n$\\c + \\d$", [r"\[\]", "$2+3$"]),
        ("$\\frac{a}{b$ and $c$", [r"$\frac{a}{b}?$", "$c$"]),
    ],
)
def test_the_formulas_are_those_that_a_renderer_shows(text, formulas, printed):
    assert re.findall(r"\$.*?\$|\\\[.*?\\\]", printed(text, "a.md")) == formulas


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A $b$\nc", r"\section*{A$b$}c"),
        ("### Lemma 1\nc", r"\textbf{Lemma1}c"),
        (":::{prf:lemma} Big\n:label: k\n$a$\n:::", r"\begin{lemma}[Big]\label{k}$a$\end{lemma}"),
        ("::: {#thm-big}\n$a$\n:::", r"\begin{theorem}\label{thm-big}$a$\end{theorem}"),
        ("- a\n- [b]", r"\begin{itemize}\itema\item[b]\end{itemize}"),
        ("50% of \\alpha \\iffalse {x}", r"50of\alphax"),
        ("$$\n\\begin{align} a \\\\ b \\end{align}\n$$", r"\begin{align}a\\b\end{align}"),
        ("a <!-- stabproof: skip -->", "a%skip "),
    ],
)
def test_structure_becomes_that_of_tex(text, expected, printed):
    assert printed(text, "a.md") == expected


def test_a_formula_that_only_defines_opens_no_display(write):
    tokens = read_manuscript(write("a.md", r"$\newcommand{\c}{2}$ so")).tokens
    assert "$$" not in "".join(token.text for token in tokens)


def test_columns_are_those_of_the_source(write):
    text = "> 1. **So** &amp; `x` $a \\le b$, and\n>    $$\n>\t  c \\le d\n>    $$\n\n```{note}\n- $e \\le f$\n```\n"
    signs = [token for token in read_manuscript(write("a.md", text.encode())).tokens if token.text == r"\le"]
    assert [token.offset for token in signs] == [found.start() for found in re.finditer(r"\\le", text)]
