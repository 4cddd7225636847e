"""Checking the blocks of proof files.

Every step of every block starts at once, citing on credit. Blocks then finish in order, each after those that it
cites, and the kernel joins its steps' theorems into one. A block of an imported file is checked only if it is used.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from stabproof.checking.deciding import Extras
from stabproof.checking.proofs.counterexamples import refuted_by
from stabproof.checking.proofs.imports import Loader
from stabproof.checking.proofs.library import BUNDLED, Library, heading_of, is_library_file
from stabproof.checking.proofs.narrowing import SHARE
from stabproof.checking.proofs.obligations import Obligation, Plan, plan
from stabproof.checking.proofs.variants import variant
from stabproof.checking.results import FALSE_VERDICTS, Outcome, Result, Step
from stabproof.checking.settings import Settings
from stabproof.errors import InputError
from stabproof.kernel.theorem import Lemma, Rejected, Theorem
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.lemmas.index import BROAD, Heading, heads_of
from stabproof.provers.task import Attempt, Task
from stabproof.syntax.blocks import Block, ProofFile
from stabproof.terms.build import FALSE, TRUE
from stabproof.terms.claims import Claim
from stabproof.terms.printing import relation_parts, to_text
from stabproof.terms.tree import Term

if TYPE_CHECKING:
    from stabproof.checking.checker import Checker, Ticket

_HOLDS = (Verdict.PROVED, Verdict.ASSUMED)
_CITABLE = ("lemma", "theorem")
_MOST_OFFERED = 30
_VERDICT_ONLY = Extras(repair=False, review=False)


@dataclass(frozen=True)
class _Started:
    plan: Plan
    tickets: list[Ticket | None]  # one for each obligation
    vacuity: Ticket | None  # None if there are no hypotheses, or the only step or an instance sees to it
    alone: Task  # the `show` line, without its proof
    submit: Callable[[Task], Ticket]


class Proofs:
    def __init__(self, checker: Checker) -> None:
        self.loader = Loader()
        self._checker = checker
        self._listed: set[Block] = set()
        self._has_own = False  # whether any of those lies outside the library
        self._started: dict[Block, _Started] = {}
        self._results: dict[Block, Result] = {}
        self._instances: dict[Block, list[Block]] = defaultdict(list)
        self._offers: dict[ProofFile, dict[Block, Heading]] = {}
        # Of each block that marks a constant, the theorems of its steps.
        self._steps: dict[Block, dict[Claim, Theorem | None]] = {}
        self._counterexamples: dict[Block, Theorem] = {}  # of each instance of an erratum

    def start(self, files: Sequence[ProofFile]) -> None:
        """Set the workers on every block of these files."""
        blocks = [block for file in files for block in file.blocks]
        self._listed.update(blocks)
        self._has_own |= any(not is_library_file(self.loader.home[block][0]) for block in blocks)
        for block in blocks:
            if block.instance:
                self._instances[block.instance.of].append(block)
        for block in _in_order(blocks, self._started):
            if not (block.kind == "erratum" and self._instances[block]):
                self._start(block, urgent=False)

    def result(self, block: Block) -> Result:
        if block.kind == "erratum" and self._instances[block]:
            return _result(block, self._by_counterexample(block), ())
        self._check([block])
        found = self._results[block]
        instances = self._instances[block]
        if found.verdict not in _HOLDS or not instances or not block.claim.hypotheses:
            return found
        # An instance is a satisfying point, so the search for one has waited.
        if any(self.result(instance).verdict == Verdict.PROVED for instance in instances):
            return found
        task = replace(_satisfying(block), seconds=self._checker.timeout, library=self.library_for(block))
        ticket = self._checker.submit(task, _VERDICT_ONLY, urgent=True)
        if (vacuous := self._vacuous(block, [ticket])) is not None:
            return _result(block, vacuous, found.steps)
        return replace(found, warnings=(*found.warnings, *ticket.attempt.warnings))

    def _by_counterexample(self, erratum: Block) -> Outcome:
        """The author has given the witness, so none is sought."""
        reason = f"its counterexample `{self._instances[erratum][0].name}` is not proved"
        outcome = Outcome(verdict=Verdict.UNKNOWN, reason=reason)
        for block in self._instances[erratum]:
            if outcome.verdict == Verdict.UNKNOWN and block.instance and self.result(block).verdict in _HOLDS:
                outcome = refuted_by(block, block.instance, self._counterexamples[block], self._checker)
        return outcome

    def supporting(self) -> tuple[Result, ...]:
        """The results that were checked only because another uses them."""
        return tuple(result for block, result in self._results.items() if block not in self._listed)

    def require(self, names: Sequence[str]) -> bool:
        """Check these lemmas of the bundled library, and say whether all are proved."""
        try:
            entries = [self.loader.load(self._checker.library.file_of(name)).names[name] for name in names]
        except (InputError, KeyError):
            return False
        blocks = [entry for entry in entries if isinstance(entry, Block)]
        self._check(blocks)
        return all(self._results[block].verdict == Verdict.PROVED for block in blocks)

    def still_proves(self, block: Block, claim: Claim, changes: Mapping[Term, Term]) -> bool:
        """Whether the proof of a checked block, with these terms changed, proves this other claim."""
        if not block.has_proof:
            return False
        planned, known = plan(variant(block, claim, changes)), dict(self._steps.get(block, {}))
        tasks = [each.whole() if each.whole else each.task for each in planned.obligations if each.task]
        settings: dict[str, Any] = {"seconds": self._checker.timeout, "library": self.library_for(block)}
        tickets = [
            self._checker.submit(replace(task, satisfy=False, **settings), Extras(repair=False), urgent=True)
            for task in tasks
            if known.get(task.claim) is None
        ]
        if any(self._checker.settle(ticket).verdict not in (Verdict.PROVED, Verdict.VACUOUS) for ticket in tickets):
            return False
        known |= {ticket.task.claim: ticket.attempt.theorem for ticket in tickets}
        theorems = [theorem for task in tasks if (theorem := known[task.claim]) is not None]
        with suppress(Rejected):
            if len(theorems) == len(planned.obligations):
                return self._checker.conclude(claim, Attempt(planned.join(theorems))).verdict == Verdict.PROVED
        return False

    def _check(self, blocks: Iterable[Block]) -> None:
        pending = _in_order(blocks, self._results)
        for block in pending:
            if block not in self._started:
                self._start(block, urgent=True)
        for block in pending:
            if block not in self._results:
                # Until it is finished it counts as unknown, so a proof that came round to it would fail, not loop.
                self._results[block] = _result(block, Outcome(verdict=Verdict.UNKNOWN), ())
                found = self._finish(block, self._started.pop(block))
                del self._results[block]  # the order of the results is that of their use
                self._results[block] = found

    def _start(self, block: Block, urgent: bool) -> None:
        # A bundled result that is only used is known to be true and to have cases: its proof is all that is wanted.
        borrowed = block not in self._listed and self.loader.home[block][0].is_relative_to(BUNDLED)
        seconds = max(self._checker.timeout, Settings.timeout * borrowed)  # `--timeout` is for the user's own steps
        satisfy = not (borrowed or self._instances[block])
        alone = Task(block.claim, seconds, library=self.library_for(block))
        argued = self._checker.argues == "all" or not (borrowed or self._is_background(block))

        def submit(task: Task, share: float = 1) -> Ticket:
            task = replace(task, seconds=share * seconds, library=alone.library, satisfy=task.satisfy and satisfy)
            if not borrowed and not task.citations:
                task = replace(task, library=self._offering(block, task.claim))
            if borrowed:
                return self._checker.submit(replace(task, refute=False), _VERDICT_ONLY, urgent, argued)
            # A task that may not be refuted is no step of the author's.
            return self._checker.submit(
                task, _extras(block) if task.refute else Extras(repair=False), urgent, argued and task.refute
            )

        planned, vacuity = plan(block), None
        if block.kind == "axiom":
            self._started[block] = _Started(
                planned, [submit(replace(alone, prove=False, satisfy=False))], None, alone, submit
            )
            return
        tickets = [submit(each.task, SHARE if each.whole else 1) if each.task else None for each in planned.obligations]
        if satisfy and block.claim.hypotheses and not any(ticket and ticket.task.satisfy for ticket in tickets):
            vacuity = submit(_satisfying(block))
        self._started[block] = _Started(planned, tickets, vacuity, alone, submit)

    def _is_background(self, block: Block) -> bool:
        """Whether a report that is not asked for all proofs leaves this one out."""
        if block.instance:
            return block.instance.more is None or block.instance.refutes
        is_notable = bool(block.sources or block.constants)
        return self._has_own and not is_notable and is_library_file(self.loader.home[block][0])

    def library_for(self, block: Block) -> Library:
        path, file = self.loader.home[block]
        if not is_library_file(path):
            return self._checker.library
        earlier, seen = file.blocks[: file.blocks.index(block)], list(file.imports)
        for imported in seen:
            seen += [further for further in imported.imports if further not in seen]
            earlier += imported.blocks
        return self._checker.library.only(each.name for each in earlier)

    def _offering(self, block: Block, claim: Claim) -> Library:
        """The block's library, with the nearest of the user's lemmas that share a head with the claim."""
        path, file = self.loader.home[block]
        library, heads = self.library_for(block), heads_of([claim.conclusion])
        if is_library_file(path) or not heads:
            return library
        if file not in self._offers:
            visible = [each for each in file.names.values() if isinstance(each, Block) and each.kind in _CITABLE]
            own = [each for each in visible if not is_library_file(self.loader.home[each][0])]
            self._offers[file] = {each: heading_of(each) for each in reversed(own)}
        earlier = (
            (heading, Lemma(each.name, each.claim.statement))
            for each, heading in self._offers[file].items()
            if (heads & heading.shown) - BROAD or (heads & heading.shown and self.loader.home[each][1] is not file)
            if self.loader.home[each][1] is not file or each.place.line < block.place.line
        )
        return replace(library, own=tuple(islice(earlier, _MOST_OFFERED)))

    def _sure(self, block: Block, ticket: Ticket | None) -> Ticket | None:
        """A ticket whose proof takes none of the user's lemmas unasked but those that are proved."""
        while ticket and isinstance(library := ticket.task.library, Library) and (theorem := ticket.attempt.theorem):
            names = self.loader.home[block][1].names
            taken = [names[lemma.name] for _, lemma in library.own if lemma in theorem.lemmas]
            self._check(blocks := [each for each in taken if isinstance(each, Block)])
            unsure = {each.name for each in blocks if self._results[each].verdict != Verdict.PROVED}
            if not unsure:
                break
            rest = replace(library, own=tuple(each for each in library.own if each[1].name not in unsure))
            ticket = self._checker.submit(replace(ticket.task, library=rest), _extras(block), urgent=True, argued=True)
        return ticket

    def _finish(self, block: Block, started: _Started) -> Result:
        started = replace(started, tickets=[self._sure(block, ticket) for ticket in _widened(started)])
        name = block.name if block.kind in ("lemma", "theorem") else None
        if block.kind == "axiom":
            return _result(block, self._axiom(block, started.tickets[0]), ())
        pairs = list(zip(started.plan.obligations, started.tickets, strict=True))
        outcomes = [self._outcome(obligation, ticket) for obligation, ticket in pairs]
        tickets = [ticket for ticket in (*started.tickets, started.vacuity) if ticket]
        if block.constants:
            self._steps[block] = {each.task.claim: each.attempt.theorem for each in tickets if not each.attempt.witness}
        whole = len(pairs) == 1 and outcomes[0].claim == block.claim and tickets[0].task.refute
        outcome = self._vacuous(block, tickets)
        if outcome is None and whole and not (block.instance and block.instance.refutes):
            outcome = self._checker.settle(tickets[0], name)
        elif outcome is None:
            outcome = self._joined(block, started, outcomes, name)
        if outcome.verdict != Verdict.VACUOUS:
            outcomes = list(map(_if_impossible, outcomes))
        if outcome.verdict in _HOLDS:
            no_point = started.vacuity.attempt.warnings if started.vacuity else ()
            warnings = [*outcome.warnings, *no_point, *(warning for each in outcomes for warning in each.warnings)]
            outcome = replace(outcome, warnings=tuple(dict.fromkeys(warnings)))
        steps = [
            _step(obligation, each)
            for (obligation, _), each in zip(pairs, outcomes, strict=True)
            if obligation.step or each.verdict not in (*_HOLDS, Verdict.VACUOUS)
        ]
        uses = {*outcome.uses, *(use for step in steps for use in step.uses), *(each.name for each in block.cited)}
        seconds = sum(ticket.answer.seconds for ticket in tickets)
        return _result(block, replace(outcome, uses=tuple(sorted(uses)), seconds=seconds), steps)

    def _outcome(self, obligation: Obligation, ticket: Ticket | None) -> Outcome:
        if ticket is None:
            return Outcome(verdict=Verdict.UNKNOWN, reason=obligation.purpose)
        outcome = self._checker.settle(ticket)
        if obligation.step is None and outcome.verdict not in _HOLDS:
            return replace(outcome, reason="; ".join(filter(None, (obligation.purpose, outcome.reason))))
        return outcome

    def _axiom(self, block: Block, ticket: Ticket | None) -> Outcome:
        if ticket and ticket.attempt.witness and (outcome := self._checker.settle(ticket)).verdict in FALSE_VERDICTS:
            return outcome
        self._checker.ledger.postulate(block.name, block.claim)
        return Outcome(verdict=Verdict.ASSUMED, claim=block.claim, method="axiom", axioms=(block.name,))

    def _vacuous(self, block: Block, tickets: list[Ticket]) -> Outcome | None:
        for attempt in (ticket.attempt for ticket in tickets):
            theorem = attempt.theorem
            if theorem and theorem.conclusion == FALSE and theorem.hypotheses <= set(block.claim.facts):
                return self._checker.conclude(block.claim, Attempt(theorem, method=attempt.method))
        return None

    def _joined(self, block: Block, started: _Started, outcomes: list[Outcome], name: str | None) -> Outcome:
        pairs = zip(started.plan.obligations, outcomes, strict=True)
        failed = sorted({o.place.line for o, each in pairs if each.verdict not in (*_HOLDS, Verdict.VACUOUS)})
        unproved = [each.name for each in block.cited if self._results[each].verdict not in _HOLDS]
        reason = f"its proof fails at line{'s' * (len(failed) > 1)} {', '.join(map(str, failed))}"
        reason += f", and it cites what is not proved: {', '.join(unproved)}" if unproved else ""
        if not failed:
            theorems = [ticket.attempt.theorem for ticket in started.tickets if ticket and ticket.attempt.theorem]
            try:
                theorem = started.plan.join(theorems)
                if block.instance and block.instance.refutes:
                    self._counterexamples[block] = theorem
                return self._checker.conclude(block.claim, Attempt(theorem, method="proof"), name)
            except Rejected as error:
                reason = f"its steps do not add up to its statement: {error}"
        alone = self._checker.settle(self._checker.submit(started.alone, _extras(block), urgent=True))
        if alone.verdict in (*FALSE_VERDICTS, Verdict.VACUOUS):
            return alone
        if alone.verdict == Verdict.PROVED:
            reason += "; the statement itself is true, and would be proved if it had no proof"
        return Outcome(verdict=Verdict.UNKNOWN, claim=block.claim, reason=reason, plausible=alone.plausible)


def _widened(started: _Started) -> list[Ticket | None]:
    """A step that was not proved from some of the facts starts again with all."""
    return [
        started.submit(each.whole()) if each.whole and ticket and not _proves(ticket.attempt) else ticket
        for each, ticket in zip(started.plan.obligations, started.tickets, strict=True)
    ]


def _proves(attempt: Attempt) -> bool:
    return attempt.theorem is not None and attempt.witness is None and not attempt.warnings


def _extras(block: Block) -> Extras:
    return Extras(repair=block.kind != "erratum", tightest=True)  # an erratum is meant to stay false


def _satisfying(block: Block) -> Task:
    """The search for a point that meets the hypotheses, or for a contradiction among them."""
    return Task(Claim(block.claim.hypotheses, TRUE, block.claim.declared), refute=False)


def _in_order(blocks: Iterable[Block], done: Container[Block]) -> list[Block]:
    """The blocks and all that they cite, each after what it cites. A chain of citations may be thousands long."""
    order: dict[Block, None] = {}

    def waiting(candidates: Iterable[Block]) -> Iterator[Block]:
        return (block for block in candidates if block not in done and block not in order)

    stack = list(waiting(blocks))[::-1]
    while stack:
        if first := next(waiting(stack[-1].cited), None):
            stack.append(first)
        else:
            order[stack.pop()] = None
    return list(order)


def _if_impossible(outcome: Outcome) -> Outcome:
    """A step in a case that can't occur holds, like anything else there."""
    if outcome.verdict != Verdict.VACUOUS:
        return outcome
    return replace(outcome, verdict=Verdict.PROVED, method="contradiction")


def _step(obligation: Obligation, outcome: Outcome) -> Step:
    parts = relation_parts(outcome.claim.conclusion) if outcome.claim else None
    return Step(
        **outcome.as_fields(),
        place=obligation.place,
        relation=parts[1] if parts else "",
        terms=(parts[0], parts[2]) if parts else None,
        cited=tuple(reference.name for reference in obligation.step.by) if obligation.step else (),
        source=obligation.step,
    )


def _result(block: Block, outcome: Outcome, steps: Sequence[Step]) -> Result:
    return Result(
        **replace(outcome, claim=block.claim).as_fields(),
        name=block.name,
        kind=block.kind,
        place=block.place,
        statement=to_text(block.show),
        title=block.title,
        steps=tuple(steps),
        source=block,
    )
