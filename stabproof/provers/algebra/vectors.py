"""Vectors in any dimension. Inner products are atoms; these are the facts that make them more than that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations, combinations_with_replacement, islice, product
from typing import Any

from flint import fmpq

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.logic import congruence, modus_ponens, rewrite
from stabproof.kernel.signs import sign, weighted_sum
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.combination import gap_of
from stabproof.provers.algebra.fractions import Field, equal
from stabproof.provers.algebra.laws import law
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.context import Context, Effort
from stabproof.provers.tactics import both, by_algebra, instance
from stabproof.terms.build import ZERO, absolute, inner, norm, total
from stabproof.terms.sorts import VEC
from stabproof.terms.tree import Term


@lru_cache(maxsize=5_000)
def coordinates(vector: Term) -> dict[Term, Term]:
    """The coefficient of each vector atom."""
    groups: dict[Term, dict[poly.Monomial, fmpq]] = {}
    for monomial, coefficient in polynomial(vector).items():
        direction = next(atom.term for atom, _ in monomial if atom.term.sort == VEC)
        groups.setdefault(direction, {})[tuple(item for item in monomial if item[0].term.sort != VEC)] = coefficient
    return {direction: poly.as_term(part) for direction, part in groups.items()}


def about_norms(terms: Sequence[Term], own: Sequence[Term], context: Context) -> Iterator[Theorem]:
    """The triangle inequality and Cauchy–Schwarz, among the vectors whose norms occur. `own` are the goal's terms."""
    normed = list({normal_form(term): term.args[0] for term in terms if term.op == "norm"}.values())[:12]
    targets = normed if len(normed) <= 5 else [term.args[0] for term in own if term.op == "norm"]
    for target in targets:
        others = [each for each in normed if normal_form(norm(each)) != normal_form(norm(target))]
        for parts in _expansions(target, tuple(others)):
            if (
                found := context.kept(("triangle", target, parts), partial(_triangle, target, parts, context))
            ) is not None:
                yield from found
    for term in terms:
        if term.op == "inner" and term.args[0] != term.args[1]:
            yield instance("vectors.cauchy_schwarz", u=term.args[0], v=term.args[1])
    if any(term.op == "inner" for term in terms):
        mentioned = {normal_form(term) for term in terms}
        products = {base.term for term in terms if term.op == "inner" for each in polynomial(term) for base, _ in each}
        for u, v in islice(combinations([*normed, *(term for term in terms if term.op == "basis")], 2), 15):
            pair = inner(u, v)
            if normal_form(pair) not in mentioned and any(
                base.term in products for each in polynomial(pair) for base, _ in each
            ):
                yield instance("vectors.cauchy_schwarz", u=u, v=v)


def about_basis(vectors: Sequence[Term]) -> Iterator[Theorem]:
    for u, v in islice(combinations_with_replacement(vectors, 2), 15):
        yield instance("vectors.basis", i=u.args[0], j=v.args[0])
        if u == v:
            yield from (law("unit", u=u), instance("numbers.dimension"))


def squared_bounds(goal: Term, facts: Sequence[Theorem], context: Context) -> Iterator[Theorem]:
    """For a goal that holds inner products: each bound on a norm, squared, since that is a bound on such products."""
    if not any(atom.term.op == "inner" for monomial in gap_of(goal) or () for atom, _ in monomial):
        return
    for fact in facts:
        if gap_of(fact.conclusion) is not None and any(side.op == "norm" for side in fact.conclusion.args):
            a, b = fact.conclusion.args
            if fact.conclusion.op == "eq":
                yield congruence(a**2, b**2, fact)
            elif (positive := context.quick(a >= 0)) is not None:
                ordered = weighted_sum(a <= b, (1,), fact)
                yield modus_ponens(law("square_increasing", a=a, b=b), both(positive, ordered))


def _triangle(target: Term, parts: tuple[tuple[Term, Term], ...], context: Context) -> list[Theorem] | None:
    """Facts from which norm(target) <= the sum of |c| norm(v) over the parts, with equality for one part."""
    scaled = [c * v for c, v in parts]
    combined, facts = scaled[0], [instance("vectors.norm_scale", c=c, u=v) for c, v in parts]
    for each in scaled[1:]:
        facts.append(instance("vectors.triangle", u=combined, v=each))
        combined = combined + each
    same = equal(target, combined, context.changed(effort=Effort.QUICK))
    if same is None:
        return None
    facts.append(congruence(norm(target), norm(combined), same))
    # One fact in the place of several keeps the partial sums from becoming atoms.
    bound = total(absolute(c) * norm(v) for c, v in parts)
    found = [weighted_sum(norm(target) <= bound, (1,) * len(facts), *facts)]
    if len(parts) == 1:
        found.append(weighted_sum(norm(target) >= bound, (-1,) * len(facts), *facts))
    sizes = [simplify(absolute(c), context) for c, _ in parts]
    return [rewrite(each, *sizes) for each in found]


@lru_cache(maxsize=2_000)
def _expansions(target: Term, others: tuple[Term, ...]) -> list[tuple[tuple[Term, Term], ...]]:
    """The shortest few ways to write the target as a sum of multiples of the others."""
    found: list[tuple[tuple[Term, Term], ...]] = []
    wanted = coordinates(target).keys()
    for count in range(1, 5):
        for chosen in combinations(others, count):
            seen = [direction for vector in chosen for direction in coordinates(vector)]
            # A direction that the target lacks must cancel, so it must occur twice.
            if not wanted <= set(seen) or any(seen.count(each) == 1 and each not in wanted for each in seen):
                continue
            if not any(all(v in chosen for _, v in earlier) for earlier in found) and (
                weights := _weights(target, chosen)
            ):
                found.append(tuple(zip(weights, chosen, strict=True)))
                if len(found) == 4:
                    return found
    return found


def _weights(target: Term, vectors: tuple[Term, ...]) -> list[Term] | None:
    """The one solution of target = the sum of weight * vector, by Gaussian elimination without fractions."""
    columns = [coordinates(each) for each in (*vectors, target)]
    try:
        field = Field([value for column in columns for value in column.values()])
        rows: list[list[Any]] = []
        for direction in dict.fromkeys(direction for column in columns for direction in column):
            entries = [field.of(column.get(direction, ZERO)) for column in columns]
            common = field.one
            for _, bottom in entries:
                common *= bottom / common.gcd(bottom)
            rows.append([top * (common / bottom) for top, bottom in entries])
    except Rejected:
        return None
    count = len(vectors)
    for place in range(count):
        pivot = next((number for number in range(place, len(rows)) if rows[number][place] != 0), None)
        if pivot is None:
            return None
        rows[place], rows[pivot] = rows[pivot], rows[place]
        lead = rows[place]
        rows = [
            row if row is lead else [a * lead[place] - b * row[place] for a, b in zip(row, lead, strict=True)]
            for row in rows
        ]
    if any(row[-1] != 0 for row in rows[count:]) or any(row[-1] == 0 for row in rows[:count]):
        return None
    return [field.factors(*field.lowest(row[-1], row[place])).term for place, row in enumerate(rows[:count])]


def directions(terms: Sequence[Term]) -> list[Term]:
    """The vector atoms under the norms and inner products among the terms."""
    vectors = (arg for term in terms if term.op in ("norm", "inner") for arg in term.args)
    return list(dict.fromkeys(direction for vector in vectors for direction in coordinates(vector)))


def about_products(terms: Sequence[Term], every_sum: bool = False) -> Iterator[Theorem]:
    """Each norm's square as inner products, and the weak conditions for those to come from vectors."""
    for term in terms:
        if term.op == "norm":
            yield by_algebra(term * term, inner(term.args[0], term.args[0]))
    found = directions(terms)
    if len(found) <= 3:
        yield from (law("gram", u=u, v=v) for u, v in combinations(found, 2))
    if every_sum and len(found) <= 4:
        for weights in product((1, 0, -1), repeat=len(found)):
            if sum(map(abs, weights)) > 1 and next(each for each in weights if each) == 1:
                vector = total(each * v for each, v in zip(weights, found, strict=True) if each)
                yield sign(inner(vector, vector) >= 0)


def projections(vectors: list[Term]) -> Iterator[Theorem]:
    """For three vectors: what is left of each after projecting on the other two has a square of at least 0."""
    for u in vectors if len(vectors) == 3 else ():
        v, w = (each for each in vectors if each != u)
        vv, vw, ww, uv, uw = inner(v, v), inner(v, w), inner(w, w), inner(u, v), inner(u, w)
        rest = (vv * ww - vw**2) * u - (uv * ww - uw * vw) * v - (uw * vv - uv * vw) * w
        yield sign(inner(rest, rest) >= 0)


def squares_in(gap: Term) -> Iterator[tuple[Term, Term, Term]]:
    """d, w and r with gap = d * norm(w)^2 + r, where r lacks one of the vectors."""
    field = Field([gap], reduce_roots=False)
    top, bottom = field.of(gap)
    places = {atom.term.args: place for place, atom in enumerate(field.atoms) if atom.term.op == "inner"}
    if any(bottom.degrees()[place] or top.degrees()[place] > 1 for place in places.values()):
        return
    slopes = {pair: top.derivative(place) for pair, place in places.items()}
    if any(slope.degrees()[place] > 0 for slope in slopes.values() for place in places.values()):
        return
    diagonal = [(pair[0], slope) for pair, slope in slopes.items() if pair[0] == pair[1] and slope != 0]
    for u, pivot in sorted(diagonal, key=lambda entry: (len(entry[1]), entry[1].total_degree())):
        crossed = {pair[pair[0] == u]: slope for pair, slope in slopes.items() if pair.count(u) == 1 and slope != 0}
        if crossed:
            shifts = (field.factors(*field.lowest(slope * fmpq(1, 2), pivot)).term * v for v, slope in crossed.items())
            weight, vector = field.factors(*field.lowest(pivot, bottom)).term, total([u, *shifts])
            rest = gap - weight * inner(vector, vector)
            remaining = Field([rest], reduce_roots=False)
            yield weight, vector, remaining.quotient(*remaining.of(rest))
