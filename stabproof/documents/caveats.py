"""The words beside a display that may make it right though it fails at some point.

caveats    limit what it claims, or bring in what is never read: "for small x", "by independence"
appeals    rest it on something said elsewhere: "by the choice of the step size"
hints      may constrain a symbol that nothing declares: "since the weights sum to one"
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from stabproof.documents.outline import Maths
from stabproof.documents.tex.tokens import Stream, Token, text_of

_CAVEAT = re.compile(
    r"\b(sufficiently|enough|(large|small)(?= \$)|approximate\w*|roughly|asymptotic\w*|heuristic\w*|informally|up to|"
    r"ignoring|neglecting|(with|w p) (\w+ )?probability|w (h )?p|events?|for some|there (exists?|is|are)|solv\w+|"
    r"to zero|equating|balanc\w+|(first|lower|higher) (- )?order|conditions? (is|are|becomes?|that|reads?)|"
    r"equivalent\w*|only if|iff|contradict\w*|absurd|wrong|false|incorrect\w*|mistake|fallacy|tempting|naive\w*|not|"
    r"cannot|fails?|unless|modulo|as long as|as soon as|constraints?|subject to|s t|such that(?= \$)|line to line|"
    r"(choose|chosen|choosing|pick|select|tune|set|take)(?= .*\bso that)|"
    r"independen\w+|uncorrelated|unbiased\w*|martingale|cent(e?red)|orthogonal\w*|orthonormal|pythagor\w+)\b"
)
_APPEAL = re.compile(r"\b(choice|chosen|assumptions?|definitions?|conditions?|hypothes[ie]s|construction|property)\b")
_HINT = re.compile(
    r"\b(since|because|rearrang\w+|satisf\w+|vanish\w*|symmetr\w+|optimal\w*|impl(y|ies)|fact|sums? to)\b"
)
_ANNOTATING = (r"\tag", r"\overset", r"\stackrel", r"\underset", r"\underbrace", r"\overbrace")
_RELATION = re.compile(r"[<>]|\\[lg]eq?(slant)?(?![a-z])|\\in(?![a-z])|= ?0|.=")


def caveats_in(parts: Sequence[str | Maths]) -> list[str]:
    return _found(_CAVEAT, parts)


def appeals_in(parts: Sequence[str | Maths]) -> list[str]:
    return _found(_APPEAL, parts)


def hints_in(parts: Sequence[str | Maths]) -> list[str]:
    return _found(_HINT, parts)


def _found(pattern: re.Pattern[str], parts: Sequence[str | Maths]) -> list[str]:
    text = " ".join(part.lower() if isinstance(part, str) else "$" for part in parts[:500])
    return list(dict.fromkeys(found[0] for found in pattern.finditer(text)))


def annotations_in(tokens: Sequence[Token]) -> Iterator[tuple[Token, list[str], str]]:
    """Each tag, brace and note on a relation: its command, its words, and its text if that holds a relation."""
    for at, token in enumerate(tokens):
        if token.text in _ANNOTATING:
            stream = Stream(list(tokens[at + 1 : at + 200]))
            stream.accept("*")
            note = stream.argument()
            if token.text.endswith("brace"):
                note = stream.argument() if stream.accept("_") or stream.accept("^") else []
            spaced = "".join(part.text + " " * (part.text[0] == "\\") for part in note)
            words = [part.text for part in note if part.text.isalpha()]
            yield token, words, text_of(note) if _RELATION.search(spaced) else ""
