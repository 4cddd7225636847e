"""Deciding one claim: cheap proofs, then a quick look for a witness, then costly proofs, then a long look."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.contradiction import by_denial, by_instances
from stabproof.provers.numerics.witnesses import plausible, refute, satisfy
from stabproof.provers.strategy import introduce
from stabproof.provers.tactics import assume
from stabproof.provers.task import Attempt, Task
from stabproof.terms.build import FALSE
from stabproof.terms.printing import to_text
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

NO_POINT = "no point was found at which the hypotheses hold"


def decide(task: Task) -> Attempt:
    context = Context(map(assume, task.claim.facts), task.seconds, task.library)
    reasons: list[str] = []
    prove, look = partial(_prove, task), partial(_look, task)
    # Each stage, and the share of the remaining time that it may take.
    stages: list[tuple[Callable[[Context], Attempt | None], float]]
    if not task.prove:
        stages = [(partial(look, False), 0.5), (partial(look, True), 1)]
    elif task.citations:
        stages = [(partial(_cite, task, reasons), 0.85), (partial(look, False), 0.5), (partial(look, True), 1)]
    else:
        stages = [
            (partial(prove, Effort.QUICK), 0.5),
            (partial(look, False), 0.15),
            (partial(prove, Effort.STANDARD), 0.4),
            (partial(look, True), 0.02),
            (partial(_deny, task), 0.3),
            (partial(prove, Effort.FULL), 0.8 if task.refute else 1),
            (partial(look, True), 1),
            (partial(prove, Effort.FULL), 1),
        ]
        if task.doubted:
            stages.insert(2, (partial(look, True), 0.6))
        elif "forall" in operations(*task.claim.facts):  # making up functions costs more than most routine proofs
            stages.insert(1, (partial(prove, Effort.STANDARD), min(0.1, 0.5 / task.seconds)))
    for stage, share in stages:
        try:
            attempt = context.limited(share * context.remaining, stage)
        except Rejected as refusal:
            reasons.append(str(refusal))
        else:
            if attempt is not None and attempt.witness is not None:
                return replace(attempt, blocked=reasons[0] if reasons else "")
            if attempt is not None:
                return _with_cases(task, attempt, context)
    seems = plausible(task.claim, context) if task.refute else None
    return Attempt(blocked=reasons[0] if reasons else _blocked(task, context), plausible=seems)


def _prove(task: Task, effort: Effort, context: Context) -> Attempt | None:
    return _proved(context.prove(task.claim.target, effort), context)


def _cite(task: Task, reasons: list[str], context: Context) -> Attempt | None:
    from stabproof.provers.citing import NotApplied, prove_citing

    try:
        return _proved(introduce(task.claim.target, context, partial(prove_citing, citations=task.citations)), context)
    except NotApplied as reason:
        reasons.append(str(reason))
        return None


def _proved(theorem: Theorem | None, context: Context) -> Attempt | None:
    return None if theorem is None else Attempt(theorem, method=_method(theorem, context))


def _look(task: Task, thorough: bool, context: Context) -> Attempt | None:
    found = refute(task.claim, context, thorough) if task.refute else None
    return None if found is None else Attempt(found[1], found[0], method="counterexample")


def _deny(task: Task, context: Context) -> Attempt | None:
    """Where the search met no point that satisfies the hypotheses, there may be none."""
    if not task.satisfy or not task.refute or plausible(task.claim, context) is not None:
        return None
    return _proved(by_denial(context), context)


def _with_cases(task: Task, attempt: Attempt, context: Context) -> Attempt:
    """A proved claim may be true for want of cases."""
    if not task.satisfy or not task.claim.facts or (attempt.theorem and attempt.theorem.conclusion == FALSE):
        return attempt
    # A proof that came at the last moment still gets this check.
    context = context.changed(deadline=context.deadline + 0.1 * task.seconds)
    if context.limited(0.15, partial(satisfy, task.claim)) is not None:
        return attempt
    contradiction = context.limited(0.2, by_instances) or context.prove_within(0.5, FALSE)
    contradiction = contradiction or context.limited(0.5, by_denial)
    if contradiction is not None:
        return Attempt(contradiction, method=_method(contradiction, context))
    return Attempt(attempt.theorem, method=attempt.method, warnings=(NO_POINT,))


def _method(theorem: Theorem, context: Context) -> str:
    """The name of the prover nearest the conclusion, looking at a claim's relation before its definedness."""
    pending, seen = [theorem], set()
    while pending:
        current = pending.pop()
        if current in context.notes.methods:
            return context.notes.methods[current]
        if current not in seen:
            seen.add(current)
            premises = [item for item in current.inputs if isinstance(item, Theorem)]
            pending += premises
    return "hypothesis"


def _blocked(task: Task, context: Context) -> str:
    notes = context.notes
    stuck: Term = task.claim.conclusion if notes.stuck is None else notes.stuck
    subject = "it" if stuck == task.claim.conclusion else to_text(stuck)
    cause = "the time ran out before a proof of" if notes.cut_short or notes.stuck is None else "no method proves"
    faults = f"; internal error in {notes.crashes[0]}" if notes.crashes else ""
    tried = ", ".join(sorted(notes.tried, key=notes.tried.__getitem__))
    return f"{cause} {subject} (tried: {tried or 'algebra'}){faults}"
