"""What was copied from one line to another, and came out different in one small place.

Only the trees are compared, so these reach steps whose own work is not understood.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking.findings import spelling
from stabproof.checking.findings.differences import Difference, difference, is_same, left_over
from stabproof.checking.findings.sites import Site
from stabproof.checking.findings.statements import finding_at
from stabproof.checking.reviews import Finding, Related
from stabproof.documents.formulas.nodes import Node, free_symbols, walk
from stabproof.documents.model.paper import Paper, Relation

_LEAST_SYMBOLS = 3  # of a term that is known again
_LEAST_NODES = 24  # of a formula that is
_RESTATING = ("constant", "sign", "exponent", "factor")


def copy_findings(paper: Paper, relation: Relation) -> Iterator[Finding]:
    """Ask only of a relation that is not known to follow."""
    tree = relation.formula
    if tree is None or tree.op != "rel" or not relation.asserted:
        return
    if differing := _miscopied_term(tree):
        yield finding_at("likely-slip", relation, relation.place, differing, "the other side has", relation.place, 0.62)
    elif found := _misquoted(paper, relation, tree):
        differing, source = found
        yield finding_at("likely-slip", relation, relation.place, differing, f"{_name(source)} has", source.place, 0.6)
    elif bound := _bound_taken(paper, relation, tree):
        sign, source = bound
        yield Finding(
            code="likely-slip",
            severity="warning",
            place=relation.place,
            where=relation.where,
            message=f"{_name(source)} gives only a bound, so {'≤' if sign == '<=' else '≥'} here, not =",
            certainty=0.6,
            fix=spelling.resigning(relation.place, sign),
            related=(Related(source.place, "the bound is shown here"),),
            display=relation.display.place,
        )


def _name(relation: Relation) -> str:
    return f"equation ({relation.number})" if relation.number else f"line {relation.place.line}"


def _miscopied_term(tree: Node) -> Difference | None:
    """In an equation that carries terms over, one that has changed an exponent.

    Collecting terms can change a constant or a sign, but not that.
    """
    left, right = tree.args
    if tree.text != "=" or left.op != "add" or right.op != "add":
        return None
    gone, come = left_over(left.args, right.args), left_over(right.args, left.args)
    if len(left.args) - len(gone) < 2:
        return None
    for old in gone:
        symbols = set(free_symbols(old))
        alike = [term for term in (*gone, *come) if symbols <= set(free_symbols(term))]
        if len(symbols) >= _LEAST_SYMBOLS and len(alike) == 2 and alike[1] in come:
            site = Site(alike[1], Site(right, Site(tree), 1), right.args.index(alike[1]))
            if (differing := difference(tree, site.holding(old))) and differing.kind == "exponent":
                return differing
    return None


def _misquoted(paper: Paper, relation: Relation, tree: Node) -> tuple[Difference, Relation] | None:
    """A long formula that is an earlier one but for one place, and claims no less than that."""
    if relation.previous or relation.statement or sum(1 for _ in walk(tree)) < _LEAST_NODES:
        return None
    near = None
    for other in paper.relations[: relation.index]:
        for earlier in _claims(other) if other.display is not relation.display else ():
            if earlier.args[0] != tree.args[0]:
                continue
            if is_same(earlier, tree):
                return None
            differing = difference(tree, earlier)
            if differing and differing.kind in _RESTATING and not differing.is_weakening:
                near = differing, other
    return near


def _bound_taken(paper: Paper, relation: Relation, tree: Node) -> tuple[str, Relation] | None:
    """An equation whose left side is a quantity that an earlier step only bounded, and whose right has that bound."""
    if tree.text != "=" or relation.role != "step":
        return None
    left, right = map(_without_means, tree.args)
    while left.op == "sum":
        left = left.args[1]
    found = None
    for other in paper.relations[: relation.index]:
        is_step = other.role == "step" and other.asserted and other.display is not relation.display
        for earlier in _claims(other) if is_step and other.proof is relation.proof is not None else ():
            if _without_means(earlier.args[0]) != left:
                continue
            bound = _without_means(earlier.args[1])
            if len(set(free_symbols(bound))) >= _LEAST_SYMBOLS and any(is_same(bound, part) for part in walk(right)):
                if earlier.text not in ("<=", ">="):
                    return None
                found = earlier.text, other
    return found


def _without_means(node: Node) -> Node:
    if node.op == "expect" and node.args[0].op not in ("given", "drawn"):
        return _without_means(node.args[0])
    return node._replace(args=tuple(map(_without_means, node.args)))


def _claims(relation: Relation) -> Iterator[Node]:
    """Its own formula, and what its chain has shown by then."""
    links: list[Node] = []
    link: Relation | None = relation
    while link and link.formula and link.formula.op == "rel" and link.role != "assumption":
        links.append(link.formula)
        link = link.previous
    signs = {each.text for each in links} - {"="}
    yield from links[:1]
    if len(links) > 1 and len(signs) < 2:
        yield Node("rel", (links[-1].args[0], links[0].args[1]), min(signs, default="="))
