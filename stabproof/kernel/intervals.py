"""Interval arithmetic on Arb, at the precision that is current.

Arb's balls are poor when wide, so an interval keeps its two ends, and a monotone piece is evaluated there. An end is a
rational while that stays short, and is rounded outward otherwise. An operation gives None, "no information", unless
the whole of its arguments lies in its domain. Arb's comparisons are false when undecided, so only a true one is used.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import factorial
from typing import Any, NamedTuple, TypeAlias

from flint import acb, arb, ctx, fmpq, fmpz

End: TypeAlias = Any  # an fmpq, an arb of radius 0, INF or MINUS_INF
INF, MINUS_INF = arb("inf"), arb("-inf")
_0, _1 = fmpq(0), fmpq(1)


class Interval(NamedTuple):
    """A set of reals that is not empty. Only `PLUS_OO` and `MINUS_OO` hold anything else."""

    low: End
    high: End
    open_low: bool = False
    open_high: bool = False

    @property
    def exact(self) -> Any:
        """Its only member, if that is a rational, or None."""
        return self.low if type(self.low) is type(self.high) is fmpq and self.low == self.high else None

    @property
    def integer(self) -> int | None:
        value = self.exact
        return int(value.p) if value is not None and value.q == 1 else None

    @property
    def bounded(self) -> bool:
        return bool(MINUS_INF < self.low and self.high < INF)

    @property
    def ball(self) -> arb:
        return arb(self.low).union(arb(self.high))


def exactly(value: Any) -> Interval:
    end = fmpq(value)
    return Interval(end, end)


ZERO, ONE = exactly(0), exactly(1)
REALS, POSITIVE = Interval(MINUS_INF, INF, True, True), Interval(_0, INF, True, True)
PLUS_OO, MINUS_OO = Interval(INF, INF), Interval(MINUS_INF, MINUS_INF)


def _longest() -> int:
    """The most bits that a rational may have. It rises with the precision."""
    return 64 * ctx.prec


def _rounded(value: Any, upward: bool) -> End:
    if type(value) is fmpq:
        if value.height_bits() <= _longest():
            return value
        value = arb(value)
    elif value.is_exact() and value.is_finite() and abs(value.man_exp()[1]) <= ctx.prec:
        return value.fmpq()
    if not value.is_finite():
        return INF if upward else MINUS_INF
    return value.upper() if upward else value.lower()


def between(low: Any, high: Any, open_low: bool = False, open_high: bool = False) -> Interval:
    """From a rational or a ball to another. A ball that is not finite bounds nothing."""
    low, high = _rounded(low, False), _rounded(high, True)
    return Interval(low, high, open_low or low is MINUS_INF, open_high or high is INF)


def at_most(a: Interval, b: Interval) -> bool:
    return bool(a.high <= b.low)


def below(a: Interval, b: Interval) -> bool:
    return bool(a.high <= b.low if a.open_high or b.open_low else a.high < b.low)


def negate(a: Interval) -> Interval:
    return between(-a.high, -a.low, a.open_high, a.open_low)


def _least(a: End, b: End) -> End:
    return a if a <= b else b if b <= a else _rounded(arb(a).min(arb(b)), False)


def _greatest(a: End, b: End) -> End:
    return a if a >= b else b if b >= a else _rounded(arb(a).max(arb(b)), True)


def hull(a: Interval, b: Interval) -> Interval:
    low, high = _least(a.low, b.low), _greatest(a.high, b.high)
    first, last = Interval(low, low), Interval(high, high)
    return Interval(low, high, below(first, a) and below(first, b), below(a, last) and below(b, last))


def meet(a: Interval, b: Interval) -> Interval:
    """It holds all that both hold. Its ends may cross, so ask first whether one lies `below` the other."""
    first = b if b.low > a.low or (b.open_low and b.low >= a.low) else a
    last = b if b.high < a.high or (b.open_high and b.high <= a.high) else a
    return Interval(first.low, last.high, first.open_low, last.open_high)


def minimum(a: Interval, b: Interval) -> Interval:
    lower, upper = hull(a, b), meet(a, b)
    return Interval(lower.low, upper.high, lower.open_low, upper.open_high)


def maximum(a: Interval, b: Interval) -> Interval:
    lower, upper = meet(a, b), hull(a, b)
    return Interval(lower.low, upper.high, lower.open_low, upper.open_high)


def add(a: Interval, b: Interval) -> Interval:
    return between(a.low + b.low, a.high + b.high, a.open_low or b.open_low, a.open_high or b.open_high)


def _halves(a: Interval) -> tuple[Interval, Interval]:
    """Of an interval around 0: the sizes of its negative members, and its positive members."""
    return between(_0, -a.low, False, a.open_low), Interval(_0, a.high, False, a.open_high)


def absolute(a: Interval) -> Interval:
    return a if a.low >= 0 else negate(a) if a.high <= 0 else hull(*_halves(a))


def multiply(a: Interval, b: Interval) -> Interval:
    if a.low >= 0:
        if not b.low >= 0:
            return multiply(b, a)
        if a.high == 0 or b.high == 0:
            return ZERO
        open_low = (a.open_low and below(ZERO, b)) or (b.open_low and below(ZERO, a))
        return between(a.low * b.low, a.high * b.high, open_low, a.open_high or b.open_high)
    if a.high <= 0:
        return negate(multiply(negate(a), b))
    left, right = _halves(a)
    return hull(negate(multiply(left, b)), multiply(right, b))


def reciprocal(a: Interval) -> Interval | None:
    if below(ZERO, a):
        return meet(between(1 / a.high, INF if a.low == 0 else 1 / a.low, a.open_high, a.open_low), POSITIVE)
    if below(a, ZERO):
        size = reciprocal(negate(a))
        return size and negate(size)
    return ZERO if a.integer == 0 else None


def _rising(function: Callable[[Any], Any], a: Interval, values: Interval = REALS) -> Interval:
    """The image under a strictly increasing function whose values lie in `values`."""
    low = function(a.low)
    return meet(between(low, low if a.low is a.high else function(a.high), a.open_low, a.open_high), values)


def _whole_power(x: End, n: int) -> Any:
    if type(x) is fmpq and x.height_bits() * n <= _longest():
        return x**n
    return -(arb(-x) ** n) if x < 0 and n % 2 else arb(abs(x)) ** n


def _root(x: End, n: int) -> Any:
    if type(x) is fmpq and (root := fmpq(x.p.root(n), x.q.root(n))) ** n == x:
        return root
    return arb(x).root(n)


def _sizes(a: Interval) -> Interval:
    """All that a positive power of a non-negative interval can be."""
    return Interval(_0, INF, below(ZERO, a), True)


def power(a: Interval, b: Interval) -> Interval | None:
    n = b.integer
    if n is not None and n < 0:
        base = reciprocal(a)
        return base and power(base, exactly(-n))
    if n is not None:
        a = a if n % 2 else absolute(a)
        return _rising(lambda x: _whole_power(x, n), a, _sizes(a) if a.low >= 0 else REALS) if n else ONE
    if not (below(ZERO, a) or (a.low >= 0 and b.low >= 0)):
        return None
    if b.exact is not None and b.exact.q <= 64:
        return power(_rising(lambda x: _root(x, int(b.exact.q)), a, _sizes(a)), exactly(b.exact.p))
    if a.high == 0:
        return ZERO if below(ZERO, b) else Interval(_0, _1)
    values = _increasing("exp", multiply(b, _increasing("log", a)))
    return values if below(ZERO, a) else Interval(_0, _greatest(values.high, _0 if below(ZERO, b) else _1))


_UNIT = Interval(-_1, _1, True, True)
# Strictly increasing functions: the domain, and the range.
_INCREASING = {
    **dict.fromkeys(("sinh", "atan"), (REALS, REALS)),
    **dict.fromkeys(("tanh", "erf"), (REALS, _UNIT)),
    "exp": (REALS, POSITIVE),
    "log": (POSITIVE, REALS),
    "atanh": (_UNIT, REALS),
}


def _increasing(op: str, a: Interval) -> Interval:
    return _rising(lambda x: getattr(arb(x), op)(), a, _INCREASING[op][1])


def _gamma(a: Interval) -> Interval | None:
    n = a.integer
    if n is not None and 0 < n <= _longest() // 16:
        return exactly(factorial(n - 1))
    # On the positive reals its only turning point is near 1.46.
    if a.low >= fmpq(3, 2):
        return _rising(lambda x: arb(x).gamma(), a, POSITIVE)
    if below(ZERO, a) and a.high <= fmpq(7, 5):
        return meet(negate(_rising(lambda x: -arb(x).gamma(), a)), POSITIVE)
    ball = a.ball.gamma()  # not finite at a pole
    return between(ball, ball) if ball.is_finite() else POSITIVE if below(ZERO, a) else None


def _binomial(top: Interval, bottom: Interval) -> Interval | None:
    n, k = top.integer, bottom.integer
    if n is None or k is None or n < 0:
        return None
    if not 0 <= k <= n:
        return ZERO
    if n < 2**31 and min(k, n - k) * n.bit_length() <= _longest():
        return exactly(fmpz.bin_uiui(n, k))
    ball = arb(n + 1).gamma() / arb(k + 1).gamma() / arb(n - k + 1).gamma()
    return between(ball, ball)


def polygamma(order: int, x: Any) -> arb:
    return acb(x).polygamma(order).real


def apply(op: str, args: list[Interval]) -> Interval | None:
    """An operation of `signature` on real arguments."""
    a, b = args[0], args[-1]
    if op in _FOLDED:
        return reduce(_FOLDED[op], args)
    if op in _INCREASING:
        low, high = _INCREASING[op][0][:2]
        return _increasing(op, a) if below(Interval(low, low), a) and below(a, Interval(high, high)) else None
    match op:
        case "real":
            return a
        case "neg":
            return negate(a)
        case "abs":
            return absolute(a)
        case "div":
            inverse = reciprocal(b)
            return inverse and multiply(a, inverse)
        case "pow" | "sqrt":
            return power(a, b if op == "pow" else exactly(fmpq(1, 2)))
        case "cosh":
            return _rising(lambda x: arb(x).cosh(), absolute(a), Interval(_1, INF))
        case "erfc":
            return _rising(lambda x: arb(-x).erfc(), negate(a), Interval(_0, fmpq(2), True, True))
        case "sin" | "cos":
            ball = getattr(a.ball, op)()
            return meet(between(ball, ball), Interval(-_1, _1))
        case "tan":
            return _rising(lambda x: arb(x).tan(), a) if abs(a.ball.cos()) > 0 else None
        case "floor" | "ceil":
            return between(*(getattr(end, op)() + _0 for end in a[:2]))
        case "Gamma" | "factorial":
            return _gamma(a if op == "Gamma" else add(a, ONE))
        case "binomial":
            return _binomial(a, b)
        case "polygamma" if (n := a.integer) is not None and 0 <= n <= 100 and below(ZERO, b):
            # With this sign it is increasing, and negative from order 1 on.
            values = _rising(lambda x: (-1) ** n * polygamma(n, x), b, negate(POSITIVE) if n else REALS)
            return negate(values) if n % 2 else values
    return None


_FOLDED = {"add": add, "mul": multiply, "min": minimum, "max": maximum}
