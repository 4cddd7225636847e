"""The sharpest value of one constant: a worker estimates it, and the kernel settles the claim at each end."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from stabproof.checking.checker import Checker
from stabproof.checking.deciding import Extras
from stabproof.checking.results import FALSE_VERDICTS
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.numerics.sharpness import DIGITS, Estimate, comparison, estimate
from stabproof.provers.numerics.thresholds import fixed, rounded
from stabproof.terms.build import all_of, conjuncts
from stabproof.terms.claims import Claim
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import fresh, substitute
from stabproof.terms.tree import Term
from stabproof.workers.pool import Job, Stopped

_MOST_UNKNOWN = 3  # each takes a whole timeout


class Enclosure(NamedTuple):
    """The claim is proved at the end that `holds_at` names, and refuted or undefined at the other."""

    lower: Fraction | None = None
    upper: Fraction | None = None
    holds_at: str | None = None
    monotone: bool = False


Follows = Callable[[Claim, Fraction], bool]


def begin(checker: Checker, claim: Claim, constant: Term, share: float = 1) -> Job:
    return checker.search(estimate, claim, constant, share=share)


def sharpest(
    checker: Checker, claim: Claim, constant: Term, begun: Job | None = None, follows: Follows | None = None
) -> Enclosure:
    """`follows` is asked before the provers: whether an author's own proof gives the claim at a value."""
    try:
        estimated = (begun or begin(checker, claim, constant)).result()
    except Stopped:
        estimated = None
    if estimated is None:
        return Enclosure()
    found = Estimate(*estimated)
    comparisons = [
        (each, checker.search(comparison, each, each.hypotheses[-1], share=0.5))
        for each in _monotonicity(claim, constant, found.side)
    ]
    fails, holds = _ends(checker, claim, constant, found, follows)
    try:
        monotone = all(checker.conclude(each, job.result()).verdict == Verdict.PROVED for each, job in comparisons)
    except Stopped:
        monotone = False
    return Enclosure(fails, holds, "upper", monotone) if found.side > 0 else Enclosure(holds, fails, "lower", monotone)


def _ends(
    checker: Checker, claim: Claim, constant: Term, found: Estimate, follows: Follows | None
) -> tuple[Fraction | None, Fraction | None]:
    """A value at which the claim is refuted, and one at which it is proved."""

    def verdict(value: Fraction) -> Verdict:
        there = fixed(claim, constant, value)
        if follows and follows(there, value):
            return Verdict.PROVED
        return checker.settle(checker.submit(there, Extras(repair=False))).verdict

    fails = holds = None
    if found.fails is not None and found.refutation:
        if checker.conclude(fixed(claim, constant, found.fails), found.refutation).verdict in FALSE_VERDICTS:
            fails = found.fails
    unknown, candidates = 0, list(found.candidates)
    while candidates and holds is None and unknown < _MOST_UNKNOWN:
        value = candidates.pop(0)
        outcome = verdict(value)
        if outcome == Verdict.PROVED:
            holds = value
        elif outcome in FALSE_VERDICTS:
            fails = value
        else:
            unknown += 1
            candidates = candidates[unknown - 1 :] or candidates[-1:]
    # Where the estimate was too bold, the verdicts themselves are bisected.
    while fails is not None and holds is not None and not unknown:
        middle = Fraction((fails + holds) // 2) if constant.sort == INT else rounded((fails + holds) / 2, DIGITS, 1)
        if middle in (fails, holds) or abs(holds - fails) <= max(abs(holds), Fraction(1, 100)) / 10 ** (DIGITS - 1):
            break
        outcome = verdict(middle)
        if outcome == Verdict.PROVED:
            holds = middle
        elif outcome in FALSE_VERDICTS:
            fails = middle
        else:
            unknown += 1
    return fails, holds


def _monotonicity(claim: Claim, constant: Term, side: int) -> Iterator[Claim]:
    """Claims which together say that, among the values allowed, the claim at one value gives it at any looser one.

    At the looser value the hypotheses imply those at the sharper, and the conclusion there implies the conclusion here.
    """
    sharper = fresh(f"{constant.data}0", constant.sort, claim.variables)
    parts = [part for given in claim.hypotheses for part in conjuncts(given) if constant in part.free]
    allowed = [substitute(part, {constant: sharper}) for part in parts if part.free == {constant}]
    needed = [substitute(part, {constant: sharper}) for part in parts if part.free != {constant}]
    given = (*claim.hypotheses, *allowed, sharper <= constant if side > 0 else constant <= sharper)
    if needed:
        yield Claim((*given, all_of(*(part for part in parts if part.free != {constant}))), all_of(*needed))
    if constant in claim.conclusion.free:
        yield Claim((*given, *needed, substitute(claim.conclusion, {constant: sharper})), claim.conclusion)
