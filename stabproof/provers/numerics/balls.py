"""The one evaluator of the searches, the samplers and the finite models: terms, compiled to closures on Arb's balls.

Balls are nearly as quick as floats here, never overflow, and carry their own rounding error, so a search needs no
tolerances. A vector or a matrix is a matrix of balls, a function a callable, and a point of a finite space its number.
A formula gives a score (`comparing`). Sampled quantifiers, series and integrals make this a guess. Only the kernel's
evaluator counts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from typing import Any, TypeAlias

from flint import arb, arb_mat, fmpq

from stabproof.provers.numerics import arrays, quadrature
from stabproof.provers.numerics.comparing import TIE, UNDEFINED, compared, equality
from stabproof.provers.numerics.meters import Meter
from stabproof.provers.numerics.operations import OPERATIONS
from stabproof.provers.numerics.quadrature import Undefined, Unknown, nearest
from stabproof.provers.numerics.shortcuts import RULES, closed_form
from stabproof.terms.build import conjuncts, rational
from stabproof.terms.sorts import INT, REAL, VEC, Sort, is_number
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Definition, Term, bound, bound_in, make, with_spaces

__all__ = ["TIE", "UNDEFINED", "Meter", "compiled", "cost", "number", "score", "size", "under"]

_0, _1, _OO = arb(0), arb(1), arb("inf")
_PROBES = [arb(value) for value in (0, 1, -1, 2, 0.5, -3, 0.125, 7, -0.375, 100, -1000)]
_INTEGERS = [arb(value) for value in (0, 1, -1, 2, 3, 4, 5, -3, 7, 100, -1000)]

# A value for each variable by its key, and the Meter under None.
Point: TypeAlias = dict[Any, Any]
Bound: TypeAlias = tuple[Any, ...]  # the values of the bound variables, the innermost first
# Each takes a Point and, for a term under binders, a Bound.
Compiled: TypeAlias = Callable[..., Any]
Number: TypeAlias = Callable[..., arb]
Score: TypeAlias = Callable[..., float]


def size(*terms: Term) -> int:
    return sum(1 for _ in subterms(*terms))


@lru_cache(maxsize=50_000)
def cost(term: Term) -> int:
    """The work of evaluating it once, but for the bodies of its binders."""
    return 1 if term.op == "lam" else min(1 + sum(map(cost, term.args)), 2_000)


def number(term: Term) -> Number:
    """It raises `Undefined` where an author's term has no value, and `Unknown` where it can't tell."""
    return compiled(term)


def score(formula: Term) -> Score:
    """`UNDEFINED` where a side has no value. It raises `Unknown` where it can't tell."""
    return compiled(formula)


@lru_cache(maxsize=10_000)
def under(variables: tuple[Term, ...], term: Term) -> Compiled:
    """The term, with these variables taken from the Bound, in this order."""
    return compiled(bound_in(variables[::-1], term))


@lru_cache(maxsize=40_000)
def compiled(term: Term) -> Compiled:
    if term.op in _LEAVES:
        return _LEAVES[term.op](term)
    rule = _SPECIAL.get(term.op, _operation if term.op in OPERATIONS else None)
    if rule is None:
        return _unknown
    compute = rule(term)
    return _remembered(term.key, compute) if term.op in _COSTLY and not term.loose else compute


def _unknown(at: Point, held: Bound = ()) -> Any:
    raise Unknown


def _remembered(key: bytes, compute: Compiled) -> Compiled:
    def recall(at: Point, held: Bound = ()) -> Any:
        if (memo := at[None].memo) is None:
            return compute(at, ())
        if key not in memo:
            memo[key] = compute(at, ())
        return memo[key]

    return recall


def _constant(value: Any) -> Compiled:
    return lambda at, held=(): value


def _numeral(term: Term) -> Compiled:
    exact = fmpq(term.data.numerator, term.data.denominator)
    ball = arb(exact)
    return _constant(ball) if ball.is_exact() else lambda at, held=(): arb(exact)


def _variable(term: Term) -> Compiled:
    key = term.key
    return lambda at, held=(): at[key]


def _bound(term: Term) -> Compiled:
    place = term.data
    return lambda at, held: held[place]


def _zero(sort: Sort, meter: Meter) -> Any:
    return _0 if is_number(sort) else arb_mat(meter.dimension, 1 if sort == VEC else meter.dimension)


def _operation(term: Term) -> Compiled:
    op, args = term.op, term.args
    if op == "mul" and not is_number(term.sort):  # Arb is quicker with the matrix first
        args = tuple(sorted(args, key=lambda arg: is_number(arg.sort)))
    function, parts = OPERATIONS[op], [(_whole if op in ("factorial", "binomial") else compiled)(arg) for arg in args]
    first, last = parts[0], parts[-1]
    if op == "pow" and rational(args[1]) == 2:
        return lambda at, held=(): (value := first(at, held)) * value
    if len(parts) == 1:
        return lambda at, held=(): function(first(at, held))
    if len(parts) == 2:
        return lambda at, held=(): function(first(at, held), last(at, held))
    if op in ("add", "mul", "min", "max"):
        return lambda at, held=(): reduce(function, [part(at, held) for part in parts])
    return lambda at, held=(): function(*[part(at, held) for part in parts])


def _whole(term: Term) -> Number:
    value = number(term)

    def checked(at: Point, held: Bound) -> arb:
        if not (ball := value(at, held)).contains_integer():
            raise Undefined
        return ball

    return value if term.sort == INT else checked


def _choice(term: Term) -> Compiled:
    args = term.args
    test = score(args[term.op == "provided"])
    then, otherwise = (compiled(args[0]), None) if term.op == "provided" else (compiled(args[1]), compiled(args[2]))

    def choose(at: Point, held: Bound = ()) -> Any:
        if (answer := test(at, held)) > 0:
            return then(at, held)
        if otherwise is None or answer == UNDEFINED:
            raise Undefined
        return otherwise(at, held)

    return choose


def _function(term: Term) -> Compiled:
    body, work = compiled(term.args[0]), cost(term.args[0])

    def close(at: Point, held: Bound = ()) -> Callable[[Any], Any]:
        spend = at[None].spend

        def function(argument: Any) -> Any:
            spend(work)
            return body(at, (argument, *held))

        return function

    return close


def _application(term: Term) -> Compiled:
    head, argument = map(compiled, term.args)
    return lambda at, held=(): head(at, held)(argument(at, held))


def _call(term: Term) -> Compiled:
    if (plain := closed_form(term)) is not None:
        return compiled(plain)
    parts, (definition, sorts) = [compiled(arg) for arg in term.args], term.data
    if rule := RULES.get(definition.name):
        given = [arg.sort for arg in term.args]
        return lambda at, held=(): rule(at[None], given, *[part(at, held) for part in parts])
    meaning = _meaning(definition, sorts)
    return lambda at, held=(): meaning(at, tuple([part(at, held) for part in parts]))


@lru_cache(maxsize=1_000)
def _meaning(definition: Definition, sorts: tuple[Sort, ...]) -> Compiled:
    body = bound_in(definition.parameters[::-1], definition.meaning)
    return compiled(with_spaces(body, dict(zip(definition.spaces, sorts, strict=True))))


def _sized(term: Term) -> Compiled:
    """What depends on the dimension."""
    op, argument = term.op, compiled(term.args[0])

    def build(at: Point, held: Bound = ()) -> arb_mat:
        k, dimension = nearest(argument(at, held)), at[None].dimension
        if op == "identity":
            return arrays.diagonal([1] * min(k, dimension), dimension)
        if k > dimension and at[None].horizon:  # a finite model is small, so its coordinates go round
            k, at[None].estimated = (k - 1) % dimension + 1, True
        if not 1 <= k <= dimension:
            raise Undefined
        return arrays.column([int(i + 1 == k) for i in range(dimension)])

    return build


def _ranged(term: Term) -> Compiled:
    op, (curve, low, high) = term.op, map(compiled, term.args)
    method = quadrature.series if op.startswith("sum") else quadrature.integral
    is_generic = _is_generic(term.args[0].args[0])

    def total(at: Point, held: Bound = ()) -> Any:
        meter, f, a, b = at[None], curve(at, held), low(at, held), high(at, held)
        if op == "prod" or not is_number(term.sort):
            values = [f(arb(k)) for k in _indices(a, b, meter)]
            return reduce(OPERATIONS["mul"], values, _1) if op == "prod" else sum(values, _zero(term.sort, meter))
        rule = method
        if is_generic and meter.horizon and rule is quadrature.integral:
            rule, meter.estimated = quadrature.fixed_integral, True
        try:
            return rule(f, a, b, meter.reach)
        except quadrature.Diverges:
            if is_generic and meter.horizon:
                meter.estimated, far = True, arb(meter.horizon)
                return rule(f, a if a.is_finite() else -far, b if b.is_finite() else far, meter.reach)
            if op.endswith("_ext"):
                return _OO
            raise

    return total


@lru_cache(maxsize=10_000)
def _is_generic(body: Term) -> bool:
    """Whether it gives a bound variable to an unknown function, or compares one with a random term."""
    if not body.loose or not any(x.sort.kind == "function" for x in body.free):
        return False
    return body.op in ("apply", "call", "integ") or any(map(_is_generic, body.args))


def _indices(low: arb, high: arb, meter: Meter) -> range:
    if not (low.contains_integer() and high.contains_integer()):
        raise Undefined
    if not high - low <= meter.reach:
        raise Unknown
    return range(nearest(low), nearest(high) + 1)


def _over_space(term: Term) -> Compiled:
    curve, source = compiled(term.args[0]), term.args[0].data

    def total(at: Point, held: Bound = ()) -> arb:
        f = curve(at, held)
        return sum([f(place) * mass for place, mass in at[None].points(source)], _0)

    return total


def _conditional(term: Term) -> Compiled:
    (variable, observed), (source, seen) = map(compiled, term.args), term.args[1].sort.parts

    def close(at: Point, held: Bound = ()) -> Callable[[Any], arb]:
        meter, x, z = at[None], variable(at, held), observed(at, held)
        outcomes = [(place, mass, z(place)) for place, mass in meter.points(source)]

        def average(outcome: Any) -> arb:
            label = z(outcome)
            alike = [(place, mass) for place, mass, other in outcomes if equality(label, other, seen, meter) > 0]
            return sum([x(place) * mass for place, mass in alike], _0) / sum([mass for _, mass in alike], _0)

        return average

    return close


def _candidates(function: Term, condition: Term) -> Callable[[Point, Bound], Iterable[Any]]:
    """Where to try a bound variable: all of a finite space or of a short range of integers, or else a sample."""
    sort = function.data
    if sort not in (INT, REAL):
        return lambda at, held: [place for place, _ in at[None].points(sort)]
    x = bound(0, sort)
    ends: tuple[list[Number], list[Number]] = ([], [])
    for part in conjuncts(condition):
        for place in (0, 1) if part.op in ("le", "lt") else ():
            if part.args[1 - place] == x and (0, sort) not in part.args[place].loose:
                ends[place].append(number(part.args[place]))

    def points(at: Point, held: Bound) -> Sequence[arb]:
        inner = (None, *held)
        low, high = (next((value for end in side if (value := end(at, inner)).is_finite()), None) for side in ends)
        if low is not None and high is not None:
            if sort == INT and high - low < at[None].reach:
                return [arb(k) for k in range(nearest(low), nearest(high) + 1)]
            values = [low + (high - low) * k / 8 for k in range(9)]
        elif low is not None or high is not None:
            values = [low + abs(step) if low is not None else high - abs(step) for step in _PROBES]  # type: ignore[operator]
        else:
            values = _INTEGERS if sort == INT else _PROBES
        at[None].estimated = True
        return [value.mid().floor() for value in values] if sort == INT else values

    return points


def _extreme(term: Term) -> Number:
    points, (curve, condition) = _candidates(term.args[0], term.args[1].args[0]), map(compiled, term.args)
    pick, empty = (arb.max, -_OO) if term.op == "sup" else (arb.min, _OO)

    def extreme(at: Point, held: Bound = ()) -> arb:
        value, inside = curve(at, held), condition(at, held)
        values = [value(x) for x in points(at, held) if inside(x) > 0]
        return reduce(pick, values) if values else empty

    return extreme


def _connective(formula: Term) -> Score:
    op, parts = formula.op, [score(arg) for arg in formula.args]
    first, last = parts[0], parts[-1]
    if op == "not":
        return lambda at, held=(): value if (value := first(at, held)) == UNDEFINED else -value
    if op == "implies":
        return lambda at, held=(): min(-p, 1.0) if (p := first(at, held)) < 0 else max(-p, last(at, held))
    pick = min if op == "and" else max
    return lambda at, held=(): pick([part(at, held) for part in parts])


def _quantified(formula: Term) -> Score:
    function, every = formula.args[0], formula.op == "forall"
    body = function.args[0]
    points, curve = _candidates(function, body.args[0] if every and body.op == "implies" else body), compiled(function)

    def decide(at: Point, held: Bound = ()) -> float:
        result, test = 1.0 if every else -1.0, curve(at, held)
        for x in points(at, held):
            result = min(result, test(x)) if every else max(result, test(x))
            if (result < 0) == every:
                break
        return result

    return decide


def _relation(op: str, left: Compiled, right: Compiled, sort: Sort = REAL) -> Score:
    def compare(at: Point, held: Bound = ()) -> float:
        try:
            a, b = left(at, held), right(at, held)
            return compared(op, a, b) if is_plain else equality(a, b, sort, at[None])
        except Undefined:
            return UNDEFINED

    is_plain = is_number(sort)
    return compare


def _comparison(formula: Term) -> Score:
    left, right = formula.args
    return _relation(formula.op, compiled(left), compiled(right), left.sort)


def _has_derivative(formula: Term) -> Score:
    curve, centre, slope = map(compiled, formula.args)
    return _relation("eq", lambda at, held: quadrature.slope(curve(at, held), centre(at, held)), slope)


def _converges(formula: Term) -> Score:
    exists = _relation("le", number(make("sum" if formula.op == "summable" else "integral", *formula.args)), _INFINITY)
    return lambda at, held=(): max(exists(at, held), -1.0)


_INFINITY = _constant(_OO)
_LEAVES: dict[str, Callable[[Term], Compiled]] = {
    "var": _variable,
    "bound": _bound,
    "num": _numeral,
    "point": lambda term: _constant(term.data),
    "pi": lambda _: lambda at, held=(): arb.pi(),
    "e": lambda _: lambda at, held=(): arb.const_e(),
    "oo": lambda _: _INFINITY,
    "dim": lambda _: lambda at, held=(): arb(at[None].dimension),
    "origin": lambda _: lambda at, held=(): _zero(VEC, at[None]),
    "false": lambda _: _constant(-1.0),
    **dict.fromkeys(("true", "has_integ"), lambda _: _constant(1.0)),
}
_SPECIAL: dict[str, Callable[[Term], Compiled]] = {
    "lam": _function,
    "apply": _application,
    "call": _call,
    "integ": _over_space,
    "conditional": _conditional,
    "has_derivative": _has_derivative,
    **dict.fromkeys(("ite", "provided"), _choice),
    **dict.fromkeys(("basis", "identity"), _sized),
    **dict.fromkeys(("sum", "sum_ext", "prod", "integral", "integral_ext"), _ranged),
    **dict.fromkeys(("sup", "inf"), _extreme),
    **dict.fromkeys(("not", "and", "or", "implies"), _connective),
    **dict.fromkeys(("forall", "exists"), _quantified),
    **dict.fromkeys(("summable", "integrable"), _converges),
    **dict.fromkeys(("le", "lt", "eq"), _comparison),
}
_COSTLY = frozenset("apply call integ conditional sum sum_ext prod integral integral_ext sup inf".split()) | frozenset(
    "norm inner matmul inverse eigenvalue spectral".split()
)
