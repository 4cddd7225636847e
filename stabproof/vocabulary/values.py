"""A closed term as people write its value: a vector as its coordinates, and a matrix as its rows."""

from __future__ import annotations

import operator

from stabproof.terms.build import FALSE, ONE, ORIGIN, TRUE, ZERO, ZERO_MATRIX, product_of, rational, total
from stabproof.terms.claims import Witness
from stabproof.terms.sorts import MAT, VEC, Sort
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, num, point, rebuild

Value = Term | list["Value"]


def value_of(term: Term, witness: Witness) -> Value:
    term = folded(term)
    if term.sort == VEC:
        coordinates = [_coordinate(term, axis) for axis in range(1, witness.dimension + 1)]
        known: list[Value] = [folded(each) for each in coordinates if each is not None]
        return known if len(known) == len(coordinates) else term
    if term.sort == MAT:
        axes = range(1, witness.dimension + 1)
        rows = [_row(term, axis) for axis in axes]
        return term if any(row is None for row in rows) else [value_of(row, witness) for row in rows if row is not None]
    if term.sort.kind == "function" and (points := _points(term.sort.parts[0])):
        return [value_of(term(each), witness) for each in points]
    return term


def _points(sort: Sort) -> list[Term]:
    return [point(sort, number) for number in range(len(sort.weights))]


def _coordinate(vector: Term, axis: int) -> Term | None:
    if vector.op == "origin":
        return ZERO
    if vector.op == "basis" and vector.args[0].op == "num":
        return ONE if vector.args[0].data == axis else ZERO
    if vector.op not in ("add", "neg", "mul", "div"):
        return None
    parts = []
    for arg in vector.args:
        if (part := _coordinate(arg, axis) if arg.sort == VEC else arg) is None:
            return None
        parts.append(part)
    if vector.op == "add":
        return total(part for part in parts if part != ZERO)
    if vector.op == "mul":
        return ZERO if ZERO in parts else product_of(part for part in parts if part != ONE)
    return ZERO if parts[0] == ZERO else rebuild(vector, parts)


def _row(matrix: Term, axis: int) -> Term | None:
    if matrix == ZERO_MATRIX:
        return ORIGIN
    if matrix.op == "outer":
        weight = _coordinate(matrix.args[0], axis)
        return None if weight is None else weight * matrix.args[1]
    if matrix.op not in ("add", "neg", "mul", "div"):
        return None
    parts = [part for arg in matrix.args if (part := _row(arg, axis) if arg.sort == MAT else arg) is not None]
    return rebuild(matrix, parts) if len(parts) == len(matrix.args) else None


def folded(term: Term) -> Term:
    """With arithmetic on numerals done, and each `ite` on numerals or points decided."""
    if not term.args or term.op == "lam":
        return num(term.data) if term.op == "num" else term
    term = rebuild(term, [folded(arg) for arg in term.args])
    first, last = term.args[0], term.args[-1]
    if term.op == "index" and first.op == "point":
        return num(first.data)
    if term.op in ("eq", "le", "lt") and first.op == last.op and first.op in ("num", "point"):
        return TRUE if getattr(operator, term.op)(first.data, last.data) else FALSE
    if term.op == "ite" and first in (TRUE, FALSE):
        return term.args[1] if first == TRUE else last
    if term.op == "mul" and first.op == "num" and abs(first.data) == 1:
        rest = product_of(term.args[1:])
        term = rest if first.data == 1 else -rest
    value = rational(term)
    # `10^-400` says more to a reader than its digits would.
    if value is None or (max(abs(value.numerator), value.denominator) > 10**40 and "pow" in operations(term)):
        return term
    return num(value)
