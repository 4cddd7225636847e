"""A result's hypothesis that allows more than its proof asks for: `η ≤ 2/L` in the one, and `η ≤ 1/L` in the other."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking.findings.differences import difference, is_same
from stabproof.checking.findings.statements import finding_at
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.nodes import Node, free_symbols, walk
from stabproof.documents.model.paper import Relation


def assumption_findings(relation: Relation) -> Iterator[Finding]:
    """They are told at its first conclusion.

    A proof may split a range into cases, or narrow it with no loss. It then compares the quantity in more than one way,
    or only with a number. A condition that the proof asserts is checked as a step.
    """
    statement = relation.statement
    if not statement or statement.conclusions[:1] != [relation]:
        return
    said = [(each.formula, each) for proof in statement.proofs for each in proof.relations if each.formula]
    for fact in statement.hypotheses:
        own = fact.says
        if not (isinstance(own, Node) and own.op == "rel" and own.text != "=" and any(free_symbols(own.args[1]))):
            continue
        alike = [(tree, each) for tree, each in said if tree.op == "rel" and own.args[0] in tree.args]
        if not alike or any(each.asserted or not each.inline or not is_same(tree, alike[0][0]) for tree, each in alike):
            continue
        tree, source = alike[0]
        differing = difference(own, tree)
        is_plain = not any(node.op in ("order", "opaque") for node in walk(own))
        if differing and differing.kind == "constant" and differing.is_weakening and is_plain:
            yield finding_at(
                "statement-mismatch", relation, fact.place, differing, "its proof needs", source.place, 0.6
            )
