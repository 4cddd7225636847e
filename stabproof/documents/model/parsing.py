"""The trees of a paper's formulas. Whether `f(x + y)` is a call or a product depends on how the whole paper uses f.

So every side is first parsed with each letter before a bracket taken as a call. `f(x)` and `f(x, y)` then count for a
function, since nobody writes a product so, and `2f` counts for a value. A side is parsed again only if an answer has
changed.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.conditions import chain, membership, uniform_on
from stabproof.documents.formulas.items import Item, Unreadable, spelling
from stabproof.documents.formulas.nodes import Node, family_of, number, stem_of, walk
from stabproof.documents.formulas.parser import IsCall, Parser
from stabproof.documents.formulas.rows import Clause, clauses_of
from stabproof.documents.model.names import INDEX_LETTERS, conjuncts, head_of, is_shift
from stabproof.documents.prose.events import Maths
from stabproof.documents.prose.readings import Said
from stabproof.documents.tex.tokens import UNREAD, Stream, text_of
from stabproof.errors import InputError

_ARITHMETIC = frozenset("add neg mul div pow fn rel transpose inner sum prod integral norm".split())
_HALF_LINES = dict.fromkeys("_{+} ^{+} _{>=0}".split(), "[)")
_HALF_LINES |= dict.fromkeys("_{>0} _{++} _{+}^{*} ^{*}_{+} ^{+}_{*} _{*}^{+}".split(), "()")
_FUNCTION_LETTERS = frozenset("f g h F ell phi varphi psi Phi Psi".split())
_WITH_A_MODULUS = ("smooth", "lipschitz", "strongly convex", "strongly concave")  # the L of "L-smooth" is a number


class Side(NamedTuple):
    tree: Node | None
    problem: str = ""
    doubts: tuple[str, ...] = ()


class _Parsed(NamedTuple):
    items: Sequence[Item]  # kept, so that their identities are not used again
    side: Side
    answers: list[tuple[Node, Node, bool | None]]  # to whether a letter before a bracket is applied to it


class Formulas:
    def __init__(self) -> None:
        self.errors: list[InputError] = []
        self.names: set[str] = set()
        self.typed: dict[str, Node] = {}  # each symbol by how it is typed, without spaces
        self.declared: Callable[[str], str] = lambda _: ""  # the sort that a directive in force gives a name
        self._clauses: dict[Maths, list[Clause]] = {}
        self._functions: set[str] = set()
        self._timed: set[str] = set()  # the functions that are applied to a lone index, as in `w(t)`
        self._turned: set[str] = set()  # the capitals before a bracket that is transposed
        self._values: set[str] = set()
        self._matrices: set[str] = set()
        self._local: dict[Maths, tuple[set[str], set[str]]] = {}  # the values and the functions of one formula
        self._trees: dict[tuple[int, ...], _Parsed] = {}  # by the identities of the items

    def clauses_of(self, maths: Maths) -> list[Clause]:
        if maths not in self._clauses:
            unknown = next((token for token in maths.tokens if token.text == UNREAD), None)
            maths.problem = maths.problem or (unknown.note if unknown else "")
            try:
                clauses = clauses_of(maths.tokens, maths.environment)
                self._clauses[maths] = [each for clause in clauses for each in _system(clause) or [clause]]
            except InputError as error:
                self.errors.append(error)
                self._clauses[maths], maths.problem = [], error.message
        return self._clauses[maths]

    def is_function(self, name: str) -> bool:
        return name in self._functions

    def count(self, said: Said) -> None:
        """Take note of how a clause uses its symbols."""
        clause = said.piece.clause
        trees = [tree for side in clause.sides for tree in self._counted(side)]
        values, called = _values_in(trees), _called_in(trees)
        self._functions |= called
        calls = [node for node in walk(*trees) if node.op == "call"]
        self._timed |= {family_of(call.args[0]) for call in calls if call.args[1].text in INDEX_LETTERS | {"n", "m"}}
        self._turned |= {family_of(call.args[0]) for call in _turned_in(trees)}
        constants = (quality.constant for quality in said.qualities if quality.word in _WITH_A_MODULUS)
        named = [tree for piece in constants if piece for tree in self._counted(piece.clause.sides[0])]
        self._values |= values | {family_of(tree) for tree in named if tree.op == "sym"}
        symbols = [node for node in walk(*trees) if node.op == "sym"]
        self.names.update(node.text for node in symbols)
        for node in (*(call.args[0] for call in calls), *symbols):  # a macro may give several, of which one is applied
            if node.span:
                self.typed.setdefault("".join(node.span.text.split()), node)
        lone = {family_of(tree) for tree in trees if tree.op == "sym"}
        signs, words = [item.text for item in clause.relations], {quality.word for quality in said.qualities}
        if signs[:1] == [r"\to"] and has(clause.sides[0], (":",)):
            self._functions |= _heads(self._counted(split(clause.sides[0], (":",))[0]))
        elif not words.isdisjoint(("function", "convex", "concave", "smooth", "lipschitz", "strongly convex")):
            self._functions |= _heads(trees[:1] if signs else trees)
        elif signs[:1] in (["<"], ["<="], [">"], [">="]):
            self._values |= lone
        elif signs == ["="] and any(tree.op in ("expect", "prob") for tree in trees):
            self._values |= lone
        if "matrix" in words:
            self._matrices |= _heads(trees[:1] if signs else trees)
        local = self._local.setdefault(said.piece.maths, (set(), set()))
        local[0].update(values, lone)
        local[1].update(called)

    def _counted(self, items: Sequence[Item]) -> list[Node]:
        if has(items, (",",)):
            return [tree for part in split(items, (",",)) for tree in self._counted(part)]
        side = self._remembered(items, lambda head, argument: True)
        return [side.tree] if side.tree else []

    def _remembered(self, items: Sequence[Item], is_call: IsCall) -> Side:
        key = tuple(map(id, items))
        known = self._trees.get(key)
        if known and all(is_call(head, argument) is answer for head, argument, answer in known.answers):
            return known.side
        answers: list[tuple[Node, Node, bool | None]] = []

        def ask(head: Node, argument: Node) -> bool | None:
            answers.append((head, argument, is_call(head, argument)))
            return answers[-1][2]

        self._trees[key] = known = _Parsed(tuple(items), self._parsed(items, ask), answers)
        return known.side

    def _parsed(self, items: Sequence[Item], is_call: IsCall) -> Side:
        doubts: list[str] = []
        try:
            return Side(Parser(items, is_call, doubts).whole(), "", tuple(doubts))
        except Unreadable as error:
            return Side(None, str(error))
        except InputError as error:
            self.errors += [error] * all(other.place != error.place for other in self.errors[-5:])
            return Side(None, error.message)

    def side(self, items: Sequence[Item], maths: Maths) -> Side:
        if maths.problem or has(items, (",", ":")):
            return Side(None, maths.problem or "a side is a list, not one expression")
        return self._remembered(items, self._is_call(maths))

    def listed(self, items: Sequence[Item], maths: Maths) -> list[Node]:
        """The terms of a list that can be read."""
        parts = split(items, (",",)) if has(items, (",",)) else [items]
        return [tree for part in parts if part and (tree := self.side(part, maths).tree)]

    def conjuncts(self, clause: Clause, maths: Maths) -> list[Node]:
        """What a clause says as a condition. It is empty if the clause can't be read."""
        try:
            parser = Parser([], self._is_call(maths), [])
            return (
                []
                if maths.problem
                else list(conjuncts(chain(parser, clause.sides, [i.text for i in clause.relations])))
            )
        except (Unreadable, InputError):
            return []

    def membership(self, member: Node, items: Sequence[Item], maths: Maths, is_uniform: bool = False) -> list[Node]:
        read = uniform_on if is_uniform else membership
        try:
            return list(conjuncts(read(Parser([], self._is_call(maths), []), member, items)))
        except (Unreadable, InputError):
            return []

    def interval(self, items: Sequence[Item], maths: Maths) -> Node | None:
        if brackets := _HALF_LINES.get(spelling(items).replace(" ", "").removeprefix("R_bb")):
            return Node("set", (number(0), Node("const", (), "oo")), brackets) if items[0].text == "$R_bb" else None
        try:
            found = Parser([], self._is_call(maths), []).read_set(items)
        except (Unreadable, InputError):
            return None
        return found if found.op == "set" and found.text[:1] in ("(", "[") else None

    def _is_call(self, maths: Maths) -> IsCall:
        values, called = self._local.get(maths, (set(), set()))

        def decide(head: Node, argument: Node) -> bool | None:
            family = family_of(head)
            word = self.declared(family)
            if word and (word in ("function", "real", "integer") or argument.op not in ("sym", "num")):
                return word == "function"
            if argument is head:  # asked of a letter such as Θ, which may be an order of growth
                return None if family not in self._values else False
            if argument.op in ("sym", "num", "opaque") or head.text.startswith(("grad_", "hessian_")):
                return True
            # Brackets round one factor group nothing, and `w(t + 1)` is written beside `w(t)`.
            if family in self._functions and argument.op in ("pow", "call"):
                return True
            if is_shift(argument) and (family in self._timed or (family in self._functions and family not in values)):
                return True
            if family in self._turned - self._functions and len(argument.args) == 1 and argument.op == "add":
                return family not in self._values  # `A(X_t)^T`
            if family in called:
                return True if family not in values else None
            return self._by_the_paper(head, family in values)

        return decide

    def _by_the_paper(self, head: Node, is_a_value_here: bool) -> bool | None:
        family, looks_like_one = family_of(head), stem_of(head.text) in _FUNCTION_LETTERS
        if is_a_value_here:
            return None if looks_like_one and family in self._functions else False
        if family in self._functions:
            return True if family not in self._values else False if family in self._matrices else looks_like_one or None
        return False if family in self._values and not looks_like_one else None


def _system(clause: Clause) -> list[Clause]:
    """The rows of a system that stands behind a brace, with nothing before it."""
    items = [] if clause.relations or clause.lead else clause.sides[0]
    if [item.text for item in items] != [r"\cases"]:
        return []
    rows = Stream(items[0].raw)
    if rows.peek() == "{" and re.fullmatch(r"\{[lcr| ]+\}.*", text_of(items[0].raw[:12]), re.DOTALL):
        rows.argument()
    found = clauses_of(rows.pending[::-1], "gather")
    return found if found and found[0].relations else []


def _heads(trees: Iterable[Node]) -> set[str]:
    return {family_of(head) for head in map(head_of, trees) if head.op == "sym"}


def _turned_in(trees: Sequence[Node]) -> set[Node]:
    """In `A(X_t)^T` the bracket may be there only for the transpose."""
    bases = (node.args[0] for node in walk(*trees) if node.op == "transpose")
    calls = (base for base in bases if base.op == "call" and len(base.args) == 2 and base.args[0].text[0].isupper())
    return {call for call in calls if call.args[1].op in ("sym", "call") and call.args[1].args}


def _called_in(trees: Sequence[Node]) -> set[str]:
    nodes = list(walk(*trees))
    turned = _turned_in(trees)
    nodes = [node for node in nodes if node not in turned]
    calls = (node for node in nodes if node.op == "call" and (len(node.args) > 2 or node.args[1].op in ("sym", "num")))
    gradients = (family_of(node)[5:] for node in nodes if node.op == "sym" and node.text.startswith("grad_"))
    return {*(family_of(node.args[0]) for node in calls), *gradients}


def _values_in(trees: Iterable[Node]) -> set[str]:
    operands = (arg for node in walk(*trees) if node.op in _ARITHMETIC for arg in node.args)
    return {family_of(operand) for operand in operands if operand.op == "sym"}
