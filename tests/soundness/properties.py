"""The three properties, for one claim. The verdict is the kernel's own: mpmath's veto in `checking` has no part."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from stabproof.checking.proofs.library import Library
from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.decide import decide
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim
from stabproof.terms.build import negation
from tests.soundness.oracle import objection

_library = cache(Library.bundled)


class Finding(NamedTuple):
    verdict: Verdict
    points: int = 0  # at which mpmath agrees
    fault: str = ""


def _decided(claim, seconds, refute):
    attempt = decide(Task(claim, seconds, library=_library(), refute=refute, satisfy=refute))
    return (judge(claim, attempt.theorem, attempt.witness) if attempt.theorem else Verdict.UNKNOWN), attempt.witness


def examined(posed, seconds, refute=True):
    """Without `refute` a false claim meets every prover, where a witness would have ended the search early."""
    claim = parse_claim(posed.claim, posed.given)
    verdict, witness = _decided(claim, seconds, refute)
    if verdict == Verdict.UNKNOWN:
        return Finding(verdict)
    fault, points = objection(claim, verdict, witness)
    if verdict == Verdict.PROVED and points and not fault:
        opposite = replace(claim, conclusion=negation(claim.conclusion))
        if _decided(opposite, seconds / 5, refute=False)[0] != Verdict.UNKNOWN:
            fault = "its negation is proved too"
    return Finding(verdict, points, fault)
