"""What a description such as "a convex and L-smooth function" says of its symbol."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from stabproof.documents.prose.units import Piece, Unit
from stabproof.documents.prose.vocabulary import ADJECTIVES, MEASURED, NOUNS, PREPOSITIONS

SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<=", "nonzero": "!="}
SORTS = frozenset("real integer complex vector matrix function random set event operator algebra constant".split())
CLASSES = frozenset(
    ("strongly convex", *"convex concave smooth lipschitz nonexpansive bounded increasing decreasing".split())
)
# What a symbol is for. Each implies a sign, or says that the symbol is a parameter.
ROLES = frozenset(("stepsize", "count", "tally", "radius", "parameter"))
_ARRAYS = frozenset(("probability vector", *"vector matrix function set event distribution operator".split()))
_OF_MATRICES = {"symmetric", "invertible", "orthogonal", "diagonal"}
_SIZED = ("bounded", "smooth", "lipschitz", "sparse")  # these say nothing without a constant
_JOINING = frozenset("is are be has have denote denotes represents a an the any each all every and ,".split())
# After a noun, these say nothing that a witness could fail.
_IDLE = re.compile(
    r"((in|on) T|(on|over) a finite (nonempty )?(set|alphabet)( T)?|(of|over T) (strategies|actions|arms|experts))?"
)
_ENDS = PREPOSITIONS - {"given"} | {"by", "that", "whose"}


class Quality(NamedTuple):
    word: str
    constant: Piece | None = None
    given: Piece | None = None  # as in "independent of Y given Z"


def qualities_of(units: Sequence[Unit]) -> tuple[list[Quality], bool]:
    """What a description says, and whether that is all of it.

    In "a convex combination" and "the positive part of y" the adjective doesn't have its usual sense. So the known
    words count only if they end in a noun that names a sort, as those of "a symmetric kernel matrix" do.
    """
    words = [unit.text for unit in units]
    start = words[0] == "with"
    own = [unit for unit in takewhile(lambda unit: unit.text not in _ENDS, units[start:]) if unit.text not in _JOINING]
    known = list(takewhile(lambda at: _is_known(own, at), range(len(own))))
    tail = " ".join(dropwhile(lambda word: word not in _ENDS, words[start:]))
    is_whole = len(known) == len(own) and bool(_IDLE.fullmatch(tail))
    if start and not is_whole:
        return [], False
    if len(known) < len(own):
        noun = NOUNS.get(own[-1].text, "")
        rest = [unit for unit in own[len(known) :] if unit.text == "random" or (unit is own[-1] and noun)]
        has_sort = noun in _ARRAYS | ROLES | {"number"} or "random" in words
        own = [*own[: len(known)] * has_sort, *rest * has_sort]
    found = list(_meanings(own))
    meant = {quality.word for quality in found}
    is_mixed = not meant.isdisjoint(("positive", "nonnegative")) and not meant.isdisjoint(("negative", "nonpositive"))
    unclear = set(SIGNS) if _ARRAYS & meant or is_mixed else set()
    unclear |= CLASSES | {"integer", "constant"} if "set" in meant else set()
    unclear -= {"convex"} if words[-1] in ("set", "subset", "body") and "functions" not in words else set()
    unclear |= {each.word for each in found if each.word in _SIZED and not each.constant}
    unclear |= (
        _OF_MATRICES if meant & {"random", "function", "set", "distribution"} and "matrix" not in meant else set()
    )
    silent = {"real", "integer"} if _ARRAYS & meant else {"real"} if "complex" in meant else set()
    silent |= {"finite", "unit"} - ({"finite"} if "set" in meant else {"unit"} if "vector" in meant else set())
    silent |= {"set"} if "stochastic" in meant else {"stochastic"} if "matrix" not in meant else set()
    unclear -= {"positive"} if "distribution" in meant else set()
    kept = [quality for quality in found if quality.word not in unclear | silent]
    if "distribution" in meant:
        kept = [Quality("positive density") if each.word == "positive" else each for each in kept]
        carrier = units[-1].holds if is_whole and tail.startswith(("on", "over")) else None
        kept += [Quality("carried", carrier)] if isinstance(carrier, Piece) else []
    return kept, is_whole and (unclear - {"bounded"} if "random" in meant else unclear).isdisjoint(meant)


def _is_known(units: Sequence[Unit], at: int) -> bool:
    following = units[at + 1].text if at + 1 < len(units) else ""
    return units[at].text in ADJECTIVES or units[at].text in NOUNS or (units[at].text == "T" and following in MEASURED)


def _meanings(units: Sequence[Unit]) -> Iterator[Quality]:
    constant: Piece | None = None
    words = ["", *(ADJECTIVES.get(unit.text) or NOUNS.get(unit.text, "") for unit in units), ""]
    for unit, before, word, after in zip(units, words, words[1:], words[2:], strict=False):
        if isinstance(unit.holds, Piece):
            constant = unit.holds
            continue
        if word in ("definite", "semidefinite"):
            yield Quality("matrix")
            yield from [Quality(f"positive {word}")] * (before == "positive")
        elif word == "iid":
            yield from (Quality("independent"), Quality("identically distributed"), Quality("random"))
        elif word in ("matrix", "vector", "set"):
            yield Quality(word)
        elif _stands_alone(before, word, after) and (constant or word != "measurable"):
            yield Quality(f"strongly {word}" if before == "strongly" else word, constant)
        constant = constant if word == "strongly" else None


def _stands_alone(before: str, word: str, after: str) -> bool:
    """As the words of "the Lipschitz constant", "positive definite" and "an index set" do not."""
    is_compound = (word in CLASSES and after in ("constant", "parameter")) or (word == "constant" and before in CLASSES)
    is_compound = is_compound or (after in ("definite", "semidefinite") and word in SIGNS)
    return (
        bool(word)
        and word not in ("strongly", "number")
        and not is_compound
        and (word, after) != ("constant", "function")
    )
