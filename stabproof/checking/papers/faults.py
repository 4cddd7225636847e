"""The findings that verdicts give: a step that the kernel found false, and a lemma used where it does not hold."""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.checking.papers.premises import Support
from stabproof.checking.results import Step
from stabproof.checking.reviews import FALSITY, Affected, Finding, Related
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import text, witness_text
from stabproof.terms.claims import Witness
from stabproof.terms.tree import Term


def false_step(relation: Relation, step: Step, slips: Sequence[Finding], affects: tuple[Affected, ...]) -> Finding:
    """It takes over the edit that a near miss offers."""
    slip = next((each for each in slips if each.fix), slips[0] if slips else None)
    lines = [FALSITY[step.verdict].format("statement" if relation.role == "statement" else "step")]
    if step.values:
        lines.append("at the witness, left = {} and right = {}".format(*step.values))
    mending = [line for line in slip.message.splitlines() if not line.endswith("as printed")] if slip else [step.repair]
    lines += filter(None, [step.reason, *mending])
    return Finding(
        code="false-step",
        severity="error",
        place=relation.place,
        where=relation.where,
        message="\n".join(lines),
        certainty=1.0,
        witness=witness_text(step.point, [step.claim.conclusion]) if step.point and step.claim else None,
        fix=slip.fix if slip else None,
        related=slip.related if slip else (),
        affects=slip.affects if slip and slip.affects else affects,
        display=relation.display.place,
    )


def unsupported_step(relation: Relation, step: Step, affects: tuple[Affected, ...]) -> Finding:
    """The kernel refutes it under every formula in force, and the words that were not read only name things."""
    lines = ["it does not follow from the formulas that the text gives: they all hold at the witness, and it fails"]
    if step.values:
        lines.append("at the witness, left = {} and right = {}".format(*step.values))
    return Finding(
        code="likely-slip",
        severity="warning",
        place=relation.place,
        where=relation.where,
        message="\n".join(filter(None, [*lines, step.repair])),
        certainty=0.6,
        witness=witness_text(step.point, [step.claim.conclusion]) if step.point and step.claim else None,
        affects=affects,
        display=relation.display.place,
    )


def unmet_hypothesis(
    relation: Relation, lemma: Support, hypothesis: Term, witness: Witness | None, affects: tuple[Affected, ...]
) -> Finding:
    """With no witness, the opposite of the hypothesis was proved."""
    how = "need not hold here" if witness else "is false here"
    return Finding(
        code="unmet-hypothesis",
        severity="warning",
        place=relation.place,
        where=relation.where,
        message=f"{lemma.text} needs {text(hypothesis)}, which {how}",
        certainty=0.7 if witness else 0.9,
        witness=witness_text(witness, [hypothesis]) if witness else None,
        related=(Related(lemma.place, f"{lemma.text} is stated here"),),
        affects=affects,
        display=relation.display.place,
    )
