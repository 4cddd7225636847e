"""Vectors and matrices that are written out, where the dimension is known: by evaluation, or entry by entry."""

from __future__ import annotations

from stabproof.kernel.evaluation import evaluate, in_coordinates
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.provers.steps import attempt, continued
from stabproof.provers.tactics import across, cut, left, reflexive, right
from stabproof.terms.build import DIM
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term

_LARGEST = 6
_ROUNDS = 3  # a determinant becomes traces, and those become entries


def by_entries(goal: Term, context: Context) -> Theorem | None:
    if not any(name.startswith("[") for name in operations(goal)):
        return None
    sizes = (fact for fact in context.facts if fact.conclusion.op == "eq" and left(fact) == DIM)
    known = next(
        (fact for fact in sizes if right(fact).op == "num" and right(fact).data in range(1, _LARGEST + 1)), None
    )
    if known is None:
        return None
    dimension = int(right(known).data)
    if not goal.free and (proof := attempt(evaluate, goal, dimension)) is not None:
        return cut(proof, known)
    change = reflexive(goal)
    for _ in range(_ROUNDS):
        parts = [
            each
            for each in subterms(right(change), under_binders=False)
            if each.op in ("inner", "norm", "trace", "det")
        ]
        change = continued(change, *(in_coordinates(part, dimension) for part in parts))
    proof = None if right(change) == goal else context.prove(right(change))
    return proof and cut(across(change, proof), known)
