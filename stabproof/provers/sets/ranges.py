"""Sums over finite sets, as sums of indicators over one range. The provers for sums do the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from stabproof.kernel.logic import cite
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.sums.rewriting import rewritten_within
from stabproof.provers.context import Context, Effort
from stabproof.provers.lemmas.laws import law
from stabproof.provers.methods import Method
from stabproof.provers.steps import first, is_finite_sum, required
from stabproof.provers.tactics import across, applied, left, restate, right, specialize
from stabproof.terms.build import absolute, all_of, conjuncts, eq, forall, implies, is_call, total
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term, lam
from stabproof.vocabulary.sets import FINITE_SET, RADIUS, over_set, set_of

Range = tuple[Term, Term]


def by_finite_range(goal: Term, context: Context) -> Theorem | None:
    """A set is finite if some range at hand holds it."""
    if not is_call(goal, FINITE_SET):
        return None
    context = with_radii(context)
    for low, high in _ranges([goal], context):
        if (inside := _within(goal.args[0], low, high, context)) is not None:
            return restate(law("finite_within", context, inside, S=goal.args[0], a=low, b=high), goal)
    return None


def by_differing_ranges(goal: Term, context: Context) -> Theorem | None:
    """Sums over one set are better compared as they stand, first."""
    limits = {part.args[1:] for part in _nodes(goal) if part.op == "sum"}
    return by_common_range(goal, context) if len(limits) > 1 else None


def _nodes(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args:
        yield from _nodes(arg)


def by_common_range(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in RELATIONS or context.uses(Method.SETS):
        return None
    context = with_radii(context)
    ranges = _ranges([goal], context)

    def widened(term: Term, inner: Context) -> Theorem | None:
        return first([partial(_over_range, term, *span) for span in ranges], inner) if over_set(term) else None

    change = rewritten_within(goal, context, widened)
    if right(change) == goal:
        return None
    facts = [
        across(rewritten_within(fact.conclusion, context, widened), fact)
        for fact in context.facts
        if fact.conclusion.op in RELATIONS
        and RADIUS.name in operations(fact.conclusion)
        and "sum" in operations(fact.conclusion)
    ]
    proof = context.knowing(*facts).having_used(Method.SETS, goal).prove(right(change))
    return None if proof is None else across(change, proof)


def with_radii(context: Context) -> Context:
    """With the bounds that its radius puts on each set that is known to be finite."""

    def bounds() -> list[Theorem]:
        finite = [fact for fact in context.facts if is_call(fact.conclusion, FINITE_SET)]
        lemma = context.library.get("within_radius")
        return [applied(specialize(cite(*lemma), {"S": left(fact)}), fact) for fact in finite] if lemma else []

    return context.knowing(*context.kept("radii", bounds))


def _ranges(terms: Sequence[Term], context: Context) -> list[Range]:
    """Those of ordinary sums, those that a set's condition states, and the radii of named sets: all together first."""
    parts = list(subterms(*terms))
    plain = [(part.args[1], part.args[2]) for part in parts if is_finite_sum(part) and over_set(part) is None]
    sets = [part.args[0] for part in parts if is_call(part, RADIUS) or is_call(part, FINITE_SET)]
    stated = [span for each in sets for span in _stated_ranges(each, context)]
    named = [fact.args[0] for fact in context.formulas if is_call(fact, FINITE_SET)]
    names = frozenset[Term]().union(*(term.free for term in terms))
    near = [RADIUS(each) for each in named if each.free & names] or [RADIUS(each) for each in named]
    reach = near[0] if len(near) == 1 else total(map(absolute, near))
    return list(dict.fromkeys([*plain, *stated, *([(-reach, reach)] if near else [])]))


def _stated_ranges(members: Term, context: Context) -> Iterator[Range]:
    k, condition = context.opened(members)
    orders = [part.args for part in conjuncts(condition) if part.op in ("le", "lt")]
    lows, highs = ([pair[side] for pair in orders if pair[1 - side] == k] for side in (0, 1))
    fixed = [[end for end in ends if end.sort == INT and k not in end.free] for ends in (lows, highs)]
    return zip(*fixed, strict=False)


def _within(members: Term, low: Term, high: Term, context: Context) -> Theorem | None:
    k, condition = context.opened(members, low, high)
    return context.prove(forall(k, implies(condition, all_of(low <= k, k <= high))), Effort.QUICK)


def _over_range(term: Term, low: Term, high: Term, context: Context) -> Theorem | None:
    k, condition, body = required(over_set(term))
    if term.op != "sum" or term.sort != REAL or (inside := _within(set_of(k, condition), low, high, context)) is None:
        return None
    equation = law("sum_within", context, inside, S=set_of(k, condition), f=lam(k, body), a=low, b=high)
    return restate(equation, eq(term, right(equation)))
