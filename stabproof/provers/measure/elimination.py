"""Gaussian elimination on integrands, with symbolic coefficients. It proposes multipliers, and proves nothing."""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.provers.matching import size
from stabproof.provers.measure.expansion import (
    Expansion,
    Monomial,
    by_variable,
    constant,
    expand,
    order,
    plus,
    reciprocal,
    scaled,
    times,
)
from stabproof.terms.tree import Term

# A row holds the coefficient of each monomial and, under the number of each column, how much of it was taken away.
_Row = dict[Monomial | int, Expansion]


def eliminate(target: Term, columns: Sequence[Term], variable: Term) -> tuple[list[Expansion], list[Monomial]]:
    """Multiples of the columns that cancel as much of the target as they can, and the monomials that are left.

    Each column cancels its most complicated monomial, and earlier columns go first.
    """
    pivots: list[tuple[Monomial, _Row]] = []
    for number, column in enumerate(columns):
        row = _reduced({**_row(column, variable), number: constant(-1)}, pivots)
        usable = {key: inverse for key in row if not isinstance(key, int) and (inverse := reciprocal(row[key]))}
        if usable:
            pivot = max(usable, key=lambda key: (_is_safe(usable[key]), _weight(key), order(key)))
            pivots.append((pivot, {key: times(value, usable[pivot]) for key, value in row.items()}))
    rest = _reduced(_row(target, variable), pivots)
    left_over = sorted((key for key in rest if not isinstance(key, int)), key=order)
    return [rest.get(number, {}) for number in range(len(columns))], left_over


def _row(term: Term, variable: Term) -> _Row:
    return dict(by_variable(expand(term), variable).items())


def _reduced(row: _Row, pivots: list[tuple[Monomial, _Row]]) -> _Row:
    for pivot, other in pivots:
        if factor := scaled(row.get(pivot, {}), -1):
            merged = {key: plus(row.get(key, {}), times(factor, other.get(key, {}))) for key in {**row, **other}}
            row = {key: value for key, value in merged.items() if value}
    return row


def _is_safe(coefficient: Expansion) -> bool:
    """Whether it is surely not zero."""
    return all(atom.op == "exp" for monomial in coefficient for atom, _ in monomial)


def _weight(monomial: Monomial) -> int:
    return sum(size(atom) * abs(power) for atom, power in monomial)
