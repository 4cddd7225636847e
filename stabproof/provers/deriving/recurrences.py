"""Unrolling: a bound on the T-th term of a sequence, or on a sum, from a hypothesis about one step.

The hypothesis is solved for the next term. `unrolled` proposes bounds for that recurrence, and the first that an
induction proves is the answer. A sum is the sequence of its partial sums.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import sympy

from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.linear import line, numeral
from stabproof.provers.accumulation.sums.factorials import stepped
from stabproof.provers.accumulation.sums.induction import unfolded_once
from stabproof.provers.context import Context, Effort
from stabproof.provers.deriving.claims import related
from stabproof.provers.deriving.notation import View
from stabproof.provers.deriving.unrolled import Recurrence, bounds, indexed
from stabproof.provers.instances import Clause, clauses_of, plain_facts, relevant
from stabproof.provers.steps import (
    attempt,
    first,
    generalized,
    is_finite_sum,
    need,
    outermost,
    proves,
    required,
    scaled,
)
from stabproof.provers.tactics import across, assume, by_induction, replacing, restate, right, transitive
from stabproof.terms.build import TRUE, ZERO, conjuncts, exp, implies, log, real, sqrt
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import EXT, INT, REAL
from stabproof.terms.substitution import operations, replace, substitute, subterms, variables
from stabproof.terms.tree import Term, lam, make, num

_INVERSES: tuple[tuple[Callable[[Term], Term], Callable[[Term], Term]], ...] = (
    (lambda a: 1 / a, lambda a: 1 / a),
    (lambda a: a**2, sqrt),
    (sqrt, lambda a: a**2),
    (log, exp),
)


class Bound(NamedTuple):
    relation: str  # =, <= or >=
    value: Term
    theorem: Theorem


class NeedsStart(Exception):
    """The hypotheses don't put the index past the first step. The argument is the formula that would."""


def unroll(expression: Term, context: Context) -> Bound | None:
    """The sequence is the expression itself, or one sum or term in it, or a simple function of it."""
    if expression.sort == EXT:
        return _of_expectation(expression, context)
    parts = [part for part in outermost(expression, "sum", "apply", "norm") if part.sort == REAL]
    for part in dict.fromkeys([expression, *parts]):
        if (found := _unrolled(part, context)) is not None:
            return (
                found
                if part == expression
                else _carried(expression, replace(expression, {part: found.value}), found, context)
            )
    for function, inverse in _INVERSES:
        if (found := _unrolled(function(expression), context)) is not None:
            return _carried(expression, inverse(found.value), found, context)
    return None


def _unrolled(target: Term, context: Context) -> Bound | None:
    found = first(partial(_proved, *each, context) for each in _recurrences(target, context))
    return None if found is None else _weakened(found, target, context)


def _carried(expression: Term, value: Term, found: Bound, context: Context) -> Bound | None:
    """The expression's relation to the value, which follows from the bound that was found."""
    known = context.knowing(found.theorem)
    for relation in ("=",) if found.relation == "=" else ("<=", ">="):
        if (proof := known.prove_within(1, related(expression, relation, value))) is not None:
            return Bound(relation, value, proof)
    return None


def _of_expectation(expression: Term, context: Context) -> Bound | None:
    """Expectations that are proved finite are real numbers, and the hypotheses are restated for those."""

    def in_reals(term: Term) -> Term:
        return replace(term, {part: real(part) for part in outermost(term, "integ")})

    restated = []
    for clause in (each for fact in context.facts for each in clauses_of(fact)):
        if clause.conclusion.op in ("le", "eq") and outermost(clause.conclusion, "integ") and len(clause.variables) < 2:
            names = {each: context.fresh("#n", each.sort) for each in clause.variables}
            premise, conclusion = (substitute(each, names) for each in (clause.premise, clause.conclusion))
            inside = context.assuming(premise).knowing(instantiate(clause.theorem, *names.values()))
            if (proof := inside.prove_within(1, in_reals(conclusion))) is not None:
                restated.append(generalized(proof if premise == TRUE else discharge(proof, premise), *names.values()))
    numbers = [fact for fact in context.facts if "integ" not in operations(fact.conclusion)]
    if (
        in_reals(expression).sort == EXT
        or (found := _unrolled(in_reals(expression), context.only([*numbers, *restated]))) is None
    ):
        return None
    goal = related(expression, found.relation, found.value)
    return found._replace(theorem=proves(goal, context.knowing(found.theorem)))


def _recurrences(target: Term, context: Context) -> Iterator[tuple[Recurrence, Term, Term, Theorem]]:
    """Each with the sequence, the index at which it is wanted, and the hypothesis at the step from `t`."""
    t = context.fresh("#t", INT, target)
    if is_finite_sum(target):
        choices = [(lam(t, make("sum", *target.args[:2], t)), target.args[2])]
    elif outermost(target, "sum"):
        return
    else:
        indices = [part.args[1] for part in outermost(target, "apply") if part.args[1].sort == INT]
        choices = [
            (lam(t, substitute(target, {n: t})), n)
            for n in variables(*indices, *outermost(target, "integ"))
            if n.sort == INT
        ]
        choices += [
            (lam(t, replace(target, {part: part.args[0](t)})), part.args[1])
            for part in outermost(target, "apply")
            if part.args[1].sort == INT and not part.args[1].free
        ]
    clauses = [clause for fact in context.facts for clause in clauses_of(fact) if _is_step(clause)]
    for (sequence, end), clause, shift in product(choices, clauses, (0, 1, 2, -1)):
        instance = instantiate(clause.theorem, t + shift if shift else t)
        if (found := attempt(_read, sequence, t, instance, is_finite_sum(target), context)) is not None:
            yield found, sequence, end, instance


def _is_step(clause: Clause) -> bool:
    is_relation = clause.conclusion.op in RELATIONS and all(side.sort in (INT, REAL) for side in clause.conclusion.args)
    return is_relation and [each.sort for each in clause.variables] == [INT]


def _read(sequence: Term, t: Term, instance: Theorem, is_sum: bool, context: Context) -> Recurrence | None:
    formula = instance.conclusion
    premises, relation = (conjuncts(formula.args[0]), formula.args[1]) if formula.op == "implies" else ([], formula)
    starts = [start for premise in premises if (start := _least(premise, t)) is not None]
    y = context.fresh("#y", REAL, sequence, formula)
    if is_sum:
        summand, low, _ = sequence(t).args
        start, inside = indexed(low - 1), context.assuming(*premises)
        sign, value = _solved(relation, summand(t + 1), t, inside)
        return Recurrence(t, y, sign, y + value, start, ZERO)
    start = indexed(starts[0]) if starts else _first_index(sequence, context)
    inside = context.assuming(start <= t, *premises)
    sign, value = _solved(relation, sequence(t + 1), t, inside)
    view = View(inside, [t])
    atom, meaning = _in_terms_of(view, sequence(t), view.of(y), t)
    following = view.term(sympy.collect(sympy.expand_mul(view.of(value).subs(atom, meaning)), view.of(y), sympy.factor))
    heads = {part.args[0] for part in outermost(view.term(atom), "apply") if part.args[1].sort == INT}
    if y not in following.free or any(
        part.args[0] in heads and t in part.free for part in outermost(following, "apply")
    ):
        return None
    return Recurrence(t, y, sign, following, start, _known_bound(indexed(sequence(start)), sign, context))


def _least(premise: Term, t: Term) -> Term | None:
    shape = line(premise.args[1] - premise.args[0], t) if premise.op in ("le", "lt") else None
    return None if shape is None or numeral(shape[1]) != 1 else int(premise.op == "lt") - shape[0]


def _first_index(sequence: Term, context: Context) -> Term:
    """For a recurrence that holds at every integer: the first at which a hypothesis speaks of the sequence."""
    stated = set(subterms(*(fact.conclusion for fact in plain_facts(context))))
    return next((num(n) for n in range(3) if stated & set(outermost(sequence(n), "apply"))), ZERO)


def _in_terms_of(view: View, quantity: Term, name: sympy.Expr, t: Term | None) -> tuple[sympy.Expr, sympy.Expr]:
    """One part of the quantity that moves with t, and what it is if the quantity is called `name`."""
    expression = view.of(quantity)
    moving = [each for each, part in view.parts.items() if part.op != "var" and (t is None or t in part.free)]
    for summand in sympy.Add.make_args(sympy.expand_mul(expression)):
        _, core = summand.as_independent(*moving, as_Add=False)
        if core != 1 and not (rest := expression.subs(core, 0)).has(*core.free_symbols):
            return core, (name - rest) / sympy.factor(expression.subs(core, name).diff(name))
    raise Rejected("the quantity is linear in none of its parts")


def _solved(relation: Term, quantity: Term, t: Term | None, context: Context) -> tuple[str, Term]:
    """The relation as one between the quantity and a term that is free of it."""
    context = context.only(plain_facts(context))
    view, name = View(context, [] if t is None else [t]), sympy.Dummy(real=True)
    gap = view.of(relation.args[1] - relation.args[0]).subs(*_in_terms_of(view, quantity, name, t))
    slope = sympy.factor(gap.diff(name))
    if slope == 0 or slope.has(name):
        raise Rejected("the relation is not linear in the quantity")
    value = view.term(sympy.Add(*(-each / slope for each in sympy.Add.make_args(gap.subs(name, 0)))))
    if relation.op == "eq":
        return "=", value
    if context.prove(view.term(slope) < 0, Effort.STANDARD):
        return "<=", value
    need(context, view.term(slope) > 0)
    return ">=", value


def _known_bound(quantity: Term, relation: str, context: Context) -> Term:
    """What a hypothesis bounds it by in this direction, with no terms of sequences; or else the quantity itself."""
    for fact in relevant(related(quantity, relation, ZERO), context):
        if fact.conclusion.op in RELATIONS and all(side.sort in (INT, REAL) for side in fact.conclusion.args):
            found = attempt(_solved, fact.conclusion, quantity, None, context)
            if found is not None and found[0] in ("=", relation) and not outermost(found[1], "apply"):
                return found[1]
    return quantity


def _weakened(found: Bound, target: Term, context: Context) -> Bound:
    """With what the hypotheses say of the first and last terms that telescoping leaves."""
    view = View(context)
    for atom in sorted(view.of(found.value).free_symbols, key=str):
        part = view.parts[atom]
        if part.op == "sum" or not outermost(part, "apply"):
            continue
        for bound in dict.fromkeys([*(_known_bound(part, each, context) for each in ("=", "<=", ">=")), ZERO]):
            if bound == part or (bound == ZERO and part.op != "norm" and not context.quick(part >= 0)):
                continue
            if (value := attempt(view.term, view.of(found.value).subs(atom, view.of(bound)))) is None:
                continue
            if (
                step := context.prove_within(0.3, related(found.value, found.relation, value), Effort.STANDARD)
            ) is not None:
                goal = related(target, found.relation, value)
                found = Bound(found.relation, value, need(context.only([found.theorem, step]), goal))
                break
    return found


def _proved(recurrence: Recurrence, sequence: Term, end: Term, instance: Theorem, context: Context) -> Bound | None:
    late = None
    for start, bound in bounds(recurrence, end, context):
        if not context.prove(start <= end, Effort.STANDARD):
            late = start if late is None else late
            continue
        search = partial(attempt, _by_induction, recurrence._replace(start=start), sequence, bound, end, instance)
        if (proof := context.limited(context.remaining / 2, search)) is not None:
            value = indexed(bound(end))
            return Bound(recurrence.relation, value, restate(proof, related(sequence(end), recurrence.relation, value)))
    if late is not None:
        raise NeedsStart(end >= late)
    return None


def _by_induction(
    recurrence: Recurrence, sequence: Term, bound: Term, end: Term, instance: Theorem, context: Context
) -> Theorem:
    """On an index that runs up to the end, so that the hypotheses on the end stay in force."""
    t, start = recurrence.t, recurrence.start
    claim = related(sequence(t), recurrence.relation, bound(t))
    stepping = context.assuming(start <= t, t + 1 <= end)
    step = _step(recurrence, sequence, bound, required(stepping.discharged(instance)), stepping)
    before = instantiate(generalize(instance, t), start - 1)
    base = proves(substitute(claim, {t: start}), context.knowing(context.discharged(before) or before))
    formula = implies(t <= end, claim)
    hypothesis = modus_ponens(assume(formula), need(stepping, t <= end, Effort.QUICK))
    step = discharge(modus_ponens(discharge(step, claim), hypothesis), t + 1 <= end)
    at_end = instantiate(generalize(by_induction(t, formula, start, discharge(base, start <= end), step), t), end)
    return tautology(substitute(claim, {t: end}), at_end, need(context, start <= end), need(context, end <= end))


def _step(recurrence: Recurrence, sequence: Term, bound: Term, instance: Theorem, context: Context) -> Theorem:
    """The bound at t + 1, from that at t: through the recurrence at the term, and then at its bound."""
    t, relation, following = recurrence.t, recurrence.relation, lam(recurrence.y, recurrence.following)
    hypothesis = assume(related(sequence(t), relation, bound(t)))
    plain = context.only(plain_facts(context))  # the recurrence itself would only be unrolled further
    onward = related(following(bound(t)), relation, bound(t + 1))
    links = [
        _unfolding(related(sequence(t + 1), relation, following(sequence(t))), t, plain.knowing(instance)),
        _unfolding(onward, t, context if "exp" in operations(bound) else plain, may_fail=True),
    ]
    goal = related(sequence(t + 1), relation, bound(t + 1))
    shape = line(recurrence.following, recurrence.y)
    signed = plain.knowing(instance, hypothesis, *filter(None, [context.quick(sequence(t) >= 0)]))
    if links[1] is None or (
        shape is None
        and relation != "="
        and signed.hopeless(related(following(sequence(t)), relation, following(bound(t))))
    ):
        return required(_unfolding(goal, t, signed))
    if relation == "=":
        middle = replacing(following(sequence(t)), hypothesis)
    elif shape is None:
        middle = proves(related(following(sequence(t)), relation, following(bound(t))), signed)
    else:
        middle = scaled(hypothesis, plain.prove(shape[1] >= 0, Effort.STANDARD) or proves(shape[1] >= 0, context))
    return need(context.only([*map(required, links), middle]), goal)


def _unfolding(goal: Term, t: Term, context: Context, may_fail: bool = False) -> Theorem | None:
    """With the last term taken off each sum, and the last factor off each power."""
    change = unfolded_once(goal, t, context)
    change = transitive(change, stepped(right(change), context))
    proof = context.prove_within(context.remaining / 2, right(change))
    if proof is None and not may_fail:
        raise Rejected("the step was not proved")
    return None if proof is None else across(change, proof)
