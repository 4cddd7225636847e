"""Titles that put a condition: "Lemma 2 (Convex case)", a section "The smooth case", a paragraph "Case $x < 0$"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise, takewhile

from stabproof.documents.prose.events import Closing, Event, Maths, Opening, Part, Section, Sentence, Word
from stabproof.documents.prose.readings import Reading, Said
from stabproof.documents.prose.trust import distrust
from stabproof.documents.prose.units import ClausesOf, Piece, Unit, units_of
from stabproof.documents.prose.vocabulary import ASSUMED, CASES, OF_THE_ARGUMENT, SPECIAL

_SUPPOSING = frozenset("if when under assuming provided".split())
_PLACING = frozenset("for with without in on at".split())
_EXAMPLES = re.compile(r"experiment\w*|simulations?|numerical|numerics|examples?|empirical|illustrations?")
_OF_A_SAMPLE = re.compile("risk|bernstein|process|measure|distribution|mean|variance|covariance|rademacher")
_OPTIONAL = re.compile(
    r"\b(some (of )?(our |the )?results|sometimes|occasionally|(prior|previous|existing|earlier) works?|"
    r"not (make|need|require)|oneof the following|optional\w*)\b.*\b(assum|hypothes|condition)|\bwe avoid\b"
)
_LIFTING = re.compile(r"without|removing|dropping|relaxing|relaxed|beyond|general|unbounded|nonconvex|nonsmooth")
_UNSURE = frozenset("informal heuristic conjectured conjectural false wrong incorrect".split())
_SETTINGS = frozenset("setting scenario situation".split())
_EQUATING = re.compile(r"(by |we )?(sett?|equat)\w* .*\b(derivative|gradient)s? .*\bto (zero|NUM|T)\b")
_SETTING_UP = re.compile("problem|notation|preliminar|definition|background|model|introduc")
_VERBS = re.compile("satisf(y|ies)|obeys?|has|have|enjoys?|achieves?|attains?|admits?|guarantees?")
_IDLE = frozenset("the a an of and , : ( ) REF CITE proof proofs general ingeneral".split()) | _SUPPOSING | _PLACING


def with_titles(events: Sequence[Event | Reading], clauses_of: ClausesOf) -> Iterator[Event | Reading]:
    """A result starts with an unread supposition for each title over it whose condition the text doesn't state."""
    sections: list[tuple[int, list[Unit], bool]] = []  # those that are open and name a case; whether the text states it
    last: Reading | None = None
    for at, event in enumerate(events):
        if isinstance(event, Reading):
            last = event
            for said in event.saids if _is_of_some(event) else _to_be_solved(event):
                said.is_doubtful |= said.mood == "claim" and bool(said.piece.maths.environment)
        if isinstance(event, Opening) and event.kind == "assumption":
            event.is_optional, event.is_local = _is_optional(event, last, clauses_of), bool(sections)
        yield event
        if isinstance(event, Section) and event.level < 4:
            last = None
            sections = [each for each in sections if each[0] < event.level]
            if _names_a_case(title := units_of(event.parts, clauses_of)):
                sections.append((event.level, title, _is_stated(title, _running_text(events[at + 1 :], event.level))))
        elif isinstance(event, Opening) and event.kind == "statement":
            inside = takewhile(lambda each: not isinstance(each, Closing), events[at + 1 : at + 200])
            body = [each for each in inside if isinstance(each, Reading)]
            titles = [title for _, title, is_stated in sections if not is_stated]
            own = units_of(event.title, clauses_of)
            titles += [own] * _may_confine(own, body)
            _note_scene(body)
            yield from map(_supposition, filter(None, map(_special_subject, body[:6])))
            if not any(reading.under for reading in body):
                yield from (_supposition(title) for title in titles if not _is_stated(title, body))


def _note_scene(body: Sequence[Reading]) -> None:
    """In "The losses are linear. Then ...", the first sentence is a hypothesis."""
    for reading, following in pairwise(body):
        if reading.has_formula:
            return
        is_plain = reading.is_clear or any(unit.text == "REF" for unit in reading.units)
        reading.sets_the_scene |= following.units[0].text == "then" and not is_plain and not reading.saids


def _is_optional(assumption: Opening, lead: Reading | None, clauses_of: ClausesOf) -> bool:
    """Whether its title, or the sentence before it, says that only some results make it."""
    is_announced = lead is not None and bool(_OPTIONAL.search(" ".join(unit.text for unit in lead.units)))
    return is_announced or assumption.printed[-1:] == ["'"] or _names_a_case(units_of(assumption.title, clauses_of))


def _is_of_some(reading: Reading) -> bool:
    """As "a good point satisfies" is."""
    words = [unit.text for unit in reading.units[:8]]
    verb = next((at for at, word in enumerate(words) if word.startswith(("satisf", "obey"))), 0)
    return verb > 1 and words[0] in ("a", "an", "half", "atleast", "good", "bad") and "T" not in words[:verb]


def _to_be_solved(reading: Reading) -> list[Said]:
    """The `g(x) = 0` of "setting the derivative to zero gives" holds at one x only."""
    if not _EQUATING.match(" ".join(unit.text for unit in reading.units)):
        return []
    return [said for said in reading.saids if [item.text for item in said.piece.clause.sides[-1]] == ["0"]]


def _special_subject(reading: Reading) -> list[Unit]:
    """The first words of "every stationary point satisfies" and "the linear model satisfies"."""
    units = list(dropwhile(lambda unit: unit.text in ("then", ",", "moreover"), reading.units))
    subject = list(takewhile(lambda unit: not _VERBS.fullmatch(unit.text), units))
    words = [unit.text for unit in subject]
    if not (reading.has_formula and 1 < len(words) < min(len(units), 8)) or {"R", "D", ",", "REF"} & set(words):
        return []
    is_some = words[0] in ("every", "any", "each", "all", "a", "an") and len(set(words) - {"T"}) > 2
    is_special = words[0] == "the" and "T" not in words and not SPECIAL.isdisjoint(words)
    return subject * (is_some or is_special)


def is_of_examples(section: Section) -> bool:
    """What such a section defines is a choice for its own runs."""
    words = [part.text.lower() for part in section.parts if isinstance(part, Word)]
    words = [word for word, after in pairwise([*words, ""]) if word != "empirical" or not _OF_A_SAMPLE.match(after)]
    return any(map(_EXAMPLES.fullmatch, words)) and not any(map(_SETTING_UP.match, words))


def lifts_assumptions(section: Section) -> bool:
    """As "The general case" and "Removing the assumption" do."""
    words = [part.text.lower() for part in section.parts if isinstance(part, Word)]
    is_of_them = not (CASES | _SETTINGS).isdisjoint(words) or any(ASSUMED.fullmatch(word) for word in words)
    return is_of_them and any(map(_LIFTING.fullmatch, words))


def case_heading(title: Sequence[Part]) -> list[Sentence]:
    """The title of a paragraph, an item or a proof as a sentence, if it starts a case."""
    words = [part.text.lower() for part in title if isinstance(part, Word)]
    is_worded = not (CASES.isdisjoint(words) and _SUPPOSING.isdisjoint(words[:1]))
    is_special = not (SPECIAL | {"else", "otherwise", "other"}).isdisjoint(words) and not OF_THE_ARGUMENT.search(
        " ".join(words)
    )
    if not (is_worded or is_special or any(_has_sign(part) for part in title if isinstance(part, Maths))):
        return []
    first = title[0]
    return [
        Sentence([*[Word("Case", first.start if isinstance(first, Maths) else first.token)] * (not is_worded), *title])
    ]


def _has_sign(maths: Maths) -> bool:
    return any(re.fullmatch(r"[<>=]|\\([lgn]eq?(slant)?|in)", token.text) for token in maths.tokens)


def _names_a_case(title: Sequence[Unit]) -> bool:
    words = {unit.text for unit in title}
    is_named = not words.isdisjoint(CASES | {"R"}) or not (words.isdisjoint(_SETTINGS) or words.isdisjoint(SPECIAL))
    return is_named and words.isdisjoint(("general", "study", "studies"))


def _may_confine(title: Sequence[Unit], body: Sequence[Reading]) -> bool:
    """ "Regret for bounded losses" only sums up the hypotheses of a result that has some."""
    words = [unit.text for unit in title]
    if _names_a_case(title) or not (_SUPPOSING | _UNSURE).isdisjoint(words):
        return True
    has_hypotheses = any(said.qualities or said.gloss for reading in body for said in reading.saids)
    is_placed = any(word in _PLACING and after not in ("REF", "CITE") for word, after in pairwise(words))
    return not has_hypotheses and (is_placed or not SPECIAL.isdisjoint(words))


def _running_text(events: Sequence[Event | Reading], level: int) -> Iterator[Reading]:
    """The sentences of a section that suppose something, outside its results and their proofs."""
    kinds: list[str] = []
    for event in events:
        if isinstance(event, Section) and event.level <= level:
            return
        kinds = (
            [*kinds, event.kind] if isinstance(event, Opening) else kinds[:-1] if isinstance(event, Closing) else kinds
        )
        if isinstance(event, Reading) and event.supposes and kinds in ([], ["assumption"]):
            yield event


def _is_stated(title: Sequence[Unit], readings: Iterator[Reading] | Sequence[Reading]) -> bool:
    named = {_spelt(unit) for unit in title if unit.text not in _IDLE | CASES | _SETTINGS}
    special = {_spelt(unit) for unit in title if unit.text in SPECIAL | {"R"}}
    return bool(named) and (special or named) <= {_spelt(unit) for reading in readings for unit in reading.units}


def _spelt(unit: Unit) -> str:
    if isinstance(unit.holds, Piece):
        return "".join(token.text for token in unit.holds.maths.tokens).replace(" ", "")
    return unit.text[:6]


def _supposition(title: list[Unit]) -> Reading:
    reading = Reading(
        [unit._replace(text=_spelt(unit), holds=None) if unit.text == "R" else unit for unit in title], title[0].token
    )
    distrust(reading)
    reading.supposes, reading.limits = True, False
    return reading
