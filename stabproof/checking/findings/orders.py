"""An O(·) that has a term of the other side with a better power of one letter, as `σ/√T = O(σ/T)` has.

Its constant may hide any letter, and one letter may be chosen by another. So all else in the two terms has to agree.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.checking.findings.outlines import ORDER, letter_named, products_of
from stabproof.checking.findings.sizes import usual_size
from stabproof.checking.findings.wording import warning_at
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.nodes import walk
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import node_text


def order_findings(relation: Relation) -> Iterator[Finding]:
    tree = relation.formula
    if not (
        tree and tree.op == "rel" and tree.text in ("=", "<=") and relation.asserted and tree.args[1].op == "order"
    ):
        return
    if any(node.op in ("sum", "over", "expect") for node in walk(tree)) or relation.context.unread:
        return  # words may have made the letter a constant
    left, right = ([term.without({ORDER}) for term in products_of(side)] for side in tree.args)
    new = [term for term in right if all(term.factors != each.factors for each in left)]
    if len(new) != 1 or tree.args[1].text[0] != "O" or any(term.numeral < 0 for term in left):
        return
    for term in (each for each in left if each.names == new[0].names):
        ratio = term.over(new[0]).factors
        for name, power in ratio if len(ratio) == 1 else ():
            is_alone = all(name not in each.names for each in right if each is not new[0])
            if (letter := letter_named(name)) and is_alone and power * usual_size(relation, letter) > 0:
                have, claim = (dict(each.factors)[name] for each in (term, new[0]))
                yield warning_at(relation, f"the left side has {node_text(letter)} to the power {have}, not {claim}")
                return
