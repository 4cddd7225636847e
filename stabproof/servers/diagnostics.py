"""What an editor shows of one file: diagnostics, quick fixes and hovers. All of it is plain text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from stabproof.checking.results import Run, Status, Step
from stabproof.checking.reviews import Finding, Selection
from stabproof.errors import Place
from stabproof.output import messages, reviews

_SEVERITY = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass
class Sheet:
    """What one run says of one file. A problem is a finding too: bad input, or an open step of a proof file."""

    findings: list[Finding] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def patched(self, newer: Sheet, only: Selection, text: str) -> Sheet:
        """With the edited lines checked anew. Of the rest, what still stands on its line stays until the whole run."""
        lines = _LINE_END.split(text)

        def stays(place: Place) -> bool:
            return not only.holds(place) and _line(lines, place).startswith(place.text)

        return Sheet(
            list(
                {
                    each.place[:3]: each for each in (*(f for f in self.findings if stays(f.place)), *newer.findings)
                }.values()
            ),
            [*(step for step in self.steps if stays(step.place)), *newer.steps],
        )


def sheets(run: Run, root: Path) -> dict[Path, Sheet]:
    found: dict[Path, Sheet] = {}

    def sheet(place: Place) -> Sheet:
        return found.setdefault(Path(os.path.abspath(place.file)), Sheet())

    for finding in (*run.findings, *_problems(run, root)):
        if finding.severity != "note":
            sheet(finding.place).findings.append(finding)
    for step in (step for result in run.results for step in result.steps):
        sheet(step.place).steps.append(step)
    return found


def _problems(run: Run, root: Path) -> Iterator[Finding]:
    problem = Finding(code="bad-input", severity="error", place=Place(str(root)), where="", message="")
    for error in run.errors:
        yield replace(problem, place=error.place or problem.place, message=error.message)
    problem = replace(problem, code="not-checked", severity="warning")
    for notice in run.notices:
        yield replace(problem, place=notice.place or problem.place, message=notice.message)
    for step in (step for result in run.results if not result.in_document for step in result.steps):
        if step.verdict == "unknown":
            message = "\n".join(messages.about_step(step, explain=False).details)
            yield replace(problem, code="unknown-step", place=step.place, message=message)


class Editor:
    """One file as the editor has it, with its columns in the editor's units."""

    def __init__(self, uri: str, text: str | None, codec: PositionCodec) -> None:
        self._uri, self._codec = uri, codec
        self._lines = None if text is None else _LINE_END.split(text)
        self._newline = "\r\n" if text and "\r\n" in text else "\n"

    def range(self, place: Place, width: int | None = None) -> lsp.Range:
        line = place.text if self._lines is None else _line(self._lines, place)
        start, end = (
            lsp.Position(place.line - 1, self._codec.client_num_units(line[:column].ljust(column)))
            for column in (place.column - 1, place.column - 1 + (place.width if width is None else width))
        )
        return lsp.Range(start, end)

    def diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        def related(place: Place, message: str) -> lsp.DiagnosticRelatedInformation:
            uri = Path(os.path.abspath(place.file)).as_uri()
            return lsp.DiagnosticRelatedInformation(
                lsp.Location(uri, Editor(uri, None, self._codec).range(place)), message
            )

        return lsp.Diagnostic(
            range=self.range(finding.place),
            message="\n".join([reviews.headline(finding), *reviews.explanation(finding)]),
            severity=_SEVERITY[finding.severity],
            code=finding.code,
            source="stabproof",
            related_information=[related(each.place, each.message) for each in finding.related] or None,
        )

    def actions(self, sheet: Sheet, asked: lsp.Range) -> Iterator[lsp.CodeAction]:
        """An edit is offered only while its line is as it was when it was checked."""
        for finding in sheet.findings:
            fix = finding.fix if finding.fix and finding.fix.place.file == finding.place.file else None
            lines = (finding.place.line, *([fix.place.line] if fix else []))
            if not any(asked.start.line < line <= asked.end.line + 1 for line in lines):
                continue
            if fix and self._is_current(fix.place):
                edit = lsp.TextEdit(self.range(fix.place, len(fix.old)), fix.new)
                yield self._action(finding, f"stabproof: {reviews.edit(fix)}", edit, preferred=True)
            if finding.code in reviews.TITLES and finding.severity == "warning" and self._is_current(finding.place):
                yield self._action(finding, "stabproof: accept it as it is", self._accepting(finding, sheet))

    def hover(self, sheet: Sheet, at: lsp.Position) -> lsp.Hover | None:
        """Of the relation on this line whose sign is nearest."""
        steps = [step for step in sheet.steps if step.line == at.line + 1 and self._is_current(step.place)]
        if not steps:
            return None
        step = min(steps, key=lambda step: abs(self.range(step.place).start.character - at.character))
        message = messages.about_step(step, explain=False)
        reading = [f"read as {step.read_as}"] if step.read_as and step.status == Status.FINE else []
        heading = f"{step.verdict}: {step.where}" if step.where else str(step.verdict)
        text = "\n".join([heading, *(reading or [message.summary]), *message.details])
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text), self.range(step.place))

    def _accepting(self, finding: Finding, sheet: Sheet) -> lsp.TextEdit:
        """On a line of its own above the display, or at the end of the line of an inline formula."""
        is_markdown = not finding.place.file.lower().endswith(".tex")
        directive = "<!-- stabproof: accept -->" if is_markdown else "% stabproof: accept"
        display = finding.display
        inline = any(step.inline and step.place[:3] == finding.place[:3] for step in sheet.steps)
        if display and display.file == finding.place.file and not inline:
            margin = re.match(r"[\s>]*" if is_markdown else r"\s*", display.text)
            return lsp.TextEdit(
                self.range(display._replace(column=1), 0), f"{margin[0] if margin else ''}{directive}{self._newline}"
            )
        line = _line(self._lines or [], finding.place)
        comment = None if is_markdown else re.search(r"(?<!\\)%", line)
        column = comment.start() if comment else len(line)
        text = f"{directive} " if comment else f" {directive}"
        return lsp.TextEdit(self.range(finding.place._replace(column=column + 1), 0), text)

    def _is_current(self, place: Place) -> bool:
        return self._lines is None or _line(self._lines, place).startswith(place.text)

    def _action(self, finding: Finding, title: str, edit: lsp.TextEdit, preferred: bool = False) -> lsp.CodeAction:
        return lsp.CodeAction(
            title=title,
            kind=lsp.CodeActionKind.QuickFix,
            diagnostics=[self.diagnostic(finding)],
            is_preferred=preferred,
            edit=lsp.WorkspaceEdit(changes={self._uri: [edit]}),
        )


def _line(lines: list[str], place: Place) -> str:
    return lines[place.line - 1] if place.line <= len(lines) else ""
