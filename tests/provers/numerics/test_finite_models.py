"""Finite models: a true claim holds in them, and fails once a sign, a constant or a hypothesis is changed."""

import pytest

from stabproof.provers.numerics.finite import probe
from stabproof.syntax.claims import parse_claim
from stabproof.terms.build import DIM, IDENTITY, declare, eq, forall, inner, inverse, norm, outer, trace
from stabproof.terms.definedness import define
from stabproof.terms.sorts import INT, MAT, OMEGA, REAL, VEC, function
from stabproof.terms.tree import var
from stabproof.terms.vocabulary import OUTCOME
from stabproof.vocabulary import calculus, matrices, probability, sets


def probed(line):
    goal, *given = line.split("; ")
    claim = parse_claim(goal, given)
    return probe(claim.hypotheses, claim.conclusion)


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        ("eta - L*eta^2/2 >= eta/2", "eta - L*eta^2/2 >= 2*eta/3", "L > 0; 0 < eta <= 1/L"),
        ("norm(u + v) <= norm(u) + norm(v)", "norm(u + v) = norm(u) + norm(v)", "vector u, v"),
        ("inner(g, u) <= G*norm(u)", "inner(g, u) <= G*norm(u)/2", "vector g, u; norm(g) <= G"),
        ("E[X]^2 <= E[X^2]", "E[X^2] <= E[X]^2", "random X"),
        ("E[(X + c)^2] = E[X^2] + c^2", "E[(X + c)^2] = E[X^2] + c", "random X; E[X] = 0"),
        ("TV(P, Q)^2 <= KL(P, Q)/2", "TV(P, Q)^2 <= KL(P, Q)/20", "distribution P, Q"),
        (
            "a(T) = r^T*a(0)",
            "a(T) = r^(T + 1)*a(0)",
            "a : integer -> real; integer T; T >= 1; forall integer t: t >= 0 implies a(t + 1) = r*a(t)",
        ),
        (
            "sum(p(i)^2, i, 1, n) <= 1",
            "sum(p(i)^2, i, 1, n) <= 1/n",
            "p : integer -> real; integer n; n >= 1; forall integer i: p(i) >= 0; sum(p(i), i, 1, n) = 1",
        ),
    ],
)
def test_a_true_claim_holds_and_its_slip_fails(true, false, given):
    assert (probed(f"{true}; {given}"), probed(f"{false}; {given}")) == ("holds", "fails")


def test_hypotheses_that_no_model_meets_give_no_answer():
    assert probed("x <= 0; x > 2; x < 1") == "unknown"


def test_a_sampled_supremum_never_fails_a_claim():
    assert probed("sup(x*(1 - x), x) >= 1/4") != "fails"


A, B = declare("A B", MAT)
u, v = declare("u v", VEC)


def test_matrices_do_not_commute():
    assert probe([], eq(trace(A @ B), trace(B @ A))) == "holds"
    assert probe([], eq(A @ B, B @ A)) == "fails"


def test_a_positive_definite_matrix_is_drawn_as_one():
    update = outer(inverse(A) @ u, inverse(A) @ u) / (1 + inner(u, inverse(A) @ u))
    assert probe([matrices.pd(A)], eq(inverse(A + outer(u, u)), inverse(A) - update)) == "holds"
    assert probe([matrices.pd(A)], eq(inverse(A + outer(u, u)), inverse(A) + update)) == "fails"
    assert probe([matrices.psd(A)], matrices.loewner(A, matrices.lambda_max(A) * IDENTITY)) == "holds"
    assert probe([matrices.psd(A)], matrices.lambda_max(A) * DIM <= trace(A)) == "fails"


def test_what_is_known_is_taken_out_of_a_conditional_mean():
    x, y = (each(OUTCOME) for each in declare("X Y", function(OMEGA, REAL)))
    known, mean = var("F", probability.SIGMA)(OUTCOME), probability.expectation
    goal = probability.closed(eq(mean(x * y, known), x * mean(y, known)))
    assert probe([probability.measurable(x, known)], goal) == "holds"
    assert probe([], goal) == "fails"


def test_a_finite_set_has_members():
    (s, t), k = declare("S T", sets.SET), var("k", INT)
    both = sets.cardinality(k, s(k)) + sets.cardinality(k, t(k))
    given = [sets.finite_set(s), sets.finite_set(t)]
    assert probe(given, sets.cardinality(k, s(k)) <= both) == "holds"
    assert probe(given, both <= sets.cardinality(k, s(k))) == "fails"


def test_a_function_is_drawn_from_its_class():
    f, g, constant = var("f", function(VEC, REAL)), var("g", function(VEC, VEC)), var("L")
    is_gradient = define("gradient", [f, g], forall(u, eq(g(u), calculus.gradient(v, f(v), u))))
    is_smooth = define("smooth", [g, constant], forall([u, v], norm(g(u) - g(v)) <= constant * norm(u - v)))
    given = [is_gradient(f, g), is_smooth(g, constant), constant > 0]
    assert probe(given, f(v) <= f(u) + inner(g(u), v - u) + constant / 2 * norm(v - u) ** 2) == "holds"
    assert probe(given, f(v) <= f(u) + inner(g(u), v - u) + constant / 3 * norm(v - u) ** 2) == "fails"
