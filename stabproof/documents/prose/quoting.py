"""Text that may not be the author's word: a quotation, or the argument of a macro that is not defined."""

from __future__ import annotations

import re

from stabproof.documents.prose.delimiting import next_word
from stabproof.documents.tex.tokens import PARAGRAPH, SPACE, Stream, Token

_OPENING, _CLOSING = frozenset('`"“‘«„'), frozenset("'\"”»")
_SETTING_TEXT = re.compile(
    r"\\(text(?!quote)\w*|emph|em|it|bf|rm|sf|sc|sl|tt|\w+(shape|series|family|size|font|skip|box|line|break|page)|"
    r"(no)?indent|small|tiny|[lL]arge|LARGE|[hH]uge|centering|coloured|q?quad|[hv]fill|proof|ensuremath|boldmath|\W)"
)
_SAYING = re.compile(
    r"[<>=]|\\([lgn]eq?(slant)?|in|succeq|preceq|sim)|is|are|be|[aA]ssume|[sS]uppose|[lL]et|[fF]ix|[tT]ake"
)
_LONGEST = 3000  # tokens


def quoted_length(token: Token, stream: Stream) -> int:
    """How many tokens are quoted after this one, if they say something."""
    is_macro = token.text[0] == "\\" and next_word(stream) in ("{", "[") and not _SETTING_TEXT.fullmatch(token.text)
    if not (is_macro or (token.text in _OPENING and stream.peek() not in " ,.;:)")):
        return 0
    ahead = [each.text for each in stream.pending[:-_LONGEST:-1]]
    count = _argument_length(ahead) if is_macro else _quotation_length(ahead)
    return count * any(map(_SAYING.fullmatch, ahead[:count]))


def _argument_length(ahead: list[str]) -> int:
    level, is_option = 0, False
    for at, text in enumerate(ahead):
        level += (text == "{") - (text == "}")
        is_option = (is_option or (text == "[" and not level)) and text not in ("]", PARAGRAPH)
        if not (level or is_option or text == SPACE) and ahead[at + 1 : at + 2] != ["{"]:
            return at + 1
    return len(ahead)


def _quotation_length(ahead: list[str]) -> int:
    in_maths = False
    for at, text in enumerate(ahead):
        in_maths ^= text in ("$", r"\(", r"\)", r"\[", r"\]")
        if text == PARAGRAPH:
            break
        if text in _CLOSING and not in_maths and not "".join(ahead[at + 1 : at + 2]).isalpha():
            return at + 1
    return 0
