"""The facts that a step of a long proof is tried with first, so that its cost does not grow with the proof."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import lru_cache
from heapq import nlargest

from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term

MANY_FACTS = 24
SHARE = 0.2  # of the timeout, for the first try
_LATEST = 4
_NEAREST = 6


def likely(goal: Term, hypotheses: Sequence[Term], optional: Container[Term]) -> tuple[Term, ...]:
    """Of the optional ones, only the latest, and those that have most parts in common with the goal."""
    facts, parts = [each for each in hypotheses if each in optional], _parts(goal)
    nearest = nlargest(_NEAREST, reversed(facts[:-_LATEST]), key=lambda fact: len(parts & _parts(fact)))
    kept = {*facts[-_LATEST:], *nearest}
    return tuple(each for each in hypotheses if each in kept or each not in optional)


@lru_cache(maxsize=10_000)
def _parts(formula: Term) -> frozenset[bytes]:
    return frozenset(part.key for part in subterms(formula) if part.free)
