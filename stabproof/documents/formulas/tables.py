"""Parsing what is set out in rows or lists: definitions by cases, matrices and tuples."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from stabproof.documents.formulas.brackets import has, paired, split
from stabproof.documents.formulas.conditions import event
from stabproof.documents.formulas.items import Item, Unreadable, clean
from stabproof.documents.formulas.nodes import HOLE, TRUTH, Node, opaque
from stabproof.documents.formulas.spellings import RELATIONS, SWITCHES
from stabproof.documents.tex.tokens import text_of

if TYPE_CHECKING:
    from stabproof.documents.formulas.parser import Parser


def _rows(parser: Parser, item: Item) -> list[list[list[Item]]]:
    rows = filter(None, split(paired(clean(item.raw, parser.depth)), ("\\\\",)))
    cells = (split(row, ("&",) if has(row, ("&",)) or item.text != r"\cases" else (r"\quad",)) for row in rows)
    return [[[part for part in cell if part.text != r"\quad"] for cell in row] for row in cells]


def by_cases(parser: Parser, item: Item) -> Node:
    """Conditions and values in turn. The last condition may be `otherwise`."""
    parts: list[Node] = []
    try:
        for value, *tests in _rows(parser, item):
            words, test = _words_and_test(parser, [part for cell in tests for part in cell])
            value, test = ([*cell[:-1]] if has(cell[-1:], (",", ".", ";")) else cell for cell in (value, test))
            if not re.fullmatch("((else )?if|for|when|)" if test else "(otherwise|else)[.,;]?", words):
                raise Unreadable(words)
            parts += [event(parser, test) if test else TRUTH, parser.read(value)]
    except Unreadable:
        parts = []
    return Node("cases", tuple(parts)) if parts else opaque([item])


def _words_and_test(parser: Parser, items: Sequence[Item]) -> tuple[str, list[Item]]:
    """The test may stand inside the words, as in `\\text{if $x > 0$}`."""
    words, test = "", list[Item]()
    for item in items:
        if item.text != r"\text":
            test.append(item)
            continue
        runs = [list(run) for is_dollar, run in groupby(item.raw, lambda token: token.text == "$") if not is_dollar]
        first_is_maths = bool(item.raw) and item.raw[0].text == "$"
        for at, run in enumerate(runs):
            if at % 2 != first_is_maths:
                test += paired(clean(run, parser.depth))
            else:
                words += text_of([token for token in run if token.text not in (*SWITCHES, "~", "\\ ")])
    return words.rstrip(" .,;"), test


def matrix(parser: Parser, item: Item) -> Node:
    try:
        rows = _rows(parser, item)
        cells = tuple(parser.read(cell) for row in rows for cell in row)
    except Unreadable:
        return opaque([item])
    if len({len(row) for row in rows}) != 1 or any(cell.op == "opaque" for cell in cells):
        return opaque([item])
    node = Node("matrix", cells, str(len(rows[0])))
    bars = {r"\begin{vmatrix}": "abs", r"\begin{Vmatrix}": "norm"}.get(item.token.text)
    return Node(bars, (node,)) if bars else node


def listed(parser: Parser, bracket: Item) -> Node | None:
    """A tuple, such as `(a, b)`, of which nothing is known but its parts."""
    parts = split(bracket.inside, (",", ";"))
    if not 1 < len(parts) < 20 or has(bracket.inside, RELATIONS | {r"\dots", ":", r"\mid", r"\text"}):
        return None
    gaps = [item.text + " " for item in bracket.inside if item.text in (",", ";")]
    try:
        return Node("form", tuple(map(parser.read, parts)), HOLE.join([bracket.text, *gaps, bracket.closer]))
    except Unreadable:
        return None
