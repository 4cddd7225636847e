"""Axioms on `integ`, the Lebesgue integral against a sort's σ-finite measure. Every function is taken to be measurable.

Where the positive and the negative part both have an infinite integral, `integ` is oo. With that choice it is monotone
without conditions, and a real value shows that the function is integrable. `kernel/linearity.py` covers linear
combinations of integrals that may be infinite.
"""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms import build
from stabproof.terms.build import (
    DIM,
    OO,
    absolute,
    all_of,
    declare,
    eq,
    forall,
    implies,
    inner,
    integ,
    ite,
    norm,
    ranged,
)
from stabproof.terms.sorts import EXT, INT, MAT, REAL, VEC, function, product, space
from stabproof.terms.tree import Term, make, var
from stabproof.terms.vocabulary import NORMAL

S, T = space("S"), space("T")
x, y, z, A = var("x", S), var("y", T), var("z", product(S, T)), var("A", MAT)
a, b, c, r = declare("a b c r")
k, low, high = declare("k low high", INT)
first, last = declare("first last", EXT)
u, v, mu = declare("u v mu", VEC)
f, g = declare("f g", function(S, EXT))
joint = var("f", function(S, T, EXT))
terms, values = var("f", function(INT, S, REAL)), var("g", function(INT, REAL))
series, masses = var("f", function(INT, S, EXT)), var("g", function(INT, EXT))
field, profile = var("f", function(VEC, EXT)), var("f", function(REAL, EXT))


def _for_each(start: Term, stop: Term, formula: Term) -> Term:
    return forall(k, implies(all_of(start <= k, k <= stop), formula))


_on_pairs = integ(z, joint(make("first", z), make("second", z)))

AXIOMS = {
    "zero": Axiom("The integral of zero", [], eq(integ(x, 0), 0)),
    "exists": Axiom(
        "An integral exists unless the positive and the negative part both have an infinite one",
        [],
        eq(make("has_integ", f), build.any_of(integ(x, f(x)) < OO, integ(x, -f(x)) < OO)),
    ),
    "linear": Axiom(
        "Linearity for integrable functions",
        [eq(integ(x, f(x)), a), eq(integ(x, g(x)), b)],
        eq(integ(x, f(x) + c * g(x)), a + c * b),
    ),
    "monotone": Axiom("Monotonicity", [forall(x, f(x) <= g(x))], integ(x, f(x)) <= integ(x, g(x))),
    "shift": Axiom(
        "Adding an integrable function",
        [eq(integ(x, g(x)), c)],
        eq(integ(x, f(x) + g(x)), integ(x, f(x)) + c),
    ),
    "absolute": Axiom(
        "An integrable function is absolutely integrable", [eq(integ(x, f(x)), a)], integ(x, absolute(f(x))) < OO
    ),
    "positive": Axiom(
        "A positive function has a positive integral, unless the measure is zero",
        [forall(x, f(x) > 0), integ(x, g(x)) > 0],
        integ(x, f(x)) > 0,
    ),
    "null": Axiom(
        "A non-negative function has the integral 0 just if it is 0 almost everywhere",
        [forall(x, f(x) >= 0)],
        eq(eq(integ(x, f(x)), 0), eq(integ(x, ite(eq(f(x), 0), 0, 1)), 0)),
    ),
    "sum": Axiom(
        "A finite sum of integrable functions is integrated term by term",
        [_for_each(low, high, eq(integ(x, terms(k, x)), values(k)))],
        eq(integ(x, ranged("sum", terms(k, x), k, low, high)), ranged("sum", values(k), k, low, high)),
    ),
    "series": Axiom(
        "A series of non-negative functions is integrated term by term",
        [_for_each(first, last, all_of(forall(x, series(k, x) >= 0), eq(integ(x, series(k, x)), masses(k))))],
        eq(
            integ(x, ranged("sum_ext", series(k, x), k, first, last)),
            ranged("sum_ext", masses(k), k, first, last),
        ),
    ),
    "tonelli": Axiom(
        "Tonelli's theorem",
        [forall([x, y], joint(x, y) >= 0)],
        all_of(eq(_on_pairs, integ(x, integ(y, joint(x, y)))), eq(_on_pairs, integ(y, integ(x, joint(x, y))))),
    ),
    "translation": Axiom("Volume is invariant under translation", [], eq(integ(u, field(u + v)), integ(u, field(u)))),
    "linear_change": Axiom(
        "A linear map scales volume by its determinant",
        [absolute(build.det(A)) > 0],
        eq(absolute(build.det(A)) * integ(u, field(A @ u)), integ(u, field(u))),
    ),
    "gaussian_mass": Axiom("The mass of a Gaussian", [], eq(integ(u, NORMAL(mu)(u)), 1)),
    "gaussian_mean": Axiom("The mean of a Gaussian", [], eq(integ(u, inner(v, u - mu) * NORMAL(mu)(u)), 0)),
    "polar": Axiom(
        "Polar coordinates in the plane",
        [eq(DIM, 2), forall(r, implies(r > 0, profile(r) >= 0))],
        eq(integ(u, profile(norm(u))), 2 * build.PI * ranged("integral_ext", r * profile(r), r, 0, OO)),
    ),
}
