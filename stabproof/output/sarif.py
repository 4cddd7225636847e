"""A run's findings as SARIF 2.1.0."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from stabproof import __version__
from stabproof.checking.results import Notice, Run
from stabproof.checking.reviews import Finding
from stabproof.errors import InputError, Place
from stabproof.output import reviews
from stabproof.output.github import repository_path
from stabproof.output.records import Record


def require_replaceable(path: Path) -> None:
    """`--sarif paper.tex`, with the file's name forgotten, must not cost the paper."""
    with suppress(FileNotFoundError):
        if path.is_dir():
            raise InputError(f"--sarif {path}: this is a folder; name a file")
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if not re.match(rb'\s*\{.*"(runs|\$schema": "[^"]*sarif)', file.read(1000), re.DOTALL):
                    raise InputError(f"--sarif {path}: this file holds no SARIF, so it is left as it is; name another")


def write(run: Run, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(of_run(run), indent=1) + "\n", "utf-8")
    except OSError as error:
        raise InputError(f"can't write {path}: {error.strerror}") from None


def of_run(run: Run) -> Record:
    findings = [finding for finding in run.findings if finding.severity != "note"]
    codes = sorted({finding.code for finding in findings})
    rules = [{"id": code, "shortDescription": {"text": reviews.title(code).capitalize()}} for code in codes]
    invocation = {
        "executionSuccessful": not run.errors,
        "toolExecutionNotifications": [*map(_notification, run.errors), *map(_notification, run.notices)],
    }
    return {
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": {"name": "stabproof", "version": __version__, "rules": rules}},
                "invocations": [invocation],
                "columnKind": "unicodeCodePoints",
                "results": [_result(finding) for finding in findings],
            }
        ],
    }


def _result(finding: Finding) -> Record:
    result: Record = {
        "ruleId": finding.code,
        "level": finding.severity,
        "rank": round(100 * finding.certainty),
        "message": _text("\n".join([reviews.headline(finding), *reviews.explanation(finding)])),
        "locations": [_location(finding.place)],
        "relatedLocations": [
            {"id": number, **_location(each.place), "message": _text(each.message)}
            for number, each in enumerate(finding.related)
        ],
    }
    if fix := finding.fix:
        replacement = {"deletedRegion": _region(fix.place, len(fix.old)), "insertedContent": {"text": fix.new}}
        change = {"artifactLocation": _artifact(fix.place), "replacements": [replacement]}
        result["fixes"] = [{"description": _text(reviews.edit(fix)), "artifactChanges": [change]}]
    return result


def _notification(problem: InputError | Notice) -> Record:
    return {
        "level": "error" if isinstance(problem, InputError) else "warning",
        "message": _text(problem.message),
        "locations": [_location(problem.place)] if problem.place else [],
    }


def _text(text: str) -> Record:
    """In SARIF, `[a](b)` is a link and `{0}` a placeholder."""
    return {"text": re.sub(r"[\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}


def _location(place: Place) -> Record:
    return {"physicalLocation": {"artifactLocation": _artifact(place), "region": _region(place, place.width)}}


def _artifact(place: Place) -> Record:
    path = repository_path(place.file)
    return {"uri": Path(path).as_uri() if Path(path).is_absolute() else quote(path, errors="surrogateescape")}


def _region(place: Place, width: int) -> Record:
    return {"startLine": place.line, "startColumn": place.column, "endColumn": place.column + width}
