"""The sharpest value of one constant: a worker estimates it, and the kernel settles the claim at each end."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from stabproof.checking.checker import Checker
from stabproof.checking.deciding import Extras
from stabproof.checking.results import FALSE_VERDICTS, Outcome
from stabproof.kernel.evaluation import truth_of
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.deriving.claims import restriction
from stabproof.provers.numerics.sharpness import DIGITS, Estimate, comparison, estimate
from stabproof.provers.numerics.thresholds import fixed, rounded
from stabproof.terms.build import all_of, conjuncts
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import fresh, substitute
from stabproof.terms.tree import Term, as_term, num
from stabproof.workers.pool import Job, Stopped

_SIMPLE = 12  # the largest denominator of a fraction that is tried in the place of a decimal
_MOST_UNKNOWN = 3  # each takes a whole timeout


class Enclosure(NamedTuple):
    """The claim is proved at the end that `holds_at` names, and refuted or undefined at the other."""

    lower: Fraction | None = None
    upper: Fraction | None = None
    holds_at: str | None = None
    monotone: bool = False
    value: Term | None = None  # the sharpest exact value at which the claim is proved
    near: Witness | None = None  # where it fails at the other end
    uses_z3: bool = False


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
    trials = _Trials(checker, claim, constant, follows)
    exact = next((each for each in found.exact if trials.verdict(each) == Verdict.PROVED), None)
    fails, holds = _ends(trials, found)
    if holds is not None and (exact is None or truth_of((holds - exact) * found.side < 0)):
        exact = num(holds)
    try:
        monotone = all(checker.conclude(each, job.result()).verdict == Verdict.PROVED for each, job in comparisons)
    except Stopped:
        monotone = False
    ends = (fails, holds, "upper") if found.side > 0 else (holds, fails, "lower")
    uses_z3 = exact in trials.outcomes and trials.outcomes[exact].uses_z3
    return Enclosure(*ends, monotone, exact, found.refutation.witness if found.refutation else None, uses_z3)


def sharpness(checker: Checker, claim: Claim, constant: Term, found: Enclosure) -> Outcome:
    """Whether no constant is sharper than the value that was found; or, without one, that no constant will do."""
    side = 0 if found.value is None else 1 if found.holds_at == "upper" else -1
    try:
        attempt = checker.search(_sharpness, claim, constant, found.value, side, found.near, share=0.5).result()
    except Stopped:
        return Outcome(verdict=Verdict.UNKNOWN)
    return checker.conclude(restriction(claim, constant, found.value, side), attempt)


def _sharpness(*arguments: Any) -> Any:
    from stabproof.provers.deriving.sharp import sharpness

    return sharpness(*arguments)


@dataclass
class _Trials:
    """The claim at one value after another."""

    checker: Checker
    claim: Claim
    constant: Term
    follows: Follows | None
    outcomes: dict[Term | None, Outcome] = field(default_factory=dict)

    def verdict(self, value: Fraction | Term) -> Verdict:
        there, key = fixed(self.claim, self.constant, value), as_term(value)
        if self.follows and isinstance(value, Fraction) and self.follows(there, value):
            return Verdict.PROVED
        if key not in self.outcomes:
            self.outcomes[key] = self.checker.settle(self.checker.submit(there, Extras(repair=False)))
        return self.outcomes[key].verdict


def _ends(trials: _Trials, found: Estimate) -> tuple[Fraction | None, Fraction | None]:
    """A value at which the claim is refuted, and one at which it is proved."""
    checker, claim, constant, verdict = trials.checker, trials.claim, trials.constant, trials.verdict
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
    if fails is None and holds is not None and not unknown and constant.sort != INT:
        fails, holds = _onward(trials, holds, found.side)
    # Where the estimate was too bold, the verdicts themselves are bisected.
    while fails is not None and holds is not None and not unknown:
        middle = Fraction((fails + holds) // 2) if constant.sort == INT else rounded((fails + holds) / 2, DIGITS, 1)
        if middle in (fails, holds) or abs(holds - fails) <= max(abs(holds), Fraction(1, 100)) / 10 ** (DIGITS - 1):
            break
        simple = Fraction(middle.limit_denominator(_SIMPLE))
        middle = simple if min(fails, holds) < simple < max(fails, holds) else middle
        outcome = verdict(middle)
        if outcome == Verdict.PROVED:
            holds = middle
        elif outcome in FALSE_VERDICTS:
            fails = middle
        else:
            unknown += 1
    return fails, holds


def _onward(trials: _Trials, holds: Fraction, side: int) -> tuple[Fraction | None, Fraction]:
    """Where the estimate's failure was not confirmed: a nearby fraction, then ever sharper values until one fails."""
    simple = holds.limit_denominator(_SIMPLE)
    if (simple - holds) * side < 0 and trials.verdict(simple) == Verdict.PROVED:
        holds = simple
    for share in (Fraction(1, 10**DIGITS), Fraction(1, 10), 1, 10, 100):
        value = rounded(holds - side * share * max(abs(holds), Fraction(1)), DIGITS, -side)
        if (outcome := trials.verdict(value)) != Verdict.PROVED:
            return value if outcome in FALSE_VERDICTS else None, holds
        holds = value
    return None, holds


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
