"""The signs that the text implies and no referee would ask for. docs/hypotheses.md lists them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, number, relation, replaced, walk
from stabproof.documents.model.facts import Fact
from stabproof.documents.model.names import (
    INDEX_LETTERS,
    bounds_of,
    families,
    head_of,
    indices_in,
    is_equation,
    member_of,
)
from stabproof.documents.model.scopes import View

_ZERO, _ONE = number(0), number(1)
# For each role: the bounds that it implies, and why.
_ROLES = {
    "stepsize": ([(">", _ZERO)], "a step size is positive"),
    "count": ([(">=", _ONE)], "a sample size, horizon or dimension is a positive integer"),
    "tally": ([(">=", _ZERO)], "a number of things is an integer, and not negative"),
    "radius": ([(">=", _ZERO)], "a radius or a standard deviation is not negative"),
    "regulariser": ([(">=", _ZERO)], "a regularisation parameter is not negative"),
    "class constant": ([(">", _ZERO)], "a constant of smoothness, convexity, continuity or boundedness is positive"),
    "generic": ([(">", _ZERO)], "a constant that may change from line to line is positive"),
    "discount": ([(">=", _ZERO), ("<", _ONE)], "a discount factor lies in [0, 1)"),
    "probability": ([(">=", _ZERO), ("<=", _ONE)], "a probability lies between 0 and 1"),
    "confidence": ([(">", _ZERO), ("<", _ONE)], "a probability of failure lies between 0 and 1"),
}


class Implied(NamedTuple):
    subject: Node
    formula: Node
    why: str


def by_role(symbol: Node, role: str) -> Iterator[Implied]:
    bounds, why = _ROLES.get(role, ([], ""))
    if role in ("count", "tally"):
        yield Implied(symbol, Node("is", (symbol,), "integer"), why)
    yield from (Implied(symbol, relation(symbol, sign, limit), why) for sign, limit in bounds)


def by_update(definition: Node, view: View) -> Iterator[Implied]:
    """Of the η in `x - η ∇f(x)`, unless the text lets it be any real number."""
    for node in walk(definition.args[1]):
        for term in node.args[1:2] if node.op == "add" and node.args[0].op in ("sym", "call") else ():
            factors = term.args[0].args if term.op == "neg" and term.args[0].op == "mul" else ()
            if len(factors) == 2 and factors[0].op == "sym" and head_of(factors[1]).text.startswith("grad_"):
                if [entry.word for entry in view.about(factors[0])] != ["real"]:
                    yield from by_role(factors[0], "stepsize")


def is_against(said: Node, subject: Node, implied: Node) -> bool:
    """Whether a hypothesis allows in so many words a value that the implied bound rules out."""
    if implied == relation(subject, ">=", _ONE) and said.text in ("<=", ">=") and (_ZERO, subject) in bounds_of(said):
        return True
    if implied.text == "<" and said.text in ("<=", ">=") and implied.args in list(bounds_of(said)):
        return True
    values = (
        said.args[1:] if is_equation(said) else [side for sides in bounds_of(said) for side in sides if side != subject]
    )
    is_capped = is_equation(said) or any(low == subject for low, _ in bounds_of(said))
    return any(value.op == "neg" or (value == _ZERO and is_capped) for value in values)


def by_sums(formula: Node) -> Iterator[Implied]:
    """Of the T in a sum or a union of events from 1 to T, or from 0 to T - 1."""
    nodes = list(walk(formula))
    has_events = any(node.op == "prob" for node in nodes)
    for node in nodes:
        if node.op in ("exists", "forall") and has_events:
            ends = [part.args for part in walk(node.args[2]) if part.op == "rel" and part.text == "<="]
            node = Node("sum", (*node.args[:2], ends[0][0], ends[1][1])) if len(ends) == 2 else node
        if node.op in ("sum", "prod") and node.args[2] in (_ZERO, _ONE):
            top = node.args[3]
            is_shifted = top.op == "add" and top.args[1:] == (Node("neg", (_ONE,)),)
            count = top.args[0] if is_shifted else top
            if count.op == "sym" and not count.args and count in free_symbols(formula):
                is_index = count.text in INDEX_LETTERS and not (is_shifted and node.args[2] == _ONE)
                least = _ZERO if is_index or (node.args[2] == _ZERO and not is_shifted) else _ONE
                yield Implied(count, relation(count, ">=", least), f"{count.text} counts the terms of a sum")


def by_list(listed: Sequence[Node]) -> Iterator[Implied]:
    """Of the n in `X_1, ..., X_n`."""
    if member_of(listed) and listed[0].args == (_ONE,):
        for last in listed[-1].args:  # dots have none
            if last.op == "sym" and not last.args and last.text not in INDEX_LETTERS:
                yield from by_role(last, "count")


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


def by_choices(formula: Node, facts: Sequence[Fact]) -> Iterator[Implied]:
    """The `i_t` of `p_{i_t}` lies in the range for which p is defined, if that is one range."""
    free = set(free_symbols(formula))
    for node in dict.fromkeys(node for node in walk(formula) if node.op == "sym"):
        for place, chosen in enumerate(node.args):
            if (
                chosen.op == "sym"
                and chosen.args
                and free.issuperset(chosen.args)
                and chosen.text not in ("T", "t", "tau", "n")
            ):
                ranges = {found for fact in facts if (found := _range_at(fact, node, place, chosen))}
                for each in ranges.pop() if len(ranges) == 1 else ():
                    yield Implied(chosen, each, f"{chosen.text} is in the range for which the formulas are stated")


def _range_at(fact: Fact, node: Node, place: int, chosen: Node) -> tuple[Node, ...]:
    name = head_of(fact.says.args[0]) if isinstance(fact.says, Node) and is_equation(fact.says) else None
    if not (name and name.op == "sym" and family_of(name) == family_of(node) and len(name.args) == len(node.args)):
        return ()
    index = name.args[place]
    said = (each.says for each in fact.conditions if isinstance(each.says, Node) and index in fact.variables)
    own = (each for each in said if set(free_symbols(each)).intersection(fact.variables) == {index})
    return tuple(sorted((replaced(each, index, chosen) for each in own), key=repr))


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
            yield from by_role(failure.args[0], "confidence")
