"""Witnesses, each with the kernel's proof: that a claim fails or is undefined, or that its hypotheses can hold."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import TypeAlias

from stabproof.kernel.theorem import Theorem
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.context import Context, OutOfTime
from stabproof.provers.numerics.balls import Meter
from stabproof.provers.numerics.confirming import confirm
from stabproof.provers.numerics.quadrature import Unknown
from stabproof.provers.numerics.searching import Search, kind_of, searches
from stabproof.terms.build import FALSE
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.signature import BINDERS, ELEMENTARY
from stabproof.terms.sorts import MAT, SortError
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

Found: TypeAlias = tuple[Witness, Theorem]
_TURNS = 12
_TRANSCENDENTAL = ELEMENTARY - {"sqrt", "abs"}


class _Hunt:
    """What the searches for one goal have seen so far."""

    def __init__(self, claim: Claim, goal: Term) -> None:
        self.claim, self.goal = claim, goal
        self.searches: list[Search] = []
        self._more = searches(claim, goal)
        self.tried: dict[object, float] = {}  # for each point, the seconds that the provers had; oo if it is settled
        self.solved: set[Search] = set()
        self.suspect = False  # whether the goal clearly failed somewhere, though that could not be proved
        self.turn = 0

    def models(self, count: int) -> Iterator[Search]:
        for number in range(count):
            if number == len(self.searches):
                if (search := next(self._more, None)) is None:
                    return
                self.searches.append(search)
            yield self.searches[number]

    def confirmed(self, witness: Witness, context: Context, seconds: float, kind: str) -> Found | None:
        """`seconds` is for the provers, on what evaluation leaves open."""
        key = tuple(witness.values.values()), (witness.dimension, *witness.spaces.values())
        if key in self.tried and seconds <= 3 * self.tried[key]:
            return None
        verdicts = [Verdict.REFUTED, Verdict.UNDEFINED][:: -1 if kind == "undefined" else 1]
        theorem, is_open = confirm(self.claim, witness, [None] if self.goal == FALSE else verdicts, context, seconds)
        self.tried[key] = seconds if is_open else inf
        self.suspect |= is_open and kind == "false"
        return (witness, theorem) if theorem else None

    def run(
        self, search: Search, context: Context, draws: int, meter: Meter, seconds: dict[str, float]
    ) -> Found | None:
        """One turn in one model. Each kind of failure gets a few tries."""
        tries = {"false": 3, "undefined": 2, "tie": 2}
        for space, sample in search.failures(draws, 1 if self.turn else 0.5, meter, self.turn):
            context.check_time()
            kind = kind_of(sample.score)
            if tries[kind]:
                tries[kind] -= 1
                # The simplest point may be one that the provers can't handle, so the last try moves it less.
                nearby = kind == "false" and not tries[kind]
                with suppress(Unknown, SortError):
                    witness = search.witness(space, sample, 60_000 if kind == "false" else 2_000, nearby)
                    if found := self.confirmed(witness, context, seconds.get(kind, 0), kind):
                        return found
            elif kind == "false":
                break
        return None


def _hunt(claim: Claim, goal: Term, context: Context) -> _Hunt:
    return context.kept(("hunt", claim, goal), lambda: _Hunt(claim, goal))


def refute(claim: Claim, context: Context, thorough: bool) -> Found | None:
    """A point at which the claim is false or undefined. The quick form takes a few milliseconds on a true claim."""
    hunt = _hunt(claim, claim.conclusion, context)
    try:
        return _thoroughly(hunt, context) if thorough else _quickly(hunt, context)
    except OutOfTime:
        return None


def _quickly(hunt: _Hunt, context: Context) -> Found | None:
    hunt.turn = 0
    if any(variable.sort == MAT for variable in hunt.claim.variables):  # in one dimension, matrices commute
        tries = (hunt.run(each, context, 60, Meter(8_000, 100), {}) for each in hunt.models(3))
        return next(filter(None, tries), None)
    for search in hunt.models(1):
        if not search.model.parameters and search.operations.isdisjoint(BINDERS):
            return hunt.confirmed(search.model.at({}), context, 0, "tie")
        found = hunt.run(search, context, 30, Meter(4_000, 100), {"false": context.remaining / 2})
        if not found and len(search.model.parameters) <= 3 and _is_analysis(search):
            # A proof would take long to fail, so a descent is worth its few milliseconds.
            hunt.turn = 1
            found = hunt.run(search, context, 40, Meter(9_000, 100), {"false": context.remaining / 2})
        return found
    return None


def _is_analysis(search: Search) -> bool:
    return search.operations.isdisjoint(BINDERS) and not operations(search.goal).isdisjoint(_TRANSCENDENTAL)


def _thoroughly(hunt: _Hunt, context: Context) -> Found | None:
    from stabproof.provers.numerics.solving import solver_points

    first = hunt.turn + 1
    for hunt.turn in range(first, first + _TURNS):
        for search in hunt.models(2 + 4 * hunt.turn):
            context.check_time()
            left = context.remaining
            seconds = {"false": left / 2, "undefined": left / 4, "tie": left / 8}
            if not search.model.parameters:
                found = hunt.confirmed(search.model.at({}), context, left * 0.9, "tie")
            else:
                meter = Meter(min(40_000 * hunt.turn, int(left * 500_000)), 300 if hunt.turn < 3 else 3_000)
                found = hunt.run(search, context, 150 * min(hunt.turn, 4), meter, seconds)
            if not found and search not in hunt.solved and (hunt.turn > 1 or not search.met) and left > 0.05:
                hunt.solved.add(search)
                points = solver_points(search, context, min(1.0, left / 4) / min(len(hunt.searches), 3))
                found = next(filter(None, (hunt.confirmed(each, context, left / 4, "tie") for each in points)), None)
            if found:
                return found
        if not any(search.model.parameters for search in hunt.searches):
            break
    return None


def satisfy(claim: Claim, context: Context) -> Found | None:
    """A point at which the hypotheses hold."""
    hunt = _hunt(claim, FALSE, context)
    with suppress(OutOfTime):
        for hunt.turn, count in ((0, 2), (2, 6)):
            for search in hunt.models(count):
                context.check_time()
                meter, seconds = Meter(20_000, 100), {"false": context.remaining / 2}
                if found := hunt.run(search, context, 30 if hunt.turn == 0 else 100, meter, seconds):
                    return found
        from stabproof.provers.numerics.solving import solver_points

        for search in hunt.models(2):
            for witness in solver_points(search, context, context.remaining / 4):
                if found := hunt.confirmed(witness, context, context.remaining / 2, "false"):
                    return found
    return None


def plausible(claim: Claim, context: Context) -> bool | None:
    """After `refute` with this context: whether the claim held wherever it was tried. None if that was nowhere."""
    hunt = _hunt(claim, claim.conclusion, context)
    if hunt.suspect:
        return False
    return True if any(search.met for search in hunt.searches) else None
