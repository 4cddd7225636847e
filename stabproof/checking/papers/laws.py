"""What is true of a step's opaque terms by their meaning alone: a norm is a norm, and an inverse is an inverse.

Each law is given at the step's own terms, since a prover is slow with one that holds for all vectors.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product

from stabproof.checking.papers.parts import Parts, name_of, normal
from stabproof.documents.arrays import through
from stabproof.terms.build import absolute, all_of, eq, forall, implies, product_of
from stabproof.terms.sorts import VEC
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Term

_MAX_POINTS = 8
# Plain bars may be a determinant, and with a subscript below 1, or one that may be, there is no triangle inequality.
_NO_NORM = re.compile(r"norm_(bars|0.*|[a-z]|.*(/|frac).*|alpha|beta)$")


def norms_in(parts: Parts) -> dict[Term, list[Term]]:
    """Each norm that is not Euclid's, and what it is applied to."""
    found = defaultdict(list)
    for head, arguments in parts.calls():
        if name_of(head).startswith("norm_") and name_of(head) != "norm_bars":
            found[head(*arguments[:-1])].append(arguments[-1])
    return {length: points[:_MAX_POINTS] for length, points in found.items()}


def laws_of(*terms: Term) -> Iterator[Term]:
    parts = Parts(*terms)
    for length, points in norms_in(parts).items():
        yield from parts.closed(length(point) >= 0 for point in points)
        if length.op == "var" and length.sort.parts[0] == VEC and not _NO_NORM.match(length.data):
            yield from parts.closed(_of_a_norm(length, points))
    for head, arguments in parts.calls():
        if name_of(head) == "inverse" and len(arguments) == 2:
            yield from parts.closed(_of_an_inverse(head, arguments[0], arguments[1], parts))


def _of_a_norm(length: Term, points: list[Term]) -> Iterator[Term]:
    for point in points:
        if point.op in ("mul", "div"):
            numbers = [arg if point.op == "mul" else 1 / arg for arg in point.args if arg.sort != VEC]
            inside = next(arg for arg in point.args if arg.sort == VEC)
            yield eq(length(point), product_of([*map(absolute, numbers), length(inside)]))
            yield length(inside) >= 0
    for u, v in combinations(points, 2):
        if normal(u) in (normal(v), normal(-v)):
            yield eq(length(u), length(v))
    for u, v, w in combinations(points, 3):
        if any(normal(u) == normal(a + b) for a, b in product((v, -v), (w, -w))):
            yield from (length(a) <= length(b) + length(c) for a, b, c in ((u, v, w), (v, w, u), (w, u, v)))


def _of_an_inverse(inverse: Term, matrix: Term, vector: Term, parts: Parts) -> Iterator[Term]:
    yield eq(matrix(inverse(matrix, vector)), vector)
    # The inverse of `A + cI` is multiplied out over `Au + cu`, so that is the form in which it gives u back.
    while vector.op == "apply" and (vector := vector.args[1]).sort == VEC:
        image = through(inverse(matrix), matrix(vector))
        if any(part in parts for part in Parts(image) if part.op == "apply" and part.args[0] == inverse(matrix)):
            yield eq(image, vector)


def optimality(formula: Term) -> Term | None:
    """What `x = argmin ...` says of x, under the formula's own quantifiers and conditions."""
    if formula.op == "forall":
        variable, body = opened(formula.args[0])
        found = optimality(body)
        return None if found is None else forall(variable, found)
    if formula.op == "implies":
        found = optimality(formula.args[1])
        return None if found is None else implies(formula.args[0], found)
    if formula.op != "eq" or formula.args[1].op != "apply" or formula.args[1].args[0].op != "apply":
        return None
    best, (partial, within) = formula.args[0], formula.args[1].args
    head, objective = partial.args
    if name_of(head) != "argmin" or objective.sort.parts[0] != best.sort:
        return None
    other = fresh("z", best.sort, [formula])
    return all_of(within(best), forall(other, implies(within(other), objective(best) <= objective(other))))
