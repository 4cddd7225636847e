"""The tail of a series or an integral, by comparison with a power.

From `start` on, write x = start * u. A term is then c(u) * u^p * exp(E), where an interval holds c(u) for all u >= 1.
The term E is kept apart for as long as factors are only multiplied, so that growth and decay can cancel.
"""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from flint import arb, fmpq

from stabproof.kernel.intervals import INF, ONE, PLUS_OO, ZERO, Interval, add, apply, below, between, exactly, multiply
from stabproof.terms.build import absolute, log, sqrt
from stabproof.terms.sorts import INT
from stabproof.terms.tree import Term, num

if TYPE_CHECKING:
    from stabproof.kernel.evaluation import Scope

_0 = fmpq(0)
_SHRINKS, _GROWS = Interval(_0, fmpq(1), True), Interval(fmpq(1), INF, False, True)


class _Lost(Exception):
    """No such form was found."""


class _Form(NamedTuple):
    factor: Interval
    power: fmpq = _0
    exponents: tuple[Term, ...] = ()  # they add up to E

    def over(self, power: fmpq) -> Interval:
        """The factor that goes with another power."""
        return self.factor if power == self.power else multiply(self.factor, _SHRINKS if power > self.power else _GROWS)


def _apply(op: str, *args: Interval) -> Interval:
    if (value := apply(op, list(args))) is None:
        raise _Lost
    return value


def _rounded_down(value: fmpq | arb) -> fmpq:
    """A short rational from 0 up to a positive end."""
    if not value * 2**40 > 1:
        return _0
    return fmpq(((value if isinstance(value, fmpq) else value.fmpq()) * 2**40).floor(), 2**40)


def _times(a: _Form, b: _Form) -> _Form:
    return _Form(multiply(a.factor, b.factor), a.power + b.power, a.exponents + b.exponents)


class _Growth:
    def __init__(self, scope: Scope, x: Term, start: fmpq, slow: fmpq) -> None:
        """log(u) counts as at most u^slow / (e slow), or if `slow` is 0 as an unbounded factor."""
        self.scope, self.x, self.start, self.slow = scope, x, start, slow

    def plain(self, term: Term) -> _Form:
        """A form without E."""
        factor, power, exponents = self.form(term)
        if not exponents:
            return _Form(factor, power)
        rate, order, _ = self.plain(sum(exponents[1:], exponents[0]))
        size = _apply("abs", rate)
        if order <= 0 or not size.low > 0:
            return _Form(multiply(factor, _apply("exp", _Form(rate, order).over(_0))), power)
        # c u^p >= c + c p log(u), for any c from 0 up to the least size.
        least = _rounded_down(min(size.low, fmpq(10**9)))
        least, trend = (least, _GROWS) if rate.low > 0 else (-least, _SHRINKS)
        edge = multiply(_apply("exp", exactly(least)), trend)
        return _Form(multiply(factor, edge), power + least * order)

    def form(self, term: Term) -> _Form:
        scope, op, args = self.scope, term.op, term.args
        if scope.spend(1) or op == "lam":
            raise _Lost
        if term == self.x:
            return _Form(exactly(self.start), fmpq(1))
        if self.x not in term.free:
            if (value := scope.real(term)) is None:
                raise _Lost
            return _Form(value)
        if (plain := scope.reduced(term)) is not term:
            return self.form(plain)
        a = args[0]
        match op:
            case "mul":
                return reduce(_times, map(self.form, args))
            case "div":
                return _times(self.form(a), self.form(args[1] ** -1))
            case "neg" | "abs" | "real":
                inner = self.form(a)
                return inner._replace(factor=_apply(op, inner.factor))
            case "exp":
                return _Form(ONE, exponents=args)
            case "sqrt" | "pow":
                return self._power(a, args[1] if op == "pow" else num(1) / 2)
            case "erfc" if self.plain(a).factor.low >= 0:
                return _Form(_SHRINKS, exponents=(-(a**2),))
            case "factorial" if self.plain(a).over(_0).low >= 1:
                # Stirling's formula, whose constant falls from e to sqrt(2 pi).
                stirling = _Form(Interval(fmpq(5, 2), fmpq(11, 4)), exponents=(a * (log(a) - 1),))
                return _times(stirling, self.form(sqrt(a)))
        parts = [self.plain(arg) for arg in args]
        if op == "log" and (n := parts[0]).power:
            unit = between(_0, 1 / (arb.const_e() * self.slow) if self.slow else INF)
            rest = _Form(_apply("log", n.factor)).over(self.slow)
            return _Form(add(rest, multiply(exactly(n.power), unit)), self.slow)
        powers = [part.power for part in parts]
        power = max(powers) if op in ("add", "max") else min(powers) if op == "min" else _0
        return _Form(_apply(op, *(part.over(power) for part in parts)), power)

    def _power(self, base: Term, exponent: Term) -> _Form:
        value = None if self.x in exponent.free else self.scope.real(exponent)
        if value and value.exact is not None:
            factor, power, exponents = self.form(base)
            return _Form(
                _apply("pow", factor, value), power * value.exact, tuple(exponent * each for each in exponents)
            )
        if below(ZERO, self.form(base).factor):
            return _Form(ONE, exponents=(exponent * log(base),))
        if self.form(base).factor.integer == 0 and below(ZERO, self.plain(exponent).factor):
            return _Form(ZERO, fmpq(-2))
        if exponent.sort == INT and below(self.form(base).factor, ZERO):
            return _Form(Interval(fmpq(-1), fmpq(1)), exponents=(exponent * log(absolute(base)),))
        raise _Lost


def tail(scope: Scope, body: Term, x: Term, start: fmpq) -> Interval | None:
    """The integral from a positive `start`, or for an integer x the sum from there. `PLUS_OO` if it diverges."""
    scope = scope.within({x: Interval(start, INF, False, True)})
    for slow in (_0, fmpq(1, 16)):
        try:
            factor, power, _ = _Growth(scope, x, start, slow).plain(body)
        except _Lost:
            continue
        if power >= -1 and (factor.low > 0 or factor.high < 0):
            return PLUS_OO
        if power < -1 and factor.bounded:
            # A sum of falling terms exceeds their integral by at most the first.
            area = start / (-1 - power)
            return multiply(factor, between(area, area + int(x.sort == INT)))
    return None
