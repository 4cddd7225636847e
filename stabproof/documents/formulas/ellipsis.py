"""Sums written with dots, such as `x_1 + x_2 + \\dots + x_n`.

The terms on either side of the dots must be one pattern at two values of an index, and any term before them that fits
the pattern must be one step away. So `1 + 3 + \\dots + n` and `1 + 2 + 4 + \\dots + 2^n` stay opaque.
"""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.documents.formulas.nodes import Node, number, symbol

_INDEX = symbol("ι")
_Offset = tuple[Node | None, int]  # a symbol, or nothing, plus a whole number


def with_sum(before: Sequence[Node], after: Sequence[Node]) -> list[Node] | None:
    """The terms with a sum in place of the dots between them, or None if no pattern is certain."""
    found = _pattern(before[-1], after[0]) if before and after else None
    if found is None:
        return None
    body, first, last = found
    step = 1 if first[0] is None else -1
    if (first[0] is None) == (last[0] is None):
        if len(before) < 2 or (known := _pattern(before[-2], before[-1])) is None:
            return None
        step = known[2][1] - known[1][1]
    before, after = list(before[:-1]), list(after[1:])
    while before and (earlier := _pattern(before[-1], _at(body, first))) and earlier[0] == body:
        if earlier[1] != (first[0], first[1] - step) or abs(step) != 1:
            return None
        first = earlier[1]
        before.pop()
    if abs(step) != 1:
        return None
    limits = (first, last) if step == 1 else (last, first)
    return [*before, Node("add", (Node("sum", (_INDEX, body, *map(_written, limits))),)), *after]


def member_of(members: Sequence[Node]) -> tuple[Node, Node, Node, Node] | None:
    """For the terms of `x_1, x_2, \\dots, x_n`: an index, the member there, and the first and the last index."""
    found = _pattern(members[0], members[-1]) if len(members) > 1 else None
    if found is None or found[0] == _INDEX:
        return None
    body, first, last = found
    steps = [_pattern(members[0], member) for member in members[1:-1]]
    if any(step is None or step[2] not in ((first[0], first[1] + 1), (last[0], last[1] - 1)) for step in steps):
        return None
    return None if first[0] is not None and last[0] is None else (_INDEX, body, _written(first), _written(last))


def next_member(member: Node) -> Node:
    return _at(member, (_INDEX, 1))


def _pattern(first: Node, last: Node) -> tuple[Node, _Offset, _Offset] | None:
    """A term in `_INDEX`, and the two values at which it gives these."""
    ends: list[tuple[_Offset, _Offset]] = []

    def common(a: Node, b: Node) -> Node | None:
        if a == b:
            return a
        if (low := _offset(a)) and (high := _offset(b)):
            ends.append((low, high))
            start, end = ends[0]
            fits = (low[0], high[0], low[1] - high[1]) == (start[0], end[0], start[1] - end[1])
            return _written((_INDEX, low[1] - start[1])) if fits else None
        if (a.op, a.text, len(a.args)) != (b.op, b.text, len(b.args)) or a.op in ("opaque", "order"):
            return None
        parts = [part for part in map(common, a.args, b.args) if part is not None]
        return a._replace(args=tuple(parts)) if len(parts) == len(a.args) else None

    body = common(first, last)
    if body is None or not ends:
        return None
    names = {end[0] for end in ends[0]} - {None}
    return (body, *ends[0]) if len(names) < 2 or body != _INDEX else None


def _offset(node: Node) -> _Offset | None:
    if node.op == "num":
        return (None, int(node.text)) if node.text.isdigit() and len(node.text) < 9 else None
    if node.op == "sym":
        return None if node.args else (node, 0)
    if node.op != "add" or len(node.args) != 2:
        return None
    base, shift = node.args
    sign, shift = (-1, shift.args[0]) if shift.op == "neg" else (1, shift)
    amount = _offset(shift) if shift.op == "num" else None
    return (base, sign * amount[1]) if amount and base.op == "sym" and not base.args else None


def _written(offset: _Offset) -> Node:
    base, shift = offset
    amount = number(shift) if shift >= 0 else Node("neg", (number(-shift),))
    return amount if base is None else Node("add", (base, amount)) if shift else base


def _at(body: Node, value: _Offset) -> Node:
    if (own := _offset(body)) and own[0] == _INDEX:
        return _written((value[0], value[1] + own[1]))
    return body._replace(args=tuple(_at(arg, value) for arg in body.args))
