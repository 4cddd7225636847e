"""One-sided limits in a context."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import partial

from stabproof.kernel.derivatives import continuity
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.asymptotics import Asymptotic
from stabproof.provers.calculus.generalising import Generalisation, leaves
from stabproof.provers.calculus.search import Search
from stabproof.provers.context import Context, Effort
from stabproof.terms.build import MINUS_OO, OO
from stabproof.terms.sorts import EXT, REAL
from stabproof.terms.tree import Term, num


def limit(context: Context, function: Term, point: Term, side: str, other: Term | None = None) -> Theorem | None:
    """`limit_left(function, point, L)` or `limit_right`, for an L that is finite, oo or -oo.

    The function should be defined between the point and `other`, which lies on that side of it.
    """
    t = context.fresh("t", REAL, function, point, *([] if other is None else [other]))
    body = function(t)
    direction = 1 if side == "right" else -1
    if point.sort != EXT:
        with suppress(Rejected):
            if (plain := context.discharged(continuity(f"limit_{side}", function, point), Effort.QUICK)) is not None:
                return plain
    if (point.sort == EXT and point not in (OO, MINUS_OO)) or any(
        t in leaf.free and leaf != t for leaf in leaves(body)
    ):
        return None
    close = num(-64 * direction) if point.sort == EXT else point + direction * Fraction(1, 64)
    ends = [close] if other is None or other.sort == EXT else [other, close] if body.free - {t} else [close, other]
    for end in ends:
        about = [*(leaf for leaf in leaves(body) if leaf != t), *(each for each in (point, end) if each.sort != EXT)]
        setting, search = Generalisation(context, about, whole=True), Search(context)
        if (found := search.widening(partial(_found, search, setting, t, body, point, direction, end))) is not None:
            return setting.restored(found)
    return None


def _found(search: Search, setting: Generalisation, t: Term, body: Term, point: Term, side: int, end: Term) -> Theorem:
    region = search.atlas.region((fact for fact in setting.facts if fact.op != "eq"), setting.variables)
    if not region.samples.count:
        raise Rejected("no point was found that satisfies the facts")
    return Asymptotic(region, t, setting.general(point), side, setting.general(end)).find(setting.general(body))
