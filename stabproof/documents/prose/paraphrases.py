"""Set expressions of the field, put in the plainer words and formulas that the phrases know."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from stabproof.documents.formulas.brackets import has
from stabproof.documents.formulas.items import Item, spelling
from stabproof.documents.formulas.rows import Clause
from stabproof.documents.prose.comparisons import matches
from stabproof.documents.prose.units import Piece, Unit

_END = r"(?=$|[,;] |and |then )"
_MEAN = r"the (?:conditional )?expectation (?:conditionalon|conditioned on|given|with respect to) T "
_NAMING = "(?:we )?(?:denote by T|write T for|let T (?:denote|be)|(?:here )?T (?:denotes|is))"
_ELSE = "and (?:is zero|vanishes) (?:elsewhere|outside)"
_ROWS = r"(?:rows that sum|whose rows sum|rows summing|(?:its |that its )?rows sum) (?:to|upto) one "
_VARIABLES = r"(?:of (?:discrete |finitely valued )?(?:random )?variables )?"
_NAMES = "hypotheses|messages|labels|classes|symbols|elements"
_Paraphrase = Callable[[Sequence[Unit]], list[Unit] | None]


def with_paraphrases(units: list[Unit]) -> list[Unit]:
    for pattern, paraphrase in _PARAPHRASES:
        for _, start, end in matches(pattern, units):
            units = [*units[:start], *(paraphrase(units[start:end]) or units[start:end]), *units[end:]]
    return units


def _pieces(units: Sequence[Unit]) -> list[Piece]:
    return [unit.holds for unit in units if isinstance(unit.holds, Piece)]


def _worded(words: str, units: Sequence[Unit], pieces: Sequence[Piece]) -> list[Unit]:
    """Each T or R among the words holds the next piece."""
    rest = iter(pieces)
    return [Unit(word, units[0].token, next(rest) if word in ("T", "R") else None) for word in words.split()]


def _as(words: str) -> _Paraphrase:
    return lambda units: _worded(words, units, _pieces(units))


def _term(piece: Piece, items: Sequence[Item]) -> Piece:
    return replace(piece, clause=Clause(sides=[list(items)]))


def _markov_chain(units: Sequence[Unit]) -> list[Unit] | None:
    (chain,) = _pieces(units)
    if [sign.text for sign in chain.clause.relations] != [r"\to"] * 2 or not all(chain.clause.sides):
        return None
    first, middle, last = (_term(chain, side) for side in chain.clause.sides)
    return _worded("T is independent of T given T", units, [first, last, middle])


def _conditioning(units: Sequence[Unit]) -> list[Unit] | None:
    """`E_t[.] := E[. | F_t]`."""
    name, given = _pieces(units)
    short, algebra = name.clause.sides[0], given.clause.sides[0]
    if not (has(short[:1], ("$E_bb", "$E_bold", "$E_rm")) and len(short) == 3 and has(algebra[:1], ("$F_cal",))):
        return None
    if len(algebra) != 3 or short[2].inside[0].text not in (item.text for item in algebra[2].inside):
        return None
    dot, bar, sign = (Item(text, algebra[0].token) for text in (r"\cdot", r"\mid", ":="))
    plain, conditional = (Item("[", dot.token, inside, "]") for inside in ((dot,), (dot, bar, *algebra)))
    clause = Clause(sides=[[*short, plain], [short[0], conditional]], relations=[sign])
    return _worded("define R", units, [replace(given, clause=clause, is_worded=True)])


def _operator(units: Sequence[Unit]) -> list[Unit] | None:
    """ "Define Tv = ..." defines T(v), for a script capital T."""
    (piece,) = _pieces(units)
    (name, *values), signs = piece.clause.sides, [sign.text for sign in piece.clause.relations]
    if len(name) != 2 or signs not in (["="], [":="]) or not re.fullmatch(r"\$[A-Z]_(cal|scr)", name[0].text):
        return None
    if name[1].text[0] != "$" or not has(values[0], (name[1].text,)):
        return None
    piece.clause.sides[0] = [name[0], Item("(", name[1].token, (name[1],), ")")]
    return None


def _hidden_constants(units: Sequence[Unit]) -> list[Unit] | None:
    (sign,) = _pieces(units)
    is_lone = not any(sign.clause.sides) and has(sign.clause.relations, (r"\lesssim", r"\gtrsim"))
    return _worded("hiding only absolute constants", units, []) if is_lone else None


def _support(units: Sequence[Unit]) -> list[Unit] | None:
    (piece,) = _pieces(units)
    if [sign.text for sign in piece.clause.relations] != [r"\subset"]:
        return None
    return _worded("supported on T , where R", units, [_term(piece, piece.clause.sides[0]), piece])


def _restriction(units: Sequence[Unit]) -> list[Unit] | None:
    """It only recalls what `x_S` means."""
    name, whole, places = (spelling(piece.clause.sides[0]) for piece in _pieces(units))
    return _worded("define T", units, _pieces(units)) if name == f"{whole}_{{{places}}}" else None


def _unnamed_set(units: Sequence[Unit]) -> list[Unit] | None:
    """ "A set of M ≥ 2 hypotheses" has a size, and perhaps a bound on it."""
    (size,) = _pieces(units)
    if len(size.clause.sides[0]) != 1:
        return None
    words = "uniform among T" + " , where R" * bool(size.clause.relations)
    return _worded(words, units, [_term(size, size.clause.sides[0]), size])


_TABLE: dict[str, _Paraphrase] = {
    rf"(?:has|have) nonnegative entries ,? ?and {_ROWS}{_END}": _as("is rowstochastic"),
    rf"matrix with nonnegative entries (?:and )?{_ROWS}{_END}": _as("rowstochastic matrix"),
    rf"(?:has|have) atmost T nonzero (?:entries|coordinates|components) {_END}": _as("is T sparse"),
    rf"vector with atmost T nonzero (?:entries|coordinates|components) {_END}": _as("T sparse vector"),
    rf"with (?:probability )?mass function T {_END}": _as("with pmf T"),
    r"(?:uniformly distributed|(?:drawn|sampled|chosen|picked) uniformly(?: at random)?) (?:on|over|in|from) ": _as(
        "uniform on"
    ),
    rf"uniform (?:on|over) a set of [TR] (?:{_NAMES}) {_END}": _unnamed_set,
    rf"R (?:is|be|forms?) a markov chain {_VARIABLES}(?=$|[,;] )": _markov_chain,
    rf"^{_NAMING} {_MEAN}$": _conditioning,
    r"^(?:here )?R (?:hides|suppresses) only (?:an? )?(?:absolute|universal|numerical) constants? $": _hidden_constants,
    rf"supported on (?:a set )?R {_END}": _support,
    rf"^{_NAMING} the (?:restriction of T to T|vector that (?:agrees|coincides) with T on T {_ELSE}) $": _restriction,
    "define R ": _operator,
}
_PARAPHRASES = [(re.compile(r"(?<![^ ])" + pattern), paraphrase) for pattern, paraphrase in _TABLE.items()]
