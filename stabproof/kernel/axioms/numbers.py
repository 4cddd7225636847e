"""Integers, exp, log, roots and powers. The normal form knows exp(a + b) = exp(a) exp(b) and log(exp(a)) = a."""

from __future__ import annotations

from fractions import Fraction

from stabproof.kernel.axioms import Axiom
from stabproof.terms.build import DIM, all_of, any_of, declare, eq, exp, forall, implies, log, ne, sqrt
from stabproof.terms.sorts import BOOL, INT, function
from stabproof.terms.tree import var

a, b, x, y = declare("a b x y")
k, m, n = declare("k m n", INT)
A = var("A", function(INT, BOOL))
_same_side = any_of(ne(a, 0), all_of(m >= 0, n >= 0))

AXIOMS = {
    "induction": Axiom("Induction from m", [A(m), forall(k, implies(m <= k, implies(A(k), A(k + 1)))), m <= n], A(n)),
    "exp_tangent": Axiom(
        "exp lies above its tangent at 0", [], all_of(1 + x <= exp(x), implies(ne(x, 0), 1 + x < exp(x)))
    ),
    "exp_increasing": Axiom("exp is increasing", [], eq(exp(x) <= exp(y), x <= y)),
    "exp_log": Axiom("log is the inverse of exp", [x > 0], eq(exp(log(x)), x)),
    "sqrt": Axiom(
        "The square root", [x >= 0], all_of(sqrt(x) >= 0, eq(sqrt(x) ** 2, x), eq(x ** Fraction(1, 2), sqrt(x)))
    ),
    "power": Axiom("A power of a positive base", [a > 0], eq(a**b, exp(b * log(a)))),
    "zero_power": Axiom("A power of zero", [ne(b, 0)], eq(0**b, 0)),
    "power_add": Axiom("Integer exponents add", [_same_side], eq(a ** (m + n), a**m * a**n)),
    "power_product": Axiom("An integer power of a product", [], eq((a * b) ** n, a**n * b**n)),
    "power_power": Axiom("Integer exponents multiply", [], eq((a**m) ** n, a ** (m * n))),
    "dimension": Axiom("The dimension is positive", [], DIM >= 1),
}
