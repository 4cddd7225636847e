"""Near misses: the edits after which a step holds in a trial where it fails as printed.

Many an edit makes an inequality hold, so one counts only if the sides are then equal somewhere that they were not.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

from stabproof.checking.findings import solving, spelling
from stabproof.checking.findings.differences import difference_at, is_same
from stabproof.checking.findings.edits import Edit, edits_of, pairs_dual_norms
from stabproof.checking.findings.inspecting import Inspection
from stabproof.checking.findings.sites import Site, numeral, sites
from stabproof.checking.findings.termwise import (
    events_of,
    is_of_a_coefficient,
    margin_of,
    pairs_of,
    within,
    within_event,
)
from stabproof.checking.findings.trials import (
    DEGENERATE,
    EXTREME,
    GENERIC,
    SLACK,
    SPECIAL,
    USUAL,
    Order,
    Sides,
    Trial,
    kin,
)
from stabproof.documents.formulas.nodes import Node
from stabproof.provers.numerics.finite import Regime
from stabproof.terms.sorts import SortError

_MOST_TRIALS = 3
_MOST_EDITS = 260
_MOST_UNKNOWNS = 70
_CLOSE, _SHARP = 0.1, 0.002
_LARGER = 5
_LEAST_VALUES, _NARROW = 8, 2.5
_CLOSE_KINDS = ("constant", "sign", "exponent", "extent")
_TERMWISE_KINDS = ("constant", "sign", "exponent", "factor")
_TURNED = {"<=": ">=", "<": ">", r"\preceq": r"\succeq", r"\prec": r"\succ"}
_TURNED |= {new: old for old, new in _TURNED.items()}


class Mend(NamedTuple):
    edit: Edit
    trial: Trial
    sides: Sides  # mended, as the trial poses them
    ties: tuple[Regime, ...]  # where the step failed, and its sides are now equal
    # identity: they are equal wherever its premises are met with equality. tight: in some degenerate models.
    # close: they are far nearer somewhere than they were. sharp: their ratio is all but 1 there. loose: none of these.
    fit: Literal["identity", "tight", "sharp", "close", "loose"]
    is_termwise: bool = False  # its sides are one term of each of the step's


def mends(inspection: Inspection, with_symbols: bool = True) -> list[Mend]:
    """Edits of one symbol for another are half the work, and are tried only `with_symbols`."""
    explanation = inspection.explanation
    if inspection.is_settled:
        return []
    trials = [trial for trial in inspection.trials if trial.is_near and (trial.choice.premises or not explanation)]
    trials = sorted(
        filter(partial(_is_promising, inspection), trials),
        key=lambda trial: (sum(trial.imbalance), not trial.choice.drops),
    )
    trials = list(islice((trial for trial in trials if len(trial.failures) > 1), _MOST_TRIALS))
    if not trials:
        return []
    _refill(trials)
    others = list(dict.fromkeys(each.tree for trial in trials for each in trial.choice.grounds[:4] if each.tree))
    found = [mend for trial in trials for mend in _turned(inspection, trial)]
    found += _solved(inspection, trials)
    _refill(trials)
    if all(mend.edit.site.side for mend in found):  # in a long step the work runs out before its left side
        found += [each for mend in found[:1] for x in _mirrored(mend.edit) for each in _tried(inspection, x, trials)]
    for edit in islice(edits_of(inspection.tree, others if with_symbols else None), _MOST_EDITS):
        found += _tried(inspection, edit, trials)
    _refill(trials)
    if balanced := [trial for trial in trials if not trial.imbalance[1]]:
        for edit in islice(solving.doublings(inspection.tree), _MOST_UNKNOWNS):
            found += _tried(inspection, edit, balanced[:2])
        if all(mend.fit in ("loose", "close", "sharp") for mend in found):
            found += _bounded(inspection, balanced[-1])
    _refill(trials)
    return found


def termwise_mends(inspection: Inspection) -> Iterator[Mend]:
    """Those that make one term of its right side just what the premises give for the same term of its left."""
    for pair in pairs_of(inspection.tree) if inspection.relation.asserted and not inspection.explanation else ():
        part = inspection.between(pair[0].node, pair[1].node)
        if part is None or part.explanation or not any(trial.imbalance[1] <= 1 for trial in part.trials):
            continue
        for mend in mends(part, with_symbols=False):
            if mend.fit == "identity" and mend.edit.kind in _TERMWISE_KINDS and is_of_a_coefficient(mend.edit.site):
                yield mend._replace(edit=mend.edit._replace(site=within(mend.edit.site, pair)), is_termwise=True)


def event_mends(inspection: Inspection) -> Iterator[Mend]:
    """A few outcomes seldom tell two events apart, so it is their inequalities that are made the same."""
    events = events_of(inspection.tree) if inspection.relation.asserted else None
    part = inspection.between(*map(margin_of, events)) if events else None
    for mend in mends(part, with_symbols=False) if part else ():
        site = within_event(mend.edit.site, events) if events else None
        if site and mend.fit == "identity" and mend.edit.kind in _TERMWISE_KINDS:
            yield mend._replace(edit=mend.edit._replace(site=site), is_termwise=True)


def given_mends(inspection: Inspection, edits: Iterable[Edit]) -> Iterator[Mend]:
    """For an inequality with the same symbols on both sides. The paper has these edits, so they need not be sharp."""
    trial = next((each for each in inspection.trials if not any(each.imbalance) and not each.choice.premises), None)
    if trial is None or inspection.explanation or trial.sides.sign == "=" or len(trial.failures) < 2:
        return
    for edit in islice(edits, _MOST_TRIALS):
        trial.refill()
        with suppress(SortError):
            if (sides := inspection.read(edit.tree)) and trial.holds(trial.posed(sides), (*trial.regimes, *EXTREME)):
                yield Mend(edit, trial, trial.posed(sides), (), "close")


def _is_promising(inspection: Inspection, trial: Trial) -> bool:
    """Whether an edit that made it hold could be sure enough to tell."""
    if not inspection.relation.asserted:
        return not trial.imbalance[1]
    return trial.sides.sign == "=" or bool(trial.choice.premises) or trial.imbalance[1] <= 1


def _refill(trials: list[Trial]) -> None:
    for trial in trials:
        trial.refill()


def _tried(inspection: Inspection, edit: Edit, trials: list[Trial]) -> Iterator[Mend]:
    if all(trial.work <= 0 for trial in trials) or (sides := inspection.read(edit.tree)) is None:
        return
    for trial in trials:
        with suppress(SortError):
            if (mend := _mend(edit, trial, trial.posed(sides))) and not _only_hides(inspection, mend):
                yield mend


def _only_hides(inspection: Inspection, mend: Mend) -> bool:
    """Whether the edit makes a part count for nothing, as an empty sum or the lesser side of a `max` does."""
    site, new = mend.edit.site, mend.edit.new
    if option := _option_of(site, new):
        site, changed = option[0], Node("mul", (numeral(Fraction(9, 10)), option[1]))
    elif mend.edit.kind == "function":
        changed = new._replace(args=(*new.args[:-1], Node("mul", (numeral(2), new.args[-1]))))
    elif mend.edit.kind == "index" or (mend.edit.kind == "variable" and site.in_index):
        site, new = site.in_term(new)
        changed = Node("mul", (numeral(2), new))
    elif mend.edit.kind == "sign" and site.node.op == "add":  # turning all of `0 - b` gives `b`
        changed = Node("neg", (site.node._replace(args=(*site.node.args, site.node.args[0])),))
    else:
        return False
    sides = inspection.read(site.holding(changed)) if site.above and mend.fit == "identity" else None
    return sides is not None and is_identity(mend.trial, mend.trial.posed(sides))


def _option_of(site: Site, new: Node) -> tuple[Site, Node] | None:
    """The argument of a `max` or a `min` in which an edit lies, and that as edited."""
    while site.above:
        if site.parent.op == "fn" and site.parent.text in ("max", "min"):
            return site, new
        site, new = site.above, site.lifted(new)
    return None


def is_identity(trial: Trial, sides: Sides) -> bool:
    return all(order in (Order.EQUAL, Order.VOID) for order in trial.orders(sides, (*GENERIC, *DEGENERATE)))


def _mend(edit: Edit, trial: Trial, sides: Sides) -> Mend | None:
    used, kept = (each.left.free | each.right.free for each in (trial.sides, sides))
    if any(atom in used and atom not in kept for atom in trial.atoms):
        return None  # it only hides an atom from the premise that sets it
    ties = []
    # Whether premises that are inequalities give an equation or only half of one is a question for `_turned`.
    regimes = (*GENERIC, *DEGENERATE) if sides.sign == "=" else trial.regimes
    for regime in (each for each in trial.failures if each in regimes or sides.sign != "="):
        order = trial.order(sides, regime)
        if order and not sides.allows(order):
            return None
        if order == Order.EQUAL or (order == Order.VOID and edit.kind == "constant" and sides.sign != "="):
            ties.append(regime)
        elif sides.sign == "=" and regime == trial.failures[0]:
            return None
    if len(ties) == 1 and sides.sign != "=" and ties[0] not in GENERIC:
        ties += (each for each in kin(ties[0]) if trial.fails(each) and trial.order(sides, each) == Order.EQUAL)
    is_known = edit.kind == "extent" or pairs_dual_norms(edit)
    may_be_close = sides.sign != "=" and not trial.imbalance[1] and (is_known or edit.kind in _CLOSE_KINDS)
    if (len(ties) < 2 and not may_be_close) or not trial.holds(sides, regimes):
        return None
    if len(ties) > 1 and is_identity(trial, sides):
        # Small integers agree by chance, and these models have larger ones.
        against = sum(not sides.allows(order) for order in trial.orders(sides, EXTREME[:_LARGER]))
        return Mend(edit, trial, sides, tuple(ties), "identity") if against < _LARGER // 2 else None
    if not all(map(sides.allows, trial.orders(sides, EXTREME))):
        return None
    if len(ties) > 1:
        return Mend(edit, trial, sides, tuple(ties), "tight")
    if 2 * sum(1 for _ in trial.orders(sides, EXTREME)) < len(EXTREME) and trial.work > 0:
        return None  # it has held in too few models to tell
    failures = filter(trial.fails, (*trial.failures, *EXTREME))
    close = [
        each
        for each in failures
        if (trial.distance(sides, each) or 0) < _CLOSE * (trial.distance(trial.sides, each) or 0)
    ]
    if not close and is_known:
        return Mend(edit, trial, sides, (), "close")
    is_sharp = any(trial.share(sides, each) < _SHARP for each in close)
    return Mend(edit, trial, sides, tuple(close), "sharp" if is_sharp else "close") if close else None


def _solved(inspection: Inspection, trials: list[Trial]) -> Iterator[Mend]:
    unknowns = [
        (site, is_added, sides)
        for site, is_added, tree in islice(solving.unknowns(inspection.tree), _MOST_UNKNOWNS)
        if (sides := inspection.read(tree))
    ]
    for trial in trials:
        rules = [each.tree for each in trial.choice.grounds[:4] if each.tree]
        found = solving.parts([inspection.tree, *rules])
        nearby = [*inspection.constants, *found[0]], [*solving.squares(inspection.tree, rules), *found[1]]
        tried = set()
        for regime in _solving_regimes(trial):
            factors, terms = (_values(inspection, trial, regime, nodes) for nodes in nearby)
            for site, is_added, sides in unknowns:
                try:
                    value = solving.root(partial(trial.gap, trial.posed(sides), regime), 1 - is_added)
                except SortError:
                    continue
                if value is None:
                    continue
                if is_added:
                    edits = solving.additions(site, value, terms, factors if trial.choice.premises else ())
                else:
                    edits = solving.scalings(site, value, factors)
                for edit in edits:
                    if (tree := edit.tree) not in tried:
                        tried.add(tree)
                        yield from _tried(inspection, edit, [trial])


def _mirrored(edit: Edit) -> Iterator[Edit]:
    """If it makes a term of the right side one of the left, the edit that does the opposite."""
    printed, mended = edit.site.in_term(edit.new)
    for site in sites(edit.site.holding(edit.site.node)) if edit.kind == "constant" else ():
        if not site.side and is_same(site.node, mended) and (found := difference_at(site, printed.node)):
            yield found.edit


def _bounded(inspection: Inspection, trial: Trial) -> Iterator[Mend]:
    """An inequality that never holds, and is off by much the same factor everywhere: the least numeral that will do."""
    if trial.sides.sign == "=" or trial.is_rescued():
        return
    for site, tree in solving.coefficients(inspection.tree):
        if (sides := inspection.read(tree)) is None:
            continue
        trial.refill()
        old = float(site.node.text)
        needed = [
            solving.root(partial(trial.gap, trial.posed(sides), each), old)
            for each in (*GENERIC, *DEGENERATE, *EXTREME)
        ]
        values = [value for value in needed if value is not None]
        if len(values) >= _LEAST_VALUES and 0 < max(values) < _NARROW * min(values):
            edit = solving.rounded(site, max(values, key=lambda value: abs(value - old)))
            if (mended := inspection.read(edit.tree)) and trial.holds(trial.posed(mended)):
                yield Mend(edit, trial, trial.posed(mended), (), "close")
                return


def _solving_regimes(trial: Trial) -> list[Regime]:
    """An equation has one answer in all. An inequality may be tight only in a degenerate one."""
    failures = [regime for regime in trial.failures if regime not in SLACK]
    if trial.sides.sign == "=":
        return failures[:1]
    likeliest = [regime for regime in (*DEGENERATE[1:3], *SPECIAL, DEGENERATE[3]) if regime in failures]
    return list(dict.fromkeys([*failures[:1], *likeliest[:2], *(each for each in likeliest if each.alike == 2)]))


def _values(inspection: Inspection, trial: Trial, regime: Regime, nodes: list[Node]) -> solving.Values:
    found = []
    for node in nodes[:30]:
        with suppress(SortError):
            if (term := inspection.term(node)) is not None and (value := trial.number(term, regime)):
                found.append((node, value))
    return found


def _turned(inspection: Inspection, trial: Trial) -> Iterator[Mend]:
    """An inequality that points the wrong way, or an equation of which the premises give only one half."""
    tree, sides = inspection.tree, trial.sides
    signs = [_TURNED[tree.text]] if tree.text in _TURNED else ["<=", ">="] if trial.choice.premises else []
    for sign in signs:
        turned = sides._replace(sign={"<=": ">=", ">=": "<="}.get(sides.sign, sign))
        if trial.holds(turned) and all(map(turned.allows, trial.orders(turned, EXTREME))):
            ties = tuple(each for each in USUAL if trial.order(turned, each) == Order.EQUAL)
            change = partial(spelling.resigning, inspection.relation.place, sign)
            edit = Edit("relation", Site(tree), tree._replace(text=sign), change)
            is_exact = bool(ties) and all(regime in SLACK for regime in trial.failures)
            if is_exact or sides.sign != "=":
                yield Mend(edit, trial, turned, ties, "identity" if is_exact else "tight" if ties else "loose")
