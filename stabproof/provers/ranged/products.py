"""A body as a sum of products c * u^s * ... * exp(E), for proposing closed forms.

Powers are split as if every base were positive. Nothing here is trusted: what is proposed from it is checked.
"""

from __future__ import annotations

from typing import NamedTuple

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form
from stabproof.kernel.polynomials import Monomial
from stabproof.provers.algebra.fractions import factors_of
from stabproof.provers.ranged.linear import by_monomial, numeral
from stabproof.provers.ranged.steps import attempt
from stabproof.terms.build import ZERO, exp, log, product_of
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
        inner = by_monomial(base, x)
        if len(inner) == 1 and (only := next(iter(inner))) and (len(only) > 1 or only[0][0].term != base):
            factor = poly.as_term(inner[only])
            if (numeral(times) is not None and numeral(times).denominator == 1) or (numeral(factor) or 1) > 0:  # type: ignore[union-attr]
                coefficient = coefficient * factor**times
                pending += [(atom.term, times * count) for atom, count in only]
                continue
        if base.op == "exp":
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


def tidy(term: Term) -> Term:
    """The term in lowest terms, where its denominators are not 0."""
    found = attempt(factors_of, term)
    return term if found is None else found.term


def natural(term: Term) -> int | None:
    value = numeral(term)
    return int(value) if value is not None and value.denominator == 1 and 0 <= value <= 60 else None
