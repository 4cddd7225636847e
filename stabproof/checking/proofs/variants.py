"""A block with some of its terms changed throughout, so that its proof can be tried on a neighbouring statement."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from stabproof.syntax.blocks import Block
from stabproof.terms import substitution
from stabproof.terms.claims import Claim
from stabproof.terms.tree import Term

_CITED = ("block", "statement")  # the fields of a reference that belong to another result


def variant(block: Block, claim: Claim, changes: Mapping[Term, Term]) -> Block:
    def changed(part: Any) -> Any:
        if isinstance(part, Term):
            return substitution.replace(part, changes)
        if type(part) is tuple:
            return tuple(map(changed, part))
        if is_dataclass(part) and not isinstance(part, type):
            own = [each.name for each in fields(part) if each.name not in _CITED]
            return replace(part, **{name: changed(getattr(part, name)) for name in own})
        return part

    return replace(block, claim=claim, proof=changed(block.proof))
