"""The Cauchy-Schwarz inequality between known integrals: if h² <= g·w at each point, the same holds for their values.

For each h and g of the goal, w is sought among the other columns and their combinations. Taking for h half of
f - g - w gives Minkowski's inequality.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations, islice, permutations
from typing import NamedTuple

from flint import arb_mat

from stabproof.kernel.logic import generalize, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.routine import by_routine
from stabproof.provers.measure.integrable import Integrable, combination, follows, integrated, zero
from stabproof.provers.measure.known_integrals import Table
from stabproof.provers.measure.samples import Samples
from stabproof.provers.tactics import applied, cut, specialize
from stabproof.terms.build import ONE, ZERO, all_of, declare, implies, total
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, num

_Mix = dict[Integrable, Fraction]


class _Instance(NamedTuple):
    h: Integrable
    g: Integrable
    w: Integrable

    @property
    def formula(self) -> Term:
        return self.h.value**2 <= self.g.value * self.w.value


def by_schwarz(goal: Term, table: Table, variable: Term) -> Theorem | None:
    """The goal by algebra from instances of the inequality. Only those that the algebra needs are proved."""
    found = list(islice(_instances(goal, table, variable), 6))
    for group in [*([each] for each in found), *([found] if len(found) > 1 else [])]:
        context = table.algebra.assuming(*(each.formula for each in group))
        if rest := by_routine(goal, context, 0.15):
            proofs = [_proved(each, table, variable) for each in group if each.formula in rest.hypotheses]
            if all(proofs):
                return cut(rest, *filter(None, proofs))
    return None


def _instances(goal: Term, table: Table, x: Term) -> Iterator[_Instance]:
    columns = table.columns(x)
    masses = [each for each in columns if table.is_mass(each)]
    others = [each for each in columns if each not in masses]
    others.sort(key=lambda each: each.value not in subterms(goal))
    others = others[:5]
    positive = [each for each in others if table.is_nonnegative(each)]
    samples = table.at(x).samples(*(each.function(x) for each in columns))

    def body(mix: _Mix) -> Term:
        return total(weight * each.function(x) for each, weight in mix.items())

    def whole(mix: _Mix) -> Integrable:
        if list(mix.values()) == [1]:
            return next(iter(mix))
        return combination(x.sort, [(num(weight), each) for each, weight in mix.items()])

    for h in others:
        for g in (each for each in positive if each != h):
            square, factor = h.function(x) ** 2, g.function(x)
            options = [
                *_fitted(square / factor, [*masses[:3], g], samples, x),
                *({each: Fraction(1)} for each in [*masses, *positive] if each not in (g, h)),
                *(dict.fromkeys(pair, Fraction(size)) for size in (1, 2) for pair in combinations(masses[:3], 2)),
            ]
            if mix := next((each for each in options if each and samples.allow(square, factor * body(each))), None):
                yield _Instance(whole({h: Fraction(1)}), g, whole(mix))
    for f, g, w in permutations(positive, 3):
        half = {f: Fraction(1, 2), g: Fraction(-1, 2), w: Fraction(-1, 2)}
        if positive.index(g) < positive.index(w) and samples.allow(body(half) ** 2, g.function(x) * w.function(x)):
            yield _Instance(whole(half), g, w)


def _fitted(target: Term, columns: list[Integrable], samples: Samples, x: Term) -> list[_Mix]:
    """The combination of the columns, with simple coefficients, that agrees with the target at a few samples."""
    found = samples.values(target, *(each.function(x) for each in columns))
    rows = [row for _, row in islice(found, len(columns))]
    if len(rows) < len(columns):
        return []
    try:
        solution = arb_mat([row[1:] for row in rows]).solve(arb_mat([row[:1] for row in rows]))
    except ZeroDivisionError:
        return []
    exact = [float(entry) for entry in solution.entries()]
    simple = [Fraction(entry).limit_denominator(24) for entry in exact]
    fits = all(abs(a - b) < 1e-6 for a, b in zip(exact, simple, strict=True))
    return [{each: weight for each, weight in zip(columns, simple, strict=True) if weight}] if fits else []


def _quadratic(s: Term, h: Term, g: Term, w: Term) -> Term:
    return ZERO <= ZERO + s**2 * g + (-2 * s) * h + ONE * w


@cache
def _discriminant() -> tuple[Theorem, Theorem]:
    """A quadratic is non-negative if its discriminant is not positive, and the converse from three of its values."""
    g, h, s, w = declare("g h s w")
    forward = follows(implies(all_of(h**2 <= g * w, g >= 0, w >= 0), _quadratic(s, h, g, w)), mode="real")
    values = [_quadratic(point, h, g, w) for point in _points(h, g, w)]
    backward = follows(implies(all_of(g >= 0, *values), h**2 <= g * w), mode="real")
    for variable in (w, s, h, g):
        forward, backward = generalize(forward, variable), generalize(backward, variable)
    return forward, backward


def _points(h: Term, g: Term, w: Term) -> list[Term]:
    return [ZERO, h / g, (w + 1) / h]


def _proved(found: _Instance, table: Table, x: Term) -> Theorem | None:
    at, s = table.at(x), table.context.fresh("s", REAL, found.formula, *(each.function for each in found))
    h, g, w = (each.function(x) for each in found)
    premises = [at.prove(premise) for premise in (h**2 <= g * w, g >= 0, w >= 0)]
    if not all(premises):
        return None
    forward, backward = _discriminant()
    proofs = list(filter(None, premises))
    nothing = zero(x.sort).theorem
    pointwise = applied(specialize(forward, {"g": g, "h": h, "s": s, "w": w}), *proofs)
    whole = combination(x.sort, [(s**2, found.g), (-2 * s, found.h), (ONE, found.w)])
    always = generalize(follows(ZERO <= whole.value, integrated(x, pointwise), nothing, whole.theorem), s)
    h, g, w = (each.value for each in found)
    sign = follows(g >= 0, integrated(x, proofs[1]), nothing, found.g.theorem)
    values = [instantiate(always, point) for point in _points(h, g, w)]
    return applied(specialize(backward, {"g": g, "h": h, "s": s, "w": w}), sign, *values)
