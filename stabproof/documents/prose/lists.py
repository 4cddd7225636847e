"""Alternatives: the items of a list, whether an environment sets them or the author does, and "otherwise"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.documents.formulas.brackets import has
from stabproof.documents.formulas.rows import Clause
from stabproof.documents.prose.events import Break, Closing, Event, Opening, Section
from stabproof.documents.prose.readings import Reading
from stabproof.documents.prose.trust import distrust
from stabproof.documents.prose.units import Piece, Unit
from stabproof.documents.prose.vocabulary import ALTERNATIVES

_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_MARKS = list(zip("12345678", "abcdefgh", "i ii iii iv v vi vii viii".split(), strict=True))
_ORDINALS = "first second third fourth fifth sixth".split()
_OF_CLAIMS = frozenset("claim claims part item statement assertion point case start begin prove proof".split())
_LONGEST_ITEM = 200  # events
Items = list[list[Reading]]


def note_alternatives(events: Sequence[Event | Reading]) -> None:
    """An "or" between two items leaves open which of them all holds. After "there are two cases", each is a case."""
    for lead, items in _lists(events):
        words = [[unit.text for each in item for unit in each.units if unit.text not in ",;"] for item in items]
        if any("or" in (*each[:1], *each[-1:]) for each in words):
            for reading in (each for item in items for each in item):
                _deny(reading)
        elif lead and ALTERNATIVES.search(" ".join(unit.text for unit in lead.units)):
            for first in (item[0] for item in items if item):
                is_supposed = any(
                    said.mood in ("case", "if", "assume", "for") and said.piece.clause.relations for said in first.saids
                )
                first.opens_a_case |= not is_supposed
                is_one = any(unit.text in ("oneof", "either") for unit in lead.units)
                if (
                    first.has_formula
                    and not is_supposed
                    and (is_one or not any(maths.environment for maths in first.formulas))
                ):
                    _deny(first)  # it only names its case
        elif all(item[0].mark in ("", "•", *marks) for item, marks in zip(items, _MARKS, strict=False) if item):
            items = [item for item, own in zip(items, words, strict=True) if _says_something(own)]
            is_in_order = not any(_names_another(item[0], number) for number, item in enumerate(items))
            for number, item in enumerate(items if is_in_order else ()):
                for reading in item:
                    reading.part = number, len(items)


def _names_another(reading: Reading, number: int) -> bool:
    """Whether the first sentence of an item says that it is about another claim than the one in its place."""
    words = [unit.text for unit in reading.units]
    if _OF_CLAIMS.isdisjoint(words):
        return False
    others = {*_ORDINALS, "last", "latter", "former", "other", "reverse"} - {*_ORDINALS[number : number + 1]}
    marks = {mark for at, each in enumerate(_MARKS) if at != number for mark in each}
    names = {unit.token.text for unit in reading.units if unit.text == "NUM"} | {*words} - {"a"}
    names |= {each.number or "1" for each in reading.references if not each.noun}
    return not (others.isdisjoint(words) and marks.isdisjoint(names))


def _says_something(words: Sequence[str]) -> bool:
    """A stray bullet, as a scan leaves for the box at the end of a proof, is no item."""
    return any(len(word) > 1 or word in "DR" for word in words)


def _deny(reading: Reading) -> None:
    distrust(reading)
    reading.denies = True


def _lists(events: Sequence[Event | Reading]) -> Iterator[tuple[Reading | None, Items]]:
    """Each with the sentence that leads into it. One that is set by hand ends at a paragraph that is no item.

    But the items with which a proof starts may be several paragraphs long.
    """
    items: Items = []
    lead = last = None
    is_by_hand = is_new_paragraph = False
    is_in_a_proof = False
    for at, event in enumerate(events):
        kind = event.kind if isinstance(event, Break) else ""
        is_marked = isinstance(event, Reading) and event.is_marked and (is_by_hand or not items)
        is_left = isinstance(event, Reading) and is_by_hand and is_new_paragraph and not is_marked
        is_left = is_left and not (is_in_a_proof and lead is None and _goes_on(events, at))
        if isinstance(event, Opening | Closing | Section):
            is_in_a_proof = isinstance(event, Opening) and event.kind == "proof"
        if is_left or kind == "list end" or isinstance(event, Opening | Closing | Section):
            yield lead, items
            items, last, is_by_hand = [], None, False
        if is_marked or kind in ("item", "given item"):
            lead, is_by_hand = lead if items else last, is_marked
            items.append([])
        is_new_paragraph = kind == "paragraph" or (is_new_paragraph and not isinstance(event, Reading))
        if isinstance(event, Reading) and not event.is_aside:
            last = event
            for item in items[-1:]:
                item.append(event)
    yield lead, items


def _goes_on(events: Sequence[Event | Reading], start: int) -> bool:
    """Whether another item follows in the same environment, with no sentence that leads into a list of its own."""
    before: Reading | None = None
    for event in events[start : start + _LONGEST_ITEM]:
        if isinstance(event, Opening | Closing | Section) or (isinstance(event, Break) and event.kind != "paragraph"):
            break
        if isinstance(event, Reading) and event.is_marked:
            is_led = before is not None and not before.has_formula and _leads(before)
            return event.mark not in _MARKS[0] and not is_led
        before = event if isinstance(event, Reading) else before
    return False


def _leads(reading: Reading) -> bool:
    words = [unit.text for unit in reading.units]
    return words[-1] == ":" or "following" in words or bool(ALTERNATIVES.search(" ".join(words)))


def opposite_case(before: Reading, units: list[Unit]) -> list[Unit]:
    """The words "case x > 1", for an "otherwise" after a sentence that starts "if x <= 1,"."""
    words, earlier = [unit.text for unit in units], [unit.text for unit in before.units]
    if (
        words[0] != "otherwise"
        or len(words) < 3
        or earlier[:3] != ["if", "R", ","]
        or earlier[3:4] == ["R"]
        or before.is_aside
    ):
        return []
    is_indirect = any(word in ("would", "could", "absurd") or word.startswith("contradict") for word in words)
    piece, rest = before.units[1].holds, {*earlier[3:]}
    if (
        is_indirect
        or not rest.isdisjoint(("if", "when", "otherwise", "unless", "or", "else"))
        or not isinstance(piece, Piece)
    ):
        return []
    sides, signs = piece.clause.sides, piece.clause.relations
    conditions = sum(said.mood == "if" for said in before.saids)
    if (
        len(signs) != 1
        or signs[0].text not in _OPPOSITES
        or conditions != 1
        or any(has(side, (",",)) for side in sides)
    ):
        return []
    opposite = Clause(sides=sides, relations=[signs[0]._replace(text=_OPPOSITES[signs[0].text])])
    return [units[0]._replace(text="case"), Unit("R", units[0].token, Piece(piece.maths, opposite, is_main=True))]
