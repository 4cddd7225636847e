"""A term that stands once in its paper, and is one small edit from a term that the paper has reason to repeat.

Papers are full of parallel formulas that rightly differ in one place, but each variant is then carried on from line to
line. A miscopy is not: the next line has the right term again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.checking.findings.concordance import LARGE, Concordance, own_sides, phrase
from stabproof.checking.findings.differences import Difference, difference_at, form, size
from stabproof.checking.findings.edits import Edit
from stabproof.checking.findings.recalling import chain_of
from stabproof.checking.findings.sites import Site, sites
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, stem_of, walk
from stabproof.documents.model.paper import Display, Paper, Relation

_HUGE = 40  # nodes
_NEAR = 12  # relations
_LONG_PAPER = 50  # relations
_SECTION = 100  # lines
_FAMILIAR = 3  # letters
_KNOWN = frozenset("c C d e i I".split())
_SCALING = ("mul", "div", "neg", "sum", "expect", "integral", "over")


def miscopied_part(concordance: Concordance, relation: Relation) -> tuple[Difference, Relation] | None:
    """The difference, and the nearest relation that has the twin."""
    tree = relation.formula
    assert tree is not None
    if not (relation.proof or relation.previous or relation.following):
        return None  # a formula on its own may be somebody else's, which is set beside the paper's
    own = {form(node) for node in walk(tree)}
    for site in sites(tree):
        if (relation.previous and not site.side) or size(site.node) < LARGE - 2:
            continue
        for twin in concordance.alike(site.node) if len(concordance.places(site.node)) == 1 else ():
            differing = None if form(twin) in own else difference_at(site, twin)
            if differing and _is_a_slip(concordance, twin, site, differing):
                places = concordance.places(twin)
                if _is_repeated(relation, twin, places):
                    return differing, min(places, key=lambda each: abs(each.index - relation.index))
    return None


def _is_a_slip(concordance: Concordance, twin: Node, whole: Site, differing: Difference) -> bool:
    is_lost = differing.kind == "factor" and size(differing.new) > size(differing.site.node)
    if not (is_lost or differing.kind in ("constant", "sign", "exponent")) or differing.is_weakening:
        return False
    is_slight = size(differing.new) <= size(differing.site.node) + 1
    printed, _ = phrase(differing.site, differing.new)
    site, is_inside = differing.site, False
    while site.above and site.node is not whole.node:
        site, is_inside = site.above, is_inside or site.parent.op not in _SCALING
    places = set(concordance.places(printed)).difference(concordance.places(twin) if is_lost else ())
    # A step may multiply a whole term, or both of its sides.
    return len(places) == 1 and (is_inside or (size(whole.node) >= _HUGE and is_slight))


def _is_repeated(relation: Relation, twin: Node, places: list[Relation]) -> bool:
    """Whether it is long or frequent enough, for how closely its places are tied to the relation."""
    result = relation.proof.proves if relation.proof else None
    stated = [each for each in places if result and each.statement in (result, result.restates or result)]
    near = [each for each in places if abs(each.index - relation.index) <= _NEAR]
    if stated or (near and len(places) > 1):
        return size(twin) >= LARGE + 4 or len(places) > 3
    if any(each.statement and each.formula and each.formula.args[-1] == twin for each in places):
        return size(twin) >= 2 * LARGE  # the whole bound of a result
    return size(twin) >= _HUGE and (bool(near) or relation.proof is places[0].proof is not None)


def as_carried_on(concordance: Concordance, relation: Relation, later: Sequence[Relation]) -> Iterator[Edit]:
    """The edits that make a term which stands only here into a part of the next display.

    Its own chain, or a whole side, may just be a looser bound. A sum may need more terms than a model gives it.
    """
    assert relation.formula is not None
    if any(node.op in ("sum", "prod", "over") for node in walk(relation.formula)):
        return
    sides = [side for each in later if each.display is not relation.display for side in own_sides(each)]
    terms = [node for side in sides if side.op != "add" for node in walk(*side.args) if size(node) >= LARGE]
    for site in (each for each in sites(relation.formula) if each.side and size(each.node) >= LARGE):
        for twin in terms if len(concordance.places(site.node)) == 1 else ():
            found = difference_at(site, twin) if abs(size(twin) - size(site.node)) <= 2 else None
            if found and found.kind in ("constant", "sign", "exponent"):
                yield found.edit


def has_a_like_term(term: Node, lines: Sequence[Node]) -> bool:
    """Whether another term of those lines has its numerals, beside some of the same letters."""
    numerals, letters = _numerals(term), set(free_symbols(term))
    others = (each.node for line in lines for each in sites(line) if each.is_term and each.node != term)
    return bool(numerals) and any(_numerals(x) == numerals and len(letters & set(free_symbols(x))) > 1 for x in others)


def _numerals(term: Node) -> set[str]:
    """Those among its factors, but for 1."""
    if term.op in ("mul", "div", "sum"):
        return set().union(*map(_numerals, term.args[1:2] if term.op == "sum" else term.args))
    return {term.text} - {"1"} if term.op == "num" else set()


def stray_symbol(concordance: Concordance, relation: Relation) -> tuple[Difference, Relation] | None:
    """A symbol that nothing near explains, in a term that the line beside has with another symbol in that place."""
    tree = relation.formula
    assert tree is not None
    free = {id(node) for side in own_sides(relation) for node in free_symbols(side)}
    for site in (each for each in sites(tree) if id(each.node) in free and not each.is_name):
        if _is_stray(concordance, relation, site.node):
            for differing, link in _twins_beside(relation, site):
                return differing, link
    return None


def unknown_letter(paper: Paper, relation: Relation) -> Node | None:
    """One that stands just once in a long paper, among letters that all come again.

    A factor of a whole term may be a constant that goes without saying.
    """
    tree = relation.formula
    if not (tree and (relation.proof or relation.statement)) or relation.inline or len(paper.relations) < _LONG_PAPER:
        return None
    once = [name for name, each in relation.symbols.items() if len(each.uses) < 2 and not each.introduced]
    if len(once) != 1 or len(relation.symbols) <= _FAMILIAR or len(once[0]) > 1 or once[0] in _KNOWN:
        return None
    if sum(stem_of(name) == once[0] for name in relation.symbols) > 1:
        return None  # as F goes without saying beside its estimate F̂
    near = (each for each in paper.displays if abs(each.place.line - relation.place.line) <= _SECTION)
    if any(once[0] in _lone_letters(each) for each in near if each is not relation.display):
        return None  # in a formula that was not read
    places = [site for site in sites(tree) if site.node.op == "sym" and family_of(site.node) == once[0]]
    if len(places) != 1 or places[0].node in places[0].bound or (relation.previous and not places[0].side):
        return None
    site = places[0]
    is_argument = site.parent.op == "call" and site.place > 0  # a name for the point at which it all holds
    return None if is_argument or site.in_index or _is_a_factor(site) else site.node


def _lone_letters(display: Display) -> set[str]:
    """Those that are no part of a word."""
    text = "".join(token.text if token.text.isalpha() else " " for token in display.tokens)
    return {word for word in text.split() if len(word) == 1}


def _is_a_factor(site: Site) -> bool:
    """Of a term of a side, or of an exponent."""
    if not (site.above and site.above.above) or site.is_exponent or site.parent.text == "exp":
        return True
    return site.parent.op in (*_SCALING, "add", "pow") and _is_a_factor(site.above)


def _is_stray(concordance: Concordance, relation: Relation, node: Node) -> bool:
    symbol = relation.symbols.get(family_of(node))
    if symbol is None or symbol.introduced or symbol.called or node.args:
        return False
    here, chain = relation.place, {link.index for link in chain_of(relation)}
    lines = [each for each in concordance.places(node) if abs(each.index - relation.index) <= _NEAR]
    rows = [link.place.line for link in chain_of(relation)]
    first, last = min(relation.display.place.line, *rows), max(rows)
    uses = (use.place for use in symbol.uses if use.place.file == here.file)
    is_mentioned = any(first - _NEAR <= each.line < first or last < each.line <= last + _NEAR for each in uses)
    is_known = any(
        symbol.name in each.fact.symbols and chain.isdisjoint(each.fact.asserted_by) for each in relation.context.facts
    )
    is_once = sum(each == node for side in own_sides(relation) for each in free_symbols(side)) == 1
    return lines == [relation] and is_once and not is_mentioned and not is_known


def _twins_beside(relation: Relation, stray: Site) -> Iterator[tuple[Difference, Relation]]:
    whole = stray
    while whole.above and whole.above.above and size(whole.node) < 4:
        whole = whole.above
    for link in filter(None, (relation, relation.following if stray.side else None)):
        beside = link.formula.args[1 - stray.side if link is relation else 1] if link.formula else stray.node
        for twin in walk(beside) if whole is not stray and link.formula and link.formula.op == "rel" else ():
            is_emptied = link is relation and twin is beside and whole.parent is relation.formula  # it would say a = a
            differing = difference_at(whole, twin) if twin.op == whole.node.op and not is_emptied else None
            if differing and differing.site.node is stray.node and differing.kind in ("variable", "index"):
                first, second = sorted((stray.node.text, differing.new.text))
                if second != f"{first}_star":  # a conjugate or an adjoint needs no explaining
                    yield differing, link
