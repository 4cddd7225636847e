"""The numbers and labels of a display's rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from stabproof.documents.prose.events import Maths
from stabproof.documents.tex.tokens import Stream, Token, text_of


class Row(NamedTuple):
    """A row of a display that may have a number."""

    end: Token
    number: str
    labels: tuple[str, ...]


def rows_of(maths: Maths) -> Iterator[Row]:
    """The rows of a `split` or the like share the number of the row that holds them."""
    stream, level, labels, tag = Stream(maths.tokens), 0, list[str](), ""
    while stream:
        token = stream.take()
        level += token.text.startswith((r"\begin{", "{")) - token.text.startswith((r"\end{", "}"))
        if token.text == r"\label":
            labels.append(text_of(stream.argument()))
        elif token.text == r"\tag":
            stream.accept("*")
            tag = text_of(stream.argument())
        elif token.text == "\\\\" and level == 0 and (token.note or maths.environment not in ("equation", "multline")):
            yield Row(token, token.note or tag * (len(tag) < 8), tuple(labels))
            labels, tag = [], ""
    end = maths.closer or (maths.tokens or [maths.start])[-1]
    yield Row(end, end.note or maths.number or tag * (len(tag) < 8), tuple(labels))
