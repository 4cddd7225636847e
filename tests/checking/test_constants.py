"""The search behind `best`."""

from fractions import Fraction

import pytest

from stabproof.checking.checker import Checker
from stabproof.checking.questions.constants import Enclosure, sharpest
from stabproof.checking.settings import Settings
from stabproof.syntax.claims import parse_claim


@pytest.fixture(scope="module")
def best():
    def search(line):
        claim, *given = line.split("; ")
        claim = parse_claim(claim, given)
        return sharpest(checker, claim, next(x for x in claim.variables if x.data == "c"))

    with Checker(Settings(jobs=1, cache=False)) as checker:
        yield search


@pytest.mark.parametrize(
    ("line", "lower", "upper", "holds_at"),
    [
        ("sqrt(8*T) <= sqrt(c*T); T >= 0", "7.999999", "8", "upper"),
        ("x - log(1 + x) <= c*x^2; x >= 0", "0.4999999", "1/2", "upper"),
        ("x/(1 + x) <= c; x >= 0", "0.9999999", "1", "upper"),
        ("Gamma(x) >= c; x > 0", "0.8856031", "0.8856032", "lower"),
        ("exp(x) <= 1 + x + x^2; 0 <= x <= c", "1.793282", "1.793283", "lower"),
        ("eta - L*eta^2/2 >= eta/2; L > 0; 0 < eta <= c/L", "1", "1.000001", "lower"),
        ("n^2 >= 10*n + 1; integer n, c; n >= c", "10", "11", "upper"),
    ],
)
def test_sharp_constant_is_enclosed(best, line, lower, upper, holds_at):
    assert best(line)[:4] == (Fraction(lower), Fraction(upper), holds_at, True)


def test_claim_that_holds_on_a_bounded_set_of_constants_is_not_monotone(best):
    assert best("x^2 + c*x + 1 >= 0")[:4] == (Fraction(2), Fraction("2.000001"), "lower", False)


@pytest.mark.parametrize("line", ["x <= c", "x^2 + c^2 >= 0"])
def test_claim_that_never_changes_has_no_ends(best, line):
    assert best(line) == Enclosure()
