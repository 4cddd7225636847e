"""A claim as its author means it, and a point at which to test one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from stabproof.terms.build import all_of, conjuncts, forall, implies
from stabproof.terms.definedness import holds
from stabproof.terms.sorts import Sort, SortError
from stabproof.terms.substitution import substitute, variables
from stabproof.terms.tree import Term, with_spaces


@dataclass(frozen=True)
class Claim:
    """Wherever the hypotheses are defined and true, so is the conclusion.

    `declared` lists variables that a witness should give even if no formula holds them (`integer n` alone).
    """

    hypotheses: tuple[Term, ...]
    conclusion: Term
    declared: tuple[Term, ...] = ()

    @cached_property
    def facts(self) -> tuple[Term, ...]:
        """What a proof may assume."""
        return tuple(dict.fromkeys(part for given in self.hypotheses for part in conjuncts(holds(given))))

    @cached_property
    def target(self) -> Term:
        """What a proof must reach."""
        return holds(self.conclusion)

    @cached_property
    def variables(self) -> tuple[Term, ...]:
        return tuple(variables(*self.declared, *self.hypotheses, self.conclusion))

    @cached_property
    def statement(self) -> Term:
        """The claim as one closed formula: what a citation of it gives."""
        return forall(self.variables, implies(all_of(*self.facts), self.target))


@dataclass(frozen=True)
class Witness:
    """A closed term for each variable, a sort for each sort variable, and the dimension of the vectors."""

    values: Mapping[Term, Term]
    spaces: Mapping[Sort, Sort] = field(default_factory=dict)
    dimension: int = 1

    def at(self, term: Term) -> Term:
        """The term at this point. The keys of `values` are the claim's own variables, before `spaces` is applied."""
        values = {with_spaces(variable, self.spaces): value for variable, value in self.values.items()}
        if len(values) != len(self.values):
            raise SortError("two variables share a name and, at this point, a sort")
        return substitute(with_spaces(term, self.spaces), values)
