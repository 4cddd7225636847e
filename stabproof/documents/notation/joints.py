"""Divergences between pairs of random elements, as the library's joint densities: a marginal, and a conditional one."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.documents.formulas.nodes import HOLE, Node
from stabproof.documents.notation import library
from stabproof.documents.notation.divergences import PAIR, are_positive, densities
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.reader import Driver, Scope, finite
from stabproof.documents.notation.shapes import DISTRIBUTION, VECTOR
from stabproof.documents.notation.symbols import SORTS, spelt
from stabproof.documents.notation.words import meaning_of
from stabproof.terms.build import eq, forall, integ
from stabproof.terms.sorts import SPACE, function
from stabproof.terms.tree import Term, make
from stabproof.terms.vocabulary import DISTRIBUTION as IS_POSITIVE
from stabproof.terms.vocabulary import KL

_Pair = tuple[Node, Node]


def divergence(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`KL((X, Y), (X', Y'))`."""
    pairs = _pairs(node)
    if not pairs or not _are_read(driver, pairs, scope):
        return None
    return KL(*(library.definition("joint")(*_factors(driver, pair, scope)) for pair in pairs))


def conditional(driver: Driver, node: Node, scope: Scope) -> Term | None:
    """`E_{x ~ X} KL(Y | X = x, Y' | X' = x)`, in a step that has the divergence of those pairs."""
    name, body, law = node.args[0].args if node.args[0].op == "drawn" else (node.args[-1], node.args[0], None)
    if node.op != "expect" or meaning_of(body) != "kl" or body.text not in ("|,|", "|‖|"):
        return None
    if name.op != "sym" or name.args or (law is None and (len(node.args) != 2 or node.text != name.text)):
        return None
    given = [each.args[0] for each in body.args[2::2] if each.text == "=" and each.args[1:] == (name,)]
    pairs = list(zip(given, body.args[1::2], strict=False))
    if len(pairs) != 2 or pairs not in map(_pairs, driver.step.own.nodes) or law not in (None, given[0]):
        return None
    if name in _symbols(pairs) or not _are_read(driver, pairs, scope):
        return None
    if law is None and not driver.grants(f"{node_text(name)} is drawn as {node_text(given[0])} is", "guess"):
        return None
    (first, ours), (_, theirs) = (_factors(driver, pair, scope) for pair in pairs)
    point = scope.fresh(node_text(name), SPACE)
    mean = integ(point, first(point) * KL(ours(point), theirs(point)))
    return finite(mean) if scope.averaged else mean


def _pairs(node: Node) -> list[_Pair]:
    laws = node.args[1:] if meaning_of(node) == "kl" else ()
    found = [(law.args[0], law.args[1]) for law in laws if (law.op, law.text) == ("form", PAIR)]
    return found if len(found) == len(laws) == 2 and all(each.op == "sym" for pair in found for each in pair) else []


def _symbols(pairs: list[_Pair]) -> Iterator[Node]:
    return (part for pair in pairs for each in pair for part in contents(each).nodes)


def _are_read(driver: Driver, pairs: list[_Pair], scope: Scope) -> bool:
    """Each member is a law, or stands for its own. Under an expectation it would be a value."""
    members = tuple(each for pair in pairs for each in pair)
    is_plain = not scope.averaged and "other logarithm" not in driver.conventions
    are_laws = all(driver.shapes.of(each) in (DISTRIBUTION, VECTOR) for each in members)
    return is_plain and are_laws and len(set(members)) == 4 and are_positive(driver, members)


def _factors(driver: Driver, pair: _Pair, scope: Scope) -> tuple[Term, Term]:
    """The density of the first, and that of the second given the first. They average to the density of the second."""
    first, second = densities(driver, pair, scope)
    name, given = spelt(driver, Node("form", pair[::-1], f"({HOLE} | {HOLE})"), scope._replace(outcomes=()))
    kernel = driver.applied(name, given, function(SPACE, SORTS[DISTRIBUTION]), opaque=True, whole=len(given))
    x, y = (scope.dummy(letter, SPACE) for letter in "xy")
    for said in (IS_POSITIVE(first), IS_POSITIVE(second), forall(x, IS_POSITIVE(kernel(x)))):
        driver.axiom(said, scope)
    joint = library.definition("joint")(first, kernel)
    driver.axiom(forall(y, eq(integ(x, joint(make("pair", x, y))), second(y))), scope)
    return first, kernel
