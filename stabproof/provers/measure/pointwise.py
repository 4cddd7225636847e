"""The problem under the integral sign: a fresh variable, the facts about it, and inequalities there.

An inequality that is homogeneous in two densities p and q is reduced to one in the ratio p/q.
"""

from __future__ import annotations

from functools import cached_property

from stabproof.kernel.logic import instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import instances
from stabproof.provers.measure.reading import EXTREMA, INTEGRALS, mentions
from stabproof.provers.measure.samples import Samples, leaves
from stabproof.terms.sorts import INT, REAL, VEC
from stabproof.terms.tree import Term

ON_INTEGRALS = "integration of a pointwise bound"  # the main prover, switched off where integrals are constants


class Pointwise:
    def __init__(self, context: Context, variable: Term) -> None:
        self.variable, self.outer = variable, context
        general = [fact for fact in context.facts if fact.conclusion.op == "forall"]
        here = [instantiate(fact, variable) for fact in general if fact.conclusion.args[0].data == variable.sort]
        self.context = context.knowing(*here)

    @cached_property
    def _elementary(self) -> Context:
        """Without the facts on extended values, each of which would double the cases."""
        return self.context.only(fact for fact in self.context.facts if not _is_extended(fact.conclusion)).without(
            ON_INTEGRALS
        )

    def facts_about(self, *terms: Term) -> list[Term]:
        """The ground facts that bear on the terms, directly or through one another."""
        context = self._elementary
        pending = context.knowing(*instances(terms, context)).formulas
        seen, found = {leaf for term in terms for leaf in leaves(term)}, []
        while near := [fact for fact in pending if not seen.isdisjoint(leaves(fact))]:
            found += near
            pending = [fact for fact in pending if fact not in near]
            seen.update(leaf for fact in near for leaf in leaves(fact))
        return found

    def samples(self, *terms: Term) -> Samples:
        return Samples(self.facts_about(*terms))

    def is_opaque(self, *terms: Term) -> bool:
        """Whether the terms have structure that samples know nothing of."""
        varying = (leaf for term in terms for leaf in leaves(term) if self.variable in leaf.free)
        return any(leaf.op not in ("var", "apply") for leaf in varying)

    def prove(self, goal: Term, effort: Effort | None = None, share: float = 0.6) -> Theorem | None:
        nested = any(
            self.variable in leaf.free and mentions(leaf, INTEGRALS | EXTREMA) for leaf in leaves(goal)
        ) or _is_extended(goal)
        context = self.context if nested else self._elementary
        return context.limited(share * context.remaining, lambda limited: limited.prove(goal, effort))


def _is_extended(formula: Term) -> bool:
    """Whether it speaks of an integral other than through its real value."""
    if formula.op in INTEGRALS:
        return True
    return formula.sort not in (INT, REAL, VEC) and any(map(_is_extended, formula.args))
