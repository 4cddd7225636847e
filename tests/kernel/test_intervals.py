"""The interval arithmetic against mpmath, on random intervals with open, closed and infinite ends."""

import os
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from flint import arb, ctx, fmpq
from mpmath.ctx_mp import MPContext

from stabproof.kernel.intervals import INF, MINUS_INF, Interval, apply, below, exactly, hull

ROUNDS = 6_000 if os.environ.get("STABPROOF_LONG_TESTS") else 150
mp = MPContext()
mp.dps = 120
ENDS = [Fraction(n) for n in ("0", "0", "1", "-1", "2", "-2", "3", "1/2", "-1/2", "1/3", "7/5", "3/2", "10", "-7")]


def _power(a, b):
    if b == int(b):
        return a ** int(b) if a or b >= 0 else mp.zero
    return a**b if a > 0 else mp.zero if a == 0 else None


def _gamma(a):
    return mp.gamma(a) if a > 0 or a != int(a) else None


# None outside the domain.
OPERATIONS = {
    **{op: getattr(mp, op) for op in "exp sin cos tan atan sinh cosh tanh erf erfc floor ceil".split()},
    "neg": lambda a: -a,
    "abs": lambda a: abs(a),
    "log": lambda a: mp.log(a) if a > 0 else None,
    "sqrt": lambda a: mp.sqrt(a) if a >= 0 else None,
    "atanh": lambda a: mp.atanh(a) if abs(a) < 1 else None,
    "Gamma": _gamma,
    "factorial": lambda a: _gamma(a + 1),
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b if b else mp.zero,
    "min": min,
    "max": max,
    "pow": _power,
    "binomial": lambda a, b: mp.binomial(a, b) if a >= 0 and a == int(a) and b == int(b) else None,
    "polygamma": lambda a, b: mp.polygamma(int(a), b) if a >= 0 and a == int(a) and b > 0 else None,
}
BINARY = {"add", "mul", "div", "min", "max", "pow", "binomial", "polygamma"}


def _number(end):
    if type(end) is fmpq:
        return mp.mpf(int(end.p)) / int(end.q)
    return mp.ldexp(*map(int, end.man_exp())) if end.is_finite() else mp.inf if end > 0 else -mp.inf


def _random_interval(random):
    """An interval, and some of its members."""
    low, high = sorted(
        random.choice(ENDS)
        if random.random() < 0.7
        else Fraction(random.randint(-4000, 4000), 2 ** random.randint(9, 40))
        for _ in range(2)
    )
    if low == high or random.random() < 0.3:
        return exactly(fmpq(low.numerator, low.denominator)), [low]
    span = Interval(*(fmpq(x.numerator, x.denominator) for x in (low, high)), *(random.random() < 0.3 for _ in "ab"))
    members = [low + (high - low) * Fraction(share) for share in (2**-30, random.random(), 1 - 2**-30)]
    members += [x for x in ENDS if low < x < high][:3] + [low] * (not span.open_low) + [high] * (not span.open_high)
    if random.random() < 0.1:
        return span._replace(high=INF, open_high=True), [*members, high + 3]
    if random.random() < 0.1:
        return span._replace(low=MINUS_INF, open_low=True), [*members, low - 3]
    return span, members


@pytest.mark.parametrize("op", OPERATIONS)
def test_result_holds_every_value_and_exists_only_inside_the_domain(op):
    random, informed = Random(op), 0
    for _ in range(ROUNDS * (1 + 2 * (op in BINARY))):
        drawn = [_random_interval(random) for _ in range(1 + (op in BINARY))]
        with ctx.workprec(random.choice([16, 64])):
            result = apply(op, [span for span, _ in drawn])
        informed += result is not None
        for _ in range(4 if result else 0):
            at = [random.choice(members) for _, members in drawn]
            value = OPERATIONS[op](*(mp.mpf(x.numerator) / x.denominator for x in at))
            assert value is not None, (drawn, at)
            low, high, slack = _number(result.low), _number(result.high), mp.mpf(10) ** -100 * abs(value)
            assert low < value if result.open_low else low <= value + slack, (drawn, at, result)
            assert value < high if result.open_high else value - slack <= high, (drawn, at, result)
    assert informed >= 3


def test_wide_intervals_keep_their_ends():
    assert apply("pow", [Interval(fmpq(1), fmpq(100)), exactly(2)]) == Interval(fmpq(1), fmpq(10_000))
    assert apply("sqrt", [Interval(fmpq(0), fmpq(4, 9))]) == Interval(fmpq(0), fmpq(2, 3))


def _read(text):
    """`(0,1]`, `[2,oo)` or `3`."""
    if "," not in text:
        return exactly(fmpq(text))
    low, high = ({"oo": INF, "-oo": MINUS_INF}.get(end) or fmpq(end) for end in text[1:-1].split(","))
    return Interval(low, high, text[0] == "(", text[-1] == ")")


@pytest.mark.parametrize(
    "line",
    [
        "abs [-1,2) [0,2)",
        "abs (-2,1] [0,2)",
        "abs (0,1] (0,1]",
        "abs [-1,0) (0,1]",
        "mul (1,2] [1,2] (1,4]",
        "mul [1,2] [1,2) [1,4)",
        "mul [1,2] (1,2] (1,4]",
        "mul [1,2) [1,2] [1,4)",
        "mul (1,2] [0,1] [0,2]",
        "mul 0 [1,oo) 0",
        "mul [1,oo) 0 0",
        "mul [-1,0) [1,2] [-2,0)",
        "mul [-1,2] [1,3] [-3,6]",
        "min [0,1] [0,1) [0,1)",
        "min [0,1) [0,1] [0,1)",
        "max [0,1] (0,1] (0,1]",
        "max (0,1] [0,1] (0,1]",
        "div 1 (0,2] [1/2,oo)",
        "div 1 [-1,1] none",
        "pow [-2,1] 2 [0,4]",
        "pow [-2,1] 3 [-8,1]",
        "pow [0,oo) 3 [0,oo)",
        "pow 0 (0,1] 0",
        "pow 0 [0,1] [0,1]",
        "pow [0,1] [-1/2,1] none",
        "pow [0,1] [1,2] [0,1]",
        "pow 18446744073709551616 1/64 2",
        "erfc (-oo,oo) (0,2)",
        "tan [1,2] none",
        "Gamma 1 1",
        "Gamma 5 24",
        "Gamma [-1/2,1/2] none",
        "binomial 0 0 1",
        "binomial 4 4 1",
        "binomial 4 -1 0",
        "binomial 100 3 161700",
        "binomial 100000 99999 100000",
        "polygamma -1 1 none",
        "polygamma 1/2 1 none",
        "polygamma [0,1] 1 none",
        "polygamma 1 [0,1] none",
    ],
)
def test_the_result_is_exactly_this(line):
    op, *arguments, expected = line.split()
    assert apply(op, list(map(_read, arguments))) == (None if expected == "none" else _read(expected))


@pytest.mark.parametrize(
    "line",
    [
        "binomial 100000 30000",
        "binomial 4294967296 2",
        "pow -1/3 10001",
        "pow -1/3 9999",
        "pow -1/3 10000",
        "pow 1/3 10001",
        "pow 1001/1000 10001",
        "pow -1001/1000 10000",
        "Gamma 1000",
        *(f"polygamma {order} [1,2]" for order in (0, 1, 2)),
        "Gamma [3/2,2]",
        "Gamma [3/2,3]",
        "Gamma [1/2,7/5]",
        "Gamma [1,7/5]",
        "pow [1/4,1/2] [0,1]",
    ],
)
def test_the_ends_are_close_to_the_extreme_values(line):
    op, *arguments = line.split()
    spans = list(map(_read, arguments))
    values = [OPERATIONS[op](*map(_number, corner)) for corner in product(*(span[:2] for span in spans))]
    for end, value in zip(apply(op, spans), (min(values), max(values)), strict=False):
        assert abs(_number(end) - value) <= 1e-6 * abs(value)


@pytest.mark.parametrize("n", [1, 2, 3])
def test_a_power_of_a_negative_end_that_is_no_rational_has_its_sign(n):
    end = -arb(2).exp().upper() * 2**400
    result = apply("pow", [Interval(end, end), exactly(n)])
    assert result.high < 0 if n % 2 else result.low > 0


def test_gamma_is_not_taken_to_be_monotone_across_its_minimum():
    for text in ("[1,3/2]", "[1,8/5]", "[7/5,2]"):
        assert apply("Gamma", [_read(text)]).low <= fmpq(88561, 100000)


def test_a_power_of_an_interval_that_reaches_zero_is_one_only_if_the_exponent_reaches_zero():
    assert apply("pow", [_read("[0,1/2]"), _read("[1,2]")]).high < 1
    assert apply("pow", [_read("[0,1/2]"), _read("[0,2]")]).high >= 1


def test_ends_that_cannot_be_compared_are_rounded_outward():
    with ctx.workprec(200):
        near = (arb(1) / 3).upper()
    with ctx.workprec(16):
        both = hull(Interval(near, near), exactly(fmpq(1, 3))), hull(exactly(fmpq(1, 3)), Interval(near, near))
    with ctx.workprec(400):
        assert all(each.low <= fmpq(1, 3) and each.high >= near for each in both)


def test_an_open_end_keeps_a_value_from_zero():
    assert below(exactly(0), apply("exp", [Interval(MINUS_INF, fmpq(0), True)]))
    assert apply("log", [Interval(fmpq(0), fmpq(1), True)]).high == 0
    assert apply("log", [Interval(fmpq(0), fmpq(1))]) is None


@pytest.mark.parametrize("text", ["[3/2,8/5]", "[2,5/2]", "[13/10,7/5]"])
def test_on_either_side_of_its_minimum_gamma_is_as_tight_as_at_the_ends(text):
    span = _read(text)
    with ctx.workprec(128):
        found = apply("Gamma", [span])
    for end, value in zip(found[:2], sorted(mp.gamma(_number(end)) for end in span[:2]), strict=True):
        assert abs(_number(end) - value) < 1e-30


@pytest.mark.parametrize("a, b", [("1/3", "2/3"), ("2/3", "1/3")])
def test_a_hull_of_rationals_is_exact_in_either_order(a, b):
    assert hull(_read(a), _read(b)) == _read("[1/3,2/3]")


@pytest.mark.parametrize("base", ["1/3", "4/3"])
def test_a_power_of_a_positive_number_is_positive_however_much_accuracy_it_loses(base):
    assert below(exactly(0), apply("pow", [_read(base), exactly(10**30)]))
