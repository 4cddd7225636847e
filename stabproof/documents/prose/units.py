"""A sentence as the phrases see it: plain lower-case words, and one capital for each thing that is not a word.

D   a displayed relation or chain      R   a relation in running text      T   a term, or a list of them
REF a reference      CITE a citation      NUM a number      ⟨ ⟩ round the remarks beside a row of a display
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.items import Item
from stabproof.documents.formulas.rows import Clause
from stabproof.documents.formulas.spellings import CHECKED, CONNECTIVE
from stabproof.documents.prose.events import Maths, Part, Reference, Word
from stabproof.documents.prose.wording import parts_of
from stabproof.documents.tex.tokens import Stream, Token

_RESPELT = {
    "st": "such that",
    "wp": "with probability",
    "whp": "with high probability",
    "wrt": "with respect to",
    "ie": "namely",
    "a.s": "almost surely",
    "rv": "random variable",
    "minimizer": "minimiser",
    "lipchitz": "lipschitz",
    "lipschitzian": "lipschitz",
    "psd": "positive semidefinite",
    "[": "(",
    "]": ")",
}
_JOINED = {
    ("non", "negative"): "nonnegative",
    ("non", "positive"): "nonpositive",
    ("non", "zero"): "nonzero",
    ("non", "increasing"): "nonincreasing",
    ("non", "decreasing"): "nondecreasing",
    ("non", "singular"): "invertible",
    ("non", "random"): "deterministic",
    ("semi", "definite"): "semidefinite",
    ("step", "size"): "stepsize",
    ("step", "sizes"): "stepsizes",
    ("learning", "rate"): "stepsize",
    ("learning", "rates"): "stepsizes",
    ("sample", "size"): "samplesize",
    ("batch", "size"): "samplesize",
    ("in", "expectation"): "inexpectation",
    ("in", "general"): "ingeneral",
    ("in", "probability"): "inprobability",
    ("in", "place"): "inplace",
    ("null", "hypothesis"): "nullhypothesis",
    ("possible", "that"): "possiblethat",
    **dict.fromkeys([(word, "matrix") for word in ("kernel", "gram", "covariance")], "positive semidefinite matrix"),
    **dict.fromkeys([(word, "matrix") for word in ("design", "data", "weight")], "matrix"),
    **{(word, noun): noun for word in ("local", "component", "cost") for noun in ("function", "functions")},
    ("claimed", "that"): "claimedthat",
    ("one", "of"): "oneof",
    ("be", "proved"): "toprove",
    ("will", "follow"): "willfollow",
    ("for", "now"): "fornow",
    ("now", "on"): "nowon",
    ("only", "if"): "onlyif",
    ("find", "all"): "findall",
    ("up", "to"): "upto",
    ("conditional", "on"): "conditionalon",
    ("conditionally", "on"): "conditionalon",
    ("other", "direction"): "otherdirection",
    ("worst", "case"): "worstcase",
    ("row", "stochastic"): "rowstochastic",
    ("stochastic", "matrix"): "rowstochastic matrix",
    ("stochastic", "matrices"): "rowstochastic matrices",
    ("probability", "vector"): "probabilityvector",
    ("probability", "vectors"): "probabilityvector",
    ("probability", "distribution"): "distribution",
    ("probability", "distributions"): "distributions",
    ("sub", "gaussian"): "subgaussian",
    **dict.fromkeys([("standard", "gaussian"), ("standard", "normal")], "standardnormal"),
    **dict.fromkeys([("induction", "hypothesis"), ("inductive", "hypothesis")], "inductionhypothesis"),
    **{("non", word): "non" + word for word in ("expansive", "expansiveness", "expansivity", "negativity")},
    ("identically", "distributed"): "equidistributed",
    **{("unconstrained", word): word for word in ("minimization", "minimisation", "optimization", "optimisation")},
    **dict.fromkeys([("linear", "approximation"), ("order", "approximation"), ("numerical", "evidence")], "roughly"),
    **{("coin", word): "coin toss" for word in ("flip", "flips")},
    ("state", "action"): "stateaction",
    ("so", "called"): "socalled",
    ("central", "limit"): "centrallimit",
    ("set", "to"): "setto",
    ("non", "empty"): "nonempty",
    ("lipschitz", "continuous"): "lipschitz",
    ("lipschitz", "gradient"): "smooth",
    ("lipschitz", "gradients"): "smooth",
    ("on", "average"): "inexpectation",
    ("at", "most"): "atmost",
    ("at", "least"): "atleast",
    ("zero", "mean"): "centred",
    ("mean", "zero"): "centred",
}
# What is said of the members of a sequence: "a sequence of positive numbers".
_OF_MEMBERS = frozenset("non positive nonnegative real reals numbers convex iid independent random vectors".split())
_DOUBTS = {"?": "?", "!": "?", "whp": "likely", "wp": "likely", "hp": "likely", "P": "inprobability"}  # over a sign
_SHARING = re.compile("(have|follow|share) the same")
_ANNOTATING = (r"\tag", r"\overset", r"\stackrel", r"\underset", r"\underbrace", r"\overbrace")


@dataclass(eq=False)
class Piece:
    """One clause of a formula: a chain of relations, or a term."""

    maths: Maths
    clause: Clause
    is_main: bool = False  # of its display, and so no remark beside another clause
    is_worded: bool = False  # its sign is put in words


class Unit(NamedTuple):
    text: str
    token: Token
    holds: Piece | Reference | None = None


ClausesOf = Callable[[Maths], list[Clause]]


def units_of(parts: Sequence[Part], clauses_of: ClausesOf) -> list[Unit]:
    units: list[Unit] = []
    for unit in _units(parts, clauses_of):
        if unit.text in ("algebra", "algebras", "field", "fields") and units and _is_sigma(units[-1]):
            count = 1 + ([each.text for each in units[-2:-1]] == ["sub"])
            units[-count:] = [Unit("sigmaalgebra", unit.token)]
        elif unit.text in _OF_MEMBERS and [each.text for each in units[-2:]] == ["sequence", "of"]:
            units[-1] = unit
        elif unit.text == "distributed" and (count := _iid_length(units)):
            units[-count:] = [units[-count]._replace(text="iid")]
        elif unit.text in ("distribution", "law") and _SHARING.fullmatch(" ".join(each.text for each in units[-3:])):
            units[-3:] = [units[-3]._replace(text="are"), Unit("equidistributed", unit.token)]
        elif units and (pair := (units[-1].text, unit.text)) in _JOINED:
            units[-1:] = [units[-1]._replace(text=word) for word in _JOINED[pair].split()]
        elif unit.text == "for" and units and units[-1].text == "for":  # "for $\\forall x$"
            continue
        elif not (unit.text == "," and (not units or units[-1].text in (",", "⟨"))):
            units.append(unit)
    return units


def _iid_length(units: Sequence[Unit]) -> int:
    """Of an "independent and identically" that the units end in."""
    words = [unit.text for unit in units[-3:]]
    if words[-2:] == ["independent", "identically"]:
        return 2
    return 3 * (words in (["independent", "and", "identically"], ["independent", ",", "identically"]))


def _is_sigma(unit: Unit) -> bool:
    return isinstance(unit.holds, Piece) and [token.text for token in unit.holds.maths.tokens] == [r"\sigma"]


def _units(parts: Sequence[Part], clauses_of: ClausesOf) -> Iterator[Unit]:
    for part in parts:
        if isinstance(part, Reference):
            yield Unit("REF", part.token, part)
        elif isinstance(part, Maths):
            yield from _display(part, clauses_of) if part.environment else _inline(part, clauses_of)
        elif part.text in ("CITE", "UNREAD") or part.text[0].isdigit():
            yield Unit(part.text if part.text.isalpha() else "NUM", part.token)
        elif part.text not in ("-", "."):
            word = part.text.lower()
            word = word if word.isascii() else unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()
            yield from (Unit(each, part.token) for each in _RESPELT.get(word, word or "…").split())


def _inline(maths: Maths, clauses_of: ClausesOf) -> Iterator[Unit]:
    clauses = clauses_of(maths)
    for at, clause in enumerate(clauses):
        if clause.lead:
            yield from _units(_spaced(clause.lead), clauses_of)
        elif at:
            yield Unit("for" if _is_range(clause) and _enumerates(clause) else "and", maths.start)
        if member := _ranged_member(clause):
            yield from (Unit("T", maths.start, Piece(maths, member[0], is_main=True)), Unit(",", maths.start))
            yield Unit("R", maths.start, Piece(maths, member[1], is_main=True))
        elif not clause.is_empty:
            yield Unit("R" if clause.relations else "T", maths.start, Piece(maths, clause, is_main=True))
    if maths.problem or (maths.tokens and maths.tokens[-1].text == ","):
        yield Unit("UNREAD" if maths.problem else ",", maths.start)


def _ranged_member(clause: Clause) -> tuple[Clause, Clause] | None:
    """`p_i, i = 1, \\dots, n` is a term and the range of its index, and no list of two."""
    parts = split(clause.sides[0], (",",)) if len(clause.relations) == 1 else []
    if len(parts) != 2 or not is_index_of(parts[1], parts[0]):
        return None
    return Clause(sides=[list(parts[0])]), Clause(sides=[list(parts[1]), *clause.sides[1:]], relations=clause.relations)


def is_index_of(letter: Sequence[Item], term: Sequence[Item]) -> bool:
    scripts = (after for mark, after in pairwise(term) if mark.text == "_")
    return len(letter) == 1 and any(letter[0].text == each.text for script in scripts for each in script.inside)


def _display(maths: Maths, clauses_of: ClausesOf) -> Iterator[Unit]:
    """The remarks beside a row belong to that row."""
    token, is_beside, has_main = maths.start, False, False
    clauses = clauses_of(maths)
    for clause in clauses:
        lead = [unit for unit in _units(_spaced(clause.lead), clauses_of) if unit.text not in ("(", ")")]
        words = [unit.text for unit in lead if unit.text != ","]
        is_range = clause is not clauses[-1] and not has_main and words[:1] in (["for"], ["if"])
        if _is_remark(clause, words, has_main):
            yield Unit("," if is_beside else "⟨", token)
            if not words or not (CONNECTIVE.match(words[0]) or words[0] in ("unless", "namely", "else", "iff")):
                yield Unit("by" if words or clause.is_empty else "for", token)
            is_beside = True
        else:
            yield from [Unit("⟩", token)] * is_beside
            lead, is_beside = lead or [Unit("and" if has_main else ",", token)] * (clause is not clauses[0]), False
        yield from lead
        if not clause.is_empty:
            is_main = not (is_beside or is_range)
            yield Unit("T" if not clause.relations else "D" if is_main else "R", token, Piece(maths, clause, is_main))
            has_main = has_main or is_main
    for note in _annotations(maths.tokens):
        yield from (Unit("," if is_beside else "⟨", token), Unit("by", token))
        yield from (unit for unit in _units(note, clauses_of) if unit.text not in ("(", ")"))
        is_beside = True
    yield from [Unit("⟩", token)] * is_beside


def _is_remark(clause: Clause, words: Sequence[str], has_main: bool) -> bool:
    """Whether a clause of a display serves the one before it, and is no claim of its own."""
    if not has_main:
        return words[:1] == ["by"]
    if not words:
        return clause.beside and (clause.is_empty or _is_range(clause))
    return clause.is_empty or not set(words) <= {"and", "implies", "so", "hence", "thus", "then", "therefore", "iff"}


def _spaced(tokens: Sequence[Token]) -> list[Part]:
    """The words that the reader of formulas put in for a sign such as ∀ have no spaces between them."""
    spaced: list[Token] = []
    for token in tokens:
        if spaced and token.text.isalpha() and spaced[-1].text.isalpha():
            spaced.append(token.spelt(" "))
        spaced.append(token)
    return parts_of(spaced)


def _annotations(tokens: Sequence[Token]) -> Iterator[list[Part]]:
    """The tags, and the notes on relations and braces, that have words, a reference or a relation in them."""
    for at, token in enumerate(tokens):
        if token.text not in _ANNOTATING:
            continue
        stream = Stream(list(tokens[at + 1 : at + 200]))
        stream.accept("*")
        note = stream.argument()
        if token.text.endswith("brace"):
            note = stream.argument() if stream.accept("_") or stream.accept("^") else []
        texts = [part.text for part in note]
        doubt = _DOUBTS.get("".join(text for text in texts if text.isalpha() or text in "?!"))
        if doubt and token.text in (r"\overset", r"\stackrel"):
            yield [Word(doubt, token)]
        elif "$" not in texts and any(re.fullmatch(r"[<>=]|\\([lg]eq?(slant)?|in)", text) for text in texts):
            is_name = token.text.endswith("brace") and ":" in texts
            if not is_name and token.text != r"\underset":
                yield [Word("annotation", token), Maths(note, token)]
        elif any(len(text) > 3 and (text.isalpha() or text.endswith("ref")) for text in texts) or "$" in texts:
            parts = parts_of(note)
            if token.text != r"\underset" and (token.text != r"\tag" or any(not isinstance(p, Maths) for p in parts)):
                yield parts


def _enumerates(clause: Clause) -> bool:
    return clause.relations[0].text == "=" and has(clause.sides[-1], (r"\dots",))


def _is_range(clause: Clause) -> bool:
    """Whether a clause beside a relation gives the range of a symbol, as `t > 0` and `i = 1, \\dots, n` do."""
    signs = {item.text for item in clause.relations}
    if signs == {"="}:
        return _enumerates(clause) and has(clause.sides[-1], (",",))
    short = all(len(side) <= 3 for side in clause.sides) and any(len(side) == 1 for side in clause.sides)
    return bool(signs) and (signs == {r"\in"} or (short and signs <= CHECKED - {":="}))


def has_lone_side(clause: Clause) -> bool:
    """Whether a side is only a symbol or a list of them, as it is in the range of a variable."""
    return any(_is_lone(side) for side in clause.sides)


def is_a_bound(clause: Clause) -> bool:
    """Whether a letter bounds something compound, as in `|x - u| < D`. That is no range of the letter."""
    first, signs = clause.sides[0], [item.text for item in clause.relations]
    is_compound = len(first) > 3 or any(len(item.inside) > 1 for item in first[:1])
    return signs in (["<"], ["<="]) and is_compound and (len(first) == 1 or not _is_lone(first))


def _is_lone(side: Sequence[Item]) -> bool:
    spelt = "".join(item.text[0] if item.text != r"\dots" else "$" for item in side)
    return bool(re.fullmatch(r"(\$([_^]\{|')*,)*\$([_^]\{|')*|[(|]", spelt))
