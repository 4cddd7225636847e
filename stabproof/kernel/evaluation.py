"""The numerical rules, and the evaluator behind them.

A term evaluates to an interval that holds its value at each point of a box, and a formula to True or False if it is so
at each point. Anything else is None: an unspecified value, an operation that can't be computed, a tie, or no work left.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx, fmpq

from stabproof.kernel import coordinates, enclosure, intervals
from stabproof.kernel.coordinates import Table
from stabproof.kernel.derivatives import derivative
from stabproof.kernel.enclosure import Box
from stabproof.kernel.intervals import MINUS_OO, PLUS_OO, ZERO, Interval, at_most, below, between, exactly
from stabproof.kernel.theorem import Rejected, Sequent, Theorem, rule
from stabproof.terms import build
from stabproof.terms.build import DIM, OO, all_of, eq, implies, inner, integ, ite, negation, sqrt, total
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, REAL, VEC, Sort, is_number
from stabproof.terms.substitution import fresh, opened, replace, unfolded, variables
from stabproof.terms.tree import Term, lam, make, num, point, transform
from stabproof.terms.vocabulary import INDEPENDENT, INDEPENDENT_GIVEN, SAME_LAW

_MOST_DIMENSIONS = 10_000
_REDUCIBLE = frozenset(("call", "provided", "ite", "first", "second", "apply", "index", "pow", "inner", "norm"))
_REDUCIBLE |= {"trace", "det", "prod", "derivative"}


@dataclass
class _Work:
    """One unit is one subterm evaluated once."""

    left: int
    given: int


def _every(values: Iterable[bool | None]) -> bool | None:
    result: bool | None = True
    for value in values:
        if value is False:
            return False
        result = result and value
    return result


def _not(value: bool | None) -> bool | None:
    return None if value is None else not value


def _points(sort: Sort) -> list[tuple[Term, Fraction]]:
    """The points of a finite sort, with their masses. Any other sort gives none."""
    if sort.kind == "product":
        return [(make("pair", a, b), u * v) for a, u in _points(sort.parts[0]) for b, v in _points(sort.parts[1])]
    return [(point(sort, number), weight) for number, weight in enumerate(sort.weights)]


class Scope:
    """Ranges for some variables. A term without them is the business of the scope around this one.

    `limits` are ranges of other terms: the scope speaks only of the points where they hold.
    """

    def __init__(self, dimension: int, work: int | _Work) -> None:
        self.dimension, self._work = dimension, work if isinstance(work, _Work) else _Work(work, work)
        self._outer: Scope | None = None
        self._box: Box = {}
        self._limits: Box = {}
        self._sharp = False
        self._variables: frozenset[Term] = frozenset()
        self._known: dict[bytes, Interval | None] = {}
        self._truths: dict[bytes, bool | None] = {}
        self._tables: dict[Term, Table | None] = {}
        self._totals: dict[Term, Interval | None] = {}

    def within(self, box: Box, limits: Box | None = None, sharp: bool = False) -> Scope:
        """An inner scope. If `sharp`, it tries Taylor forms on the relations that intervals leave open."""
        scope = Scope(self.dimension, self._work)
        scope._outer, scope._box, scope._limits, scope._sharp = self, box, limits or {}, sharp
        scope._variables, scope._known = frozenset(box), {x.key: span for x, span in box.items()}
        return scope

    def spend(self, units: int) -> bool:
        self._work.left -= units
        return self._work.left < 0

    @property
    def spent(self) -> bool:
        return self._work.left < 0

    @property
    def nearly_spent(self) -> bool:
        return self._work.left < self._work.given // 2

    def reduced(self, term: Term) -> Term:
        """An equal term, one step nearer to arithmetic, or the term itself."""
        op, args = term.op, term.args
        if op == "call":
            return unfolded(term)
        if op == "provided":
            return args[0]
        if op == "ite" and (test := self.truth(args[0])) is not None:
            return args[1] if test else args[2]
        if op in ("first", "second") and args[0].op == "pair":
            return args[0].args[op == "second"]
        if op in ("apply", "first", "second", "index") and (head := self.reduced(args[0])) is not args[0]:
            return make(op, head, *args[1:])
        if op in ("inner", "norm") and (u := self.table(args[0])) and (v := self.table(args[-1])):
            parts = [a**2 if a == b else a * b for (a,), (b,) in zip(u, v, strict=True)]
            return total(parts) if op == "inner" else sqrt(total(parts))
        if op == "trace" and (rows := self.table(args[0])):
            return total(row[k] for k, row in enumerate(rows))
        if op in ("det", "inverse", "matpow", "spectral"):
            return coordinates.by_products(self, term)
        if op == "symmetrized":
            return (args[0] + build.transpose(args[0])) / 2
        if op == "prod" and (indices := self.integers(*args[1:])) is not None:
            return build.product_of(map(args[0], indices))
        if op == "derivative" and (slope := self._slope(*args)) is not None:
            return slope
        if op == "conditional" and _points(args[0].data):
            x, y = (fresh(name, args[0].data, args) for name in "xy")
            level = eq(args[1](x), args[1](y))
            return lam(y, make("real", integ(x, ite(level, args[0](x), 0))) / make("real", integ(x, ite(level, 1, 0))))
        if op == "pow" and args[0].op == "norm":
            return inner(args[0].args[0], args[0].args[0]) ** (args[1] / 2)
        if op == "pow" and args[0].op == "sqrt" and (base := self.real(args[0].args[0])) and base.low >= 0:
            return args[0].args[0] ** (args[1] / 2)
        return term

    def number(self, term: Term) -> Interval | None:
        """A set that holds the value of a term, which may be `PLUS_OO` or `MINUS_OO`."""
        if term.key in self._known:
            return self._known[term.key]
        if self._outer and term.free.isdisjoint(self._variables):
            return self._outer.number(term)
        value = None if self.spend(1) else self._number(term)
        if self._limits and (limit := self._limits.get(term)) and term.sort in (INT, REAL):
            narrowed = intervals.meet(value or limit, limit)
            value = value if below(narrowed, narrowed) or not narrowed.low <= narrowed.high else narrowed
        self._known[term.key] = value
        return value

    def real(self, term: Term) -> Interval | None:
        value = self.number(term)
        return None if value is PLUS_OO or value is MINUS_OO else value

    def integer(self, term: Term) -> int | None:
        return value.integer if (value := self.real(term)) else None

    def _number(self, term: Term) -> Interval | None:
        op, args = term.op, term.args
        if op in _REDUCIBLE and (plain := self.reduced(term)) is not term:
            return self.number(plain)
        match op:
            case "num":
                return exactly(fmpq(term.data.numerator, term.data.denominator))
            case "pi" | "e":
                ball = arb.pi() if op == "pi" else arb.const_e()
                return between(ball, ball)
            case "oo":
                return PLUS_OO
            case "dim":
                return exactly(self.dimension) if self.dimension else None
            case "eigenvalue":
                return coordinates.eigenvalue_of(self, args[0], *map(self.integer, args[1:]))
            case "index":
                return exactly(args[0].data) if args[0].op == "point" else None
            case "ite":
                a, b = self.real(args[1]), self.real(args[2])
                return a and b and intervals.hull(a, b)
            case "sum" | "integral":
                return None if (value := self._total(term)) is PLUS_OO else value
            case "sum_ext" | "integral_ext" if args[0].sort.parts[1] != EXT:
                x, body = opened(args[0], args)
                inside = [args[1] <= x, x <= args[2]] if op == "sum_ext" else [args[1] < x, x < args[2]]
                proper = self._for_all(x, implies(all_of(*inside), body >= 0))
                if proper and (op == "sum_ext" or self.truth(args[1] <= args[2])):
                    return self._total(make(op.removesuffix("_ext"), *args))
                return None
            case "integ" if args[0].sort.parts[1] != EXT and (line := self._on_line(args[0])) is not None:
                return self.number(line)
            case "integ":
                parts = [weight * args[0](each) for each, weight in _points(args[0].data)]
                return self.number(total(parts)) if parts else None
            case "sup" | "inf":
                members = self._members(args[1])
                tests = [(each, self.truth(args[1](each))) for each in members or ()]
                if members is None or any(test is None for _, test in tests):
                    return None
                empty = -OO if op == "sup" else OO
                chosen = [args[0](each) for each, test in tests if test]
                return self.number(make("max" if op == "sup" else "min", empty, empty, *chosen))
        values = [value for arg in args if (value := self.number(arg))] if is_number(term.sort) else []
        if not args or len(values) < len(args):
            return None
        if any(value is PLUS_OO or value is MINUS_OO for value in values):
            return _at_infinity(op, values)
        return intervals.apply(op, values)

    def integers(self, low: Term, high: Term) -> range | None:
        """The integers between two terms, if there is work left to visit them."""
        ends = [
            (value := self.real(end)) and intervals.apply(op, [value]) for op, end in (("ceil", low), ("floor", high))
        ]
        first, last = (end.integer if end else None for end in ends)
        return None if first is None or last is None or last - first > self._work.left else range(first, last + 1)

    def _on_line(self, f: Term) -> Term | None:
        """`integ` as a series or an integral. The two agree where that is enclosed: it then converges absolutely."""
        if f.data == VEC and self.dimension == 1:
            x = fresh("x", REAL, [f])
            f = lam(x, f(x * build.basis(1)))
        return make("sum" if f.data == INT else "integral", f, -OO, OO) if f.data in (INT, REAL) else None

    def _members(self, condition: Term) -> list[Term] | None:
        """Finitely many points, outside which the condition is false."""
        x, formula = opened(condition)
        if x.sort != INT:
            return [each for each, _ in _points(x.sort)] or None
        if (plain := self.reduced(formula)) is not formula:
            return self._members(lam(x, plain))
        span = enclosure.bounds(self, [formula], frozenset([x])).get(x)
        if span and type(span.low) is type(span.high) is fmpq and span.high - span.low <= 10_000:
            return [num(k) for k in range(int(span.low.ceil()), int(span.high.floor()) + 1)]
        parts = [self._members(lam(x, part)) for part in formula.args] if formula.op in ("and", "or") else []
        if formula.op == "false" or (
            parts.count(None) < len(parts) if formula.op == "and" else parts and None not in parts
        ):
            return [each for part in parts for each in part or ()]
        return None

    def partial_sum(self, body: Term, index: Term, indices: range) -> Interval | None:
        result = intervals.ZERO
        for k in indices:
            if self.spend(1) or (value := self.within({index: exactly(k)}).real(body)) is None:
                return None
            result = intervals.add(result, value)
        return result

    def _total(self, term: Term) -> Interval | None:
        """Of a sum or an integral, with `PLUS_OO` for one that diverges."""
        if term not in self._totals:
            try:
                self._totals[term] = self._ranged(term.op, *term.args)
            except enclosure.Diverges:
                self._totals[term] = PLUS_OO
        return self._totals[term]

    def _ranged(self, op: str, f: Term, low: Term, high: Term) -> Interval | None:
        x, body = opened(f, [low, high])
        a, b = self.number(low), self.number(high)
        if not a or not b or a is PLUS_OO or b is MINUS_OO or (op == "integral" and ctx.prec > 256):
            return None
        varies = (not (span := self.number(each)) or span.exact is None for each in f.free | low.free | high.free)
        if (op == "integral" or not (a.bounded and b.bounded)) and any(varies):
            return None  # over a range of a parameter, no refinement would make it narrow
        if a is MINUS_OO and b is PLUS_OO:
            left, right = self._ranged(op, f, low, num(0)), self._ranged(op, f, num(int(op == "sum")), high)
            return left and right and intervals.add(left, right)
        if a is MINUS_OO:
            return self._ranged(op, lam(x, f(-x)), -high, -low)
        low, high = (end if end.sort != EXT else make("real", end) for end in (low, high))
        if op == "integral":
            body = f(low - 1 + 1 / x) / x**2 if b is PLUS_OO else (high - low) * f(low + (high - low) * x)
            return enclosure.integral(self, body, x)
        indices = self.integers(low, low if b is PLUS_OO else high)
        if indices is None:
            return None
        return enclosure.series(self, body, x, indices.start) if b is PLUS_OO else self.partial_sum(body, x, indices)

    def table(self, array: Term) -> Table | None:
        """The entries of a vector or a matrix."""
        if self._outer and array.free.isdisjoint(self._variables):
            return self._outer.table(array)
        if array not in self._tables:
            self._tables[array] = coordinates.table(self, array)
        return self._tables[array]

    def _slope(self, f: Term, point: Term) -> Term | None:
        """A term for the derivative, where the function is seen to be smooth."""
        x, body = opened(f, [point, *self._variables])
        if not (centre := self.real(point)):
            return None
        near = self.within({x: intervals.add(centre, Interval(fmpq(-1, 2**40), fmpq(1, 2**40)))})

        def scalar(part: Term, _: int) -> Term | None:
            if (
                part.op == "sum"
                and x not in make("add", *part.args[1:]).free
                and (indices := near.integers(*part.args[1:])) is not None
            ):
                return transform(total(map(part.args[0], indices)), scalar)
            if x not in part.free or part.op == "lam" or near.spend(1):
                return part
            return None if (plain := near.reduced(part)) is part else transform(plain, scalar)

        try:
            formula = derivative(lam(x, transform(body, scalar)), point).conclusion
        except Rejected:
            return None
        smooth, slope = formula.args if formula.op == "implies" else (build.TRUE, formula)
        return slope.args[2] if self.truth(smooth) else None

    def truth(self, formula: Term) -> bool | None:
        if self._outer and formula.free.isdisjoint(self._variables):
            return self._outer.truth(formula)
        if formula.key not in self._truths:
            self._truths[formula.key] = None if self.spend(1) else self._truth(formula)
        return self._truths[formula.key]

    def _truth(self, formula: Term) -> bool | None:
        if build.is_call(formula, INDEPENDENT, INDEPENDENT_GIVEN, SAME_LAW) and _points(formula.args[0].sort.parts[0]):
            return _every(map(self.truth, _at_single_values(formula)))
        if (plain := self.reduced(formula)) is not formula:
            return self.truth(plain)
        op, args = formula.op, formula.args
        match op:
            case "true" | "false":
                return op == "true"
            case "not":
                return _not(self.truth(args[0]))
            case "and":
                return _every(map(self.truth, args))
            case "or" | "implies":
                parts = args if op == "or" else (make("not", args[0]), args[1])
                return _not(_every(_not(self.truth(part)) for part in parts))
            case "le" | "lt" | "eq" if args[0] == args[1]:
                return op != "lt"
            case "le" | "lt":
                return self._ordered(args[0], args[1], op == "lt")
            case "eq":
                return self._equal(*args)
            case "forall" | "exists":
                x, body = opened(args[0])
                body = body if op == "forall" else _denial(body)
                value = self._for_all(x, body)
                return value if op == "forall" else _not(value)
            case "summable" if self.real(args[1]) and self.real(args[2]):
                return True
            case "summable" | "integrable":
                result = self._total(make("sum" if op == "summable" else "integral", *args))
                return result and result is not PLUS_OO
            case "has_derivative" if (slope := self._slope(*args[:2])) is not None:
                return self.truth(eq(slope, self.reduced(args[2])))
            case "has_integ":
                return True if self.real(make("integ", *args)) else None
        return None

    def _for_all(self, x: Term, body: Term) -> bool | None:
        if x not in body.free:
            return self.truth(body)
        few = self._members(lam(x, body.args[0])) if x.sort == INT and body.op == "implies" else None
        if few is not None and len(few) <= 8:
            return _every(self.truth(replace(body, {x: each})) for each in few)
        if x.sort in (INT, REAL):
            return enclosure.always(self, body, [x])
        cases = [replace(body, {x: each}) for each, _ in _points(x.sort)]
        return _every(map(self.truth, cases)) if cases else None

    def _ordered(self, left: Term, right: Term, strict: bool) -> bool | None:
        a, b = self.number(left), self.number(right)
        if a and b and (below if strict else at_most)(a, b):
            return True
        if a and b and (at_most if strict else below)(b, a):
            return False
        if not (self._sharp and self._outer):
            return None
        # A Taylor form can't cross a corner, so each branch gets its own.
        lows = (left.args[0], -left.args[0]) if left.op == "abs" else left.args if left.op == "max" else (left,)
        highs = right.args if right.op == "min" else (right,)
        if len(lows) * len(highs) > 1:
            return all(self._ordered(low, high, strict) for low in lows for high in highs) or None
        gaps = enclosure.lower_bounds(self._outer, right - left, self._box)
        return any((below if strict else at_most)(ZERO, gap) for gap in gaps) or None

    def _equal(self, left: Term, right: Term) -> bool | None:
        sort = left.sort
        if is_number(sort):
            if self._sharp and (self._ordered(left, right, True) or self._ordered(right, left, True)):
                return False
            a, b = self.number(left), self.number(right)
            if not a or not b:
                return None
            return False if below(a, b) or below(b, a) else (at_most(a, b) and at_most(b, a)) or None
        if sort == BOOL:
            return self.truth(make("and", make("implies", left, right), make("implies", right, left)))
        if sort == VEC:
            return self.truth(eq(inner(left - right, left - right), 0))
        if sort == MAT:
            return self.truth(eq(build.trace(build.transpose(left - right) @ (left - right)), 0))
        if sort.kind == "function":
            x = fresh("x", sort.parts[0], [left, right])
            return self._for_all(x, eq(left(x), right(x)))
        views = {"points": ["index"], "product": ["first", "second"]}.get(sort.kind)
        return _every(self.truth(eq(make(op, left), make(op, right))) for op in views) if views else None


def _at_single_values(call: Term) -> list[Term]:
    """A statement that is linear in the indicators of sets of values, at each set of one value that is taken."""
    cases = [unfolded(call)]
    for random in [call.args] if build.is_call(call, SAME_LAW) else [call.args[:1], call.args[1:2]]:
        x = fresh("x", cases[0].args[0].data.parts[0], [call])
        values = dict.fromkeys(each(outcome) for each in random for outcome, _ in _points(each.sort.parts[0]))
        cases = [case.args[0](lam(x, eq(x, value))) for case in cases for value in values]
    return cases


def _denial(formula: Term) -> Term:
    """The negation, written so that a conjunction's bounds are premises."""
    return make("implies", formula, make("false")) if formula.op == "and" else negation(formula)


def _at_infinity(op: str, values: list[Interval]) -> Interval | None:
    """The few operations whose value at an infinite argument is needed here."""
    infinite = {value is PLUS_OO for value in values if value is PLUS_OO or value is MINUS_OO}
    if op in ("min", "max"):
        winner, loser = (PLUS_OO, MINUS_OO) if op == "max" else (MINUS_OO, PLUS_OO)
        rest = [value for value in values if value is not loser]
        return winner if (op == "max") in infinite else intervals.apply(op, rest) if rest else loser
    if op in ("add", "neg") and len(infinite) == 1:
        return PLUS_OO if (True in infinite) == (op == "add") else MINUS_OO
    return ZERO if op == "real" else None


def _precisions(bits: int) -> Iterator[int]:
    return (precision for precision in (64, 256, 1024, 4096, 16384, 65536) if precision <= max(bits, 64))


def truth_of(formula: Term, dimension: int = 0, bits: int = 4096, work: int = 200_000) -> bool | None:
    """Whether a formula holds, at precisions that rise to `bits`. A dimension of 0 leaves vectors unknown."""
    if not 0 <= dimension <= _MOST_DIMENSIONS:
        raise Rejected("the dimension is out of range")
    for precision in _precisions(bits):
        scope = Scope(dimension, work * 256 // max(256, precision))  # long numbers make each unit dearer
        with ctx.workprec(precision):
            value = scope.truth(formula)
        if value is not None or scope.nearly_spent:
            return value
    return None


def value_of(term: Term, dimension: int = 0, bits: int = 64, work: int = 200_000) -> Interval | None:
    """An interval that holds the value of a closed term."""
    with ctx.workprec(bits):
        return Scope(dimension, work).number(term)


@rule
def evaluate(formula: Term, dimension: int = 0, bits: int = 4096, work: int = 200_000) -> Sequent:
    """A formula that is computed to be true. Given a dimension, the theorem rests on `dim = dimension`."""
    value = truth_of(formula, dimension, bits, work)
    if not value:
        raise Rejected("evaluation does not settle the formula" if value is None else "the formula is false")
    return Sequent(frozenset([eq(DIM, dimension)] if dimension else []), formula)


@rule
def in_coordinates(term: Term, dimension: int) -> Sequent:
    """If `dim = dimension`, a number made of vectors and matrices written with `basis` is the usual formula."""
    if term.op not in ("inner", "norm", "trace", "det") or not 1 <= dimension <= _MOST_DIMENSIONS:
        raise Rejected("expected an inner product, a norm, a trace or a determinant, and a positive dimension")
    return Sequent(frozenset([eq(DIM, dimension)]), eq(term, Scope(dimension, 100_000).reduced(term)))


@rule
def enclose(goal: Term, work: int, *premises: Theorem) -> Term:
    """A formula that holds throughout the box that the premises give, but for the parts that they exclude.

    A term with a bound is a side of the box if it is a variable, or if none of its variables has a bound.
    """
    given = all_of(*(premise.conclusion for premise in premises))
    formula = implies(given, goal)
    scope = Scope(0, work)
    with ctx.workprec(128):
        bounded = enclosure.bounds(scope, [given], formula.free)
        names: dict[Term, Term] = {}
        for term in bounded:
            if term.sort in (INT, REAL) and term.free.isdisjoint(bounded):
                names[term] = fresh("side", term.sort, [formula, *names.values()])
        formula = replace(formula, names)
        value = enclosure.always(scope, formula, [x for x in variables(formula) if x.sort in (INT, REAL)])
    if not value:
        raise Rejected("the enclosure does not settle the goal" if value is None else "the goal fails in the box")
    return goal
