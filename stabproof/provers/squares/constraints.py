"""Using up a constraint, to leave a polynomial that is positive without it: homogenise, or solve for a variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.provers.squares.systems import Fact, Poly, Product, System, factor
from stabproof.provers.steps import need

Restore = Callable[[Theorem, Context], Theorem]


class Reduction(NamedTuple):
    system: System
    restore: Restore  # the original goal, from this system's


def reductions(system: System) -> Iterator[Reduction]:
    if system.vectors:
        return
    for fact in system.facts:
        others = [each for each in system.facts if each is not fact]
        if found := _homogenised(system.gap, fact):
            yield _reduction(system, fact, *found, others)
        elif fact.relation == "eq":
            yield from _eliminated(system, fact, others)


def _reduction(system: System, fact: Fact, poly: Poly, multiplier: Poly, others: list[Fact]) -> Reduction:
    """multiplier * gap = poly + a multiple of the fact."""
    return Reduction(system.about(poly, others), partial(_restored, system, fact, poly, multiplier))


def _restored(system: System, fact: Fact, poly: Poly, multiplier: Poly, proof: Theorem, context: Context) -> Theorem:
    quotient = system.term((multiplier * system.gap - poly) / fact.poly)
    weight = Product(Fraction(1), ((quotient, 1),)) if fact.relation == "eq" else factor(need(context, quotient >= 0))
    scale = system.scale.times(factor(need(context, system.term(multiplier) > 0)))
    return replace(system, scale=scale).concluded([factor(proof), weight.times(fact.product)], context)


def _by_degree(poly: Poly) -> dict[int, Poly]:
    parts: dict[int, dict[tuple[int, ...], object]] = {}
    for exponents, value in poly.terms():
        parts.setdefault(int(sum(exponents)), {})[exponents] = value
    return {degree: poly.context().from_dict(terms) for degree, terms in sorted(parts.items())}


def _homogenised(gap: Poly, fact: Fact) -> tuple[Poly, Poly] | None:
    """A fact that compares two homogeneous parts makes their ratio a 1, which raises the gap's lower terms."""
    sides, parts = _by_degree(fact.poly), _by_degree(gap)
    if len(sides) != 2 or len(parts) < 2:
        return None
    (low, below), (high, above) = sides.items()
    below, above = (below, -above) if below.leading_coefficient() > 0 else (-below, above)
    counts = {degree: divmod(max(parts) - degree, high - low) for degree in parts}
    if any(rest for _, rest in counts.values()):
        return None
    most = max(count for count, _ in counts.values())
    poly = sum(parts[degree] * above**count * below ** (most - count) for degree, (count, _) in counts.items())
    return poly, below**most


def _eliminated(system: System, fact: Fact, others: list[Fact]) -> Iterator[Reduction]:
    """For one variable that the equation is linear in, and that no other fact but its sign speaks of."""
    for place, degree in enumerate(fact.poly.degrees()):
        variable = system.ring.gen(place)
        slope, count = fact.poly.derivative(place), system.gap.degrees()[place]
        if degree != 1 or count < 1:
            continue
        turn = 1 if slope.leading_coefficient() > 0 else -1
        top, bottom = turn * (slope * variable - fact.poly), turn * slope
        poly, rest = system.gap * 0, system.gap
        for power in range(count + 1):
            coefficient = rest.subs({place: 0})
            poly, rest = poly + coefficient * top**power * bottom ** (count - power), (rest - coefficient) / variable
        kept = [each for each in others if each.poly.degrees()[place] < 1]
        if poly != 0:
            yield _reduction(system, fact, poly, bottom**count, kept)
        return
