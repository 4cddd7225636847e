"""Taylor forms, tails and bisection, against values that are known otherwise."""

from fractions import Fraction

import mpmath
import pytest
from flint import arb, arb_series, ctx, fmpq

from stabproof.kernel import enclosure
from stabproof.kernel.evaluation import Scope, truth_of, value_of
from stabproof.kernel.intervals import INF, MINUS_INF, PLUS_OO, Interval, exactly
from stabproof.kernel.tails import _Growth, tail
from stabproof.provers.numerics.reference import Reference
from stabproof.syntax.claims import parse_given
from stabproof.terms.build import declare
from stabproof.terms.sorts import INT
from stabproof.terms.tree import lam, make, var

x, y = declare("x y")
k = var("k", INT)
read = parse_given(["real x, y", "integer k", "function f"]).term


def span(low, high):
    return Interval(*(fmpq(*Fraction(end).as_integer_ratio()) for end in (low, high)))


def coefficients(term, where, count):
    return enclosure._coefficients(Scope(0, 10_000).within({x: where}), term, x, count)


SMOOTH = [
    *(f"{name}(x^2 + 1/4)" for name in "exp log sqrt sin cos tan atan sinh cosh tanh atanh erf erfc Gamma".split()),
    *"abs(x - 1); abs(x); min(x, x^2, 1); max(x, x^2); 3/(x - 1); x^(-3); (x - 1)^3; x^0; x^x; x^1; -x*x*pi".split(
        "; "
    ),
    *"sum(x^k/k, k, 1, 3); if x < 1 then x^2 else x".split("; "),
]


@pytest.mark.parametrize(
    "term", [*map(read, SMOOTH), make("factorial", x), *(make("polygamma", n, x * x) for n in (0, 1))], ids=repr
)
def test_taylor_coefficients_agree_with_differences(term):
    reference = Reference(40, junk=0.0)
    f, h, at = reference.value(lam(x, term)), reference.mp.mpf(2) ** -30, reference.mp.mpf(3) / 8
    expected = [f(at), (f(at + h) - f(at - h)) / (2 * h), (f(at + h) - 2 * f(at) + f(at - h)) / (2 * h * h)]
    for found, value in zip(coefficients(term, exactly(fmpq(3, 8)), 3), expected, strict=True):
        assert float(found) == pytest.approx(float(value), rel=1e-9, abs=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        *"abs(x); abs(-x); sqrt(x); log(x); 1/x; 1/(-x); x^(-1); x^(1/2); x^x; Gamma(x); factorial(x - 1)".split("; "),
        *"max(x, 1/2); min(x, 1/2); floor(x); atanh(x); atanh(-x); tan(2*x); f(x); x + y; x*log(0)".split("; "),
        *"if x < 1/2 then 0 else x; sum(k, k, 1, x); sum(k, k, x, 1); integral(t*x, t, 0, 1); 2^floor(x)".split("; "),
    ],
)
def test_no_taylor_form_crosses_a_corner_a_jump_or_the_end_of_a_domain(text):
    with pytest.raises(enclosure._Rough):
        coefficients(read(text), span(0, 1), 2)


@pytest.mark.parametrize(
    "text, box, least, slack",
    [
        ("x^2 - x", {x: span("1/4", "7/8")}, -1 / 4, 0.14),
        ("x - sin(x)", {x: span("1/2", 1)}, 0.5 - 0.479425538604203, 1e-12),
        ("sin(x) - x", {x: span("1/2", 1)}, 0.841470984807897 - 1, 1e-12),
        ("exp(x) - 1 - x - x^2/2 - x^3/6", {x: span("-1/8", "1/8")}, 0, 2e-5),
        ("-(x - 1)^8", {x: span("1/2", "3/2")}, -1 / 256, 1e-6),
        ("-(x - 1)^9", {x: span("1/2", "3/2")}, -1 / 512, 0.02),
        ("x*y - x - y", {x: span("3/4", "5/4"), y: span("3/4", "5/4")}, -17 / 16, 0.07),
        ("x^2 - x - y", {x: span("1/4", "3/4"), y: span(0, 1)}, -5 / 4, 0.2),
        ("x^2 - x - y", {x: span("1/4", "3/4"), y: span(1, 1)}, -5 / 4, 0.07),
    ],
)
def test_taylor_forms_lie_just_below_the_least_value(text, box, least, slack):
    best = max(float(bound.low) for bound in enclosure.lower_bounds(Scope(0, 10_000), read(text), box))
    assert least - slack <= best <= least + 1e-14


def test_a_polynomial_is_smooth_at_zero():
    assert coefficients(read("x^0 + 2*x^1 + x^50"), exactly(0), 2) == [1, 2]


def test_a_taylor_form_takes_work():
    with pytest.raises(enclosure._Rough):
        enclosure._coefficients(Scope(0, 2).within({x: exactly(1)}), read("exp(exp(exp(x)))"), x, 2)


def test_a_series_that_lost_precision_gives_no_coefficients(monkeypatch):
    monkeypatch.setitem(enclosure._SMOOTH, "exp", lambda _: arb_series([1], prec=1))
    with pytest.raises(enclosure._Rough):
        coefficients(read("exp(x)"), exactly(0), 2)


@pytest.mark.parametrize(
    "text, low, high, area",
    [("1/sqrt(x)", "0", "1/4", 1), ("1/sqrt(1 - x)", "255/256", "1", fmpq(1, 8)), ("x^16", "1/2", "1", None)],
)
def test_one_piece_of_an_integral_is_enclosed_closely(text, low, high, area):
    with ctx.workprec(64):
        found = enclosure._area(Scope(0, 10_000), read(text), x, fmpq(low), fmpq(high))
    expected = arb(area or fmpq(2**17 - 1, 17 * 2**17))
    assert found.overlaps(expected) and found.rad() < 1e-9


def test_the_last_piece_of_an_integral_is_a_tail_from_its_own_start():
    found = enclosure._end(Scope(0, 10_000), read("1"), x, fmpq(3, 4), fmpq(1))
    assert found.overlaps(arb(1) / 4)


@pytest.mark.parametrize(
    "open_low, open_high, low, high",
    [(True, True, 1, 4), (True, False, 1, 5), (False, True, 0, 4), (False, False, 0, 5)],
)
def test_a_range_of_integers_loses_only_its_open_ends(open_low, open_high, low, high):
    assert enclosure._tidied(Interval(fmpq(0), fmpq(5), open_low, open_high), True) == span(low, high)


def test_an_irrational_end_of_a_range_is_kept():
    end = arb(2).sqrt().upper()
    assert enclosure._tidied(Interval(fmpq(0), end), False).high == end.fmpq()


def test_an_unbounded_box_has_no_taylor_form():
    assert not list(enclosure.lower_bounds(Scope(0, 100), x * x, {x: Interval(fmpq(0), INF, False, True)}))


def test_a_taylor_form_is_not_closed_over_a_jump_at_an_open_end():
    for text in ("x - floor(x)", "if x < 1 then -x else 5"):
        assert not list(enclosure.lower_bounds(Scope(0, 100), read(text), {x: Interval(fmpq(0), fmpq(1), False, True)}))


@pytest.mark.parametrize(
    "premise, expected",
    [
        ("x < 2", Interval(MINUS_INF, fmpq(2), True, True)),
        ("x <= 2", Interval(MINUS_INF, fmpq(2), True, False)),
        ("1 < x and x <= 2", Interval(fmpq(1), fmpq(2), True, False)),
        ("1 <= x", Interval(fmpq(1), INF, False, True)),
        ("x = 2", exactly(2)),
        ("x <= y", None),
        ("1 <= 2", None),
        ("x <= 2*x", None),
        ("x != 2", None),
        ("x < 1 or x < 2", None),
    ],
)
def test_premises_give_ranges(premise, expected):
    assert enclosure.bounds(Scope(0, 100), [read(premise)], frozenset([x])).get(x) == expected


@pytest.mark.parametrize("low, high", [("0 <", "< 5"), ("1 <=", "<= 4"), ("1/2 <", "< 9/2"), ("1/2 <=", "<= 3*log(4)")])
def test_bisection_visits_each_integer_of_a_range_and_no_other(low, high):
    for left_out in range(-1, 7):
        assert truth_of(read(f"forall integer j: {low} j {high} implies j != {left_out}")) is (not 1 <= left_out <= 4)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("forall t: 1 < t < 1 implies t > 5", True),
        ("forall integer j: 0 < j < 1 implies j > 5", True),
        ("forall t: 1 <= t <= 1 implies t > 5", False),
        ("forall t: -3 <= t <= -1 implies t*t + t > -1/10", True),
        ("forall t: t <= -1 implies t != -4", None),
        ("forall t: t >= 0 implies t != 1", False),
        ("forall t: 0 <= t <= 2 implies t != 1/2", False),
        ("forall t: 0 <= t <= 2 implies t != 3/2", False),
        ("forall t: t != 0", False),
        ("forall t: t > 1 implies (t < 1 + 10^(-30) implies t*t < 1 + 10^(-29))", True),
        ("forall integer j: -1 <= j <= 0 implies j*j = -j", True),
        ("forall integer j: 0 < j < 2 implies 1/(j*j - 2*j + 2) = 1", True),
        ("forall t: log(2) <= t <= 1 implies t > 0.69", True),
        ("forall t: t < 10^9", False),
        ("forall t: t > -10^9", False),
        ("forall integer j: j != -37", False),
        ("forall t: 0 <= t <= 1 implies t != 1/3", None),
    ],
)
def test_bisection_leaves_out_no_point(text, expected):
    found = truth_of(read(text), bits=64, work=6_000)
    assert found is expected or (expected is None and found is False)


def _tail(text, variable, start):
    with ctx.workprec(64):
        return tail(Scope(0, 10_000), read(text), variable, fmpq(start))


@pytest.mark.parametrize(
    "text, value, factor",
    [
        ("1/x^3", 1 / 32, 1.001),
        ("-abs(-1/x^2)", -1 / 4, 1.001),
        ("1/(x^2 + x)", mpmath.log(5 / 4), 1.2),
        ("1/max(x^2, x^3)", 1 / 32, 1.001),
        ("min(1/x^2, 1/x^3)", 1 / 32, 1.001),
        ("1/sqrt(x^3)", 1, 1.001),
        ("atan(x)/x^2", 0.3876, 1.2),
        ("exp(1/x)/x^2", mpmath.exp(1 / 4) - 1, 1.2),
        ("exp(-x)", mpmath.exp(-4), 1.4),
        ("exp(-x^2/4)", 0.0082910, 1.4),
        ("exp(x)/exp(3*x)", mpmath.exp(-8) / 2, 1.2),
        ("2^(-x)", 1 / (16 * mpmath.log(2)), 1.6),
        ("log(x)/x^2", (1 + mpmath.log(4)) / 4, 4),
        ("log(1/x)/x^2", -(1 + mpmath.log(4)) / 4, 4),
        ("erfc(x)", 1.8221e-9, 9),
        ("0^x", 0, 1),
    ],
)
def test_the_tail_of_an_integral_is_enclosed_closely(text, value, factor):
    found = _tail(text, x, 4)
    assert float(found.low) - 1e-15 <= value <= float(found.high) + 1e-15
    assert max(abs(float(end)) for end in found[:2]) <= factor * abs(value)


@pytest.mark.parametrize(
    "text, value, factor",
    [
        ("1/k^2", 0.28382295, 1.11),
        ("1/k^30", 4.0**-30 + 5.0**-30, 1.2),
        ("2^(-k)", 1 / 8, 1.7),
        ("(-1/2)^k", 1 / 24, 5),
        ("-(-1/2)^k", -1 / 24, 5),
        ("1/factorial(k)", 0.05161516, 5),
        ("1/factorial(2*k)", 2.507926e-5, 5),
    ],
)
def test_the_tail_of_a_series_is_enclosed_closely(text, value, factor):
    found = _tail(text, k, 4)
    assert found.low <= arb(value) <= found.high
    assert max(abs(float(end)) for end in found[:2]) <= factor * abs(value)


@pytest.mark.parametrize("text", ["1/x", "-1/x", "exp(x)/x^3", "x/(x^2 + 1)", "log(x)", "2 + sin(x)", "erfc(-x)"])
def test_a_tail_diverges_if_it_keeps_its_sign_and_falls_no_faster_than_a_reciprocal(text):
    assert _tail(text, x, 4) is PLUS_OO


@pytest.mark.parametrize(
    "text",
    "sin(x)/x; abs(sin(x))/x; 1/(x*log(x)^2); 1/(x - 5)^2; log(5 - x)/x^2; y/x^2; f(x); (-1/2)^x; "
    "exp(x*sin(x)); 0^(x - 5); sum(x, k, 1, 2); 1/factorial(x - 9)".split("; "),
)
def test_a_tail_of_unknown_size_is_not_enclosed(text):
    assert _tail(text, x, 4) is None


def test_stirlings_constant_lies_between_its_limit_and_its_first_value():
    scope = Scope(0, 1_000).within({k: Interval(fmpq(1), INF, False, True)})
    low, high, *_ = _Growth(scope, k, fmpq(1), fmpq(0)).form(make("factorial", k)).factor
    assert 2.4 < float(low) <= mpmath.sqrt(2 * mpmath.pi) and mpmath.e <= float(high) < 2.8


@pytest.mark.parametrize(
    "text, start", [("erfc(x - 5)", 4), ("erfc(-1/2 + 0*x)*exp(1/4)/x^2", 1), ("1/factorial(x)", "1/2")]
)
def test_an_estimate_for_large_arguments_is_not_used_for_small_ones(text, start):
    found = _tail(text, x, start)
    assert found is None or float(found.high) >= 1.95


@pytest.mark.parametrize("rate", [100, 2 * 10**9])
def test_a_steep_tail_is_not_made_steeper(rate):
    assert _tail(f"exp(-{rate}*x)", x, 1).high >= arb(-rate).exp() / rate


@pytest.mark.parametrize("text", ["exp(x/8)/x", "exp(x/2^50)", "exp(1 + 0*x)/x"])
def test_slow_growth_is_not_taken_for_decay(text):
    assert _tail(text, x, 4) is PLUS_OO


def test_a_tail_starts_with_its_first_term():
    assert _tail("if k <= 4 then 1 else 1/k^2", k, 4) is None
    assert _tail("(-1/2)^k", k, 5).low <= fmpq(-1, 48)


def test_a_tail_that_may_be_zero_or_grows_too_slowly_does_not_diverge():
    for text in ("-abs(sin(x^2))/x", "exp(x)/exp(x)/x^2", "0*x"):
        assert _tail(text, x, 1) is not PLUS_OO
    assert _Growth(Scope(0, 100), x, fmpq(1), fmpq(0)).plain(read("exp(x)")).power == 1


def test_stirlings_formula_is_not_used_below_one():
    assert not _Growth(Scope(0, 100), x, fmpq(1, 2), fmpq(0)).form(read("factorial(x)")).exponents


def test_a_corner_has_no_taylor_form():
    with pytest.raises(enclosure._Rough):
        coefficients(read("abs(x)"), exactly(0), 2)


def test_a_tail_takes_work():
    assert tail(Scope(0, 2), read("1/(x*x*x)"), x, fmpq(1)) is None


def test_an_integral_stops_once_it_is_accurate_or_hopeless():
    for text in ("integral(exp(x), x, 0, 1)", "integral(1/(x - 1/3), x, 0, 1)", "sum(2^(-k), k, 0, oo)"):
        scope = Scope(0, 20_000)
        with ctx.workprec(64):
            scope.number(read(text))
        assert not scope.nearly_spent


@pytest.mark.parametrize(
    "text, value, error",
    [
        ("integral(exp(x), x, 1, 2)", "exp(2) - e", 1e-5),
        ("integral(x^20, x, -1, 2)", "(2^21 + 1)/21", 1),
        ("integral(abs(x), x, -1, 2)", "5/2", 1e-5),
        ("integral(floor(x), x, 0, 3)", "3", 1e-4),
        ("integral(log(x), x, 0, 2)", "2*log(2) - 2", 1e-2),
        ("integral(1/sqrt(2 - x), x, 1, 2)", "2", 1e-3),
        ("integral(1/x^2, x, 2, oo)", "1/2", 1e-5),
        ("integral(exp(x), x, -oo, 1)", "e", 1e-4),
        ("integral(exp(-abs(x - 1)), x, -oo, oo)", "2", 1e-4),
        ("sum(2^(-k), k, -3, oo)", "16", 1e-8),
        ("sum(2^k, k, -oo, 3)", "16", 1e-8),
        ("sum(2^(-abs(k - 1)), k, -oo, oo)", "3", 1e-8),
        ("sum(1/k^3, k, 1, oo)", "1.2020569031595942", 1e-6),
        ("sum(2^(-abs(k)), k, -40, oo)", "3 - 2^(-40)", 1e-8),
    ],
)
def test_an_integral_or_a_series_is_enclosed_closely(text, value, error):
    found, exact = value_of(read(text), work=40_000).ball, value_of(read(value), bits=128).ball
    assert found.overlaps(exact) and found.rad() < error


def test_a_term_without_the_variables_gets_no_range():
    assert enclosure.bounds(Scope(0, 100), [read("y <= 2 and 1 <= 2")], frozenset([x])) == {}


@pytest.mark.parametrize("low, high", [("-1", "-1/2"), ("-1/2", "1/4"), ("-1000", "-1"), ("1/2", "1"), ("1", "1000")])
def test_a_range_is_cut_inside_and_at_zero_if_it_can_be(low, high):
    whole = span(low, high)
    cut = enclosure._cut(whole)
    assert whole.low < cut < whole.high and (cut == 0) == (whole.low < 0 < whole.high)


@pytest.mark.parametrize("doubtful", [-20, -1, 0, 1, 10, 20])
def test_bisection_does_not_skip_an_integer_at_which_nothing_is_known(doubtful):
    assert truth_of(read(f"forall j in -20..20: j != {doubtful} or f(0) > 0"), bits=64) is None


@pytest.mark.parametrize("text, at", [("1/x", 0), ("x^(-2)", 0), ("polygamma(-1, x)", 1)])
def test_no_taylor_form_is_made_at_a_point_without_a_value(text, at):
    with pytest.raises(enclosure._Rough):
        coefficients(read(text), exactly(at), 2)


@pytest.mark.parametrize("bits", [24, 64, 72, 128, 256])
def test_a_piece_counts_the_remainder_of_its_taylor_form_at_every_precision(bits):
    # At the middle, all coefficients below the 34th vanish.
    with ctx.workprec(bits):
        assert enclosure._area(Scope(0, 1_000), read("(2*x - 1)^34"), x, fmpq(0), fmpq(1)).contains(arb(1) / 35)


@pytest.mark.parametrize(
    "text, area, error",
    [
        pytest.param("if x > 0 then 1 else 5", 1, 0, id="the left end does not count"),
        pytest.param("if x < 1 then 1 else 5", 1, 0, id="nor does the right"),
        pytest.param("sin(100*x)", (1 - arb(100).cos()) / 100, 1.01, id="the range, where a Taylor form is wider"),
    ],
)
def test_a_piece_is_never_wider_than_the_range_of_the_body_inside_it(text, area, error):
    found = enclosure._area(Scope(0, 1_000), read(text), x, fmpq(0), fmpq(1))
    assert found.contains(area) and found.rad() <= error


def test_a_series_takes_no_tail_from_index_zero():
    # The first sixteen terms end there. In the logic, the term at 0 is 0.
    value = sum(fmpq(1, j**2) for j in range(1, 17)) + arb.pi() ** 2 / 6
    assert value_of(read("sum(1/j^2, j, -16, oo)")).ball.contains(value)


@pytest.mark.parametrize("sign, least", [(1, 0), (-1, -1)])
def test_a_slope_that_touches_zero_still_puts_the_least_value_at_the_right_end(sign, least, monkeypatch):
    slope = 1 + span(0, 100).ball.sin()  # exactly [0, 2], which holds the slope of x
    monkeypatch.setattr(enclosure, "_coefficients", lambda *_: [None, slope if sign > 0 else -slope])
    assert next(enclosure.lower_bounds(Scope(0, 100), sign * x, {x: span(0, 1)})).low == least


def test_a_box_that_is_one_point_needs_no_taylor_form():
    assert not list(enclosure.lower_bounds(Scope(0, 100), x * x, {x: exactly(1)}))


@pytest.mark.parametrize(
    "text, value, factor",
    [
        pytest.param("exp(-x/8)/x", mpmath.e1(1 / 2), 2.2, id="a rate below 1 is still decay"),
        pytest.param("exp(-atan(x))/x^2", 0.05886, 1.15, id="a bounded exponent is a bounded factor"),
        pytest.param("exp(-1/sqrt(x))/x^2", 0.18041, 1.7, id="so is one that falls slowly"),
        pytest.param("erfc(x/5)", 0.45587, 17, id="erfc falls like a Gaussian from 0 on"),
        pytest.param("exp(-exp(-10^12)*x)/x^2", 1 / 4, 1.001, id="a rate too small to write out counts as 0"),
    ],
)
def test_a_tail_with_a_gentle_exponent_is_enclosed_from_both_sides(text, value, factor):
    found = _tail(text, x, 4)
    assert float(found.low) <= value <= float(found.high) <= factor * value


@pytest.mark.parametrize("text", ["exp(-atan(x))/x", "exp(-1/sqrt(x))/x"])
def test_a_bounded_exponent_does_not_hide_a_divergence(text):
    assert _tail(text, x, 4) is PLUS_OO


@pytest.mark.parametrize("rate", [2 * 10**8, 5 * 10**8, 10**9])
def test_a_steep_tail_keeps_its_rate(rate):
    value = arb(-rate).exp() / rate
    assert value <= _tail(f"exp(-{rate}*x)", x, 1).high <= 2 * value


def test_a_steeper_tail_is_no_larger():
    assert _tail("exp(-10^20*x)", x, 1).high <= _tail("exp(-10^9*x)", x, 1).high
