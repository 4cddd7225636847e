"""The closing lines of a run. What was not checked is never counted as if it had been."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from stabproof.checking.results import Run, Status, Step
from stabproof.kernel.verdicts import Verdict

_LONG_RUN, _MOST_PLACES = 10, 8


def closing_lines(run: Run, hint: str = " (--all lists them)") -> Iterator[str]:
    yield from filter(None, (_wrong_places(run), _verdicts(run), _of_documents(run, hint)))


def _wrong_places(run: Run) -> str:
    """After a long run, whose first messages have scrolled away."""
    wrong = [result for result in run.results if result.status == Status.WRONG and not result.in_document]
    marked = [[step.place for step in each.steps if step.status == Status.WRONG] or [each.place] for each in wrong]
    places = list(dict.fromkeys(f"{place.file}:{place.line}" for group in marked for place in group))
    more = f" and {len(places) - _MOST_PLACES} more" * (len(places) > _MOST_PLACES)
    return f"wrong at {', '.join(places[:_MOST_PLACES])}{more}" if places and run.totals.total() > _LONG_RUN else ""


def _verdicts(run: Run) -> str:
    blocks = Counter(
        f"{result.verdict} as expected" if result.kind == "erratum" and result.status == Status.FINE else result.verdict
        for result in run.results
        if not result.in_document
    )
    relations = Counter(map(_counted_as, run.displayed))
    parts = [tally(counts, noun) for counts, noun in ((blocks, "result"), (relations, "relation")) if counts]
    if run.errors:
        parts.append(counted(len(run.errors), "error") + " in the input")
    return "; ".join(parts) or ("no displayed relation to check" if run.findings else "nothing to check")


def _counted_as(step: Step) -> str:
    if step.verdict != Verdict.SKIPPED:
        return step.verdict
    return "skipped as unreadable" if step.unread else "skipped as not steps"


def _of_documents(run: Run, hint: str) -> str:
    if not run.reviews:
        return ""
    levels = Counter(finding.severity for review in run.reviews for finding in review.findings)
    found = " and ".join(counted(levels[level], level) for level in ("error", "warning") if levels[level])
    followed, steps = run.followed
    parts = [found or "no finding", f"followed {followed} of {counted(steps, 'step')}"]
    if not run.checked_something:
        parts[1] = "no displayed step was checked"
    elif followed < steps:
        parts[1] += f", and can't vouch for the rest{hint}"
    if gaps := sum(notice.unchecked for notice in run.notices):
        parts.append(f"{counted(gaps, 'part')} of the text went unread (see the warnings)")
    return "; ".join(parts)


def tally(counts: Counter[str], noun: str) -> str:
    order = [*Verdict, "error"]
    labels = sorted(counts, key=lambda label: (order.index(label.split()[0]), label))
    return f"{counted(counts.total(), noun)}: " + ", ".join(f"{counts[label]} {label}" for label in labels)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
