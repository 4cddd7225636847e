"""A step in a few finite models, under one choice of definitions and premises."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from flint import arb, arb_mat

from stabproof.checking.findings.atoms import Naming, certain, is_plain
from stabproof.checking.findings.conventions import dimension, either_sign, limits_in_order, ranges
from stabproof.checking.findings.ends import last_values, lengths, telescoped
from stabproof.checking.findings.grounds import Choice, Ground, defined_by, generalised
from stabproof.provers.numerics.arrays import diagonal, eigensystem
from stabproof.provers.numerics.balls import under
from stabproof.provers.numerics.comparing import numbers_in
from stabproof.provers.numerics.finite import Plan, Regime, World
from stabproof.provers.numerics.finite.clauses import Statement, occurrences, spine
from stabproof.provers.numerics.quadrature import Undefined, Unknown
from stabproof.terms.build import ONE, TRUE, ZERO, eq
from stabproof.terms.sorts import INT, MAT, VEC, Sort, is_number
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, num, var

MARK = 7919  # a numeral that stands for the unknown of an equation, since the reader knows no such symbol
UNKNOWN = var("#unknown")
_WORK = 8_000  # for one evaluation
_FIRST_WORK = 16_000  # for the printed step in all its models
_SEARCH_WORK = 24_000
_QUADRATURE = 8  # times as much, for a step with an integral or a series of known functions
_OVERHEAD = 12  # what one costs besides its sums and functions
_T = TypeVar("_T")
_ACCURACY = 1e-7
_SEEDS = 3
_COUNTERS = frozenset("ijkst")
_FIRST = Regime(0, edge=1, symmetric=True)
# Premises are met with equality in all but the last two. An identity holds in each, and many an inequality is tight in
# one of those with a single coordinate, a single outcome or constant sequences.
GENERIC = (_FIRST._replace(seed=10), _FIRST._replace(seed=20, dimension=3, signed=True))
DEGENERATE = (
    _FIRST._replace(seed=30, dimension=1, outcomes=1),
    _FIRST._replace(seed=40, dimension=1, outcomes=1, edge=2, curvature=0),
    _FIRST._replace(seed=50, dimension=1, level=True, edge=2, curvature=1),
    _FIRST._replace(seed=60, dimension=1, edge=2, curvature=1, signed=True),
)
SLACK = (_FIRST._replace(seed=70, edge=0, signed=True), _FIRST._replace(seed=80, edge=0, dimension=1, spread=2))
# Where its variables agree, an inequality between means is tight. The last two give signs and sizes a second draw.
SPECIAL = (
    _FIRST._replace(seed=300, outcomes=1, edge=2, alike=1),
    _FIRST._replace(seed=310, dimension=1, outcomes=1, alike=2),
    *(regime._replace(seed=regime.seed + 300) for regime in DEGENERATE[1::2]),
)
USUAL = (*GENERIC, *DEGENERATE, *SLACK)
EXTREME = tuple(_FIRST._replace(seed=100 + 10 * k, dimension=1 + k % 2, spread=2 + k % 3) for k in range(12))
_NO_VALUE = (
    RecursionError,
    AttributeError,
    Undefined,
    Unknown,
    TypeError,
    ValueError,
    ZeroDivisionError,
    OverflowError,
)


def kin(regime: Regime) -> list[Regime]:
    """Others of its kind."""
    return [regime._replace(seed=regime.seed + 1000 * k) for k in range(1, 4)]


class Order(Enum):
    """How the left side compares with the right."""

    VOID = "both are 0"
    EQUAL = "="
    BELOW = "<"
    ABOVE = ">"
    APART = "neither, as of two vectors"


class Sides(NamedTuple):
    left: Term
    sign: str  # =, <= or >=
    right: Term

    def allows(self, order: Order) -> bool:
        return order in (Order.VOID, Order.EQUAL) or order.value == self.sign[0]


def _numbers(sides: Sides, values: Sequence[Any], world: World) -> list[tuple[arb, arb]]:
    """The gap and the size of the sides: for each coordinate, or for each eigenvalue of two ordered matrices."""
    left, right = values
    if isinstance(left, arb) and isinstance(right, arb):
        return [(right - left, abs(left) + abs(right))]
    if isinstance(left, arb) or isinstance(right, arb):  # as in `v = 0` and `A ⪰ λ`
        number, array = (left, right) if isinstance(left, arb) else (right, left)
        size = array.nrows()
        spread = diagonal([number] * size, size) if array.ncols() == size else arb_mat(size, 1, [number] * size)
        left, right = (spread, array) if number is left else (array, spread)
    first, second = numbers_in(left, sides.left.sort, world.meter), numbers_in(right, sides.right.sort, world.meter)
    scale = sum(map(abs, (*first, *second)), arb(0))
    if sides.sign != "=" and MAT in (sides.left.sort, sides.right.sort):
        return [(value, scale) for value in eigensystem(right - left)[0]]
    return [(b - a, scale) for a, b in zip(first, second, strict=True)]


def needs_quadrature(term: Term) -> bool:
    is_endless = term.op.startswith("integral") or (term.op.startswith("sum") and term.args[2].op == "oo")
    return is_endless and all(x.sort.kind != "function" for x in term.free)


def _final(sort: Sort) -> Sort:
    return _final(sort.parts[1]) if sort.kind == "function" else sort


class Trial:
    def __init__(self, sides: Sides, bounds: Sequence[Ground], choice: Choice) -> None:
        is_dear = len(choice.grounds) < 2 and any(map(needs_quadrature, subterms(sides.left, sides.right)))
        self._scale = _QUADRATURE if is_dear else 1
        self.work = _FIRST_WORK * self._scale  # counted and not timed, so that every run gives the same findings
        self.choice, self.bounds, self._naming = choice, bounds, Naming({num(MARK): UNKNOWN})
        self._is_certain = bool(choice.premises)
        for premise in choice.premises:
            if not is_plain(premise.atom):
                self._naming.add(premise.atom)
        formulas = [each.statement.formula for each in choice.premises]
        dropped = [atom for each in formulas[:1] for atom in lengths(each, *map(certain, sides[::2]), *formulas[1:])]
        dropped = dropped if sides.sign != "=" and choice.drops else []
        for atom in (*dropped, *(atom for each in formulas if choice.drops for atom in telescoped(each))):
            if not is_plain(atom):
                self._naming.add(atom)
        self.sides = self.posed(sides)
        self.plan = Plan((), self.sides.left, self.sides.right)
        self.has_dropped = False  # whether it has set anything to its least value
        self.is_whole = all(self._add_premise(each.statement, each.atom) for each in choice.premises)
        for atom in map(self._naming, dropped):
            self.has_dropped |= self.plan.add(generalised(Statement((), TRUE, eq(atom, 0)), atom), atom, tested=False)
        self._add_grounds(bounds)
        self.plan.positive = set(filter(self._is_positive, self.plan.variables.values()))
        self.plan.negative = {x for side in self.sides[::2] for x in either_sign(side) if is_number(x.sort)}
        self._worlds: dict[Regime, World | None] = {}
        self._doubts = 0  # regimes in which no model met the hypotheses

    def _is_positive(self, variable: Term) -> bool:
        """Whether it is drawn so, unless a hypothesis says otherwise."""
        is_signed = any(variable in either_sign(side) for side in self.sides[::2])
        return variable.op == "var" and _final(variable.sort) not in (VEC, MAT) and not is_signed

    def _is_idle(self, statement: Statement) -> bool:
        """Whether it is a sign that every draw meets."""
        op, args = statement.formula.op, statement.formula.args
        if op not in ("le", "lt") or args[0] not in (ZERO, ONE) or (args[0] == ONE and args[1].sort != INT):
            return False
        return self._is_positive(spine(args[1])[0])

    def _add_premise(self, statement: Statement, atom: Term) -> bool:
        statement = generalised(statement, atom)
        named = statement._replace(formula=self._naming(statement.formula), guard=self.term(statement.guard))
        used = named.formula.free | named.guard.free
        named = named._replace(generic=tuple(x for x in named.generic if x in used))
        owner = self._naming(atom)
        head, arguments = spine(owner)
        if named.generic and is_number(owner.sort) and self._lacks_start(head, named.formula):
            first = head(0, *(0 if each == arguments[0] else each for each in arguments[1:]))
            self.plan.add(Statement((), TRUE, eq(first, 0)), first, tested=False)
        for last, least in last_values(named, *self.sides[::2]) if self.choice.drops else ():
            is_computed = spine(last)[0] == head  # by the premise, so that only its bound is free to meet it
            free = least if is_computed else last
            self.has_dropped |= self.plan.add(Statement((), TRUE, eq(last, least)), free, tested=False)
        return self.plan.add(named, owner, is_premise=True)

    def _lacks_start(self, head: Term, premise: Term) -> bool:
        """Whether the premise is a recursion whose first value the step leaves out. It is then taken to be 0."""
        own, used = (
            [each for term in terms for each in occurrences(term) if spine(each)[0] == head]
            for terms in ([premise], self.sides[::2])
        )
        if len(own) < 2 or len(used) != 1 or head.sort.parts[0] != INT or used[0] == head:
            return False
        return spine(used[0])[1][0].op == "var" and spine(used[0])[1][0] not in premise.free

    def _add_grounds(self, bounds: Sequence[Ground]) -> None:
        chosen = {each.ground for each in self.choice.premises}
        for ground in self.choice.definitions:
            statement = self._statement(ground.statement)
            if (owner := defined_by(statement)) is not None:
                general = generalised(statement, owner, is_definition=True)
                self.plan.add(general, owner, tested=False)
        names = set(self.plan.variables.values())
        others = dict.fromkeys(each.statement for each in bounds if each not in chosen)
        self.plan.assume([self._statement(each) for each in others if not self._is_idle(each)], near=names)
        for statement in dimension(self.sides.left, self.sides.right):
            self.plan.add(statement, statement.formula.args[0], tested=False)
        formulas = [
            self.sides.left,
            self.sides.right,
            *(self.term(each.statement.formula) for each in self.choice.grounds),
        ]
        for statement, weight in dict.fromkeys(each for formula in formulas for each in ranges(formula)):
            self.plan.add(statement, weight=weight, tested=False)
        self.plan.checks += (each for side in self.sides[::2] for each in limits_in_order(side))

    def _statement(self, statement: Statement) -> Statement:
        if not self._is_certain:
            return statement
        formula, guard = self.term(statement.formula), self.term(statement.guard)
        return Statement(tuple(x for x in statement.generic if x in formula.free | guard.free), guard, formula)

    def term(self, term: Term) -> Term:
        """As this trial reads it."""
        return self._naming(certain(term) if self._is_certain else term)

    def posed(self, sides: Sides) -> Sides:
        return Sides(self.term(sides.left), sides.sign, self.term(sides.right))

    @property
    def atoms(self) -> dict[Term, Term]:
        return self._naming.atoms

    def world(self, regime: Regime) -> World | None:
        """One in which the printed step has a value, and that meets the hypotheses if any of a few does."""
        if regime not in self._worlds:
            found = None
            for seed in range(regime.seed, regime.seed + (_SEEDS if self._doubts < 2 else 1)):
                world = World(self.plan, regime._replace(seed=seed), _WORK)
                if self._order(self.sides, world) is None:
                    if world.meter.work < 0:
                        break
                    continue
                found = world
                if self._within(world, partial(world.is_model, fully=False)) or world.meter.work < 0:
                    break
            else:
                self._doubts += 1
            self._worlds[regime] = found
        return self._worlds[regime]

    def order(self, sides: Sides, regime: Regime) -> Order | None:
        """Of sides that are `posed`. None where one has no value."""
        world = self.world(regime)
        return None if world is None else self._order(sides, world)

    def refill(self) -> None:
        """Before each search for edits."""
        self.work = _SEARCH_WORK * self._scale

    def _within(self, world: World, compute: Callable[[], _T]) -> _T | None:
        if self.work <= 0:
            return None
        world.meter.work = allowed = _WORK * self._scale
        try:
            return compute()
        except _NO_VALUE:
            return None
        finally:
            self.work -= allowed - world.meter.work + _OVERHEAD

    def _gaps(self, sides: Sides, world: World | None) -> list[tuple[arb, arb]]:
        if world is None:
            return []
        return self._within(world, lambda: _numbers(sides, [world.value(side) for side in sides[::2]], world)) or []

    def _order(self, sides: Sides, world: World) -> Order | None:
        if not (numbers := self._gaps(sides, world)):
            return None
        signs = set()
        for gap, scale in numbers:
            if gap != 0 and gap.is_finite():
                signs.add(gap > 0)
            elif not gap.rad() <= _ACCURACY * scale + 1e-25:
                return None
        if not signs:
            return Order.EQUAL if any(scale > 1e-20 for _, scale in numbers) else Order.VOID
        return Order.APART if len(signs) > 1 else Order.BELOW if signs.pop() else Order.ABOVE

    def orders(self, sides: Sides, regimes: Sequence[Regime]) -> Iterator[Order]:
        return filter(None, (self.order(sides, regime) for regime in regimes))

    def holds(self, sides: Sides, regimes: Sequence[Regime] = ()) -> bool:
        """In every model in which it has a value, and in a few at least."""
        count = 0
        for order in self.orders(sides, regimes or self.regimes):
            if not sides.allows(order):
                return False
            count += order != Order.VOID or sides.sign == "="
        return count >= 2

    def fits(self, sides: Sides) -> bool:
        return self.holds(sides) and (sides.sign == "=" or Order.EQUAL in self.orders(sides, self.regimes))

    @property
    def regimes(self) -> tuple[Regime, ...]:
        return USUAL if self.sides.sign == "=" or self.imbalance[0] or self.imbalance[1] > 1 else (*USUAL, *SPECIAL)

    @cached_property
    def explains(self) -> bool:
        """An inequality between unrelated quantities may hold in a few models by chance."""
        is_worth_it = self.is_near or not self.choice.grounds if self.sides.sign == "=" else not self.imbalance[0]
        return is_worth_it and self.holds(self.sides)

    @property
    def settles(self) -> bool:
        """Whether it holds in a way that leaves no call for other premises: not merely with room to spare."""
        return self.explains and (
            self.sides.sign == "=" or not self.imbalance[1] or Order.EQUAL in self.orders(self.sides, USUAL)
        )

    @cached_property
    def imbalance(self) -> list[int]:
        return self.imbalance_of(self.sides)

    @cached_property
    def _indices(self) -> set[Term]:
        """Those that were read as real, since nothing says that they are whole."""
        places = (place for side in self.sides[::2] for each in occurrences(side) for place in spine(each)[1])
        return {place for place in places if place.op == "var" and place.data in _COUNTERS}

    def imbalance_of(self, sides: Sides) -> list[int]:
        """For each side, how many of the symbols that it comes down to the other lacks. The lesser is first."""
        left, right = (self.plan.sources(side) - self._indices for side in (sides.left, sides.right))
        small, large = (left - right, right - left)[:: -1 if sides.sign == ">=" else 1]
        small = frozenset(x for x in small if sides.sign == "=" or not self.plan.has_slope(x))
        bounds = {x: found for x in small if sides.sign != "=" and (found := self.plan.bounded(x) & large)}
        return sorted((len(small) - len(bounds), len(large.difference(*bounds.values()))))

    @property
    def is_near(self) -> bool:
        """Whether one edit could make its sides agree."""
        fewer, more = self.imbalance
        return more <= (4 if not fewer else 2) and fewer <= 1

    @cached_property
    def failures(self) -> list[Regime]:
        """Where the printed step fails."""
        orders = ((regime, self.order(self.sides, regime)) for regime in self.regimes)
        found = [regime for regime, order in orders if order and not self.sides.allows(order)]
        if len(found) == 1 and self.sides.sign != "=" and found[0] not in (*GENERIC, *SLACK):
            found += (each for each in kin(found[0]) if self.fails(each))
        return found

    def fails(self, regime: Regime) -> bool:
        return not self.sides.allows(self.order(self.sides, regime) or Order.VOID)

    def is_rescued(self, ties: Sequence[Regime] = ()) -> bool:
        """Whether it holds with room in some model, so that a condition on its symbols' sizes could make it true.

        Given models in which it ought to be tight, only those of the first one's kind count.
        """
        alike = [each._replace(seed=200 + 10 * k, spread=2 + k % 3) for each in ties[:1] for k in range(9)]
        orders = self.orders(self.sides, alike or (*GENERIC, *DEGENERATE, *EXTREME))
        return any(order.value == self.sides.sign[0] != "=" for order in orders)

    def distance(self, sides: Sides, regime: Regime) -> float | None:
        """Between the sides."""
        return max((abs(float(gap)) for gap, _ in self._gaps(sides, self.world(regime))), default=None)

    def share(self, sides: Sides, regime: Regime) -> float:
        """The distance between the sides, as a part of their size."""
        gaps = self._gaps(sides, self.world(regime))
        return max((abs(float(gap / size)) for gap, size in gaps if size > 0), default=1)

    def gap(self, sides: Sides, regime: Regime, value: float) -> float | None:
        """A number that is 0 where the sides agree, with this value for the unknown."""
        if (world := self.world(regime)) is None:
            return None
        self.plan.knows(sides.left, sides.right)
        parts, equation = [under((UNKNOWN,), side) for side in (sides.left, sides.right)], sides._replace(sign="=")
        numbers = self._within(world, lambda: _numbers(equation, [part(world, (arb(value),)) for part in parts], world))
        total = sum([gap * (1 + k / 7) for k, (gap, _) in enumerate(numbers or ())], arb(0))
        return float(total) if numbers and total.is_finite() else None

    def number(self, term: Term, regime: Regime) -> float | None:
        world = self.world(regime)
        value = None if world is None else self._within(world, lambda: world.value(self.term(term)))
        return float(value) if isinstance(value, arb) and value.is_finite() else None
