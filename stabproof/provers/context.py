"""What a prover works with: the facts in force, the time left, and a way to hand on subgoals.

A prover is a function from a goal and a context to a theorem whose conclusion is that goal, or to None.
It may also let `Rejected` or `OutOfTime` escape: both count as None. A goal is a formula of the total logic;
definedness conditions come as goals of their own. By the time a prover sees a goal, `strategy` has taken
conjunctions, implications and `forall` apart.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

from stabproof.kernel.logic import cite, modus_ponens
from stabproof.kernel.theorem import Lemma, Theorem
from stabproof.provers.tactics import TRUTH, assume, instance, normal, parts_of, restate, specialize
from stabproof.terms.build import TRUE
from stabproof.terms.sorts import Sort
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Operand, Term

Kept = TypeVar("Kept")


class OutOfTime(Exception):
    """The time of this context is used up."""


class Effort(IntEnum):
    QUICK = 0  # side conditions: known facts, normal form, signs, linear arithmetic; about a millisecond
    STANDARD = 1  # routine steps: fractions, roots, z3, monotone contexts, termwise bounds; tens of milliseconds
    FULL = 2  # everything: calculus, induction, closed forms


class Prover(NamedTuple):
    """`attempt` runs for goals of at least this `effort`. Provers run in order of `rank`, from 0 to 100.

    `share` is the part of the remaining time that it may take. `name` is shown to users as the method.
    """

    name: str
    attempt: Callable[[Term, Context], Theorem | None]
    effort: Effort
    rank: int
    share: float = 0.5
    again: bool = True  # for a STANDARD prover: whether it is worth a second run, with FULL effort for its subgoals


@dataclass
class Notes:
    """What one search has noticed, for its messages."""

    methods: dict[Theorem, str] = field(default_factory=dict)
    tried: dict[str, float] = field(default_factory=dict)  # the seconds that each prover took
    stuck: Term | None = None  # the outermost part of the goal that no prover settled
    cut_short: bool = False  # whether the last pass on that part ran out of time
    crashes: list[str] = field(default_factory=list)
    started: tuple[float, float] = field(default_factory=lambda: (time.monotonic(), time.process_time()))


class Context:
    """Immutable but for its caches. Time is CPU time, so that a busy machine gives the same verdicts."""

    def __init__(self, facts: Iterable[Theorem] = (), seconds: float = 10, library: Mapping[str, Lemma] | None = None):
        self.facts: tuple[Theorem, ...] = _flattened(facts)
        self.focus: tuple[Theorem, ...] = ()  # the facts that the author cited, which matter most
        self.deadline = time.process_time() + seconds
        self.library: Mapping[str, Lemma] = {} if library is None else library
        self.effort = Effort.FULL
        self.depth = 0
        self.excluded: frozenset[str] = frozenset()
        self.notes = Notes()
        self.parent: Context | None = None  # a context whose facts are among these
        self._kept: dict[Any, Any] = {}

    def prove(self, goal: Term, effort: Effort | None = None) -> Theorem | None:
        """Run the provers on a subgoal, with no more than this context's own effort."""
        from stabproof.provers.strategy import solve

        self.check_time()
        effort = self.effort if effort is None else min(effort, self.effort)
        return solve(goal, self.changed(effort=effort, depth=self.depth + 1))

    def prove_within(self, seconds: float, goal: Term, effort: Effort | None = None) -> Theorem | None:
        return self.limited(seconds, lambda inner: inner.prove(goal, effort))

    def stated(self, goal: Term) -> Theorem | None:
        """The goal, if it is true by algebra alone, or is a fact up to algebra."""
        facts = self.kept("normal", lambda: {normal(fact.conclusion): fact for fact in (*self.facts, TRUTH)})
        fact = facts.get(normal(goal))
        return None if fact is None else restate(fact, goal)

    def hopeless(self, goal: Term) -> bool:
        """Whether the goal fails at a sample point. Quantified facts count only by their instances at its terms."""
        from stabproof.provers.instances import sampled
        from stabproof.provers.numerics.probe import looks_false

        def look() -> bool:
            facts = sampled(goal, self)
            return facts is not None and looks_false(goal, facts)

        return self.kept(("hopeless", goal, self.effort), look)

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
        """With more facts."""
        facts = _flattened([*self.facts, *theorems])
        return self if len(facts) == len(self.facts) else self.changed(facts=facts, parent=self, _kept={})

    def only(self, theorems: Iterable[Theorem]) -> Context:
        """With these facts and no others."""
        facts = _flattened(theorems)
        return self.changed(
            facts=facts, focus=tuple(each for each in self.focus if each in facts), parent=None, _kept={}
        )

    def without(self, *provers: str) -> Context:
        """With the provers of these names switched off, so that one does not run again on its own subgoals."""
        return self.changed(excluded=self.excluded.union(provers))

    def within(self, seconds: float) -> Context:
        """With an earlier deadline. Use `limited`, or catch `OutOfTime`."""
        return self.changed(deadline=min(self.deadline, time.process_time() + seconds))

    def limited(self, seconds: float, search: Callable[[Context], Kept | None]) -> Kept | None:
        """Run a search for at most this long."""
        try:
            return search(self.within(seconds))
        except OutOfTime:
            return None

    @property
    def remaining(self) -> float:
        return self.deadline - time.process_time()

    def check_time(self) -> None:
        if self.remaining <= 0:
            raise OutOfTime

    def milliseconds(self, seconds: float) -> int:
        """The wall-clock limit, for z3, that gives about this much CPU time under the present load."""
        wall, cpu = self.notes.started
        load = min(8.0, max(1.0, (time.monotonic() - wall) / (time.process_time() - cpu + 0.002)))
        return max(1, int(1000 * load * min(seconds, self.remaining)))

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

    def changed(self, **attributes: Any) -> Context:
        other = copy(self)
        other.__dict__.update(attributes)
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
