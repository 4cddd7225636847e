"""How sure it is that a near miss is a slip, and no true step that rests on something unread.

A true step is seldom one numeral, sign or exponent away from an identity. It is often one symbol, factor or term away,
since that is how a substitution looks, or a term that is known to vanish. So each kind of edit starts from a weight of
its own, and gains or loses by what else is seen. The weights order findings and are no probabilities.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from stabproof.checking.findings.differences import is_same, left_over, size
from stabproof.checking.findings.edits import Edit, pairs_dual_norms
from stabproof.checking.findings.excuses import has_its_own_reason, is_described
from stabproof.checking.findings.inspecting import Inspection
from stabproof.checking.findings.mending import Mend
from stabproof.checking.findings.recalling import chain_of, is_a_constant
from stabproof.checking.findings.sites import value_of
from stabproof.checking.findings.sizes import letter_of, may_be_one, usual_size
from stabproof.checking.findings.sketching import has_dimensions
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, walk
from stabproof.documents.model.facts import InForce
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation.words import meaning_of

WARNING, NOTE = 0.6, 0.3  # the least certainty of each
_FAR = 12  # no slip of the pen changes a number by a greater factor
_RECENT = 12  # relations, or lines
_TELLING = ("constant", "extremum")  # edits that no property of a function looks like
_SEVERAL = 3
_MAY_VANISH = ("expect", "inner", "transpose", "integral", "call", "opaque", "form", "order")
_PLAIN = ("sym", "num", "add", "neg")
_WEIGHTS = {
    # The kind of edit.
    "constant": 0.9,
    "sign": 0.88,
    "exponent": 0.85,
    "extent": 0.85,
    "index": 0.8,
    "relation": 0.82,
    "extremum": 0.72,
    "factor": 0.72,
    "function": 0.72,
    "variable": 0.55,
    "term": 0.5,
    # How well the mended step fits.
    "identity": 0,
    "tight": -0.1,
    "sharp": -0.15,
    "close": -0.19,
    "loose": -0.2,
    # What else is seen.
    "mends its neighbour": 0.4,
    "undoes a doubled symbol": 0.12,
    "takes one symbol of the other side for another": 0.08,
    "removes a symbol that comes and goes": 0.12,
    "pairs dual norms": 0.3,
    "removes a stray symbol": 0.2,
    "moves a term that can't vanish": 0.15,
    "spoils the link before": -0.1,
    "leaves both sides the same": -0.28,
    "may be the symmetry of a law": -0.35,
    "moves a compound factor": -0.2,
    "moves a factor that may be 1": -0.2,
    "gives what a premise has": 0.35,
    "changes a lone symbol or numeral": -0.3,
    "may be absorbed by a constant": -0.25,
    "may be a property of its one symbol": -0.3,
    "needs an odd fraction": -0.35,
    "needs a far other number": -0.35,
    "mends one term only": -0.05,
    "only makes room": -0.2,
    "adds a numeral": -0.03,
    "adds a sign": -0.01,
    "needs a fraction": -0.04,
    "rests on facts": -0.02,
    "rests on something remote": -0.12,
    "passes over the reason that the text gives": -0.3,
    "is of a symbol that unread words describe": -0.3,
    "may have a reason of its own": -0.3,
    "may be about another case": -0.3,
    "may be about one value only": -0.3,
    "may be the other of two bounds": -0.12,
    "takes a bound for an equation": -0.3,
    "has all the letters of that bound": 0.1,
    "is seen only in a sketch": -0.02,
    "may be lost in a sketch": -0.3,
    "may leave out a term that vanishes": -0.3,
    "may never meet one of its cases": -0.35,
    "needs more than a small model has": -0.2,
    "leaves symbols unexplained": -0.2,
    "holds with room under its definitions": -0.1,
    "holds at some sizes": -0.3,
    "its premises give it at some sizes": -0.15,
    "claims more than was shown, at some sizes": -0.08,
    "may be the other half of an equation": -0.3,
    "is only a goal or a definition": -0.1,
    "may be a condition or a new meaning": -0.5,
    "would only repeat a premise": -0.3,
    "may be the value of a probability": -0.4,
}


class Neighbours(NamedTuple):
    """What the edit does to the other link of the chain that has the edited side."""

    mended: bool = False
    spoilt: bool = False


def weight(seen: tuple[str, ...]) -> float:
    return round(sum(_WEIGHTS[each] for each in seen), 3)


def signs(inspection: Inspection, mend: Mend, neighbours: Neighbours) -> tuple[str, ...]:
    seen = [mend.edit.kind, mend.fit, *_of_the_edit(mend), *_of_the_step(inspection, mend)]
    seen += [*_of_the_grounds(inspection, mend), *(_of_a_sketch(inspection, mend) if inspection.is_sketch else ())]
    return (*seen, *["mends its neighbour"] * neighbours.mended, *["spoils the link before"] * neighbours.spoilt)


def _of_the_edit(mend: Mend) -> Iterator[str]:
    edit = mend.edit
    if mend.is_termwise:
        yield "mends one term only"
    if len(set(edit.tree.args)) == 1:
        yield "leaves both sides the same"
    if edit.kind == "sign" and _is_a_reflection(mend):
        yield "may be the symmetry of a law"
    if _is_a_property(mend):
        yield "may be a property of its one symbol"
    if edit.kind == "factor" and edit.moved and _is_compound(edit.moved):
        yield "moves a compound factor"
    if (
        edit.kind in ("exponent", "factor", "sign", "function")
        and (
            edit.site.parent.op in ("rel", "call", "form")
            or (edit.site.is_term and edit.site.node.op == "num" and edit.kind == "factor")
        )
        and _is_lone(edit.site.node)
    ):
        yield "changes a lone symbol or numeral"
    if mend.is_termwise and edit.kind == "sign" and mend.sides.sign != "=" and _is_a_bare_term(edit.site.node):
        yield "changes a lone symbol or numeral"
    if edit.kind in ("constant", "factor") and mend.trial.choice.grounds and _scales_an_order(edit):
        yield "may be absorbed by a constant"
    if edit.kind == "index" and edit.moved and _multiplies_a_score(edit):
        yield "may leave out a term that vanishes"
    if edit.kind == "constant" and edit.site.parent.op == "sum" and edit.site.node.text == "1":
        yield "changes a lone symbol or numeral"  # a sum of ones is a count
    if mend.sides.sign != "=" and mend.trial.choice.premises and _may_be_absorbed(mend):
        yield "may be absorbed by a constant"
    if edit.kind == "variable" and not mend.trial.choice.grounds and edit.site.parent.op != "rel" and _is_doubled(edit):
        yield "undoes a doubled symbol"
    if edit.kind == "sign" and edit.new.op == "neg" and not edit.site.place:
        yield "adds a sign"
    if edit.kind == "index" and edit.moved and mend.fit != "identity":
        yield "only makes room"
    if edit.kind == "variable" and _are_told_apart(mend):
        yield "takes one symbol of the other side for another"
    if edit.kind == "term" and (_cannot_vanish(mend) or _is_lost_from_a_premise(mend)):
        yield "moves a term that can't vanish"
    if edit.kind == "constant":
        old, new = value_of(edit.site.node), value_of(edit.new)
        if old and new and not 1 / _FAR <= abs(new / old) <= _FAR and not _is_copied(mend):
            yield "needs a far other number"
        is_replaced = value_of(edit.site.node) is not None
        if edit.new.op == "mul" and size(edit.new) > size(edit.site.node):
            yield "adds a numeral"
        value = value_of(edit.new if is_replaced or not edit.new.args else edit.new.args[0])
        if value and value.denominator > 2:
            yield "needs a fraction" if is_replaced or max(value.as_integer_ratio()) < 5 else "needs an odd fraction"


def _is_a_reflection(mend: Mend) -> bool:
    """Whether it negates all of a random quantity, in an equation between two probabilities or two means."""
    site = mend.edit.site
    is_of_laws = mend.sides.sign == "=" and all(side.op in ("prob", "expect") for side in mend.edit.tree.args)
    is_whole = site.parent.op in ("rel", "expect", "sup") and any(map(site.lies_in, ("prob", "expect")))
    return is_of_laws and is_whole and not mend.trial.choice.grounds


def _is_a_bare_term(node: Node) -> bool:
    return _is_lone(node.args[0] if node.op == "neg" else node)


def _scales_an_order(edit: Edit) -> bool:
    """Whether a whole side is a multiple of an O(·), and the edit moves none of the letters inside that."""
    factors = (each for side in edit.tree.args for each in (side.args if side.op == "mul" else (side,)))
    orders = [node for node in factors if node.op == "order"]
    return bool(orders) and (not edit.moved or set(free_symbols(edit.moved)).isdisjoint(walk(*orders)))


def _multiplies_a_score(edit: Edit) -> bool:
    """Whether it adds a number to a factor of a gradient under an integral. That of a density integrates to 0."""
    site = edit.site
    beside = site.parent.args if site.parent.op == "mul" else ()
    is_gradient = any(x.op == "derivative" or x.text.startswith("grad_") for x in walk(*beside))
    return is_gradient and any(map(site.lies_in, ("integral", "over", "expect")))


def _cannot_vanish(mend: Mend) -> bool:
    """Whether the step is plain algebra, and all that the term is made of stays on both sides without it."""
    edit = mend.edit
    if not edit.moved or mend.fit != "identity" or mend.sides.sign != "=" or mend.trial.choice.grounds:
        return False
    if edit.site.parent.op != "rel":
        return False
    printed = edit.site.holding(edit.site.node)
    factors = [node for node in _outside_bars(edit.moved) if node.op not in (*_PLAIN, "mul", "div", "pow")]
    sides = [set(walk(side)) for side in (*printed.args, *edit.tree.args)]
    parts = {*factors, *free_symbols(edit.moved)}
    return all(node.op not in _MAY_VANISH for node in factors) and all(parts <= side for side in sides)


def _is_lost_from_a_premise(mend: Mend) -> bool:
    """Whether it brings back a plainly positive term of a formula that the text names, or of an update rule."""
    edit, sources = mend.edit, [each.source for each in mend.trial.choice.grounds]
    if not (edit.moved and sources) or mend.fit != "identity" or edit.site.parent.op != "rel":
        return False
    is_added = edit.new.op == "add" and edit.new.args[-1] == edit.moved and size(edit.new) > size(edit.site.node)
    parts = list(_outside_bars(edit.moved))
    is_positive = all(node.op in ("num", "mul", "div", "pow", "norm") or _is_lone(node) for node in parts)
    is_running = all(each.args[0].op != "num" for each in free_symbols(edit.moved) if each.args)  # x_0 may be 0
    is_linked = all(each and (each.named or each.fact.origin in ("update rule", "definition")) for each in sources)
    sides = (side for tree in mend.trial.choice.trees for side in tree.args)
    is_linked = is_linked and any(side.op == "add" for side in sides)
    return is_added and is_positive and is_running and is_linked and len(set(free_symbols(edit.moved))) > 1


def _are_told_apart(mend: Mend) -> bool:
    """Whether the step is plain algebra, and its other side has both symbols. One is then no value of the other."""
    edit = mend.edit
    other = set(free_symbols(edit.tree.args[1 - edit.site.side]))
    both = {edit.new, Node("neg", (edit.new,))}
    cancels = any(node.op == "add" and both <= set(node.args) for node in walk(edit.tree))
    is_plain = mend.fit == "identity" and not mend.trial.choice.grounds
    return is_plain and not cancels and {edit.site.node, edit.new} <= other


def _outside_bars(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args if node.op not in ("norm", "abs", "sym") else ():
        yield from _outside_bars(arg)


def _is_doubled(edit: Edit) -> bool:
    """Whether the symbol stands twice in one sum or product, as in `σ_1 σ_1`, which nobody writes on purpose."""
    site = edit.site.above if edit.site.node.op == "num" and edit.site.above else edit.site
    while site.above and site.parent.op in ("norm", "abs", "pow") and not site.place:
        site = site.above
    return site.parent.op in ("add", "mul") and site.parent.args.count(site.node) > 1


def _is_a_property(mend: Mend) -> bool:
    """Whether it says something of one symbol, as `P P = P` does."""
    sides = mend.edit.site.holding(mend.edit.site.node).args
    lone = [side for side in sides if side.op == "sym"]
    is_of_one = any(set(free_symbols(side)) == set(free_symbols(lone[0])) for side in sides if lone and side != lone[0])
    return is_of_one and mend.edit.kind != "constant"


def _is_compound(factor: Node) -> bool:
    while (factor.op == "pow" and (value_of(factor.args[1]) or 0) > 0) or factor.text == "sqrt":
        factor = factor.args[0]
    return any(free_symbols(factor)) and any(node.op not in _PLAIN for node in walk(factor))


def _is_lone(node: Node) -> bool:
    return node.op in ("sym", "num")


def _may_be_absorbed(mend: Mend) -> bool:
    """Whether a letter c stands on the larger side, and the edit is of a numeral or of such a letter."""
    edit = mend.edit
    touched = walk(edit.moved) if edit.moved else walk(edit.site.node) if edit.site.node.op == "sym" else ()
    is_small = edit.kind == "constant" or any(map(is_a_constant, touched))
    small, large = edit.tree.args[:: 1 if mend.sides.sign == "<=" else -1]
    return is_small and any(
        is_a_constant(node) and (edit.kind != "constant" or node not in walk(small)) for node in walk(large)
    )


def _is_of_one_described_symbol(inspection: Inspection) -> bool:
    """As `f(-x) = f(x)` is, after words on f that were not understood."""
    points = {arg for node in walk(inspection.tree) if node.op == "call" for arg in node.args[1:]}
    names = {family_of(node) for node in free_symbols(inspection.tree) if node not in points} - {"I"}
    return len(names) == 1 and any(each.names == names for each in inspection.relation.context.unread)


def _is_cut(mend: Mend) -> bool:
    """Whether it has a series, of which a model has a few terms, or a probability, for which it has a few outcomes."""
    nodes = list(walk(mend.edit.tree))
    ends = (node.args[-1] for node in nodes if node.op == "sum" or (node.op, node.text) == ("over", "sum"))
    has_series = any(end.op not in (*_PLAIN, "mul", "in") for end in ends)
    return has_series or (mend.fit == "loose" and any(node.op == "prob" for node in nodes))


def _drops_cross_terms(mend: Mend) -> bool:
    """Whether it bounds the mean of a squared sum by those of its terms, which one outcome makes all alike."""
    squares = (node.args[0] for node in walk(mend.edit.tree.args[0]) if node.op == "expect")
    bases = (each.args[0] for each in squares if each.op == "pow")
    is_summed = any(node.op == "sum" for node in walk(*bases))
    return is_summed and bool(mend.trial.choice.premises) and mend.edit.kind in ("exponent", "factor")


def _averages_cases(mend: Mend) -> bool:
    """Whether it takes the mean of something that is defined by cases, whose chances no model knows."""
    is_mean = any(node.op == "expect" for node in walk(mend.edit.tree))
    return is_mean and any(node.op in ("cases", "indicator") for node in walk(*mend.trial.choice.trees))


def _drops_a_probability(tree: Node, mend: Mend) -> bool:
    """Whether only one side has any, and no premise has. Words may have given it a value that no model meets."""
    left, right = (any(node.op == "prob" for node in walk(side)) for side in tree.args)
    told = walk(*mend.trial.choice.trees)
    is_explained = any(node.op == "prob" for node in told) or any(node.op == "indicator" for node in walk(tree))
    return tree.text == "=" and left != right and not is_explained


def _may_skip_a_zero(inspection: Inspection, mend: Mend) -> bool:
    """Whether an equation only drops a term that has symbols, or splits a sum around a diagonal term."""
    left, right = (side.args if side.op == "add" else (side,) for side in inspection.tree.args)
    site, gone = mend.edit.site, left_over(left, right)
    if inspection.tree.text != "=":
        return False
    if len(gone) == 1 and not left_over(right, left) and mend.trial.choice.grounds:
        return any(free_symbols(gone[0]))
    while site.above and not site.is_index:
        site = site.above
    total = site.parent
    if total.op != "sum":
        return False
    parts = [node for node in walk(inspection.tree.args[site.side]) if node.args[:2] == total.args[:2]]
    return len(parts) > 1 and any(each in walk(total.args[1]) for each in free_symbols(site.node))


def _is_copied(mend: Mend) -> bool:
    """Whether the side that it edits is then a side of a premise."""
    side = mend.edit.tree.args[mend.edit.site.side]
    trees = mend.trial.choice.premise_trees
    return any(is_same(side, other) for tree in trees for other in tree.args)


def _is_quoted(mend: Mend) -> bool:
    """Whether the whole sum that it edits stands so in a premise."""
    site = mend.edit.site
    trees = mend.trial.choice.premise_trees
    return site.parent.op == "add" and any(is_same(site.lifted(mend.edit.new), node) for node in walk(*trees))


def _is_familiar(inspection: Inspection, edit: Edit) -> bool:
    """Whether the symbol that comes is on that side already, or the one that goes is nowhere else in the paper."""
    uses = inspection.relation.symbols[family_of(edit.site.node)].uses
    is_alone = all(use.place[0] == uses[0].place[0] and abs(use.place.line - uses[0].place.line) < 3 for use in uses)
    is_beside = edit.new in free_symbols(inspection.tree.args[edit.site.side])
    return is_beside or (is_alone and len(inspection.relation.symbols) > 3)


def _comes_and_goes(inspection: Inspection, mend: Mend) -> bool:
    """Whether plain algebra puts it for just one use of another symbol, and the next line has lost it again."""
    edit, after = mend.edit, inspection.relation.following
    if mend.fit != "identity" or mend.trial.choice.grounds or not (edit.site.side and after and after.formula):
        return False
    old, later = family_of(edit.site.node), after.formula.args[1]
    is_gone = all(family_of(each) != old for tree in (edit.tree, later) for each in free_symbols(tree))
    return is_gone and edit.new in free_symbols(inspection.tree.args[1]) and edit.new in free_symbols(later)


def _is_a_known_shape(inspection: Inspection, mend: Mend) -> bool:
    """Whether another constant makes it a sharp inequality of its own, and no unread text nearby names its symbols.

    One between two divergences is sharp for laws that are nearer than a model's, and no text rescues it.
    """
    relation = inspection.relation
    near = (each for each in relation.context.unread if abs(each.place.line - relation.place.line) <= _RECENT)
    is_free = all(each.names.isdisjoint(relation.symbols) for each in near)
    meanings = [{_of_laws(node) for node in walk(side)} - {""} for side in inspection.tree.args]
    is_sharp = mend.fit == "sharp" and is_free
    is_of_laws = mend.fit in ("sharp", "close") and meanings in ([{"tv"}, {"kl"}], [{"kl"}, {"tv"}])
    return (is_sharp or is_of_laws) and mend.edit.kind == "constant" and not mend.trial.choice.grounds


def _of_laws(node: Node) -> str:
    return "tv" if node.op == "norm" and node.text in ("1", "TV") and node.args[0].op == "add" else meaning_of(node)


def _letter(edit: Edit) -> Node | None:
    """The symbol whose power it changes."""
    if edit.kind == "exponent":
        return letter_of(edit.site.node)
    return letter_of(edit.moved) if edit.kind == "factor" and edit.moved else None


def _fails_at_usual_sizes(inspection: Inspection, mend: Mend) -> bool:
    """Whether it is out by a power of one symbol, and fails on the side of 1 where such a letter usually is."""
    letter = _letter(mend.edit) if mend.fit != "close" else None
    side = usual_size(inspection.relation, letter) if letter else 0
    sources = (each.ground.source for each in mend.trial.choice.premises)
    if side > 0 and not all(each and (each.named or each.fact.asserted_by) for each in sources):
        return False  # a bound on a total may save a count that bounds on its terms would cost
    term = inspection.term(letter) if letter and side else None
    values = (mend.trial.number(term, regime) for regime in mend.ties) if term is not None else ()
    return any(value is not None and (value - 1) * side > 0 for value in values)


def _of_the_grounds(inspection: Inspection, mend: Mend) -> Iterator[str]:
    relation, choice = inspection.relation, mend.trial.choice
    sources, premises = choice.sources, [each.ground.source for each in choice.premises if each.ground.source]
    if sources:
        yield "rests on facts"
    if any(_is_remote(relation, each) for each in premises):
        yield "rests on something remote"
    if mend.edit.kind == "relation" and mend.trial.sides.sign != "=" and not all(each.named for each in premises):
        yield "may be the other of two bounds"
    if _may_be_another_case(relation, mend):
        yield "may be about another case"
    if any(_is_of_one_value(tree, inspection.tree) for tree in choice.trees):
        yield "may be about one value only"
    if mend.sides.sign == "=" and any(each.statement.formula.op != "eq" for each in choice.premises):
        yield "takes a bound for an equation"
        if mend.edit.kind == "constant" and _restates_a_bound(relation, mend):
            yield "has all the letters of that bound"
    name = inspection.tree.args[0]
    is_redefined = relation.role == "definition" and not relation.previous and mend.edit.kind == "factor"
    if (is_redefined or _may_set(relation, name)) and any(name in tree.args for tree in choice.trees):
        yield "may be a condition or a new meaning"
    is_shortened = relation.inline and mend.edit.kind == "factor" and size(mend.edit.tree) < size(inspection.tree)
    if is_shortened and any(is_same(tree, mend.edit.tree) for tree in choice.trees):
        yield "would only repeat a premise"
    if _passes_over_its_reason(inspection, sources):
        yield "passes over the reason that the text gives"


def _may_be_another_case(relation: Relation, mend: Mend) -> bool:
    """Whether it turns a sign or a relation under facts that words may have put in another case.

    A symbol that is defined between bars has two signs, and the rows of one display may be alternatives.
    """
    choice, own = mend.trial.choice, {each.index for each in relation.display.relations}
    if mend.fit == "loose" and any(x.standing == "guess" or own & {*x.fact.asserted_by} for x in choice.sources):
        return True
    said = (each.fact.says for each in relation.context.facts if each.fact.origin == "definition")
    barred = {x.args[0] for x in said if isinstance(x, Node) and x.op == "rel" and x.args[1].op == "abs"}
    is_turned = mend.edit.kind in ("sign", "relation") and bool(choice.grounds)
    return is_turned and not barred.isdisjoint(free_symbols(mend.edit.tree))


def _is_of_one_value(premise: Node, step: Node) -> bool:
    """Whether it is an equation such as `ρ(t) = b`, whose other side lacks t, and the step has ρ at a number."""
    left, right = premise.args[0], premise.args[-1]
    if premise.text != "=" or left.op != "call" or any(x.op != "sym" or x in walk(right) for x in left.args[1:]):
        return False
    return any(x.op == "call" and x.args[0] == left.args[0] and x.args[-1].op == "num" for x in walk(step))


def _restates_a_bound(relation: Relation, mend: Mend) -> bool:
    """Whether its right side is in the several letters of a bound that has just been shown."""
    names = set(free_symbols(mend.edit.tree.args[1]))
    ground = mend.trial.choice.premises[0].ground
    links = ground.source.fact.asserted_by if ground.source else ()
    is_recent = bool(links) and 0 < relation.index - links[-1] <= _SEVERAL
    theirs = set(free_symbols(ground.tree.args[-1])) if ground.tree else set()
    return is_recent and len(names) >= _SEVERAL and names == theirs


def _may_set(relation: Relation, name: Node) -> bool:
    """Whether an equation in running text could give its left side a value, and not claim that it has one."""
    if not (relation.inline and relation.asserted and relation.sign == "=") or relation.previous:
        return False
    is_unread = any(each.place[:2] == relation.place[:2] for each in relation.context.unread)
    return is_unread or name.op == "call" or (name.op == "sym" and not name.args)


def _passes_over_its_reason(inspection: Inspection, sources: list[InForce]) -> bool:
    """Whether it rests on a fact that the text doesn't name, and not on a named formula that has all its symbols.

    One that starts as its chain does is the reason for the first link.
    """
    relation, used = inspection.relation, {each.fact for each in sources}
    named = [each.fact for each in inspection.memory.bearing(relation) if each.named and each.fact.asserted_by]
    start = next(chain_of(relation)).formula if relation.previous else None
    spent = [x for x in named if start and isinstance(x.says, Node) and x.says.args[:1] == start.args[:1]]
    whole = [fact for fact in named if relation.symbols.keys() <= fact.symbols.keys() and fact not in spent]
    return bool(whole) and used.isdisjoint(whole) and not all(each.named for each in sources)


def _is_remote(relation: Relation, source: InForce) -> bool:
    """Whether nothing but its symbols ties a premise to the step."""
    links = source.fact.asserted_by
    is_recent = links and 0 <= relation.index - links[-1] <= _RECENT
    return source.standing == "guess" and not (is_recent or _is_called_on(relation, source))


def _is_called_on(relation: Relation, source: InForce) -> bool:
    return source.named or any(each.fact is source.fact for each in relation.from_proof)


def _of_a_sketch(inspection: Inspection, mend: Mend) -> Iterator[str]:
    """A sketch is blind to dimensions and to chance, so only an edit of a plain coefficient tells."""
    edit = mend.edit
    yield "is seen only in a sketch"
    touched = edit.moved or (edit.site.node if edit.kind == "exponent" else None)
    site = edit.site
    while site.above and not site.is_exponent and edit.kind == "sign" and site.parent.op in ("div", "neg"):
        site = site.above
    if site.is_exponent and site.parent.args[0].text != "e":
        touched = site.parent.args[0]
    symbols = list(free_symbols(touched)) if touched else []
    is_length = touched is not None and (touched.args[0] if touched.op == "pow" else touched).op == "norm"
    is_size = has_dimensions(edit.tree) and any(len(each.text) == 1 for each in symbols)
    is_plain = is_length or all(map(inspection.is_parameter, symbols))
    sources = (each.ground.source for each in mend.trial.choice.premises if each.statement.formula.op != "eq")
    before = (inspection.relation.index - 1,) * (edit.kind == "exponent")
    far = (each for each in sources if each and not (before and each.fact.asserted_by[-1:] == before))
    is_guessed = edit.kind != "constant" and not all(_is_called_on(inspection.relation, each) for each in far)
    if is_size or is_guessed or not is_plain or edit.kind == "function" or mend.fit not in ("identity", "tight"):
        yield "may be lost in a sketch"


def _of_the_step(inspection: Inspection, mend: Mend) -> Iterator[str]:
    relation, trial, edit = inspection.relation, mend.trial, mend.edit
    is_stray = edit.kind == "variable" and family_of(edit.site.node) in inspection.strays
    if is_stray and _is_familiar(inspection, edit):
        yield "removes a stray symbol"
    elif edit.kind == "variable" and _comes_and_goes(inspection, mend):
        yield "removes a symbol that comes and goes"
    is_turned = edit.kind == "relation" and trial.sides.sign != "=" and (mend.fit == "loose" or trial.choice.premises)
    if is_turned and _is_cut(mend):
        yield "needs more than a small model has"
    if edit.kind == "index" and _may_skip_a_zero(inspection, mend):
        yield "may leave out a term that vanishes"
    if edit.kind == "constant" and _drops_a_probability(inspection.tree, mend):
        yield "may be the value of a probability"
    if _drops_cross_terms(mend):
        yield "may leave out a term that vanishes"
    if edit.kind in ("index", "exponent", "factor") and is_described(relation, edit.site, edit.new):
        yield "is of a symbol that unread words describe"
    is_news = trial.sides.sign == "=" and (edit.kind == "relation" or any(x.op == "order" for x in walk(edit.tree)))
    if is_news and trial.choice.grounds and has_its_own_reason(relation):
        yield "may have a reason of its own"
    if _averages_cases(mend):
        yield "may never meet one of its cases"
    if edit.kind == "factor" and _is_lone(edit.site.node) and _is_quoted(mend):
        yield "gives what a premise has"
    if _is_of_one_described_symbol(inspection) and edit.kind not in _TELLING and not _is_a_property(mend):
        yield "may be a property of its one symbol"
    if mend.fit != "identity" and min(trial.imbalance[1], trial.imbalance_of(mend.sides)[1]):
        yield "leaves symbols unexplained"
    if (room := inspection.explanation) and (room.choice.grounds or not room.imbalance[1]):
        yield "holds with room under its definitions"
    if is_dual := pairs_dual_norms(edit):
        yield "pairs dual norms"
    is_inexcusable = edit.kind == "extent" or is_dual or is_stray or _is_a_known_shape(inspection, mend)
    is_inexcusable = is_inexcusable or _fails_at_usual_sizes(inspection, mend)
    letter = _letter(edit)
    if edit.kind == "factor" and letter and may_be_one(relation, letter):
        yield "moves a factor that may be 1"
    ties = mend.ties if mend.fit == "tight" and edit.kind == "constant" else ()
    if trial.sides.sign != "=" and not is_inexcusable and trial.is_rescued(ties):
        is_given = mend.fit == "identity" and trial.choice.premises and edit.kind not in ("index", "sign")
        is_given = is_given and not (letter and usual_size(relation, letter) < 0)  # as η² ≤ η goes without saying
        if not (is_given and (relation.from_proof or edit.kind == "function")):
            yield "its premises give it at some sizes" if is_given else "holds at some sizes"
        else:
            yield "claims more than was shown, at some sizes"
    if edit.kind == "relation" and trial.sides.sign == "=":
        own = {each.index for each in relation.display.relations}
        is_firm = all(
            each.standing != "guess" and own.isdisjoint(each.fact.asserted_by) for each in trial.choice.sources
        )
        if relation.role != "step" or not is_firm:
            yield "may be the other half of an equation"
    if not relation.asserted:
        quoted = {side for tree in trial.choice.trees for side in tree.args}
        sides = edit.tree.args
        is_worked_out = not trial.imbalance[1] and sides[0] != sides[1] and sides[edit.site.side] not in quoted
        yield "is only a goal or a definition" if is_worked_out else "may be a condition or a new meaning"
