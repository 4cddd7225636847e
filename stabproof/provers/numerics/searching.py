"""The search for a point at which some constraints hold and a goal fails: models, then samples, then descent."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from random import Random

from flint import ctx, fmpq

from stabproof.provers.numerics.balls import TIE, UNDEFINED, Meter
from stabproof.provers.numerics.descent import descend, exact_values, simplest
from stabproof.provers.numerics.flattening import Flattener, TooLarge
from stabproof.provers.numerics.models import model
from stabproof.provers.numerics.sampling import Sample, Space
from stabproof.provers.numerics.shapes import Shape, is_built_in, shapes
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.sorts import SortError
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term


def kind_of(score: float) -> str:
    return "undefined" if score == UNDEFINED else "tie" if score == -TIE else "false" if score < 0 else "true"


def searches(claim: Claim, goal: Term, held: Term | None = None) -> Iterator[Search]:
    """One for each shape of witness, the simplest first."""
    for shape in shapes(claim.variables, [*claim.hypotheses, claim.conclusion]):
        try:
            search = Search(claim, goal, shape, held)
        except (SortError, TooLarge):
            continue
        yield search


class Search:
    """In one model."""

    def __init__(self, claim: Claim, goal: Term, shape: Shape, held: Term | None = None) -> None:
        """The constraints are the claim's hypotheses. A `held` variable has the value `setting`."""
        self.model = model(claim.variables, [*claim.hypotheses, goal, claim.conclusion], shape)
        formulas = [*(each for each in claim.hypotheses if not is_built_in(each, shape)), goal]
        self.held = held
        self.setting: fmpq | None = None
        flatten, family = Flattener(shape.dimension, bool(shape.size), shape.style == "grid"), self.model.family
        scalar = not family.spaces and all(x == value for x, value in family.values.items())
        *self.constraints, self.goal = (flatten(each if scalar else family.at(each)) for each in formulas)
        self.random = Random(1)
        self.met = 0  # at how many points the goal could be tested

    @cached_property
    def space(self) -> Space:
        return Space(
            self.model.parameters, self.constraints, self.goal, held=self.held, dimension=self.model.family.dimension
        )

    @cached_property
    def operations(self) -> frozenset[str]:
        return operations(self.goal, *self.constraints)

    def failures(self, draws: int, wildness: float, meter: Meter, turn: int = 0) -> Iterator[tuple[Space, Sample]]:
        """Each turn but the first orders the variables anew, and ends with descents from the tightest samples."""
        shuffled = turn > 1 and len(self.model.parameters) > 1
        space = (
            Space(
                self.model.parameters, self.constraints, self.goal, self.random, self.held, self.model.family.dimension
            )
            if shuffled
            else self.space
        )
        bits = 128 if turn < 2 else 1024 if turn % 4 == 3 else 256
        passed: dict[float, Sample] = {}
        reserve = meter.work // 2 if turn else 0
        for number in range(draws if space.movable else 1):
            if meter.work <= reserve:
                break
            with ctx.workprec(bits):
                sample = space.draw(self.random, wildness * min(1, 2 * number / draws), meter, self.setting)
            if sample:
                self.met += 1
                if sample.score < 0:
                    yield space, sample
                elif sample.score > TIE:
                    passed.setdefault(sample.score, sample)
        ranked = [passed[score] for score in sorted(passed)] if turn else []
        # The very tightest samples tend to crowd around a point of equality, so the starts are spread over the ranks.
        starts = {int(len(ranked) * share) for share in (0, 0.03, 0.1, 0.2, 0.35, 0.6)} if ranked else set()
        for start in sorted(starts, key=lambda rank: (rank * turn) % 7):
            with ctx.workprec(bits):
                sample = descend(space, ranked[start], self.random, meter, 20 + 10 * min(turn, 8))
            if sample.score < 0:
                yield space, sample

    def witness(self, space: Space, sample: Sample, work: int, nearby: bool = False) -> Witness:
        """The simplest point at which the goal fails in the same way, or more plainly. `nearby` only rounds."""
        kinds = {kind_of(sample.score), "false"}
        with ctx.workprec(max(256, 64 + 4 * max((each.step.height_bits() for each in sample.choices), default=0))):
            sample = simplest(space, sample, lambda score: kind_of(score) in kinds, Meter(work, 1_000), nearby)
        return self.model.at(exact_values(space, sample))
