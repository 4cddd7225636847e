"""A run's results as an `Outline`: the summary, its tables, the sections, and what the checker trusts."""

from __future__ import annotations

import os
import re
from collections import Counter
from pathlib import Path

from stabproof.checking.checker import Checker
from stabproof.checking.results import FALSE_VERDICTS, Outcome, Result, Run, Status
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.derived import stated
from stabproof.report import constants, entries, findings
from stabproof.report.contents import Chapter, Contents, Item
from stabproof.report.outline import (
    Display,
    Entry,
    Outline,
    Paragraph,
    Part,
    Prose,
    Section,
    Span,
    Table,
    prose,
    series,
)
from stabproof.report.phrases import marked, sentence
from stabproof.report.proofs import terms_of
from stabproof.report.quantifiers import random_sort
from stabproof.syntax.blocks import Block
from stabproof.terms.vocabulary import DISTRIBUTION, DIVERGENCES, NORMAL

_MOST_NAMED = 12  # in the summary; the rest are counted
_READING = (
    "A statement holds for all values of its variables that satisfy its hypotheses, and a variable with no other "
    "declaration is real. To be proved, each term must also have a value wherever the hypotheses hold. Each line of a "
    "proof was checked by itself. Its reason names the results that it cites or, if it cites none, the kind of step: "
    "the checker then found the details from the hypotheses, the facts before it and its library of checked lemmas."
)
_RANDOM = " A formula that has a random variable outside 𝔼 and Pr holds at every outcome."
_TRUST = (
    "Only the kernel of stabproof gives a verdict. It is a small logic with a fixed list of rules and axioms, and it "
    "checks the certificate that a prover hands to it. The provers, which use SymPy and floating-point search, are not "
    "trusted, and no statement is called proved because samples agree with it. A witness is exact: the kernel has "
    "checked that it meets every hypothesis and violates the conclusion.",
    "A verdict therefore rests on the kernel's rules and axioms; on the reader that turned the source into terms, and "
    "the printer that typeset those same terms here; on Python; on FLINT and Arb, for exact algebra and interval "
    "arithmetic; and on z3, when it finds a set of polynomial inequalities unsatisfiable. All functions and sets are "
    "taken to be measurable, and all measures to be σ-finite. A separate evaluation with mpmath gives a second "
    "opinion, and the enclosures printed here. Titles, remarks and the prose between statements are the author's, and "
    "are not checked. A defined property is printed in the words that its author chose, and means what its definition "
    "says.",
)


def arrange(run: Run, checker: Checker, found: bool = False) -> Outline:
    """With `found`, each result also lists the lemmas that a prover chose for it."""
    contents = Contents(run, found)
    documents = _documents([result for result in run.results if result.kind == "display"])
    sections = [_section(chapter, contents) for chapter in contents.chapters]
    tables = (_sources(contents), constants.table(contents, checker))
    opened = [entry for section in (*documents, *sections) for entry in section.entries if entry.open]
    return Outline(
        summary=tuple(filter(None, (_totals(run), _open(opened), _reading(contents)))),
        tables=tuple(table for table in tables if table is not None),
        notation=_notation(contents),
        sections=(*documents, *sections),
        trust=tuple(map(prose, _TRUST)),
        axioms=_axioms(contents),
    )


def _section(chapter: Chapter, contents: Contents) -> Section:
    explained: set[Item] = set()
    listed = [
        entries.of_block(item, contents, explained)
        if isinstance(item, Block)
        else entries.of_definition(item, contents, explained)
        for item in chapter.items
    ]
    return Section(chapter.title, marked(chapter.introduction), tuple(listed))


def _reading(contents: Contents) -> Prose:
    terms = [term for item in contents.anchors if isinstance(item, Block) for term in terms_of(item)]
    is_random = any(random_sort(variable.sort) for term in terms for variable in term.free)
    return prose(_READING, _RANDOM * is_random) if contents.anchors else ()


def _axioms(contents: Contents) -> Table | None:
    rows = []
    for name, label in contents.axioms.items():
        rows.append((prose(label), marked(stated(name).title), prose(Span("code", name))))
    introduction = prose(
        "The proofs cite these built-in axioms and lemmas. The manual states each in full, under its name."
    )
    return Table("Axioms cited", introduction, ("", "Axiom", "Name"), (0.07, 0.58, 0.31), tuple(rows)) if rows else None


def _totals(run: Run) -> Prose:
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

    groups: dict[tuple[str, str], list[Outcome]] = {
        ("statement", "statements"): [each for each in run.results if each.kind not in ("display", "erratum")],
        ("erratum", "errata"): [each for each in run.results if each.kind == "erratum"],
        ("displayed relation", "displayed relations"): [
            s for each in run.results if each.kind == "display" for s in each.steps
        ],
    }
    sentences = [
        counted(len(group), *nouns, Counter(each.verdict for each in group)) for nouns, group in groups.items() if group
    ]
    return prose(
        "This appendix was written by stabproof from the terms that it checked. ",
        " ".join(sentences) or "It found nothing to check.",
    )


def _open(opened: list[Entry]) -> Prose:
    if not opened:
        return ()
    links = [prose(Span("link", entry.anchor)) for entry in opened[:_MOST_NAMED]]
    links += [prose(f"{len(opened) - _MOST_NAMED} more")] * (len(opened) > _MOST_NAMED)
    return prose(Span("alert", "NOT ALL IS PROVED"), " See the warnings at ", series(links), ".")


def _sources(contents: Contents) -> Table | None:
    """Each statement of a paper that some block names as its `source`."""
    documents: dict[str, dict[str, list[tuple[Result, str]]]] = {}
    for block, result in ((item, contents.results[item]) for item in contents.anchors if item in contents.results):
        for origin in block.sources if block not in contents.quoted else ():
            documents.setdefault(origin.document, {}).setdefault(origin.statement, []).append((result, origin.remark))
    rows: list[tuple[Prose, ...]] = []
    for document, statements in documents.items():
        rows.append((marked(document),))
        for statement in sorted(statements, key=_by_number):
            remarks: dict[str, list[Result]] = {}
            for result, remark in statements[statement]:
                remarks.setdefault(remark, []).append(result)
            if len(remarks) > 1 and "" in remarks:
                silent = remarks.pop("")
                next(iter(remarks.values())).extend(silent)
            for place, (remark, results) in enumerate(remarks.items()):
                links = contents.links(result.source for result in results if not _standing(result))
                links += [prose(contents.link(each.source), _standing(each)) for each in results if _standing(each)]
                said = sentence(remark)[1:] or prose("Nothing.")
                rows.append((() if place else marked(statement), series(links, ", "), said))
    introduction = prose("Where each statement of the sources is checked.")
    columns = ("Statement", "Checked as", "What was wrong or loose")
    return Table("The sources", introduction, columns, (0.17, 0.19, 0.6), tuple(rows)) if rows else None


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


def _notation(contents: Contents) -> tuple[Part, ...]:
    """The meaning of each built-in word that is printed."""
    used = [each for each in (*DIVERGENCES.values(), NORMAL) if each.label in contents.vocabulary]
    if not used and DISTRIBUTION.label not in contents.vocabulary:
        return ()
    words = prose(
        "Each space carries a σ-finite reference measure: counting measure on the integers, and Lebesgue measure on "
        "the reals and the vectors. A distribution is a positive density whose integral is 1.",
        " Logarithms are natural, and" * bool(used),
    )
    rows = [
        entries.definition_row(
            each, contents.setter([each(*each.parameters), each.body]), "." if each is used[-1] else ","
        )
        for each in used
    ]
    return (Paragraph(words), Display(tuple(rows))) if rows else (Paragraph(words),)


def _documents(displays: list[Result]) -> list[Section]:
    """A section for each file, named from the folder that holds them all."""
    paths = {result.file: Path(os.path.abspath(result.file)) for result in displays}
    root = os.path.commonpath([path.parent for path in paths.values()]) if paths else ""
    files: dict[str, list[Entry]] = {}
    for number, result in enumerate(displays, 1):
        name = paths[result.file].relative_to(root).as_posix()
        files.setdefault(name, []).append(entries.of_display(result, name, number))
    introduction = prose("Each relation is shown as it was read.")
    return [Section(name, introduction, tuple(listed)) for name, listed in files.items()]
