"""Finite sums and series. That finite sums are linear is part of the normal form, in `algebra`.

A series is summed in the order of its index, and one with two infinite ends converges only if each half does.
"""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms import build
from stabproof.terms.build import OO, absolute, all_of, declare, eq, exp, forall, implies, ite, negation, ranged
from stabproof.terms.sorts import EXT, INT, MAT, REAL, VEC, Sort, function
from stabproof.terms.tree import Operand, Term, make, var

a, b, c, d, j, k, n = declare("a b c d j k n", INT)
r, s, x = declare("r s x")
low, high, bound = declare("low high bound", EXT)
f, g, w = declare("f g h", function(INT, REAL))
h, M = var("h", function(REAL, REAL)), var("f", function(INT, MAT))
p, u, v = var("f", function(INT, EXT)), var("f", function(INT, VEC)), var("v", VEC)


def _sum(body: Operand, first: Operand, last: Operand = OO) -> Term:
    return ranged("sum", body, k, first, last)


def _product(last: Term) -> Term:
    return ranged("prod", f(k), k, a, last)


def _converges(body: Term, first: Operand, last: Operand = OO) -> Term:
    return ranged("summable", body, k, first, last)


def _adds_to(body: Term, first: Operand, value: Term) -> Term:
    return all_of(_converges(body, first), eq(_sum(body, first), value))


def _same_series(left: Term, right: Term) -> Term:
    converges = make("summable", *left.args)
    return all_of(eq(converges, make("summable", *right.args)), implies(converges, eq(left, right)))


def _between(first: Term, last: Term, formula: Term) -> Term:
    return forall(k, implies(all_of(first <= k, k <= last), formula))


def _onwards(formula: Term, index: Term = k) -> Term:
    return forall(index, implies(a <= index, formula))


def finite_sums(sort: Sort, zero: Term) -> dict[str, Axiom]:
    f, g = declare("f g", function(INT, sort))
    table = var("f", function(INT, INT, sort))(j, k)
    by_rows, by_columns = ranged("sum", _sum(table, c, d), j, a, b), _sum(ranged("sum", table, j, a, b), c, d)
    below, beside = ranged("sum", _sum(table, d, j + c), j, a, b), _sum(ranged("sum", table, j, k - c, b), d, b + c)
    whole = _sum(f(k), a, b)
    axioms = {
        "empty": ("An empty sum", [b < a], eq(whole, zero)),
        "single": ("A sum of one term", [], eq(_sum(f(k), a, a), f(a))),
        "split": ("Splitting a sum", [a <= c + 1, c <= b], eq(whole, _sum(f(k), a, c) + _sum(f(k), c + 1, b))),
        "termwise": ("Sums of equal terms", [_between(a, b, eq(f(k), g(k)))], eq(whole, _sum(g(k), a, b))),
        "shift": ("Shifting the index of a sum", [], eq(whole, _sum(f(k + c), a - c, b - c))),
        "reverse": ("Reversing a sum", [], eq(whole, _sum(f(c - k), c - b, c - a))),
        "telescope": ("A telescoping sum", [a <= b + 1], eq(_sum(f(k + 1) - f(k), a, b), f(b + 1) - f(a))),
        "swap": ("Swapping two finite sums", [], eq(by_rows, by_columns)),
        "triangle": ("Swapping two sums over a triangle", [a + c <= d], eq(below, beside)),
    }
    return {name: Axiom(title, given, then) for name, (title, given, then) in axioms.items()}


_extended = ranged("sum_ext", f(k), k, low, high)

AXIOMS = {
    **finite_sums(REAL, build.ZERO),
    "applied": Axiom("A sum of matrices at a vector", [], eq(_sum(M(k), a, b) @ v, _sum(M(k) @ v, a, b))),
    "empty_product": Axiom("An empty product", [b < a], eq(_product(b), 1)),
    "last_factor": Axiom("The last factor of a product", [a <= b], eq(_product(b), _product(b - 1) * f(b))),
    "inner": Axiom(
        "The inner product with a sum", [], eq(build.inner(v, _sum(u(k), a, b)), _sum(build.inner(v, u(k)), a, b))
    ),
    "monotone": Axiom("Sums keep order", [_between(a, b, f(k) <= g(k))], _sum(f(k), a, b) <= _sum(g(k), a, b)),
    "finite": Axiom("A finite sum exists", [], _converges(f(k), a, b)),
    "series": Axiom(
        "A series is the limit of its partial sums",
        [_onwards(absolute(_sum(f(k), a, n) - s) <= h(n), n), make("limit_left", h, OO, 0)],
        _adds_to(f(k), a, s),
    ),
    "unbounded": Axiom(
        "A series with unbounded partial sums diverges",
        [_onwards(h(n) <= absolute(_sum(f(k), a, n)), n), make("limit_left", h, OO, OO)],
        negation(_converges(f(k), a)),
    ),
    "large_terms": Axiom(
        "A series whose terms stay away from 0 diverges",
        [r > 0, _onwards(r <= absolute(f(k)))],
        negation(_converges(f(k), a)),
    ),
    "split_series": Axiom(
        "Splitting a series",
        [low <= c + 1, c <= high],
        all_of(
            eq(_converges(f(k), low, high), all_of(_converges(f(k), low, c), _converges(f(k), c + 1, high))),
            implies(
                _converges(f(k), low, high), eq(_sum(f(k), low, high), _sum(f(k), low, c) + _sum(f(k), c + 1, high))
            ),
        ),
    ),
    "shift_series": Axiom("Shifting the index of a series", [], _same_series(_sum(f(k), a), _sum(f(k + c), a - c))),
    "reverse_series": Axiom("Reversing a series", [], _same_series(_sum(f(k), build.MINUS_OO, b), _sum(f(-k), -b))),
    "linear_series": Axiom(
        "Series are linear",
        [_converges(f(k), a), _converges(g(k), a), _onwards(eq(w(k), r * f(k) + s * g(k)))],
        _adds_to(w(k), a, r * _sum(f(k), a) + s * _sum(g(k), a)),
    ),
    "monotone_series": Axiom(
        "Series keep order",
        [_converges(f(k), a), _converges(g(k), a), _onwards(f(k) <= g(k))],
        _sum(f(k), a) <= _sum(g(k), a),
    ),
    "dominated": Axiom(
        "The comparison test", [_converges(g(k), a), _onwards(absolute(f(k)) <= g(k))], _converges(f(k), a)
    ),
    "exponential": Axiom("The exponential series", [], _adds_to(x**k / make("factorial", k), 0, exp(x))),
    "inverse_squares": Axiom("Euler's series", [], _adds_to(1 / k**2, 1, build.PI**2 / 6)),
    "counting": Axiom(
        "An extended sum is an integral over the integers",
        [_between(low, high, p(k) >= 0)],
        eq(ranged("sum_ext", p(k), k, low, high), build.integ(k, ite(all_of(low <= k, k <= high), p(k), 0))),
    ),
    "supremum": Axiom(
        "An extended series is the least upper bound of its partial sums",
        [_onwards(f(k) >= 0)],
        eq(ranged("sum_ext", f(k), k, a, OO) <= bound, _onwards(_sum(f(k), a, n) <= bound, n)),
    ),
    "extended": Axiom(
        "An extended sum is the ordinary one where that exists, and otherwise infinite",
        [_between(low, high, f(k) >= 0)],
        eq(_extended, ite(_converges(f(k), low, high), _sum(f(k), low, high), OO)),
    ),
}
