"""Pieces of a typeset formula that know roughly how wide they are, and where a line may end.

A `Box` is a row of `Cell`s. Brackets get a fixed size (`\\bigl`, not `\\left`), so a line may end inside them too.
`break_lines` chooses the breaks of least total cost: the fewer, the shallower and the more even, the better.
Widths are in ems of Computer Modern, and err on the wide side.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

_SIZES = ("", r"\big", r"\Big", r"\bigg")
_NESTING = 8  # what one more pair of brackets around a break adds to its cost
INDENT = 2.0  # of a continued line


class Level(IntEnum):
    """How tightly a box holds together. It needs brackets wherever a higher level is asked for."""

    QUANTIFIER = 0
    IMPLICATION = 1
    DISJUNCTION = 2
    CONJUNCTION = 3
    RELATION = 4
    SUM = 5
    SUPREMUM = 6  # takes in the terms that follow it
    NEGATIVE = 7
    OPERATOR = 8  # takes in the factors that follow it, as a sum's sign or a slash does
    PRODUCT = 9
    FRACTION = 10
    POWER = 11
    ATOM = 12


class Style(IntEnum):
    """TeX's own styles: in a display, in a line of text or a fraction, and in a script."""

    DISPLAY = 0
    TEXT = 1
    SCRIPT = 2


class Cell(NamedTuple):
    """`cost` is that of starting a line with this cell, if one may, and `lead` is then put before it."""

    tex: str
    width: float
    cost: int | None = None
    lead: str = ""


@dataclass(frozen=True)
class Box:
    """`size` is that of the brackets that it needs, from 0 to 3."""

    cells: tuple[Cell, ...]
    level: Level = Level.ATOM
    size: int = 0

    @property
    def tex(self) -> str:
        return _spaced(cell.tex for cell in self.cells)

    @property
    def width(self) -> float:
        return sum(cell.width for cell in self.cells)

    def at(self, level: Level) -> Box:
        """In brackets, unless it holds together at this level."""
        return self if self.level >= level else fenced("(", self, ")")


def piece(tex: str, width: float, level: Level = Level.ATOM, size: int = 0) -> Box:
    return Box((Cell(tex, width),), level, size)


def gap(tex: str, width: float, cost: int, lead: str = "") -> Box:
    """A sign that a line may start with."""
    return Box((Cell(tex, width, cost, lead),))


def row(*boxes: Box, level: Level = Level.ATOM) -> Box:
    return Box(tuple(cell for box in boxes for cell in box.cells), level, max(box.size for box in boxes))


def joined(sign: Box, boxes: Iterable[Box], level: Level = Level.ATOM) -> Box:
    return row(*[part for box in boxes for part in (sign, box)][1:] or [piece("", 0)], level=level)


def listed(boxes: Iterable[Box]) -> Box:
    return joined(row(piece(", ", 0.45), gap("", 0, 1)), boxes, Level.QUANTIFIER)


def fenced(left: str, box: Box, right: str) -> Box:
    size, width = _SIZES[box.size], 0.42 + 0.11 * box.size
    inside = [cell if cell.cost is None else cell._replace(cost=cell.cost + _NESTING) for cell in box.cells]
    opening, closing = (f"{size}l{left}", f"{size}r{right}") if size else (left, right)
    return Box((Cell(opening, width), *inside, Cell(closing, width)), Level.ATOM, box.size)


def break_lines(box: Box, width: float) -> list[str]:
    """The box as lines of at most this width, where it can be broken so. Later lines leave room for `INDENT`."""
    if box.width <= width:
        return [box.tex.strip()]
    cells = box.cells
    starts = [0, *(place for place, cell in enumerate(cells) if place and cell.cost is not None), len(cells)]
    lengths = [sum(cell.width for cell in cells[a:b]) for a, b in pairwise(starts)]
    best: list[tuple[float, int]] = [(0.0, 0)]  # for each start: the least cost of all before it, and the last break
    for end in range(1, len(starts)):
        options: list[tuple[float, int]] = []
        length = 0.0
        for start in reversed(range(end)):
            length += lengths[start]
            room = width - (INDENT if start else 0)
            if length > room and options:
                break
            price = 12 + (cells[starts[start]].cost or 0) + 8 * (1 - min(length / room, 1)) ** 2
            options.append((best[start][0] + price, start))
        best.append(min(options))
    lines, end = [], len(starts) - 1
    while end:
        start = best[end][1]
        chosen = cells[starts[start] : starts[end]]
        first = (chosen[0].lead or chosen[0].tex) if start else chosen[0].tex
        lines.append(_spaced([first, *(cell.tex for cell in chosen[1:])]).strip())
        end = start
    return lines[::-1]


def _spaced(parts: Iterable[str]) -> str:
    """Joined, with a space wherever a letter would otherwise run into a command's name."""
    written: list[str] = []
    for part in filter(None, parts):
        if written and part == "-" and written[-1].startswith(r"\text{"):
            part = "{-}"  # after a word, TeX would space it as a subtraction
        elif written and part[0].isalpha() and written[-1][-1].isalpha():
            written.append(" ")
        written.append(part)
    return "".join(written)
