"""A range, a time or the point of a limit that shifts in a step whose own form says that it may not."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import chain, permutations
from typing import NamedTuple

from stabproof.checking.findings.sites import value_of
from stabproof.checking.findings.wording import warning_at
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.nodes import Node, replaced, walk
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import node_text


class End(NamedTuple):
    """A limit, as a whole number added to some terms."""

    terms: tuple[Node, ...]
    offset: Fraction | int

    def beyond(self, other: End | None) -> Fraction | int | None:
        return self.offset - other.offset if other and self.terms == other.terms else None


class Sum(NamedTuple):
    node: Node
    first: End | None
    last: End | None


def limit_findings(relation: Relation, holds: Callable[[], bool]) -> Iterator[Finding]:
    """The sums of a small model are often empty, so it counts for nothing that a step about ranges holds there."""
    tree = relation.formula
    if tree and tree.op == "rel" and relation.asserted:
        shifted = (each for each in chain(_conditioned_otherwise(tree), _taken_elsewhere(tree)) if not holds())
        yield from (warning_at(relation, each) for each in chain(_badly_split(tree), _badly_extended(tree), shifted))


def _end(node: Node, shift: int = 0) -> End:
    terms = node.args if node.op == "add" else (node,)
    offset = sum((value_of(each) or 0 for each in terms), Fraction(shift))
    return End(tuple(each for each in terms if value_of(each) is None), offset)


def _sums(side: Node) -> Iterator[Sum]:
    for node in walk(side):
        if node.op == "sum":
            yield Sum(node, _end(node.args[2]), _end(node.args[3]))
        elif (node.op, node.text) == ("over", "sum"):
            said = [each for each in walk(node.args[2]) if each.op == "rel"]
            if len(said) == 1 and said[0].args[0] == node.args[0] and said[0].text in ("<", "<=", ">", ">="):
                end = _end(said[0].args[1], {"<": -1, ">": 1}.get(said[0].text, 0))
                yield Sum(node, None, end) if said[0].text[0] == "<" else Sum(node, end, None)


def _badly_split(tree: Node) -> Iterator[str]:
    """A sum that is cut in two at a place that has nothing special, and loses or repeats the term there."""
    for whole, parts in permutations(tree.args) if tree.text == "=" else ():
        for low, high in permutations(_sums(parts), 2) if parts.op == "add" else ():
            gap = high.first and high.first.beyond(low.last)
            if gap not in (0, 1, 2) or low.node.args[:2] != high.node.args[:2] or not (low.last and low.last.terms):
                continue
            place = low.last.terms[0]
            rest = [term for term in parts.args if low.node not in walk(term) and high.node not in walk(term)]
            ends = [x.last for x in _sums(whole) if (x.node.args[:2], x.first) == (low.node.args[:2], low.first)]
            if gap != 1 and high.last in ends and place not in walk(whole, *rest):
                yield f"the term at which this sum is split is in {'neither part' if gap else 'both parts'}"
                return
            if gap == 1 and ends and all(map(_is_finite, ends)) and not _is_finite(high.last) and not rest:
                yield f"the second part of this sum over {node_text(low.node.args[0])} runs past the end of the whole"
                return


def _is_finite(end: End | None) -> bool:
    return end is not None and all(each.op != "const" for each in end.terms)


def _badly_extended(tree: Node) -> Iterator[str]:
    """A geometric sum that is bounded by its series from one term later. The first term of another may be 0."""
    small, large = tree.args[:: 1 if tree.text[0] == "<" else -1]
    if tree.text[0] not in "<>" or large.op == "add":
        return
    for series in (each for each in _sums(large) if each.node.op == "sum" and each.node.args[3].op == "const"):
        index, body = series.node.args[:2]
        own = [each for each in _sums(small) if each.node.args[0] == index]
        is_geometric = body.op == "pow" and index not in walk(body.args[0]) and index in walk(body.args[1])
        if is_geometric and len(own) == 1 and series.first and series.first.beyond(own[0].first) == 1:
            term = own[0].node.args[1]
            around = [node for node in walk(large) if series.node in node.args]
            beside = {arg for node in around for arg in node.args} - {series.node}
            is_whole = all(node.op == "mul" for node in around) and beside <= set(walk(small))
            if is_whole and body in (term, *(term.args if term.op == "mul" else ())):
                yield f"the series over {node_text(index)} lacks the first term of the sum that it bounds"


def _taken_elsewhere(tree: Node) -> Iterator[str]:
    """An equation that only moves a limit past a function, and takes it at another point."""
    limits = [[node for node in walk(side) if node.op == "limit"] for side in tree.args]
    if tree.text == "=" and all(len(each) == 1 for each in limits):
        (first,), (second,) = limits
        bare = [replaced(side, each, each.args[1]) for side, each in zip(tree.args, (first, second), strict=True)]
        is_moved = first.args[1] != second.args[1] and bare[0] == bare[1] and first.args[0] == second.args[0]
        if is_moved and first.args[2] != second.args[2]:
            yield f"the limit is at {node_text(first.args[2])} on the left, and at {node_text(second.args[2])} here"


def _conditioned_otherwise(tree: Node) -> Iterator[str]:
    """An equation between two conditional means, whose σ-algebras are one step apart, of what is drawn in that step."""
    means = [[node for node in walk(side) if node.op in ("expect", "prob")] for side in tree.args]
    if tree.text != "=" or any(len(each) != 1 or each[0].args[0].op != "given" for each in means):
        return
    (left, *first), (right, *second) = (each[0].args[0].args for each in means)
    if len(first) == len(second) == len(first[0].args) == len(second[0].args) == 1 and left != right:
        a, b = first[0], second[0]
        is_filtration = a.op == b.op == "sym" and a.text == b.text and a.text.endswith("_cal")
        step = _end(a.args[0]).beyond(_end(b.args[0])) if is_filtration else None
        is_drawn = right.op == "sym" and right.args == (a if step == 1 else b).args
        if step in (1, -1) and is_drawn and right in walk(left):
            yield f"the left side is conditioned on {node_text(a)}, and the right on {node_text(b)}"
