"""What can't be expanded or decided spoils what it touches, and nothing else. Tokens keep their places."""

import pytest

from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.tex import programming
from stabproof.documents.tex.tokens import UNREAD


@pytest.mark.parametrize(
    "doubtful",
    [
        r"\[ \ifwide 5\else 2\fi < 4 \]",
        r"\ifwide \[ 5 < 4 \] \fi",
        r"\ifwide\def\c{5}\else\def\c{2}\fi \[ \c < 4 \]",
        r"\def\c{2}\ifwide\def\c{}\fi \[ 1\c < 4 \]",
        r"\newif\ifq \ifwide\qtrue\fi \[ \ifq 5\else 2\fi < 4 \]",
        r"\ifwide\def\c{1}\else\def\c{2}\fi \[ \ifnum\c=1 5\else 2\fi < 4 \]",
        r"\ifwide\def\c{1}\else\def\c{2}\fi \edef\d{\c} \[ \d < 4 \]",
        r"\[ \ifdim\linewidth>9cm 5\else 2\fi < 4 \]",
        r"\[ \iftoggle{elsewhere}{5}{2} < 4 \]",
        r"\[ \ifthenelse{\isodd{\thepage}}{5}{2} < 4 \]",
        r"\[ \ifwide\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi{5}{2}{} < 4 \]",
        r"\ifsomething{\[ 5 < 4 \]}{}",
        r"\def\c{2}\IfBeginWith{ab}{a}{\def\c{5}}{} \[ \c < 4 \]",
        r"\pgfmathsetmacro\c{2+3} \[ \c < 4 \]",
        r"\ExplSyntaxOn \NewDocumentCommand\c{}{\int_eval:n{2+3}} \ExplSyntaxOff \[ \c < 4 \]",
    ],
)
def test_a_formula_that_only_tex_could_settle_is_unread_and_says_why(doubtful, write, shown):
    manuscript = read_manuscript(write("main.tex", doubtful + r" \[ 1 < 2 \]"))
    first, second = shown(manuscript).split(r"\[")[1:]
    assert "?" in first.partition("<")[0]
    assert second == r"1<2\]"
    assert all(len(token.note.split()) > 5 for token in manuscript.tokens if token.text == UNREAD)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$\ifwide 2\else 2\fi$", "$2$"),
        (r"\ifwide\def\c{2}\else\def\c{2}\fi $\c$", "$2$"),
        (r"$a \ifwide\,\else\;\fi b$", r"$a\,\;b$"),
    ],
)
def test_a_doubt_that_changes_nothing_spoils_nothing(text, expected, printed):
    assert printed(text) == expected


def test_each_sentence_of_a_doubtful_branch_is_marked(printed):
    assert printed(r"\ifwide It is so. It is not.\fi Sure.") == "?Itisso.?Itisnot.Sure."


@pytest.mark.parametrize(
    "definition",
    [
        r"\def\a{\a}",
        r"\def\a{\a\a x}",
        r"\def\a{\b}\def\b{\a}",
        r"\def\a{\b x}\def\b#1{\b{#1#1}}",
        r"\def\a{\b\b\b\b\b\b\b\b}\def\b{\c\c\c\c\c\c\c\c}\def\c{" + "x " * 3000 + "}",
        r"\def\a{\whiledo{1=1}{x}}",
    ],
    ids=["itself", "doubling", "each other", "growing argument", "size", "while"],
)
def test_a_macro_that_never_ends_is_named_and_spoils_only_its_formula(definition, write, shown):
    manuscript = read_manuscript(write("main.tex", definition + "\n\\[ \\a < 1 \\] \\[ 1 < 2 \\]"))
    assert shown(manuscript) == r"\[?<1\]\[1<2\]"
    (problem,) = manuscript.problems
    assert (r"`\a`" in problem.message, problem.place.line, problem.place.column) == (True, 2, 4)


def test_a_long_argument_is_no_loop(printed):
    assert (
        printed(r"\def\keep#1{\iftoggle{a}{#1}{}}\newtoggle{a}\toggletrue{a}\keep{" + "1" * 60_000 + "}")
        == "1" * 60_000
    )


@pytest.mark.parametrize("slip", [r"\newcommand\f[1][]{}$\f[0,1)$", r"\iffalse", r"\begin{comment}"])
def test_what_is_never_closed_is_reported_and_does_not_swallow_the_rest(slip, write, shown):
    manuscript = read_manuscript(write("main.tex", slip + r" \[ 1 < 2 \]"))
    assert shown(manuscript).endswith(r"\[1<2\]")
    assert len(manuscript.problems) == 1


def test_an_internal_error_spoils_only_its_formula(write, shown, monkeypatch):
    monkeypatch.delenv("STABPROOF_DEBUG", raising=False)
    monkeypatch.setattr(programming.Programming, "_xspace", lambda *_: 1 / 0)
    manuscript = read_manuscript(write("main.tex", r"\[ \xspace < 1 \] \[ 1 < 2 \]"))
    assert shown(manuscript) == r"\[?<1\]\[1<2\]"
    assert "internal error" in manuscript.problems[0].message


def test_a_body_has_the_span_of_its_use_and_an_argument_its_own(write):
    text = r"\newcommand\sq[1]{#1^2}$\sq{xy}+1$"
    tokens = read_manuscript(write("main.tex", text)).tokens[1:-1]
    assert [(text[token.offset : token.end], token.is_typed) for token in tokens] == [
        ("xy", True),
        (r"\sq{xy}", False),
        (r"\sq{xy}", False),
        ("+", True),
        ("1", True),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\sout{$x > 4$} \todo[inline]{$1 = 2$} $x$", "$x$"),
        (r"\begin{align*} k :&= 1 \end{align*}", r"\begin{align*}k&:=1\end{align*}"),
        (r"$k^{}_{} x$", "$kx$"),
        ("$𝐰 ℒ ε ϵ 𝑥$", r"$\mathbf{w}\mathcal{L}\varepsilon\epsilonx$"),
        (r"\let\old\sqrt \def\sqrt{\mathpalette\drawn} $\sqrt{2}$", r"$\sqrt{2}$"),
        (r"\renewenvironment{proof}{\par\bf Beweis}{}\begin{proof}a\end{proof}", r"\begin{proof}a\end{proof}"),
        (r"\def\proof{Proof.}\proof a \begin{proof}b\end{proof}", r"Proof.a\begin{proof}b\end{proof}"),
        (r"\newenvironment{pf}[1]{{\bf Proof #1.}}{\qed}\begin{pf}{of it}a\end{pf}", r"\begin{pf}[ofit]a\end{pf}"),
        (r"\begin{tikzpicture}\node{$1=2$};\end{tikzpicture}", r"\begin{tikzpicture}\end{tikzpicture}"),
    ],
)
def test_the_look_is_dropped_and_the_meaning_kept(text, expected, printed):
    assert printed(text) == expected


def test_a_fragment_has_labels_but_no_numbers(write):
    labels = read_manuscript(write("main.tex", r"\begin{equation} a \label{a} \end{equation}")).labels
    assert (labels["a"].number, labels["a"].kind) == ("", "equation")
