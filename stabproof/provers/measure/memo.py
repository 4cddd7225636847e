"""Small facts about one integral are asked for again and again: by each definedness condition, and in each case.

Within one search, a proof is reused in any context that rests on its hypotheses, and a failure from the same ones.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from stabproof.kernel.theorem import Lemma, Theorem
from stabproof.provers.context import Context
from stabproof.terms.tree import Term


def recalled(key: Hashable, context: Context) -> Theorem | None:
    found = _proofs(context).get(key)
    return found if found is not None and found.hypotheses <= _assumed(context) else None


def remember(key: Hashable, theorem: Theorem, context: Context) -> None:
    _proofs(context)[key] = theorem


def memoised(key: Hashable, context: Context, search: Callable[[], Theorem | None], stage: int = 0) -> Theorem | None:
    """A search that failed runs again at another `stage`, where the caller has learned more."""
    if (found := recalled(key, context)) is not None:
        return found
    lemmas = context.kept("lemmas", lambda: frozenset[Lemma]().union(*(fact.lemmas for fact in context.facts)))
    general = frozenset(formula for formula in context.formulas if formula.op == "forall")
    attempts: dict[Hashable, Theorem | None] = context.shared("attempts on integrals", dict)
    attempt = (key, stage, context.effort, _assumed(context), lemmas, general)
    if attempt in attempts:
        return attempts[attempt]
    interruptions = context.clock.interruptions
    found = search()
    if found is not None:
        remember(key, found, context)
    if found is not None or interruptions == context.clock.interruptions:
        attempts[attempt] = found
    return found


def _proofs(context: Context) -> dict[Hashable, Theorem]:
    return context.shared("proofs on integrals", dict)


def _assumed(context: Context) -> frozenset[Term]:
    return context.kept("assumed", lambda: frozenset[Term]().union(*(fact.hypotheses for fact in context.facts)))
