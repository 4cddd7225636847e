"""Digits in groups, as in `10{,}000` and `15\\,000`, and digits that only look like one numeral."""

from __future__ import annotations

import re
from collections.abc import Sequence

from stabproof.documents.tex.tokens import Token

_GAPS = (r"\,", r"\;", r"\:", "\\ ", "~", r"\thinspace")
_RUN = re.compile(r"\d(?:\d|(?:\{,\}|,!?| *_ *|\.)(?=\d))*")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:(?:\{,\}|,!?| *_ *)\d{3})+(?:\.\d+)?|\d+\.\d{3}(?: *_ *\d{1,3})+")


def without_separators(tokens: Sequence[Token]) -> list[Token]:
    """The tokens with each grouped numeral in plain digits, and with a product's sign between digits that stand apart.

    A bare comma groups digits only where the group could be no number of a list, as in `1,000`.
    """
    # One character for each token, so that a match's positions are the tokens'.
    marks = "".join(_mark(token.text) for token in tokens)
    result: list[Token] = []
    done = 0
    for run in _RUN.finditer(marks):
        result += tokens[done : run.start()]
        own, done = tokens[run.start() : run.end()], run.end()
        is_script = marks[run.start() - 1 : run.start()] == "^"  # which takes one digit alone
        is_list = re.search(r"\d,[1-9]", run[0]) and not re.search(r",0\d\d", run[0])
        if _GROUPED.fullmatch(run[0]) and not is_script and not is_list:
            result += [token for token in own if token.text.isdigit() or token.text == "."]
        elif re.fullmatch(r"\d+\{,\}\d+", run[0]) and not is_script:
            result += [token.spelt(".") if token.text == "," else token for token in own if token.text not in "{}"]
        else:
            result += [token.spelt(r"\cdot") if not is_script and token.text in _GAPS else token for token in own]
    return [*result, *tokens[done:]]


def _mark(text: str) -> str:
    if text in _GAPS:
        return "_"
    if text in ("_", "^", r"\frac", r"\tfrac", r"\dfrac", r"\sqrt"):
        return "^"
    return "!" if text == r"\!" else text if len(text) == 1 and text in "0123456789{},. " else "?"
