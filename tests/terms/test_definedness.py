import pytest

from stabproof.provers.numerics.reference import truth
from stabproof.syntax.claims import parse_term
from stabproof.terms.definedness import defined, holds

WITH_VALUES = [
    "0^0", "0^(1/2)", "(-8)^(6/2)", "(-2)^(-1)", "sqrt(0)", "Gamma(-1/2)", "factorial(0)", "binomial(2, -1)", "atanh(1/2)",
    "sum(1/k, k, 1, 3)", "sum(1/k, k, 1, 0)", "integral(1/x, x, 1, 2)", "integral(1/x, x, -1, -2)", "if 1 < 2 then 1 else 1/0",
    "integral(log(x), x, 0, 1)", "(1 - 1)^(2 - 2)", "oo + oo", "0*oo",
]  # fmt: skip
WITHOUT = [
    "1/0", "0*log(0)", "0^(-1)", "0^(-1/2)", "(-8)^(1/3)", "sqrt(-1)", "Gamma(0)", "Gamma(-2)", "factorial(1/2)", "factorial(-1)",
    "binomial(-1, 0)", "binomial(2, 1/2)", "atanh(1)", "atanh(-1)", "sum(1/k, k, 0, 3)", "sum(k, k, 1, 5/2)", "(1/0)^0",
    "integral(sqrt(x), x, 1, -1)", "if 1/0 < 2 then 1 else 1", "if 2 < 1 then 1 else 1/0", "oo - oo", "oo/oo", "sum_ext(-1, k, 1, 2)",
]  # fmt: skip


@pytest.mark.parametrize("text", WITH_VALUES)
def test_it_has_a_value(text):
    assert truth(defined(parse_term(text, []))) is True


@pytest.mark.parametrize("text", WITHOUT)
def test_it_has_no_value(text):
    assert truth(defined(parse_term(text, []))) is False


@pytest.mark.parametrize(
    "text, value",
    [("1/0 = 0", False), ("1/0 != 1", False), ("not 1/0 > 1", False), ("1/0 = 0 or 1 < 2", True), ("1/0 = 0 implies 2 < 1", True)],
)
def test_a_relation_holds_only_where_its_sides_have_values(text, value):
    assert truth(holds(parse_term(text, []))) is value
