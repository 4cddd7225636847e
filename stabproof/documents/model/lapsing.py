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
    if reading.turns or any(said.mood == "if" for said in reading.saids):
        scope.lapse((entry for entry in scope.live if entry.hold == "shadow" and not entry.quantifies), now)
    if scope.kind in ("statement", "assumption") or (reading.is_clear and not reading.turns):
        return
    live = [entry for entry in scope.live if entry.hold not in ("given", "shadow") and entry.word != "integer"]
    if reading.is_clear:
        scope.lapse(
            (e for e in live if e.hold in ("case", "paragraph") or (e.hold == "assumed" and not _is_plain(e))), now
        )
        return
    mentioned = _mentioned(ledger, reading)
    has_case = any(entry.hold != "bound" and entry.formula for entry in live)
    scope.lapse((entry for entry in live if _is_in_doubt(entry, reading, mentioned, ledger.last_shown, has_case)), now)
    if reading.lifts:
        scope.marks[""].append(Mark(now, symbol(""), "change"))
    for each in mentioned if reading.changes or reading.lifts else ():
        change(ledger, each)


def _is_in_doubt(entry: Entry, reading: Reading, mentioned: list[Node], last_shown: int, has_case: bool) -> bool:
    """Whether a sentence that is not clear may have taken a hypothesis back.

    A sign or a description is rarely taken back, so that takes a word that could do it. And a turn is from the case at
    hand, if there is one.
    """
    if entry.hold == "case" or (reading.widens and entry.hold != "bound"):
        return True
    if any(map(entry.is_about, mentioned)):
        return reading.limits or reading.turns or not _is_plain(entry)
    if reading.widens and (reading.turns or not mentioned):
        return not (has_case and _is_plain(entry))
    is_talk = not (mentioned or reading.has_formula) or (reading.unread[:1] == reading.units[:1] and not mentioned)
    return is_talk and entry.born < last_shown and not _is_plain(entry)


def after_sentence(ledger: Ledger, reading: Reading) -> None:
    scope, words = ledger.scope, Unread(reading.text, reading.token.place)
    brief = [entry for entry in scope.live if entry.hold == "sentence"]
    if scope.kind != "statement" or reading.has_claim:
        scope.lapse(brief, ledger.clock())
    if any(entry.origin == "hypothesis" for entry in brief) or reading.limits:
        ledger.add(Entry(words, "firm", "shadow"))
    if not reading.is_clear:
        mentioned = _mentioned(ledger, reading)
        for each in mentioned if reading.changes else ():
            change(ledger, each)
        ledger.add(Entry(words._replace(names=families(*mentioned)), "guess", "lasting"))
    puts = any(said.mood in ("let", "choose") and said.piece.clause.relations for said in reading.saids)
    if (reading.supposes or (puts and scope.kind != "statement")) and not reading.is_understood:
        ledger.add(Entry(words, "firm", "assumed"))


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
