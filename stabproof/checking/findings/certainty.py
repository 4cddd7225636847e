"""How sure it is that a near miss is a slip, and no true step that rests on something unread.

A true step is seldom one numeral, sign or exponent away from an identity. It is often one symbol, factor or term away,
since that is how a substitution looks, or a term that is known to vanish. So each kind of edit starts from its own
weight, and gains or loses by what else is seen.
"""

from __future__ import annotations

from typing import NamedTuple

from stabproof.checking.findings.inspecting import Inspection
from stabproof.checking.findings.mending import Mend
from stabproof.checking.findings.trials import EXTREME, Order

WARNING, NOTE = 0.6, 0.3  # the least certainty of each
_KINDS = {
    "constant": 0.9,
    "sign": 0.88,
    "exponent": 0.85,
    "extent": 0.85,
    "index": 0.8,
    "extremum": 0.7,
    "factor": 0.7,
    "relation": 0.7,
    "variable": 0.55,
    "term": 0.5,
}


class Neighbours(NamedTuple):
    """What the edit does to the other link of the chain that has the edited side."""

    mended: bool = False
    spoilt: bool = False


def reasons(inspection: Inspection, mend: Mend, neighbours: Neighbours) -> dict[str, float]:
    trial, edit = mend.trial, mend.edit
    found = {edit.kind: _KINDS[edit.kind]}
    if neighbours.mended:
        found["both"] = 0.4
    if neighbours.spoilt:
        found["spoilt"] = -0.1
    if len(set(edit.tree.args)) == 1:
        found["same"] = -0.2
    if not mend.is_identity:
        found["sharp"] = -0.25
    if trial.sides.sign != "=" and any(
        order != Order.EQUAL and trial.sides.allows(order)
        for order in trial.orders(trial.sides, (*trial.regimes[:6], *EXTREME))
    ):
        found["rescued"] = -0.35
    if trial.doubts:
        found["doubts"] = -0.01
    if inspection.relation.doubts:
        found["read"] = -0.01
    if trial.choice.grounds:
        found["grounds"] = -0.02
    return found
