"""Parsing integrals, derivatives and limits. One whose variable can't be told is opaque as a whole."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.items import Item, Unreadable, spelling
from stabproof.documents.formulas.nodes import (
    MEASURE,
    UNMARKED,
    Node,
    free_symbols,
    label_of,
    number,
    opaque,
    replaced,
    stem_of,
    symbol,
)

if TYPE_CHECKING:
    from stabproof.documents.formulas.parser import Parser

_LIMITS = ("@lim", "@liminf", "@limsup")
_OTHERS = ("@esssup", r"\iint", r"\iiint", r"\oint")
OPERATORS = (r"\int", *_LIMITS, *_OTHERS)
_DIFFERENTIALS = ("$d", "$d_rm")
_MEASURES = ("mu", "nu", "pi", "P", "Q")
DIFFERENTIALS = (*_DIFFERENTIALS, r"\partial")


def operator(parser: Parser) -> Node | None:
    """The operator that starts here, with its body, or None if none does."""
    text, start = parser.peek(), parser.at
    node = None
    if text == r"\int":
        node = _integral(parser)
    elif text in _LIMITS:
        node = _limit(parser)
    elif text == r"\frac" and _is_derivative(parser.items[start + 1 : start + 3]):
        node = _quotient(parser)
    elif text == r"\partial":
        _pass_partial(parser)
    elif text in _OTHERS:
        parser.at = len(parser.items)
    else:
        return None
    return node or opaque(parser.items[start : parser.at])


def _body(parser: Parser) -> Node | None:
    if not parser.peek():
        return None
    return parser.signed() if parser.peek() in ("+", "-") else parser.term(in_operator=True)


def _limit(parser: Parser) -> Node | None:
    name = parser.take().text[1:]
    if name == "lim" and parser.peek() in ("@sup", "@inf") and parser.peek(1) == "_":
        name += parser.take().text[1:]
    below, _ = parser.scripts()
    body, ends = _body(parser), split(below, (r"\to",))
    if body is not None and len(below) == 1 and below[0].text[1:] in tuple("nkmtTN"):
        return Node("limit", (parser.read(below), body, Node("const", (), "oo")), name)
    if body is None or len(ends) != 2 or not re.fullmatch(r"\$\w+'*", "".join(item.text for item in ends[0])):
        return None
    if has(below[-1:], ("{", "+", "-")) or below[len(ends[0])].token.text.endswith(
        ("downarrow", "uparrow", "nearrow", "searrow")
    ):
        return None  # from one side
    return Node("limit", (parser.read(ends[0]), body, parser.read(ends[1])), name)


def _is_derivative(fraction: Sequence[Item]) -> bool:
    top, bottom = (part.inside for part in fraction)
    if not (top and len(bottom) > 1 and top[0].text == bottom[0].text in DIFFERENTIALS and bottom[1].text[0] == "$"):
        return False
    # An italic d may be a factor, and is one unless each part is just a differential.
    letters = [item.text for item in bottom if item.text[0] == "$"]
    return top[0].text != "$d" or not (
        has([*top, *bottom], ("+", "-")) or set(letters[::2]) != {"$d"} or len(letters) % 2
    )


def _quotient(parser: Parser) -> Node | None:
    _, top, bottom = (parser.take().inside for _ in range(3))
    sign = top[0].text
    order, function = (top[2].inside, top[3:]) if has(top[1:2], ("^",)) else ((), top[1:])
    try:
        if not function:
            body = _body(parser)
        elif parser.peek() == "(" and not has(function, ("(",)) and _names_a_point(parser.items[parser.at]):
            body = parser.read([*function, parser.take()])
        else:
            body = parser.read(function)
        variables = [parser.read(part) for part in split(bottom[1:], (sign,))]
    except Unreadable:
        return None
    if [item.text for item in order] == ["2"] and len(variables) == 1 and variables[0].args[1:] == (number(2),):
        variables = [variables[0].args[0]] * 2
    count = "".join(item.text for item in order) or "1"
    if body is None or count != str(len(variables)) or any(variable.op != "sym" for variable in variables):
        return None
    return Node("derivative", (body, *variables), "∂" if sign == r"\partial" else "d")


def _names_a_point(bracket: Item) -> bool:
    return not has(bracket.inside, ("+", "-")) or has(bracket.inside, (",",))


def _pass_partial(parser: Parser) -> None:
    """`\\partial_x f` and the subdifferential `\\partial f(x)` are opaque, with the factor that follows."""
    parser.take()
    parser.scripts()
    if parser.peek() not in ("", "+", "-", "/", r"\cdot"):
        parser.term(in_operator=True)


def _integral(parser: Parser) -> Node | None:
    parser.take()
    below, above = parser.scripts()
    items = parser.items
    at = _differential(items, parser.at)
    if at is None and (found := _against_a_kernel(parser)):
        return _over(parser, *found, below, above)
    if at is not None:
        inside, parser.at = items[parser.at : at], at + 1
    elif parser.peek() == r"\frac" and has(items[parser.at + 1].inside[-2:-1], _DIFFERENTIALS):
        sign, top, bottom = items[parser.at : parser.at + 3]
        inside = [sign, top._replace(inside=top.inside[:-2] or (Item("1", top.token),)), bottom]
        items[parser.at : parser.at + 3] = top.inside[-1:]
    else:
        return _unmarked(parser, below, above)
    start = parser.at
    parser.take()
    while parser.peek() in ("'", "_"):
        parser.at += 1 if parser.peek() == "'" else 2
    measure: Sequence[Item] = ()
    named = items[start : parser.at]
    if parser.peek() == "(":  # as in `d\mu(x)`
        measure, named = named, list(parser.take().inside)
    variable = parser.read(named)
    if not measure and variable.op == "sym" and stem_of(variable.text) in _MEASURES and variable.args:
        measure, variable = named, variable._replace(args=())  # as in `d\mu_n`
    inside = inside[:-1] if has(inside[-1:], (r"\cdot",)) else inside
    ending = inside[:-2] if has(inside[-2:-1], ("_",)) else inside
    if (
        len(ending) > 2
        and has(ending[-2:-1], _DIFFERENTIALS)
        and ending[-1].text[0] == "$"
        and not has(inside, (r"\int",))
    ):
        inside = [Item(r"\int", inside[0].token), *inside]  # one sign for `dx dy`
    body = parser.read(inside) if inside else number(1)
    alike = [part for part in free_symbols(body) if part.text == variable.text]
    if variable.op == "sym" and all(len(part.args) == 1 and part.args[0].op == "num" for part in (variable, *alike)):
        name = symbol(label_of(variable))  # the x_1 of `dx_1 dx_2` is a name
        variable, body = name, replaced(body, variable, name)
    if variable.op != "sym" or variable.args or (not inside and parser.peek() not in ("", "+", "-")):
        parser.at = parser.at if inside and parser.peek() not in _DIFFERENTIALS else len(items)
        return None
    return _over(parser, variable, body, measure, below, above)


def _unmarked(parser: Parser, below: Sequence[Item], above: Sequence[Item]) -> Node | None:
    """`\\int f g`, whose variable is not written. It ends where another integral starts."""
    rest, start = parser.items[parser.at :], parser.at
    parser.at = len(parser.items)
    letters = {item.text for item in _nested(rest)}
    if above or not rest or not letters.isdisjoint(_DIFFERENTIALS) or has(rest, ("+", "-", "/")):
        return None
    end = next((at for at, item in enumerate(rest) if item.text == r"\int"), len(rest))
    if not end:
        return None
    parser.at = start + end
    return _over(
        parser, symbol(UNMARKED), parser.read(rest[: end - has(rest[end - 1 : end], (r"\cdot",))]), (), below, ()
    )


def _nested(items: Sequence[Item]) -> list[Item]:
    return [each for item in items for each in (item, *_nested(item.inside))]


def _over(
    parser: Parser, variable: Node, body: Node, measure: Sequence[Item], below: Sequence[Item], above: Sequence[Item]
) -> Node | None:
    """Against a measure, its condition has the range and then `MEASURE` and the measure, as they are spelt."""
    if below and above and not measure:
        return Node("integral", (variable, body, parser.read(below), parser.read(above)))
    if below and above and not _is_upward(parser.read(below), parser.read(above)):
        return None  # over a set it would keep its sign, which reversed limits change
    where = f"[{spelling(below)}, {spelling(above).removeprefix('+ ')}]" if above else spelling(below)
    text = where + f"{MEASURE}{spelling(measure)}" * bool(measure) or variable.text
    return Node("over", (variable, body, opaque([*below, *above, *measure])._replace(text=text)), "integral")


def _against_a_kernel(parser: Parser) -> tuple[Node, Node, Sequence[Item]] | None:
    """The variable, the integrand and the measure of `f(x) \\mu(dx)`, which are then taken."""
    items, inner = parser.items, 0
    for at in range(parser.at + 1, len(items)):
        inner += items[at - 1].text == r"\int"
        inside = items[at].inside if items[at].text == "(" else ()
        if len(inside) != 2 or inside[0].text not in _DIFFERENTIALS or inside[1].text[0] != "$":
            continue
        start = at - 1
        while start - 2 >= parser.at and items[start - 1].text in ("_", "^"):
            start -= 2
        if inner or items[start].text[0] != "$":
            inner = max(inner - 1, 0)
            continue
        body = items[parser.at : start - has(items[start - 1 : start], (r"\cdot",))]
        if not body:  # the integrand may come after its measure
            return None
        parser.at = at + 1
        return parser.read(inside[1:]), parser.read(body), items[start:at]
    return None


def _is_upward(low: Node, high: Node) -> bool:
    if low.op == high.op == "num":
        return float(low.text) <= float(high.text)
    return high.op == "const" or (low.op == "neg" and low.args[0].op == "const")


def _differential(items: Sequence[Item], start: int) -> int | None:
    """Where this integral's `dx` is. A letter d that is a factor is followed by more of the body."""
    inner, fallback = 0, None
    for at in range(start, len(items) - 1):
        inner += items[at].text == r"\int"
        if items[at].text in _DIFFERENTIALS and items[at + 1].text[0] == "$" and items[at + 1].text != "$d":
            after = items[at + 2].text if at + 2 < len(items) else ""
            is_last = items[at].text == "$d_rm" or after in ("", "+", "-", "(", "'", "_", r"\int", r"\cdot", "/")
            is_last = is_last and not (after == "_" and has(items[at + 4 : at + 5], _DIFFERENTIALS))
            if inner and (is_last or after in (*_DIFFERENTIALS, "_")):
                inner -= 1
            elif is_last:
                return at
            elif fallback is None:
                fallback = at
    return fallback
