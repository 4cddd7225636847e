"""The likeliest near miss of each relation."""

from __future__ import annotations

from functools import cached_property
from itertools import islice
from typing import NamedTuple

from stabproof.checking.findings.averages import misaveraged
from stabproof.checking.findings.certainty import NOTE, WARNING, Neighbours, signs, weight
from stabproof.checking.findings.differences import size
from stabproof.checking.findings.edits import Edit, stretched
from stabproof.checking.findings.evaluations import converging
from stabproof.checking.findings.inspecting import Inspection, Mends, is_comparison
from stabproof.checking.findings.mending import Mend, event_mends, given_mends, mends, termwise_mends
from stabproof.checking.findings.recalling import Memory
from stabproof.checking.findings.repeats import lost_minuses
from stabproof.checking.findings.sites import Site
from stabproof.checking.findings.twins import as_carried_on, has_a_like_term
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, free_symbols
from stabproof.documents.model.paper import Paper, Relation
from stabproof.documents.notation import Notation
from stabproof.terms.sorts import SortError

_FEW_SYMBOLS = 5
_SOON = 2  # relations
_MOST_MENDS = 10  # that are tried on the link beside


class Slip(NamedTuple):
    inspection: Inspection
    mend: Mend
    certainty: float = WARNING
    neighbour: Relation | None = None  # the link that the same edit mends
    signs: tuple[str, ...] = ()  # that gave its certainty
    first: tuple[Site, Node] | None = None  # a plain misprint in the same step, which was mended before it was found

    @property
    def made(self) -> dict[int, tuple[Node, Node]]:
        """Its edit, as later steps are to see it."""
        edit, side = self.mend.edit, self.mend.edit.site.side
        change = self.inspection.tree.args[side], edit.tree.args[side]
        return {link.index: change for link in (self.inspection.relation, self.neighbour) if link}


class Slips:
    """Of one paper, as printed or after some mends. Use it at the precision of finite models.

    With no `notation` every step is read as a sketch, beside its `full` reading.
    """

    def __init__(
        self,
        paper: Paper,
        notation: Notation | None,
        made: Mends | None = None,
        memory: Memory | None = None,
        full: Slips | None = None,
    ) -> None:
        self._full = full
        self.paper, self._notation, self._made, self.memory = paper, notation, made, memory or Memory(paper)
        self._inspections: dict[int, Inspection | None] = {}
        self._slips: dict[int, Slip | None] = {}

    def after(self, made: Mends) -> Slips:
        return Slips(self.paper, self._notation, dict(made), self.memory, self._full)

    @cached_property
    def sketched(self) -> Slips:
        return Slips(self.paper, None, self._made, self.memory, self) if self._notation else self

    def inspection(self, relation: Relation | None) -> Inspection | None:
        if relation is None or not is_comparison(relation):
            return None
        if relation.index not in self._inspections:
            full = self._full.inspection(relation) if self._full else None
            try:
                self._inspections[relation.index] = Inspection(self._notation, self.memory, relation, self._made, full)
            except (Unreadable, SortError):
                self._inspections[relation.index] = None
        return self._inspections[relation.index]

    def next_lines(self, relation: Relation) -> list[Relation]:
        return self.paper.relations[relation.index + 1 : relation.index + 1 + _SOON]

    def at(self, relation: Relation) -> Slip | None:
        """A root that ends too soon is told where it was typed, and the next link is then judged without it."""
        if relation.index not in self._slips:
            if relation.following and (found := self._with_longer_root(relation.following)):
                self._slips[relation.index] = found[0]
            elif found := self._with_longer_root(relation):
                self._slips[relation.index] = found[1]
            else:
                slip = self._in_either_reading(relation)
                self._slips[relation.index] = self._behind_a_misprint(relation, slip) or slip
        return self._slips[relation.index]

    def reported(self, relation: Relation) -> Slip | None:
        """A slip in a line that two links share is told once, at the first."""
        slip = self.at(relation)
        if not slip or slip.mend.edit.site.side or not relation.previous or relation.previous.accepted:
            return slip
        earlier = self.at(relation.previous)
        if earlier is None or earlier.certainty < min(slip.certainty, WARNING):
            return slip
        is_same = earlier.mend.edit.tree.args[1] == slip.mend.edit.tree.args[0] != slip.inspection.tree.args[0]
        return None if is_same or (earlier.neighbour is relation and slip.neighbour) else slip

    def repair(self, relation: Relation) -> Slip | None:
        """The edit of its last side that makes it hold again, if the mends have made it fail."""
        if (inspection := self.inspection(relation)) is None:
            return None
        found = [each for each in mends(inspection) if each.edit.site.side and each.edit.kind != "relation"]
        best = max(found, key=lambda each: weight(signs(inspection, each, Neighbours())), default=None)
        return best and Slip(inspection, best)

    def _with_longer_root(self, relation: Relation) -> tuple[Slip, Slip | None] | None:
        """The slip of the link before, and any that this one has besides."""
        earlier = relation.previous
        if self._made is not None or earlier is None or earlier.formula is None:
            return None
        for edit in (each for each in stretched(earlier.formula) if each.site.side):
            printed, first = self.inspection(relation), self.inspection(earlier)
            if not printed or not first or printed.explanation or first.explanation:
                return None
            again = self.after({earlier.index: (printed.tree.args[0], edit.tree.args[1])})
            mended, slip = again.inspection(relation), again.at(relation)
            trial = slip.mend.trial if slip and slip.mend.fit == "identity" else mended and mended.explanation
            if trial and (slip or trial.fits(trial.sides)):
                return Slip(first, Mend(edit, trial, trial.sides, (), "identity")), slip
        return None

    def _behind_a_misprint(self, relation: Relation, slip: Slip | None) -> Slip | None:
        """A wrong constant in a step that has lost a minus too, or that never holds and has a root that ends early."""
        tree, is_sure = relation.formula, slip is not None and slip.certainty >= WARNING
        if self._made is not None or tree is None or not is_comparison(relation):
            return None
        misprints = [] if is_sure else list(lost_minuses(tree))
        if slip and is_sure and slip.mend.fit == "loose":
            misprints = [(edit.site, edit.new) for edit in stretched(tree)]
        for site, new in misprints[:1]:
            change = tree.args[site.side], site.holding(new).args[site.side]
            second = self.after({relation.index: change})._near_miss(relation)
            if second and second.mend.edit.kind == "constant" and second.certainty >= (NOTE if is_sure else WARNING):
                return second._replace(certainty=max(second.certainty, WARNING), first=(site, new))
        return None

    def _in_either_reading(self, relation: Relation) -> Slip | None:
        slip, inspection = self._near_miss(relation), self.inspection(relation)
        if self.sketched is self or (inspection and inspection.needs_no_sketch):
            return slip
        if slip and slip.certainty >= WARNING:
            if slip.mend.fit == "close" and misaveraged(relation):
                return None  # its writing tells the very constant
            return None if self._lacks_premises(slip) else slip
        other = self.sketched._near_miss(relation)
        return other if other and other.certainty > (slip.certainty if slip else 0) else slip

    def _lacks_premises(self, slip: Slip) -> bool:
        """Whether a sketch makes an identity of it as printed, with its premises and others that the text names."""
        own = {each.ground.source for each in slip.mend.trial.choice.premises}
        sketch = self.sketched.inspection(slip.inspection.relation) if own else None
        if not (sketch and sketch.explanation and sketch.is_settled):
            return False
        more = {each.ground.source for each in sketch.explanation.choice.premises}
        return own < more and all(each and each.named for each in more - own)

    def _near_miss(self, relation: Relation) -> Slip | None:
        if relation.role == "assumption" or (inspection := self.inspection(relation)) is None:
            return None
        if not relation.asserted and not inspection.is_self_contained and (relation.inline or relation.sign != "="):
            return None
        links = filter(None, map(self.inspection, (relation.previous, relation.following)))
        is_short = len(inspection.sides.left.free | inspection.sides.right.free) <= _FEW_SYMBOLS
        of_events = list(event_mends(inspection))
        if inspection.is_settled and not of_events:
            return None
        if not inspection.is_sketch and (mend := converging(inspection)):
            return Slip(inspection, mend)
        with_symbols = not inspection.is_sketch and (
            is_short or bool(inspection.strays) or any(not link.is_settled for link in links)
        )
        found_mends = of_events or mends(inspection, with_symbols) or list(termwise_mends(inspection))
        likeliest = sorted(found_mends, key=lambda each: -weight(signs(inspection, each, Neighbours())))
        found = [self._weighed(inspection, mend) for mend in likeliest[:_MOST_MENDS]]
        found = [slip for slip in sorted(found, key=_preference) if slip.certainty >= NOTE]
        if relation.asserted and not inspection.is_sketch and all(slip.certainty < WARNING for slip in found):
            carried = as_carried_on(self.memory.concordance, relation, self.next_lines(relation))
            found = [Slip(inspection, mend) for mend in islice(given_mends(inspection, carried), 1)] or found
        if not found or self._is_inherited(found[0]):
            return None
        return found[0]._replace(certainty=max(slip.certainty for slip in found))

    def _weighed(self, inspection: Inspection, mend: Mend) -> Slip:
        relation, edit = inspection.relation, mend.edit
        side = edit.site.side
        link = None if edit.kind == "relation" else relation.following if side else relation.previous
        neighbours = Neighbours()
        if (other := self.inspection(link)) and other.tree.args[1 - side] == inspection.tree.args[side]:
            changed = (edit.tree.args[1], other.tree.args[1]) if side else (other.tree.args[0], edit.tree.args[0])
            holds = other.holds(other.tree._replace(args=changed))
            neighbours = Neighbours(holds and not other.explanation, not holds and not side and bool(other.explanation))
        seen = signs(inspection, mend, neighbours)
        return Slip(inspection, mend, weight(seen), link if neighbours.mended else None, seen)

    def _is_inherited(self, slip: Slip) -> bool:
        """Whether the fault is that of an earlier step that it rests on, which has a warning of its own."""
        relation = slip.inspection.relation
        sources = slip.mend.trial.choice.sources
        indices = sorted({index for source in sources for index in source.fact.asserted_by if index < relation.index})
        for index in indices[-_MOST_MENDS // 2 :] if self._made is None else ():
            earlier = self.at(self.paper.relations[index])
            if earlier and earlier.certainty >= WARNING:
                later = self.after(earlier.made).inspection(relation)
                if later and later.explanation:
                    return True
        return False


def _preference(slip: Slip) -> tuple[float, int, bool]:
    """Between edits that are as likely, the later line is the one that was copied wrongly.

    Nobody writes an inequality between two forms of one quantity, so an edit that leaves it so comes late.
    """
    mend = slip.mend
    is_idle = mend.fit == "identity" and mend.sides.sign != "=" and not (mend.trial.choice.premises or slip.neighbour)
    lean = 0.04 * _familiarity(slip) - 0.3 * is_idle - 0.1 * ("spoils the link before" in slip.signs)
    lean += 0.08 * _is_as_before(slip) - 0.1 * _would_cancel(mend.edit)
    return -round(slip.certainty + lean, 3), -mend.edit.site.side, mend.edit.fix is None


def _is_as_before(slip: Slip) -> bool:
    """Whether it gives its left side a numeral that the line before has too."""
    edit, before = slip.mend.edit, slip.inspection.relation.previous
    if edit.kind != "constant" or edit.site.side or not (before and before.formula):
        return False
    site, new = edit.site.in_term(edit.new)
    return has_a_like_term(new, [before.formula]) and not has_a_like_term(site.node, [before.formula])


def _would_cancel(edit: Edit) -> bool:
    """Whether it brings a factor into a bracket that is divided by the same, which nobody would have written."""
    site = edit.site
    while edit.kind == "factor" and size(edit.new) > size(edit.site.node) and site.above:
        site = site.above
        if any(x.op == "div" and x.args[1] == edit.moved for x in site.node.args if site.node.op == "mul"):
            return True
    return False


def _familiarity(slip: Slip) -> int:
    """1 if the edited term stands in an earlier step and the printed one doesn't, and -1 if it is the other way."""
    site, new = slip.mend.edit.site.in_term(slip.mend.edit.new)
    first, places = slip.inspection.relation.display.relations[0], slip.inspection.memory.concordance.places
    before, after = (any(x.role == "step" and x.index < first.index for x in places(each)) for each in (site.node, new))
    return after - before if len(set(free_symbols(new))) > 1 else 0
