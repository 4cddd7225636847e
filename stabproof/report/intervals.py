"""The intervals on which a function is seen to be positive, and a lower bound on each, by the kernel's arithmetic.

A certificate holds only the range: the kernel bisects it anew at each check. So does this, to show the pieces.
"""

from __future__ import annotations

from decimal import ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx, fmpq

from stabproof.kernel.enclosure import lower_bounds
from stabproof.kernel.evaluation import Scope
from stabproof.kernel.intervals import Interval
from stabproof.terms.tree import Term

_MOST_PIECES = 64
_WORK = 200_000


class Piece(NamedTuple):
    low: Fraction
    high: Fraction
    bound: Decimal  # positive, and rounded down to two digits


def positive_pieces(function: Term, x: Term, low: Fraction, high: Fraction) -> list[Piece]:
    """From left to right. Empty if a few pieces are not enough, as where the function touches 0."""
    scope, pending, found = Scope(0, _WORK), [(low, high)], list[Piece]()
    with ctx.workprec(128):
        for _ in range(2 * _MOST_PIECES):
            start, stop = pending.pop()
            box = {x: Interval(fmpq(*start.as_integer_ratio()), fmpq(*stop.as_integer_ratio()))}
            enclosures = [scope.within(box).real(function), *lower_bounds(scope, function, box)]
            lows = [arb(each.low).lower() for each in enclosures if each and each.low > 0]
            if ends := [end.fmpq() for end in lows if end.is_finite()]:
                best = max(ends)
                found.append(Piece(start, stop, Context(2, ROUND_FLOOR).divide(int(best.p), int(best.q))))
            else:
                pending += [((start + stop) / 2, stop), (start, (start + stop) / 2)]
            if not pending:
                return found
    return []
