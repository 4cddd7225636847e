"""Conditions that come after the formula that they confine: "This holds for $x > 1$", "Lemma 2 requires ..."."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from stabproof.documents.prose.events import Closing, Event, Labelled, Opening, Reference, Section
from stabproof.documents.prose.numbering import rows_of
from stabproof.documents.prose.readings import CONDITIONS, SUPPOSITIONS, Reading
from stabproof.documents.prose.trust import distrust
from stabproof.documents.prose.vocabulary import SPECIAL

_RESULT = "lemma|theorem|proposition|corollary|claim|result|statement"
_FORMULA = "bounds?|(?:in)?equalit(?:y|ies)|estimates?|formula|identity|equation|display|step|relation|expression"
_WHEN = "for|if|when|whenever|provided|under|as long|so long|on|in|unless|except|assuming|with|near|outside"
_RESTRICTING = re.compile(
    r"(?:(?:note|notice|remark|stress|emphasi[sz]e|we|that|however|but|of course|here|,) )*"
    rf"(?:(?P<named>REF)|(?:the|this|these) (?:\w+ ){{0,2}}(?:(?P<result>{_RESULT})|{_FORMULA})(?: above| REF)?|"
    r"this|it|that|these|both|the above|all this) (?:, however , )?(?:only |of course )?"
    rf"(?:(?:holds?|applies|apply|works|fails?|(?:is|are) (?:only )?(?:valid|true|false|correct)) "
    rf"(?:true )?(?:only )?(?:{_WHEN})|"
    r"requires?|needs?|assumes?|presupposes?|(?:is|are) (?:restricted|limited) to) |"
    r"(?:provided|valid|assuming|as long as|only (?:for|if|when)) (?!.*\b(?:we|then|D)\b)"
)
_RETRACTING = re.compile(
    r"(?:(?:however|but|unfortunately|of course|,) )*(?:this|that|it) (?:\w+ )?is (?:\w+ )?"
    r"(?:wrong|false|incorrect|impossible|absurd|not (?:true|correct)|an? (?:typo|mistake|error|heuristic))\b|"
    r"(?:here|above) (?:, )?we (?:have )?(?:ignor|neglect|omit|suppress|hid)\w* "
    r"(?:\w+ ){0,2}(?:constant|order|logarithmic)"
)
_NARROWING = SPECIAL | {"probability", "such", "with", "in", "near", "enough", "sufficiently", "if", "when"}
_STRONG = re.compile(
    r"\b(only|requires?|needs?|assum\w+|presupposes?|provided|restricted|limited|unless|except|fails?|false)\b"
)
_INVERTING = re.compile(r"\b(fails?|false|unless|except|not|outside|or)\b")


def note_afterthoughts(events: Sequence[Event | Reading]) -> None:
    shown: list[Reading] = []  # the last sentence that claims a formula, if nothing has come since but other words
    stated: list[Reading] = []  # the claims of the last result
    named: dict[str, list[Reading]] = defaultdict(list)  # by label, and by number
    trailing: list[Reading] = []  # what that result has said since its last claim
    note: Reading | None = None  # a footnote comes before its sentence
    is_in_result = False
    for event in events:
        if isinstance(event, Opening | Closing | Section):
            for reading in trailing:
                _confine(stated, reading)
            shown, trailing, note = shown if isinstance(event, Closing) and is_in_result else [], [], None
            is_in_result = isinstance(event, Opening) and event.kind == "statement"
            if is_in_result and isinstance(event, Opening):
                stated = named[f"{event.noun} {event.number}".lower()] = []
        elif isinstance(event, Labelled) and is_in_result:
            named[event.label] = stated
        elif isinstance(event, Reading):
            text = "".join(unit.text + " " for unit in event.units)
            if _RETRACTING.match(text):
                _doubt(shown)
            elif found := _RESTRICTING.match(text):
                references = [unit.holds for unit in event.units[:8] if isinstance(unit.holds, Reference)]
                keys = [each.label or f"{each.noun} {each.number}".strip() for each in references[:1]]
                meant = named[keys[0]] if keys and "REF" in found[0] else stated if found["result"] else shown
                if meant is shown or is_in_result or _STRONG.search(text):
                    _confine(meant, event)
            elif event.is_aside and (
                _only_supposes(event) or re.match(rf"({_WHEN}) (?!CITE|REF|example|a proof|details)", text)
            ):
                _confine(shown if is_in_result else [], event)
                note = event if _only_supposes(event) or is_in_result else None
            elif event.has_formula and not event.is_aside:
                shown, trailing = [event], []
                stated += shown * is_in_result
                for row in (row for maths in event.formulas if maths.environment for row in rows_of(maths)):
                    named |= dict.fromkeys(filter(None, (row.number, *row.labels)), shown)
                if note:
                    _confine(shown, note)
                note = None
            elif not event.is_aside:
                trailing += [event] * (
                    is_in_result and bool(stated) and not event.has_claim and (event.supposes or _only_supposes(event))
                )
                shown, note = shown if event.looks_back else [], None


def _only_supposes(reading: Reading) -> bool:
    moods = {said.mood for said in reading.saids if said.piece.clause.relations}
    return bool(moods) and moods <= (CONDITIONS | SUPPOSITIONS) - {"let"}


def _confine(claims: Sequence[Reading], by: Reading) -> None:
    """The claims serve later steps only under its conditions, which their own proofs can use only as guesses."""
    text = " ".join(unit.text for unit in by.units)
    said_here = (each for said in by.saids for each in (said, *said.conditions))
    stated = [
        said for said in dict.fromkeys(said_here) if said.piece.clause.relations and not said.piece.maths.environment
    ]
    if re.search(r"\b(because|since|due to|by)\b", text) and not _STRONG.search(text):
        return
    is_universal = not stated and bool(re.search(r"\bfor (all|any|every|each)\b", text))
    is_universal = is_universal and not _STRONG.search(text) and _NARROWING.isdisjoint(unit.text for unit in by.units)
    if not is_universal and (not stated or _INVERTING.search(text)):
        _doubt(claims)
        return
    for said in (said for reading in claims for said in reading.saids if said.mood == "claim"):
        added = (replace(each, mood="if", trust="doubted", conditions=[], at=said.at) for each in stated)
        said.conditions = [*said.conditions, *added]


def _doubt(claims: Sequence[Reading]) -> None:
    for reading in claims:
        distrust(reading)
        reading.limits = False
