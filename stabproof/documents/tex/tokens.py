"""TeX's tokens, each with its place in the source as typed.

A run of letters is one token, which keeps prose cheap; whoever needs single letters splits it.
Comments vanish, but for directives. Unicode symbols become the commands that they stand for.
"""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from stabproof.errors import Place

SPACE, PARAGRAPH, DIRECTIVE = " ", "\\par", "%"
UNREAD = "\\unread"  # what TeX prints here is not known; the token's note says why
RESTATED = "\\restated"  # a `restatable` statement is printed again; the note is its key in `Manuscript.restatable`
MAX_DEPTH = 100
GREEK = frozenset(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi varpi "
    "rho varrho sigma varsigma tau upsilon phi varphi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell".split()
)


class Source:
    """The text of one file. A `foreign` one lies outside the project: it may define, but nothing of it is shown."""

    def __init__(self, name: str, text: str, foreign: bool = False) -> None:
        self.name, self.text, self.foreign = name, text, foreign

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int, width: int = 1) -> Place:
        line = bisect_right(self._starts, offset)
        start = self._starts[line - 1]
        end = self._starts[line] - 1 if line < len(self._starts) else len(self.text)
        return Place(self.name, line, offset - start + 1, self.text[start : min(end, start + 2000)], width)


class Token(NamedTuple):
    """What a macro's body gives has the place of the macro's use, and counts the expansions above it in `depth`.

    A directive's text is `%` and then the directive. `note` is the number that TeX prints for the token: for a
    statement's `\\begin`, a heading, an `\\item`, a `\\ref`, or the token that ends a numbered row of a display.
    Until a token is printed, a note says instead why it is in doubt.
    """

    text: str
    source: Source
    offset: int
    depth: int = 0
    until: int = 0  # where the use of the macro ends, if a macro gave this token
    note: str = ""

    @property
    def end(self) -> int:
        """The offset after the token as typed or, if a macro gave it, after that macro's last argument."""
        if self.until:
            return self.until
        if self.is_typed:
            return self.offset + len(self.text)
        typed = _TOKEN.match(self.source.text, self.offset)
        return self.offset + (len(typed[0].rstrip()) or 1 if typed else 1)

    @property
    def is_typed(self) -> bool:
        """Whether the source has this very text here, so that an edit there changes this token."""
        return self.depth == 0 and self.source.text.startswith(self.text, self.offset)

    @property
    def place(self) -> Place:
        typed = _TOKEN.match(self.source.text, self.offset)
        return self.source.place(self.offset, len(typed[0].rstrip()) or 1 if typed else 1)

    def spelt(self, text: str) -> Token:
        return Token(text, self.source, self.offset, self.depth, self.until)

    def split(self, at: int) -> tuple[Token, Token]:
        """A word in two parts."""
        moved = at if self.source.text.startswith(self.text[: at + 1], self.offset) else 0
        return self._replace(text=self.text[:at]), self._replace(text=self.text[at:], offset=self.offset + moved)


class Label(NamedTuple):
    number: str  # as `\ref` prints it; empty if it can't be known
    kind: str  # "equation", "section", "item", or the name of the environment
    token: Token  # the `\label`


class Problem(NamedTuple):
    """Something that was not read. The rest of the document is."""

    message: str
    place: Place
    kind: Literal["include", "limit", "macro"]  # after the first two, text may be missing


_TOKEN = re.compile(
    r"(?P<verbatim>(?<!\{)\\begin ?\{(?P<kind>(?:[vV]erbatim|filecontents)\*?|lstlisting|minted)\}"
    r".*?(?:\\end ?\{(?P=kind)\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s{\[])[^\n]{0,500}?(?P=mark)|\\(?:url|href)\{[^{}\n]*\})"
    r"|\\[A-Za-z@]+|\\.|[A-Za-z]{1,64}|(?P<comment>%[^\n]*)|(?P<blank>[^\S]+)|(?P<raised>[⁰¹²³⁴-⁹⁺⁻ⁿ]+|[₀-₉ᵢⱼₖₙₜ]+)|.",
    re.DOTALL,
)
DIRECTIVE_START = re.compile(r"\s*stabproof\s*:\s*", re.IGNORECASE)
_SYMBOLS = dict(
    pair.split(":", 1)
    for pair in r"""≤:\le ⩽:\le ≦:\le ≥:\ge ⩾:\ge ≧:\ge ≠:\ne ≔::= ≜:\triangleq ≡:\equiv ≈:\approx ∼:\sim ≲:\lesssim
        ≳:\gtrsim ≪:\ll ≫:\gg ⪯:\preceq ⪰:\succeq ∝:\propto ∈:\in ∉:\notin ⊂:\subset ⊆:\subseteq ∪:\cup ∩:\cap
        −:- –:- —:- ·:\cdot ⋅:\cdot ∙:\cdot ×:\times ÷:/ ∕:/ ∗:* ⋆:* ±:\pm √:\surd ∞:\infty ∑:\sum ∏:\prod ∫:\int
        ∇:\nabla ∂:\partial ∀:\forall ∃:\exists →:\to ←:\leftarrow ↦:\mapsto ⇒:\implies ⟹:\implies ⇔:\iff ‖:\| ∥:\|
        ∣:| ⟨:\langle ⟩:\rangle ⌊:\lfloor ⌋:\rfloor ⌈:\lceil ⌉:\rceil …:\dots ⋯:\dots ′:' ’:' ⊤:\top ᵀ:^\top ℓ:\ell
        ϵ:\epsilon ε:\varepsilon ϕ:\phi φ:\varphi ϑ:\vartheta ϱ:\varrho ς:\varsigma ϖ:\varpi λ:\lambda Λ:\Lambda µ:\mu
        ∆:\Delta ½:\frac12 ¼:\frac14 ¾:\frac34 ∎:\qed □:\qed ∘:\circ ⊗:\otimes ∧:\wedge ∨:\vee ∅:\emptyset ∖:\setminus
        ⊥:\perp ≺:\prec ≻:\succ ≼:\preceq ≽:\succeq ≍:\asymp ≃:\simeq ⊃:\supset ⊇:\supseteq ∓:\mp ‐:- ‑:- ℎ:h""".split()
)
_FONTS = {
    "DOUBLE-STRUCK": "bb",
    "SCRIPT": "cal",
    "FRAKTUR": "frak",
    "BOLD": "bf",
    "SANS-SERIF": "sf",
    "MONOSPACE": "tt",
}
_INVISIBLE = frozenset("\u200b\u200c\u200d\u2060\ufeff\u00ad")


def tokenize(source: Source, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """The tokens of a stretch of the source."""
    line_joined = False
    for match in _TOKEN.finditer(source.text, start, len(source.text) if end is None else end):
        text, kind, offset = match[0], match.lastgroup, match.start()
        if kind == "comment":
            body = text.lstrip("%")
            if found := DIRECTIVE_START.match(body):
                yield Token(DIRECTIVE + body[found.end() :], source, match.end() - len(body) + found.end())
        elif kind == "blank":
            if text.count("\n") > 1:
                yield Token(PARAGRAPH, source, offset)
            elif not line_joined:
                yield Token(SPACE, source, offset)
        elif kind == "raised":
            plain = unicodedata.normalize("NFKC", text).replace("−", "-")
            mark = "_" if text[0] in "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙₜ" else "^"
            yield from (Token(part, source, offset) for part in (mark, "{", *plain, "}"))
        elif text[0] == "\\" and text[1:].isspace():
            yield Token("\\ ", source, offset)
        elif text.isascii():
            if kind != "verbatim":
                yield Token(text, source, offset)
        elif kind != "verbatim" and text not in _INVISIBLE:
            yield from (Token(part[0], source, offset) for part in _TOKEN.finditer(_spelling(text)))
        line_joined = kind == "comment"


def _spelling(character: str) -> str:
    if character in _SYMBOLS or len(character) > 1:
        return _SYMBOLS.get(character, character)
    words = unicodedata.name(character, "").split()
    if unicodedata.decomposition(character).startswith("<font>"):
        letter = _spelling(chr(int(unicodedata.decomposition(character).split()[1], 16)))
        for font in (_FONTS[word] for word in words if word in _FONTS):
            letter = f"\\math{font}{{{letter}}}"
        return character if "BLACK-LETTER" in words else letter
    if len(words) == 4 and words[0] == "GREEK":
        name = words[3].lower() if words[1] == "SMALL" else words[3].capitalize()
        if name in GREEK:
            return "\\" + name
    return character


def text_of(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


class Stream:
    """Tokens to be read from the front, with TeX's ways of taking an argument. `last` is the last one taken."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.pending = list(reversed(tokens))
        self.last: Token | None = None

    def __bool__(self) -> bool:
        return bool(self.pending)

    def peek(self) -> str:
        return self.pending[-1].text if self.pending else ""

    def take(self) -> Token:
        self.last = token = self.pending.pop()
        return token

    def take_one(self) -> Token:
        """One of TeX's own tokens: of a word, its first letter."""
        token = self.take()
        if len(token.text) > 1 and token.text.isalpha():
            token, rest = token.split(1)
            self.last = token
            self.pending.append(rest)
        return token

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending += reversed(tokens)

    def skip_spaces(self) -> None:
        while self.peek() == SPACE:
            self.pending.pop()

    def ahead(self) -> str:
        """The next token that is no space."""
        return next((token.text for token in reversed(self.pending) if token.text != SPACE), "")

    def accept(self, text: str) -> bool:
        """Take this token if it is next but for spaces. If it isn't, the spaces stay."""
        if self.ahead() != text:
            return False
        self.skip_spaces()
        self.take()
        return True

    def until(self, closer: str) -> list[Token]:
        """Take the tokens before the next `closer` outside braces, and drop that."""
        taken: list[Token] = []
        level = 0
        while self.pending:
            text = self.pending[-1].text
            if level == 0 and text in (closer, "}"):
                if text == closer:
                    self.take()
                break
            level += (text == "{") - (text == "}")
            # TeX finds an option's end before it expands what is in it.
            if closer == "]" and self.pending[-1].depth > 0:
                level += (text == "[") - (text == "]" and level > 0)
            taken.append(self.pending.pop())
        return taken

    def argument(self) -> list[Token]:
        """A group without its braces, or one character or command."""
        self.skip_spaces()
        if not self.pending or self.peek() == "}":
            return []
        token = self.take_one()
        return self.until("}") if token.text == "{" else [token]

    def option(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None
