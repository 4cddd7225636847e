"""Matching brackets, so that a pair and what it holds is one item.

A plain bar closes a pair if one is open and an operand has just ended; otherwise it opens one. A bar that is still open
when its enclosing bracket closes was the "given" of a conditional. `||` is tried as a norm first, and then as two bars.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from stabproof.documents.formulas.items import Item, Unreadable, ends_operand, extent
from stabproof.documents.tex.tokens import MAX_DEPTH
from stabproof.errors import InputError

_CLOSERS = {
    "(": (")", "]"),
    "[": ("]", ")"),
    r"\{": (r"\}",),
    r"\langle": (r"\rangle",),
    r"\lfloor": (r"\rfloor",),
    r"\lceil": (r"\rceil",),
}
_CLOSING = frozenset(closer for closers in _CLOSERS.values() for closer in closers)
_BARS = {"|": "|", r"\lvert": "|", r"\rvert": "|", r"\|": r"\|", r"\lVert": r"\|", r"\rVert": r"\|"}
LAYOUT = ("&", "\\\\", r"\quad")


def paired(items: Sequence[Item]) -> list[Item]:
    doubled: list[Item] = []
    for item in items:
        if doubled and _BARS.get(item.text) == "|" and item.text == doubled[-1].text:
            text = {"|": r"\|"}.get(item.text, item.text.replace("v", "V"))
            doubled[-1] = item._replace(text=text, reach=extent((doubled[-1], item)))
        else:
            doubled.append(item)
    if len(doubled) < len(items):
        try:
            return _paired(doubled, is_doubled=True)
        except Unreadable:
            pass
    return _paired(items)


def _paired(items: Sequence[Item], is_doubled: bool = False) -> list[Item]:
    openers: list[Item] = []
    levels: list[list[Item]] = [[]]

    def close(closer: str, last: Item) -> None:
        inside = tuple(item for item in levels.pop() if item.text not in LAYOUT)
        opener = openers.pop()
        levels[-1].append(opener._replace(inside=inside, closer=closer, reach=extent((opener, last))))

    def give_up_bar() -> None:
        inside = levels.pop()
        levels[-1] += [openers.pop()._replace(text=r"\mid", closer=""), *inside]

    for at, item in enumerate(items):
        text, top = item.text, openers[-1].text if openers else ""
        restricts = text == "|" != top and has(items[at + 1 : at + 2], ("_",))  # as in `f|_S`
        if text in ("{", r"\accent"):
            levels[-1].append(item._replace(inside=tuple(i for i in _argument(item.inside) if i.text not in LAYOUT)))
        elif text in ("|", r"\|") and top == "|" and len(openers) > 1 and _conditions(levels):
            give_up_bar()
            levels[-1].append(item._replace(text=r"\mid"))
        elif text in _BARS and top == _BARS[text] and _closes(text, openers[-1], levels[-1]):
            close(top, item)
        elif is_doubled and text == r"\|" and top == "|" and item.token.text == "|" and ends_operand(levels[-1]):
            raise Unreadable("these two bars end one absolute value and begin another")
        elif restricts or (text in _BARS and text[1:2] == "r"):
            levels[-1].append(item._replace(text=r"\mid"))
        elif text in _BARS or text in _CLOSERS:
            if len(openers) >= MAX_DEPTH:
                raise InputError(f"this formula is nested deeper than the limit of {MAX_DEPTH}", item.token.place)
            openers.append(item._replace(text=_BARS.get(text, text), closer=text))
            levels.append([])
        elif text in _CLOSING:
            while len(openers) > 1 and openers[-1].text in _BARS:
                give_up_bar()
            if not openers or text not in _CLOSERS.get(openers[-1].text, ()):
                raise Unreadable(f"the bracket `{text}` closes nothing")
            if text != _CLOSERS[openers[-1].text][0] and not has(levels[-1], (",", ";")):
                raise Unreadable(f"the bracket `{openers[-1].text}` is closed by `{text}`")
            close(text, item)
        else:
            levels[-1].append(item)
    if openers:
        raise Unreadable(f"an unclosed bracket `{openers[-1].text}`")
    return levels[0]


def _conditions(levels: Sequence[Sequence[Item]]) -> bool:
    """Whether the bar that is open is a "given", as both are in `KL(X | Z = z, Y | Z = z)`."""
    return ends_operand(levels[-2]) and has(levels[-1], ("=",)) and ends_operand(levels[-1])


def _closes(bar: str, opener: Item, inside: Sequence[Item]) -> bool:
    """While a pair is open, its `closer` holds the bar as typed. A plain bar doesn't close a `\\left|`."""
    return bar[1:2] == "r" or (bar == opener.closer == opener.text and ends_operand(inside))


def _argument(items: Sequence[Item]) -> list[Item]:
    """A script may hold a lone bar, as in the expectation over `y|x`."""
    try:
        return paired(items)
    except Unreadable:
        if sum(item.text == "|" for item in items) != 1:
            raise
        return paired([item._replace(text=r"\mid") if item.text == "|" else item for item in items])


def has(items: Sequence[Item], texts: Collection[str]) -> bool:
    return any(item.text in texts for item in items)


def split(items: Sequence[Item], separators: Collection[str]) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.text in separators:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts
