"""When hypotheses stop being firm: at the end of a sentence, paragraph, item or section, and at unread words."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise, takewhile

from stabproof.documents.formulas.nodes import Node, free_symbols, stem_of, symbol
from stabproof.documents.model.facts import Fact, Unread
from stabproof.documents.model.introducing import change
from stabproof.documents.model.ledger import Ledger
from stabproof.documents.model.names import (
    INDEX_LETTERS,
    POINT_LETTERS,
    bounds_of,
    families,
    head_of,
    is_equation,
    is_name,
    is_shift,
    is_sign,
)
from stabproof.documents.model.scopes import LOOK_BACK, Entry, Mark
from stabproof.documents.prose.readings import Reading, may_constrain

_VARIABLES = POINT_LETTERS | INDEX_LETTERS | {"a", "b"}
MOST_DISPLAYS = 12  # that a bound lasts for, outside any environment


def _mentioned(ledger: Ledger, reading: Reading) -> list[Node]:
    """The symbols of a sentence's running text."""
    pieces = (said.piece for said in reading.saids if not said.piece.maths.environment)
    sides = ((side, piece.maths) for piece in pieces for side in piece.clause.sides)
    return list(
        dict.fromkeys(s for side in sides for tree in ledger.formulas.listed(*side) for s in free_symbols(tree))
    )


def _is_a_rule(entry: Entry) -> bool:
    """As that for `x_{t+1}` is, if no algorithm's box holds it."""
    return entry.defines and not entry.source and any(is_shift(index) for each in entry.subjects for index in each.args)


def _is_plain(entry: Entry) -> bool:
    return is_sign(entry.formula) or bool(entry.word) or (isinstance(entry.says, Unread) and bool(entry.subjects))


def before_sentence(ledger: Ledger, reading: Reading) -> None:
    """Words that are not understood may have ended a case, or taken a hypothesis back."""
    scope, now = ledger.scope, ledger.clock()
    if reading.is_aside:
        return
    if scope.kind not in ("statement", "assumption", "algorithm"):
        _end_earlier_case(ledger, reading)
    scope.turns += [now] * (reading.turns or reading.widens)
    shadows = [entry for entry in scope.live if entry.hold == "shadow" and entry.says.text and not entry.is_a_case]
    has_if = any(said.mood == "if" for said in reading.saids)
    scope.lapse((entry for entry in shadows if reading.turns or (has_if and entry.premises)), now)
    if scope.kind not in ("statement", "assumption", "algorithm"):
        _follow_worded_case(ledger, reading)
    if reading.alters_a_rule and scope is ledger.document:
        for entry in (entry for entry in scope.entries[-4 * LOOK_BACK :] if _is_a_rule(entry)):
            entry.lapsed = min(entry.lapsed, now)
    if reading.moves_on and scope.kind != "statement":  # a point without an index may be another by then
        moved = (e for e in scope.live if e.formula and not e.word and not POINT_LETTERS.isdisjoint(e.names))
        scope.lapse((entry for entry in moved if entry.hold != "given"), now)
    scope.stands_alone |= scope.kind == "statement" and (reading.lifts or reading.assumes_only)
    if scope.kind in ("statement", "assumption") or (reading.is_clear and not reading.turns):
        return
    if scope is ledger.document and reading.limits and not reading.is_mild:
        named = _mentioned(ledger, reading)
        scope.lapse((e for e in scope.live if e.hold == "given" and reading.starts_anew), now)
        scope.lapse(
            (e for e in scope.live if e.hold == "given" and reading.widens and any(map(e.is_about, named))), now
        )
    live = [entry for entry in scope.live if entry.hold not in ("given", "shadow") and entry.word != "integer"]
    if reading.turns:
        scope.lapse(
            (e for e in live if e.hold in ("case", "paragraph") or (e.hold == "assumed" and not _is_plain(e))), now
        )
    if reading.is_clear:
        return
    mentioned = _mentioned(ledger, reading)
    has_case = any(entry.hold != "bound" and entry.formula for entry in live)
    scope.lapse((entry for entry in live if _is_in_doubt(entry, reading, mentioned, ledger.last_shown, has_case)), now)
    if reading.lifts:
        lift(ledger, is_passing=not reading.is_for_good)
    _change(ledger, reading)


def lift(ledger: Ledger, is_passing: bool) -> None:
    """Some assumption is given up, so that any of them is a guess."""
    ledger.scope.marks[""].append(Mark(ledger.clock(), symbol(""), "change", is_passing=is_passing))


def _follow_worded_case(ledger: Ledger, reading: Reading) -> None:
    """What is said in a case that is only words is a guess once another case has begun."""
    scope = ledger.scope
    earlier = [entry for entry in scope.live if entry.hold == "shadow" and entry.is_a_case]
    if reading.opens_a_case or (reading.turns and (reading.limits or reading.supposes)) or reading.is_parallel:
        scope.lapse(earlier, ledger.clock())
    if reading.opens_a_case and (scope is not ledger.document or reading.item):  # or it is only talk
        words = Unread(reading.text, reading.token.place)
        ledger.add(Entry(words, "firm", "shadow", is_a_case=True, is_rivalled=bool(earlier)))


def _end_earlier_case(ledger: Ledger, reading: Reading) -> None:
    """At the next item of a list that is set by hand, and at a supposition that stands beside one that was used."""
    scope = ledger.scope
    if reading.item and (scope.kind != "document" or not reading.turns):  # a title there may head anything
        if scope.item and reading.item not in ("a", "i", "1", "first"):
            end_item(ledger, scope.item)
        scope.item = ledger.clock()
    used = [entry for entry in scope.live if entry.hold in ("assumed", "case") and entry.born < ledger.last_shown]
    if reading.is_parallel:
        scope.lapse(used, ledger.clock())
    elif reading.supposes and not reading.adds and scope.kind == "proof" and scope.turns:
        scope.lapse((entry for entry in used if entry.born > scope.turns[0]), ledger.clock())


def _change(ledger: Ledger, reading: Reading) -> None:
    listed = (
        tree
        for piece in reading.changed
        for side in piece.clause.sides
        for tree in ledger.formulas.listed(side, piece.maths)
    )
    for each in dict.fromkeys(head_of(tree) for tree in listed if is_name(tree)):
        change(ledger, each, is_passing=not reading.is_for_good)


def _is_in_doubt(entry: Entry, reading: Reading, mentioned: list[Node], last_shown: int, has_case: bool) -> bool:
    """Whether a sentence that is not clear may have taken a hypothesis back.

    A sign or a description is rarely taken back, so that takes a word that could do it. And a turn is from the case at
    hand, if there is one.
    """
    if entry.hold == "case" or (reading.widens and entry.hold != "bound"):
        return True
    if any(map(entry.is_about, mentioned)):
        return reading.limits or reading.turns or not (_is_plain(entry) or reading.has_formula)
    if reading.widens and (reading.turns or not mentioned):
        return not (has_case and _is_plain(entry))
    is_talk = not (mentioned or reading.has_formula) or (reading.unread[:1] == reading.units[:1] and not mentioned)
    return is_talk and entry.born < last_shown and not _is_plain(entry)


def after_sentence(ledger: Ledger, reading: Reading) -> None:
    scope, words = ledger.scope, Unread(reading.text, reading.token.place)
    brief = [entry for entry in scope.live if entry.hold == "sentence"]
    if scope.kind != "statement" or reading.has_claim:
        scope.lapse(brief, ledger.clock())
    supposed = tuple(entry for entry in brief if entry.origin == "hypothesis")
    if supposed or (reading.limits and not (reading.is_aside or reading.is_mild)):
        ledger.add(Entry(words, "firm", "shadow", premises=supposed))
    if not reading.is_clear:
        _change(ledger, reading)
        concludes = scope.kind == "statement" and reading.has_claim
        is_idle = scope.kind != "assumption" and not reading.supposes and (concludes or not _may_constrain(reading))
        unread = words._replace(names=families(*_mentioned(ledger, reading)))
        ledger.add(Entry(unread, "guess", "lasting", is_idle=is_idle))
    puts = any(
        said.mood in ("let", "choose") and said.trust != "sure" and said.piece.clause.relations
        for said in reading.saids
    )
    lets = reading.limits and any(said.mood in ("let", "choose") and said.trust != "sure" for said in reading.saids)
    is_unsure = reading.supposes and reading.narrated_at < max((said.at for said in reading.saids), default=0)
    is_unsure = is_unsure or (scope.kind == "statement" and reading.sets_the_scene and not _introduces(reading))
    if is_unsure or ((reading.supposes or (lets if scope.kind == "statement" else puts)) and reading.unread):
        is_plain = not any(maths.environment for maths in reading.formulas) and not reading.limits
        ledger.add(Entry(words, "firm", "assumed", depends=families(*_mentioned(ledger, reading) * is_plain)))


def _introduces(reading: Reading) -> bool:
    """What a "let" leaves unread is said of its symbols, and is kept with them."""
    return any(said.mood == "let" for said in reading.saids)


def _may_constrain(reading: Reading) -> bool:
    """In "the bias is no larger than the error:", the display that follows says what the comparison does."""
    units = reading.units
    if [unit.text for unit in units[-2:]] == [":", "D"]:
        units = [unit for unit, after in pairwise(units) if after.text != "than"]
    return may_constrain(units)


def end_paragraph(ledger: Ledger) -> None:
    scope, now = ledger.scope, ledger.clock()
    if scope.kind not in ("statement", "assumption"):
        ending = (e for e in scope.live if e.hold == "paragraph" or (e.quantifies and not e.is_parameter))
        scope.lapse((entry for entry in ending if entry.word != "integer"), now)
        scope.live = [e for e in scope.live if e.hold != "shadow" or e.quantifies or e.is_a_case]


def end_item(ledger: Ledger, since: int) -> None:
    """What an item of a list supposed, or a paragraph with a title, ends with it."""
    scope = ledger.scope
    scope.lapse((entry for entry in scope.live if entry.born > since and entry.hold != "given"), ledger.clock())
    scope.item = 0


def age(ledger: Ledger, before: int) -> None:
    """Outside any environment, a bound that many displays have gone by is no longer firm.

    The range that a parameter was given where it was described is still what every reader takes it to have.
    """
    scope, view = ledger.document, ledger.view()
    old = [entry for entry in scope.live if entry.born < before and entry.word != "integer"]
    old = [entry for entry in old if entry.hold != "given" and (entry.hold != "shadow" or not entry.is_a_case)]
    kept = [entry for entry in old if is_a_range(entry) and view.holds(entry)]
    scope.lapse(old, ledger.clock())
    for entry in kept:
        if isinstance(entry.says, Fact):
            ledger.add(Entry(replace(entry.says, origin="implied"), "standard", "lasting", entry.subjects))


def is_a_range(entry: Entry) -> bool:
    sides = [side for pair in (bounds_of(entry.formula) if entry.formula else ()) for side in pair]
    letters = (stem_of(subject.text) for subject in entry.subjects if not subject.args)
    is_numeric = any(side.op == "num" for side in sides) and _VARIABLES.isdisjoint(letters)
    return entry.hold == "bound" and entry.is_of_a_parameter and is_numeric and bool(entry.subjects)


def end_section(ledger: Ledger) -> None:
    """Definitions and sorts go on, as `earlier`. Bounds lapse, and what was only claimed is no longer at hand."""
    scope, now = ledger.document, ledger.clock()
    age(ledger, now)
    scope.lapse((entry for entry in scope.live if entry.hold == "shadow"), now)
    since = scope.section_at(now)
    for entry in takewhile(lambda entry: entry.born >= since, reversed(scope.entries)):
        if entry.defines or (entry.origin == "hypothesis" and not entry.word):
            entry.aged = min(entry.aged, now)
        if entry.is_rivalled:
            entry.lapsed = min(entry.lapsed, now)
        is_talk = isinstance(entry.says, Unread) and not entry.subjects and not entry.source
        is_example = entry.hold == "bound" and is_equation(entry.formula)
        is_example = is_example or (
            entry.hold == "bound" and any(each.text in INDEX_LETTERS for each in entry.subjects)
        )
        if (
            entry.hold in ("asserted", "sentence", "paragraph", "case") or is_talk or is_example
        ) and entry.word != "integer":
            entry.ended = min(entry.ended, now)
    scope.fixed.clear()
    scope.item = 0
    scope.sections.append(ledger.clock())


def end_examples(ledger: Ledger, since: int) -> None:
    """The values that experiments give to a paper's symbols are guesses after them, and so is what they claim."""
    leave_example(ledger, since)
    now = ledger.clock()
    for entry in takewhile(lambda entry: entry.born > since, reversed(ledger.document.entries)):
        if entry.defines and not (entry.is_notation or entry.source):
            entry.lapsed = min(entry.lapsed, now)


def leave_example(ledger: Ledger, since: int) -> None:
    """Even a reference gets only a guess. What an example in running text defines may be the paper's notation."""
    scope, now = ledger.scope, ledger.clock()
    for entry in takewhile(lambda entry: entry.born > since, reversed(scope.entries)):
        if entry.hold == "asserted" or (scope is not ledger.document and not entry.is_notation):
            entry.outlived = min(entry.outlived, now)


def end_standing(ledger: Ledger, since: int) -> None:
    """What was supposed "throughout this section" lasts through its subsections, and no longer."""
    scope = ledger.document
    scope.lapse((entry for entry in scope.live if entry.hold == "given" and entry.born > since), ledger.clock())
