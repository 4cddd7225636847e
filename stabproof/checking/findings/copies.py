"""What was copied from one line to another, and came out different in one small place.

Only the trees are compared, so these reach steps whose own work is not understood.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from stabproof.checking.findings import spelling
from stabproof.checking.findings.averages import misaveraged
from stabproof.checking.findings.concordance import Concordance
from stabproof.checking.findings.differences import Difference, difference, is_same, left_over, size
from stabproof.checking.findings.excuses import has_its_own_reason
from stabproof.checking.findings.proportions import misscaled
from stabproof.checking.findings.recalling import Memory, chain_of, claims_of
from stabproof.checking.findings.sites import Site
from stabproof.checking.findings.squares import misexpanded
from stabproof.checking.findings.statements import finding_at
from stabproof.checking.findings.twins import miscopied_part, stray_symbol, unknown_letter
from stabproof.checking.findings.wording import name_of, warning_at
from stabproof.checking.reviews import Finding, Related
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, number, walk
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import node_text

_LEAST_SYMBOLS = 3  # of a term that is known again
_LONG_TERM = 20  # nodes
_LEAST_NODES = 24  # of a formula that is
_LONG_BOUND = 16  # nodes
_SOON = 8  # relations
_MOST_EARLIER = 40  # relations that one is held against
_ARITHMETIC = ("add", "neg", "mul", "div", "pow")
_RESTATING = ("constant", "sign", "exponent", "factor")


def copy_findings(memory: Memory, relation: Relation) -> Iterator[Finding]:
    """Ask only of a relation that is not known to follow."""
    tree, concordance = relation.formula, memory.concordance
    if tree is None or tree.op != "rel" or not relation.asserted:
        return
    if tree.text == "=" and number(0) in tree.args and not relation.previous:
        return  # an equation to be solved, of which each case has its own
    if differing := _miscopied_term(tree):
        yield finding_at("likely-slip", relation, relation.place, differing, "the other side has", relation.place, 0.62)
    elif differing := _two_values(tree):
        other = "the other place of the same term has"
        yield finding_at("likely-slip", relation, relation.place, differing, other, relation.place, 0.6)
    elif found := (
        _misquoted(concordance, relation, tree)
        or miscopied_part(concordance, relation)
        or stray_symbol(concordance, relation)
        or misaveraged(relation)
        or misexpanded(concordance, relation)
    ):
        differing, source = found
        yield finding_at(
            "likely-slip", relation, relation.place, differing, f"{name_of(source)} has", source.place, 0.6
        )
    elif found := misscaled(memory, relation):
        differing, source = found
        gives = f"{name_of(source)}, taken as for its other terms, gives"
        yield finding_at("likely-slip", relation, relation.place, differing, gives, source.place, 0.6)
    elif bound := _bound_taken(relation, tree) or _bound_repeated(concordance, relation, tree):
        sign, source = bound
        if has_its_own_reason(relation) and source.formula and is_same(source.formula.args[1], tree.args[1]):
            return  # the words may say that the bound is attained
        message = f"{name_of(source)} gives only a bound, so {'≤' if sign == '<=' else '≥'} here, not ="
        fix = spelling.resigning(relation.place, sign)
        yield warning_at(relation, message, fix, Related(source.place, "the bound is shown here"))
    elif letter := unknown_letter(memory.paper, relation):
        yield warning_at(relation, f"{node_text(letter)} stands nowhere else in the paper")


def _miscopied_term(tree: Node) -> Difference | None:
    """In an equation that carries terms over, one that has changed an exponent or, if it is long, an inner limit.

    Collecting terms can change a constant or a sign, and an outer sum may lose a term that vanishes.
    """
    left, right = tree.args
    if tree.text != "=" or "add" not in (left.op, right.op):
        return None
    before, after = (side.args if side.op == "add" else (side,) for side in tree.args)
    gone, come = left_over(before, after), left_over(after, before)
    for old in gone:
        is_long = size(old) >= _LONG_TERM
        if len(before) - len(gone) < 2 and not is_long:
            continue
        symbols = set(free_symbols(old))
        alike = [term for term in (*gone, *come) if symbols <= set(free_symbols(term))]
        if len(symbols) >= _LEAST_SYMBOLS and len(alike) == 2 and alike[1] in come:
            site = Site(right, Site(tree), 1)
            site = Site(alike[1], site, after.index(alike[1])) if right.op == "add" else site
            if (differing := difference(tree, site.holding(old))) is None:
                continue
            at = differing.site
            is_inner_limit = at.parent.op in ("sum", "prod") and at.is_index and len(at.bound) > 1
            if differing.kind == "exponent" or (is_long and is_inner_limit):
                return differing
    return None


def _two_values(tree: Node) -> Difference | None:
    """In an equation that only puts in numbers, a term that gets two."""
    values: dict[Node, Node] = {}
    found, pending = None, [(tree.args[0], Site(tree.args[1], Site(tree), 1))] * (tree.text == "=")
    while pending:
        old, site = pending.pop(0)
        if site.node.op == "num" and old.op not in ("num", *_ARITHMETIC):
            if values.setdefault(old, site.node) != site.node:
                found = Difference("constant", site, values[old])
        elif old.op in _ARITHMETIC and (old.op, len(old.args)) == (site.node.op, len(site.node.args)):
            pending += ((arg, Site(site.node.args[at], site, at)) for at, arg in enumerate(old.args))
        elif old != site.node:
            return None
    # The factors of a product may have been put in another order.
    rivals = [value for value in values.values() if found and value == found.site.node]
    return None if rivals else found


def _misquoted(concordance: Concordance, relation: Relation, tree: Node) -> tuple[Difference, Relation] | None:
    """A long formula that is an earlier one but for one place, and claims no less than that."""
    if relation.previous or relation.statement or size(tree) < _LEAST_NODES:
        return None
    near = None
    starts = concordance.places(tree.args[0])
    last = bisect_left(starts, relation.index, key=lambda each: each.index)
    for other in (link for start in starts[max(last - _MOST_EARLIER, 0) : last] for link in chain_of(start)):
        for earlier in claims_of(other) if other.display is not relation.display else ():
            if earlier.args[0] != tree.args[0]:
                continue
            if is_same(earlier, tree):
                return None
            differing = difference(tree, earlier)
            if differing and differing.kind in _RESTATING and not differing.is_weakening:
                near = differing, other
    return near


def _bound_taken(relation: Relation, tree: Node) -> tuple[str, Relation] | None:
    """An equation whose left side is a quantity that an earlier step only bounded, and whose right has that bound."""
    if tree.text != "=" or relation.role != "step" or relation.proof is None:
        return None
    if any(method.name == "definition" for method in relation.methods):
        return None
    left, right = map(_without_means, tree.args)
    while left.op == "sum":
        left = left.args[1]
    found = None
    steps = relation.proof.relations
    last = bisect_left(steps, relation.index, key=lambda each: each.index)
    for other in steps[max(last - _MOST_EARLIER, 0) : last]:
        is_step = other.role == "step" and other.asserted and other.display is not relation.display
        for earlier in claims_of(other) if is_step else ():
            if _without_means(earlier.args[0]) != left:
                continue
            bound = _without_means(earlier.args[1])
            if len(set(free_symbols(bound))) >= _LEAST_SYMBOLS and any(is_same(bound, part) for part in walk(right)):
                if earlier.text not in ("<=", ">="):
                    return None
                found = earlier.text, other
    return found


def _bound_repeated(concordance: Concordance, relation: Relation, tree: Node) -> tuple[str, Relation] | None:
    """An equation whose right side is a long term that earlier steps have only as a bound.

    It bounded the same quantity, or one that is now summed. A result's bound is passed over: it may be attained.
    """
    left, right = map(_without_means, tree.args)
    is_summed = left.op == right.op == "sum"
    while left.op == right.op == "sum":
        left, right = left.args[1], right.args[1]
    if tree.text != "=" or relation.role != "step" or relation.previous or size(right) < _LONG_BOUND:
        return None
    earlier = [each for each in concordance.places(right) if each.index < relation.index]
    whole = [(each, claim) for each in earlier for claim in claims_of(each) if is_same(claim.args[1], right)]
    if any(each.role != "step" or claim.text not in ("<=", ">=") for each, claim in whole):
        return None
    for other, claim in whole:
        bounded = _without_means(claim.args[0])
        own, theirs = (set(map(family_of, free_symbols(each))) for each in (left, bounded))
        is_alike = bounded.op == left.op and own < theirs
        is_just_shown = is_summed and is_alike and relation.index - other.index <= _SOON
        if other.asserted and (is_just_shown or (bounded == left and other.proof and relation.proof)):
            return claim.text, other
    return None


def _without_means(node: Node) -> Node:
    if node.op == "expect" and node.args[0].op not in ("given", "drawn"):
        return _without_means(node.args[0])
    return node._replace(args=tuple(map(_without_means, node.args)))
