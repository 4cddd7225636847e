"""Signs and finiteness by domination: a function is compared with 0, or with a multiple of integrable ones."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stabproof.kernel.logic import modus_ponens
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Effort
from stabproof.provers.measure import divergences
from stabproof.provers.measure.integrable import Integrable, combination, follows, integrated, zero
from stabproof.provers.measure.pointwise import Pointwise
from stabproof.provers.measure.samples import leaves
from stabproof.provers.tactics import instance, left, right
from stabproof.terms.build import ONE, ZERO, absolute, eq, real, total
from stabproof.terms.sorts import EXT, INT, REAL
from stabproof.terms.tree import Term, make, num

if TYPE_CHECKING:
    from stabproof.provers.measure.table import Table


def nonnegative(body: Term, at: Pointwise) -> Theorem | None:
    """0 <= body, where that is routine."""
    if (divergence := divergences.recognised(body)) and (found := divergences.nonnegative(divergence, at.context)):
        return found
    if at.is_opaque(body):
        return at.prove(ZERO <= body, Effort.STANDARD, 0.2)
    return at.prove(ZERO <= body, Effort.QUICK) or (
        at.prove(ZERO <= body, share=0.2) if at.samples(body).allow(ZERO, body) else None
    )


def from_below(floor: Integrable, inequality: Theorem, variable: Term) -> list[Theorem]:
    """A lower bound on the integral of f, and that it exists, from `floor's body <= f`."""
    bound = integrated(variable, inequality)
    function = right(bound).args[0]
    opposite = combination(variable.sort, [(num(-1), floor)])
    mirrored = integrated(variable, follows(-right(inequality) <= opposite.function(variable), inequality))
    exists = follows(make("has_integ", function), instance("measure.exists", f=function), mirrored, opposite.theorem)
    return [follows(floor.value <= right(bound), bound, floor.theorem), exists]


def from_above(ceiling: Integrable, inequality: Theorem, variable: Term) -> list[Theorem]:
    """An upper bound on the integral of f, and that it exists, from `f <= ceiling's body`."""
    bound = integrated(variable, inequality)
    function = left(bound).args[0]
    below = follows(left(bound) <= ceiling.value, bound, ceiling.theorem)
    return [below, follows(make("has_integ", function), instance("measure.exists", f=function), below)]


def signed(body: Term, at: Pointwise) -> list[Theorem]:
    """What the sign of the body says of its integral."""
    x = at.variable
    if found := nonnegative(body, at):
        return from_below(zero(x.sort), found, x)
    if body.sort != EXT and not at.is_opaque(body) and at.samples(body).allow(body, ZERO):
        if found := at.prove(body <= ZERO, Effort.STANDARD, 0.2):
            return from_above(zero(x.sort), found, x)
    return []


def dominated(body: Term, table: Table, variable: Term, upward: bool) -> list[Theorem]:
    """A real bound on the integral of the body, from above or from below."""
    at = table.at(variable)
    if upward and (divergence := divergences.recognised(body)):
        masses = [table.integral(density, variable) for density in divergence[1:]]
        if masses[0] and masses[1] and (found := divergences.below_sum(divergence, at.context)):
            ceiling = combination(variable.sort, [(ONE, masses[0]), (ONE, masses[1])])
            return from_above(ceiling, follows(body <= ceiling.function(variable), found), variable)
    for parts, factor in _ceilings(body if upward else -body, table, variable):
        bound = combination(variable.sort, [(factor if upward else -factor, _size(each, table)) for each in parts])
        other = bound.function(variable)
        if found := at.prove(body <= other if upward else other <= body, share=0.3):
            return (from_above if upward else from_below)(bound, found, variable)
    return []


def _size(known: Integrable, table: Table) -> Integrable:
    """The function if it is non-negative, and otherwise its absolute value."""
    if table.is_nonnegative(known):
        return known
    x = table.variable(known.function.data)
    below = modus_ponens(instance("measure.absolute", a=known.value, f=known.function), known.theorem)
    above = integrated(x, follows(ZERO <= absolute(known.function(x))))
    return Integrable(follows(eq(left(below), real(left(below))), below, above, zero(x.sort).theorem))


def _ceilings(body: Term, table: Table, variable: Term) -> Iterator[tuple[list[Integrable], Term]]:
    """Integrable functions and a factor, such that the body seems to be at most that multiple of their sizes."""
    at, known = table.at(variable), table.columns(variable)
    masses = [each for each in known if table.is_mass(each)]
    varying = {leaf for leaf in leaves(body) if variable in leaf.free}
    near = [each for each in known if each not in masses and varying.intersection(leaves(each.function(variable)))]
    groups = [masses, *([each, *masses] for each in near[:4]), *([[*near, *masses]] if len(near) > 1 else [])]
    facts = at.facts_about(body, *(each.function(variable) for each in [*near, *masses]))
    samples = at.samples(body, *(each.function(variable) for each in [*near, *masses]))
    terms = [body, *(each.function(variable) for each in near), *(fact for fact in facts if variable in fact.free)]
    constants = [leaf for term in terms for leaf in leaves(term) if variable not in leaf.free]
    reach = total([1, *(absolute(leaf) for leaf in dict.fromkeys(constants) if leaf.sort in (INT, REAL))])
    # Samples are of moderate size, so a large factor would hide that a function grows faster than its bound.
    factors = [ONE, num(4), *([reach, 4 * reach**2] if reach != ONE else [])]
    for group in filter(None, groups):
        whole = total(absolute(each.function(variable)) for each in group)
        for factor in factors:
            if samples.allow(body, factor * whole):
                yield group, factor
                break
