"""The job that a worker does for one claim: replay its certificate from the cache, or decide it and review the answer.

The parent imports this module too, so the provers are imported only where they run.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from stabproof.checking.proofs.library import Library
from stabproof.kernel.theorem import Lemma, Rejected
from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.squares.identities import identity_of
from stabproof.provers.task import Attempt, Task
from stabproof.terms.claims import Witness
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import INT, REAL, SortError, is_number
from stabproof.terms.substitution import variables
from stabproof.terms.tree import Term
from stabproof.workers import worker_main
from stabproof.workers.cache import Entry, digest, fingerprint

if TYPE_CHECKING:
    from stabproof.provers.arguments import Use
    from stabproof.provers.numerics.review import Tightest


class Extras(NamedTuple):
    """What to work out beyond the verdict."""

    repair: bool = True
    tightest: bool = False
    review: bool = True  # mpmath's second opinion, and the sides at a witness


@dataclass(frozen=True)
class Answer:
    attempt: Attempt
    values: tuple[str, str] | None = None
    tightest: Tightest | None = None
    repair: str = ""
    repair_uses: tuple[str, ...] = ()  # the library's lemmas that the proof of the repair cites
    seconds: float = 0.0
    objection: str = ""  # where mpmath disagrees with the theorem
    culprit: str = ""  # if undefined: which term has no value, in words
    reviewed: bool = True  # whether mpmath has had its say
    identity: Term | None = None
    argument: tuple[Use, ...] = ()


def key_of(task: Task, extras: Extras) -> str:
    """Neither the budget nor the library is in the key: `_recall` compares those, and more leniently."""
    claim = task.claim
    return digest(
        fingerprint(),
        [[term.key for term in terms] for terms in (claim.hypotheses, claim.declared)],
        (claim.conclusion.key, claim.conclusion.hint, type(claim).__name__),
        [(c.name, c.statement.key, c.local, [(name, value.key) for name, value in c.values]) for c in task.citations],
        (
            task.methods,
            task.prove,
            task.refute,
            task.satisfy,
            extras,
            isinstance(task.library, Library) and task.library.whole,
        ),
    )


def answer(task: Task, extras: Extras, entry: Entry | None) -> Iterator[Answer]:
    """Each answer adds to the last, so a verdict survives a review that has to be killed."""
    if entry and (found := _recall(task, entry)):
        yield _with_identity(task, found)
        return
    from stabproof.provers.decide import decide

    worker_main.allow(task.seconds)
    started = time.process_time()
    attempt = decide(task)
    found = Answer(attempt)
    if attempt.theorem and extras.review:
        verdict = judge(task.claim, attempt.theorem, attempt.witness)
        yield replace(found, seconds=time.process_time() - started, reviewed=False)
        worker_main.allow(task.seconds)
        found = _reviewed(task, attempt, verdict, extras)
    found = replace(_with_identity(task, found), seconds=time.process_time() - started)
    if attempt.theorem and attempt.witness and extras.repair:
        yield found
        worker_main.allow(task.seconds)
        found = _repaired(task, attempt.witness, found)
    if entry:
        remember(task, found, entry)
    yield found


def argued(task: Task, extras: Extras, entry: Entry | None) -> Iterator[Answer]:
    """`answer`, and then what its proof rests on, for a report."""
    from stabproof.provers.arguments import argument_of

    for found in answer(task, extras, entry):
        yield found
    if found.attempt.theorem and not found.attempt.witness:
        worker_main.allow(task.seconds)
        yield replace(found, argument=argument_of(found.attempt.theorem, task.claim))


def _with_identity(task: Task, found: Answer) -> Answer:
    """It is read off the derivation, which stays in the worker."""
    theorem = found.attempt.theorem
    return replace(found, identity=identity_of(theorem, task.claim.conclusion) if theorem else None)


def _reviewed(task: Task, attempt: Attempt, verdict: Verdict, extras: Extras) -> Answer:
    from stabproof.provers.numerics import review

    objection, warnings = review.second_opinion(task.claim, verdict, attempt.witness)
    return Answer(
        replace(attempt, warnings=(*attempt.warnings, *warnings)),
        values=review.side_values(task.claim, attempt.witness, verdict == Verdict.REFUTED),
        tightest=review.tightest(task.claim) if verdict == Verdict.PROVED and extras.tightest else None,
        objection=objection,
        culprit=_culprit(task, attempt.witness) if attempt.witness and verdict == Verdict.UNDEFINED else "",
    )


def _culprit(task: Task, witness: Witness) -> str:
    """The innermost term that has no value, as far as mpmath can follow it."""
    from stabproof.provers.numerics.analysis import Inconclusive, NoValue
    from stabproof.provers.numerics.reference import Reference

    def has_no_value(term: Term) -> bool:
        try:
            Reference(40, witness.dimension, work=5000).value(witness.at(term))
        except (Inconclusive, NoValue, SortError, ArithmeticError) as error:
            return isinstance(error, NoValue)
        return False

    term = task.claim.conclusion
    while term.op != "ite" and (inner := [arg for arg in term.args if is_number(arg.sort) and has_no_value(arg)]):
        term = inner[0]
    return f"`{to_text(term)}` has no value{_integer_hint(term, witness)}" if is_number(term.sort) else ""


def _integer_hint(term: Term, witness: Witness) -> str:
    """For a term that needs integers, the variables that could be declared as such and are not whole here."""
    needs = (
        term.args[1:]
        if term.op in ("sum", "sum_ext", "prod")
        else term.args
        if term.op in ("factorial", "binomial")
        else ()
    )
    names = [x.data for x in variables(*needs) if x.sort == REAL and witness.values[x].sort != INT]
    return f": declare `integer {', '.join(names)}`" if names else ""


def _repaired(task: Task, witness: Witness, found: Answer) -> Answer:
    from stabproof.provers.numerics import review

    if mended := review.repair(task, witness):
        words, claim, attempt = mended
        with suppress(Rejected):
            if attempt.theorem and judge(claim, attempt.theorem) == Verdict.PROVED:
                return replace(found, repair=words, repair_uses=tuple(sorted(x.name for x in attempt.theorem.lemmas)))
    return found


def remember(task: Task, found: Answer, entry: Entry) -> None:
    attempt, certificate = found.attempt, None
    if attempt.theorem:
        from stabproof.kernel.certificates import certificate_of

        at = attempt.witness
        point = at and (tuple(at.values.items()), tuple(at.spaces.items()), at.dimension)
        certificate = certificate_of((attempt.theorem, point))
    entry.write(
        {
            "certificate": certificate,
            "budget": task.seconds,
            "library": _stamp(task),
            "attempt": [attempt.method, attempt.blocked, attempt.plausible, attempt.warnings],
            "review": [found.values, found.tightest, found.repair, found.repair_uses, found.seconds, found.objection],
            "culprit": found.culprit,
        }
    )


def _recall(task: Task, entry: Entry) -> Answer | None:
    started = time.process_time()
    if not (record := entry.read()):
        return None
    try:
        method, blocked, plausible, warnings = record["attempt"]
        values, tightest, repair, repair_uses, seconds, objection = record["review"]
        theorem = witness = None
        if record["certificate"] is None:
            if (record["budget"], record["library"]) != (task.seconds, _stamp(task)):
                return None
        else:
            from stabproof.kernel.certificates import replay

            # What took longer than this run allows would be unknown without the cache, and so must be with it.
            if task.seconds < min(record["budget"], seconds):
                return None
            theorem, point = replay(record["certificate"])
            witness = point and Witness(dict(point[0]), dict(point[1]), point[2])
            judge(task.claim, theorem, witness)
            if not all(_may_cite(task, lemma) for lemma in theorem.lemmas):
                return None
        if tightest:
            from stabproof.provers.numerics.review import Tightest

            tightest = Tightest(*tightest)
        attempt = Attempt(theorem, witness, method, blocked, plausible, tuple(warnings))
        spent = time.process_time() - started
        values, culprit = values and tuple(values), record["culprit"]
        return Answer(attempt, values, tightest, repair, tuple(repair_uses), spent, objection, culprit)
    except Exception:  # whatever is wrong with an entry, the claim is decided afresh
        return None


def _may_cite(task: Task, lemma: Lemma) -> bool:
    cited = (Lemma(citation.name, citation.statement) for citation in task.citations)
    return lemma in cited or task.library.get(lemma.name) == lemma


def _stamp(task: Task) -> str:
    return task.library.version if isinstance(task.library, Library) else ""
