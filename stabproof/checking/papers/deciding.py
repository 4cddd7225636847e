"""Deciding one step of a document, as a generator: it yields tasks, and is sent what became of each.

1. Try the step from its hypotheses alone.
2. Add the earlier displays and the signs left unsaid. If that proves it, find out which of them it needs.
3. If it was proved, prove it again in the strict reading; failing that, it is assumed.
4. If it failed at a point, look for one that also meets the earlier displays and those signs.
   That point refutes it only if nothing in the text stands in the way.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple, TypeAlias

from stabproof.checking.papers import obstacles
from stabproof.checking.papers.conventions import conventions
from stabproof.checking.papers.guesses import (
    commuting,
    moments_finite,
    overruled,
    signs_of_use,
    signs_unsaid,
    usual_ranges,
)
from stabproof.checking.papers.posing import Premise, Problem, Reading
from stabproof.checking.papers.relevance import closest, connected, hypotheses_for, linked, unexplained
from stabproof.checking.results import Outcome
from stabproof.documents.facts import Fact, Relation
from stabproof.documents.formulas.nodes import plain_name
from stabproof.documents.meaning import Read
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.task import Task
from stabproof.terms.build import FALSE
from stabproof.terms.claims import Claim
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, var


class Request(NamedTuple):
    task: Task
    repair: bool = False


class Reply(NamedTuple):
    outcome: Outcome
    used: frozenset[Term]  # the facts of the claim on which its theorem rests


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    used: tuple[Premise, ...] = ()
    granted: tuple[str, ...] = ()
    listed: tuple[Fact, ...] = ()  # the unread sentences that did not stand in the way of a refutation
    conditions: tuple[Term, ...] = field(default=())


# None asks to wait until every earlier step has its verdict.
Search: TypeAlias = Generator[Request | None, Reply, Finding]
_HOLDS = (Verdict.PROVED, Verdict.ASSUMED)
_SHARES = ((), (0.7,), (0.6, 0.35), (0.45, 0.35, 0.25))  # of a step's time, by the number of its wider tries
_MAX_TRIALS = 5
_BRIEF = 0.4  # seconds for a side question
_NO_POINT = "no point was found at which the hypotheses hold"
_AMPLE = 2  # seconds for a step, with which even an unlikely proof is worth a full try


class Decider:
    def __init__(self, problem: Problem, seconds: float, verdicts: Mapping[Relation, Verdict]) -> None:
        """`verdicts` holds those of the earlier steps, as they become known."""
        self.problem, self.seconds, self.verdicts = problem, seconds, verdicts
        self.reading = problem.generous
        self.premises = [p for p in self.reading.premises if not self._is_refuted(p)]
        self.firm, self.leaned = ([p for p in self.premises if p.firm == kind] for kind in (True, False))
        self.signs = signs_unsaid(problem)

    def _is_refuted(self, premise: Premise) -> bool:
        return premise.fact is not None and Verdict.REFUTED in map(self.verdicts.get, premise.fact.steps)

    def _task(self, premises: Sequence[Premise], share: float) -> Request:
        """A budget never depends on a time that was measured, or a second run would miss the cache."""
        return Request(Task(self.reading.claim(premises), share * self.seconds, satisfy=False))

    def search(self) -> Search:
        step, goal = self.problem.step, self.reading.goal.term
        if step.sign in (":=", "=:") or (step.role == "definition" and step.first):
            return Finding(Outcome(verdict=Verdict.SKIPPED))
        bare = hypotheses_for(goal, self.firm)
        trials = list(self._trials(bare)) if step.may_lean else []
        repeats = any(premise.term == goal for premise in self.leaned)
        is_unlikely = repeats or not step.may_lean or (unexplained(goal, bare) and self.seconds < _AMPLE)
        first = yield self._task(bare, 0.1 if is_unlikely else 0.5 if trials else 1)
        if first.outcome.verdict == Verdict.UNDEFINED and not (goal.free or step.doubts) and step.role == "step":
            return Finding(first.outcome)
        if first.outcome.verdict in _HOLDS:
            return (yield from self._confirmed(_used(bare, first), first.outcome))
        for offered, share in zip(trials, _SHARES[len(trials)], strict=True):
            premises = yield from self._earned(offered)
            for _ in range(2):
                hopeless = step.sign == "=" and unexplained(goal, [p for p in premises if p not in self.signs])
                reply = yield self._task(premises, 0.1 if hopeless else share)
                if reply.outcome.verdict not in _HOLDS:
                    break
                needed, outcome = yield from self._needed(_used(premises, reply), reply.outcome)
                finding = yield from self._confirmed(needed, outcome)
                stale = [premise for premise in finding.used if not premise.firm]
                if finding.outcome.verdict in _HOLDS or not stale:
                    return finding
                # They contradict each other, so one was meant for other values of its symbols.
                premises.remove(min(stale, key=lambda premise: premise.fact.number if premise.fact else 0))
        if step.role != "step":
            return Finding(replace(first.outcome, verdict=Verdict.SKIPPED, point=None))
        return (yield from self._refuted(first.outcome))

    def _trials(self, bare: list[Premise]) -> Iterator[list[Premise]]:
        """Wider sets of premises than the hypotheses alone."""
        goal, step = self.reading.goal.term, self.problem.step
        if repeated := [premise for premise in self.leaned if premise.term == goal]:
            yield repeated[:1]
            return
        # The link before this one in its chain nearly never helps, though it speaks of the same things.
        apart = [p for p in self.leaned if not (p.fact and step.fact and p.fact.step and _is_link(p.fact, step.fact))]
        tried = {frozenset(premise.term for premise in bare)}
        near, far = closest(goal, self.firm, apart), linked(goal, self.firm, self.leaned)
        usual = [conventions(self.problem, [*bare, *chosen], self.premises) for chosen in (near, far)]
        for chosen in (near if near else usual[0], near + usual[0], far + usual[1]):
            premises = [*hypotheses_for(goal, self.firm, chosen), *chosen]
            premises += [
                *signs_of_use(goal, self.signs, premises),
                *moments_finite(goal) * (not self.reading.is_about_infinity),
            ]
            premises = list({premise.term: premise for premise in reversed(premises)}.values())[::-1]
            if (terms := frozenset(premise.term for premise in premises)) not in tried:
                tried.add(terms)
                yield premises

    def _earned(self, offered: list[Premise]) -> Generator[Request, Reply, list[Premise]]:
        """The premises, without the guesses whose conditions can't be proved."""
        premises = []
        for premise in offered:
            if premise.needs is not None:
                given = [*hypotheses_for(premise.needs, self.firm), *self.signs]
                claim = Claim(self.reading.claim(given).hypotheses, premise.needs)
                reply = yield Request(Task(claim, 0.3 * self.seconds, satisfy=False))
                if reply.outcome.verdict not in _HOLDS:
                    continue
                signs = (to_text(other.term) for other in _used(given, reply) if not other.firm)
                premise = replace(premise, says=", ".join([premise.says, *signs]))
            premises.append(premise)
        return premises

    def _needed(
        self, used: list[Premise], outcome: Outcome
    ) -> Generator[Request, Reply, tuple[list[Premise], Outcome]]:
        """Leave out each unproved premise in turn, the furthest first. The first try showed that one is needed."""
        unproved = [premise for premise in used if not premise.firm]
        for premise in sorted(unproved, key=lambda premise: premise.fact.number if premise.fact else inf)[:_MAX_TRIALS]:
            rest = [other for other in used if other is not premise]
            if premise in used and not all(other.firm for other in rest):
                reply = yield self._task(rest, min(0.3, _BRIEF / self.seconds))
                if reply.outcome.verdict in _HOLDS:
                    used, outcome = _used(rest, reply), reply.outcome
        return used, outcome

    def _confirmed(self, used: list[Premise], outcome: Outcome) -> Search:
        """Check a proved step in the strict reading, and for hypotheses that contradict each other."""
        reading: Reading = self.reading
        granted = tuple(
            dict.fromkeys(text for read in (reading.goal, *(p.read for p in used)) for text in read.granted)
        )
        strict = self.problem.strict if granted and all(premise.fact for premise in used) else None
        if strict:
            forms = {(premise.fact, premise.form) for premise in used}
            again = [premise for premise in strict.premises if (premise.fact, premise.form) in forms]
            again += hypotheses_for(strict.goal.term, [p for p in strict.premises if p.firm and p not in again])
            reply = yield Request(Task(strict.claim(again), 0.5 * self.seconds, satisfy=False))
            if reply.outcome.verdict in _HOLDS:
                reading, used, granted, outcome = strict, _used(again, reply), (), reply.outcome
        claim = reading.claim(used)
        if claim.facts:
            absurd = Claim(claim.hypotheses, FALSE)
            reply = yield Request(Task(absurd, min(self.seconds / 2, _BRIEF), satisfy=False))
            if reply.outcome.verdict in (*_HOLDS, Verdict.VACUOUS):
                outcome = yield from self._without_cases(used, replace(outcome, verdict=Verdict.VACUOUS))
            elif reply.outcome.verdict == Verdict.UNKNOWN and any(premise.firm for premise in used):
                outcome = replace(outcome, warnings=(*outcome.warnings, _NO_POINT))
        unchecked = [*commuting(self.problem), *overruled(self.problem)]
        return Finding(outcome, tuple(used), (*granted, *unchecked), conditions=reading.conditions)

    def _without_cases(self, used: list[Premise], outcome: Outcome) -> Generator[Request, Reply, Outcome]:
        """Only the user's own directives can make a step vacuous: prose may have been misread, or be a reductio."""
        if not used and not self.reading.goal.opaque and not self.problem.step.doubts:
            reply = yield Request(Task(Claim((), self.reading.goal.term), self.seconds / 2, prove=False))
            if reply.outcome.verdict == Verdict.UNDEFINED and self.problem.step.role == "step":
                return reply.outcome
        if used and all(premise.fact and premise.fact.directive for premise in used):
            return outcome
        lines = sorted({premise.fact.place.line for premise in used if premise.fact})
        reason = f"what was read from lines {', '.join(map(str, lines))} leaves no case in which its sides are defined"
        return replace(outcome, verdict=Verdict.UNKNOWN, reason=reason if lines else "its sides are never defined")

    def _refuted(self, first: Outcome) -> Search:
        goal = self.reading.goal
        unknown = replace(first, verdict=Verdict.UNKNOWN, point=None, values=None)
        if opaque := _valueless(goal):
            names = ", ".join(map(plain_name, opaque[:4]))
            return Finding(replace(unknown, plausible=None, reason=f"no proof was found from what is known of {names}"))
        is_doubtful = first.verdict == Verdict.REFUTED or first.plausible is False
        if not is_doubtful and not any(premise.read.opaque for premise in self.firm):
            return Finding(unknown)
        reasons = list(obstacles.of_the_step(self.problem))
        met, listed = [premise for premise in self.firm if not _valueless(premise.read)], list[Fact]()
        if not reasons:
            yield None
            checkable, settled = self._for_a_witness()
            reasons, listed = obstacles.in_the_text(self.problem, settled)
            met = met if reasons else checkable
        usual = [*self.signs, *usual_ranges(self.problem)]
        claim = _with_counts(self.reading.claim([*connected(goal.term, met), *usual]), self.problem)
        given = {variable.data for variable in claim.variables}
        reasons += [
            f"{name} and its gradient got unrelated values" for name in sorted(given) if f"grad_{name}" in given
        ]
        is_small = len(claim.variables) <= 4 or self.seconds >= _AMPLE
        reply = yield Request(Task(claim, self.seconds / (4 if reasons else 1), prove=False), is_small or not reasons)
        outcome = reply.outcome
        if outcome.verdict != Verdict.REFUTED:
            failing = "no proof was found, and it fails only where an earlier display or a usual sign does"
            return Finding(replace(unknown, reason=failing) if first.verdict == Verdict.REFUTED else unknown)
        if reasons:
            reason = f"it fails at this point, but may be right: {'; '.join(reasons[:3])}"
            return Finding(replace(outcome, verdict=Verdict.UNKNOWN, reason=reason))
        return Finding(outcome, tuple(met), listed=tuple(listed))

    def _for_a_witness(self) -> tuple[list[Premise], set[Fact]]:
        """The premises that a witness has to meet, and the facts that are then accounted for.

        A proved step holds there anyway, and a refuted one is no fact.
        """
        around, decided = self.problem.around, (Verdict.PROVED, Verdict.REFUTED)
        settled = {f for f in (*around.leaned, *around.unused) if f.step and self.verdicts.get(f.step) in decided}
        settled |= {fact for fact in (*around.leaned, *around.unused) if fact.links}
        spoilt = {premise.fact for premise in self.premises if _valueless(premise.read)}
        checkable = [premise for premise in self.premises if premise.fact not in spoilt | settled]
        met = connected(self.reading.goal.term, checkable)
        return met, settled | {premise.fact for premise in met if premise.fact}


def _is_link(fact: Fact, own: Fact) -> bool:
    return own.step is not None and not own.step.first and fact.number == own.number - 1


def _valueless(read: Read) -> list[str]:
    """The terms to which no witness may give a value. A gradient may take any, as far as finitely many points tell."""
    return [name for name in read.opaque if not name.startswith("grad_")]


def _with_counts(claim: Claim, problem: Problem) -> Claim:
    """The claim with integers for the letters that are nearly always counts or indices."""
    counts = (v for v in claim.variables if v.sort == REAL and v.data in problem.symbols.likely_integers)
    values = {variable: var(variable.data, INT) for variable in counts}
    return Claim(tuple(substitute(given, values) for given in claim.hypotheses), substitute(claim.conclusion, values))


def _used(premises: Sequence[Premise], reply: Reply) -> list[Premise]:
    """The premises that give the theorem its hypotheses. A condition of the step itself needs none."""
    claim = reply.outcome.claim
    own = set(claim.hypotheses if claim else ()) - {premise.term for premise in premises}
    wanted, used = set(reply.used) - own, []
    for premise in sorted(premises, key=lambda premise: (not premise.firm, premise.term not in reply.used)):
        if not wanted.isdisjoint(premise.parts):
            used.append(premise)
            wanted -= premise.parts
    return [premise for premise in premises if premise in used]
