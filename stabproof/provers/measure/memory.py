"""Small facts about one integral are asked for again and again: by each definedness condition, and in each case.

A proof is reused in any context that rests on its hypotheses, and a failure in one with the same facts.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.terms.tree import Term

_MOST = 5_000
_proofs: dict[Hashable, Theorem] = {}


def remembered(key: Hashable, context: Context, search: Callable[[], Theorem | None]) -> Theorem | None:
    assumed = context.kept("assumed", lambda: frozenset[Term]().union(*(fact.hypotheses for fact in context.facts)))
    found = _proofs.get(key)
    if found is None or not found.hypotheses <= assumed:
        found = context.kept((key, context.effort), search)
        # A lemma that this step may cite need not be open to another.
        if found is not None and not found.lemmas:
            if len(_proofs) == _MOST:
                _proofs.clear()
            _proofs[key] = found
    return found
