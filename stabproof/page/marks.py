"""What the mark at each relation sign says. Each kind has a shape and a word of its own, so none needs colour."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from stabproof.checking.results import Status, Step
from stabproof.checking.reviews import Finding
from stabproof.kernel.verdicts import Verdict

Key = tuple[str, int, int]  # a file, a line and a column


class Kind(NamedTuple):
    name: str
    glyph: str
    meaning: str


FALSE = Kind("false", "✗", "false")
SUSPECT = Kind("suspect", "!", "has a warning")
PROVED = Kind("proved", "✓", "proved")
FOLLOWED = Kind("followed", "⊢", "follows from what the paper says")
GUESSED = Kind("guessed", "~", "follows only with a guess")
UNKNOWN = Kind("unknown", "?", "neither proved nor refuted")
UNREAD = Kind("unread", "∅", "could not be read")
UNCHECKED = Kind("unchecked", "·", "not a step")
KINDS = (FALSE, SUSPECT, PROVED, FOLLOWED, GUESSED, UNKNOWN, UNREAD, UNCHECKED)


@dataclass(frozen=True)
class Mark:
    anchor: str
    step: Step
    findings: tuple[Finding, ...]

    @property
    def kind(self) -> Kind:
        step = self.step
        if step.status == Status.WRONG:
            return FALSE
        if self.findings:
            return SUSPECT
        if step.verdict == Verdict.SKIPPED:
            return UNREAD if step.unread else UNCHECKED
        if step.verdict == Verdict.ASSUMED:
            return FOLLOWED if step.followed else GUESSED
        return PROVED if step.verdict == Verdict.PROVED else UNKNOWN


def marks_of(steps: Sequence[Step], findings: Sequence[Finding], prefix: str) -> dict[Key, Mark]:
    """A finding goes to the nearest sign on its line. An inline relation has a mark only if there is news of it."""
    at: dict[Key, list[Finding]] = {}
    for finding in findings:
        on_line = (step.place for step in steps if step.place[:2] == finding.place[:2])
        sign = min(on_line, key=lambda place: abs(place.column - finding.place.column), default=finding.place)
        at.setdefault(sign[:3], []).append(finding)
    marks: dict[Key, Mark] = {}
    for step in steps:
        mark = Mark(f"{prefix}s{len(marks)}", step, tuple(at.get(step.place[:3], ())))
        if not step.inline or mark.kind in (FALSE, SUSPECT, PROVED, FOLLOWED):
            marks.setdefault(step.place[:3], mark)
    return marks
