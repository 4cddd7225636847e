"""Formulas that hold with some probability: which of them a step that names its own probability may rest on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from stabproof.documents.formulas.nodes import Node, number
from stabproof.documents.model.facts import InForce, Level
from stabproof.documents.model.names import families
from stabproof.documents.model.scopes import Entry


def is_uniform(variable: Node, premises: Sequence[Entry], level: Level) -> bool:
    """Whether one event serves for all its values, which takes a "for all" after the probability."""
    places = (premise.says.place for premise in premises if variable in premise.quantifies)
    is_within = any(place.file == level.place.file and place[1:3] > level.place[1:3] for place in places)
    return is_within or variable.text in families(*filter(None, [level.probability]))


def within(own: Level, facts: Sequence[InForce]) -> Iterator[InForce]:
    """The facts. Those on events that the union bound leaves no room for are guesses; the first are taken first."""
    if own.probability is None:
        yield from facts
        return
    left, unit = _failure(own.probability)
    taken = {own}
    for each in facts:
        level = each.fact.level
        if level and level.probability and level not in taken and each.standing != "guess":
            share, its_unit = _failure(level.probability)
            if its_unit == unit and share <= left:
                left -= share
                taken.add(level)
        yield each if level is None or level in taken else each._replace(standing="guess")


def _failure(probability: Node) -> tuple[Fraction, tuple[Node, ...]]:
    """One minus it, as a number and the factors that are none."""
    if probability.op == "add" and probability.args[0] == number(1) and probability.args[1].op == "neg":
        if len(probability.args) == 2:
            return _factored(probability.args[1].args[0])
    size, others = _factored(probability)
    return (Fraction(1), (Node("not", (probability,)),)) if others else (1 - size, ())


def _factored(node: Node) -> tuple[Fraction, tuple[Node, ...]]:
    if node.op == "num" and len(node.text) < 20:
        return Fraction(node.text), ()
    if node.op == "div" and (below := _factored(node.args[1]))[0] and not below[1]:
        size, others = _factored(node.args[0])
        return size / below[0], others
    if node.op == "mul" and node.args[0].op == "num":
        return _factored(node.args[0])[0], (*_factored(node.args[0])[1], *node.args[1:])
    return Fraction(1), (node,)
