from fractions import Fraction

import pytest
import sympy

from stabproof.errors import InputError
from stabproof.provers.symbolic import assumptions_of, from_sympy, to_sympy
from stabproof.terms.build import OO, all_of, declare, eq, exp, forall, ite, log, ne, norm, ranged, sqrt
from stabproof.terms.sorts import INT, REAL, SPACE, VEC, function
from stabproof.terms.tree import num, var
from stabproof.terms.vocabulary import KL

x, y = declare("x y")
k, n = declare("k n", INT)
X, Y, K = sympy.symbols("x y k")


@pytest.mark.parametrize(
    "term",
    [
        x / x,
        log(1 + exp(num(-22))) <= 0,
        sqrt(x) >= y,
        ne(x, 0),
        num(9) ** (num(9) ** 9),
        ite(x < 0, y, x),
        ranged("sum", 1 / sqrt(k), k, 1, n),
        ranged("integral", exp(-x), x, 0, OO),
    ],
    ids=repr,
)
def test_a_term_comes_back_unchanged(term):
    assert from_sympy(to_sympy(term), {"n": n}) == term


def test_a_tower_is_not_written_out():
    assert to_sympy(num(9) ** (num(9) ** 9), evaluate=True).is_Pow


def test_an_unevaluated_side_has_the_right_value():
    assert to_sympy(x - (y + 1) / 2).subs({X: 5, Y: 3}).doit() == 3


def test_what_sympy_lacks_is_an_undefined_function():
    p, q = declare("P Q", function(SPACE, REAL))
    assert str(to_sympy(KL(p, q) + norm(var("v", VEC)))) == "KL(P, Q) + norm(v)"
    assert to_sympy(all_of(forall(x, x * x >= 0), eq(y, 1))).func == sympy.And


def test_a_float_is_read_by_its_digits():
    assert from_sympy(sympy.Float(0.1)) == num(Fraction(1, 10))


def test_a_bound_symbol_does_not_capture_its_own_limit():
    assert from_sympy(sympy.Integral(X, (X, 0, X))) == ranged("integral", y, y, 0, x)


def test_assumptions_become_hypotheses():
    count = sympy.Symbol("n", integer=True, positive=True)
    assert assumptions_of(count + X) == [n > 0]


@pytest.mark.parametrize("expression", [sympy.I * X, sympy.besselj(0, X), sympy.Integral(X, X), sympy.nan, "x", True])
def test_what_has_no_counterpart_is_bad_input(expression):
    with pytest.raises(InputError):
        from_sympy(expression)
