"""An index that its sum doesn't use, or that is used outside it.

A sum of a constant is common, so the first is a finding only if the body has a like index where this one should be.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from stabproof.checking.findings import spelling
from stabproof.checking.findings.recalling import chain_of
from stabproof.checking.findings.sites import Site, sites
from stabproof.checking.findings.wording import warning_at
from stabproof.checking.reviews import Finding, Fix
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, walk
from stabproof.documents.model.paper import Paper, Relation
from stabproof.documents.notation import node_text

_SUMS = {"sum": "sum", "prod": "product"}
_DUMMIES = frozenset("ij")
_NEAR = 30  # lines
_COUNTERS = frozenset("i j k l m n r s t tau ell".split())


def index_findings(relation: Relation) -> Iterator[Finding]:
    if relation.formula is None:
        return
    places = list(sites(relation.formula))
    for site in places:
        name = _SUMS.get(site.node.text if site.node.op == "over" else site.node.op)
        if name and not (relation.previous and site.side == 0) and _is_counter(site.node.args[0]):
            found = _unused(relation, site, name, places) or _escaped(relation, site, name, places)
            if found:
                yield Finding(
                    code="unused-index",
                    severity="warning",
                    place=relation.place,
                    where=relation.where,
                    message=found[0],
                    certainty=0.7,
                    fix=found[1],
                    display=relation.display.place,
                )
                return


def loose_index_findings(paper: Paper, relation: Relation) -> Iterator[Finding]:
    """In a chain of equations, a line that alone has a free index, which the sums beside it bind."""
    tree, after = relation.formula, relation.following
    if not (tree and after and relation.asserted) or (relation.sign, after.sign) != ("=", "="):
        return
    chain = [link.formula for link in chain_of(relation) if link.formula]
    others = [chain[0].args[0], *(link.args[1] for link in chain if link is not tree)]
    free = {id(node) for node in free_symbols(tree.args[1])}
    for site in (each for each in sites(tree) if id(each.node) in free and _is_subscript(each)):
        index, meaning = site.node, relation.symbols.get(site.node.text)
        is_meant = meaning is None or meaning.introduced or any(index in free_symbols(each) for each in others)
        if index.text in _DUMMIES and not is_meant and _is_a_dummy(paper, relation, index, tree.args[1]):
            message = f"nothing binds the {node_text(index)} of {node_text(site.parent)}, and no other line has it free"
            yield replace(warning_at(relation, message), code="unused-index")


def _is_a_dummy(paper: Paper, relation: Relation, index: Node, line: Node) -> bool:
    """Whether the line has it once, and a sum nearby binds it."""
    here = relation.place
    near = (use.tree for use in paper.uses if use.place.file == here.file and abs(use.place.line - here.line) <= _NEAR)
    is_bound = any(node.op in ("sum", "prod", "over") and node.args[0] == index for node in walk(*near))
    return is_bound and list(walk(line)).count(index) == 1


def _is_counter(node: Node) -> bool:
    return node.op == "sym" and not node.args and node.text.rstrip("'") in _COUNTERS


def _is_subscript(site: Site) -> bool:
    return _is_counter(site.node) and (site.parent.op == "sym" or (site.parent.op == "call" and site.place > 0))


def _lies_in(site: Site | None, outer: Site) -> bool:
    """In its body."""
    return bool(
        site and site.above and (site.place == 1 if site.above.node is outer.node else _lies_in(site.above, outer))
    )


def _unused(relation: Relation, binder: Site, name: str, places: list[Site]) -> tuple[str, Fix | None] | None:
    index, body = binder.node.args[:2]
    if index in walk(body) or any(node.op in ("opaque", "form") for node in walk(body)):
        return None
    inside = [site for site in places if _lies_in(site, binder)]
    for site in filter(_is_subscript, inside):
        other = site.node
        if other in site.bound - binder.bound:
            continue
        meaning = relation.symbols.get(other.text)
        is_new = not (meaning and meaning.introduced) and site.parent.op == "sym"
        is_stray = is_new and other not in binder.bound and not _is_known(relation, other, binder, places)
        is_limit = other in (each for end in binder.node.args[3:] for each in free_symbols(end))
        if is_stray or is_limit or _is_a_twin(binder, other) or _is_indexed_so(relation, site, index):
            only = [each for each in inside if each.node == other]
            change = spelling.replacing(site, spelling.typed(index)) if len(only) == 1 else None
            message = (
                f"the {name} over {node_text(index)} doesn't use it, and has {node_text(site.parent)} in each term"
            )
            return message, change and change.fix()
    return None


def _is_a_twin(binder: Site, index: Node) -> bool:
    """Whether a sum over the same range binds the index, and this one stands between bars inside that."""
    site, is_apart = binder, False
    while site.above and (site.parent.op, site.parent.args[:1]) != (binder.node.op, (index,)):
        site, is_apart = site.above, is_apart or site.parent.op in ("norm", "abs", "pow")
    return is_apart and site.above is not None and site.parent.args[2:] == binder.node.args[2:]


def _is_known(relation: Relation, index: Node, binder: Site, places: list[Site]) -> bool:
    """Whether it has a meaning outside this sum."""
    outside = (site for site in places if not _lies_in(site, binder))
    return any(site.node == index and index not in site.bound for site in outside) or any(
        link is not relation and link.formula and index in free_symbols(link.formula.args[0])
        for link in chain_of(relation)
        if link.index < relation.index
    )


def _is_indexed_so(relation: Relation, site: Site, index: Node) -> bool:
    """Whether the same symbol has the sum's index in that place elsewhere in the display."""
    args = site.parent.args
    wanted = site.parent._replace(args=(*args[: site.place], index, *args[site.place + 1 :]))
    trees = [each.formula for each in relation.display.relations if each.formula]
    return wanted in walk(*trees) and site.node not in site.bound


def _escaped(relation: Relation, binder: Site, name: str, places: list[Site]) -> tuple[str, None] | None:
    index = binder.node.args[0]
    free = [site for site in places if site.node == index and index not in site.bound]
    if not free or not all(site.side == binder.side and site.parent.op == "sym" for site in free):
        return None
    symbol = relation.symbols.get(family_of(free[0].parent))
    members = {
        node.args
        for use in (symbol.uses if symbol else ())
        for node in walk(use.tree)
        if node.text == free[0].parent.text
    }
    letters = (args[0] for args in members if len(args) == 1 and args[0].op == "sym" and args[0].text.islower())
    if len(members) < 2 or not all(map(_is_counter, letters)):  # the subscript is part of a name
        return None
    if any(link.formula and index in free_symbols(link.formula.args[0]) for link in chain_of(relation)):
        return None
    return f"{node_text(free[0].parent)} stands outside the {name} that binds {node_text(index)}", None
