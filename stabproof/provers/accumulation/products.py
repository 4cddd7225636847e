"""A body as a sum of products c * u^s * ... * exp(E), for proposing closed forms.

Powers are split as if every base were positive. Nothing here is trusted: what is proposed from it is checked.
"""

from __future__ import annotations

from typing import NamedTuple

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form
from stabproof.kernel.polynomials import Monomial
from stabproof.provers.accumulation.linear import by_monomial, coefficients, integer, line, numeral
from stabproof.provers.algebra.fractions import Factors, factors_of
from stabproof.provers.steps import attempt, required
from stabproof.terms.build import ZERO, exp, log, product_of, total
from stabproof.terms.substitution import replace
from stabproof.terms.tree import Term, as_term


class Product(NamedTuple):
    """`coefficient` and each power's exponent are free of the variable; the bases and `exponent` hold it."""

    coefficient: Term
    powers: dict[Term, Term]
    exponent: Term

    @property
    def term(self) -> Term:
        return product_of([self.coefficient, *(base**times for base, times in self.powers.items()), exp(self.exponent)])


def products(body: Term, x: Term) -> list[Product]:
    return [_product(poly.as_term(factor), monomial, x) for monomial, factor in by_monomial(body, x).items()]


def _product(coefficient: Term, monomial: Monomial, x: Term) -> Product:
    powers: dict[Term, Term] = {}
    exponent = ZERO
    pending = [(atom.term, as_term(times)) for atom, times in monomial]
    while pending:
        base, times = pending.pop()
        inner, whole = by_monomial(base, x), integer(times)
        if len(inner) == 1 and (only := next(iter(inner))) and (len(only) > 1 or only[0][0].term != base):
            factor = poly.as_term(inner[only])
            if whole is not None or (numeral(factor) or 1) > 0:
                coefficient = coefficient * factor**times
                pending += [(atom.term, times * count) for atom, count in only]
                continue
        if base.op == "add" and whole and (power := _perfect_power(base)) is not None:
            coefficient = coefficient * power.coefficient**whole
            pending.append((power.powers[0][0], times * power.powers[0][1]))
        elif base.op == "exp":
            logs = [part for part in (base.args[0], *base.args[0].args) if part.op == "log" and x in part.free]
            count = tidy(base.args[0] / logs[0]) if logs else x
            if x in count.free:
                exponent = exponent + times * base.args[0]
            else:
                pending.append((logs[0].args[0], times * count))
        elif base.op == "div":
            pending.append((base.args[1], -times))
        elif base.op == "sqrt":
            pending.append((base.args[0], times / 2))
        elif base.op == "pow" and x not in base.args[1].free:
            pending.append((base.args[0], times * base.args[1]))
        elif base.op == "pow" and x not in base.args[0].free:
            exponent = exponent + times * base.args[1] * log(base.args[0])
        else:
            powers[base] = normal_form(powers.get(base, ZERO) + times)
    constant = poly.as_term(by_monomial(exponent, x).get((), {}))
    powers = {base: times for base, times in powers.items() if times != ZERO}
    return Product(normal_form(coefficient * exp(constant)), powers, normal_form(exponent - constant))


def _perfect_power(term: Term) -> Factors | None:
    """The normal form expands (a + b*x)^2 in a denominator, and this finds it again."""
    found = attempt(factors_of, term)
    return found if found is not None and len(found.powers) == 1 and found.powers[0][1] > 1 else None


def tidy(term: Term) -> Term:
    """The term in lowest terms, where its denominators are not 0."""
    found = attempt(factors_of, term)
    return term if found is None else found.term


def partial_fractions(term: Term, x: Term) -> Term:
    """A rational function with linear factors below, as a polynomial plus quotients by powers of single factors."""
    parts: list[Term] = []
    while (found := attempt(factors_of, term)) is not None:
        poles = [(base, times) for base, times in found.powers if times < 0 and x in base.free]
        shapes = [line(base, x) for base, _ in poles]
        rational = all(coefficients(base, x) for base, _ in found.powers)
        if not poles or None in shapes or not rational:
            break
        (base, times), (offset, slope) = poles[0], required(shapes[0])
        others = found._replace(powers=tuple(each for each in found.powers if each[0] != base)).term
        parts.append(tidy(replace(others, {x: -offset / slope})) / base**-times)
        term = tidy(term - parts[-1])
    return total([*parts, term]) if parts else term


def natural(term: Term) -> int | None:
    value = integer(term)
    return value if value is not None and 0 <= value <= 60 else None
