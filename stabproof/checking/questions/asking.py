"""Single questions: reading a claim or an expression with its hypotheses, and asking `best` and `derive` about one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from stabproof.checking.checker import Checker
from stabproof.checking.questions.answers import ClosedForm, SharpConstant
from stabproof.errors import InputError, Place
from stabproof.kernel.verdicts import Verdict
from stabproof.syntax.claims import Setting, parse_given, parse_term
from stabproof.terms.build import eq
from stabproof.terms.claims import Claim
from stabproof.terms.sorts import BOOL, INT, REAL, SortError, is_number
from stabproof.terms.tree import Term
from stabproof.workers.pool import Stopped


@dataclass(frozen=True)
class Question:
    setting: Setting
    term: Term
    symbols: Mapping[Term, Any] = field(default_factory=dict)  # the caller's own SymPy symbol for each variable

    @property
    def claim(self) -> Claim:
        return self.setting.claim(self.term)


def read(formula: Any, given: Any, is_claim: bool = True) -> Question:
    """The formula and each hypothesis are strings or SymPy objects. One hypothesis need not be in a list."""
    hypotheses = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    hypotheses = [hypothesis for hypothesis in hypotheses if hypothesis is not None]
    place = Place("<claim>" if is_claim else "<expression>")
    if all(isinstance(each, str) for each in (formula, *hypotheses)):
        setting = parse_given(hypotheses, about=[formula])
        question = Question(setting, setting.term(formula, place, BOOL if is_claim else None))
    else:
        from stabproof.checking.questions.from_sympy import read_mixed

        try:
            question = Question(*read_mixed(formula, hypotheses, place, BOOL if is_claim else None))
        except SortError as error:
            raise InputError(f"a SymPy symbol doesn't fit its declaration: {error}") from None
    if is_claim and question.term.sort != BOOL:
        raise InputError("a claim is a relation, such as `x**2 >= 0`")
    if not is_claim and not is_number(question.term.sort):
        raise InputError("expected an expression whose value is a number", place._replace(text=str(formula)))
    return question


def best(checker: Checker, claim: Claim, name: str) -> SharpConstant:
    from stabproof.checking.questions.constants import sharpest

    variables = {variable.data: variable for variable in claim.variables}
    if name not in variables and name.strip():
        name = str(parse_term(name).data)  # `γ` is `gamma`
    if name not in variables:
        raise InputError(
            f"the constant to find must be a variable of the claim: {', '.join(variables) or 'it has none'}"
        )
    if variables[name].sort not in (INT, REAL):
        raise InputError(f"the constant to find must be a number, and `{name}` is {variables[name].sort}")
    found = sharpest(checker, claim, variables[name])
    return SharpConstant(name, (found.lower, found.upper), found.holds_at, found.monotone)


def derive(checker: Checker, question: Question) -> ClosedForm:
    try:
        found = checker.search(_closed_form, question.term, question.setting.hypotheses).result()
    except Stopped as stopped:
        return ClosedForm(verdict=Verdict.UNKNOWN, reason=str(stopped))
    if found is None:
        return ClosedForm(verdict=Verdict.UNKNOWN, reason="no closed form was found and proved")
    value, _, attempt = found
    # The equation is made here, so that a prover can't answer another question than the one that was asked.
    outcome = checker.conclude(question.setting.claim(eq(question.term, value)), attempt)
    if outcome.verdict == Verdict.UNDEFINED:
        outcome = replace(outcome, reason="the expression has no value")
    return ClosedForm(**outcome.as_fields(), term=value if outcome.verdict == Verdict.PROVED else None)


def _closed_form(*arguments: Any) -> Any:
    from stabproof.provers.derivation import closed_form

    return closed_form(*arguments)
