"""Identities between sines and cosines, and their exact values at rational multiples of pi.

Each angle is a sum of whole multiples of a few units, and the addition formulas reduce it to them. A unit that is a
part of pi is pinned down by the values at pi and by an enclosure. What is left is a problem for z3.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.evaluation import value_of
from stabproof.kernel.logic import congruence, discharge
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.arithmetic import ask
from stabproof.provers.algebra.facts import bounds_of_constants
from stabproof.provers.algebra.fractions import common_unit
from stabproof.provers.context import Context
from stabproof.provers.instances import relevant
from stabproof.provers.tactics import assume, instance
from stabproof.terms.build import PI, eq, total
from stabproof.terms.sorts import EXT
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, make

_MOST_STEPS = 24


def by_angles(goal: Term, context: Context) -> Theorem | None:
    parts = [part for part in subterms(goal, under_binders=False) if part.args and part.args[0].sort != EXT]
    named = {part: angle for part in parts if part.op == "atan" and (angle := _named(part)) is not None}
    tangents = [*(part.args[0] for part in parts if part.op == "tan"), *named.values()]
    angles = [*(part.args[0] for part in parts if part.op in ("sin", "cos")), *tangents]
    if not angles or (facts := _reductions(angles)) is None:
        return None
    facts += [instance("special.tan", x=angle) for angle in tangents]
    for part, angle in named.items():
        tangent = make("tan", angle)
        same = eq(part.args[0], tangent)
        facts += [instance("special.atan_tan", x=angle), instance("numbers.pi")]
        facts.append(discharge(congruence(part, make("atan", tangent), assume(same)), same))
    return ask(goal, [*relevant(goal, context), *facts], "real", min(0.3, context.remaining), context)


def _named(arctangent: Term) -> Term | None:
    """The multiple of pi that it seems to be."""
    span = None if arctangent.free else value_of(arctangent / PI, 0, 64, 2_000)
    if span is None or not span.bounded:
        return None
    part = Fraction(float(span.low)).limit_denominator(_MOST_STEPS)
    return part * PI if abs(part - float(span.low)) < 1e-12 else None


def _reductions(angles: list[Term]) -> list[Theorem] | None:
    """None if the units are too small."""
    if any(PI in subterms(angle) for angle in angles):
        angles = [*angles, PI / 2]
    multiples: dict[poly.Monomial, list[Fraction]] = {}
    for angle in angles:
        for monomial, times in polynomial(angle).items():
            multiples.setdefault(monomial, []).append(poly.exact(times))
    units = {monomial: abs(reduce(common_unit, times)) for monomial, times in multiples.items()}
    facts = {instance("special.angles"): None}
    for angle in angles:
        counts = {monomial: int(poly.exact(times) / units[monomial]) for monomial, times in polynomial(angle).items()}
        if sum(map(abs, counts.values())) > _MOST_STEPS:
            return None
        steps = [
            (1 if count > 0 else -1) * units[monomial] * poly.monomial_term(monomial)
            for monomial, count in counts.items()
            for _ in range(abs(count))
        ]
        facts |= dict.fromkeys(_additions(steps))
    for monomial, size in units.items():
        unit = normal_form(size * poly.monomial_term(monomial))
        bounds = bounds_of_constants([make("sin", unit), make("cos", unit)])
        facts |= dict.fromkeys([instance("special.pythagoras", x=unit), *bounds])
    return list(facts)


def _additions(steps: list[Term]) -> Iterator[Theorem]:
    for place in range(1, len(steps)):
        for name in ("special.sin_sum", "special.cos_sum"):
            yield instance(name, x=normal_form(total(steps[:place])), y=normal_form(steps[place]))
