"""The maths parser: recursive descent over items whose brackets are matched. It consumes every item, or says why not.

Where notation is ambiguous (`1/2n`, `\\log 2x`, `E[X]^2`) it takes the usual reading and records a doubt.
A step that was read with a doubt is never refuted. What has no arithmetic meaning, such as a set, is opaque.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from stabproof.documents.formulas import operators
from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.ellipsis import with_sum
from stabproof.documents.formulas.items import FUNCTIONS, RELATIONS, Item, Unreadable, extent, spelling
from stabproof.documents.formulas.nodes import (
    CROSS,
    TRUTH,
    Node,
    family_of,
    is_letter,
    number,
    opaque,
    product,
    relation,
    spanning,
    stem_of,
    symbol,
)
from stabproof.documents.tex.tokens import MAX_DEPTH, text_of
from stabproof.errors import InputError

MAX_DIGITS = 10_000
# Says whether a symbol before a bracket is applied to it; None if the document doesn't tell.
IsCall = Callable[[Node, Node], bool | None]
_NO_ARITHMETIC = RELATIONS | {
    *r", ; : \mid \dots \cup \cap \setminus \circ \otimes \oplus \odot \emptyset \bigcup \bigcap \text \forall".split(),
    *r"\exists \neg * \bmod \mod \pmod \# \partial \Cdot \bullet".split(),
}
_STANDARD = {name: name for name in "exp log sin cos tan sinh cosh tanh erf erfc".split()} | {
    "ln": "log",
    "arctan": "atan",
    "atan": "atan",
    **dict.fromkeys(("artanh", "arctanh", "atanh"), "atanh"),
}
_MARKS = {"*": "_star", "+": "^+", "-": "^-", r"\dagger": "^dagger", r"\perp": "^perp", r"\circ": "^o", "0": "^0"}
_RANKED = {"(": "_sub", "[": "_sqb"}  # an order statistic is not the member of that number
_D = ("$d", "$d_rm")
_TRANSPOSES = (r"\top", "$T_rm", "$t_rm", "$T_bold")
_BARE_OPERATORS = FUNCTIONS | {"tr", "Tr", "trace", "sgn", "sign", "Var", "var", "diag", "rank"}
_DRAWN = ("$X", "$Y", "$Z", "$xi")
_ORDERS = frozenset(("O", "O_cal", "O_tilde", "O_cal_tilde", "O_rm", "o", "Omega", "Theta", "Omega_tilde", "poly"))


class Parser:
    def __init__(self, items: Sequence[Item], is_call: IsCall, doubts: list[str], depth: int = 0) -> None:
        self.items, self.at = list(items), 0
        self.is_call, self.doubts, self.depth = is_call, doubts, depth
        self._deepen(0)

    def _deepen(self, by: int = 1) -> None:
        self.depth += by
        if self.depth > MAX_DEPTH and self.items:
            raise InputError(f"this formula is nested deeper than the limit of {MAX_DEPTH}", self.items[0].token.place)

    def peek(self, ahead: int = 0) -> str:
        return self.items[self.at + ahead].text if self.at + ahead < len(self.items) else ""

    def take(self) -> Item:
        if self.at >= len(self.items):
            raise Unreadable("an operand is missing at its end")
        self.at += 1
        return self.items[self.at - 1]

    def since(self, start: int, node: Node) -> Node:
        """The node, with the span of the items that were taken from `start` on."""
        return node.at(extent(self.items[start : self.at]))

    def read(self, items: Sequence[Item]) -> Node:
        """Other items, as a whole expression."""
        return Parser(items, self.is_call, self.doubts, self.depth + 1).whole()

    def whole(self) -> Node:
        if not self.items:
            raise Unreadable("a side or an argument is empty")
        for item in self.items:
            if item.text == r"\error":
                raise Unreadable(text_of(item.raw))
        if has(self.items, _NO_ARITHMETIC) or [item.text for item in self.items] == [r"\cdot"]:
            terms = self._dotted()
        else:
            terms = operators.extend_bodies(self._terms(), self.doubts)
        return terms[0] if len(terms) == 1 else Node("add", tuple(terms), span=extent(self.items))

    def _dotted(self) -> list[Node]:
        before, *others = split(self.items, (r"\dots",))
        if len(others) == 1 and has(before[-1:], ("+",)) and has(others[0][:1], ("+",)):
            if not has([*before, *others[0]], _NO_ARITHMETIC):
                ends = (Parser(part, self.is_call, self.doubts, self.depth + 1) for part in (before[:-1], others[0]))
                if terms := with_sum(*(end._terms() for end in ends)):
                    self.doubts.append("the dots were read as a sum")
                    return terms
        return [opaque(self.items)]

    def _terms(self) -> list[Node]:
        terms: list[Node] = []
        while self.peek():
            if terms and self.peek() not in ("+", "-"):
                raise Unreadable(f"`{self.peek()}` is not understood here")
            terms.append(self.signed())
        return terms

    def signed(self) -> Node:
        negative, start = False, self.at
        while self.peek() in ("+", "-"):
            negative ^= self.take().text == "-"
        sign = extent(self.items[start : self.at])
        term = self.term()
        while self.peek() in (r"\wedge", r"\vee"):
            self.doubts.append("∧ and ∨ were read as the minimum and the maximum of the terms beside them")
            self._deepen()
            name = "min" if self.take().text == r"\wedge" else "max"
            term = spanning("fn", (term, self.term()), name)
        node = self.since(start, Node("neg", (term,))) if negative else term
        return node.at(node.span, sign) if sign else node

    def term(self, in_operator: bool = False) -> Node:
        """A product. The body of an operator ends before a division by another one."""
        factors, crossed = [self.factor()], False
        while self.peek() not in ("", "+", "-", r"\wedge", r"\vee"):
            if self.peek() == "/":
                if in_operator and operators.starts_operator(self.peek(1)):
                    break
                if self.peek(1) in _D and self.peek(2)[:1] == "$" and has(self.items[self.at - 2 : self.at - 1], _D):
                    raise Unreadable("derivatives written as quotients are not read")
                self.take()
                self._deepen()
                factors = [spanning("div", (product(factors), self._denominator()))]
            elif self.peek() == r"\cdot" and self.peek(1) == "-":
                self.at += 2
                factors.append(self.since(self.at - 1, Node("neg", (self.factor(),))))
            else:
                crossed |= self.items[self.at].token.text == r"\times"
                self.at += self.peek() == r"\cdot"
                factors.append(self.factor())
        return spanning("mul", factors, CROSS) if crossed and len(factors) > 1 else product(factors)

    def _denominator(self) -> Node:
        start, factors = self.at, [self.factor()]
        while self.peek()[:1] == "$" or self.peek() == r"\sqrt":
            factors.append(self.factor())
        if len(factors) > 1:
            self.doubts.append(f"all of `{spelling(self.items[start : self.at])}` was read as the denominator")
        elif self.peek() not in ("", "+", "-", "/", r"\cdot"):
            self.doubts.append(f"only `{spelling(self.items[start : self.at])}` was read as the denominator")
        return product(factors)

    def factor(self) -> Node:
        self._deepen()
        depth, start = self.depth, self.at
        node = self._primary()
        # A lone numeral or letter leaves its brackets out.
        if node.args or not (node.span and self.items[start].closer):
            node = self.since(start, node)
        node = self.powers(node, start)
        self.depth = depth - 1
        return node

    def powers(self, node: Node, start: int) -> Node:
        while self.peek() in ("^", "_", "!", "'"):
            self._deepen()
            mark = self.take().text
            script = self.take().inside if mark in "^_" else ()
            texts = [item.text for item in script]
            if mark == "!":
                if self.peek() == "!":
                    raise Unreadable("double factorials are not read")
                node = Node("fn", (node,), "factorial")
            elif texts in (["+"], ["-"]):
                node = Node("fn", (node if texts == ["+"] else Node("neg", (node,)), number(0)), "max")
            elif mark == "^" and texts and texts[0] in _TRANSPOSES and len(texts) == 1:
                node = Node("transpose", (node,))
            elif mark == "^" and not (len(texts) == 1 and texts[0] in _MARKS and texts != ["0"]):
                node = Node("pow", (node, self.read(script)))
            else:  # an entry, a derivative or an adjoint of what stands before it
                node = opaque(self.items[start : self.at])
            node = self.since(start, node)
        return node

    def scripts(self) -> tuple[Sequence[Item], Sequence[Item]]:
        """The subscript and the superscript that come next, in either order."""
        found: dict[str, Sequence[Item]] = {}
        while self.peek() in ("_", "^") and self.peek() not in found:
            mark = self.take().text
            found[mark] = self.take().inside
        return found.get("_", ()), found.get("^", ())

    def _primary(self) -> Node:
        if self.peek().isdigit() or (self.peek() == "." and self.peek(1).isdigit()):
            return self._numeral()
        if (found := operators.operator(self)) is not None:
            return found
        item = self.take()
        text = item.text
        if text[0] == "@" and text[1:] in _STANDARD:
            return self._standard(_STANDARD[text[1:]])
        if text[0] in "$@":
            start = self.at - 1
            return self._applied(self._symbol(text[1:]), start)
        if text == r"\nabla":
            return self._gradient()
        if text in (r"\frac", r"\binom"):
            top, bottom = self.read(self.take().inside), self.read(self.take().inside)
            return Node("div", (top, bottom)) if text == r"\frac" else Node("fn", (top, bottom), "binomial")
        if text == r"\sqrt":
            degree, radicand = self.take().inside, self.read(self.take().inside)
            return _root(radicand, self.read(degree)) if degree else Node("fn", (radicand,), "sqrt")
        if text == r"\surd":
            return Node("fn", (self.tight("√"),), "sqrt")
        if text == r"\infty":
            return Node("const", (), "oo")
        if text == r"\cases":
            return operators.by_cases(self, item)
        if text in (r"\matrix", r"\accent"):
            return opaque([item])._replace(text=text * (text == r"\matrix") + spelling([item]))
        if item.closer:
            return self._bracket(item)
        if text == r"\pm":
            raise Unreadable("`\\pm` stands for two relations")
        if text[0] == "\\" and text[1:].isalpha() and text != r"\cdot":
            raise Unreadable(f"`{text}` is not known; if it is a macro, give its file with --macros")
        raise Unreadable(f"`{text}` is not understood here")

    def _numeral(self) -> Node:
        first, digits = self.items[self.at], []
        while self.peek().isdigit() or (self.peek() == "." and self.peek(1).isdigit()):
            digits.append(self.take().text)
        if len(digits) > MAX_DIGITS:
            raise InputError(f"this numeral is longer than the limit of {MAX_DIGITS:,} digits", first.token.place)
        if digits.count(".") > 1 or not "".join(digits).isascii():
            raise Unreadable(f"`{''.join(digits)}` is not a number")
        if self.peek() == r"\frac" and all(
            part.text.isdigit() for group in self.items[self.at + 1 : self.at + 3] for part in group.inside
        ):
            raise Unreadable(
                "a numeral before a fraction may be a mixed number; put `\\cdot` between them if it is not"
            )
        return Node("num", (), "".join(digits))

    def _bracket(self, item: Item) -> Node:
        if item.text == r"\langle":
            below = self.scripts()[0] if self.peek() == "_" and self.peek(2) != "^" else ()
            parts = split(item.inside, (",", r"\mid"))
            if len(parts) != 2 or below:
                return opaque([item, *below])
            return Node("inner", tuple(map(self.read, parts)))
        inside = self.read(item.inside) if item.inside else opaque([item])
        if inside.op == "opaque" and has(item.inside, _NO_ARITHMETIC - {r"\dots"}) and item.text not in ("|", r"\|"):
            return opaque([item])
        if item.text == r"\|" or (item.text == "|" and self.peek() == "_"):
            below, above = self.scripts()
            node = Node("norm", (inside, *opaque(below).args), spelling(below), item.span)
            if [part.text for part in above] == ["*"]:
                return node._replace(text=node.text + "*")
            return Node("pow", (node, self.read(above))) if above else node
        if item.text in ("|", r"\lfloor", r"\lceil"):
            return Node("abs", (inside,)) if item.text == "|" else Node("fn", (inside,), item.text[2:])
        if self.peek() == "(" and len(split(self.items[self.at].inside, (",",))) > 1:
            return opaque([item, self.take()])
        # A sum of one term keeps an operator's body from reaching past the bracket.
        return Node("add", (inside,)) if operators.open_ending(inside) else inside

    def _standard(self, name: str) -> Node:
        base, power = self.scripts()
        bracketed = self.peek() in ("(", "[", r"\{", "{")
        argument = self.read(self.take().inside) if bracketed else self.tight(name)
        if bracketed and self.peek() == "^":
            self.doubts.append(f"the power after `{name}(…)` was read as a power of its value")
        node = Node("fn", (argument,), name)
        if base:
            if name != "log":
                raise Unreadable(f"`{name}` has a subscript")
            node = Node("div", (node, Node("fn", (self.read(base),), "log")))
        if power and not power[0].text.isdigit() and power[0].text[0] != "$":
            return Node("call", (symbol(f"{name}^{spelling(power)}"), argument))
        return Node("pow", (node, self.read(power))) if power else node

    def tight(self, name: str) -> Node:
        """The argument of a function that has no brackets: the numerals and symbols that come next."""
        start, factors = self.at, [self.factor()]
        while (
            self.peek()[:1] == "$" and not operators.starts_operator(self.peek()) and self.items[start].text[0] != "\\"
        ):
            factors.append(self.factor())
        if factors == [number(1)] and self.peek() == "/":
            self.take()
            return Node("div", (number(1), self._denominator()))
        if len(factors) > 1 or self.peek() not in ("", "+", "-", r"\cdot", *("@" + other for other in FUNCTIONS)):
            self.doubts.append(f"`{spelling(self.items[start : self.at])}` was read as the argument of {name}")
        return product(factors)

    def _symbol(self, name: str) -> Node:
        """The name with its primes, labels and indices. A power is left for later."""
        indices: list[Node] = []
        primes, start = "", self.at - 1
        while self.peek() in ("'", "_", "^"):
            script = self.items[self.at + 1].inside if self.peek() != "'" else ()
            texts = [item.text for item in script]
            if self.peek() == "'" or (self.peek() == "^" and set(texts) == {"'"}):
                primes += "'" * max(len(texts), 1)
            elif self.peek() == "_":
                if _is_label(texts):
                    name += "_" + spelling(script).replace(" ", "")
                elif len(texts) == 1 and texts[0] in _RANKED:
                    name += _RANKED[texts[0]]
                    indices += self._indices(script[0].inside)
                else:
                    indices += self._indices(script)
            elif len(texts) == 1 and texts[0] in _MARKS:
                name += _MARKS[texts[0]]
            elif texts == ["("]:
                name += "_sup"
                indices += self._indices(script[0].inside)
            elif texts and texts[0] not in _TRANSPOSES and (has(script, (",",)) or _is_upper_label(name, texts)):
                name += "^" + spelling(script).replace(" ", "")
                indices += opaque(script).args if has(script, (",",)) else ()
            elif self.peek(2) == "_":  # in `x^2_i` the subscript still belongs to x
                at, items = self.at, self.items
                items[at : at + 4] = [*items[at + 2 : at + 4], *items[at : at + 2]]
                continue
            else:
                break
            self.at += 1 if self.peek() == "'" else 2
        return self.since(start, Node("sym", tuple(indices), name + primes))

    def _indices(self, script: Sequence[Item]) -> list[Node]:
        if len(script) in (2, 3) and all(item.text[0] == "$" for item in script):
            return [symbol(item.text[1:]).at(item.span) for item in script]
        if re.fullmatch(r"\$\w+ \d|[01] \$\w+", " ".join(item.text for item in script)):  # `A_{i2}` and `A_{1j}`
            return [self.read([item]) for item in script]
        try:
            parts = [self.read(part) for part in split(script, (",",))]
        except Unreadable:
            return [opaque(script)]
        return parts

    def _applied(self, head: Node, start: int) -> Node:
        power = self.items[self.at + 1].inside if self.peek() == "^" and self.peek(2) == "(" else None
        if power and power[0].text in _TRANSPOSES:  # `g^T(x)` or `u^T(v + w)`
            inside = self.read(self.items[self.at + 2].inside)
            if family_of(head) == family_of(inside) or not self.is_call(head, Node("add", (inside,))):
                return head
            self.at += 3
            return Node("transpose", (Node("call", (head, inside)),))
        skip = 2 if power else 0
        named = not is_letter(head.text)
        if self.peek(skip) not in ("(", "[") and not (named and self.peek(skip) in (r"\{", "{")):
            averages = head.text == "P_bb" or (head.text == "E" and self.peek() in _DRAWN)
            if (averages or head.text in _BARE_OPERATORS) and self.peek():
                if self.peek() not in ("+", "-", "/", r"\cdot", "^"):
                    return Node("call", (head, self.term(in_operator=True)))
            return head
        bracket = self.items[self.at + skip]
        if (
            not head.args
            and head.text in _ORDERS
            and (stem_of(head.text) in ("O", "poly") or self.is_call(head, head) is not False)
        ):
            self.at += skip + 1
            token = bracket.token
            whole = opaque(self.items[start : self.at])
            # Each O(…) stands for a quantity of its own.
            return Node("order", whole.args, f"{whole.text} on line {token.place.line}, column {token.place.column}")
        parts = split(bracket.inside, (",", ";", r"\mid"))
        arguments = tuple(self.read(part) if part else opaque(part) for part in parts)
        if has(bracket.inside, (r"\dots",)) and len(parts) > 1:
            arguments = (opaque(bracket.inside),)
        elif not named and len(parts) == 1:
            is_call = arguments[0] != head and self.is_call(head, arguments[0])
            if is_call is False or (power and not is_call):
                return head
            if is_call is None:
                self.doubts.append(
                    f"`{head.text}` before a bracket was read as a function; say which it is with "
                    f"`% stabproof: function {head.text}` or `% stabproof: real {head.text}`"
                )
        self.at += skip + 1
        if has(bracket.inside, (r"\mid",)):
            head = head._replace(text=f"{head.text}|{''.join(i.text[-1] for i in bracket.inside if i.text in _PARTS)}")
        if power and [item.text for item in power] != ["2"]:  # an inverse, an iterate or a label
            return Node("call", (Node("sym", (*head.args, self.read(power)), head.text + "^"), *arguments))
        gaps = "".join(_separator(item) for item in bracket.inside if item.text in _PARTS)
        call = self.since(start, Node("call", (head, *arguments), gaps if gaps.strip(",") else ""))
        if stem_of(head.text).lower() == "var" or head == symbol("V_bb"):
            call = call._replace(text="variance")
        return Node("pow", (call, number(2))) if power else call

    def _gradient(self) -> Node:
        start = self.at - 1
        below, above = self.scripts()
        if self.peek()[:1] not in ("$", "@") or [item.text for item in above] not in ([], ["2"]):
            if self.peek():
                self.term(in_operator=True)
            return opaque(self.items[start : self.at])
        function = self._symbol(self.take().text[1:])
        name = ("hessian_" if above else "grad_") + (f"[{spelling(below)}]" if below else "") + function.text
        return self._applied(self.since(start, Node("sym", function.args, name)), start)


_PARTS = (",", ";", r"\mid")


def _separator(item: Item) -> str:
    if item.text != r"\mid":
        return item.text
    return "‖" if re.search(r"\\\||\|\||Vert|parallel", f"{item.token.text} {item.span.text}") else "|"


def _root(radicand: Node, degree: Node) -> Node:
    """An odd root has a value at a negative number too, which a power has not."""
    exponent = Node("div", (number(1), degree))
    power = Node("pow", (radicand, exponent))
    if degree.op != "num" or not degree.text.endswith(tuple("13579")) or "." in degree.text:
        return power
    mirrored = Node("neg", (Node("pow", (Node("neg", (radicand,)), exponent)),))
    return Node("cases", (relation(radicand, ">=", number(0)), power, TRUTH, mirrored))


def _is_word(texts: list[str]) -> bool:
    return len(texts) == 1 and (texts[0][0] == "@" or texts[0].endswith(("_rm", "_cal")) or texts[0] == r"\text")


def _is_upper_label(name: str, texts: list[str]) -> bool:
    """As in `x^{\\mathrm{new}}`, `\\beta^{OLS}` and `\\hat\\beta^L`."""
    capitals = bool(re.fullmatch(r"(\$[A-Z])+", "".join(texts)))
    return _is_word(texts) or (capitals and (len(texts) > 2 or ("_hat" in name and texts != ["$T"])))


def _is_label(texts: list[str]) -> bool:
    """Whether a subscript is a part of the name, as in `x_{\\min}`, and not an index."""
    letters = len(texts) > 2 and all(text[0] == "$" and len(text) == 2 for text in texts)
    marks = len(texts) == 1 and texts[0] in ("*", "+", "-", r"\infty", r"\perp")
    return marks or _is_word(texts) or (letters and not set(texts) <= {"$i", "$j", "$k", "$l", "$t"})
