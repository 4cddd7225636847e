"""Choosing a step's premises, and peeling what its sides share."""

from functools import partial

import pytest

from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.following.calculating import by_calculation
from stabproof.provers.following.invariants import signs_by_definition
from stabproof.provers.following.obligations import Obligation, Offer, Trust
from stabproof.provers.following.peeling import peeled
from stabproof.provers.following.search import follow
from stabproof.provers.following.unrolling import unrollings
from stabproof.provers.steps import attempt
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume
from stabproof.syntax.claims import parse_claim
from stabproof.terms.printing import to_text

FIRM, STANDARD, ASSERTED, GUESS = Trust


def obligation(goal, *offers, lemma=False):
    claim = parse_claim(goal, ["function g", *(text for text, _ in offers)])
    given = zip(claim.hypotheses, offers, strict=True)
    listed = (Offer(term, trust, lemma=lemma and term.op == "forall") for term, (_, trust) in given)
    return Obligation(claim.conclusion, offers=tuple(listed), seconds=3)


def test_the_proof_rests_on_the_premises_that_it_needs_and_no_others():
    posed = obligation("a <= c + 1", ("u^2 <= v + w", ASSERTED), ("a <= b^2", ASSERTED), ("b^2 <= c", ASSERTED))
    found = follow(posed)
    assert found.used == (1, 2)
    assert judge(posed.claim(found.used), found.theorem) == Verdict.PROVED


def test_a_guess_is_not_used_where_a_hypothesis_will_do():
    assert follow(obligation("x + x^3 >= 0", ("x > 0", GUESS), ("x >= y^2", FIRM))).used == (1,)


def test_a_lemma_is_applied_at_other_arguments():
    found = follow(obligation("g(3*y) <= 6*y", ("forall x > 0: g(x) <= 2*x", ASSERTED), ("y > 1", FIRM), lemma=True))
    assert (found.used, found.unmet) == ((0, 1), ())


def test_a_false_hypothesis_of_a_lemma_is_reported_and_gives_no_proof():
    found = follow(obligation("g(y) <= 2*y", ("forall x > 1: g(x) <= 2*x", ASSERTED), ("y < 1", FIRM), lemma=True))
    assert found.theorem is None
    assert [(to_text(each.hypothesis), each.denied) for each in found.unmet] == [("y > 1", True)]


def test_premises_that_contradict_each_other_give_no_proof():
    found = follow(obligation("x >= 5", ("x > 1", FIRM), ("x < 0", FIRM)))
    assert (found.theorem, found.contradictory) == (None, (0, 1))


@pytest.mark.parametrize(
    ("step", "core"),
    [
        ("a + sqrt(b + x) <= sqrt(y + b) + a", "x <= y"),
        ("c - 2*exp(x) <= c - 2*exp(y)", "y <= x"),
        ("f(x + z) = f(y + z)", "x = y"),
        ("f(x) <= f(y)", "f(x) <= f(y)"),
        ("c*x <= c*y", "c*x <= c*y"),
    ],
)
def test_peeling_leaves_a_relation_that_implies_the_step(step, core):
    goal = parse_claim(step, ["function f"]).conclusion
    assert to_text(peeled(goal, lambda term: not term.free)) == core


def calculated(goal, *given):
    claim = parse_claim(
        goal, ["vector u, v, w", "integer n", "p : integer -> vector", "a, b : integer -> real", *given]
    )
    proof = new_context(map(assume, claim.hypotheses)).limited(2, partial(by_calculation, claim.conclusion))
    assert proof is None or (proof.conclusion == claim.conclusion and proof.hypotheses <= set(claim.hypotheses))
    return proof is not None


@pytest.mark.parametrize(
    ("goal", "right", "wrong", "given"),
    [
        ("c*norm(u - w) <= c*norm(u - v) + @*c*norm(w - v)", "1", "1/2", ["c > 0"]),
        ("norm(u + v - w)^2 <= @*(norm(u)^2 + norm(v)^2 + norm(w)^2)", "3", "2", []),
        ("norm(sum(p(k), k, 1, n))^2 <= @*sum(norm(p(k))^2, k, 1, n)", "n", "1", ["n >= 1"]),
        ("norm(sum(p(k), k, 1, n)) <= @*sum(norm(p(k)), k, 1, n)", "1", "1/2", []),
        ("sum(b(k)*(if k = n then a(k) else 0), k, 1, n + 2) = b(@)*a(n)", "n", "1", ["n >= 1"]),
        (
            "log(a(n)/a(0)) <= @*sum(b(k), k, 0, n - 1)",
            "1",
            "1/2",
            ["n >= 1", "forall integer k: a(k) > 0", "forall integer k: a(k + 1)/a(k) <= 1 + b(k)"],
        ),
        ("log(x/z) >= log(c) + @*y", "1", "2", ["x > 0", "z > 0", "c > 0", "x >= c*z*exp(y)"]),
        ("x <= (y + 2*z)/@", "c", "(2*c)", ["c > 0", "c*x <= y + s", "s <= 2*z"]),
        ("sum(b(k), k, 1, n) <= a(1) - a(@)", "n + 1", "n", ["n >= 1", "forall integer k: b(k) <= a(k) - a(k + 1)"]),
        ("a(2) <= @*sum(a(k), k, 1, n)", "1", "1/2", ["n >= 2", "forall integer k: a(k) >= 0"]),
        ("exp(x*y) <= 1 + x*y + @*x^2*y^2", "1", "1/3", ["x*y <= 1", "forall z <= 1: exp(z) <= 1 + z + z^2"]),
        ("abs(x*y - z*s) <= abs(x - z)*abs(y) + abs(@)*abs(y - s)", "z", "s", []),
        ("norm(x*u - y*v) <= abs(x)*norm(u - v) + abs(x - y)*norm(@)", "v", "u", []),
        ("abs(inner(u, v) - inner(w, w)) <= norm(u - w)*norm(v) + norm(@)*norm(v - w)", "w", "u", []),
    ],
)
def test_a_calculation_proves_the_right_step_and_not_its_neighbour(goal, right, wrong, given):
    assert calculated(goal.replace("@", right), *given)
    assert not calculated(goal.replace("@", wrong), *given)


def test_a_premise_is_not_multiplied_by_what_may_be_negative():
    assert not calculated("c*x^3 <= c*y^3 + c*z", "x^3 <= y^3 + z")


@pytest.mark.parametrize(
    ("rule", "count"),
    [
        ("forall integer k >= 1: a(k + 1) = a(k)*exp(b(k))", 3),
        ("forall integer k >= 2: a(k) = a(k - 1)*(1 + b(k)^2)", 3),
        ("forall integer k >= 1: a(k + 1) = a(k)*b(k)", 1),
        ("forall integer k >= 1: a(k + 2) = a(k)*exp(b(k))", 1),
    ],
)
def test_a_sequence_keeps_its_sign_only_if_its_rule_does(rule, count):
    given = ["a, b : integer -> real", "integer n", "n >= 1", "a(1) = 2", rule, "s = sum(a(k), k, 1, n)"]
    claim = parse_claim("s > 1", given)
    bound, *rules = map(assume, claim.hypotheses)
    signs = signs_by_definition(claim.conclusion, new_context([bound]), rules)
    assert len(signs) == count
    assert all(each.hypotheses <= set(claim.hypotheses) for each in signs)
    assert (to_text(signs[-1].conclusion) == "0 < s") == (count == 3)


@pytest.mark.parametrize(
    ("rule", "goal", "right", "wrong"),
    [
        ("a(k + 1) <= r*a(k) + b(k)", "a(n) <= r^n*a(0) + sum(r^(n - @ - k)*b(k), k, 0, n - 1)", "1", "0"),
        ("a(k + 1) <= r*a(k) + 1 - r", "a(n) <= r^n*a(0) + @", "1", "r"),
        ("a(k + 1) = a(k)*exp(b(k))", "a(n) = a(0)*exp(sum(b(k), k, 0, @))", "n - 1", "n"),
        (
            "a(k + 1) = b(k)*a(k) + r",
            "a(n) = a(0)*prod(b(j), j, 0, n - 1) + sum(r*prod(b(j), j, @, n - 1), k, 0, n - 1)",
            "k + 1",
            "k",
        ),
    ],
)
def test_a_recursion_is_unrolled(rule, goal, right, wrong):
    given = ["a, b : integer -> real", "integer n", "n >= 0", "r > 0", "r < 1", f"forall integer k >= 0: {rule}"]

    def is_unrolled(text):
        claim = parse_claim(text, given)
        facts = [*map(assume, claim.hypotheses)]
        prove = partial(attempt, next(unrollings(claim.conclusion, facts)).prove, claim.conclusion, by_calculation)
        return new_context(facts, 1).limited(1, prove) is not None

    assert is_unrolled(goal.replace("@", right))
    assert not is_unrolled(goal.replace("@", wrong))
