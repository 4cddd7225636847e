"""A comparison as a sum of a few facts with rational weights. Most side conditions are one, and need no solver."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.polynomials import Polynomial
from stabproof.kernel.signs import possible_signs, sign, weighted_sum
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context
from stabproof.provers.instances import plain_facts
from stabproof.provers.tactics import restate
from stabproof.terms.build import ne
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.tree import Term

_MOST_FACTS = 4
_Table = dict[poly.Monomial, list[tuple[Theorem, Polynomial]]]


@lru_cache(maxsize=10_000)
def gap_of(formula: Term) -> Polynomial | None:
    """The right side less the left, for a relation between real numbers."""
    if formula.op not in ("le", "lt", "eq") or any(side.sort not in (INT, REAL) for side in formula.args):
        return None
    try:
        return polynomial(formula.args[1] - formula.args[0])
    except Rejected:
        return None


def by_combination(goal: Term, context: Context, facts: list[Theorem] | None = None) -> Theorem | None:
    """From these facts, or else from all that have no quantifier."""
    table = context.kept("gaps", lambda: _by_monomial(plain_facts(context))) if facts is None else _by_monomial(facts)
    if goal.op == "not" and goal.args[0].op == "eq" and gap_of(goal.args[0]) is not None:
        if (known := context.stated(goal)) is not None:
            return known
        a, b = goal.args[0].args
        for strict in (b < a, a < b):
            if (proof := _combination(strict, table)) is not None:
                return _apart(goal, proof)
        return None
    return _combination(goal, table) if goal.op != "eq" else None


def _apart(goal: Term, strict: Theorem) -> Theorem:
    gap = strict.conclusion.args[1] - strict.conclusion.args[0]
    return restate(sign(ne(gap, 0), restate(strict, gap > 0)), goal)


def _combination(goal: Term, table: _Table) -> Theorem | None:
    gap = gap_of(goal)
    if gap is None or len(gap) > 12:
        return None
    tries = iter(range(60))

    def search(rest: Polynomial, used: dict[Theorem, Fraction]) -> dict[Theorem, Fraction] | None:
        open_ = [monomial for monomial in rest if monomial]
        if not open_:
            slack = rest.get((), 0)
            strict = any(fact.conclusion.op == "lt" for fact in used)
            return used if slack > 0 or (slack == 0 and (goal.op == "le" or strict)) else None
        if len(used) == _MOST_FACTS or next(tries, None) is None:
            return None
        monomial = min(open_, key=lambda each: len(table.get(each, ())))
        for fact, other in [*table.get(monomial, ()), *_evident(monomial)]:
            weight = rest[monomial] / other[monomial]
            if fact not in used and (weight > 0 or fact.conclusion.op == "eq"):
                found = search(poly.add([rest, poly.scale(other, -weight)]), {**used, fact: poly.exact(weight)})
                if found is not None:
                    return found
        return None

    weights = search(gap, {})
    return None if weights is None else weighted_sum(goal, tuple(weights.values()), *weights)


def _by_monomial(facts: list[Theorem]) -> _Table:
    table: _Table = {}
    gaps = [(fact, gap) for fact in facts if (gap := gap_of(fact.conclusion)) is not None]
    for fact, gap in sorted(gaps, key=lambda pair: sum(map(bool, pair[1]))):
        for monomial in gap:
            table.setdefault(monomial, []).append((fact, gap))
    return table


@lru_cache(maxsize=5_000)
def _evident(monomial: poly.Monomial) -> list[tuple[Theorem, Polynomial]]:
    """That a square or an exponential is not negative."""
    term = poly.monomial_term(monomial)
    signs = possible_signs(term, {})
    return [] if -1 in signs else [(sign(term >= 0 if 0 in signs else term > 0), polynomial(term))]
