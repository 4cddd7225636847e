"""Relations that are put in words: "X is at most Y", "the left-hand side of (3) is equal to Y", "we write X for Y"."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from stabproof.documents.formulas.brackets import has
from stabproof.documents.formulas.items import Item, spelling
from stabproof.documents.formulas.rows import Clause
from stabproof.documents.prose.events import Reference
from stabproof.documents.prose.units import Piece, Unit, is_index_of
from stabproof.documents.prose.vocabulary import PREPOSITIONS

_SIGNS = {
    "<=": "(upper bounded|bounded above|bounded from above|bounded) by|atmost|(no|not) (more|greater|larger) than",
    ">=": "(lower bounded|bounded below|bounded from below) by|atleast|(no|not) (less|smaller) than",
    "=": "equal to",
}
_COMPARISON = re.compile(
    r"(?<![^ ])(?:the (?:term |quantity |sum |integral )?)?"
    r"(?:(?P<side>right hand side|left hand side|rhs|lhs) (?:of|in) REF|T) "
    rf"(?:is|can be) (?:(?:thus|then|therefore|also) )?(?P<sign>{'|'.join(_SIGNS.values())}) (?:: )?T "
)
_NAMING = re.compile(
    r"(?<![^ ])(?:(?:use|and) T to denote|let T (?:denote|stand for)|write T (?:for|to denote|as shorthand for)|"
    r"(?:denote|abbreviate) T (?:by|as)) T (?=$|[,;] |and )"
)
_WITH_CONSTANT = re.compile(
    r"(?<![^ ])(?<!T )(?P<kept>(?:lipschitz|smooth|strongly convex) (?:functions? )?)with (?:a |the )?"
    r"(?:lipschitz |smoothness )?(?:constant|parameter|modulus) [TR] (?=$|[,;] |and |then )"
)
_RANGED = re.compile(
    r"(?<![^ ])T (?:,|for) R (?:, )?"
    r"(?=(?P<rest>(?:be|is|are|denotes?) "
    r"(?:(?![,;:DR(] |(?:then|such|with|where|that|for) |and (?:[TR]|let|assume|suppose) )\S+ )+))"
)
_DRAWING = frozenset("random noise variable variables drawn sampled in with has have follows".split())
_BOUNDED_BELOW = re.compile(r"(?<![^ ])(lower bounded|bounded (from )?below) (?=$|[,;] (?!by)|and |function )")
_OF_THE_GRADIENT = re.compile(r"(?<![^ ])the gradients? of T (?:is|are) T lipschitz ")
# The first and the last side of the display that a reference names.
SidesOf = Callable[[Reference], tuple[Sequence[Item], Sequence[Item]] | None]


def with_comparisons(units: list[Unit], sides_of: SidesOf) -> list[Unit]:
    result = list(units)
    for found, start, end in matches(_COMPARISON, units):
        is_of_another = start > 0 and units[start - 1].text in (*PREPOSITIONS, "by", "and", "times", "T")
        is_whole = end == len(units) or not units[end].text.startswith(("times", "plus", "minus", "T"))
        if is_whole and not is_of_another and (unit := _relation(units[start:end], found, sides_of)):
            result[start:end] = [unit]
    return result


def with_namings(units: list[Unit]) -> list[Unit]:
    """ "We use X to denote Y" becomes "we define X := Y"."""
    result = list(units)
    for _, start, end in matches(_NAMING, units):
        pieces = (unit.holds for unit in units[start:end] if isinstance(unit.holds, Piece))
        name, value = sorted(pieces, key=lambda piece: len(spelling(piece.clause.sides[0])))
        sides, verb = [name.clause.sides[0], value.clause.sides[0]], units[start]
        is_in_order = name is units[start + 1].holds or verb.text in ("denote", "abbreviate")
        if is_in_order and sides[0][0].text[0] == "$" and not has([*sides[0], *sides[1]], (",", ":", r"\cdot")):
            clause = Clause(sides=sides, relations=[Item(":=", units[end - 2].token)])
            lead = verb if verb.text == "and" else verb._replace(text="define")
            result[start:end] = [lead, Unit("R", verb.token, Piece(value.maths, clause, is_main=True, is_worded=True))]
    return result


def _relation(units: Sequence[Unit], found: re.Match[str], sides_of: SidesOf) -> Unit | None:
    subject, bound = next(unit.holds for unit in units if unit.holds), units[-1].holds
    sides = sides_of(subject) if isinstance(subject, Reference) else None
    left = subject.clause.sides[0] if isinstance(subject, Piece) else sides[found["side"][0] == "r"] if sides else ()
    if not left or not isinstance(bound, Piece) or has([*left, *bound.clause.sides[0]], (",", ":")):
        return None
    if found["sign"] == "bounded by" and len(left) <= 3:  # of a function or a vector, that speaks of its size
        return None
    sign = next(sign for sign, words in _SIGNS.items() if re.fullmatch(words, found["sign"]))
    verb = next(unit.token for unit in units if unit.text in ("is", "be"))
    clause = Clause(sides=[list(left), bound.clause.sides[0]], relations=[Item(sign, verb)])
    return Unit("D" if bound.maths.environment else "R", verb, Piece(bound.maths, clause, is_main=True, is_worded=True))


def with_constants(units: list[Unit]) -> list[Unit]:
    """ "Lipschitz with constant L" becomes "L-Lipschitz", and "the gradient of f is L-Lipschitz" "f is L-smooth"."""
    result = list(units)
    for found, start, end in matches(_WITH_CONSTANT, result):
        last, count = result[end - 1], found["kept"].count(" ")
        if isinstance(last.holds, Piece) and last.holds.clause.sides[0] and not has(last.holds.clause.sides[0], "0,"):
            constant = Piece(last.holds.maths, Clause(sides=[last.holds.clause.sides[0]]), is_main=True)
            bound = [result[start + count], last] * (last.text == "R")
            result[start:end] = [Unit("T", last.token, constant), *result[start : start + count], *bound]
    for _, start, end in matches(_BOUNDED_BELOW, result):  # which gives a step nothing to use
        result[start:end] = [result[start]._replace(text="proper")]
    for _, start, end in matches(_OF_THE_GRADIENT, result):
        result[start:end] = [*result[end - 4 : end - 1], result[end - 1]._replace(text="smooth")]
    return result


def with_ranges(units: list[Unit]) -> list[Unit]:
    """ "Let X_i, i = 1, ..., n, be positive" becomes "let X_i be positive for i = 1, ..., n"."""
    result = list(units)
    for found, start, end in matches(_RANGED, units):
        term, within = (unit.holds for unit in units[start:end] if isinstance(unit.holds, Piece))
        sides = within.clause.sides
        if is_index_of(sides[1 if len(sides) > 2 else 0], term.clause.sides[0]):
            stop = end + found["rest"].count(" ")
            result[start + 1 : stop] = [*result[end:stop], units[start + 1]._replace(text="for"), units[start + 2]]
    return result


def with_laws(units: list[Unit]) -> list[Unit]:
    """`A = N(m, v)` is a draw from that law, unless the sentence calls A a distribution."""
    words = {unit.text for unit in takewhile(lambda unit: unit.text not in ("such", "where"), units)}
    if not words.isdisjoint(("distribution", "distributions", "measure", "measures")) and words.isdisjoint(_DRAWING):
        for clause in (unit.holds.clause for unit in units if isinstance(unit.holds, Piece)):
            first = clause.sides[0][:1]
            if (
                [(sign.text, sign.token.text) for sign in clause.relations] == [(r"\law", "=")]
                and first
                and first[0].text[1:2].isupper()
                and not has(clause.sides[1], ("+", "-"))
            ):
                clause.relations[0] = clause.relations[0]._replace(text="=")
    return units


def matches(pattern: re.Pattern[str], units: Sequence[Unit]) -> list[tuple[re.Match[str], int, int]]:
    """Each with the units at which it starts and ends, the last first."""
    text = "".join(unit.text + " " for unit in units)
    return [(m, text.count(" ", 0, m.start()), text.count(" ", 0, m.end())) for m in pattern.finditer(text)][::-1]
