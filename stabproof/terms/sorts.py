"""Sorts. Each is a non-empty set, with a σ-finite reference measure that `integ` integrates against.

| sort | set | measure |
|---|---|---|
| `INT` ⊂ `REAL` ⊂ `EXT` | integers, reals, [-oo, oo] | counting, Lebesgue, unspecified |
| `VEC` | one Euclidean space, of dimension `dim` >= 1 | Lebesgue |
| `MAT` | its `dim` × `dim` matrices; a smaller one is padded with zeros | unspecified |
| `space(name)` | any set: a sort variable | any |
| `points(weights)` | a finite set | the weights |
| `product(S, T)` | pairs | the product measure |
| `BOOL`, `function(S, T)` | truth values, total functions | unspecified |
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple


class SortError(Exception):
    """An operation was given arguments of the wrong sort."""


class Sort(NamedTuple):
    kind: str
    parts: tuple[Sort, ...] = ()
    name: str = ""
    weights: tuple[Fraction, ...] = ()

    def __str__(self) -> str:
        if self.kind == "function":
            source, target = self.parts
            return f"({source}) -> {target}" if source.kind == "function" else f"{source} -> {target}"
        if self.kind == "product":
            return f"({self.parts[0]}, {self.parts[1]})"
        if self.kind == "points":
            return f"points({', '.join(map(str, self.weights))})"
        return self.name or self.kind


INT, REAL, EXT, BOOL, VEC, MAT = map(Sort, ("integer", "real", "extended", "truth", "vector", "matrix"))
_RANK = {INT: 0, REAL: 1, EXT: 2}


def function(*sorts: Sort) -> Sort:
    """`function(A, B, C)` is A -> (B -> C)."""
    return sorts[0] if len(sorts) == 1 else Sort("function", (sorts[0], function(*sorts[1:])))


def product(first: Sort, second: Sort) -> Sort:
    return Sort("product", (first, second))


def space(name: str) -> Sort:
    return Sort("space", name=name)


def points(weights: Iterable[Fraction | int]) -> Sort:
    masses = tuple(map(Fraction, weights))
    if not masses or min(masses) <= 0:
        raise SortError("a finite space needs at least one point, and positive weights")
    return Sort("points", weights=masses)


SPACE = space("Space")  # where a `distribution` lives, unless it is declared elsewhere
OMEGA = space("Outcome")  # the outcomes that a `random` symbol depends on


def is_number(sort: Sort) -> bool:
    return sort in _RANK


def within(small: Sort, large: Sort) -> bool:
    """Whether every value of `small` is one of `large`. A function's domain must agree exactly."""
    if small == large:
        return True
    if small in _RANK and large in _RANK:
        return _RANK[small] <= _RANK[large]
    if small.kind == large.kind == "function":
        return small.parts[0] == large.parts[0] and within(small.parts[1], large.parts[1])
    return small.kind == large.kind == "product" and all(map(within, small.parts, large.parts))


def join(first: Sort, second: Sort) -> Sort:
    """The least sort that holds both."""
    if within(first, second):
        return second
    if within(second, first):
        return first
    if first.kind == second.kind == "product":
        return product(*map(join, first.parts, second.parts))
    raise SortError(f"{first} and {second} do not go together")


def spaces_in(sort: Sort) -> frozenset[Sort]:
    return frozenset([sort]) if sort.kind == "space" else frozenset().union(*map(spaces_in, sort.parts))


def replace_spaces(sort: Sort, spaces: Mapping[Sort, Sort]) -> Sort:
    if sort.kind == "space":
        return spaces.get(sort, sort)
    return sort._replace(parts=tuple(replace_spaces(part, spaces) for part in sort.parts)) if sort.parts else sort


def match_spaces(pattern: Sort, actual: Sort, found: dict[Sort, Sort]) -> None:
    """Add to `found` a guess for each sort variable of `pattern`. The first guess stands."""
    if pattern.kind == "space":
        found.setdefault(pattern, actual)
    elif pattern.kind == actual.kind:
        for part, other in zip(pattern.parts, actual.parts, strict=True):
            match_spaces(part, other, found)
