"""A user's text as LaTeX that only prints it.

The result is ASCII, and needs no package but amsmath and amssymb and no fonts but Computer Modern, so it compiles in
any paper. A character that these can't show is printed as its code point.
"""

from __future__ import annotations

import re
import unicodedata

GREEK = {
    **dict(
        zip(
            "αβγδεϵζηθϑικλμνξπϖρϱσςτυφϕχψω",
            "alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi "
            "rho varrho sigma varsigma tau upsilon varphi phi chi psi omega".split(),
            strict=True,
        )
    ),
    **dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split(), strict=True)),
    "ℓ": "ell",
}
_SIGNS = dict(
    zip(
        "≤≥≠≈≡∼±×·⋅∘•√∞∫∑∏∇∂∈∉⊂⊆∪∩∅∀∃¬∧∨→←↔↦⇒⇔‖⟨⟩⌊⌋⌈⌉∗†§¶⊗⊤",
        "le ge ne approx equiv sim pm times cdot cdot circ bullet surd infty int sum prod nabla partial in notin "
        "subset subseteq cup cap emptyset forall exists neg wedge vee to leftarrow leftrightarrow mapsto Rightarrow "
        "Leftrightarrow Vert langle rangle lfloor rfloor lceil rceil ast dagger mathsection mathparagraph otimes "
        "top".split(),
        strict=True,
    )
)
_MATH = {
    **{char: f"\\{name}" for char, name in (GREEK | _SIGNS).items()},
    **{char: rf"\mathbb{{{letter}}}" for char, letter in zip("ℝℤℕℚℂ𝔼", "RZNQCE", strict=True)},
    **{char: char for char in "<>|"},
    **dict(zip("\\{}$£", r"\backslash \{ \} \mathdollar \mathsterling".split(), strict=True)),
    **dict(zip("−′°µ½¼¾", r"- {}' {}^\circ \mu \tfrac12 \tfrac14 \tfrac34".split(), strict=True)),
}
_TEXT = {
    **{char: f"\\{char}" for char in "#%&_"},
    # Braces keep TeX from reading [ as an option, and from joining -- or !` into one sign.
    **{char: f"{{{char}}}" for char in "[]`*"},
    **dict(zip("^~–—…\N{NBSP}\N{EN SPACE}", r"\^{} \~{} {--} {---} \dots{} ~ \enspace{}".split(), strict=True)),
    **dict(zip('"‘’“”«»¡¿', "{''} {`} {'} {``} {''} {``} {''} {!`} {?`}".split(), strict=True)),
    **{char: f"{{\\{name}}}" for char, name in zip("øØßæÆœŒłŁı", "o O ss ae AE oe OE l L i".split(), strict=True)},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0323", "`'^~=u.\"rHvcd", strict=True)
)
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def escape(text: str) -> str:
    """For use outside mathematics."""
    text = re.sub(r"[^\S\xa0\u2002]+", " ", unicodedata.normalize("NFC", text))
    written = "".join(map(_character, text)).replace("$$", " ")
    # A run of raised or lowered characters is one script.
    while (merged := re.sub(r"(\{\}([_^])\{[^{}]*)\} \{\}\2\{", r"\1", written)) != written:
        written = merged
    return re.sub(r"(?<!\{)(?<!\{-)-(?=-)", "-{}", written)


def _character(char: str) -> str:
    if char in _MATH:
        return f"${_MATH[char]}$"
    if char in _TEXT:
        return _TEXT[char]
    if " " <= char <= "~":
        return char
    plain = unicodedata.normalize("NFKD", char).replace("−", "-")
    script = _SCRIPTS.get(unicodedata.decomposition(char).partition(" ")[0])
    if script and re.fullmatch(r"[A-Za-z0-9+=()-]+", plain):
        return f"${{}}{script}{{{plain}}}$"
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if marks and letter.isascii() and letter.isalpha() and all(mark in _ACCENTS for mark in marks):
        letter = r"\i" if letter == "i" and marks[0] not in "\u0327\u0323" else letter
        for mark in marks:
            letter = f"\\{_ACCENTS[mark]}{{{letter}}}"
        return letter
    return f"{{[U+{ord(char):04X}]}}"
