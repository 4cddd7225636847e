"""A formula's tokens as items: one spelling for each meaning, and nothing that only affects the look.

$name     a symbol, with its font and accent in its name: `\\hat{\\beta}` is `$beta_hat`
@name     an upright word, such as `@log` or `@Var`
{         an argument of `^`, `_`, `\\frac` and the like, with its items inside. TeX's other groups are invisible.
\\text    a remark, with its tokens;   \\matrix   a table of values;   \\quad   any wide space
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, dropwhile, islice
from typing import NamedTuple

from stabproof.documents.formulas.numerals import without_separators
from stabproof.documents.formulas.spans import Span, covering, span_of
from stabproof.documents.formulas.spellings import (
    ABBREVIATION,
    BARE_NAMES,
    CONNECTIVE,
    DROPPED_WITH_ARGUMENT,
    FUNCTIONS,
    HALF_BOLD,
    IGNORED,
    IN_A_WORD,
    MATRIX_AHEAD,
    NAMED_SIGNS,
    OPERATORS,
    PLAIN_DELIMITERS,
    RELATIONS,
    ROWS,
    SIZE,
    SPELLINGS,
    STYLES,
    SWITCHES,
    TEXTS,
    THIN_SPACES,
    TYPED_IN_TWO,
)
from stabproof.documents.tex.tokens import GREEK, MAX_DEPTH, SPACE, Stream, Token, text_of
from stabproof.errors import InputError

_MOST_TOKENS = 20_000


class Unreadable(Exception):
    """A formula can't be read. The message says why, and the rest of the document is still checked."""


class Item(NamedTuple):
    text: str
    token: Token
    inside: tuple[Item, ...] = ()
    closer: str = ""
    raw: tuple[Token, ...] = ()
    reach: Span | None = None  # all that was typed for it, if that is more than its token

    @property
    def span(self) -> Span:
        return self.reach or span_of(self.token)


def extent(items: Sequence[Item]) -> Span | None:
    return covering(item.span for item in items)


def clean(tokens: Sequence[Token], depth: int = 0) -> list[Item]:
    if depth > MAX_DEPTH and tokens:
        raise InputError(f"this formula is nested deeper than the limit of {MAX_DEPTH}", tokens[0].place)
    if len(tokens) > _MOST_TOKENS:
        raise InputError(f"this formula is longer than the limit of {_MOST_TOKENS:,} tokens", tokens[0].place)
    if depth == 0:  # found at once, where reading group by group would go over the tokens a hundred times
        levels = accumulate((token.text == "{") - (token.text == "}") for token in tokens)
        if deep := [token for token, level in zip(tokens, levels, strict=True) if level > MAX_DEPTH][:1]:
            return clean(deep, MAX_DEPTH + 1)
        tokens = without_separators(tokens)
    stream = Stream(list(tokens))
    items: list[Item] = []
    while stream:
        first, count = stream.take(), len(items)
        _read(first, stream, items, depth)
        if len(items) == count + 1 and first.text[0] == "\\":
            items[-1] = items[-1]._replace(reach=_since(first, stream, tokens))
        elif len(items) > count + 1 and items[-1].text == "{" and first.text != "{":
            items[-1] = items[-1]._replace(reach=_since(items[-1].token, stream, tokens))
        for length in (2, 3) if len(items) > count else ():
            if word := HALF_BOLD.get("".join(item.text for item in items[-length:])):
                items[-length:] = [Item(word, items[-length:][0].token, reach=extent(items[-length:]))]
    for at, item in enumerate(items):
        if item.text in (r"\over", r"\choose"):
            above, below = Item("{", item.token, tuple(items[:at])), Item("{", item.token, tuple(items[at + 1 :]))
            return [item._replace(text=r"\frac" if item.text == r"\over" else r"\binom"), above, below]
    return items


def _since(first: Token, stream: Stream, tokens: Sequence[Token]) -> Span | None:
    """From a token to the last that the stream has given up."""
    following = len(tokens) - len(stream.pending)
    last = tokens[following - 1]
    if stream and stream.pending[-1] is not tokens[following]:  # a word was split, as in `\\hat xy`
        last = tokens[following].split(len(tokens[following].text) - len(stream.peek()))[0]
    return covering((span_of(first), span_of(last)))


def ends_operand(items: Sequence[Item]) -> bool:
    """Whether the items so far could be a whole expression."""
    last = next((item.text for item in reversed(items) if item.text not in ("&", r"\quad")), ",")
    opening = ("(", "[", r"\{", r"\langle", r"\lvert", r"\lVert", ",", ";", ":", "\\\\", r"\text", r"\implies")
    whole = bool(items and items[-1].closer)
    return whole or not (last in RELATIONS or last in OPERATORS or last in opening or last[1:] in FUNCTIONS)


def _read(token: Token, stream: Stream, items: list[Item], depth: int) -> None:
    text = SPELLINGS.get(token.text, token.text)
    last = items[-1].text if items else ""

    def argument() -> Item:
        stream.skip_spaces()
        unbraced = stream.peek() in STYLES or stream.peek() in TEXTS or stream.peek() == r"\frac"
        inside: list[Item] = []
        if unbraced and depth < MAX_DEPTH:  # as in `x_\mathrm{min}`
            _read(stream.take(), stream, inside, depth + 1)
        return Item("{", token, tuple(inside if unbraced else clean(stream.argument(), depth + 1)), "}")

    if text in IGNORED:
        return
    if text in (r"\displaybreak", r"\pagebreak", r"\linebreak"):
        stream.option()
    elif text[1:] in NAMED_SIGNS:
        items.append(Item("@" + text[1:], token))
    elif text in DROPPED_WITH_ARGUMENT or text == r"\hspace":
        stream.accept("*")
        stream.argument()
        items += [Item(r"\quad", token)] * (text == r"\hspace")
    elif text in THIN_SPACES:
        stream.skip_spaces()
        items += [Item(r"\quad", token)] * (stream.peek() in THIN_SPACES)
    elif SIZE.fullmatch(text):
        _sized(token, stream, items)
    elif text == "{":
        inside = clean(stream.until("}"), depth + 1)
        is_argument = last[1:] in FUNCTIONS and inside and inside[0].text not in ("(", "[", r"\{")
        items += [Item("{", token, tuple(inside), "}")] if is_argument else inside
    elif text in ("^", "_"):
        items += [Item(text, token), argument()]
    elif text in (r"\frac", r"\binom"):
        items += [Item(text, token), argument(), argument()]
    elif text == r"\sqrt":
        items += [Item(text, token), Item("{", token, tuple(clean(stream.option() or [], depth + 1)), "}"), argument()]
    elif text in (r"\overset", r"\stackrel", r"\underset", r"\xrightarrow"):
        items += _stacked(text, argument(), argument().inside if text != r"\xrightarrow" else [Item(r"\to", token)])
    elif text in (r"\underbrace", r"\overbrace"):
        items += argument().inside
        if stream.accept("_") or stream.accept("^"):
            argument()
    elif text == r"\substack":
        items += [part._replace(text=",") if part.text == "\\\\" else part for part in argument().inside]
    elif text in TEXTS or (text in STYLES and _is_prose(stream)):
        items += _text(token, stream.argument(), items, depth)
    elif text in STYLES:
        if text == r"\operatorname":
            stream.accept("*")
        inside = clean(stream.until("}"), depth + 1) if text in SWITCHES else list(argument().inside)
        items += _styled(STYLES[text], inside, token)
    elif text in (r"\ref", r"\eqref", r"\cref"):
        label = text_of(stream.argument())
        items.append(Item(r"\text", token, (Item(f"({token.note or label})", token),), raw=(token.spelt("by"),)))
    elif text.startswith((r"\begin{", r"\end{")):
        _environment(token, stream, items)
    elif text == "\\\\":
        if stream.peek() == "*":
            stream.take()
        if re.match(r"\[-?[\d.]+ ?[a-z]{2}\]", text_of(stream.pending[:-10:-1])):
            stream.option()
        items.append(Item(text, token))
    elif last and last + text in TYPED_IN_TWO:
        items[-1] = items[-1]._replace(text=TYPED_IN_TWO[last + text], reach=covering((items[-1].span, span_of(token))))
    elif last == r"\not":
        items[-1] = items[-1]._replace(text={"=": "!=", r"\in": r"\notin"}.get(text, r"\nleq"))
    elif text == "." and last in (".", r"\dots"):
        items[-1] = items[-1]._replace(text=r"\dots")
    elif len(text) == 1 and (short := ABBREVIATION.match(text + text_of(stream.pending[:-6:-1]))):
        del stream.pending[1 - len(short[0]) :]
        items.append(Item(r"\text", token, raw=tuple(map(token.spelt, short[0]))))
    elif text == "tr" and MATRIX_AHEAD.match(text_of(stream.pending[:-6:-1])):
        items.append(Item("@tr", token))
    elif text.isalpha():
        items += _letters(token)
    elif text[1:] in GREEK or text[1:] in FUNCTIONS:
        items.append(Item(("$" if text[1:] in GREEK else "@") + text[1:], token))
    elif text != "}":
        items.append(Item(text if text[0] not in "$@" else "\\" + text, token))


def _letters(token: Token) -> Iterator[Item]:
    word = token.text
    if word in BARE_NAMES or (len(word) > 3 and word[1:].islower() and re.search("[aeou]", word)):
        yield Item("@" + word, token)
    else:
        while len(token.text) > 1:
            letter, token = token.split(1)
            yield Item("$" + letter.text, letter)
        yield Item("$" + token.text, token)


def _sized(token: Token, stream: Stream, items: list[Item]) -> None:
    """`\\left|` and `\\bigr|` say which end of a pair they are, which a plain bar doesn't."""
    stream.skip_spaces()
    side = "l" if token.text == r"\left" or token.text.endswith("l") else "r" if token.text[-1] in "rt" else ""
    delimiter = SPELLINGS.get(stream.peek(), stream.peek())
    if delimiter == ".":
        stream.take()
    elif delimiter in ("<", ">"):
        items.append(Item(r"\langle" if delimiter == "<" else r"\rangle", stream.take()))
    elif side and delimiter in ("|", r"\|"):
        items.append(Item(rf"\{side}{'v' if delimiter == '|' else 'V'}ert", stream.take()))
    elif delimiter in PLAIN_DELIMITERS:
        items.append(Item(delimiter, stream.take()))


def _stacked(command: str, note: Item, base: Sequence[Item]) -> list[Item]:
    if len(base) == 1 and base[0].text in RELATIONS:
        said = spelling(note.inside).replace(" ", "").lower()
        if base[0].text == "=" and said in ("def", "def.", "delta", "triangle", r"\vartriangle"):
            return [base[0]._replace(text=":=")]
        in_law = base[0].text == "=" and said in ("d", "d_rm", "d_cal", "l_cal", "law", "dist")
        return [base[0]._replace(text=r"\law")] if in_law else list(base)
    if command == r"\underset":
        return [*base, Item("_", note.token), note]
    return [Item(command, note.token)]


def _is_prose(stream: Stream) -> bool:
    ahead = "".join(token.text for token in stream.pending[:-12:-1])
    return bool(re.match(r"\{[ ~]*(for|if|and|where|with|by|since|otherwise)\b[^_]", ahead))


def _text(token: Token, tokens: list[Token], items: list[Item], depth: int) -> list[Item]:
    """A word where an operand belongs is a name. Anything else is a remark."""
    typed = "".join(part.text for part in tokens if part.text[0] not in "\\{}" or part.text[1:] in GREEK)
    if not typed.strip() and not any(part.text.endswith("ref") for part in tokens):
        return []
    if typed.strip() in (",", ".", ";"):
        return [Item(typed.strip(), token)]
    is_styled = any(part.text in SWITCHES for part in tokens)
    if re.fullmatch(r"\$[^$]*\$", typed) and not ends_operand(items):
        return clean(tokens, depth + 1)
    if is_styled and re.fullmatch(
        r" *([A-Za-z]|[A-Za-z]?\$[^$<=>]*\$) *", typed
    ):  # a letter in a font that maths lacks
        return clean(tokens, depth + 1)
    set_off = bool(items) and ends_operand(items) and (items[-1].text in ("&", r"\quad") or " " in typed)
    is_name = re.fullmatch(r"[\w .'-]+", typed) and not CONNECTIVE.match(typed) and "inter" not in token.text
    is_factor = set_off and items[-1].text not in ("&", r"\quad") and re.fullmatch(r" *[A-Z]\w+ *", typed)
    if is_name and (is_factor or not set_off):
        word = re.sub(r"\W+", "_", typed.strip())
        return [Item(f"${word}_rm" if len(word) == 1 else "@" + word, token)]
    return [Item(r"\text", token, raw=tuple(tokens))]


def _styled(style: str, inside: list[Item], token: Token) -> list[Item]:
    plain = [item for item in inside if item.text != r"\quad"]
    if style in ("rm", "it", "bold", "cal") and len(plain) > 1:
        is_word = all(IN_A_WORD.fullmatch(item.text) and item.text[1:] not in GREEK for item in plain)
        if is_word and plain[0].text[0] in "$@" and plain[-1].text != ".":
            word = "".join(item.text.lstrip("$@").removesuffix("_bb") for item in plain)
            # A word such as Var is the same in any font, but a run of capitals may be a product.
            apart = style in ("bold", "cal") and word.isupper() and word not in ("KL", "TV")
            return [Item(f"@{word}_{style}" if apart else f"@{word}", token)]
    if len(plain) == 1 and plain[0].text == "1" and style in ("bb", "bold"):
        return [Item("$1_bb", token)]
    if style in ("rm", "it", "bold", "cal", "bb", "scr", "frak"):
        # An upright `\mathbb{E}` is that symbol still, and so is an italic letter.
        kept = style == "it" or (style == "rm" and len(plain) == 1 and "_" in plain[0].text)
        return [
            item if kept or item.text[0] != "$" else item._replace(text=_suffixed(item.text, style)) for item in plain
        ]
    if [item.text for item in plain] == [r"\nabla"]:
        return [plain[0]._replace(inside=(Item("@" + style, token),))]
    if plain and plain[0].text[0] in "$@" and all(item.text in ("^", "_", "{", "'") for item in plain[1:]):
        return [plain[0]._replace(text=_suffixed(plain[0].text, style)), *plain[1:]]
    return [Item(r"\accent", token, (Item("@" + style, token), *plain))]


def _suffixed(name: str, style: str) -> str:
    """The order of a font and an accent doesn't count, but `\\bar{\\bar{x}}` is not `\\bar{x}`."""
    stem, *styles = name.split("_")
    return name if style == "bold" and style in styles else "_".join([stem, *sorted([*styles, style])])


def _environment(token: Token, stream: Stream, items: list[Item]) -> None:
    name = token.text.partition("{")[2][:-1]
    opening = token.text.startswith(r"\begin")
    is_braced = (
        bool(items)
        and items[-1].text == r"\{"
        and name in ("array", "aligned", "matrix")
        and _is_open_ended(stream, name)
    )
    if not opening or (not is_braced and (name in ROWS or (name == "array" and not items))):
        if opening and name in ("array", "alignedat"):
            stream.argument()
        elif opening and re.match(r"\[[tbc]\]", text_of(stream.pending[:-4:-1])):
            stream.option()
        return
    if name == "array":
        stream.argument()
    raw, level = [], 1
    while stream and level:
        raw.append(stream.take())
        level += (raw[-1].text == token.text) - (raw[-1].text == rf"\end{{{name}}}")
    if is_braced:
        items.pop()
    items.append(Item(r"\cases" if is_braced or "cases" in name else r"\matrix", token, raw=tuple(raw[:-1])))


def _is_open_ended(stream: Stream, name: str) -> bool:
    """Whether no closing brace follows the environment, which is then a system or a list of cases."""
    ahead = (token.text for token in reversed(stream.pending) if token.text != SPACE)
    after = list(islice(dropwhile(lambda text: text != rf"\end{{{name}}}", ahead), 1, 3))
    return r"\}" not in after


def spelling(items: Sequence[Item]) -> str:
    """The items in a plain form, which is the name of an opaque term."""
    parts = []
    for item in items:
        if item.raw and item.inside:  # a reference
            parts.append(item.inside[0].text)
        elif item.raw:
            said = "".join(
                f"({token.note})" if token.text.endswith("ref") and token.note else token.text for token in item.raw
            )
            parts.append(f"[{' '.join(re.sub(r'(?<=[0-9][)])[{][^}]*[}]', '', said).split())}]")
        elif item.closer or item.inside:
            parts.append(item.text + " " * (len(item.text) > 2) + spelling(item.inside) + item.closer)
        elif item.text not in ("&", r"\quad", "\\\\"):
            parts.append(item.text.lstrip("$@") if len(item.text) > 1 else item.text)
    return re.sub(r" ?([_^]) | (?=[,'(])|(?<=\d) (?=\d)", r"\1", " ".join(parts))
