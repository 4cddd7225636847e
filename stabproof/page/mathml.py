"""A formula's tokens as MathML. The author's macros are expanded already, and math-core escapes what it sets."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from stabproof.documents.tex.tokens import DIRECTIVE, PARAGRAPH, UNREAD, Stream, Token, text_of

_LIKE = {
    **dict.fromkeys(("mathds", "mathbbm", "mathbbold", "Bbb"), r"\mathbb{#1}"),
    **dict.fromkeys(("dotsc", "dotso"), r"\ldots"),
    **dict.fromkeys(("dotsb", "dotsm", "dotsi"), r"\cdots"),
    **dict.fromkeys("mathop smash lefteqn mathclap mathllap mathrlap mathnormal ensuremath shoveleft".split(), "{#1}"),
    **dict.fromkeys(("nicefrac", "sfrac"), "{#1}/{#2}"),
    "Ddot": r"\ddot{#1}",
    "pmb": r"\boldsymbol{#1}",
    "substack": r"{\scriptstyle\begin{matrix}#1\end{matrix}}",
}
_CONVERTER = LatexToMathML(
    macros=_LIKE, ignore_unknown_commands=True, allow_unreliable_rendering=True, fancy_error=False
)
_TEXT = re.compile(r"\\(text(rm|up|it|bf|sf|tt|sc|sl|normal)?|[mh]box|emph|(short)?intertext)")
_REFERENCE = re.compile(r"\\(eq|c|C|auto)?ref")
_SILENT = frozenset(
    r"\nonumber \notag \qed \qedhere \limits \nolimits \allowbreak \nobreak \relax \protect \xspace \hfill "
    r"\displaybreak \small \footnotesize \scriptsize \tiny \normalsize \large \boldmath \MoveEqLeft \def "
    r"\newcommand \let $".split()
)
_SILENT_WITH_ARGUMENT = frozenset(r"\label \tag \color \textcolor \vspace \footnote \cite".split())
_IN_TEXT = {"~": " ", "\\ ": " ", "\\,": " ", "\\;": " ", "\\quad": "  ", "{": "", "}": ""}


def mathml(tokens: Sequence[Token], display: bool = False) -> Markup:
    """The formula or, if it can't be set, its source as text."""
    tex = "".join(_mathematics(Stream(tuple(tokens)))).strip()
    if not tex:
        return Markup()
    try:
        return Markup(_CONVERTER.convert_with_local_state(r"\displaystyle " * display + tex, displaystyle=False))
    except LatexError:
        return Markup("<code>{}</code>").format(tex)


def _mathematics(stream: Stream) -> Iterator[str]:
    while stream:
        token = stream.take()
        text = token.text
        if _TEXT.fullmatch(text):
            yield "{" + "".join(_words(Stream(stream.argument()))) + "}"
        elif _REFERENCE.fullmatch(text):
            yield _as_text(_reference(token, stream))
        elif text == "\\operatorname":
            stream.accept("*")
            name = "".join(_mathematics(Stream(stream.argument())))
            # math-core takes only plain letters for a name, and authors declare E as `\mathbb{E}`.
            yield f"{text}{{{name}}}" if name.isalnum() else rf"\mathrm{{{name}}}"
        elif text in _SILENT_WITH_ARGUMENT:
            stream.accept("*")
            stream.argument()
        elif text == UNREAD:
            yield _as_text("[unread]")
        elif text not in _SILENT and text != PARAGRAPH and not text.startswith(DIRECTIVE):
            yield text + " " * (text[0] == "\\" and text[-1].isalpha())


def _words(stream: Stream) -> Iterator[str]:
    """Text in a formula, which may hold formulas again."""
    words = ""
    while stream:
        token = stream.take()
        if token.text in ("$", "\\("):
            inner = stream.until("$" if token.text == "$" else "\\)")
            yield _as_text(words) + "{" + "".join(_mathematics(Stream(inner))) + "}"
            words = ""
        elif _REFERENCE.fullmatch(token.text):
            words += _reference(token, stream)
        else:
            is_command = token.text.startswith(("\\", DIRECTIVE)) and len(token.text) > 2
            words += _IN_TEXT.get(token.text, "" if is_command else token.text.lstrip("\\"))
    yield _as_text(words)


def _reference(token: Token, stream: Stream) -> str:
    label = text_of(stream.argument())
    return f"({token.note or label})" if token.text == "\\eqref" else token.note or label


def _as_text(words: str) -> str:
    return r"\text{" + re.sub(r"[&%$#_{}]", r"\\\g<0>", words.replace("^", "ˆ")) + "}" if words else ""
