"""How sure it is that a near miss is a slip, and no true step that rests on something unread.

A true step is seldom one numeral, sign or exponent away from an identity. It is often one symbol, factor or term away,
since that is how a substitution looks, or a term that is known to vanish. So each kind of edit starts from its own
weight, and gains or loses by what else is seen.
"""

from __future__ import annotations

from typing import NamedTuple

from stabproof.checking.findings.inspecting import Inspection
from stabproof.checking.findings.mending import Mend
from stabproof.checking.findings.sites import value_of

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
    quoted = [side for ground in trial.choice.grounds if ground.tree for side in ground.tree.args]
    if len(set(edit.tree.args)) == 1:
        found["same"] = -0.2
    if not inspection.relation.asserted:
        is_own = "same" not in found and not any(side in quoted for side in edit.tree.args[edit.site.side :][:1])
        found["unclaimed"] = -0.1 if is_own and not trial.imbalance[1] else -0.5
    found[mend.fit] = {"identity": 0, "tight": -0.1, "close": -0.15, "loose": -0.2}[mend.fit]
    if mend.fit != "identity" and trial.imbalance[1]:
        found["unbalanced"] = -0.2
    if trial.sides.sign != "=" and trial.is_rescued:
        is_given = mend.fit == "identity" and bool(trial.choice.premises)
        is_unsaid = any(
            not each.names or not each.names.isdisjoint(inspection.relation.symbols)
            for each in inspection.relation.context.unread
        )
        found["rescued"] = -0.15 if is_given else -0.3
        found["said"] = 0.01 * (not is_unsaid)
    if inspection.explanation:
        found["room"] = -0.1
    if edit.kind == "constant" and (value := value_of(edit.new)) and value.denominator > 2:
        found["awkward"] = -0.04
    if trial.doubts:
        found["doubts"] = -0.01
    if inspection.relation.doubts:
        found["read"] = -0.01
    if trial.choice.grounds:
        found["grounds"] = -0.02
    return found
