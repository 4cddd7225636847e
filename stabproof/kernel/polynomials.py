"""Exact polynomials over atoms: terms that algebra can't take apart.

A polynomial maps monomials to non-zero rationals, and is never changed once made. That of a vector or a matrix has
one atom of that sort in each monomial. An atom `exp(t)` is positive, so it may have any rational exponent.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from math import floor
from types import MappingProxyType
from typing import TypeAlias

from flint import fmpq

from stabproof.kernel.theorem import Rejected
from stabproof.terms.build import ONE, ORIGIN, ZERO_MATRIX, exp, product_of, total
from stabproof.terms.sorts import MAT, VEC, Sort
from stabproof.terms.tree import Frozen, Term, num

MOST_PRODUCTS = 400_000
MOST_BITS = 100_000


class Atom(Frozen, bytes):
    """A term's key, so that monomials sort and hash natively."""

    term: Term
    square: Polynomial | None  # what the atom's square equals, for `abs` and `norm`
    radicand: Fraction | None  # c, where the atom is exp(log(c)) for a positive numeral c


Monomial: TypeAlias = "tuple[tuple[Atom, int | Fraction], ...]"
Polynomial: TypeAlias = "Mapping[Monomial, fmpq]"


def exact(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def constant(value: int | Fraction) -> Polynomial:
    return {(): fmpq(value.numerator, value.denominator)} if value else {}


def value_of(polynomial: Polynomial) -> Fraction | None:
    """The value of a constant polynomial."""
    return None if any(polynomial) else exact(polynomial.get((), fmpq(0)))


def atom(term: Term, exponent: int | Fraction = 1, square: Polynomial | None = None) -> Polynomial:
    made, inside = Atom(term.key), term.args[0].args[0] if term.op == "exp" and term.args[0].op == "log" else term
    radicand = inside.data if inside is not term and inside.op == "num" and inside.data > 0 else None
    vars(made).update(term=term, square=square and MappingProxyType(square), radicand=radicand)
    return _reduced({made: exponent}, fmpq(1))


def add(parts: Iterable[Polynomial]) -> Polynomial:
    result: dict[Monomial, fmpq] = {}
    for part in parts:
        for monomial, coefficient in part.items():
            result[monomial] = result[monomial] + coefficient if monomial in result else coefficient
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def scale(polynomial: Polynomial, factor: fmpq | int) -> Polynomial:
    return {monomial: coefficient * factor for monomial, coefficient in polynomial.items()} if factor else {}


def multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > MOST_PRODUCTS:
        raise Rejected("the expanded product is too long")
    return add(_product(a, b, c * d) for a, c in left.items() for b, d in right.items())


def power(base: Polynomial, exponent: int) -> Polynomial:
    if exponent <= 1:
        return base if exponent else constant(1)
    half = power(base, exponent // 2)
    return reduce(multiply, [half, half] + [base] * (exponent % 2))


def _product(left: Monomial, right: Monomial, coefficient: fmpq) -> Polynomial:
    if not left or not right:
        return {left or right: coefficient}
    exponents = dict(left)
    for factor, exponent in right:
        exponents[factor] = exponents.get(factor, 0) + exponent
    return _reduced(exponents, coefficient)


def _reduced(exponents: dict[Atom, int | Fraction], coefficient: fmpq) -> Polynomial:
    """A monomial with known squares, and whole powers of numerals, multiplied out."""
    known = []
    for factor, exponent in exponents.items():
        if factor.square is not None and exponent >= 2:
            known.append(power(factor.square, exponent // 2))
            exponents[factor] = exponent % 2
        elif (
            factor.radicand is not None
            and 0 < abs(floor(exponent)) * factor.radicand.numerator.bit_length() <= MOST_BITS
        ):
            known.append(constant(factor.radicand ** floor(exponent)))
            exponents[factor] = exponent - floor(exponent)
    return reduce(multiply, known, {tuple(sorted(item for item in exponents.items() if item[1])): coefficient})


def primitive(polynomial: Polynomial) -> tuple[fmpq, Polynomial]:
    """c and p, where the non-zero polynomial is c*p, and p has coprime integer coefficients, the last positive."""
    content = reduce(lambda a, b: fmpq(a.p.gcd(b.p), a.q.lcm(b.q)), map(abs, polynomial.values()))
    content = content if polynomial[max(polynomial)] > 0 else -content
    return content, scale(polynomial, 1 / content)


def split(monomial: Monomial, test: Callable[[Term], bool]) -> tuple[Monomial, Monomial]:
    """The factors that pass the test, and the others."""
    chosen = tuple(item for item in monomial if test(item[0].term))
    return chosen, tuple(item for item in monomial if item not in chosen)


def monomial_term(monomial: Monomial) -> Term:
    """Its exponentials are merged into one, but for roots of numerals."""
    factors, exponents = [], []
    for factor, exponent in monomial:
        if factor.radicand is not None and 0 < exponent < 1:
            factors.append(num(factor.radicand) ** exponent)
        elif factor.term.op == "exp":
            exponents.append(_times(exponent, factor.term.args[0]))
        else:
            factors.append(factor.term if exponent == 1 else factor.term**exponent)
    return product_of(factors + ([exp(total(exponents))] if exponents else []))


def as_term(polynomial: Polynomial, sort: Sort | None = None) -> Term:
    if not polynomial and sort in (VEC, MAT):
        return ORIGIN if sort == VEC else ZERO_MATRIX
    return total(_times(exact(polynomial[monomial]), monomial_term(monomial)) for monomial in sorted(polynomial))


def _times(coefficient: int | Fraction, term: Term) -> Term:
    if term == ONE:
        return num(coefficient)
    return term if coefficient == 1 else product_of([coefficient, *(term.args if term.op == "mul" else [term])])
