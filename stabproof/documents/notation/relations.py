"""Relations, connectives and declarations."""

from __future__ import annotations

from stabproof.documents.formulas.nodes import Node
from stabproof.documents.notation import matrices
from stabproof.documents.notation.names import APART
from stabproof.documents.notation.reader import Driver, Misfit, Row, Scope, column, finite
from stabproof.documents.notation.shapes import MATRIX, VECTOR
from stabproof.terms import build
from stabproof.terms.build import TRUE, all_of, any_of, eq, forall
from stabproof.terms.sorts import MAT, REAL, VEC, Sort, is_number
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term


def relation(driver: Driver, node: Node, scope: Scope) -> Term:
    values = [driver.value(side, scope) for side in node.args]
    left, right = map(column, values)
    if node.text in ("=", ":=", "=:", "!="):
        left, right = matrices.zero_like(left, right), matrices.zero_like(right, left)
        is_turned = isinstance(values[0], Row) != isinstance(values[1], Row) and build.ZERO not in values
        if is_turned or (left.sort != right.sort and not (is_number(left.sort) and is_number(right.sort))):
            right = _forced(driver, right, REAL if is_number(left.sort) else left.sort)
        same = _equal(left, right) if left.sort != MAT else matrices.sized(driver, node, eq(left, right), scope)
        return build.negation(same) if node.text == "!=" else same
    left, right = (side if is_number(side.sort) else _forced(driver, side, REAL) for side in (left, right))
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


def _forced(driver: Driver, side: Term, sort: Sort) -> Term:
    """A side of the wrong sort is meant in some way that is not understood."""
    if not driver.tolerant:
        raise Misfit("its two sides are of different sorts, or are no numbers")
    return driver.applied(f"①{APART}the sorts of its sides", [finite(side)], sort, opaque=True)


def _equal(left: Term, right: Term) -> Term:
    if left.sort.kind != "function" or left.sort != right.sort:
        return eq(left, right)
    point, _ = opened(left, [right])
    pointwise = forall(point, eq(left(point), right(point)))
    # A law that is named is put in as a whole, under a divergence.
    return all_of(eq(left, right), pointwise) if right.op == "call" and left.op == "var" else pointwise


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
