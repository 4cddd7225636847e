"""Which provers run on a goal, and in what order.

The goal's connectives are taken apart first. What is left goes to the provers in up to three passes, one for each
effort, so that no costly method starts before every cheap one has failed. `catalogue` lists them.
"""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from stabproof.kernel.evaluation import evaluate
from stabproof.kernel.logic import discharge, generalize, tautology
from stabproof.kernel.theorem import Lemma, Rejected, Theorem
from stabproof.provers.catalogue import COMMON, SUBJECTS, SURE, Prover, Subject, find_existence, find_value
from stabproof.provers.context import Context, Effort, Engine, OutOfTime
from stabproof.provers.instances import grants_finiteness, sampled
from stabproof.provers.methods import Method
from stabproof.provers.numerics.probe import looks_false
from stabproof.provers.sealed import GRANTED
from stabproof.provers.tactics import TRUTH
from stabproof.terms.build import FALSE, TRUE
from stabproof.terms.sorts import INT, Sort, SortError
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

DEEPEST = 40


def new_context(
    facts: Iterable[Theorem] = (), seconds: float = 10, library: Mapping[str, Lemma] | None = None
) -> Context:
    """The start of a search."""
    return Context(
        Engine(solve, _looks_false, find_value, find_existence), facts, seconds, {} if library is None else library
    )


def _looks_false(goal: Term, context: Context) -> bool:
    facts = sampled(goal, context)
    return facts is not None and looks_false(goal, facts)


def solve(goal: Term, context: Context) -> Theorem | None:
    """A theorem whose conclusion is the goal. Answers are kept, and a goal that leads back to itself fails."""
    if goal == TRUE:
        return TRUTH
    ancestor: Context | None = context
    while ancestor is not None:
        if (found := _solved(ancestor).get(goal)) is not None:
            return found
        ancestor = ancestor.parent
    if context.depth > DEEPEST:
        return None
    found = introduce(goal, context, _by_parts)
    if found is not None:
        _solved(context)[goal] = found
    return found


def _solved(context: Context) -> dict[Term, Theorem]:
    return context.kept("solved", lambda: {fact.conclusion: fact for fact in context.facts})


def introduce(goal: Term, context: Context, then: Callable[[Term, Context], Theorem | None]) -> Theorem | None:
    """Fix the goal's quantified variables and assume its premises, and leave the rest to `then`."""
    if goal.op not in ("forall", "implies"):
        return then(goal, context)
    if (known := _known(goal, context)) is not None:
        return known
    if goal.op == "forall":
        if not goal.free and _is_discrete(goal.args[0].data) and (evaluated := _at_each_point(goal)) is not None:
            return evaluated
        variable, body = context.opened(goal.args[0])
        proof = introduce(body, context, then)
        return None if proof is None else generalize(proof, variable)
    proof = introduce(goal.args[1], context.assuming(goal.args[0]), then)
    return None if proof is None else discharge(proof, goal.args[0])


def _is_discrete(sort: Sort) -> bool:
    return sort == INT or bool(sort.weights)


def _at_each_point(goal: Term) -> Theorem | None:
    """No axiom lists the points of a finite space, so only evaluation can go through them."""
    try:
        return evaluate(goal, 0, 64, 2_000)
    except Rejected:
        return None


def _by_parts(goal: Term, context: Context) -> Theorem | None:
    if goal.op != "and":
        return _solved(context).get(goal) or _known(goal, context) or _by_provers(goal, context)
    # A part that took some effort is a fact for the later ones, also when an earlier pass has left its proof at hand.
    hard: set[Term] = context.shared("hard parts", set)
    proofs = []
    for part in goal.args:
        proof = solve(part, context.changed(effort=Effort.QUICK))
        if proof is None and context.effort > Effort.QUICK:
            hard.add(part)
            proof = solve(part, context)
        if proof is None:
            return None
        if part in hard:
            context = context.knowing(proof)
        proofs.append(proof)
    return tautology(goal, *proofs)


def _known(goal: Term, context: Context) -> Theorem | None:
    proof = context.stated(goal)
    if proof is not None:
        context.notes.methods.setdefault(proof, Method.ALGEBRA)
    return proof


def _by_provers(goal: Term, context: Context) -> Theorem | None:
    own = operations(goal)
    present = own | context.kept("operations", lambda: _operations(context))
    # For each prover and effort, the time that it had when it last failed here, and the provers that were off.
    failed: dict[tuple[Prover, Effort], tuple[float, frozenset[object]]] = context.kept(("failed", goal), dict)
    running: set[Term] = context.kept("running", set)
    if goal in running:
        return None
    running.add(goal)
    finished = False
    try:
        for effort in Effort:
            if effort > context.effort:
                break
            wanted = present if effort == Effort.FULL else present - COMMON
            with context.clock.paused():
                provers = _pass(tuple(each for each, ops in SUBJECTS.items() if ops is None or ops & wanted), effort)
            for prover in provers:
                if prover.on is not None and prover.on.isdisjoint(own):
                    continue
                had, off = failed.get((prover, effort), (0.0, frozenset()))
                if prover.method in context.excluded or (2 * had > context.remaining and off <= context.excluded):
                    continue
                if prover.rank > SURE and goal != FALSE and context.changed(effort=effort).hopeless(goal):
                    break
                proof, in_time = _run(prover, goal, context.changed(effort=effort))
                if proof is not None:
                    return proof
                failed[prover, effort] = (float("inf") if in_time else context.remaining, context.excluded)
        finished = all(had == float("inf") for (_, effort), (had, _) in failed.items() if effort == context.effort)
    finally:
        running.discard(goal)
        if context.depth <= 1 and context.effort > Effort.QUICK:
            context.notes.stuck, context.notes.cut_short = goal, not finished
    return None


def _operations(context: Context) -> frozenset[str]:
    return operations(*context.formulas) | ({GRANTED} if any(map(grants_finiteness, context.facts)) else set())


def _run(prover: Prover, goal: Term, context: Context) -> tuple[Theorem | None, bool]:
    """The prover's answer, and whether it and all its subgoals ended within their time."""
    context.check_time()
    had, interruptions = context.remaining, context.clock.interruptions
    try:
        proof = prover.attempt(goal, context.within(had * (1 if prover.effort == Effort.QUICK else prover.share)))
    except OutOfTime:
        context.clock.interruptions += 1
        return None, False
    except (Rejected, RecursionError, SortError):
        proof = None
    except Exception as error:
        # One prover's fault must not keep the others from the goal. The tests set this variable.
        if os.environ.get("STABPROOF_DEBUG"):
            raise
        where = traceback.extract_tb(error.__traceback__)[-1]
        context.notes.crashes.append(f"{prover.method}: {type(error).__name__} in {where.name}")
        return None, True
    finally:
        if context.effort > Effort.QUICK and context.depth <= 1:
            context.notes.tried[prover.method] = context.notes.tried.get(prover.method, 0) + had - context.remaining
    if proof is None or proof.conclusion != goal:
        return None, interruptions == context.clock.interruptions
    context.notes.methods.setdefault(proof, prover.method)
    return proof, True


@cache
def _pass(subjects: tuple[Subject, ...], effort: Effort) -> list[Prover]:
    """The provers of one pass. A routine method may run again in the last, where its subgoals may be hard."""
    chosen = [
        prover
        for subject in subjects
        for prover in _provers_of(subject)
        if prover.effort == effort or (prover.again and effort == Effort.FULL)
    ]
    return sorted(chosen, key=lambda prover: prover.rank)


@cache
def _provers_of(subject: Subject) -> list[Prover]:
    return subject()
