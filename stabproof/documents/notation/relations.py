"""Relations, connectives and declarations."""

from __future__ import annotations

from stabproof.documents.formulas.nodes import Node
from stabproof.documents.notation import matrices
from stabproof.documents.notation.reader import Driver, Misfit, Row, Scope, column
from stabproof.documents.notation.shapes import MATRIX, VECTOR
from stabproof.terms import build
from stabproof.terms.build import TRUE, all_of, any_of, eq, forall
from stabproof.terms.sorts import MAT, VEC, is_number
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term


def relation(driver: Driver, node: Node, scope: Scope) -> Term:
    values = [driver.value(side, scope) for side in node.args]
    left, right = map(column, values)
    if node.text in ("=", ":=", "=:", "!="):
        left, right = matrices.zero_like(left, right), matrices.zero_like(right, left)
        if isinstance(values[0], Row) != isinstance(values[1], Row) and build.ZERO not in values:
            raise Misfit("it equates a row and something else")
        same = _equal(left, right) if left.sort != MAT else matrices.sized(driver, node, eq(left, right), scope)
        return build.negation(same) if node.text == "!=" else same
    if not (is_number(left.sort) and is_number(right.sort)):
        raise Misfit("it compares by size what are no numbers")
    sign = node.text
    return (
        left <= right
        if sign == "<="
        else left < right
        if sign == "<"
        else left >= right
        if sign == ">="
        else left > right
    )


def _equal(left: Term, right: Term) -> Term:
    if left.sort.kind != "function" or left.sort != right.sort:
        return eq(left, right)
    point, _ = opened(left, [right])
    return forall(point, eq(left(point), right(point)))


def connective(driver: Driver, node: Node, scope: Scope) -> Term:
    parts = [driver.formula(part, scope) for part in node.args]
    return build.negation(parts[0]) if node.op == "not" else (all_of if node.op == "and" else any_of)(*parts)


def declaration(driver: Driver, node: Node, scope: Scope) -> Term:
    """A sort says no more than its variable does, but for being an integer, and for the size of a padded array."""
    if node.text == "integer":
        return build.is_integer(driver.argument(node.args[0], scope))
    wanted = {"vector": (VECTOR, VEC), "matrix": (MATRIX, MAT)}.get(node.text)
    if wanted is None or not node.args[1:] or driver.shapes.of(node.args[0]) != wanted[0]:
        return TRUE
    return matrices.has_shape(driver, node.args[0], driver.of_sort(node.args[0], scope, wanted[1]), scope)
