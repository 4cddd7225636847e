"""Terms multiplied out, so that integrands can be compared monomial by monomial. This only guides the search.

An expansion maps each monomial to a rational. Powers of atoms may be negative. Inner products are expanded
bilinearly, and exponentials in one monomial are merged, so a product of Gaussians becomes one exponential.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from stabproof.terms.build import exp, inner, product_of, rational, total
from stabproof.terms.sorts import VEC
from stabproof.terms.substitution import unfolded
from stabproof.terms.tree import Term, num
from stabproof.terms.vocabulary import NORMAL

Monomial = frozenset[tuple[Term, int]]
Expansion = dict[Monomial, Fraction]
UNIT: Monomial = frozenset()
_LONGEST = 400


def constant(value: Fraction | int) -> Expansion:
    return {UNIT: Fraction(value)} if value else {}


def plus(*parts: Expansion) -> Expansion:
    result: Expansion = {}
    for part in parts:
        for monomial, weight in part.items():
            result[monomial] = result.get(monomial, 0) + weight
    return {monomial: weight for monomial, weight in result.items() if weight}


def scaled(part: Expansion, factor: Fraction | int) -> Expansion:
    return {monomial: weight * factor for monomial, weight in part.items()} if factor else {}


def times(left: Expansion, right: Expansion) -> Expansion:
    return plus(*({_monomial([*a, *b]): u * v} for a, u in left.items() for b, v in right.items()))


def reciprocal(part: Expansion) -> Expansion | None:
    """Only a single monomial has one."""
    if len(part) != 1:
        return None
    [(monomial, weight)] = part.items()
    return {_monomial((atom, -power) for atom, power in monomial): 1 / weight}


def _monomial(factors: Iterable[tuple[Term, int]]) -> Monomial:
    powers: dict[Term, int] = {}
    for atom, power in factors:
        powers[atom] = powers.get(atom, 0) + power
    for root in [atom for atom in powers if atom.op == "sqrt" and atom.args[0].op in ("var", "apply")]:
        squares, powers[root] = divmod(powers[root], 2) if powers[root] > 1 else (0, powers[root])
        powers[root.args[0]] = powers.get(root.args[0], 0) + squares
    growing = [atom for atom in powers if atom.op == "exp"]
    if len(growing) > 1 or any(powers[atom] != 1 for atom in growing):
        exponent = plus(*(scaled(expand(atom.args[0]), powers.pop(atom)) for atom in growing))
        if exponent:
            powers[exp(as_sum(exponent))] = 1
    return frozenset((atom, power) for atom, power in powers.items() if power)


def _atom(term: Term) -> Expansion:
    return {frozenset([(term, 1)]): Fraction(1)}


def _exponent(part: Expansion) -> Expansion | None:
    """The u for which this is exp(u)."""
    if len(part) == 1:
        [(monomial, weight)] = part.items()
        if weight == 1 and all(atom.op == "exp" for atom, _ in monomial):
            return plus(*(expand(atom.args[0]) for atom, _ in monomial))
    return None


def _exponential(exponent: Expansion) -> Expansion:
    return _atom(exp(as_sum(exponent))) if exponent else constant(1)


@lru_cache(maxsize=4096)
def expand(term: Term) -> Expansion:
    """A number or a vector, multiplied out. The caller must not change the result."""
    op, args = term.op, term.args
    if op == "num":
        return constant(term.data)
    if op == "origin":
        return {}
    if op == "provided":
        return expand(args[0])
    if op == "apply" and args[0].op == "call" and args[0].data[0].label == NORMAL.label:
        return expand(unfolded(args[0])(args[1]))
    if op == "add":
        return plus(*map(expand, args))
    if op == "neg":
        return scaled(expand(args[0]), -1)
    if op == "mul":
        return _product(term, [expand(arg) for arg in args])
    if op == "div":
        below = expand(args[1])
        return _product(term, [expand(args[0]), reciprocal(below) or {frozenset([(as_sum(below), -1)]): Fraction(1)}])
    if op == "inner":
        return _inner(expand(args[0]), expand(args[1]))
    if op == "exp":
        return _exponential(expand(args[0]))
    if op in ("log", "sqrt") and (exponent := _exponent(expand(args[0]))) is not None:
        return exponent if op == "log" else _exponential(scaled(exponent, Fraction(1, 2)))
    if op == "pow":
        return _power(term)
    return _atom(term)


def _power(term: Term) -> Expansion:
    base, power = term.args[0], rational(term.args[1])
    if (exponent := _exponent(expand(base))) is not None:
        return _exponential(times(exponent, expand(term.args[1])))
    if power is None or power.denominator != 1 or abs(power) > 8:
        return _atom(term)
    count, factor = int(power), expand(base)
    if count % 2 == 0 and base.op in ("norm", "abs"):
        inside = expand(base.args[0])
        count, factor = count // 2, (_inner if base.op == "norm" else times)(inside, inside)
    if count >= 0:
        return _product(term, [factor] * count)
    inverse = reciprocal(factor)
    return _product(term, [inverse] * -count) if inverse else _atom(term)


def _product(term: Term, factors: list[Expansion]) -> Expansion:
    result = constant(1)
    for factor in factors:
        if len(result) * len(factor) > _LONGEST:
            return _atom(term)
        result = times(result, factor)
    return result


def _inner(left: Expansion, right: Expansion) -> Expansion:
    result = []
    for monomial, weight in times(left, right).items():
        vectors = [atom for atom, power in monomial if atom.sort == VEC for _ in range(power)]
        scalars = [(atom, power) for atom, power in monomial if atom.sort != VEC]
        result.append({_monomial([*scalars, (inner(*sorted(vectors, key=lambda atom: atom.key)), 1)]): weight})
    return plus(*result)


def order(monomial: Monomial) -> list[tuple[bytes, int]]:
    """A sort key that is the same in every run."""
    return sorted((atom.key, power) for atom, power in monomial)


def as_sum(part: Expansion) -> Term:
    terms = []
    for monomial in sorted(part, key=order):
        factors = sorted(monomial, key=lambda factor: factor[0].key)
        above = [atom if power == 1 else atom**power for atom, power in factors if power > 0]
        below = [atom if power == -1 else atom**-power for atom, power in factors if power < 0]
        top = product_of(above if part[monomial] == 1 else [num(part[monomial]), *above])
        terms.append(top / product_of(below) if below else top)
    return total(terms)


def by_variable(part: Expansion, variable: Term) -> dict[Monomial, Expansion]:
    """The coefficient of each monomial in the atoms that depend on the variable."""
    result: dict[Monomial, Expansion] = {}
    for monomial, weight in part.items():
        varying = frozenset(factor for factor in monomial if variable in factor[0].free)
        fixed = {monomial - varying: weight}
        for factor in varying:
            if factor[0].op == "exp":
                exponent = expand(factor[0].args[0])
                steady = {key: u for key, u in exponent.items() if all(variable not in atom.free for atom, _ in key)}
                [moving] = _exponential(plus(exponent, scaled(steady, -1)))
                varying, fixed = (varying - {factor}) | moving, times(fixed, _exponential(steady))
        result[varying] = plus(result.get(varying, {}), fixed)
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def direction(monomial: Monomial, variable: Term) -> Term | None:
    """The v for which the monomial is <v, variable>, or 1 if it is the real variable itself."""
    if len(monomial) == 1:
        [(atom, power)] = monomial
        if power == 1 and atom == variable:
            return num(1)
        if power == 1 and atom.op == "inner" and variable in atom.args:
            other = atom.args[atom.args[0] == variable]
            return None if variable in other.free else other
    return None
