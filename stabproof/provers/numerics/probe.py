"""A look at a goal at a few points, so that provers need not try what is plainly false."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from random import Random

from flint import ctx

from stabproof.kernel.theorem import Theorem
from stabproof.provers.numerics.balls import TIE, UNDEFINED, Meter, Point, score
from stabproof.provers.numerics.flattening import Flattener, TooLarge
from stabproof.provers.numerics.models import Model, model
from stabproof.provers.numerics.quadrature import Undefined, Unknown
from stabproof.provers.numerics.sampling import Space
from stabproof.provers.numerics.shapes import Shape
from stabproof.terms.build import TRUE
from stabproof.terms.sorts import SortError
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, spaces_of, var

# Sampling can't confirm these, and a point that wrongly passed for feasible would cost a proof.
_UNCERTAIN = frozenset("forall exists sup inf integ limit_left limit_right has_derivative".split())
_SHAPE = Shape(dimension=2, style="affine")


def looks_false(goal: Term, facts: Iterable[Term | Theorem]) -> bool:
    """Whether the goal clearly fails at some point where all the facts hold. In doubt, False. About a millisecond."""
    formulas = tuple(fact.conclusion if isinstance(fact, Theorem) else fact for fact in facts)
    free = goal.free.union(*(formula.free for formula in formulas))
    names = sorted(free, key=lambda x: x.key) + [var("#", sort) for sort in sorted(spaces_of(goal))]
    try:
        with ctx.workprec(128):
            found = _points(tuple(names), formulas)
            if found is None:
                return False
            flat = Flattener(_SHAPE.dimension)(_at(found[0], goal))
            if not operations(flat).isdisjoint(_UNCERTAIN - {"forall"}) or (flat.op != "forall" and _samples(flat)):
                return False
            test, meter = score(flat), Meter(6_000, 100, _SHAPE.dimension)
            for at in found[1]:
                at[None] = meter
                try:
                    if UNDEFINED < test(at) < -TIE:
                        return True
                except Unknown:
                    continue
    except (SortError, TooLarge):
        pass
    return False


def _samples(formula: Term) -> bool:
    return "forall" in operations(formula)


def _at(found: Model, formula: Term) -> Term:
    family = found.family
    return (
        formula if not family.spaces and all(x is value for x, value in family.values.items()) else family.at(formula)
    )


@lru_cache(maxsize=500)
def _points(names: tuple[Term, ...], facts: tuple[Term, ...]) -> tuple[Model, list[Point]] | None:
    if any(_plainly_uncertain(fact) for fact in facts):
        return None
    found, flatten = model(names, facts, _SHAPE), Flattener(_SHAPE.dimension)
    constraints = [flatten(_at(found, fact)) for fact in facts]
    if not operations(*constraints).isdisjoint(_UNCERTAIN):
        return None
    space, random, meter, points = (
        Space(found.parameters, constraints, TRUE, dimension=_SHAPE.dimension),
        Random(1),
        Meter(4_000, 100),
        [],
    )
    for number in range(16 if space.axes else 1):
        if sample := space.draw(random, number / 40, meter):
            try:
                points.append(space.point(sample, meter))
            except (Undefined, Unknown):
                continue
    return (found, points) if points else None


@lru_cache(maxsize=5_000)
def _plainly_uncertain(fact: Term) -> bool:
    return fact.op == "forall" and fact.args[0].data.kind in ("integer", "real", "vector")
