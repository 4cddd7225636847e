"""The grammar of expressions, by recursive descent. From the loosest binding to the tightest:

    forall, exists, fun, if   iff   implies   or   and   not   relations, in   + -   * / and `2x`   ^   f(x) x² n!

A product needs no sign (`33R²`), except where a reader could take its extent in two ways (`1/2n`, `√8T`, `e^2x`).
Sums and products are flat, so that a long one is not deep.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import cached_property

from stabproof.errors import InputError
from stabproof.syntax.binders import BinderGrammar
from stabproof.syntax.nodes import Node
from stabproof.syntax.source import Source
from stabproof.syntax.tokens import Token, tokenize

RELATIONS = frozenset(("<=", "<", ">=", ">", "=", "!="))
# Their second argument names the variable that the first one uses.
BINDING_WORDS = frozenset("sum sum_ext summable integral integral_ext integrable integ has_integ sup inf".split())


class Grammar(BinderGrammar):
    breaks: Container[int] = ()  # where a relation starts the next step of a chain, and so ends a formula
    _inside_bars = ""

    def formula(self) -> Node:
        """Any expression, true or false or not."""
        left = self._implication()
        if not self.accept("iff"):
            return left
        right = self._nested(self._implication)
        if self.next.kind == "iff":
            raise self.error("a second `iff` is ambiguous: write `(a iff b) and (b iff c)`, or use brackets", self.next)
        return self.node("iff", left.start, left, right)

    def _implication(self) -> Node:
        left = self._flat("or", self._conjunction)
        if self.accept("implies"):
            return self.node("implies", left.start, left, self._nested(self._implication))
        return left

    def _nested(self, read: Callable[[], Node], bars: str | None = None) -> Node:
        outer = self._inside_bars
        self._inside_bars = outer if bars is None else bars
        self.descend()
        node = read()
        self.depth, self._inside_bars = self.depth - 1, outer
        return node

    def _flat(self, kind: str, read: Callable[[], Node]) -> Node:
        parts = [read()]
        while self.accept(kind):
            parts.append(read())
        return self.node(kind, parts[0].start, *parts) if len(parts) > 1 else parts[0]

    def _conjunction(self) -> Node:
        return self._flat("and", self._relation)

    def _relation(self) -> Node:
        start = self.next.start
        if self.accept("not"):
            return self.node("not", start, self._nested(self._relation))
        sides, relations = [self.sum()], []
        if self.accept("in"):
            return self.node("in", start, sides[0], self.collection())
        while self.next.kind in RELATIONS and self.next.start not in self.breaks:
            self._refuse_glued_factorial()
            relations.append(self.take().kind)
            sides.append(self.sum())
        return self.node("chain", start, *sides, text=" ".join(relations)) if relations else sides[0]

    def _refuse_glued_factorial(self) -> None:
        """`x!=0` is plain enough, but not `4!=24` or `n!=n*(n - 1)!`."""
        before, sign = self.last, self.next
        if self.typed(sign) == "!=" and before.end == sign.start and (before.kind == "number" or self._has_factorial):
            raise self.ambiguous(before.start, sign.end, f"{self.typed(before)}! =", f"{self.typed(before)} !=")

    @cached_property
    def _has_factorial(self) -> bool:
        return any(token.kind == "!" for token in self.tokens)

    def sum(self) -> Node:
        start, terms = self.next.start, list[Node]()
        while not terms or self.next.kind in ("+", "-"):
            sign = self.take() if self.next.kind in ("+", "-") else None
            term = self._product()
            terms.append(self.node("neg", sign.start, term) if sign and sign.kind == "-" else term)
        return self.node("add", start, *terms) if len(terms) > 1 else terms[0]

    def _product(self) -> Node:
        start, depth, factors = self.next.start, self.depth, [self._factor()]
        while True:
            if self.accept("*"):
                factors.append(self._factor())
            elif self.next.kind == "/":
                top = self.node("mul", start, *factors) if len(factors) > 1 else factors[0]
                self.take()
                bottom = self._factor()
                self.descend()
                if self._at_factor():
                    over, under, rest = self.typed(top), self.typed(bottom), self.typed(self._factor())
                    raise self.ambiguous(start, self.last.end, f"{over}/({under}*{rest})", f"({over}/{under})*{rest}")
                factors = [self.node("div", start, top, bottom)]
            elif self._at_factor():
                self._refuse_two_words()
                factors.append(self._factor())
            else:
                self.depth = depth
                return self.node("mul", start, *factors) if len(factors) > 1 else factors[0]

    def _at_factor(self) -> bool:
        """Whether a factor follows with no sign before it."""
        kind = self.next.kind
        return kind in ("name", "(", "√", "⟨") or (kind in ("|", "‖") and kind != self._inside_bars)

    def _refuse_two_words(self) -> None:
        before, after = self.last, self.next
        if "\n" in self.source.text[before.end : after.start]:
            raise self.error("an operator is missing: this line goes on with the formula above it", after)
        if before.kind == after.kind == "name" and before.end < after.start:
            first, second = self.typed(before), self.typed(after)
            raise self.error(f"an operator is missing: write `{first}*{second}` or `{first}({second})`", after)

    def _factor(self) -> Node:
        start = self.next.start
        if self.accept("-"):
            return self.node("neg", start, self._nested(self._factor))
        base = self._root() if self.next.kind == "√" else self._atom()
        if self.accept("!"):
            base = self.node("builtin", start, base, text="factorial")
        if self.next.kind == "superscript":
            base = self.node("pow", start, base, self._superscript(self.take()))
            if self.next.kind == "^":
                raise self.error(f"a second exponent needs brackets: write `({self.typed(base)})^…`", self.next)
        elif self.accept("^"):
            exponent = self._nested(self._factor)
            if self._at_factor():
                low, high, rest = self.typed(base), self.typed(exponent), self.typed(self._factor())
                raise self.ambiguous(start, self.last.end, f"{low}^({high}*{rest})", f"{low}^{high}*{rest}")
            base = self.node("pow", start, base, exponent)
        return base

    def _superscript(self, token: Token) -> Node:
        raised = tokenize(Source(token.text, self.source.origin))
        tokens = [part._replace(start=part.start + token.start, end=part.end + token.start) for part in raised]
        inner = Grammar(self.source, tokens)
        inner.depth = self.depth
        exponent = inner.sum()
        inner.finish()
        return exponent

    def _root(self) -> Node:
        start = self.take().start
        radicand = self._nested(self._root if self.next.kind == "√" else self._atom)
        if radicand.kind == "group":
            return self.node("builtin", start, *radicand.args, text="sqrt")
        inside = self.typed(radicand)
        if self._at_factor() and self.next.kind != "√":
            rest = self.typed(self._factor())
            raise self.ambiguous(start, self.last.end, f"sqrt({inside}*{rest})", f"sqrt({inside})*{rest}")
        if self.next.kind in ("^", "superscript", "!"):
            rest = self.typed(self.take())
            rest += self.typed(self._nested(self._factor)) if self.last.kind == "^" else ""
            raise self.ambiguous(start, self.last.end, f"sqrt({inside}{rest})", f"sqrt({inside}){rest}")
        return self.node("builtin", start, radicand, text="sqrt")

    def _atom(self) -> Node:
        token = self.next
        match token.kind:
            case "number":
                return self.node("number", self.take().start, text=token.text)
            case "fraction":
                parts = [self.node("number", token.start, text=part) for part in self.take().text.split("/")]
                return self.node("div", token.start, *parts)
            case "name":
                return self._application()
            case "(":
                parts = self._bracketed(")", lambda count: count == 1)
                return self._entries(self.node("pair" if len(parts) > 1 else "group", token.start, *parts))
            case "⟨":
                return self.node("builtin", token.start, *self._bracketed("⟩", lambda count: count == 2), text="inner")
            case "[":
                return self._entries(self.node("list", token.start, *self._bracketed("]", lambda count: True)))
            case "{":
                return self._set()
            case "|" | "‖":
                return self._bars()
            case "forall" | "exists" | "fun":
                self.take()
                binders = self.binders()
                self.expect(":", "`:` and the body")
                self.depth += len(binders) - 1
                body = self._nested(self.formula)
                self.depth -= len(binders) - 1
                return self.node(token.kind, token.start, *binders, body)
            case "if":
                parts = []
                for word in ("if", "then", "else"):
                    self.expect(word)
                    parts.append(self._nested(self.sum if word == "else" else self.formula))
                return self.node("if", token.start, *parts)
        raise self.unexpected("an expression")

    def _entries(self, array: Node) -> Node:
        if self.next.kind != "[":
            return array
        return self.node("entry", array.start, array, *self._bracketed("]", lambda count: True))

    def _set(self) -> Node:
        start, kinds = self.next.start, self._kinds_inside()
        if ":" in kinds:
            self.take()
            binder = self._nested(lambda: self._binder(self._prefix() or self._unsorted(), colons=False))
            self.expect(":")
            parts = [binder, self._nested(self.formula, "")]
            self.expect("}")
        else:
            parts = self._bracketed("}", lambda count: True)
        return self.node("set", start, *parts)

    def _kinds_inside(self) -> list[str]:
        """The kinds of the tokens in the bracket that opens next, but for those in brackets of their own."""
        kinds, depth = [], 0
        for position in range(self.position, len(self.tokens)):
            kind = self.tokens[position].kind
            depth += (kind in ("(", "[", "{")) - (kind in (")", "]", "}"))
            if not depth:
                break
            kinds += [kind] * (depth == 1)
        return kinds

    def _bars(self) -> Node:
        bar = self.take()
        inside = self._nested(self.sum, bar.kind)
        self.expect(bar.kind, f"a closing `{bar.kind}`")
        doubled = inside[:2] == ("builtin", "abs") and (inside.start, inside.end) == (bar.end, self.last.start)
        if bar.kind == "|" and doubled:
            return self.node("builtin", bar.start, *inside.args, text="norm")
        return self.node("builtin", bar.start, inside, text="abs" if bar.kind == "|" else "norm")

    def _application(self) -> Node:
        name = self.take()
        if "." in name.text:
            raise self.error(f"`{self.typed(name)}` is not a name: `.` has no meaning here", name)
        head, depth = self.node("name", name.start, text=name.text), self.depth
        if self.next.kind == "[" and name.text in ("E", "Pr"):
            inside = self._bracketed("]", lambda count: count == 1)
            if len(inside) > 1 + (inside[-1].kind == "given"):
                raise self.error(f"`{name.text}[…]` holds one expression", inside[1])
            return (
                self.node("E", name.start, *inside)
                if name.text == "E"
                else self.node("apply", name.start, head, *inside)
            )
        # `π(1 + x)` and `e(x)` can only be products.
        while self.next.kind == "(" and name.text not in ("pi", "e"):
            binds = head.kind == "name" and name.text in BINDING_WORDS
            arguments = self._bracketed(")", lambda count: name.text not in _ONE_ARGUMENT or count == 1, binds)
            head = self.node("apply", name.start, head, *arguments)
            self.descend()
        self.depth = depth
        return self._entries(head)

    def _bracketed(self, closer: str, usual: Callable[[int], bool], binds: bool = False) -> list[Node]:
        """A list in brackets. If its length is not `usual`, a comma between two digits may be a decimal comma."""
        # Bars come in pairs, so an odd one sets off what is conditioned on.
        conditioned = self.last.text in _CONDITIONED and self._kinds_inside().count("|") % 2 == 1
        call, opener = self.last, self.take()
        parts: list[Node] = []
        commas: list[InputError | None] = []
        if (closer == "}" or (call.kind == "name" and call.text in ("dim", "origin"))) and self.accept(closer):
            return parts
        while True:
            parts.append(self._nested(self.binder if binds and len(parts) == 1 else self.formula, "|" * conditioned))
            if self.next.kind != ",":
                break
            commas.append(self.decimal_comma(self.position))
            self.take()
        if conditioned and self.accept("|"):
            given = [self._nested(self.formula, "")]
            while self.accept(","):
                given.append(self._nested(self.formula, ""))
            parts.append(self.node("given", given[0].start, *given))
        if self.next.kind == "end":
            raise self.error(f"this `{opener.kind}` is never closed", opener)
        self.expect(closer, f"an operator or `{closer}`")
        # In `max(x, 0,5)` any number of arguments would do, so only the spacing can tell.
        uneven = call.text in ("min", "max") and len(parts) > 2 and not all(commas)
        if (uneven or not usual(len(parts))) and (error := next(filter(None, commas), None)):
            raise error
        return parts


_CONDITIONED = frozenset("E Pr Var entropy mutual_information independent".split())
_ONE_ARGUMENT = frozenset(
    "exp log ln sqrt abs sin cos tan atan sinh cosh tanh atanh erf erfc Gamma factorial floor ceil norm".split()
)
