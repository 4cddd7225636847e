"""Points at which some constraints hold, drawn one variable at a time.

Given the earlier variables, the landmarks of the next cut its line into pieces. A value is chosen on a landmark, beside
one, between two, or from the simple numbers, and is kept if the constraints that it completes hold. A point remembers
these choices, so that it follows a boundary when an earlier variable moves.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from random import Random
from typing import NamedTuple

from flint import arb, fmpq

from stabproof.provers.numerics.balls import Meter, Number, Point, Score, cost, number, score, size
from stabproof.provers.numerics.landmarks import Equation, equations, solutions
from stabproof.provers.numerics.quadrature import Undefined, Unknown, nearest
from stabproof.terms.build import TRUE, conjuncts
from stabproof.terms.sorts import INT, REAL, within
from stabproof.terms.substitution import substitute, variables
from stabproof.terms.tree import Term, make

_SIMPLE = [fmpq(*pair) for pair in ((1, 1), (2, 1), (1, 2), (3, 1), (1, 10), (10, 1), (4, 1), (1, 4), (5, 1), (3, 2))]
_FRACTIONS = [fmpq(*pair) for pair in ((1, 2), (1, 4), (1, 3), (1, 10), (1, 100), (2, 5))]
_MOST_LANDMARKS = 10


class Choice(NamedTuple):
    """The value `start + step * unit`. `start` is a landmark's number, or None for 0.

    `towards` is the landmark whose distance is the unit; if it is `start` itself, the unit is its size; None gives 1.
    """

    step: fmpq
    start: int | None = None
    towards: int | None = None


class Sample(NamedTuple):
    score: float  # of the goal
    choices: tuple[Choice, ...]
    values: tuple[arb, ...]


@dataclass
class Axis:
    variable: Term
    landmarks: list[Term] = field(default_factory=list)
    places: list[Number] = field(default_factory=list)
    tests: list[Score] = field(default_factory=list)  # the constraints of which this is the last variable
    pinned: bool = False  # whether one of them is an equation
    cost: int = 10


class Space:
    """The points of some parameters that meet the constraints, and the score of a goal there."""

    def __init__(
        self,
        parameters: Sequence[Term],
        constraints: Sequence[Term],
        goal: Term,
        random: Random | None = None,
        held: Term | None = None,
        dimension: int = 1,
    ) -> None:
        """Given `random`, the order of the variables is shuffled. A `held` variable comes first, and is not moved."""
        self.held, self._dimension = held, dimension
        self.solved: dict[Term, Term] = {}
        constraints = [part for each in constraints for part in conjuncts(each)]
        if not random or random.random() < 0.7:
            constraints, goal = self._eliminate(constraints, goal)
        known = dict.fromkeys([*variables(*constraints), *parameters])
        order = _ordered([x for x in known if x not in self.solved and x != held], constraints, random)
        order = order if held is None else [held, *order]
        self.axes = [Axis(x) for x in order]
        self.movable = list(enumerate(self.axes))[held is not None :]
        self.goal, self._cost = score(goal), _work(goal) + 10
        self._closed = [score(each) for each in constraints if not each.free]
        rank = {x: place for place, x in enumerate(order)}
        for each in constraints:
            if each.free:
                axis = self.axes[max(rank[x] for x in each.free)]
                axis.tests.append(score(each))
                axis.pinned |= each.op == "eq"
                axis.cost += _work(each)
        firm = [
            pair for each in constraints for pair in equations(each) if each.op != "and" or pair != each.args[0].args
        ]
        self._place(firm, list(equations(goal)))

    def _eliminate(self, constraints: list[Term], goal: Term) -> tuple[list[Term], Term]:
        """Solve each equation that gives a variable one value."""
        for place in range(len(constraints)):
            if (each := constraints[place]).op != "eq":
                continue
            left, right = each.args
            for x in sorted(variables(each), key=lambda x: x in (left, right))[::-1]:
                found = solutions(left, right, x)
                if (
                    x != self.held
                    and len(found) == 1
                    and found[0].sort in (INT, REAL)
                    and within(found[0].sort, x.sort)
                ):
                    change = {x: found[0]}
                    self.solved = {**{y: substitute(value, change) for y, value in self.solved.items()}, **change}
                    constraints, goal = [substitute(part, change) for part in constraints], substitute(goal, change)
                    # What remains of it says that the solution is defined, and is one. As `and`, it pins nothing.
                    constraints[place] = make("and", constraints[place], TRUE)
                    break
        return constraints, goal

    def _place(self, firm: list[Equation], loose: list[Equation]) -> None:
        """Give each equation to its last variable. Where two bounds of one meet is an equation for the earlier ones."""
        for axis in reversed(self.axes):
            x = axis.variable
            found = []
            for pending in (firm, loose):
                mine = dict.fromkeys(pair for pair in pending if x in pair[0].free or x in pair[1].free)
                pending[:] = [pair for pair in pending if pair not in mine]
                found.append(list(dict.fromkeys(each for pair in mine for each in solutions(*pair, x))))
            firm += islice((pair for pair in combinations(found[0], 2) if pair[0].free or pair[1].free), 4)
            axis.landmarks = list(dict.fromkeys([*found[0], *found[1]]))[:_MOST_LANDMARKS]
            axis.places = [number(each) for each in axis.landmarks]
            axis.cost += size(*axis.landmarks) // 2

    def _start(self, meter: Meter) -> Point:
        meter.dimension = self._dimension
        return {None: meter}

    def draw(self, random: Random, wildness: float, meter: Meter, setting: fmpq | None = None) -> Sample | None:
        """At wildness 0 the numbers are simple; towards 1 they range over many orders of magnitude.

        `setting` is the value of the held variable.
        """
        at = self._start(meter)
        choices: list[Choice] = []
        values: list[arb] = []
        try:
            meter.spend(self._cost)
            if any(test(at) < 0 for test in self._closed):
                return None
            for axis in self.axes:
                marks = {k: value for k, place in enumerate(axis.places) if (value := _tried(place, at)) is not None}
                for _ in range(10):
                    meter.spend(axis.cost)
                    choice = _chosen(random, wildness, axis, marks)
                    if (
                        values
                        and not axis.pinned
                        and random.random() < 0.1
                        and (same := random.choice(choices)).start is None
                    ):
                        choice = same
                    if setting is not None and not values:
                        choice = Choice(setting)
                    if _admits(axis, _value(choice, marks), at):
                        break
                else:
                    return None
                choices.append(choice)
                values.append(at[axis.variable.key])
            return Sample(self.goal(at), tuple(choices), tuple(values))
        except Unknown:
            return None

    def follow(self, choices: Sequence[Choice], meter: Meter) -> Sample | None:
        """The point that these choices give, if it meets the constraints."""
        at = self._start(meter)
        try:
            meter.spend(self._cost + sum(axis.cost for axis in self.axes) // 2)
            if any(test(at) < 0 for test in self._closed):
                return None
            for axis, choice in zip(self.axes, choices, strict=True):
                marks = {k: axis.places[k](at) for k in choice[1:] if isinstance(k, int)}
                if not _admits(axis, _value(choice, marks), at):
                    return None
            return Sample(self.goal(at), tuple(choices), tuple(at[axis.variable.key] for axis in self.axes))
        except (Unknown, Undefined):
            return None

    def point(self, sample: Sample, meter: Meter) -> Point:
        """The value of each parameter, the solved ones included."""
        at: Point = {axis.variable.key: value for axis, value in zip(self.axes, sample.values, strict=True)}
        at |= self._start(meter)
        return at | {x.key: number(value)(at) for x, value in self.solved.items()}


def _work(formula: Term) -> int:
    """A part that is written out many times is evaluated as often."""
    return max(size(formula), cost(formula) // 3)


def _tried(place: Number, at: Point) -> arb | None:
    try:
        value = place(at)
    except (Undefined, Unknown):
        return None
    return value if value.is_finite() else None


def _value(choice: Choice, marks: dict[int, arb]) -> arb:
    step, start, towards = choice
    if start is None:
        return arb(step)
    origin = marks[start]
    if not step:
        return origin
    return origin + step * (1 if towards is None else abs(origin) if towards == start else marks[towards] - origin)


def _admits(axis: Axis, value: arb, at: Point) -> bool:
    at[axis.variable.key] = arb(nearest(value)) if axis.variable.sort == INT else value
    for test in axis.tests:
        if test(at) < 0:
            return False
    return True


def _magnitude(random: Random, wildness: float, whole: bool) -> fmpq:
    if random.random() >= wildness:
        return fmpq(1 + int(random.random() ** 2 * 6)) if whole else _SIMPLE[int(random.random() ** 2 * len(_SIMPLE))]
    spread = random.choice((0.4, 0.4, 1, 1, 2, 4, 12, 40)[: 3 + int(wildness * 5.9)])
    exponent = abs(random.gauss(0.5, spread)) if whole else random.gauss(0, spread)
    return fmpq(int(100 * 10 ** (exponent % 1))) * fmpq(10) ** (int(exponent // 1) - 2)


def _chosen(random: Random, wildness: float, axis: Axis, marks: dict[int, arb]) -> Choice:
    whole, luck = axis.variable.sort == INT, random.random()
    sign = 1 if random.random() < 0.65 else -1
    if not marks or (luck > 0.75 and not axis.pinned):
        return Choice(fmpq(0) if random.random() < 0.15 else sign * _magnitude(random, wildness, whole))
    numbers = list(marks)
    start = random.choice(numbers)
    if luck < 0.2 or (axis.pinned and luck < 0.9):
        return Choice(fmpq(0), start)
    if luck < 0.5 and len(numbers) > 1:
        part = _magnitude(random, 1 if wildness else 0, False) if random.random() < wildness else None
        step = random.choice(_FRACTIONS) if part is None else part / (1 + part) if part > 1 else part
        return Choice(step, start, random.choice([k for k in numbers if k != start]))
    relative = random.random() < 0.5 and marks[start] != 0
    return Choice(sign * _magnitude(random, wildness, whole), start, start if relative else None)


def _ordered(names: list[Term], constraints: list[Term], random: Random | None) -> list[Term]:
    """From the back: next comes the variable for which the constraints that remain are most easily solved."""
    names, order = list(names), []
    if random:
        random.shuffle(names)

    def trouble(x: Term) -> int:
        mine = [each for each in constraints if x in each.free and len(each.free) > 1 and each.op in ("le", "lt", "eq")]
        stuck = sum(8 if each.op == "eq" else 2 for each in mine if x not in each.args and not solutions(*each.args, x))
        inside = 0 if random else sum(x not in each.args for each in mine)
        return stuck + inside + 4 * max(0, sum(each.op == "eq" for each in mine) - 1) + (x.sort == INT)

    while names:
        last = min(reversed(names), key=trouble) if len(names) <= 12 else names[-1]
        names.remove(last)
        order.append(last)
        constraints = [each for each in constraints if last not in each.free]
    return order[::-1]
