"""Multiples of the facts, by factors of known sign, that give the goal's products. Linear arithmetic does the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import congruence
from stabproof.kernel.signs import NONNEGATIVE, NONPOSITIVE, sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.combination import gap_of
from stabproof.provers.algebra.signs import signs_of
from stabproof.provers.algebra.vectors import coordinates
from stabproof.provers.context import Context
from stabproof.provers.tactics import normalized
from stabproof.terms.build import inner
from stabproof.terms.sorts import VEC
from stabproof.terms.tree import Term, make

_MOST = 40


def multiples(goal: Term, facts: Sequence[Theorem], context: Context) -> list[Theorem]:
    gaps = [(fact, gap) for fact in facts if (gap := gap_of(fact.conclusion)) is not None]
    wanted = dict.fromkeys(monomial for gap in (gap_of(goal) or {}, *(gap for _, gap in gaps)) for monomial in gap)
    found: dict[tuple[Theorem, poly.Monomial], Theorem] = {}
    for monomial in islice(wanted, 80):
        for fact, gap in gaps:
            for factor in _quotients(monomial, gap):
                if (fact, factor) not in found and (scaled := _times(fact, poly.monomial_term(factor), context)):
                    found[fact, factor] = scaled
        if len(found) >= _MOST:
            break
    return [*found.values(), *islice(_projections(facts, list(wanted)), _MOST)]


def _quotients(monomial: poly.Monomial, gap: poly.Polynomial) -> Iterator[poly.Monomial]:
    exponents = dict(monomial)
    for each in gap if len(gap) > 1 else ():
        if each and each != monomial and all(0 < n <= exponents.get(atom, 0) for atom, n in each):
            own = dict(each)
            yield tuple((atom, n - own.get(atom, 0)) for atom, n in monomial if n != own.get(atom))


def _times(fact: Theorem, factor: Term, context: Context) -> Theorem | None:
    low, high = fact.conclusion.args
    if fact.conclusion.op == "eq":
        return congruence(factor * low, factor * high, fact)
    signs, premises = signs_of(factor, context)
    if not (signs <= NONNEGATIVE or signs <= NONPOSITIVE):
        return None
    stated = normalized(fact)
    slack = stated.conclusion.args[1]
    relation = "lt" if fact.conclusion.op == "lt" and 0 not in signs else "le"
    return sign(make(relation, 0, (factor if signs <= NONNEGATIVE else -factor) * slack), stated, *premises)


def _projections(facts: Sequence[Theorem], monomials: list[poly.Monomial]) -> Iterator[Theorem]:
    """Each equation between vectors, in its inner product with the vectors that its own are paired with."""
    pairs = [atom.term.args for monomial in monomials for atom, _ in monomial if atom.term.op == "inner"]
    for fact in facts:
        if fact.conclusion.op == "eq" and fact.conclusion.args[0].sort == VEC:
            a, b = fact.conclusion.args
            own = coordinates(normal_form(a - b))
            for other in dict.fromkeys(v for pair in pairs for u, v in (pair, pair[::-1]) if u in own):
                yield congruence(inner(a, other), inner(b, other), fact)
