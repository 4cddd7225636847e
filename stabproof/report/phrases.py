"""The author's prose around formulas: titles and comments, and the titles that put a defined property into words.

`define lipschitz(f, L) "f is L-Lipschitz"` makes `lipschitz(h, 2*c)` read "h is 2c-Lipschitz".
"""

from __future__ import annotations

import re

from stabproof.errors import InputError
from stabproof.report.escaping import GREEK
from stabproof.report.outline import Prose, Span, prose
from stabproof.report.symbols import Phrase, symbol
from stabproof.syntax.blocks import Define
from stabproof.terms.sorts import BOOL

_GREEK = "".join(GREEK)
_LETTER = f"[A-Za-z{_GREEK}]"
# A letter that stands alone, or has a subscript. Not the s of "Euler's", the A of "Lemma A.1", or those of "e.g.".
_SYMBOL = re.compile(
    rf"(?:(?<![A-Za-z_\\])(?<![A-Za-z]['’.])[A-Za-z](?![A-Za-z]|\.[A-Za-z0-9])|[{_GREEK}]|(?<=[{_GREEK}])[A-Z]+)"
    rf"(?:_(?:{_LETTER}+|[0-9]+))?(?!_)(?:′|'(?![A-Za-z]))*"
)
_ROOT_OR_POWER = re.compile(r"√\(([0-9.]*[A-Za-z]?)\)(?<!\(\))|(?<=[A-Za-z0-9)])\^([0-9]+|[A-Za-z])\b")
# As in Markdown, the dollars hug a formula: "$5 and $6" holds none.
_FORMULA = re.compile(r"\$(?=[^\s$])([^$]{1,500}?)(?<=\S)\$(?![0-9])")
_OPENING_WORD = r"^(?:The|An|Each|Every|All|No)\b|^A(?= (?!is|has)[a-z])"
_BEFORE_A_WORD = re.compile(r"\s+(?!(?:is|are|has|and|or|in)\b)[^\s=<>≤≥≠+−*/·∈]")


def _symbols(text: str) -> list[re.Match[str]]:
    def is_word(found: re.Match[str]) -> bool:
        """The article or the pronoun, or a letter of a word with accents."""
        around = text[max(found.start() - 1, 0) : found.start()] + text[found.end() : found.end() + 1]
        if any(char.isalpha() and not char.isascii() and char.lower() != char.upper() for char in around):
            return not any(char in GREEK for char in around)
        before = text[: found.start()]
        if re.search(r"[=<>≤≥≠+−/·]\s?$", before[-2:]) or (found[0] == "A" and re.match(r"[a-z] ", before[-2:])):
            return False
        return found[0] in "aAI" and _BEFORE_A_WORD.match(text, found.end()) is not None

    return [found for found in _SYMBOL.finditer(text) if not is_word(found)]


def marked(text: str) -> Prose:
    """Plain text in which backticks enclose code, dollars a formula, and a letter that stands alone is a variable."""
    parts = text.split("`") if text.count("`") % 2 == 0 else [text]
    return prose(*(Span("code", part) if place % 2 else _with_formulas(part) for place, part in enumerate(parts)))


def reprinted(typed: str) -> str | None:
    """The author's LaTeX, parsed and printed again, so that none of it reaches TeX. None if it can't be read."""
    from stabproof.documents.notation.layout import node_latex
    from stabproof.documents.notation.questions import tree_of_latex

    try:
        return node_latex(tree_of_latex(typed))
    except InputError:
        return None


def _with_formulas(text: str) -> Prose:
    """A formula that can't be read stays as it was typed."""
    spans: list[Span | Prose] = []
    for place, part in enumerate(_FORMULA.split(text)):
        tex = reprinted(part) if place % 2 else None
        spans.append(Span("math", tex) if tex else Span("code", f"${part}$") if place % 2 else _with_symbols(part))
    return prose(*spans)


def _with_symbols(text: str) -> Prose:
    if found := _ROOT_OR_POWER.search(text):
        tex = rf"\sqrt{{{found[1]}}}" if found[1] else f"{{}}^{{{found[2]}}}"
        return prose(_with_symbols(text[: found.start()]), Span("math", tex), _with_symbols(text[found.end() :]))
    spans: list[str | Span] = []
    done = 0
    for found in _symbols(text):
        name = found[0].replace("′", "'")
        spans += [text[done : found.start()], Span("math", name if name.isalpha() and name.isascii() else _tex(name))]
        done = found.end()
    return prose(*spans, text[done:])


def _tex(name: str) -> str:
    return symbol("epsilon" if name == "ε" else name).box.tex  # as a formula's reader names it


def sentence(text: str) -> Prose:
    """A comment or one of the checker's messages, as a sentence that follows another."""
    if not text:
        return ()
    start = text[0] if any(found.start() == 0 for found in _symbols(text[:40])) else text[0].upper()
    return prose(" ", marked(start + text[1:]), "" if text.endswith((".", "?", ":")) else ".")


def lowered(title: str) -> str:
    """A title for the middle of a sentence. A name, such as Pinsker's, keeps its capital."""
    return re.sub(_OPENING_WORD, lambda found: found[0].lower(), title)


def phrase_of(define: Define) -> Phrase | None:
    """The title, if it is a clause in plain words that names each parameter of a property once."""
    title, parameters = define.title, define.definition.parameters
    if define.definition.body.sort != BOOL or not parameters:
        return None
    title = lowered(title)
    places = {_letter(parameter.data): place for place, parameter in enumerate(parameters)}
    parts: list[str | int] = []
    done = 0
    for found in _symbols(title):
        if (place := places.get(_letter(found[0].replace("′", "'")))) is None:
            return None
        parts += [title[done : found.start()], place]
        done = found.end()
    parts.append(title[done:])
    texts = [part for part in parts if isinstance(part, str)]
    is_plain = all(re.fullmatch(r"[A-Za-z0-9 ,.'-]*", text) for text in texts) and all(texts[1:-1])
    names_each = sorted(part for part in parts if isinstance(part, int)) == list(range(len(parameters)))
    return tuple(part for part in parts if part != "") if is_plain and names_each and _has_verb(title) else None


def _letter(name: str) -> str:
    """The same for `epsilon`, `eps` and `ε`."""
    return _tex(name).replace(r"\var", "\\")


def _has_verb(title: str) -> bool:
    """Whether it can be a clause. "Convexity of f" can't: a capital opens it, and not a symbol or an article."""
    return (
        not re.match(r"[A-Z][a-z]", title)
        and re.search(r" (?:is|are|has|have|[a-z]+s|differ|agree)\b", title) is not None
    )
