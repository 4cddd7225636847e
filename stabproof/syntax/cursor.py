"""A position in a list of tokens, with the errors that reading them can raise."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from stabproof.errors import InputError
from stabproof.syntax.nodes import Node
from stabproof.syntax.source import Source
from stabproof.syntax.tokens import MAX_NESTING, TOO_DEEP, Token, stray_message

# Each level of nesting costs some tens of frames, here and in whatever walks the term.
_FRAMES = 12_000


class Cursor:
    def __init__(self, source: Source, tokens: Sequence[Token]) -> None:
        """The last token is of the kind "end"."""
        self.source, self.tokens, self.position, self.depth = source, tokens, 0, 0
        if sys.getrecursionlimit() < _FRAMES:
            sys.setrecursionlimit(_FRAMES)

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    @property
    def last(self) -> Token:
        return self.tokens[max(self.position - 1, 0)]

    def ahead(self, count: int = 1) -> Token:
        return self.tokens[min(self.position + count, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.tokens[self.position]
        self.position += token.kind != "end"
        return token

    def accept(self, kind: str) -> bool:
        found = self.tokens[self.position].kind == kind
        self.position += found
        return found

    def at_word(self, *words: str) -> bool:
        """Whether one of these is next: words such as `on` are keywords in one place, and names elsewhere."""
        return self.next.kind == "name" and self.next.text in words

    def accept_word(self, word: str) -> bool:
        return self.at_word(word) and self.accept("name")

    def expect(self, kind: str, what: str | None = None) -> Token:
        if self.next.kind != kind:
            raise self.unexpected(what or f"`{kind}`")
        return self.take()

    def finish(self) -> None:
        if self.next.kind in (")", "]"):
            raise self.error(f"this `{self.next.kind}` closes nothing", self.next)
        self.expect("end", "an operator, or the end")

    def node(self, kind: str, start: int, *args: Node, text: str = "") -> Node:
        """A node that reaches from `start` to the last token taken."""
        return Node(kind, text, args, start, self.last.end)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(TOO_DEEP, self.next)

    def typed(self, part: Token | Node) -> str:
        return self.source.excerpt(part.start, part.end)

    def error(self, message: str, part: Token | Node) -> InputError:
        return self.source.error(message, part.start, part.end)

    def ambiguous(self, start: int, end: int, *readings: str) -> InputError:
        options = " or ".join(f"`{reading}`" for reading in readings)
        return self.source.error(f"`{self.source.excerpt(start, end)}` is ambiguous: write {options}", start, end)

    def decimal_comma(self, position: int) -> InputError | None:
        """The error for `0,5`, if the token at this position is such a comma."""
        if not 0 < position < len(self.tokens) - 1:
            return None
        left, comma, right = self.tokens[position - 1 : position + 2]
        if (left.kind, comma.kind, right.kind) != ("number", ",", "number") or right.start != left.end + 1:
            return None
        whole, rest = self.typed(left), self.typed(right)
        thousands = [whole + rest] if len(rest) == 3 and whole != "0" else []
        return self.ambiguous(left.start, right.end, f"{whole}.{rest}", *thousands, f"{whole}, {rest}")

    def unexpected(self, wanted: str) -> InputError:
        token = self.next
        if token.kind == "stray":
            return self.error(stray_message(token.text), token)
        found = "the text ends" if token.kind == "end" else f"found `{self.typed(token)}`"
        return self.decimal_comma(self.position) or self.error(f"expected {wanted}, but {found}", token)
