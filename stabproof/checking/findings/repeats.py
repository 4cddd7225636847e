"""A difference of two terms that are the same, as in `‖∇f(x) - ∇f(x)‖`: one of them has lost its prime or its index.

A substitution can leave one on purpose, so only a side that an inequality bounds is looked at, or a line that is not
followed by its simplification.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from stabproof.checking.findings.sites import sites
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.nodes import Node, free_symbols, walk
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import node_text


def repeat_findings(relation: Relation, holds: Callable[[], bool]) -> Iterator[Finding]:
    tree = relation.formula
    if tree is None or tree.op != "rel":
        return
    for site in sites(tree):
        node = site.node
        if node.op != "add" or len(node.args) != 2 or node.args[1] != Node("neg", node.args[:1]):
            continue
        term = node.args[0]
        is_plain = not any(part.op in ("opaque", "order", "form") for part in walk(term)) and any(free_symbols(term))
        is_copied = site.side == 0 and relation.previous is not None
        is_simplified = site.side == 1 and relation.following is not None and relation.following.sign == "="
        if (
            is_plain
            and term.args
            and not (site.in_index or is_copied or is_simplified or (tree.text == "=" and holds()))
        ):
            yield Finding(
                code="likely-slip",
                severity="warning",
                place=relation.place,
                where=relation.where,
                message=f"{node_text(term)} is taken from itself, which leaves 0",
                certainty=0.6,
                display=relation.display.place,
            )
            return
