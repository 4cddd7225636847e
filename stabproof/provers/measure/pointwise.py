"""The problem under the integral sign: a fresh variable, the facts about it, and inequalities there."""

from __future__ import annotations

from functools import cached_property, partial
from math import inf

from stabproof.kernel.logic import instantiate
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra import arithmetic
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import instances
from stabproof.provers.measure.reading import EXTREMA, INTEGRALS, exposed, mentions
from stabproof.provers.measure.samples import Samples, leaves
from stabproof.provers.methods import Method
from stabproof.provers.tactics import right
from stabproof.terms.sorts import INT, REAL, VEC, is_number
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term


class Pointwise:
    def __init__(self, context: Context, variable: Term) -> None:
        self.variable, self.outer = variable, context
        general = [fact for fact in context.facts if fact.conclusion.op == "forall"]
        here = [instantiate(fact, variable) for fact in general if fact.conclusion.args[0].data == variable.sort]
        self.context = context.knowing(*here)
        self._samples: dict[tuple[Term, ...], Samples] = {}

    @cached_property
    def _elementary(self) -> Context:
        """Without the facts on extended values, each of which would double the cases."""
        return self.context.only(fact for fact in self.context.facts if not _is_extended(fact.conclusion)).without(
            Method.INTEGRATION
        )

    def facts_about(self, *terms: Term) -> list[Term]:
        """The ground facts that bear on the terms, directly or through one another."""
        context = self._elementary
        wanted = tuple(dict.fromkeys(leaf for term in terms for leaf in leaves(term)))
        extra = context.kept(("instances", wanted), lambda: instances(wanted, context))
        pending = context.knowing(*extra).formulas
        seen, found = {leaf for term in terms for leaf in leaves(term)}, []
        while near := [fact for fact in pending if not seen.isdisjoint(leaves(fact))]:
            found += near
            pending = [fact for fact in pending if fact not in near]
            seen.update(leaf for fact in near for leaf in leaves(fact))
        return found

    def samples(self, *terms: Term) -> Samples:
        if terms not in self._samples:
            self._samples[terms] = Samples(self.facts_about(*terms))
        return self._samples[terms]

    def is_opaque(self, *terms: Term) -> bool:
        """Whether the terms have structure that samples know nothing of."""
        varying = (leaf for term in terms for leaf in leaves(term) if self.variable in leaf.free)
        return any(leaf.op not in ("var", "apply") for leaf in varying)

    def may_hold(self, relation: Term) -> bool:
        """Whether no sample contradicts a `<=` or an `=`."""
        small, large = right(exposed(relation)).args
        composite = any(leaf.op == "apply" and leaf.args[1] != self.variable for leaf in leaves(small - large))
        if composite or self.is_opaque(small, large) or not is_number(small.sort):
            return True
        samples = self.samples(small, large)
        return samples.allow(small, large) and (relation.op != "eq" or samples.allow(large, small))

    def context_for(self, goal: Term) -> Context:
        return self.context if self._is_nested(goal) else self._elementary

    def _is_nested(self, goal: Term) -> bool:
        varying = [leaf for leaf in leaves(goal) if self.variable in leaf.free]
        return _is_extended(goal) or any(mentions(leaf, INTEGRALS | EXTREMA) for leaf in varying)

    def prove(
        self, goal: Term, effort: Effort = Effort.FULL, share: float = 0.8, seconds: float = inf
    ) -> Theorem | None:
        """Samples have vetted most of these goals, so they get full effort even in a routine pass."""
        nested, context = self._is_nested(goal), self.context_for(goal)
        if context.effort == Effort.QUICK:
            return context.quick(goal)
        context = context.changed(effort=effort)
        if not nested and self.is_opaque(goal):
            # Methods that look inside a sum or the like come early, and mostly it is enough to take it for a number.
            if found := context.quick(goal) or arithmetic.nonlinear(goal, context, 0.03):
                return found
        elif effort == Effort.FULL and not nested:
            if found := context.quick(goal) or context.limited(
                min(seconds, share * context.remaining), partial(_by_calculus, goal)
            ):
                return found
        return context.prove_within(min(seconds, share * context.remaining), goal)


def _by_calculus(goal: Term, context: Context) -> Theorem | None:
    """Straight to calculus, where the usual order would spend much on algebraic methods first."""
    from stabproof.provers.calculus.inequalities import by_calculus

    if "Normal" in operations(goal) or not operations(goal) & {"log", "exp"}:
        return None
    try:
        return arithmetic.linear(goal, context) or by_calculus(goal, context)
    except Rejected:
        return None


def _is_extended(formula: Term) -> bool:
    """Whether it speaks of an integral other than through its real value."""
    if formula.op in INTEGRALS:
        return True
    return formula.sort not in (INT, REAL, VEC) and any(map(_is_extended, formula.args))
