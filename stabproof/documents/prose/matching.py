"""Finding the phrase at a place. Each unit is coded as one character, so that all the patterns are one short regex."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from stabproof.documents.prose.phrases import PARTS, PHRASES, Phrase
from stabproof.documents.prose.vocabulary import LIMITING, STRUCTURAL

_OTHER_FREE, _OTHER_BOUND = "f", "b"
_FIRST_FREE, _FIRST_BOUND = 0x100, 0x1000
_LONGEST_FREE, _MOST_REPEATS = 30, 12
_ENDS_FREE = "{ @gives / to get|obtain|find|deduce|conclude|see|yield / with R|probability }"


def _is_free(word: str) -> bool:
    if word in ("T", "REF", "CITE", "NUM"):
        return True
    return word.isalnum() and word.islower() and word not in STRUCTURAL and not LIMITING.fullmatch(word)


class _Grammar:
    def __init__(self) -> None:
        self.codes: dict[str, str] = {}
        wording = f"[{_OTHER_FREE}{chr(_FIRST_FREE)}-{chr(_FIRST_BOUND - 1)}]"
        self._free = f"(?:(?!{self._compiled(_ENDS_FREE)}){wording}){{1,{_LONGEST_FREE}}}"
        self.regex = re.compile("|".join(f"({self._compiled(phrase.pattern)})" for phrase in PHRASES))

    def _code(self, word: str) -> str:
        return self.codes.setdefault(word, chr((_FIRST_FREE if _is_free(word) else _FIRST_BOUND) + len(self.codes)))

    def _compiled(self, pattern: str) -> str:
        result, closers = "", [""]
        for word in re.sub(r"@\w+", lambda part: PARTS[part[0]], pattern).split():
            repeat = {"*": f"{{0,{_MOST_REPEATS}}}", "+": f"{{1,{_MOST_REPEATS}}}"}.get(word[-1], "")
            word = word[:-1] if repeat else word
            if word in ("{", "["):
                result += "(?:"
                closers.append("")
            elif word in ("}", "]"):
                result += closers.pop() + ")" + (repeat or "?" * (word == "]"))
            elif word == "/":
                result += closers[-1] + "|"
                closers[-1] = ""
            elif word == ">":
                result += "(?="
                closers[-1] += ")"
            else:
                result += self._free if word == "..." else f"[{''.join(map(self._code, word.split('|')))}]{repeat}"
        return result + closers[0]


@cache
def _grammar() -> _Grammar:
    return _Grammar()


def coded(words: Iterable[str]) -> str:
    codes = _grammar().codes
    return "".join(codes.get(word) or (_OTHER_FREE if _is_free(word) else _OTHER_BOUND) for word in (*words, "$"))


def phrase_at(code: str, start: int) -> tuple[Phrase, int] | None:
    """The phrase that starts here in a `coded` sentence, and where it ends."""
    found = _grammar().regex.match(code, start)
    return (PHRASES[found.lastindex - 1], found.end()) if found and found.lastindex and found[0] else None
