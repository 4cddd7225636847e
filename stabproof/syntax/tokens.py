"""Split text into tokens, and give each its one spelling: `≤` is `<=`, `γ` is `gamma`, and `x₀'` is `x_0'`."""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from stabproof.reading import GARBLED, WHY_GARBLED
from stabproof.syntax.source import Source


class Token(NamedTuple):
    """`kind` is "name", "number", "superscript", "string", "end", or else the symbol or keyword itself."""

    kind: str
    text: str
    start: int
    end: int


MAX_NESTING = 100
TOO_DEEP = f"this is past the nesting limit of {MAX_NESTING} levels"
KEYWORDS = frozenset("forall exists fun if then else and or not implies iff in by with".split())

_SYMBOLS = {
    spelling: symbol
    for symbol, spellings in {
        "<=": "≤ ⩽ ≦ ⪯ ≼", ">=": "≥ ⩾ ≧ ⪰ ≽", "!=": "≠", "=": "==", "<": "≺", ">": "≻", "+": "", "-": "− – ‐ ‑",
        "*": "· × ⋅ ∙ ∗", "/": "÷ ∕ ⁄", "^": "**", "√": "", "!": "", "(": "", ")": "", "[": "", "]": "", ",": "",
        ":": "", ":=": "≔", "..": "", "->": "→", "|": "∣", "‖": "∥", "⟨": "〈", "⟩": "〉", "forall": "∀", "exists": "∃",
        "in": "∈", "and": "∧", "or": "∨", "not": "¬", "implies": "==> ⇒ ⟹", "iff": "<=> ⇔ ⟺", "{": "", "}": "",
    }.items()
    for spelling in [symbol, *spellings.split()]
    if spelling not in KEYWORDS
}  # fmt: skip
# Every raised and lowered letter is listed: Unicode would otherwise turn `2ᵀ` into `2T`.
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱªºʰ-ʸˠ-ˤᴬ-ᵡᵸᶛ-ᶿⱽꟲ-ꟴ\U00010780-\U000107ba"
_LOWERED = "₀-₉ₐ-ₜᵢ-ᵪⱼ"
_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_GREEK = "Α-ΡΣ-Ωα-ωϑϕϖϱϵµ\u2126∆\U0001d6a8-\U0001d7c9"
_LATIN = rf"[^\W\d_{_GREEK}{_RAISED}{_LOWERED}{_FRACTIONS}]"
_WHOLE_NAMES = {"∞": "oo", "ℝ": "real", "ℤ": "integer"}
_LETTERS = {"′": "'", "’": "'", "″": "''", "‴": "'''", "∆": "Δ", "µ": "μ", "ℎ": "h"}
_LETTERS |= {"ℓ": "ell", "ϖ": "varpi", "ϑ": "vartheta", "ϱ": "varrho", "ς": "varsigma", "ϰ": "varkappa"}
# A Greek letter is a whole name, so that `γL` is a product, as it is on paper.
_NAME = (
    rf"(?:[{_GREEK}][0-9]*|{_LATIN}(?:{_LATIN}|[0-9])*)"
    rf"(?:_(?:[{_GREEK}]|{_LATIN}|[0-9])*|[{_LOWERED}]+|['′’″‴][0-9]*)*"
)
_TOKEN = re.compile(
    r"(?P<blank>[\s\u200b-\u200f\u2060-\u2062\ufeff\xad]+|#[^\n]*)"
    r"|(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<name>{_NAME}(?:\.[a-z][a-z0-9_]*)?|∞|⊤)"
    rf"|(?P<symbol>{'|'.join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))})"
    rf"|(?P<superscript>[{_RAISED}]+)|(?P<fraction>[{_FRACTIONS}])"
    r'|(?P<string>"(?:[^"\\\n]|\\.)*"|“[^”\n]*”)'
    r'|(?P<stray>["“].*|.)'
)
_ADVICE = {
    **dict.fromkeys('"“', "this string has no closing quote"),
    "\\": "`\\` has no meaning here: write plain text, such as `sqrt(x)`, not LaTeX",
    "'": "a prime belongs straight after a name",
}


def tokenize(source: Source) -> list[Token]:
    """The tokens, and an "end" token after them. A character that has no meaning is a token of the kind "stray"."""
    tokens, open_brackets = [], 0
    for match in _TOKEN.finditer(source.text):
        kind, text = match.lastgroup or "stray", match.group()
        if kind == "blank":
            continue
        if kind != "string" and (garbled := GARBLED.search(source.text, match.start(), match.end() + 1)):
            raise source.error(WHY_GARBLED, *garbled.span())
        if kind == "name":
            text = text if text.isascii() else _plain_name(text)
            text = "E" if text == "𝔼" and source.text.startswith("[", match.end()) else text
            kind = text if text in KEYWORDS else kind
            # Unicode counts signs such as `⑴` and `ⅷ` as letters.
            if not match.group().isascii() and (odd := next(filter(_is_odd, match.group()), None)):
                kind, text = "stray", odd
        elif kind == "symbol":
            kind = text = _SYMBOLS[text]
            open_brackets = max(0, open_brackets + (kind == "(") - (kind == ")"))
            # The grammar would find this too, but only after the whole text was split.
            if open_brackets > 10 * MAX_NESTING:
                raise source.error(TOO_DEEP, *match.span())
        elif kind == "stray":
            text = text[0]
        elif kind == "string":
            text = text[1:-1].replace('\\"', '"')
        elif kind in ("superscript", "fraction", "number"):
            text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("⁄", "/")
        tokens.append(Token(kind, text, match.start(), match.end()))
    end = tokens[-1].end if tokens else 0
    return [*tokens, Token("end", "", end, end)]


def stray_message(character: str) -> str:
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    return _ADVICE.get(character, f"`{shown}` has no meaning here")


def _is_odd(character: str) -> bool:
    if re.match(f"[{_LOWERED}_0-9.'∞⊤]", character) or character in _LETTERS:
        return False
    return (
        unicodedata.category(character) not in ("Lu", "Ll", "Lo")
        or not unicodedata.normalize("NFKC", character).isalpha()
    )


def _plain_name(text: str) -> str:
    return _WHOLE_NAMES.get(text) or "".join(map(_plain_letter, re.sub(f"[{_LOWERED}]+", r"_\g<0>", text)))


@cache
def _plain_letter(letter: str) -> str:
    """Letters that print differently stay different: `ℒ` is not `L`, nor `ϵ` `ε`. In a formula, italic is plain."""
    form, _, codes = unicodedata.decomposition(letter).partition(" ")
    name = unicodedata.name(letter, "")
    if form in ("<sub>", "<wide>") or name.startswith(("MATHEMATICAL ITALIC", "LATIN SMALL LIGATURE")):
        letter = "".join(chr(int(code, 16)) for code in codes.split()) or letter
    letter = _LETTERS.get(letter) or unicodedata.normalize("NFC", letter)
    greek = re.fullmatch(
        r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter[0], "").replace("LAMDA", "LAMBDA")
    )
    return letter if not greek else greek[2].capitalize() if greek[1] == "CAPITAL" else greek[2].lower()
