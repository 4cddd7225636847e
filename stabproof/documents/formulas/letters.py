"""Parsing a letter or a word with all that belongs to it: primes, labels, indices and arguments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.conditions import event
from stabproof.documents.formulas.ellipsis import member_of
from stabproof.documents.formulas.items import Item, Unreadable, spelling
from stabproof.documents.formulas.nodes import (
    APART,
    HOLE,
    SLICE,
    Node,
    family_of,
    is_letter,
    label_of,
    number,
    opaque,
    stem_of,
    symbol,
)
from stabproof.documents.formulas.spellings import CHECKED, FUNCTIONS, RELATIONS

if TYPE_CHECKING:
    from stabproof.documents.formulas.parser import Parser

TRANSPOSES = (r"\top", "$T_rm", "$t_rm", "$T_bold")
_MARKS = {"*": "_star", "+": "^+", "-": "^-", r"\dagger": "^dagger", r"\perp": "^perp", r"\circ": "^o", "0": "^0"}
_MARKS |= {r"\infty": r"^\infty", r"\emptyset": r"^\emptyset"}
_RANKED = {"(": "_sub", "[": "_sqb"}  # an order statistic is not the member of that number
_BARE_OPERATORS = FUNCTIONS | {"tr", "Tr", "trace", "sgn", "sign", "Var", "var", "diag", "rank"}
_DRAWN = ("$X", "$Y", "$Z", "$xi")
_ORDERS = frozenset("O O_cal O_tilde O_cal_tilde O_rm o Omega Theta Omega_tilde Theta_tilde poly".split())
_UNSPECIFIED = frozenset("const constant constants cst hot lot noise lowerorderterms higherorderterms".split())
_PARTS = (",", ";", r"\mid")


def letter(parser: Parser, name: str) -> Node:
    """What starts with the name that was just taken."""
    if name.lower().replace(".", "").replace("_", "") in _UNSPECIFIED and parser.peek() not in ("(", "_"):
        place = parser.items[parser.at - 1].token.place
        return Node("order", (number(1),), f"{name}{APART} {place.line}:{place.column}")
    return _applied(parser, _symbol(parser, name))


def gradient(parser: Parser) -> Node:
    """What starts with the `\\nabla` that was just taken."""
    start = parser.at - 1
    accent = "".join(f"~{mark.text[1:]} " for mark in parser.items[start].inside)
    below, above = parser.scripts()
    is_second = [item.text for item in above] == ["2"]
    is_named = parser.peek()[:1] == "$" or (parser.peek()[:1] == "@" and parser.peek()[1:] not in FUNCTIONS)
    if is_named and parser.peek() not in ("$E_bb", "$P_bb"):
        function = _symbol(parser, parser.take().text[1:])
        (lower, first), (upper, second) = _nabla_script(parser, below), _nabla_script(parser, above)
        marks = accent + lower + (f"~^{upper}" if above and not is_second else "")
        name = ("hessian_" if is_second else "grad_") + f"[{marks}]" * bool(marks) + function.text
        return _applied(parser, parser.since(start, Node("sym", (*first, *second, *function.args), name)))
    if parser.peek() == r"\cdot":
        parser.take()
        parser.term(in_operator=True)
    elif parser.peek() not in ("", "+", "-", "/"):
        body = parser.term(in_operator=True)
        if len(below) == 1 and below[0].text[0] == "$" and (is_second or not above) and not accent:
            return Node("derivative", (body, *[parser.read(below)] * (1 + is_second)), "∇")
    return opaque(parser.items[start : parser.at])


def _nabla_script(parser: Parser, script: Sequence[Item]) -> tuple[str, list[Node]]:
    """Its spelling, with a hole for the index that the i of `\\nabla_i f` and of `\\nabla^{(i)} f` is."""
    inside = script[0].inside if [item.text for item in script] == ["("] else script
    text = inside[0].text if len(inside) == 1 else ""
    if text in ("$i", "$j", "$k", "$l") or (text.isdigit() and inside is not script):
        return HOLE if inside is script else f"({HOLE})", [parser.read(inside)]
    return spelling(script), []


def _symbol(parser: Parser, name: str) -> Node:
    """The name with its primes, labels and indices. A power is left for later."""
    lower: list[Node] = []
    upper: list[Node] = []
    primes, above, start = "", "", parser.at - 1
    while parser.peek() in ("'", "_", "^"):
        script = parser.items[parser.at + 1].inside if parser.peek() != "'" else ()
        texts = [item.text for item in script]
        if parser.peek() == "'" or (parser.peek() == "^" and set(texts) == {"'"}):
            primes += "'" * max(len(texts), 1)
        elif parser.peek() == "_":
            if is_label(texts):
                name += "_" + spelling(script).replace(" ", "")
            elif len(texts) == 1 and texts[0] in _RANKED:
                name += _RANKED[texts[0]]
                lower += indices_of(parser, script[0].inside)
            elif script:
                lower += indices_of(parser, script)
        elif len(texts) == 1 and texts[0] in _MARKS:
            above += _MARKS[texts[0]]
        elif texts == ["("] and not _is_bracketed_power(script[0]):
            upper += indices_of(parser, script[0].inside)
            above += "_sup" + str(len(upper)) * (len(upper) > 1)
        elif texts and texts[0] not in TRANSPOSES and _is_upper_label(name, texts):
            above += "^" + spelling(script).replace(" ", "")
        elif texts and texts[0] not in TRANSPOSES and texts[-1] not in TRANSPOSES and not _is_a_power(script, lower):
            upper += indices_of(parser, script)
            above += "_up" + str(len(upper)) * (len(upper) > 1)
        elif parser.peek(2) == "_":  # in `x^2_i` the subscript still belongs to x
            at, items = parser.at, parser.items
            items[at : at + 4] = [*items[at + 2 : at + 4], *items[at : at + 2]]
            continue
        elif script:
            break
        parser.at += 1 if parser.peek() == "'" else 2
    return parser.since(start, Node("sym", (*lower, *upper), name + above + primes))


def _is_bracketed_power(bracket: Item) -> bool:
    """No iterate is numbered by a fraction, or by a rate such as α."""
    return has(bracket.inside, (r"\frac", r"\sqrt", "@log", "@ln")) or (
        len(bracket.inside) > 1
        and has(bracket.inside, ("$alpha", "$beta", "$gamma"))
        and not has(bracket.inside, (",",))
    )


def _is_a_power(script: Sequence[Item], lower: Sequence[Node]) -> bool:
    """`a^m_{1:t}` is a stretch of the m-th sequence, and `g^2_{1:t}` a sum of squares."""
    is_a_stretch = any(index.text == SLICE for index in lower) and script[0].text not in ("-", "$T")
    return is_exponent(script) and not is_a_stretch


def is_exponent(script: Sequence[Item]) -> bool:
    texts = [item.text for item in script]
    if len(texts) == 1 and texts[0] in _MARKS:
        return texts == ["0"]
    return not (has(script, (",", ":", ";")) or texts[:1] in ([r"\otimes"], [r"\setminus"], ["*"], [r"\backslash"]))


def indices_of(parser: Parser, script: Sequence[Item]) -> list[Node]:
    if len(script) in (2, 3) and all(item.text[0] == "$" for item in script):
        return [symbol(item.text[1:]).at(item.span) for item in script]
    if re.fullmatch(r"\$\w+ \d|[01] \$\w+", " ".join(item.text for item in script)):  # `A_{i2}` and `A_{1j}`
        return [parser.read([item]) for item in script]
    indices = [_index(parser, part) for part in split(script, (",",))]
    if len(indices) == 1 and indices[0].op == "mul" and not has(script, (r"\cdot",)):
        if all(factor.op in ("sym", "add", "call") for factor in indices[0].args):  # `A_{i_t j_t}` and `A_{(i+1)j}`
            return list(indices[0].args)
    return indices


def _index(parser: Parser, items: Sequence[Item]) -> Node:
    ends = split(items, (":",))
    try:
        if len(ends) == 2 and all(ends) and not has(items, RELATIONS):
            return Node("form", tuple(map(parser.read, ends)), SLICE)
        return parser.read(items)
    except Unreadable:
        return opaque(items)


def _applied(parser: Parser, head: Node) -> Node:
    power = parser.items[parser.at + 1].inside if parser.peek() == "^" and parser.peek(2) == "(" else None
    if power and power[0].text in TRANSPOSES:  # `g^T(x)` or `u^T(v + w)`
        inside = parser.read(parser.items[parser.at + 2].inside)
        if family_of(head) == family_of(inside) or not parser.is_call(head, Node("add", (inside,))):
            return head
        parser.at += 3
        return Node("transpose", (Node("call", (head, inside)),))
    skip = 2 if power else 0
    named = not is_letter(head.text)
    takes_braces = named or head.text.startswith(("P_bold", "Q_bold", "P_bb", "Q_bb"))
    if parser.peek(skip) not in ("(", "[") and not (takes_braces and parser.peek(skip) in (r"\{", "{")):
        averages = head.text == "P_bb" or (head.text == "E" and parser.peek() in _DRAWN)
        if (averages or head.text in _BARE_OPERATORS) and parser.peek() not in ("", "+", "-", "/", r"\cdot", "^"):
            return _call(head, (parser.term(in_operator=True),), "")
        return head
    bracket = parser.items[parser.at + skip]
    if not head.args and head.text in _ORDERS and not power and not has(bracket.inside, _PARTS):
        if stem_of(head.text) in ("O", "poly") or parser.is_call(head, head) is not False:
            place = parser.take().token.place
            return Node("order", (_index(parser, bracket.inside),), f"{head.text} {place.line}:{place.column}")
    if not power and not has(bracket.inside, _PARTS) and _is_another_order(head, bracket):
        place = parser.take().token.place
        return Node(
            "order",
            (_index(parser, bracket.inside),),
            f"{label_of(head).replace(' ', '')}{APART} {place.line}:{place.column}",
        )
    is_a_part = parser.peek(skip + 1) == "_" and has(parser.items[parser.at + skip + 2].inside, ("+", "-"))
    if is_a_part and bracket.text == "[" and not named:  # `c [x]_+`
        return head
    parts = split(bracket.inside, _PARTS)
    gaps = "".join(_separator(item) for item in bracket.inside if item.text in _PARTS)
    for at in reversed(range(1, len(gaps))):
        if gaps[at - 1 : at + 1] == "||" and not parts[at]:
            parts, gaps = [*parts[:at], *parts[at + 1 :]], f"{gaps[: at - 1]}‖{gaps[at + 1 :]}"
    if head in (symbol("H"), symbol("I")) and (groups := _as_slices(parser, bracket.inside)):
        arguments, gaps = groups, gaps.replace(",", "")
    elif has(bracket.inside, (r"\dots",)) and len(parts) > 1:
        arguments, gaps = (opaque(bracket.inside),), ""
    else:
        arguments = tuple(_argument(parser, part) for part in parts)
    # In `A(x)^\top` the bracket may be there only for the transpose, so a lone letter in it tells nothing.
    after = parser.items[parser.at + skip + 2].inside if parser.peek(skip + 1) == "^" else ()
    is_turned = has(after, (*TRANSPOSES, "$T")) and (bool(arguments[0].args) or not arguments[0].text.isalnum())
    asked = Node("add", arguments) if is_turned and arguments[0].op in ("sym", "call") else arguments[0]
    if power and [item.text for item in power] != ["2"] and arguments[0].op == "add":
        named = named or bool(parser.is_call(Node("sym", (*head.args, number(0)), head.text + "_up"), asked))
    may_be_a_factor = not named or (
        bool(head.args) and not power and arguments[0].op == "add" and parser.is_call(head, asked) is False
    )
    if (
        may_be_a_factor
        and len(parts) == 1
        and not _is_applied(parser, head, asked, bool(power) or asked is not arguments[0])
    ):
        return head
    parser.at += skip + 1
    if power and [item.text for item in power] != ["2"]:  # an inverse, an iterate or a label
        return _call(Node("sym", (*head.args, _index(parser, power)), head.text + "_up"), arguments, gaps)
    call = _call(head, arguments, gaps).at(head.span and head.span._replace(end=max(bracket.span.end, head.span.end)))
    return Node("pow", (call, number(2))) if power else call


def _as_slices(parser: Parser, items: Sequence[Item]) -> tuple[Node, ...]:
    """The arguments of `I(W; X_1, \\dots, X_n)`, with `X_{1:n}` for the list."""
    found: list[Node] = []
    for group in split(items, (";", r"\mid")) if has(items, (r"\dots",)) else ():
        parts = split(group, (",",))
        members = [_argument(parser, part) for part in parts if not has(part, (r"\dots",))]
        if len(parts) > 1:
            listed = member_of(members) if len(members) == len(parts) - 1 and has(parts[-2], (r"\dots",)) else None
            if listed is None or listed[1].op != "sym" or listed[1].args != listed[:1]:
                return ()
            members = [listed[1]._replace(args=(Node("form", listed[2:], SLICE),))]
        if not members:
            return ()
        found += members
    return tuple(found)


def _is_another_order(head: Node, bracket: Item) -> bool:
    """`O_p(1)`, `o_n(1)` and `\\omega(1)`, each of which stands for a quantity of its own too."""
    is_a_rate = has(bracket.inside[:1], ("1", r"\sqrt", r"\frac", "@log", "@ln")) or has(bracket.inside, ("^",))
    stem, is_marked = stem_of(head.text), bool(head.args) or head.text not in _ORDERS
    if stem == "omega":
        return is_a_rate and not head.args
    return is_marked and (stem == "O" or (stem in ("o", "Omega", "Theta") and is_a_rate))


def _argument(parser: Parser, items: Sequence[Item]) -> Node:
    if has(items, CHECKED) and (said := event(parser, items)).op != "opaque":
        return said
    return parser.read(items) if items else opaque(items)


def _call(head: Node, arguments: Sequence[Node], gaps: str) -> Node:
    if not gaps and (stem_of(head.text).lower() == "var" or head == symbol("V_bb")):
        gaps = "variance"
    return Node("call", (head, *arguments), gaps if gaps.strip(",") else "")


def _is_applied(parser: Parser, head: Node, argument: Node, is_unlikely: bool) -> bool:
    is_call = argument != head and parser.is_call(head, argument)
    if is_call is None and not is_unlikely:
        typed = " ".join(head.span.text.split()) if head.span else label_of(head)
        parser.doubts.append(
            "a name before a bracket was read as a function; say which it is with "
            f"`% stabproof: function {typed}` or `% stabproof: real {typed}`"
        )
        return True
    return bool(is_call)


def _separator(item: Item) -> str:
    if item.text != r"\mid":
        return item.text
    return "‖" if re.search(r"\\\||\|\||Vert|parallel", f"{item.token.text} {item.span.text}") else "|"


def _is_word(texts: list[str]) -> bool:
    return len(texts) == 1 and (texts[0][0] == "@" or texts[0].endswith(("_rm", "_cal")) or texts[0] == r"\text")


def _is_upper_label(name: str, texts: list[str]) -> bool:
    """As in `x^{\\mathrm{new}}`, `\\beta^{OLS}` and `\\hat\\beta^L`."""
    capitals = bool(re.fullmatch(r"(\$[A-Z])+", "".join(texts)))
    return _is_word(texts) or (capitals and (len(texts) > 2 or ("_hat" in name and texts != ["$T"])))


def is_label(texts: list[str]) -> bool:
    """Whether a subscript is a part of the name, as in `x_{\\min}`, and not an index."""
    letters = len(texts) > 2 and all(text[0] == "$" and len(text) == 2 for text in texts)
    marks = len(texts) == 1 and texts[0] in ("*", "+", "-", r"\infty", r"\perp")
    return marks or _is_word(texts) or (letters and not set(texts) <= {"$i", "$j", "$k", "$l", "$t"})
