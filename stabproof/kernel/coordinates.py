"""Vectors and matrices as tables of scalar terms, for the evaluator. A vector is a table of one column."""

from __future__ import annotations

from functools import reduce
from operator import matmul
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpq_mat

from stabproof.kernel import intervals
from stabproof.kernel.intervals import Interval, between, exactly
from stabproof.terms.build import IDENTITY, ONE, ZERO, ZERO_MATRIX, eigenvalue, eq, identity, total, trace, transpose
from stabproof.terms.sorts import MAT, VEC
from stabproof.terms.tree import Term, make

if TYPE_CHECKING:
    from stabproof.kernel.evaluation import Scope

Table: TypeAlias = list[list[Term]]


def table(scope: Scope, term: Term) -> Table | None:
    op, args, size = term.op, term.args, scope.dimension
    rows, columns = range(size), range(size if term.sort == MAT else 1)
    if not size or scope.spend(size * len(columns)):
        return None
    if (plain := scope.reduced(term)) is not term:
        return scope.table(plain)
    if op == "basis":
        place = scope.integer(args[0])
        return [[ONE if i + 1 == place else ZERO] for i in rows] if place is not None and 1 <= place <= size else None
    if op == "identity" and (ones := scope.integer(args[0])) is not None:
        return [[ONE if i == j < ones else ZERO for j in columns] for i in rows]
    if op == "sum" and (indices := scope.integers(*args[1:])):
        return scope.table(total(map(args[0], indices)))
    if op == "origin" or (op == "sum" and indices is not None):
        return [[ZERO for _ in columns] for _ in rows]
    if op not in ("add", "mul", "neg", "div", "matmul", "outer", "transpose"):
        return None
    found = (scope.table(arg) if arg.sort in (VEC, MAT) else [[arg] * len(columns)] * size for arg in args)
    if len(parts := list(filter(None, found))) < len(args) or (op == "matmul" and scope.spend(size**2 * len(columns))):
        return None
    a, b = parts[0], parts[-1]
    if op == "matmul":
        return [[total(a[i][k] * b[k][j] for k in rows) for j in columns] for i in rows]
    if op in ("outer", "transpose"):
        return [[a[i][0] * b[j][0] if op == "outer" else a[j][i] for j in columns] for i in rows]
    return [[make(op, *(part[i][j] for part in parts)) for j in columns] for i in rows]


def by_products(scope: Scope, term: Term) -> Term:
    """A determinant, an inverse, a power or a function of a matrix, in products and traces; or the term itself."""
    op, a, count = term.op, term.args[-2], scope.integer(term.args[-1])
    if count is None or not scope.dimension or count > 100:
        return term
    if op == "matpow":
        return reduce(matmul, [a] * count, IDENTITY) if count >= 0 else term
    size = max(0, min(count, scope.dimension))
    unit = identity(size)
    block = unit @ a @ unit
    if op != "spectral":  # Faddeev and LeVerrier's recurrence for the characteristic polynomial
        adjugate, coefficient = ZERO_MATRIX, ONE
        for k in range(1, size + 1):
            adjugate = block @ adjugate + coefficient * unit
            coefficient = -trace(block @ adjugate) / k
        return (-1) ** size * coefficient if op == "det" else -adjugate / coefficient
    values = [eigenvalue(a, i, size) for i in range(1, size + 1)]
    repeats = [i > 0 and scope.truth(eq(value, values[i - 1])) for i, value in enumerate(values)]
    nodes, block = [x for x, again in zip(values, repeats, strict=True) if not again], make("symmetrized", block)
    # Lagrange's polynomial through the different eigenvalues.
    parts = [
        reduce(matmul, [(block - y * unit) / (x - y) for y in nodes if y != x], term.args[0](x) * unit) for x in nodes
    ]
    return term if None in repeats else total([ZERO_MATRIX, *parts])


def eigenvalue_of(scope: Scope, a: Term, number: int | None, size: int | None) -> Interval | None:
    """That of a rational matrix nearby, widened by the distance to it (Weyl). A rational one is exact."""
    if number is None or size is None or not 1 <= number <= size <= scope.dimension:
        return None
    if not (rows := scope.table((a + transpose(a)) / 2)):
        return None
    entries = [scope.real(rows[min(i, j)][max(i, j)]) for i in range(size) for j in range(size)]
    spans = [each for each in entries if each and each.bounded and abs(each.ball) < 10**100]
    if len(spans) < len(entries):
        return None
    middles = [
        each.exact if each.exact is not None else (each.ball * 2**128).mid().floor().fmpq() / 2**128 for each in spans
    ]
    gaps = [
        intervals.absolute(intervals.add(each, exactly(-middle))) for each, middle in zip(spans, middles, strict=True)
    ]
    roots: list[Interval] = []
    for factor, times in fmpq_mat(size, size, middles).charpoly().factor()[1]:
        if factor.degree() == 1:
            roots += [exactly(-factor[0] / factor[1])] * times
        else:
            found: Any = factor.complex_roots()
            roots += [between(x.real, x.real) for x, _ in found] * times
    # The i-th largest root is at least the least of any i of them, and at most the greatest of any size - i + 1.
    roots.sort(key=lambda root: -float(root.ball))
    low, high = reduce(intervals.minimum, roots[:number]).low, reduce(intervals.maximum, roots[number - 1 :]).high
    slack = reduce(intervals.add, gaps).high
    return intervals.add(Interval(low, high), between(-slack, slack))
