"""Gram matrices that Clarabel proposes, made exact. Importing this loads NumPy and SciPy.

The solver makes the least eigenvalue as large as it can. If that is positive, nearby rationals will do. A tight
inequality has only singular matrices: the dual solution then shows directions in which all of them vanish, those are
rounded to small rationals and taken out of the bases, and the smaller problem is solved in its turn.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import sqrt
from typing import Any, NamedTuple

import clarabel
import numpy as np
from flint import fmpq
from scipy import linalg, sparse

from stabproof.provers.context import Context
from stabproof.provers.squares.matrices import Block, Column, Equations, Square, columns_of, entries, pruned, squares_of

_MOST_ROUNDS = 12
_NOISE = 2e-8  # an eigenvalue that the solver can't tell from 0, where all traces add up to 1
_GRIDS = (1, 2, 4, 12, 60, 10**3, 10**4, 10**6, 10**8, 10**11)


class _Solution(NamedTuple):
    least: float
    values: Any
    primal: list[Any]
    dual: list[Any]


def with_floats(blocks: Sequence[Block], context: Context) -> list[Square] | None:
    for _ in range(_MOST_ROUNDS):
        context.check_time()
        if not any(block.of_goal for block in blocks):
            return None
        columns = columns_of(blocks)
        found = _solved(blocks, columns)
        if found is None or found.least < -20 * _NOISE:
            return None
        if found.least > _NOISE and (squares := _rounded(blocks, columns, found.values, context)) is not None:
            return squares
        narrowed = [_on_face(*each) for each in zip(blocks, found.primal, found.dual, strict=True)]
        if all(len(new.basis) == len(old.basis) for new, old in zip(narrowed, blocks, strict=True)):
            return _rounded(blocks, columns, found.values, context)
        blocks = pruned(narrowed)
    return None


def _solved(blocks: Sequence[Block], columns: Sequence[Column]) -> _Solution | None:
    """Each block is scaled so that its largest coefficient is 1."""
    places, count = list(entries(blocks)), len(columns)
    rows: dict[Any, int] = {}
    triples = [
        (float(value), rows.setdefault(monomial, len(rows)), place)
        for place, column in enumerate(columns)
        for monomial, value in column.items()
    ]
    if not triples:
        return None
    data, at_row, at_column = map(np.array, zip(*triples, strict=True))
    owner = np.array([number for number, _, _ in places])
    sizes = np.zeros(len(blocks))
    np.maximum.at(sizes, owner[at_column], np.abs(data))
    equations = sparse.csc_matrix((data / sizes[owner[at_column]], (at_row, at_column)), shape=(len(rows), count))
    equations = equations[_independent(equations)]
    height = equations.shape[0]
    diagonal = np.array([[float(i == j) for _, i, j in places]])
    packing = np.where(diagonal[0], 1, sqrt(2))
    matrix = sparse.bmat([[equations, None], [diagonal, None], [sparse.diags(-packing), diagonal.T]], format="csc")
    bounds, cost = np.zeros(matrix.shape[0]), np.zeros(count + 1)
    bounds[height], cost[-1] = 1, -1
    cones = [clarabel.ZeroConeT(height + 1)]
    cones += [
        clarabel.PSDTriangleConeT(n) if (n := len(each.basis)) > 1 else clarabel.NonnegativeConeT(1) for each in blocks
    ]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 50, 1
    settings.chordal_decomposition_enable = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    found = clarabel.DefaultSolver(sparse.csc_matrix((count + 1,) * 2), cost, matrix, bounds, cones, settings).solve()
    x, z = np.array(found.x), np.array(found.z[height + 1 :]) / packing
    if "Infeasible" in str(found.status) or not found.r_prim < 1e-6 or not np.isfinite(z).all():
        return None
    return _Solution(x[-1], x[:-1] / sizes[owner], _matrices(blocks, x[:-1]), _matrices(blocks, z))


def _independent(equations: Any) -> Any:
    """The numbers of rows that span the rest. With dependent ones the solver breaks down."""
    triangle, order = linalg.qr((equations @ equations.T).toarray(), mode="r", pivoting=True)
    sizes = np.abs(triangle.diagonal())
    return np.sort(order[sizes > 1e-12 * sizes[0]])


def _matrices(blocks: Sequence[Block], values: Any) -> list[Any]:
    matrices = [np.zeros((len(block.basis),) * 2) for block in blocks]
    for (number, i, j), value in zip(entries(blocks), values, strict=True):
        matrices[number][i, j] = matrices[number][j, i] = value
    return matrices


def _on_face(block: Block, primal: Any, dual: Any) -> Block:
    """The block without the directions that the dual exposes."""
    sizes, directions = np.linalg.eigh(dual)
    exposed = np.array(
        [v for size, v in zip(sizes, directions.T, strict=True) if size > 1e-6 + 1e4 * abs(v @ primal @ v)]
    )
    if len(exposed) in (0, len(dual)):
        return block._replace(basis=()) if len(exposed) else block
    pivots = [int(each) for each in linalg.qr(exposed, pivoting=True)[2][: len(exposed)]]
    kernel = {}
    for pivot, row in zip(pivots, np.linalg.solve(exposed[:, pivots], exposed), strict=True):
        for tolerance in (1e-2, 1e-3, 1e-4):
            simple = [_simplest(value, tolerance) for value in row]
            near = np.array([float(each) for each in simple])
            if near @ primal @ near < _NOISE and max(int(each.q) for each in simple) ** 2 * tolerance < 1:
                kernel[pivot] = simple
                break
    basis = (
        each - sum(row[place] * block.basis[pivot] for pivot, row in kernel.items())
        for place, each in enumerate(block.basis)
        if place not in kernel
    )
    return block._replace(basis=tuple(basis))


def _simplest(value: float, tolerance: float) -> fmpq:
    most = 1
    while abs((near := Fraction(value).limit_denominator(most)) - value) > tolerance:
        most *= 2
    return fmpq(near.numerator, near.denominator)


def _rounded(blocks: Sequence[Block], columns: Sequence[Column], values: Any, context: Context) -> list[Square] | None:
    """On the coarsest grid that works, so that the multipliers are short."""
    unit = max(value for (number, _, _), value in zip(entries(blocks), values, strict=True) if blocks[number].of_goal)
    if unit <= 0:
        return None
    equations = Equations(columns)
    for grid in _GRIDS:
        context.check_time()
        guess = [fmpq(round(float(value / unit) * grid), grid) for value in values]
        if (squares := squares_of(blocks, equations.completed(guess))) is not None:
            return squares
    return None
