"""Which parts of two sums or two products are the same, and which of the others belong together."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from stabproof.provers.matching import head
from stabproof.provers.tactics import normal
from stabproof.terms.build import ONE
from stabproof.terms.sorts import EXT
from stabproof.terms.tree import Term


class Split(NamedTuple):
    shared: list[Term]
    lows: list[Term]
    highs: list[Term]


def operands(term: Term, op: str) -> list[Term]:
    """Those of one operation, however it is bracketed."""
    return [part for arg in term.args for part in operands(arg, op)] if term.op == op else [term]


def factors(term: Term) -> list[Term]:
    if term.op == "div" and term.args[1].sort != EXT:
        return [*factors(term.args[0]), *(1 / each for each in factors(term.args[1]))]
    return [part for arg in term.args for part in factors(arg)] if term.op == "mul" else [term] * (term != ONE)


def split(lows: Sequence[Term], highs: Sequence[Term]) -> Split:
    """Finite parts count as shared if they are equal by algebra."""
    shared, only_low, only_high = [], [], list(highs)
    for each in lows:
        twin = next((other for other in only_high if _same(each, other)), None)
        if twin is None:
            only_low.append(each)
        else:
            shared.append(each)
            only_high.remove(twin)
    return Split(shared, only_low, only_high)


def _same(first: Term, second: Term) -> bool:
    return first == second or (first.free == second.free and first.sort != EXT and normal(first) == normal(second))


def paired(lows: Sequence[Term], highs: Sequence[Term]) -> list[tuple[Term, Term]]:
    """As many pairs as the shorter list allows, the most alike first."""
    options = sorted(
        ((i, j) for i in range(len(lows)) for j in range(len(highs))),
        key=lambda at: (-likeness(lows[at[0]], highs[at[1]]), abs(at[0] - at[1])),
    )
    chosen: dict[int, int] = {}
    for i, j in options:
        if i not in chosen and j not in chosen.values():
            chosen[i] = j
    return [(lows[i], highs[j]) for i, j in chosen.items()]


def likeness(first: Term, second: Term) -> float:
    """The share of their subterms that the two have in common, and 1 more if their top operations agree."""
    ours, theirs = _nodes(first), _nodes(second)
    return len(ours & theirs) / len(ours | theirs) + (head(first) == head(second))


@lru_cache(maxsize=5_000)
def _nodes(term: Term) -> frozenset[Term]:
    return frozenset([term]).union(*map(_nodes, term.args))
