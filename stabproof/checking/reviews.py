"""What there is to say of a document beyond its verdicts: findings, premises, and its results one by one.

Every text here is in the paper's own notation and numbers.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from stabproof.errors import Place
from stabproof.kernel.verdicts import Verdict

Severity = Literal["error", "warning", "note"]
PremiseKind = Literal["earlier", "cited", "standard", "guess"]
_SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")
# The first line of a `false-step`.
FALSITY = {
    Verdict.REFUTED: "this {} is false",
    Verdict.UNDEFINED: "a side of this {} has no value",
    Verdict.VACUOUS: "the hypotheses of this {} contradict each other",
}


class Premise(NamedTuple):
    """Something unproved that a step rests on."""

    kind: PremiseKind
    text: str
    place: Place


class Fix(NamedTuple):
    """An edit of the source as typed: `old` starts at the place and lies on one line."""

    place: Place
    old: str
    new: str


class Related(NamedTuple):
    place: Place
    message: str


class Affected(NamedTuple):
    """A result or a display that rests on a finding's step, and what then follows in its place, if that is known."""

    where: str
    place: Place
    becomes: str | None = None


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Something that the author should look at. One about a relation stands at its relation symbol."""

    code: str
    severity: Severity
    place: Place
    where: str  # such as "Lemma 2 (Descent), equation (7)"; empty if the place has no name
    message: str  # one sentence a line
    certainty: float = 0.5  # from 0 to 1; it orders the findings of one severity
    witness: Mapping[str, Any] | None = None  # a text for each name, or a list for a vector
    fix: Fix | None = None
    related: tuple[Related, ...] = ()
    affects: tuple[Affected, ...] = ()
    display: Place | None = None  # where its display opens: `% stabproof: accept` goes on the line above

    def rank(self) -> tuple[int, float, str, int, int]:
        return _SEVERITIES.index(self.severity), -self.certainty, *self.place[:3]


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """One theorem, lemma or the like, and how much of its proof was followed."""

    where: str  # such as "Lemma 2 (Descent)"
    place: Place
    steps: tuple[Place, ...] = ()  # the displayed steps of its proof
    followed: int = 0  # how many of those
    uses: tuple[Place, ...] = ()  # the places of the results that its proof cites


@dataclass(frozen=True, kw_only=True)
class Review:
    """One document, after its last step."""

    file: str
    findings: tuple[Finding, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    files: frozenset[Path] = frozenset()  # those whose text was checked as part of it, resolved
    selected: frozenset[Selection] = frozenset()  # each `--only` that names something in it
    paper: Any = field(default=None, compare=False, repr=False)  # its model, from which the page is set


class Selection(NamedTuple):
    """One `--only`: lines of a file, or else the label or name of a result or a display."""

    name: str
    lines: tuple[int, int] | None = None  # with these, `name` is a file

    def holds(self, place: Place) -> bool:
        """Whether the place lies in its lines."""
        if self.lines is None or not self.lines[0] <= place.line <= self.lines[1]:
            return False
        return os.path.abspath(self.name) == os.path.abspath(place.file)
