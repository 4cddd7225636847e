"""For a bound in one variable: the point where it is tightest, and mpmath's interval for each side there.

`mpmath.iv` does not always round outward, so it runs far above the printed precision and its result is widened.
"""

from __future__ import annotations

import operator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import reduce
from typing import Any, NamedTuple

from flint import ctx

from stabproof.provers.numerics.balls import TIE, Meter
from stabproof.provers.numerics.descent import descend, exact_values, simplest
from stabproof.provers.numerics.searching import searches
from stabproof.terms.build import rational
from stabproof.terms.claims import Claim
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import operations, substitute, unfolded
from stabproof.terms.tree import Term, transform

_ARITHMETIC = {"add": operator.add, "mul": operator.mul, "div": operator.truediv, "pow": operator.pow}
_KNOWN = ELEMENTARY | {*_ARITHMETIC, "neg", "min", "max", "num", "var", "pi", "e", "le", "lt"}
_DIGITS, _SHOWN = 80, 10


class Tightest(NamedTuple):
    """The point as an exact expression, and decimal bounds on each side, in the author's order."""

    variable: str
    point: str
    left_low: str
    left_high: str
    right_low: str
    right_high: str


def _expanded(term: Term) -> Term:
    return transform(term, lambda part, _: _expanded(unfolded(part)) if part.op == "call" and not part.loose else None)


def tightest(claim: Claim) -> Tightest | None:
    """Tightest by the ratio of the sides. None for any other kind of claim."""
    from stabproof.terms.printing import to_text

    bound = claim.conclusion
    if bound.op not in ("le", "lt") or len(claim.variables) != 1 or not bound.free:
        return None
    (x,), bound = claim.variables, _expanded(bound)
    if x.sort not in (INT, REAL) or not operations(bound) <= _KNOWN:
        return None
    for search in searches(claim, bound):
        space, meter = search.space, Meter(30_000, 100)
        with ctx.workprec(256):
            drawn = [each for k in range(24) if (each := space.draw(search.random, k / 48, meter)) and each.score > 0]
            if not drawn:
                return None
            best = min(drawn, key=lambda each: (each.score == TIE, each.score))
            best = descend(space, best, search.random, meter, 25)
            # Where the sides meet, or both vanish, their ratio counts only if it tends to 1.
            low, high = (0, 1e-9) if best.score < 1e-9 else (TIE, best.score * 1.001)
            best = simplest(space, best, lambda score: low < score <= high, Meter(20_000, 100))  # noqa: B023
        point = exact_values(space, best)[x]
        try:
            sides = [_bounds(substitute(side, {x: point})) for side in bound.args[:: -1 if bound.hint == ">" else 1]]
        except (ArithmeticError, ValueError, TypeError, AttributeError):
            return None
        return Tightest(x.data, to_text(point), *sides[0], *sides[1])
    return None


def _bounds(term: Term) -> tuple[str, str]:
    from mpmath.ctx_iv import MPIntervalContext
    from mpmath.ctx_mp import MPContext

    iv, mp = MPIntervalContext(), MPContext()
    iv.dps, mp.dps = _DIGITS, _DIGITS + 20

    def ends(value: Any) -> list[Any]:
        return [mp.mpf(end) for end in value._mpi_]

    def widened(low: Any, high: Any) -> Any:
        slack = mp.mpf(10) ** (10 - _DIGITS)
        return iv.mpf([low - abs(low) * slack, high + abs(high) * slack])

    def enclosure(part: Term) -> Any:
        op = part.op
        if (exact := rational(part)) is not None:
            return iv.mpf(exact.numerator) / exact.denominator
        args = [enclosure(arg) for arg in part.args]
        if op in _ARITHMETIC:
            return reduce(_ARITHMETIC[op], args)
        if op in ("pi", "e", "neg", "abs"):
            return -args[0] if op == "neg" else abs(args[0]) if op == "abs" else +getattr(iv, op)
        if op in ("min", "max"):
            return iv.mpf([(min if op == "min" else max)(each) for each in zip(*map(ends, args), strict=True)])
        if op in ("exp", "log", "sqrt", "sin", "cos", "tan"):
            return widened(*ends(getattr(iv, op)(args[0])))
        # mpmath has no interval form of the others. Over so short an interval their ends will do.
        return widened(*sorted(getattr(mp, op.lower())(end) for end in ends(args[0])))

    floor, ceiling = (Context(_SHOWN, rounding) for rounding in (ROUND_FLOOR, ROUND_CEILING))
    if (exact := rational(term)) is not None:
        first, last = (way.normalize(way.divide(exact.numerator, exact.denominator)) for way in (floor, ceiling))
        return _text(first), _text(last)
    low, high = ends(enclosure(term))
    if not (mp.isfinite(low) and mp.isfinite(high)):
        raise ValueError
    first, last = (way.normalize(Decimal(mp.nstr(end, _DIGITS + 10))) for way, end in ((floor, low), (ceiling, high)))
    return _text(first), _text(last)


def _text(value: Decimal) -> str:
    return f"{value:f}" if abs(value.adjusted()) < 8 else f"{value:e}"
