"""Parsing what binds a variable or takes an event: sums, integrals, suprema, expectations and probabilities.

An operator's body is the product that follows it. If a later term of the same sum uses the bound variable, the body
reaches that far, as its author meant. An operator whose variable can't be told is opaque as a whole.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stabproof.documents.formulas.brackets import has, paired, split
from stabproof.documents.formulas.conditions import condition, event, variables_of
from stabproof.documents.formulas.items import CHECKED, RELATIONS, Item, Unreadable, clean, spelling
from stabproof.documents.formulas.nodes import (
    HIDDEN,
    TRUTH,
    Node,
    free_symbols,
    mentions,
    number,
    opaque,
    product,
    spanning,
    symbol,
    walk,
)
from stabproof.documents.tex.tokens import text_of

if TYPE_CHECKING:
    from stabproof.documents.formulas.parser import Parser

_EXPECTATIONS = ("$E_bb", "$E_rm", "$E_bold", "@Exp", "@Ex")
_PROBABILITIES = ("$P_bb", "@Pr", "@Prob", "@prob")
_EXTREMA = {"@sup": "sup", "@max": "sup", "@inf": "inf", "@min": "inf"}
_UNREAD = ("@lim", "@liminf", "@limsup", "@arg", "@argmin", "@argmax", "@esssup", r"\iint", r"\oint")
_BRACKETS = ("(", "[", r"\{")
_DIFFERENTIALS = ("$d", "$d_rm")


def starts_operator(text: str) -> bool:
    return text in (r"\sum", r"\prod", r"\int", *_EXPECTATIONS, *_PROBABILITIES, *_EXTREMA, *_UNREAD)


def operator(parser: Parser) -> Node | None:
    """The operator that starts here, with its body, or None if none does."""
    text, start = parser.peek(), parser.at
    after = 3 if parser.peek(1) == "_" else 1
    bracket = parser.items[start + after] if parser.peek(after) in _BRACKETS else None
    holds_event = bracket is not None and has(bracket.inside, CHECKED | {r"\in"})
    node = None
    if text in (r"\sum", r"\prod"):
        node = _sum(parser)
    elif text == r"\int":
        node = _integral(parser)
    elif text in _EXTREMA:
        node = _extremum(parser)
    elif text in _EXPECTATIONS or (text == "$E" and bracket and bracket.text == "["):
        node = _expectation(parser)
    elif bracket and (text in _PROBABILITIES or (text in ("$P", "$P_rm", "$P_bold") and holds_event)):
        parser.take()
        measure, _ = parser.scripts()
        node = _given(parser, "prob", measure, parser.take().inside)
    elif text in ("$1_bb", "$I_bb", "$I_bold") and (holds_event or (text == "$1_bb" and (bracket or after == 3))):
        parser.take()
        below, _ = parser.scripts()
        node = None if below and bracket and not has(below, RELATIONS) else Node("indicator", (_event(parser, below),))
    elif text in _UNREAD or (text == r"\frac" and _is_derivative(parser.items[start + 1 : start + 3])):
        parser.at += 3 if text == r"\frac" else 2 if text == "@arg" and parser.peek(1) in _EXTREMA else 1
        name = spelling(parser.items[start : parser.at])
        below, _ = parser.scripts()
        if "arg" in text or text in (r"\iint", r"\oint"):
            node = _optimum(parser, name, below) if start == 0 and name.endswith(("min", "max")) else None
            parser.at = len(parser.items)
        elif parser.peek() not in ("", "+", "-"):
            parser.term(in_operator=True)
    else:
        return None
    return node or opaque(parser.items[start : parser.at])


def _event(parser: Parser, below: Sequence[Item]) -> Node:
    return event(parser, below or parser.take().inside)


def _is_derivative(fraction: Sequence[Item]) -> bool:
    top, bottom = (part.inside for part in fraction)
    marks = (*_DIFFERENTIALS, r"\partial")
    return bool(top) and len(bottom) > 1 and top[0].text == bottom[0].text in marks and bottom[1].text[0] == "$"


def _sum(parser: Parser) -> Node | None:
    op = parser.take().text[1:]
    below, above = parser.scripts()
    body = parser.term(in_operator=True) if parser.peek() != "-" else parser.signed()
    variables, rest = variables_of(parser, below)
    if not below:  # as in `\sum x_i`
        indices = {index for node in walk(body) if node.op == "sym" for index in node.args if mentions(body, index)}
        variables = list(indices) if len(indices) == 1 and next(iter(indices)).text in "ijkt" else []
    if len(below) == 3 and below[1].text in ("<", "!=") and "$i" <= below[0].text < below[2].text <= "$l":
        return None  # `i < j` probably runs over pairs
    limits = _limits(parser, below, rest, above)
    for variable in reversed(variables):
        if limits:
            body = Node(op, (variable, body, *limits))
        else:
            # A set is the same whatever its members are called, but a bare `\sum_i` is known only by its letter.
            shared = has(rest[:1], (r"\in",)) and not mentions(opaque(rest), variable)
            within = opaque([*(rest if shared or not rest else below), *above])
            name = within.text if shared else f"{variable.text}: {within.text}".removesuffix(": ")
            body = Node("over", (variable, body, within._replace(text=name)), op)
    return body if variables else None


def _limits(
    parser: Parser, below: Sequence[Item], rest: Sequence[Item], above: Sequence[Item]
) -> tuple[Node, Node] | None:
    sign, others = (rest[0].text, rest[1:]) if rest else ("", ())
    simple = not has(others, RELATIONS | {","})
    if simple and sign == "=" and above:
        return parser.read(others), parser.read(above)
    if simple and sign == ">=" and not above and len(others) == 1 and others[0].text.isdigit():
        return parser.read(others), Node("const", (), "oo")
    if sign == r"\in" and [item.text for item in others] == ["["] and not has(others[0].inside, (",", ":")):
        return number(1), parser.read(others[0].inside)
    parts = split(below, ("<=",))
    if len(parts) == 3 and len(parts[1]) == 1 and not above and not has(below, RELATIONS - {"<="} | {","}):
        return parser.read(parts[0]), parser.read(parts[2])
    return None


def _integral(parser: Parser) -> Node | None:
    parser.take()
    below, above = parser.scripts()
    items = parser.items
    at = _differential(items, parser.at)
    if at is not None:
        inside, parser.at = items[parser.at : at], at + 1
    elif parser.peek() == r"\frac" and has(items[parser.at + 1].inside[-2:-1], _DIFFERENTIALS):
        sign, top, bottom = items[parser.at : parser.at + 3]
        inside = [sign, top._replace(inside=top.inside[:-2] or (Item("1", top.token),)), bottom]
        items[parser.at : parser.at + 3] = top.inside[-1:]
    else:
        parser.at = len(items)
        return None
    start = parser.at
    parser.take()
    while parser.peek() in ("'", "_"):
        parser.at += 1 if parser.peek() == "'" else 2
    measure: Sequence[Item] = ()
    named = items[start : parser.at]
    if parser.peek() == "(":  # as in `d\mu(x)`
        measure, named = named, list(parser.take().inside)
    variable = parser.read(named)
    body = parser.read(inside) if inside else number(1)
    if variable.op != "sym" or variable.args or (not inside and parser.peek() not in ("", "+", "-")):
        parser.at = parser.at if inside else len(items)
        return None
    if below and above and not measure:
        return Node("integral", (variable, body, parser.read(below), parser.read(above)))
    if below and above and not _is_upward(parser.read(below), parser.read(above)):
        return None  # over a set it would keep its sign, which reversed limits change
    within = opaque([*below, *above, *measure])
    return Node("over", (variable, body, within._replace(text=within.text or variable.text)), "integral")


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
            if inner and (is_last or after in _DIFFERENTIALS):
                inner -= 1
            elif is_last:
                return at
            elif fallback is None:
                fallback = at
    return fallback


def _extremum(parser: Parser) -> Node | None:
    name = parser.take().text
    below, _ = parser.scripts()
    if not below and parser.peek() in _BRACKETS:
        inside = parser.take().inside
        parts = split(inside, (",",))
        if len(parts) < 2 or has(inside, RELATIONS | {":", r"\mid", r"\dots"}):
            return None
        return Node("fn", tuple(map(parser.read, parts)), "max" if _EXTREMA[name] == "sup" else "min")
    body = parser.signed() if parser.peek() == "-" else parser.term(in_operator=True)
    variables, _ = variables_of(parser, below)
    # A body that doesn't show its variable depends on it in some way that isn't written.
    if not variables or not all(mentions(body, variable) for variable in variables):
        end = parser.at
        while parser.peek() in ("+", "-") and not starts_operator(parser.peek(1)):
            parser.signed()
        within = opaque(below)
        hidden = symbol(f"{HIDDEN}{within.text}⟧")
        return (
            Node(_EXTREMA[name], (hidden, body, Node("in", (hidden, within))), name[1:]) if end == parser.at else None
        )
    factors = list(body.args) if body.op == "mul" else [body]
    outside: list[Node] = []
    while factors[-1].op in ("sup", "inf") and not any(mentions(factors[-1], variable) for variable in variables):
        outside.insert(0, factors.pop())
    node, within = product(factors), condition(parser, below, variables)
    for variable in reversed(variables):
        node, within = Node(_EXTREMA[name], (variable, node, within), name[1:]), TRUTH
    return product([node, *outside])


def _optimum(parser: Parser, name: str, below: Sequence[Item]) -> Node | None:
    variables, _ = variables_of(parser, below)
    try:
        body = parser.read(parser.items[parser.at :])
    except Unreadable:
        return None
    if len(variables) != 1 or not mentions(body, variables[0]):
        return None
    objective = body if name.endswith("min") else Node("neg", (body,))
    return Node("argmin", (variables[0], objective, condition(parser, below, variables)))


def _expectation(parser: Parser) -> Node:
    parser.take()
    measure, above = parser.scripts()
    measure = [*measure, *above]
    if parser.peek() not in _BRACKETS:
        start, factors = parser.at, [parser.factor()]
        while parser.peek() not in ("", "+", "-", "/", r"\cdot") and parser.peek() not in _EXPECTATIONS:
            factors.append(parser.factor())
        if len(factors) > 1:
            parser.doubts.append(f"all of `{spelling(parser.items[start : parser.at])}` was read as under E")
        return _measured("expect", product(factors), measure)
    bracket = parser.items[parser.at]
    if parser.peek(1) == "^" and not has(bracket.inside, (r"\mid",)):
        within = bracket.text != "[" and has(bracket.inside, ("+", "-"))
        parser.doubts.append(f"the power after E's bracket was read as {'inside' if within else 'outside'} it")
        if within:
            factors = [parser.factor()]
            if factors[0].op == "transpose" or parser.peek() == "(":
                factors.append(parser.term())
            return _measured("expect", product(factors), measure)
    elif bracket.text == "(" and parser.peek(1) == "(":
        parser.doubts.append("both brackets after E were read as under it")
        return _measured("expect", parser.term(in_operator=True), measure)
    return _given(parser, "expect", measure, parser.take().inside)


def _given(parser: Parser, op: str, measure: Sequence[Item], inside: Sequence[Item]) -> Node:
    """A conditional expectation or probability is one under another measure."""
    body = split(inside, (r"\mid",))[0]
    if not body:
        raise Unreadable("an unclosed bar `|`")
    node = parser.read(body) if op == "expect" else event(parser, body)
    return _measured(op, node, [*measure, *inside[len(body) :]])


def _measured(op: str, body: Node, measure: Sequence[Item]) -> Node:
    named = opaque(measure)
    return Node(op, (body, *named.args), named.text)


def by_cases(parser: Parser, item: Item) -> Node:
    """Conditions and values in turn. The last condition may be `otherwise`."""
    parts: list[Node] = []
    try:
        for row in filter(None, split(paired(clean(item.raw, parser.depth)), ("\\\\",))):
            value, *tests = ([i for i in cell if i.text != r"\quad"] for cell in split(row, ("&",)))
            words = " ".join(text_of(part.raw) for cell in tests for part in cell if part.raw)
            test = [part for cell in tests for part in cell if not part.raw]
            value, test = ([*cell[:-1]] if has(cell[-1:], (",", ".", ";")) else cell for cell in (value, test))
            if words not in (("if", "for", "when", "") if test else ("otherwise", "otherwise.", "else")):
                raise Unreadable(words)
            parts += [event(parser, test) if test else TRUTH, parser.read(value)]
    except Unreadable:
        parts = []
    return Node("cases", tuple(parts)) if parts else opaque([item])


def extend_bodies(terms: list[Node], doubts: list[str]) -> list[Node]:
    """Move into an operator's body the later terms that use its variable."""
    # For each term, the last one that uses its operator's variable before another operator binds that again.
    reach: list[int] = []
    last_use: dict[Node, int] = {}
    for at in reversed(range(len(terms))):
        ending = open_ending(terms[at])
        reach.append(last_use.pop(ending.args[0], at) if ending else at)
        for node in free_symbols(terms[at]) if at else ():
            last_use.setdefault(node, at)
    reach.reverse()
    result, at = [], 0
    while at < len(terms):
        term, end = terms[at], reach[at]
        ending = open_ending(term)
        if ending and end > at:
            if term.op == "neg":
                raise Unreadable(f"`{ending.args[0].text}` is used after its operator; put brackets round the body")
            doubts.append(f"the terms that use `{ending.args[0].text}` were read as inside the operator that binds it")
            body = spanning("add", extend_bodies([ending.args[1], *terms[at + 1 : end + 1]], doubts))
            longer = ending._replace(args=(ending.args[0], body, *ending.args[2:]))
            longer = longer.at(spanning("add", (ending, body)).span)
            term = longer if term is ending else product([*term.args[:-1], longer])
            term = term.at(term.span, terms[at].sign)
        result.append(term)
        at = end + 1
    return result


def open_ending(term: Node) -> Node | None:
    """The operator at the end of a term, unless its body is a bracket already."""
    last = term.args[0] if term.op == "neg" else term
    last = last.args[-1] if last.op == "mul" else last
    is_open = last.op in ("sum", "prod", "sup", "inf", "over") and last.text != "integral"
    return last if is_open and last.args[1].op != "add" else None
