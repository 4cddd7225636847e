"""A result's hypothesis that allows more than its proof asks for: `η ≤ 2/L` in the one, and `η ≤ 1/L` in the other."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking.findings.differences import difference, is_same
from stabproof.checking.findings.statements import finding_at
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.nodes import Node, free_symbols, walk
from stabproof.documents.model.paper import Proof, Relation
from stabproof.errors import Place


def assumption_findings(relation: Relation) -> Iterator[Finding]:
    """They are told at its first conclusion."""
    statement = relation.statement
    if not statement or statement.conclusions[:1] != [relation] or len(statement.proofs) != 1:
        return
    for fact in statement.hypotheses:
        own = fact.says
        if not (isinstance(own, Node) and own.op == "rel" and own.text != "=" and any(free_symbols(own.args[0]))):
            continue
        if any(node.op in ("order", "opaque") for node in walk(own)):
            continue
        for tree, place in _asked(statement.proofs[0], own):
            differing = difference(own, tree)
            if differing and differing.kind == "constant" and differing.is_weakening:
                yield finding_at("statement-mismatch", relation, fact.place, differing, "its proof needs", place, 0.6)


def _asked(proof: Proof, hypothesis: Node) -> list[tuple[Node, Place]]:
    """The one condition that it puts on the same quantity. What it asserts of that is checked as a step.

    A proof that splits a range into cases compares the quantity in more than one way. One that narrows it to a number
    with no loss does so at its start, so a number counts only as the range of its last claim.
    """
    quantity, bound = hypothesis.args
    alike = [(each.formula, each) for each in proof.relations if each.formula and quantity in each.formula.args]
    if any(each.asserted or not each.inline or not is_same(tree, alike[0][0]) for tree, each in alike):
        return []
    if any(free_symbols(bound)):
        return [(tree, each.place) for tree, each in alike[:1]]
    last = proof.relations[-1] if len(proof.relations) > 1 and not alike else None
    facts = (each.fact for each in last.context.facts if each.fact.place[:2] == last.place[:2]) if last else ()
    return [(each.says, each.place) for each in facts if each.origin == "hypothesis" and isinstance(each.says, Node)]
