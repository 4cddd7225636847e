import pytest

from stabproof.provers.numerics.reference import truth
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
