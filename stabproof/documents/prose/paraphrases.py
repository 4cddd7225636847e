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
_KIND = r"(?:(?:T|convex|concave|smooth|lipschitz|strongly|differentiable|continuously|twice|loss|objective|and|,) )*"
_CLASS = r"(?:T )?(?:convex|concave|smooth|lipschitz|strongly|differentiable) "
_POINT = re.compile(r"([xwuz]|theta)(_bold)?(\^\{?|_\{?)?(\*|_?\\?star|\\ast)\}?")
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


def _without(*words: str) -> _Paraphrase:
    return lambda units: [unit for unit in units if unit.text not in words]


def _joined(units: Sequence[Unit]) -> list[Unit]:
    """ "A function that is" goes on as a list of qualities."""
    return [*units[:-2], units[-2]._replace(text="and")]


def _considered(units: Sequence[Unit]) -> list[Unit]:
    return [units[0]._replace(text="consider")]


def _with_slope(units: Sequence[Unit]) -> list[Unit] | None:
    """ "A Lipschitz gradient" was respelt as "smooth", whereas "with g smooth" is said of g."""
    is_of_a_gradient = units[-1].token.text[0] in "Ll"
    return [units[0]._replace(text="is"), *units[-2:]] if is_of_a_gradient else None


def _counted_through(units: Sequence[Unit]) -> list[Unit] | None:
    """ "For t = 1 to T" and "summing from t = 0 to t = T". One that starts at a letter may run downwards."""
    start, end = _pieces(units[-3:])
    (letter, *low), (*named, high) = start.clause.sides, end.clause.sides
    signs = {sign.text for piece in (start, end) for sign in piece.clause.relations}
    is_counted = spelling(letter) in tuple("ijkmnrst") and [spelling(side) for side in low] in (["0"], ["1"], ["2"])
    if not is_counted or signs != {"="} or any(spelling(side) != spelling(letter) for side in named):
        return None
    if not high or spelling(high).isdigit() or has(high, (",",)) or high[0].text == "-":
        return None
    comma, dots = (Item(text, units[-2].token) for text in (",", r"\dots"))
    clause = Clause(sides=[letter, [*low[0], comma, dots, comma, *high]], relations=start.clause.relations)
    lead = [unit._replace(text="over") if unit.text == "from" else unit for unit in units[:-3]]
    return [*lead, units[-3]._replace(holds=replace(start, clause=clause))]


def _bound(units: Sequence[Unit]) -> list[Unit] | None:
    """ "D is an upper bound on X". Of a bare vector or function, that would speak of its size."""
    name, value = _pieces(units)
    sides, words = [value.clause.sides[0], name.clause.sides[0]], [unit.text for unit in units]
    is_a_size = has(sides[0][:1], ("|", r"\|"))
    is_plain = words[-2] in ("on", "for", "of") and len(sides[0]) > 3 and has(sides[0], ("-", "+"))
    if has([*sides[0], *sides[1]], (",", ":")) or len(sides[1]) > 3 or not (is_a_size or is_plain):
        return None
    clause = Clause(sides=sides, relations=[Item("<=" if "upper" in words else ">=", units[-2].token)])
    return [units[0], Unit("R", units[1].token, Piece(value.maths, clause, is_main=True, is_worded=True))]


def _best_point(units: Sequence[Unit]) -> list[Unit] | None:
    """ "The minimum of f" is a point if it has a point's name, and else a value."""
    point = _pieces(units)[0]
    is_a_point = _POINT.fullmatch(spelling(point.clause.sides[0]))
    return _worded("T be a minimiser of T", units, _pieces(units)) if is_a_point else None


def _minimising(units: Sequence[Unit]) -> list[Unit]:
    return [*_worded("T be a minimiser of", units, _pieces(units)), *units[2:]]


def _its_minimiser(units: Sequence[Unit]) -> list[Unit]:
    owner = max(at for at, unit in enumerate(units) if unit.text == "its")
    return [*units[:owner], *_worded("a minimiser of T", units[owner:], _pieces(units))]


def _in_an_interval(units: Sequence[Unit]) -> list[Unit] | None:
    member, within = _pieces(units)
    ends = within.clause.sides[0]
    if len(ends) != 1 or ends[0].text not in ("[", "(") or not has(ends[0].inside, (",",)):
        return None
    if units[-3].text == "bounded" and not has(member.clause.sides[0], ("_",)):  # a function may be so on the interval
        return None
    if units[0].text == "each":
        return _worded("each T has values in T", units, [member, within])
    clause = Clause(sides=[member.clause.sides[0], ends], relations=[Item(r"\in", units[-2].token)])
    return [Unit("R", units[0].token, Piece(within.maths, clause, is_main=True, is_worded=True))]


def _valued(units: Sequence[Unit]) -> list[Unit] | None:
    (piece,) = _pieces(units)
    is_an_equation = [sign.text for sign in piece.clause.relations] in (["="], [":="])
    return [*units[:-2], units[-1]] if is_an_equation else None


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
    rf"^(?:we )?(?:assume|suppose) (?:that )?we (?:have|are given) (?=an? {_KIND}function [TR] )": _considered,
    rf"[TR] (?:is|be) an? {_KIND}function (?:that|which) is (?={_CLASS})": _joined,
    rf"(?:^consider|^given|^fix|for) (?:an?|any|every) {_KIND}function [TR] (?:that|which) (?=is {_CLASS})": _without(
        "that", "which"
    ),
    r"(?<=function [TR] )with (?:an? )?T smooth ": _with_slope,
    r"(?:for (?:(?:time |all )?(?:steps?|rounds?|iterations?) )?|sum\w* (?:(?:\w+|REF) ){0,3}from )"
    r"R (?:to|upto) [TR] (?!by|in steps|with step)": _counted_through,
    rf"(?:let|where|assume|suppose|that) T (?:be|is|denotes?) (?:an?|the) (?:upper|lower) bound (?:on|for|of) "
    rf"(?:the (?:distance|norm) )?T {_END}": _bound,
    rf"T (?:be|is|denotes?) (?:a|the) (?:global |unique )*(?:minimum|minimum point) of T {_END}": _best_point,
    rf"(?<=let )T minimi[sz]e T (?:over T )?{_END}": _minimising,
    rf"^(?:let|assume|suppose|suppose that|assume that) T (?:be|is) (?:an? )?{_KIND}(?:function )?(?:, )?and let T "
    rf"(?:be|denote) its (?:unique |global )*minimiser {_END}": _its_minimiser,
    rf"(?:, )?whose diameter is (?:atmost )?T {_END}": _as("with diameter T"),
    rf"(?:(?<=assume )|(?<=suppose )|(?<=that )|^)(?:each )?T (?:is bounded|lies) in T "
    rf"(?:{_END}|(?=for ))": _in_an_interval,
    r"^let the (?:stepsizes?|(?:[a-z]+ )?parameter) be R ": _valued,
    r"^(?:we )?(?:assume|suppose) (?:that )?T (?:is |are )?(?=as in REF $)": _as("let T be"),
}
_PARAPHRASES = [(re.compile(r"(?<![^ ])" + pattern), paraphrase) for pattern, paraphrase in _TABLE.items()]
