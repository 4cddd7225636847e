"""That a denominator is not 0, factor by factor. Most factors are those of a denominator that the paper writes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from stabproof.kernel.algebra import field
from stabproof.kernel.logic import instantiate
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.fractions import Factors, factors_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.signing import has_sign
from stabproof.provers.instances import Clause, clauses_of
from stabproof.provers.matching import Pool, search, size
from stabproof.provers.order.shapes import by_shape
from stabproof.provers.steps import attempt, is_comparison, need, required
from stabproof.provers.tactics import applied, carry, normal, reflexive, restate
from stabproof.terms.build import ONE, conjuncts, ne
from stabproof.terms.sorts import INT, is_number
from stabproof.terms.tree import Term

_SHORT = 20  # nodes of a factor for which the routine provers are asked
_BRIEF = 0.04


def equal(first: Term, second: Term, context: Context) -> Theorem:
    """As rational functions. Raises `Rejected` if they differ, or if a denominator may be 0."""
    if first == second:
        return reflexive(first)
    identity = field(first, second)
    if identity.conclusion.op != "implies":
        return identity
    conditions = conjuncts(identity.conclusion.args[0])
    proofs = (
        nonzero(each.args[0].args[0], context) if each.op == "not" else need(context, each) for each in conditions
    )
    return applied(identity, *proofs)


def nonzero(term: Term, context: Context) -> Theorem:
    if (proof := context.stated(ne(term, 0))) is not None:
        return proof
    found = factors_of(term)
    proof = sign(ne(found.term, 0), *(required(nonzero_factor(base, context)) for base, _ in found.powers))
    return carry(proof, ne(term, 0), equal(found.term, term, context))


def nonzero_factor(base: Term, context: Context) -> Theorem | None:
    """For an irreducible one."""
    goal = ne(base, 0)

    def find() -> Theorem | None:
        if (proof := has_sign(goal, context)) is not None:
            return proof
        for fact in _facts_on(base, context):
            if (proof := attempt(_from_multiple, base, fact, context)) is not None:
                return proof
        if size(base) > _SHORT and base.op == "add":
            return None
        return context.prove_within(_BRIEF, goal, Effort.STANDARD if base.op != "var" else Effort.QUICK)

    pending: set[Term] = context.kept("factors in question", set)
    if base in pending:
        return None
    pending.add(base)
    try:
        return context.kept(("nonzero", base), find)
    finally:
        pending.discard(base)


@lru_cache(maxsize=5_000)
def _apart(formula: Term) -> Term | None:
    """The term that the formula keeps from 0."""
    relation = formula.args[0] if formula.op == "not" else formula
    is_strict = relation.op == ("eq" if formula.op == "not" else "lt")
    if not (is_strict and is_comparison(relation) and is_number(relation.args[0].sort)):
        return None
    return relation.args[1] - relation.args[0]


def _facts_on(base: Term, context: Context) -> Iterator[Theorem]:
    def clauses() -> list[Clause]:
        return [each for fact in context.facts for each in clauses_of(fact) if _apart(each.conclusion) is not None]

    for clause in context.kept("apart", clauses):
        if not clause.variables:
            yield from [clause.theorem] * (base.free <= clause.conclusion.free)
        elif not base.free.isdisjoint(clause.conclusion.free):
            for found in search(clause.patterns, frozenset(clause.variables), Pool([base]), 4)[:2]:
                if (found.values or base.free <= clause.conclusion.free) and all(
                    each in found.values or each.sort == INT for each in clause.variables
                ):
                    yield instantiate(clause.theorem, *(found.values.get(each, ONE) for each in clause.variables))


def _from_multiple(base: Term, fact: Theorem, context: Context) -> Theorem:
    formula = fact.conclusion
    whole = required(_apart(formula.args[1] if formula.op == "implies" else formula))
    found = factors_of(whole)
    if not any(each == base and power > 0 for each, power in found.powers):
        raise Rejected("it is no factor")
    fact = required(context.discharged(fact, Effort.QUICK))
    known = restate(fact, ne(whole, 0)) if fact.conclusion.op == "not" else sign(ne(whole, 0), restate(fact, whole > 0))
    rest = Factors(found.coefficient, tuple((each, power - (each == base)) for each, power in found.powers)).term
    if not rest.free and normal(ne(whole, 0)) == normal(ne(base, 0)):
        return restate(known, ne(base, 0))
    product = carry(known, ne(rest * base, 0), equal(whole, rest * base, context))
    return by_shape(ne(base, 0), [product], [rest, base], "real")
