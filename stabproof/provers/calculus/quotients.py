"""Terms as rational functions of atoms, for planning. The kernel's `field` rule confirms each result that is used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from math import gcd, lcm
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.polynomials import Atom, Monomial, Polynomial
from stabproof.kernel.theorem import Rejected
from stabproof.terms.build import ONE, product_of, rational, total
from stabproof.terms.tree import Term, num

_MOST_TERMS = 1500
_MOST_DEGREE = 48


class Factored(NamedTuple):
    """The coefficient times integer powers of irreducible polynomials. An exponential is a factor of its own."""

    coefficient: Fraction
    factors: dict[Term, int]

    @property
    def term(self) -> Term:
        powers = [factor if times == 1 else factor**times for factor, times in self.factors.items()]
        return product_of(powers if self.coefficient == 1 else [num(self.coefficient), *powers])

    def keeping(self, test: Callable[[Term], bool]) -> Factored:
        return Factored(Fraction(1), {factor: times for factor, times in self.factors.items() if test(factor)})


@lru_cache(maxsize=5_000)
def factored(term: Term) -> Factored:
    top, bottom = _cleared(polynomial(term))
    if not top:
        return Factored(Fraction(0), {})
    coefficient, factors = _irreducible(top)
    for divisor, power in bottom:
        inner = factored(divisor)
        if not inner.coefficient:
            raise Rejected("a denominator is zero")
        coefficient /= inner.coefficient**power
        factors.subtract({factor: times * power for factor, times in inner.factors.items()})
    for root, times in list(factors.items()):
        if root.op == "sqrt" and abs(times) > 1:
            inner, whole = factored(root.args[0]), int(times / 2)
            coefficient *= inner.coefficient**whole
            factors.update({root: -2 * whole})
            factors.update({factor: each * whole for factor, each in inner.factors.items()})
    return Factored(coefficient, {factor: times for factor, times in factors.items() if times})


def _cleared(top: Polynomial) -> tuple[Polynomial, list[tuple[Term, int]]]:
    """A numerator without reciprocals or squares of roots, and the powers that divide it."""
    bottom = []
    while True:
        bases = {base for monomial in top for base, times in monomial if _reducible(base.term, times)}
        if not bases:
            return top, bottom
        base = max(bases, key=lambda each: (size(each.term), each))
        groups: dict[int, Polynomial] = {}
        for monomial, coefficient in top.items():
            rest = tuple(item for item in monomial if item[0] != base)
            groups.setdefault(int(dict(monomial).get(base, 0)), {})[rest] = coefficient
        inside, highest = polynomial(base.term.args[-1]), max(groups)
        if base.term.op == "div":
            bottom.append((base.term.args[1], highest))
            scales = {times: poly.power(inside, highest - times) for times in groups}
        else:
            scales = {n: poly.multiply(poly.power(inside, n // 2), poly.atom(base.term, n % 2)) for n in groups}
        top = poly.add(poly.multiply(group, scales[times]) for times, group in groups.items())
        if len(top) > _MOST_TERMS:
            raise Rejected("the numerator is too long")


def _reducible(atom: Term, times: int | Fraction) -> bool:
    return atom.op == "div" or (atom.op == "sqrt" and times > 1)


def _irreducible(top: Polynomial) -> tuple[Fraction, Counter[Term]]:
    bases = sorted({base for monomial in top for base, _ in monomial})
    rows = [[dict(monomial).get(base, 0) for base in bases] for monomial in top]
    lowest = [min(column) for column in zip(*rows, strict=True)]
    factors: Counter[Term] = Counter()
    units = tuple((base, least) for base, least in zip(bases, lowest, strict=True) if least and base.term.op == "exp")
    factors.update(poly.monomial_term((item,)) for item in units)
    factors.update({base.term: int(n) for base, n in zip(bases, lowest, strict=True) if n and base.term.op != "exp"})
    if len(top) == 1:
        return poly.exact(next(iter(top.values()))), factors
    steps = [_step([row[place] - least for row in rows]) for place, least in enumerate(lowest)]
    powers = [tuple(int((n - least) / step) for n, least, step in zip(row, lowest, steps, strict=True)) for row in rows]
    whole = dict(zip(powers, top.values(), strict=True))
    content, parts = fmpq(1), [(whole, 1)]
    if max(map(max, powers)) <= _MOST_DEGREE:
        content, found = fmpq_mpoly_ctx.get(("x", len(bases))).from_dict(whole).factor()
        parts = [(part.to_dict(), int(times)) for part, times in found]
    for part, times in parts:
        scale, unit = poly.primitive({_monomial(bases, steps, row): value for row, value in part.items()})
        content *= scale**times
        factors[poly.as_term(unit)] += times
    return poly.exact(content), factors


def _step(exponents: list[int | Fraction]) -> Fraction | int:
    """The unit in which an atom's exponents are counted. Only an exponential has one other than 1."""
    below = lcm(*(each.denominator for each in exponents))
    if max(exponents) * below <= _MOST_DEGREE:
        return Fraction(1, below) if below > 1 else 1
    return Fraction(gcd(*(int(each * below) for each in exponents)), below)


def _monomial(bases: list[Atom], steps: list[Fraction | int], row: Iterable[int]) -> Monomial:
    exponents = (int(times) * step for times, step in zip(row, steps, strict=True))
    return tuple((base, int(n) if n.denominator == 1 else n) for base, n in zip(bases, exponents, strict=True) if n)


@lru_cache(maxsize=20_000)
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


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
    groups: dict[Monomial, Polynomial] = {}
    for monomial, coefficient in polynomial(term).items():
        chosen = tuple(item for item in monomial if test(item[0].term))
        groups.setdefault(chosen, {})[tuple(item for item in monomial if item not in chosen)] = coefficient
    return {poly.monomial_term(chosen): poly.as_term(group) for chosen, group in groups.items()}


def collected(term: Term, test: Callable[[Term], bool] = lambda atom: not is_algebraic(atom)) -> Term:
    """The term as a sum over products of the atoms that pass the test, with each coefficient in lowest terms."""
    parts = ((product, factored(coefficient)) for product, coefficient in grouped(term, test).items())
    return total(each.term if product == ONE else each.term * product for product, each in parts if each.coefficient)


def common(parts: Iterable[Factored]) -> Factored:
    """The greatest common divisor of polynomials."""
    return Factored(Fraction(1), dict(reduce(lambda a, b: a & b, (Counter(part.factors) for part in parts))))


def linear_in(term: Term, x: Term) -> tuple[Term, Term] | None:
    """c and d, both free of x, where the term is c*x + d."""
    groups = grouped(term, lambda atom: x in atom.free)
    return (groups[x], groups.get(ONE, num(0))) if x in groups and set(groups) <= {x, ONE} else None
