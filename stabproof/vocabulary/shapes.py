"""The shape of a vector or a matrix, from those of its variables. A vector is one column."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from stabproof.terms.build import DIM, ONE, ZERO, is_call, rational
from stabproof.terms.sorts import MAT, VEC
from stabproof.terms.substitution import at_call, opened
from stabproof.terms.tree import Term, num
from stabproof.vocabulary.matrices import DIAG, MATRIX_OF, VECTOR_OF


class Shape(NamedTuple):
    """None stands for a size that is not known, or that would be any: that of `0`, or of a bare `I`."""

    rows: Term | None = None
    columns: Term | None = None

    @property
    def size(self) -> Term:
        """Of a square matrix."""
        return DIM if (found := widest(*self)) is None else found


def widest(*sizes: Term | None) -> Term | None:
    """Of sizes that should agree, the one that is known; `dim`, if that is among them."""
    return DIM if DIM in sizes else next((size for size in sizes if size is not None), None)


def shape_of(term: Term, declared: Mapping[Term, tuple[Term, Term]]) -> Shape:
    """A matrix that is not among the `declared` variables is `dim` × `dim`."""
    op, args = term.op, term.args
    if op == "var":
        return Shape(*declared[term]) if term in declared else Shape(DIM, DIM) if _gives(term) == MAT else Shape()
    if op == "lam":
        return shape_of(opened(term, declared)[1], declared)
    if op == "identity":
        return Shape() if term.hint or args[0] == ZERO else Shape(args[0], args[0])
    if op in ("inverse", "spectral"):
        return Shape(args[-1], args[-1])
    if op == "call" and term.data[0].name.startswith("["):
        sizes = [bound.args[0] for bound in at_call(term, term.data[0].domain).args]
        return Shape(*(size if (value := rational(size)) is None else num(value) for size in sizes))
    if is_call(term, VECTOR_OF, MATRIX_OF):
        return Shape(args[1], args[2] if args[2:] else ONE)
    parts = [shape_of(arg, declared) for arg in (args[:1] if op == "apply" else args) if _gives(arg) in (VEC, MAT)]
    if op == "transpose":
        return Shape(*reversed(parts[0]))
    if op == "matmul" and parts[0] != Shape() and parts[1] != Shape():
        return Shape(parts[0].rows, parts[1].columns)
    if term.sort == MAT and (op == "outer" or is_call(term, DIAG) or (parts and _gives(args[0]) == VEC)):
        return Shape(parts[0].rows, parts[-1].rows)
    rows, columns = (widest(*(part[side] for part in parts)) for side in (0, 1))
    return Shape(rows, columns if _gives(term) == MAT else ONE)


def _gives(term: Term) -> object:
    sort = term.sort
    while sort.kind == "function":
        sort = sort.parts[1]
    return sort
