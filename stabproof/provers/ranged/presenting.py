"""A closed form as a person would write it. The result is only a proposal: it is proved equal afterwards.

The term is factored, or its summands are gathered by their exponentials and factored one by one, whichever is
shorter. Then exponentials of logarithms become powers again, roots are joined, and signs and divisors are put in place.
"""

from __future__ import annotations

from fractions import Fraction

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.polynomials import Polynomial
from stabproof.provers.algebra.fractions import factors_of
from stabproof.provers.context import Context
from stabproof.provers.ranged.linear import numeral
from stabproof.terms.build import EULER, ONE, ZERO, exp, product_of, sqrt, total
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.tree import Term, num, rebuild

_HALF = Fraction(1, 2)


def presentable(term: Term, context: Context) -> Term:
    if term.sort not in (INT, REAL):
        return term
    groups: dict[tuple[object, ...], Polynomial] = {}
    for monomial, coefficient in polynomial(term).items():
        waves = tuple(item for item in monomial if item[0].term.op in ("exp", "log") and item[0].radicand is None)
        special = any(atom.term.op in ("erf", "erfc", "atan") for atom, _ in monomial)
        groups.setdefault((waves, special), {})[monomial] = coefficient
    gathered = _added([_factored(poly.as_term(group), context) for group in groups.values()])
    return min(_factored(term, context), gathered, key=_size) if len(groups) > 1 else gathered


def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args))


def _added(terms: list[Term]) -> Term:
    return total(sorted(terms, key=lambda term: (term.op == "neg", -_size(term))))


def _factored(term: Term, context: Context) -> Term:
    coefficient, powers = factors_of(term)
    factors = []
    for base, times in powers:
        if base.op == "add" and _reads_backwards(base, context):
            base, coefficient = -base, coefficient * (-1) ** abs(times)
        factors.append((base, Fraction(times)))
    return _product(coefficient, factors, context)


def _reads_backwards(base: Term, context: Context) -> bool:
    """Whether a factor is better negated: 1 - q for q < 1, and n - 1 where no sign is known."""
    if context.quick(base >= 0) or context.quick(base <= 0):
        return context.quick(base >= 0) is None
    return max(polynomial(base).items(), key=lambda item: _size(poly.monomial_term(item[0])) + len(item[0]))[1] < 0


def _expanded(term: Term, context: Context) -> Term:
    return _added(
        [
            _product(poly.exact(coefficient), [(atom.term, Fraction(times)) for atom, times in monomial], context)
            for monomial, coefficient in polynomial(term).items()
        ]
    )


def _product(coefficient: Fraction, factors: list[tuple[Term, Fraction]], context: Context) -> Term:
    exponent, powers = ZERO, dict[Term, Term]()
    while factors:
        base, times = factors.pop()
        if base.op == "exp":
            exponent = exponent + times * base.args[0]
        elif base.op == "div":
            factors.append((base.args[1], -times))
        else:
            base, times_ = (
                (base.args[0], num(_HALF)) if base.op == "sqrt" else base.args if base.op == "pow" else (base, ONE)
            )
            powers[base] = powers.get(base, ZERO) + times * times_
    for logarithm in {atom.term for monomial in polynomial(exponent) for atom, _ in monomial if atom.term.op == "log"}:
        share = {m: c for m, c in polynomial(exponent).items() if {a.term: n for a, n in m}.get(logarithm) == 1}
        powers[logarithm.args[0]] = (
            powers.get(logarithm.args[0], ZERO) + factors_of(poly.as_term(share) / logarithm).term
        )
        exponent = exponent - poly.as_term(share)
    above: list[Term] = []
    below: list[Term] = []
    roots: tuple[list[Term], list[Term]] = ([], [])
    for base, times_ in sorted(powers.items(), key=lambda item: (bool(item[0].free), _size(item[0]), repr(item[0]))):
        count, shown = numeral(times_), _inner(base, context)
        if count is None:
            above.append(shown ** presentable(times_, context))
        elif count.denominator == 2 and (abs(count) == _HALF or not base.free):
            roots[count < 0].append(shown)
            (below if count < 0 else above).extend([shown] * int(abs(count)))
        elif count:
            (below if count < 0 else above).append(shown if abs(count) == 1 else shown ** _number(abs(count)))
    for side, radicands in zip((above, below), roots, strict=True):
        side[:0] = [sqrt(product_of(radicands))] if radicands else []
    if numeral(exponent) != 0:
        place = sum(1 for each in above if each.op != "add")
        above.insert(place, EULER if numeral(exponent) == 1 else exp(presentable(exponent, context)))
    top, bottom = (
        ([num(n)] if n != 1 else []) + side
        for n, side in ((abs(coefficient.numerator), above), (coefficient.denominator, below))
    )
    size = product_of(top) / product_of(bottom) if bottom else product_of(top)
    return -size if coefficient < 0 else size


def _number(value: Fraction) -> Term:
    return num(value) if value.denominator == 1 else num(value.numerator) / value.denominator


def _inner(base: Term, context: Context) -> Term:
    if base.op in ("add", "neg", "mul"):
        return _expanded(base, context)
    if base.op == "num":
        return _number(base.data)
    return rebuild(base, [arg if arg.op in ("lam", "var") else presentable(arg, context) for arg in base.args])
