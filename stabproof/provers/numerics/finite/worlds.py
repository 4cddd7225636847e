"""One finite model. A variable gets its value at some arguments when that is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, arb_mat

from stabproof.provers.numerics.balls import TIE, Bound, compiled, under
from stabproof.provers.numerics.comparing import equality
from stabproof.provers.numerics.finite.classes import SHAPES, Bowl, Shaping
from stabproof.provers.numerics.finite.clauses import BINDING, Clause, Plan, class_of
from stabproof.provers.numerics.finite.draws import Regime, Site, Spaces, chance, drawn, pick
from stabproof.provers.numerics.quadrature import Undefined, Unknown
from stabproof.provers.numerics.shapes import SET
from stabproof.terms.build import TRUE
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, INT, Sort, is_number, within
from stabproof.terms.tree import Term

_DEEPEST = 20
_ATTEMPTS = 8
_PARTS = tuple(arb(n) / 64 for n in (11, 19, 25, 37, 43, 53))
_PENDING = object()


class _Instance(NamedTuple):
    clause: Clause
    held: Bound  # the values of its generic variables


class World(dict[Any, Any]):
    """A `Point` of the evaluator. Use it at a precision of `BITS`."""

    def __init__(self, plan: Plan, regime: Regime, work: int) -> None:
        self.plan, self.regime, self.meter = plan, regime, Spaces(regime, work)
        self.unmet = False  # whether some clause could not be met
        self._values: dict[object, Any] = {}
        self._drawing: list[Term] = []
        self._tossed: dict[tuple[int, ...], int] = {}
        self._calls = 0
        super().__init__({None: self.meter})

    def value(self, term: Term) -> Any:
        """It raises `Undefined` or `Unknown`."""
        self.plan.knows(term)
        return compiled(term)(self)

    def is_model(self, fully: bool = True) -> bool:
        """Whether all the hypotheses hold, as far as their values have been asked for or can be tested.

        Unless `fully`, those with a quantifier or a class of their own are not tested.
        """
        checks = (each for each in self.plan.checks if fully or (not each.generic and each.formula.op in RELATIONS))
        return (
            not self.unmet
            and all(self.value(each.closed) >= (0 if fully else -TIE) for each in checks)
            and not self.unmet
        )

    def __missing__(self, key: bytes) -> Any:
        variable = self.plan.variables[key]
        value = self._leaf(variable, (), Site(hash(variable)), variable.sort)
        if variable not in self._drawing:  # else it is a value on trial
            self[key] = value
        return value

    def _leaf(self, variable: Term, arguments: tuple[Any, ...], site: Site, sort: Sort) -> Any:
        clauses = self.plan.clauses.get((variable, len(arguments)))
        self.meter.spend(2 if site.continuous else 1)
        if not clauses and sort.kind == "function":
            return self._fresh(variable, arguments, site, sort, 0)
        key = (site.variable, len(arguments), site.discrete, *map(float, site.continuous))
        if (value := self._values.get(key)) is _PENDING:
            raise Unknown
        if value is not None:
            return value
        if not clauses:
            value = self._values[key] = self._fresh(variable, arguments, site, sort, 0)
            return value
        if len(self._drawing) > _DEEPEST:
            raise Unknown
        memo, self.meter.memo, self._values[key] = self.meter.memo, None, _PENDING
        self._drawing.append(variable)
        try:
            found = [each for clause in clauses if (each := self._instance(clause, arguments))]
            value = self._met(found, key, site, sort, lambda n: self._fresh(variable, arguments, site, sort, n))
            value = self._guarded(value) if found else value
        finally:
            self._drawing.pop()
            self.meter.memo, self._values[key] = memo, value
        return value

    def _guarded(self, value: Any) -> Any:
        """A function that a clause gave may call on another, and that on the next, without end."""
        if not callable(value) or isinstance(value, Bowl):
            return value

        def function(argument: Any) -> Any:
            if self._calls > _DEEPEST:
                raise Unknown
            self._calls += 1
            try:
                return self._guarded(value(argument))
            finally:
                self._calls -= 1

        return function

    def _fresh(self, variable: Term, arguments: tuple[Any, ...], site: Site, sort: Sort, attempt: int) -> Any:
        if sort == SET:
            members = (1 + int(3 * chance(self.regime.seed, site.variable)), *range(1, 5))
            return lambda k: self._member(variable, arguments, site, k, members)
        if sort.kind == "function":
            source, target = sort.parts
            return lambda x: self._leaf(variable, (*arguments, x), site.at(x, source, self.meter), target)
        signed = self.regime.signed and variable not in self.plan.positive
        if signed and variable in self.plan.negative:
            return -drawn(self.regime, site, sort, attempt, False, self.meter)
        return drawn(self.regime, site, sort, attempt, signed, self.meter)

    def _member(self, variable: Term, arguments: tuple[Any, ...], site: Site, k: arb, members: Sequence[int]) -> Any:
        """A set of integers has a few small members, and the first of these unless a clause says otherwise."""
        inner = site.at(k, INT, self.meter)
        if (variable, len(arguments) + 1) not in self.plan.clauses and inner.discrete[-1] == members[0]:
            return 1.0
        return self._leaf(variable, (*arguments, k), inner, BOOL) if inner.discrete[-1] in members else -1.0

    def _at(self, instance: _Instance, term: Term) -> Any:
        return under(instance.clause.statement.generic, term)(self, instance.held)

    def _instance(self, clause: Clause, arguments: tuple[Any, ...]) -> _Instance | None:
        """The clause at these arguments, if it speaks of them."""
        held: list[Any] = [None] * len(clause.statement.generic)
        pairs = list(zip(clause.patterns, arguments, strict=True))
        rest = []
        for pattern, argument in pairs:
            if pattern.place is None or held[pattern.place] is not None:
                rest.append((pattern.term, argument))
            else:
                held[pattern.place] = value = argument - pattern.offset if pattern.offset else argument
                if pattern.term.sort == INT and value < 0:
                    return None  # where a recursion starts
        instance = _Instance(clause, tuple(held))
        try:
            if any(equality(self._at(instance, term), given, term.sort, self.meter) < 0 for term, given in rest):
                return None
            guard = clause.statement.guard
            return instance if guard == TRUE or clause.pointwise is not None or self._at(instance, guard) > 0 else None
        except (Undefined, Unknown):
            self.meter.spend(1)
            return None

    def _met(self, found: list[_Instance], key: object, site: Site, sort: Sort, fresh: Callable[[int], Any]) -> Any:
        """A value that meets these clauses, or as many of them as it can."""
        if not found:
            return fresh(0)
        classes = [each for each in found if class_of(each.clause.statement.formula)]
        tests = [each for each in found if each not in classes]

        def shaped(attempt: int) -> Any:
            value = fresh(attempt)
            for each in classes:
                formula = each.clause.statement.formula
                others = [arg for k, arg in enumerate(formula.args) if k != (class_of(formula) == "gradient")]
                shaping = Shaping(self.regime, site, self.meter, formula)
                value = SHAPES[class_of(formula)](shaping, value, *(self._at(each, arg) for arg in others))
            return value

        best: tuple[int, Any] | None = None
        for value, meets in self._proposals(tests, key, site, sort, shaped):
            self._values[key] = value
            failures = sum(
                self.plan.weights[each.clause] for each in tests if each is not meets and not self._holds(each)
            )
            if not failures:
                return value
            if best is None or failures < best[0] or meets:
                best = failures, value
            if meets:
                break
        self.unmet |= best is not None and best[0] >= BINDING
        return best and best[1]

    def _holds(self, instance: _Instance) -> bool:
        formula = instance.clause.statement.formula
        if instance.clause.pointwise is not None:
            return False
        try:
            result: float = self._at(instance, formula)
        except (Undefined, Unknown):
            self.meter.spend(1)
            return False
        return result > 0 or (result == -TIE and instance.clause in self.plan.premises)

    def _ends(self, instance: _Instance, sort: Sort) -> list[Any]:
        ends = []
        for term in instance.clause.ends:
            try:
                ends.append(self._at(instance, term))
            except (Undefined, Unknown):
                self.meter.spend(1)
        ends = [end for end in ends if not isinstance(end, arb) or end.is_finite()]
        return [end for end in ends if sort != INT or end.contains_integer() or not instance.clause.defines]

    def _is_tight(self, clause: Clause, site: Site) -> bool:
        """Whether to meet it with equality. A variable at a numeral, such as 0, would make too much vanish."""
        formula = clause.statement.formula
        if formula.op == "eq" or (self.regime.edge and clause in self.plan.premises):
            return True
        if self.regime.edge < 2 or formula.op != "le" or self.plan.weights[clause] < BINDING:
            return False
        numerals = [side for side in formula.args if not side.free]
        return not numerals or (
            all(side.data != 0 for side in numerals) and chance(self.regime.seed, site.variable) < 0.5
        )

    def _toss(self, site: Site) -> int:
        """For a variable with a few values. On four outcomes, any two of the first three take all pairs of values."""
        *indices, last = site.discrete or (0,)
        turn = self._tossed.setdefault((site.variable, *indices), len(self._tossed))
        return ((1 + turn % 3) & last).bit_count() + self.regime.seed // 10 + turn // 3

    def _proposals(
        self, tests: list[_Instance], key: object, site: Site, sort: Sort, fresh: Callable[[int], Any]
    ) -> Iterator[tuple[Any, _Instance | None]]:
        """Values to try, each with the equation or premise that gave it, which nothing else may overrule."""
        tight = [each for each in tests if self._is_tight(each.clause, site)]
        for each in sorted(tight, key=lambda each: not each.clause.defines):
            is_final = each.clause.statement.formula.op == "eq" or each.clause in self.plan.premises
            self._values[key] = _PENDING
            for end in self._ends(each, sort)[:1]:
                if sort != INT or end.contains_integer():
                    yield end, each if is_final else None
            if not each.clause.ends:
                for value in self._adjusted(each, key, sort, fresh(0), None):
                    yield value, each if each.clause.pointwise is not None else None
        for each in (each for each in tests if each.clause.statement.formula.op == "or"):
            self._values[key] = _PENDING
            if ends := self._ends(each, sort):
                yield ends[self._toss(site) % len(ends)], None
        yield fresh(0), None
        part = pick(_PARTS, self.regime.seed, site.variable, () if self.regime.level else site.discrete)
        if is_number(sort):
            self._values[key] = _PENDING
            ends = sorted((end for each in tests for end in self._ends(each, sort)), key=float)
            yield from ((value, None) for value in _beside(ends, part, fresh(0), sort))
        for each in tests:
            if not each.clause.ends:
                yield from ((value, None) for value in self._adjusted(each, key, sort, fresh(0), part))
        if sort.kind != "function":
            yield from ((fresh(attempt), None) for attempt in range(1, _ATTEMPTS))

    def _adjusted(self, instance: _Instance, key: object, sort: Sort, value: Any, part: arb | None) -> Iterator[Any]:
        """The value scaled or shifted so that the sides may be equal or, given a part, so that one has room."""
        formula, place = instance.clause.statement.formula, instance.clause.pointwise
        if formula.op not in RELATIONS or sort == INT:
            return
        sides = formula.args[:: 1 if instance.clause.variable in formula.args[0].free else -1]
        is_mean = sort.kind == "function" and within(sort.parts[1], sides[0].sort)
        self._values[key] = value
        try:
            if place is None:
                own, other = (self._at(instance, side) for side in sides)
            elif not is_mean or sort.parts[0].kind != "space":
                return
            else:
                gaps = {}
                for x, _ in self.meter.points(sort.parts[0]):
                    at = instance._replace(held=(*instance.held[:place], x, *instance.held[place + 1 :]))
                    gaps[x] = self._at(at, sides[1]) - self._at(at, sides[0])
                yield lambda x: value(x) + gaps[x]
                return
        except (Undefined, Unknown, TypeError):
            self.meter.spend(1)
            return
        if isinstance(own, arb) and isinstance(other, arb) and (ratio := other / own) > 0:
            ratio = ratio if part is None else ratio * part if ratio < 1 else ratio / part
            yield from (_mapped(value, lambda x, by=by: x * by) for by in (ratio, ratio.sqrt(), 1 / ratio))
        if part is None and is_mean:
            yield _mapped(value, lambda x: x + (other - own))


def _mapped(value: Any, change: Callable[..., Any]) -> Any:
    if callable(value):
        return lambda x: _mapped(value(x), change)
    return change(value) if isinstance(value, arb | arb_mat) else value


def _beside(ends: Sequence[arb], part: arb, free: arb, sort: Sort) -> Iterator[arb]:
    """A number between each two ends, and beyond the last and the first. The sign of a free draw comes first."""
    if not ends:
        return
    if sort == INT:
        near = [round(float(end)) + by for by in (1, -1, 0) for end in ends if abs(end) < 10**9]
        yield from map(arb, sorted(near, key=lambda value: value < 1 <= free))  # a size of 0 makes all vanish
        return
    step = abs(free)
    values = [low + (high - low) * part for low, high in pairwise(ends)]
    values += [ends[0] * part if ends[0] > 0 else ends[0] - step, ends[-1] / part if ends[-1] > 0 else ends[-1] + step]
    yield from sorted(values, key=lambda value: not value * free > 0)
