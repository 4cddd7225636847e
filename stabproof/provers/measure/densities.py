"""Goals about the value of a Gaussian density at a point: it is positive, and it is an exponential."""

from __future__ import annotations

from functools import cache

from stabproof.kernel.logic import generalize, instantiate, unfold
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.measure.reading import applied_to, mentions
from stabproof.provers.methods import Method
from stabproof.provers.tactics import across, carry, replacing, right
from stabproof.terms.build import declare
from stabproof.terms.sorts import VEC
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import NORMAL


def densities_in(*terms: Term) -> list[Term]:
    return [
        part
        for part in subterms(*terms, under_binders=False)
        if part.op == "apply" and part.args[0].op == "call" and part.args[0].data[0].label == NORMAL.label
    ]


@cache
def _laws() -> tuple[Theorem, Theorem]:
    mean, x = declare("mu x", VEC)
    density, value = NORMAL(mean)(x), applied_to(unfold(NORMAL(mean)), x)
    positive = carry(sign(right(value) > 0), density > 0, value)
    return generalize(generalize(value, x), mean), generalize(generalize(positive, x), mean)


def value_of(density: Term) -> Theorem:
    return instantiate(_laws()[0], density.args[0].args[0], density.args[1])


def positivity(*terms: Term) -> list[Theorem]:
    return [instantiate(_laws()[1], each.args[0].args[0], each.args[1]) for each in densities_in(*terms)]


def written_out(goal: Term, context: Context) -> tuple[Theorem, Context]:
    """The goal's equation with its densities written out, and a context in which the facts' are too."""

    def change(formula: Term) -> Theorem:
        return replacing(formula, *map(value_of, densities_in(formula)))

    return change(goal), context.only(across(change(fact.conclusion), fact) for fact in context.facts)


def by_density(goal: Term, context: Context) -> Theorem | None:
    if NORMAL.name not in operations(goal) or not densities_in(goal):
        return None
    # A density as a positive atom keeps the problem small, and is often enough.
    atoms = context.knowing(*positivity(goal)).without(Method.DENSITY)
    if found := atoms.quick(goal):
        return found
    equation, inner = written_out(goal, context.without(Method.DENSITY))
    if found := inner.quick(right(equation)):
        return across(equation, found)
    if context.effort == Effort.QUICK or (context.effort == Effort.STANDARD and mentions(goal)):
        return None
    if not atoms.hopeless(goal) and (found := atoms.prove_within(0.4 * context.remaining, goal)):
        return found
    found = inner.prove(right(equation))
    return None if found is None else across(equation, found)
