"""Checking a document: its steps run side by side, and their results come out in the document's order.

premises, guesses   what a step may rest on, as terms, and what authors leave unsaid
posing              a step and its premises as an obligation for a worker
budgets             how much time each relation gets
settling            one relation from its first job to its verdict and its findings
deciding            putting a step to the workers, for a proof or a witness
suspecting, records the warnings on a step, and their cache
obstacles           why a step that fails at some point may still be right
steps, faults       what users see: results with their notes, and findings
choosing            `--only`
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from stabproof.checking.checker import Checker
from stabproof.checking.papers.choosing import chosen, is_reported, names_something
from stabproof.checking.papers.settling import Settler
from stabproof.checking.papers.steps import result_of
from stabproof.checking.results import Notice, Result, Step
from stabproof.checking.reviews import Coverage, Finding, Review, Selection
from stabproof.documents.manuscript import read_manuscript
from stabproof.documents.model.building import model_of
from stabproof.documents.model.paper import Statement
from stabproof.documents.sources import Sources
from stabproof.errors import InputError


def check_document(
    path: Path,
    checker: Checker,
    macros: Sequence[Path] = (),
    *,
    only: Sequence[Selection] = (),
    sources: Sources | None = None,
) -> Iterator[Result | Notice | InputError | Review]:
    """Raises `InputError` for a file that can't be read at all."""
    manuscript = read_manuscript(path, macros, sources or Sources())
    yield from (Notice(each.message, each.place, each.kind != "macro") for each in manuscript.problems)
    paper = model_of(manuscript)
    yield from paper.errors
    wanted = chosen(paper, only)
    settler = Settler(paper, checker)
    for relation in paper.relations:
        if relation.index in wanted and is_reported(relation):
            settler.start(relation)
    steps: dict[int, Step] = {}
    findings: list[Finding] = []
    for display in paper.displays:
        relations = [relation for relation in display.relations if relation.index in wanted and is_reported(relation)]
        for relation in relations:
            settled = settler.settle(relation)
            steps[relation.index] = settled.step
            findings += settled.findings
        if relations or (display.environment and not only):
            yield result_of(display, [steps[relation.index] for relation in relations])
    results = (each for each in paper.statements if each.kind == "statement" and not each.restates)
    coverage = (_coverage(each, steps) for each in results if not only or _is_shown(each, steps))
    yield Review(
        file=str(path),
        findings=tuple({(each.code, each.place, each.message): each for each in findings}.values()),
        coverage=tuple(coverage),
        files=frozenset(file.resolve() for file in manuscript.printed),
        selected=frozenset(each for each in only if names_something(paper, each)),
        paper=paper,
    )


def _is_shown(statement: Statement, steps: Mapping[int, Step]) -> bool:
    relations = (*statement.conclusions, *(relation for proof in statement.proofs for relation in proof.relations))
    return any(relation.index in steps for relation in relations)


def _coverage(statement: Statement, steps: Mapping[int, Step]) -> Coverage:
    relations = (relation for proof in statement.proofs for relation in proof.relations)
    own = [steps[each.index] for each in relations if each.index in steps and each.role == "step" and not each.inline]
    cited = (used.restates or used for proof in statement.proofs for used in proof.uses)
    return Coverage(
        where=statement.where,
        place=statement.place,
        steps=tuple(step.place for step in own),
        followed=sum(step.followed for step in own),
        uses=tuple(dict.fromkeys(used.place for used in cited if used is not statement)),
    )
