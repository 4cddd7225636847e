"""Where in a paper each part of a formula stands.

Authors copy their own terms from line to line. One that stands once beside a frequent twin may be a miscopy.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache

from stabproof.checking.findings.differences import form, size
from stabproof.checking.findings.sites import Site
from stabproof.documents.formulas.nodes import Node, walk
from stabproof.documents.model.paper import Paper, Relation

LARGE = 16  # nodes of a part that is known again though it differs in one place
_PHRASE = 6  # nodes of one that is seldom written twice by chance
_GROWTH = 6
_MOST_ALIKE = 12  # of one size and the same letters, which keeps the work linear


@lru_cache(maxsize=50_000)
def _letters(node: Node) -> frozenset[str]:
    return frozenset([node.text] * (node.op == "sym")).union(*map(_letters, node.args))


def own_sides(relation: Relation) -> tuple[Node, ...]:
    """A line that two links share is the first one's."""
    tree = relation.formula
    return tree.args[relation.previous is not None :] if tree and tree.op == "rel" else ()


def phrase(site: Site, new: Node) -> tuple[Node, Node]:
    """The least whole term around an edit that is long enough to tell, as printed and as edited."""
    while site.above and site.above.above and (size(site.node) < _PHRASE or site.parent.op in ("mul", "div")):
        site, new = site.above, site.lifted(new)
    return site.node, new


class Concordance:
    def __init__(self, paper: Paper) -> None:
        self._paper = paper

    @cached_property
    def _parts(self) -> dict[int, tuple[Node, list[Relation]]]:
        found: dict[int, tuple[Node, list[Relation]]] = {}
        for relation in self._paper.relations:
            for side in own_sides(relation):
                for key, node in {form(each): each for each in walk(side)}.items():
                    found.setdefault(key, (node, []))[1].append(relation)
        return found

    @cached_property
    def _large(self) -> dict[tuple[str, int, frozenset[str]], list[Node]]:
        """By operation, size and letters, any one of which may be lacking."""
        found: dict[tuple[str, int, frozenset[str]], list[Node]] = {}
        for node, _ in self._parts.values():
            letters = _letters(node)
            for kept in (letters, *(letters - {each} for each in letters)) if size(node) >= LARGE else ():
                found.setdefault((node.op, size(node), kept), []).append(node)
        return found

    def places(self, node: Node) -> list[Relation]:
        """The relation of each line that holds it, in order."""
        return self._parts.get(form(node), (node, []))[1]

    def alike(self, node: Node) -> Iterator[Node]:
        """Large parts that may be one edit from it."""
        for length in range(size(node) - 2, size(node) + _GROWTH + 1):
            yield from self._large.get((node.op, length, _letters(node)), [])[:_MOST_ALIKE]
