"""Reading a sentence from left to right, phrase by phrase. Each phrase sets the mood of the formulas after it."""

from __future__ import annotations

import re
from itertools import pairwise
from math import inf
from typing import cast

from stabproof.documents.formulas.brackets import has
from stabproof.documents.formulas.items import spelling
from stabproof.documents.prose import vocabulary
from stabproof.documents.prose.describing import AFTER, BEFORE, Descriptions
from stabproof.documents.prose.events import Reference
from stabproof.documents.prose.matching import coded, phrases_at
from stabproof.documents.prose.methods import SELF_CONTAINED, kind_of, methods_in
from stabproof.documents.prose.moods import Moods
from stabproof.documents.prose.qualities import Quality
from stabproof.documents.prose.readings import ASSERTIONS, SUPPOSITIONS, Appeal, Mood, Reading, Said
from stabproof.documents.prose.roles import roles_in, solutions_in
from stabproof.documents.prose.subjects import methods_named, presented
from stabproof.documents.prose.trust import weigh
from stabproof.documents.prose.units import Piece, Unit
from stabproof.documents.prose.vocabulary import PREPOSITIONS

_OPENING = ("goal", "let", "assume", "case", "standing", "define", "choose", "try")
_PLAIN_NORM = re.compile(r"(\\left|\\[,;])*(\\\||\\l?Vert|\|\|)(\\[,;]|\\cdot|\.)+(\\right)?(\\\||\\r?Vert|\|\|)")
_CONFINED = re.compile(r"\\notin|\\subset(eq)?\\(mathbb)?R|[uwxy]\\in(?!\\mathbb|\\R|t|f|\[)")
_BASE_OF_LOG = re.compile(r"(?<![^ ])\\log( |:?=|\\equiv)\\log_(2|10)(?![^ ])")
_TIMED_MEAN = re.compile(r"(\\[a-z]+)?E_[tk](\W*\\cdot\W*)?")
_OF_THE_PAST = re.compile(r"condition|given|past|history|filtration|sigmaalgebra|\b(round|step|time|iteration)s?\b")
_SET_MARK = re.compile(
    r"\(([a-h]|i+|iv)\)|[-*]|\(?\\(?:bullet|circ|diamond|star|ast|(?:black)?triangleright|rhd|"
    r"(?:Long)?(?:[Rr]ight|[Ll]eft)arrow|implies|impliedby)\)?"
)
_ARRANGED = ("sorted", "ordered", "chosen", "numbered", "labelled", "labeled", "normalised", "normalized", "scaled")
_COPULAS = ("is", "are", "be", "denote", "denotes", "represents")


def read(units: list[Unit], mood: Mood = "claim") -> Reading:
    """`mood` is that of a sentence with no words to set it."""
    return _Reader(units, mood).reading


class _Reader:
    def __init__(self, units: list[Unit], mood: Mood) -> None:
        self.reading = reading = Reading(units, units[0].token)
        self._units, self._words = units, [unit.text for unit in units]
        self._moods, self._descriptions = Moods(units, mood), Descriptions(units)
        self._unread: list[int] = []
        self._is_led, self._phrase_at = False, 0
        code, at = coded(self._words), 0
        while at < len(units):
            at = self._step(code, at)
        reading.saids = list(self._moods.saids())
        if self._words[-1] in (":", "that") and self._moods.clause.base in SUPPOSITIONS:
            reading.awaits = "assume"
        elif self._moods.last in ("assume", "case", "let", "if", "such") or self._moods.is_unfinished:
            self._unread.append(len(units) - 1)
        reading.unread = [units[at] for at in self._unread]
        weigh(reading, self._unread)
        _note_tone(reading)

    def _step(self, code: str, at: int) -> int:
        unit, moods = self._units[at], self._moods
        fitting = (found for found in phrases_at(code, at) if self._fits(found[0].act, at, found[1]))
        phrase, end = next(fitting, (None, at + 1)) if unit.text not in ("R", "D") else (None, at + 1)
        if isinstance(unit.holds, Piece) and not phrase:
            self._formula(unit.holds, at)
            moods.last = "formula"
            return end
        if phrase and self._phrase(phrase.act, at, end):
            self.reading.phrases.append(phrase)
            self._phrase_at = at
            moods.last = phrase.act if phrase.act != "link" or moods.last in ("", "unread", "title") else moods.last
        else:
            self._unread += range(self._phrase_at if moods.last == "if" else at, end)  # a condition that is only words
            self._descriptions.lead("unread", self._words[at:end])
            moods.last = "unread"
        for unit in self._units[at:end] if moods.last != "number" else ():
            if isinstance(unit.holds, Piece):
                moods.mention(unit.holds, is_labelled=self._words[at] == "the" and moods.last != "unread")
            elif unit.holds:
                (self.reading.under if moods.last in ("under", "consider") else self.reading.references).append(
                    unit.holds
                )
        return end

    def _formula(self, piece: Piece, at: int) -> None:
        if self._is_a_range(at):
            self._moods.mention(piece, is_labelled=False)
            return
        said = self._moods.formula(piece, at)
        self._descriptions.formula(said, at, self._moods.last)
        is_described = said.is_labelled or self._words[at + 1 : at + 2] in (["is"], ["are"])
        said.at, said.is_led = at, self._is_led or is_described or self._words[at - 1] in vocabulary.FORMULA_NOUNS
        self.reading.has_formula |= said.mood in ASSERTIONS and bool(piece.clause.relations)
        self.reading.has_claim |= said.mood == "claim" and bool(piece.clause.relations)
        is_limit = [sign.text for sign in piece.clause.relations] == [r"\to"]
        self.reading.is_hedged |= is_limit and self._words[at - 1] == "as"

    def _is_a_range(self, at: int) -> bool:
        """In "summing over t = 1, ..., T" and "summing from t = 1", the formula claims nothing of t."""
        if self._words[at] != "R" or self._moods.clause.mood not in ASSERTIONS:
            return False
        is_first_index = self._words[at - 1] == "from" and self._words[at + 1 : at + 2] in (["to"], ["upto"])
        return is_first_index or self._words[at - 1] in ("over", "across")

    def _fits(self, act: str, start: int, end: int) -> bool:
        """Whether a phrase of this kind can stand here."""
        mood, last = self._moods.clause.mood, self._moods.last
        first, following = self._words[start], self._words[end : end + 1]
        if act == "moment" and following in (["given"], ["conditionalon"], ["conditioned"]):
            return False
        if act == "gloss" and "and" in self._words[start:end]:  # two descriptions need two symbols
            named = self._units[start - 1].holds
            if not (isinstance(named, Piece) and has(named.clause.sides[0], (",",))):
                return False
        if act in AFTER:  # in "positive and log L-Lipschitz", what is Lipschitz is the noun
            return self._can_describe(act, first) and not (first == "T" and last in BEFORE)
        if act == "likelihood":
            shown = self._units[end].holds
            return isinstance(shown, Piece) and has(shown.clause.sides[0][:1], ("$P_bb", "@Pr"))
        if act == "defined" and following == ["R"] and end == start + 1:
            return mood == "define" and last == "formula"
        if act == "remark" and first in ("changes", "shifts", "moves"):
            return self.reading.phrases[-1:] != [] and "removing" in self.reading.phrases[-1].pattern
        if first == "T" and act not in ("attribute", "running"):  # as in "T can be bounded by"
            return act == "remark" and mood in ASSERTIONS and last != "formula"
        if act == "remark" and self._words[start:end] in (["the", "sets"], ["the", "updates"]):
            return False
        if act in ("narration", "remark") and vocabulary.EXISTING.match(" ".join(self._words[start : start + 3])):
            return "D" not in self._words[start:]
        if act in ("narration", "remark"):
            is_apart = last != "formula" or first in ("which", "that") or following == ["D"] or first.endswith("ing")
            is_free = mood in ASSERTIONS | {"where", "define", "mention"} or first == "which"
            return is_apart and is_free and first not in PREPOSITIONS and last != "unread"
        if act == "since" and first == "as" and following == ["D"]:  # "we write the error as D" gives no reason
            return self._words[start - 1] in (",", "D", "⟨", "(") or not start
        if act == "link" and first == "respectively":  # after "for x > 0 and x < 0" it would pair them with the claims
            return self._words.count("D") > 1 and {"R", "for", "if", "when"}.isdisjoint(
                self._words[: self._words.index("D")] + self._words[start - 1 : start]
            )
        if act == "attribute" and following == ["D"]:
            return mood in SUPPOSITIONS | {"choose", "try"} and last == "with"
        if act == "define" and first == "denote" and last == "formula" and following != ["T"]:
            return False  # "let x denote the minimiser of f" describes x
        if act == "for" and first == "over":
            return self._words[start - 1 : start] == ["R"] and mood in ("let", "define")
        if act == "for" and first == "given" and self._words[start - 1 : start] == ["for"]:
            return False  # "for given reals a and b" doesn't say "for all"
        if act == "such" and first == "so":  # "chosen so that" puts a condition, and ", so that" draws a conclusion
            return last == "gloss" and mood in ("let", "choose") and self._words[start - 1] in _ARRANGED
        if act == "some" and end == start + 1:
            return bool(self._moods.clause.group) and self._moods.clause.base in ASSERTIONS
        if act == "link" and end == start + 2 and self._words[start + 1] == ")":
            return not start
        if act == "equivalent":
            group, before = self._moods.clause.group, self._words[max(start - 2, 0) : start]
            is_after_a_display = before[-1:] == ["D"] or before == ["D", ","]
            return is_after_a_display and mood in ("claim", "goal") and bool(group) and not group[-1].is_doubtful
        if act == "try" and first == "if":
            piece = self._units[end].holds
            return isinstance(piece, Piece) and piece.clause.relations[0].text == "="
        if act == "attribute" and first in ("all", "every", "each") and end == start + 1:
            is_said = self._words[end : end + 2] in (["T", verb] for verb in ("is", "are", "has", "have", "be"))
            is_supposed = mood in SUPPOSITIONS and last in ("", "assume", "standing", "title", "and")
            return (last == "and" and mood == "every") or (is_said and is_supposed)
        if act == "noun":
            is_first = last not in ("formula", "unread") and mood not in ASSERTIONS | {"assume", "if", "case"}
            return is_first and end <= start + 3 and PREPOSITIONS.isdisjoint(self._words[start:end])
        return {
            "running": mood in SUPPOSITIONS | {"if"},
            "restated": mood in SUPPOSITIONS - {"let"} and last in ("", "assume", "case", "standing", "and"),
            "applied": mood in SUPPOSITIONS | {"if"} and last == "formula",
            "title": not start and (first == "(" or (end <= 4 and following != ["D"])),
            "under": first == "under" or (mood in SUPPOSITIONS | {"if"} and last != "formula"),
            "number": mood in SUPPOSITIONS and last in ("assume", "comma", "and"),
            "label": mood not in ASSERTIONS or not (self._words[end - 1] in PREPOSITIONS or following == ["D"]),
            "attribute": last not in ("narration", "unread"),
        }.get(act, True)

    def _can_describe(self, act: str, first: str) -> bool:
        """Words with no verb describe a symbol only if it is being introduced, or stands alone."""
        subjects, last = self._descriptions.subjects, self._moods.last
        is_introduced = self._moods.clause.mood not in ASSERTIONS | {"if", "case", "mention"}
        if act == "moment" and last == "and" and self._descriptions.goes_back():
            return True
        if not subjects:  # as in "be a random variable, with mean m"
            goes_on = act in ("moment", "predicate") or (
                (first not in vocabulary.STRUCTURAL | {"and"} and is_introduced and last == "comma")
                or (first == "with" and is_introduced)
            )
            return bool(self._descriptions.described) and goes_on and first not in _COPULAS and last != "unread"
        if first in _COPULAS or (first in ("has", "have") and (is_introduced or act != "gloss")):
            return last not in ("and", "open")
        said = subjects[-1]
        if last not in ("formula", "close") or (first == "T" and last != "formula"):
            return False
        if said.piece.clause.relations:
            is_named = first in ("a", "an", "the") or first.endswith(("s", "ed", "ing")) or first == "represent"
            return (is_named and said.mood in ("let", "where")) or (said.is_labelled and first in ("of", "between"))
        if first == "that" and Quality("event") in said.qualities:
            return True
        return first in PREPOSITIONS - {"for"} or (is_introduced and (first != "for" or said.mood == "define"))

    def _phrase(self, act: str, start: int, end: int) -> bool:
        """Act on a phrase. It is not understood after all if it doesn't fit its clause."""
        units, words, reading, mood = (
            self._units[start:end],
            self._words[start:end],
            self.reading,
            self._moods.clause.mood,
        )
        if act in BEFORE:
            if (act == "label" or words[0] == "the") and self._moods.last == "formula":
                self._moods.main_clause()
            self._descriptions.before(act, units, mood)
            reading.appeals += [Appeal("appeal", units)] * (
                act == "label" and mood in ASSERTIONS and end < len(self._words) and self._words[end] != "T"
            )
            return True
        if act in AFTER:
            self._descriptions.after(act, units, mood)
            return True
        is_first = not self._moods.last
        if not self._sets_mood(act, words, end):
            return False
        self._descriptions.lead(act, words)
        if act in ("claim", "since", "by", "remark", "narration", "where", "such", "for", "every", "if", "exists"):
            is_worded = act in ("by", "remark", "narration") and not self._is_bare(units)
            self._is_led = not is_worded or words[-2:] == ["fact", "that"] or (act == "remark" and "REF" in words)
        elif act == "link" and is_first:
            self._is_led = True
        elif act == "comma" and self._moods.clause.mood == "claim" and reading.phrases:
            self._is_led = self._is_led or reading.phrases[-1].act in ("by", "since")
        reading.turns |= act in ("turn", "case", "title")
        if words == ["so"]:
            reading.narrated_at = reading.narrated_at if self._words[end : end + 1] != ["assume"] else inf
        elif act == "narration":
            reading.is_loose, reading.narrated_at = True, min(reading.narrated_at, start)
        reading.supposes |= act in ("assume", "case", "standing")
        reading.has_claim |= act in ("claim", "remark") and self._moods.clause.mood == "claim"
        reading.looks_back |= is_first and (
            act == "where" or (act == "since" and words[0] not in ("since", "because", "as", "given"))
        )
        reading.is_by_chance |= act == "chance"
        reading.is_hedged |= act == "hedge"
        if act == "chance":
            reading.chance_at = units[0].token if "probability" in words else reading.chance_at
            reading.chance = next((Said(u.holds, "mention") for u in units if isinstance(u.holds, Piece)), None)
        elif act in ("by", "since", "remark", "narration") or (act == "such" and mood in ASSERTIONS):
            self._appeal(units, is_subject=act == "remark")
        return True

    def _sets_mood(self, act: str, words: list[str], end: int) -> bool:
        moods, clause = self._moods, self._moods.clause
        if act in (*_OPENING, "consider"):
            return moods.open("let" if act == "consider" else cast(Mood, act), words)
        if act == "claim" or (act == "remark" and clause.mood not in ("where", "define")):
            return moods.claim(words[0])
        if act in ("by", "since"):
            return moods.reason(words[0])
        if act in ("some", "exists"):
            return moods.exists(is_trailing=act == "some")
        if act in ("such", "with"):
            return moods.constraint(act, end)
        if act == "defined":
            return moods.defined(words)
        if act in ("for", "every", "if"):
            moods.condition(cast(Mood, act), end)
        elif act in ("comma", "and", "stop", "open", "close"):
            moods.punctuation(act, end)
        elif act == "where":
            moods.set("where")
        elif act == "under":
            clause.taken += 1
        elif act in ("chance", "hedge"):
            fits = clause.base in ASSERTIONS and (clause.mood != "if" or moods.last == "comma")
            moods.set(clause.base)
            return fits
        return True

    def _is_bare(self, units: list[Unit]) -> bool:
        return all(unit.text in vocabulary.BARE_REASONS or isinstance(unit.holds, Reference) for unit in units)

    def _appeal(self, units: list[Unit], is_subject: bool) -> None:
        names = methods_in(" ".join(unit.text for unit in units))
        over = next((unit.holds for unit in reversed(units) if isinstance(unit.holds, Piece)), None)
        self.reading.methods += [(name, units[0].token, over) for name in names]
        if not self._is_bare(units) and not (names and SELF_CONTAINED.issuperset(names)):
            self.reading.appeals.append(Appeal(kind_of(" ".join(unit.text for unit in units), is_subject), units))


def _note_tone(reading: Reading) -> None:
    """What single words tell of a sentence. None of it makes a formula a fact."""
    words = [unit.text for unit in reading.units]
    text = " ".join(words)
    if reading.unread:
        known = {name for name, _, _ in reading.methods}
        reading.methods += [(name, reading.token, None) for name in methods_in(text) if name not in known]
        reading.looks_back |= bool(vocabulary.LOOKING_BACK.match(text))
    reading.roles = [Said(piece, "mention", qualities=[Quality(role)]) for role, piece in roles_in(reading.units)]
    reading.is_generic = bool(vocabulary.GENERIC.search(text))
    reading.adds = bool(vocabulary.ADDING.search(text))
    reading.supposes |= bool(reading.unread) and bool(vocabulary.LETTING_BE.match(text))
    reading.is_marked = bool(mark := _item_mark(reading))
    is_titled = any(phrase.act in ("turn", "title") for phrase in reading.phrases[:1]) and words[0] != "step"
    reading.item = mark or ("" if not is_titled else "1" if "first" in words[:4] else "•")
    reading.opens_a_case = not reading.is_clear and _opens_a_case(reading, text)
    reading.sets_the_scene = not (reading.is_clear or reading.has_claim) and bool(vocabulary.SETTING.match(text))
    reading.is_parallel = bool(vocabulary.PARALLEL.match(text))
    reading.is_anew = bool(vocabulary.ANEW.match(text))
    reading.rewrites = bool(re.search(r"\bwrit(e|ing) .*\bas D", text))
    reading.assumes_only = bool(re.search(r"\b((assum|suppos)\w* only|only (assum|suppos)\w*|no assumptions?)\b", text))
    reading.goes_on = bool(vocabulary.GOING_ON.match(text))
    reading.singled = [
        unit.holds
        for at, unit in enumerate(reading.units)
        if unit.text == "T"
        and isinstance(unit.holds, Piece)
        and vocabulary.SINGLING.search(" ".join(words[max(at - 4, 0) : at]))
    ]
    reading.solutions = list(solutions_in(reading.units))
    reading.is_for_a_section = bool(re.search(r"\b(this|the) (section|subsection|appendix)\b", text))
    reading.starts_anew = bool(vocabulary.TURNING.fullmatch(words[0]))
    reading.alters_a_rule = not reading.has_formula and bool(vocabulary.ALTERING.search(text))
    reading.presented = list(presented(reading.units))
    if text == "let T be as in REF":
        piece, reference = (unit.holds for unit in reading.units if unit.holds)
        reading.alike = [(cast(Piece, piece), cast(Reference, reference))]
    reading.named = list(methods_named(reading.units))
    reading.adopts = bool(re.match(r"we (use|adopt|work with) the (\w*normali[sz]ed|\w+ (variant|version)) ", text))
    reading.moves_on = bool(vocabulary.MOVING_ON.match(text))
    reading.justifies = bool(vocabulary.JUSTIFYING.match(text))
    reading.announces = bool(vocabulary.ANNOUNCING.search(text))
    reading.is_noncommuting = bool(vocabulary.NONCOMMUTING.search(text))
    reading.conventions = [name for name, pattern in vocabulary.CONVENTIONS.items() if re.search(pattern, text)]
    formulas = (unit.holds.maths for unit in reading.units if isinstance(unit.holds, Piece))
    terms = ["".join(token.text for token in maths.tokens if token.text not in " {}") for maths in formulas]
    is_of_the_past = _OF_THE_PAST.search(text) and not re.search(r"(condition\w*( on)?|given) R\b", text)
    if any(map(_TIMED_MEAN.fullmatch, terms)) and "expect" in text and not is_of_the_past:
        reading.conventions.append("other expectation")
    if "frobenius" in words and (not terms or any(map(_PLAIN_NORM.fullmatch, terms))):
        reading.conventions.append("frobenius")
    if any(map(_CONFINED.search, terms)):
        reading.conventions.append("constraints")
    if _BASE_OF_LOG.search(" ".join(terms)):
        reading.conventions += ["other logarithm", "declared logarithm"]
    if "other norm" in reading.conventions and _names_euclids_norm(reading):
        reading.conventions.remove("other norm")
    elif "other norm" in reading.conventions and any(map(_PLAIN_NORM.fullmatch, terms)):
        reading.conventions.append("declared norm")


def _item_mark(reading: Reading) -> str:
    units = reading.units
    words, first = [unit.token.text if unit.text == "NUM" else unit.text for unit in units[:5]], units[0].holds
    if isinstance(first, Piece) and (mark := _SET_MARK.fullmatch("".join(token.text for token in first.maths.tokens))):
        return mark[1] or "•"
    if isinstance(first, Reference) and first.number.isdigit() and not first.noun:
        words[:1] = first.number, ")"
    found = vocabulary.ITEM.match(" ".join(words))
    return found[1] or found[2] if found else ""


def _opens_a_case(reading: Reading, text: str) -> bool:
    """Whether words that are not read may confine the sentences after them to some of the values."""
    if reading.has_formula or any(said.trust == "sure" and said.piece.clause.relations for said in reading.saids):
        return False
    if vocabulary.TREATING.match(text):
        return not vocabulary.OF_THE_ARGUMENT.search(text)
    return bool(vocabulary.BRANCHING.search(text)) and not vocabulary.REJOINING.search(text)


def _names_euclids_norm(reading: Reading) -> bool:
    """Whether the first norm that a sentence names is that one, as in "the $\\ell_2$ norm"."""
    before = next((unit for unit, after in pairwise(reading.units) if after.text == "norm"), None)
    if before and isinstance(before.holds, Piece):
        return bool(re.fullmatch(r"((ell|l|L)[_^])?\{?2\}?", spelling(before.holds.clause.sides[0])))
    return before is not None and before.text in ("euclidean", "standard", "usual")
