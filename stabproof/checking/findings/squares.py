"""The square of a sum that is written out with the wrong cross term, in a step whose other work is not understood."""

from __future__ import annotations

from itertools import permutations

from stabproof.checking.findings.concordance import Concordance
from stabproof.checking.findings.differences import Difference, difference_at, is_same
from stabproof.checking.findings.excuses import is_described
from stabproof.checking.findings.sites import Site, numeral, sites
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.model.paper import Relation

_RECENT = 3  # relations
_TWO = numeral(2)


def misexpanded(concordance: Concordance, relation: Relation) -> tuple[Difference, Relation] | None:
    """A bracket `‖a‖² + ‖b‖² ± 2⟨a, c⟩` takes the place of `‖a ± b‖²`, and c is b but for an index or a letter."""
    assert relation.formula is not None
    for site in (each for each in sites(relation.formula) if each.side and each.node.op == "add"):
        terms = [Site(arg, site, place) for place, arg in enumerate(site.node.args)]
        for first, second, cross in permutations(terms) if len(terms) == 3 else ():
            a, b, inner = _squared(first.node), _squared(second.node), _doubled(cross)
            if not (a and b and inner) or not any(is_same(a, arg) for arg in inner.node.args):
                continue
            place = int(is_same(a, inner.node.args[0]))
            differing = difference_at(Site(inner.node.args[place], inner, place), b)
            if differing is None or is_same(inner.node.args[place], b) or differing.kind not in ("index", "variable"):
                continue
            for x, y in ((a, b), (b, a)):
                total = Node("add", (x, Node("neg", (y,)) if cross.node.op == "neg" else y))
                square = first.node._replace(args=(first.node.args[0]._replace(args=(total,)), _TWO))
                for source in concordance.places(square):
                    if 0 <= relation.index - source.index <= _RECENT and not is_described(relation, *differing[1:3]):
                        return differing, source
    return None


def _squared(node: Node) -> Node | None:
    is_square = node.op == "pow" and node.args[1] == _TWO and node.args[0].op == "norm"
    return node.args[0].args[0] if is_square else None


def _doubled(site: Site) -> Site | None:
    """The inner product of `±2⟨a, b⟩`."""
    site = Site(site.node.args[0], site) if site.node.op == "neg" else site
    args = site.node.args
    is_cross = site.node.op == "mul" and len(args) == 2 and args[0] == _TWO and args[1].op == "inner"
    return Site(args[1], site, 1) if is_cross else None
