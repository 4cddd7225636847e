"""Means that independence simplifies: a product of independent factors, and what is independent of the given."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from stabproof.kernel.algebra import polynomial
from stabproof.kernel.logic import discharge, extensionality, generalize, instantiate, tautology, unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import monomial_term
from stabproof.provers.conditioning import knowledge
from stabproof.provers.conditioning.means import Conditional, Mean, chained
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import instances, plain_facts
from stabproof.provers.lemmas.laws import law
from stabproof.provers.steps import generalized, required
from stabproof.provers.tactics import (
    across,
    applied,
    assume,
    by_algebra,
    carry,
    left,
    parts_of,
    reflexive,
    restate,
    right,
)
from stabproof.terms.build import eq, forall, implies, inner, is_call
from stabproof.terms.sorts import INT, OMEGA
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term, lam
from stabproof.terms.vocabulary import INDEPENDENT, PR
from stabproof.vocabulary.probability import MEASURABLE, MUTUALLY_INDEPENDENT


def by_independent_parts(goal: Term, context: Context) -> Theorem | None:
    """Functions of independent elements are independent, and events about them have the product of their chances."""
    if is_call(goal, INDEPENDENT):
        meaning = unfold(goal)
        ours, rest = context.opened(right(meaning).args[0])
        theirs, product = context.opened(rest.args[0], ours)
        found = by_independent_parts(product, context)
        return found and across(meaning, generalized(found, ours, theirs))
    if goal.op != "eq" or not is_call(goal.args[0], PR) or goal.args[1].op != "mul":
        return None
    chances = goal.args[1].args
    if len(chances) != 2 or not all(is_call(each, PR) for each in chances):
        return None
    events = [each.args[0] for each in chances]
    for fact in _independences(goal, context):
        for pair in (events, events[::-1]):
            if all(map(partial(knowledge.is_function, context=context), pair, fact.conclusion.args)):
                return restate(_product(goal.args[0], pair, fact, context), goal)
    return None


def _product(joint: Term, events: list[Term], fact: Theorem, context: Context) -> Theorem:
    point = context.fresh("ω", OMEGA, joint, fact.conclusion, *events)
    (A, ours), (B, theirs) = (_as_set(*each, point, context) for each in zip(events, fact.conclusion.args, strict=True))
    law = instantiate(across(unfold(fact.conclusion), fact), A, B)
    together = tautology(eq(left(law).args[0](point), joint.args[0](point)), ours, theirs)
    same = [extensionality(generalize(each, point)) for each in (together, ours, theirs)]
    both, first, second = (PR(right(each)) for each in same)
    return carry(law, eq(both, first * second), *same)


def _as_set(event: Term, element: Term, point: Term, context: Context) -> tuple[Term, Theorem]:
    """The values of the element at which the event is sure, and that the event is the element's lying among them."""
    other = context.fresh("ω", OMEGA, event, element, point)
    value = context.fresh("x", element(point).sort, event, element)
    values = lam(value, forall(other, implies(eq(element(other), value), event(other))))
    inside, agree = values(element(point)), eq(element(other), element(point))
    measurable = required(knowledge.by_measurability(MEASURABLE(event, element), context))
    same = instantiate(across(unfold(measurable.conclusion), measurable), other, point)
    forth = generalize(tautology(implies(agree, event(other)), same, assume(event(point))), other)
    back = applied(instantiate(assume(inside), point), reflexive(element(point)))
    return values, tautology(eq(inside, event(point)), discharge(forth, event(point)), discharge(back, inside))


def by_independence(mean: Mean, unit: Term) -> Theorem | None:
    context, point = mean.context, mean.outcomes.point

    def is_function(term: Term, of: Term) -> bool:
        return knowledge.is_function(lam(point, term), of, context)

    for fact in _both_ways(unit, context):
        (monomial,) = polynomial(unit)
        X, Y = fact.conclusion.args
        if isinstance(mean, Conditional):
            if is_function(unit, X) and is_function(mean.given(point), Y):
                found = law("conditional_independent", context, fact, W=lam(point, unit), X=X, Y=Y, Z=mean.given)
                return mean.outcomes.holding(found)
            continue
        ours = tuple(item for item in monomial if is_function(item[0].term, X))
        theirs = tuple(item for item in monomial if item not in ours)
        if ours and theirs and is_function(monomial_term(theirs), Y):
            a, b = monomial_term(ours), monomial_term(theirs)
            found = law("independent_product", context, fact, V=lam(point, a), W=lam(point, b), X=X, Y=Y)
            return chained(mean.same(by_algebra(unit, a * b)), found)
        if unit.op == "inner" and not ours and all(point in arg.free for arg in unit.args):
            for u, v in (unit.args, unit.args[::-1]):
                if is_function(u, X) and is_function(v, Y):
                    U, V = map(mean.outcomes.function, (u, v))
                    found = law("independent_inner", context, fact, U=U, V=V, X=X, Y=Y)
                    return chained(mean.same(by_algebra(unit, inner(u, v))), found)
    return None


def _independences(about: Term, context: Context) -> Iterator[Theorem]:
    """Each fact `independent(X, Y)`. A member of an independent family is independent of those before it."""
    for fact in (each for each in context.facts if is_call(each.conclusion, MUTUALLY_INDEPENDENT)):
        each_new = across(unfold(fact.conclusion), fact)
        members = (part for part in subterms(about, under_binders=False) if part.op == "apply")
        for index in dict.fromkeys(part.args[1] for part in members if part.args[1].sort == INT):
            yield from filter(None, [context.discharged(instantiate(each_new, index), Effort.QUICK)])
    if INDEPENDENT.name in operations(*context.formulas):
        for fact in (*plain_facts(context), *instances([about], context.changed(effort=Effort.STANDARD))):
            yield from (part for part in parts_of(fact) if is_call(part.conclusion, INDEPENDENT))


def _both_ways(about: Term, context: Context) -> Iterator[Theorem]:
    # The laws' own proofs are checked without them.
    for fact in _independences(about, context) if "independent_product" in context.library else ():
        yield fact
        yield law("independence_symmetric", context, fact, X=left(fact), Y=right(fact))
