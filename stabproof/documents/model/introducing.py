"""What "let x", "for all x" and "set x = ..." do to all that was known of x."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import product
from typing import Literal

from stabproof.documents.formulas.nodes import Node, family_of, number
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.names import (
    INDEX_LETTERS,
    abbreviates,
    bounds_of,
    families,
    is_numbered,
    is_shift,
    is_sign,
)
from stabproof.documents.model.occasions import Occasion
from stabproof.documents.model.scopes import LOOK_BACK, Entry, Mark
from stabproof.documents.prose.qualities import Quality
from stabproof.documents.prose.readings import Reading


def _known(ledger: Ledger, symbol: Node) -> list[Entry]:
    return [entry for entry in ledger.view().about(symbol) if entry.origin != "implied" and not entry.is_directive]


def _is_still_open(ledger: Ledger, known: Sequence[Entry]) -> bool:
    """Whether the text is still setting the symbol up, as in "Let x > 0. Let x < 1."."""
    return any(
        e.born > ledger.last_shown and e.scope is ledger.scope and e.hold != "given"
        for e in known
        if e not in ledger.scope.exported[-LOOK_BACK:]
    )


def _mark(at: Occasion, symbol: Node, kind: Literal["new", "bound", "value", "first"], widens: bool = False) -> None:
    ledger, name = at.ledger, family_of(symbol)
    is_passing = at.standing == "guess" and not at.reading.changes
    is_of_a_system = kind == "value" and any(map(is_shift, symbol.args))  # what its sentence says is of the new rule
    time = max([at.since, *(each.time for each in ledger.scope.marks[name][-1:])]) if is_of_a_system else ledger.clock()
    mark = Mark(time, symbol, kind, at.said.mood in ("for", "every"), widens, is_passing)
    ledger.scope.marks[name].append(mark)
    ledger.scope.redefined += [mark] * (kind != "first")
    ledger.introduce(name, at.place, is_new=not is_numbered(symbol))


def introduce(at: Occasion, symbol: Node, formulas: Collection[Node]) -> None:
    """Start a symbol afresh, unless the words only say again what is in force."""
    ledger, said = at.ledger, at.said
    known, is_quantifier = _known(ledger, symbol), said.mood in ("for", "every")
    if not known and not is_quantifier and said.mood != "where":
        _mark(at, symbol, "first")
    elif not known or _says_no_more(at, symbol, known, formulas):
        ledger.introduce(family_of(symbol), at.place, is_new=not known and not is_numbered(symbol))
    else:
        declares = any(formula.op == "is" and formula.text != "real" for formula in formulas) or bool(said.qualities)
        is_new = (declares or said.mood == "exists") and not (is_quantifier or said.gloss or at.standing == "guess")
        _mark(at, symbol, "new" if is_new and ledger.scope.kind != "proof" else "bound", _widens(at, symbol, formulas))


def _says_no_more(at: Occasion, symbol: Node, known: Sequence[Entry], formulas: Collection[Node]) -> bool:
    said, view = at.said, at.ledger.view()
    if said.mood == "exists" and any(entry.is_witness for entry in known):
        return False
    if not (formulas or said.qualities or said.gloss):
        if symbol.text in INDEX_LETTERS or said.mood in ("for", "define") or said.is_recalled:
            return True
    if said.mood == "where" and (all(each.op != "rel" for each in formulas) or any(entry.defines for entry in known)):
        return True
    held = {entry.formula for entry in known if entry.formula and view.holds(entry)}
    is_open = _is_still_open(at.ledger, known) and not (at.reading.is_anew and all(e.born < at.since for e in known))
    return is_open or (bool(formulas) and held == set(formulas) and all(map(view.holds, known)))


def _widens(at: Occasion, symbol: Node, formulas: Collection[Node]) -> bool:
    """Whether it may now take values that an integer, or a step size, doesn't."""
    said = at.said
    if Quality("real") in said.qualities or not (formulas or said.qualities or said.gloss or said.mood != "let"):
        return True
    if any(formula.text == "real" for formula in formulas):
        return len(formulas) == 1 or any(entry.word == "integer" for entry in at.ledger.view().about(symbol))
    bounds = (sides for formula in formulas for sides in bounds_of(formula))
    return any((high == symbol and low.op == "neg") or (low, high) == (symbol, number(0)) for low, high in bounds)


def redefine(at: Occasion, symbol: Node, formula: Node) -> bool:
    """Make way for a definition. Gives whether the symbol had bounds, so that this is one value among others.

    The definitions of one sentence are cases of one another.
    """
    ledger, keeps_bounds, view = at.ledger, at.said.mood not in ("let", "define"), at.ledger.view()
    known = [entry for entry in _known(ledger, symbol) if entry.born < at.since or entry.scope is not ledger.scope]
    defined = [(entry, entry.formula) for entry in known if entry.defines and entry.formula]
    bounded = [entry for entry in known if entry.formula and not entry.defines and not entry.word]
    defined = [(entry, old) for entry, old in defined if not (abbreviates(formula) and old.args[0].op == "call")]
    if any(old.args == formula.args and view.holds(entry) for entry, old in defined):
        return False
    if any(_clash(old.args[0], formula.args[0]) for _, old in defined):
        _mark(at, symbol, "value")
    elif bounded and not keeps_bounds and not _is_still_open(ledger, known) and not symbol.args:
        _mark(at, symbol, "bound")
    elif not known:
        ledger.introduce(
            family_of(symbol), at.place, is_new=not keeps_bounds and formula.args[0] == symbol and not symbol.args
        )
        ledger.symbols([family_of(symbol)], at.place)[family_of(symbol)].introduced = True
    return not symbol.args and any(map(view.holds, bounded)) and (keeps_bounds or _is_still_open(ledger, known))


def _clash(old: Node, new: Node) -> bool:
    """`w(0)` and `w(t + 1)` can both be defined."""
    numbered = [node.op == "call" and all(arg.op == "num" for arg in node.args[1:]) for node in (old, new)]
    return old == new or not any(numbered)


def follow_case(ledger: Ledger, formulas: Sequence[Node], subjects: Sequence[Node], reading: Reading) -> None:
    """A supposition ends one that it contradicts, and leaves in doubt any earlier one on the same symbol."""
    scope, now = ledger.scope, ledger.clock()
    used = [entry for entry in scope.entries[-2 * LOOK_BACK :] if entry.born < ledger.last_shown and entry.ended > now]
    opposed = [entry for entry in used if entry.formula and any(opposes(each, entry.formula) for each in formulas)]
    cases = [entry for entry in used if entry.hold in ("sentence", "paragraph", "case", "assumed")]
    ended = [entry for entry in cases if any(entry.says.place == other.says.place for other in opposed)]
    for entry in ended:
        entry.ended = now
    rivals = [] if reading.adds else [entry for entry in cases if any(map(entry.is_about, subjects)) and not entry.word]
    if reading.turns and not reading.adds:  # "now assume x >= 0" may take the place of "let x >= 2"
        rivals += [e for e in used if _is_a_bound(e) and e.formula and any(_replaces(f, e.formula) for f in formulas)]
    scope.lapse(
        [
            *rivals,
            *ended,
            *(entry for entry in opposed if _is_a_bound(entry)),
        ],
        now,
    )


def _is_a_bound(entry: Entry) -> bool:
    """Of a "let", or of a whole section."""
    return entry.hold == "bound" or (entry.hold == "given" and not entry.scope.parent)


def _replaces(new: Node, old: Node) -> bool:
    """Whether both bound one symbol on the same side. A sign is not given up for a bound in other symbols."""
    for (low, high), (old_low, old_high) in product(bounds_of(new), bounds_of(old)):
        if (low == old_low and low.op == "sym") or (high == old_high and high.op == "sym"):
            return new != old and (not is_sign(old) or not families(low))
    return False


def opposes(new: Node, old: Node) -> bool:
    if {new.text, old.text} == {"=", "!="}:
        return new.args == old.args
    return any((high, low) in bounds_of(old) for low, high in bounds_of(new))


def change(ledger: Ledger, symbol: Node, is_passing: bool = False) -> None:
    """The symbol has taken another meaning or value, in a way that is not understood."""
    ledger.scope.marks[family_of(symbol)].append(Mark(ledger.clock(), symbol, "change", is_passing=is_passing))
