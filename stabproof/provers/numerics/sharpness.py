"""The two searches behind `best`: for the ends of a sharp constant, and for a proof of monotonicity in it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from stabproof.kernel.theorem import Lemma
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.context import OutOfTime
from stabproof.provers.numerics.confirming import confirm
from stabproof.provers.numerics.recognising import recognised
from stabproof.provers.numerics.thresholds import Bracket, Threshold, fixed, rounded, simple_value
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.provers.task import Attempt
from stabproof.terms.claims import Claim
from stabproof.terms.sorts import INT
from stabproof.terms.tree import Term

DIGITS = 7
_TRIALS = [Fraction(10) ** power for power in (0, 1, -1, 2, -2, 4, -4)]
_TRIALS += [Fraction(0), *(-each for each in _TRIALS), *(Fraction(n, 2) for n in (4, 1, 6, 10))]
_TRIALS += [sign * Fraction(10) ** power for sign in (1, -1) for power in (8, -8, 20, -20)]


class Estimate(NamedTuple):
    side: int  # 1 if the claim holds above the threshold, -1 if below
    candidates: list[Fraction]  # values at which to try a proof, the sharpest first
    fails: Fraction | None = None
    refutation: Attempt | None = None
    exact: Sequence[Term] = ()  # irrational numbers that the threshold seems to be


def estimate(claim: Claim, constant: Term, seconds: float, library: Mapping[str, Lemma]) -> Iterator[Estimate | None]:
    """Each answer adds to the last."""
    context = new_context((), seconds, library)
    yield None
    with suppress(OutOfTime):
        threshold = Threshold(claim, constant, context, care=3)
        if (bracket := threshold.bracket(_TRIALS, DIGITS + 2)) is None:
            return
        whole = constant.sort == INT
        found = Estimate(bracket.side, [bracket.holds, bracket.safe] if whole else _candidates(bracket))
        found = found if whole else found._replace(exact=recognised(bracket.holds))
        yield found
        for value in [bracket.fails] if whole else _failing_values(bracket):
            failure = threshold.moved(bracket.failure, value)
            for nearby in (False, True) if failure else ():
                witness = threshold.witness(failure or bracket.failure, nearby)
                verdicts = Verdict.REFUTED, Verdict.UNDEFINED
                theorem, _ = confirm(fixed(claim, constant, value), witness, verdicts, context, context.remaining / 4)
                if theorem:
                    yield found._replace(fails=value, refutation=Attempt(theorem, witness, "counterexample"))
                    return


def _candidates(bracket: Bracket) -> list[Fraction]:
    simple, side = simple_value(bracket, 1000), bracket.side
    values = [rounded(bracket.holds, digits, side) for digits in (DIGITS, DIGITS - 1, 4, 2, 1)]
    if simple is not None:
        values.insert(0, simple)
    values.sort(key=lambda value: value * side)
    return list(dict.fromkeys([*(value for value in values if (bracket.safe - value) * side > 0), bracket.safe]))


def _failing_values(bracket: Bracket) -> list[Fraction]:
    if abs(bracket.fails) < Fraction(1, 10**30):
        return list(dict.fromkeys([bracket.fails and Fraction(-bracket.side, 10**9), bracket.fails]))
    return list(dict.fromkeys(rounded(bracket.fails, digits, -bracket.side) for digits in (DIGITS, DIGITS - 1, 4, 2)))


def comparison(claim: Claim, old: Term, seconds: float, library: Mapping[str, Lemma]) -> Attempt:
    """A proof of a relation from its last hypothesis, which is the same relation at another value of the constant."""
    context = new_context(map(assume, claim.facts), seconds, library)
    with suppress(OutOfTime):
        if proof := context.prove_within(seconds / 8, claim.target):
            return Attempt(proof, method="monotonicity")
        if old.op in ("le", "lt"):
            (a, b), (c, d) = old.args, claim.conclusion.args
            steps = [goal for goal in (c <= a, b <= d) if goal.args[0] != goal.args[1]]
            context = context.knowing(*filter(None, (context.prove_within(seconds / 3, goal) for goal in steps)))
        return Attempt(context.prove(claim.target), method="monotonicity")
    return Attempt()
