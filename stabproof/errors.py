"""Places in a user's text, and the error that bad input raises."""

from __future__ import annotations

from typing import NamedTuple


class Place(NamedTuple):
    """Lines and columns count from 1. `text` is the source line as typed, and `width` the columns to underline."""

    file: str
    line: int = 1
    column: int = 1
    text: str = ""
    width: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class InputError(Exception):
    """Input that can't be checked: `message` gives the cause, and `place` says where it is."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        self.message, self.place = message, place

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message
