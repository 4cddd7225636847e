"""Where a formula ends in the text, and whether its sentence ends with it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from stabproof.documents.prose.events import Maths
from stabproof.documents.tex.tokens import DIRECTIVE, PARAGRAPH, SPACE, Stream, Token

_FULL_STOP = re.compile(r"(?<!\\right)(?<!\.)(?<!a\.[se])\.(\s|\\[,;!\\]|\\(label|tag|end)\*?\{[^{}]*\}|\\[a-z]+|\})*$")


def fill(maths: Maths, stream: Stream, closer: str, limits: Collection[str]) -> Iterator[Token]:
    """Take a formula's tokens, and give the directives among them. One that is never closed ends before a limit."""
    level = 0
    while stream:
        token = stream.take()
        text = token.text
        level += (text == "{") - (text == "}")
        is_closer = text == stream.peek() == "$" if closer == "$$" else text == closer
        if text[0] == DIRECTIVE and len(text) > 1:
            yield token
        elif is_closer and (level <= 0 or closer[0] != "$"):
            maths.problem, maths.closer = "", stream.take() if closer == "$$" else token
            return
        elif text in limits or (text == PARAGRAPH and not maths.environment):
            stream.push([token])
            return
        else:
            maths.tokens.append(token)


def next_word(stream: Stream) -> str:
    return next((token.text for token in stream.pending[:-4:-1] if token.text != SPACE), "")


def typed_number(stream: Stream) -> str:
    """Take the "(3)" that Markdown's authors put after a display."""
    found = re.match(r" ?\((\d{1,3})\)(?= ?\\par)", "".join(token.text for token in stream.pending[:-9:-1]))
    if found:
        stream.until(")")
    return found[1] if found else ""


def ends_sentence(maths: Maths, stream: Stream) -> bool:
    """Many authors put no full stop after a display, so a capital letter has to end the sentence."""
    ahead, tail = next_word(stream), "".join(token.text for token in maths.tokens[-40:])
    has_stop = "." in tail and bool(_FULL_STOP.search(tail))
    return (has_stop and not (ahead.isalpha() and ahead.islower())) or (bool(maths.environment) and ahead[:1].isupper())
