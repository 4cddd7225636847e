"""Deciding one claim: cheap proofs, then a quick look for a witness, then costly proofs, then a long look."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.catalogue import Shares
from stabproof.provers.context import Context, Effort, Notes
from stabproof.provers.contradiction import by_denial, by_instances
from stabproof.provers.numerics.witnesses import plausible, refute, satisfy
from stabproof.provers.strategy import introduce, new_context
from stabproof.provers.tactics import assume
from stabproof.provers.task import Attempt, Task
from stabproof.terms.build import FALSE
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

NO_POINT = "no point was found at which the hypotheses hold"
_CERTIFYING_SECONDS = 0.25


_Stage = tuple[Callable[[Context], Attempt | None], float]  # a search, and its share of the remaining time


def decide(task: Task) -> Attempt:
    context = new_context(map(assume, task.claim.facts), task.seconds, task.library).changed(methods=task.methods)
    refusals: list[str] = []
    for stage, share in _stages(task):
        try:
            attempt = context.limited(share * context.remaining, stage)
        except Rejected as refusal:
            refusals.append(str(refusal))
        else:
            if attempt is not None and attempt.witness is not None:
                return replace(attempt, blocked=_first_reason(refusals, context))
            if attempt is not None:
                attempt = _with_cases(task, _certified(attempt, context), context)
                return replace(attempt, warnings=(*attempt.warnings, *_idle_citations(context)))
    seems = plausible(task.claim, context) if task.refute else None
    blocked = _first_reason(refusals, context) or _blocked(task, context)
    if task.prove and task.refute:
        from stabproof.provers.advice import advice

        blocked = "\n".join([blocked, *advice(task, context)])
    return Attempt(blocked=blocked, plausible=seems)


def _stages(task: Task) -> list[_Stage]:
    prove, glance, look = partial(_prove, task), partial(_look, task, False), partial(_look, task, True)
    if not task.prove:
        return [(glance, Shares.ONLY_LOOK), (look, 1)]
    if task.citations:
        return [
            (partial(_cite, task), Shares.CITED),
            (glance, Shares.ONLY_LOOK),
            (partial(_cite_others, task), Shares.FULL_PROOF),
            (look, 1),
        ]
    stages: list[_Stage] = [
        (partial(prove, Effort.QUICK), Shares.QUICK_PROOF),
        (glance, Shares.QUICK_LOOK),
        (partial(prove, Effort.STANDARD), Shares.ROUTINE_PROOF),
        (look, Shares.SECOND_LOOK),
        (partial(_deny, task), Shares.DENIAL),
        (partial(prove, Effort.FULL), Shares.FULL_PROOF if task.refute else 1),
        (look, 1),
        (partial(prove, Effort.FULL), 1),
    ]
    if task.doubted:
        stages.insert(2, (look, Shares.DOUBTING_LOOK))
    elif task.refute and "forall" in operations(*task.claim.facts):
        stages.insert(1, (partial(prove, Effort.STANDARD), Shares.EARLY_PROOF))
    return stages


def _prove(task: Task, effort: Effort, context: Context) -> Attempt | None:
    return _proved(context.prove(task.claim.target, effort), context)


def _cite(task: Task, context: Context) -> Attempt | None:
    """A proof by the citations that have not been found idle. One that gives nothing is noted as such."""
    from stabproof.provers.citing import NotApplied, prove_citing

    citations = [citation for citation in task.citations if citation.name not in context.notes.idle]
    try:
        return _proved(introduce(task.claim.target, context, partial(prove_citing, citations=citations)), context)
    except NotApplied as refusal:
        context.notes.idle[refusal.citation.name] = str(refusal)
        return None


def _cite_others(task: Task, context: Context) -> Attempt | None:
    """A true step stays proved when a citation gives nothing, as happens to stored proofs as the provers change."""
    dropped = 0
    while dropped < len(context.notes.idle):
        dropped = len(context.notes.idle)
        if (attempt := _cite(task, context)) is not None:
            return attempt
    return None


def _idle_citations(context: Context) -> list[str]:
    return [
        f"{reason}; the step holds without it" if reason else f"the step holds without `{name}`"
        for name, reason in context.notes.idle.items()
    ]


def _first_reason(refusals: list[str], context: Context) -> str:
    return next(filter(None, (*context.notes.idle.values(), *refusals)), "")


def _proved(theorem: Theorem | None, context: Context) -> Attempt | None:
    return None if theorem is None else Attempt(theorem, method=method_of(theorem, context))


def _look(task: Task, thorough: bool, context: Context) -> Attempt | None:
    # The goals that confirm a witness are not the claim's, so they get notes of their own.
    aside = context.changed(notes=Notes(crashes=context.notes.crashes))
    found = refute(task.claim, aside, thorough) if task.refute else None
    return None if found is None else Attempt(found[1], found[0], method="counterexample")


def _deny(task: Task, context: Context) -> Attempt | None:
    """Where the search met no point that satisfies the hypotheses, there may be none."""
    if not task.satisfy or not task.refute or plausible(task.claim, context) is not None:
        return None
    return _proved(by_denial(context), context)


def _certified(attempt: Attempt, context: Context) -> Attempt:
    """With exact certificates in the place of z3's answers, if all of those have one."""
    if attempt.theorem is None or not attempt.theorem.uses_z3:
        return attempt
    from stabproof.provers.squares.replacing import without_z3

    with suppress(Rejected):
        exact = context.limited(_CERTIFYING_SECONDS, partial(without_z3, attempt.theorem))
        return replace(attempt, theorem=exact or attempt.theorem)
    return attempt


def _with_cases(task: Task, attempt: Attempt, context: Context) -> Attempt:
    """A proved claim may be true for want of cases."""
    if not task.satisfy or not task.claim.facts or (attempt.theorem and attempt.theorem.conclusion == FALSE):
        return attempt
    # A proof that came at the last moment still gets this check.
    spare = 0.1 * task.seconds
    context = context.changed(deadline=context.deadline + spare)
    if context.limited(0.15, partial(satisfy, task.claim)) is not None:
        return attempt
    contradiction = context.limited(0.2, by_instances) or context.prove_within(0.5, FALSE)
    contradiction = contradiction or context.limited(max(0.5, spare), by_denial)
    if contradiction is not None:
        return Attempt(contradiction, method=method_of(contradiction, context))
    return Attempt(attempt.theorem, method=attempt.method, warnings=(NO_POINT,))


def method_of(theorem: Theorem, context: Context) -> str:
    """The name of the prover nearest the conclusion, looking at a claim's relation before its definedness."""
    pending, seen = [theorem], set()
    while pending:
        current = pending.pop()
        if current in context.notes.methods:
            return str(context.notes.methods[current])
        if current not in seen:
            seen.add(current)
            premises = [item for item in current.inputs if isinstance(item, Theorem)]
            pending += premises
    return "hypothesis"


def _blocked(task: Task, context: Context) -> str:
    from stabproof.provers.advice import in_words

    notes = context.notes
    stuck: Term = task.claim.conclusion if notes.stuck is None else notes.stuck
    subject = "it" if stuck == task.claim.conclusion else in_words(stuck, task.claim.conclusion)
    cause = "the time ran out before a proof of" if notes.cut_short or notes.stuck is None else "no method proves"
    faults = f"; internal error in {notes.crashes[0]}" if notes.crashes else ""
    tried = ", ".join(sorted(notes.tried, key=notes.tried.__getitem__))
    return f"{cause} {subject} (tried: {tried or 'algebra'}){faults}"
