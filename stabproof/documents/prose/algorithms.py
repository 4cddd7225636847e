"""The lines of an algorithm's box, as the packages algorithmic, algpseudocode and algorithm2e set them."""

from __future__ import annotations

import re

from stabproof.documents.prose.events import Break
from stabproof.documents.tex.tokens import SPACE, Stream, Token

_LINE = re.compile(r"\\(statex?|require|ensure|return|input|output|kw(in|out|data)|else|end(for|while)|;|\\)")
_INPUT = re.compile(r"\\(require|input|kwin)")
_LOOP = re.compile(r"\\(for|forall|foreach|while)")
_BRANCH = re.compile(r"\\([elu]?if|els(e)?if)")


def algorithm_line(token: Token, stream: Stream) -> list[Break] | None:
    """The breaks that a command of an algorithm makes, or None if it is none. A loop's range is put back as words."""
    text = token.text.lower()
    if text in (r"\caption", r"\comment", r"\tcp", r"\tcc"):
        stream.accept("*")
        stream.option()
        stream.push(labels_in(stream.argument()))
        return []
    if text == r"\endif":
        return [Break("item"), Break("branch end")]
    if _INPUT.fullmatch(text):
        stream.push([token.spelt(part) for part in ("Input", ":", SPACE)])
    if not (_LOOP.fullmatch(text) or _BRANCH.fullmatch(text)):
        return [Break("item")] if _LINE.fullmatch(text) else None
    head, is_branch = stream.argument(), "if" in text
    if is_branch and text != r"\eif" and stream.accept("{"):  # algorithm2e has the body as an argument
        stream.push([*stream.until("}"), token.spelt(r"\endif")])
    word = "if" if is_branch else "while" if text == r"\while" else "for"
    stream.push([token.spelt(word), token.spelt(SPACE), *head, token.spelt("\\\\")])
    return [Break("item"), *[Break("branch")] * (is_branch and text != r"\elsif")]


def labels_in(tokens: list[Token]) -> list[Token]:
    """The `\\label`s among some tokens that are otherwise not read."""
    stream, kept = Stream(tokens), []
    while stream:
        if (token := stream.take()).text == r"\label":
            kept += [token, token.spelt("{"), *stream.argument(), token.spelt("}")]
    return kept
