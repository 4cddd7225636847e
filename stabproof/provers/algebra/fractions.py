"""Rational functions in lowest terms and in factors. flint proposes the form, and the kernel's `field` checks it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import field, polynomial
from stabproof.kernel.logic import modus_ponens, tautology
from stabproof.kernel.polynomials import Atom, Polynomial
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.tactics import TRUTH, carry, reflexive, restate
from stabproof.terms.build import conjuncts, product_of, rational
from stabproof.terms.sorts import INT, REAL, VEC
from stabproof.terms.tree import Term, num

_MOST_TERMS, _MOST_DEGREE = 3000, 400


class Factors(NamedTuple):
    """coefficient * the product of base^exponent, for irreducible bases and non-zero integer exponents."""

    coefficient: Fraction
    powers: tuple[tuple[Term, int], ...]

    @property
    def term(self) -> Term:
        above, below = ([_raised(base, abs(n)) for base, n in self.powers if (n > 0) == side] for side in (True, False))
        top = product_of([num(self.coefficient)] * (self.coefficient != 1) + above)
        return top / product_of(below) if below else top


def _raised(base: Term, exponent: int) -> Term:
    return base if exponent == 1 else base**exponent


def root_order(term: Term) -> int | None:
    """n, where the term is an n-th root."""
    exponent = Fraction(1, 2) if term.op == "sqrt" else rational(term.args[1]) if term.op == "pow" else None
    plain = exponent is not None and term.args[0].sort in (INT, REAL)
    return exponent.denominator if plain and exponent and exponent.numerator == 1 else None


def common_unit(a: Fraction, b: Fraction) -> Fraction:
    """The greatest rational of which both are whole multiples."""
    return Fraction(int(fmpq(a.numerator).p.gcd(b.numerator)), int(fmpq(a.denominator).p.lcm(b.denominator)))


class Field:
    """The rational functions in the atoms of some terms. An element is a pair of flint polynomials."""

    def __init__(self, terms: Sequence[Term], reduce_roots: bool = True) -> None:
        self._units: dict[Atom, Fraction] = {}
        self._reduce_roots = reduce_roots
        for term in terms:
            self._collect(polynomial(term))
        self.atoms = sorted(self._units)
        self._ring = fmpq_mpoly_ctx.get([f"x{n}" for n in range(len(self.atoms) or 1)], "lex")
        self._places = {atom: place for place, atom in enumerate(self.atoms)}
        self.one = self._ring.constant(1)
        # inner(v, v) is the square of norm(v), where that is an atom too.
        norms = {atom.term.args * 2: atom for atom in self.atoms if atom.term.op == "norm" and reduce_roots}
        self._squares = {
            atom: norms[atom.term.args] for atom in self.atoms if atom.term.op == "inner" and atom.term.args in norms
        }

    def _inside(self, atom: Atom) -> Term | None:
        if atom.term.op == "div" and atom.term.args[1].sort in (INT, REAL):
            return atom.term.args[1]
        return atom.term.args[0] if self._reduce_roots and root_order(atom.term) else None

    def _collect(self, expanded: Polynomial) -> None:
        for monomial in expanded:
            for atom, exponent in monomial:
                inside = self._inside(atom)
                if inside is not None and atom not in self._units:
                    self._collect(polynomial(inside))
                unit = abs(Fraction(exponent)) if atom.term.op == "exp" else Fraction(1)
                self._units[atom] = common_unit(self._units.get(atom, unit), unit)

    def of(self, term: Term) -> tuple[Any, Any]:
        """The numerator and denominator, without a common factor."""
        groups: dict[tuple[tuple[Atom, int], ...], dict[tuple[int, ...], fmpq]] = {}
        for monomial, coefficient in polynomial(term).items():
            exponents, below = [0] * (len(self.atoms) or 1), []
            for atom, exponent in monomial:
                if atom not in self._units:
                    raise Rejected("the term has an atom that the field lacks")
                count = int(exponent / self._units[atom])
                if abs(count) > _MOST_DEGREE:
                    raise Rejected("the degree is too high")
                if count < 0 or (atom.term.op == "div" and self._inside(atom) is not None):
                    below.append((atom, count))
                elif atom in self._squares:
                    exponents[self._places[self._squares[atom]]] += 2 * count
                else:
                    exponents[self._places[atom]] += count
            groups.setdefault(tuple(below), {})[tuple(exponents)] = coefficient
        total = (self.one * 0, self.one)
        for divisors, terms in groups.items():
            top, bottom = self._ring.from_dict(terms), self.one
            for atom, count in divisors:
                up, down = self.of(atom.term.args[1]) if count > 0 else (self._ring.gen(self._places[atom]), self.one)
                top, bottom = top * down ** abs(count), bottom * up ** abs(count)
            total = self.add(total, (top, bottom))
        return self._without_roots(*total)

    def generator(self, place: int) -> Any:
        return self._ring.gen(place)

    def add(self, a: tuple[Any, Any], b: tuple[Any, Any]) -> tuple[Any, Any]:
        shared = a[1].gcd(b[1])
        return self.lowest(a[0] * (b[1] / shared) + b[0] * (a[1] / shared), a[1] * (b[1] / shared))

    def lowest(self, top: Any, bottom: Any) -> tuple[Any, Any]:
        if bottom == 0 or len(top) + len(bottom) > _MOST_TERMS:
            raise Rejected("the fraction is too long, or its denominator is 0")
        shared = top.gcd(bottom)
        return top / shared, bottom / shared

    def _without_roots(self, top: Any, bottom: Any) -> tuple[Any, Any]:
        for atom, place in self._places.items():
            order = root_order(atom.term) if self._reduce_roots else None
            if order and max(top.degrees()[place], bottom.degrees()[place]) >= order:
                (a, b), (c, d) = (
                    self._reduced(part, place, order, self.of(atom.term.args[0])) for part in (top, bottom)
                )
                return self._without_roots(*self.lowest(a * d, b * c))
        return top, bottom

    def _reduced(self, part: Any, place: int, order: int, radicand: tuple[Any, Any]) -> tuple[Any, Any]:
        pieces = (
            (piece * self._ring.gen(place) ** (n % order) * radicand[0] ** (n // order), radicand[1] ** (n // order))
            for n, piece in self.by_degree(part, place).items()
        )
        return reduce(self.add, pieces, (self.one * 0, self.one))

    def by_degree(self, part: Any, place: int) -> dict[int, Any]:
        """The coefficients of a polynomial in one of the atoms."""
        groups: dict[int, dict[tuple[int, ...], fmpq]] = {}
        for exponents, coefficient in part.to_dict().items():
            groups.setdefault(int(exponents[place]), {})[(*exponents[:place], 0, *exponents[place + 1 :])] = coefficient
        return {degree: self._ring.from_dict(terms) for degree, terms in groups.items()}

    def term(self, part: Any) -> Term:
        def monomial(exponents: tuple[int, ...]) -> Polynomial:
            powers = ((atom, int(n) * self._units[atom]) for atom, n in zip(self.atoms, exponents, strict=False) if n)
            factors = (poly.atom(atom.term, int(n) if n.denominator == 1 else n, atom.square) for atom, n in powers)
            return reduce(poly.multiply, factors, poly.constant(1))

        return poly.as_term(poly.add(poly.scale(monomial(each), times) for each, times in part.to_dict().items()))

    def quotient(self, top: Any, bottom: Any) -> Term:
        """An expanded numerator over a factored denominator."""
        return self.term(top) * self.factors(self.one, bottom).term if bottom != 1 else self.term(top)

    def factors(self, top: Any, bottom: Any) -> Factors:
        coefficient, powers = fmpq(1), []
        for part, direction in ((top, 1), (bottom, -1)):
            content, irreducibles = part.factor()
            coefficient *= content**direction
            for base, exponent in irreducibles:
                # The kernel's choice of sign and scale makes one factor the same term wherever it turns up.
                times, unit = poly.primitive(polynomial(self.term(base)) or poly.constant(1))
                coefficient *= (times if polynomial(self.term(base)) else 0) ** (direction * int(exponent))
                powers += [(poly.as_term(unit), direction * int(exponent))] * any(unit)
        return Factors(poly.exact(coefficient), tuple(powers) if coefficient else ())


@lru_cache(maxsize=5_000)
def factors_of(term: Term) -> Factors:
    """The factors of a real term, which equal it where its denominators are non-zero and its radicands non-negative."""
    fractions = Field([term])
    try:
        return fractions.factors(*fractions.of(term))
    except ZeroDivisionError as error:
        raise Rejected("a denominator is 0") from error


def equal(first: Term, second: Term, context: Context) -> Theorem | None:
    """first = second as rational functions, with the conditions of that proved."""
    if first == second:
        return reflexive(first)
    try:
        identity = field(first, second)
    except Rejected:
        return None
    if identity.conclusion.op != "implies":
        return identity
    proofs = []
    for condition in conjuncts(identity.conclusion.args[0]):
        if (proof := context.prove(condition, Effort.STANDARD)) is None:
            return None
        proofs.append(proof)
    return modus_ponens(identity, tautology(identity.conclusion.args[0], *proofs))


def factored(term: Term, context: Context) -> Theorem | None:
    """term = a product of powers of irreducible factors, over another."""
    try:
        return equal(term, factors_of(term).term, context)
    except Rejected:
        return None


def by_identity(goal: Term, context: Context) -> Theorem | None:
    """An equation, or a weak inequality, whose sides are the same rational function."""
    if goal.op not in ("eq", "le") or not (
        {side.sort for side in goal.args} <= {INT, REAL} or goal.args[0].sort == VEC
    ):
        return None
    same = equal(goal.args[0], goal.args[1], context)
    if same is None or goal.op == "eq":
        return same
    return carry(restate(TRUTH, goal.args[0] <= goal.args[0]), goal, same)
