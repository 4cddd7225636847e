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
        if current.conclusion == relation and current.rule == "signs.weighted_sum" and current.inputs[1] == (-1, 1):
            identity, signed = premises
            if identity.conclusion.op == "eq" and signed.rule == "signs.sign":
                return identity.conclusion
        if current not in seen:
            seen.add(current)
            pending += premises
    return None
