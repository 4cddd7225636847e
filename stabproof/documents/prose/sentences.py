"""Reading all the sentences of a manuscript, each in the mood that its environment or its list gives it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from stabproof.documents.formulas.items import Item
from stabproof.documents.prose.afterthoughts import note_afterthoughts
from stabproof.documents.prose.clauses import read
from stabproof.documents.prose.comparisons import with_comparisons, with_constants, with_laws, with_namings, with_ranges
from stabproof.documents.prose.events import (
    Break,
    Closing,
    Event,
    Kind,
    Maths,
    Opening,
    Reference,
    Section,
    Sentence,
    Text,
    Word,
)
from stabproof.documents.prose.idioms import with_idioms
from stabproof.documents.prose.lists import note_alternatives, opposite_case
from stabproof.documents.prose.numbering import rows_of
from stabproof.documents.prose.paraphrases import with_paraphrases
from stabproof.documents.prose.promises import note_promises
from stabproof.documents.prose.readings import Mood, Reading, may_constrain
from stabproof.documents.prose.regularity import with_regularity
from stabproof.documents.prose.titles import with_titles
from stabproof.documents.prose.trust import distrust
from stabproof.documents.prose.units import ClausesOf, Unit, units_of
from stabproof.documents.prose.variants import note_variants
from stabproof.documents.tex.tokens import Token


def readings_of(events: Sequence[Event], clauses_of: ClausesOf) -> Iterator[Event | Reading]:
    """The events, with a reading in the place of each sentence."""
    _join_tails(events, clauses_of)
    read = list(_readings(events, clauses_of))
    note_alternatives(read)
    note_afterthoughts(read)
    note_promises(read)
    note_variants(read)
    return with_titles(list(_with_explanations(read)), clauses_of)


def _readings(events: Iterable[Event], clauses_of: ClausesOf) -> Iterator[Event | Reading]:
    kinds: list[Kind | None] = [None]
    last: Reading | None = None
    lead: Reading | None = None  # the sentence that leads into the list at hand
    is_item, numbered = False, _Numbered(clauses_of)
    for event in events:
        if isinstance(event, Opening | Closing | Section):
            kinds = (
                [*kinds, event.kind]
                if isinstance(event, Opening)
                else kinds[:-1]
                if isinstance(event, Closing)
                else kinds
            )
            last = lead = None
        elif isinstance(event, Break) and event.kind in ("item", "list end"):
            lead, is_item = (lead or last) if event.kind == "item" else None, event.kind == "item"
            is_given = kinds[-1] == "assumption" or (lead is not None and lead.awaits == "assume")
            event = Break("given item") if is_item and is_given else event
        if not isinstance(event, Sentence):
            yield event
            continue
        units = with_idioms(with_paraphrases(units_of(event.parts, clauses_of)), clauses_of)
        units = with_constants(with_namings(with_ranges(with_laws(units))))
        units = with_regularity(units)
        units = with_comparisons(units, numbered.sides_of) or [Unit(",", _first_token(event))]
        numbered.note(event)
        event.is_aside |= units[0].text in ("todo", "fixme")
        opposite = opposite_case(last, units) if last else []
        if last and opposite:
            units = units[1 + (units[1].text == ",") :]
            if last.has_formula:  # the next sentence may be of both cases
                units = [opposite[0]._replace(text="if"), opposite[1], opposite[0]._replace(text=","), *units]
            else:
                yield read(opposite)
                opposite = []
        is_listed = lead is not None and is_item and units[0].text not in ("then", "hence", "thus", "therefore")
        mood: Mood = "assume" if kinds[-1] == "assumption" or (lead and is_listed and lead.awaits) else "claim"
        last = read(units, mood)
        if isinstance(event.parts[0], Word) and event.parts[0].text == "-":
            last.item, last.is_marked = last.item or "•", True
        last.turns, last.mark = last.turns or bool(opposite), event.mark or last.item
        last.formulas = [part for part in event.parts if isinstance(part, Maths)]
        last.supposes, last.is_aside = (last.supposes or mood == "assume") and not event.is_aside, event.is_aside
        if event.is_aside or (
            lead and is_listed and lead.limits and lead.units[-1].text == ":" and kinds[-1] != "algorithm"
        ):
            distrust(last)
            last.denies |= event.is_aside or bool(lead and lead.denies)
        elif event.is_quoted:
            distrust(last)
        yield last


class _Numbered:
    """The displays so far that have one number, by that and by their label."""

    def __init__(self, clauses_of: ClausesOf) -> None:
        self._clauses_of, self._displays = clauses_of, dict[str, Maths]()

    def note(self, sentence: Sentence) -> None:
        for maths in (part for part in sentence.parts if isinstance(part, Maths) and part.environment):
            rows = [row for row in rows_of(maths) if row.number or row.labels]
            if len(rows) == 1 and rows[0].end is (maths.closer or rows[0].end):
                self._displays |= dict.fromkeys((rows[0].number, *rows[0].labels), maths)

    def sides_of(self, reference: Reference) -> tuple[Sequence[Item], Sequence[Item]] | None:
        maths = self._displays.get(reference.label or reference.number)
        chains = [clause for clause in self._clauses_of(maths) if clause.relations] if maths else []
        return (chains[0].sides[0], chains[0].sides[-1]) if len(chains) == 1 else None


def _first_token(sentence: Sentence) -> Token:
    first = sentence.parts[0]
    return first.start if isinstance(first, Maths) else first.token


def _with_explanations(events: Iterable[Event | Reading]) -> Iterator[Event | Reading]:
    """ "Here c = 2" and "The last step uses (3)" belong to the display before them."""
    listed = list(events)
    shown: Reading | None = None
    for event in listed:
        if isinstance(event, Reading) and shown and event.looks_back:
            _explain(shown, event)
        elif isinstance(event, Reading) and not event.is_aside:
            shown = event if any(maths.environment for maths in event.formulas) else None
        elif not isinstance(event, Text | Break | Reading):
            shown = None
    return iter(listed)


def _explain(shown: Reading, explanation: Reading) -> None:
    shown.references += explanation.references
    shown.methods += explanation.methods
    shown.appeals += explanation.appeals
    shown.is_explained |= not explanation.is_understood and may_constrain(explanation.units)
    first = next((at for at, said in enumerate(shown.saids) if said.piece.maths.environment), 0)
    count = next(
        (at for at, said in enumerate(explanation.saids) if said.mood not in ("where", "reason", "mention")),
        len(explanation.saids),
    )
    moved, explanation.saids = explanation.saids[:count], explanation.saids[count:]
    for said in moved:
        said.trust = "doubted" if explanation.limits and said.mood == "reason" else said.trust
    shown.saids[first:first] = moved
    shown.is_generic |= explanation.is_generic


def _join_tails(events: Iterable[Event], clauses_of: ClausesOf) -> None:
    """A display that starts with an operator goes on with the last side of the display before."""
    before: Maths | None = None
    for event in events:
        for part in event.parts if isinstance(event, Sentence) else ():
            is_display = isinstance(part, Maths) and bool(part.environment)
            clauses = clauses_of(part) if isinstance(part, Maths) and is_display else []
            if before and clauses and clauses[0].is_tail and (earlier := clauses_of(before)):
                earlier[-1].sides[-1] += clauses[0].sides[0]
                clauses[0].sides[0] = []
                is_display = bool(clauses[0].relations) or len(clauses) > 1
                before = part if is_display and isinstance(part, Maths) else before
            else:
                before = part if is_display and isinstance(part, Maths) else None
