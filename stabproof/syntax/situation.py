"""What the reader of a proof knows at one line: the names in scope, the facts that can be cited, the abbreviations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from stabproof.syntax.blocks import Let
from stabproof.syntax.claims import at_every_outcome
from stabproof.syntax.scope import Scope
from stabproof.terms.sorts import Sort
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import OUTCOME


@dataclass(frozen=True)
class Situation:
    scope: Scope
    facts: Mapping[str, Term] = field(default_factory=dict)
    derived: frozenset[str] = frozenset()  # the facts that were proved, not assumed
    taken: frozenset[str] = frozenset()  # the name of every variable so far, hidden ones included
    at_outcome: bool = False  # whether random symbols are read at one fixed outcome

    def expanded(self, term: Term) -> Term:
        return self.scope.expanded(term)

    def closed(self, formula: Term) -> Term:
        return formula if self.at_outcome else at_every_outcome(formula, self.scope)

    def new_variable(self, name: str, sort: Sort) -> tuple[Term, Situation]:
        """A variable that the text calls `name`. It gets primes if it hides another."""
        own = name
        while own in self.taken:
            own += "'"
        variable = var(own, sort)
        scope = replace(self.scope, variables={**self.scope.variables, name: variable})
        at_outcome = self.at_outcome or variable == OUTCOME
        return variable, replace(self, scope=scope, taken=self.taken | {own}, at_outcome=at_outcome)

    def mentioning(self, terms: Iterable[Term]) -> Situation:
        """With the names that these terms use kept from being given out again."""
        free = {variable for term in terms for variable in term.free}
        unknown = [variable for variable in free if variable.data not in self.taken and variable != OUTCOME]
        taken = self.taken | {variable.data for variable in free}
        scope = self.scope.with_variables(unknown) if unknown else self.scope
        return replace(self, scope=scope, taken=taken, at_outcome=self.at_outcome or OUTCOME in free)

    def with_fact(self, name: str | None, formula: Term, derived: bool) -> Situation:
        result = self.mentioning([formula])
        if name is None:
            return result
        return replace(
            result, facts={**self.facts, name: formula}, derived=self.derived | ({name} if derived else set())
        )

    def with_let(self, let: Let) -> Situation:
        result = self.mentioning([let.value])
        lets = {**self.scope.lets, let.variable: self.expanded(let.value)}
        return replace(result, scope=replace(result.scope, lets=lets))
