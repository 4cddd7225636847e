"""The tree that the grammar builds: what was typed and where, before any name is looked up."""

from __future__ import annotations

from typing import NamedTuple


class Node(NamedTuple):
    """One piece of an expression, a sort or a declaration.

    | kind | text | args |
    |---|---|---|
    | number, name | as typed | |
    | add, mul, neg, div, pow, and, or, not, implies, iff, if, pair, group, E | | the operands |
    | builtin | the operation that a symbol such as `√` stands for | the operands |
    | apply | | what is applied, then the arguments |
    | chain | its relations, with spaces between | the sides |
    | entry | | a vector or a matrix, then the numbers in its square brackets |
    | list | | the entries or the rows in square brackets |
    | set | | the members; or a binder and its condition |
    | given | | what follows the bar in `E[X | Y, Z]`; it is the last argument |
    | in | | an element, and a set or a `range` |
    | forall, exists, fun | | the binders, then the body |
    | binder | the variable's name | its sort (`unsorted` if none is given), and perhaps a condition |
    | sort | its name | its parts |
    """

    kind: str
    text: str
    args: tuple[Node, ...]
    start: int
    end: int


def ungrouped(node: Node) -> Node:
    while node.kind == "group":
        node = node.args[0]
    return node


def first_use(node: Node, names: set[str]) -> Node | None:
    """Where one of the names first occurs free."""
    if node.kind == "name":
        return node if node.text in names else None
    inside = names - {part.text for part in node.args if part.kind == "binder"}
    # The limits of a sum or an integral lie outside its variable's scope.
    limits = 3 if node.kind == "apply" and len(node.args) == 5 else len(node.args)
    uses = (first_use(part, inside if number < limits else names) for number, part in enumerate(node.args))
    return next(filter(None, uses), None)
