"""The gap between a step's sides as a rational function of its atoms, and what is left once a premise is taken off it.

A premise `0 <= p` that shares an atom with the gap g fixes the multiplier m for which g - m*p loses that atom's
highest power. flint does the arithmetic, and the kernel's `field` checks only the moves that end in a proof.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from math import factorial, log2
from typing import Any, NamedTuple

from stabproof.kernel import polynomials as poly
from stabproof.kernel.signs import NONNEGATIVE, NONPOSITIVE, sign
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.combination import by_combination
from stabproof.provers.algebra.fractions import Field
from stabproof.provers.context import Context
from stabproof.provers.following.dividing import equal
from stabproof.provers.following.signing import signs_in
from stabproof.provers.instances import atoms, facts_on, plain_facts
from stabproof.provers.matching import size
from stabproof.provers.steps import is_inequality
from stabproof.provers.tactics import carry, restate
from stabproof.terms.build import product_of, total
from stabproof.terms.sorts import Sort, is_number
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, make, num

_MOST_PIVOTS = 3
_SHORT = 6  # terms of a polynomial for whose sign the quick provers are asked
_LONGEST = 400


class Signed(NamedTuple):
    """A term from whose form, and these premises, the kernel's `sign` finds that it is at least 0, or at most 0."""

    sign: int
    term: Term
    premises: tuple[Theorem, ...] = ()


class Gap:
    def __init__(self, field: Field, top: Any, bottom: Any, sort: Sort) -> None:
        self.field, self.top, self.bottom, self.sort = field, top, bottom, sort

    @classmethod
    def of(cls, term: Term, others: Sequence[Term] = ()) -> Gap:
        """In a field that has the atoms of the others too. Raises `Rejected` if it is too long."""
        field = Field([term, *others])
        return cls(field, *field.of(term), term.sort)

    @property
    def is_zero(self) -> bool:
        return bool(self.top == 0)

    @cached_property
    def term(self) -> Term:
        return poly.as_term({}, self.sort) if self.is_zero else self.field.quotient(self.top, self.bottom)

    @property
    def numerator(self) -> Term:
        return self.field.term(self.top)

    @property
    def divisors(self) -> list[Term]:
        return [base for base, _ in self.field.factors(self.field.one, self.bottom).powers]

    @cached_property
    def atoms(self) -> list[Term]:
        degrees = zip(self.field.atoms, self.top.degrees(), self.bottom.degrees(), strict=False)
        return [] if self.is_zero else [atom.term for atom, above, below in degrees if above or below]

    @cached_property
    def burden(self) -> float:
        """How far it is from 0, by the symbols and the atoms that are left in it."""
        names = frozenset[Term]().union(*(atom.free for atom in self.core))
        symbols = sum(0.4 if is_number(name.sort) else 1 for name in names)
        return (
            symbols + sum(0.15 if atom.op == "inner" else _weight(atom) for atom in self.core) + log2(1 + len(self.top))
        )

    @cached_property
    def core(self) -> list[Term]:
        """Its atoms, but for those that are only a factor of the whole."""
        if len(self.top) < 2:
            return self.atoms
        degrees = (self.top / self.top.term_content()).degrees()
        return [atom.term for atom, degree in zip(self.field.atoms, degrees, strict=False) if degree]

    def degree(self, atom: Term) -> int:
        """That of its numerator."""
        return next(int(n) for each, n in zip(self.field.atoms, self.top.degrees(), strict=False) if each.term == atom)

    def less(self, premise: Term) -> Iterator[tuple[Gap, Gap]]:
        """Multipliers of the premise, each with what is then left."""
        field, (top, bottom) = self.field, self.field.of(premise)
        rows = zip(
            field.atoms, self.top.degrees(), top.degrees(), self.bottom.degrees(), bottom.degrees(), strict=False
        )
        pivots = [
            (atom.term, place, int(ours), int(theirs))
            for place, (atom, ours, theirs, *below) in enumerate(rows)
            if ours >= theirs > 0 and not any(below) and is_number(atom.term.sort) == is_number(self.sort)
        ]
        pivots.sort(key=lambda pivot: -_weight(pivot[0]))
        is_plain = all(atom.op == "var" for atom in Gap(field, top, bottom, self.sort).atoms)
        seen: list[tuple[Any, Any]] = []
        for atom, place, ours, theirs in pivots:
            if len(seen) == _MOST_PIVOTS or (atom.op == "var" and seen and not is_plain):
                break
            lead = _leading(self.top, place, ours) * field.generator(place) ** (ours - theirs)
            times = field.lowest(lead * bottom, _leading(top, place, theirs) * self.bottom)
            if not any(times[0] * other[1] == times[1] * other[0] for other in seen):
                seen.append(times)
                rest = field.add((self.top, self.bottom), field.lowest(-times[0] * top, times[1] * bottom))
                if len(rest[0]) <= _LONGEST:
                    yield Gap(field, *times, num(0).sort), Gap(field, *rest, self.sort)

    def signed(self, context: Context) -> Signed | None:
        """Its sign, if those of its factors give it, or within a factor those of the coefficients of each atom."""
        above = self._of_product(self.top, context)
        below = above and self._of_product(self.bottom, context)
        if not above or not below:
            return None
        return Signed(above.sign * below.sign, above.term / below.term, above.premises + below.premises)

    def _of_product(self, part: Any, context: Context) -> Signed | None:
        content, factors = part.factor()
        side, terms, premises = 1 if content >= 0 else -1, [num(poly.exact(content))], list[Theorem]()
        for base, exponent in sorted(factors, key=lambda pair: -len(pair[0])):
            found = self._of_irreducible(base, context) if exponent % 2 else Signed(1, self.field.term(base))
            if found is None:
                return None
            side *= found.sign
            terms.append(found.term ** int(exponent))
            premises += found.premises
        return Signed(side, product_of(terms), tuple(premises))

    def _of_irreducible(self, part: Any, context: Context) -> Signed | None:
        context.check_time()
        if len(part) > 1 and (found := self._by_coefficients(part, context)):
            return found
        return _asked(self.field.term(part), context) if len(part) <= _SHORT else None

    def _by_coefficients(self, part: Any, context: Context) -> Signed | None:
        place = max((at for at, n in enumerate(part.degrees()) if n), key=lambda at: _weight(self.field.atoms[at].term))
        found: list[Signed] = []
        for degree, coefficient in sorted(self.field.by_degree(part, place).items(), reverse=True):
            each = self._of_product(coefficient * self.field.generator(place) ** degree, context)
            if each is None or (found and each.sign != found[0].sign):
                return None
            found.append(each)
        return Signed(found[0].sign, total(each.term for each in found), sum((each.premises for each in found), ()))


def _asked(term: Term, context: Context) -> Signed | None:
    def ask() -> Signed | None:
        if term.op == "inner" and "matmul" not in operations(term) and term.args[0] != term.args[1]:
            return None
        signs, premises = signs_in(term, context)
        if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
            return Signed(1 if signs <= NONNEGATIVE else -1, term, premises)
        facts = [each for atom in atoms(term) if atom.op == "apply" for each in facts_on(atom, context)]
        for side, goal in ((1, term >= 0), (-1, term <= 0)):
            if term.op == "add" and facts and (proof := by_combination(goal, context, facts)) is not None:
                return Signed(side, term, (proof,))
            if term.op in ("log", "inner", "pow") and (proof := context.quick(goal)) is not None:
                return Signed(side, term, (proof,))
        if term.op == "add" and not term.free:
            proof = context.quick(term >= 0)
            return None if proof is None else Signed(1, term, (proof,))
        return _from_multiple(term, facts or plain_facts(context), context) if term.op == "add" else None

    try:
        return context.kept(("weak sign", term), ask)
    except Rejected:
        return None


def _from_multiple(term: Term, facts: Sequence[Theorem], context: Context) -> Signed | None:
    """From a fact such as `s <= 1/L`, whose gap is the term times factors of known sign."""
    for fact in facts:
        relation = fact.conclusion
        if is_inequality(relation) and relation.free >= term.free and len(relation.free - term.free) <= 1:
            whole = relation.args[1] - relation.args[0]
            gap = Gap.of(term, [whole])
            for times in (
                times for times, rest in gap.less(whole) if rest.is_zero and "add" not in operations(times.term)
            ):
                if (found := times.signed(context)) is not None:
                    product = found.term * whole
                    known = restate(fact, make(relation.op, 0, whole))
                    proof = sign(product >= 0 if found.sign > 0 else product <= 0, known, *found.premises)
                    goal = term >= 0 if found.sign > 0 else term <= 0
                    return Signed(found.sign, term, (carry(proof, goal, equal(product, term, context)),))
    return None


def _leading(part: Any, place: int, degree: int) -> Any:
    for _ in range(degree):
        part = part.derivative(place)
    return part / factorial(degree)


@lru_cache(maxsize=10_000)
def _weight(atom: Term) -> float:
    return 0.2 if atom.op == "var" and is_number(atom.sort) else 0.5 + min(size(atom), 50) / 50
