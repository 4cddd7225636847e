"""Symbols as their paper prints them, in plain text and in LaTeX.

A variable's name is its own notation, with a numbered hole for each argument: `w_①`, `∇f(①)`, `p(① | ②)`. So any term
can be printed, with no table beside it. An argument with no hole, such as the outcome, is not shown, and neither is
what follows `APART` in a name, which only keeps two variables apart.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from stabproof.documents.formulas.nodes import APART as APART
from stabproof.documents.formulas.nodes import HOLE
from stabproof.documents.tex.tokens import GREEK

HOLES = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"

_ACCENTS = {
    "hat": "\u0302",
    "bar": "\u0304",
    "tilde": "\u0303",
    "check": "\u030c",
    "dot": "\u0307",
    "ddot": "\u0308",
    "vec": "\u20d7",
    "under": "\u0332",
    "breve": "\u0306",
    "ring": "\u030a",
}
_FONTS = {"cal": "SCRIPT", "scr": "SCRIPT", "frak": "FRAKTUR", "bb": "DOUBLE-STRUCK", "bold": "BOLD", "rm": ""}
_STYLED = re.compile(rf"(?<![\\A-Za-z])([A-Za-z]+|1)((?:_(?:{'|'.join([*_ACCENTS, *_FONTS])})(?![A-Za-z]))+)")
_NAMED_SIGNS = """cdot:· dots:… infty:∞ in:∈ notin:∉ ni:∋ subset:⊆ supset:⊇ cup:∪ cap:∩ setminus:∖ emptyset:∅ sum:∑
    prod:∏ int:∫ iint:∬ oint:∮ bigcup:⋃ bigcap:⋂ nabla:∇ partial:∂ top:⊤ perp:⊥ dagger:† circ:∘ otimes:⊗ oplus:⊕ odot:⊙
    sim:∼ to:→ leftarrow:← mapsto:↦ forall:∀ exists:∃ neg:¬ wedge:∧ vee:∨ pm:± langle:⟨ rangle:⟩ lfloor:⌊ rfloor:⌋
    lceil:⌈ rceil:⌉ lesssim:≲ gtrsim:≳ approx:≈ simeq:≃ asymp:≍ ll:≪ gg:≫ preceq:⪯ succeq:⪰ prec:≺ succ:≻ propto:∝
    cong:≅ times:× bullet:• surd:√ implies:⇒ iff:⇔ mid:∣ triangle:△ nleq:≰ ast:∗ |:‖"""
_SIGNS = dict(pair.split(":") for pair in _NAMED_SIGNS.split())
_GREEK_FORMS = {"epsilon": "ϵ", "varepsilon": "ε", "phi": "ϕ", "varphi": "φ", "vartheta": "ϑ", "varrho": "ϱ"}
_GREEK_FORMS |= {"varsigma": "ς", "varpi": "ϖ", "varkappa": "ϰ", "ell": "ℓ", "lambda": "λ", "Lambda": "Λ"}
_LETTERS = {
    name: _GREEK_FORMS.get(name)
    or unicodedata.lookup(f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name}")
    for name in GREEK
    if name in _GREEK_FORMS or not name.startswith("var")
}
_COMMANDS = {sign: "\\" + name for name, sign in (_SIGNS | _LETTERS).items()}
_COMMANDS |= {"⊆": r"\subseteq", "⊇": r"\supseteq", "<=": r"\le", ">=": r"\ge", "!=": r"\ne", "\\": r"\backslash"}
_COMMANDS |= {sign: "\\" + sign for sign in "#$%&{}_"} | {"^": r"\wedge", "~": "~", "ι": r"\iota", "ȷ": r"\jmath"}
_LATEX_FONTS = {
    "SCRIPT": "mathcal",
    "FRAKTUR": "mathfrak",
    "BLACK": "mathfrak",
    "DOUBLE": "mathbb",
    "BOLD": "boldsymbol",
}
_LATEX_ACCENTS = {mark: {"under": "underline", "ring": "mathring"}.get(name, name) for name, mark in _ACCENTS.items()}
_MARKS = {"_star": "*", "^dagger": "†", "^perp": "⊥", "^o": "∘"}
_RANKED = {"_sub": "({})", "_sqb": "[{}]"}
_PIECE = re.compile(rf"(?:[A-Za-z]+|<=|>=|!=|.)[{''.join(_ACCENTS.values())}]*", re.DOTALL)


@lru_cache(maxsize=5_000)
def spelt_text(spelling: str) -> str:
    """The parser's spelling of some items, as plain text."""
    text = _STYLED.sub(lambda found: _styled(found[1], found[2].split("_")[1:]), spelling)
    text = re.sub(
        r"\\([A-Za-z]+|\|)", lambda found: _SIGNS.get(found[1], found[1] if found[1] in GREEK else found[0]), text
    )
    for command, count, form in (("frac", 2, "({})/({})"), ("binom", 2, "binom({}, {})"), ("sqrt", 2, "{}√({})")):
        text = _without_command(text, "\\" + command, count, form)
    text = re.sub(rf"∇ ({'|'.join(_ACCENTS)})\b", lambda found: "∇" + _ACCENTS[found[1]], text)
    text = re.sub(r"\\accent *(\w+) ", r"\1 ", text).replace(r"\matrix", "").replace(r"\law", "=")
    return re.sub(r"([_^])\{(\w|[*+†⊤∞-])\}", r"\1\2", text).replace(r"\{", "{").replace(r"\}", "}")


def _without_command(text: str, command: str, count: int, form: str) -> str:
    while (start := text.rfind(command + " {")) >= 0:
        at, parts = start + len(command), list[str]()
        while len(parts) < count and text[at : at + 2] == " {" and (end := _closing(text, at + 1)):
            parts.append(text[at + 2 : end])
            at = end + 1
        shown = form.format(*parts) if len(parts) == count else command[1:] + text[start + len(command) : at]
        text = text[:start] + re.sub(r"(?<!\w)\((\w+)\)", r"\1", shown) + text[at:]
    return text


def _closing(text: str, opening: int) -> int:
    """Where the brace at `opening` is closed, or 0."""
    depth = 0
    for at in range(opening, len(text)):
        depth += (text[at] == "{") - (text[at] == "}")
        if not depth:
            return at
    return 0


def _styled(stem: str, styles: Sequence[str]) -> str:
    font = " ".join(sorted({_FONTS[style] for style in styles if _FONTS.get(style)}))
    letters = _LETTERS.get(stem, stem) if set(styles) != {"rm"} else stem
    return "".join(_in_font(letter, font) for letter in letters) + "".join(_ACCENTS.get(style, "") for style in styles)


def _in_font(letter: str, font: str) -> str:
    plain = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(letter, ""))
    for name in (f"MATHEMATICAL {font} {plain}", f"{font.replace('FRAKTUR', 'BLACK-LETTER')} {plain}"):
        try:
            return unicodedata.lookup(name)
        except KeyError:
            continue
    return letter


@lru_cache(maxsize=5_000)
def template(name: str, indices: tuple[str, ...] = ()) -> str:
    """A symbol of the parser with these texts as its indices, of which those that were typed above come last."""
    if found := re.match(r"(grad|hessian)_(?:\[(.*)\])?(?=.)", name):
        accent, lower, upper = _marks_of(found[2] or "")
        sign = "∇" + accent + _script("_", [lower]) + _script("^", ["2" if found[1] == "hessian" else upper])
        own = sign.count(HOLE)
        for index in (*indices, "·", "·")[:own]:
            sign = sign.replace(HOLE, index, 1)
        return sign + " " * (sign != "∇") + template(name[found.end() :], indices[own:])
    stem = name.rstrip("'")
    head, *scripts = re.split(r"(?=[_^](?![^{]*\}))", spelt_text(stem))
    below, above, given = list[str](), list[str](), list(indices)
    brackets = "{}"
    for script in scripts:
        if (raised := re.fullmatch(r"_(sup|up)(\d*)", script)) and given:
            count = min(int(raised[2] or 1), len(given))
            above.append(("({})" if raised[1] == "sup" else "{}").format(",".join(given[-count:])))
            del given[-count:]
        elif script in _RANKED and given:
            brackets = _RANKED[script]
        else:
            (above if script in _MARKS or script[0] == "^" else below).append(_MARKS.get(script, script[1:]))
    return head + name[len(stem) :] + _script("_", [*below, brackets.format(",".join(given))]) + _script("^", above)


def _marks_of(nabla: str) -> tuple[str, str, str]:
    """The accent, the subscript and the superscript of a ∇."""
    scripts, _, above = nabla.partition("~^")
    accent, _, below = scripts[1:].partition(" ") if scripts.startswith("~") else ("", "", scripts)
    return _ACCENTS.get(accent, ""), spelt_text(below), spelt_text(above)


def _script(mark: str, parts: Sequence[str]) -> str:
    text = ",".join(filter(None, parts))
    return "" if not text else mark + text if _is_one_piece(text) else f"{mark}{{{text}}}"


def _is_one_piece(text: str) -> bool:
    return text.isdigit() or bool(_PIECE.fullmatch(text))


def name_text(name: str) -> str:
    """The name of a symbol or of its family: `B_cal_n` is ℬ_n."""
    is_marked = re.search(r"_(sup|up|sub|sqb)\d*'*_$", name)
    return template(name.removesuffix("_"), ("·",) if is_marked else ())


def filled(name: str, arguments: Sequence[str], latex: bool = False) -> str:
    """A variable's name with these in its holes. A hole that is left over shows a dot."""
    shown, _, rest = name.partition(APART)
    shown += "'" * (len(rest) - len(rest.rstrip("'")))

    def argument(found: re.Match[str]) -> str:
        at = HOLES.index(found[2])
        text = arguments[at] if at < len(arguments) else r"\cdot" if latex else "·"
        if latex:
            return found[1] + text
        before = shown[: found.start()]
        in_script = found[1] or re.search(r"[_^]\{[^}]*$", before)
        text = re.sub(r" ([+-]) ", r"\1", text) if in_script else text
        return _script(found[1], [text]) if found[1] else text

    return re.sub(f"([_^]?)([{HOLES}])", argument, to_latex(shown) if latex else shown)


@lru_cache(maxsize=5_000)
def to_latex(text: str) -> str:
    """Plain text as LaTeX that needs only amsmath and amssymb. No command in the text reaches TeX."""
    pieces: list[str] = []
    scripts = ""  # those that the last atom has already
    at = 0
    while found := _PIECE.match(text, at):
        piece, at = found[0], found.end()
        if piece in "_^" and at < len(text):
            end = _closing(text, at) if text[at] == "{" else 0
            single = re.compile(r"\d+").match(text, at) or _PIECE.match(text, at)
            inside, at = (text[at + 1 : end], end + 1) if end or not single else (single[0], single.end())
            pieces.append("{}" * (piece in scripts) + f"{piece}{{{to_latex(inside)}}}")
            scripts += piece
        else:
            pieces.append("{}'" if piece == "'" and "^" in scripts else _atom(piece))
            scripts = scripts + "^" if piece == "'" else ""
    return re.sub(r"(\\[A-Za-z]+) (?![A-Za-z①-⑳]|$)", r"\1", "".join(pieces)).replace("'{}'", "''")


def _atom(piece: str) -> str:
    if piece[-1] in _LATEX_ACCENTS and len(piece) > 1:
        return f"\\{_LATEX_ACCENTS[piece[-1]]}{{{_atom(piece[:-1]).strip()}}}"
    if piece in GREEK or piece in _COMMANDS:
        return _COMMANDS.get(piece, "\\" + piece) + " "
    if piece in HOLES or (piece.isascii() and piece.isprintable()):
        return piece if len(piece) == 1 else f"\\mathrm{{{piece}}}"
    plain = unicodedata.normalize("NFKC", piece)
    fonts = [command for word, command in _LATEX_FONTS.items() if word in unicodedata.name(piece[0], "")]
    if not fonts or not (plain.isascii() or plain in _COMMANDS):
        return r"\square "
    atom = _atom(plain).strip()
    for font in fonts:
        # The standard fonts have only capitals in these two shapes.
        lacking = font in ("mathcal", "mathbb") and not plain.isupper()
        atom = f"\\{'mathbf' if lacking else font}{{{atom}}}"
    return atom
