"""What an evaluation needs besides the values of variables: its allowance of work, and the spaces it ranges over."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from flint import arb, fmpq

from stabproof.provers.numerics.quadrature import Unknown
from stabproof.terms.sorts import Sort

# A value for each variable by its key, and the Meter under None.
Point: TypeAlias = dict[Any, Any]
Bound: TypeAlias = tuple[Any, ...]  # the values of the bound variables, the innermost first
# Each takes a Point and, for a term under binders, a Bound.
Compiled: TypeAlias = Callable[..., Any]
Masses = Sequence[tuple[Any, arb]]


class Meter:
    """The work left, in subterms evaluated, and the most terms that one sum may have."""

    def __init__(self, work: int, reach: int, dimension: int = 1) -> None:
        self.work, self.reach, self.dimension = work, reach, dimension
        self.memo: dict[bytes, Any] | None = None  # values of whole terms, where the variables keep theirs
        self.horizon: int | None = None  # where to cut a divergent sum or integral of an unknown function
        self.estimated = False  # whether a few points have stood in for infinitely many

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise Unknown

    def points(self, sort: Sort) -> Masses:
        """The points of a finite sort, with their masses."""
        if sort.kind == "product":
            first, second = map(self.points, sort.parts)
            return [((a, b), u * v) for a, u in first for b, v in second]
        if sort.kind != "points":
            raise Unknown
        return [(number, arb(weight)) for number, weight in enumerate(_weights(sort))]


@lru_cache(maxsize=100)
def _weights(sort: Sort) -> list[fmpq]:
    return [fmpq(weight.numerator, weight.denominator) for weight in sort.weights]
