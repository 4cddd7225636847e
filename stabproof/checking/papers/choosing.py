"""Which of a paper's relations a run reports."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.checking.reviews import Selection
from stabproof.documents.model.paper import Display, Paper, Relation, Statement


def is_reported(relation: Relation) -> bool:
    """Every displayed relation is. One in running text is only if the text claims it."""
    return not relation.inline or (relation.asserted and relation.role in ("step", "statement"))


def chosen(paper: Paper, only: Sequence[Selection]) -> set[int]:
    """The indices of the relations that `--only` shows. A result stands for its statement and its proofs."""
    relations = (relation for each in only for relation in _selected(paper, each)) if only else paper.relations
    return {relation.index for relation in relations}


def names_something(paper: Paper, selection: Selection) -> bool:
    return bool(_statements(paper, selection) or _displays(paper, selection))


def _selected(paper: Paper, selection: Selection) -> Iterator[Relation]:
    statements, displays = _statements(paper, selection), _displays(paper, selection)
    for relation in paper.relations:
        home = relation.statement or (relation.proof.proves if relation.proof else None)
        is_named = home is not None and (home in statements or home.restates in statements)
        if is_named or relation.display in displays or selection.holds(relation.place):
            yield relation


def _statements(paper: Paper, selection: Selection) -> list[Statement]:
    if selection.lines:
        return []
    wanted = _plain(selection.name)
    return [
        each.restates or each
        for each in paper.statements
        if selection.name in each.labels or wanted in map(_plain, filter(None, (each.name, each.title, each.where)))
    ]


def _displays(paper: Paper, selection: Selection) -> list[Display]:
    if selection.lines:
        return []
    wanted = _plain(selection.name).removeprefix("equation ")
    return [
        each
        for each in paper.displays
        if selection.name in each.labels
        or any(wanted in (number, f"({number})") for number in map(_plain, each.numbers))
        or (each.environment and wanted == f"line {each.place.line}")
    ]


def _plain(name: str) -> str:
    return " ".join(name.replace("~", " ").casefold().split())
