"""Tying a description to the symbols that it is about."""

from __future__ import annotations

import re
from typing import NamedTuple

from stabproof.documents.formulas.brackets import has
from stabproof.documents.formulas.items import spelling
from stabproof.documents.prose.moods import REACH
from stabproof.documents.prose.qualities import ROLES, Quality, qualities_of
from stabproof.documents.prose.readings import ASSERTIONS, Mood, Said, spelt
from stabproof.documents.prose.units import Piece, Unit
from stabproof.documents.prose.vocabulary import COUNTED, FORMULA_NOUNS, NOUNS, PLURALS, PREPOSITIONS

BEFORE = ("attribute", "label", "noun")
AFTER = ("predicate", "count", "moment", "gloss")
_VERBS = frozenset("is are has have satisfy satisfies obeys of".split())
_METRIC = ("lipschitz", "nonexpansive", "smooth", "strongly convex", "bounded")
_USUAL_NORM = re.compile(r"(ell|l|L)[_^]\{2\}|\\\|\\cdot\\\|(_\{2\})?")
_RESTRICTING = frozenset("even odd prime power multiple divisible dyadic large small linear quadratic".split())
_RELATING = ("minimiser", "norm", "subgradient", "diameter", "supported", "pmf")
_MEMBERS = frozenset("variable variables number numbers reals scalar scalars point points".split())
_PLACED = ("values", "distribution")  # the set after these is no domain that confines them
_OWNING = PREPOSITIONS - {"for", "given", "with"}


class _Description(NamedTuple):
    qualities: tuple[Quality, ...] = ()
    gloss: str = ""
    is_universal: bool = False
    is_doubtful: bool = False


class Descriptions:
    def __init__(self, units: list[Unit]) -> None:
        self._words = [unit.text for unit in units]
        self.subjects: list[Said] = []  # what "is convex" would describe
        self.described: list[Said] = []  # what was last described, as "and mean m" would go on to do
        self._next = _Description()
        self._glossed: Said | None = None
        self._may_name_a_formula = False
        self._random: list[Said] = []  # what was called random just before a "with"
        self._plural: list[Quality] = []  # the sort of all in a list

    def lead(self, act: str, words: list[str]) -> None:
        """Take note of a phrase that describes nothing."""
        if act != "and":
            self._random = [said for said in self.described if act == "with" and Quality("random") in said.qualities]
        if act != "and" or self.subjects:
            self.described = self.described if act in ("comma", "and", "link") else []
        if act not in ("comma", "and", "open", "close", "link"):
            self.subjects, self._plural = [], []
        if act not in ("such", "with", "where", "link", "for", "every", "if", "by", "since") and (
            act != "and" or not self.subjects
        ):
            self._glossed = None
        self._may_name_a_formula = words[-1] == "consider"
        self._next = _Description(is_doubtful=act == "narration" and words[-1] not in ("have", "get", "obtain"))

    def goes_back(self) -> bool:
        """In "a random variable with R and mean m" the mean is not that of the last formula's symbol."""
        if not (self._random and self.subjects and self.subjects[-1].piece.clause.relations):
            return False
        self.subjects, self.described = [], self._random
        return True

    def before(self, act: str, units: list[Unit], mood: Mood) -> None:
        qualities, is_whole = qualities_of(units)
        is_of_another = act == "label" and units[-1].text in (*PREPOSITIONS, "that", "and")
        if act == "label" and len(units) > 3 and units[-2].text in _OWNING - {"of"}:  # "the vector at time t"
            units, qualities, is_whole = units[-1:], *qualities_of(units[-1:])
        is_doubtful = is_of_another or (act == "label" and self._may_name_a_formula)
        is_plain = (is_whole and act == "attribute") or mood in ASSERTIONS
        is_universal = units[0].text in ("each", "all", "every")
        self._next = _Description(
            tuple(qualities) * (not is_of_another), "" if is_plain else spelt(units), is_universal, is_doubtful
        )

    def after(self, act: str, units: list[Unit], mood: Mood) -> None:
        qualities, is_whole = _qualities(act, units)
        is_whole = is_whole and (
            act != "gloss" or (bool(qualities) and (units[-1].text != "T" or units[-2].text in ("set", "alphabet")))
        )
        said_before = {each.word for said in self.subjects for each in said.qualities}
        is_whole |= "distribution" in said_before and [unit.text for unit in units] in (["on", "T"], ["over", "T"])
        gloss = "" if is_whole else spelt(units)
        is_placed = act == "predicate" and len(units) > 1 and units[-2].text in ("in", "on")
        domain = units[-1].holds if is_placed and all(each.word not in _PLACED for each in qualities) else None
        self.described = self.subjects or self.described
        if (
            qualities[1:]
            and qualities[1].word == "values"
            and all(Quality("function") in s.qualities for s in self.described)
        ):
            qualities = qualities[1:]  # a function with values in a set need not be random
        for said in self.described:
            said.qualities += qualities
            said.gloss = gloss or said.gloss
            said.is_restricted |= any(unit.text in _RESTRICTING for unit in units)
            said.is_doubtful |= _names_another_distance(units) and any(each.word in _METRIC for each in said.qualities)
            said.glossed_by += (unit.holds for unit in units if gloss and isinstance(unit.holds, Piece))
            said.is_doubtful |= bool(said.domain and domain)  # "convex in x and concave in y"
            said.domain = domain if isinstance(domain, Piece) else said.domain
            # "x > 0 is required", and "then z = x + y is convex", which only names z.
            names_it = said.piece.clause.relations and units[0].text in ("is", "are")
            names_it = names_it and mood != "where" and not (said.mood == "define" and _is_equation(said))
            said.is_doubtful |= bool(names_it and (act == "gloss" or (mood in ASSERTIONS and _is_equation(said))))
        is_open = bool(gloss) or any(quality.word in ("set", "event") for quality in qualities)
        self._glossed = self.described[-1] if is_open and NOUNS.get(units[-1].text) not in ROLES else None
        self.subjects = []

    def formula(self, said: Said, at: int, last: str) -> None:
        words, description = self._words, self._next
        for other in self.described if last == "moment" and words[at] == "R" else ():  # "with variance v > 0"
            other.qualities[-1] = other.qualities[-1]._replace(constant=said.piece)
        self._next = _Description()
        if last in BEFORE or (last == "narration" and words[at] == "R"):
            said.qualities, said.gloss = [*description.qualities], description.gloss
            said.is_universal, said.is_doubtful = description.is_universal, description.is_doubtful
            said.is_labelled = last in BEFORE
            said.gloss = "" if last == "label" and words[at] == "R" else said.gloss  # it only names what R describes
            # "The losses R are measurable" says R, and "the method checks R" doesn't.
            is_said = words[at - 1] in FORMULA_NOUNS or not _VERBS.isdisjoint(words[at + 1 : at + 2])
            said.is_doubtful |= last == "label" and words[at] == "R" and said.mood == "claim" and not is_said
        said.describes, said.is_recalled = self._glossed, "fix" in words[max(at - 3, 0) : at]
        if said.mood == "claim" and self._glossed and words[self._glossed.at + 1] == "that" and words[at - 1] == "has":
            said.describes = None  # in "the event B that … has R", the main clause has begun
        # In "f, g and h are convex" the terms share the verb. In "x > 0 and f is convex" they don't.
        is_listed = words[at] == "T" and last in ("comma", "and") and bool(self.subjects)
        is_listed = is_listed and not any(other.piece.clause.relations for other in self.subjects)
        # They do in "the losses R and the weights T are bounded", too.
        is_coupled = last == "label" and bool(self.subjects) and self.subjects[-1].is_labelled
        is_coupled = (
            is_coupled and words[self.subjects[-1].at + 1 :][:2] == ["and", "the"] and words[at + 1 :][:1] == ["are"]
        )
        if is_listed and not said.qualities:
            said.qualities = [*self.subjects[0].qualities]
        elif last in ("comma", "and") and words[at] == "R" and self._plural and _is_equation(said):
            said.qualities = [*self._plural]  # as in "define the matrices A = …, B = … and C = …"
        if last in BEFORE:
            sorts = [each for each in said.qualities if each.word in ("distribution", "matrix", "vector", "event")]
            has_verb = words[at - 1].endswith("s") and words[at + 1 : at + 2] in (["satisfy"], ["obey"], ["are"])
            said.is_plural = (words[at - 1] in PLURALS or has_verb) and {"two", "some", "both", "those"}.isdisjoint(
                words[max(at - 4, 0) : at]
            )
            self._plural = sorts * (said.is_plural and said.mood in ("let", "define"))
        is_owner = last != "unread" and not (last in BEFORE and said.is_doubtful) and not self._is_owned(at)
        # In "the entries of X_n, n = 1, 2, …, are signs", it is not n that is described.
        sides = said.piece.clause.sides
        is_owner &= not (last == "comma" and len(sides) == 2 and len(sides[0]) == 1 and has(sides[1], (r"\dots",)))
        self.subjects, self.described = [*self.subjects[-REACH:] * (is_listed or is_coupled), said] * is_owner, []

    def _is_owned(self, at: int) -> bool:
        """In "the gradients of f and g are bounded", neither f nor g is."""
        words = self._words
        while at > 1 and words[at - 1] in ("and", ",") and words[at - 2] in ("T", ","):
            at -= 2 if words[at - 2] == "T" else 1
        return at > 0 and words[at - 1] in _OWNING


def _names_another_distance(units: list[Unit]) -> bool:
    """As "with respect to the l1 norm" does, and "with respect to x" doesn't."""
    words = {unit.text for unit in units}
    spelt = [spelling(unit.holds.clause.sides[0]) for unit in units if isinstance(unit.holds, Piece)]
    is_named = not words.isdisjoint(("norm", "seminorm", "metric", "distance", "relative"))
    is_named = is_named or ("respect" in words and not all(map(str.isalpha, spelt)))
    is_usual = "euclidean" in words or any(_USUAL_NORM.fullmatch(each.replace(" ", "")) for each in spelt)
    return is_named and not is_usual


def _is_a_space(piece: Piece) -> bool:
    return piece.clause.sides[0][0].text == "$R_bb" if piece.clause.sides[0] else True


def _is_equation(said: Said) -> bool:
    return said.piece.clause.relations[0].text == "="


def _qualities(act: str, units: list[Unit]) -> tuple[list[Quality], bool]:
    if act == "count":
        return [Quality("count" if len(units) <= 6 and units[-1].text in COUNTED else "tally")], len(units) == 1
    if act == "moment" and any(unit.text == "independent" for unit in units):
        other, *given = (unit.holds for unit in units if isinstance(unit.holds, Piece))
        return [Quality("independent of", other, *given[-1:])], True
    words, pieces = [unit.text for unit in units], [unit.holds for unit in units if isinstance(unit.holds, Piece)]
    if act == "moment" and (word := next((each for each in words if each in _RELATING), "")):
        return [Quality(word, *pieces)], True
    if act == "moment" and not {"minimum", "minimal", "infimum"}.isdisjoint(words):
        return [Quality("least value", *pieces)], True
    if act == "moment" and "uniform" in words:
        if "distribution" in words:
            return [Quality("distribution"), Quality("carried", *pieces), Quality("even")], True
        return [Quality("random"), Quality("uniform among" if "among" in words else "uniform", *pieces)], True
    if act == "moment" and "simplex" in words:
        return [Quality("probability vector")], True
    if act == "predicate" and words[-2:] == ["in", "T"] and words[-3] in _MEMBERS and not _is_a_space(pieces[-1]):
        qualities, is_whole = qualities_of(units[:-2])
        return [*qualities, Quality("values", pieces[-1])], is_whole
    if act == "moment":
        word = next(unit.text for unit in reversed(units) if unit.text in ("mean", "variance", "values"))
        value = units[-1].holds
        return [Quality("random"), Quality(word, value if isinstance(value, Piece) else None)], True
    return qualities_of(units)
