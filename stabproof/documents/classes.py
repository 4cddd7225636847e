"""The classes that a sentence puts a function in: "f is convex and L-smooth", "an L-Lipschitz loss f"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stabproof.documents.formulas.nodes import Node
from stabproof.documents.outline import Maths
from stabproof.errors import Place

_CLASSES = ("convex", "concave", "smooth", "lipschitz")
KINDS = (*_CLASSES, "strongly convex")
_NOUNS = frozenset("function functions loss losses objective regularizer regulariser".split())
_FILLERS = frozenset(
    ", - a an and also both each all strongly strictly twice continuously continuous differentiable closed proper "
    "assumed to".split()
).union(_CLASSES, _NOUNS)


class Membership(NamedTuple):
    """`kind` is one of `KINDS`. Only "convex" and "concave" come without a constant."""

    kind: str
    constant: Node | None
    place: Place
    order: int
    section: int


def classes_in(parts: Sequence[str | Maths]) -> Iterator[tuple[Maths, str, Maths | None]]:
    """Each function, its class, and the constant before the name of the class."""
    words = [part.lower() if isinstance(part, str) else "$" for part in parts]
    for at in range(len(words) - 2):
        if words[at : at + 2] == ["$", "-"] and words[at + 2] in ("strongly", *_CLASSES):
            words[at] = "constant"
    for at, word in enumerate(words):
        if word not in _CLASSES or (subject := _subject(words, at)) is None:
            continue
        before = [n for n in range(max(at - 4, 0), at) if words[n] != "-"]
        strong = bool(before) and words[before[-1]] == "strongly"
        constant = next((parts[n] for n in before[::-1][strong : strong + 1] if words[n] == "constant"), None)
        function = parts[subject]
        if isinstance(function, Maths) and not (strong and word != "convex"):
            if isinstance(constant, Maths) and (strong or word in ("smooth", "lipschitz")):
                yield function, "strongly convex" if strong else word, constant
            elif word in ("convex", "concave"):
                yield function, word, None


def _subject(words: Sequence[str], at: int) -> int | None:
    def is_filler(place: int) -> bool:
        return 0 <= place < len(words) and abs(place - at) < 20 and words[place] in (*_FILLERS, "constant")

    start = end = at
    while is_filler(start - 1):
        start -= 1
    while is_filler(end + 1):
        end += 1
    if start > 1 and words[start - 1] in ("is", "are", "be") and words[start - 2] == "$":
        return None if "if" in words[end : end + 12] else start - 2  # with an "if" it defines the class
    denied = start > 0 and words[start - 1] in ("non", "not", "quasi", "log")
    return end + 1 if words[end] in _NOUNS and words[end + 1 : end + 2] == ["$"] and not denied else None
