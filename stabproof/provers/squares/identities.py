"""The identity behind a proof by squares, for a reader: the gap as a sum of terms that are plainly not negative."""

from __future__ import annotations

from stabproof.kernel.theorem import Theorem
from stabproof.terms.tree import Term


def identity_of(theorem: Theorem, relation: Term) -> Term | None:
    """`gap = sum`, if that is how the theorem's derivation gets the relation."""
    seen, pending = set(), [theorem]
    while pending:
        current = pending.pop()
        premises = [each for each in current.inputs if isinstance(each, Theorem)]
        if current.conclusion == relation and (identity := identity_in(current)) is not None:
            return identity
        if current not in seen:
            seen.add(current)
            pending += premises
    return None


def identity_in(theorem: Theorem) -> Term | None:
    """The same, for the theorem's last rule alone."""
    if theorem.rule != "signs.weighted_sum" or theorem.inputs[1] != (-1, 1):
        return None
    identity: Theorem = theorem.inputs[2]
    return identity.conclusion if identity.conclusion.op == "eq" and theorem.inputs[3].rule == "signs.sign" else None
