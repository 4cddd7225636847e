"""The maths parser: recursive descent over items whose brackets are matched. It consumes every item, or says why not.

Where notation is ambiguous (`1/2n`, `\\log 2x`, `E[X]^2`) it takes the usual reading and records a doubt.
A step that was read with a doubt is never refuted. What has no arithmetic meaning, such as a set, is opaque.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from stabproof.documents.formulas import calculus, letters, operators, sets, tables
from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.conditions import event
from stabproof.documents.formulas.ellipsis import with_sum
from stabproof.documents.formulas.items import Item, Unreadable, extent, spelling
from stabproof.documents.formulas.nodes import (
    APART,
    CROSS,
    HOLE,
    SUBSCRIPTED,
    TRUTH,
    Node,
    number,
    opaque,
    product,
    relation,
    spanning,
    stem_of,
    symbol,
)
from stabproof.documents.formulas.spellings import CHECKED, FUNCTIONS, RELATIONS
from stabproof.documents.tex.tokens import MAX_DEPTH, text_of
from stabproof.errors import InputError

MAX_DIGITS = 10_000
# Says whether a symbol before a bracket is applied to it; None if the document doesn't tell.
IsCall = Callable[[Node, Node], bool | None]
_NO_ARITHMETIC = RELATIONS | {*r", ; : \mid \dots \text \forall \exists \neg \mod \pmod \Cdot \bullet".split()}
# Products whose meaning may be unknown, but whose value depends only on the values of their factors.
_OTHER_PRODUCTS = {r"\circ": "∘", r"\otimes": "⊗", r"\oplus": "⊕", r"\odot": "⊙", "*": "∗", r"\bmod": "mod"}
_FUNCTION_LETTERS = frozenset("f g h F G ell phi varphi psi V Q p q u v".split())
_POINTS = tuple("$" + letter for letter in "x y z w s t theta omega X".split())
_STANDARD = {name: name for name in "exp log sin cos tan sinh cosh tanh erf erfc".split()} | {
    "ln": "log",
    "lg": "lg",
    "arctan": "atan",
    "atan": "atan",
    **dict.fromkeys(("artanh", "arctanh", "atanh"), "atanh"),
}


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
        return self.within(items).whole()

    def read_set(self, items: Sequence[Item]) -> Node:
        return sets.set_of(self.within(()), items)

    def within(self, items: Sequence[Item]) -> Parser:
        """A parser of other items."""
        return Parser(items, self.is_call, self.doubts, self.depth + 1)

    def whole(self) -> Node:
        if not self.items:
            raise Unreadable("a side or an argument is empty")
        for item in self.items:
            if item.text == r"\error":
                raise Unreadable(text_of(item.raw))
        if sets.is_a_set(self.items):
            return sets.set_of(self, self.items)
        if has(self.items, _NO_ARITHMETIC) or [item.text for item in self.items] in ([r"\cdot"], ["*"]):
            terms = self._dotted()
        else:
            terms = operators.extend_bodies(self._terms(), self.doubts)
        return terms[0] if len(terms) == 1 else Node("add", tuple(terms), span=extent(self.items))

    def _dotted(self) -> list[Node]:
        before, *others = split(self.items, (r"\dots",))
        if len(others) == 1 and has(before[-1:], ("+",)) and has(others[0][:1], ("+",)):
            if not has([*before, *others[0]], _NO_ARITHMETIC):
                ends = (self.within(part) for part in (before[:-1], others[0]))
                first, last = (end._terms() for end in ends)
                if terms := with_sum(first, last):
                    self.doubts.append("the dots were read as a sum")
                    return terms
                if first and last and not any(map(operators.open_ending, first)):  # they stand for what is left
                    whole = opaque(self.items)
                    return [*first, whole._replace(text=rf"\dots{APART}{whole.text}").at(None), *last]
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
        others: dict[int, str] = {}  # the signs of unknown products, by the factor that follows
        while self.peek() not in ("", "+", "-", r"\wedge", r"\vee"):
            if self.peek() == "/":
                if in_operator and operators.starts_operator(self.peek(1)):
                    break
                if self.peek(2)[:1] == "$" and all(
                    has(self.items[at : at + 1], calculus.DIFFERENTIALS) for at in (self.at - 2, self.at + 1)
                ):
                    raise Unreadable("derivatives written as quotients are not read")
                self.take()
                self._deepen()
                factors, others = [spanning("div", (_product(factors, others), self._denominator()))], {}
            elif self.peek() in _OTHER_PRODUCTS:
                sign = _OTHER_PRODUCTS[self.take().text]
                if not (sign == "∗" and factors[-1].op == "num"):
                    others[len(factors)] = sign
                factors.append(self.factor())
            elif self.peek() == r"\cdot" and self.peek(1) == "-":
                self.at += 2
                factors.append(self.since(self.at - 1, Node("neg", (self.factor(),))))
            else:
                crossed |= self.items[self.at].token.text == r"\times"
                self.at += self.peek() == r"\cdot"
                factors.append(self.factor())
        if crossed and len(factors) > 1 and not others:
            return spanning("mul", factors, CROSS)
        return _product(factors if others else operators.extend_draws(factors, self.doubts), others)

    def typed_since(self, start: int) -> str:
        span = extent(self.items[start : self.at])
        return " ".join(span.text.split()) if span else ""

    def _denominator(self) -> Node:
        start, factors = self.at, [self.factor()]
        while self.peek()[:1] == "$" or self.peek() == r"\sqrt":
            factors.append(self.factor())
        if len(factors) > 1:
            self.doubts.append(f"all of `{self.typed_since(start)}` was read as the denominator")
        elif self.peek() not in ("", "+", "-", "/", r"\cdot"):
            self.doubts.append(f"only `{self.typed_since(start)}` was read as the denominator")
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
            elif mark == "^" and len(texts) == 1 and texts[0] in letters.TRANSPOSES:
                node = Node("transpose", (node,))
            elif mark == "^" and len(texts) == 2 and texts[0] == "-" and texts[1] in letters.TRANSPOSES:
                node = Node("transpose", (Node("pow", (node, Node("neg", (number(1),)))),))
            elif mark == "^" and texts in (["*"], [r"\dagger"], [r"\perp"]) and node.op != "call":
                node = Node("form", (node,), f"{HOLE}^{{{spelling(script)}}}")
            elif mark == "^" and letters.is_exponent(script):
                node = Node("pow", (node, self.read(script)))
            elif mark == "_" and script and not has(script, _NO_ARITHMETIC - {","}) and not letters.is_label(texts):
                node = Node("entry", (node, *letters.indices_of(self, script)))
            else:  # such as a derivative of what stands before it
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
        if (self.peek(), self.peek(1)) == ("1", r"\{") and has(self.items[self.at + 1].inside, RELATIONS):
            self.take()
            return Node("indicator", (event(self, self.take().inside),))
        if (self.peek(), self.peek(1)) == ("1", "_") and _names_an_event(self.items[self.at + 2].inside):
            if self.peek(3) not in ("(", "^"):
                self.at += 2
                return Node("indicator", (event(self, self.take().inside),))
        if self.peek().isdigit() or (self.peek() == "." and self.peek(1).isdigit()):
            return self._numeral()
        for read in (calculus.operator, operators.operator):
            if (found := read(self)) is not None:
                return found
        item = self.take()
        text = item.text
        if text[0] == "@" and text[1:] in _STANDARD:
            return self._standard(_STANDARD[text[1:]])
        if text[0] in "$@":
            return letters.letter(self, text[1:])
        if text == r"\nabla":
            return letters.gradient(self)
        if text == r"\#":
            return Node("abs", (sets.set_of(self, [self.take()]) if self.peek() == r"\{" else self.factor(),))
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
            return tables.by_cases(self, item)
        if text == r"\matrix":
            return tables.matrix(self, item)
        if text == r"\accent":
            return opaque([item])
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
            if len(parts) != 2:
                return opaque([item, *below])
            if below:
                return Node("form", (*map(self.read, parts), opaque(below)), SUBSCRIPTED)
            return Node("inner", tuple(map(self.read, parts)))
        if item.text in ("(", "[") and (listed := tables.listed(self, item)):
            return listed
        if item.text == r"\{" and has(item.inside, (",", ":", r"\mid")):
            return sets.set_of(self, [item])
        if item.text == r"\{" and has(item.inside, CHECKED) and (said := event(self, item.inside)).op != "opaque":
            return said
        inside = self.read(item.inside) if item.inside else opaque([item])
        if inside.op == "opaque" and has(item.inside, _NO_ARITHMETIC - {r"\dots"}) and item.text not in ("|", r"\|"):
            return opaque([item])
        if item.text == r"\|" or (item.text == "|" and self.peek() == "_"):
            return self._norm(item, inside)
        if item.text in ("|", r"\lfloor", r"\lceil"):
            return Node("abs", (inside,)) if item.text == "|" else Node("fn", (inside,), item.text[2:])
        if self.peek() == "(" and (applied := self._applied(item, inside)):
            return applied
        # A sum of one term keeps an operator's body from reaching past the bracket.
        return Node("add", (inside,)) if operators.open_ending(inside) else inside

    def _applied(self, bracket: Item, inside: Node) -> Node | None:
        """`(f - g)(x)` is `f(x) - g(x)`, and `(P V)(s, a)` some function of s and a."""
        following = self.items[self.at]
        parts = split(following.inside, (",",))
        terms = [term.args[0] if term.op == "neg" else term for term in inside.args]
        is_named = inside.op in ("add", "mul", "form") and all(term.op == "sym" for term in terms)
        if len(parts) == 1:
            is_a_point = has(following.inside, _POINTS) and len(following.inside) in (1, 3)
            is_a_point = is_a_point and [item.text for item in following.inside[1:2]] in ([], ["_"])
            last = terms if inside.op == "add" else terms[-1:]
            if not (is_named and is_a_point and all(stem_of(term.text) in _FUNCTION_LETTERS for term in last)):
                return None
        self.take()
        if not all(parts) or has(following.inside, _NO_ARITHMETIC - {","}) or len(parts) > 9:
            return opaque([bracket, following])
        arguments = tuple(map(self.read, parts))
        if not is_named or inside.op != "add":
            return Node("form", (opaque([bracket]), *arguments), f"{HOLE}({', '.join(HOLE * len(parts))})")
        calls = (Node("call", (term, *arguments)) for term in terms)
        signed = (
            Node("neg", (call,)) if term.op == "neg" else call for term, call in zip(inside.args, calls, strict=True)
        )
        return Node("add", tuple(signed))

    def _norm(self, item: Item, inside: Node) -> Node:
        below, above = self.scripts()
        texts = [part.text for part in below]
        kinds: tuple[Node, ...] = ()
        if below and not letters.is_label(texts) and "".join(texts) != "$o$p":
            try:
                kinds = (self.read(below),)
            except Unreadable:
                kinds = (opaque(below),)
        node = Node("norm", (inside, *kinds), spelling(below), item.span)
        if [part.text for part in above] == ["*"]:
            return node._replace(text=node.text + "*")
        return Node("pow", (node, self.read(above))) if above else node

    def _standard(self, name: str) -> Node:
        base, power = self.scripts()
        bracketed = self.peek() in ("(", "[", r"\{", "{")
        argument = self.read(self.take().inside) if bracketed else self.tight(name)
        if bracketed and self.peek() == "^":
            self.doubts.append(f"the power after `{name}(…)` was read as a power of its value")
        node = Node("fn", (argument,), name)
        if name == "lg" and not base:
            self.doubts.append("lg was read as the logarithm to base 2")
            node = Node("div", (Node("fn", (argument,), "log"), Node("fn", (number(2),), "log")))
        elif name == "log" and [item.text for item in base] == ["+"]:
            node = Node("fn", (node, number(0)), "max")
        elif base:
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
            self.doubts.append(f"`{self.typed_since(start)}` was read as the argument of {name}")
        return product(factors)


def _names_an_event(script: Sequence[Item]) -> bool:
    """As the subscript of `1_A` and of `1_{\\{x > 0\\}}` does. That of `1_n` is a size."""
    inside = script[0].inside if len(script) == 1 and script[0].closer else script
    return has(inside, RELATIONS) or has(inside[:1], ("$A", "$B", "$E", "$E_cal"))


def _product(factors: Sequence[Node], others: dict[int, str]) -> Node:
    if not others:
        return product(factors)
    return spanning("form", factors, " ".join(f"{others.get(at, '')} {HOLE}".strip() for at in range(len(factors))))


def _root(radicand: Node, degree: Node) -> Node:
    """An odd root has a value at a negative number too, which a power has not."""
    exponent = Node("div", (number(1), degree))
    power = Node("pow", (radicand, exponent))
    if degree.op != "num" or not degree.text.endswith(tuple("13579")) or "." in degree.text:
        return power
    mirrored = Node("neg", (Node("pow", (Node("neg", (radicand,)), exponent)),))
    return Node("cases", (relation(radicand, ">=", number(0)), power, TRUTH, mirrored))
