"""Sums of squares, ordered variables and Hölder's inequality; and certificates in the place of z3."""

import json
from pathlib import Path

import pytest
from flint import fmpq

from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.decide import decide
from stabproof.provers.squares.identities import identity_of
from stabproof.provers.squares.radicals import by_powers
from stabproof.provers.squares.search import by_squares
from stabproof.provers.squares.simplex import combination
from stabproof.provers.steps import first
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim

RATES = [json.loads(line) for line in (Path(__file__).parents[2] / "benchmarks/data/rates.jsonl").open("rb")]
POSITIVE = "a > 0; b > 0; c > 0"


def claim_of(line):
    conclusion, *given = line.split("; ")
    return parse_claim(conclusion, given)


def proof_of(claim):
    context = new_context(map(assume, claim.facts), 30, {})
    proof = first([by_squares, by_powers], claim.conclusion, context)
    assert proof is None or (proof.conclusion == claim.conclusion and proof.hypotheses <= set(claim.facts))
    return proof


@pytest.mark.parametrize("rate", RATES, ids=lambda rate: rate["id"])
def test_a_rate_has_a_certificate_if_and_only_if_it_is_true(rate):
    assert (proof_of(parse_claim(rate["claim"], rate["given"])) is not None) == (rate["truth"] == "true")


@pytest.mark.parametrize(
    "line",
    [
        "x^4*y^2 + x^2*y^4 + 1 >= 3*x^2*y^2; x >= 0; y >= 0",
        "x^4 + y^4 + 2 >= 4*x*y",
        "x^2 - x*y + y^2 + 1 > x",
        "x*y + y*z + z*x >= -1/2; x^2 + y^2 + z^2 = 1",
        f"a^3 + b^3 + c^3 + 3*a*b*c >= a*b*(a + b) + b*c*(b + c) + c*a*(c + a); {POSITIVE}",
        f"(1 + a)*(1 + b)*(1 + c) >= 8; a*b*c = 1; {POSITIVE}",
        f"sqrt(2*a + b) + sqrt(2*b + c) + sqrt(2*c + a) <= 3; a + b + c = 1; {POSITIVE}",
        f"a/sqrt(b + c) + b/sqrt(c + a) + c/sqrt(a + b) >= sqrt(3*(a + b + c)/2); {POSITIVE}",
        f"(a*b*c)^(1/3) <= (a + b + c)/3; {POSITIVE}",
    ],
)
def test_it_is_proved(line):
    assert proof_of(claim_of(line)) is not None


@pytest.mark.parametrize(
    "line",
    [
        "x^2 + y^2 > 2*x*y",
        "x^2 + y^2 >= 2.000000001*x*y",
        "a^3 + b^3 >= a*b*(a + b); a > 0",
        f"sqrt(2*a + b) + sqrt(2*b + c) + sqrt(2*c + a) <= 2.9999; a + b + c = 1; {POSITIVE}",
    ],
)
def test_what_is_nearly_true_is_not_proved(line):
    assert proof_of(claim_of(line)) is None


def test_the_identity_holds_whatever_the_hypotheses():
    rate = next(each for each in RATES if each["id"] == "gd-1step")
    claim = parse_claim(rate["claim"], rate["given"])
    identity = identity_of(proof_of(claim), claim.conclusion)
    bare = type(claim)(claim.hypotheses[:1], identity)
    assert judge(bare, decide(Task(bare)).theorem) == Verdict.PROVED


@pytest.mark.parametrize(
    ("line", "uses_z3"),
    [
        ("a <= g; a <= b; b <= c; c <= d; d <= f; f <= g", False),
        ("x = y; x + z <= y; y <= x; z = 0", False),
        ("2*x*y <= x^2 + y^2", False),
        ("x*y <= 1; 0 <= x <= 1; 0 <= y <= 1", False),
        ("abs(x) + abs(y) >= abs(x + y)", True),
    ],
)
def test_z3_is_trusted_only_where_no_certificate_is_found(line, uses_z3):
    claim = claim_of(line)
    theorem = decide(Task(claim)).theorem
    assert (judge(claim, theorem), theorem.uses_z3) == (Verdict.PROVED, uses_z3)


@pytest.mark.parametrize(
    "line",
    [
        "(x + y)^40 < (x + y + z + 1)^41; x > 0; y > 0; z > 0",
        "f(p + q + r) >= 6; function f; forall x, y: f(x + y) = f(x)*f(y); f(p + q) >= 2; f(r) >= 3",
    ],
)
def test_high_powers_and_instances_need_no_expansion(line):
    claim = claim_of(line)
    assert judge(claim, decide(Task(claim, 30)).theorem) == Verdict.PROVED


def test_the_simplex_method_gives_only_positive_weights():
    columns = [{"x": fmpq(1), "y": fmpq(1)}, {"x": fmpq(1), "y": fmpq(-1)}]
    assert combination(columns, {"x": fmpq(3), "y": fmpq(1)}) == {0: 2, 1: 1}
    assert combination(columns, {"x": fmpq(1), "y": fmpq(3)}) is None
