"""Conditioning and independence on a finite space, for the second opinion.

A random element comes as its label at each outcome: outcomes have the same label where it has the same value.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

Labels = Sequence[int]


def labels(values: Sequence[Any], same: Callable[[Any, Any], bool]) -> list[int]:
    return [
        next(k for k, other in enumerate(values) if k == place or same(value, other))
        for place, value in enumerate(values)
    ]


def are_independent(masses: Sequence[Fraction], first: Labels, second: Labels, given: Labels) -> bool:
    def mass(*wanted: tuple[Labels, int]) -> Fraction:
        return sum((p for k, p in enumerate(masses) if all(each[k] == label for each, label in wanted)), Fraction(0))

    return all(
        mass((first, a), (second, b), (given, c)) * mass((given, c))
        == mass((first, a), (given, c)) * mass((second, b), (given, c))
        for a, b, c in product(set(first), set(second), set(given))
    )


def have_one_law(masses: Sequence[Fraction], both: Labels) -> bool:
    """`both` labels the values of the first and then those of the second."""
    signed = [*masses, *(-p for p in masses)]
    return not any(sum(p for p, own in zip(signed, both, strict=True) if own == label) for label in set(both))
