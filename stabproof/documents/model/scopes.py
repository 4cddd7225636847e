"""The nested scopes of a paper, and what has been said in each.

Nothing is ever taken out of a scope. Each entry has the time when it was said and the time when it lapsed, so a `View`
of any place can be asked after the forward pass, and only for the steps that are wanted.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from math import inf
from typing import Literal, NamedTuple

from stabproof.documents.formulas.nodes import Node, family_of, free_symbols
from stabproof.documents.model.facts import Fact, Property, Standing, Symbol, Unread
from stabproof.documents.model.names import is_numbered, root_of
from stabproof.documents.model.paper import Proof, Statement
from stabproof.documents.prose.events import Kind, Reference

LOOK_BACK = 40  # entries about one symbol in one scope: this bounds the work for a step

# How long an entry holds, from the shortest.
Hold = Literal[
    "sentence",  # "if", a trailing "for", "taking y = 0"
    "paragraph",  # a leading "for"
    "case",  # until a sentence that is not understood
    "shadow",  # it says nothing, but what follows an "if" may still be under it when the text turns
    "assumed",  # until a sentence that is not understood and may take it back
    "bound",  # the same for "let", which only bears on formulas that have its symbols
    "given",  # by the statement that is being proved, or for a whole section
    "lasting",  # a definition, a sort, a directive
    "asserted",
]


@dataclass(eq=False)
class Entry:
    says: Fact | Unread
    standing: Standing
    hold: Hold
    subjects: tuple[Node, ...] = ()
    premises: tuple[Entry, ...] = ()  # the hypotheses under which it was said
    lapsed_premises: tuple[Entry, ...] = ()  # and those that were only guesses by then
    quantifies: tuple[Node, ...] = ()  # of a "for all"
    general_in: tuple[Node, ...] = ()  # the free symbols for which an assertion holds whatever their value
    depends: frozenset[str] = frozenset()  # the names with which its subjects change, though they don't show it
    solves: frozenset[str] = frozenset()  # the symbols of the problem of which words call its subject a solution
    source: Statement | None = None  # the assumption or the algorithm that it is from
    is_by_chance: bool = False
    is_directive: bool = False
    is_witness: bool = False  # its subjects are those of a "there is"
    is_parameter: bool = False  # what it quantifies is a statement's, and other symbols may change with it unseen
    is_of_a_parameter: bool = False  # it was said where its subject was described
    is_notation: bool = False  # it defines a name that the rest of the paper may use
    is_idle: bool = False  # words that name no symbol, and bear on no step whose symbols are all declared
    is_a_case: bool = False  # supposed, and in words that may say for how long
    is_a_region: bool = False  # a leading "for x < 1", which another such takes the place of
    is_a_restriction: bool = False  # words that were not read, and that do more than name their subject
    is_confined: bool = False  # a guess only because words that were not read may say where it holds
    is_rivalled: bool = False  # it is one of several: of algorithms that define the same, of assumptions, of cases
    scope: Scope = field(init=False, repr=False)
    born: int = 0
    aged: float = inf  # from then on it is `earlier`, if it was firm
    lapsed: float = inf  # from then on it is a guess
    ended: float = inf
    outlived: float = inf  # from then on the example that it belongs to is over

    @cached_property
    def names(self) -> frozenset[str]:
        if isinstance(self.says, Unread):
            return self.says.names
        return frozenset(self.says.symbols) - {variable.text for variable in self.says.variables}

    @property
    def formula(self) -> Node | None:
        return self.says.says if isinstance(self.says, Fact) and isinstance(self.says.says, Node) else None

    @property
    def word(self) -> str:
        """The sort or the property that it declares."""
        says = self.says.says if isinstance(self.says, Fact) else None
        return (
            says.word if isinstance(says, Property) else says.text if isinstance(says, Node) and says.op == "is" else ""
        )

    @property
    def origin(self) -> str:
        return self.says.origin if isinstance(self.says, Fact) else ""

    @property
    def defines(self) -> bool:
        return self.origin in ("definition", "update rule")

    def is_about(self, symbol: Node) -> bool:
        return any(is_like(subject, symbol) for subject in self.subjects)

    def mentions(self, symbol: Node) -> bool:
        if not is_numbered(symbol) or not self.formula:
            return family_of(symbol) in self.names and (not is_numbered(symbol) or self.is_about(symbol))
        return symbol in free_symbols(self.formula)


def is_like(subject: Node, symbol: Node) -> bool:
    if is_numbered(subject) or is_numbered(symbol):
        return subject == symbol
    return subject.text == symbol.text and len(subject.args) == len(symbol.args)


class Mark(NamedTuple):
    """From `time` on, a symbol is not what it was.

    new     introduced with a sort or a description      bound   introduced with a bound
    value   defined anew      first   introduced after it was used      change  in a way that is not understood
    """

    time: int
    symbol: Node
    kind: Literal["new", "bound", "value", "first", "change"]
    is_quantifier: bool = False
    widens: bool = False  # so it is no longer an integer, nor has the sign that its role implied
    is_passing: bool = False  # made by words that were not understood, so it ends with its section


@dataclass(eq=False)
class Scope:
    kind: Kind | Literal["document", "clause"]
    parent: Scope | None = None
    statement: Statement | None = None  # the innermost
    proof: Proof | None = None
    entries: list[Entry] = field(default_factory=list)
    live: list[Entry] = field(default_factory=list)  # the hypotheses that may yet lapse
    held: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))  # by root; "" has the nameless
    asserted: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))  # by root; "" has all
    marks: dict[str, list[Mark]] = field(default_factory=lambda: defaultdict(list))  # by family; "" is for all
    meanings: dict[str, list[tuple[int, Symbol]]] = field(default_factory=lambda: defaultdict(list))
    conditions: list[Entry] = field(default_factory=list)  # those of its clauses, as in "... for all t"
    turns: list[int] = field(default_factory=list)  # when the text turned to another case
    fixed: set[Node] = field(default_factory=set)  # the letters of "fix i"
    summed: set[Node] = field(default_factory=set)  # the indices that a result's claims bind, and none has free
    item: int = 0  # when the item at hand began, of a list that is set by hand
    sections: list[int] = field(default_factory=list)  # when each began
    exported: list[Entry] = field(default_factory=list)
    redefined: list[Mark] = field(default_factory=list)
    declared: dict[str, str] = field(default_factory=dict)  # by directives, for the parser
    cited: set[Statement] = field(default_factory=set)  # the assumptions that its text names
    named: list[tuple[int, Reference]] = field(default_factory=list)  # all its references, each with its time
    methods: list[tuple[int, str]] = field(default_factory=list)  # those that its text names, each with its time
    stands_alone: bool = False  # a result that says it needs no assumption but those that it names
    is_by_chance: bool = False

    @cached_property
    def chain(self) -> tuple[Scope, ...]:
        return (self, *(self.parent.chain if self.parent else ()))

    @property
    def home(self) -> Scope:
        return next(scope for scope in self.chain if scope.kind != "clause")

    def has_turned(self, since: int, until: int) -> bool:
        return bisect_right(self.turns, since) < bisect_right(self.turns, until)

    def section_at(self, time: int) -> int:
        """When the section that holds this time began."""
        at = bisect_right(self.sections, time)
        return self.sections[at - 1] if at else 0

    def method_at(self, time: int) -> str:
        """The last that its section has named by then."""
        at = bisect_right(self.methods, time, key=lambda each: each[0])
        return self.methods[at - 1][1] if at and self.methods[at - 1][0] > self.section_at(time) else ""

    def inner(self, kind: Kind | Literal["clause"]) -> Scope:
        return Scope(kind, self, self.statement, self.proof, is_by_chance=self.is_by_chance)

    def add(self, entry: Entry, time: int) -> Entry:
        entry.scope, entry.born = self, time
        self.entries.append(entry)
        if entry.hold == "asserted":
            for root in {"", *map(root_of, entry.names)}:
                self.asserted[root].append(entry)
        elif entry.hold != "shadow":
            names = map(family_of, entry.subjects) if entry.defines or entry.word else entry.names
            if isinstance(entry.says, Unread) and entry.subjects:
                names = map(family_of, entry.subjects)
            for root in set(map(root_of, names)) or {""}:
                self.held[root].append(entry)
        if entry.hold not in ("asserted", "lasting") and entry.standing != "guess":
            self.live.append(entry)
            if len(self.live) > LOOK_BACK:
                self.live.pop(next((at for at, old in enumerate(self.live) if old.hold != "given"), 0)).lapsed = time
        return entry

    def lapse(self, entries: Iterable[Entry], time: int) -> None:
        for entry in list(entries):
            entry.lapsed = min(entry.lapsed, time)
        self.live = [entry for entry in self.live if entry.lapsed > time]


class Clock:
    def __init__(self) -> None:
        self._times = count(1)

    def __call__(self) -> int:
        return next(self._times)


class View:
    """What can be seen from one place."""

    def __init__(self, scope: Scope, time: int) -> None:
        self.scope, self.time = scope, time
        self._marks: dict[str, list[tuple[Mark, Scope]]] = {}
        self._standings: dict[Entry, Standing | None] = {}

    def _recent(self, entries: Sequence[Entry], most: int) -> Iterator[Entry]:
        end = bisect_right(entries, self.time, key=lambda entry: entry.born)
        return reversed(entries[max(end - most, 0) : end])

    def held(self, root: str, most: int = LOOK_BACK) -> Iterator[Entry]:
        """The hypotheses and definitions about a symbol, in force or not, the nearest first."""
        return (entry for scope in self.scope.chain for entry in self._recent(scope.held.get(root, ()), most))

    def asserted(self, root: str, most: int = LOOK_BACK) -> Iterator[Entry]:
        return (entry for scope in self.scope.chain for entry in self._recent(scope.asserted.get(root, ()), most))

    def about(self, symbol: Node) -> list[Entry]:
        """What is in force, if only as a guess, and has this symbol as a subject."""
        return [entry for entry in self.held(root_of(symbol.text)) if entry.is_about(symbol) and self.standing(entry)]

    def meaning(self, name: str) -> Symbol | None:
        for scope in self.scope.chain:
            meanings = scope.meanings.get(name, ())
            if at := bisect_right(meanings, self.time, key=lambda meaning: meaning[0]):
                return meanings[at - 1][1]
        return None

    def marks_on(self, entry: Entry) -> Iterator[tuple[Mark, Scope]]:
        for name in entry.names:
            for mark, scope in self._marks_of(name):
                if mark.time > entry.born and entry.mentions(mark.symbol):
                    yield mark, scope

    def _marks_of(self, name: str) -> list[tuple[Mark, Scope]]:
        if name not in self._marks:
            found = self._marks[name] = []
            for scope in self.scope.chain:
                marks = scope.marks.get(name, ())
                end = bisect_right(marks, self.time, key=lambda mark: mark.time)
                section = scope.section_at(self.time)
                recent = marks[max(end - LOOK_BACK, 0) : end]
                found += [(mark, scope) for mark in recent if not mark.is_passing or mark.time > section]
        return self._marks[name]

    def standing(self, entry: Entry) -> Standing | None:
        """What an entry is here, its premises apart, or None if it is not in force at all."""
        if entry not in self._standings:
            self._standings[entry] = self._standing(entry)
        return self._standings[entry]

    def _standing(self, entry: Entry) -> Standing | None:
        if entry.scope not in self.scope.chain or not entry.born <= self.time < entry.ended:
            return None
        if entry.is_directive:
            return entry.standing
        effects = {_effect(mark, scope, entry, self.time) for mark, scope in self.marks_on(entry)}
        if "hidden" in effects:
            return None
        is_hypothesis = (entry.origin == "hypothesis" and entry.hold != "lasting") or entry.source is not None
        is_lifted = is_hypothesis and not entry.defines and any(m.time > entry.born for m, _ in self._marks_of(""))
        if "guess" in effects or entry.lapsed <= self.time or is_lifted or self.is_of_another(entry):
            return "guess"
        return "earlier" if entry.standing == "firm" and entry.aged <= self.time else entry.standing

    def is_of_another(self, entry: Entry) -> bool:
        """Whether it was said of an example that is over, or claimed of another method than the one at hand."""
        its = entry.scope.home.method_at(entry.born) if entry.hold == "asserted" else ""
        ours = next(filter(None, (scope.method_at(self.time) for scope in self.scope.chain)), its) if its else ""
        return its != ours or entry.outlived <= self.time

    def holds(self, entry: Entry) -> bool:
        return self.standing(entry) not in (None, "guess")


def _effect(mark: Mark, scope: Scope, entry: Entry, now: int) -> Literal["", "guess", "hidden"]:
    """What becomes of an entry when one of its symbols is introduced again, in `scope`."""
    if mark.kind == "change" and (entry.hold == "asserted" or entry.is_about(mark.symbol)):
        return "guess"
    if entry.hold == "asserted":
        return "" if mark.symbol in entry.general_in else "hidden" if mark.kind in ("new", "value") else "guess"
    if mark.kind == "first":
        return ""
    if not entry.is_about(mark.symbol):
        # A definition from further out has the symbol as a parameter, and so follows the letter.
        is_parametric = entry.defines or bool(entry.word) or entry.source is not None or isinstance(entry.says, Unread)
        is_beside = scope is entry.scope and scope.section_at(now) <= entry.born and not mark.is_quantifier
        is_beside = is_beside and not (entry.source and entry.source.kind == "algorithm" and mark.kind != "change")
        return "" if is_parametric and not is_beside and (mark.kind != "change" or scope is entry.scope) else "guess"
    if mark.kind == "new" or (mark.kind == "value" and entry.defines):
        return "hidden"
    is_kept = bool(entry.word) or entry.origin == "implied"
    return "" if is_kept and not (mark.widens and entry.word in ("integer", "")) else "guess"
