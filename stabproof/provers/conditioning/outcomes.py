"""Reasoning at an arbitrary outcome, where all that holds almost surely is simply assumed.

`surely` turns what was proved there back into a statement that holds almost surely, by the library's laws.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.provers.instances import Clause, clauses_of, instances
from stabproof.provers.lemmas.laws import law
from stabproof.provers.steps import Inside
from stabproof.provers.tactics import assume
from stabproof.terms.build import TRUE, all_of, forall, is_call
from stabproof.terms.sorts import INT, OMEGA
from stabproof.terms.substitution import variables
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary.probability import ALMOST_SURELY
from stabproof.vocabulary.sets import set_of


class Outcomes:
    """`context` knows the facts at `point`. `base` is the context outside, which knows nothing of the point."""

    def __init__(self, base: Context, *avoid: Term) -> None:
        self.base = base
        self.point = base.fresh("ω", OMEGA, *avoid)
        self._reasons: dict[Term, Callable[[], Theorem]] = {}
        for clause in _sure_clauses(base, avoid):
            self._reasons[self._at_point(clause)] = partial(self._for_all, clause)
        self.assumed = tuple(self._reasons)
        self.context = base.assuming(*self.assumed)

    def function(self, value: Term) -> Term:
        return set_of(self.point, value)

    def holding(self, theorem: Theorem) -> Theorem:
        """What holds almost surely, at the point."""
        formula = theorem.conclusion.args[0](self.point)
        self._reasons[formula] = lambda: theorem
        return assume(formula)

    def is_sure(self, theorem: Theorem) -> bool:
        """Whether it holds at every outcome."""
        return all(self.point not in each.free for each in theorem.hypotheses)

    def surely(self, theorem: Theorem) -> Theorem:
        """That what was proved at the point holds almost surely."""
        if theorem.rule == "logic.assume" and theorem.conclusion in self._reasons:
            known = self._reasons[theorem.conclusion]()
            if known.conclusion.args[0] == lam(self.point, theorem.conclusion):
                return known
        used = [each for each in self._reasons if each in theorem.hypotheses]
        for each in reversed(used):
            theorem = discharge(theorem, each)
        event = lam(self.point, theorem.conclusion)
        result = law("surely_always", self.base, generalize(theorem, self.point), A=event)
        for each in used:
            reason, event = self._reasons[each](), lam(self.point, event(self.point).args[1])
            result = law("surely_follows", self.base, result, reason, A=reason.conclusion.args[0], B=event)
        # A law's premise may have come from a part of a fact at the point that is not random.
        return result if result.hypotheses.isdisjoint(self._reasons) else self.anywhere(result)

    def anywhere(self, theorem: Theorem) -> Theorem:
        """A conclusion that is not random, freed of what was assumed at the point."""
        if self.is_sure(theorem):
            return theorem
        event = lam(self.point, theorem.conclusion)
        return law("surely_constant", self.base, self.surely(theorem), c=theorem.conclusion, A=event)

    def throughout(self, within: Inside, theorem: Theorem) -> Theorem:
        """What was proved at the point for an arbitrary index, for all indices of the range."""
        if all(within.point not in each.free for each in theorem.hypotheses if self.point in each.free):
            return within.everywhere(theorem)
        return self.holding(self._countably(within.point, within.condition, self.surely(theorem)))

    def _countably(self, index: Term, condition: Term, theorem: Theorem) -> Theorem:
        each = generalize(discharge(theorem, condition), index)
        events = lam(self.point, lam(index, theorem.conclusion.args[0](self.point)))
        return law("surely_each", self.base, each, A=events, P=lam(index, condition))

    def _at_point(self, clause: Clause) -> Term:
        formula = clause.conclusion.args[0](self.point)
        if not clause.variables:
            return formula if clause.premise == TRUE else make("implies", clause.premise, formula)
        for index, condition in _conditions(clause):
            formula = forall(index, make("implies", condition, formula))
        return formula

    def _for_all(self, clause: Clause) -> Theorem:
        theorem = instantiate(clause.theorem, *clause.variables)
        if clause.premise != TRUE:
            theorem = modus_ponens(theorem, assume(clause.premise))
        if clause.premise != TRUE and not clause.variables:
            event = theorem.conclusion.args[0]
            return law("surely_if", self.base, discharge(theorem, clause.premise), A=event, c=clause.premise)
        for index, condition in _conditions(clause):
            theorem = self._countably(index, condition, theorem)
        return theorem


def _sure_clauses(context: Context, terms: Sequence[Term]) -> Iterator[Clause]:
    """Only countably many facts hold together almost surely. Others are taken at the terms, and at their namesakes."""
    clauses = [each for fact in context.facts for each in clauses_of(fact) if is_call(each.conclusion, ALMOST_SURELY)]
    names = {each.data: each for each in variables(*terms, *context.formulas)}
    found = []
    for clause in clauses:
        values = [names.get(each.data.lstrip("?"), each) for each in clause.variables]
        if all(each.sort == INT for each in clause.variables):
            yield clause
        elif all(
            value != each and value.sort == each.sort for value, each in zip(values, clause.variables, strict=True)
        ):
            found.append(instantiate(clause.theorem, *values))
    if any(each.sort != INT for clause in clauses for each in clause.variables):
        found += instances(terms, context)
    yield from (each for fact in found for each in clauses_of(fact) if is_call(each.conclusion, ALMOST_SURELY))


def _conditions(clause: Clause) -> list[tuple[Term, Term]]:
    """Each variable, the innermost first, with its condition. The innermost has the whole premise."""
    return [(index, all_of() if place else clause.premise) for place, index in enumerate(reversed(clause.variables))]
