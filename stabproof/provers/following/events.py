"""An event that can't happen unless one of a range of others does: the union bound, and the step before it."""

from __future__ import annotations

from collections.abc import Callable

from stabproof.kernel.logic import discharge, generalize, instantiate, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law
from stabproof.provers.steps import is_finite_sum, need, required
from stabproof.provers.tactics import assume, instance
from stabproof.terms.build import all_of, conjuncts, forall, implies, is_call, negation
from stabproof.terms.sorts import INT, OMEGA
from stabproof.terms.tree import Term, lam, make
from stabproof.terms.vocabulary import PR

Compare = Callable[[Term, Context], Theorem | None]
_OPPOSITE = {"le": "lt", "lt": "le"}


def by_union(goal: Term, context: Context, compare: Compare) -> Theorem:
    """Raises `Rejected` unless the goal bounds a probability by a sum of some, or by that of a union."""
    if goal.op != "le" or not is_call(goal.args[0], PR) or goal.args[0].args[0].data != OMEGA:
        raise Rejected("the goal bounds no probability")
    (small, large), point = goal.args, context.fresh("ω", OMEGA, goal)
    event, k = small.args[0](point), context.fresh("k", INT, goal)
    if is_finite_sum(large) and is_call(chance := large.args[0](k), PR):
        part, (low, high) = chance.args[0](point), large.args[1:]
        nowhere = forall(k, implies(all_of(low <= k, k <= high), negation(part)))
        denial = discharge(_denied(event, assume(nowhere), k, context, compare), nowhere)
        values = {"A": lam(point, lam(k, part)), "B": small.args[0], "p": large.args[0], "a": low, "b": high}
        return law("union_bound", context, generalize(denial, point), **values)
    if not is_call(large, PR) or (union := large.args[0](point)).op != "exists" or union.args[0].data != INT:
        raise Rejected("the bound is no union")
    *limits, part = conjuncts(union.args[0](k))
    none = instantiate(tautology(_never(union, k), assume(negation(union)), _meaning(union)), k)
    nowhere_known = generalize(tautology(implies(all_of(*limits), negation(part)), none), k)
    denial = discharge(_denied(event, nowhere_known, k, context, compare), negation(union))
    follows = generalize(tautology(implies(event, union), denial), point)
    return law("probability_monotone", context, follows, A=small.args[0], B=large.args[0])


def _never(union: Term, k: Term) -> Term:
    return forall(k, make("not", union.args[0](k)))


def _meaning(union: Term) -> Theorem:
    return instance("logic.exists", A=union.args[0])


def _denied(event: Term, nowhere: Theorem, k: Term, context: Context, compare: Compare) -> Theorem:
    """That the event does not happen, given that no part does."""
    there = instantiate(nowhere, k)
    if there.conclusion.op != "implies":
        raise Rejected("the index has no range")
    within, absent = there.conclusion.args
    if event.op == "exists" and event.args[0].data == INT:
        body = event.args[0](k)
        known = context.knowing(there).assuming(body)
        at_k = discharge(need(known, negation(absent)), body), discharge(need(known, within), body)
        return tautology(negation(event), generalize(tautology(make("not", body), there, *at_k), k), _meaning(event))
    part = negation(absent)
    if event.op not in _OPPOSITE or part.op not in _OPPOSITE:
        raise Rejected("the events are no comparisons")
    each = need(context.only([there]).assuming(within), _opposite(part))
    everywhere = generalize(discharge(each, within), k)
    inner = context.knowing(everywhere)
    found = required(compare(_opposite(event), inner.changed(focus=(*inner.focus, everywhere))))
    return need(context.only([found]), negation(event))


def _opposite(comparison: Term) -> Term:
    return make(_OPPOSITE[comparison.op], *comparison.args[::-1])
