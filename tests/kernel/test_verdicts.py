import json

import pytest

from stabproof.kernel import certificates
from stabproof.kernel.certificates import certificate_of, replay
from stabproof.kernel.evaluation import evaluate
from stabproof.kernel.logic import assume, cite, instantiate, tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import RULES, Lemma, Rejected
from stabproof.kernel.verdicts import Ledger, Verdict, at_witness, dimension_of, judge, satisfies
from stabproof.provers.decide import decide
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim
from stabproof.terms.build import DIM, FALSE, TRUE, declare, integ
from stabproof.terms.claims import Claim, Witness
from stabproof.terms.definedness import define
from stabproof.terms.sorts import REAL, points, space
from stabproof.terms.tree import lam, num, point, var

x, y = declare("x y")
POSITIVE = Claim((x > 1,), x > 0)


def proof(claim, *more):
    return smt(claim.target, "linear", 10_000, *map(assume, claim.facts), *more)


def at(claim, value, verdict):
    witness = Witness({x: value})
    return evaluate(at_witness(claim, witness, verdict)), witness


def test_a_proof_from_the_hypotheses_proves():
    assert judge(POSITIVE, proof(POSITIVE)) == Verdict.PROVED


def test_a_contradiction_makes_the_claim_vacuous():
    claim = Claim((x > 1, x < 0), y > 0)
    assert judge(claim, smt(FALSE, "linear", 10_000, *map(assume, claim.facts))) == Verdict.VACUOUS


@pytest.mark.parametrize("theorem", [assume(x > 0), assume(x > 1), assume(FALSE)])
def test_a_proof_of_something_else_or_from_more_is_refused(theorem):
    with pytest.raises(Rejected):
        judge(POSITIVE, theorem)


def test_a_proof_must_show_definedness_too():
    claim = Claim((), 0 * (1 / x) <= 0)
    with pytest.raises(Rejected):
        judge(claim, smt(claim.conclusion, "linear", 10_000))


def test_a_witness_refutes_or_shows_a_pole():
    claim = Claim((x < 5,), 1 / x > 0)
    assert judge(claim, *at(claim, num(-1), Verdict.REFUTED)) == Verdict.REFUTED
    assert judge(claim, *at(claim, num(0), Verdict.UNDEFINED)) == Verdict.UNDEFINED


@pytest.mark.parametrize(
    "value, verdict",
    [
        (num(0), Verdict.REFUTED),
        (num(-1), Verdict.UNDEFINED),
        (num(1), Verdict.REFUTED),
        (num(-9), Verdict.REFUTED),
        (num(1) / 0 - 1, Verdict.REFUTED),
    ],
)
def test_a_witness_must_have_a_value_meet_the_hypotheses_and_fail_as_it_says(value, verdict):
    with pytest.raises(Rejected):
        at(Claim((x > -5,), 1 / x > 0), value, verdict)


@pytest.mark.parametrize("values", [{}, {x: y}, {x: TRUE}])
def test_a_witness_gives_each_variable_a_closed_value_of_its_sort(values):
    with pytest.raises(Rejected):
        at_witness(POSITIVE, Witness(values), Verdict.REFUTED)


@pytest.mark.parametrize(
    "claim, values", [(Claim((), x > 0, (y,)), {x: num(0)}), (Claim((), x > 0, (y,)), {x: num(0), y: x})]
)
def test_a_variable_that_is_only_declared_needs_an_exact_value_too(claim, values):
    with pytest.raises(Rejected):
        at_witness(claim, Witness(values), Verdict.REFUTED)


def test_two_variables_do_not_become_one_at_a_witness():
    other = var("x", space("S"))
    with pytest.raises(Rejected):
        at_witness(Claim((), x > 0, (other,)), Witness({x: num(0), other: num(1)}, {space("S"): REAL}), Verdict.REFUTED)


def test_a_proof_need_not_use_every_hypothesis_and_may_use_no_other():
    assert judge(Claim((x > 1, y > 0), x > 0), proof(POSITIVE)) == Verdict.PROVED
    with pytest.raises(Rejected):
        judge(POSITIVE, proof(POSITIVE, assume(y > 0)))


def test_a_witness_holds_in_its_own_dimension():
    claim, witness = Claim((DIM > 1,), DIM > 2), Witness({}, dimension=2)
    refutation, example = (evaluate(at_witness(claim, witness, each), 2) for each in (Verdict.REFUTED, None))
    assert judge(claim, refutation, witness) == Verdict.REFUTED
    assert satisfies(claim, example, witness)
    assert not satisfies(claim, example, Witness({}, dimension=1))
    with pytest.raises(Rejected):
        judge(claim, refutation, Witness({}, dimension=3))


def test_a_refutation_may_assume_only_the_dimension():
    witness = Witness({x: num(2)})
    with pytest.raises(Rejected):
        judge(POSITIVE, assume(at_witness(POSITIVE, witness, Verdict.REFUTED)), witness)
    with pytest.raises(Rejected):
        dimension_of(Witness({}, dimension=0))


def test_a_point_that_meets_the_hypotheses_is_no_refutation():
    theorem, witness = at(POSITIVE, num(2), None)
    assert satisfies(POSITIVE, theorem, witness)
    assert not satisfies(POSITIVE, assume(theorem.conclusion), witness)
    assert not satisfies(POSITIVE, theorem, Witness({x: num(3)}))
    with pytest.raises(Rejected):
        judge(POSITIVE, theorem, witness)


def citing(name, claim=POSITIVE):
    return proof(claim, instantiate(cite(name, POSITIVE.statement), x))


def test_a_lemma_counts_only_once_it_is_checked():
    ledger = Ledger()
    early = ledger.settle(POSITIVE, citing("first"), name="second")
    assert (early.verdict, early.missing) == (Verdict.UNKNOWN, {"first"})
    assert Lemma("second", POSITIVE.statement) not in ledger
    ledger.settle(POSITIVE, proof(POSITIVE), name="first")
    assert ledger.settle(POSITIVE, citing("first")).verdict == Verdict.PROVED


def test_a_lemma_cannot_rest_on_itself():
    assert Ledger().settle(POSITIVE, citing("self"), name="self").verdict == Verdict.UNKNOWN


def test_a_name_stands_for_one_statement():
    ledger = Ledger()
    ledger.settle(POSITIVE, proof(POSITIVE), name="first")
    assert ledger.settle(Claim((), x > 0), tautology(x > 0, cite("first", FALSE))).verdict == Verdict.UNKNOWN


def test_an_axiom_is_inherited():
    ledger = Ledger()
    ledger.postulate("taken", POSITIVE)
    ledger.settle(POSITIVE, citing("taken"), name="middle")
    standing = ledger.settle(POSITIVE, citing("middle"))
    assert (standing.verdict, standing.axioms) == (Verdict.ASSUMED, {"taken"})


def test_a_refuted_claim_cannot_be_cited_and_an_axiom_refutes_nothing():
    ledger, claim = Ledger(), Claim((), x > 0)
    theorem, witness = at(claim, num(0), Verdict.REFUTED)
    assert ledger.settle(claim, theorem, witness, name="false").verdict == Verdict.REFUTED
    assert Lemma("false", claim.statement) not in ledger
    ledger.postulate("taken", POSITIVE)
    leaning = tautology(theorem.conclusion, theorem, cite("taken", POSITIVE.statement))
    assert ledger.settle(claim, leaning, witness).verdict == Verdict.UNKNOWN


@pytest.mark.parametrize(
    "claim, given",
    [("log(1 + x) <= x", ["x > -1"]), ("TV(P, Q) <= KL(P, Q)", ["distribution P, Q"]), ("norm(u) >= 0", ["vector u"])],
)
def test_a_certificate_replays_to_the_same_theorem(claim, given):
    theorem = decide(Task(parse_claim(claim, given), 30)).theorem
    copy = replay(json.loads(json.dumps(certificate_of(theorem))))
    assert (copy.hypotheses, copy.conclusion, copy.lemmas) == (theorem.hypotheses, theorem.conclusion, theorem.lemmas)


def test_a_certificate_holds_terms_and_plain_values_and_nothing_else():
    content = (point(points([1, 2]), 1), lam(y, y), None, "text", -3)
    copy = replay(json.loads(json.dumps(certificate_of(content))))
    assert (copy, copy[1].hint) == (content, "y")
    with pytest.raises(Rejected):
        certificate_of(0.5)


def test_only_an_inequality_replays_as_written_from_right_to_left():
    (x,) = declare("x")
    certificate = certificate_of(x >= 1)
    assert (replay(certificate), replay(certificate).hint) == (x >= 1, ">")
    with pytest.raises(Rejected):
        replay([*certificate[:-1], [">", "eq", *certificate[-1][2:]]])


def test_an_inequality_written_from_left_to_right_replays_so():
    assert [replay(certificate_of(formula)).hint for formula in (x <= 1, x < 1)] == [None, None]


@pytest.mark.parametrize("sorts", [(), (REAL, REAL)])
def test_a_call_in_a_certificate_needs_one_sort_for_each_space(sorts):
    certificate = certificate_of((define("one", [], integ(var("p", space("S")), 1)), sorts))
    with pytest.raises(Rejected, match="damaged"):
        replay([*certificate[:-1], ["call", *certificate[-1][1:]]])


def test_replay_loads_the_module_of_a_rule(monkeypatch):
    certificate, rule = certificate_of(assume(TRUE)), RULES["logic.assume"]
    monkeypatch.delitem(RULES, "logic.assume")
    modules = {"stabproof.kernel.logic": {"logic.assume": rule}}
    monkeypatch.setattr(certificates, "import_module", lambda name: RULES.update(modules[name]))
    assert replay(certificate).conclusion == TRUE


def test_a_certificate_with_a_changed_numeral_is_refused():
    text = json.dumps(certificate_of(proof(Claim((x > 7,), x > 5))))
    with pytest.raises(Rejected):
        replay(json.loads(text.replace('"0x5"', '"0x9"')))


@pytest.mark.parametrize(
    "junk",
    [
        [],
        None,
        [[]],
        [["rule", "received"]],
        [["rule", "os.system"]],
        [["op", "add"]],
        [["var", 1]],
        [["tuple", 0, 5]],
        [["text", 1]],
        [["text", "a"], ["op"]],
    ],
)
def test_junk_is_no_certificate(junk):
    with pytest.raises(Rejected):
        replay(junk)
