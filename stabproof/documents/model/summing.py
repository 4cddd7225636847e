"""The range of a sum that has no limits, where its sentence says "summing over t = 0, ..., T"."""

from __future__ import annotations

import re
from itertools import pairwise

from stabproof.documents.formulas.nodes import UNNAMED, Node, conjunction, walk
from stabproof.documents.model.occasions import Occasion
from stabproof.documents.prose.units import Piece

_WHOLE = re.compile(r"over R (, |: )?(D|we|gives|yields|shows|to get|to obtain)\b")  # no words leave terms out
_UNKNOWN = Node("opaque", (), "the set that is summed over")


def with_stated_range(at: Occasion, formula: Node) -> Node:
    """A sum in another letter may be the one that is meant, so it doesn't take the limits of the step's other sums."""
    if all(name != "summing" for name, _, _ in at.reading.methods):
        return formula
    pairs = ((before.text, unit.holds) for before, unit in pairwise(at.reading.units) if unit.text == "R")
    ranges = [(word, piece) for word, piece in pairs if isinstance(piece, Piece)]
    stated = [at.ledger.formulas.conjuncts(each.clause, each.maths) for word, each in ranges if word == "over"]
    is_plain = len(stated) == len(ranges) == 1 and [part.op for part in stated[0]] == ["is", "rel", "rel"]
    is_plain = (
        is_plain and at.reading.is_understood and bool(_WHOLE.search(" ".join(unit.text for unit in at.reading.units)))
    )
    written = {node.args[0] for node in walk(formula) if node.op == "sum"}

    def with_range(node: Node) -> Node:
        node = node._replace(args=tuple(map(with_range, node.args)))
        if (node.op, node.text) != ("over", "sum") or node.args[2].op != "in":
            return node
        index, body, within = node.args
        if within.args[1].text != UNNAMED + index.text:
            return node
        if is_plain and stated[0][0].args == (index,):
            return node._replace(args=(index, body, conjunction(stated[0])))
        return node._replace(args=(index, body, within._replace(args=(index, _UNKNOWN)))) if written else node

    return with_range(formula) if ranges else formula
