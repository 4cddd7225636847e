"""A report's first page: the totals, the warnings, what is true and what is false; and the table of sources."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from stabproof.checking.results import FALSE_VERDICTS, Notice, Outcome, Result, Run, Status
from stabproof.kernel.verdicts import Verdict
from stabproof.report import findings
from stabproof.report.contents import Contents
from stabproof.report.outline import Entry, Prose, Span, Table, prose, series
from stabproof.report.phrases import lowered, marked, sentence
from stabproof.syntax.blocks import Block

Checks = dict[str, dict[str, list[tuple[Result, str]]]]  # by document and statement: each result, with its remark

_MOST_NAMED = 12  # the rest are counted


def paragraphs(run: Run, contents: Contents, opened: Sequence[Entry], warned: Sequence[Entry]) -> tuple[Prose, ...]:
    alerts = _flagged("NOT ALL IS PROVED", opened), _flagged("WARNING", warned)
    return tuple(filter(None, (_totals(run, contents), *alerts, *map(_notice, dict.fromkeys(run.notices)))))


def _printed(contents: Contents) -> list[Result]:
    return [contents.results[item] for item in contents.anchors if isinstance(item, Block) and item in contents.results]


def _totals(run: Run, contents: Contents) -> Prose:
    def counted(number: int, one: str, many: str, verdicts: Counter[str]) -> str:
        if len(verdicts) == 1:
            subject = f"The one {one} is" if number == 1 else f"All {number} {many} are"
            return f"{subject} {next(iter(verdicts))}."
        parts = [
            prose(f"{verdicts[each]} {'is' if verdicts[each] == 1 else 'are'} {each}")
            for each in Verdict
            if verdicts[each]
        ]
        return f"Of {number} {many}, " + "".join(span.content for span in series(parts)) + "."

    groups: dict[tuple[str, str], Sequence[Outcome]] = {
        ("statement", "statements"): [each for each in _printed(contents) if each.kind != "erratum"],
        ("disputed claim", "disputed claims"): [each for each in _printed(contents) if each.kind == "erratum"],
        ("displayed relation", "displayed relations"): run.displayed,
    }
    sentences = [
        counted(len(group), *nouns, Counter(each.verdict for each in group)) for nouns, group in groups.items() if group
    ]
    blocks = [each.source for each in _printed(contents) if each.kind not in ("erratum", "axiom")]
    if bare := sum(not contents.shows_proof(block) for block in blocks):
        sentences.insert(1, f"For {bare} of them, such as the library's lemmas and examples, no proof is printed.")
    followed, steps = run.followed
    sentences += [f"Of the steps, {followed} in {steps} were followed with no guess."] * bool(steps)
    return prose(
        "This appendix was written by stabproof, a proof checker, from the terms that it checked. ",
        " ".join(sentences) or "It found nothing to check.",
        " Titles, remarks, the tables' wording and comments, [bracketed] in a proof, are the author's, and unchecked."
        * bool(blocks),
    )


def _flagged(alert: str, opened: Sequence[Entry]) -> Prose:
    if not opened:
        return ()
    links = [prose(Span("link", entry.anchor)) for entry in opened[:_MOST_NAMED]]
    links += [prose(f"{len(opened) - _MOST_NAMED} more")] * (len(opened) > _MOST_NAMED)
    return prose(Span("alert", alert), " See the warnings at ", series(links), ".")


def _notice(notice: Notice) -> Prose:
    place = f" ({PurePath(notice.place.file).name}, line {notice.place.line})" if notice.place else ""
    return prose(Span("alert", "NOT READ" if notice.unchecked else "WARNING"), sentence(notice.message + place))


def _checks(contents: Contents) -> Checks:
    """Each statement of a paper that some block names as its `source`."""
    documents: Checks = {}
    for result in _printed(contents):
        for origin in result.source.sources:
            documents.setdefault(origin.document, {}).setdefault(origin.statement, []).append((result, origin.remark))
    return {name: {key: each[key] for key in sorted(each, key=_by_number)} for name, each in documents.items()}


def true(contents: Contents) -> Table | None:
    """The statements all of whose checks hold. Those that also have an erratum are named apart."""
    rows: list[tuple[Prose, ...]] = []
    for document, statements in _checks(contents).items():
        groups: dict[bool, list[Prose]] = {False: [], True: []}
        for statement, checks in statements.items():
            results = [result for result, _ in checks if result.kind != "erratum"]
            is_claim = not statement.startswith(("Definition", "Assumption", "Proof"))
            if is_claim and results and all(result.verdict == Verdict.PROVED for result in results):
                groups[len(results) < len(checks)].append(marked(lowered(statement)))
        if any(groups.values()):
            rows.append((marked(document), *(series(group, ", ") or prose("—") for group in groups.values())))
    introduction = prose("These are proved, with the readings and added hypotheses that the table of sources gives.")
    columns = ("Source", "Proved", "False, but proved once mended")
    return Table("What is true", introduction, columns, (0.16, 0.52, 0.28), tuple(rows)) if rows else None


def false(contents: Contents) -> Table | None:
    errata = [each for each in _printed(contents) if each.kind == "erratum" and each.verdict in FALSE_VERDICTS]
    documents: dict[str, list[tuple[str, Prose, Result]]] = {}
    for result in errata:
        for document, statement, remark, _ in result.source.sources[:1] or [("", "", "", None)]:
            what = sentence(remark)[1:] or prose("False: ", marked(lowered(result.title or "its statement")), ".")
            documents.setdefault(document, []).append((statement, what, result))
    rows: list[tuple[Prose, ...]] = []
    for document, listed in documents.items():
        rows += [(marked(document or "Other claims"),)] * bool(document or len(documents) > 1)
        listed.sort(key=lambda each: (each[0].startswith("Proof"), _by_number(each[0])))
        rows += [(marked(statement), what, contents.link(result.source)) for statement, what, result in listed]
    columns = ("In", "What fails", "Witness")
    return Table("What is false", (), columns, (0.19, 0.64, 0.14), tuple(rows)) if rows else None


def sources(contents: Contents) -> Table | None:
    rows: list[tuple[Prose, ...]] = []
    for document, statements in _checks(contents).items():
        rows.append((marked(document),))
        for statement, checks in statements.items():
            if statement.startswith("Proof") and all(_is_refuted(result) for result, _ in checks):
                continue  # a slip in a proof has its row on the first page
            for place, (links, said) in enumerate(_remarks(checks, contents)):
                rows.append((() if place else marked(statement), links, said))
    columns = ("Statement", "Checked as", "How it is read, and what was added, wrong or loose")
    return Table("The sources", (), columns, (0.135, 0.13, 0.71), tuple(rows)) if rows else None


def _remarks(checks: Sequence[tuple[Result, str]], contents: Contents) -> Iterator[tuple[Prose, Prose]]:
    """Theorems first. The errata share a row, as the first page has their remarks."""
    remarks: dict[str, list[Result]] = {}
    for result, remark in sorted(checks, key=lambda each: (each[0].kind == "erratum", each[0].kind != "theorem")):
        remarks.setdefault("False as printed: see the first page." if _is_refuted(result) else remark, []).append(
            result
        )
    for remark, results in remarks.items():
        links = contents.links(result.source for result in results if not _standing(result))
        links += [prose(contents.link(each.source), _standing(each)) for each in results if _standing(each)]
        yield series(links, ", "), sentence(remark)[1:] or prose("As printed.")


def _is_refuted(result: Result) -> bool:
    return result.kind == "erratum" and result.status == Status.FINE


def _standing(result: Result) -> Prose:
    if result.status == Status.FINE:
        return ()
    settled = result.kind != "erratum" or result.verdict in FALSE_VERDICTS
    return prose(" ", Span("alert", findings.ALERTS.get(result.verdict, "NOT PROVED") if settled else "NOT REFUTED"))


def _by_number(statement: str) -> tuple[int, list[tuple[int, int | str]]]:
    """Lemma 1.2 before Theorem 2 before Theorem 10 before Lemma A.1; then equations; then those with no number."""
    found = re.search(r"(\()?((?:\b[A-Z]\.)?[0-9]{1,9}(?:\.[0-9]{1,9})*)", statement)
    if found is None:
        return 2, []
    return bool(found[1]), [(0, int(part)) if part.isdigit() else (1, part) for part in found[2].split(".")]
