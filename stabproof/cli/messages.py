"""What to tell a reader of each result: where, what, and what to do."""

from __future__ import annotations

import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from stabproof.checking.proofs.library import BUNDLED
from stabproof.checking.results import FALSE_VERDICTS, Outcome, Result, Run, Status, Step
from stabproof.checking.wording import conditions, details
from stabproof.errors import Place
from stabproof.kernel.verdicts import Verdict
from stabproof.terms.printing import to_text

# A step that is placed at one of these words has a goal that its line doesn't show.
_IMPLICIT = re.compile(r"(?:instance|case|otherwise|base|step|induction|proof|by|fix|take|assume|let)\b")
_BRIEF = 80  # of what is said about a step that is fine, so that the others stand out
_LONG_RUN, _MOST_PLACES = 10, 8
_OF_A_STEP = {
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


def about_claim(outcome: Outcome, place: Place | None = None, name: str = "") -> Message:
    summary = name or (f"by {outcome.method}" if outcome.verdict == Verdict.PROVED and outcome.method else "")
    return Message(place, outcome.verdict, summary, outcome.status, details(outcome), quote=False)


def about_result(result: Result, explain: bool) -> Iterator[Message]:
    if result.kind == "display":
        for step in result.steps:
            if explain or step.verdict != Verdict.SKIPPED or step.unread:
                yield _about_step(step, explain)
        return
    # A block with no proof is its own only step, and is told once.
    steps = [step for step in result.steps if step.claim != result.claim or len(result.steps) > 1]
    expected = result.kind == "erratum" and result.verdict in FALSE_VERDICTS
    for step in steps:
        if explain or not (expected or step.verdict in (Verdict.PROVED, Verdict.ASSUMED)):
            yield _about_step(step, explain)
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


def _about_step(step: Step, explain: bool) -> Message:
    lines = list(details(step, explain))
    plain = step.status == Status.FINE
    brief = str if explain else partial(textwrap.shorten, width=_BRIEF, placeholder=" ...")
    if step.read_as and not plain:
        lines.insert(0, f"read as {step.read_as}")
    elif step.claim and not plain and _IMPLICIT.match(step.place.text, step.place.column - 1):
        lines.insert(0, f"to show: {to_text(step.claim.conclusion)}")
    if step.conditions and (explain or step.verdict in (Verdict.PROVED, Verdict.ASSUMED)):
        lines.append(brief(f"where {', '.join(map(to_text, conditions(step)))}"))
    if explain and step.verdict == Verdict.PROVED and step.method:
        lines.append(f"by {step.method}")
    if explain or step.verdict in FALSE_VERDICTS:
        lines += step.notes
    if explain and step.claim and not step.notes:
        lines += [f"given {to_text(given)}" for given in step.claim.hypotheses]
    summary = _OF_A_STEP.get(step.verdict, "")
    if plain:
        summary = brief(step.read_as or (to_text(step.claim.conclusion) if step.claim else summary))
    return Message(step.place, step.verdict, summary, step.status, tuple(lines), quote=not plain)


def wrong_places(run: Run) -> str:
    """After a long run, whose first messages have scrolled away."""
    wrong = [result for result in run.results if result.status == Status.WRONG]
    marked = [[step.place for step in each.steps if step.status == Status.WRONG] or [each.place] for each in wrong]
    places = list(dict.fromkeys(f"{place.file}:{place.line}" for group in marked for place in group))
    more = f" and {len(places) - _MOST_PLACES} more" * (len(places) > _MOST_PLACES)
    return f"wrong at {', '.join(places[:_MOST_PLACES])}{more}" if places and run.totals.total() > _LONG_RUN else ""


def totals(run: Run) -> str:
    """Blocks and the relations of documents are counted apart, and a skipped relation is never counted as checked."""
    blocks: Counter[str] = Counter()
    relations: Counter[str] = Counter()
    for result in run.results:
        if result.kind == "display":
            relations.update(map(_counted_as, result.steps))
        else:
            expected = result.kind == "erratum" and result.status == Status.FINE
            blocks[f"{result.verdict} as expected" if expected else result.verdict] += 1
    parts = [tally(counts, noun) for counts, noun in ((blocks, "result"), (relations, "relation")) if counts]
    if run.errors:
        parts.append(counted(len(run.errors), "error") + " in the input")
    return "; ".join(parts) or "nothing to check"


def _counted_as(step: Step) -> str:
    if step.verdict != Verdict.SKIPPED:
        return step.verdict
    return "skipped as unreadable" if step.unread else "skipped as not steps"


def tally(counts: Counter[str], noun: str) -> str:
    order = [*Verdict, "error"]
    labels = sorted(counts, key=lambda label: (order.index(label.split()[0]), label))
    return f"{counted(counts.total(), noun)}: " + ", ".join(f"{counts[label]} {label}" for label in labels)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
