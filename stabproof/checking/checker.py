"""One run's workers, cache and ledger: tasks go in, and final verdicts come out.

A worker's theorem may cite lemmas on credit. Before the ledger settles it, each lemma of the library among them is
checked in this run, like any other block.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

from stabproof.checking import deciding
from stabproof.checking.deciding import Answer, Extras
from stabproof.checking.proofs.library import Library
from stabproof.checking.results import FALSE_VERDICTS, Outcome
from stabproof.checking.settings import Settings
from stabproof.kernel.theorem import Rejected
from stabproof.kernel.verdicts import Ledger, Verdict
from stabproof.provers.task import Attempt, Task
from stabproof.terms.claims import Claim
from stabproof.workers import cache
from stabproof.workers.pool import Job, Pool, Stopped
from stabproof.workers.worker_main import RECURSION

if TYPE_CHECKING:
    from stabproof.checking.proofs.blocks import Proofs


class Cancelled(Exception):
    """The run was given up by `Checker.cancel`."""


class _Limits:
    """Python's limits on recursion and on digits lie below ours. They are widened while any thread has a checker."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._before: list[tuple[int, int]] = []

    def widen(self) -> None:
        with self._lock:
            self._before.append((sys.getrecursionlimit(), sys.get_int_max_str_digits()))
            sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION))
            sys.set_int_max_str_digits(0)

    def restore(self) -> None:
        with self._lock:
            depth, digits = self._before.pop()  # only the last to leave gets the narrow ones
            sys.setrecursionlimit(depth)
            sys.set_int_max_str_digits(digits)


_limits = _Limits()


@dataclass(eq=False)
class Ticket:
    """A task that is on its way."""

    task: Task
    job: Job
    entry: cache.Entry | None

    @cached_property
    def answer(self) -> Answer:
        try:
            found: Answer = self.job.result()
        except Stopped as stopped:
            if self.job.cancelled:
                raise Cancelled from None
            found = Answer(Attempt(blocked=str(stopped)), seconds=self.task.seconds if stopped.over_limit else 0.0)
            if stopped.over_limit and self.entry:
                deciding.remember(self.task, found, self.entry)
            return found
        if self.job.stopped and not found.reviewed:
            warning = f"the second opinion did not finish: {self.job.stopped}"
            return replace(found, attempt=replace(found.attempt, warnings=(*found.attempt.warnings, warning)))
        return found

    @property
    def attempt(self) -> Attempt:
        return self.answer.attempt


class Checker:
    """Use it in a `with` block. Its workers end with the block, unless they are those of a `pool` that was lent."""

    def __init__(self, settings: Settings | None = None, pool: Pool | None = None) -> None:
        settings = settings or Settings()
        self.timeout = settings.timeout
        self.pool = pool or Pool(settings.jobs)
        self.ledger = Ledger()
        # Whose proved steps come with their arguments, which takes time. "own" leaves out the bundled library.
        self.argues: Literal["", "own", "all"] = ""
        self.library = Library.bundled()
        self._lent = pool is not None
        self._jobs: list[Job] = []
        self._cancelled = threading.Event()
        self._cache = cache.default_folder() if settings.cache else None

    def __enter__(self) -> Self:
        _limits.widen()
        return self

    def __exit__(self, *_: object) -> None:
        _limits.restore()
        self.cancel()
        if not self._lent:
            self.pool.close()
        if self._cache:
            cache.tidy(self._cache)

    def cancel(self) -> None:
        """Give up this checker's jobs and no other's. Any thread may call it; the run then raises `Cancelled`."""
        self._cancelled.set()
        self.pool.cancel(list(self._jobs))

    def heed(self) -> None:
        """Raise `Cancelled` if the run is. Long work outside the workers calls this now and then."""
        if self._cancelled.is_set():
            raise Cancelled

    def start(self, function: Callable[..., Any], *arguments: Any, seconds: float, urgent: bool = False) -> Job:
        """Have a worker call the function, as one of this checker's jobs."""
        self._jobs.append(job := self.pool.submit(function, *arguments, seconds=seconds, urgent=urgent))
        if self._cancelled.is_set():
            self.pool.cancel([job])
            raise Cancelled
        return job

    def entry(self, key: str) -> cache.Entry | None:
        """The place in the cache for this key, if the run uses the cache."""
        return cache.Entry(self._cache, key) if self._cache else None

    @cached_property
    def proofs(self) -> Proofs:
        from stabproof.checking.proofs.blocks import Proofs

        return Proofs(self)

    def submit(
        self, task: Task | Claim, extras: Extras | None = None, urgent: bool = False, argued: bool = False
    ) -> Ticket:
        """Start on a task, and return at once. One that names no library gets the whole bundled one."""
        if isinstance(task, Claim):
            task = Task(task, self.timeout)
        if not isinstance(task.library, Library) and not task.library:
            task = replace(task, library=self.library)
        extras = extras or Extras()
        entry = cache.Entry(self._cache, deciding.key_of(task, extras)) if self._cache else None
        work = deciding.argued if argued and self.argues else deciding.answer
        job = self.start(work, task, extras, entry, seconds=task.seconds, urgent=urgent)
        return Ticket(task, job, entry)

    def search(self, function: Callable[..., Any], *arguments: Any, share: float = 1) -> Job:
        """Start on `function(*arguments, seconds, library)`, with this share of the timeout."""
        from stabproof.checking.questions import search_jobs

        seconds, entry = share * self.timeout, None
        if self._cache:
            entry = cache.Entry(self._cache, search_jobs.key_of(function, arguments, seconds, self.library))
        arguments = *arguments, seconds, self.library
        return self.start(search_jobs.answer, function, arguments, entry, seconds=max(seconds, self.timeout))

    def decide(self, task: Task | Claim) -> Outcome:
        return self.settle(self.submit(task))

    def settle(self, ticket: Ticket, name: str | None = None) -> Outcome:
        """Wait for the final verdict. Given a name, a proved or assumed claim may be cited from now on."""
        found = ticket.answer
        if found.objection:
            # With a false lemma or axiom behind it, a theorem may well be false. With none, a fault is ours.
            outcome = self.conclude(ticket.task.claim, found.attempt)
            if outcome.verdict not in (Verdict.UNKNOWN, Verdict.ASSUMED):
                fault = f"internal error: the kernel found this {outcome.verdict}, but {found.objection}"
                return Outcome(verdict=Verdict.UNKNOWN, claim=outcome.claim, reason=fault)
            warnings = (*found.attempt.warnings, found.objection)
            found = replace(found, attempt=replace(found.attempt, warnings=warnings))
        outcome = replace(self.conclude(ticket.task.claim, found.attempt, name), seconds=found.seconds)
        if outcome.verdict in FALSE_VERDICTS:
            mended = not found.repair_uses or self.proofs.require(found.repair_uses)
            reason = "; ".join(filter(None, (found.culprit, found.attempt.blocked)))
            return replace(outcome, values=found.values, reason=reason, repair=found.repair * mended)
        return (
            replace(outcome, tightest=found.tightest, identity=found.identity, argument=found.argument)
            if outcome.verdict == Verdict.PROVED
            else outcome
        )

    def conclude(self, claim: Claim, attempt: Attempt, name: str | None = None) -> Outcome:
        """What the ledger makes of an attempt."""
        unknown = Outcome(verdict=Verdict.UNKNOWN, claim=claim, method=attempt.method, warnings=attempt.warnings)
        if attempt.theorem is None:
            return replace(unknown, reason=attempt.blocked, plausible=attempt.plausible)
        cited = sorted(attempt.theorem.lemmas, key=lambda lemma: lemma.name)
        owed = [lemma.name for lemma in cited if lemma not in self.ledger and lemma.name in self.library]
        if owed:
            self.proofs.require(owed)
        try:
            standing = self.ledger.settle(claim, attempt.theorem, attempt.witness, name)
        except Rejected as error:
            return replace(unknown, reason=f"internal error: {error}")
        reason = ""
        if standing.missing:
            names = sorted(standing.missing)
            reason = f"it rests on {', '.join(names)}, which {'are' if names[1:] else 'is'} not proved"
        elif standing.verdict == Verdict.UNKNOWN:
            found = "it is false" if attempt.witness else "its hypotheses contradict each other"
            reason = f"{found} if {', '.join(sorted(standing.axioms))} can be trusted"
        return replace(
            unknown,
            verdict=standing.verdict,
            point=attempt.witness if standing.verdict in FALSE_VERDICTS else None,
            uses=tuple(dict.fromkeys(lemma.name for lemma in cited)),
            axioms=tuple(sorted(standing.axioms)),
            uses_z3=standing.uses_z3,
            reason=reason,
        )
