"""A near miss as JSON, for the cache."""

from __future__ import annotations

from dataclasses import fields
from typing import Any

from stabproof.checking.findings import Suspicion
from stabproof.checking.reviews import Affected, Finding, Fix, Related
from stabproof.documents.formulas.nodes import Node, walk
from stabproof.documents.formulas.spans import Span
from stabproof.documents.model.paper import Relation
from stabproof.errors import Place


def record_of(slip: Suspicion, relation: Relation) -> dict[str, Any]:
    numbers = {id(span): at for at, span in enumerate(_spans(relation))}

    def tree(node: Node) -> list[object]:
        return [node.op, node.text, numbers.get(id(node.span), 0), *map(tree, node.args)]

    finding = {field.name: getattr(slip.finding, field.name) for field in fields(Finding)}
    return {"finding": finding, "mended": slip.mended and tree(slip.mended)}


def slip_from(record: dict[str, Any], relation: Relation) -> Suspicion:
    spans, kept = _spans(relation), record["finding"]

    def tree(op: str, text: str, span: int, *args: list[Any]) -> Node:
        return Node(op, tuple(tree(*each) for each in args), text, spans[span])

    typed = {
        "place": Place(*kept["place"]),
        "display": kept["display"] and Place(*kept["display"]),
        "fix": kept["fix"] and Fix(Place(*kept["fix"][0]), *kept["fix"][1:]),
        "related": tuple(Related(Place(*place), message) for place, message in kept["related"]),
        "affects": tuple(Affected(where, Place(*place), becomes) for where, place, becomes in kept["affects"]),
    }
    return Suspicion(Finding(**kept | typed), record["mended"] and tree(*record["mended"]))


def _spans(relation: Relation) -> list[Span | None]:
    """How a part was typed bears on how it is read, so the mended tree keeps the spans of the printed one."""
    return [None, *(node.span for node in (walk(relation.formula) if relation.formula else ()))]
