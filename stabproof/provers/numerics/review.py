"""What is worked out once a claim has its verdict: the second opinion, the sides at a witness, and a repair."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from flint import ctx

from stabproof.kernel.evaluation import value_of
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.numerics.analysis import Inconclusive, NoValue
from stabproof.provers.numerics.balls import Meter
from stabproof.provers.numerics.descent import exact_values
from stabproof.provers.numerics.reference import Reference
from stabproof.provers.numerics.searching import searches
from stabproof.provers.numerics.tightness import Tightest, tightest
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import SortError, is_number
from stabproof.terms.tree import Term

if TYPE_CHECKING:
    from stabproof.provers.task import Attempt, Task

__all__ = ["Tightest", "repair", "second_opinion", "side_values", "tightest"]

# Rounding can make a wrong answer look stable, so a disagreement has to last through all of these.
_DIGITS = (30, 60, 240, 2000)
_WORK = 15_000


def second_opinion(claim: Claim, verdict: Verdict, witness: Witness | None) -> tuple[str, tuple[str, ...]]:
    """An error, if mpmath contradicts the verdict, and warnings, if only its estimates do."""
    for point in [witness] if witness else _probes(claim):
        for digits in _DIGITS:
            reference = Reference(digits, point.dimension, ties=False, work=_WORK)
            if not (objection := _objection(claim, verdict, point, reference)):
                break
            if reference.estimated and digits > _DIGITS[0]:
                return "", (f"mpmath's estimate disagrees, as estimates of integrals and series can: {objection}",)
        else:
            if not reference.absorbed:
                return f"mpmath finds that {objection}", ()
        if reference.estimated or reference.work < 0:
            break
    return "", ()


def _holds(formula: Term, point: Witness, reference: Reference) -> bool | None:
    """None where it has no value."""
    try:
        return bool(reference.value(point.at(formula)))
    except NoValue:
        return None


def _objection(claim: Claim, verdict: Verdict, point: Witness, reference: Reference) -> str:
    try:
        feasible = all(_holds(given, point, reference) for given in claim.hypotheses)
        if verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
            if not feasible:
                return "a hypothesis fails at the witness"
            # A tie passes for true, but may hide a gap far below the precision.
            conclusion = claim.conclusion
            if conclusion.op not in RELATIONS or not is_number(conclusion.args[0].sort):
                holds = _holds(conclusion, point, reference)
                return "the claim holds at the witness" if holds and not reference.estimated else ""
            left, right = conclusion.args
            outcome = _holds(left < right, point, reference)
            if outcome is None or verdict == Verdict.UNDEFINED:
                agrees = (outcome is None) == (verdict == Verdict.UNDEFINED) or reference.estimated
                return (
                    "" if agrees else f"the claim {'has no value' if outcome is None else 'has a value'} at the witness"
                )
            return "the claim holds at the witness" if outcome and conclusion.op != "eq" else ""
        # Hypotheses that were only sampled, or met only to the precision, may well be false here.
        if not feasible or reference.estimated or (verdict == Verdict.VACUOUS and reference.absorbed):
            return ""
        if verdict == Verdict.VACUOUS:
            return f"the hypotheses hold{_where(point)}"
        return "" if _holds(claim.conclusion, point, reference) else f"the claim fails{_where(point)}"
    except (Inconclusive, SortError, ArithmeticError):
        return ""


def _where(point: Witness) -> str:
    from stabproof.terms.printing import to_text

    return " at " * bool(point.values) + ", ".join(f"{x.data} = {to_text(value)}" for x, value in point.values.items())


def _probes(claim: Claim) -> Iterator[Witness]:
    """A few points that meet the hypotheses: the two tightest of a small sample, and the loosest."""
    if any(given.op == "forall" and given.args[0].data.kind != "space" for given in claim.hypotheses):
        return
    for search in list(islice(searches(claim, claim.conclusion), 2))[-1:]:
        space, meter = search.space, Meter(3_000, 30)
        with ctx.workprec(128):
            samples = [
                sample for _ in range(8 if space.axes else 1) if (sample := space.draw(search.random, 0.3, meter))
            ]
        ranked = sorted({sample.choices: sample for sample in samples}.values(), key=lambda sample: sample.score)
        for sample in ranked[:2] + ranked[2:][-1:]:
            values = exact_values(space, sample)
            # A landmark such as sqrt(-10^(-100)) passes for a number at the precision of the samples.
            if all(value.op == "num" or value_of(value, work=500) for value in values.values()):
                yield search.model.at(values)


def side_values(claim: Claim, witness: Witness | None, defined: bool = False) -> tuple[str, str] | None:
    """Each side of a relation at the witness, in the author's order, with enough digits to tell them apart.

    If the kernel found them `defined`, an estimate that has no value is mistaken, and nothing is shown.
    """
    conclusion = claim.conclusion
    if witness is None or conclusion.op not in RELATIONS or not is_number(conclusion.args[0].sort):
        return None
    sides = [witness.at(side) for side in conclusion.args[:: -1 if conclusion.hint == ">" else 1]]
    for digits in (40, 160):
        references = [Reference(digits, witness.dimension, work=5 * _WORK) for _ in sides]
        try:
            values = [_side(side, reference) for side, reference in zip(sides, references, strict=True)]
        except Inconclusive:
            return None
        if defined and None in values:
            return None
        mp, estimated = references[0].mp, any(reference.estimated for reference in references)
        for shown in range(6, 10 if estimated else digits - 15):
            left, right = ("undefined" if value is None else _decimal(mp, value, shown) for value in values)
            if left != right or None in values:
                return left, right
        if estimated:
            break
    return _decimal(mp, values[0], 6), _decimal(mp, values[1], 6)


def _side(side: Term, reference: Reference) -> Any:
    try:
        value = reference.value(side)
    except NoValue:
        return None
    except Inconclusive:
        value = None
    if value is None or reference.estimated:
        # Quadrature can miss a peak, and what is printed should agree with the verdict.
        span = value_of(side, reference.dimension, work=50_000)
        if span and span.bounded and span.ball.rel_accuracy_bits() > 24:
            return reference.mp.mpf(span.ball.mid().str(20, radius=False))
    if value is None:
        raise Inconclusive
    return value


def _decimal(mp: Any, value: Any, digits: int) -> str:
    if mp.isinf(value):
        return "oo" if value > 0 else "-oo"
    return str(mp.nstr(value, digits, min_fixed=-6, max_fixed=max(digits, 9))).replace(".0e", "e").removesuffix(".0")


def repair(task: Task, witness: Witness | None) -> tuple[str, Claim, Attempt] | None:
    """A nearby claim that is proved: what changed, in words, the claim, and its proof."""
    from stabproof.provers.numerics.repairs import mended

    return mended(task, witness) if witness else None
