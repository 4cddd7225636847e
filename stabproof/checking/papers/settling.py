"""One relation of a paper, from its first job to its verdict and its findings.

Every step starts at once, as if the formulas that it may use were sound. Only then is it asked whether those that it
did use have a finding; if so, it is tried again without them. A relation's verdict so depends on nothing but what it
rests on, which is why `--only` and `--jobs` can't change it.

A step may cite a result that comes later, and a statement rests on its proof. Such a later formula is judged as it
stands, without asking in turn what that rests on, so that no question goes in a circle.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from stabproof.checking.checker import Cancelled, Checker
from stabproof.checking.findings import Findings
from stabproof.checking.papers import faults, obstacles
from stabproof.checking.papers.budgets import Budgets
from stabproof.checking.papers.deciding import Decider
from stabproof.checking.papers.posing import Posed, doubted
from stabproof.checking.papers.premises import Support
from stabproof.checking.papers.steps import Decision, bare_step, step_of
from stabproof.checking.papers.suspecting import warnings_on
from stabproof.checking.results import FALSE_VERDICTS, Outcome, Step
from stabproof.checking.reviews import Finding
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.model.paper import Paper, Relation
from stabproof.documents.notation import Notation
from stabproof.errors import InputError
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.following.obligations import AMPLE
from stabproof.terms.claims import Claim

Kept = TypeVar("Kept")
_WRONG = (*FALSE_VERDICTS, Verdict.VACUOUS)
_SLIPS = ("likely-slip", "statement-mismatch")


class Settled(NamedTuple):
    step: Step
    findings: tuple[Finding, ...] = ()

    @property
    def is_flawed(self) -> bool:
        return any(finding.severity != "note" for finding in self.findings)


# What became of another relation, by its index. None if that is not to be asked.
Ask = Callable[[int], Settled | None]


class Settler:
    def __init__(self, paper: Paper, checker: Checker) -> None:
        self.paper, self.checker = paper, checker
        self.notation = Notation(paper)
        self.findings = Findings(paper, self.notation)
        self.budgets = Budgets(paper, checker.timeout)
        self.decider = Decider(checker)
        self._posed: dict[int, Posed | Step] = {}
        self._settled: dict[tuple[int, bool], Settled] = {}

    def start(self, relation: Relation) -> Posed | Step:
        """Pose it and submit its first job. One that can't be posed has its result at once."""
        if relation.index not in self._posed:
            self._posed[relation.index] = self._guarded(relation, lambda: self._start(relation))
        return self._posed[relation.index]

    def _start(self, relation: Relation) -> Posed | Step:
        if relation.display.skipped:
            return bare_step(relation, Verdict.SKIPPED, "a directive skips it")
        posed = Posed(relation, self.notation)
        if not _only_names(relation):
            self.decider.start(posed.obligation(_offered(posed), self.budgets.of(relation)))
        return posed

    def settle(self, relation: Relation, in_full: bool = True) -> Settled:
        if (relation.index, in_full) not in self._settled:

            def ask(index: int) -> Settled | None:
                return self.settle(self.paper.relations[index], index < relation.index) if in_full else None

            found = self._guarded(relation, lambda: self._settle(relation, ask))
            self._settled[relation.index, in_full] = found if isinstance(found, Settled) else Settled(found)
        return self._settled[relation.index, in_full]

    def _guarded(self, relation: Relation, work: Callable[[], Kept]) -> Kept | Step:
        """Whatever goes wrong spoils this relation alone."""
        self.checker.heed()
        try:
            return work()
        except (Unreadable, InputError) as error:
            why = error.message if isinstance(error, InputError) else error
            return bare_step(relation, Verdict.SKIPPED, f"it could not be read: {why}", unread=True)
        except Exception as error:
            if isinstance(error, Cancelled) or os.environ.get("STABPROOF_DEBUG"):
                raise
            return bare_step(relation, Verdict.UNKNOWN, f"internal error: {type(error).__name__}: {error}")

    def _settle(self, relation: Relation, ask: Ask) -> Settled:
        posed = self.start(relation)
        if relation.display.skipped and isinstance(posed, Step):
            return Settled(posed)
        if isinstance(posed, Step):
            return Settled(posed, self._of_form(relation))
        if _only_names(relation):
            return Settled(step_of(posed, Decision(Outcome(verdict=Verdict.SKIPPED))), self._of_form(relation))
        seconds = self.budgets.of(relation)
        first = self._as_strictly(posed, self.decider.prove(posed, _offered(posed), seconds), seconds)
        decision = self._on_sound_premises(posed, first, ask)
        is_claimed = relation.asserted and relation.role in ("step", "statement")
        # A statement can follow from a false step of its proof.
        is_settled = decision.followed and (relation.role == "step" or not decision.rests_on)
        if is_claimed and not is_settled and decision.outcome.verdict not in _WRONG:
            decision = self._refuted(posed, decision, ask)
        step = step_of(posed, decision)
        if step.verdict in _WRONG:
            return Settled(step, self._of_a_false_step(posed, step))
        # What the reading granted, such as a sort, is no doubt about the step's own formula.
        if replace(first, granted=()).followed:
            return Settled(step, tuple(each.finding for each in self.findings.of_a_true_step(relation)))
        found = (*(self._unmet(posed, decision) if is_claimed else ()), *self._suspicions(posed))
        if decision.is_unsupported and not relation.accepted and not Settled(step, found).is_flawed:
            found = (faults.unsupported_step(relation, step, self.findings.affects(relation)), *found)
        return Settled(step, found)

    def _as_strictly(self, posed: Posed, decision: Decision, seconds: float) -> Decision:
        """Without what the generous reading granted, if the same premises give the step in the strict one."""
        matters = any(each.kind == "guess" for each in decision.granted) or decision.rests_on == decision.granted
        if not (decision.holds and decision.granted and matters):
            return decision
        with suppress(Unreadable):
            strict = Posed(posed.relation, self.notation, generous=False)
            facts = {each.fact for each in decision.used}
            kept = [each for each in strict.supports if each.fact in facts or each.standing in ("firm", "standard")]
            again = self.decider.prove(strict, kept, seconds / 2)
            if again.holds and (again.followed, -len(again.rests_on)) > (decision.followed, -len(decision.rests_on)):
                return again
        return decision

    def _on_sound_premises(self, posed: Posed, decision: Decision, ask: Ask) -> Decision:
        """A refuted formula is no premise, and one with a warning is a guess."""
        offered, seconds = _offered(posed), self.budgets.of(posed.relation)
        while decision.holds:
            links = {link: ask(link) for each in decision.used if each.standing != "firm" for link in each.asserted_by}
            flawed = {link for link, found in links.items() if found and found.is_flawed}
            false = {link for link, found in links.items() if found and found.step.verdict in _WRONG}
            kept = [each for each in offered if false.isdisjoint(each.asserted_by)]
            spoilt = [each for each in kept if each.standing != "guess" and not flawed.isdisjoint(each.asserted_by)]
            if not spoilt and len(kept) == len(offered):
                return _with_proved_premises(posed, decision, ask)
            offered = [doubted(each) if each in spoilt else each for each in kept]
            decision = self.decider.prove(posed, offered, seconds)
        return decision

    def _refuted(self, posed: Posed, decision: Decision, ask: Ask) -> Decision:
        """A witness refutes the step if nothing stands in the way. If something does, it is only shown."""
        relation, seconds = posed.relation, self.budgets.of(posed.relation)
        is_ample, plausible = seconds >= AMPLE, decision.outcome.plausible
        reasons = obstacles.of_the_step(posed)
        if posed.goal.opaque or ((plausible or reasons) and not is_ample):
            return decision
        test = obstacles.test_of(posed, ())
        is_mild = obstacles.are_mere_names(posed, test, [*reasons, *test.obstacles])
        if reasons and plausible is not False and not is_mild:
            return decision
        if not reasons and not test.obstacles:
            links = {link: ask(link) for each in test.met for link in each.asserted_by}
            decided = (Verdict.PROVED, *_WRONG)
            test = obstacles.test_of(
                posed, [at for at, found in links.items() if found and found.step.verdict in decided]
            )
        reasons += test.obstacles
        if reasons and (decision.holds or not is_ample or relation.role != "step"):
            return decision
        share = 4 if (reasons and not is_mild) or decision.holds else 1
        outcome = self.decider.refute(test.claim, seconds / share, repair=True)
        if outcome.verdict not in (FALSE_VERDICTS if not posed.goal.term.free else [Verdict.REFUTED]):
            return decision
        if reasons:
            reason = f"it fails at this point, but may be right: {'; '.join(reasons[:3])}"
            outcome = replace(outcome, verdict=Verdict.UNKNOWN, reason=reason)
            return replace(decision, outcome=outcome, is_unsupported=is_mild)
        return Decision(outcome, test.met)

    def _of_form(self, relation: Relation) -> tuple[Finding, ...]:
        return tuple(each.finding for each in self.findings.of_form(relation))

    def _suspicions(self, posed: Posed) -> Iterator[Finding]:
        return warnings_on(posed, self.findings, self.notation, self.decider, self.budgets.of(posed.relation))

    def _of_a_false_step(self, posed: Posed, step: Step) -> tuple[Finding, ...]:
        found = list(self._suspicions(posed))
        slips = [each for each in found if each.code in _SLIPS and each.place == step.place]
        error = faults.false_step(posed.relation, step, slips, self.findings.affects(posed.relation))
        return error, *(each for each in found if each not in slips)

    def _unmet(self, posed: Posed, decision: Decision) -> Iterator[Finding]:
        """A hypothesis that was merely not proved gets no warning: it has to be false, or to fail at a witness."""
        relation = posed.relation
        for lemma, unmet in decision.unmet if not relation.accepted else ():
            witness = None
            if not lemma.named or lemma.standing == "guess" or lemma.read.doubts:
                continue
            if not unmet.denied:
                test = obstacles.test_of(posed, ())
                known = posed.goal.term.free.union(*(each.term.free for each in test.met if each.standing == "firm"))
                is_plain = unmet.hypothesis.free <= known and unmet.hypothesis.free.isdisjoint(lemma.read.opaque)
                if not (decision.holds and is_plain) or relation.context.unread or test.obstacles:
                    continue
                given = (each.term for each in test.met if each.fact is not lemma.fact)
                claim = Claim((*given, *posed.conditions), unmet.hypothesis)
                outcome = self.decider.refute(claim, self.budgets.of(relation))
                if outcome.verdict != Verdict.REFUTED:
                    continue
                witness = outcome.point
            yield faults.unmet_hypothesis(relation, lemma, unmet.hypothesis, witness, self.findings.affects(relation))
            return


def _only_names(relation: Relation) -> bool:
    return relation.sign in (":=", "=:") or (relation.role == "definition" and relation.previous is None)


def _offered(posed: Posed) -> list[Support]:
    """What the text does not claim is shown as proved if its hypotheses give it, and is otherwise passed over."""
    if posed.relation.role == "step" or (posed.relation.role == "statement" and posed.relation.asserted):
        return posed.supports
    return [each for each in posed.supports if each.standing == "firm"]


def _with_proved_premises(posed: Posed, decision: Decision, ask: Ask) -> Decision:
    """An earlier step is as good as a hypothesis if this very formula was proved, from hypotheses that still hold."""
    firm = {each.term for each in posed.supports if each.standing == "firm"}
    used = []
    for each in decision.used:
        before = ask(each.asserted_by[0]) if each.standing == "earlier" and len(each.asserted_by) == 1 else None
        claim = before.step.claim if before and before.step.verdict == Verdict.PROVED else None
        if (
            claim
            and claim.conclusion == each.term
            and firm.union(posed.conditions, each.read.axioms).issuperset(claim.hypotheses)
        ):
            each = replace(each, standing="firm")
        used.append(each)
    return replace(decision, used=tuple(used))
