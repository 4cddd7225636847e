"""The signs that the text implies and no referee would ask for. docs/hypotheses.md lists them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from stabproof.documents.formulas.nodes import Node, number, relation
from stabproof.documents.model.names import families

_ZERO, _ONE = number(0), number(1)
_CLASSES = {
    "smooth": "a smoothness",
    "lipschitz": "a Lipschitz",
    "strongly convex": "a strong convexity",
    "bounded": "a bounding",
}


class Implied(NamedTuple):
    subject: Node
    formula: Node
    why: str


def by_role(symbol: Node, role: str) -> Iterator[Implied]:
    if role == "stepsize":
        yield Implied(symbol, relation(symbol, ">", _ZERO), "a step size is positive")
    elif role == "radius":
        yield Implied(symbol, relation(symbol, ">=", _ZERO), "a radius is not negative")
    elif role in ("count", "tally"):
        why = (
            "a sample size, horizon or dimension is a positive integer"
            if role == "count"
            else "a count is a natural number"
        )
        yield Implied(symbol, Node("is", (symbol,), "integer"), why)
        yield Implied(symbol, relation(symbol, ">=", _ONE if role == "count" else _ZERO), why)


def by_class(word: str, constant: Node) -> Iterator[Implied]:
    if constant.op == "sym" and word in _CLASSES:
        yield Implied(constant, relation(constant, ">", _ZERO), f"{_CLASSES[word]} constant is positive")


def by_chance(probability: Node) -> Iterator[Implied]:
    """Of the δ in "with probability 1 - δ"."""
    if probability.op == "add" and len(probability.args) == 2 and probability.args[0] == _ONE:
        failure = probability.args[1]
        if failure.op == "neg" and failure.args[0].op == "sym" and len(families(failure)) == 1:
            delta, why = failure.args[0], "a probability of failure lies between 0 and 1"
            yield Implied(delta, relation(delta, ">", _ZERO), why)
            yield Implied(delta, relation(delta, "<", _ONE), why)
