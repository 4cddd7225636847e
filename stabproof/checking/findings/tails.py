"""A tail bound that lacks the shape of the inequality that it comes from.

No small model comes near a concentration bound, but its shape is fixed: Hoeffding's and Azuma's exponents have the
square of the deviation, and a factor 2 for two sides. Chebyshev's bound is over the square of the deviation.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from stabproof.checking.findings import spelling
from stabproof.checking.findings.sites import Site, sites, value_of
from stabproof.checking.findings.spelling import Change
from stabproof.checking.findings.wording import warning_at
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.nodes import Node, free_symbols, stem_of
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import node_text

_GAUSSIAN = {"hoeffding": "Hoeffding's", "azuma": "Azuma's"}
_OTHER_TAILS = frozenset(("bernstein", "chernoff", "markov"))
_DEVIATIONS = frozenset("epsilon varepsilon delta Delta eta lambda tau a c r s t u x z".split())


def tail_findings(relation: Relation) -> Iterator[Finding]:
    tree = relation.formula
    if not (tree and relation.asserted and tree.op == "rel" and tree.text in ("<", "<=") and tree.args[0].op == "prob"):
        return
    event = tree.args[0].args[0]
    event = event.args[0] if event.op == "given" else event
    if event.op != "rel" or event.text not in (">", ">="):
        return
    methods = {method.name for method in relation.methods}
    name = next((_GAUSSIAN[each] for each in _GAUSSIAN if each in methods and methods.isdisjoint(_OTHER_TAILS)), "")
    bound = Site(tree.args[1], Site(tree), 1)
    if found := _of_an_exponential(event, bound, name) if name else _of_a_variance(event, bound):
        yield warning_at(relation, found[0], found[1] and found[1].fix())


def _of_an_exponential(event: Node, bound: Site, name: str) -> tuple[str, Change | None] | None:
    powers = [site for site, power in _factors(bound) if power == 1 and _is_exponential(site.node)]
    if len(powers) != 1:
        return None
    whole = powers[0]
    exponent = Site(whole.node.args[-1], whole, len(whole.node.args) - 1)
    if letter := _unsquared(event, exponent, 1):
        shown = node_text(letter.node)
        return f"{name} inequality has {shown}^2 in its exponent, not {shown}", spelling.around(letter, "", "^2")
    if whole is bound and event.args[0].op == "abs" and _deviations(event):
        return f"{name} inequality needs a factor 2 for a deviation to either side", spelling.around(bound, "2")
    return None


def _of_a_variance(event: Node, bound: Site) -> tuple[str, Change | None] | None:
    variances = [site.node for site, power in _factors(bound) if power == 1 and _is_variance(site.node)]
    is_own = any(not set(free_symbols(each.args[-1])).isdisjoint(free_symbols(event.args[0])) for each in variances)
    if is_own and event.args[0].op == "abs" and (letter := _unsquared(event, bound, -1)):
        shown = node_text(letter.node)
        return f"Chebyshev's inequality divides by {shown}^2, not by {shown}", spelling.around(letter, "", "^2")
    return None


def _is_exponential(node: Node) -> bool:
    return (node.op, node.text) == ("fn", "exp") or (node.op == "pow" and node.args[0].text in ("e", "e_rm"))


def _is_variance(node: Node) -> bool:
    return node.op == "call" and (node.text == "variance" or node.args[0].text.lower() == "var")


def _deviations(event: Node) -> set[Node]:
    """The letters to which its threshold is proportional."""
    quantity, threshold = event.args
    letters = (site.node for site, power in _factors(Site(threshold)) if power == 1 and site.node.op == "sym")
    return {each for each in letters if stem_of(each.text) in _DEVIATIONS} - set(free_symbols(quantity))


def _unsquared(event: Node, product: Site, sign: int) -> Site | None:
    """The deviation, if it stands once in the product, and with the power `sign`."""
    letters = _deviations(event)
    mentions = [site for site in sites(product.node) if site.node in letters]
    found = [site for site, power in _factors(product) if site.node in letters and power == sign]
    return found[0] if len(found) == len(mentions) == 1 else None


def _factors(site: Site, power: Fraction = Fraction(1)) -> Iterator[tuple[Site, Fraction]]:
    """Those of a product, whatever its sign, each with its power there."""
    node = site.node
    if node.op in ("mul", "div", "neg"):
        for place, arg in enumerate(node.args):
            yield from _factors(Site(arg, site, place), -power if node.op == "div" and place else power)
    elif node.op == "pow" and not _is_exponential(node) and (exponent := value_of(node.args[1])):
        yield from _factors(Site(node.args[0], site), power * exponent)
    else:
        yield site, power
