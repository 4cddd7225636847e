"""The inequalities of the Euclidean norm, from the sign of a square. Most proofs on vectors use them, so z3 is not."""

from __future__ import annotations

from functools import cache

from stabproof.kernel.algebra import normalize
from stabproof.kernel.axioms import Axiom
from stabproof.kernel.logic import assume, discharge, tautology
from stabproof.kernel.signs import sign, weighted_sum
from stabproof.kernel.theorem import Theorem
from stabproof.provers.derived.steps import Derived, restated
from stabproof.terms.build import ZERO, absolute, declare, eq, inner, negation, norm
from stabproof.terms.sorts import VEC
from stabproof.terms.tree import Term, var

(u, v), c = declare("u v", VEC), var("c")


def _denied(strict: Term, weak: Theorem, opposite: Theorem) -> Theorem:
    """b <= a, where assuming a < b gives two comparisons that add up to 0 < 0."""
    absurd = weighted_sum(ZERO < ZERO, (1, 1), weak, opposite)
    goal = strict.args[1] <= strict.args[0]
    return restated(goal, tautology(negation(strict), discharge(absurd, strict), normalize(absurd.conclusion)))


def _by_squares(small: Term, large: Term, squares: Theorem) -> Theorem:
    """small <= large, from that of their squares, where the larger is seen not to be negative."""
    wrong = assume(large < small)
    gap = weighted_sum(small - large > 0, (1,), wrong)
    both = weighted_sum(small + large > 0, (1, 2), wrong, sign(large >= 0))
    return _denied(large < small, squares, sign((small - large) * (small + large) > 0, gap, both))


@cache
def _gram() -> Theorem:
    a, p, b = inner(u, u), inner(u, v), inner(v, v)
    wrong = a * b < p**2
    gap = weighted_sum(p**2 - a * b > 0, (1,), assume(wrong))
    w, z = b * u - p * v, p * u - (a + 1) * v
    usual = _denied(wrong, sign(inner(w, w) >= 0), sign(b * (p**2 - a * b) > 0, gap, assume(b > 0)))
    square = weighted_sum(p**2 > 0, (1, 1), gap, sign(a * b >= 0))
    null = _denied(
        wrong, sign(inner(z, z) >= 0), sign(p**2 * (a + 2) - (a + 1) ** 2 * b > 0, square, assume(negation(b > 0)))
    )
    return tautology(usual.conclusion, discharge(usual, b > 0), discharge(null, negation(b > 0)))


def _cauchy_schwarz(_: Axiom | None = None) -> Theorem:
    return _by_squares(absolute(inner(u, v)), norm(u) * norm(v), _gram())


def _triangle(_: Axiom) -> Theorem:
    p = inner(u, v)
    plain = _by_squares(p, absolute(p), sign(ZERO >= 0))
    squares = weighted_sum(norm(u + v) ** 2 <= (norm(u) + norm(v)) ** 2, (2, 2), plain, _cauchy_schwarz())
    return _by_squares(norm(u + v), norm(u) + norm(v), squares)


def _norm_scale(statement: Axiom) -> Theorem:
    a, b = statement.conclusion.args
    below = weighted_sum(a - b <= 0, (1,), _by_squares(a, b, sign(ZERO >= 0)))
    above = weighted_sum(a - b >= 0, (1,), _by_squares(b, a, sign(ZERO >= 0)))
    return restated(statement.conclusion, sign(eq(a - b, 0), below, above))


LEMMAS = {
    "cauchy_schwarz": Derived(
        Axiom("The Cauchy–Schwarz inequality", [], absolute(inner(u, v)) <= norm(u) * norm(v)), _cauchy_schwarz
    ),
    "triangle": Derived(Axiom("The triangle inequality", [], norm(u + v) <= norm(u) + norm(v)), _triangle),
    "norm_scale": Derived(Axiom("The norm of a multiple", [], eq(norm(c * u), absolute(c) * norm(u))), _norm_scale),
}
