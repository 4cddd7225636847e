"""A bracket with no partner.

Authors leave brackets unmatched on purpose: in a half-open interval, beside `\\right.`, in words, and where a formula
goes on in the next one. So a formula is looked at only if a bracket kept it from being read, and only its count of
opening and closing brackets is trusted.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.checking.reviews import Finding, Fix
from stabproof.documents.model.paper import Display, Paper, Relation
from stabproof.documents.tex.tokens import SPACE, Token

_PAIRS = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
_WORDS = frozenset(r"\text \textrm \textit \mbox \hbox \tag \label \intertext \ref \eqref \footnote".split())


def bracket_findings(paper: Paper, relation: Relation) -> Iterator[Finding]:
    display = relation.display
    if relation is not next((each for each in display.relations if "bracket" in each.problem), None):
        return
    loose = _unpartnered(display)
    if loose is None or not (balance := _balance(loose)) or _goes_on(paper, display, balance):
        return
    token = next(each for each in loose if (each.text in _PAIRS) == (balance > 0))
    is_last = balance == -1 and token.is_typed and token is next(_mathematics(display.tokens[::-1]), None)
    is_plain = not token.source.text[: token.offset].rstrip().endswith(("right", "ig", "igg", "igr", "iggr"))
    yield Finding(
        code="bracket",
        severity="warning",
        place=token.place,
        where=relation.where,
        message=f"this `{token.text}` {'is never closed' if balance > 0 else 'closes nothing'}",
        certainty=0.62,
        fix=Fix(token.place, token.text, "") if is_last and is_plain else None,
        display=display.place,
    )


def _mathematics(tokens: Sequence[Token]) -> Iterator[Token]:
    return (token for token in tokens if token.text not in (SPACE, ".", ",", ";"))


def _unpartnered(display: Display) -> list[Token] | None:
    """None if an invisible bracket may be the partner."""
    opened: list[Token] = []
    stray: list[Token] = []
    depth, previous = 0, ""  # the depth of braces inside words
    for token in display.tokens:
        text = token.text
        if text == "." and previous in (r"\left", r"\right") and not _has_bars(display):
            return None
        if depth or (text == "{" and previous in _WORDS):
            depth += (text == "{") - (text == "}")
        elif text in _PAIRS:
            opened.append(token)
        elif text in _PAIRS.values():
            if opened and (_PAIRS[opened[-1].text] == text or {opened[-1].text, text} in ({"(", "]"}, {"[", ")"})):
                opened.pop()
            else:
                stray.append(token)
        previous = previous if text == SPACE else text
    return [*stray, *opened]


def _has_bars(display: Display) -> bool:
    """Whether its invisible brackets only size a bar, as in `\\left. x \\right|`."""
    texts = [token.text for token in display.tokens if token.text != SPACE]
    sized = {b for a, b in zip(texts, texts[1:], strict=False) if a in (r"\left", r"\right")}  # noqa: RUF007
    return sized <= {".", "|", r"\|", r"\vert"}


def _balance(tokens: Sequence[Token]) -> int:
    return sum(1 if token.text in _PAIRS else -1 for token in tokens)


def _goes_on(paper: Paper, display: Display, balance: int) -> bool:
    """Whether the formula beside it has the partner."""
    at = next(at for at, each in enumerate(paper.displays) if each is display)
    beside = paper.displays[at + 1 : at + 3] if balance > 0 else paper.displays[max(at - 2, 0) : at]
    return any(_balance(_unpartnered(each) or ()) * balance < 0 for each in beside)
