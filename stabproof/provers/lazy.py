"""Provers whose modules load only when a goal calls for them."""

from __future__ import annotations

from collections.abc import Callable, Collection
from importlib import import_module

from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term


def when(ops: Collection[str], path: str, facts_too: bool = False) -> Callable[[Term, Context], Theorem | None]:
    """The function `module.name` of the provers, for goals that hold one of these operations."""
    module, _, name = path.rpartition(".")

    def attempt(goal: Term, context: Context) -> Theorem | None:
        if operations(goal, *(context.formulas if facts_too else ())).isdisjoint(ops):
            return None
        found: Theorem | None = getattr(import_module(f"stabproof.provers.{module}"), name)(goal, context)
        return found

    return attempt
