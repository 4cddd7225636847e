"""The signs that the text implies and no referee would ask for. docs/hypotheses.md lists them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stabproof.documents.formulas.nodes import Node, free_symbols, number, relation, walk
from stabproof.documents.model.names import INDEX_LETTERS, bounds_of, families, indices_in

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


def by_sums(formula: Node) -> Iterator[Implied]:
    """Of the T in a sum from 1 to T, or from 0 to T - 1."""
    for node in walk(formula):
        if node.op in ("sum", "prod") and node.args[2] in (_ZERO, _ONE):
            top = node.args[3]
            is_shifted = top.op == "add" and top.args[1:] == (Node("neg", (_ONE,)),)
            count = top.args[0] if is_shifted else top
            if count.op == "sym" and not count.args and count in free_symbols(formula):
                is_index = count.text in INDEX_LETTERS and not (is_shifted and node.args[2] == _ONE)
                least = _ZERO if is_index or (node.args[2] == _ZERO and not is_shifted) else _ONE
                yield Implied(count, relation(count, ">=", least), f"{count.text} counts the terms of a sum")


def by_indices(formula: Node, ranges: Sequence[Node]) -> Iterator[Implied]:
    """A free index lies in the range for which the text has defined what it indexes, if that is one range."""
    for index in sorted((each for each in indices_in(formula) if each.text in INDEX_LETTERS), key=repr):
        bounds = [(each, low, high) for each in dict.fromkeys(ranges) for low, high in bounds_of(each)]
        lower = [(low, each) for each, low, high in bounds if high == index]
        upper = [each for each, low, high in bounds if low == index and high.op != "num"]
        if all(low in (_ZERO, _ONE) for low, _ in lower):
            whole = [each for each in ranges if each == Node("is", (index,), "integer")][:1]
            least = [each for _, each in sorted(lower, key=lambda pair: pair[0].text)[:1]]
            for each in (*whole, *least, *upper * (len(upper) == 1)):
                yield Implied(index, each, f"{index.text} is in the range for which the formulas are stated")


def may_conflict(said: Node | None, implied: Node, subject: Node) -> bool:
    """Whether a hypothesis has its own word on the side of the range that an implied bound is about."""
    if said is None or said.op != "rel" or implied.op != "rel":
        return said is not None and said.text == "real" and implied.op == "is"
    ours = {high == subject for _, high in bounds_of(implied)}
    theirs = [(low, high) for low, high in bounds_of(said)]
    is_capped = any(low == subject and high.op in ("num", "neg") for low, high in theirs)
    return (
        not theirs
        or is_capped
        or any((high == subject) in ours and (low.op in ("num", "neg") or high != subject) for low, high in theirs)
    )


def by_chance(probability: Node) -> Iterator[Implied]:
    """Of the δ in "with probability 1 - δ"."""
    if probability.op == "add" and len(probability.args) == 2 and probability.args[0] == _ONE:
        failure = probability.args[1]
        if failure.op == "neg" and failure.args[0].op == "sym" and len(families(failure)) == 1:
            delta, why = failure.args[0], "a probability of failure lies between 0 and 1"
            yield Implied(delta, relation(delta, ">", _ZERO), why)
            yield Implied(delta, relation(delta, "<", _ONE), why)
