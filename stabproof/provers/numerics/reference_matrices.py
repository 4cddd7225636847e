"""Matrices for the second opinion, in an mpmath context `mp`. A vector is a tuple, and a matrix a tuple of rows."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from stabproof.provers.numerics.analysis import Inconclusive, NoValue

OPERATIONS = frozenset(
    "matmul transpose trace outer symmetrized matpow identity det inverse eigenvalue spectral".split()
)
Rows = tuple[tuple[Any, ...], ...]


def operation(mp: Any, dimension: int, total: Callable[[list[Any]], Any], op: str, *args: Any) -> Any:
    """`total` adds numbers. It raises `NoValue` outside the operation's domain."""
    a, b, axes = args[0], args[-1], range(dimension)

    def table(entry: Callable[[int, int], Any]) -> Rows:
        return tuple(tuple(entry(i, j) for j in axes) for i in axes)

    match op:
        case "matmul" if isinstance(b[0], tuple):
            return table(lambda i, j: total([a[i][k] * b[k][j] for k in axes]))
        case "matmul":
            return tuple(total([x * y for x, y in zip(row, b, strict=True)]) for row in a)
        case "transpose":
            return table(lambda i, j: a[j][i])
        case "symmetrized":
            return table(lambda i, j: (a[i][j] + a[j][i]) / 2)
        case "trace":
            return total([a[k][k] for k in axes])
        case "outer":
            return table(lambda i, j: a[i] * b[j])
        case "identity":
            return table(lambda i, j: mp.mpf(i == j < a))
    if op == "matpow":
        if not 0 <= b <= 1000:
            raise NoValue if b < 0 else Inconclusive
        result = mp.matrix(a) ** int(b)
    elif not isinstance(result := _of_block(mp, op, int(max(0, min(b, dimension))), *args[:-1]), mp.matrix):
        return result
    noise = mp.mnorm(result, 1) * mp.eps * 2**16 * (op != "matpow")  # what rounding leaves of an entry that is 0
    return table(lambda i, j: result[i, j] if max(i, j) < result.rows and abs(result[i, j]) > noise else mp.zero)


def _of_block(mp: Any, op: str, size: int, *args: Any) -> Any:
    rows = args[op == "spectral"]
    if not size:
        raise Inconclusive
    block = mp.matrix([row[:size] for row in rows[:size]])
    if not mp.isfinite(scale := mp.mnorm(block, 1)):
        raise Inconclusive

    def rounded(value: Any, power: int = 1) -> Any:
        return value if abs(value) > scale**power * mp.eps * 2**16 else mp.zero

    if op in ("det", "inverse"):
        try:
            determinant = rounded(mp.det(block), size) if scale else mp.zero
        except TypeError:  # mpmath finds no pivot in a column of zeros
            determinant = mp.zero
        if op == "inverse" and not determinant:
            raise NoValue
        return determinant if op == "det" else block**-1
    if rounded(mp.mnorm(block - block.T, 1)):
        raise NoValue
    values, vectors = mp.eigsy((block + block.T) / 2)
    if op == "spectral":
        return vectors * mp.diag([args[0](rounded(value)) for value in values]) * vectors.T
    if not 1 <= args[1] <= size:
        raise NoValue
    return rounded(sorted(values)[-int(args[1])])
