"""Exact algebra. `normalize` uses only identities that hold for all values; `field` names the conditions of the rest.

The normal form expands products and finite sums, merges exponentials, and writes a comparison as `0 <= p`, `0 < p` or
`0 = p`. It does not cancel x against 1/x, since 1/0 is 0.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from types import MappingProxyType

from flint import fmpq, fmpz

from stabproof.kernel import polynomials as poly
from stabproof.kernel.multilinear import MULTILINEAR, multilinear
from stabproof.kernel.polynomials import Atom, Polynomial, add, as_term, atom, constant, multiply, scale
from stabproof.kernel.theorem import Rejected, rule
from stabproof.terms.build import FALSE, ONE, TRUE, all_of, any_of, eq, exp, implies, log, ne, negation, rational
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, INT, MAT, REAL, VEC
from stabproof.terms.substitution import fresh, subterms
from stabproof.terms.tree import Term, abstraction, lam, make, num, rebuild

_ALGEBRAIC = (INT, REAL, VEC, MAT)
_ODD, _EVEN = ("sin", "atan", "sinh", "tanh", "erf"), ("cos", "cosh")
_ON_NUMERALS: dict[str, Callable[..., Fraction | int]] = {
    "min": min,
    "max": max,
    "floor": math.floor,
    "ceil": math.ceil,
}


@rule
def normalize(term: Term) -> Term:
    """A term equals its normal form."""
    return eq(term, normal_form(term))


@rule
def field(left: Term, right: Term) -> Term:
    """left = right, if the denominators that this takes are non-zero, and the radicands non-negative."""
    gap, conditions = polynomial(left - right), []
    while gap:
        ready = {base: found for monomial in gap for base, exponent in monomial if (found := _defining(base, exponent))}
        if not ready:
            raise Rejected("the two sides differ as rational functions")
        base = max(ready, key=lambda each: (sum(1 for _ in subterms(each.term)), each))
        order, inside = ready[base]
        exponents = {monomial: int(dict(monomial).get(base, 0)) for monomial in gap}
        # For 1/d, multiply through by d^top. For a root r of d, put d for r^order.
        top, parts = max(exponents.values()), []
        for monomial, exponent in exponents.items():
            times, kept = (top - exponent, 0) if order < 0 else divmod(exponent, order)
            rest = tuple((each, kept if each == base else n) for each, n in monomial if each != base or kept)
            parts.append(multiply({rest: gap[monomial]}, poly.power(polynomial(inside), times)))
        gap = add(parts)
        conditions.append(ne(inside, 0) if order < 0 else inside >= 0)
    return implies(all_of(*conditions), eq(left, right))


def _defining(base: Atom, exponent: int | Fraction) -> tuple[int, Term] | None:
    """(n, d) with base^n = d, if the base is a reciprocal, or a root whose exponent here reaches its order."""
    term = base.term
    if not term.args or any(arg.sort not in (INT, REAL) for arg in term.args):
        return None
    if term.op == "div":
        return -1, term.args[1]
    root = Fraction(1, 2) if term.op == "sqrt" else rational(term.args[1]) if term.op == "pow" else None
    return (root.denominator, term.args[0]) if root and root.numerator == 1 and exponent >= root.denominator else None


@lru_cache(maxsize=30_000)
def normal_form(term: Term) -> Term:
    if term.sort in _ALGEBRAIC:
        return as_term(polynomial(term), term.sort)
    if term.op == "lam":
        variable = fresh("#", term.data, [term])
        body = normal_form(term(variable))
        if body.op == "apply" and body.args[1] == variable and variable not in body.args[0].free:
            if body.args[0].sort.parts[0] == term.data:
                return body.args[0]
        return abstraction(term.data, lam(variable, body).args[0], term.hint)
    if term.op in RELATIONS and all(arg.sort in _ALGEBRAIC for arg in term.args):
        return _comparison(term.op, term.args[1] - term.args[0])
    result = _with_normal_arguments(term)
    if result.sort != term.sort or result.op != term.op:
        return normal_form(result)
    return _formula(result) if term.sort == BOOL else result


def _comparison(op: str, gap: Term) -> Term:
    difference = polynomial(gap)
    if (value := poly.value_of(difference)) is not None:
        return TRUE if {"eq": value == 0, "le": value >= 0, "lt": value > 0}[op] else FALSE
    content, difference = poly.primitive(difference)
    return make(op, as_term({}, gap.sort), as_term(scale(difference, -1) if content < 0 and op != "eq" else difference))


def _formula(term: Term) -> Term:
    op, args = term.op, term.args
    if op in ("and", "or"):
        return (all_of if op == "and" else any_of)(*args)
    if op == "not":
        denied = args[0]
        if denied.op in ("le", "lt"):
            return normal_form(make("lt" if denied.op == "le" else "le", *reversed(denied.args)))
        return negation(denied)
    if op == "implies":
        return TRUE if args[0] == FALSE else implies(*args)
    if op in RELATIONS and args[0] == args[1]:
        return FALSE if op == "lt" else TRUE
    if op in ("forall", "exists") and not (body := args[0].args[0]).loose:
        return body
    return term


def _with_normal_arguments(term: Term) -> Term:
    if term.op == "provided":
        return term.args[0]
    args = [normal_form(arg) for arg in term.args]
    if term.op == "ite" and (args[0] in (TRUE, FALSE) or args[1] == args[2]):
        return args[2] if args[0] == FALSE else args[1]
    if term.op in ("first", "second") and args[0].op == "pair":
        return args[0].args[term.op == "second"]
    if term.op in ("add", "mul", "min", "max", "eq"):
        args.sort(key=lambda arg: arg.key)
    return rebuild(term, args)


@lru_cache(maxsize=30_000)
def polynomial(term: Term) -> Polynomial:
    """A real number, a vector or a matrix as a polynomial over atoms in normal form. It is kept, so it is read-only."""
    return MappingProxyType(_polynomial(term))


def _polynomial(term: Term) -> Polynomial:
    op, args = term.op, term.args
    if term.sort not in _ALGEBRAIC:
        raise Rejected(f"algebra is for real numbers, vectors and matrices, not for {term.sort}")
    if op in ("num", "origin"):
        return constant(term.data or 0)
    if op == "e":
        return atom(exp(ONE))
    if op == "sum" and all(end.sort in _ALGEBRAIC for end in args[1:]):
        return _finite_sum(*args)
    if args and all(arg.sort in _ALGEBRAIC for arg in args):
        expanded = _expand(term, [polynomial(arg) for arg in args])
        if expanded is not None:
            return expanded
    result = _with_normal_arguments(term)
    if result.op != op or (
        op != "call" and [arg.sort in _ALGEBRAIC for arg in result.args] != [arg.sort in _ALGEBRAIC for arg in args]
    ):
        return polynomial(result)
    if op in ("provided", "ite", "first", "second") and result != term:
        return polynomial(result)
    if op == "div" and result.args[0] != ONE:
        return polynomial(result.args[0] * make("div", 1, result.args[1]))
    return atom(result)


def _expand(term: Term, parts: list[Polynomial]) -> Polynomial | None:
    op, first = term.op, parts[0]
    values = [value for part in parts if (value := poly.value_of(part)) is not None]
    numeral = values[0] if len(values) == len(parts) else None
    if op == "add":
        return add(parts)
    if op == "neg":
        return scale(first, -1)
    if op == "mul":
        return reduce(multiply, parts)
    if op == "div":
        return multiply(first, _reciprocal(parts[1]))
    if op == "pow":
        return _power(term.args[0], term.args[1])
    if op == "sqrt" and numeral is not None and numeral >= 0:
        return _power(term.args[0], num(Fraction(1, 2)))
    if op == "exp":
        powers = (atom(exp(poly.monomial_term(monomial)), poly.exact(times)) for monomial, times in first.items())
        return reduce(multiply, powers, constant(1))
    if op == "log":
        return _logarithm(first)
    if op in MULTILINEAR:
        return multilinear(op, *parts)
    if op == "identity" and numeral == 0:
        return {}
    if op == "real" or (op in ("floor", "ceil") and as_term(first).sort == INT):
        return first
    if op in _ON_NUMERALS and numeral is not None:
        return constant(_ON_NUMERALS[op](*values))
    if op in (*_ODD, *_EVEN, "abs", "norm"):
        return _by_symmetry(op, first) if first else constant(int(op in _EVEN))
    return None


def _by_symmetry(op: str, argument: Polynomial) -> Polynomial:
    content, unit = poly.primitive(argument)
    if op in ("abs", "norm"):
        if poly.value_of(unit) is not None:
            return {(): abs(content)}
        square = multiply(unit, unit) if op == "abs" else multilinear("inner", unit, unit)
        return scale(atom(make(op, as_term(unit)), square=square), abs(content))
    return scale(atom(make(op, as_term(scale(unit, abs(content))))), -1 if content < 0 and op in _ODD else 1)


def _reciprocal(divisor: Polynomial) -> Polynomial:
    """With 1/0 = 0, both 1/(a*b) = (1/a)*(1/b) and 1/(1/a) = a hold everywhere."""
    if not divisor:
        return {}
    content, unit = poly.primitive(divisor)
    if len(unit) > 1:
        return scale(atom(make("div", 1, as_term(unit))), 1 / content)
    result: Polynomial = {(): 1 / content}
    for base, exponent in next(iter(unit)):
        if base.term.op == "exp":
            factor = atom(base.term, -exponent)
        elif base.term.op == "div" and base.term.args[1].sort in _ALGEBRAIC:
            factor = poly.power(polynomial(base.term.args[1]), int(exponent))
        else:
            factor = atom(make("div", 1, base.term), exponent)
        result = multiply(result, factor)
    return result


def _power(base: Term, exponent: Term) -> Polynomial | None:
    expanded, times = polynomial(base), poly.value_of(polynomial(exponent))
    if times is not None and times.denominator == 1:
        n, count = abs(times.numerator), len(expanded)
        bits = max((int(each.height_bits()) - 1 for each in expanded.values()), default=0)
        grows = count > 1 or any(each.square or each.term.op == "div" for monomial in expanded for each, _ in monomial)
        if n * bits > poly.MOST_BITS or (grows and n > 2 and (n > 200 or math.comb(n + count - 1, n) > 5000)):
            return None
        return poly.power(expanded if times >= 0 else _reciprocal(expanded), n)
    if not expanded and times is not None:
        return {}
    return polynomial(exp(exponent * log(base))) if _logarithm(expanded) is not None else None


def _logarithm(argument: Polynomial) -> Polynomial | None:
    """The logarithm of a positive numeral times exponentials, with the numeral split into its small primes."""
    if len(argument) != 1:
        return None
    ((monomial, coefficient),) = argument.items()
    if coefficient < 0 or any(base.term.op != "exp" for base, _ in monomial):
        return None
    parts = [multiply(constant(exponent), polynomial(base.term.args[0])) for base, exponent in monomial]
    for whole, sign in ((coefficient.p, 1), (coefficient.q, -1)):
        factors = fmpz(whole).factor() if whole.bit_length() <= 64 else [(whole, 1)]
        parts += [scale(atom(log(int(prime))), sign * int(times)) for prime, times in factors]
    return add(parts)


def _finite_sum(function: Term, low: Term, high: Term) -> Polynomial:
    """Linearity: one sum for each monomial of the body, with the factors that are free of the index outside."""
    index, parts = fresh("#", INT, [function]), []
    for monomial, coefficient in polynomial(function(index)).items():
        inside, outside = poly.split(monomial, lambda term: index in term.free)
        body = abstraction(INT, lam(index, as_term({inside: fmpq(1)})).args[0], function.hint)
        parts.append(multiply({outside: coefficient}, atom(make("sum", body, normal_form(low), normal_form(high)))))
    return add(parts)
