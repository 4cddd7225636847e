"""How sure it is that a near miss is a slip, and no true step that rests on something unread.

A true step is seldom one numeral, sign or exponent away from an identity. It is often one symbol, factor or term away,
since that is how a substitution looks, or a term that is known to vanish. So each kind of edit starts from a weight of
its own, and gains or loses by what else is seen. The weights order findings and are no probabilities.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from stabproof.checking.findings.edits import Edit
from stabproof.checking.findings.inspecting import Inspection
from stabproof.checking.findings.mending import Mend
from stabproof.checking.findings.sites import value_of
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, stem_of, walk

WARNING, NOTE = 0.6, 0.3  # the least certainty of each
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
    "close": -0.19,
    "loose": -0.2,
    # What else is seen.
    "mends its neighbour": 0.4,
    "undoes a doubled symbol": 0.12,
    "spoils the link before": -0.1,
    "leaves both sides the same": -0.22,
    "moves a compound factor": -0.2,
    "changes a lone symbol or numeral": -0.3,
    "may be absorbed by a constant": -0.25,
    "may be a property of its one symbol": -0.3,
    "needs an odd fraction": -0.35,
    "adds a numeral": -0.03,
    "needs a fraction": -0.04,
    "rests on facts": -0.02,
    "leaves symbols unexplained": -0.2,
    "holds with room under its definitions": -0.1,
    "holds at some sizes": -0.3,
    "its premises give it at some sizes": -0.15,
    "may be the other half of an equation": -0.3,
    "is only a goal or a definition": -0.1,
    "may be a condition or a new meaning": -0.5,
}


class Neighbours(NamedTuple):
    """What the edit does to the other link of the chain that has the edited side."""

    mended: bool = False
    spoilt: bool = False


def weight(seen: tuple[str, ...]) -> float:
    return round(sum(_WEIGHTS[each] for each in seen), 3)


def signs(inspection: Inspection, mend: Mend, neighbours: Neighbours) -> tuple[str, ...]:
    seen = [mend.edit.kind, mend.fit, *_of_the_edit(mend), *_of_the_step(inspection, mend)]
    return (*seen, *["mends its neighbour"] * neighbours.mended, *["spoils the link before"] * neighbours.spoilt)


def _of_the_edit(mend: Mend) -> Iterator[str]:
    edit = mend.edit
    if len(set(edit.tree.args)) == 1:
        yield "leaves both sides the same"
    if _is_a_property(mend):
        yield "may be a property of its one symbol"
    if edit.kind == "factor" and edit.moved and _is_compound(edit.moved):
        yield "moves a compound factor"
    if (
        edit.kind in ("exponent", "factor", "sign", "function")
        and (
            edit.site.parent.op == "rel" or (edit.site.is_term and edit.site.node.op == "num" and edit.kind == "factor")
        )
        and _is_lone(edit.site.node)
    ):
        yield "changes a lone symbol or numeral"
    if mend.sides.sign != "=" and mend.trial.choice.premises and _may_be_absorbed(mend):
        yield "may be absorbed by a constant"
    if edit.kind == "variable" and not mend.trial.choice.grounds and edit.site.parent.op != "rel" and _is_doubled(edit):
        yield "undoes a doubled symbol"
    if edit.kind == "constant":
        is_replaced = value_of(edit.site.node) is not None
        if edit.new.op == "mul":
            yield "adds a numeral"
        value = value_of(edit.new if is_replaced or not edit.new.args else edit.new.args[0])
        if value and value.denominator > 2:
            yield "needs a fraction" if is_replaced or max(value.as_integer_ratio()) < 5 else "needs an odd fraction"


def _is_doubled(edit: Edit) -> bool:
    """Whether the symbol stands twice in one sum or product, as in `σ_1 σ_1`, which nobody writes on purpose."""
    site = edit.site.above if edit.site.node.op == "num" and edit.site.above else edit.site
    while site.above and site.parent.op in ("norm", "abs", "pow") and not site.place:
        site = site.above
    return site.parent.op in ("add", "mul") and site.parent.args.count(site.node) > 1


def _is_a_property(mend: Mend) -> bool:
    """Whether it says something of one symbol, as `P P = P` does."""
    left, _, right = mend.trial.sides
    return (
        len(left.free | right.free) == 1
        and "var" in (left.op, right.op)
        and mend.edit.kind != "constant"
        and not mend.trial.choice.grounds
    )


def _is_compound(factor: Node) -> bool:
    return any(free_symbols(factor)) and any(node.op not in _PLAIN for node in walk(factor))


def _is_lone(node: Node) -> bool:
    return node.op in ("sym", "num")


def _may_be_absorbed(mend: Mend) -> bool:
    """Whether a letter c stands on the larger side, and the edit is of a numeral or of such a letter."""
    edit = mend.edit
    touched = walk(edit.moved) if edit.moved else walk(edit.site.node) if edit.site.node.op == "sym" else ()
    is_small = edit.kind == "constant" or any(map(_is_a_constant, touched))
    small, large = edit.tree.args[:: 1 if mend.sides.sign == "<=" else -1]
    return is_small and any(
        _is_a_constant(node) and (edit.kind != "constant" or node not in walk(small)) for node in walk(large)
    )


def _is_a_constant(node: Node) -> bool:
    return node.op == "sym" and stem_of(node.text) in ("c", "C")


def _is_of_one_described_symbol(inspection: Inspection) -> bool:
    """As `f(-x) = f(x)` is, after words on f that were not understood."""
    points = {arg for node in walk(inspection.tree) if node.op == "call" for arg in node.args[1:]}
    names = {family_of(node) for node in free_symbols(inspection.tree) if node not in points} - {"I"}
    return len(names) == 1 and any(each.names == names for each in inspection.relation.context.unread)


def _of_the_step(inspection: Inspection, mend: Mend) -> Iterator[str]:
    relation, trial, edit = inspection.relation, mend.trial, mend.edit
    sources = [ground.source for ground in trial.choice.grounds if ground.source]
    if sources:
        yield "rests on facts"
    if _is_of_one_described_symbol(inspection) and edit.kind != "constant" and not _is_a_property(mend):
        yield "may be a property of its one symbol"
    if mend.fit != "identity" and min(trial.imbalance[1], trial.imbalance_of(mend.sides)[1]):
        yield "leaves symbols unexplained"
    if inspection.explanation:
        yield "holds with room under its definitions"
    if trial.sides.sign != "=" and trial.is_rescued(
        mend.ties if mend.fit == "tight" and edit.kind == "constant" else ()
    ):
        is_given = mend.fit == "identity" and trial.choice.premises and edit.kind not in ("index", "sign")
        yield "its premises give it at some sizes" if is_given else "holds at some sizes"
    if edit.kind == "relation" and trial.sides.sign == "=":
        own = {each.index for each in relation.display.relations}
        is_firm = all(each.standing != "guess" and own.isdisjoint(each.fact.asserted_by) for each in sources)
        if relation.role != "step" or not is_firm:
            yield "may be the other half of an equation"
    if not relation.asserted:
        quoted = {side for ground in trial.choice.grounds if ground.tree for side in ground.tree.args}
        sides = edit.tree.args
        is_worked_out = not trial.imbalance[1] and sides[0] != sides[1] and sides[edit.site.side] not in quoted
        yield "is only a goal or a definition" if is_worked_out else "may be a condition or a new meaning"
