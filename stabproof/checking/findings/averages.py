"""A bound on a quantity, and then one on its mean in which one coefficient has changed.

The mean is often over cases whose chances only the words give. Each term is then weighted by letters that the first
bound lacks, and keeps its numeral.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from stabproof.checking.findings import solving
from stabproof.checking.findings.differences import Difference
from stabproof.checking.findings.outlines import letter_named, products_of
from stabproof.checking.findings.recalling import chain_of
from stabproof.checking.findings.sites import sites
from stabproof.documents.formulas.nodes import Node, free_symbols, walk
from stabproof.documents.model.paper import Relation

_SOON = 8  # relations


def misaveraged(relation: Relation) -> tuple[Difference, Relation] | None:
    """Of the two, the one that claims more is at fault. The other is given with the difference."""
    steps, tree = relation.proof.relations if relation.proof else [], relation.formula
    assert tree is not None
    near = [each for each in steps if abs(each.index - relation.index) <= _SOON and each.formula]
    for other in near if relation.role == "step" else ():
        bound, mean = sorted((relation, other), key=lambda each: each.index)
        if _is_its_mean(bound, mean) and (change := _changed(_right(bound), _right(mean))):
            first, second = change
            if (first < second) == (relation is bound):
                for differing in _rescalings(tree, (second / first) ** (1 if relation is bound else -1)):
                    side = differing.site.holding(differing.new).args[1]
                    pair = (side, _right(mean)) if relation is bound else (_right(bound), side)
                    if _changed(*pair) == ():
                        return differing, other
    return None


def _right(relation: Relation) -> Node:
    assert relation.formula is not None
    return relation.formula.args[1]


def _is_its_mean(bound: Relation, mean: Relation) -> bool:
    if bound.display is mean.display or bound.following or mean.previous or not (bound.asserted and mean.asserted):
        return False
    if not (bound.formula and mean.formula and bound.formula.text == "<=" and mean.formula.text in ("<=", "=")):
        return False
    left, start = mean.formula.args[0], next(chain_of(bound)).formula
    if left.op != "expect" or left.args[0].op != "sym":
        return False
    if start is None:  # it could not be read, but a recursion shows its quantity on the right too
        return any(each.text == left.args[0].text for each in free_symbols(_right(bound)))
    return start.args[0] == left.args[0]


def _rescalings(tree: Node, ratio: Fraction) -> Iterator[Difference]:
    for site in sites(tree):
        for edit in solving.scalings(site, float(ratio), ()) if site.side and site.is_term else ():
            yield Difference("constant", edit.site, edit.new, made=edit)


def _changed(bound: Node, mean: Node) -> tuple[Fraction, ...] | None:
    """The one coefficient that differs, in each. It is empty if none does, and None if their terms don't match."""
    if any(node.op in ("sum", "over") for node in walk(bound, mean)):
        return None
    first, second = products_of(bound), products_of(mean)
    own, theirs = ({name for term in terms for name in term.names} for terms in (first, second))
    if len(first) < 2 or not all(map(letter_named, own | theirs)):
        return None
    changes: list[Fraction] = []
    for term in first:
        twins = [each.numeral for each in second if each.without(theirs - own).factors == term.factors]
        if len(twins) != 1 or twins[0] * term.numeral < 0:
            return None
        changes += [term.numeral, twins[0]] * (term.numeral != twins[0])
    return tuple(changes) if len(changes) <= 2 else None
