"""Integrals over all vectors of an exponential of a quadratic, times at most a linear factor, by completing the square.

exp(-|x|²/2 + <m, x>) is a constant multiple of the density of Normal(m), whose mass and mean are axioms.
"""

from __future__ import annotations

from fractions import Fraction

from stabproof.provers.measure.expansion import Expansion, Monomial, as_sum, by_variable, direction, expand, plus, times
from stabproof.provers.measure.integrable import Integrable
from stabproof.provers.tactics import instance
from stabproof.terms.build import ORIGIN, inner
from stabproof.terms.sorts import VEC
from stabproof.terms.tree import Term


def gaussian_integrals(monomial: Monomial, variable: Term) -> list[Integrable]:
    """Known integrals of which the monomial is a linear combination; none if it has another form."""
    growing = [atom for atom, _ in monomial if atom.op == "exp"]
    others = [factor for factor in monomial if factor[0].op != "exp"]
    if variable.sort != VEC or len(growing) != 1 or len(others) > 1:
        return []
    exponent = dict(by_variable(expand(growing[0].args[0]), variable))
    if exponent.pop(frozenset([(inner(variable, variable), 1)]), None) != {frozenset(): Fraction(-1, 2)}:
        return []
    centre: Expansion = {}
    for part, coefficient in exponent.items():
        if (vector := direction(part, variable)) is None:
            return []
        centre = plus(centre, times(coefficient, expand(vector)))
    mean = as_sum(centre) if centre else ORIGIN
    mass = Integrable(instance("measure.gaussian_mass", mu=mean))
    if not others:
        return [mass]
    vector = direction(frozenset(others), variable)
    return [] if vector is None else [mass, Integrable(instance("measure.gaussian_mean", mu=mean, v=vector))]
