"""Arithmetic in which all else is an atom. It is asked often and mostly in vain, so it uses few methods."""

from __future__ import annotations

from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra import arithmetic, fractions
from stabproof.provers.context import Context, Effort
from stabproof.terms.tree import Term


def by_routine(goal: Term, context: Context, seconds: float = 0.05) -> Theorem | None:
    context = context.changed(effort=Effort.STANDARD)
    return (
        context.quick(goal)
        or fractions.by_identity(goal, context)
        or arithmetic.linear(goal, context)
        or arithmetic.nonlinear(goal, context, seconds)
    )
