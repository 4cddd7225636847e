"""z3 is told that nothing lies between neighbouring integers. That must reach no real, and exclude no integer."""

import pytest

from stabproof.kernel.logic import assume
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected
from stabproof.terms.build import declare, eq, ne
from stabproof.terms.sorts import INT

m, n = declare("m n", INT)
x, y = declare("x y")
modes = pytest.mark.parametrize("mode", ["linear", "mixed"])


@modes
def test_integers_less_than_one_apart_are_equal(mode):
    assert smt(eq(m, n), mode, 10_000, assume(m <= n), assume(n < m + 1)).conclusion == eq(m, n)


@modes
@pytest.mark.parametrize(("a", "b"), [(x, y), (m, y), (x, n), (m, n / 2)], ids=repr)
def test_other_numbers_may_lie_closer(mode, a, b):
    with pytest.raises(Rejected, match="answers sat"):
        smt(eq(a, b), mode, 10_000, assume(a <= b), assume(b < a + 1))


@modes
@pytest.mark.parametrize("gap", [-1, 0, 1])
def test_integers_may_be_equal_or_neighbours(mode, gap):
    with pytest.raises(Rejected, match="answers sat"):
        smt(eq(m, n) if gap else ne(m, n), mode, 10_000, assume(eq(m - n, gap)))
