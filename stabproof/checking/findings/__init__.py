"""Findings: what an author should look at, beyond the kernel's verdicts.

`inspecting` reads a step and its facts, `grounds` and `ends` choose premises, and `trials` tests it in finite models.
Where it fails, `edits` and `solving` propose small edits, `mending` keeps those that make it hold, and `certainty`
weighs them. `carrying` follows a repair to the theorems.

`spending` holds a bound that no model follows against the step that uses it, and `margins` a hypothesis.

`brackets`, `indices`, `limits`, `orders`, `repeats` and `series` look only at how a formula is written, and
`statements`, `assumptions`, `copies`, `averages`, `proportions`, `squares`, `twins` and `tails` at how it differs from
one that it ought to agree with.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from flint import ctx

from stabproof.checking.findings.assumptions import assumption_findings
from stabproof.checking.findings.brackets import bracket_findings
from stabproof.checking.findings.carrying import affected
from stabproof.checking.findings.certainty import WARNING
from stabproof.checking.findings.copies import copy_findings
from stabproof.checking.findings.evaluations import misevaluated
from stabproof.checking.findings.indices import index_findings, loose_index_findings
from stabproof.checking.findings.inspecting import is_comparison
from stabproof.checking.findings.limits import limit_findings
from stabproof.checking.findings.margins import overreached
from stabproof.checking.findings.orders import order_findings
from stabproof.checking.findings.repeats import repeat_findings
from stabproof.checking.findings.series import series_findings
from stabproof.checking.findings.slips import Slips
from stabproof.checking.findings.spending import misspent, users
from stabproof.checking.findings.statements import echo_findings, restatement_findings
from stabproof.checking.findings.tails import tail_findings
from stabproof.checking.findings.wording import finding_of
from stabproof.checking.reviews import Affected, Finding
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.model.paper import Paper, Relation
from stabproof.documents.notation import Notation
from stabproof.provers.numerics.finite import BITS

__all__ = ["Findings", "Suspicion"]


class Suspicion(NamedTuple):
    finding: Finding
    mended: Node | None = None  # the whole relation after its fix, for the provers to try
    premises: tuple[int, ...] = ()  # the earlier relations from which it then follows

    def proved(self, is_proved: bool) -> Finding:
        """The finding, with what the provers made of the mended step."""
        finding = self.finding
        if not is_proved:
            return replace(finding, message=f"{finding.message}\nthe mended step held in every test, but is not proved")
        certainty = min(finding.certainty + 0.1, 0.99)
        return replace(finding, message=f"{finding.message}\nthe mended step is proved", certainty=certainty)


class Findings:
    """Of one paper. Each answer depends only on the paper, and not on verdicts or on what else was asked."""

    def __init__(self, paper: Paper, notation: Notation) -> None:
        self._paper, self._slips = paper, Slips(paper, notation)

    def at(self, relation: Relation) -> list[Suspicion]:
        """Its warnings and notes."""
        return self.beside(relation, self.slip(relation))

    def slip(self, relation: Relation) -> Suspicion | None:
        """Its near miss, with what rests on it. This is the costly search."""
        if relation.accepted or relation.display.skipped:
            return None
        with ctx.workprec(BITS):
            slip, inspection = self._slips.reported(relation), None
            if (found := self._slips.at(relation)) is None or found.certainty < WARNING:
                inspection = self._slips.inspection(relation) if relation.asserted else None
            if inspection and (wrong := misevaluated(inspection)):
                return Suspicion(replace(wrong, affects=affected(self._slips, relation)))
            if inspection and (wrong := misspent(self._slips, relation)):
                return Suspicion(wrong)
            if inspection and not self._is_slipped(relation.previous) and (wrong := overreached(inspection)):
                return Suspicion(wrong)
            if slip is None:
                return None
            finding = finding_of(slip)
            if finding.severity == "warning":
                finding = replace(finding, affects=affected(self._slips, relation, slip))
        premises = tuple(index for source in slip.mend.trial.choice.sources for index in source.fact.asserted_by)
        return Suspicion(finding, None if slip.mend.is_termwise else slip.mend.edit.tree, premises)

    def stamp(self, relation: Relation) -> object:
        """What `slip` reads besides the contexts of its chain: definitions from anywhere, and the next steps."""
        bearing = self._slips.memory.bearing(relation) if is_comparison(relation) else ()
        guesses = [each.fact.says for each in bearing if each.standing == "guess"]
        later = self._slips.next_lines(relation)
        return (
            guesses,
            [(each.formula, each.place.line) for each in users(self._slips, relation)],
            [x.formula for x in later],
        )

    def beside(self, relation: Relation, slip: Suspicion | None) -> list[Suspicion]:
        """Its findings, given its near miss. The others are quick to find, and may hang on the whole paper."""
        found = [*filter(None, [slip]), *self.of_form(relation)]
        if any(each.finding.severity == "warning" for each in found):
            return found
        return [*self._of_writing(relation), *found]

    def _of_writing(self, relation: Relation) -> list[Suspicion]:
        """The first slip that its trees alone show."""
        if relation.accepted or relation.display.skipped:
            return []
        echoes = echo_findings(relation) or list(copy_findings(self._slips.memory, relation))
        misprints = chain(
            series_findings(relation), order_findings(relation), loose_index_findings(self._paper, relation)
        )
        found = chain(
            tail_findings(self._paper, relation),
            (each for each in echoes if not self._holds(relation)),
            repeat_findings(relation, lambda: self._holds(relation)),
            limit_findings(relation, lambda: self._holds(relation)),
            (each for each in misprints if not self._holds(relation)),
        )
        return [Suspicion(each) for each in islice(found, 1)]

    def of_a_true_step(self, relation: Relation) -> list[Suspicion]:
        """A bound on `‖a - a‖` follows, but is not what was meant."""
        is_open = not (relation.accepted or relation.display.skipped) and relation.sign != "="
        repeats = repeat_findings(relation, lambda: True) if is_open else ()
        return self.of_form(relation) or [Suspicion(each) for each in islice(repeats, 1)]

    def of_form(self, relation: Relation) -> list[Suspicion]:
        """Those that a true step may have too."""
        if relation.accepted or relation.display.skipped:
            return []
        found = (*bracket_findings(self._paper, relation), *index_findings(relation), *assumption_findings(relation))
        return [Suspicion(each) for each in (*found, *restatement_findings(self._paper, relation))]

    def affects(self, relation: Relation) -> tuple[Affected, ...]:
        with ctx.workprec(BITS):
            return affected(self._slips, relation, self._slips.at(relation))

    def _is_slipped(self, relation: Relation | None) -> bool:
        slip = self._slips.at(relation) if relation else None
        return slip is not None and slip.certainty >= WARNING

    def _holds(self, relation: Relation) -> bool:
        """In the models, with some choice of premises."""
        with ctx.workprec(BITS):
            inspection = self._slips.inspection(relation)
            return bool(inspection and inspection.is_settled)
