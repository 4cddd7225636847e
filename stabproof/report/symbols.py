"""How names, numerals and sorts are typeset.

`mu_A'` becomes μ′ with the subscript A, and `x1` becomes x₁. Where that would give two names of one statement the same
look (`x1` and `x_1`), both are set as typed.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple

from stabproof.report.boxes import Box, Level, fenced, gap, joined, listed, piece, row
from stabproof.report.escaping import GREEK, escape
from stabproof.terms.sorts import OMEGA, SPACE, Sort
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import DISTRIBUTION

SCRIPT = 0.78  # the width of a script, relative to that of the text
_COMMANDS = {name: f"\\{name}" for name in GREEK.values()} | {"eps": r"\varepsilon", "nabla": r"\nabla"}
_ACCENTS = {"hat": "hat", "bar": "bar", "tilde": "tilde"}
_DIGITS_A_CELL = 30

Phrase = tuple[str | int, ...]  # a defined property in words; a number is the place of an argument


class Symbol(NamedTuple):
    """A name in its parts, each as LaTeX."""

    letter: str
    subscript: str = ""
    primes: str = ""
    width: float = 0.6

    @property
    def box(self) -> Box:
        tex = self.letter + self.primes + (f"_{{{self.subscript}}}" if self.subscript else "")
        # A primed symbol already has a superscript, so a power needs brackets around it.
        return piece(tex, self.width, Level.POWER if self.primes else Level.ATOM)


def symbol(name: str) -> Symbol:
    stem = name.rstrip("'")
    primes = name[len(stem) :]
    if found := re.fullmatch(r"(?:grad[_ ]|∇)(.+)", stem):
        inner = symbol(found[1] + primes)
        return inner._replace(letter=rf"\nabla {inner.letter}", width=inner.width + 0.85)
    found = re.fullmatch(r"([^\W\d_]+?)(?:_?(hat|bar|tilde|star))?(?:(\d+)|_([^\W_]+))?", stem)
    if not found or (letter := _letter(found[1])) is None:
        if re.fullmatch(r"[A-Za-z]+", stem):
            return Symbol(rf"\mathit{{{stem}}}", "", primes, 0.55 * len(stem) + 0.3 * len(primes))
        return _as_typed(stem)._replace(primes=primes)
    width = (0.85 if found[1][0].isupper() or found[1] in "mw" else 0.6) + 0.3 * len(primes)
    if found[2] == "star":
        letter, primes, width = letter, primes + r"^{\star}", width + 0.45
    elif found[2]:
        letter = f"\\{_ACCENTS[found[2]]}{{{letter}}}"
    below = found[3] or found[4] or ""
    if not below.isascii() and _letter(below) is None:
        return _as_typed(stem)._replace(primes=name[len(stem) :])
    subscript = below if below.isdigit() or not below else _letter(below) or rf"\mathrm{{{below}}}"
    return Symbol(letter, subscript, primes, width + 0.5 * (1 if _letter(below) else len(below)))


def _letter(name: str) -> str | None:
    if len(name) == 1 and (font := _font(name)):
        return rf"\{font}{{{_letter(unicodedata.normalize('NFKC', name))}}}"
    name = GREEK.get(name, name)
    return name if len(name) == 1 and name.isascii() else _COMMANDS.get(name)


def _font(letter: str) -> str | None:
    """The command for a bold, script or like letter."""
    if not unicodedata.decomposition(letter).startswith("<font>") or letter in GREEK:
        return None
    plain, words = unicodedata.normalize("NFKC", letter), unicodedata.name(letter, "")
    fonts = {"FRAKTUR": "mathfrak", "BLACK-LETTER": "mathfrak", "SANS": "mathsf", "MONOSPACE": "mathtt"}
    fonts |= {"SCRIPT": "mathcal", "DOUBLE-STRUCK": "mathbb"} if plain.isupper() else {}
    fonts |= {"BOLD ITALIC": "boldsymbol", "BOLD": "mathbf" if plain.isascii() else "boldsymbol"}
    return next((font for word, font in fonts.items() if word in words and _letter(plain)), None)


def _as_typed(name: str) -> Symbol:
    return Symbol(rf"\textit{{{escape(name)}}}", width=0.58 * len(name))


def width_of(tex: str) -> float:
    """Roughly, for LaTeX that was not built from boxes."""
    bare = re.sub(
        r"\\(math[a-z]+|operatorname|text[a-z]*|left|right|[bB]igg?[lr]?|frac|hat|bar|tilde)\b|[{}_^ ]", "", tex
    )
    signs = re.findall(r"\\[A-Za-z]+|\\?.", bare)
    return sum(1.25 if each in ("+", "-", "=", r"\le", r"\ge", r"\in", r"\sum") else 0.55 for each in signs)


def words(text: str) -> Box:
    """The product's own words, inside a formula."""
    return piece(rf"\text{{{text}}}", 0.47 * len(text))


def operator(name: str) -> Box:
    """The name of a function, upright."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", name):
        return piece(rf"\operatorname{{{name}}}", 0.2 + sum(0.75 if char.isupper() else 0.5 for char in name))
    return piece(rf"\textup{{{escape(name)}}}", 0.55 * len(name))


def digits(text: str) -> Box:
    """A numeral as typed. A very long one may be broken."""
    mantissa, _, exponent = text.lower().partition("e")
    parts = [mantissa[start : start + _DIGITS_A_CELL] for start in range(0, len(mantissa), _DIGITS_A_CELL)]
    box = joined(gap("", 0, 40, r"\hookrightarrow"), (piece(part, 0.5 * len(part)) for part in parts))
    if not exponent:
        return box
    exponent = exponent.removeprefix("+")
    power = piece(f"10^{{{exponent}}}", 1 + 0.45 * len(exponent), Level.POWER)
    return power if mantissa == "1" else row(box, piece(r" \times ", 1.25), power, level=Level.PRODUCT)


def whole(number: int) -> Box:
    # `str` refuses an integer of more than 4,300 digits.
    return digits(f"{Decimal(number):f}")


class Names:
    """The look of each name in the terms of one statement.

    `phrases` are by the label of their definition. `looks` holds the LaTeX of the names that were given a symbol.
    """

    def __init__(
        self, terms: Iterable[Term], phrases: Mapping[str, Phrase] | None = None, looks: Mapping[str, str] | None = None
    ) -> None:
        self._looks = looks or {}
        self.indexed: set[str] = set()  # abbreviations whose real parameter is only ever given an integer
        self.phrases = {DISTRIBUTION.label: (0, " is a distribution"), **(phrases or {})}
        names: set[str] = set()
        seen: set[int] = set()
        pending = list(terms)
        while pending:
            term = pending.pop()
            if id(term) not in seen:
                seen.add(id(term))
                pending += term.args
                if term.op in ("var", "call"):
                    names.add(term.data if term.op == "var" else term.data[0].name)
                elif term.op == "lam" and term.hint:
                    names.add(term.hint)
        self._names = names
        alike = Counter(self._symbol(name)[:3] for name in names)
        self._clashing = {name for name in names if alike[self._symbol(name)[:3]] > 1}
        self._subscripted = {each.letter for each in map(self._symbol, names) if each.subscript or "_" in each.letter}
        self.euler = piece(r"\mathrm{e}" if "e" in names else "e", 0.5)
        self.pi = operator("pi") if names & {"pi", "π"} else piece(r"\pi", 0.6)
        self.dimension = operator("dim") if "d" in names else piece("d", 0.55)

    def __getitem__(self, name: str) -> Symbol:
        return _as_typed(name) if name in self._clashing else self._symbol(name)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def _symbol(self, name: str) -> Symbol:
        stem = name.rstrip("'")
        if (tex := self._looks.get(name) or self._looks.get(stem)) is None:
            return symbol(name)
        primes = "" if name in self._looks else name[len(stem) :]
        return Symbol(f"{{{tex}}}" if "^" in tex or "_" in tex else tex, "", primes, width_of(tex))

    def takes_subscript(self, name: str) -> bool:
        """Whether `x(t)` may be set as x with the subscript t: not beside a variable `x_t`."""
        return self[name].letter not in self._subscripted

    def of_sort(self, sort: Sort) -> Box:
        """The set that a sort stands for."""
        match sort.kind:
            case "function":
                sources = []
                while sort.kind == "function":
                    sources.append(self.of_sort(sort.parts[0]).at(Level.PRODUCT))
                    sort = sort.parts[1]
                source = joined(piece(r" \times ", 1.25), sources)
                return row(source, gap(r" \to ", 1.6, 4), self.of_sort(sort), level=Level.IMPLICATION)
            case "product":
                parts = (self.of_sort(part).at(Level.POWER) for part in sort.parts)
                return joined(piece(r" \times ", 1.25), parts, Level.PRODUCT)
            case "space" if sort.name == "Information":
                return piece(r"\{\sigma\text{-algebras}\}", 5.6)
            case "space":
                return (
                    piece(r"\Omega" if sort == OMEGA else r"\mathcal{X}", 0.8)
                    if sort in (OMEGA, SPACE)
                    else (self[sort.name].box)
                )
            case "points":
                return fenced(r"\{", listed(map(whole, range(len(sort.weights)))), r"\}")
            case "vector":
                return piece(rf"\mathbb{{R}}^{{{self.dimension.tex}}}", 0.75 + SCRIPT * self.dimension.width)
            case "matrix":
                size = self.dimension
                return piece(rf"\mathbb{{R}}^{{{size.tex} \times {size.tex}}}", 1.4 + 2 * SCRIPT * size.width)
            case "extended":
                return piece(r"[-\infty, \infty]", 3.8)
            case "truth":
                return piece(r"\{\text{true}, \text{false}\}", 5.4)
        return piece(r"\mathbb{Z}" if sort.kind == "integer" else r"\mathbb{R}", 0.75)
