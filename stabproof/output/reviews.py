"""What to tell an author of a finding, and of how much of each proof was followed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from stabproof.checking.results import Result, Run, Status, Step
from stabproof.checking.reviews import Affected, Coverage, Finding, Fix, Review
from stabproof.errors import Place
from stabproof.kernel.verdicts import Verdict
from stabproof.output.messages import Message
from stabproof.output.totals import counted

TITLES = {
    "false-step": "false step",
    "likely-slip": "likely slip",
    "statement-mismatch": "statement differs from its proof or restatement",
    "unmet-hypothesis": "unmet hypothesis",
    "unused-index": "unused or escaped index",
    "bracket": "bracket with no partner",
}
_MOST_AFFECTED = 6
_SIDES = "at the witness, "  # how a message starts the line with the value of each side


def about_findings(run: Run, notes: bool = False) -> Iterator[tuple[Finding, Message]]:
    """Most certain first. A false step is labelled with its verdict."""
    verdicts = _verdicts(run.results)
    for finding in run.findings:
        if notes or finding.severity != "note":
            yield finding, about_finding(finding, verdicts.get(finding.place[:3]))


def _verdicts(results: Sequence[Result]) -> dict[tuple[str, int, int], Verdict]:
    outcomes: list[Result | Step] = [*results, *(step for result in results for step in result.steps)]
    return {each.place[:3]: each.verdict for each in outcomes if each.status == Status.WRONG}


def about_finding(finding: Finding, verdict: Verdict | None = None) -> Message:
    label, summary = str(finding.severity), headline(finding)
    lines = explanation(finding)
    if finding.code == "false-step" and verdict:
        label, summary = verdict, lines.pop(0) + f" in {finding.where}" * bool(finding.where)
    fix, marked = finding.fix, None
    if fix and fix.place.file == finding.place.file:
        marked = fix.place._replace(width=max(len(fix.old), 1))
    related = (f"see {_line(each.place)}: {each.message}" for each in finding.related)
    status = Status.WRONG if finding.severity == "error" else Status.OPEN
    return Message(finding.place, label, summary, status, (*lines, *related), marked=marked)


def title(code: str) -> str:
    return TITLES.get(code, code.replace("-", " "))


def headline(finding: Finding) -> str:
    return title(finding.code) + f" in {finding.where}" * bool(finding.where)


def grounds(finding: Finding) -> list[str]:
    """Why, and at what point."""
    lines = finding.message.splitlines()
    if not finding.witness:
        return lines
    at = f"at {point(finding.witness)}"
    merged = [f"{at}: {line.removeprefix(_SIDES)}" if line.startswith(_SIDES) else line for line in lines]
    return [*lines, at] if merged == lines else merged


def explanation(finding: Finding) -> list[str]:
    """Its grounds, the edit, and what is at stake."""
    lines = grounds(finding)
    if finding.fix:
        lines.append(f"{edit(finding.fix)} at {finding.fix.place}")
    changed = [each for each in finding.affects if each.becomes]
    others = [_named(each) for each in finding.affects if not each.becomes]
    lines += [f"{_named(each)} then becomes {each.becomes}" for each in changed]
    if others:
        more = f" and {len(others) - _MOST_AFFECTED} more" * (len(others) > _MOST_AFFECTED)
        lines.append(f"resting on it: {'; '.join(others[:_MOST_AFFECTED])}{more}")
    return lines


def point(witness: Mapping[str, Any]) -> str:
    """`L = n = 1, u = (1, -2)`."""

    def written(value: Any) -> str:
        return f"({', '.join(map(written, value))})" if isinstance(value, list) else str(value)

    names: dict[str, list[str]] = {}
    for name, value in witness.items():
        names.setdefault(written(value), []).append(name)
    return ", ".join(" = ".join([*same, value]) for value, same in names.items())


def edit(fix: Fix) -> str:
    if not fix.old:
        return f"insert `{fix.new}`"
    return f"replace `{fix.old}` with `{fix.new}`" if fix.new else f"delete `{fix.old}`"


def about_coverage(review: Review) -> Iterator[Message]:
    """One line for each result that has a proof."""
    for result in review.coverage:
        if result.steps:
            found = findings_in(result, review)
            status = Status.FINE if result.followed == len(result.steps) and not found else Status.OPEN
            summary = extent(result) + f", {counted(len(found), 'finding')}" * bool(found)
            yield Message(result.place, result.where, summary, status, quote=False)


def extent(result: Coverage) -> str:
    if not result.steps:
        return "no displayed step to follow"
    return f"followed {result.followed} of {counted(len(result.steps), 'step')}"


def findings_in(result: Coverage, review: Review) -> list[Finding]:
    """The errors and warnings in its statement and its proof."""
    places = {place[:3] for place in (result.place, *result.steps)}
    return [
        finding
        for finding in review.findings
        if finding.severity != "note"
        and (
            finding.place[:3] in places
            or f"{finding.where}, ".removeprefix("proof of ").startswith(f"{result.where}, ")
        )
    ]


def _named(affected: Affected) -> str:
    return f"{affected.where} ({_line(affected.place)})" if affected.where else _line(affected.place)


def _line(place: Place) -> str:
    return f"{place.file}:{place.line}"
