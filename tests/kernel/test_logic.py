import pickle

import pytest

from stabproof.kernel import logic
from stabproof.kernel.axioms import Axiom, axiom
from stabproof.kernel.logic import assume, cite, congruence, discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.theorem import Lemma, Rejected, Sequent, Theorem, rule
from stabproof.terms.build import FALSE, OO, TRUE, all_of, any_of, declare, eq, exp, forall, implies, integ, log
from stabproof.terms.claims import Claim
from stabproof.terms.definedness import define
from stabproof.terms.sorts import BOOL, INT, REAL, VEC, function, space
from stabproof.terms.tree import bound, call, lam, make, num, var

x, y, z = declare("x y z")
n = var("n", INT)
A, B, C = declare("A B C", BOOL)
f, g = declare("f g", function(REAL, REAL))
MASS = define("mass", [z], integ(var("p", space("S")), z))


def test_an_assumption_rests_on_itself():
    assert (assume(A).hypotheses, assume(A).conclusion) == ({A}, A)


def test_only_a_formula_can_be_assumed():
    with pytest.raises(Rejected):
        assume(x)


def test_a_rule_keeps_the_hypotheses_and_lemmas_of_every_premise():
    theorem = tautology(all_of(A, B), assume(A), assume(B), cite("one", TRUE), cite("other", FALSE))
    assert theorem.hypotheses == {A, B}
    assert theorem.lemmas == {Lemma("one", TRUE), Lemma("other", FALSE)}


def test_discharge_removes_the_premise_and_its_conjuncts_alone():
    theorem = discharge(tautology(A, assume(A), assume(B), assume(C), cite("l", TRUE)), all_of(A, B))
    assert (theorem.hypotheses, theorem.conclusion) == ({C}, implies(all_of(A, B), A))
    assert theorem.lemmas == {Lemma("l", TRUE)}
    assert discharge(assume(A), any_of(A, B)).hypotheses == {A}


def test_modus_ponens_needs_the_very_premise():
    assert modus_ponens(assume(implies(A, B)), assume(A)).conclusion == B
    for implication, premise in ((implies(A, B), B), (any_of(A, B), A), (all_of(A, B), A)):
        with pytest.raises(Rejected):
            modus_ponens(assume(implication), assume(premise))


def _formulas():
    small = [A, B, TRUE, FALSE, make("not", A)]
    joined = [make(op, a, b) for op in ("and", "or", "implies", "eq") for a in small for b in small]
    return [*small, *joined, *(make("not", each) for each in joined[::3])]


def _truth(formula, a, b):
    values = [_truth(arg, a, b) for arg in formula.args]
    if formula.op in ("var", "true", "false"):
        return {A: a, B: b, TRUE: True, FALSE: False}[formula]
    first, last = values[0], values[-1]
    table = {"not": not first, "and": first and last, "or": first or last, "implies": last or not first}
    return table.get(formula.op, first == last)


def test_tautology_agrees_with_truth_tables():
    formulas, rows = _formulas(), [(a, b) for a in (False, True) for b in (False, True)]
    for premise in formulas[::3]:
        for goal in formulas:
            try:
                accepted = tautology(goal, assume(premise)).conclusion == goal
            except Rejected:
                accepted = False
            assert accepted == all(_truth(goal, *row) for row in rows if _truth(premise, *row)), (premise, goal)


def test_tautology_sees_nothing_inside_a_relation():
    with pytest.raises(Rejected):
        tautology(eq(x, y), assume(eq(y, x)))


def test_instantiation_takes_the_values_in_order():
    assert instantiate(assume(forall([x, y], x < y)), num(1), n).conclusion == (1 < n)


@pytest.mark.parametrize(
    "formula, value",
    [
        (forall(n, n >= 0), x),
        (forall(x, x < OO), OO),
        (x >= 0, y),
        (make("exists", lam(x, x > 0)), y),
        (forall(n, A), x),
    ],
)
def test_instantiation_refuses_a_value_outside_the_quantifiers_sort(formula, value):
    with pytest.raises(Rejected):
        instantiate(assume(formula), value)


def test_instantiation_captures_no_variable():
    theorem = instantiate(assume(forall(x, make("exists", lam(y, x < y)))), y)
    assert theorem.conclusion == make("exists", lam(z, y < z))


def test_a_function_can_be_put_for_a_variable():
    assert instantiate(assume(forall([f, x], f(x) > 0)), lam(y, y + x), z).conclusion == (z + x > 0)


def test_a_variable_cannot_escape_its_hypothesis():
    assert generalize(assume(x > 0), y).conclusion == forall(y, x > 0)
    with pytest.raises(Rejected):
        generalize(assume(x > 0), x)
    with pytest.raises(Rejected):
        generalize(assume(x + 1 > 0), x + 1)


def test_sorts_are_instantiated_in_the_hypotheses_too():
    a, b = declare("a b", space("S"))
    theorem = logic.instantiate_spaces(assume(forall([a, b], eq(a, b))), ((space("S"), REAL),))
    assert theorem.hypotheses == {theorem.conclusion} == {forall([x, y], eq(x, y))}


def test_congruence_uses_an_equation_in_either_direction():
    assert congruence(f(x) + y, f(y) + x, assume(eq(x, y))).conclusion == eq(f(x) + y, f(y) + x)


@pytest.mark.parametrize(
    "left, right",
    [
        (f(x), f(z)),
        (f(x), g(y)),
        (exp(x), log(y)),
        (num(1), num(2)),
        (make("add", x, z), make("add", y, z, z)),
        (make("integ", lam(x, 1)), make("integ", lam(n, 1))),
        (lam(x, x), lam(x, y)),
        (define("d", [z], z)(x), define("d", [z], -z)(y)),
        tuple(call(MASS, (sort,), (x,)) for sort in (INT, REAL)),
    ],
)
def test_congruence_refuses_any_other_difference(left, right):
    with pytest.raises(Rejected):
        congruence(left, right, assume(eq(x, y)))


def test_only_an_equation_rewrites():
    assert logic.rewrite(assume(x > 0), assume(eq(x, y))).conclusion == (y > 0)
    for attempt in (lambda e: logic.rewrite(assume(x > 0), e), lambda e: congruence(x, y, e)):
        with pytest.raises(Rejected):
            attempt(assume(x <= y))


def test_rewriting_leaves_a_bound_namesake_alone():
    formula = forall(x, x * x >= 0)
    assert logic.rewrite(assume(formula), assume(eq(x, 1))).conclusion == formula


def test_extensionality_needs_an_equation_for_all_values():
    assert logic.extensionality(assume(forall(x, eq(f(x), y)))).conclusion == eq(lam(x, f(x)), lam(x, y))
    for formula in (eq(f(x), y), forall(x, f(x) <= y), make("exists", lam(x, eq(f(x), y)))):
        with pytest.raises(Rejected):
            logic.extensionality(assume(formula))


def test_unfolding_puts_the_arguments_in_at_once():
    gap = define("gap", [x, y], x - y)(y, x)
    assert logic.unfold(gap).conclusion == eq(gap, y - x)
    with pytest.raises(Rejected):
        logic.unfold(x + y)


def test_a_cited_statement_is_closed():
    with pytest.raises(Rejected):
        cite("open", x > 0)


def test_an_unknown_axiom_is_refused():
    for name in ("numbers.everything", "os.system", "numbers"):
        with pytest.raises(Rejected):
            axiom(name)


def test_theorems_come_from_rules_alone():
    with pytest.raises(Rejected):
        Theorem(object(), Sequent(frozenset(), FALSE), "forged", ())
    with pytest.raises(Rejected):
        assume(A).conclusion = FALSE
    with pytest.raises(Rejected):
        rule(lambda: FALSE)


def test_a_premise_cannot_hide_from_the_rule_that_uses_it():
    with pytest.raises(Rejected):
        tautology(A, (assume(A),))
    with pytest.raises(Rejected):
        tautology(A, [assume(A)])
    with pytest.raises(TypeError):
        generalize(theorem=assume(x > 0), variable=y)


@pytest.mark.parametrize("lookalike", [Claim((), FALSE), Sequent(frozenset(), FALSE), Axiom("", [], FALSE)])
def test_only_a_theorem_is_a_premise(lookalike):
    with pytest.raises(Rejected):
        tautology(FALSE, lookalike)


def test_a_loose_bound_variable_is_no_term():
    with pytest.raises(Rejected):
        congruence(bound(0, VEC), bound(0, VEC))
    with pytest.raises(Rejected):
        instantiate(assume(forall(x, A)), bound(0, REAL))


def test_a_theorem_crosses_to_another_process_whole():
    theorem = tautology(A, assume(A), cite("l", TRUE))
    copy = pickle.loads(pickle.dumps(theorem))
    assert (copy.hypotheses, copy.conclusion, copy.lemmas) == (theorem.hypotheses, A, theorem.lemmas)


def test_a_tautology_takes_what_is_forced_before_it_branches():
    # Branching first on the shorter, irrelevant premises would take 2^40 cases.
    idle = [assume(any_of(*declare(f"p{number} q{number}", BOOL))) for number in range(40)]
    denied = [assume(make("not", each)) for each in (A, B)]
    assert tautology(C, assume(any_of(A, B, C)), *denied, *idle).conclusion == C
