"""Reading a sentence from left to right, phrase by phrase. Each phrase sets the mood of the formulas after it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from stabproof.documents.prose import vocabulary
from stabproof.documents.prose.events import Reference
from stabproof.documents.prose.matching import coded, phrases_at
from stabproof.documents.prose.methods import SELF_CONTAINED, methods_in
from stabproof.documents.prose.qualities import ROLES, Quality, qualities_of
from stabproof.documents.prose.readings import ASSERTIONS, CONDITIONS, SUPPOSITIONS, Mood, Reading, Said, spelt
from stabproof.documents.prose.units import Piece, Unit, has_lone_side

_OPENING: dict[str, Mood] = {
    act: act for act in ("goal", "let", "assume", "case", "standing", "define", "choose", "try")
}
_SUBORDINATE = CONDITIONS | {"try", "instance", "reason"}
_MAIN = frozenset("then we it one D there let define assume suppose set gives yields implies".split())
_NO_MAIN = frozenset("so thus hence therefore which where since because ; ) ⟩".split())
_REACH = 40  # units that a look ahead covers, and clauses that a condition can apply to


@dataclass
class _Clause:
    """The state of a clause. A bracket starts another."""

    base: Mood
    mood: Mood
    group: list[Said] = field(default_factory=list)  # what a trailing condition would apply to
    pending: list[Said] = field(default_factory=list)  # the leading conditions
    serving: list[Said] = field(default_factory=list)  # the reasons and "where" clauses after the group
    subjects: list[Said] = field(default_factory=list)  # what "is convex" would describe
    taken: int = 0  # formulas in this mood
    is_trailing: bool = False
    is_closed: bool = False  # the group has had its conditions, so the next clause starts another
    is_constraint: bool = False
    needs_main: bool = False  # as after "setting" and "denoting"


class _Description(NamedTuple):
    """The words before a formula."""

    qualities: tuple[Quality, ...] = ()
    gloss: str = ""
    is_universal: bool = False
    is_doubtful: bool = False


def read(units: list[Unit], mood: Mood = "claim") -> Reading:
    """`mood` is that of a sentence with no words to set it."""
    return _Reader(units, mood).reading


def _counting(units: list[Unit]) -> list[Quality]:
    is_size = len(units) <= 6 and units[-1].text in vocabulary.COUNTED
    return [Quality("count" if is_size else "tally")]


class _Reader:
    def __init__(self, units: list[Unit], mood: Mood) -> None:
        self.reading = Reading(units, units[0].token)
        self._units, self._words, self._default = units, [unit.text for unit in units], mood
        self._clause = _Clause(mood, mood)
        self._outer: list[_Clause] = []
        self._last = ""  # the act of the last phrase, "formula" or "unread"
        self._before = _Description()
        self._glossed: Said | None = None
        self._order: list[list[Said]] = []  # of each group: what is hoisted before it, and the group
        code, at = coded(self._words), 0
        while at < len(units):
            at = self._step(code, at)
        self.reading.saids = [said for saids in self._order for said in saids]
        self._finish()

    def _step(self, code: str, at: int) -> int:
        unit = self._units[at]
        fitting = (found for found in phrases_at(code, at) if self._fits(found[0].act, at, found[1]))
        found = next(fitting, None) if unit.text not in ("R", "D") else None
        if isinstance(unit.holds, Piece) and not found:
            self._formula(unit.holds, at)
            self._last = "formula"
            return at + 1
        if not found or not self._phrase(found[0].act, at, found[1]):
            end = found[1] if found else at + 1
            self.reading.unread += self._units[at:end]
            self._mention(self._units[at:end])
            self._last, self._clause.subjects = "unread", []
            return end
        self.reading.phrases.append(found[0])
        self._last = found[0].act if found[0].act != "link" or self._last in ("", "unread", "title") else self._last
        return found[1]

    def _fits(self, act: str, start: int, end: int) -> bool:
        """Whether a phrase of this kind can stand here."""
        clause, first, following = self._clause, self._words[start], self._words[end : end + 1]
        is_named = bool(clause.subjects) and self._last in ("formula", "close", "predicate", "gloss")
        if first == "T" and act != "attribute":  # as in "T can be bounded by"
            return act == "remark" and clause.mood in ASSERTIONS and self._last != "formula"
        if act == "title":
            return not start and self._words[start + 1] != "case"
        if act in ("predicate", "count", "gloss"):
            is_copula = first in ("is", "are", "be", "denote", "denotes", "represents")
            is_term = is_named and not clause.subjects[-1].piece.clause.relations
            is_copula = is_copula or (first in ("has", "have") and is_named and clause.mood in ("let", "assume"))
            return bool(clause.subjects) and (is_copula or (is_term and (first != "for" or clause.mood == "define")))
        if act == "under":
            return first == "under" or (clause.mood in SUPPOSITIONS | {"if"} and not is_named)
        if act == "number":
            return clause.mood in SUPPOSITIONS and self._last in ("assume", "comma", "and")
        if act == "noun":
            is_first = self._last not in ("formula", "unread") and clause.mood not in ASSERTIONS | {
                "assume",
                "if",
                "case",
            }
            return is_first and end <= start + 3 and vocabulary.PREPOSITIONS.isdisjoint(self._words[start:end])
        if act in ("narration", "remark"):
            is_apart = self._last != "formula" or first in ("which", "that") or following == ["D"]
            is_free = clause.mood in ASSERTIONS | {"where", "define", "mention"} or first == "which"
            return is_apart and is_free and first not in vocabulary.PREPOSITIONS and self._last != "unread"
        return (
            act != "label"
            or clause.mood not in ASSERTIONS
            or following != ["T"]
            or self._words[end - 1] not in vocabulary.PREPOSITIONS
        )

    def _phrase(self, act: str, start: int, end: int) -> bool:
        """Act on a phrase. It is not understood after all if it doesn't fit its clause."""
        units, clause = self._units[start:end], self._clause
        if act in ("predicate", "gloss", "count", "attribute", "label", "noun"):
            return self._describe(act, units)
        fits = True
        if act in _OPENING:
            self._open(_OPENING[act], units)
            fits = not self._outer or self._clause.mood not in SUPPOSITIONS  # in brackets it may be anyone's note
        elif act == "claim" or (act == "remark" and clause.mood not in ("where", "define")):
            fits = self._claim(units)
        elif act == "narration":
            self._before = _Description(is_doubtful=units[-1].text not in ("that", "have", "get", "obtain"))
            clause.subjects = []
        elif act in ("for", "every", "if"):
            self._condition(act, end)
        elif act in ("by", "since"):
            fits = self._reason(act, units)
        elif act in ("where", "some", "exists", "such", "with", "defined"):
            fits = self._subclause(act, units)
        elif act in ("comma", "and", "stop", "open", "close"):
            self._punctuation(act, end)
        elif act in ("chance", "hedge"):
            fits = clause.base in ASSERTIONS and (clause.mood != "if" or self._last == "comma")
            self.reading.is_by_chance |= act == "chance"
            terms = (Said(unit.holds, "mention") for unit in units if isinstance(unit.holds, Piece))
            self.reading.chance = next(terms, None) if act == "chance" else self.reading.chance
            self.reading.is_hedged |= act == "hedge"
            self._set(clause.base)
        elif act == "under":
            self.reading.under += [unit.holds for unit in units if isinstance(unit.holds, Reference)]
            clause.taken += 1
        self.reading.turns |= act in ("turn", "case", "title")
        self.reading.is_loose |= act == "narration"
        if fits and act != "number":
            self._mention(units)
            if act in ("by", "since", "remark", "narration"):
                self._appeal(units)
            elif act in ("let", "define", "exists"):
                self._before = _Description(is_doubtful=units[-1].text == "consider")
        return fits

    def _set(self, mood: Mood, is_base: bool = False) -> None:
        clause = self._clause
        clause.mood, clause.taken, clause.subjects = mood, 0, []
        self._glossed = None if is_base or self._last == "comma" else self._glossed
        clause.is_constraint = clause.is_trailing = clause.needs_main = False
        if is_base:
            clause.base = mood

    def _open(self, mood: Mood, units: list[Unit]) -> None:
        clause = self._clause
        if units[0].text == "where" or (
            mood == "try" and clause.group and clause.base in ASSERTIONS and self._last != "and"
        ):
            self._set("where" if units[0].text == "where" else "try")
            return
        self._set(mood, is_base=mood != "try")
        self.reading.supposes |= mood in ("assume", "case", "standing")
        clause.group, clause.needs_main = [], any(unit.text.endswith("ing") for unit in units)

    def _claim(self, units: list[Unit]) -> bool:
        clause, first = self._clause, units[0].text
        is_supposed = clause.base in SUPPOSITIONS
        goes_on = first in ("we", "it", "one", "the") and (not clause.taken or self._last == "and")
        if clause.mood in ("if", "reason") and goes_on and not clause.taken:
            return True
        if is_supposed and (goes_on or (clause.pending and not clause.group) or self._default == "assume"):
            self._set(clause.base)
            return first in ("we", "it", "one", "the", "then", "namely", "that") or not clause.group
        is_inside = self._last == "formula" and first not in ("we", "it", "one", "then", "so")
        if (is_supposed or clause.mood == "if") and (is_inside or not (clause.taken or clause.group or clause.pending)):
            return False  # as in "suppose that A implies B"
        if (clause.mood in ("exists", "where") and clause.base == "goal") or (
            clause.base == "goal" and not clause.group
        ):
            self._set("goal")
            return True
        self._set("claim", is_base=True)
        clause.group, self.reading.has_claim = [], True
        return True

    def _condition(self, mood: Mood, end: int) -> None:
        clause = self._clause
        is_apart = self._last in ("comma", "and", "stop", "open") or clause.is_trailing
        is_trailing = bool(clause.group) and not (is_apart and self._has_main(end))
        if clause.is_trailing and self._last == "formula":
            is_trailing = True
        if clause.group and not is_trailing:
            is_new = self._last == "comma" or clause.base not in SUPPOSITIONS
            clause.base = self._default if is_new else clause.base
            clause.group, clause.pending = [], []
        self._set(mood)
        clause.is_trailing = is_trailing

    def _has_main(self, start: int) -> bool:
        """Whether a main clause follows the conditions that start here."""
        for at in range(start, min(start + _REACH, len(self._words))):
            word, before = self._words[at], self._words[at - 1]
            if word in _NO_MAIN or (word in _MAIN and before == "and"):
                return False
            if word in _MAIN and at > start:
                return True
            piece = self._units[at].holds
            if word == "R" and isinstance(piece, Piece) and at > start:
                if before in ("R", "T") or (before == "," and not has_lone_side(piece.clause)):
                    return True
        return False

    def _reason(self, act: str, units: list[Unit]) -> bool:
        clause = self._clause
        if clause.mood in SUPPOSITIONS | {"if"} and self._last not in ("comma", "open", "") and not self._outer:
            return False
        self.reading.looks_back |= not self._last and act == "since" and units[0].text not in ("since", "because", "as")
        if clause.base not in ASSERTIONS and not self._outer and self._default != "assume":
            clause.base, clause.group = "claim", []
        if units[0].text not in ("in", "into", "to") or clause.mood != "try":
            self._set("reason")
        return True

    def _subclause(self, act: str, units: list[Unit]) -> bool:
        clause = self._clause
        if act == "where":
            self.reading.looks_back |= not self._last
            self._set("where")
        elif act in ("some", "exists"):
            self._set("exists")
            clause.is_trailing = act == "some"
            return not (clause.pending and clause.base not in ASSERTIONS)  # its witness would depend on them
        elif act == "defined":
            if clause.mood not in ("where", "let", "define"):
                self._set("define" if any(unit.text == "defined" for unit in units) else clause.mood)
            return units[0].text not in ("by", "as") or clause.mood in ("where", "let", "define", "reason")
        elif clause.mood == "exists" and not clause.is_trailing:
            self._set(clause.base)
        elif clause.mood in ASSERTIONS and act == "with":
            self._set("instance" if clause.mood == "reason" else "where" if clause.group else "try")
        elif clause.mood in ASSERTIONS:
            self.reading.appeals.append(spelt(units))
            return units[-1].text in ("satisfy", "satisfies")
        else:
            clause.is_constraint = act == "such" or clause.mood in CONDITIONS
            clause.taken = 0
        return True

    def _punctuation(self, act: str, end: int) -> None:
        clause = self._clause
        following = self._words[end] if end < len(self._words) else ""
        if self._last != "formula" or act != "and":
            self._glossed = None
        if act == "open" and len(self._outer) < _REACH:
            self._outer.append(clause)
            group = clause.group[-1:] if self._words[end - 1] == "⟨" else clause.group
            mood: Mood = "reason" if clause.mood in ASSERTIONS else "mention"
            self._clause = replace(
                clause, mood=mood, group=[*group], serving=[], subjects=[], taken=0, is_trailing=False
            )
        elif act == "close" and self._outer:
            self._clause = self._outer.pop()
        elif act == "stop":
            self._clause = _Clause(self._default, self._default)
        elif act == "and" and self._last == "comma" and clause.is_trailing and following in ("R", "D"):
            self._set(clause.base)
        elif act == "comma" and (clause.mood in _SUBORDINATE or clause.needs_main) and not clause.is_trailing:
            goes_on = following != "D" and clause.taken and (following == "and" or self._has_main(end))
            if not goes_on and not (clause.mood in CONDITIONS and not clause.taken) and not self._outer:
                if clause.needs_main:
                    clause.base, clause.group = self._default, []
                if not (clause.mood == "reason" and clause.group):
                    self._set(clause.base)

    def _describe(self, act: str, units: list[Unit]) -> bool:
        clause = self._clause
        qualities, is_whole = (_counting(units), False) if act == "count" else qualities_of(units)
        gloss = "" if is_whole and act in ("predicate", "attribute") else spelt(units)
        if act in ("attribute", "label", "noun"):
            is_other = act == "label" and units[-1].text in ("of", "in", "on", "at", "to", "between", "that", "and")
            is_universal = units[0].text in ("each", "all", "every")
            is_doubtful = is_other or (act == "label" and self._before.is_doubtful)
            self._before = _Description(() if is_other else tuple(qualities), gloss, is_universal, is_doubtful)
            self._mention(units)
            self.reading.appeals += [gloss] * (act == "label" and clause.mood in ASSERTIONS)
            return True
        domain = units[-1].holds if act == "predicate" and units[-2].text in ("in", "on") else None
        for said in clause.subjects:
            said.qualities += qualities
            said.gloss, said.domain = gloss or said.gloss, domain if isinstance(domain, Piece) else None
            names_it = said.piece.clause.relations and units[0].text in ("is", "are") and clause.mood != "where"
            said.is_doubtful |= bool(names_it and (act == "gloss" or clause.mood in ASSERTIONS))
        self._mention(units)
        self.reading.has_claim |= clause.mood == "claim"
        self._glossed = clause.subjects[-1] if gloss and vocabulary.NOUNS.get(units[-1].text) not in ROLES else None
        clause.subjects = []
        return True

    def _formula(self, piece: Piece, at: int) -> None:
        clause, word = self._clause, self._words[at]
        if self._ends_conditions(piece, word):
            if clause.base not in ASSERTIONS and (clause.needs_main or clause.mood == clause.base):
                clause.base, clause.group = self._default, []
            self._set(clause.base)
        qualities, gloss, is_universal, is_doubtful = self._before
        is_described = self._last in ("attribute", "label", "noun") or (self._last == "narration" and word == "R")
        said = Said(piece, clause.mood, clause.base, is_constraint=clause.is_constraint, is_led=self._last != "unread")
        if is_described:
            said.qualities, said.gloss, said.is_universal, said.is_doubtful = (
                [*qualities],
                gloss,
                is_universal,
                is_doubtful,
            )
        self._before = _Description()
        # In "T, T and T are convex" the terms share the verb. In "R and T is convex" they don't.
        is_listed = (
            word == "T"
            and self._last in ("comma", "and")
            and all(not s.piece.clause.relations for s in clause.subjects)
        )
        is_owner = self._last != "unread" and not (is_described and is_doubtful)
        clause.subjects = [*clause.subjects[-_REACH:] * is_listed, said] * is_owner
        if is_listed and clause.subjects[0] is not said and not said.qualities:
            said.qualities = [*clause.subjects[0].qualities]
        clause.taken += 1
        is_limit = clause.mood == "reason" and [sign.text for sign in piece.clause.relations] == [r"\to"]
        self.reading.is_hedged |= is_limit and self._words[at - 1] == "as"
        said.describes, said.is_recalled = self._glossed, "fix" in self._words[max(at - 3, 0) : at]
        self._place(said)

    def _ends_conditions(self, piece: Piece, word: str) -> bool:
        """Whether this formula is the main clause, though no word says so."""
        clause = self._clause
        if word == "T" or not clause.taken or clause.mood in ASSERTIONS:
            return False
        if clause.mood in CONDITIONS | {"exists"}:
            if self._last == "formula" or (word == "D" and (self._last != "and" or clause.is_trailing)):
                return True
            return clause.mood != "if" and not clause.is_constraint and not has_lone_side(piece.clause)
        is_supposed = clause.mood in SUPPOSITIONS and self._default != "assume"
        return (
            word == "D" and self._last == "comma" and (clause.mood == "try" or (is_supposed and clause.mood == "let"))
        )

    def _place(self, said: Said) -> None:
        clause, mood = self._clause, said.mood
        if mood in CONDITIONS and clause.is_trailing:
            for target in clause.serving or clause.group:
                target.conditions.append(said)
            clause.is_closed = True
        elif mood in CONDITIONS:
            clause.pending = [*clause.pending[-_REACH:], said]
            self._order += [[said]] * (clause.base in ASSERTIONS)
        elif clause.group and (
            mood in ("where", "reason", "try", "instance", "mention") or (mood == "exists" and clause.is_trailing)
        ):
            if mood == "reason":
                said.conditions = [*clause.group[-1].conditions]
            served = next((saids for saids in self._order[::-1][:_REACH] if saids[-1] is clause.group[0]), None)
            if served is None:
                self._order.append([said])
            else:
                served.insert(len(served) - 1, said)
            clause.serving = [*clause.serving[-_REACH:], said]
        else:
            if mood not in ASSERTIONS:
                said.conditions = [*clause.pending]
            self._order.append([said])
            clause.serving = []
            self.reading.has_claim |= mood == "claim" and bool(said.piece.clause.relations)
            if mood not in ("try", "instance", "mention", "exists"):
                clause.group, clause.is_closed = [*clause.group[-_REACH:] * (not clause.is_closed), said], False

    def _mention(self, units: list[Unit]) -> None:
        for unit in units:
            if isinstance(unit.holds, Piece):
                self._order.append([Said(unit.holds, "mention")])
            elif unit.holds and unit.holds not in self.reading.under:
                self.reading.references.append(unit.holds)

    def _appeal(self, units: list[Unit]) -> None:
        names = methods_in(" ".join(unit.text for unit in units))
        over = next((unit.holds for unit in reversed(units) if isinstance(unit.holds, Piece)), None)
        self.reading.methods += [(name, units[0].token, over) for name in names]
        is_bare = all(unit.text in ("since", "because", "as", "by", "from") for unit in units)
        if not is_bare and not (names and SELF_CONTAINED.issuperset(names)):
            self.reading.appeals.append(spelt(units))

    def _finish(self) -> None:
        reading, text = self.reading, " ".join(self._words)
        unread = [unit.text for unit in reading.unread]
        reading.limits = any(map(vocabulary.LIMITING.fullmatch, unread))
        if reading.limits:
            reading.turns |= any(map(vocabulary.TURNING.fullmatch, unread))
            reading.changes = any(map(vocabulary.CHANGING.fullmatch, unread))
            reading.denies = any(map(vocabulary.DENYING.fullmatch, unread))
            lifts = any(vocabulary.LIFTING.fullmatch(word) or word == "not" for word in unread)
            reading.lifts = lifts and any(map(vocabulary.ASSUMED.fullmatch, self._words))
        if unread:
            known = {name for name, _, _ in reading.methods}
            reading.methods += [(name, reading.token, None) for name in methods_in(text) if name not in known]
            reading.is_generic = bool(vocabulary.GENERIC.search(text))
            reading.looks_back |= bool(vocabulary.LOOKING_BACK.match(text))
        reading.adds = bool(re.search(r"\b(also|further|furthermore|moreover|addition|additionally)\b", text))
        reading.announces = bool(
            re.search(r"\b(prove|proof of|proving) (the |our |this )?(main )?(REF|theorem|result)", text)
        )
        reading.is_noncommuting = bool(vocabulary.NONCOMMUTING.search(text))
        reading.conventions = [name for name, words in vocabulary.CONVENTIONS.items() if re.search(words, text)]
        if self._words[-1] in (":", "that") and self._clause.base in SUPPOSITIONS:
            reading.awaits = "assume"
