"""The numerical rules: what they prove, and what they refuse."""

import os
import pickle
from fractions import Fraction
from random import Random

import pytest
from flint import fmpq

from stabproof.kernel.evaluation import Scope, enclose, evaluate, in_coordinates, truth_of, value_of
from stabproof.kernel.intervals import Interval
from stabproof.kernel.logic import assume
from stabproof.kernel.theorem import Rejected
from stabproof.provers.numerics.analysis import Inconclusive, NoValue
from stabproof.provers.numerics.reference import Reference
from stabproof.syntax.claims import parse_given, parse_term
from stabproof.terms.build import DIM, basis, declare, eq, exists, forall, inner, integ, ite, log, norm, ranged, vector
from stabproof.terms.sorts import EXT, INT, VEC, points, product
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import lam, make, num, point, var

SCALE = 40 if os.environ.get("STABPROOF_LONG_TESTS") else 1
x, y = declare("x y")


@pytest.mark.parametrize(
    "text",
    [
        "1/3 + 1/6 = 1/2",
        "1/0 = 0",
        "sqrt(4/9) = 2/3",
        "(27/8)^(2/3) = 9/4",
        "sqrt(2)^2 = 2",
        "log(1 + exp(-22)) > 0",
        "floor(erf(20)) = 0",
        "(1 + 1/10^12)^(10^12) < e",
        "9^(9^6) > 10^500000",
        "(-1)^(10^12 + 1) = -1",
        "factorial(30) = 265252859812191058636308480000000",
        "binomial(5, 7) + binomial(5, 2) = 10",
        "sum(k, k, 1, 100) = 5050",
        "sum(1/k, k, 1, -1) = 0",
        "sup(k*(5 - k), k in 1..9) = 6",
        "3 < oo",
        "4.6666 < integral(sqrt(x), x, 1, 4) < 4.6667",
        "integral(x^2, x, 1, 0) < -0.33",
        "0.177 < integral(exp(-100*(x - 116)^2), x, 0, oo) < 0.178",
        "2.506 < integral(exp(-x^2/2), x, -oo, oo) < 2.507",
        "1.999 < integral(1/sqrt(1 - x), x, 0, 1) < 2.001",
        "1.6449 < sum(1/k^2, k, 1, oo) < 1.645",
        "2.9999 < sum(2^(-abs(k)), k, -oo, oo) < 3.0001",
        "0.1353 < sum((-2)^k/factorial(k), k, 0, oo) < 0.1354",
        "0.564 < integral(erfc(x), x, 0, oo) < 0.565",
        "sum_ext(1/k, k, 1, oo) = oo",
        "integral_ext(1/x, x, 0, 1) = oo",
        "sum_ext(k - 1, k, 1, 3) = 3",
        "integral_ext(x, x, 1, 1) = 0",
        "0.49 < integral_ext(1 - x, x, 0, 1) < 0.51",
        "sup(k, k in 1..9) = 9",
        "inf(k, k in 20001..20009) = 20001",
        "sum(1, k, 10^9, 10^9 + 2) = 3",
        "sum(k, k, 1/2, 5/2) = 3",
        "sum(k, k, 1, min(2, oo)) = 3",
        "0.36 < sum(1/factorial(k)*(-1)^k, k, 0, oo) < 0.37",
        "summable(1/k, k, 1, 2)",
        "has_integ(exp(-t^2), t)",
        "provided(2, 1 < 0) = 2",
        "first((1, 2)) < second((1, 2))",
        "(1, 2) != (1, 3) and (1, 2) != (3, 2) and (1, 2) = (1, 1 + 1)",
        "(1 < 2 iff 2 < 3) and not (1 < 2 iff 3 < 2) and not (2 < 1 iff 2 < 3)",
        "(fun t: t + 1) != (fun t: t)",
        "sqrt(0)^2 = 0 and sqrt(1/2)^2 = 1/2",
        "max(1, oo) = oo and min(1, -oo) = -oo and max(1, -oo) = 1 and min(1, oo) = 1 and max(-oo, -oo) = -oo",
        "1 + oo = oo and 1 - oo = -oo and real(oo) = 0",
        "not exists integer k: 1 <= k and k <= 5 and k^2 = 7",
        "forall k in 1..50: k^2 >= k",
        "forall real t: t^2 + 1 > 0",
        "exists integer k: k > 0 and k^2 = 49 and k < 10",
    ],
)
def test_evaluation_proves_a_true_formula_and_not_its_negation(text):
    formula = parse_term(text)
    assert evaluate(formula).conclusion == formula
    with pytest.raises(Rejected, match="false"):
        evaluate(make("not", formula))


@pytest.mark.parametrize(
    "text",
    [
        "log(0) < 1",
        "log(-1)^0 + log(-1) > 0",
        "sqrt(-1) >= 0",
        "sqrt(-2)^2 = -2",
        "(-8)^(1/3) = -2",
        "atanh(1) > 0",
        "Gamma(-1) > 0",
        "tan(pi/2) > 0",
        "binomial(-1, 1) = -1",
        "binomial(1/2, 1) = 1/2",
        "4*atan(1/5) - atan(1/239) = pi/4",
        "x + 1 > x",
        "oo - oo = 0",
        "sum(2^k, k, 0, oo) < 0",
        "sum(1/k, k, 1, oo) > 0",
        "sum_ext(-k, k, 1, 2) < 0",
        "integral(1/x, x, -1, 2) > 0",
        "integral(1/(x - 1/3)^2, x, 0, 1) < 0",
        "integral(sin(log(-x)), x, 1, 2) < 2",
        "integral_ext(x, x, 1, 0) < 0",
        "integral_ext(-x, x, 0, 1) < 0",
        "sum_ext(k - 2, k, 1, 3) = 0",
        "sum_ext(2 - k, k, 1, 3) = 0",
        "sqrt(-1/2)^2 < 0",
        "x > 0 and 1 < 2",
        "sum(k, k, x, 2) = 3",
        "sum(k, k, 1, x) = 3",
        "sum(k, k, oo, 2) = 0",
        "integral(t, t, 1, -oo) < 0",
        "integral(exp(-t), t, oo, 1) > 0",
        "summable(1, k, x/0 - oo + oo, 2)",
        "has_integ(t, t)",
        "sup(k, integer k, k > 0) < 5",
        "sup(k, integer k, k < 0) < 5",
        "sup(k, integer k, k != 0) < 5",
        "(if x > 0 then 1 else 3) < 2",
        "(if x > 0 then 3 else 1) < 2",
        "(if x > 0 then y else 1) < 2",
        "(if x > 0 then 1 else y) < 2",
    ],
)
def test_evaluation_knows_nothing_of_junk_ties_or_variables(text):
    assert truth_of(parse_term(text), bits=256, work=6_000) is None


@pytest.mark.parametrize(
    ("text", "converges"),
    [
        ("sum(1/k, k, 1, oo)", False),
        ("sum(1/k^(11/10), k, 1, oo)", True),
        ("sum(log(k)/k, k, 1, oo)", False),
        ("sum(2^k/k^5, k, 1, oo)", False),
        ("sum(exp(k), k, -oo, oo)", False),
        ("integral(1/x, x, 1, oo)", False),
        ("integral(1/(1 - x), x, 0, 1)", False),
        ("integral(exp(x), x, -oo, 0)", True),
    ],
)
def test_convergence_is_decided_by_the_tail(text, converges):
    term = parse_term(text)
    assert truth_of(make("summable" if term.op == "sum" else "integrable", *term.args)) is converges


def test_a_conditionally_convergent_series_is_not_called_divergent():
    assert truth_of(make("summable", *parse_term("sum((-1)^k/k, k, 1, oo)").args), bits=64) is None


def test_a_bound_variable_is_not_taken_for_an_outer_one_of_its_name():
    k, j = declare("k j", INT)
    inside = lam(k, j * ite(k < 2, 1 / k**2, 1))
    outer = lam(k, ranged("sum", ite(make("summable", inside, 1, make("oo")), k, 0), j, 1, 1))
    assert truth_of(eq(make("sum", outer, 1, 1), 0), bits=64)


def test_vectors_need_a_dimension_and_the_theorem_says_which():
    formula = eq(norm(vector([3, 4])), 5)
    assert evaluate(formula, 2).hypotheses == {eq(DIM, 2)}
    for dimension in (0, 1, -1):
        with pytest.raises(Rejected):
            evaluate(formula, dimension)
    assert truth_of(eq(inner(basis(0), basis(1)), 0), 2) is None
    assert truth_of(eq(DIM, 1)) is None
    with pytest.raises(Rejected):
        evaluate(DIM < 0, -1)


@pytest.mark.parametrize(
    "text",
    [
        "norm(3*basis(1) + 4*basis(2))^3 = 125",
        "norm(basis(1) + basis(2))^2 = 2",
        "basis(1) + basis(2) = basis(2) + basis(1) and basis(1) != -basis(1) and basis(1) != 0",
        "inner(sum(k*basis(k), k, 1, 2), basis(2)) = 2",
        "norm(sum(k*basis(k), k, 1, 0)) = 0",
        "inner(-basis(1)/2, basis(1)) = -1/2",
    ],
)
def test_vectors_are_computed_in_coordinates(text):
    assert truth_of(parse_term(text), 2) is True


@pytest.mark.parametrize("text", ["basis(3)", "basis(-1)", "v", "v + basis(1)", "sum(basis(1), k, 1, x)"])
def test_an_unknown_vector_has_no_coordinates(text):
    assert value_of(parse_term(f"norm({text})", ["vector v"]), 2) is None


def test_a_choice_that_is_not_settled_lies_between_its_branches():
    assert value_of(ite(x > 0, 1, 3))[:2] == (1, 3)


def test_a_chosen_function_is_applied():
    assert value_of(ite(num(1) < 2, lam(x, x + 1), lam(x, x))(0)).exact == 1


def test_no_integral_is_tried_over_a_range_of_a_parameter():
    for text in ("integral(x, t, 0, 1)", "integral(t, t, x, 1)", "integral(t, t, 0, x)", "sum(x/k^2, k, 1, oo)"):
        scope = Scope(0, 10_000).within({x: Interval(fmpq(0), fmpq(1))})
        assert scope.number(parse_term(text)) is None
    assert scope.number(parse_term("sum(x, k, 1, 2)"))[:2] == (0, 2)


def test_evaluation_stops_when_its_work_is_spent():
    formula = parse_term("sum(k, k, 1, 100) > 0")
    assert [truth_of(formula, work=work) for work in (50, 150)] == [None, True]


def test_a_higher_precision_is_used_only_if_it_is_allowed():
    formula = parse_term("exp(10^(-30)) > 1 + 10^(-30)")
    assert [truth_of(formula, bits=bits) for bits in (0, 255, 256)] == [None, None, True]


def test_coordinates_rest_on_the_dimension():
    theorem = in_coordinates(inner(vector([x, 1]), vector([2, y])), 2)
    assert theorem.hypotheses == {eq(DIM, 2)}
    assert value_of(substitute(theorem.conclusion.args[1], {x: num(5), y: num(7)})).exact == 17
    assert in_coordinates(norm(basis(1)), 1).hypotheses == {eq(DIM, 1)}
    for term, dimension in ((x + y, 2), (norm(basis(1)), 0)):
        with pytest.raises(Rejected):
            in_coordinates(term, dimension)


def test_finite_spaces_are_summed_with_their_weights():
    space = points([Fraction(1, 4), 3])
    p, both = var("p", space), var("z", product(space, space))
    number = make("index", p)
    assert value_of(integ(p, number + 1)).exact == fmpq(25, 4)
    assert value_of(integ(both, make("index", make("first", both)))).exact == fmpq(39, 4)
    assert value_of(integ(var("w", product(space, points([5]))), 1)).exact == fmpq(65, 4)
    assert truth_of(eq(point(space, 0), point(space, 1))) is False
    assert truth_of(exists(p, number > 0)) and not truth_of(forall(p, number > 0))
    assert truth_of(eq(make("sup", lam(p, number), lam(p, number > 5)), -make("oo")))
    assert truth_of(eq(make("inf", lam(p, number), lam(p, number > 0)), 1))


def test_vectors_are_integrated_on_the_line_only():
    v = var("v", VEC)
    mass = integ(v, make("exp", -(norm(v) ** 2)))
    assert truth_of(mass**2 < 4, 1) and truth_of(mass**2 > 3, 1)
    assert value_of(mass, 2) is None


def test_an_infinite_sort_is_not_taken_for_an_empty_one():
    a = var("a", EXT)
    assert truth_of(forall(a, a < 0)) is None
    assert truth_of(eq(integ(x, 1), 0)) is None
    assert value_of(make("sup", lam(x, x), lam(x, x < 1))) is None


def _enclosed(goal, *given, work=20_000):
    setting = parse_given(given)
    return enclose(setting.term(goal), work, *map(assume, setting.hypotheses))


@pytest.mark.parametrize(
    "line",
    [
        "x^2 + 1 >= 1/2; -1 <= x <= 1",
        "exp(-x) > 0; x >= 800",
        "3*x >= 1; x >= 1/3",
        "log(1 - x) < 0; 0 < x < 1",
        "x - sin(x)/2 >= 0; 0 <= x <= 1",
        "Gamma(x) >= 0.8856; x > 0",
        "sin(x - 1)/(x - 3/4) <= 7/10; x >= 1",
        "exp(a*b) <= 3; a*b <= 1",
        "log(y - x) <= 0; 0 <= x <= 1; 0 <= y <= 1; y - x > 0",
        "x*y <= 0.26; x >= 0; y >= 0; x + y <= 1",
        "n^2 >= 1; integer n; n > 0",
        "x - sin(x) != 0; 1/100 <= x <= 1",
        "0 != x - sin(x); 1/100 <= x <= 1",
        "x*x <= min(x, 1); 0 <= x <= 1/4",
        "x*y <= 1; 0 <= x <= 2; 0 <= y <= 2; x*y = 1",
        "abs(exp(x) - 1 - x - x^2/2 - x^3/6) <= 4.2e-10; -0.01 <= x <= 0.01",
    ],
)
def test_enclosure_proves_a_bound_on_a_box(line):
    goal, *given = line.split("; ")
    assert _enclosed(goal, *given).hypotheses == set(parse_given(given).hypotheses)


@pytest.mark.parametrize(
    "line",
    [
        "x > 0; x >= 0",
        "x > 1/3; 1/3 <= x <= 1",
        "x < 1; 0 < x <= 1",
        "x <= 10^30; x >= 0",
        "x >= 0; x <= 1",
        "n^2 >= n; 0 <= n <= 3",
        "n >= 2; integer n; n > 0",
        "n <= 2; integer n; 0 <= n <= 3",
        "log(x) <= 0; 0 <= x <= 1",
        "1/x > 0; 0 <= x <= 1",
        "sqrt(x) >= 0; -1/10^30 <= x <= 1",
        "(x^2 - 2)^2 > 0; 1 <= x <= 2",
        "abs(x - 1/3) + x/2 >= 0.17; 0 <= x <= 1",
        "min(x, 1 - x) <= 0.49; 1/5 <= x <= 1",
        "x - floor(x) <= 0.99; 1/3 <= x <= 4/3",
        "exp(-10^6*(x - 1/3)^2) <= 0.9; 0 <= x <= 1",
        "exp(x) <= sum(x^k/factorial(k), k, 0, 9); 0 <= x <= 1/100",
        "x <= 1; x*y <= 1; 0 <= x <= 2",
        "x <= 1; x <= y",
        "x^2 - x <= 0; -1 <= x <= 1; x^2 <= 1/4",
        "abs(x - 1) <= 1/2; 0 <= x <= 1",
        "max(x, 1 - x) <= 9/10; 0 <= x <= 1/2",
        "1/10 <= min(1 - x, x); 0 <= x <= 1/2",
        "x = 0; 0 <= x <= 1/10^50",
    ],
)
def test_enclosure_refuses_what_fails_somewhere(line):
    with pytest.raises(Rejected):
        _enclosed(*line.split("; "), work=3_000)


def test_enclosure_assumes_no_dimension():
    for goal in (DIM <= 1, DIM < 0):
        with pytest.raises(Rejected):
            enclose(goal, 100)


def test_a_term_with_bounds_is_a_side_of_the_box():
    assert _enclosed("f(0) - sin(f(0)) >= 10^(-7)", "function f", "1/100 <= f(0) <= 1")


def test_enclosure_does_not_take_an_extended_term_for_a_real():
    a = var("a", EXT)
    with pytest.raises(Rejected):
        enclose(a < make("oo"), 1_000, assume(a >= 0))
    with pytest.raises(Rejected):
        enclose(log(x) < log(x) + a, 1_000, assume(a > -1))


UNARY = "exp log sqrt abs sin cos tan atan sinh cosh tanh atanh erf erfc Gamma neg floor".split()


def _random_term(random, depth, leaves):
    if not depth or random.random() < 0.1:
        return random.choice([*leaves, *leaves, num(Fraction(random.randint(-4, 6), random.choice([1, 2, 3])))])
    first, luck = _random_term(random, depth - 1, leaves), random.random()
    if luck < 0.35:
        return make(random.choice(UNARY), first)
    if luck < 0.5:
        return first ** random.choice([2, 3, -1, -2, Fraction(1, 3), Fraction(-3, 2), leaves[0]])
    op = random.choice(["add", "add", "mul", "mul", "div", "min", "max"])
    return make(op, first, _random_term(random, depth - 1, leaves))


def _reference(term):
    try:
        return Reference(25, work=30_000).value(term)
    except (NoValue, Inconclusive, OverflowError):
        return None


def test_enclosure_never_proves_a_bound_that_a_sampled_value_breaks():
    random, proved = Random(1), 0
    for _ in range(120 * SCALE):
        names = [x, y][: random.choice([1, 1, 2])]
        term, lows = _random_term(random, 3, names), [Fraction(random.randint(-6, 9), 4) for _ in names]
        width = Fraction(1, random.choice([1, 2, 16]))
        box = [assume(each) for v, low in zip(names, lows, strict=True) for each in (low <= v, v <= low + width)]
        shares = [[Fraction(random.randint(0, 6), 6) for _ in names] for _ in range(8)]
        grid = [{v: num(low + width * t) for v, low, t in zip(names, lows, each, strict=True)} for each in shares]
        values = [value for at in grid if (value := _reference(substitute(term, at))) is not None and abs(value) < 1e6]
        if values:
            least = Fraction(float(min(values)))
            with pytest.raises(Rejected):
                enclose(term >= least + Fraction(1, 10**8), 600, *box)
            try:
                proved += bool(enclose(term >= least - 1, 600, *box))
            except Rejected:
                continue
    assert proved >= 50


@pytest.mark.parametrize("op", ["integral", "sum"])
def test_enclosed_integrals_and_series_agree_with_mpmath(op):
    random, compared = Random(2), 0
    v = var("t", INT) if op == "sum" else x
    for _ in range(16 * SCALE):
        weight = random.choice([make("exp", -v), 1 / v**3, num(2) ** -(v**2)])
        high = make("oo") if op == "sum" or random.random() < 0.5 else 3
        term = ranged(op, _random_term(random, 2, [v]) * weight, v, 1, high)
        span = value_of(term, work=4_000)
        if span and (value := _reference(term)) is not None:
            compared += 1
            assert float(span.low) - 1e-6 * (1 + abs(value)) <= value <= float(span.high) + 1e-6 * (1 + abs(value)), (
                term
            )
    assert compared >= 5


@pytest.mark.parametrize(
    "text, wanted",
    [
        pytest.param("summable(f(k), k, 1, 2)", True, id="a finite sum exists, whatever its terms"),
        pytest.param("0.49 < integral(t, t, max(0, -oo), min(1, oo)) < 0.51", True, id="finite ends of extended sort"),
        pytest.param("integral_ext(if t < 1 then 1 else -1, t, 0, 1) > 0.9", True, id="an end is not in the range"),
        pytest.param("sum_ext(max(k, -oo), k, 1, 2) = 3", None, id="a sum of extended terms is no real sum"),
        pytest.param("integ(max(exp(-t^2), -oo), t) > 0", None, id="nor is such an integral"),
        pytest.param("forall integer k: k = 1 or k > 5", False, id="only a premise limits a quantifier"),
        pytest.param("exists t: t > 1/3 and 3*t <= 1", False, id="a conjunct limits an existential one"),
        pytest.param(
            "(fun integer k: floor(k)/2) = (fun integer k: k/2 + 1)", False, id="sequences differ at an integer"
        ),
    ],
)
def test_a_binder_ranges_over_what_it_says(text, wanted):
    assert truth_of(parse_term(text, ["function f"]), bits=64, work=6_000) is wanted


UNIT = {x: Interval(fmpq(0), fmpq(1))}


def test_the_square_of_a_root_is_exact_down_to_zero():
    assert Scope(0, 100).within(UNIT).number(parse_term("sqrt(2*x)^2")) == Interval(fmpq(0), fmpq(2))


@pytest.mark.parametrize("low, open_low", [(2, True), (3, False)])
def test_a_limit_that_no_point_meets_leaves_no_empty_interval(low, open_low):
    scope = Scope(0, 100).within(UNIT, {2 * x: Interval(fmpq(low), fmpq(4), open_low)})
    assert scope.number(2 * x) == Interval(fmpq(0), fmpq(2))


@pytest.mark.parametrize("text", ["x*x <= 2*x", "x*x <= min(2*x, 1 + x/2)", "max(x*x, 1/2) <= 2*x + 1/2"])
def test_only_a_sharp_scope_tries_taylor_forms_and_it_gives_each_branch_its_own(text):
    box = {x: Interval(fmpq(1, 8), fmpq(7, 8))}
    found = [Scope(0, 1_000).within(box, sharp=sharp).truth(parse_term(text)) for sharp in (False, True)]
    assert found == [None, True]


def test_a_term_that_cannot_be_reduced_comes_back_itself():
    term = pickle.loads(pickle.dumps(parse_term("f(1)", ["function f"])))  # a copy that no cache holds
    assert Scope(0, 100).reduced(term) is term
