"""Scalar terms, compiled to closures that compute with Arb's balls.

Balls are nearly as quick as floats here, never overflow, and carry their own rounding error, so a search needs no
tolerances. A formula gives a score: positive if true, negative if false, and larger the more clearly so.
Sampled quantifiers, series and integrals make this a guess. Only the kernel's evaluator counts.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from math import inf
from typing import Any, TypeAlias

from flint import acb, arb, fmpq

from stabproof.provers.numerics import quadrature
from stabproof.provers.numerics.quadrature import Undefined, Unknown
from stabproof.terms.build import conjuncts, rational
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, make, var

TIE = 1e-300  # the size of the score where the two sides can't be told apart
UNDEFINED = -inf
_0, _1, _OO = arb(0), arb(1), arb("inf")
_PROBES = [arb(value) for value in (0, 1, -1, 2, 0.5, -3, 0.125, 7, -0.375, 100, -1000)]


class Meter:
    """The work left to a search, in subterms evaluated, and the most terms that one sum may have."""

    def __init__(self, work: int, reach: int) -> None:
        self.work, self.reach = work, reach

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise Unknown


# A ball for each variable by its key, and the Meter under None.
Point: TypeAlias = dict[Any, Any]
Number: TypeAlias = Callable[[Point], arb]
Score: TypeAlias = Callable[[Point], float]


def _divide(a: arb, b: arb) -> arb:
    if not b != 0 and b.is_finite():
        raise Undefined
    return a / b


def _log(a: arb) -> arb:
    if not a > 0 and a.is_finite():
        raise Undefined
    return a.log()


def _sqrt(a: arb) -> arb:
    if a < 0:
        raise Undefined
    return a.sqrt() if a > 0 else a.nonnegative_part().sqrt()


def _power(a: arb, b: arb) -> arb:
    if a > 0 or not a.is_finite():
        return a**b
    if b.contains_integer() and (n := b.unique_fmpz()) is not None:
        return _whole_power(a, int(n))
    if a < 0 or not b > 0:
        raise Undefined
    return _0.union(a.abs_upper() ** b)


def _whole_power(a: arb, n: int) -> arb:
    if n < 0:
        return _whole_power(_divide(_1, a), -n)
    if a != 0 or n == 0:
        return a**n
    return arb(0, a.abs_upper() ** n)


def _atanh(a: arb) -> arb:
    return _log(_divide(1 + a, 1 - a)) / 2


def _gamma(a: arb) -> arb:
    if not a > 0 and a.is_finite() and a.contains_integer():
        raise Undefined
    return a.gamma()


def _factorial(a: arb) -> arb:
    if a < 0:
        raise Undefined
    return (a + 1).gamma()


def _binomial(n: arb, k: arb) -> arb:
    return _factorial(n) * (k + 1).rgamma() * (n - k + 1).rgamma()


def _rounding(op: str) -> Callable[[arb], arb]:
    # A ball around an integer most likely is that integer.
    return lambda a: arb(n) if (n := a.unique_fmpz()) is not None else getattr(a, op)()


_FUNCTIONS: dict[str, Callable[..., arb]] = {
    **{op: getattr(arb, op) for op in ("exp", "sin", "cos", "atan", "sinh", "cosh", "tanh", "erf", "erfc")},
    "add": operator.add,
    "mul": operator.mul,
    "neg": operator.neg,
    "abs": abs,
    "min": arb.min,
    "max": arb.max,
    "div": _divide,
    "log": _log,
    "sqrt": _sqrt,
    "pow": _power,
    "atanh": _atanh,
    "Gamma": _gamma,
    "factorial": _factorial,
    "binomial": _binomial,
    "floor": _rounding("floor"),
    "ceil": _rounding("ceil"),
    "tan": lambda a: _divide(a.sin(), a.cos()),
    "real": lambda a: a if a.mid().is_finite() else _0,
    "polygamma": lambda n, x: acb(x).polygamma(n).real,
}


def _unknown(_: Point) -> Any:
    raise Unknown


def _ball(value: Any) -> Number:
    exact = fmpq(value.numerator, value.denominator)
    ball = arb(exact)
    return (lambda _: ball) if ball.is_exact() else lambda _: arb(exact)


@lru_cache(maxsize=20_000)
def number(term: Term) -> Number:
    """It raises `Undefined` where an author's term has no value, and `Unknown` where it can't tell."""
    op, args = term.op, term.args
    if op == "var":
        return operator.itemgetter(term.key)
    if op == "num":
        return _ball(term.data)
    if op in ("pi", "e", "oo"):
        return {"pi": lambda _: arb.pi(), "e": lambda _: arb.const_e(), "oo": lambda _: _OO}[op]
    if op in ("ite", "provided"):
        return _choice(term)
    if op in ("sum", "sum_ext", "integral", "integral_ext"):
        return _ranged(term)
    if op in ("sup", "inf") and args[0].data in (INT, REAL):
        return _extreme(term)
    if op not in _FUNCTIONS:
        return _unknown
    function, parts = _FUNCTIONS[op], [number(arg) for arg in args]
    first, last = parts[0], parts[-1]
    if op in ("factorial", "binomial"):
        first, last = _whole(args[0]), _whole(args[-1])
    if op == "pow" and rational(args[1]) == 2:
        return lambda at: (value := first(at)) * value
    if len(parts) == 1:
        return lambda at: function(first(at))
    if len(parts) == 2:
        return lambda at: function(first(at), last(at))
    return lambda at: reduce(function, [part(at) for part in parts])


def _whole(term: Term) -> Number:
    value = number(term)

    def checked(at: Point) -> arb:
        if not (ball := value(at)).contains_integer():
            raise Undefined
        return ball

    return value if term.sort == INT else checked


def _choice(term: Term) -> Number:
    args = term.args
    test = score(args[term.op == "provided"])
    then, otherwise = (number(args[0]), None) if term.op == "provided" else (number(args[1]), number(args[2]))

    def choose(at: Point) -> arb:
        if (answer := test(at)) > 0:
            return then(at)
        if otherwise is None or answer == UNDEFINED:
            raise Undefined
        return otherwise(at)

    return choose


def _opened(function: Term) -> tuple[Term, Term, int]:
    """A variable that is this function's alone, the body there, and the body's size."""
    x = var(f"#{function.key.hex()}", function.data)
    body = function(x)
    return x, body, size(body)


def size(*terms: Term) -> int:
    return sum(1 for _ in subterms(*terms))


def _curve(function: Term) -> Callable[[Point], Callable[[arb], arb]]:
    x, body, cost = _opened(function)
    value, key = number(body), x.key

    def at_point(at: Point) -> Callable[[arb], arb]:
        spend = at[None].spend

        def curve(argument: arb) -> arb:
            spend(cost)
            at[key] = argument
            return value(at)

        return curve

    return at_point


def _ranged(term: Term) -> Number:
    curve, extended = _curve(term.args[0]), term.op.endswith("_ext")
    method = quadrature.series if term.op.startswith("sum") else quadrature.integral
    low, high = map(number, term.args[1:])

    def total(at: Point) -> arb:
        try:
            return method(curve(at), low(at), high(at), at[None].reach)
        except quadrature.Diverges:
            if extended:
                return _OO
            raise

    return total


def _candidates(x: Term, condition: Term) -> Callable[[Point], Iterable[Point]]:
    """The points at which to try a bound variable: the whole of a short range of integers, or else a sample."""
    ends: tuple[list[Number], list[Number]] = ([], [])
    for part in conjuncts(condition):
        for place in (0, 1) if part.op in ("le", "lt") else ():
            if part.args[1 - place] == x and x not in part.args[place].free:
                ends[place].append(number(part.args[place]))

    def points(at: Point) -> Iterable[Point]:
        low, high = (next((value for end in side if (value := end(at)).is_finite()), None) for side in ends)
        if low is not None and high is not None:
            values = [low + (high - low) * k / 8 for k in range(9)]
            if x.sort == INT and high - low < at[None].reach:
                values = [arb(k) for k in range(quadrature.nearest(low), quadrature.nearest(high) + 1)]
        elif low is not None or high is not None:
            values = [low + abs(step) if low is not None else high - abs(step) for step in _PROBES]  # type: ignore[operator]
        else:
            values = _PROBES
        for value in values:
            at[x.key] = value.mid().floor() if x.sort == INT else value
            yield at

    return points


def _extreme(term: Term) -> Number:
    x, body, cost = _opened(term.args[0])
    points, inside, value = _candidates(x, term.args[1](x)), score(term.args[1](x)), number(body)
    pick, empty = (arb.max, -_OO) if term.op == "sup" else (arb.min, _OO)

    def extreme(at: Point) -> arb:
        values = [value(each) for each in points(at) if inside(each) > 0]
        at[None].spend(cost * len(values))
        return reduce(pick, values) if values else empty

    return extreme


def _opposite(value: float) -> float:
    return value if value == UNDEFINED else -value


@lru_cache(maxsize=20_000)
def score(formula: Term) -> Score:
    """`UNDEFINED` where a side has no value. It raises `Unknown` where it can't tell."""
    op, args = formula.op, formula.args
    if op in ("true", "false"):
        return lambda _: 1.0 if op == "true" else -1.0
    if op in ("le", "lt", "eq"):
        return _relation(op, number(args[0]), number(args[1]))
    if op == "has_derivative":
        curve, centre = _curve(args[0]), number(args[1])
        return _relation("eq", lambda at: quadrature.slope(curve(at), centre(at)), number(args[2]))
    if op in ("summable", "integrable"):
        exists = _relation("le", number(make("sum" if op == "summable" else "integral", *args)), lambda _: _OO)
        return lambda at: max(exists(at), -1.0)
    if op in ("forall", "exists") and args[0].data in (INT, REAL):
        return _quantified(formula)
    if op not in ("not", "and", "or", "implies"):
        return _unknown
    parts = [score(arg) for arg in args]
    first, last = parts[0], parts[-1]
    if op == "not":
        return lambda at: _opposite(first(at))
    if op == "implies":
        return lambda at: min(-premise, 1.0) if (premise := first(at)) < 0 else max(-premise, last(at))
    pick = min if op == "and" else max
    return lambda at: pick([part(at) for part in parts])


def _quantified(formula: Term) -> Score:
    x, body, cost = _opened(formula.args[0])
    every = formula.op == "forall"
    points, test = _candidates(x, body.args[0] if every and body.op == "implies" else body), score(body)

    def decide(at: Point) -> float:
        result = 1.0 if every else -1.0
        for each in points(at):
            at[None].spend(cost)
            result = min(result, test(each)) if every else max(result, test(each))
            if (result < 0) == every:
                break
        return result

    return decide


def _relation(op: str, left: Number, right: Number) -> Score:
    tie = -TIE if op == "lt" else TIE

    def compare(at: Point) -> float:
        try:
            a, b = left(at), right(at)
        except Undefined:
            return UNDEFINED
        gap = b - a
        if not gap.is_finite():
            if not all(side.is_finite() or abs(side) >= _OO for side in (a, b)):
                raise Unknown
            return tie if a.mid() == b.mid() else 1.0 if op != "eq" and a.mid() < b.mid() else -1.0
        if not gap != 0:
            return tie
        # The second term tells apart points where one side is 0, or the two differ in sign.
        extent = abs(gap.mid())
        margin = 0.999 * float(extent / (abs(a.mid()) + abs(b.mid())))
        margin = max(margin + 0.001 * float(extent / (extent + 1)) if margin > 0.998 else margin, 2 * TIE)
        return margin if op != "eq" and gap > 0 else -margin

    return compare
