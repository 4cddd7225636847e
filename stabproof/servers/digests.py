"""A run as an answer for an assistant: short, and with nothing that went unchecked left unsaid."""

from __future__ import annotations

import json
from typing import Any

from stabproof.checking.results import Run, Status, Step
from stabproof.kernel.verdicts import Verdict
from stabproof.output import records, totals
from stabproof.output.records import Record

LONGEST = 12_000  # characters of JSON


def of_check(run: Run) -> Record:
    steps = [step for result in run.results if result.kind != "inline" for step in result.steps]
    findings = [records.of_finding(finding) for finding in run.findings if finding.severity != "note"]
    papers = [review.paper for review in run.reviews if review.paper]
    waived = [f"{each.place}: accept" for paper in papers for each in paper.relations if each.accepted]
    waived += [f"{each.place}: skip" for paper in papers for each in paper.displays if each.skipped]
    return {
        "verdict": _verdict(run, bool(findings or waived)),
        "summary": "; ".join(totals.closing_lines(run, hint="")),
        "errors": [str(error) for error in run.errors],
        "findings": findings,
        "not_followed": [_brief(step) for step in steps if not step.followed and step.status != Status.FINE],
        "unproved_axioms": sorted({name for result in run.results if not result.in_document for name in result.axioms}),
        "waived_by_directives": waived,
        "warnings": [f"{notice.place or ''} {notice.message}".strip() for notice in run.notices],
    }


def of_steps(run: Run) -> Record:
    steps = [records.of_step(step, result.in_document) for result in run.results for step in result.steps]
    findings = [records.of_finding(finding) for finding in run.findings]
    return {"errors": [str(error) for error in run.errors], "steps": steps, "findings": findings}


def _verdict(run: Run, doubts: bool) -> str:
    """`proved` only if all is, with nothing waived."""
    if run.status in (Status.BAD_INPUT, Status.WRONG):
        return "error" if run.errors else Verdict.REFUTED.value
    return (Verdict.PROVED if run.status == Status.FINE and not doubts else Verdict.UNKNOWN).value


def _brief(step: Step) -> Record:
    guesses = [premise.text for premise in step.rests_on if premise.kind == "guess"]
    more = {"read_as": step.read_as, "needs": step.needs, "guesses": guesses, "reason": step.reason}
    return {"at": str(step.place), "verdict": step.verdict.value, **{key: each for key, each in more.items() if each}}


def bounded(record: Record) -> Record:
    """With lists and texts cut until it fits. A list that was cut ends by saying so."""
    items, characters = 32, 2048
    while len(json.dumps(cut := _cut(record, items, characters))) > LONGEST and items:
        items, characters = items // 2, max(characters // 2, 200)
    return dict(cut)


def _cut(value: Any, items: int, characters: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= characters else value[:characters] + " …"
    if isinstance(value, dict):
        kept = list(value.items())[: max(items, 24)]
        return {_cut(key, items, characters): _cut(each, items, characters) for key, each in kept}
    if isinstance(value, list):
        rest = [f"… and {len(value) - items} more"] if len(value) > items else []
        return [*(_cut(each, items, characters) for each in value[:items]), *rest]
    return value
