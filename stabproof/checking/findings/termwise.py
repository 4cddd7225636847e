"""A step that rewrites several terms at once, taken one term at a time.

If one rewriting is not understood, no edit makes the whole step hold. The other terms may still be one edit from what
their premises give.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking.findings.differences import left_over
from stabproof.checking.findings.sites import Site
from stabproof.documents.formulas.nodes import Node, free_symbols

_MOST_PAIRS = 4
_OF_A_PRODUCT = ("rel", "mul", "div", "neg", "pow")


def pairs_of(tree: Node) -> Iterator[tuple[Site, Site]]:
    """The terms that change, if each side has as many. A term that could have gone into another is left out."""
    left, right = tree.args
    if left.op != "add" or right.op != "add":
        return
    gone, come = left_over(left.args, right.args), left_over(right.args, left.args)
    for place in range(len(gone)) if 2 <= len(gone) == len(come) <= _MOST_PAIRS else ():
        pair = gone[place], come[place]
        others = [set(free_symbols(term)) for terms in (gone, come) for term in terms[:place] + terms[place + 1 :]]
        own = [set(free_symbols(term)) for term in pair]
        if own[0] & own[1] and not any(_moving(mine) <= theirs for mine in own for theirs in others):
            first, second = (
                Site(term, Site(side, Site(tree), at), side.args.index(term))
                for at, (term, side) in enumerate(zip(pair, tree.args, strict=True))
            )
            yield first, second


def _moving(symbols: set[Node]) -> set[Node]:
    """Those with an index, which tell a term from its coefficient. All, if none has one."""
    return {each for each in symbols if each.args} or symbols


def is_of_a_coefficient(site: Site) -> bool:
    """Whether it lies outside every function and norm. A change inside one may be the rewriting itself."""
    return not site.above or (site.parent.op in _OF_A_PRODUCT and is_of_a_coefficient(site.above))


def within(site: Site, pair: tuple[Site, Site]) -> Site:
    """A site of the relation between two terms, as one of the whole step."""
    assert site.above
    return site._replace(above=within(site.above, pair)) if site.above.above else pair[site.place]


def events_of(tree: Node) -> tuple[Site, Site] | None:
    """Of an equation between the probabilities of two inequalities, where a term seems to be added to both sides.

    If only one side changes, that may be by symmetry or by a fact about the law.
    """
    sides = [Site(side, Site(tree), place) for place, side in enumerate(tree.args) if side.op == "prob"]
    events = [Site(side.node.args[0], side) for side in sides if side.node.args[0].op == "rel"]
    if tree.text != "=" or len(events) < 2 or events[0].node.text != events[1].node.text:
        return None
    pairs = list(zip(events[0].node.args, events[1].node.args, strict=True))
    is_shifted = any(b.op == "add" and a in b.args for pair in pairs for a, b in (pair, pair[::-1]))
    return (events[0], events[1]) if is_shifted and all(a != b for a, b in pairs) else None


def margin_of(event: Site) -> Node:
    return Node("add", (event.node.args[0], Node("neg", event.node.args[1:])))


def within_event(site: Site, events: tuple[Site, Site]) -> Site | None:
    """A site of the relation between two margins, as one of the whole step."""
    event = events[site.side]
    for place, arg in enumerate(event.node.args):
        if site.node is arg:
            return Site(arg, event, place)
    above = site.above and within_event(site.above, events)
    return above and site._replace(above=above)
