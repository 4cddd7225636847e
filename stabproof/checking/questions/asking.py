"""Asking a question. A worker proposes the answer; what it claims is put together here, and settled by the ledger."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from stabproof.checking.checker import Checker
from stabproof.checking.questions.answers import ClosedForm, Condition, SharpConstant
from stabproof.checking.questions.reading import Question
from stabproof.checking.results import Outcome
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.deriving import claims
from stabproof.provers.task import Attempt
from stabproof.terms.claims import Claim
from stabproof.workers.pool import Stopped

_NO_VALUE = "no value or bound was found and proved; do the hypotheses give the sign of each parameter?"
_NO_CONDITION = "no condition was found and proved"


def prove(checker: Checker, question: Question) -> Outcome:
    return _as_asked(checker.decide(question.claim), question)


def best(checker: Checker, question: Question, name: str) -> SharpConstant:
    from stabproof.checking.questions.constants import sharpest, sharpness

    constant = question.unknown(name)
    found = sharpest(checker, question.claim, constant)
    optimal, has_value = sharpness(checker, question.claim, constant, found), found.value is not None
    return SharpConstant(
        constant,
        (found.lower, found.upper),
        found.holds_at,
        found.monotone,
        found.value,
        sharp=bool(optimal) and has_value,
        impossible=bool(optimal) and not has_value,
        uses_z3=found.uses_z3 or optimal.uses_z3,
    )


def derive(checker: Checker, question: Question) -> ClosedForm:
    try:
        found = checker.search(_derive, question.term, question.setting.hypotheses).result()
    except Stopped as stopped:
        return ClosedForm(verdict=Verdict.UNKNOWN, reason=str(stopped))
    if found is None:
        return ClosedForm(verdict=Verdict.UNKNOWN, reason=_NO_VALUE)
    relation, value, attempt, points, attained = found
    if attempt.theorem is None:
        return ClosedForm(verdict=Verdict.UNKNOWN, reason=attempt.blocked)
    claim = question.setting.claim(claims.related(question.term, relation, value))
    outcome = _as_asked(checker.conclude(claim, attempt), question)
    if outcome.verdict == Verdict.UNDEFINED:
        outcome = replace(outcome, reason="the expression has no value")
    if outcome.verdict != Verdict.PROVED:
        return ClosedForm(**outcome.as_fields())
    names, there = claims.attainment(question.term, value, points)
    is_attained = _is_proved(checker, question.setting.claim(there), attained)
    places = tuple(zip(names, points, strict=True)) * is_attained
    return ClosedForm(**outcome.as_fields(), term=value, relation=relation, points=places)


def solve(checker: Checker, question: Question, name: str) -> Condition:
    claim, unknown = question.claim, question.unknown(name)
    try:
        found = checker.search(_solve, claim, unknown).result()
    except Stopped as stopped:
        return Condition(verdict=Verdict.UNKNOWN, reason=str(stopped))
    if found is None:
        return Condition(verdict=Verdict.UNKNOWN, reason=_NO_CONDITION)
    condition, sufficient, necessary = found
    outcome = _as_asked(checker.conclude(claims.sufficiency(claim, condition), sufficient), question)
    if outcome.verdict != Verdict.PROVED:
        return Condition(**outcome.as_fields())
    exact = _is_proved(checker, claims.necessity(claim, condition), necessary)
    return Condition(**outcome.as_fields(), term=condition, exact=exact)


def _as_asked(outcome: Outcome, question: Question) -> Outcome:
    return replace(outcome, symbols=question.symbols, in_latex=question.in_latex)


def _is_proved(checker: Checker, claim: Claim, attempt: Attempt | None) -> bool:
    return attempt is not None and checker.conclude(claim, attempt).verdict == Verdict.PROVED


# These two run in a worker, which alone pays for the import of SymPy.
def _derive(*arguments: Any) -> Any:
    from stabproof.provers.deriving.answers import derive

    return derive(*arguments)


def _solve(*arguments: Any) -> Any:
    from stabproof.provers.deriving.answers import solve

    return solve(*arguments)
