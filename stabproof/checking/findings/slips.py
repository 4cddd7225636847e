"""The likeliest near miss of each relation."""

from __future__ import annotations

from typing import NamedTuple

from stabproof.checking.findings.certainty import NOTE, WARNING, Neighbours, reasons
from stabproof.checking.findings.inspecting import Inspection, Mends, is_comparison
from stabproof.checking.findings.mending import Mend, mends
from stabproof.checking.findings.edits import stretched
from stabproof.checking.findings.recalling import Memory
from stabproof.checking.findings.trials import Order
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.model.paper import Paper, Relation
from stabproof.documents.notation import Notation
from stabproof.terms.sorts import SortError

_MOST_MENDS = 12


class Slip(NamedTuple):
    inspection: Inspection
    mend: Mend
    certainty: float
    neighbour: Relation | None  # the link that the same edit mends
    why: dict[str, float]


class Slips:
    """Of one paper, as printed or after some mends. Use it at the precision of finite models."""

    def __init__(
        self, paper: Paper, notation: Notation, made: Mends | None = None, memory: Memory | None = None
    ) -> None:
        self._memory = memory or Memory(paper)
        self.paper, self._notation, self._made = paper, notation, made
        self._inspections: dict[int, Inspection | None] = {}
        self._slips: dict[int, Slip | None] = {}

    def inspection(self, relation: Relation | None) -> Inspection | None:
        if relation is None or not is_comparison(relation):
            return None
        if relation.index not in self._inspections:
            try:
                self._inspections[relation.index] = Inspection(self._notation, self._memory, relation, self._made)
            except (Unreadable, SortError):
                self._inspections[relation.index] = None
        return self._inspections[relation.index]

    def at(self, relation: Relation) -> Slip | None:
        if relation.index not in self._slips:
            self._slips[relation.index] = None
            self._slips[relation.index] = self._best(relation)
        return self._slips[relation.index]

    def reported(self, relation: Relation) -> Slip | None:
        """A slip in a line that two links share is told once, at the first."""
        slip = self.at(relation)
        if slip and relation.previous and slip.neighbour is relation.previous and not relation.previous.accepted:
            earlier = self.at(relation.previous)
            return None if earlier and earlier.neighbour is relation else slip
        return slip

    def after(self, made: Mends) -> Slips:
        return Slips(self.paper, self._notation, made, self._memory)

    def repair(self, relation: Relation) -> Slip | None:
        """The edit of its last side that makes it an identity again, if the mends have made it fail."""
        if (inspection := self.inspection(relation)) is None:
            return None
        found = [each for each in mends(inspection) if each.edit.site.side and each.edit.kind != "relation"]
        best = max(found, key=lambda each: each.fit == "identity", default=None)
        return best and Slip(inspection, best, 0, None, {})

    def _best(self, relation: Relation) -> Slip | None:
        """A root that ends too soon is told where it was typed, and the next link is then judged without it."""
        if self._made is None:
            if relation.following and (found := self._with_longer_root(relation.following)):
                return found[0]
            if found := self._with_longer_root(relation):
                return found[1]
        return self._near_miss(relation)

    def _with_longer_root(self, relation: Relation) -> tuple[Slip, Slip | None] | None:
        """The slip of the link before, and any that this one has besides."""
        earlier, own = relation.previous, relation.formula
        if earlier is None or earlier.formula is None or own is None or own.op != "rel":
            return None
        for edit in stretched(earlier.formula):
            printed, first = self.inspection(relation), self.inspection(earlier)
            again = self.after({earlier.index: (own.args[0], edit.tree.args[1])})
            if (
                not edit.site.side
                or not (printed and first)
                or printed.explanation
                or not (mended := again.inspection(relation))
            ):
                continue
            slip = again.at(relation)
            trial = mended.explanation or (slip and slip.mend.fit == "identity" and slip.mend.trial)
            if trial and (slip or Order.EQUAL in trial.orders(trial.sides, trial.regimes)):
                return Slip(first, Mend(edit, trial, trial.sides, (), "identity"), WARNING, None, {}), slip
        return None

    def _near_miss(self, relation: Relation) -> Slip | None:
        if relation.role == "assumption" or (inspection := self.inspection(relation)) is None:
            return None
        if not relation.asserted and relation.inline and not inspection.is_self_contained:
            return None
        found = [each for each in mends(inspection) if each.edit.site.side and each.edit.kind != "relation"]
        best = max(found, key=lambda each: each.fit == "identity", default=None)
        return best and Slip(inspection, best, 0, None, {})

    def _best(self, relation: Relation) -> Slip | None:
        # A chain works something out, even where it is only supposed.
        is_claimed = relation.asserted or (
            relation.previous is not None and relation.sign == "=" and relation.role == "statement"
        )
        if not is_claimed or (inspection := self.inspection(relation)) is None:
            return None
        found = [
            self._weighed(inspection, mend)
            for mend in sorted(
                mends(inspection), key=lambda each: -sum(reasons(inspection, each, Neighbours()).values())
            )[:_MOST_MENDS]
        ]
        found = [slip for slip in found if slip.certainty >= NOTE]
        found = [slip for slip in sorted(found, key=_preference) if not self._is_inherited(slip)]
        return found[0]._replace(certainty=max(slip.certainty for slip in found)) if found else None

    def _weighed(self, inspection: Inspection, mend: Mend) -> Slip:
        relation, edit = inspection.relation, mend.edit
        side = edit.site.side
        link = None if edit.kind == "relation" else relation.following if side else relation.previous
        neighbours = Neighbours()
        if (other := self.inspection(link)) and other.tree.args[1 - side] == inspection.tree.args[side]:
            changed = (edit.tree.args[1], other.tree.args[1]) if side else (other.tree.args[0], edit.tree.args[0])
            holds = other.holds(other.tree._replace(args=changed))
            neighbours = Neighbours(holds and not other.explanation, not holds and not side and bool(other.explanation))
        why = reasons(inspection, mend, neighbours)
        return Slip(inspection, mend, sum(why.values()), link if neighbours.mended else None, why)

    def _is_inherited(self, slip: Slip) -> bool:
        """Whether the fault is that of a premise which has a warning of its own."""
        relation = slip.inspection.relation
        sources = [each.source for each in slip.mend.trial.choice.grounds if each.source]
        for index in {index for source in sources for index in source.fact.asserted_by} - {relation.index}:
            earlier = self.at(self.paper.relations[index]) if index < relation.index else None
            if earlier and earlier.certainty >= WARNING and self._mends_too(earlier, relation):
                return True
        return False

    def _mends_too(self, earlier: Slip, relation: Relation) -> bool:
        later = self.after(made_by(earlier)).inspection(relation)
        return bool(later and later.explanation)


def _preference(slip: Slip) -> tuple[float, int, bool]:
    """Between edits that are as likely, the later line is the one that was copied wrongly.

    Nobody writes an inequality between two forms of one quantity, so an edit that leaves it so comes late.
    """
    mend = slip.mend
    is_idle = (
        mend.fit == "identity" and mend.sides.sign != "=" and not mend.trial.choice.premises and not slip.neighbour
    )
    return -round(slip.certainty - 0.3 * is_idle, 3), -mend.edit.site.side, mend.edit.fix is None


def made_by(slip: Slip) -> dict[int, tuple[Node, Node]]:
    relation, edit = slip.inspection.relation, slip.mend.edit
    side = edit.site.side
    change = slip.inspection.tree.args[side], edit.tree.args[side]
    return {link.index: change for link in (relation, slip.neighbour) if link}
