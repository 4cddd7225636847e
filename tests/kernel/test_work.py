"""The evaluator's budget: what a unit of work is, and that each method stops in time."""

import pytest
from flint import arb, ctx, fmpq

from stabproof.kernel import enclosure
from stabproof.kernel.evaluation import Scope, truth_of
from stabproof.kernel.intervals import exactly
from stabproof.kernel.tails import tail
from stabproof.syntax.claims import parse_given
from stabproof.terms.build import IDENTITY, ZERO_MATRIX, total
from stabproof.terms.tree import lam, make, num, var

x = var("x")
read = parse_given(["real x"]).term


def cost(action, dimension=0):
    scope = Scope(dimension, 1_000_000)
    with ctx.workprec(64):
        assert action(scope) is not None
    return 1_000_000 - scope._work.left


def negated(term, times):
    for _ in range(times):
        term = -term
    return term


def test_a_scope_may_use_all_of_its_work_and_an_inner_one_draws_on_it():
    scope = Scope(0, 6)
    states = [(scope.within({}).spend(1), scope.spent, scope.nearly_spent) for _ in range(7)]
    assert states == [(used > 6, used > 6, used > 3) for used in range(1, 8)]


@pytest.mark.parametrize(
    "action, units",
    [
        pytest.param(lambda scope: scope.number(read("(1 + 2)*(1 + 2)")), 4, id="1, 2, their sum once, the product"),
        pytest.param(lambda scope: scope.truth(read("not 1 < 2")), 4, id="1, 2, the relation, its negation"),
        pytest.param(lambda scope: scope.number(read("sum(1, k, 1, 9)")), 3 + 9, id="the sum, its ends, each term"),
    ],
)
def test_one_unit_is_one_subterm_evaluated_once(action, units):
    assert cost(action) == units


@pytest.mark.parametrize(
    "array, units",
    [
        pytest.param(IDENTITY, 1 + 5**2, id="its size, and each entry"),
        pytest.param(-IDENTITY, 1 + 2 * 5**2, id="two tables"),
        pytest.param(IDENTITY @ ZERO_MATRIX, 2 + 3 * 5**2 + 5**3, id="three tables, and each product of entries"),
    ],
)
def test_a_matrix_costs_a_unit_an_entry(array, units):
    assert cost(lambda scope: scope.table(array), 5) == units
    assert Scope(5, units - 2).table(array) is None


@pytest.mark.parametrize(
    "method",
    [
        lambda scope, body: enclosure._coefficients(scope.within({x: exactly(1)}), body, x, 2),
        lambda scope, body: tail(scope, body, x, fmpq(1)),
        lambda scope, body: scope.reduced(make("derivative", lam(x, body), 1)),
    ],
    ids=["a Taylor form", "a tail", "a derivative"],
)
def test_a_symbolic_method_costs_a_unit_for_each_subterm_with_the_variable(method):
    short, long = (cost(lambda scope, n=n: method(scope, negated(x, n))) for n in (2, 12))
    assert long - short == 10


def test_a_derivative_does_not_look_into_a_constant():
    slopes = [make("derivative", lam(x, x + negated(num(1), n)), 1) for n in (2, 12)]
    assert len({cost(lambda scope, slope=slope: scope.reduced(slope)) for slope in slopes}) == 1


def test_a_tail_stops_when_the_work_is_spent():
    assert [tail(Scope(0, work), negated(x, 10), x, fmpq(1)) is None for work in (5, 50)] == [True, False]


def test_each_attempt_gets_the_work_that_is_given():
    formula = total(range(598)) > 0  # 600 subterms
    assert [truth_of(formula, bits=64, work=work) for work in (599, 600)] == [None, True]


@pytest.mark.parametrize(
    "text, value", [("integral(abs(sin(1000*t)), t, 0, 1)", 0.6364), ("sum(1/k^2, k, 1, oo)", 1.6449)]
)
def test_what_converges_slowly_is_enclosed_with_work_left_for_the_rest_of_the_formula(text, value):
    scope = Scope(0, 300)
    with ctx.workprec(64):
        assert scope.number(read(text)).ball.overlaps(arb(value, 1e-4))
    assert not scope.spent


def test_a_series_stops_once_half_of_its_bits_are_right():
    # Sixteen terms are enough for the first. They leave the second 26 bits, so it needs more.
    fast, slow = (read(f"sum({base}^(-k), k, 0, oo)") for base in (5, 3))
    assert cost(lambda scope: scope.number(fast)) < cost(lambda scope: scope.number(slow)) / 2
    with ctx.workprec(64):
        assert all(Scope(0, 10_000).number(term).ball.rel_accuracy_bits() > 32 for term in (fast, slow))


@pytest.mark.parametrize("scale", ["1", "10^(-30)"])
def test_an_integral_stops_once_a_third_of_its_bits_are_right_whatever_its_size(scale):
    # Each halving at the corner gains two bits.
    with ctx.workprec(64):
        found = Scope(0, 10_000).number(read(f"integral({scale}*abs(t - 1/3), t, 0, 1)"))
        assert 20 <= found.ball.rel_accuracy_bits() < 26
