"""Checking a changed copy of a bundled result, in this process, with as little work as the change needs.

A step keeps the theorem that it had, if that still fits. The others are proved again, up to the first that fails. The
kernel then joins them and compares the whole with the changed statement. Cited results are taken on credit.
"""

import time
from dataclasses import replace
from typing import NamedTuple

from stabproof.checking.checker import Checker
from stabproof.checking.proofs.library import BUNDLED
from stabproof.checking.proofs.obligations import plan
from stabproof.kernel.theorem import Rejected
from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.decide import decide

_proofs = Checker().proofs


def bundled_results():
    """Each lemma and theorem, with its file's path and content."""
    for path in sorted(BUNDLED.rglob("*.proof")):
        file = _proofs.loader.load(path)
        yield from ((block, path, file) for block in file.blocks if block.kind in ("lemma", "theorem"))


class Recheck(NamedTuple):
    verdict: Verdict
    line: int = 0  # of the first step that fails
    changed: tuple = ()  # the claims of the steps that were proved again


class Original:
    """A result with the theorems of its steps."""

    def __init__(self, block):
        self.library, self.steps, self.seconds = _proofs.library_for(block), [], {}
        for obligation in plan(block).obligations:
            started = time.process_time()
            theorem = self._decide(obligation.task, 10).theorem
            if theorem is None:
                raise RuntimeError(f"{obligation.place}: this step of `{block.name}` fails as it stands")
            self.steps.append((obligation.task, theorem))
            self.seconds[obligation.place.line] = time.process_time() - started

    def _decide(self, task, seconds):
        return decide(replace(task, seconds=seconds, library=self.library, satisfy=False))

    def _kept(self, task):
        for old, theorem in self.steps:
            same = old.claim.target == task.claim.target and old.citations == task.citations
            if same and theorem.hypotheses <= set(task.claim.facts):
                return theorem
        return None

    def recheck(self, block, least):
        """A step gets `least` seconds, and twice what it took as it stood."""
        planned = plan(block)
        if failed := [each for each in planned.obligations if each.task is None]:
            return Recheck(Verdict.UNKNOWN, failed[0].place.line)
        theorems, changed = [], []
        for task, place, *_ in planned.obligations:
            if (theorem := self._kept(task)) is None:
                attempt = self._decide(task, least + 2 * self.seconds.get(place.line, 0))
                theorem = attempt.theorem
                if theorem is None or attempt.witness:
                    return Recheck(
                        judge(task.claim, theorem, attempt.witness) if theorem else Verdict.UNKNOWN, place.line
                    )
                changed.append(task.claim)
            theorems.append(theorem)
        try:
            return Recheck(judge(block.claim, planned.join(theorems)), changed=tuple(changed))
        except Rejected:
            return Recheck(Verdict.UNKNOWN, block.place.line)
