"""The rule that joins integrals which may be infinite."""

from itertools import product

import pytest

from stabproof.kernel.linearity import as_one_integral
from stabproof.kernel.theorem import Rejected
from stabproof.provers.numerics.reference import truth
from stabproof.terms.build import MINUS_OO, ONE, OO, TRUE, conjuncts, declare, eq, exp, integ, ite, provided
from stabproof.terms.definedness import define
from stabproof.terms.sorts import EXT, INT, function, points
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import lam, make, num, var

SPACE = points([1, 2])
x, c = var("x", SPACE), var("c")
f, g = declare("f g", function(SPACE, EXT))
F, G = integ(x, f(x)), integ(x, g(x))
_PAIRS = [(ONE, num(-3)), (OO, ONE), (ONE, MINUS_OO), (OO, MINUS_OO)]
FUNCTIONS = [lam(x, ite(make("index", x) < 1, first, second)) for first, second in _PAIRS]


@pytest.mark.parametrize(
    "expression",
    [F + G, F - G + 5, c * (F + 2), (F - 1) / c, -(2 * G) + c * F, provided(F, TRUE), define("I", [g], G + 1)(f), c],
    ids=repr,
)
def test_the_conditions_make_the_equation_true_at_every_infinite_value(expression):
    formula, met = as_one_integral(expression, x).conclusion, 0
    assert formula.args[1].args[1].args[1] == expression
    for first, second, factor in product(FUNCTIONS, FUNCTIONS, (-2, 0)):
        instance = substitute(formula, {f: first, g: second, c: num(factor)})
        assert truth(instance), (first, second, factor)
        met += truth(instance.args[0])
    assert met >= 8


def test_the_conditions_exclude_a_difference_of_infinities():
    premise, result = as_one_integral(F + G, x).conclusion.args
    clashes = {make("not", make("and", eq(a, OO), eq(b, MINUS_OO))) for a, b in ((F, G), (G, F))}
    assert set(conjuncts(premise)) == {make("has_integ", f), make("has_integ", g), *clashes}
    assert result.args[1] == eq(integ(x, f(x) + g(x)) + 0, F + G)


@pytest.mark.parametrize(
    "expression", [F * G, F / G, exp(F), F**2, F + OO, F + integ(var("k", INT), 1), F < G], ids=repr
)
def test_what_is_not_linear_over_one_space_is_refused(expression):
    with pytest.raises(Rejected):
        as_one_integral(expression, x)


@pytest.mark.parametrize("expression, variable", [(F + make("index", x), x), (F, make("first", make("pair", x, x)))])
def test_the_variable_of_integration_captures_nothing(expression, variable):
    with pytest.raises(Rejected):
        as_one_integral(expression, variable)
