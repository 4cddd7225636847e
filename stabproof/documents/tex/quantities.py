"""Numbers and lengths, as TeX reads them from the input. One that only typesetting would give is None."""

from __future__ import annotations

import re
from fractions import Fraction

from stabproof.documents.tex.engine import Engine
from stabproof.documents.tex.meanings import Count, Value, is_word
from stabproof.documents.tex.tokens import SPACE, Token

LARGEST = 2**31 - 1
_POINTS = {"pt": 1.0, "bp": 1.00375, "pc": 12.0, "in": 72.27, "cm": 28.45274, "mm": 2.84526, "sp": 1 / 65536}
_POINTS |= {"em": 10.0, "ex": 4.3, "mu": 10 / 18, "dd": 1.07, "px": 1.00375}  # the first three at a size of 10 pt
_ROMAN = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
_BASES = {'"': (16, "[0-9A-F]+"), "'": (8, "[0-7]"), "": (10, "[0-9]")}
_WITH_NUMBER = frozenset(r"\count \dimen \skip \wd \ht \dp \catcode \mathcode \lccode \uccode \sfcode".split())


def coming(tex: Engine, spaces: bool = True) -> str:
    """The next token that can't be expanded, which stays in the input. Spaces before it go if `spaces`."""
    while token := tex.next():
        if not (spaces and token.text == SPACE):
            tex.input.push([token])
            return token.text
    return ""


def keyword(tex: Engine, word: str) -> bool:
    """Take `by`, `plus` or the like, if it is next."""
    if not tex.input.ahead().startswith(word):
        return False
    tex.input.skip_spaces()
    token = tex.input.take()
    if len(token.text) > len(word):
        tex.input.push([token.split(len(word))[1]])
    return True


def integer(tex: Engine) -> int | None:
    sign = _sign(tex)
    number = _unsigned(tex)
    return None if number is None or abs(number) > LARGEST else sign * number


def _sign(tex: Engine) -> int:
    sign = 1
    while coming(tex) in ("+", "-"):
        sign *= -1 if tex.input.take().text == "-" else 1
    return sign


def _unsigned(tex: Engine) -> int | None:
    text = coming(tex)
    if text[:1] == "\\":
        return _internal(tex, tex.input.single())
    if text == "`":
        tex.input.take()
        code = ord(tex.input.single().text[-1])
        tex.input.skip_spaces()
        return code
    base, digit = _BASES[tex.input.take().text if text in ('"', "'") else ""]
    digits = _run(tex, digit)
    if tex.input.peek() == SPACE:
        tex.input.take()
    return int(digits, base) if 0 < len(digits) < 20 else None


def _run(tex: Engine, pattern: str) -> str:
    """A number ends at `\\else` or `\\fi`, which must wait until its test is over."""
    parts = []
    while tex.input.peek() not in ("\\else", "\\fi", "\\or") and re.fullmatch(pattern, coming(tex, spaces=False)):
        parts.append(tex.input.take().text)
    return "".join(parts)


def _internal(tex: Engine, token: Token) -> int | None:
    meaning = tex.meaning(token.text)
    if token.text == "\\numexpr":
        return expression(tex)
    if token.text == "\\dimexpr":
        while tex.input.peek() not in ("", "\\relax", "}", "<", ">", "=", "\\fi", "\\par"):
            tex.input.take()
        tex.input.accept("\\relax")
    elif token.text in _WITH_NUMBER:
        integer(tex)
    elif isinstance(meaning, Count | Value):
        return tex.value(meaning.key if isinstance(meaning, Count) else token.text)
    return None


def expression(tex: Engine) -> int | None:
    """What follows `\\numexpr`."""
    total = _term(tex)
    while coming(tex) in ("+", "-"):
        sign, term = -1 if tex.input.take().text == "-" else 1, _term(tex)
        total = None if total is None or term is None else total + sign * term
    if tex.input.accept("\\relax"):
        tex.input.skip_spaces()
    return total


def _term(tex: Engine) -> int | None:
    product = _factor(tex)
    while coming(tex) in ("*", "/"):
        divides, factor = tex.input.take().text == "/", _factor(tex)
        if product is None or factor is None or abs(product) > LARGEST**2 or (divides and not factor):
            product = None
        elif divides:  # e-TeX rounds, and halves go away from zero
            quotient = Fraction(product, factor)
            product = int(quotient + Fraction(1 if quotient > 0 else -1, 2))
        else:
            product *= factor
    return product


def _factor(tex: Engine) -> int | None:
    if coming(tex) != "(":
        return integer(tex)
    tex.input.take()
    inside = expression(tex)
    return inside if tex.input.accept(")") else None


def evaluated(tex: Engine, tokens: list[Token]) -> int | None:
    """The value of an argument, which may be a sum as the package calc allows."""
    if not tokens:
        return None
    with tex.reading(tokens) as rest, tex.watching() as doubts:
        number = expression(tex)
        return None if rest.ahead() or doubts - {tokens[0].note} or abs(number or 0) > LARGEST else number


def length(tex: Engine) -> float | None:
    """In points."""
    sign = _sign(tex)
    digits = _run(tex, "[0-9.,]").replace(",", ".")
    keyword(tex, "true")
    unit = coming(tex)
    if is_word(unit or " ") and unit not in ("\\relax", "\\par"):
        _internal(tex, tex.input.single())
        return 0.0 if unit == "\\z@" else None
    if unit.startswith("fil"):
        tex.input.take()
    elif unit[:2] in _POINTS and keyword(tex, unit[:2]):
        tex.input.skip_spaces()
        if re.fullmatch(r"\d{1,9}\.?\d*|\.\d+", digits):
            return sign * float(digits) * _POINTS[unit[:2]]
    return None


def glue(tex: Engine) -> float | None:
    """A length, without its stretch."""
    points = length(tex)
    for word in ("plus", "minus"):
        if keyword(tex, word) or tex.input.accept("\\@" + word):
            length(tex)
    return points


def is_length(text: str) -> bool:
    return bool(re.fullmatch(rf"[-+]?[\d.]* ?({'|'.join(_POINTS)}|\\jot|\\[a-z]*skip(amount)?)", text))


def roman(number: int) -> str:
    numerals = zip("m cm d cd c xc l xl x ix v iv i".split(), _ROMAN, strict=True)
    text, number = "", min(max(number, 0), 100_000)
    for numeral, worth in numerals:
        times, number = divmod(number, worth)
        text += numeral * times
    return text
