"""Identities between arctangents of rationals and pi, such as Machin's.

The addition formula merges two arctangents at a time, in the order of Euclid's algorithm on their coefficients.
"""

from __future__ import annotations

from fractions import Fraction

from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.quotients import grouped
from stabproof.provers.calculus.regions import Region
from stabproof.provers.calculus.side_conditions import linear
from stabproof.provers.tactics import instance
from stabproof.terms.build import PI, rational
from stabproof.terms.tree import Term

_MOST_STEPS = 200


def by_arctangents(region: Region, goal: Term, gap: Term) -> Theorem:
    """A comparison whose sides differ by a rational combination of such numbers that is zero."""
    weights: dict[Fraction, Fraction] = {}
    for atom, coefficient in grouped(gap, lambda _: True).items():
        slope = Fraction(1) if atom == PI else rational(atom.args[0]) if atom.op == "atan" else None
        if slope is None:
            raise Rejected("the two sides can't be told apart")
        weights[slope] = weights.get(slope, 0) + coefficient.data * (4 if atom == PI else 1)
    facts = [instance("special.atan_values")]
    while len(weights := {a: n for a, n in weights.items() if a and n}) > 1 and len(facts) < _MOST_STEPS:
        a, b = sorted(weights, key=lambda each: -abs(weights[each]))[:2]
        # m A + n B is (m - s n) A + n (B + s A), for s = 1 or -1.
        s = 1 if weights[a] * weights[b] > 0 else -1
        facts.append(region.axiom("special.atan_sum", x=s * a, y=b))
        merged, n = (s * a + b) / (1 - s * a * b), weights.pop(b)
        weights[a] -= s * n
        weights[abs(merged)] = weights.get(abs(merged), 0) + (n if merged > 0 else -n)
    return linear(goal, *facts)
