"""The one evaluator of the searches, the samplers and the finite models: terms, compiled to closures on Arb's balls.

Balls are nearly as quick as floats here, never overflow, and carry their own rounding error, so a search needs no
tolerances. A vector or a matrix is a matrix of balls, a function a callable, and a point of a finite space its number.
A formula gives a score (`comparing`). Sampled quantifiers, series and integrals make this a guess. Only the kernel's
evaluator counts.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import Any, TypeAlias

from flint import arb, arb_mat, fmpq

from stabproof.provers.numerics import arrays, binders, quadrature
from stabproof.provers.numerics.comparing import TIE, UNDEFINED, compared, equality
from stabproof.provers.numerics.meters import Bound, Compiled, Meter, Point
from stabproof.provers.numerics.operations import OPERATIONS
from stabproof.provers.numerics.quadrature import Undefined, Unknown, nearest
from stabproof.provers.numerics.shortcuts import RULES, closed_form
from stabproof.terms.build import rational
from stabproof.terms.sorts import BOOL, INT, REAL, VEC, Sort, is_number
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Definition, Term, bound_in, make, with_spaces

__all__ = ["TIE", "UNDEFINED", "Bound", "Meter", "Point", "compiled", "cost", "number", "score", "size", "under"]

_OO = arb("inf")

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
    if term.sort == BOOL and term.op in ("ite", "provided", "call", "apply", "forall", "exists"):
        compute = _scored(compute)
    return _remembered(term.key, compute) if term.op in _COSTLY and not term.loose else compute


def _unknown(at: Point, held: Bound = ()) -> Any:
    raise Unknown


def _scored(compute: Compiled) -> Score:
    def test(at: Point, held: Bound = ()) -> Any:
        try:
            return compute(at, held)
        except Undefined:
            return UNDEFINED

    return test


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


def _connective(formula: Term) -> Score:
    op, parts = formula.op, [score(arg) for arg in formula.args]
    first, last = parts[0], parts[-1]
    if op == "not":
        return lambda at, held=(): value if (value := first(at, held)) == UNDEFINED else -value
    if op == "implies":
        return lambda at, held=(): min(-p, 1.0) if (p := first(at, held)) < 0 else max(-p, last(at, held))
    pick = min if op == "and" else max
    return lambda at, held=(): pick([part(at, held) for part in parts])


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
    "origin": lambda _: lambda at, held=(): binders.zero(VEC, at[None]),
    "false": lambda _: _constant(-1.0),
    **dict.fromkeys(("true", "has_integ"), lambda _: _constant(1.0)),
}
_SPECIAL: dict[str, Callable[[Term], Compiled]] = {
    "lam": _function,
    "apply": _application,
    "call": _call,
    "integ": partial(binders.over_space, compiled=compiled),
    "conditional": partial(binders.conditional, compiled=compiled),
    "has_derivative": _has_derivative,
    **dict.fromkeys(("ite", "provided"), _choice),
    **dict.fromkeys(("basis", "identity"), _sized),
    **dict.fromkeys(("sum", "sum_ext", "prod", "integral", "integral_ext"), partial(binders.ranged, compiled=compiled)),
    **dict.fromkeys(("sup", "inf"), partial(binders.extreme, compiled=compiled)),
    **dict.fromkeys(("not", "and", "or", "implies"), _connective),
    **dict.fromkeys(("forall", "exists"), partial(binders.quantified, compiled=compiled)),
    **dict.fromkeys(("summable", "integrable"), _converges),
    **dict.fromkeys(("le", "lt", "eq"), _comparison),
}
_COSTLY = frozenset("apply call integ conditional sum sum_ext prod integral integral_ext sup inf".split()) | frozenset(
    "norm inner matmul inverse eigenvalue spectral".split()
)
