"""When hypotheses stop being firm: at the end of a sentence, paragraph, item or section, and at unread words."""

from __future__ import annotations

from stabproof.documents.formulas.nodes import Node, free_symbols, symbol
from stabproof.documents.model.facts import Unread
from stabproof.documents.model.introducing import change
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.names import families, is_sign
from stabproof.documents.model.scopes import Entry, Mark, Scope
from stabproof.documents.prose.readings import Reading

MOST_DISPLAYS = 12  # that a bound lasts for, outside any environment


def _mentioned(ledger: Ledger, reading: Reading) -> list[Node]:
    """The symbols of a sentence's running text."""
    pieces = (said.piece for said in reading.saids if not said.piece.maths.environment)
    sides = ((side, piece.maths) for piece in pieces for side in piece.clause.sides)
    return list(
        dict.fromkeys(s for side in sides for tree in ledger.formulas.listed(*side) for s in free_symbols(tree))
    )


def _is_plain(entry: Entry) -> bool:
    return is_sign(entry.formula) or bool(entry.word) or (isinstance(entry.says, Unread) and bool(entry.subjects))


def before_sentence(ledger: Ledger, reading: Reading) -> None:
    """Words that are not understood may have ended a case, or taken a hypothesis back."""
    scope, now = ledger.scope, ledger.clock()
    opens_a_case = any(said.mood == "if" for said in reading.saids)
    if reading.turns or opens_a_case:
        scope.lapse(
            (entry for entry in scope.live if entry.hold == "shadow" and not entry.quantifies and entry.says.text), now
        )
    if scope.kind in ("statement", "assumption") or (reading.is_clear and not reading.turns):
        return
    mentioned = _mentioned(ledger, reading)
    live = [entry for entry in scope.live if entry.hold not in ("given", "shadow") and entry.word != "integer"]
    is_ending = reading.widens or reading.turns
    cases = [entry for entry in live if entry.hold == "case" or (is_ending and entry.hold != "bound")]
    lapsed = [entry for entry in cases if not reading.is_understood or entry.hold != "assumed" or not _is_plain(entry)]
    for entry in live if not reading.is_clear else ():
        if any(map(entry.is_about, mentioned)):
            lapsed += [entry] * (reading.limits or not _is_plain(entry))
        elif is_ending and (reading.turns or not mentioned):
            lapsed += [entry] * (not (cases and _is_plain(entry)))
    scope.lapse(lapsed, now)
    if reading.lifts:
        scope.marks[""].append(Mark(now, symbol(""), "change"))
    for each in mentioned if reading.changes or reading.lifts else ():
        change(ledger, each)


def after_sentence(ledger: Ledger, reading: Reading) -> None:
    scope = ledger.scope
    brief = [entry for entry in scope.live if entry.hold == "sentence"]
    if scope.kind != "statement" or reading.has_claim:
        scope.lapse(brief, ledger.clock())
    place = reading.token.place
    if any(entry.origin == "hypothesis" for entry in brief) or reading.limits:
        ledger.add(Entry(Unread(reading.text, place), "firm", "shadow"))
    if not reading.is_clear:
        mentioned = _mentioned(ledger, reading)
        for each in mentioned if reading.changes else ():
            change(ledger, each)
        ledger.add(Entry(Unread(reading.text, place, families(*mentioned)), "guess", "lasting"))
        if reading.supposes and not reading.is_understood:
            ledger.add(Entry(Unread(reading.text, place), "firm", "assumed"))


def end_paragraph(ledger: Ledger) -> None:
    scope, now = ledger.scope, ledger.clock()
    if scope.kind not in ("statement", "assumption"):
        scope.lapse((entry for entry in scope.live if entry.hold == "paragraph" and entry.word != "integer"), now)


def end_item(ledger: Ledger, since: int) -> None:
    """What an item of a list supposed, or a paragraph with a title, ends with it."""
    scope = ledger.scope
    scope.lapse((entry for entry in scope.live if entry.born > since and entry.hold != "given"), ledger.clock())


def age(scope: Scope, before: int, now: int) -> None:
    """Outside any environment, a bound that many displays have gone by is no longer firm."""
    scope.lapse((entry for entry in scope.live if entry.born < before and entry.word != "integer"), now)


def end_section(scope: Scope, since: int, now: int) -> None:
    """Definitions and sorts go on, as `earlier`. Bounds lapse, and what was only claimed is no longer at hand."""
    age(scope, now, now)
    for entry in reversed(scope.entries):
        if entry.born < since:
            break
        entry.aged = (
            min(entry.aged, now) if entry.defines or (entry.origin == "hypothesis" and not entry.word) else entry.aged
        )
        is_passing = entry.hold in ("asserted", "sentence", "paragraph", "case") or (
            isinstance(entry.says, Unread) and not entry.subjects and not entry.source
        )
        if is_passing and entry.word != "integer":
            entry.ended = min(entry.ended, now)
