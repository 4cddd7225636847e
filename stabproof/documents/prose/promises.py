"""Formulas that are put before their argument: "we check A", "the lemma follows from A". They are no facts yet."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stabproof.documents.prose.events import Closing, Event, Opening, Section
from stabproof.documents.prose.readings import ASSERTIONS, Reading

_RESULT = r"(?:lemma|theorem|proposition|corollary|claim|result|statement|assertion|conclusion|proof)"
_FOLLOWS = (
    r"(?:\w+ ){0,2}(?:follows?(?: \w+){0,2} (?:from|since|because)|(?:rests|relies|hinges|is based) on|is implied by) "
)
_SHOW = r"(?:show|prov|check|verify|establish|deriv|demonstrat)(?:e|ing)?"
_PROMISING = re.compile(
    r"(?<![^ ])(?:(?:we|let us) (?:(?:will|shall|now|first|next|then|also|finally|just) )*"
    r"(?:check|verify|confirm|argue) |"
    rf"(?:must|(?:is|are) (?:left|going|about|now) to|(?:step|task|plan|idea) is to|(?:proceed|turn) to) {_SHOW} |"
    rf"(?:we|us) (?:will|shall) (?:\w+ )?{_SHOW} |(?:start|begin|proceed|continue) by {_SHOW} |"
    rf"(?:(?:the|our) (?:\w+ )?{_RESULT}|^REF) {_FOLLOWS}|^the (?:key|crux)(?: \w+){{0,3}} is )"
)
_REDUCING = re.compile(rf"(?:this|it|that) {_FOLLOWS}")  # only after a goal


def note_promises(events: Sequence[Event | Reading]) -> None:
    """One with which a proof ends has had its argument, and no step is left that could rest on it."""
    promised: tuple[Reading, int] | None = None
    is_after_a_goal = False
    for event in events:
        is_reading = isinstance(event, Reading) and event.has_formula
        if promised and (is_reading or isinstance(event, Opening | Section)):
            for said in promised[0].saids:
                is_short = 0 < len(said.piece.clause.relations) < 3  # a longer chain is its own argument
                said.is_doubtful |= said.at >= promised[1] and said.mood in ASSERTIONS and is_short
        if is_reading or isinstance(event, Opening | Closing | Section):
            promised = None
        if isinstance(event, Reading) and is_reading:
            text = "".join(unit.text + " " for unit in event.units)
            if found := _PROMISING.search(text) or (_REDUCING.match(text) if is_after_a_goal else None):
                promised = event, text.count(" ", 0, found.end())
            is_after_a_goal = bool(promised) or any(said.mood == "goal" for said in event.saids)
        elif isinstance(event, Opening | Closing | Section):
            is_after_a_goal = False
