"""A prover that passes the wrong thing, or changes what it was given, can't get a false theorem."""

import pickle
from fractions import Fraction

import pytest

from stabproof.kernel.algebra import normalize, polynomial
from stabproof.kernel.axioms import axioms_of
from stabproof.kernel.certificates import certificate_of, replay
from stabproof.kernel.evaluation import evaluate, truth_of
from stabproof.kernel.logic import assume, cite, generalize, instantiate, instantiate_spaces, tautology, unfold
from stabproof.kernel.signs import sign, weighted_sum
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import RULES, Rejected, rule
from stabproof.kernel.verdicts import Ledger, Verdict
from stabproof.terms.build import TRUE, absolute, declare, forall
from stabproof.terms.claims import Claim
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import INT, REAL, Sort, space
from stabproof.terms.tree import Term, bound, var
from stabproof.vocabulary.matrices import vector_of

x, y = declare("x y")
POSITIVE = assume(x > 0)
GENERAL = assume(forall(x, x > 0))


@pytest.mark.parametrize(
    "inference, arguments",
    [
        (generalize, (POSITIVE, (x,))),
        (generalize, (POSITIVE, [x])),
        (generalize, (x > 0, x)),
        (tautology, (x > 0, (POSITIVE,))),
        (tautology, (x > 0, POSITIVE, x > 0)),
        (instantiate, (GENERAL, 1)),
        (instantiate, (GENERAL, bound(0, REAL))),
        (instantiate_spaces, (POSITIVE, ((space("S"), "real"),))),
        (instantiate_spaces, (POSITIVE, ((space("S"), REAL, INT),))),
        (instantiate_spaces, (POSITIVE, ([space("S"), REAL],))),
        (instantiate_spaces, (POSITIVE, [(space("S"), REAL)])),
        (weighted_sum, (x >= 0, (1.0,), POSITIVE)),
        (weighted_sum, (x >= 0, (1, 0.5), POSITIVE, POSITIVE)),
        (weighted_sum, (x >= 0, [1], POSITIVE)),
        (evaluate, (TRUE, True)),
        (cite, (None, TRUE)),
    ],
)
def test_an_argument_of_another_type_is_refused(inference, arguments):
    with pytest.raises(Rejected, match="wrong type"):
        inference(*arguments)


def test_each_further_argument_has_the_type_of_the_last_parameter():
    assert instantiate(assume(forall(x, forall(y, x > y))), y, x).conclusion == (y > x)
    assert weighted_sum(3 * x > 0, (1, 1, 1), POSITIVE, POSITIVE, POSITIVE).conclusion == (3 * x > 0)
    with pytest.raises(Rejected, match="wrong type"):
        weighted_sum(3 * x > 0, (1, 1, 1), POSITIVE, POSITIVE, (1,))


def test_each_type_of_a_union_is_taken():
    assert weighted_sum(3 * x / 2 > 0, (1, Fraction(1, 2)), POSITIVE, POSITIVE).conclusion == (3 * x / 2 > 0)


@pytest.mark.parametrize("name", ["op", "args", "key", "sort", "loose"])
def test_a_term_is_frozen(name):
    with pytest.raises(AttributeError):
        setattr(x + y, name, None)
    with pytest.raises(AttributeError):
        delattr(x + y, name)


def test_a_frozen_term_can_still_be_sent_to_another_process():
    term = pickle.loads(pickle.dumps(x >= y + 1))
    assert (term, term.hint, term.free, hash(term)) == (x >= y + 1, ">", {x, y}, hash(x >= y + 1))


def test_what_the_kernel_keeps_is_read_only():
    kept = polynomial(absolute(y) + 1)
    atom = next(base for monomial in kept for base, _ in monomial)
    for mapping in (kept, atom.square, axioms_of("numbers"), axioms_of("numbers")["exp_log"].premises):
        with pytest.raises(TypeError):
            del mapping[0]
    with pytest.raises(AttributeError):
        atom.term = x
    with pytest.raises(Rejected):
        del POSITIVE.hypotheses
    assert normalize(y + 1).conclusion.args[1] != y


@pytest.mark.parametrize("axiom_first", [True, False])
def test_an_axiom_is_not_proved_by_a_lemma_of_its_name(axiom_first):
    claim, ledger = Claim((), x**2 >= 0), Ledger()
    steps = [lambda: ledger.postulate("same", claim), lambda: ledger.settle(claim, sign(x**2 >= 0), name="same")]
    for step in steps if axiom_first else steps[::-1]:
        step()
    standing = ledger.settle(claim, instantiate(cite("same", claim.statement), x))
    assert (standing.verdict, standing.axioms) == (Verdict.ASSUMED, {"same"})


@pytest.mark.parametrize("by_z3", [True, False])
def test_the_use_of_z3_survives_rules_pickling_and_citation(by_z3):
    claim, ledger = Claim((), x**2 >= 0), Ledger()
    first = smt(x**2 >= 0, "real", 5_000) if by_z3 else sign(x**2 >= 0)
    theorem = pickle.loads(pickle.dumps(tautology(claim.target, first, tautology(TRUE))))
    assert ledger.settle(claim, theorem, name="square").uses_z3 is by_z3
    assert ledger.settle(claim, instantiate(cite("square", claim.statement), x)).uses_z3 is by_z3


def test_a_lazy_definition_stays_lazy_in_a_certificate():
    k = var("k", INT)
    call = vector_of(k, 1 / k, 1)
    again = replay(certificate_of(unfold(call))).conclusion.args[0]
    assert again == call
    assert truth_of(defined(again), 1) is True  # though 1/k has no value at 0


def test_a_rule_tests_each_argument_by_its_own_declared_type():
    def pairs(formula: Term, sorts: tuple[tuple[Sort, Sort], ...], numbers: tuple[int, ...]) -> Term:
        return formula

    pairs.__module__ = "stabproof.kernel.example"
    made = rule(pairs)
    del RULES["example.pairs"]
    assert made(TRUE, ((REAL, INT),), (1, 2, 3)).conclusion == TRUE
    for wrong in [(((REAL,),), ()), (((REAL, INT, INT),), ()), (((REAL, 1),), ()), ((), (1, REAL)), ([], ())]:
        with pytest.raises(Rejected, match="wrong type"):
            made(TRUE, *wrong)


def test_only_a_starred_parameter_takes_further_arguments_and_they_have_its_type():
    def starred(formula: Term, sort: Sort, *numbers: int) -> Term:
        return formula

    def fixed(formula: Term) -> Term:
        return formula

    starred.__module__ = fixed.__module__ = "stabproof.kernel.example"
    many, one = rule(starred), rule(fixed)
    del RULES["example.starred"], RULES["example.fixed"]
    assert many(TRUE, REAL, 1, 2, 3).conclusion == TRUE
    for wrong in (TRUE, REAL):
        with pytest.raises(Rejected, match="wrong type"):
            many(TRUE, REAL, 1, wrong)
    with pytest.raises(TypeError, match="positional argument"):
        one(TRUE, 1)
