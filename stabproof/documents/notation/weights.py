"""A distribution that a step has by its weights, `p_i` or `p(x)`: their range, and what is summed over it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from stabproof.documents.formulas.conditions import whole_between
from stabproof.documents.formulas.nodes import Node, free_symbols, number, relation, symbol
from stabproof.documents.model.facts import Property, Symbol
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.layout import node_text
from stabproof.documents.notation.reader import Driver


class Support(NamedTuple):
    total: Node  # a sum of the step that runs through all of it
    at: Callable[[Node], Node]  # a distribution's weight at the variable of that sum

    def sum_of(self, body: Node) -> Node:
        return self.total._replace(args=(self.total.args[0], body, *self.total.args[2:]))

    def everywhere(self, formula: Node) -> Node:
        name, _, *rest = self.total.args
        return Node("forall", (name, formula, rest[0] if self.total.op == "over" else whole_between(name, *rest)))


def support_of(driver: Driver, law: Node) -> Support | None:
    """The range of the step's sums of its weights, if they have just one, and that is named where the law is."""
    places = [each.place[:2] for name in (law.text, law.text + "_") if (each := driver.setting.symbols.get(name))]
    if law.op != "sym" or law.args or not places:
        return None
    found: dict[object, Support] = {}
    for total in (
        node for node in driver.step.own.nodes if node.op == "sum" or (node.op, node.text) == ("over", "sum")
    ):
        name = total.args[0]
        for at in (_indexed(name), _applied(name)):
            if at(law) in contents(total.args[1]).nodes:
                found[total.args[2].args[1:] if total.op == "over" else total.args[2:]] = Support(total, at)
    if not found:
        return _carrier(driver, law)
    if len(found) > 1:  # the others run through parts of the set that it lies on
        found = {within: each for within, each in found.items() if within == (_said(driver, "carried", law),)}
    if len(found) != 1:
        return None
    (support,) = found.values()
    rest = support.total.args[2:]
    is_plain = (
        rest[0].op == "in" and rest[0].args[1].op in ("sym", "opaque") if len(rest) == 1 else rest[0] == number(1)
    )
    names = (driver.setting.symbols.get(part.text) for part in free_symbols(rest[-1]) if part != support.total.args[0])
    is_whole = all(each is not None and (each.place[:2] in places or _is_a_domain(each)) for each in names)
    bounds = (fact.says for fact, *_ in driver.step.facts if isinstance(fact.says, Node) and fact.says.op == "rel")
    is_partial = any(says.args[says.text[0] == ">"] == rest[-1] and says.text[0] in "<>" for says in bounds)
    if not is_plain or not is_whole or is_partial or rest[-1].op not in ("sym", "in"):
        return None
    return support if driver.grants(f"its sums run through all that {node_text(law)} gives weight to") else None


def _said(driver: Driver, word: str, subject: Node) -> Node | None:
    """The constant of a property that is surely in force."""
    sure = (fact.says for fact, standing, *_ in driver.step.facts if standing != "guess" and not fact.conditions)
    return next((each.constant for each in sure if isinstance(each, Property) and each[:2] == (word, (subject,))), None)


def _carrier(driver: Driver, law: Node) -> Support | None:
    """The set on which it is said to lie, in a step that has the size of that set or the mass of a part of it."""
    within, point = _said(driver, "carried", law), symbol("ι")
    if within is None or within.op != "sym":
        return None
    parts = (call.args[-1] for call in driver.step.own.calls if call.args[0] == law)
    if Node("abs", (within,)) not in driver.step.own.nodes and not any(mass_of(driver, law, each) for each in parts):
        return None
    return Support(Node("over", (point, number(1), Node("in", (point, within))), "sum"), _applied(point))


def is_carried(driver: Driver, law: Node) -> bool:
    return _said(driver, "carried", law) is not None and support_of(driver, law) is not None


def mass_of(driver: Driver, law: Node, part: Node) -> Node | None:
    """`P(E)` as a sum, for an E within the finite set that P lies on."""
    within, point = _said(driver, "carried", law), symbol("ι")
    said = {fact.says for fact, standing, *_ in driver.step.facts if standing != "guess" and not fact.conditions}
    if within is None or not {relation(part, r"\subset", within), Property("finite", (within,))} <= said:
        return None
    return Node("over", (point, Node("call", (law, point)), Node("in", (point, part))), "sum")


def masses_of(driver: Driver, entropy: Node) -> tuple[Support, Node] | None:
    """For an H(X) that is all that the step says of X: its mass function, where the step sums that."""
    law = _said(driver, "pmf", entropy.args[1]) if len(entropy.args) == 2 else None
    is_alone = set(driver.step.own.averages) == {entropy}
    support = support_of(driver, law) if law and is_alone else None
    return (support, law) if support and law else None


def _is_a_domain(which: Symbol) -> bool:
    return which.name in ("X_cal", "Y_cal", "Omega")


def _indexed(index: Node) -> Callable[[Node], Node]:
    return lambda law: law._replace(args=(index,))


def _applied(point: Node) -> Callable[[Node], Node]:
    return lambda law: Node("call", (law, point))


def is_distribution(support: Support, law: Node, sign: str) -> Node:
    weight = support.at(law)
    return Node(
        "and", (support.everywhere(relation(weight, sign, number(0))), relation(support.sum_of(weight), "=", number(1)))
    )


def written_out(support: Support, meaning: str, laws: tuple[Node, ...]) -> Node:
    """KL, TV or the entropy, as a sum."""
    first, last = support.at(laws[0]), support.at(laws[-1])
    if meaning == "tv":
        gaps = support.sum_of(Node("abs", (Node("add", (first, Node("neg", (last,)))),)))
        return Node("div", (gaps, number(2)))
    inside = Node("div", (first, last)) if meaning == "kl" else first
    total = support.sum_of(Node("mul", (first, Node("fn", (inside,), "log"))))
    return total if meaning == "kl" else Node("neg", (total,))
