"""Proving a step at the place where its sides differ, from the facts that speak of that place.

A paper's step is long, comes with a condition for every quotient and expectation in it, and changes one small part.
So its shared parts are taken away first. Only then do the provers get their time, on a short goal with few facts.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from stabproof.kernel.logic import congruence
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.naming import by_naming
from stabproof.provers.following.parts import atoms, for_models, is_among, names_of, subject_of
from stabproof.provers.following.summing import by_any_method
from stabproof.provers.instances import instances
from stabproof.provers.numerics.finite import probe
from stabproof.provers.order.rules import Comparison, by_rule
from stabproof.provers.steps import required
from stabproof.provers.tactics import parts_of
from stabproof.terms.build import eq
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, EXT, OMEGA, SortError
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

_INWARDS = 0.85  # the share of the time for a goal's parts. The rest is for the goal as a whole.
_NAMED = 0.7
_DEPTH, _MOST_INSTANCES = 2, 12
_COSTLY = frozenset(("integ", "sum", "sup", "inf", "integral", "prod"))
_POLYNOMIAL = frozenset("var num add mul neg div le lt eq".split())


def by_narrowing(goal: Term, target: Term, context: Context) -> Theorem | None:
    """The target is the goal with the conditions for its sides to have values."""
    if goal.op not in RELATIONS or goal.args[0].sort == BOOL:
        return context.prove(target)
    try:
        proof = _narrowly(goal, context, is_whole=True)
    except Rejected:
        return None
    return context.knowing(proof).changed(deadline=context.deadline + 0.1).prove(target)


def _narrowly(goal: Term, context: Context, is_whole: bool = False) -> Theorem:
    """Raises `Rejected` if no proof is found."""
    context.check_time()
    if (proof := context.stated(goal)) is not None:
        return proof
    narrow = _about(goal, context)
    with context.clock.paused():
        if not is_whole and probe(for_models(narrow.formulas), goal) == "fails":
            raise Rejected("this part does not hold by itself")
    if goal.args[0].sort != BOOL and not operations(goal) <= _POLYNOMIAL:
        if (proof := context.limited(_INWARDS * context.remaining, lambda inner: _by_parts(goal, inner))) is not None:
            return proof
    narrow = _at_its_terms(goal, narrow)
    with suppress(Rejected):
        if (proof := narrow.limited(_NAMED * narrow.remaining, partial(by_naming, goal))) is not None:
            return proof
    return required(by_any_method(goal, narrow))


def _by_parts(goal: Term, context: Context) -> Theorem | None:
    left, right = goal.args
    try:
        if goal.op == "eq" and left.sort == EXT and (left.op, len(left.args)) == (right.op, len(right.args)):
            if left.op in (
                "mul",
                "div",
                "add",
            ):  # what may be infinite doesn't cancel, but equal parts give equal wholes
                pairs = (pair for pair in zip(left.args, right.args, strict=True) if pair[0] != pair[1])
                return congruence(left, right, *(_narrowly(eq(*pair), context) for pair in pairs))
        return by_rule(Comparison(goal.op, left, right, context, _narrowly))
    except (Rejected, SortError):
        return None


def _at_its_terms(goal: Term, context: Context) -> Context:
    """With each chosen premise for all t replaced by its instances, unless a binder leaves no instance to take."""
    general = [fact for fact in context.focus if fact.conclusion.op == "forall"]
    plain = [fact.conclusion for fact in context.focus if fact not in general]
    if not general:
        return context
    found: dict[Theorem, None] = {}
    for _ in range(_DEPTH):
        at_hand = [goal, *plain, *(each.conclusion for each in found)]
        found |= dict.fromkeys(instances(at_hand, context.only(general).changed(effort=Effort.QUICK)))
    found = dict.fromkeys(context.discharged(each, Effort.STANDARD) or each for each in list(found)[:_MOST_INSTANCES])
    bound = {name for term in (goal, *plain, *(each.conclusion for each in found)) for name in _under_binders(term)}
    used = frozenset[Term]().union(*(each.hypotheses for each in found))
    done = [fact for fact in general if fact.hypotheses <= used and subject_of(fact.conclusion) not in bound]
    done = [fact for fact in done if subject_of(fact.conclusion) is not None or not bound & fact.conclusion.free]
    narrow = context.only(fact for fact in context.facts if fact not in done).knowing(*found)
    parts = {part.conclusion for each in found for part in parts_of(each)}
    return narrow.changed(focus=(*narrow.focus, *(fact for fact in narrow.facts if fact.conclusion in parts)))


def _under_binders(term: Term) -> set[Term]:
    """The functions that are applied to a bound variable."""
    own = set(term.args[0].free) if term.op == "apply" and any(sort != OMEGA for _, sort in term.loose) else set()
    return own.union(*map(_under_binders, term.args))


def _about(goal: Term, context: Context) -> Context:
    """Without the facts on terms that neither the goal nor a chosen premise holds."""
    chosen = [goal, *(fact.conclusion for fact in context.focus)]
    at_hand = frozenset[Term]().union(*map(atoms, chosen))
    names = frozenset[Term]().union(*map(names_of, chosen))
    averages = not operations(*chosen).isdisjoint(("integ", "Pr"))
    is_tail = "Pr" in operations(goal)  # which rests on means that it does not show

    def bears(formula: Term) -> bool:
        if not formula.free:
            return averages or "integ" not in operations(formula)
        if formula.op == "call" or is_tail:
            return not names.isdisjoint(formula.free)
        return all(is_among(atom, at_hand) or atom.op not in _COSTLY for atom in atoms(formula)) and (
            not names.isdisjoint(formula.free) or not atoms(formula)
        )

    return context.only(fact for fact in context.facts if fact in context.focus or bears(fact.conclusion))
