"""Reading the JSON Lines file of `prove --batch`. A bad line is an error of its own, and the rest go on."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from stabproof.checking.questions.reading import read
from stabproof.errors import InputError, Place
from stabproof.reading import MAX_BYTES, decode, read_text
from stabproof.terms.claims import Claim


class Line(NamedTuple):
    id: Any
    place: Place
    claim: Claim | InputError


def read_batch(file: str, latex: bool = False) -> Iterator[Line]:
    name = "<stdin>" if file == "-" else file
    content = decode(sys.stdin.buffer.read(MAX_BYTES + 1), name) if file == "-" else read_text(Path(file))
    # Not `splitlines`: a JSON string may hold U+2028.
    for number, line in enumerate(content.split("\n"), 1):
        if line.strip(" \t\xa0\x1a\u200b"):
            yield _read_line(Place(name, number, 1, line), latex)


def _read_line(place: Place, latex: bool) -> Line:
    identifier = None
    try:
        record = _object(place)
        identifier = record.get("id")
        return Line(identifier, place, _claim(record, place, latex))
    except InputError as error:
        return Line(identifier, place, error)


def _object(place: Place) -> dict[str, Any]:
    try:
        record = json.loads(place.text, strict=False, parse_int=_integer, parse_float=_real, parse_constant=str)
    except json.JSONDecodeError as error:
        hint = "; the file must hold one object a line" if place.text.strip()[:1] != "{" or error.pos <= 1 else ""
        raise InputError(f"not valid JSON: {error.msg}{hint}", place._replace(column=error.colno)) from None
    except RecursionError:
        raise InputError("this line is nested too deeply; the limit is 100", place) from None
    if not isinstance(record, dict):
        raise InputError("expected one JSON object a line, with `id`, `claim` and `given`", place)
    return record


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < 1000 else digits  # converting takes quadratic time


def _real(digits: str) -> float | str:
    return value if abs(value := float(digits)) < float("inf") else digits  # an `id` is written back, as valid JSON


def _claim(record: dict[str, Any], place: Place, latex: bool) -> Claim:
    claim, given = record.get("claim"), record.get("given")
    given = [] if given in (None, "") else [given] if isinstance(given, str) else given
    if not isinstance(claim, str):
        raise InputError("`claim` must be a string" if "claim" in record else "this line has no `claim`", place)
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise InputError("`given` must be a list of strings", place)
    try:
        return read(claim, given, latex=latex).claim
    except InputError as error:
        raise InputError(error.message, _within(place, error.place)) from None


def _within(line: Place, formula: Place | None) -> Place:
    """A place in a formula, as one in the line that holds the formula; the line's start if JSON escaped it."""
    start = line.text.find(f'"{formula.text}"') if formula else -1
    return line._replace(column=start + 1 + formula.column, width=formula.width) if formula and start >= 0 else line
