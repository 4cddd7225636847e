"""Parsing what is true or false: an event, the range under an operator, and membership of a set."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.ellipsis import member_of, next_member
from stabproof.documents.formulas.items import Item, Unreadable, spelling
from stabproof.documents.formulas.nodes import (
    TRUTH,
    UNIFORM,
    Node,
    conjunction,
    free_symbols,
    mentions,
    number,
    opaque,
    relation,
    replaced,
    symbol,
    unnamed_range,
)
from stabproof.documents.formulas.spellings import CHECKED, RELATIONS
from stabproof.documents.tex.tokens import text_of

if TYPE_CHECKING:
    from stabproof.documents.formulas.parser import Parser

_UNIFORM = re.compile(r"[$@]((Uni|Unif|Uniform|unif)(_rm)?|U_cal)")
_NUMBER_SET = re.compile(r"([RNZ])_b(?:b|old)((?:[_^]\{(?:[+*]|\+ \+|>=? 0|>= 1|\+ \*)\})*)")
_PLACE = symbol("ȷ")
_SIGNS = {"+": ">=", ">= 0": ">=", "+ +": ">", "> 0": ">"}
_QUANTIFIERS = (r"\exists", r"\forall")
_WORDS = {"and": r"\cap", "or": r"\cup", "such that": ":", "s.t.": ":", "for some": r"\exists"}
_WORDS |= dict.fromkeys(("for all", "for every", "for each"), r"\forall")
_INFINITY = Node("const", (), "oo")


def event(parser: Parser, items: Sequence[Item]) -> Node:
    """A formula. What can't be read as one is an opaque event."""
    items = [_connective(item) for item in items]
    for at in range(1, len(items) - 1):  # a large sign between two events
        if (
            items[at].text in (r"\bigcap", r"\bigcup")
            and items[at + 1].text != "_"
            and items[at - 1].closer in (")", "]", r"\}")
        ):
            items[at] = items[at]._replace(text=items[at].text.replace("big", ""))
    try:
        if len(items) > 2 and items[0].text == "(" and has(items[0].inside[:1], (r"\exists", r"\forall")):
            rest = items[1 + (items[1].text == ":") :]
            return event(parser, [*items[0].inside, Item(":", items[0].token), *rest])
        last = max((at for at, item in enumerate(items) if item.text in _QUANTIFIERS), default=0)
        if (
            last and not has(items[:last], _QUANTIFIERS) and not has(items[last:], (":",))
        ):  # it follows what it is about
            body = items[: last - (items[last - 1].text == ",")]
            if not has(body, (",", r"\cap", r"\cup", r"\wedge", r"\vee", ":")):
                return _quantified(parser, [*items[last:], Item(":", items[0].token), *body])
        if has(items[:1], (r"\exists", r"\forall", r"\bigcup", r"\bigcap")):
            return _quantified(parser, items)
        for op, signs in (("or", (r"\cup", r"\vee")), ("and", (r"\cap", r"\wedge", ","))):
            parts = split(items, signs)
            if len(parts) > 1 and not has(items, (":", r"\forall", r"\exists", r"\text", r"\dots")):
                if has(items, RELATIONS) and not all(has(part, RELATIONS) for part in parts):
                    return opaque(items)
                if op == "or" and has(items, (r"\cap", r"\wedge", ",")):
                    return opaque(items)
                return Node(op, tuple(event(parser, part) for part in parts))
        if has(items[:1], (r"\neg",)) and not has(items, RELATIONS):
            return Node("not", (event(parser, items[1:]),))
        if items and items[0].text in (r"\{", "(", "[") and len(items) == 1:
            return event(parser, items[0].inside)
        if len(items) > 2 and items[-2].text == "^" and spelling(items[-1].inside) in ("c", "c_rm", r"\complement"):
            if not has(items, RELATIONS):
                return Node("not", (event(parser, items[:-2]),))
        if has(items, RELATIONS) and not has(items, (":", r"\forall", r"\exists", r"\text", r"\dots")):
            return chain(parser, split(items, RELATIONS), [item.text for item in items if item.text in RELATIONS])
        if not has(items, RELATIONS) and (node := parser.read(items)).op in ("sym", "call"):
            return node
    except Unreadable:
        pass
    return opaque(items)


def _connective(item: Item) -> Item:
    word = text_of(item.raw) if item.text == r"\text" else ""
    return Item(_WORDS[word], item.token) if word in _WORDS else item


def _quantified(parser: Parser, items: Sequence[Item]) -> Node:
    op = "exists" if items[0].text in (r"\exists", r"\bigcup") else "forall"
    if items[0].text in (r"\exists", r"\forall"):
        below = split(items[1:], (":",) if has(items, (":",)) else (",",))[0]
        if has(below, _QUANTIFIERS):
            below = split(below, (",",))[0]
        above, body = (), items[len(below) + 2 :]
    else:
        inner = parser.within(items[1:])
        below, above = inner.scripts()  # type: ignore[assignment]
        body = inner.items[inner.at :]
    node = event(parser, body) if body else None
    for part in reversed(ranges_of(parser, below)):
        variables, _ = variables_of(parser, part)
        if not variables or node is None:
            raise Unreadable("a quantifier has no variable")
        node = bound_by(op, variables, node, condition(parser, part, variables, above))
    assert node is not None
    return node


def bound_by(op: str, variables: Sequence[Node], body: Node, within: Node, text: str = "") -> Node:
    """One operator for each variable. Each part of the condition goes to the last one that it speaks of."""
    parts = _conjuncts(within)
    for at in reversed(range(len(variables))):
        own = [part for part in parts if not at or mentions(part, variables[at]) or part.op == "opaque"]
        parts = [part for part in parts if part not in own]
        body = Node(op, (variables[at], body, within if len(variables) == 1 else conjunction(own)), text)
    return body


def _conjuncts(formula: Node) -> list[Node]:
    return [part for arg in formula.args for part in _conjuncts(arg)] if formula.op == "and" else [formula]


def chain(parser: Parser, sides: Sequence[Sequence[Item]], signs: Sequence[str]) -> Node:
    """`a < x, y <= b` and `x, y \\in S` say the same of each item of the list, and of those that dots stand for."""
    dots = [at for at, side in enumerate(sides) if [item.text for item in side] == [r"\dots"]]
    if dots:
        return _ordered(parser, sides, signs, dots[0])
    if len(signs) == 2 and signs[0] in ("=", ":=") and signs[1] == r"\in" and len(split(sides[0], (",",))) == 1:
        name = parser.read(sides[0])  # in `x = (a, b) \in S` it is x that is spoken of
        members = [name, *(parser.read([item]) for item in sides[1] if len(sides[1]) == 1 and item.text[0] == "$")]
        within = (membership(parser, member, sides[2]) for member in members if member.op != "num")
        return conjunction([*_related(parser, name, signs[0], sides[1], True), *within])
    parts: list[Node] = []
    for at, sign in enumerate(signs):
        for left, around in _members(parser, sides[at]):
            parts += map(around, _related(parser, left, sign, sides[at + 1], at + 1 == len(signs)))
    return conjunction(parts)


def _related(parser: Parser, left: Node, sign: str, right: Sequence[Item], is_last: bool) -> list[Node]:
    if sign in (r"\in", r"\notin"):
        member = membership(parser, left, right)
        return [member if sign == r"\in" else Node("not", (member,))]
    if sign in (r"\subset", r"\supset") and is_last:
        return [relation(left, sign, parser.read_set(right))]
    if sign == "=" and has(right, (r"\dots",)) and has(right, (",",)):
        return [_in(left, _enumerated(parser, right))]
    if sign == r"\sim" and len(right) == 2 and _UNIFORM.fullmatch(right[0].text) and right[1].closer:
        is_a_bracket = right[1].text == "(" and not has(right[1].inside, (",",))
        return [uniform_on(parser, left, right[1].inside if is_a_bracket else right[1:])]
    if sign in CHECKED | {r"\sim"} and not (has(right, (",",)) and is_last):
        return [around(relation(left, sign, other)) for other, around in _members(parser, right)]
    raise Unreadable(f"`{sign}` is not a relation between numbers")


def _members(parser: Parser, items: Sequence[Item]) -> list[tuple[Node, Callable[[Node], Node]]]:
    """Each member of a list, and what makes a formula about it say what the list does."""
    listed = _listed(parser, items)
    members: list[tuple[Node, Callable[[Node], Node]]] = [(node, lambda formula: formula) for node in listed]
    is_dotted = [item.text for item in items].count(r"\dots") == 1 and has(items, (",",))
    if is_dotted and (found := member_of(listed)):
        index, member, low, high = found
        within = whole_between(index, low, _INFINITY if items[-1].text == r"\dots" else high)
        members.append((member, lambda formula: _for_each(index, formula, within)))
    return members


def _for_each(index: Node, formula: Node, within: Node) -> Node:
    """What only tells a sort has been said by the members that are written."""
    parts = formula.args if formula.op == "and" else (formula,)
    kept = [part for part in parts if part.op != "is" or part.text == "integer"]
    return Node("forall", (index, conjunction(kept), within)) if kept else TRUTH


def _ordered(parser: Parser, sides: Sequence[Sequence[Item]], signs: Sequence[str], dots: int) -> Node:
    """`a_1 \\ge a_2 \\ge \\dots \\ge a_n`, with whatever stands before and after."""
    if not 0 < dots < len(signs) or signs[dots - 1] != signs[dots]:
        raise Unreadable("the dots in a chain stand for nothing certain")
    before, after = parser.read(sides[dots - 1]), parser.read(sides[dots + 1])
    parts = [chain(parser, [*sides[:dots], *sides[dots + 1 :]], [*signs[:dots], *signs[dots + 1 :]])]
    if found := member_of([before, after]):
        index, member, low, high = found
        first = (
            member_of([parser.read(sides[dots - 2]), before, after])
            if signs[dots - 2 : dots - 1] == signs[dots : dots + 1]
            else None
        )
        within = whole_between(index, first[2] if first else low, Node("add", (high, Node("neg", (number(1),)))))
        parts.append(Node("forall", (index, relation(member, signs[dots], next_member(member)), within)))
        if signs[dots] in ("<=", ">=") and not mentions(member, _PLACE):
            pair = relation(member, signs[dots], replaced(member, index, _PLACE))
            later = Node("forall", (_PLACE, pair, whole_between(_PLACE, index, high)))
            parts.append(Node("forall", (index, later, whole_between(index, first[2] if first else low, high))))
    return conjunction(parts)


def _listed(parser: Parser, items: Sequence[Item]) -> list[Node]:
    parts = [part for part in split(items, (",",)) if [item.text for item in part] != [r"\dots"]]
    if len(parts) > 20:
        raise Unreadable("a list is too long")
    return [parser.read(part) for part in parts]


def membership(parser: Parser, member: Node, items: Sequence[Item]) -> Node:
    """An `is` node declares a sort. A set that is not known gives an `in` node, which is an opaque property."""
    spelt = spelling(items)
    if member.op == "sym" and not member.args and mentions(opaque(items), member):
        raise Unreadable(f"`{member.text}` is used in its own range")
    if found := _NUMBER_SET.fullmatch(spelt):
        parts = [Node("is", (member,), "real" if found[1] == "R" else "integer")]
        strict = any(mark in found[2] for mark in ("> 0", "+ +", ">= 1")) or (found[1] != "R" and "+" in found[2])
        if "*" in found[2] and found[1] != "N" and "+" not in found[2]:
            parts.append(relation(member, "!=", number(0)))
        elif found[2] or found[1] == "N":
            parts.append(relation(member, ">" if strict or "*" in found[2] else ">=", number(0)))
        return conjunction(parts)
    if re.fullmatch(r"C_b(b|old)(\^\{.*\})?", spelt):
        return Node("is", (member,), "complex")
    scripts = {mark.text: script.inside for mark, script in zip(items[1::2], items[2::2], strict=False)}
    sign = _SIGNS.get(spelling(scripts.get("_", ())))
    if len(items) == 5 and sign and "^" in scripts and (space := _space(parser, member, items[0], scripts["^"])):
        entry, within = Node("entry", (member, _PLACE)), whole_between(_PLACE, number(1), space.args[-1])
        if space.text == "vector":
            return conjunction([space, Node("forall", (_PLACE, relation(entry, sign, number(0)), within))])
    if len(items) == 3 and items[1].text == "^" and (space := _space(parser, member, items[0], items[2].inside)):
        return space
    return _in(member, parser.read_set(items))


def uniform_on(parser: Parser, member: Node, items: Sequence[Item]) -> Node:
    """The n of `Unif(n)` is no set."""
    within = parser.read_set(items)
    is_a_set = within.op == "set" or (within.op == "sym" and within.text.endswith("_cal"))
    law = uniform(member, within if is_a_set else opaque(items))
    return conjunction([membership(parser, member, items), law]) if is_a_set else law


def uniform(member: Node, within: Node, name: str = UNIFORM) -> Node:
    return relation(member, r"\sim", Node("call", (symbol(name), within)))


def _space(parser: Parser, member: Node, base: Item, exponent: Sequence[Item]) -> Node | None:
    """Membership of `\\mathbb{R}^d`, `\\mathbb{R}^{m \\times n}` or `[0, 1]^d`."""
    sizes = split(exponent, (r"\cdot",))
    if len(sizes) > 2 or not (base.text in ("$R_bb", "$R_bold") or (base.closer and has(base.inside, (",",)))):
        return None
    try:
        shape = Node("is", (member, *map(parser.read, sizes)), "matrix" if len(sizes) == 2 else "vector")
    except Unreadable:
        shape = Node("is", (member, *map(opaque, sizes)), "matrix" if len(sizes) == 2 else "vector")
    if not base.closer:
        return shape
    if len(sizes) == 2:
        return None
    index = _PLACE
    each = _in(Node("entry", (member, index)), parser.read_set([base]))
    return conjunction([shape, Node("forall", (index, each, whole_between(index, number(1), shape.args[1])))])


def _in(member: Node, within: Node) -> Node:
    """Membership, as relations between numbers where it comes to that."""
    kind, ends = within.text if within.op == "set" else "", within.args
    if kind == "listed" and ends:
        return Node("or", tuple(relation(member, "=", end) for end in ends))
    if kind == "range":
        return whole_between(member, *ends)
    if kind[:1] not in ("(", "["):
        return Node("in", (member, within))
    low, high = ends
    parts = [relation(low, "<=" if kind[0] == "[" else "<", member)] * (low != Node("neg", (_INFINITY,)))
    parts += [relation(member, "<=" if kind[1] == "]" else "<", high)] * (high != _INFINITY)
    return conjunction([Node("is", (member,), "real"), *parts])


def bracketed_set(parser: Parser, bracket: Item) -> Node | None:
    """An interval, `[n]`, or a list in braces."""
    if bracket.text == r"\{":
        return _enumerated(parser, bracket.inside)
    ends = split(bracket.inside, (",", ";"))
    if has(bracket.inside, (r"\dots", ":", r"\mid")):
        return None
    if len(ends) == 1 and bracket.text == "[":
        return Node("set", (number(1), parser.read(ends[0])), "range")
    return Node("set", tuple(map(parser.read, ends)), bracket.text + bracket.closer) if len(ends) == 2 else None


def _enumerated(parser: Parser, items: Sequence[Item]) -> Node:
    parts = split(items, (",",))
    if has(items[:1], (r"\pm",)) and len(parts) == 1:
        return Node("set", (parser.read(items[1:]), Node("neg", (parser.read(items[1:]),))), "listed")
    if not has(items, (r"\dots",)):
        return Node("set", tuple(map(parser.read, parts)), "listed")
    first, second = (spelling(part) for part in [*parts, ()][:2])
    is_next = second == f"{first} + 1" or (first.isdigit() and len(first) < 9 and second == str(int(first) + 1))
    written = [spelling(part) for part in parts]
    dots = next(at for at, part in enumerate(parts) if has(part, (r"\dots",)))
    is_even = all(text.isdigit() and len(text) < 9 for text in written[:dots]) and all(
        int(later) == int(earlier) + 1 for earlier, later in pairwise(written[:dots])
    )
    is_plain = (dots <= 2 or is_even) and (
        len(parts) <= dots + 2 or written[dots + 1 :] == [f"{written[-1]} - 1", written[-1]]
    )
    if ("_" in first and "_" in written[-1]) or not (second == r"\dots" or is_next) or not is_plain:
        return Node("opaque", opaque(items).args, rf"\{{{spelling(items)}\}}")
    endless = has(parts[-1], (r"\dots", r"\infty"))
    return Node("set", (parser.read(parts[0]), _INFINITY if endless else parser.read(parts[-1])), "range")


def whole_between(member: Node, low: Node, high: Node) -> Node:
    above = [relation(member, "<=", high)] * (high != _INFINITY)
    return conjunction([Node("is", (member,), "integer"), relation(low, "<=", member), *above])


def builder(parser: Parser, inside: Sequence[Item]) -> Node | None:
    """`x \\in S : x > 0` describes a set, and with no variable `X > 0` is the set of outcomes at which it holds."""
    parts = split(inside, (":", r"\mid"))
    if len(parts) == 1 or has(inside[:1], (r"\exists", r"\forall")):
        return event(parser, inside)
    variables, _ = variables_of(parser, parts[0])
    if len(variables) != 1 or len(parts) != 2:
        return None
    within = event(parser, parts[0]) if has(parts[0], RELATIONS) else unnamed_range(variables[0])
    return Node("builder", (variables[0], conjunction([within, event(parser, parts[1])])))


def variables_of(parser: Parser, below: Sequence[Item]) -> tuple[list[Node], Sequence[Item]]:
    """The variables that the subscript of an operator binds, and what follows them there."""
    sides = split(below, RELATIONS | {":"})
    signs = [item.text for item in below if item.text in RELATIONS]
    between = len(sides) == 3 and set(signs) <= {"<", "<=", ">", ">="} and len(signs) == 2 and not has(below, (",",))
    try:
        nodes = [parser.read(part) for part in split(sides[between], (",",))] if below else []
    except Unreadable:
        return [], ()
    if len(nodes) == 1 and nodes[0].op in ("norm", "abs") and signs:
        nodes = list(dict.fromkeys(free_symbols(nodes[0].args[0])))[:1]
    if not all(node.op == "sym" and not node.args for node in nodes):
        return [], ()
    return nodes, () if between else below[len(sides[0]) :]


def ranges_of(parser: Parser, below: Sequence[Item]) -> list[Sequence[Item]]:
    """A subscript cut where it starts on other variables, as `i \\in S, j \\in T` and `1 \\le i < j \\le n` do."""
    sides, signs = split(below, RELATIONS), [item for item in below if item.text in RELATIONS]
    if len(sides) == 4 and all(sign.text in ("<", "<=") for sign in signs) and not has(below, (",", ":")):
        low, first, second, high = sides
        return [[*low, signs[0], *second, signs[2], *high], [*low, signs[0], *first, signs[1], *second]]
    found: list[list[Item]] = [[]]
    bound: set[Node] = set()
    cuts = [at for at, item in enumerate(below) if item.text == ","]
    end = next((at for at, item in enumerate(below) if item.text == ":"), len(below))
    start = 0
    for cut in (*(at for at in cuts if at < end), len(below)):
        if has(below[start:cut], RELATIONS) or cut == len(below):
            part = below[start:cut]
            own = variables_of(parser, split(part, (":",))[0])[0]
            is_free = has(part, (r"\in",)) or bound.isdisjoint(opaque(part).args)  # `j < i` may be about a fixed j
            if start and own and is_free and bound.isdisjoint(own) and not has(part, ("=", "!=")):
                found.append(list(part))
            else:
                found[-1] += below[max(start - 1, 0) : cut]
            bound.update(own)
            start = cut + 1
    return [*found]


def condition(parser: Parser, below: Sequence[Item], variables: Sequence[Node], above: Sequence[Item] = ()) -> Node:
    """The range under a supremum or a quantifier. With none written, it is a set known only by its letter."""
    if above:
        if len(variables) != 1 or not has(below[1:2], ("=",)):
            return Node("in", (variables[0], opaque([*below, *above])))
        return whole_between(variables[0], parser.read(below[2:]), parser.read(above))
    parts = []
    for part in split(below, (":",)):
        if has(part, RELATIONS):
            sides = split(part, RELATIONS)
            try:
                listing = len(sides) == 2 and not has(part, (r"\text",))
                signs = [item.text for item in part if item.text in RELATIONS]
                parts.append(chain(parser, sides, signs) if listing else event(parser, part))
            except Unreadable:
                parts.append(opaque(part))
    unnamed = list(map(unnamed_range, variables))
    if parts and not any(mentions(part, variable) for part in parts for variable in variables):
        return Node("in", (variables[0], opaque(below)))  # it bounds the variable in a way that isn't written
    return conjunction(parts or unnamed)
