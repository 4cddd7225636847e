"""A difference of two terms that are the same, as in `‖∇f(x) - ∇f(x)‖`: one of them has lost its prime or its index.
Or a difference that has lost its sign, as in `‖∇f(x) ∇f(y)‖`.

A substitution can leave one on purpose, so only a side that an inequality bounds is looked at, or a line that is not
followed by its simplification.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from stabproof.checking.findings import spelling
from stabproof.checking.findings.sites import Site, sites
from stabproof.checking.reviews import Finding, Fix
from stabproof.documents.formulas.nodes import Node, free_symbols, walk
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import node_text


def repeat_findings(relation: Relation, holds: Callable[[], bool]) -> Iterator[Finding]:
    tree = relation.formula
    if tree is None or tree.op != "rel":
        return
    for site in sites(tree):
        node = site.node
        if _has_lost_its_minus(site, tree):
            first, second = node.args
            change = spelling.around(Site(second, site, 1), "- ")
            message = f"the other side has {node_text(first)} - {node_text(second)} here, not their product"
            yield _finding(relation, message, change and change.fix())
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
            yield _finding(relation, f"{node_text(term)} is taken from itself, which leaves 0")
            return


def _has_lost_its_minus(site: Site, tree: Node) -> bool:
    """Whether a norm holds the product of two like terms, whose difference is on the other side."""
    node = site.node
    if site.parent.op != "norm" or node.op != "mul" or len(node.args) != 2:
        return False
    first, second = node.args
    is_alike = first.op == second.op and (
        first.args[:1] == second.args[:1] if first.op == "call" else first.op == "sym"
    )
    other = set(walk(tree.args[1 - site.side]))
    return is_alike and node not in other and Node("add", (first, Node("neg", (second,)))) in other


def _finding(relation: Relation, message: str, fix: Fix | None = None) -> Finding:
    return Finding(
        code="likely-slip",
        severity="warning",
        place=relation.place,
        where=relation.where,
        message=message,
        certainty=0.6,
        fix=fix,
        display=relation.display.place,
    )
