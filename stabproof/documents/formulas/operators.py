"""Parsing what binds a variable or takes an event: sums, suprema, expectations and probabilities.

An operator's body is the product that follows it. If a later term of the same sum uses the bound variable, the body
reaches that far, as its author meant. An operator whose variable can't be told is opaque as a whole.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from stabproof.documents.formulas import calculus, ranges
from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.conditions import bound_by, condition, event, ranges_of, variables_of, whole_between
from stabproof.documents.formulas.ellipsis import member_of
from stabproof.documents.formulas.items import Item, Unreadable, spelling
from stabproof.documents.formulas.nodes import (
    HIDDEN,
    Node,
    free_symbols,
    mentions,
    opaque,
    product,
    spanning,
    symbol,
    walk,
)
from stabproof.documents.formulas.spellings import CHECKED, OPTIMA, RELATIONS

if TYPE_CHECKING:
    from stabproof.documents.formulas.parser import Parser

_EXPECTATIONS = ("$E_bb", "$E_rm", "$E_bold", "@Exp", "@Ex")
_PROBABILITIES = ("$P_bb", "@Pr", "@Prob", "@prob")
_EXTREMA = {"@sup": "sup", "@max": "sup", "@inf": "inf", "@min": "inf"}
_BOUNDS = ("sup", "max", "inf", "min")
_BRACKETS = ("(", "[", r"\{")


def starts_operator(text: str) -> bool:
    return text in (r"\sum", r"\prod", *calculus.OPERATORS, *_EXPECTATIONS, *_PROBABILITIES, *_EXTREMA, *OPTIMA)


def operator(parser: Parser) -> Node | None:
    """The operator that starts here, with its body, or None if none does."""
    text, start = parser.peek(), parser.at
    after = 3 if parser.peek(1) == "_" else 1
    bracket = parser.items[start + after] if parser.peek(after) in _BRACKETS else None
    holds_event = bracket is not None and has(bracket.inside, CHECKED | {r"\in"})
    node = None
    if text in (r"\sum", r"\prod"):
        node = _sum(parser)
    elif text in _EXTREMA:
        node = _extremum(parser)
    elif text in _EXPECTATIONS or (text == "$E" and _is_an_expectation(parser, after)):
        node = _expectation(parser)
    elif bracket and (text in _PROBABILITIES or (text in ("$P", "$P_rm", "$P_bold") and holds_event)):
        parser.take()
        measure, _ = parser.scripts()
        node = _given(parser, "prob", measure, parser.take().inside)
    elif text in _PROBABILITIES and parser.peek(after) == "^" and parser.peek(after + 2) in _BRACKETS:
        parser.at += after + 3  # a power of a probability, or another measure
    elif text in ("$1_bb", "$I_bb", "$I_bold") and _indicates(parser, bracket, holds_event):
        parser.take()
        below, _ = parser.scripts()
        node = None if below and bracket and not has(below, RELATIONS) else Node("indicator", (_event(parser, below),))
    elif text in ("$I", "$I_rm") and (said := _indicated(parser, bracket)):
        node = Node("indicator", (said,))
    elif text in OPTIMA:
        parser.at += 2 if text == "@arg" and parser.peek(1) in _EXTREMA else 1
        name = spelling(parser.items[start : parser.at])
        below, _ = parser.scripts()
        node = _optimum(parser, name, below) if name.endswith(("min", "max")) else None
        parser.at = len(parser.items)
    else:
        return None
    return node or opaque(parser.items[start : parser.at])


def _is_an_expectation(parser: Parser, after: int) -> bool:
    """Of a plain E, whose operand is `after` items on."""
    below = [item.text for item in parser.items[parser.at + 2].inside] if after > 1 else []
    is_timed = below[:1] in (["$t"], ["$k"]) and parser.peek(after) in (r"\langle", r"\|")
    return parser.peek(after) == "[" or is_timed


def _indicates(parser: Parser, bracket: Item | None, holds_event: bool) -> bool:
    """`\\mathbf{1}_n` is a vector of ones, and `\\mathbb{I}_d` an identity matrix."""
    below = parser.items[parser.at + 2].inside if parser.peek(1) == "_" else ()
    is_a_size = len(below) == 1 and below[0].text[1:] in tuple("dkmnpNKD")
    if holds_event or parser.peek() == "$I_bold":
        return holds_event
    return (bracket is not None and bracket.text != "(" if parser.peek() == "$I_bb" else bool(bracket)) or (
        bool(below) and not is_a_size
    )


def _indicated(parser: Parser, bracket: Item | None) -> Node | None:
    """The event of `I(x > 0)` or `I_{\\{x > 0\\}}`, which is then taken. An information has a bar or a semicolon."""
    is_below = parser.peek(1) == "_"
    inside = parser.items[parser.at + 2].inside if is_below else bracket.inside if bracket else ()
    inside = inside[0].inside if len(inside) == 1 and inside[0].text in _BRACKETS else inside
    if not has(inside, CHECKED | {r"\in"}) or has(inside, (r"\mid", ";")) or (is_below and bracket):
        return None
    parser.at += 3 if is_below else 2
    return event(parser, inside)


def _event(parser: Parser, below: Sequence[Item]) -> Node:
    return event(parser, below or parser.take().inside)


def _sum(parser: Parser) -> Node | None:
    op = parser.take().text[1:]
    below, above = parser.scripts()
    body = parser.term(in_operator=True) if parser.peek() != "-" else parser.signed()
    node = ranges.accumulated(parser, op, body, below, above)
    if op != "prod" or node is None or body.op != "mul":
        return node
    # In `\prod_i (1 - a_i) x` the x is a factor once, and not for each i.
    binders = takewhile(lambda part: part is not body, walk(node))
    names = {part.args[0].text for part in binders if part.op in ("prod", "over")}
    uses = [at for at, factor in enumerate(body.args) if any(each.text in names for each in free_symbols(factor))]
    if not uses or uses[-1] + 1 == len(body.args):
        return node
    if body.args[uses[-1]].op not in ("add", "pow"):
        parser.doubts.append("the factors that don't show a product's index were read as standing after it")
    inside = ranges.accumulated(parser, op, product(body.args[: uses[-1] + 1]), below, above)
    return inside and product([inside, *body.args[uses[-1] + 1 :]])


def _extremum(parser: Parser) -> Node | None:
    name = parser.take().text
    below, above = parser.scripts()
    if above and not below:
        return None
    if not below and parser.peek() in _BRACKETS:
        inside = parser.take().inside
        members = split(inside, (",",))
        if (described := ranges.described(parser, inside)) is not None:
            return Node(_EXTREMA[name], described, name[1:])
        if len(members) < 2 or has(inside, RELATIONS | {":", r"\mid"}):
            return None
        if has(inside, (r"\dots",)):
            return _of_a_list(parser, name, members)
        return Node("fn", tuple(map(parser.read, members)), "max" if _EXTREMA[name] == "sup" else "min")
    body = parser.signed() if parser.peek() == "-" else parser.term(in_operator=True)
    parts = ranges_of(parser, below)
    groups = [variables_of(parser, part)[0] for part in parts]
    variables = [variable for group in groups for variable in group] if all(groups) else []
    # A body that doesn't show its variable depends on it in some way that isn't written.
    if not variables or not all(_shows(body, variable) for variable in variables):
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
    while (
        factors[-1].op in ("sup", "inf", "sum")
        and len(factors) > 1
        and not any(_shows(factors[-1], variable) for variable in variables)
    ):
        outside.insert(0, factors.pop())
    node = product(factors)
    for part, group in zip(parts[::-1], groups[::-1], strict=True):
        node = bound_by(_EXTREMA[name], group, node, condition(parser, part, group, above), name[1:])
    return product([node, *outside])


def _of_a_list(parser: Parser, name: str, parts: Sequence[Sequence[Item]]) -> Node | None:
    """`\\max\\{a_1, \\dots, a_n\\}`."""
    written = [part for part in parts if not has(part, (r"\dots",))]
    is_plain = len(written) == len(parts) - 1 and [item.text for item in parts[-2]] == [r"\dots"]
    found = member_of([parser.read(part) for part in written]) if is_plain and len(written) < 4 else None
    return found and Node(_EXTREMA[name], (*found[:2], whole_between(found[0], *found[2:])), name[1:])


def _shows(body: Node, variable: Node) -> bool:
    """Whether the body has the variable, or a coordinate of it."""
    parts = (part for part in free_symbols(body) if part.text == variable.text)
    return any(not part.args or (len(part.args) == 1 and part.args[0].text in ("i", "j")) for part in parts)


def _optimum(parser: Parser, name: str, below: Sequence[Item]) -> Node | None:
    variables, _ = variables_of(parser, below)
    try:
        body = parser.read(parser.items[parser.at :])
    except Unreadable:
        return None
    if len(variables) != 1 or not mentions(body, variables[0]) or len(ranges_of(parser, below)) > 1:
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
            parser.doubts.append(f"all of `{parser.typed_since(start)}` was read as under E")
        return _measured(parser, "expect", product(factors), measure)
    bracket = parser.items[parser.at]
    if parser.peek(1) == "^" and not has(bracket.inside, (r"\mid",)):
        is_a_ratio = has(measure, (r"\sim",)) and [item.text for item in bracket.inside] == [r"\frac", "{", "{"]
        within = is_a_ratio or (bracket.text != "[" and has(bracket.inside, ("+", "-")))
        parser.doubts.append(f"the power after E's bracket was read as {'inside' if within else 'outside'} it")
        if within:
            factors = [parser.factor()]
            if factors[0].op == "transpose" or parser.peek() == "(":
                factors.append(parser.term())
            return _measured(parser, "expect", product(factors), measure)
    elif bracket.text == "(" and parser.peek(1) == "(":
        parser.doubts.append("both brackets after E were read as under it")
        return _measured(parser, "expect", parser.term(in_operator=True), measure)
    return _given(parser, "expect", measure, parser.take().inside)


def _given(parser: Parser, op: str, measure: Sequence[Item], inside: Sequence[Item]) -> Node:
    body, *others = split(inside, (r"\mid",))
    if not body:
        raise Unreadable("an unclosed bar `|`")
    node = parser.read(body) if op == "expect" else event(parser, body)
    if others:
        parts = split(others[0], (",", ";"))
        is_plain = len(others) == 1 and all(parts) and not has(others[0], (r"\dots", r"\text", ":", r"\forall"))
        conditions = [_condition(parser, part) for part in parts] if is_plain else [opaque(inside[len(body) + 1 :])]
        node = spanning("given", (node, *conditions))
    return _measured(parser, op, node, measure)


def _condition(parser: Parser, items: Sequence[Item]) -> Node:
    """An event, a random variable or a σ-algebra."""
    if has(items, RELATIONS | {r"\cap", r"\cup", r"\bigcap", r"\bigcup", r"\neg"}):
        return event(parser, items)
    try:
        return parser.read(items)
    except Unreadable:
        return opaque(items)


def _measured(parser: Parser, op: str, body: Node, measure: Sequence[Item]) -> Node:
    draws = [split(part, (r"\sim",)) for part in split(measure, (",",)) if part]
    if draws and all(len(draw) == 2 and all(draw) for draw in draws) and body.op != "given":
        variables = [variables_of(parser, name)[0] for name, _ in draws]
        if all(len(names) == 1 for names in variables):
            for (variable,), (_, law) in zip(variables[::-1], draws[::-1], strict=True):
                body = Node("drawn", (variable, body, _condition(parser, law)))
            return Node(op, (body,))
    named = opaque(measure)
    return Node(op, (body, *named.args), named.text)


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


def extend_draws(factors: list[Node], doubts: list[str]) -> list[Node]:
    """In `E_{h ~ P} [a(h)] b(h)` the bracket only groups."""
    for at, mean in enumerate(factors[:-1]):
        if mean.op == "expect" and mean.args[0].op == "drawn":
            variable, body, law = mean.args[0].args
            if body.op != "drawn" and any(mentions(factor, variable) for factor in factors[at + 1 :]):
                doubts.append(f"the factors that use `{variable.text}` were read as under the E that draws it")
                drawn = Node("drawn", (variable, product([body, *factors[at + 1 :]]), law))
                return [*factors[:at], Node("expect", (drawn,)).at(spanning("mul", factors[at:]).span)]
    return factors


def open_ending(term: Node) -> Node | None:
    """The operator at the end of a term, unless its body is a bracket already."""
    last = term.args[0] if term.op == "neg" else term
    last = last.args[-1] if last.op == "mul" else last
    is_open = last.op in ("sum", "prod", "sup", "inf", "over") and last.text in ("", "sum", "prod", *_BOUNDS)
    return last if is_open and last.args[1].op != "add" else None
