"""A tail bound that lacks the shape of the inequality that it comes from.

No small model comes near a concentration bound, but its shape is fixed: Hoeffding's and Azuma's exponents have the
square of the deviation, and a factor 2 for two sides. Chebyshev's bound is over the square of the deviation.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from stabproof.checking.findings import spelling
from stabproof.checking.findings.sites import Site, value_of
from stabproof.checking.findings.spelling import Change
from stabproof.checking.findings.wording import name_of, warning_at
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, replaced, stem_of, walk
from stabproof.documents.model.paper import Paper, Relation
from stabproof.documents.notation import node_text

_NEAR = 8  # relations
_GAUSSIAN = {"hoeffding": "Hoeffding's", "azuma": "Azuma's"}
_OTHER_TAILS = frozenset(("bernstein", "chernoff", "markov"))
_DEVIATIONS = frozenset("epsilon varepsilon delta Delta eta lambda tau a c r s t u x z".split())


def tail_findings(paper: Paper, relation: Relation) -> Iterator[Finding]:
    tree = relation.formula
    if not (tree and relation.asserted and (event := _event(tree))):
        return
    if tree.text == "=" and _is_shared_out(event, tree.args[1]):
        message = "a large sum needs a large term, but not the other way round, so ≤ here, not ="
        yield warning_at(relation, message, spelling.resigning(relation.place, "<="))
    if tree.text not in ("<", "<="):
        return
    methods = {method.name for method in relation.methods}
    name = next((_GAUSSIAN[each] for each in _GAUSSIAN if each in methods and methods.isdisjoint(_OTHER_TAILS)), "")
    bound = Site(tree.args[1], Site(tree), 1)
    near = paper.relations[max(relation.index - _NEAR, 0) : relation.index + _NEAR]
    found = _of_an_exponential(_named(event, relation), bound, name) if name else _of_a_variance(event, bound)
    if found := found or _without_its_deviation(event, bound, near):
        yield warning_at(relation, found[0], found[1] and found[1].fix())


def _event(tree: Node) -> Node | None:
    """That a quantity passes a threshold, if its left side is the probability of that."""
    if tree.op != "rel" or tree.args[0].op != "prob":
        return None
    event = tree.args[0].args[0]
    event = event.args[0] if event.op == "given" else event
    return event if event.op == "rel" and event.text in (">", ">=") else None


def _is_shared_out(event: Node, right: Node) -> bool:
    """Whether it is the chance that some term of the event's sum passes its share of the threshold."""
    quantity, threshold = event.args
    parts = [each for each in walk(right) if each.op == "rel" and each.text == event.text and each.args[1].op == "div"]
    shares = [each for each in parts if each.args[1].args[0] == threshold]
    is_union = right.op == "prob" and (right.args[0].op in ("exists", "or") or right.args[0].text == "cup")
    is_sum = (quantity.args[0] if quantity.op in ("abs", "norm") else quantity).op in ("add", "sum")
    return is_union and is_sum and bool(shares) and value_of(threshold) != 0


def _named(event: Node, relation: Relation) -> Node:
    """With the letter that a definition gives to a factor of its threshold."""
    threshold = event.args[1]
    for tree in (each.fact.says for each in relation.context.facts if each.fact.origin == "definition"):
        if isinstance(tree, Node) and tree.op == "rel" and tree.args[0].op == "sym" and tree.args[1].op == "add":
            threshold = replaced(threshold, tree.args[1], tree.args[0])
    return event._replace(args=(event.args[0], threshold))


def _exponent(bound: Site) -> Site | None:
    powers = [site for site, power in _factors(bound) if power == 1 and _is_exponential(site.node)]
    return Site(powers[0].node.args[-1], powers[0], len(powers[0].node.args) - 1) if len(powers) == 1 else None


def _without_its_deviation(event: Node, bound: Site, near: Sequence[Relation]) -> tuple[str, Change | None] | None:
    """A bound for every deviation at once, whose exponent is that of one nearby less the deviation."""
    exponent, letters = _exponent(bound), _deviations(event)
    if exponent is None or not letters.isdisjoint(free_symbols(bound.node)):
        return None
    own = Counter((site.node, power) for site, power in _factors(exponent))
    for other in (
        each for each in near if each.formula and each.sign in ("<", "<=") and each.formula.args[0].op == "prob"
    ):
        assert other.formula
        theirs = _exponent(Site(other.formula.args[1]))
        whole = Counter((site.node, power) for site, power in _factors(theirs)) if theirs else own
        for letter, power in whole - own if (whole - own).total() == 1 and not own - whole else ():
            if letter in letters:
                lost = spelling.typed(letter) + f"^{{{power}}}" * (power != 1)
                message = f"{node_text(letter)} has dropped out of the exponent, which has it in {name_of(other)}"
                return message, spelling.around(exponent, "", " " + lost)
    return None


def _of_an_exponential(event: Node, bound: Site, name: str) -> tuple[str, Change | None] | None:
    if (exponent := _exponent(bound)) is None:
        return None
    is_plain = all(abs(power) <= 1 for _, power in _factors(Site(event.args[0])))  # and no square already
    if is_plain and (letter := _unsquared(event, exponent, 1)):
        shown = node_text(letter.node)
        return f"{name} inequality has {shown}^2 in its exponent, not {shown}", spelling.squaring(letter)
    if exponent.above is bound and event.args[0].op == "abs" and _deviations(event):
        return f"{name} inequality needs a factor 2 for a deviation to either side", spelling.around(bound, "2")
    return None


def _of_a_variance(event: Node, bound: Site) -> tuple[str, Change | None] | None:
    variances = [site.node for site, power in _factors(bound) if power == 1 and _is_variance(site.node)]
    is_own = any(not set(free_symbols(each.args[-1])).isdisjoint(free_symbols(event.args[0])) for each in variances)
    if is_own and event.args[0].op == "abs" and (letter := _unsquared(event, bound, -1)):
        shown = node_text(letter.node)
        return f"Chebyshev's inequality divides by {shown}^2, not by {shown}", spelling.squaring(letter)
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
    letters = set(map(family_of, _deviations(event)))
    mentions = [node for node in free_symbols(product.node) if family_of(node) in letters]
    found = [site for site, power in _factors(product) if site.node in mentions and power == sign]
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
