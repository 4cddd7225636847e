"""Parsing sets: unions and the like, intervals, ranges of integers, lists and descriptions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stabproof.documents.formulas import ranges
from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.conditions import bracketed_set, builder
from stabproof.documents.formulas.items import Item, Unreadable, extent
from stabproof.documents.formulas.nodes import SUBDIFFERENTIAL, Node, opaque
from stabproof.documents.formulas.spellings import OPTIMA, RELATIONS

if TYPE_CHECKING:
    from stabproof.documents.formulas.parser import Parser

_OPERATIONS = (r"\cup", r"\cap", r"\setminus")
_OF_MANY = {r"\bigcup": "cup", r"\bigcap": "cap", r"\cup": "cup", r"\cap": "cap"}


def is_a_set(items: Sequence[Item]) -> bool:
    """Whether the items can be nothing else."""
    if len(items) == 1 and items[0].text == r"\{" and len(items[0].inside) == 1 and items[0].inside[0].text[0] == "$":
        return True  # braces round one letter group nothing
    return has(items, (*_OPERATIONS, *_OF_MANY, r"\emptyset"))


def set_of(parser: Parser, items: Sequence[Item]) -> Node:
    """What can't be read as a set is an opaque one."""
    try:
        node = _set(parser, items)
    except Unreadable:
        node = None
    return node.at(extent(items)) if node else opaque(items)


def _set(parser: Parser, items: Sequence[Item]) -> Node | None:
    if has(items[:1], OPTIMA):
        found = parser.within(items).factor()
        return found if found.op == "argmin" else None
    if has(items[:1], (r"\partial",)) and len(items) > 2 and items[1].text[0] == "$" and items[-1].text == "(":
        head, point = parser.read(items[1:-1]), parser.read(items[-1].inside)
        is_plain = head.op == "sym" and point.op != "opaque"
        return Node("form", (Node("call", (head, point)),), SUBDIFFERENTIAL) if is_plain else None
    if not items or has(items, RELATIONS | {",", ":", "+", "-", r"\dots", r"\text"}):
        return None
    first = items[0]
    if first.text in _OF_MANY and has(items[1:2], ("_",)):
        inner = parser.within(items[1:])
        below, above = inner.scripts()
        rest = inner.items[inner.at :]
        if has(rest, _OPERATIONS):
            return None
        return ranges.accumulated(parser, _OF_MANY[first.text], set_of(parser, rest), below, above)
    for at, item in enumerate(items):
        if item.text in _OPERATIONS:
            if has(items[at + 1 : at + 2], _OF_MANY):
                parts = [list(items[:at]), list(items[at + 1 :])]
            else:
                parts = split(items, (item.text,))
                if not all(parts) or any(has(part, _OPERATIONS) for part in parts):
                    return None  # which comes first is not known
            return Node("set", tuple(set_of(parser, part) for part in parts), item.text[1:])
    if len(items) == 1 and first.text == r"\emptyset":
        return Node("set", (), "listed")
    if len(items) == 1 and first.text == r"\{" and has(first.inside, RELATIONS | {":", r"\mid"}):
        return builder(parser, first.inside)
    if len(items) == 1 and first.text == "(" and not has(first.inside, (",", ";")):
        return set_of(parser, first.inside)
    if len(items) == 1 and first.text in ("(", "[", r"\{"):
        return bracketed_set(parser, first)
    if any(item.token.text == r"\times" for item in items):
        return Node("set", tuple(set_of(parser, part) for part in split(items, (r"\cdot",))), "times")
    if is_a_set(items):
        return None
    node = parser.read(items)
    return node if node.op in ("sym", "call", "pow") else None
