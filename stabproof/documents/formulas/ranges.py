"""Parsing what stands under and over a sum, a product or a union, and so what its variables run through."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.conditions import condition, event, membership, ranges_of, variables_of, whole_between
from stabproof.documents.formulas.items import Item
from stabproof.documents.formulas.nodes import Node, conjunction, mentions, number, relation, unnamed_range, walk
from stabproof.documents.formulas.spellings import RELATIONS

if TYPE_CHECKING:
    from stabproof.documents.formulas.parser import Parser

_ORDERS = ("<", "<=")


def accumulated(parser: Parser, op: str, body: Node, below: Sequence[Item], above: Sequence[Item]) -> Node | None:
    """The operator with this body, or None if its variables can't be told."""
    if pair := _ordered_pair(parser, op, body, below):
        return pair
    if len(below) == 3 and below[1].text in ("<", "!=") and "$i" <= below[0].text < below[2].text <= "$l":
        return _pairs(parser, op, body, below) if not above else None
    if [item.text for item in below] == ["("]:
        return accumulated(parser, op, body, below[0].inside, above)
    if has(below[:1], ("(",)) and has(below[1:2], (r"\in",)):  # a tuple in a product of sets
        names, sets = split(below[0].inside, (",",)), split(below[2:], (r"\cdot",))
        if len(names) == 2 and len(sets) == 1 and not above and not has(below[2:], RELATIONS | {":", ","}):
            return _edges(parser, op, body, below)
        if len(names) != len(sets) or len(names) < 2 or above:
            return None
        node: Node | None = body
        for name, members in zip(names[::-1], sets[::-1], strict=True):
            node = node and accumulated(parser, op, node, [*name, below[1], *members], ())
        return node
    if len(parts := ranges_of(parser, below)) > 1 and not above and op in ("sum", "prod"):
        if not all(mentions(body, name) for part in parts for name in variables_of(parser, part)[0]):
            return None
        inner = accumulated(parser, op, body, parts[-1], ())
        for part in reversed(parts[:-1]):
            inner = inner and accumulated(parser, op, inner, part, ())
        return inner
    first, *restrictions = split(below, (",", ":"))
    if not (has(first, RELATIONS) and all(has(part, RELATIONS | {r"\text"}) for part in restrictions)):
        first, restrictions = list(below), []
    variables, rest = variables_of(parser, first)
    if not below:  # as in `\sum x_i`
        indices = {index for node in walk(body) if node.op == "sym" for index in node.args if mentions(body, index)}
        variables = list(indices) if len(indices) == 1 and next(iter(indices)).text in tuple("ijkt") else []
    tests = [event(parser, part) for part in restrictions]
    if not variables or any(_binds_another(test, variables) for test in tests):
        return None
    limits = None if has(first[:1], ("|", r"\|")) else _limits(parser, first, rest, above)
    if (above or has(rest[:1], ("=",))) and not limits:
        return None
    for variable in reversed(variables):
        if limits and not tests and op in ("sum", "prod"):
            body = Node(op, (variable, body, *limits))
        elif limits:
            body = Node("over", (variable, body, conjunction([whole_between(variable, *limits), *tests])), op)
        else:
            body = Node("over", (variable, body, conjunction([_within(parser, first, rest, variable), *tests])), op)
        tests = []
        if not (limits or has(rest[:1], (r"\in",))):
            first = rest = []
    return body


def _pairs(parser: Parser, op: str, body: Node, below: Sequence[Item]) -> Node | None:
    """`i < j`, where j has the range of i. Whether j is bound here is for the reader of the whole step to say."""
    first, second = parser.read(below[:1]), parser.read(below[2:])
    if first.op != "sym" or second.op != "sym" or op not in ("sum", "prod"):
        return None
    within = unnamed_range(first)
    inner = Node("over", (first, body, conjunction([within, relation(first, below[1].text, second)])), op)
    return Node("over", (second, inner, within._replace(args=(second, within.args[1]))), op)


def _edges(parser: Parser, op: str, body: Node, below: Sequence[Item]) -> Node | None:
    """`(i, j) \\in E`."""
    pair = parser.read(below[:1])
    if pair.op != "form" or any(name.op != "sym" or name.args for name in pair.args) or op not in ("sum", "prod"):
        return None
    first, second = pair.args
    within = conjunction([unnamed_range(second), Node("in", (pair, parser.read_set(below[2:])))])
    return Node("over", (first, Node("over", (second, body, within), op), unnamed_range(first)), op)


def _binds_another(test: Node, variables: Sequence[Node]) -> bool:
    """As `j \\in T` does in `\\sum_{i \\in S, j \\in T}`."""
    return test.op != "opaque" and not any(mentions(test, variable) for variable in variables)


def _within(parser: Parser, below: Sequence[Item], rest: Sequence[Item], variable: Node) -> Node:
    if not has(below, RELATIONS):
        return unnamed_range(variable)
    if has(rest[:1], (r"\in",)) and not has(rest[1:], RELATIONS | {":"}):
        return membership(parser, variable, rest[1:])
    said = condition(parser, below, [variable])
    is_complete = has(rest[:1], (r"\in",)) or (not rest and len(split(below, _ORDERS)) == 3)
    return said if is_complete else conjunction([unnamed_range(variable), said])


def _limits(
    parser: Parser, below: Sequence[Item], rest: Sequence[Item], above: Sequence[Item]
) -> tuple[Node, Node] | None:
    sign, others = (rest[0].text, rest[1:]) if rest else ("", ())
    simple = not has(others, RELATIONS | {","})
    if simple and sign == "=" and above:
        return parser.read(others), parser.read(above)
    if simple and sign == ">=" and not above and len(others) == 1 and others[0].text.isdigit():
        return parser.read(others), Node("const", (), "oo")
    if sign == r"\in" and [item.text for item in others] == ["["] and not has(others[0].inside, (",", ":", ";")):
        return None if above else (number(1), parser.read(others[0].inside))
    parts, signs = split(below, RELATIONS), [item.text for item in below if item.text in RELATIONS]
    if set(signs) <= {">", ">="}:
        parts, signs = parts[::-1], [sign.replace(">", "<") for sign in signs[::-1]]
    if len(parts) == 3 and len(parts[1]) == 1 and not above and set(signs) <= {*_ORDERS} and not has(below, (",",)):
        return _inward(parser.read(parts[0]), signs[0], 1), _inward(parser.read(parts[2]), signs[1], -1)
    return None


def _inward(end: Node, sign: str, step: int) -> Node:
    if sign == "<=" or end.op == "const":
        return end
    return Node("add", (end, number(1) if step > 0 else Node("neg", (number(1),))))


def _ordered_pair(parser: Parser, op: str, body: Node, below: Sequence[Item]) -> Node | None:
    """`1 \\le i < j \\le n`."""
    parts, signs = split(below, _ORDERS), [item.text for item in below if item.text in RELATIONS]
    if op not in ("sum", "prod") or signs not in (["<=", "<", "<="], ["<="] * 3) or has(below, (",", ":")):
        return None
    low, first, second, high = map(parser.read, parts)
    if any(name.op != "sym" or name.args for name in (first, second)):
        return None
    return Node(op, (first, Node(op, (second, body, _inward(first, signs[1], 1), high)), low, high))


def described(parser: Parser, inside: Sequence[Item]) -> tuple[Node, Node, Node] | None:
    """The variable, the value and the condition of `f(x) : x \\in S` or of `x \\in S : x > 0`."""
    parts = split(inside, (":", r"\mid"))
    if len(parts) != 2 or not all(parts):
        return None
    variables, rest = variables_of(parser, parts[0])
    if len(variables) == 1 and not has(parts[0], (",",)):
        tests = [event(parser, part) for part in parts[not rest :]]
        return (variables[0], variables[0], conjunction(tests)) if rest else None
    variables, rest = variables_of(parser, parts[1])
    if len(variables) != 1 or has(parts[0], RELATIONS | {","}) or not has(rest[:1], (r"\in",)):
        return None
    value = parser.read(parts[0])
    return (variables[0], value, event(parser, parts[1])) if mentions(value, variables[0]) else None
