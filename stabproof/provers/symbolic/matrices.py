"""SymPy's matrix expressions as terms. A column is a vector, a row is kept as a column, and a 1 × 1 is a number."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy

from stabproof.errors import InputError
from stabproof.terms import build
from stabproof.terms.build import ONE, all_of, det, eq, identity, inner, ne, outer, product_of, total, transpose
from stabproof.terms.sorts import INT, MAT, REAL, VEC, Sort
from stabproof.terms.tree import Term, var
from stabproof.vocabulary import matrices

Read = Callable[[Any], Term]


def sort_of(node: Any) -> Sort:
    return (MAT, VEC, REAL)[list(node.shape).count(1)]


def size_of(size: Any, read: Read) -> Term:
    found = read(sympy.sympify(size))
    if found.sort != INT:
        raise InputError(f"the size `{size}` of a matrix must be an integer: create its symbols with `integer=True`")
    return found


def sizes_of(symbol: Any, read: Read) -> tuple[Term, Term]:
    """Its rows and columns, but a row is kept as a column."""
    rows, columns = symbol.shape[::-1] if symbol.rows == 1 else symbol.shape
    return size_of(rows, read), size_of(columns, read)


def shape_of(symbol: Any, read: Read) -> list[Term]:
    """What a `MatrixSymbol` was created with."""
    value, sizes = read(symbol), [size_of(size, read) for size in symbol.shape if size != 1]
    return [(matrices.shape if value.sort == MAT else matrices.length)(value, *sizes)] if sizes else []


def read_matrix(node: Any, read: Read) -> Term:
    sort = sort_of(node)
    if isinstance(node, sympy.MatrixSymbol):
        return var(node.name, sort)
    if isinstance(node, sympy.MatrixBase):
        rows = [[read(entry) for entry in row] for row in node.tolist()]
        entries = [entry for row in rows for entry in row]
        return (
            matrices.written_matrix(rows)
            if sort == MAT
            else matrices.written_vector(entries)
            if sort == VEC
            else entries[0]
        )
    if isinstance(node, sympy.ZeroMatrix):
        return {MAT: build.ZERO_MATRIX, VEC: build.ORIGIN}.get(sort, build.ZERO)
    if isinstance(node, sympy.Identity):
        return identity(size_of(node.rows, read)) if sort == MAT else ONE
    if isinstance(node, sympy.MatAdd):
        return total(map(read, node.args))
    if isinstance(node, sympy.MatMul):
        factors = [(read(arg), arg.shape) for arg in node.args if arg.is_Matrix]
        return product_of([*(read(arg) for arg in node.args if not arg.is_Matrix), reduce(_times, factors)[0]])
    if isinstance(node, sympy.Transpose):
        return transpose(read(node.arg)) if sort == MAT else read(node.arg)
    if isinstance(node, sympy.MatPow):
        base, exponent = read(node.base), read(node.exp)
        return matrices.matrix_power(base, exponent, size_of(node.rows, read)) if sort == MAT else base**exponent
    if isinstance(node, sympy.BlockMatrix) and all(sort_of(block) == MAT for block in node.blocks):
        heights, widths = (
            [size_of(size, read) for size in sizes] for sizes in (node.rowblocksizes, node.colblocksizes)
        )
        return matrices.blocks([list(map(read, row)) for row in node.blocks.tolist()], heights, widths)
    raise InputError(f"SymPy's `{node.func.__name__}` has no counterpart here")


def _times(first: tuple[Term, Any], second: tuple[Term, Any]) -> tuple[Term, Any]:
    (a, (rows, middle)), (b, (_, columns)) = first, second
    if middle == 1:
        value = outer(a, b) if a.sort == b.sort == VEC else a * b
    elif a.sort == VEC:
        value = inner(a, b) if b.sort == VEC else transpose(b) @ a
    else:
        value = a @ b
    return value, (rows, columns)


def read_of_matrix(node: Any, read: Read) -> Term | None:
    """A number or a statement that is made of one matrix. None for any other node."""
    if isinstance(node, sympy.matrices.expressions.matexpr.MatrixElement):
        value = read(node.parent)
        places = [
            size_of(place + 1, read) for place, size in zip(node.indices, node.parent.shape, strict=True) if size != 1
        ]
        return (matrices.entry if value.sort == MAT else matrices.coordinate)(value, *places) if places else value
    if isinstance(node, sympy.Trace | sympy.Determinant):
        value = read(node.arg)
        if value.sort != MAT:
            return value
        return build.trace(value) if isinstance(node, sympy.Trace) else det(value, size_of(node.arg.rows, read))
    if not isinstance(node, sympy.AppliedPredicate):
        return None
    matrix = node.arguments[0]
    if matrix.is_Matrix and sort_of(matrix) == MAT and matrix.is_square:
        a, n = read(matrix), size_of(matrix.rows, read)
        meanings = {
            sympy.Q.symmetric: matrices.symmetric(a),
            sympy.Q.positive_definite: matrices.pd(a, n),
            sympy.Q.invertible: ne(det(a, n), 0),
            sympy.Q.singular: eq(det(a, n), 0),
            sympy.Q.orthogonal: all_of(eq(transpose(a) @ a, identity(n)), eq(a @ transpose(a), identity(n))),
        }
        if node.function in meanings:
            return meanings[node.function]
    raise InputError(f"SymPy's `{node.function}` has no counterpart here: state it as a relation")
