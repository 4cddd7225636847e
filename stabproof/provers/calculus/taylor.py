"""Equality at a finite end, where the term is smooth: differentiate until it no longer vanishes there, then enclose."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.theorem import Theorem
from stabproof.provers.calculus.leaves import by_intervals
from stabproof.provers.calculus.monotone import from_end, nonnegative, slope
from stabproof.provers.calculus.plans import Plan, Resume, short_of_change, splitting
from stabproof.provers.calculus.ranges import bounds, end
from stabproof.provers.calculus.regions import Region
from stabproof.provers.matching import size
from stabproof.provers.tactics import restate
from stabproof.terms.sorts import EXT
from stabproof.terms.tree import Term

_HIGHEST_ORDER = 12
_LARGEST = 1_500
_WORK = 20_000


def by_taylor(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    if len(region.variables) > 1:
        return
    (x,) = region.variables
    resume = partial(by_taylor, term=term, strict=strict)
    for side in (-1, 1):
        for anchor in bounds(region, x, side):
            there, last, order = region.samples.few(1).moved(x, anchor), term, 0
            while there.vanishes(last) and order < _HIGHEST_ORDER and size(last) < _LARGEST:
                last, order = normal_form(-side * slope(last, x)), order + 1
            if order and there.sign(last) == 1:
                yield from _plans(
                    region, x, side, order, last, partial(_climb, x, side, order, region, term, strict), resume
                )


def _plans(
    region: Region, x: Term, side: int, order: int, last: Term, run: partial[Theorem], resume: Resume
) -> Iterator[Plan]:
    """The last derivative must be positive up to the far end, and that end finite and smooth; else the range is cut."""
    samples, cost = region.samples, 2.4 + 0.1 * order
    anchor, far = end(region, x, side), end(region, x, -side)
    if (place := short_of_change(region, x, side, last)) is not None:
        yield Plan(cost + 0.4, partial(splitting, x - place, True, True), resume=resume)
    elif far.sort == EXT:
        yield Plan(cost + 2, partial(splitting, x - (anchor - side), True, True), resume=resume)
    elif samples.few(1).moved(x, far).sign(last) != 1:
        yield Plan(cost + 2, partial(splitting, x - (anchor + far) / 2, True, True), resume=resume)
    else:
        yield Plan(cost, run)


def _climb(x: Term, side: int, order: int, region: Region, term: Term, strict: bool) -> Theorem:
    plain = normal_form(term)
    if order:
        proof = from_end(region, plain, x, side, strict, partial(_climb, x, side, order - 1))
    else:
        proof = by_intervals(region, nonnegative(plain, strict), _WORK)
    return restate(proof, nonnegative(term, strict))
