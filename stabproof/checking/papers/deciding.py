"""Putting one posed step to the workers: for a proof from given premises, or for a witness."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from stabproof.checking import following
from stabproof.checking.checker import Checker
from stabproof.checking.deciding import Extras
from stabproof.checking.papers.posing import Posed
from stabproof.checking.papers.premises import Support
from stabproof.checking.papers.steps import Decision
from stabproof.checking.results import Outcome
from stabproof.checking.reviews import Premise
from stabproof.documents.notation import text
from stabproof.kernel.verdicts import Verdict
from stabproof.provers.following.obligations import Following, Obligation
from stabproof.provers.task import Attempt, Task
from stabproof.terms.build import FALSE
from stabproof.terms.claims import Claim
from stabproof.workers.pool import Job, Stopped

_MOST_CONTRADICTIONS = 2


class Decider:
    """Equal obligations share one job."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self._jobs: dict[str, Job] = {}

    def start(self, obligation: Obligation) -> tuple[str, Job]:
        obligation = replace(obligation, library=self.checker.library)
        key = following.key_of(obligation)
        if key not in self._jobs:
            entry = self.checker.entry(key)
            self._jobs[key] = self.checker.start(following.answer, obligation, entry, seconds=obligation.seconds)
        return key, self._jobs[key]

    def _search(self, obligation: Obligation) -> Following:
        key, job = self.start(obligation)
        self.checker.pool.hurry(job)
        try:
            found: Following = job.result()
        except Stopped as stopped:
            self.checker.heed()
            found = Following(blocked=str(stopped))
            if stopped.over_limit and (entry := self.checker.entry(key)):
                following.remember(found, entry)
        return found

    def prove(self, posed: Posed, supports: Sequence[Support], seconds: float) -> Decision:
        offered = list(supports)
        for tries_left in reversed(range(_MOST_CONTRADICTIONS + 1)):
            obligation = posed.obligation(offered, seconds)
            found = self._search(obligation)
            stale = [offered[at] for at in found.contradictory or () if offered[at].standing != "firm"]
            if not stale or not tries_left:
                break
            # One of them was meant for other values of its symbols, most likely the furthest.
            offered.remove(stale[-1])
        if found.contradictory is not None:
            return self._without_cases(posed, [offered[at] for at in found.contradictory], seconds)
        unmet = tuple((offered[each.offer], each) for each in found.unmet)
        if found.theorem is None:
            reason = found.blocked or _no_proof(posed)
            outcome = Outcome(verdict=Verdict.UNKNOWN, reason=reason, plausible=found.plausible, seconds=found.seconds)
            return Decision(outcome, unmet=unmet, needs=found.needs)
        hypotheses = (*obligation.claim(found.used).hypotheses, *(each.hypothesis for each in found.unmet))
        attempt = Attempt(found.theorem, method=found.method, warnings=found.warnings)
        outcome = replace(self.checker.conclude(Claim(hypotheses, obligation.goal), attempt), seconds=found.seconds)
        used = tuple(offered[at] for at in found.used)
        grants = (grant for read in (posed.goal, *(each.read for each in used)) for grant in read.granted)
        granted = tuple(dict.fromkeys(Premise(grant.standing, grant.text, posed.relation.place) for grant in grants))
        return Decision(outcome, used, unmet, granted)

    def refute(self, claim: Claim, seconds: float, repair: bool = False) -> Outcome:
        return self.checker.settle(self.checker.submit(Task(claim, seconds, prove=False), Extras(repair), urgent=True))

    def _without_cases(self, posed: Posed, used: Sequence[Support], seconds: float) -> Decision:
        """Only the user's own directives can make a step vacuous: prose may have been misread, or be a reductio."""
        relation = posed.relation
        if not used and not (posed.goal.opaque or posed.goal.doubts or relation.doubts) and relation.asserted:
            outcome = self.refute(Claim((), posed.goal.term), seconds)
            if outcome.verdict == Verdict.UNDEFINED:
                return Decision(outcome)
        if used and all(each.fact and each.fact.origin == "directive" for each in used):
            claim = posed.obligation(used, seconds).claim(range(len(used)))
            ticket = self.checker.submit(Task(Claim(claim.hypotheses, FALSE), seconds, satisfy=False), urgent=True)
            if (outcome := self.checker.settle(ticket)).verdict == Verdict.VACUOUS:
                return Decision(replace(outcome, claim=claim), tuple(used))
        lines = ", ".join(map(str, sorted({each.place.line for each in used})))
        reason = f"what was read from lines {lines} leaves no case in which its sides are defined"
        return Decision(Outcome(verdict=Verdict.UNKNOWN, reason=reason if used else "its sides are never defined"))


def _no_proof(posed: Posed) -> str:
    if posed.goal.opaque:
        return f"no proof was found from what is known of {', '.join(sorted(map(text, posed.goal.opaque))[:4])}"
    return "; ".join(["no proof was found", *posed.relation.doubts])
