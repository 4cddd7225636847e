"""A maximum or a minimum over a finite set is the value at a member, which the proof then names."""

from __future__ import annotations

from stabproof.kernel.logic import unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.combination import by_combination
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law, whole_law
from stabproof.provers.sets.ranges import by_finite_range
from stabproof.provers.steps import attempt, is_finite_sum, outermost, required
from stabproof.provers.tactics import across, assume, exists_by, obtain, parts_of, replacing, restate, right
from stabproof.terms.build import conjuncts, exists, is_call
from stabproof.terms.sorts import EXT, INT
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, lam
from stabproof.vocabulary.norms import NORM_OO
from stabproof.vocabulary.sets import FINITE_SET, cardinality, over_set, set_of


def by_attaining(goal: Term, context: Context) -> Theorem | None:
    norms = [unfold(part) for part in outermost(goal, "call") if is_call(part, NORM_OO)]
    spelled = replacing(goal, *norms)
    extrema = [
        part
        for part in outermost(right(spelled), "sup", "inf")
        if part.args[0].data == INT and part.args[0].sort.parts[1] != EXT
    ]
    if not extrema:
        return None
    if norms or any(NORM_OO.name in operations(formula) for formula in context.formulas):
        context = context.only(across(replacing(fact.conclusion, *norms), fact) for fact in context.facts)
    proof = _attaining(right(spelled), extrema, context)
    return None if proof is None else across(spelled, proof)


def positive_sum(term: Term, context: Context) -> Theorem | None:
    """A sum of positive terms over a set that has a member."""
    if (parts := over_set(term)) is None:
        return None
    members = set_of(parts.variable, parts.condition)
    if (finite := context.stated(FINITE_SET(members))) is None:
        return None
    if (member := _member(members, finite, context)) is None:
        return None
    known = finite, member
    return restate(law("sum_positive", context, *known, S=members, f=lam(parts.variable, parts.body)), term > 0)


def _member(members: Term, finite: Theorem, context: Context) -> Theorem | None:
    """That the set is not empty."""
    k, condition = context.opened(members)
    goal = exists(k, condition)
    if (known := context.stated(goal)) is not None:
        return known
    ends = [side for part in conjuncts(condition) if part.op == "le" for side in part.args if k not in side.free]
    for value in (*ends, *(fact.args[1] for fact in context.formulas if fact.op == "apply")):
        if value.sort == INT and (proof := context.quick(members(value))) is not None:
            return exists_by(goal, value, proof)
    return law(
        "has_member", context, finite, required(by_combination(cardinality(k, condition) > 0, context)), S=members
    )


def _attaining(goal: Term, extrema: list[Term], context: Context) -> Theorem | None:
    if not extrema:
        return context.prove(goal)
    extremum, *others = extrema
    k, body = context.opened(extremum.args[0], goal)
    members = set_of(k, extremum.args[1](k))
    finite = context.stated(FINITE_SET(members)) or by_finite_range(FINITE_SET(members), context)
    if finite is None or (member := _member(members, finite, context)) is None:
        return None
    name = "maximum_attained" if extremum.op == "sup" else "minimum_attained"
    existence = law(name, context, finite, member, S=members, f=lam(k, body))
    best = context.fresh("m", INT, goal)
    value, *facts = parts_of(assume(existence.conclusion.args[0](best)))[::-1]
    changes = [(replacing(fact.conclusion, value), fact) for fact in context.facts]
    there = context.only([*(across(*pair) for pair in changes), *facts])
    change = replacing(goal, value)
    kept = (attempt(_best_term, each, best, there) for each in outermost(goal, "sum"))
    proof = _attaining(right(change), others, there.knowing(*filter(None, kept)))
    return None if proof is None else obtain(existence, best, across(change, proof))


def _best_term(total: Term, best: Term, context: Context) -> Theorem | None:
    """A sum of exponentials is at least the term of the best member, and is compared with it in logarithms."""
    parts = over_set(total)
    terms = total.args[0] if parts is None else lam(parts.variable, parts.body)
    if not is_finite_sum(total) or terms(best).op != "exp":
        return None
    exponents = lam(best, terms(best).args[0])
    if parts is None:
        return whole_law("log_sum_exp", context, f=exponents, a=total.args[1], b=total.args[2], j=best)
    return whole_law("log_sum_exp_over", context, S=set_of(parts.variable, parts.condition), f=exponents, j=best)
