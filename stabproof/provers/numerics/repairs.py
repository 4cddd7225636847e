"""Mending a refuted claim: another constant, another relation, or one more hypothesis.

Each candidate is screened by the numerical search, and the first that the provers can prove is the repair.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from math import log
from typing import NamedTuple

from stabproof.kernel.evaluation import truth_of, value_of
from stabproof.provers.context import Context, OutOfTime
from stabproof.provers.numerics.balls import Meter, size
from stabproof.provers.numerics.landmarks import solutions
from stabproof.provers.numerics.models import tidy
from stabproof.provers.numerics.searching import searches
from stabproof.provers.numerics.thresholds import Threshold, fixed, rounded, simple_value
from stabproof.provers.tactics import assume
from stabproof.provers.task import Attempt, Task
from stabproof.terms.build import ONE, conjuncts, ne, rational
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.definedness import defined
from stabproof.terms.printing import to_text
from stabproof.terms.signature import BINDERS, RELATIONS
from stabproof.terms.sorts import INT, REAL, SortError, is_number
from stabproof.terms.substitution import fresh, substitute, subterms, variables
from stabproof.terms.tree import Term, make, num, rebuild

_SECONDS = 2.0
_PRIMES = ((2, 3, 5, 7, 11), (29, 13, 23, 17, 19))
_FACTORS = [Fraction(1), Fraction(2), Fraction(1, 2), Fraction(16), Fraction(1, 16)]


class Repair(NamedTuple):
    words: str
    claim: Claim
    distance: float = 0.0  # how large a change it is


def mended(task: Task, witness: Witness) -> tuple[str, Claim, Attempt] | None:
    context = Context((), min(_SECONDS, task.seconds / 2), task.library)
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
    context.limited(0.5 * context.remaining, lambda inner: constants.extend(_constants(claim, witness, inner)))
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


def _openings(term: Term, constant: Term) -> Iterator[tuple[Term, Term]]:
    """Each numeral but for zeros, exponents and limits, from the right, and the term with the constant in its place."""
    if term.op in ("num", "div") and (value := rational(term)) is not None:
        if value:
            yield term, constant
        return
    for place in reversed(range(1 if term.op in BINDERS or term.op == "pow" else len(term.args))):
        for numeral, opened in _openings(term.args[place], constant):
            with suppress(SortError):
                yield numeral, rebuild(term, [*term.args[:place], opened, *term.args[place + 1 :]])


def _constants(claim: Claim, witness: Witness, context: Context) -> Iterator[Repair]:
    goal, c = claim.conclusion, fresh("c", REAL, claim.variables)
    options = [(numeral, replace(claim, conclusion=opened), -1) for numeral, opened in islice(_openings(goal, c), 5)]
    for place, given in enumerate(claim.hypotheses if goal.op != "eq" else ()):
        for numeral, opened in islice(_openings(given, c), 2):
            hypotheses = (*claim.hypotheses[:place], opened, *claim.hypotheses[place + 1 :])
            options.append((numeral, replace(claim, hypotheses=hypotheses), place))
    options.sort(key=lambda option: _is_round(option[0]))
    # Last, a factor that was never written, on what the author has on the right.
    sides = list(goal.args)
    sides[goal.hint != ">"] = c * sides[goal.hint != ">"]
    for numeral, opened_claim, place in [*options[:8], (ONE, replace(claim, conclusion=rebuild(goal, sides)), -2)]:
        old = rational(numeral) or Fraction(1)
        for new, exact in _new_values(opened_claim, c, old, witness, context):
            changed = fixed(opened_claim, c, new)
            if place >= 0:
                words = f"it holds if {to_text(changed.hypotheses[place])}"
            elif place == -2:
                words = f"it holds with the right side multiplied by {to_text(new)}"
            elif sum(each == numeral for each, _ in _openings(goal, c)) == 1 and not _is_exponent(numeral, goal):
                words = f"it holds with {to_text(new)} in place of {to_text(numeral)}"
            else:
                words = f"it holds as {to_text(changed.conclusion)}"
            ratio = (rational(new) or 0) / old
            change = round(abs(log(ratio)), 9) if ratio > 0 else 9.0
            # A slip turns a round number into another, or gets the last digits of a measured one wrong.
            is_round = _is_round(numeral)
            penalty = (1.0 if is_round and not exact else 0.0) + (0.5 if place == -2 else 0.6 if old == 1 else 0.0)
            yield Repair(words, changed, penalty + change / (1 + change) / 2)
            if not is_round:
                return


def _is_round(numeral: Term) -> bool:
    value = rational(numeral) or Fraction(0)
    return max(abs(value.numerator), value.denominator) <= 12 and "." not in (numeral.hint or "")


def _is_exponent(numeral: Term, goal: Term) -> bool:
    return any(part.op == "pow" and part.args[1] == numeral for part in subterms(goal))


def _new_values(
    claim: Claim, c: Term, old: Fraction, witness: Witness, context: Context
) -> Iterator[tuple[Term, bool]]:
    """What the constant might be, and whether that seems to be its exact value."""
    if claim.conclusion.op == "eq":
        for solution in solutions(*claim.conclusion.args, c):
            span = value_of(witness.at(solution), witness.dimension, 128, 5_000)
            if span and span.bounded and abs(span.ball) < 10**9:
                near = Fraction(float(span.ball.mid()))
                if (simple := near.limit_denominator(100)) and abs(simple - near) < 1e-9:
                    yield num(simple), True
        return
    digits = 6 if len(claim.variables) > 1 else 16
    bracket = Threshold(claim, c, context, 1).bracket([old * factor for factor in _FACTORS], digits)
    if bracket is None:
        return
    if (exact := simple_value(bracket, 12)) is not None and abs(exact.numerator) < 1000:
        yield num(exact), True
        return
    values = (rounded(bracket.holds, shown, bracket.side) for shown in range(2, digits))
    # Enough digits that most of the change is needed.
    value = next((each for each in values if abs(each - bracket.holds) <= abs(old - bracket.holds)), None)
    yield _decimal(value or rounded(bracket.holds, digits, bracket.side)), False


def _decimal(value: Fraction) -> Term:
    return num(
        value,
        hint=f"{Decimal(value.numerator) / value.denominator:f}" if 0 < value < 10**9 and value * 10**4 >= 1 else None,
    )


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
            limit = _decimal(rounded(bracket.holds, 3, side)) if value is None else num(value)
            if _leaves_room(claim, narrowed := substitute(bound, {end: limit})):
                yield _assuming(claim, narrowed)
