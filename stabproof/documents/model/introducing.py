"""What "let x", "for all x" and "set x = ..." do to all that was known of x."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from stabproof.documents.formulas.nodes import Node, family_of, number
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.names import INDEX_LETTERS, bounds_of, is_numbered
from stabproof.documents.model.scopes import LOOK_BACK, Entry, Mark
from stabproof.documents.prose.qualities import Quality
from stabproof.documents.prose.readings import Reading, Said
from stabproof.errors import Place


def _known(ledger: Ledger, symbol: Node) -> list[Entry]:
    return [entry for entry in ledger.view().about(symbol) if entry.origin != "implied" and not entry.is_directive]


def _is_still_open(ledger: Ledger, known: Sequence[Entry]) -> bool:
    """Whether the text is still setting the symbol up, as in "Let x > 0. Let x < 1."."""
    return any(e.born > ledger.last_shown and e.scope is ledger.scope and e.hold != "given" for e in known)


def _mark(ledger: Ledger, mark: Mark, place: Place) -> None:
    name = family_of(mark.symbol)
    ledger.scope.marks[name].append(mark)
    ledger.scope.redefined += [mark] * (mark.kind != "first")
    ledger.introduce(name, place, is_new=not is_numbered(mark.symbol))


def introduce(ledger: Ledger, symbol: Node, said: Said, formulas: Collection[Node], place: Place) -> None:
    """Start a symbol afresh, unless the words only say again what is in force."""
    known, is_quantifier = _known(ledger, symbol), said.mood in ("for", "every")
    view = ledger.view()
    stated = {entry.formula for entry in known if entry.formula and view.holds(entry)}
    is_bare = not (formulas or said.qualities or said.gloss)
    only_names_it = is_bare and (symbol.text in INDEX_LETTERS or said.mood == "for" or said.is_recalled)
    is_restated = bool(formulas) and stated == set(formulas) and all(map(view.holds, known))
    if not known and not is_quantifier and said.mood != "where":
        _mark(ledger, Mark(ledger.clock(), symbol, "first"), place)
    elif (
        not known
        or only_names_it
        or is_restated
        or _is_still_open(ledger, known)
        or (said.mood == "where" and not formulas)
    ):
        ledger.introduce(family_of(symbol), place, is_new=not known and not is_numbered(symbol))
    else:
        is_real = (
            [formula.text for formula in formulas] == ["real"]
            or Quality("real") in said.qualities
            or (is_bare and not is_quantifier)
        )
        is_real = is_real or (
            any(f.text == "real" for f in formulas)
            and any(entry.word == "integer" for entry in ledger.view().about(symbol))
        )
        is_real = is_real or any(
            (high == symbol and low.op == "neg") or (low == symbol and high == number(0))
            for f in formulas
            for low, high in bounds_of(f)
        )
        declares = any(formula.op == "is" and formula.text != "real" for formula in formulas) or bool(said.qualities)
        is_new = (
            not is_quantifier
            and not said.gloss
            and (declares or said.mood == "exists")
            and ledger.scope.kind != "proof"
        )
        _mark(ledger, Mark(ledger.clock(), symbol, "new" if is_new else "bound", is_quantifier, is_real), place)


def redefine(ledger: Ledger, symbol: Node, formula: Node, keeps_bounds: bool, since: int, place: Place) -> bool:
    """Make way for a definition. Gives whether the symbol had bounds, so that this is one value among others.

    Definitions made `since` that time are the other cases of this one.
    """
    known = [entry for entry in _known(ledger, symbol) if entry.born < since or entry.scope is not ledger.scope]
    defined = [entry for entry in known if entry.defines and entry.formula]
    same = [entry for entry in defined if entry.formula and entry.formula.args == formula.args]
    rivals = [entry for entry in defined if entry.formula and _clash(entry.formula.args[0], formula.args[0])]
    bounded = [entry for entry in known if entry.formula and not entry.defines and not entry.word]
    if same and ledger.view().holds(same[0]):
        return False
    if rivals:
        _mark(ledger, Mark(ledger.clock(), symbol, "value"), place)
    elif bounded and not keeps_bounds and not _is_still_open(ledger, known) and not symbol.args:
        _mark(ledger, Mark(ledger.clock(), symbol, "bound"), place)
    elif not known:
        is_plain = not symbol.args and formula.args[0].op == "sym"
        ledger.introduce(family_of(symbol), place, is_new=not keeps_bounds and is_plain)
        ledger.symbols([family_of(symbol)], place)[family_of(symbol)].introduced = True
    return bool(bounded) and not symbol.args


def _clash(old: Node, new: Node) -> bool:
    """`w(0)` and `w(t + 1)` can both be defined."""
    numbered = [node.op == "call" and all(arg.op == "num" for arg in node.args[1:]) for node in (old, new)]
    return old == new or not any(numbered)


def follow_case(ledger: Ledger, formulas: Sequence[Node], subjects: Sequence[Node], reading: Reading) -> None:
    """A supposition ends one that it contradicts, and leaves in doubt any earlier one on the same symbol."""
    scope, now = ledger.scope, ledger.clock()
    used = [entry for entry in scope.entries[-2 * LOOK_BACK :] if entry.born < ledger.last_shown and entry.ended > now]
    opposed = [entry for entry in used if entry.formula and any(_opposes(each, entry.formula) for each in formulas)]
    cases = [entry for entry in used if entry.hold in ("sentence", "paragraph", "case", "assumed")]
    ended = [entry for entry in cases if any(entry.says.place == other.says.place for other in opposed)]
    for entry in ended:
        entry.ended = now
    rivals = [] if reading.adds else [entry for entry in cases if any(map(entry.is_about, subjects)) and not entry.word]
    scope.lapse([*rivals, *ended, *(entry for entry in opposed if entry.hold == "bound")], now)


def _opposes(new: Node, old: Node) -> bool:
    if {new.text, old.text} == {"=", "!="}:
        return new.args == old.args
    return any((high, low) in bounds_of(old) for low, high in bounds_of(new))


def change(ledger: Ledger, symbol: Node) -> None:
    """The symbol has taken another meaning or value, in a way that is not understood."""
    ledger.scope.marks[family_of(symbol)].append(Mark(ledger.clock(), symbol, "change"))
