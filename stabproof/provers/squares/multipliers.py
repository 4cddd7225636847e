"""The shape of a certificate: which facts are multiplied by which squares, and the proof that a solution gives.

A positive multiple of the gap is written as a sum of squares, each times some facts. The multipliers are polynomials in
the parameters: the atoms that multiply other atoms, such as a step size. Function values and inner products then occur
only linearly. A parameter that merely sets a scale is divided out first.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, combinations_with_replacement
from math import comb, prod

from flint import fmpq_mat, fmpz_mat

from stabproof.kernel.polynomials import exact
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.fractions import factors_of
from stabproof.provers.algebra.signs import signs_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.squares.matrices import Block, Square, pruned
from stabproof.provers.squares.systems import Fact, Poly, Product, System
from stabproof.terms.build import norm, total
from stabproof.terms.sorts import VEC
from stabproof.terms.tree import Term

_MOST_FACTORS = 3


def parameters_of(system: System) -> list[int]:
    """The places of the parameters."""
    vectors = set(system.vectors)
    monomials = [
        {place: count for place, count in enumerate(exponents) if count}
        for poly in (system.gap, *(fact.poly for fact in system.facts))
        for exponents in poly.monoms()
    ]
    found = {place for each in monomials for place, count in each.items() if count > 1 or vectors & each.keys()}
    found -= vectors
    while True:
        others = (each.keys() - found - vectors for each in monomials)
        crowded = Counter(place for each in others if len(each) > 1 for place in each)
        if not crowded:
            return sorted(found)
        found.add(crowded.most_common(1)[0][0])


def without_scales(system: System) -> System:
    """With 1 for each positive parameter in which all is homogeneous. The other variables absorb its powers."""
    for place in parameters_of(system) if system.vectors else ():
        variable = system.ring.gen(place)
        unit = next((fact for fact in system.facts if fact.poly == variable and fact.relation == "lt"), None)
        if unit is not None and (weights := _grading(system, place)) is not None:
            system = _divided(system, place, weights, unit.product)
    return system


def _grading(system: System, place: int) -> list[int] | None:
    """Whole weights for the variables, with 1 for this one, under which each polynomial is homogeneous."""
    count = len(system.terms)
    order = list(dict.fromkeys([place, *system.vectors, *range(count)]))
    polys = (system.gap, *(fact.poly for fact in system.facts))
    rows = [[each[i] - poly.monomial(0)[i] for i in order] for poly in polys for each in poly.monoms()]
    kernel, _ = fmpz_mat(rows).nullspace()
    first = fmpq_mat(kernel.transpose()).rref()[0].tolist()[0]
    if first[0] != 1 or any(weight.q != 1 for weight in first):
        return None
    return [int(first[order.index(i)]) for i in range(count)]


def _divided(system: System, place: int, weights: list[int], unit: Product) -> System:
    def lowered(poly: Poly, product: Product) -> tuple[Poly, Product]:
        weight = sum(int(count) * each for count, each in zip(poly.monomial(0), weights, strict=True))
        return poly.subs({place: 1}), product.times(unit, -weight)

    terms = tuple(
        Product(Fraction(1), ((term, 1),)).times(unit, -weight).term
        for term, weight in zip(system.terms, weights, strict=True)
    )
    pairs = ((lowered(fact.poly, fact.product), fact.relation) for fact in system.facts)
    facts = tuple(Fact(poly, relation, product) for (poly, product), relation in pairs if not poly.is_constant())
    gap, scale = lowered(system.gap, system.scale)
    return replace(system, terms=terms, gap=gap, scale=scale, facts=facts)


class _Shape:
    def __init__(self, system: System, level: int, most: int) -> None:
        self.system, self.level, self.room = system, level, most
        self.places = parameters_of(system)
        self.one = system.ring.constant(1)
        self.signs = [fact for fact in system.facts if fact.relation != "eq" and self._is_of_parameters(fact.poly)]
        self.others = [fact for fact in system.facts if not any(fact is each for each in self.signs)]
        polys = [system.gap, *(fact.poly for fact in system.facts)]
        self.is_homogeneous = all(len({self._count(each) for each in poly.monoms()}) == 1 for poly in polys)
        self.top = self.degree(system.gap) + level

    def _count(self, exponents: Sequence[int]) -> int:
        return int(sum(exponents[place] for place in self.places))

    def degree(self, poly: Poly) -> int:
        return max(map(self._count, poly.monoms()), default=0)

    def _is_of_parameters(self, poly: Poly) -> bool:
        return all(place in self.places for place, degree in enumerate(poly.degrees()) if degree > 0)

    def monomials(self, most: int, step: int = 1) -> list[Poly]:
        """Those whose power `step` has this degree at most, the highest first."""
        degrees = [n for n in range(most // step, -1, -1) if not self.is_homogeneous or n * step == most]
        if degrees and comb(len(self.places) + degrees[0], degrees[0]) > 4 * self.room:
            raise Rejected("the certificate would be too large")
        variables = [self.system.ring.gen(place) for place in self.places]
        return [prod(each, start=self.one) for n in degrees for each in combinations_with_replacement(variables, n)]

    def multiplied(self, facts: Sequence[Fact]) -> tuple[Poly, Product]:
        product = reduce(Product.times, (fact.product for fact in facts), Product())
        return prod((fact.poly for fact in facts), start=self.one), product

    def blocks(self) -> Iterator[Block]:
        """The goal's come last, so that their weights stay free when the equations are solved."""
        vectors = [self.system.ring.gen(place) for place in self.system.vectors]
        for count in range(_MOST_FACTORS + 1):
            for chosen in combinations(self.signs, count):
                for more in [[], *([fact] for fact in self.others if fact.relation != "eq")]:
                    poly, product = self.multiplied([*chosen, *more])
                    basis = self.monomials(self.top - self.degree(poly), 2)
                    yield Block(poly, tuple(basis), product)
                    if not more:
                        yield Block(poly, tuple(vector * each for vector in vectors for each in basis), product)
        for fact in self.others:
            for monomial in self.monomials(self.top - self.degree(fact.poly)) if fact.relation == "eq" else ():
                for turn in (1, -1):
                    weight = Product(Fraction(turn), ((self.system.term(monomial), 1),) * (monomial != 1))
                    yield Block(turn * monomial * fact.poly, (self.one,), fact.product.times(weight))
        for poly, product in self._divisors():
            yield Block(-poly * self.system.gap, (self.one,), product, of_goal=True)

    def _divisors(self) -> Iterator[tuple[Poly, Product]]:
        """Products of the facts, which the gap may be multiplied by."""
        for count in range(self.level, -1, -1):
            for chosen in combinations_with_replacement(self.signs, count):
                poly, product = self.multiplied(chosen)
                if self.degree(poly) == self.level or (self.degree(poly) < self.level and not self.is_homogeneous):
                    yield poly, product


def blocks_of(system: System, level: int, most: int) -> list[Block]:
    """With multipliers of `level` more degrees than the gap has. Rejected past `most` unknowns."""
    blocks, room = [], most
    for block in _Shape(system, level, most).blocks():
        room -= comb(len(block.basis) + 1, 2)
        if room < 0:
            raise Rejected("the certificate would be too large")
        blocks.append(block)
    return pruned(blocks)


def proof_from(system: System, squares: Sequence[Square], context: Context) -> Theorem:
    parts = [Product(exact(each.weight)).times(each.block.product) for each in squares if each.block.of_goal]
    divisor = parts[0]
    if len(parts) > 1:
        term = total(each.term for each in parts)
        divisor = _in_factors(term, context)
    summands = [_summand(system, each) for each in squares if not each.block.of_goal]
    return replace(system, scale=system.scale.times(divisor)).concluded(summands, context, is_plain=True)


def _in_factors(positive: Term, context: Context) -> Product:
    """Denominators without fractions of their own are shorter, and much quicker for the kernel to clear."""
    coefficient, powers = factors_of(positive)
    whole = signs_of(positive, context, Effort.STANDARD)
    known = context.knowing(sign(positive > 0, *whole.premises))
    signs = [signs_of(base, known, Effort.STANDARD) for base, _ in powers]
    if all(len(each.signs) == 1 for each in signs):
        return Product(coefficient, powers, tuple(premise for each in signs for premise in each.premises))
    return Product(Fraction(1), ((positive, 1),), whole.premises)


def _summand(system: System, square: Square) -> Product:
    weighted = Product(exact(square.weight)).times(square.block.product)
    if square.root.is_constant():
        return weighted.times(Product(exact(square.root.leading_coefficient())), 2)
    root = system.term(square.root)
    return weighted.times(Product(Fraction(1), ((norm(root) if root.sort == VEC else root, 2),)))
