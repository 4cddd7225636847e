"""The driver that turns trees into terms, with one rule for each notation. It knows no mathematics itself.

There are two readings. The strict one assumes nothing: a symbol under an expectation is random, and a bare norm is any
norm if the paper has others. The generous one is what authors nearly always mean, and lists what it took for granted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias
from zlib import crc32

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.model.facts import Convention
from stabproof.documents.notation.chance import Chance
from stabproof.documents.notation.names import APART
from stabproof.documents.notation.setting import Setting
from stabproof.documents.notation.sizes import Sizes
from stabproof.terms.build import TRUE, forall
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, REAL, VEC, Sort, SortError, function
from stabproof.terms.substitution import fresh
from stabproof.terms.tree import Term, make, var
from stabproof.terms.vocabulary import OUTCOME


class Misfit(Unreadable):
    """The sorts of a formula's parts don't fit the operation on them."""


class Granted(NamedTuple):
    text: str
    standing: Literal["standard", "guess"]


class Read(NamedTuple):
    term: Term
    granted: tuple[Granted, ...] = ()
    opaque: frozenset[Term] = frozenset()  # variables that stand for what is not understood: no witness may set them
    axioms: tuple[Term, ...] = ()  # true by the meaning of the notation, or by what is granted
    doubts: tuple[str, ...] = ()  # why it may have been meant otherwise


class Row(NamedTuple):
    """A transposed vector, for which the terms have no sort."""

    column: Term


class Draw(NamedTuple):
    """The x of `E_{x ~ P}`."""

    name: str
    outcome: Term
    given: tuple[Term, ...]  # what its law changes with, besides the outcomes around it
    is_shown: bool  # in the body


class Scope(NamedTuple):
    """The variables bound around a tree, by name, and the outcomes on which a random symbol there depends."""

    bound: tuple[tuple[str, Term], ...] = ()
    outcomes: tuple[Term, ...] = ()
    averaged: bool = False  # inside an expectation, where another one has to be finite
    draws: tuple[Draw, ...] = ()

    def drawing(self, draw: Draw, value: Term) -> Scope:
        outcomes = (*self.outcomes, *(part for part in draw.given if part not in self.outcomes), draw.outcome)
        return Scope(self.binding(draw.name, value).bound, outcomes, True, (*self.draws, draw))

    def get(self, name: str) -> Term | None:
        return next((value for own, value in self.bound if own == name), None)

    def binding(self, name: str, value: Term) -> Scope:
        others = tuple(pair for pair in self.bound if pair[0] != name)
        return self._replace(bound=tuple(sorted((*others, (name, value)), key=lambda pair: pair[0])))

    def fresh(self, name: str, sort: Sort) -> Term:
        return fresh(name, sort, [*(value for _, value in self.bound), *self.outcomes])

    def dummy(self, name: str, sort: Sort) -> Term:
        """A variable that the paper doesn't name, and that can't be taken for one of its symbols."""
        return self.fresh(name + APART, sort)


Value: TypeAlias = Term | Row
Rule: TypeAlias = Callable[["Driver", Node, Scope], Value | None]
_Note: TypeAlias = tuple[str, Granted | Term | str]
_PARTICULAR = "particular", ""


class Driver:
    def __init__(
        self, setting: Setting, rules: Mapping[str, Sequence[Rule]], conventions: frozenset[Convention], generous: bool
    ) -> None:
        self.setting, self.shapes, self.rules = setting, setting.shapes, rules
        self.conventions, self.generous = conventions, generous
        self.is_particular = False  # whether the last thing read would have to be read afresh for another step
        self.tolerant = False  # whether a part that doesn't fit becomes opaque
        self.record: list[tuple[Node, Term]] | None = None
        self._memo: dict[tuple[Node, Scope, bool], tuple[Value, tuple[_Note, ...]]] = {}
        self._notes: dict[_Note, None] = {}

    @property
    def step(self) -> Setting:
        """The setting, for a rule that looks at the step or at its other facts, beyond the tree at hand."""
        self.look_around()
        return self.setting

    def look_around(self) -> None:
        self._notes[_PARTICULAR] = None

    @cached_property
    def chance(self) -> Chance:
        return Chance(self.setting)

    @cached_property
    def sizes(self) -> Sizes:
        return Sizes(self.setting)

    @cached_property
    def top(self) -> Scope:
        """A step with no expectation but over draws is about one outcome, where a random symbol is a plain variable."""
        return Scope(outcomes=(OUTCOME,) * any(node.args[0].op != "drawn" for node in self.setting.own.averages))

    def read(self, build: Callable[[], Term]) -> Read:
        """What `build` gives, with all that was noted on the way."""
        outer, self._notes = self._notes, {}
        try:
            term = build()
            self.is_particular = _PARTICULAR in self._notes
            notes = list(self._notes)
        except SortError as error:
            raise Misfit("its numbers, vectors and matrices do not fit together") from error
        finally:
            self._notes = outer
        return Read(
            term,
            tuple(note for _, note in notes if isinstance(note, Granted)),
            frozenset(note for kind, note in notes if kind == "opaque" and isinstance(note, Term)),
            tuple(note for kind, note in notes if kind == "axiom" and isinstance(note, Term)),
            tuple(note for kind, note in notes if kind == "doubt" and isinstance(note, str)),
        )

    def value(self, node: Node, scope: Scope, as_formula: bool = False) -> Value:
        key = node, scope, as_formula
        if key not in self._memo or self.record is not None:
            outer, self._notes = self._notes, {}
            try:
                self._memo[key] = self._by_rules(node, scope, as_formula), tuple(self._notes)
            finally:
                outer.update({_PARTICULAR: None} if _PARTICULAR in self._notes else {})
                self._notes = outer
        value, notes = self._memo[key]
        self._notes.update(dict.fromkeys(notes))
        if self.record is not None:
            self.record.append((node, column(value)))
        return value

    def _by_rules(self, node: Node, scope: Scope, as_formula: bool) -> Value:
        try:
            for rule in self.rules.get(node.op + "?" * as_formula, self.rules.get(node.op, ())):
                if (value := rule(self, node, scope)) is not None:
                    if as_formula and column(value).sort != BOOL:
                        raise Misfit("a quantity stands where something true or false belongs")
                    return value
        except (Misfit, SortError):
            if not self.tolerant or node is self.setting.goal:
                raise
        self._notes = {_PARTICULAR: None} if _PARTICULAR in self._notes else {}
        value = self.rules["unknown" + "?" * as_formula][0](self, node, scope)
        assert value is not None
        return value

    def formula(self, node: Node, scope: Scope) -> Term:
        return column(self.value(node, scope, as_formula=True))

    def number(self, node: Node, scope: Scope) -> Term:
        return self.of_sort(node, scope, INT, REAL, EXT)

    def of_sort(self, node: Node, scope: Scope, *sorts: Sort) -> Term:
        value = self.value(node, scope)
        if not isinstance(value, Term) or value.sort not in sorts:
            wanted = {VEC: "a vector", MAT: "a matrix", INT: "a number" if REAL in sorts else "an integer"}[sorts[0]]
            raise Misfit(f"something else stands where {wanted} belongs")
        return value

    def argument(self, node: Node, scope: Scope) -> Term:
        value = self.value(node, scope)
        return self.applied("①^⊤", [value.column], VEC, opaque=True) if isinstance(value, Row) else finite(value)

    def applied(
        self, name: str, given: Sequence[Term], sort: Sort, meaning: object = "", opaque: bool = False, whole: int = 0
    ) -> Term:
        """A variable at these arguments. The first `whole` of them are indices, so an integer there stays one.

        A `meaning` keeps it apart from others that print alike.
        """
        takes = (REAL if term.sort == INT and at >= whole else term.sort for at, term in enumerate(given))
        variable = var(name + f"{APART}{crc32(repr(meaning).encode())}" if meaning else name, function(*takes, sort))
        if opaque:
            self.obscure(variable)
        return variable(*given)

    def obscure(self, variable: Term) -> None:
        self._notes["opaque", variable] = None

    def grants(self, text: str, standing: Literal["standard", "guess"] = "standard") -> bool:
        if self.generous:
            self._notes["granted", Granted(text, standing)] = None
        return self.generous

    def require(self, text: str, standing: Literal["standard", "guess"] = "standard") -> None:
        """Only the generous reading can go on."""
        if not self.grants(text, standing):
            raise Unreadable(f"it is not said that {text}")

    def doubt(self, text: str) -> None:
        self._notes["doubt", text] = None

    def axiom(self, formula: Term, scope: Scope) -> None:
        """It holds at all values of the variables that are bound around it."""
        around: Iterable[Term] = (*(name for _, value in scope.bound for name in value.free), *scope.outcomes)
        if formula != TRUE:
            own = sorted(formula.free.intersection(around), key=lambda name: name.data)
            self._notes["axiom", forall([name for name in own if name.sort.kind != "function"], formula)] = None


def column(value: Value) -> Term:
    return value.column if isinstance(value, Row) else value


def finite(term: Term) -> Term:
    """A term that may be infinite, where only a real number has a meaning."""
    return make("real", term) if term.sort == EXT else term


def head_of(term: Term) -> Term:
    return head_of(term.args[0]) if term.op == "apply" else term
