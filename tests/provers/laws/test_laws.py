"""Steps on order, expectations, finite sets and norms, which the provers take with no lemma cited."""

from dataclasses import replace
from pathlib import Path

import pytest

from stabproof.checking.proofs.library import Library
from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.decide import decide
from stabproof.provers.task import FINITE_MEANS, Task
from stabproof.syntax.claims import parse_claim


def lines(name):
    return Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()[1:]


def verdict(line, seconds, *granted):
    text, _, given = line.partition(" @ ")
    claim = parse_claim(text, given.split("; "))
    claim = replace(claim, hypotheses=(*claim.hypotheses, *granted))
    attempt = decide(Task(claim, seconds, library=Library.bundled(), refute=False, satisfy=False))
    return attempt.theorem and judge(claim, attempt.theorem)


@pytest.mark.parametrize("line", lines("order") + lines("sets_and_norms"))
def test_it_is_proved(line):
    assert verdict(line, 10) == Verdict.PROVED


@pytest.mark.parametrize("line", lines("means") + lines("chance"))
def test_it_is_proved_where_means_are_finite(line):
    assert verdict(line, 10, FINITE_MEANS) == Verdict.PROVED


@pytest.mark.parametrize("line", lines("false"))
def test_a_law_without_its_hypothesis_gives_neither_a_proof_nor_a_crash(line):
    assert verdict(line, 0.4, FINITE_MEANS) is None
