"""How much of the timeout each relation gets. It depends on the paper alone, never on a clock or on `--only`."""

from __future__ import annotations

from stabproof.documents.model.paper import Paper, Relation
from stabproof.provers.following.obligations import AMPLE

_STEPS_IN_FULL = 8  # a paper has the time of this many steps
_LEAST_SHARE = 1 / 8
_BY_ROLE = {"step": 1.0, "statement": 0.7, "definition": 0.1, "assumption": 0.1}
_INLINE = 0.5


class Budgets:
    def __init__(self, paper: Paper, timeout: float) -> None:
        steps = sum(relation.role == "step" and not relation.inline for relation in paper.relations)
        share = 1.0
        # It goes down in jumps, so that one more step seldom changes every budget, and with it every key of the cache.
        while share * steps > _STEPS_IN_FULL and share > _LEAST_SHARE:
            share /= 2
        self.seconds = share * timeout

    def of(self, relation: Relation) -> float:
        share = _BY_ROLE[relation.role] * (_INLINE if relation.inline else 1)
        return self.seconds * (share if self.seconds >= AMPLE or relation.role == "step" else share / 2)
