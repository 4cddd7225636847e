"""An integral or a series of known functions, set equal to a closed form in the same few symbols.

No unread sentence can rescue such a step, so it is wrong if it fails in every model, whether or not an edit mends it.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import islice

from stabproof.checking.findings.edits import edits_of
from stabproof.checking.findings.grounds import Choice
from stabproof.checking.findings.inspecting import Inspection
from stabproof.checking.findings.mending import Mend
from stabproof.checking.findings.trials import USUAL, Trial, needs_quadrature
from stabproof.checking.findings.wording import witness_of
from stabproof.checking.reviews import Finding
from stabproof.terms.sorts import SortError, is_number
from stabproof.terms.substitution import subterms

_MOST_SYMBOLS = 3
_MOST_SIGNS = 8


def _trial_of(inspection: Inspection) -> Trial | None:
    """The one without facts, if the step is an evaluation that none explains."""
    relation, (left, sign, right) = inspection.relation, inspection.sides
    if sign != "=" or not relation.asserted or relation.doubts or any(read.opaque for read in inspection.reads):
        return None
    is_plain = len(left.free) <= _MOST_SYMBOLS and all(is_number(x.sort) for x in left.free) and right.free <= left.free
    if not is_plain or [any(map(needs_quadrature, subterms(side))) for side in (left, right)] != [True, False]:
        return None
    return next((each for each in inspection.trials if not (each.choice.grounds or inspection.explanation)), None)


def misevaluated(inspection: Inspection) -> Finding | None:
    """One that has a value, but another."""
    trial, relation = _trial_of(inspection), inspection.relation
    if trial is None or trial.sides.left.free != trial.sides.right.free:
        return None
    trial.refill()
    if len(trial.failures) < len(USUAL):
        return None
    plainest = min(trial.failures, key=lambda each: (each.outcomes, each.dimension))
    left, right = (trial.number(side, plainest) for side in inspection.sides[::2])
    if left is None or right is None:
        return None
    values = f"at the witness, left = {left:.9g} and right = {right:.9g}"
    return Finding(
        code="likely-slip",
        severity="warning",
        place=relation.place,
        where=relation.where,
        message=f"the two sides differ in every model that was tried\n{values}",
        certainty=0.6,
        witness=witness_of(trial, (plainest,)) or None,
        display=relation.display.place,
    )


def converging(inspection: Inspection) -> Mend | None:
    """For one that diverges, the sign with which it has the value that it claims."""
    trial = _trial_of(inspection)
    if trial is None or any(trial.orders(trial.sides, USUAL[:2])):
        return None
    for edit in islice((each for each in edits_of(inspection.tree, None) if each.kind == "sign"), _MOST_SIGNS):
        if not edit.site.side and (sides := inspection.read(edit.tree)):
            with suppress(SortError):
                mended = Trial(sides, inspection.grounds.bounds, Choice())
                if mended.holds(mended.sides):
                    return Mend(edit, mended, mended.sides, (), "identity")
    return None
