"""A display cut into rows, and each row at its relation signs, so that a sign can carry a mark and a row can wrap."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from stabproof.documents.model.paper import Display
from stabproof.documents.tex.tokens import Stream, Token
from stabproof.page.marks import Key, Mark
from stabproof.page.mathml import mathml

_ALIGNMENT = re.compile(r"\\(begin|end)\{(aligned|split|gathered|alignedat|multlined)\}")
_ABOVE = frozenset({"\\overset", "\\stackrel", "\\underset"})


@dataclass
class Link:
    """A marked sign, and what follows it in the row. A sign inside brackets stays there, and this has none."""

    mark: Mark
    sign: Markup
    after: Markup = field(default_factory=Markup)


@dataclass
class Row:
    before: Markup
    links: list[Link]
    number: str


def rows(display: Display, marks: Mapping[Key, Mark]) -> list[Row]:
    left = {key: marks[key] for each in display.relations if (key := each.place[:3]) in marks}
    found = [_row(tokens, number, left) for tokens, number in _lines(display.tokens)]
    found = [row for row in found if row.before or row.links] or [Row(Markup(), [], "")]
    found[-1].links += [Link(mark, Markup()) for mark in left.values()]
    if display.numbers and all(row.number != display.numbers[-1] for row in found):
        found[-1].number = display.numbers[-1]
    return found


def _lines(tokens: Sequence[Token]) -> Iterator[tuple[list[Token], str]]:
    """The rows with their numbers, without the marks and environments that only align."""
    stream, depth = Stream(tuple(tokens)), 0
    line: list[Token] = []
    while stream:
        token = stream.take()
        if depth == 0 and _ALIGNMENT.fullmatch(token.text):
            if stream.peek() == "[" and token.text.startswith("\\begin"):
                stream.option()
            if token.text == "\\begin{alignedat}":
                stream.argument()
            continue
        depth = max(depth + _nesting(token), 0)
        if depth == 0 and token.text == "\\\\":
            if stream.peek() == "[":
                stream.option()
            yield line, token.note
            line = []
        elif depth or token.text != "&":
            line.append(token)
    yield line, ""


def _row(tokens: list[Token], number: str, left: dict[Key, Mark]) -> Row:
    """The marks that it uses are taken out of `left`."""
    pieces: list[list[Token]] = [[]]
    links: list[Link] = []
    inner: list[Link] = []
    stream, depth = Stream(tokens), 0
    while stream:
        unit = _unit(stream)
        marked = [left.pop(key) for each in unit if (key := each.place[:3]) in left]
        if marked and depth == 0 and not _nesting(unit[0]) and unit[0].is_typed:
            links.append(Link(marked.pop(), mathml(unit)))
            pieces.append([])
        else:
            pieces[-1] += unit
            depth = max(depth + _nesting(unit[0]), 0)
        inner += [Link(mark, Markup()) for mark in marked]
    for link, piece in zip(links, pieces[1:], strict=True):
        link.after = mathml(piece, display=True)
    return Row(mathml(pieces[0], display=True), links + inner, number)


def _unit(stream: Stream) -> list[Token]:
    """One token, or a sign that is made of several."""
    token = stream.take()
    if token.text in _ABOVE:
        opener, closer = token.spelt("{"), token.spelt("}")
        return [token, opener, *stream.argument(), closer, opener, *stream.argument(), closer]
    joined = (token.text, stream.peek()) in ((":", "="), ("=", ":")) or token.text == "\\not"
    return [token, stream.take()] if joined and stream else [token]


def _nesting(token: Token) -> int:
    opens = token.text in ("{", "\\left") or token.text.startswith("\\begin{")
    return opens - (token.text in ("}", "\\right") or token.text.startswith("\\end{"))
