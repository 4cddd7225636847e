"""What a description such as "a convex and L-smooth function" says of its symbol."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stabproof.documents.prose.units import Piece, Unit
from stabproof.documents.prose.vocabulary import ADJECTIVES, NOUNS

SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<=", "nonzero": "!="}
SORTS = frozenset("real integer complex vector matrix function random set distribution operator constant".split())
CLASSES = frozenset(
    ("convex", "concave", "smooth", "strongly convex", "lipschitz", "bounded", "increasing", "decreasing")
)
# What a symbol is for. Each implies a sign, or says that the symbol is a parameter.
ROLES = frozenset(("stepsize", "count", "tally", "radius", "parameter"))
_ARRAYS = frozenset("vector matrix function set distribution operator".split())
_JOINING = frozenset("is are be denote denotes represents a an the any each all every and ,".split())
_PREPOSITIONS = frozenset("of in on over to by with at from that whose between".split())


class Quality(NamedTuple):
    word: str
    constant: Piece | None = None


def qualities_of(units: Sequence[Unit]) -> tuple[list[Quality], bool]:
    """What a description says, and whether that is all of it.

    In "a convex body" and "the positive part of y" the adjective may not have its usual sense, so a description that
    has other words gives only the sort that its noun names.
    """
    own = units[: next((at for at, unit in enumerate(units) if unit.text in _PREPOSITIONS), len(units))]
    own = [unit for unit in own if unit.text not in _JOINING]
    if not all(unit.text in ADJECTIVES or unit.text in NOUNS or _is_constant(own, at) for at, unit in enumerate(own)):
        noun = NOUNS.get(own[-1].text, "")
        words = [noun] * (noun in _ARRAYS | ROLES) + ["random"] * any(unit.text == "random" for unit in own)
        return [Quality(word) for word in words], False
    found = list(_meanings(own))
    words = [quality.word for quality in found]
    unclear = set(SIGNS) if _ARRAYS.intersection(words) else set()
    unclear |= CLASSES | {"integer", "constant"} if "set" in words else set()
    unclear |= {"bounded"} if not any(quality.constant for quality in found if quality.word == "bounded") else set()
    silent = {"real", "integer"} if _ARRAYS.intersection(words) else {"real"} if "complex" in words else set()
    kept = [quality for quality in found if quality.word not in unclear | silent]
    return kept, unclear.isdisjoint(words) and not any(unit.text in _PREPOSITIONS for unit in units)


def _is_constant(units: Sequence[Unit], at: int) -> bool:
    following = units[at + 1].text if at + 1 < len(units) else ""
    return units[at].text == "T" and following in ("smooth", "lipschitz", "bounded", "strongly")


def _meanings(units: Sequence[Unit]) -> Iterator[Quality]:
    constant: Piece | None = None
    words = ["", *(ADJECTIVES.get(unit.text) or NOUNS.get(unit.text, "") for unit in units), ""]
    for unit, before, word, after in zip(units, words, words[1:], words[2:], strict=False):
        if isinstance(unit.holds, Piece):
            constant = unit.holds
        elif word in ("definite", "semidefinite"):
            yield Quality("matrix")
            yield from [Quality(f"positive {word}")] * (before == "positive")
        elif word == "iid":
            yield from (Quality("independent"), Quality("identically distributed"), Quality("random"))
        elif word == "constant" and (before in CLASSES or after == "function"):
            continue
        elif word and word not in ("strongly", "number") and after not in ("definite", "semidefinite"):
            if not (word in CLASSES and after in ("constant", "parameter")):  # as in "the Lipschitz constant L"
                yield Quality(f"strongly {word}" if before == "strongly" else word, constant)
            constant = None
