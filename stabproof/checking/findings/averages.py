"""A bound on a quantity, and then one on its mean in which one coefficient has changed.

The mean is often over cases whose chances only the words give. Each term is then weighted by letters that the first
bound lacks, and keeps its numeral.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from stabproof.checking.findings import solving
from stabproof.checking.findings.differences import Difference
from stabproof.checking.findings.recalling import chain_of
from stabproof.checking.findings.sites import sites, value_of
from stabproof.documents.formulas.nodes import Node, free_symbols
from stabproof.documents.model.paper import Relation

Monomial = frozenset[tuple[str, int]]
Polynomial = dict[Monomial, Fraction]
_SOON = 8  # relations
_MOST_TERMS = 12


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
    first, second = _expanded(bound), _expanded(mean)
    if not first or not second or len(first) < 2:
        return None
    letters, changes = {name for term in first for name, _ in term}, []
    for term, value in first.items():
        twins = [theirs for other, theirs in second.items() if {each for each in other if each[0] in letters} == term]
        if len(twins) != 1 or twins[0] * value < 0:
            return None
        changes += [value, twins[0]] * (value != twins[0])
    return tuple(changes) if len(changes) <= 2 else None


def _expanded(node: Node) -> Polynomial | None:
    """In letters without their indices, and without means."""
    if (value := value_of(node)) is not None:
        return {frozenset(): value}
    if node.op == "sym":
        return {frozenset([(node.text, 1)]): Fraction(1)}
    if node.op == "expect":
        return _expanded(node.args[0])
    args = node.args
    if node.op == "pow" and (power := value_of(args[1])) in (2, 3):
        args = args[:1] * int(power or 0)
    elif node.op not in ("add", "neg", "mul", "div"):
        return None
    parts = [part for arg in args if (part := _expanded(arg))]
    if len(parts) < len(args) or (node.op == "div" and (len(parts[1]) > 1 or not all(parts[1].values()))):
        return None
    if node.op == "div":
        parts[1] = {frozenset((name, -k) for name, k in term): 1 / value for term, value in parts[1].items()}
    if node.op in ("add", "neg"):
        terms = [(term, -value if node.op == "neg" else value) for part in parts for term, value in part.items()]
    else:
        terms = [(frozenset(), Fraction(1))]
        for part in parts:
            terms = [(_times(a, b), u * v) for (a, u), (b, v) in product(terms, part.items())]
            if len(terms) > _MOST_TERMS:
                return None
    total: Polynomial = defaultdict(Fraction)
    for term, value in terms:
        total[term] += value
    return {term: value for term, value in total.items() if value}


def _times(first: Monomial, second: Monomial) -> Monomial:
    powers = Counter(dict(first))
    powers.update(dict(second))
    return frozenset(each for each in powers.items() if each[1])
