"""Finding the phrases at a place. Each unit is coded as one character, so that a pattern is a short regex."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache

from stabproof.documents.prose.phrases import PARTS, PHRASES, Phrase
from stabproof.documents.prose.vocabulary import DESCRIPTIVE, LIMITING, STRUCTURAL, VERBAL

_OTHER_FREE, _OTHER_BOUND = "f", "b"
_FIRST_FREE, _FIRST_BOUND = 0x100, 0x1000
_LONGEST_FREE, _MOST_REPEATS = 40, 12
# Free wording stops where another phrase begins.
_ENDS_FREE = """{ [ will ] @gives [ us ] [ to|in ] [ that ] :|,|D|R|T|for|with / with R|probability|high /
    to get|obtain|find|deduce|conclude|yield [ that ] D|R|:|, / for all|any|every|each|some|R /
    and we|it|then|so|thus|hence|let|assume|suppose|R / and T be|a|an|the / T is|are [ a|an ] @quality /
    for [ a|an ] @quality+ T /
    has R / it follows|holds / one has|gets|obtains / is|are defined|given by|as D / satisfy|satisfies|obeys ,|R|D /
    with|and [ common ] mean|variance T|R / taking values in T / [ that is|are ] independent of T $|,|;|)|given }"""


def _is_free(word: str) -> bool:
    if word in ("T", "REF", "CITE", "NUM"):
        return True
    return word.isalnum() and word.islower() and word not in STRUCTURAL and not LIMITING.fullmatch(word)


class _Grammar:
    def __init__(self) -> None:
        self.codes: dict[str, str] = {}
        free, ending = f"{_OTHER_FREE}{chr(_FIRST_FREE)}-{chr(_FIRST_BOUND - 1)}", self._compiled(_ENDS_FREE, {})
        clausal = free + "".join(map(self._code, VERBAL))
        words = {"...": free, "~": clausal, "~~": clausal + "".join(map(self._code, DESCRIPTIVE))}
        wording = {sign: f"(?:(?!{ending})[{allowed}]){{1,{_LONGEST_FREE}}}" for sign, allowed in words.items()}
        self._patterns = [re.compile(self._compiled(phrase.pattern, wording)) for phrase in PHRASES]

    def _code(self, word: str) -> str:
        return self.codes.setdefault(word, chr((_FIRST_FREE if _is_free(word) else _FIRST_BOUND) + len(self.codes)))

    def _compiled(self, pattern: str, wording: dict[str, str]) -> str:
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
                result += wording.get(word) or f"[{''.join(map(self._code, word.split('|')))}]{repeat}"
        return result + closers[0]

    def phrases_at(self, code: str, start: int) -> Iterator[tuple[Phrase, int]]:
        for phrase, pattern in zip(PHRASES, self._patterns, strict=True):
            if (found := pattern.match(code, start)) and found.end() > start:
                yield phrase, found.end()


@cache
def _grammar() -> _Grammar:
    return _Grammar()


def coded(words: Iterable[str]) -> str:
    codes = _grammar().codes
    return "".join(codes.get(word) or (_OTHER_FREE if _is_free(word) else _OTHER_BOUND) for word in (*words, "$"))


def phrases_at(code: str, start: int) -> Iterator[tuple[Phrase, int]]:
    """The phrases that start here in a `coded` sentence, in the table's order, each with the place where it ends."""
    return _grammar().phrases_at(code, start)
