"""Small facts about one integral are asked for again and again: by each definedness condition, and in each case.

A proof is reused in any context that rests on its hypotheses, and a failure in the same search, from the same ones.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from stabproof.kernel.theorem import Lemma, Theorem
from stabproof.provers.context import Context
from stabproof.terms.tree import Term

_MOST = 5_000
_proofs: dict[Hashable, Theorem] = {}
_attempts: dict[Hashable, Theorem | None] = {}


def recalled(key: Hashable, context: Context) -> Theorem | None:
    found = _proofs.get(key)
    return found if found is not None and found.hypotheses <= _assumed(context) else None


def remember(key: Hashable, theorem: Theorem) -> None:
    # A lemma that this step may cite need not be open to another.
    if not theorem.lemmas:
        if len(_proofs) == _MOST:
            _proofs.clear()
        _proofs[key] = theorem


def remembered(key: Hashable, context: Context, search: Callable[[], Theorem | None], stage: int = 0) -> Theorem | None:
    """A search that failed runs again at another `stage`, where the caller has learned more."""
    if (found := recalled(key, context)) is not None:
        return found
    lemmas = context.kept("lemmas", lambda: frozenset[Lemma]().union(*(fact.lemmas for fact in context.facts)))
    attempt = (key, stage, context.effort, _assumed(context), lemmas, context.notes.started)
    if attempt in _attempts:
        return _attempts[attempt]
    before = context.remaining
    found = search()
    if found is not None:
        remember(key, found)
    # A search that took much of its time may have failed for want of more.
    if found is not None or context.remaining > 0.8 * before:
        if len(_attempts) >= _MOST:
            _attempts.clear()
        _attempts[attempt] = found
    return found


def _assumed(context: Context) -> frozenset[Term]:
    return context.kept("assumed", lambda: frozenset[Term]().union(*(fact.hypotheses for fact in context.facts)))
