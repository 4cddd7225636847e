"""The sections of a checked paper: its findings, and its displays as they were read.

Formulas are printed from the terms, in the paper's notation, so none of the author's macros reaches TeX.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stabproof.checking.results import Result, Run, Status, Step
from stabproof.checking.reviews import Finding
from stabproof.checking.wording import conditions
from stabproof.documents.notation import latex, witness_text
from stabproof.errors import Place
from stabproof.kernel.verdicts import Verdict
from stabproof.report import findings
from stabproof.report.boxes import Box, break_lines, gap, piece, row
from stabproof.report.formulas import SIGNS
from stabproof.report.outline import WIDTH, Display, Entry, Paragraph, Part, Prose, Row, Section, Span, prose, series
from stabproof.report.phrases import marked, sentence
from stabproof.report.symbols import width_of
from stabproof.terms.tree import Term

_PIECES = re.compile(r"\\left\b|\\right\b|\\begin\b|\\end\b|\\(?:le|ge|Rightarrow)\b| [-+=<>] |\\.|[{}~]")
_DEPTH = {"{": 1, "}": -1, r"\left": 1, r"\right": -1, r"\begin": 1, r"\end": -1}
_MOST_PREMISES = 6
_PREMISES = {"earlier": "", "cited": "", "standard": " (standard)", "guess": " (a guess)"}
_READ = (
    "Each relation is shown as it was read. One that is assumed follows from the formulas that it is said to rest on."
)


def sections(run: Run) -> list[Section]:
    """One for the findings, and one for each file, named from the folder that holds them all."""
    displays = [result for result in run.results if result.kind == "display" and result.steps]
    found = [finding for review in run.reviews for finding in review.findings if finding.severity != "note"]
    places = [*(each.place for each in displays), *(each.place for each in found)]
    paths = [Path(os.path.abspath(place.file)).parent for place in places]
    root = os.path.commonpath(paths) if paths else ""

    def named(place: Place) -> str:
        return Path(os.path.abspath(place.file)).relative_to(root).as_posix()

    files: dict[str, list[Entry]] = {}
    for number, result in enumerate(displays, 1):
        files.setdefault(named(result.place), []).append(_display(result, named(result.place), number))
    listed = [_finding(each, named(each.place), number) for number, each in enumerate(sorted(found, key=Finding.rank))]
    opening = [Section("Findings", prose("What to look at, most certain first."), tuple(listed))] * bool(listed)
    return [
        *opening,
        *(Section(name, prose(_READ) * (not place), tuple(files[name])) for place, name in enumerate(files)),
    ]


def _finding(finding: Finding, file: str, number: int) -> Entry:
    words = [prose(Span("alert", finding.severity.upper())), *map(sentence, finding.message.splitlines())]
    if finding.witness:
        values = (f"{name} = {value}" for name, value in finding.witness.items())
        words.append(prose(" At ", series([marked(each) for each in values]), "."))
    if finding.fix:
        old, new = (Span("code", each) if each else "nothing" for each in (finding.fix.old, finding.fix.new))
        words.append(prose(" To mend it, put ", new, " for ", old, f" on line {finding.fix.place.line}."))
    if finding.affects:
        words.append(prose(" It affects ", series([marked(each.where) for each in finding.affects]), "."))
    title = prose(marked(finding.where), "; " * bool(finding.where), f"{file}, line {finding.place.line}")
    name = f"{file}:{finding.place.line}"
    return Entry(f"finding--f{number}", "Finding", name, title, open=True, warning=prose(*words))


def _display(result: Result, file: str, number: int) -> Entry:
    parts: list[Part] = []
    chains: list[list[Step]] = []
    for step in result.steps:
        before = chains[-1][-1].terms if chains else None
        if before and step.terms and step.relation and before[1] == step.terms[0]:
            chains[-1].append(step)
        else:
            chains.append([step])
    for chain in chains:
        if chain[0].claim is None:
            words = prose(_verdict(chain[0]), ".", sentence(chain[0].reason))
            parts.append(Paragraph(prose(words[0].content.capitalize(), words[1:]), fresh=True))
        else:
            parts.append(Display(tuple(_rows(chain, chain[0].claim.conclusion))))
    where = next((step.where for step in result.steps if step.where), "")
    return Entry(
        f"display--d{number}",
        "Display",
        f"{file}:{result.line}",
        title=marked(where),
        verdict=result.verdict,
        open=result.status == Status.WRONG or not all(map(_is_settled, result.steps)),
        statement=tuple(parts),
    )


def _is_settled(step: Step) -> bool:
    return step.followed or step.status == Status.FINE


def _rows(chain: Sequence[Step], whole: Term) -> list[Row]:
    first = chain[0]
    if first.terms is None or not first.relation:
        rows = [Row("", _lines(latex(whole)))]
    else:
        sides = [f"{SIGNS[step.relation]} {latex(step.terms[1])}" for step in chain if step.terms]
        left = latex(first.terms[0])
        if width_of(left) + max(map(width_of, sides)) < WIDTH - 8:
            rows = [Row("" if place else left, _lines(side)) for place, side in enumerate(sides)]
        else:
            rows = [Row("", _lines(left)), *(Row("", _lines(side), indented=True) for side in sides)]
    for place, step in enumerate(chain, len(rows) - len(chain)):
        rows[place] = replace(
            rows[place], reason=_verdict(step), outcome=step, findings=_about(step), settled=_is_settled(step)
        )
    return rows


def _lines(tex: str) -> tuple[str, ...]:
    return tuple(break_lines(_box(tex), WIDTH - 4))


def _box(tex: str) -> Box:
    """It may be broken before a sign that no group or stretched bracket holds."""
    boxes, start, depth = [], 0, 0
    for found in _PIECES.finditer(tex):
        depth += _DEPTH.get(found[0], 0)
        is_sign = found[0] not in _DEPTH and (found[0][0] in " ~" or len(found[0]) > 2)
        if is_sign and not depth and found.start() > start:
            boxes += [piece(tex[start : found.start()], width_of(tex[start : found.start()])), gap("", 0, 4, "{}")]
            start = found.start()
    return row(*boxes, piece(tex[start:], width_of(tex[start:])))


def _verdict(step: Step) -> Prose:
    line = f"line {step.line}: "
    if not _is_settled(step):
        return prose(line, Span("alert", findings.ALERTS[step.verdict]))
    return prose(line, (step.role or "skipped") if step.verdict == Verdict.SKIPPED else str(step.verdict))


def _about(step: Step) -> Prose:
    words: list[Prose] = []
    if step.point is not None and step.claim is not None:
        values = witness_text(step.point, [step.claim.conclusion])
        words += [prose(" At ", series([marked(f"{name} = {value}") for name, value in values.items()]), ".")] * bool(
            values
        )
        words += [prose(" The left side is {} and the right side is {}.".format(*step.values)) if step.values else ()]
    if step.needs:
        words.append(prose(" It would follow from ", marked(step.needs), "."))
    if step.verdict == Verdict.ASSUMED and step.rests_on:
        premises = [
            prose(f"line {each.place.line}")
            if each.kind == "earlier" and each.place.file == step.place.file
            else prose(marked(each.text), _PREMISES[each.kind])
            for each in step.rests_on
        ]
        premises = list(dict.fromkeys(premises))
        more = [prose(f"{len(premises) - _MOST_PREMISES} more")] * (len(premises) > _MOST_PREMISES)
        words.append(prose(" It rests on ", series([*premises[:_MOST_PREMISES], *more]), "."))
    if step.conditions and step.verdict in (Verdict.PROVED, Verdict.ASSUMED):
        where = [prose(Span("math", latex(each))) for each in conditions(step)]
        words.append(prose(" It is checked where ", series(where), "."))
    words += map(sentence, step.warnings)
    return prose(f"Line {step.line}.", *words) if any(words) else ()
