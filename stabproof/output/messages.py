"""What to tell a reader of each result: where, what, and what to do."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from stabproof.checking.proofs.library import BUNDLED
from stabproof.checking.results import FALSE_VERDICTS, Outcome, Result, Status, Step
from stabproof.checking.reviews import Premise
from stabproof.checking.wording import conditions, details
from stabproof.errors import Place
from stabproof.kernel.verdicts import Verdict
from stabproof.terms.printing import to_text

# A step that is placed at one of these words has a goal that its line doesn't show.
_IMPLICIT = re.compile(r"(?:instance|case|otherwise|base|step|induction|proof|by|fix|take|assume|let)\b")
_BRIEF = 80  # of what is said about a step that is fine, so that the others stand out
OF_A_STEP = {
    Verdict.REFUTED: "this step is false",
    Verdict.UNDEFINED: "a term of this step has no value",
    Verdict.VACUOUS: "the hypotheses of this step contradict each other",
    Verdict.ASSUMED: "this step follows from something unproved",
    Verdict.UNKNOWN: "this step was neither proved nor refuted",
    Verdict.SKIPPED: "this relation was not checked",
}


class Message(NamedTuple):
    place: Place | None
    label: str  # a verdict, `error` or `warning`
    summary: str
    status: Status
    details: tuple[str, ...] = ()
    quote: bool = True  # whether to show the source line
    marked: Place | None = None  # what to underline, if not the place itself


def about_claim(outcome: Outcome, place: Place | None = None, name: str = "") -> Message:
    summary = name or (f"by {outcome.method}" if outcome.verdict == Verdict.PROVED and outcome.method else "")
    return Message(place, outcome.verdict, summary, outcome.status, details(outcome), quote=False)


def about_result(result: Result, explain: bool) -> Iterator[Message]:
    if result.in_document:
        yield from (about_step(step, explain) if explain else in_one_line(step) for step in result.steps)
        return
    # A block with no proof is its own only step, and is told once.
    steps = [step for step in result.steps if step.claim != result.claim or len(result.steps) > 1]
    expected = result.kind == "erratum" and result.verdict in FALSE_VERDICTS
    for step in steps:
        if explain or not (expected or step.verdict in (Verdict.PROVED, Verdict.ASSUMED)):
            yield about_step(step, explain)
    summary, place = f"{result.kind} {result.name}", result.place
    if result.kind == "erratum":
        summary += ", as expected" if expected else ", which was expected to be false"
    if result.steps and not steps and result.status != Status.FINE and result.verdict != Verdict.ASSUMED:
        place = result.steps[0].place
    lines = () if result.kind == "axiom" and result.verdict == Verdict.ASSUMED else details(result, explain)
    if explain and result.method:
        lines = (*lines, f"by {result.method}")
    quote = place != result.place
    if result.status == Status.FINE and place.file.startswith(f"{BUNDLED}{os.sep}"):
        place = place._replace(file=os.path.relpath(place.file, BUNDLED.parent))  # nobody needs to go there
    yield Message(place, result.verdict, summary, result.status, lines, quote)


def in_one_line(step: Step) -> Message:
    """A relation of a document, with the one thing that says most of its verdict."""
    if step.verdict == Verdict.SKIPPED:
        more = step.reason if step.unread else step.role or ""
    elif step.verdict == Verdict.ASSUMED:
        guesses = [premise.text for premise in step.rests_on if premise.kind == "guess"]
        more = "followed" if step.followed else f"not followed: it guesses {', '.join(guesses)}"
    else:
        more = f"it would follow from {step.needs}" if step.needs else ""
    parts = (textwrap.shorten(text, _BRIEF, placeholder=" ...") for text in (step.read_as or "", more) if text)
    status = Status.OPEN if step.verdict == Verdict.SKIPPED else step.status
    return Message(step.place, step.verdict, "; ".join(parts), status, quote=False)


def premise_text(premise: Premise) -> str:
    return f"{premise.text} ({premise.kind}, {premise.place.file}:{premise.place.line})"


def about_step(step: Step, explain: bool) -> Message:
    lines = list(details(replace(step, axioms=()) if step.rests_on else step, explain))
    plain = step.status == Status.FINE
    brief = str if explain else partial(textwrap.shorten, width=_BRIEF, placeholder=" ...")
    if step.read_as and not plain:
        lines.insert(0, f"read as {step.read_as}")
    elif step.claim and not plain and _IMPLICIT.match(step.place.text, step.place.column - 1):
        lines.insert(0, f"to show: {to_text(getattr(step.source, 'formula', step.claim.conclusion))}")
    if step.conditions and (explain or step.verdict in (Verdict.PROVED, Verdict.ASSUMED)):
        lines.append(brief(f"where {', '.join(map(step.text_of, conditions(step)))}"))
    if explain and step.verdict == Verdict.PROVED and step.method:
        lines.append(f"by {step.method}")
    if step.needs:
        lines.append(f"it would follow from {step.needs}")
    lines += [f"it rests on {premise_text(premise)}" for premise in step.rests_on]
    if explain or step.verdict in FALSE_VERDICTS:
        lines += step.notes
    if explain and step.claim and not step.notes:
        lines += [f"given {step.text_of(given)}" for given in step.claim.hypotheses]
    summary = OF_A_STEP.get(step.verdict, "")
    if plain:
        summary = brief(step.read_as or (to_text(step.claim.conclusion) if step.claim else summary))
    return Message(step.place, step.verdict, summary, step.status, tuple(lines), quote=not plain)
