"""Results as JSON. Keys may be added under one `schema`, but never removed or changed in meaning."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from stabproof.checking.results import Notice, Outcome, Result, Run, Step
from stabproof.checking.reviews import Finding, Premise
from stabproof.errors import InputError, Place

if TYPE_CHECKING:
    from stabproof.checking.proofs.catalogue import Entry

SCHEMA = 1
Record = dict[str, Any]


def of_outcome(outcome: Outcome) -> Record:
    record: Record = {
        "verdict": outcome.verdict.value,
        "witness": outcome.witness_text,
        "method": outcome.method,
        "seconds": round(outcome.seconds, 4),
        "uses": list(outcome.uses),
        "axioms": list(outcome.axioms),
        "uses_z3": outcome.uses_z3,
        "warnings": list(outcome.warnings),
    }
    if outcome.values:
        record["left"], record["right"] = outcome.values
    if outcome.reason:
        record["reason"] = outcome.reason
    if outcome.plausible is not None:
        record["plausible"] = outcome.plausible
    if outcome.repair:
        record["repair"] = outcome.repair
    return record


def of_step(step: Step, in_document: bool) -> Record:
    record = {**_of_place(step.place), **of_outcome(step)}
    if in_document:
        record |= {
            "role": step.role or "step",
            "read_as": step.read_as,
            "conditions": [step.text_of(condition) for condition in step.conditions],
            "notes": list(step.notes),
            "rests_on": [_of_premise(premise) for premise in step.rests_on],
            "needs": step.needs,
            "inline": step.inline,
            "where": step.where,
        }
    return record


def of_result(result: Result) -> Record:
    return {
        "name": result.name,
        "kind": result.kind,
        **_of_place(result.place),
        "title": result.title,
        "statement": result.statement,
        **of_outcome(result),
        "steps": [of_step(step, result.in_document) for step in result.steps],
    }


def of_run(run: Run) -> Record:
    return {
        "schema": SCHEMA,
        "results": [of_result(result) for result in run.results],
        "errors": [_of_message(error) for error in run.errors],
        "warnings": [_of_message(notice) for notice in run.notices],
        "totals": {verdict.value: count for verdict, count in sorted(run.totals.items())},
        "findings": [of_finding(finding) for finding in run.findings],
        "followed": dict(zip(("steps", "of"), run.followed, strict=True)),
    }


def of_finding(finding: Finding) -> Record:
    place, fix = finding.place, finding.fix
    return {
        "code": finding.code,
        "severity": finding.severity,
        **_of_place(place),
        "end_line": place.line,
        "end_column": place.column + place.width,
        "where": finding.where,
        "message": finding.message,
        "witness": None if finding.witness is None else dict(finding.witness),
        "fix": fix and {**_of_place(fix.place), "old": fix.old, "new": fix.new},
        "related": [{**_of_place(each.place), "message": each.message} for each in finding.related],
        "affects": [
            {"where": each.where, "file": each.place.file, "line": each.place.line, "becomes": each.becomes}
            for each in finding.affects
        ],
    }


def _of_premise(premise: Premise) -> Record:
    return {"kind": premise.kind, "text": premise.text, "file": premise.place.file, "line": premise.place.line}


def of_entry(entry: Entry) -> Record:
    return {"name": entry.name, "title": entry.title, "import": entry.home or None, "statement": entry.statement}


def of_error(error: InputError) -> Record:
    """In the place of a verdict."""
    return {"verdict": "error", "witness": None, "message": str(error)}


def _of_message(message: InputError | Notice) -> Record:
    return {**_of_place(message.place), "message": message.message}


def _of_place(place: Place | None) -> Record:
    return {name: getattr(place, name, None) for name in ("file", "line", "column")}
