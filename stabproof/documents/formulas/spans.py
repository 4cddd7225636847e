"""Where a piece of a formula stands in the source as typed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from stabproof.documents.tex.tokens import Source, Token
from stabproof.errors import Place


class Span(NamedTuple):
    """A stretch of one source. What a macro's body gives has the stretch of that macro's whole use.

    So in `\\norm{x}^2` the norm is `\\norm{x}`, and x is `x`. If `typed` is false, a macro gave one of its ends, and
    the stretch may hold more than this piece: both the 1 and the 2 of `\\half` are `\\half`.
    """

    source: Source
    start: int
    end: int
    typed: bool = True

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> Place:
        """Its start. The width is that of the part on its first line."""
        return self.source.place(self.start, max(len(self.text.partition("\n")[0]), 1))


def span_of(token: Token) -> Span:
    return Span(token.source, token.offset, token.end, token.depth == 0)


def covering(spans: Iterable[Span]) -> Span | None:
    """The least span that holds all those that lie in the source of the first."""
    listed = list(spans)
    if len(listed) < 2:
        return listed[0] if listed else None
    source = listed[0].source
    own = [span for span in listed if span.source is source]
    typed = own[0].typed and own[-1].typed and len(own) == len(listed)
    return Span(source, min(span.start for span in own), max(span.end for span in own), typed)
