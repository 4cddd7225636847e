"""Words just before a step that were not understood, and that may be why it differs from what was expected."""

from __future__ import annotations

from collections import Counter

from stabproof.checking.findings.sites import Site
from stabproof.checking.findings.sizes import letter_of
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols
from stabproof.documents.model.facts import Unread
from stabproof.documents.model.paper import Relation
from stabproof.errors import Place

_PARAGRAPH = 4  # lines


def has_its_own_reason(relation: Relation) -> bool:
    """Whether it stands alone, in a sentence with such words."""
    is_alone = not (relation.previous or relation.following)
    return is_alone and any(not each.names for each in _unread(relation, 1))


def is_described(relation: Relation, site: Site, new: Node) -> bool:
    """Whether such words are about the symbol whose index or power an edit changes, or a part of its definition."""
    names = set(map(family_of, _touched(site, new)))
    for fact in (each.fact for each in relation.context.facts if _is_within(relation, each.fact.place, _PARAGRAPH)):
        if isinstance(fact.says, Node) and fact.says.text == "=" and family_of(fact.says.args[0]) in names:
            names.update(family_of(each) for each in free_symbols(fact.says) if each.args)
    return any(names & each.names for each in _unread(relation, _PARAGRAPH))


def _touched(site: Site, new: Node) -> set[Node]:
    while site.above and site.in_index:
        site, new = site.above, site.lifted(new)
    if site.node.op == new.op == "sym":
        return {site.node}
    if site.above and site.is_exponent:
        site, new = site.above, site.lifted(new)
    old, mended = (Counter(free_symbols(each)) for each in (site.node, new))
    moved = [*(old - mended), *(mended - old)] or [letter_of(site.node) or site.node]
    return {each for each in moved if each.op == "sym"}


def _unread(relation: Relation, lines: int) -> list[Unread]:
    return [each for each in relation.context.unread if _is_within(relation, each.place, lines)]


def _is_within(relation: Relation, place: Place, lines: int) -> bool:
    start = relation.display.place
    return place.file == start.file and 0 <= start.line - place.line <= lines
