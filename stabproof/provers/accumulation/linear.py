"""Terms read as linear combinations: of sums or integrals, as the author wrote them, or of monomials in a variable."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.polynomials import Monomial, Polynomial
from stabproof.terms.build import ORIGIN, ZERO, total
from stabproof.terms.sorts import VEC
from stabproof.terms.tree import Term, make


class Piece(NamedTuple):
    """A part of a term, and the linear map through which it enters."""

    term: Term
    scale: Callable[[Term], Term]


def pieces(term: Term, is_part: Callable[[Term], bool]) -> tuple[list[Piece], list[Term]]:
    """The parts in which the term is linear, and its other summands."""
    if is_part(term):
        return [Piece(term, lambda value: value)], []
    if term.op not in ("add", "neg", "mul", "div"):
        return [], [term]
    inner = [pieces(arg, is_part) for arg in (term.args[:1] if term.op == "div" else term.args)]
    places = [place for place, (found, _) in enumerate(inner) if found]
    if not places:
        return [], [term]
    if term.op == "add":
        return [piece for found, _ in inner for piece in found], [other for _, others in inner for other in others]
    place = places[-1]

    def around(value: Term) -> Term:
        return make(term.op, *term.args[:place], value, *term.args[place + 1 :])

    def through(piece: Piece) -> Piece:
        return Piece(piece.term, lambda value: around(piece.scale(value)))

    found, others = inner[place]
    return list(map(through, found)), [around(total(others))] if others else []


def sum_of(terms: list[Term], like: Term) -> Term:
    return total(terms) if terms else ORIGIN if like.sort == VEC else ZERO


def by_monomial(term: Term, variable: Term) -> Mapping[Monomial, Polynomial]:
    return by_atoms(term, lambda atom: variable in atom.free)


def by_atoms(term: Term, test: Callable[[Term], bool]) -> Mapping[Monomial, Polynomial]:
    """For each product of atoms that pass the test, its coefficient."""
    groups: dict[Monomial, dict[Monomial, fmpq]] = {}
    for monomial, coefficient in polynomial(term).items():
        moving = tuple(item for item in monomial if test(item[0].term))
        groups.setdefault(moving, {})[tuple(item for item in monomial if item not in moving)] = coefficient
    return groups


def coefficients(term: Term, variable: Term) -> list[Term] | None:
    """The coefficients of a polynomial in the variable, from the constant one up."""
    found: dict[int, Term] = {}
    for monomial, coefficient in by_monomial(term, variable).items():
        if any(atom.term != variable for atom, _ in monomial):
            return None
        found[int(monomial[0][1]) if monomial else 0] = poly.as_term(coefficient)
    return [found.get(degree, ZERO) for degree in range(max(found, default=0) + 1)]


def line(term: Term, variable: Term) -> tuple[Term, Term] | None:
    """(b, a) where the term is b + a*variable."""
    found = coefficients(term, variable)
    return (found[0], found[1]) if found is not None and len(found) == 2 else None


def numeral(term: Term) -> Fraction | None:
    """The value of a term whose normal form is a rational number."""
    return poly.value_of(polynomial(term))


def integer(term: Term) -> int | None:
    value = numeral(term)
    return int(value) if value is not None and value.denominator == 1 else None


def monomial_term(monomial: Monomial) -> Term:
    return normal_form(poly.as_term({monomial: fmpq(1)}))
