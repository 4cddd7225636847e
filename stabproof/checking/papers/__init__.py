"""Checking a document: its steps run side by side, and their results come out in the document's order.

    posing, laws            a step and its facts as terms, and what is true of the opaque ones
    guesses, conventions    what authors leave unsaid, and what their words usually mean
    relevance, deciding     which premises to try, and the tasks that settle one step
    obstacles               why a failing step may still be right
    findings                results, and the notes of `--explain`

A step starts before the earlier ones are settled, and leans on them. If one is then refuted, it starts again.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from stabproof.checking.checker import Checker, Ticket
from stabproof.checking.deciding import Extras
from stabproof.checking.papers import steps as findings
from stabproof.checking.papers.deciding import Decider, Finding, Reply, Search
from stabproof.checking.papers.posing import Problem
from stabproof.checking.results import Notice, Result, Step
from stabproof.checking.reviews import Review, Selection
from stabproof.documents.facts import Relation
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.paper import Paper
from stabproof.documents.sources import Sources
from stabproof.errors import InputError
from stabproof.kernel.verdicts import Verdict

# A document gets the time of this many steps, so that a long one takes minutes and not hours.
_STEPS_IN_FULL = 30
_LEAST_SHARE = 1 / 12


def check_document(
    path: Path,
    checker: Checker,
    macros: Sequence[Path] = (),
    *,
    only: Sequence[Selection] = (),
    sources: Sources | None = None,
) -> Iterator[Result | Notice | InputError | Review]:
    """Raises `InputError` for a file that can't be read at all."""
    paper = Paper(path, macros, sources)
    yield from (Notice(*warning) for warning in paper.warnings)
    relations = [relation for display in paper.displays if not display.skipped for relation in display.relations]
    count = sum(relation.role == "step" for relation in relations)
    seconds = checker.timeout * _share(count)
    steps = _Schedule(paper, checker, seconds).steps(relations)
    for display in paper.displays:
        found = [findings.passed_over(relation) if display.skipped else next(steps) for relation in display.relations]
        if not only or any(each.name == display.label or each.holds(step.place) for each in only for step in found):
            yield findings.result_of(display, found)
    selected = frozenset(each for each in only if any(each.name == display.label for display in paper.displays))
    yield Review(file=str(path), files=frozenset([path.resolve()]), selected=selected)


def _share(steps: int) -> float:
    """Of the timeout, for each step. It goes down in jumps, so that one more step seldom changes every budget."""
    share = 1.0
    while share * steps > _STEPS_IN_FULL and share > _LEAST_SHARE:
        share = max(share * 2 / 3, _LEAST_SHARE)
    return share


class _Work:
    """One step on its way. With neither a ticket nor a finding, it waits for the steps before it."""

    def __init__(self, problem: Problem, search: Search) -> None:
        self.problem, self.search = problem, search
        self.ticket: Ticket | None = None
        self.finding: Finding | None = None
        self.seconds = 0.0


class _Schedule:
    def __init__(self, paper: Paper, checker: Checker, seconds: float) -> None:
        self.paper, self.checker, self.seconds = paper, checker, seconds
        self.settled: dict[Relation, Step] = {}
        self.verdicts: dict[Relation, Verdict] = {}

    def steps(self, relations: Sequence[Relation]) -> Iterator[Step]:
        waiting = deque(relations)
        window: deque[_Work | Step] = deque()
        size = self.checker.pool.size
        for relation in relations:
            while True:
                busy = [work for work in window if isinstance(work, _Work) and work.ticket]
                ready = next((work for work in busy if work.ticket and work.ticket.job.done.is_set()), None)
                head = window[0] if window else None
                if isinstance(head, Step) or (head and head.finding):
                    break
                if due := ready or (head if head and not head.ticket else None):
                    self._advance(due)
                elif waiting and len(busy) <= size and len(window) < 20 * size:
                    window.append(self._start(waiting.popleft()))
                elif busy[0].ticket:
                    busy[0].ticket.job.done.wait(0.01)
            yield self._finish(relation, window)

    def _start(self, relation: Relation) -> _Work | Step:
        try:
            if relation.formula is None:
                raise Unreadable(relation.problem)
            return self._begin(Problem(relation, relation.formula, self.paper))
        except Unreadable as error:
            return findings.unread(relation, str(error))

    def _begin(self, problem: Problem) -> _Work:
        work = _Work(problem, Decider(problem, self.seconds, self.verdicts).search())
        self._advance(work)
        return work

    def _advance(self, work: _Work) -> None:
        ticket, work.ticket = work.ticket, None
        try:
            if ticket is None:
                request = next(work.search)
            else:
                outcome, theorem = self.checker.settle(ticket), ticket.attempt.theorem
                work.seconds += outcome.seconds
                request = work.search.send(Reply(outcome, theorem.hypotheses if theorem else frozenset()))
        except StopIteration as end:
            work.finding = replace(end.value, outcome=replace(end.value.outcome, seconds=work.seconds))
        else:
            if request is not None:
                work.ticket = self.checker.submit(
                    request.task, Extras(repair=request.repair), urgent=ticket is not None
                )

    def _finish(self, relation: Relation, window: deque[_Work | Step]) -> Step:
        work = window.popleft()
        if isinstance(work, Step):
            step = work
        else:
            assert work.finding is not None
            step = findings.step_of(work.problem, work.finding, self.settled)
        self.settled[relation], self.verdicts[relation] = step, step.verdict
        if step.verdict == Verdict.REFUTED:
            for at, later in enumerate(list(window)):
                if isinstance(later, _Work) and any(relation in fact.steps for fact in later.problem.around.leaned):
                    window[at] = self._begin(later.problem)
        return step
