"""Integrals over an interval, whose ends may be infinite. Every function is taken to be measurable.

The model is the gauge (Henstock-Kurzweil) integral: it is Lebesgue's for a non-negative function, it holds every
improper integral that converges at each end, and it ignores the values at the two ends.
"""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms.build import (
    OO,
    absolute,
    all_of,
    declare,
    eq,
    exp,
    finite,
    forall,
    implies,
    integ,
    ite,
    ne,
    negation,
    ranged,
)
from stabproof.terms.sorts import EXT, REAL, function
from stabproof.terms.tree import Operand, Term, make, var

a, b, c, A, B = declare("a b c A B", EXT)
r, s, x = declare("r s x")
f, g, h, F = declare("f g h F", function(REAL, REAL))
p = var("f", function(REAL, EXT))


def _integral(body: Term, low: Operand = a, high: Operand = b) -> Term:
    return ranged("integral", body, x, low, high)


def _exists(body: Term, low: Operand = a, high: Operand = b) -> Term:
    return ranged("integrable", body, x, low, high)


def _is(value: Operand, body: Term, low: Operand = a, high: Operand = b) -> Term:
    return all_of(_exists(body, low, high), eq(_integral(body, low, high), value))


def _inside(formula: Term) -> Term:
    return forall(x, implies(all_of(a < x, x < b), formula))


def _antiderivative(at_low: Term, at_high: Term) -> list[Term]:
    ends = [make("limit_right", F, a, at_low), make("limit_left", F, b, at_high)]
    return [a < b, _inside(make("has_derivative", F, x, f(x))), *ends]


AXIOMS = {
    "empty": Axiom("An integral over one point", [], _is(0, f(x), a, a)),
    "reverse": Axiom("Swapping the limits of an integral", [_exists(f(x), b, a)], _is(-_integral(f(x), b, a), f(x))),
    "split": Axiom(
        "Splitting an integral",
        [a <= c, c <= b],
        all_of(
            eq(_exists(f(x)), all_of(_exists(f(x), a, c), _exists(f(x), c, b))),
            implies(_exists(f(x)), eq(_integral(f(x)), _integral(f(x), a, c) + _integral(f(x), c, b))),
        ),
    ),
    "linear": Axiom(
        "Integrals are linear",
        [a <= b, _exists(f(x)), _exists(g(x)), _inside(eq(h(x), r * f(x) + s * g(x)))],
        _is(r * _integral(f(x)) + s * _integral(g(x)), h(x)),
    ),
    "monotone": Axiom(
        "Integrals keep order",
        [a <= b, _exists(f(x)), _exists(g(x)), _inside(f(x) <= g(x))],
        _integral(f(x)) <= _integral(g(x)),
    ),
    "strictly_monotone": Axiom(
        "Integrals keep strict order",
        [a < b, _exists(f(x)), _exists(g(x)), _inside(f(x) < g(x))],
        _integral(f(x)) < _integral(g(x)),
    ),
    "dominated": Axiom(
        "The comparison test for integrals", [a <= b, _exists(g(x)), _inside(absolute(f(x)) <= g(x))], _exists(f(x))
    ),
    "bounded_factor": Axiom(
        "A continuous factor with finite limits keeps an integral finite",
        [*_antiderivative(r, s), _exists(g(x)), _inside(g(x) >= 0)],
        _exists(F(x) * g(x)),
    ),
    "fundamental": Axiom("The fundamental theorem of calculus", _antiderivative(r, s), _is(s - r, f(x))),
    "unbounded": Axiom(
        "An integral diverges if an antiderivative does",
        [*_antiderivative(A, B), negation(all_of(finite(A), finite(B)))],
        negation(_exists(f(x))),
    ),
    "substitution": Axiom(
        "Integration by a monotone substitution",
        [*_antiderivative(A, B), _inside(ne(f(x), 0)), _exists(g(x), A, B)],
        _is(_integral(g(x), A, B), g(F(x)) * f(x)),
    ),
    "Gamma": Axiom("Euler's integral", [s > 0], _is(make("Gamma", s), x ** (s - 1) * exp(-x), 0, OO)),
    "lebesgue": Axiom(
        "An extended integral is an integral over the reals",
        [a <= b, _inside(p(x) >= 0)],
        eq(ranged("integral_ext", p(x), x, a, b), integ(x, ite(all_of(a < x, x < b), p(x), 0))),
    ),
    "extended": Axiom(
        "An extended integral is the ordinary one where that exists, and otherwise infinite",
        [a <= b, _inside(f(x) >= 0)],
        eq(ranged("integral_ext", f(x), x, a, b), ite(_exists(f(x)), _integral(f(x)), OO)),
    ),
}
