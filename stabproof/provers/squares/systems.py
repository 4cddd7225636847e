"""A comparison and its facts as polynomials, with the way back to terms.

Denominators of known sign are cleared. A vector becomes one variable, and an inner product the product of two: an
identity between quadratic forms then holds in every dimension if it holds in one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq_mpoly_ctx

from stabproof.kernel.polynomials import exact
from stabproof.kernel.signs import NEGATIVE, NONZERO, POSITIVE, sign, weighted_sum
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.combination import gap_of
from stabproof.provers.algebra.fractions import Field, equal, root_order
from stabproof.provers.algebra.signs import sign_fact, signs_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import attempt, required
from stabproof.provers.tactics import restate
from stabproof.terms.build import ONE, ZERO, inner, product_of, total
from stabproof.terms.sorts import VEC
from stabproof.terms.tree import Term, make, num

Poly: TypeAlias = Any  # flint's fmpq_mpoly
_MOST_VARIABLES, _MOST_FACTS = 24, 60


class Product(NamedTuple):
    """coefficient * the product of base^exponent. The premises give the sign of each base."""

    coefficient: Fraction = Fraction(1)
    powers: tuple[tuple[Term, int], ...] = ()
    premises: tuple[Theorem, ...] = ()

    def times(self, other: Product, exponent: int = 1) -> Product:
        powers = dict(self.powers)
        for base, count in other.powers:
            powers[base] = powers.get(base, 0) + count * exponent
        kept = tuple((base, count) for base, count in powers.items() if count)
        return Product(self.coefficient * other.coefficient**exponent, kept, (*self.premises, *other.premises))

    @property
    def term(self) -> Term:
        return gathered([self])


def gathered(products: Iterable[Product]) -> Term:
    """Their sum, with the longest factor of each set apart, and one multiplier for all that share it."""
    multipliers: dict[Term, list[Product]] = {}
    for coefficient, powers, _ in products:
        *rest, (base, count) = sorted(powers, key=lambda item: (item[1] > 0, len(repr(item[0])))) or [(ONE, 1)]
        last, others = (_raised(base, count), tuple(rest)) if count > 0 else (ONE, powers)
        multipliers.setdefault(last, []).append(Product(coefficient, others))
    return total(_times(total(_fraction(*each[:2]) for each in parts), last) for last, parts in multipliers.items())


def _times(weight: Term, term: Term) -> Term:
    if weight.op == "neg":
        return -_times(weight.args[0], term)
    return weight if term == ONE else term if weight == ONE else weight * term


def _raised(base: Term, exponent: int) -> Term:
    return base if exponent == 1 else base**exponent


def _fraction(coefficient: Fraction, powers: Sequence[tuple[Term, int]]) -> Term:
    above, below = (
        [num(whole)] * (whole != 1) + [_raised(base, abs(count)) for base, count in powers if (count > 0) == side]
        for whole, side in ((abs(coefficient.numerator), True), (coefficient.denominator, False))
    )
    size = product_of(above) / product_of(below) if below else product_of(above)
    return size if coefficient > 0 else -size


def factor(signed: Theorem) -> Product:
    """The right side of `0 <= t`, `0 < t` or `0 = t`."""
    return Product(Fraction(1), ((signed.conclusion.args[1], 1),), (signed,))


class Fact(NamedTuple):
    """`0 relation poly`. The product equals the polynomial, and shows why."""

    poly: Poly
    relation: str
    product: Product


@dataclass(frozen=True)
class System:
    """The goal's gap, times the positive `scale`, is the polynomial `gap`. `terms` are what the variables stand for."""

    goal: Term
    terms: tuple[Term, ...]
    gap: Poly
    scale: Product
    facts: tuple[Fact, ...]

    @property
    def ring(self) -> Any:
        return self.gap.context()

    @property
    def vectors(self) -> list[int]:
        return [place for place, term in enumerate(self.terms) if term.sort == VEC]

    def term(self, poly: Poly) -> Term:
        parts = []
        for exponents, coefficient in poly.terms():
            powers = [(term, int(count)) for term, count in zip(self.terms, exponents, strict=True) if count]
            vectors = [term for term, count in powers if term.sort == VEC for _ in range(count)]
            scalars = [item for item in powers if item[0].sort != VEC]
            last = [(inner(*vectors) if len(vectors) == 2 else vectors[0], 1)] if vectors else []
            parts.append(Product(exact(coefficient), (*scalars, *last)).term)
        return total(sorted(parts, key=lambda part: part.op == "neg"))

    def about(self, poly: Poly, facts: Iterable[Fact]) -> System:
        """The system for the sign of another polynomial."""
        return replace(
            self, goal=make(self.goal.op, ZERO, self.term(poly)), gap=poly, scale=Product(), facts=tuple(facts)
        )

    def concluded(self, summands: Sequence[Product], context: Context, is_plain: bool = False) -> Theorem:
        """The goal, from products that add up to the polynomial. Plain ones hold only squares and facts."""
        parts = [each.times(self.scale, -1) for each in summands if each.coefficient]
        value = gathered(parts)
        premises = dict.fromkeys(premise for each in parts for premise in each.premises)
        signed = sign(make(self.goal.op, ZERO, value), *premises)
        identity = required(equal(slack(self.goal), value, context))
        # `identities` knows a certificate that a reader can check by the order of these two.
        if is_plain:
            return weighted_sum(self.goal, (-1, 1), identity, signed)
        return weighted_sum(self.goal, (1, -1), signed, identity)


def slack(relation: Term) -> Term:
    low, high = relation.args
    return high if low == ZERO else -low if high == ZERO else high - low


def system_of(goal: Term, known: Iterable[Theorem], context: Context) -> System:
    """Facts that are no relations between polynomials are left out."""
    facts = [fact for fact in known if gap_of(fact.conclusion)][:_MOST_FACTS]
    reader = _Reader([slack(goal), *(slack(fact.conclusion) for fact in facts)], context)
    gap, scale = reader.cleared(slack(goal))
    signs = [found for term in reader.terms if term.sort != VEC and (found := sign_fact(term, context)) is not None]
    read = [attempt(reader.fact, fact) for fact in (*facts, *filter(lambda each: gap_of(each.conclusion), signs))]
    usable = [fact for fact in (*read, *reader.definitions()) if fact is not None and not fact.poly.is_constant()]
    return System(goal, reader.terms, gap, scale, _distinct(usable))


def _distinct(facts: list[Fact]) -> tuple[Fact, ...]:
    """Of those that differ by a constant, the strongest; and each without its factors that are positive by another."""
    positive = [fact for fact in facts if fact.relation == "lt"]
    kept: dict[tuple[str, bool], Fact] = {}
    for poly, relation, product in facts:
        for other in positive:
            quotient, rest = divmod(poly, other.poly)
            if rest == 0 and not quotient.is_constant():
                poly, product = quotient, product.times(other.product, -1)
        size = abs(poly.leading_coefficient())
        fact = Fact(poly / size, relation, product.times(Product(exact(size)), -1))
        key = str(fact.poly - (0 if relation == "eq" else _constant(fact.poly))), relation == "eq"
        if key not in kept or _weakness(fact) < _weakness(kept[key]):
            kept[key] = fact
    return tuple(kept.values())


def _constant(poly: Poly) -> Any:
    return poly[(0,) * poly.context().nvars()]


def _weakness(fact: Fact) -> tuple[Any, bool]:
    return _constant(fact.poly), fact.relation != "lt"


class _Reader:
    def __init__(self, terms: list[Term], context: Context) -> None:
        self._field, self._context = Field(terms, reduce_roots=False), context
        generators = self._field.one.context().gens()
        self._atoms = [self._field.term(each) for each, _ in zip(generators, self._field.atoms, strict=False)]
        parts = (part for atom in self._atoms if atom.op != "div" for part in _variables(atom))
        self.terms = tuple(sorted(dict.fromkeys(parts), key=repr))
        if not 0 < len(self.terms) <= _MOST_VARIABLES:
            raise Rejected("too many atoms, or none")
        self._ring = fmpq_mpoly_ctx.get([f"y{n}" for n in range(len(self.terms))], "degrevlex")
        self._named = dict(zip(self.terms, self._ring.gens(), strict=True))

    def _poly(self, part: Poly) -> Poly:
        images = [
            self._named[atom.args[0]] * self._named[atom.args[1]] if atom.op == "inner" else self._named.get(atom)
            for atom in self._atoms
        ]
        products = [place for place, atom in enumerate(self._atoms) if atom.op == "inner"]
        if any(sum(exponents[place] for place in products) > 1 for exponents in part.monoms()):
            raise Rejected("a product of inner products")
        return part.compose(*(self._ring.constant(0) if each is None else each for each in images), ctx=self._ring)

    def cleared(self, term: Term) -> tuple[Poly, Product]:
        """A polynomial, and the positive product by which it exceeds the term."""
        top, bottom = self._field.of(term)
        coefficient, powers = self._field.factors(bottom, self._field.one)
        scale, turned = Product(abs(coefficient)), coefficient < 0
        for base, count in powers:
            signs, premises = signs_of(base, self._context)
            if not signs <= NONZERO or (count % 2 and len(signs) > 1):
                signs, premises = signs_of(base, self._context, Effort.STANDARD)
            if not signs <= NONZERO or "inner" in repr(base):
                raise Rejected("a denominator may vanish")
            if count % 2 and signs not in (POSITIVE, NEGATIVE):
                top, count = top * self._field.of(base)[0], count + 1
            if signs == NEGATIVE and count % 2:
                turned, scale = not turned, scale.times(Product(Fraction(-1)))
            scale = scale.times(Product(Fraction(1), ((base, count),), premises))
        return self._poly(-top if turned else top), scale

    def fact(self, theorem: Theorem) -> Fact:
        relation, gap = theorem.conclusion.op, slack(theorem.conclusion)
        poly, scale = self.cleared(gap)
        return Fact(poly, relation, scale.times(factor(restate(theorem, make(relation, ZERO, gap)))))

    def definitions(self) -> Iterator[Fact | None]:
        """The equation that each root, norm and absolute value solves."""
        for term in self.terms:
            inside = term.args[0] if term.args else term
            if term.op in ("norm", "abs"):
                yield attempt(self._root, term, 2, inner(inside, inside) if term.op == "norm" else inside**2)
            elif order := root_order(term):
                yield attempt(self._root, term, order, inside)

    def _root(self, term: Term, order: int, radicand: Term) -> Fact:
        if not set(Field([radicand], reduce_roots=False).atoms) <= set(self._field.atoms):
            raise Rejected("the radicand has atoms of its own")
        poly, scale = self.cleared(radicand)
        gap = term**order - radicand
        vanishing = factor(required(equal(ZERO, gap, self._context)))
        return Fact(self._named[term] ** order * self.cleared(scale.term)[0] - poly, "eq", scale.times(vanishing))


def _variables(atom: Term) -> tuple[Term, ...]:
    return atom.args if atom.op == "inner" else (atom,)
