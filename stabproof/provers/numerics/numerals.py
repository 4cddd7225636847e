"""Repairs that change one numeral of a claim, or put in a factor that was never written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from math import log
from typing import NamedTuple

from stabproof.kernel.evaluation import value_of
from stabproof.provers.context import Context
from stabproof.provers.numerics.landmarks import solutions
from stabproof.provers.numerics.thresholds import Threshold, fixed, rounded, simple_value
from stabproof.terms.build import ONE, product_of, rational
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.printing import to_text
from stabproof.terms.signature import BINDERS, RELATIONS
from stabproof.terms.sorts import INT, REAL, SortError, is_number
from stabproof.terms.substitution import at_call, fresh, subterms
from stabproof.terms.substitution import replace as replace_terms
from stabproof.terms.tree import Term, num, rebuild

_FACTORS = [Fraction(1), Fraction(2), Fraction(1, 2), Fraction(16), Fraction(1, 16)]


class Repair(NamedTuple):
    words: str
    claim: Claim
    distance: float = 0.0  # how large a change it is


class _Opening(NamedTuple):
    """A claim with an unknown constant where a numeral was, in the conclusion or in the hypothesis at `place`."""

    numeral: Term
    constant: Term
    claim: Claim
    place: int | None = None
    scaled: Term | None = None  # for a factor that was never written, what it multiplies


def other_constants(claim: Claim, witness: Witness, context: Context) -> Iterator[Repair]:
    claim = replace(claim, conclusion=_unfolded(claim.conclusion))
    for opening in _openings(claim):
        old, is_round = rational(opening.numeral) or Fraction(1), _is_round(opening.numeral)
        for new, exact in _new_values(opening.claim, opening.constant, old, witness, context):
            changed = _without_ones(fixed(opening.claim, opening.constant, new))
            ratio = (rational(new) or 0) / old
            change = round(abs(log(ratio)), 9) if ratio > 0 else 9.0
            # A slip turns a round number into another, or gets the last digits of a measured one wrong.
            penalty = 1.0 * (is_round and not exact) + 0.15 * (is_round and new.data.denominator > 1)
            if opening.place is not None:
                penalty -= 0.01 if old != 1 else -0.3
            elif old == 1:
                penalty += 0.6 if opening.scaled is None else 0.45
            yield Repair(_words(claim, opening, new, changed), changed, penalty + change / (1 + change) / 2)
            if not is_round:
                return


def _unfolded(term: Term) -> Term:
    """With the bodies of the author's own definitions over numbers, whose numerals may be the wrong ones."""
    calls = [part for part in subterms(term) if part.op == "call" and is_number(part.sort)]
    plain = [call for call in calls if all(is_number(arg.sort) for arg in call.args)]
    return replace_terms(term, {call: at_call(call, call.data[0].body) for call in plain})


def _openings(claim: Claim) -> list[_Opening]:
    """The measured numerals first, then the round ones, and last the factors."""
    goal, c = claim.conclusion, fresh("c", REAL, claim.variables)
    found = [_Opening(numeral, c, replace(claim, conclusion=each)) for numeral, each in islice(_numerals(goal, c), 5)]
    for place, given in enumerate(claim.hypotheses if goal.op != "eq" else ()):
        whole = given.op in ("le", "lt") and all(side.sort == INT for side in given.args)
        constant = fresh("c", INT if whole else REAL, claim.variables)
        for numeral, opened in islice(_numerals(given, constant), 2):
            hypotheses = (*claim.hypotheses[:place], opened, *claim.hypotheses[place + 1 :])
            found.append(_Opening(numeral, constant, replace(claim, hypotheses=hypotheses), place))
    found = sorted(found, key=lambda opening: _is_round(opening.numeral))[:8]
    side = goal.args[goal.hint != ">"]
    for part in [side, *(side.args[1:5] if side.op == "add" else ())]:
        scaled = part.args[0] if part.op == "neg" and part != side else part
        changed = (
            c * side if part == side else replace_terms(side, {part: c * part if scaled == part else -(c * scaled)})
        )
        sides = [changed, goal.args[1]] if goal.hint == ">" else [goal.args[0], changed]
        found.append(_Opening(ONE, c, replace(claim, conclusion=rebuild(goal, sides)), scaled=scaled))
    return found


def _numerals(term: Term, constant: Term) -> Iterator[tuple[Term, Term]]:
    """Each numeral but for zeros, exponents and counts, from the right, and the term with the constant in its place."""
    if term.op == "num" or (term.op == "div" and all(arg.op == "num" for arg in term.args)):
        if rational(term):
            yield term, constant
        return
    count = 0 if term.op in ("binomial", "factorial") else 1 if term.op in BINDERS or term.op == "pow" else None
    for place in reversed(range(len(term.args[:count]))):
        for numeral, opened in _numerals(term.args[place], constant):
            with suppress(SortError):
                yield numeral, rebuild(term, [*term.args[:place], opened, *term.args[place + 1 :]])


def _without_ones(claim: Claim) -> Claim:
    def plain(term: Term) -> Term:
        if term.op not in ("add", "mul", "neg", "div", "sqrt", "log", "exp", "min", "max", "and", *RELATIONS):
            return term
        args = list(map(plain, term.args))
        if term.op == "mul":
            return product_of(arg for arg in args if arg != ONE)
        return args[0] if term.op == "div" and args[1] == ONE else rebuild(term, args)

    return replace(claim, hypotheses=tuple(map(plain, claim.hypotheses)), conclusion=plain(claim.conclusion))


def _words(claim: Claim, opening: _Opening, new: Term, changed: Claim) -> str:
    goal, numeral = claim.conclusion, opening.numeral
    if opening.place is not None:
        return f"it holds if {to_text(changed.hypotheses[opening.place])}"
    if opening.scaled is not None:
        what = "the right side" if opening.scaled in goal.args else to_text(opening.scaled)
        return f"it holds with {what} multiplied by {to_text(new)}"
    if sum(each == numeral for each, _ in _numerals(goal, opening.constant)) == 1 and not _is_exponent(numeral, goal):
        return f"it holds with {to_text(new)} in place of {to_text(numeral)}"
    return f"it holds as {to_text(changed.conclusion)}"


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
    trials = [old * factor for factor in _FACTORS] + ([old + 1, old + 64] if c.sort == INT else [])
    bracket = Threshold(claim, c, context, 1).bracket(trials, digits)
    if bracket is None:
        return
    if c.sort == INT:
        yield num(bracket.holds), True
        return
    if (exact := simple_value(bracket, 12)) is not None and abs(exact.numerator) < 1000:
        yield num(exact), True
        return
    values = (rounded(bracket.holds, shown, bracket.side) for shown in range(2, digits))
    # Enough digits that most of the change is needed.
    value = next((each for each in values if abs(each - bracket.holds) <= abs(old - bracket.holds)), None)
    yield decimal(value or rounded(bracket.holds, digits, bracket.side)), False


def decimal(value: Fraction) -> Term:
    return num(
        value,
        hint=f"{Decimal(value.numerator) / value.denominator:f}" if 0 < value < 10**9 and value * 10**4 >= 1 else None,
    )
