"""Mending a refuted claim: another constant, another relation, or one more hypothesis.

Each candidate is screened by the numerical search, and the first that the provers can prove is the repair.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from stabproof.kernel.evaluation import truth_of, value_of
from stabproof.provers.context import Context, OutOfTime
from stabproof.provers.numerics.balls import Meter, size
from stabproof.provers.numerics.landmarks import solutions
from stabproof.provers.numerics.models import tidy
from stabproof.provers.numerics.numerals import Repair, decimal, other_constants
from stabproof.provers.numerics.searching import searches
from stabproof.provers.numerics.thresholds import Threshold, rounded, simple_value
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.provers.task import Attempt, Task
from stabproof.terms.build import ONE, conjuncts, ne, rational
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.definedness import defined
from stabproof.terms.printing import to_text
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, REAL, is_number
from stabproof.terms.substitution import fresh, substitute, variables
from stabproof.terms.tree import Term, make, num

_SECONDS = 2.0
_PRIMES = ((2, 3, 5, 7, 11), (29, 13, 23, 17, 19))


def mended(task: Task, witness: Witness) -> tuple[str, Claim, Attempt] | None:
    context = new_context((), min(_SECONDS, task.seconds / 2), task.library)
    with suppress(OutOfTime):
        for words, claim, _ in _candidates(task.claim, witness, context):
            if _plausible(claim, context):
                given = context.only(map(assume, claim.facts))
                if proof := given.prove_within(0.6 * context.remaining, claim.target):
                    return words, claim, Attempt(proof)
    return None


def _plausible(claim: Claim, context: Context) -> bool:
    """Whether the hypotheses can be met, and no failure is found."""
    met = False
    for search in islice(searches(claim, claim.conclusion), 2):
        context.check_time()
        if next(search.failures(40, 1, Meter(20_000, 300), 1), None):
            return False
        met |= search.met > 0
    return met


def _candidates(claim: Claim, witness: Witness, context: Context) -> Iterator[Repair]:
    goal = claim.conclusion
    missing = [part for part in conjuncts(defined(goal)) if truth_of(witness.at(part), witness.dimension, 256) is False]
    if missing and missing[0].free and missing[0].op in ("le", "lt", "not"):
        yield _assuming(claim, missing[0])
    if goal.op not in RELATIONS or not is_number(goal.args[0].sort):
        return
    left, right = goal.args
    symbols = (">=", "<=") if goal.hint == ">" else ("<=", ">=")
    written = "=" if goal.op == "eq" else symbols[0][: 1 if goal.op == "lt" else 2]
    weaker, turned = (
        Repair(f"it holds with {symbol} in place of {written}", replace(claim, conclusion=relation))
        for symbol, relation in zip(symbols, (left <= right, right <= left), strict=True)
    )
    if goal.op == "lt":
        yield weaker
    constants: list[Repair] = []
    context.limited(0.4 * context.remaining, lambda inner: constants.extend(other_constants(claim, witness, inner)))
    constants.sort(key=lambda repair: repair.distance)
    yield from (repair for repair in constants if repair.distance < 1)
    yield from (weaker, turned) if goal.op == "eq" else (turned,)
    yield from (_assuming(claim, bound) for bound in _bounds(claim, witness))
    yield from (repair for repair in constants if repair.distance >= 1)
    yield from _ranges(claim, witness, context)


def _assuming(claim: Claim, hypothesis: Term) -> Repair:
    if hypothesis.op in ("le", "lt") and not hypothesis.args[0].free:
        hypothesis = make(hypothesis.op, *hypothesis.args, hint=">")
    elif hypothesis.op == "not" and hypothesis.args[0].op == "eq":
        hypothesis = ne(*hypothesis.args[0].args)
    return Repair(f"it holds if {to_text(hypothesis)}", replace(claim, hypotheses=(*claim.hypotheses, hypothesis)))


def _bounds(claim: Claim, witness: Witness) -> Iterator[Term]:
    """Bounds on one variable that shut out the witness: 0, 1, another variable, or a monomial root of the claim."""
    numbers = [x for x in variables(claim.conclusion) if x.sort in (INT, REAL)][:5]
    points = [{x: num(prime**2) for x, prime in zip(numbers, primes, strict=False)} for primes in _PRIMES]
    found: dict[Term, None] = {}
    for x in numbers:
        others = [y for y in numbers if y != x]
        monomials = [ONE, *others, *(1 / y for y in others), *(y / z**2 for y in others for z in others if y != z)]
        monomials += [y / z for y in others for z in others if y != z]
        ends = [num(0), ONE, *others]
        for root in solutions(*claim.conclusion.args, x):
            for monomial in monomials:
                ratios = [(span := value_of(substitute(root / monomial, at))) and span.exact for at in points]
                if ratios[0] and ratios[0] == ratios[1]:
                    ends.insert(0, _multiple(Fraction(int(ratios[0].p), int(ratios[0].q)), monomial))
        found |= dict.fromkeys(bound for end in ends for bound in (x <= end, x >= end))
    for bound in sorted(found, key=size, reverse=True):
        if truth_of(witness.at(bound), witness.dimension, 256) is False and _leaves_room(claim, bound):
            yield bound


def _leaves_room(claim: Claim, bound: Term) -> bool:
    """A repair that holds only on the edge of the hypotheses mends nothing."""
    narrowed = replace(claim, hypotheses=(*claim.hypotheses, bound.args[0] < bound.args[1]))
    return any(
        next(search.failures(20, 0.5, Meter(5_000, 100)), None) for search in islice(searches(narrowed, ONE < 0), 1)
    )


def _multiple(factor: Fraction, monomial: Term) -> Term:
    top, bottom = monomial.args if monomial.op == "div" else (monomial, ONE)
    return tidy(factor.numerator * top / (factor.denominator * bottom))


def _ranges(claim: Claim, witness: Witness, context: Context) -> Iterator[Repair]:
    """For a claim in one variable, the range on which it holds."""
    if len(claim.variables) != 1 or (at := rational(witness.values[x := claim.variables[0]])) is None:
        return
    end = fresh("r", x.sort, [x])
    steps = [Fraction(0), *(Fraction(4) ** power for power in (0, 2, 5))]
    for side, bound in ((-1, x <= end), (1, x >= end)):
        trials = [at + side * step for step in steps] + [at / 2, at / 16]
        if bracket := Threshold(replace(claim, hypotheses=(*claim.hypotheses, bound)), end, context, 1).bracket(
            trials, 5
        ):
            value = bracket.holds if x.sort == INT else simple_value(bracket, 12)
            limit = decimal(rounded(bracket.holds, 3, side)) if value is None else num(value)
            if _leaves_room(claim, narrowed := substitute(bound, {end: limit})):
                yield _assuming(claim, narrowed)
