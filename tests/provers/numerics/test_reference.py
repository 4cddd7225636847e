import pytest

from stabproof.provers.numerics.analysis import NoValue
from stabproof.provers.numerics.reference import Reference, truth
from stabproof.syntax.claims import parse_term


@pytest.mark.parametrize(
    "text",
    [
        "sum(2^k, k, -oo, 1) = 4",
        "sum(2^k, k, -oo, 2) = 8",
        "not integrable(1/x^2, x, -1, 1)",
        "integral(abs(x)^(-1/2)*abs(x), x, -1, 1) = 4/3",
    ],
)
def test_mpmath_counts_every_term_and_sees_a_pole_at_zero(text):
    assert truth(parse_term(text)) is True


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("card({}) + card({1, 3})", 2),
        ("det([[0, 1, 1], [0, 2, 1], [0, 1, 3]])", 0),
        ("lambda_max([[1, 1], [0, 1]])", None),
        ("trace(identity(3))", 3),
        ("trace(identity(4))", None),
        ("trace(identity(-1))", None),
    ],
)
def test_sets_and_matrices_at_the_edges_of_their_domains(text, wanted):
    try:
        value = Reference(30, 3).value(parse_term(text))
    except NoValue:
        value = None
    assert value == wanted
