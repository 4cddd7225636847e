"""How far each formula of a sentence can be trusted, when some of its words were not understood."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from stabproof.documents.prose import vocabulary
from stabproof.documents.prose.readings import ASSERTIONS, Reading, Said
from stabproof.documents.prose.units import Piece

_NAMING = re.compile(r"(denotes?|represents?|is|are|be) the$")
_INTRODUCING = ("let", "fix", "consider", "define", "put")
_SUPPOSING = ("assume", "suppose")
_INDUCTIVE = frozenset("by as the an induction inductively inductionhypothesis".split())
_NEAR = 4  # words between "replace" and the symbol that it is said of, or between "drop" and "assumption"


def weigh(reading: Reading, unread: Sequence[int]) -> None:
    """`unread` are the places of the words that no phrase covers."""
    words = [unit.text for unit in reading.units]
    _note_limits(reading, words, unread)
    places = frozenset(unread)
    starts = [at for before, at in zip([-2, *unread], unread, strict=False) if at != before + 1]
    is_confined = any(_confines(words[at]) for at in unread) or any(_is_adjunct(words[at]) for at in starts)
    is_confined |= any(vocabulary.EXISTING.match(" ".join(words[at : at + 3])) for at in unread)
    reading.is_confined = is_confined
    saids = list(dict.fromkeys(each for said in reading.saids for each in (said, *said.conditions)))
    claims = [said.at for said in saids if said.mood == "claim" and said.piece.clause.relations]
    is_only_the_tail = bool(claims and unread) and unread[0] > min(claims) and not reading.turns
    is_only_the_tail = is_only_the_tail and not (reading.limits and max(claims) > unread[0])
    is_only_the_head = bool(claims and unread) and _opens_a_clause(words[unread[-1] + 1 :]) and not reading.denies
    is_a_list = words[0] in _INTRODUCING and not (reading.turns or reading.changes or reading.lifts or reading.denies)
    is_supposing = words[0] in _SUPPOSING or words[:2] in (["we", "assume"], ["we", "suppose"])
    is_inductive = is_supposing and _INDUCTIVE.issuperset(words[at] for at in unread) and not claims
    is_a_conjunction = is_supposing and not (is_confined or reading.limits or claims)
    for said in saids:
        said.is_named = bool(_NAMING.match(" ".join(words[said.at + 1 : said.at + 3])))
        said.is_apart = not reading.limits and _is_apart(said, words, places)
    for said in saids if unread else ():
        if said.mood in ASSERTIONS:
            said.trust = "doubted" if is_confined else "told"
        elif (is_only_the_tail and said.at < min(claims)) or (is_a_list and _is_a_whole_item(said, words, places)):
            said.trust = "sure"
        elif is_inductive or (is_a_conjunction and _is_a_first_conjunct(said, words, unread[0])):
            said.trust = "sure"
        elif is_only_the_head and said.mood in ("for", "every") and unread[-1] < said.at < min(claims):
            said.trust = "sure"
        else:
            said.trust = (
                "told" if _is_clean(said, words, places) and not (reading.turns or reading.changes) else "doubted"
            )


def _opens_a_clause(words: Sequence[str]) -> bool:
    """As after the first words of "by induction, for every n > 0, ...", which can't take that condition away."""
    lead = r"((from|on|using) (REF|T) )?((shows|gives|yields) )?(that )?"
    return bool(re.match(lead + r"[,:] for (all|any|every|each) ", " ".join(words[:9])))


def _is_a_whole_item(said: Said, words: Sequence[str], unread: frozenset[int]) -> bool:
    """In "let A, and let B" the one stands though the other is not understood, unless that ends in a remark on both."""
    joined = (at for at in range(1, len(words) - 1) if words[at] in _INTRODUCING and words[at - 1] in (",", "and"))
    starts = [0, *(at for at in joined if words[at + 1] in ("T", "R", "a", "an"))]
    ends = [*starts[1:], len(words)]
    is_remarked = any(words[at - 1] in (",", "(") and (_is_adjunct(words[at]) or _confines(words[at])) for at in unread)
    return not is_remarked and any(
        start <= said.at < end and unread.isdisjoint(range(start, end)) for start, end in zip(starts, ends, strict=True)
    )


def _is_a_first_conjunct(said: Said, words: Sequence[str], unread: int) -> bool:
    """In "assume that A, and that the noise is light", A stands though the words after it are not understood."""
    start = next(at for at, word in enumerate(words) if word not in ("we", "that", *_SUPPOSING))
    ends = (at for at in range(said.at, unread) if words[at] == "and" and words[at + 1] in ("that", "the", "T", "R"))
    is_whole = all(each.at < unread for each in said.conditions) and next(ends, None) is not None
    return is_whole and words[start] in ("T", "R") and "for" not in words[unread:]


def _is_apart(said: Said, words: Sequence[str], unread: frozenset[int]) -> bool:
    """Whether all is read from the comma before a formula to the comma after it."""
    sides = (range(said.at - 1, -1, -1), range(said.at + 1, len(words)))
    near = (at for side in sides for at in takewhile(lambda at: words[at] not in (",", "D"), side))
    return unread.isdisjoint(near)


def distrust(reading: Reading) -> None:
    """For a sentence that stands in a footnote, or under a condition that was not read."""
    reading.is_confined = True
    reading.unread, reading.limits = reading.unread or reading.units, True
    for said in reading.saids:
        said.trust = "doubted"


def _confines(word: str) -> bool:
    """A formula that is got by dropping or replacing something holds all the same."""
    is_harmless = vocabulary.LIFTING.fullmatch(word) or (vocabulary.CHANGING.fullmatch(word) and word != "resp")
    is_harmless = is_harmless or word in ("inductionhypothesis", "called")  # these confine nothing
    return bool(vocabulary.LIMITING.fullmatch(word)) and not is_harmless


def _is_adjunct(word: str) -> bool:
    """Words that start so may say where a claim holds: "at the optimum", "empirically"."""
    return word in vocabulary.PREPOSITIONS or word.endswith("ly")


def _is_clean(said: Said, words: Sequence[str], unread: frozenset[int]) -> bool:
    """Whether nothing that may confine it stands between a formula and the punctuation after it."""
    after = takewhile(lambda at: words[at] not in (",", ";", "where", "and"), range(said.at + 1, len(words)))
    own = [words[at] for at in after if at in unread]
    is_conditioned = said.at > 1 and words[said.at - 1] in ("or", "if", "unless")
    if said.mood in ("where", "let") and not is_conditioned:
        is_glossed = words[said.at + 1 : said.at + 2] == ["can"] and not any(map(_may_confine_a_value, own))
        if (said.is_named and words[said.at + 1] not in ("is", "are", "be")) or is_glossed:
            return not any(vocabulary.DENYING.fullmatch(word) or word in ("only", "provided") for word in own)
    return not is_conditioned and not (own and (_is_adjunct(own[0]) or any(map(vocabulary.LIMITING.fullmatch, own))))


def _may_confine_a_value(word: str) -> bool:
    return word not in vocabulary.DESCRIPTIVE and bool(vocabulary.LIMITING.fullmatch(word))


def _note_limits(reading: Reading, words: list[str], unread: Sequence[int]) -> None:
    text, limiting = " ".join(words), [at for at in unread if vocabulary.LIMITING.fullmatch(words[at])]
    reading.limits = bool(limiting)
    for at in limiting:
        word, near = words[at], range(max(at - _NEAR, 0), min(at + _NEAR + 2, len(words)))
        reading.turns |= bool(vocabulary.TURNING.fullmatch(word))
        reading.denies |= bool(vocabulary.DENYING.fullmatch(word))
        is_lifting = bool(vocabulary.LIFTING.fullmatch(word))
        lifted = (words[other] for other in near if vocabulary.ASSUMED.fullmatch(words[other]))
        reading.lifts |= any(
            is_lifting or (word == "not" and other.startswith(("assum", "requir"))) for other in lifted
        )
        if is_lifting or vocabulary.CHANGING.fullmatch(word):
            reading.changes = True
            held = (reading.units[other].holds for other in (range(len(words)) if word == "resp" else near))
            reading.changed += [each for each in held if isinstance(each, Piece) and not each.maths.environment][:8]
    reading.is_for_good = reading.limits and bool(vocabulary.FOR_GOOD.search(text))
    is_a_step = "D" in words and (words[0] in ("by", "the", "its") or words[0].endswith("ing"))
    reading.is_mild = all(vocabulary.MILD.fullmatch(words[at]) for at in limiting)
    is_a_step = is_a_step or reading.is_mild
    reading.widens = reading.limits and (
        reading.turns or reading.lifts or not is_a_step or bool(vocabulary.WIDENING.search(text))
    )
    if vocabulary.TURNING_AWAY.search(text):
        reading.turns = reading.widens = reading.is_loose = True
