"""What a prover works with: the facts in force, the time left, and a way to hand on subgoals.

A prover is a function from a goal and a context to a theorem whose conclusion is that goal, or to None.
It may also let `Rejected` or `OutOfTime` escape: both count as None. A goal is a formula of the total logic;
definedness conditions come as goals of their own. By the time a prover sees a goal, `strategy` has taken
conjunctions, implications and `forall` apart.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from stabproof.kernel.logic import cite, modus_ponens
from stabproof.kernel.theorem import Lemma, Theorem
from stabproof.provers.methods import Method
from stabproof.provers.tactics import TRUTH, assume, instance, normal, parts_of, restate, specialize
from stabproof.terms.build import TRUE
from stabproof.terms.sorts import Sort
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Operand, Term

if TYPE_CHECKING:
    from stabproof.provers.accumulation.values import Value

Kept = TypeVar("Kept")


class OutOfTime(Exception):
    """The time of this context is used up."""


class Effort(IntEnum):
    QUICK = 0  # side conditions: known facts, normal form, signs, linear arithmetic; about a millisecond
    STANDARD = 1  # routine steps: fractions, roots, z3, monotone contexts, termwise bounds; tens of milliseconds
    FULL = 2  # everything: calculus, induction, closed forms


class Engine(NamedTuple):
    """What a context hands its subgoals to. `strategy.new_context` supplies it."""

    solve: Callable[[Term, Context], Theorem | None]
    looks_false: Callable[[Term, Context], bool]
    value: Callable[[Term, Context], Value | None]  # of a sum or an integral; see `accumulation.values`
    existence: Callable[[Term, Context], Theorem | None]


@dataclass
class Notes:
    """What one search has noticed, for its messages."""

    methods: dict[Theorem, str] = field(default_factory=dict)
    tried: dict[str, float] = field(default_factory=dict)  # the seconds that each prover took
    stuck: Term | None = None  # the outermost part of the goal that no prover settled
    cut_short: bool = False  # whether the last pass on that part ran out of time
    crashes: list[str] = field(default_factory=list)
    idle: dict[str, str] = field(default_factory=dict)  # each citation that the proof does without, and why
    gave: dict[str, str] = field(default_factory=dict)  # for each citation, what came of it


class Clock:
    """The CPU time of one search, so that a busy machine gives the same verdicts."""

    def __init__(self) -> None:
        self._wall, self._cpu = time.monotonic(), time.process_time()
        self._paused = 0.0
        self.interruptions = 0  # how often a part of the search has run out of time

    def now(self) -> float:
        return time.process_time() - self._paused

    @property
    def load(self) -> float:
        """The wall-clock time that a second of CPU time has taken so far."""
        return min(8.0, max(1.0, (time.monotonic() - self._wall) / (time.process_time() - self._cpu + 0.002)))

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For what only a process's first search has to do, such as an import, and so must not cost it a proof."""
        started = self.now()
        try:
            yield
        finally:
            self._paused += self.now() - started


class Context:
    """Immutable but for its caches. Those, the clock and the notes end with the search that `new_context` began."""

    def __init__(self, engine: Engine, facts: Iterable[Theorem], seconds: float, library: Mapping[str, Lemma]):
        self.facts: tuple[Theorem, ...] = _flattened(facts)
        self.focus: tuple[Theorem, ...] = ()  # the facts that the author cited, which matter most
        self.clock = Clock()
        self.deadline = self.clock.now() + seconds
        self.library = library
        self.methods: tuple[str, ...] = ()  # what the prose calls the method, such as "jensen"
        self.effort = Effort.FULL
        self.depth = 0
        self.excluded: frozenset[Method | tuple[Method, Hashable]] = frozenset()
        self.notes = Notes()
        self.parent: Context | None = None  # a context whose facts are among these
        self.engine = engine
        self._kept: dict[Any, Any] = {}
        self._shared: dict[Any, Any] = {}

    def prove(self, goal: Term, effort: Effort | None = None) -> Theorem | None:
        """Run the provers on a subgoal, with no more than this context's own effort."""
        self.check_time()
        effort = self.effort if effort is None else min(effort, self.effort)
        return self.engine.solve(goal, self.changed(effort=effort, depth=self.depth + 1))

    def prove_within(self, seconds: float, goal: Term, effort: Effort | None = None) -> Theorem | None:
        return self.limited(seconds, lambda inner: inner.prove(goal, effort))

    def stated(self, goal: Term) -> Theorem | None:
        """The goal, if it is true by algebra alone, or is a fact up to algebra."""
        facts = self.kept("normal", lambda: {normal(fact.conclusion): fact for fact in (*self.facts, TRUTH)})
        fact = facts.get(normal(goal))
        return None if fact is None else restate(fact, goal)

    def hopeless(self, goal: Term) -> bool:
        """Whether the goal fails at a sample point. Quantified facts count only by their instances at its terms."""
        return self.kept(("hopeless", goal, self.effort), lambda: self.engine.looks_false(goal, self))

    def quick(self, goal: Term) -> Theorem | None:
        return self.prove(goal, Effort.QUICK)

    def discharged(self, theorem: Theorem, effort: Effort = Effort.STANDARD) -> Theorem | None:
        """B, from the theorem `A -> B` and a proof of A. Any other theorem comes back as it is."""
        if theorem.conclusion.op != "implies":
            return theorem
        premise = self.prove(theorem.conclusion.args[0], effort)
        return None if premise is None else modus_ponens(theorem, premise)

    def axiom(self, name: str, effort: Effort = Effort.STANDARD, /, **values: Operand) -> Theorem | None:
        """The conclusion of a built-in axiom at these values, if its premises can be proved."""
        return self.discharged(instance(name, **values), effort)

    def lemma(self, name: str, effort: Effort = Effort.STANDARD, /, **values: Operand) -> Theorem | None:
        """The same for a library lemma, if this step may use it. Its conclusion includes its definedness conditions."""
        found = self.library.get(name)
        return None if found is None else self.discharged(specialize(cite(*found), values), effort)

    def assuming(self, *formulas: Term) -> Context:
        """With more hypotheses. Whoever adds one removes it from the result again with `discharge`."""
        return self.knowing(*map(assume, formulas))

    def knowing(self, *theorems: Theorem) -> Context:
        """With more facts. Whoever adds the same ones again finds what was worked out from them."""
        facts, kept = self.kept(("knowing", theorems), lambda: (_flattened([*self.facts, *theorems]), dict[Any, Any]()))
        return self if len(facts) == len(self.facts) else self.changed(facts=facts, parent=self, _kept=kept)

    def only(self, theorems: Iterable[Theorem]) -> Context:
        """With these facts and no others."""
        chosen = tuple(theorems)
        facts, kept = self.kept(("only", chosen), lambda: (_flattened(chosen), dict[Any, Any]()))
        focus = tuple(each for each in self.focus if each in facts)
        return self.changed(facts=facts, focus=focus, parent=None, _kept=kept)

    def blank(self) -> Context:
        """With no facts, no library and every prover, for a law that holds in general."""
        return self.only([]).changed(
            _kept={}, library={}, effort=Effort.FULL, depth=0, excluded=frozenset(), notes=Notes()
        )

    def without(self, *methods: Method) -> Context:
        """With these methods switched off, so that one does not run again on its own subgoals."""
        return self.changed(excluded=self.excluded.union(methods))

    def allowing(self, method: Method) -> Context:
        return self.changed(excluded=self.excluded - {method})

    def having_used(self, method: Method, subject: Hashable) -> Context:
        """For the subgoals of a method that may run again on them, but not on this subject."""
        return self.changed(excluded=self.excluded | {(method, subject)})

    def has_used(self, method: Method, subject: Hashable) -> bool:
        return (method, subject) in self.excluded

    def uses(self, method: Method) -> int:
        """How many of the goals above this one came from the method, as `having_used` records it."""
        return sum(isinstance(each, tuple) and each[0] == method for each in self.excluded)

    def within(self, seconds: float) -> Context:
        """With an earlier deadline. Use `limited`, or catch `OutOfTime`."""
        return self.changed(deadline=min(self.deadline, self.clock.now() + seconds))

    def limited(self, seconds: float, search: Callable[[Context], Kept | None]) -> Kept | None:
        """Run a search for at most this long."""
        try:
            return search(self.within(seconds))
        except OutOfTime:
            self.clock.interruptions += 1
            return None

    @property
    def remaining(self) -> float:
        return self.deadline - self.clock.now()

    def check_time(self) -> None:
        if self.remaining <= 0:
            raise OutOfTime

    def milliseconds(self, seconds: float) -> int:
        """The wall-clock limit, for z3, that gives about this much CPU time under the present load."""
        return max(1, int(1000 * self.clock.load * min(seconds, self.remaining)))

    @property
    def formulas(self) -> list[Term]:
        return [fact.conclusion for fact in self.facts]

    def fresh(self, name: str, sort: Sort, *avoid: Term) -> Term:
        """A variable that no fact speaks of, so that it can be generalised."""
        return fresh(name, sort, [*self._names(), *avoid])

    def opened(self, function: Term, *avoid: Term) -> tuple[Term, Term]:
        """A fresh variable, and the function's value there."""
        return opened(function, [*self._names(), *avoid])

    def kept(self, key: Any, compute: Callable[[], Kept]) -> Kept:
        """Compute something once for these facts."""
        if key not in self._kept:
            self._kept[key] = compute()
        result: Kept = self._kept[key]
        return result

    def shared(self, key: Any, compute: Callable[[], Kept]) -> Kept:
        """Compute something once for the whole search, whatever the facts."""
        if key not in self._shared:
            self._shared[key] = compute()
        result: Kept = self._shared[key]
        return result

    def changed(self, **attributes: Any) -> Context:
        other = object.__new__(Context)
        other.__dict__ = self.__dict__ | attributes
        return other

    def _names(self) -> frozenset[Term]:
        formulas = (formula for fact in self.facts for formula in (fact.conclusion, *fact.hypotheses))
        return self.kept("names", lambda: frozenset[Term]().union(*(formula.free for formula in formulas)))


def _flattened(theorems: Iterable[Theorem]) -> tuple[Theorem, ...]:
    found: dict[Term, Theorem] = {}
    for theorem in theorems:
        for part in parts_of(theorem):
            found.setdefault(part.conclusion, part)
    found.pop(TRUE, None)
    return tuple(found.values())
