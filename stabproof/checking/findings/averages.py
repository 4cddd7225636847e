"""A bound on a quantity, and then one on its mean in which one coefficient has changed.

The mean is often over cases whose chances only the words give. Each term is then weighted by letters that the first
bound lacks, and keeps its numeral.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from stabproof.checking.findings import solving
from stabproof.checking.findings.differences import Difference
from stabproof.checking.findings.outlines import is_letter, numeral_of, outline_of, powers_of, terms_of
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
    first, second = (terms_of(outline_of(side)) for side in (bound, mean))
    if any(node.op in ("sum", "over") for node in walk(bound, mean)):
        return None
    letters, changes = {name for term in first for name in powers_of(term)}, []
    if len(first) < 2 or not all(is_letter(name) for term in (*first, *second) for name in powers_of(term)):
        return None
    for term in first:
        own = powers_of(term)
        twins = [each for each in second if {x: k for x, k in powers_of(each).items() if x in letters} == own]
        if len(twins) != 1 or (value := numeral_of(term)) * (theirs := numeral_of(twins[0])) < 0:
            return None
        changes += [value, theirs] * (value != theirs)
    return tuple(changes) if len(changes) <= 2 else None
