"""A closed form as a person would write it. The result is only a proposal: it is proved equal afterwards.

The term is factored, or its summands are gathered by their exponentials and factored one by one, whichever is
shorter. Then exponentials of logarithms become powers again, roots are joined, and signs and divisors are put in place.
"""

from __future__ import annotations

from fractions import Fraction

from flint import fmpq

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.polynomials import Monomial
from stabproof.provers.accumulation.linear import line, numeral
from stabproof.provers.algebra.fractions import factors_of
from stabproof.provers.context import Context
from stabproof.provers.matching import size
from stabproof.terms.build import EULER, ONE, ZERO, eq, exp, inner, negation, norm, product_of, sqrt, total
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.tree import Term, make, num, rebuild, var

_HALF = Fraction(1, 2)


def presentable(term: Term, context: Context) -> Term:
    if term.op == "ite":
        return make("ite", _condition(term.args[0], context), *(presentable(arg, context) for arg in term.args[1:]))
    if term.sort not in (INT, REAL):
        return term
    if (product := _inner_product(term)) is not None:
        return product
    groups: dict[tuple[object, ...], dict[Monomial, fmpq]] = {}
    for monomial, coefficient in polynomial(term).items():
        waves = tuple(item for item in monomial if item[0].term.op in ("exp", "log") and item[0].radicand is None)
        special = any(atom.term.op in ("erf", "erfc", "atan") for atom, _ in monomial)
        groups.setdefault((waves, special), {})[monomial] = coefficient
    gathered = _added([_factored(poly.as_term(group), context) for group in groups.values()])
    return min(_factored(term, context), gathered, key=size) if len(groups) > 1 else gathered


def _condition(formula: Term, context: Context) -> Term:
    """A comparison with its numeral alone on the right."""
    if formula.op == "not":
        return negation(_condition(formula.args[0], context))
    if formula.op != "eq" or formula.args[0].sort not in (INT, REAL):
        return formula
    gap = formula.args[0] - formula.args[1]
    gap = -gap if _reads_backwards(gap, context) else gap
    constant = num(poly.exact(polynomial(gap).get((), fmpq(0))))
    return eq(presentable(gap - constant, context), presentable(-constant, context))


def _inner_product(term: Term) -> Term | None:
    """A combination of inner products as c*norm(u)^2 or c*inner(u, v), by factoring it with numbers for the vectors."""
    summands = polynomial(term)
    if any(len(monomial) != 1 or monomial[0][0].term.op != "inner" or monomial[0][1] != 1 for monomial in summands):
        return None
    pairs = {monomial[0][0].term: poly.exact(coefficient) for monomial, coefficient in summands.items()}
    vectors = sorted({vector for pair in pairs for vector in pair.args}, key=repr)
    numbers = {vector: var(f"#{place}") for place, vector in enumerate(vectors)}
    coefficient, powers = factors_of(total(c * numbers[p.args[0]] * numbers[p.args[1]] for p, c in pairs.items()))
    if sum(times for _, times in powers) != 2:
        return None
    sides = []
    for base, times in powers:
        weights = {v: c for v, number in numbers.items() if (shape := line(base, number)) and (c := numeral(shape[1]))}
        turn = 1 if next(iter(weights.values())) > 0 else -1
        sides.append({vector: turn * weight for vector, weight in weights.items()})
        coefficient *= turn**times
    if coefficient < 0 and len(sides) == 2 and len(sides[0]) > 1:
        coefficient, sides[0] = -coefficient, {vector: -weight for vector, weight in sides[0].items()}
    written = [_added([_multiple(weight, vector) for vector, weight in side.items()]) for side in sides]
    return _multiple(coefficient, norm(written[0]) ** 2 if len(written) == 1 else inner(*written))


def _multiple(coefficient: Fraction, term: Term) -> Term:
    amount = term if abs(coefficient.numerator) == 1 else abs(coefficient.numerator) * term
    amount = amount if coefficient.denominator == 1 else amount / coefficient.denominator
    return -amount if coefficient < 0 else amount


def _added(terms: list[Term]) -> Term:
    return total(sorted(terms, key=lambda term: (term.op == "neg", not term.free, -size(term))))


def _factored(term: Term, context: Context) -> Term:
    coefficient, powers = factors_of(term)
    factors = []
    for base, times in powers:
        if base.op == "add" and _reads_backwards(base, context):
            base, coefficient = -base, coefficient * (-1) ** abs(times)
        factors.append((base, Fraction(times)))
    # A minus sign goes into a difference whose own sign is not known.
    for place, (base, count) in enumerate(factors):
        if coefficient < 0 and count == 1 and _is_difference(base) and not context.quick(base >= 0):
            coefficient, factors[place] = -coefficient, (-base, count)
    return _product(coefficient, factors, context)


def _is_difference(term: Term) -> bool:
    return len({coefficient > 0 for coefficient in polynomial(term).values()}) == 2


def _reads_backwards(base: Term, context: Context) -> bool:
    """Whether a factor is better negated: 1 - q for q < 1, and n - 1 where no sign is known."""
    if context.quick(base >= 0) or context.quick(base <= 0):
        return context.quick(base >= 0) is None
    return max(polynomial(base).items(), key=lambda item: size(poly.monomial_term(item[0])) + len(item[0]))[1] < 0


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
    for base, times_ in sorted(powers.items(), key=lambda item: (bool(item[0].free), size(item[0]), repr(item[0]))):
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
    amount = product_of(top) / product_of(bottom) if bottom else product_of(top)
    return -amount if coefficient < 0 else amount


def _number(value: Fraction) -> Term:
    return num(value) if value.denominator == 1 else num(value.numerator) / value.denominator


def _inner(base: Term, context: Context) -> Term:
    if base.op == "ite":
        return presentable(base, context)
    if base.op in ("add", "neg", "mul"):
        return _expanded(base, context)
    if base.op == "num":
        return _number(base.data)
    return rebuild(base, [arg if arg.op in ("lam", "var") else presentable(arg, context) for arg in base.args])
