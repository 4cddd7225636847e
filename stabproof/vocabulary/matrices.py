"""Coordinates, shapes, the order of symmetric matrices, and their norms and powers.

Every vector has `dim` coordinates, and every matrix `dim` rows and columns. A smaller one is padded with zeros, which
`length` and `shape` say. Sums, products, transposes, traces and norms don't see the padding. The words that would
take a size, which is `dim` unless it is given.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import chain
from operator import matmul

from stabproof.terms import build
from stabproof.terms.build import (
    DIM,
    IDENTITY,
    all_of,
    any_of,
    basis,
    declare,
    eigenvalue,
    eq,
    identity,
    inner,
    inverse,
    outer,
    ranged,
    rational,
    sqrt,
    total,
    trace,
    transpose,
    vector,
)
from stabproof.terms.sorts import INT, MAT, REAL, VEC, function
from stabproof.terms.tree import Operand, Term, as_term, lam, make, var
from stabproof.vocabulary.defining import lazy, plain

(_A, _B), (_i, _j, _m, _n), (_p, _x), _v = declare("A B", MAT), declare("i j m n", INT), declare("p x"), var("v", VEC)
_f, _g = var("f", function(INT, REAL)), var("f", function(INT, INT, REAL))
_LONGEST_PRODUCT = 16


def coordinate(column: Term, number: Operand) -> Term:
    return inner(column, basis(number))


def entry(matrix: Term, row: Operand, column: Operand) -> Term:
    return inner(basis(row), matrix @ basis(column))


def symmetric(matrix: Term) -> Term:
    return eq(transpose(matrix), matrix)


def lambda_min(matrix: Term, size: Operand = DIM) -> Term:
    return eigenvalue(matrix, size, size)


def lambda_max(matrix: Term, size: Operand = DIM) -> Term:
    return eigenvalue(matrix, 1, size)


def matrix_inner(first: Term, second: Term) -> Term:
    return trace(transpose(first) @ second)


def _is_size(size: Term) -> Term:
    return all_of(size >= 1, size <= DIM)


VECTOR_OF = lazy("vector_of({}, {})", [_f, _n], ranged("sum", _f(_i) * basis(_i), _i, 1, _n))
_row = ranged("sum", _g(_i, _j) * outer(basis(_i), basis(_j)), _j, 1, _n)
MATRIX_OF = lazy("matrix_of({}, {}, {})", [_g, _m, _n], ranged("sum", _row, _i, 1, _m))
DIAG = plain("diag({})", [_v], ranged("sum", coordinate(_v, _i) * outer(basis(_i), basis(_i)), _i, 1, DIM))
# It moves each coordinate m places on, and drops those that would pass `dim`.
SHIFT = plain("shift({})", [_m], ranged("sum", outer(basis(_i + _m), basis(_i)), _i, 1, DIM - _m), _m >= 0)

LENGTH = plain("length({}, {})", [_v, _n], all_of(_is_size(_n), eq(identity(_n) @ _v, _v)))
_fits = all_of(_is_size(_m), _is_size(_n), eq(identity(_m) @ _A, _A), eq(_A @ identity(_n), _A))
SHAPE = plain("shape({}, {}, {})", [_A, _m, _n], _fits)

PSD = plain("psd({})", [_A], all_of(symmetric(_A), lambda_min(_A) >= 0))
PD = plain("pd({}, {})", [_A, _n], all_of(SHAPE(_A, _n, _n), symmetric(_A), lambda_min(_A, _n) > 0))
LOEWNER = plain("{} <= {}", [_A, _B], PSD(_B - _A))

OPERATOR_NORM = plain("operator_norm({})", [_A], sqrt(lambda_max(transpose(_A) @ _A)))
FROBENIUS_NORM = plain("frobenius_norm({})", [_A], sqrt(matrix_inner(_A, _A)))
WEIGHTED_NORM = plain("weighted_norm({}, {})", [_v, _A], sqrt(inner(_v, _A @ _v)), inner(_v, _A @ _v) >= 0)
MATRIX_SQRT = plain("sqrt({})", [_A], make("spectral", lam(_x, sqrt(_x)), _A, DIM), PSD(_A))
NUCLEAR_NORM = plain("nuclear_norm({})", [_A], trace(MATRIX_SQRT(transpose(_A) @ _A)))
_has_power = any_of(PD(_A, _n), all_of(PSD(_A), SHAPE(_A, _n, _n), _p > 0))
REAL_POWER = plain("matrix_power({}, {}, {})", [_A, _p, _n], make("spectral", lam(_x, _x**_p), _A, _n), _has_power)

diag, length, shape, psd, loewner, matrix_sqrt = DIAG, LENGTH, SHAPE, PSD, LOEWNER, MATRIX_SQRT
operator_norm, frobenius_norm, weighted_norm, nuclear_norm = OPERATOR_NORM, FROBENIUS_NORM, WEIGHTED_NORM, NUCLEAR_NORM


def vector_of(index: Term, body: Operand, size: Operand = DIM) -> Term:
    return VECTOR_OF(lam(index, body), size)


def matrix_of(row: Term, column: Term, body: Operand, rows: Operand = DIM, columns: Operand = DIM) -> Term:
    return MATRIX_OF(lam(row, lam(column, body)), rows, columns)


def pd(matrix: Term, size: Operand = DIM) -> Term:
    return PD(matrix, size)


def strictly_below(small: Term, large: Term, size: Operand = DIM) -> Term:
    return PD(large if small == identity(0) else large - small, size)


def matrix_power(matrix: Term, exponent: Operand, size: Operand = DIM) -> Term:
    """An integer power is a product. Any other is a function of a positive semidefinite matrix."""
    exponent, unit = as_term(exponent), identity(size)
    value = rational(exponent)
    if value is not None and value.denominator <= 2 and abs(value) <= _LONGEST_PRODUCT:
        root = matrix if value.denominator == 1 else MATRIX_SQRT(matrix)
        factors = [root if value > 0 else inverse(root, size)] * abs(Fraction(value).numerator)
        return reduce(matmul, factors) if factors else make("provided", unit, eq(matrix, matrix))
    if exponent.sort != INT:
        return REAL_POWER(matrix, exponent, size)
    power = make("matpow", matrix, exponent)
    return power if unit == IDENTITY else unit @ power


def _pattern(rows: int, columns: int) -> str:
    return f"[{', '.join([_row_pattern(columns)] * rows)}]"


def _row_pattern(count: int) -> str:
    return f"[{', '.join(['{}'] * count)}]"


def _fitting(*sizes: Operand) -> Term:
    """`shapes` reads the numbers of rows and columns off this condition."""
    return make("and", *(as_term(size) <= DIM for size in sizes))


def written_vector(entries: Sequence[Term]) -> Term:
    """`[a, b]`. It has a value only where it fits in `dim`."""
    names = [var(f"x{place}") for place in range(len(entries))]
    return plain(_row_pattern(len(names)), names, vector(names), _fitting(len(names), 1))(*entries)


def written_matrix(rows: Sequence[Sequence[Term]]) -> Term:
    names = [[var(f"a{i}_{j}") for j in range(len(row))] for i, row in enumerate(rows)]
    sizes = len(rows), len(rows[0])
    return plain(_pattern(*sizes), list(chain(*names)), build.matrix(names), _fitting(*sizes))(*chain(*rows))


def blocks(rows: Sequence[Sequence[Term]], heights: Sequence[Operand], widths: Sequence[Operand]) -> Term:
    """A matrix of matrices. The whole must fit: each sum of sizes is at most `dim`."""
    names = [[var(f"A{i}_{j}", MAT) for j in range(len(row))] for i, row in enumerate(rows)]
    down, across = (
        [var(f"{letter}{k}", INT) for k in range(len(sizes))] for letter, sizes in (("m", heights), ("n", widths))
    )

    def moved(block: Term, i: int, j: int) -> Term:
        block = SHIFT(total(down[:i])) @ block if i else block
        return block @ transpose(SHIFT(total(across[:j]))) if j else block

    whole = total(moved(block, i, j) for i, row in enumerate(names) for j, block in enumerate(row))
    parameters, fits = [*chain(*names), *down, *across], _fitting(total(down), total(across))
    return plain(_pattern(len(down), len(across)), parameters, whole, fits)(*chain(*rows), *heights, *widths)
