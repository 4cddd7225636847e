"""A difference of two terms that are the same, as in `‖∇f(x) - ∇f(x)‖`: one of them has lost its prime or its index.
Or a difference that has lost its sign, as in `‖∇f(x) ∇f(y)‖`. Or a term that stands twice in one bracket.

A substitution can leave one on purpose, so only a side that an inequality bounds is looked at, or a line that is not
followed by its simplification.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from stabproof.checking.findings import spelling
from stabproof.checking.findings.sites import Site, numeral, sites
from stabproof.checking.findings.wording import warning_at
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
        if _has_lost_its_minus(site, tree):
            first, second = node.args
            change = spelling.around(Site(second, site, 1), "- ")
            message = f"the other side has {node_text(first)} - {node_text(second)} here, not their product"
            yield warning_at(relation, message, change and change.fix())
        is_copied = site.side == 0 and relation.previous is not None
        is_simplified = site.side == 1 and relation.following is not None and relation.following.sign == "="
        if (twice := _doubled(site, tree)) and not is_copied and not (tree.text == "=" and holds()):
            doubled = Node("mul", (numeral(2), twice))
            later = relation.following.formula if relation.following else None
            if doubled not in walk(tree, later or tree):
                yield warning_at(relation, f"{node_text(twice)} stands twice in {node_text(node)}")
        if node.op != "add" or len(node.args) != 2 or node.args[1] != Node("neg", node.args[:1]):
            continue
        term = node.args[0]
        is_plain = not any(part.op in ("opaque", "order", "form") for part in walk(term)) and any(free_symbols(term))
        if (
            is_plain
            and term.args
            and not (site.in_index or is_copied or is_simplified or (tree.text == "=" and holds()))
        ):
            yield warning_at(relation, f"{node_text(term)} is taken from itself, which leaves 0")
            return


def lost_minuses(tree: Node) -> Iterator[tuple[Site, Node]]:
    """Each with the difference that was meant."""
    for site in (each for each in sites(tree) if _has_lost_its_minus(each, tree)):
        yield site, Node("add", (site.node.args[0], Node("neg", site.node.args[1:])))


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


def _doubled(site: Site, tree: Node) -> Node | None:
    """A member of a sequence, or the length of a vector, that stands twice in one bracket.

    Two bounds may be added so on purpose. It counts only if a bracket has it beside another of its kind.
    """
    if site.node.op != "add" or site.parent.op in ("rel", "add", "neg") or site.in_index:
        return None
    terms = site.node.args
    for term in (each for each in terms if each.args and terms.count(each) == 2):
        if (term.args[0] if term.op == "norm" else term).op == "sym" and Node("neg", (term,)) not in terms:
            for node in (each for each in walk(tree) if each.op == "add" and (term.op == "sym" or each != site.node)):
                parts = [arg.args[-1] if arg.op == "neg" else arg for arg in node.args]
                parts = [part.args[-1] if part.op == "mul" else part for part in parts]
                if term in parts and any(
                    part != term and (part.op, part.text) == (term.op, term.text) for part in parts
                ):
                    return term
    return None
