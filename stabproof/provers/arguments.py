"""What a derivation rests on, for a reader: the results, axioms and facts that it uses, and at which values.

Provers hand a rule more premises than it needs, so those that it can do without are dropped first. The proofs that the
claim's terms have values are left out.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

from stabproof.kernel.logic import tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.derived import SUBJECTS, lemmas_of
from stabproof.provers.squares.identities import identity_in
from stabproof.terms.build import conjuncts
from stabproof.terms.claims import Claim
from stabproof.terms.sorts import SortError
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term

Kind = Literal["result", "axiom", "fact", "definition", "intervals", "evaluation", "linearity", "squares", "solver"]
Values = tuple[tuple[Term, Term], ...]

_LEAVES: dict[str, Kind] = {
    "evaluation.enclose": "intervals",
    "evaluation.evaluate": "evaluation",
    "linearity.as_one_integral": "linearity",
    "logic.unfold": "definition",
}
_STATED: dict[str, Kind] = {"logic.cite": "result", "axioms.axiom": "axiom"}
_WITH_CONDITIONS = ("algebra.field", "derivatives.derivative", "derivatives.continuity")
_PRUNING_SECONDS = 2.0
_PRUNING_MILLISECONDS = 300
_MOST_VISITS = 50_000


class Use(NamedTuple):
    """One thing that a derivation draws on, and the `formula` that it gives."""

    kind: Kind
    formula: Term
    name: str = ""
    values: tuple[tuple[str, Term], ...] = ()  # of its quantified variables
    where: tuple[Term, ...] = ()  # the assumptions on one variable under which it is used
    because: tuple[Use, ...] = ()  # what its premises rest on


def argument_of(theorem: Theorem, claim: Claim) -> tuple[Use, ...]:
    return _Reader(claim).uses(theorem, ())


class _Reader:
    """`values` are those that a later rule puts for the variables of a general law."""

    def __init__(self, claim: Claim) -> None:
        self._facts = frozenset(claim.facts)
        self._side = frozenset(conjuncts(claim.target)) - frozenset(conjuncts(claim.conclusion))
        if self._side == frozenset(conjuncts(claim.target)):
            self._side = frozenset()
        self._seen: dict[tuple[Theorem, Values], tuple[Use, ...]] = {}
        self._deadline = time.process_time() + _PRUNING_SECONDS

    def uses(self, theorem: Theorem, values: Values) -> tuple[Use, ...]:
        if theorem.conclusion in self._side or len(self._seen) > _MOST_VISITS:
            return ()
        if (theorem, values) not in self._seen:
            self._seen[theorem, values] = self._read(theorem, values)
        return self._seen[theorem, values]

    def _all(self, theorems: Iterable[Theorem], values: Values) -> tuple[Use, ...]:
        uses = (use for theorem in theorems for use in self.uses(theorem, values))
        return tuple({(use.kind, use.formula, use.values): use for use in uses}.values())

    def _read(self, theorem: Theorem, values: Values) -> tuple[Use, ...]:
        rule, formula = theorem.rule, theorem.conclusion
        premises = [each for each in theorem.inputs if isinstance(each, Theorem)]
        if rule == "logic.assume":
            return tuple(Use("fact", part) for part in conjuncts(formula) if part in self._facts)
        if rule in _STATED:
            return (Use(_STATED[rule], formula, theorem.inputs[0]),)
        if formula.op == "forall" and formula in _derived():
            return (Use("axiom", formula, _derived()[formula]),)
        if rule in _LEAVES:
            return (Use(_LEAVES[rule], formula, where=tuple(each.conclusion for each in premises)),)
        if rule == "logic.instantiate":
            return self._instance(theorem, values)
        if rule == "logic.modus_ponens":
            return self._applied(theorem, values)
        if rule == "smt.smt":
            premises = self._needed(partial(smt, formula, theorem.inputs[1], _PRUNING_MILLISECONDS), premises)
            return (*[Use("solver", formula)] * (theorem.inputs[1] != "linear"), *self._all(premises, values))
        if rule == "logic.tautology" and len(premises) > 1:
            same = [each for each in premises if each.conclusion == formula][:1]
            return self._all(same or self._needed(partial(tautology, formula), premises), values)
        # Within a case, the signs of its terms may come from the case's condition, which a reader is not told.
        if theorem.hypotheses <= self._facts and (identity := identity_in(theorem)) is not None:
            return (Use("squares", _at(identity, values)), *self._all(premises[1:], values))
        return self._all(premises, values)

    def _instance(self, theorem: Theorem, values: Values) -> tuple[Use, ...]:
        general, put = theorem, list[Term]()
        while general.rule == "logic.instantiate":
            general, put = general.inputs[0], [*general.inputs[1:], *put]
        put = [_at(value, values) for value in put]
        named = tuple(zip(_quantified(general.conclusion), put, strict=False))
        law = []
        while put and general.rule == "logic.generalize" and general.conclusion not in _derived():
            general, variable = general.inputs
            law.append((variable, put.pop(0)))
        uses = self.uses(general, tuple(law))
        stated = [use for use in uses if use.kind != "definition"]
        if len(stated) == 1 and stated[0].kind in ("result", "axiom", "fact") and not stated[0].values:
            formula = stated[0].formula if stated[0].kind == "fact" else _at(theorem.conclusion, values)
            return (stated[0]._replace(formula=formula, values=named),)
        return uses

    def _applied(self, theorem: Theorem, values: Values) -> tuple[Use, ...]:
        implication, premise = theorem.inputs
        if implication.rule in _WITH_CONDITIONS:
            return self.uses(implication, values)
        uses = self.uses(implication, values)
        if implication.rule == "logic.discharge" or len(uses) != 1 or uses[0].kind not in ("result", "axiom"):
            return self._all([implication, premise], values)
        where = sorted((each for each in theorem.hypotheses if len(each.free) == 1), key=lambda each: each.key)
        because = (*uses[0].because, *self.uses(premise, values))
        return (uses[0]._replace(formula=_at(theorem.conclusion, values), where=tuple(where), because=because),)

    def _needed(self, rule: Callable[..., Theorem], premises: Sequence[Theorem]) -> list[Theorem]:
        """Premises are left out in runs of falling length, the last first: those are the prover's own additions."""
        kept, length = list(premises), len(premises)
        while length:
            for stop in range(len(kept), 0, -length):
                if time.process_time() > self._deadline:
                    return kept
                fewer = [*kept[: max(stop - length, 0)], *kept[stop:]]
                try:
                    rule(*fewer)
                except Rejected:
                    continue
                kept = fewer
            length = min(length // 2, len(kept))
        return kept


@cache
def _derived() -> dict[Term, str]:
    """The built-in lemmas by their statements. A reader takes them as known, like the axioms."""
    lemmas = ((f"{subject}.{name}", each) for subject in SUBJECTS for name, each in lemmas_of(subject).items())
    return {each.statement.formula: name for name, each in lemmas}


def _quantified(formula: Term) -> list[str]:
    names = []
    while formula.op == "forall" and formula.args[0].op == "lam":
        names.append((formula.args[0].hint or "x").lstrip("?"))
        formula = formula.args[0].args[0]
    return names


def _at(term: Term, values: Values) -> Term:
    try:
        return substitute(term, dict(values)) if values else term
    except SortError:  # the law's spaces were set too
        return term
