"""Terms as rational functions of atoms, for planning. The kernel's `field` rule confirms each result that is used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.provers.accumulation.linear import by_atoms
from stabproof.provers.algebra.fractions import factors_of
from stabproof.terms.build import ONE, product_of, rational, total
from stabproof.terms.tree import Term, num


class Factored(NamedTuple):
    """The coefficient times integer powers of irreducible polynomials. An exponential is a factor of its own."""

    coefficient: Fraction
    factors: dict[Term, int]

    @property
    def term(self) -> Term:
        powers = [factor if times == 1 else factor**times for factor, times in self.factors.items()]
        return product_of(powers if self.coefficient == 1 else [num(self.coefficient), *powers])

    def over(self, other: Factored) -> Factored:
        factors = Counter(self.factors)
        factors.subtract(other.factors)
        return Factored(self.coefficient / other.coefficient, {factor: n for factor, n in factors.items() if n})

    def keeping(self, test: Callable[[Term], bool]) -> Factored:
        return Factored(Fraction(1), {factor: times for factor, times in self.factors.items() if test(factor)})


@lru_cache(maxsize=5_000)
def factored(term: Term) -> Factored:
    coefficient, powers = factors_of(term)
    factors: Counter[Term] = Counter()
    for base, times in powers:
        factors[base] += times
    return Factored(coefficient, {factor: times for factor, times in factors.items() if times})


@lru_cache(maxsize=20_000)
def is_algebraic(term: Term) -> bool:
    """Whether the variables meet only arithmetic and square roots."""
    if not term.free or term.op == "var":
        return True
    if term.op == "pow":
        exponent = rational(term.args[1])
        return exponent is not None and exponent.denominator <= 2 and is_algebraic(term.args[0])
    arithmetic = ("add", "mul", "neg", "div", "sqrt", "abs", "min", "max", "le", "lt", "eq", "not")
    return term.op in arithmetic and all(map(is_algebraic, term.args))


def atoms(term: Term) -> list[Term]:
    return list(dict.fromkeys(base.term for monomial in polynomial(term) for base, _ in monomial))


def grouped(term: Term, test: Callable[[Term], bool]) -> dict[Term, Term]:
    """The coefficient of each product of the atoms that pass the test."""
    return {poly.monomial_term(chosen): poly.as_term(group) for chosen, group in by_atoms(term, test).items()}


def collected(term: Term, test: Callable[[Term], bool] = lambda atom: not is_algebraic(atom)) -> Term:
    """The term as a sum over products of the atoms that pass the test, with each coefficient in lowest terms."""
    parts = ((product, factored(coefficient)) for product, coefficient in grouped(term, test).items())
    return total(each.term if product == ONE else each.term * product for product, each in parts if each.coefficient)


def common(parts: Iterable[Factored]) -> Factored:
    """The greatest common divisor of polynomials."""
    return Factored(Fraction(1), dict(reduce(lambda a, b: a & b, (Counter(part.factors) for part in parts))))
