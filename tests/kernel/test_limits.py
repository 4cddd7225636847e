"""The limits that docs/trust.md states for the rules, each from just inside and from just outside."""

from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from stabproof.kernel import enclosure, multilinear, polynomials
from stabproof.kernel.algebra import normal_form, normalize, polynomial
from stabproof.kernel.evaluation import Scope, enclose, in_coordinates, truth_of, value_of
from stabproof.kernel.intervals import between, exactly
from stabproof.kernel.tails import tail
from stabproof.kernel.theorem import Rejected
from stabproof.syntax.claims import parse_given
from stabproof.terms.build import DIM, declare, eq, inner, log, total
from stabproof.terms.sorts import INT, REAL, VEC
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, lam, make, num, var

x, k = var("x"), var("k", INT)
read = parse_given(["real x", "integer k", "vector u", "function f"]).term


@pytest.mark.parametrize(
    "inside, outside",
    [
        pytest.param("3*2^2047*2^2047", "3*2^2047*2^2048", id="a rational of 64 × 64 bits"),
        pytest.param("3^2048", "3^2049", id="a power that is sure to fit in them"),
        pytest.param("(3^64)^(1/64)", "(3^65)^(1/65)", id="a root of order 64"),
        pytest.param("Gamma(256)", "Gamma(257)", id="Gamma up to 4 × 64"),
        pytest.param("binomial(2^31 - 1, 3)", "binomial(2^31, 3)", id="a binomial's top"),
        pytest.param("binomial(2^15, 256)", "binomial(2^15, 257)", id="a binomial that is sure to fit"),
    ],
)
def test_a_value_is_exact_up_to_a_limit_and_enclosed_past_it(inside, outside):
    assert value_of(read(inside)).exact is not None
    rounded = value_of(read(outside))
    assert rounded.exact is None and rounded.ball.overlaps(value_of(read(outside), bits=256).ball)


@pytest.mark.parametrize(
    "inside, outside",
    [
        ("polygamma(100, 1)", "polygamma(101, 1)"),
        ("trace(matpow([[2]], 100))", "trace(matpow([[2]], 101))"),
        ("eigenvalue([[10^100 - 1]], 1, 1)", "eigenvalue([[10^100]], 1, 1)"),
        ("derivative(if t > 0 then t else 0, t, 1.01/2^40)", "derivative(if t > 0 then t else 0, t, 1/2^40)"),
        ("derivative(if t < 0 then t else 0, t, -1.01/2^40)", "derivative(if t < 0 then t else 0, t, -1/2^40)"),
    ],
)
def test_a_term_has_a_value_up_to_a_limit(inside, outside):
    assert [value_of(read(text), 1, bits=512) is not None for text in (inside, outside)] == [True, False]


@pytest.mark.parametrize("bits", [256, 1024, 4096, 16384, 65536])
def test_the_precision_rises_fourfold_and_never_past_what_is_allowed(bits):
    formula = make("sqrt", 1 + Fraction(1, 2 ** (bits // 2))) > 1
    assert [truth_of(formula, bits=allowed) for allowed in (bits - 1, bits)] == [None, True]


def _tie(length):
    """A true equation, which only exact rationals of this many bits can settle."""
    return eq(num(2**length - 2) + 1, 2**length - 1)


@pytest.mark.parametrize("bits", [0, 64])
def test_evaluation_starts_at_64_bits_however_few_are_allowed(bits):
    assert [truth_of(_tie(length), bits=bits) for length in (64 * 64, 64 * 64 + 1)] == [True, None]


def test_enclosure_works_at_128_bits():
    assert enclose(_tie(64 * 128), 100)
    with pytest.raises(Rejected, match="does not settle"):
        enclose(_tie(64 * 128 + 1), 100)


def test_an_integral_is_tried_up_to_256_bits_and_a_sum_at_any_precision():
    assert [value_of(read("integral(1, t, 0, 1)"), bits=bits) is not None for bits in (256, 257)] == [True, False]
    assert value_of(read("sum(j, j, 1, 3)"), bits=4096).exact == 6


@pytest.mark.parametrize("attempt", [lambda n: truth_of(DIM > 0, n), lambda n: in_coordinates(read("norm(u)"), n)])
def test_the_dimension_is_at_most_ten_thousand(attempt):
    assert attempt(10_000)
    with pytest.raises(Rejected, match="dimension"):
        attempt(10_001)


def test_the_members_of_a_range_are_listed_if_its_ends_are_at_most_ten_thousand_apart():
    inside, outside = (Scope(0, 100)._members(lam(k, read(f"5 <= k <= {last}"))) for last in (10_005, 10_006))
    assert [each.data for each in inside] == list(range(5, 10_006)) and outside is None


def test_a_quantifier_over_eight_integers_is_written_out_so_that_equal_terms_meet():
    found = [truth_of(read(f"forall j in 1..{last}: j > 1 or f(j) = f(1)")) for last in (8, 9)]
    assert found == [True, None]


@pytest.mark.parametrize("halvings, found", [(48, False), (49, None)])
def test_bisection_halves_each_side_48_times(halvings, found):
    # Only the middle of the last piece is a counterexample.
    assert truth_of(read(f"forall t: 0 <= t <= 1 implies t != 1/2^{halvings + 1}"), bits=64) is found


def test_a_second_side_does_not_take_halvings_from_the_first():
    formula = read("(0 <= x <= 1 and 0 <= y <= 1) implies (x != 1/2^40 or y != 1/2^40)")
    assert enclosure.always(Scope(0, 10_000), formula, declare("x y")) is False


@pytest.mark.parametrize("exponent, found", [(9_999, True), (10_000, None)])
def test_a_bound_of_astronomical_size_is_no_side_of_a_box(exponent, found):
    formula = read(f"forall t: t >= 2^{exponent} implies t > 2^9998")
    assert truth_of(formula, bits=64, work=300) is found


@pytest.mark.parametrize(
    "inside, outside, at",
    [("x^(2^20 - 1)", "x^(2^20)", 0), ("polygamma(100, x)", "polygamma(101, x)", 1)],
)
def test_a_taylor_form_exists_up_to_a_limit(inside, outside, at):
    scope = Scope(0, 100).within({x: exactly(at)})
    assert all(each.is_finite() for each in enclosure._coefficients(scope, read(inside), x, 2))
    with pytest.raises(enclosure._Rough):
        enclosure._coefficients(scope, read(outside), x, 2)


@pytest.mark.parametrize("halvings, enclosed", [(22, True), (23, False)])
def test_an_integral_halves_a_piece_without_a_bound_22_times(halvings, enclosed):
    # Intervals see a pole in each piece that has the jump inside it.
    found = value_of(read(f"integral(1/(if t < 1/2 + 1/2^{halvings} then 1 else -1), t, 0, 1)"))
    assert (found is not None) == enclosed
    assert not found or found.ball.overlaps(arb(2) ** (1 - halvings))


@pytest.mark.parametrize("first, enclosed", [(-495, True), (-496, False)])
def test_a_series_adds_496_terms_and_needs_a_positive_index_for_its_tail(first, enclosed):
    assert (value_of(read(f"sum(0^(j^2), j, {first}, oo)")) is not None) == enclosed


@pytest.mark.parametrize(
    "inside, outside",
    [
        pytest.param("log(x)/x^(17/16 + 1/1000)", "log(x)/x^(17/16)", id="a logarithm counts as a power 1/16"),
        pytest.param("exp(-1.01*x/2^40)/x", "exp(-x/2^40)/x", id="a rate of decay exceeds 2^-40"),
    ],
)
def test_a_tail_that_barely_converges_is_enclosed_up_to_a_limit(inside, outside):
    found, missed = (tail(Scope(0, 1_000), read(text), x, fmpq(1)) for text in (inside, outside))
    assert found.bounded and missed is None


@pytest.mark.parametrize("exponent", [-64, 64])
def test_an_exact_ball_becomes_a_rational_only_while_its_exponent_is_within_the_precision(exponent):
    with ctx.workprec(64):
        near, far = (1001 * arb(2) ** n for n in (exponent, 2 * exponent))
        assert between(near, near).exact == 1001 * fmpq(2) ** exponent
        assert between(far, far).exact is None and between(far, far).low == far


@pytest.mark.parametrize(
    "summands, exponent, expanded",
    [
        pytest.param(100, 2, True, id="a square, even of 5,050 monomials"),
        pytest.param(30, 3, True, id="4,960 monomials"),
        pytest.param(31, 3, False, id="5,456 monomials"),
    ],
)
def test_a_power_of_a_long_sum_is_expanded_up_to_a_limit(summands, exponent, expanded):
    long = total(var(f"x{number}") for number in range(summands))
    assert (len(polynomial(long**exponent)) > 1) == expanded


@pytest.mark.parametrize("whole, expanded", [(50_000, True), (50_001, False), (-50_001, False)])
def test_the_whole_part_of_a_power_of_a_numeral_is_taken_out_up_to_100000_bits(whole, expanded):
    found = normal_form(num(3) ** (whole + Fraction(1, 2)))
    assert found == normal_form(num(Fraction(3) ** whole) * make("sqrt", 3)) if expanded else "exp" in operations(found)


def test_the_logarithm_of_a_numeral_is_split_into_primes_up_to_64_bits():
    assert [normal_form(log(2**n)) for n in (63, 64)] == [63 * log(2), log(2**64)]


@pytest.mark.parametrize("module, sort, product", [(polynomials, REAL, Term.__mul__), (multilinear, VEC, inner)])
def test_a_product_may_have_as_many_parts_as_the_limit_and_no_more(module, sort, product, monkeypatch):
    monkeypatch.setattr(module, "MOST_PRODUCTS", 6)
    left, right = declare("p1 p2", sort), declare("q1 q2 q3 q4", sort)
    assert len(normal_form(product(total(left), total(right[:3]))).args) == 6
    with pytest.raises(Rejected, match="too long"):
        normalize(product(total(left), total(right)))
