"""Exact Gram matrices: the equations that they must meet, their squares, and solutions that need no floats.

The problem is to find positive semidefinite matrices G, one for each block, such that the polynomials
`multiplier * basis' G basis` add up to 0. The goal enters as blocks with its negative for a multiplier.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpq_mat

from stabproof.provers.squares.simplex import combination
from stabproof.provers.squares.systems import Poly, Product

Column: TypeAlias = Mapping[Hashable, fmpq]


class Block(NamedTuple):
    multiplier: Poly
    basis: tuple[Poly, ...]
    product: Product  # the multiplier as a term; in a block of the goal, the multiplier of the goal
    of_goal: bool = False


class Square(NamedTuple):
    block: Block
    weight: fmpq
    root: Poly


def entries(blocks: Sequence[Block]) -> Iterator[tuple[int, int, int]]:
    """The block, row and column of each unknown: the upper triangles, column by column."""
    for number, block in enumerate(blocks):
        for j in range(len(block.basis)):
            for i in range(j + 1):
                yield number, i, j


def columns_of(blocks: Sequence[Block]) -> list[Column]:
    return [
        (blocks[number].multiplier * (blocks[number].basis[i] * blocks[number].basis[j] * (2 - (i == j)))).to_dict()
        for number, i, j in entries(blocks)
    ]


def pruned(blocks: Sequence[Block]) -> list[Block]:
    """Without each basis element whose square has a monomial that nothing could cancel."""
    live = list(zip(entries(blocks), columns_of(blocks), strict=True))
    dead: set[tuple[int, int]] = set()
    while True:
        signs: dict[Hashable, int] = defaultdict(int)
        for (_, i, j), column in live:
            for monomial, value in column.items():
                signs[monomial] |= 3 if i != j else 1 if value > 0 else 2
        dying = {(n, i) for (n, i, j), column in live if i == j and any(signs[each] != 3 for each in column)}
        if not dying:
            break
        dead |= dying
        live = [((n, i, j), column) for (n, i, j), column in live if (n, i) not in dying and (n, j) not in dying]
    narrowed = (
        block._replace(basis=tuple(each for i, each in enumerate(block.basis) if (number, i) not in dead))
        for number, block in enumerate(blocks)
    )
    return [block for block in narrowed if block.basis]


class Equations:
    """The equations in reduced echelon form, so that values for the free unknowns fix the rest."""

    def __init__(self, columns: Sequence[Column]) -> None:
        rows = {monomial: row for row, monomial in enumerate(dict.fromkeys(key for each in columns for key in each))}
        matrix = fmpq_mat(len(rows), len(columns))
        for place, column in enumerate(columns):
            for monomial, value in column.items():
                matrix[rows[monomial], place] = value
        self._reduced, rank = matrix.rref()
        self._pivots, place = [], 0
        for row in range(rank):
            while self._reduced[row, place] == 0:
                place += 1
            self._pivots.append(place)
        self.freedom = len(columns) - rank

    def completed(self, guess: Sequence[fmpq]) -> list[fmpq]:
        values = list(guess)
        errors = self._reduced * fmpq_mat(len(values), 1, values)
        for row, place in enumerate(self._pivots):
            values[place] -= errors[row, 0]
        return values


def squares_of(blocks: Sequence[Block], values: Sequence[fmpq]) -> list[Square] | None:
    """By Lagrange's method. None unless each matrix is positive semidefinite and the goal takes part."""
    matrices: list[list[list[Any]]] = [[[0] * len(block.basis) for _ in block.basis] for block in blocks]
    for (number, i, j), value in zip(entries(blocks), values, strict=True):
        matrices[number][i][j] = matrices[number][j][i] = value
    squares = []
    for block, matrix in zip(blocks, matrices, strict=True):
        for k, row in enumerate(matrix):
            if row[k] < 0 or (row[k] == 0 and any(row[k:])):
                return None
            if row[k] > 0:
                ratios = {i: row[i] / row[k] for i in range(k, len(row)) if row[i]}
                squares.append(Square(block, row[k], sum(block.basis[i] * ratio for i, ratio in ratios.items())))
                for i in ratios.keys() - {k}:
                    matrix[i] = [value - ratios[i] * above for value, above in zip(matrix[i], row, strict=True)]
    return squares if any(square.block.of_goal for square in squares) else None


def without_floats(blocks: Sequence[Block]) -> list[Square] | None:
    """The one solution, if there is only one; or else one whose squares have at most two terms, of equal weight."""
    columns = columns_of(blocks)
    equations = Equations(columns)
    if equations.freedom <= 1:
        return squares_of(blocks, equations.completed([fmpq(1)] * len(columns)))
    offered = [
        Square(block, fmpq(1), root)
        for block in blocks
        for root in (*block.basis, *(u + turn * v for u, v in combinations(block.basis, 2) for turn in (1, -1)))
    ]
    weights = combination(
        [{**(each.block.multiplier * each.root**2).to_dict(), "goal": fmpq(each.block.of_goal)} for each in offered],
        {"goal": fmpq(1)},
    )
    return None if weights is None else [offered[place]._replace(weight=weight) for place, weight in weights.items()]
