"""Generated claims of every family. `many_claims` is the long mode.

What is proved has no counterexample under mpmath, every witness holds, and no claim is proved along with its negation.
"""

from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stabproof.kernel.verdicts import Verdict
from stabproof.syntax.claims import parse_claim
from stabproof.terms.claims import Witness
from stabproof.terms.tree import num
from tests.soundness.families import FAMILIES, Posed, generated
from tests.soundness.oracle import objection
from tests.soundness.properties import examined


@pytest.mark.parametrize("family", FAMILIES)
def test_no_verdict_is_wrong(family):
    verdicts = Counter()

    @settings(max_examples=10, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.randoms(use_true_random=True).map(lambda random: generated(random, family)), st.integers(0, 3))
    def holds(posed, turn):
        finding = examined(posed, 0.15, refute=turn < 3)
        verdicts[finding.verdict] += 1
        assert not finding.fault

    holds()
    assert set(verdicts) - {Verdict.UNKNOWN}


@pytest.mark.parametrize(
    "line",
    [
        "x^2 > 0 |",
        "x/x = 1 | -1 <= x <= 1",
        "1 + x <= exp(x) - 10^(-40) |",
        "exp(x) <= 1 + x + x^2 | x <= 1.8",
        "x*y < 1 | y > 0; 0 < x <= 1/y",
        "n^2 >= n | n >= 0",
        "sum(1, k, 1, n) = n | integer n",
        "sum(x^k, k, 0, oo) >= 1 | 0 <= x <= 1",
        "integral(s^2, s, 0, x) >= 0 |",
        "integral(s/s, s, -1, 1) = 2 |",
        "inner(u, v) < norm(u)*norm(v) | vector u, v",
        "KL(P, Q) = KL(Q, P) | distribution P, Q",
        "E[X*Y] = E[X]*E[Y] | random X, Y",
        "sum(a(k), k, 1, 2) >= a(1) | sequence a",
    ],
)
def test_the_oracle_would_catch_a_false_proof(line):
    assert objection(parse_claim(*Posed.read(line)), Verdict.PROVED)[0]


@pytest.mark.parametrize(
    "value, verdict, wrong",
    [
        (-1, "refuted", False),
        (0, "undefined", False),
        (0, "refuted", True),
        (-1, "undefined", True),
        (1, "refuted", True),
        (-9, "refuted", True),
    ],
)
def test_the_oracle_would_catch_a_false_witness(value, verdict, wrong):
    claim = parse_claim("1/x > 0", ["x > -5"])
    assert bool(objection(claim, verdict, Witness({claim.variables[0]: num(value)}))[0]) == wrong


def test_the_oracle_would_catch_hypotheses_that_are_wrongly_called_contradictory():
    assert objection(parse_claim("x > 0", ["1 <= x <= 1"]), Verdict.VACUOUS)[0]
    assert not objection(parse_claim("x > 0", ["1 < x <= 1"]), Verdict.VACUOUS)[0]
