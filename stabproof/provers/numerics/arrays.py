"""Linear algebra on small matrices of balls. A vector is a column, and a smaller shape is padded with zeros."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations

from flint import arb, arb_mat, ctx

from stabproof.provers.numerics.quadrature import Undefined, Unknown, nearest

_SWEEPS = 12


def column(entries: Sequence[arb | int]) -> arb_mat:
    return arb_mat(len(entries), 1, list(entries))


def diagonal(entries: Sequence[arb | int], size: int) -> arb_mat:
    result = arb_mat(size, size)
    for k, entry in enumerate(entries[:size]):
        result[k, k] = entry
    return result


def resized(a: arb_mat, rows: int, columns: int) -> arb_mat:
    """Cut, or padded with zeros."""
    if (rows, columns) == (a.nrows(), a.ncols()):
        return a
    result = arb_mat(rows, columns)
    for i in range(min(rows, a.nrows())):
        for j in range(min(columns, a.ncols())):
            result[i, j] = a[i, j]
    return result


def block(a: arb_mat, size: arb) -> arb_mat:
    """The leading block."""
    n = max(0, min(nearest(size), a.nrows()))
    return resized(a, n, n)


def inverse(a: arb_mat, size: arb) -> arb_mat:
    try:
        return resized(block(a, size).inv(), a.nrows(), a.nrows())
    except ZeroDivisionError:
        raise Undefined from None


def power(a: arb_mat, exponent: arb) -> arb_mat:
    if not 0 <= (k := nearest(exponent)) <= 10_000:
        raise Undefined if k < 0 else Unknown
    return a**k


def eigensystem(a: arb_mat) -> tuple[list[arb], arb_mat]:
    """The eigenvalues of the symmetric part, the largest first, and a matrix whose columns are its eigenvectors.

    Jacobi's rotations on the midpoints. Arb's own routine refuses repeated eigenvalues, which are common here.
    """
    n, a = a.nrows(), (a + a.transpose()) / 2
    scale = sum((abs(entry) for entry in a.entries()), arb(0))
    if not scale.is_finite():
        raise Unknown
    noise = scale.upper() / 2 ** (ctx.prec - 12) + sum(entry.rad() for entry in a.entries())
    a, vectors = a.mid(), diagonal([1] * n, n)
    for _ in range(_SWEEPS):
        pending = [(i, j) for i, j in combinations(range(n), 2) if abs(a[i, j]) > noise]
        if not pending:
            break
        for i, j in pending:
            angle = arb.atan2(2 * a[i, j], (a[i, i] - a[j, j]).mid()).mid() / 2
            turn = diagonal([1] * n, n)
            turn[i, i] = turn[j, j] = angle.cos()
            turn[j, i], turn[i, j] = angle.sin(), -angle.sin()
            a, vectors = (turn.transpose() * a * turn).mid(), vectors * turn
    order = sorted(range(n), key=lambda k: -float(a[k, k]))
    values = [a[k, k] + arb(0, 4 * n * noise) for k in order]
    return values, arb_mat([[vectors[i, k] + arb(0, 2.0 ** (24 - ctx.prec)) for k in order] for i in range(n)])


def eigenvalue(a: arb_mat, place: arb, size: arb) -> arb:
    values = eigensystem(block(a, size))[0]
    if not 1 <= (k := nearest(place)) <= len(values):
        raise Undefined
    return values[k - 1]


def spectral(function: Callable[[arb], arb], a: arb_mat, size: arb) -> arb_mat:
    values, vectors = eigensystem(block(a, size))
    image = vectors * diagonal([function(value) for value in values], len(values)) * vectors.transpose()
    return resized(image, a.nrows(), a.nrows())
