"""A message as the lines of a terminal or a log, in which a user's text is never more than text."""

from __future__ import annotations

import re
import unicodedata

from stabproof.checking.results import Status
from stabproof.errors import Place
from stabproof.output.messages import Message

_COLOURS = {Status.FINE: "1;32", Status.WRONG: "1;31", Status.BAD_INPUT: "1;31", Status.OPEN: "1;33"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# GitHub obeys a line that starts with `::`, and `##[` anywhere in one.
_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[)")
_WIDEST = 160


def inert(text: object) -> str:
    """One line, which steers neither a terminal nor a CI runner."""
    return _COMMAND.sub(r"\1\2 ", _CONTROL.sub(" ", str(text)))


def rendered(message: Message, colour: bool = False) -> str:
    """As a compiler writes it, so that an editor can jump to the place."""

    def painted(text: str) -> str:
        return f"\x1b[{_COLOURS[message.status]}m{text}\x1b[0m" if colour and text else text

    lines = [
        ": ".join(filter(None, (inert(message.place or ""), painted(inert(message.label)), inert(message.summary))))
    ]
    quoted = {place.line: place for place in (message.place, message.marked) if place and place.text.strip()}
    for _, place in sorted(quoted.items()) if message.quote else ():
        source, marker = _quotation(place)
        number = f"{place.line:5}"
        lines += [f"{number} | {inert(source)}", f"{' ' * len(number)} | {painted(marker)}"]
    return "\n".join([*lines, *(f"  {inert(line)}" for line in message.details)])


def around(place: Place) -> tuple[str, str, str]:
    """The source line before the place, at it and after it, cut to the part around it."""
    line, column = place.text.rstrip(), max(place.column - 1, 0)
    start = 0 if len(line) <= _WIDEST else max(column - _WIDEST // 2, 0)
    before = ("..." if start else "") + line[start:column].ljust(column - start)
    rest = line[column : start + _WIDEST]
    return before, rest[: place.width], rest[place.width :] + ("..." if start + _WIDEST < len(line) else "")


def _quotation(place: Place) -> tuple[str, str]:
    """The source line, and the marker to put under it."""
    before, at, after = around(place)
    return before + at + after, " " * _width(before) + "^" * max(_width(at), 1)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
