"""Words such as "smooth" that a paper means in a sense of its own. The library's meaning is then only a guess."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from stabproof.documents.formulas.items import Item, extent
from stabproof.documents.prose.events import Event
from stabproof.documents.prose.readings import Reading
from stabproof.documents.prose.units import Piece

_NOTIONS = {
    "smooth": "smooth",
    "strongly": "strongly convex",
    **dict.fromkeys(("lipschitz", "contraction", "contractive", "expansive", "nonexpansive"), "lipschitz"),
}
_WORD = rf"(?<![^ ])({'|'.join(_NOTIONS)}|convex|concave) (?:convex |functions? |map |mapping )?"
_QUALIFIED = re.compile(
    _WORD
    + r"(?:[,(] )?(?:(?:around|near|at) |(?:in|along|per|relative|upto|under|within|locally|only|with respect to) "
    r"(?!(?:the )?(?:usual|standard|euclidean|sense that|following sense|first|its first) |T |REF )|[a-z]* ?wise )"
)
_GLOSSED = re.compile(
    _WORD
    + r"(?:(?!and )\S+ ){0,6}?(?:namely|that is|sense|meaning|means|in other words|:|(?P<if>if|iff|when|whenever)) "
)
# Papers differ on these, so any words that go on to say more may change them.
_CONVENTIONAL = re.compile(
    r"(?<![^ ])(sparse|rowstochastic) (?>(?:vectors? |matrix |matrices )?(?:[TR] )?)"
    r"(?!$|[;.] |(?:, )?(?:and|then|let|we|[TRD]) |for (?:all|any|every|each|some) |(?:in|on) T $)"
)
_CONVENTION = re.compile(r"(?<![^ ])(?:throughout|convention|means?|columns?|call|called|say|said) ")
_CONDITIONED = re.compile(r"(?:^|, )(?:given|conditionalon|conditioned on|conditioning on) T ")
_INDEPENDENCE = ("independent", "independent of", "identically distributed")
_DEFINING = re.compile(r"(?<![^ ])(?:an? [a-z ]{1,40}(?:T )?is|called|call|said|say) ")
_CONSTRAINED = re.compile(r"(?<![^ ])minimi[sz](?:e|ing|ation of) T (?:(?:over|on|in) (?:[a-z]+ )*[TR]|subject to) ")
_LAYOUT = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|[lr]?[vV]ert|[nN]orm|[aA]bs|cdot|quad)(?![a-zA-Z])|\\[|,;! ]|[\s|{}&~]"
)
_SLOPE = re.compile(r"\\nabla|\\grad|'\(")
_LONGEST = 200  # words of a sentence


def note_variants(events: Sequence[Event | Reading]) -> None:
    """A qualifier or an "i.e." bears on its own sentence, and a definition on the whole paper."""
    readings = [(each, _text(each)) for each in events if isinstance(each, Reading)]
    own = {reading: list(_redefined(reading, text)) for reading, text in readings}
    everywhere = {notion for found in own.values() for notion, is_general in found if is_general}
    varied = {each: [found[1].removeprefix("row") for found in _CONVENTIONAL.finditer(text)] for each, text in readings}
    everywhere |= {word for each, text in readings for word in varied[each] if _CONVENTION.search(text)}
    is_constrained = False
    for reading, text in readings:
        notions = {notion for notion, _ in own[reading]}
        notions |= {_NOTIONS.get(match[1], match[1]) for match in _QUALIFIED.finditer(text)}
        notions |= {*varied[reading], *(_INDEPENDENCE if _CONDITIONED.search(text) else ())}
        for said in reading.saids:
            for quality in said.qualities:
                notion = _NOTIONS.get(quality.word, quality.word)
                said.is_doubtful |= notion in notions
                said.varied |= {quality.word} if notion in everywhere else set()
                said.is_doubtful |= is_constrained and quality.word == "minimiser" and quality.given is None
        is_constrained |= any(not _is_whole(reading, text, match.end()) for match in _CONSTRAINED.finditer(text))


def _text(reading: Reading) -> str:
    return "".join(unit.text + " " for unit in reading.units[:_LONGEST])


def _is_whole(reading: Reading, text: str, end: int) -> bool:
    """Whether the formula that ends there is all of ℝ^d."""
    piece = reading.units[text.count(" ", 0, end) - 1].holds
    is_bare = isinstance(piece, Piece) and not any("subset" in sign.text for sign in piece.clause.relations)
    return (
        isinstance(piece, Piece) and is_bare and bool(re.match(r"(\\mathbb|\\)R(?!_)", _spelt(piece.clause.sides[-1])))
    )


def _redefined(reading: Reading, text: str) -> Iterator[tuple[str, bool]]:
    """The notions that it explains by an inequality which is not the usual one, and whether it does so in general."""
    for match in _GLOSSED.finditer(text):
        is_general = bool(_DEFINING.search(text, 0, match.start()))
        after = (unit.holds for unit in reading.units[text.count(" ", 0, match.end()) :])
        bounds = [each for each in after if isinstance(each, Piece) and _is_a_bound(each)]
        notion = _NOTIONS.get(match[1])
        if (
            notion
            and bounds
            and (is_general or not match["if"])
            and not any(_is_usual(notion, each) for each in bounds)
        ):
            yield notion, is_general


def _spelt(side: Sequence[Item]) -> str:
    span = extent(side)
    return _LAYOUT.sub("", span.text) if span else ""


def _is_a_bound(piece: Piece) -> bool:
    is_ordered = any(sign.text[0] in "<>" or "eq" in sign.text for sign in piece.clause.relations)
    return is_ordered and any("(" in _spelt(side) for side in piece.clause.sides)


def _is_usual(notion: str, piece: Piece) -> bool:
    sides = [re.sub(r"_(2|\*|\\ast|\\star)|\^1$", "", _spelt(side)).rstrip(".,") for side in piece.clause.sides]
    if notion == "strongly convex":
        whole = "".join(sides)
        return (
            bool(re.search(r"frac(\\[a-zA-Z]+|\w)2|/2", whole)) or len(_SLOPE.findall(whole)) > 1 or "nabla^2" in whole
        )
    if len(sides) != 2 or piece.clause.relations[0].text != "<=":
        return False
    is_a_difference = re.fullmatch(r"(.+)\([^()]+\)-\1\([^()]+\)", sides[0])
    is_a_distance = re.fullmatch(r"(?!\d|\\[dt]?frac|\\sqrt)[^-+/^]+-[^-+/^]+", sides[1])
    return bool(is_a_difference and is_a_distance) and (notion != "smooth" or bool(_SLOPE.search(sides[0])))
