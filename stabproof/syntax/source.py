"""A text, and places in it."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from stabproof.errors import InputError, Place


class Source:
    """A text, and the place of its first character."""

    def __init__(self, text: str, origin: Place) -> None:
        self.text, self.origin = text, origin

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines[:-1])]

    def place(self, start: int, end: int) -> Place:
        row = bisect_right(self._starts, start) - 1
        column, line = start - self._starts[row], self._lines[row]
        width = max(1, min(end - start, len(line) - column))
        if row == 0 and self.origin.text:
            column, line = column + self.origin.column - 1, self.origin.text
        return Place(self.origin.file, self.origin.line + row, column + 1, line, width)

    def error(self, message: str, start: int, end: int) -> InputError:
        return InputError(message, self.place(start, end))

    def excerpt(self, start: int, end: int) -> str:
        """A piece of the text, short enough for a message."""
        piece = " ".join(self.text[start : min(end, start + 400)].split())
        return piece if len(piece) <= 60 else f"{piece[:59]}…"
