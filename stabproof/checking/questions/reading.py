"""Reading a question: a claim or an expression with its hypotheses, as text, as LaTeX or as SymPy objects."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from stabproof.checking.proofs.library import Library
from stabproof.errors import InputError, Place
from stabproof.syntax.claims import Setting, parse_given, parse_term
from stabproof.syntax.scope import Scope
from stabproof.terms.claims import Claim
from stabproof.terms.sorts import BOOL, INT, REAL, Sort, SortError, is_number
from stabproof.terms.tree import Term

_CALLED = re.compile(r"(\w{3,})\s*\(")


@dataclass(frozen=True)
class Question:
    setting: Setting
    term: Term
    symbols: Mapping[Term, Any] = field(default_factory=dict)  # the caller's own SymPy symbol for each variable
    in_latex: bool = False

    @property
    def claim(self) -> Claim:
        return self.setting.claim(self.term)

    def unknown(self, name: str) -> Term:
        """The variable that `best` or `solve` is to find."""
        variables = {variable.data: variable for variable in self.claim.variables}
        if self.in_latex:
            from stabproof.documents.notation.questions import variable_named

            name = variable_named(name, variables.values()).data
        elif name not in variables and name.strip():
            name = str(parse_term(name).data)  # `γ` is `gamma`
        if name not in variables:
            raise InputError(f"what to find must be a variable of the claim: {', '.join(variables) or 'it has none'}")
        if variables[name].sort not in (INT, REAL):
            raise InputError(f"what to find must be a number, and `{name}` is {variables[name].sort}")
        return variables[name]


def read(formula: Any, given: Any, is_claim: bool = True, latex: bool = False) -> Question:
    """The formula and each hypothesis are strings or SymPy objects. One hypothesis need not be in a list."""
    hypotheses = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    hypotheses = [hypothesis for hypothesis in hypotheses if hypothesis is not None]
    place, sort = Place("<claim>" if is_claim else "<expression>"), BOOL if is_claim else None
    if all(isinstance(each, str) for each in (formula, *hypotheses)):
        question = _from_latex(formula, hypotheses) if latex else _from_text(formula, hypotheses, place, sort)
    elif latex:
        raise InputError("with `latex`, every formula is a string")
    else:
        from stabproof.checking.questions.from_sympy import read_mixed

        try:
            question = Question(*read_mixed(formula, hypotheses, place, sort))
        except SortError as error:
            raise InputError(f"a SymPy symbol doesn't fit its declaration: {error}") from None
    if is_claim and question.term.sort != BOOL:
        raise InputError(f"a claim is a relation, such as `{'x^2 ≥ 0' if latex else 'x**2 >= 0'}`")
    if not is_claim and not is_number(question.term.sort):
        raise InputError("expected an expression whose value is a number", place._replace(text=str(formula)))
    return question


def _from_text(formula: str, given: list[str], place: Place, sort: Sort | None) -> Question:
    """The library's definitions give a meaning only to what has none without them."""
    try:
        setting = parse_given(given, about=[formula])
        return Question(setting, setting.term(formula, place, sort))
    except InputError:
        definitions = Library.bundled().definitions(_CALLED.findall(" ".join([formula, *given])))
        if not definitions:
            raise
    setting = parse_given(given, about=[formula], definitions=definitions)
    return Question(setting, setting.term(formula, place, sort))


def _from_latex(formula: str, given: list[str]) -> Question:
    from stabproof.documents.notation.questions import read_question

    term, hypotheses, declared = read_question(formula, given)
    return Question(Setting(Scope(), hypotheses, declared), term, in_latex=True)
