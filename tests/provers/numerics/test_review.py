"""The second opinion, the values at a witness, the tightest point, and repairs."""

from decimal import Decimal

import pytest

from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.numerics.review import repair, second_opinion, side_values, tightest
from stabproof.provers.numerics.witnesses import refute
from stabproof.provers.strategy import new_context
from stabproof.provers.task import Task
from stabproof.syntax.claims import parse_claim, parse_term
from stabproof.terms.claims import Witness
from stabproof.terms.definedness import define
from stabproof.terms.tree import var


def read(line):
    claim, *given = line.split("; ")
    return parse_claim(claim, given)


def at(claim, *values):
    return Witness(dict(zip(claim.variables, map(parse_term, values), strict=True)))


@pytest.mark.parametrize("line", ["log(1 + x) >= x; x > 0", "sqrt(x) >= 0; x < 0", "KL(P, Q) = 1; distribution P, Q"])
def test_mpmath_contradicts_a_wrong_proved(line):
    assert "the claim fails" in second_opinion(read(line), Verdict.PROVED, None)[0]


@pytest.mark.parametrize(
    ("line", "verdict", "value", "objection"),
    [
        ("x <= 2; x > 0", Verdict.REFUTED, "1", "the claim holds"),
        ("x <= 2; x < 0", Verdict.REFUTED, "3", "a hypothesis fails"),
        ("1/x <= 2", Verdict.REFUTED, "0", "has no value"),
        ("1/x <= 2", Verdict.UNDEFINED, "1/3", "has a value"),
    ],
)
def test_mpmath_contradicts_a_wrong_witness(line, verdict, value, objection):
    claim = read(line)
    assert objection in second_opinion(claim, verdict, at(claim, value))[0]


def test_mpmath_contradicts_a_wrong_vacuous():
    assert "the hypotheses hold" in second_opinion(read("x > 1; x > 0"), Verdict.VACUOUS, None)[0]


@pytest.mark.parametrize(
    "line",
    [
        "10^500*log(1 + exp(-1000)) > 1",
        "1/(1 + exp(-10^5) - 1) > 0",
        "floor(erf(20)) = 0",
        "x^2 - 2*x*y + y^2 + 10^(-100) > 0",
        "erfc(x) = 1 - erf(x); x >= 10",
        "exp(-x) > 0; x >= 800",
        "4*atan(1/5) - atan(1/239) >= pi/4",
        "x > 1; x >= 1 + 10^(-5000)",
    ],
)
def test_rounding_raises_no_alarm(line):
    assert second_opinion(read(line), Verdict.PROVED, None) == ("", ())


def test_quadrature_can_only_warn():
    error, warnings = second_opinion(read("integral(x, x, 0, 1) >= 1"), Verdict.PROVED, None)
    assert error == "" and len(warnings) == 1


@pytest.mark.parametrize(
    ("line", "value", "sides"),
    [
        ("sqrt(8*T) <= sqrt(7*T)", "1", ("2.82843", "2.64575")),
        ("x >= 2*x", "1", ("1", "2")),
        ("x >= x + 10^(-9)", "1", ("1", "1.000000001")),
        ("log(x) <= x", "0", ("undefined", "0")),
    ],
)
def test_sides_are_in_the_authors_order_and_differ_visibly(line, value, sides):
    claim = read(line)
    assert side_values(claim, at(claim, value)) == sides


def test_tightest_point_is_where_the_ratio_is_largest():
    found = tightest(read("erf(x)^2 + x^3 <= 3*x^2; 0 <= x <= 1/10"))
    assert (found.variable, found.point) == ("x", "1/10")
    assert Decimal(found.left_low) <= Decimal("0.013647907475") <= Decimal(found.left_high) < Decimal(found.right_low)


def test_only_a_bound_in_one_variable_has_a_tightest_point():
    assert tightest(read("x*y <= x^2 + y^2")) is None


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("sqrt(8*T) <= sqrt(7*T); T >= 1", "it holds with 8 in place of 7"),
        ("eta - L*eta^2/2 >= eta/2; L > 0; eta > 0", "it holds if eta <= 1/L"),
        ("log(1 + x) >= x; x > 0", "it holds with <= in place of >="),
        ("exp(x) > 1 + x", "it holds with >= in place of >"),
        ("eta - L*eta^2/2 >= eta/2; L > 0; 0 < eta <= 2/L", "it holds if 0 < eta <= 1/L"),
        ("n^2 >= 2*n + 1; integer n; n >= 2", "it holds if n >= 3"),
        ("(a + b)^2 = a^2 + a*b + b^2", "it holds with a*b multiplied by 2"),
        ("x/x = 1", "it holds if x != 0"),
        ("(a + b)^2 = a^2 + 3*a*b + b^2", "it holds with 2 in place of 3"),
        ("Gamma(x) >= 0.8857; x > 0", "it holds with 0.8856 in place of 0.8857"),
    ],
)
def test_repair_is_proved(line, words):
    claim = read(line)
    witness, _ = refute(claim, new_context(), True)
    found, mended, attempt = repair(Task(claim), witness)
    assert (found, judge(mended, attempt.theorem)) == (words, "proved")


def test_numeral_inside_a_definition_is_repaired():
    rate = define("rate", [var("T")], parse_term("sqrt(7*T)"))
    claim = parse_claim("2*sqrt(2*T) <= rate(T)", ["T >= 1"], {"rate": rate})
    assert repair(Task(claim), at(claim, "1"))[0] == "it holds with 8 in place of 7"


def test_side_that_the_kernel_found_defined_is_never_shown_as_undefined():
    claim = read("integral(s^(-x), s, 1, oo) = 1")
    sides = side_values(claim, at(claim, "1 + 10^(-25)"), defined=True)
    assert sides is None or "undefined" not in sides
