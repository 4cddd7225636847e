"""Sums of roots, bounded by Hölder's inequality so that a rational inequality is left.

The gap's terms are gathered by their roots and sorted by sign. Where one side is a single term R, and the other has
the terms T with rational n-th powers, positive weights w with the sum S give

    R <= sum T   if   R^n * sum(w^(n+1)/T^n) <= S^(n+1),        sum T <= R   if   S^(n-1) * sum(T^n/w^(n-1)) <= R^n.

Both come of adding up one tangent line for each root, which is AM-GM. `weights.py` proposes the weights.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from flint import fmpq

from stabproof.kernel import polynomials as poly
from stabproof.kernel.logic import discharge, generalize, instantiate, tautology
from stabproof.kernel.signs import NONNEGATIVE, NONPOSITIVE, weighted_sum
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.combination import gap_of
from stabproof.provers.algebra.fractions import equal, factors_of, root_order
from stabproof.provers.algebra.signs import signs_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.squares.search import by_squares, is_cyclic
from stabproof.provers.steps import PATIENCE, attempt, generalized, need, required
from stabproof.provers.tactics import carry, right
from stabproof.terms.build import all_of, conjuncts, declare, eq, implies, product_of, total
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, num

_ARITHMETIC = frozenset("var num add mul neg div pow sqrt abs le".split())
_HIGHEST_ORDER, _MOST_WEIGHTS = 4, 3


class _Part(NamedTuple):
    """A term that is not negative, and its n-th power without roots."""

    term: Term
    power: Term


def by_powers_early(goal: Term, context: Context) -> Theorem | None:
    return by_powers(goal, context) if context.depth <= 1 and is_cyclic(goal) else None


def by_powers(goal: Term, context: Context) -> Theorem | None:
    if goal.op != "le" or not operations(goal) <= _ARITHMETIC or not (gap := gap_of(goal)):
        return None
    order = math.lcm(*(root[1] for monomial in gap for atom, n in monomial if (root := _radical(atom, n))))
    if not 1 < order <= _HIGHEST_ORDER:
        return None
    large, small = _sides(gap, order, context)
    if not large or not small or min(len(large), len(small)) > 1:
        return None
    low, high = (total(part.term for part in side) for side in (small, large))
    same = required(equal(goal.args[1] - goal.args[0], high - low, context))
    if len(large) == len(small) == 1:
        proof: Theorem | None = _by_raising(small[0], large[0], order, context)
    else:
        from_below = len(small) == 1
        (bound,), parts = (small, large) if from_below else (large, small)
        proof = _by_weights(parts, bound, order, from_below, context)
    return None if proof is None else weighted_sum(goal, (-1, 1), same, proof)


def _radical(atom: poly.Atom, exponent: int | Fraction) -> tuple[Term, int, int] | None:
    """r, n and k, where the atom's power is the k-th power of the n-th root of r."""
    term, times = atom.term, Fraction(exponent)
    if atom.radicand is not None:
        return num(atom.radicand), times.denominator, times.numerator
    if term.op == "div":
        term, times = term.args[1], -times
    if term.op == "abs":
        return term.args[0] ** 2, 2, int(times)
    order = root_order(term)
    return (term.args[0], order, int(times)) if order else None


def _sides(gap: poly.Polynomial, order: int, context: Context) -> tuple[list[_Part], list[_Part]]:
    groups: dict[poly.Monomial, dict[poly.Monomial, fmpq]] = {}
    for monomial, value in gap.items():
        roots = tuple(item for item in monomial if _radical(*item))
        groups.setdefault(roots, {})[tuple(item for item in monomial if item not in roots)] = value
    sides: tuple[list[_Part], list[_Part]] = [], []
    for roots, rest in sorted(groups.items(), reverse=True):
        coefficient = factors_of(poly.as_term(rest)).term
        signs = signs_of(coefficient, context, Effort.STANDARD).signs
        if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
            is_small = not signs <= NONNEGATIVE
        elif not roots and not all(sides):
            is_small = not sides[1]  # the rational part must then make up the side that is missing
        else:
            raise Rejected("the sign of a term is not known")
        coefficient = -coefficient if is_small else coefficient
        raised = (r ** (k * order // n) for r, n, k in (required(_radical(*item)) for item in roots))
        power = factors_of(product_of([coefficient**order, *raised])).term
        sides[is_small].append(_Part(coefficient * poly.monomial_term(roots), power))
    return sides


def _rational(goal: Term, context: Context) -> Theorem:
    if context.hopeless(goal):
        raise Rejected("too much was given away")
    return required(context.quick(goal) or attempt(by_squares, goal, context) or context.prove(goal, Effort.STANDARD))


def _signed(formula: Term, context: Context) -> Theorem:
    return context.prove(formula, Effort.STANDARD) or need(context, formula, Effort.FULL)


def _applied(law: Theorem, values: tuple[Term, ...], context: Context, *known: Theorem) -> Theorem:
    """A law's conclusion. Those of its premises that are not known are signs."""
    instance = instantiate(law, *values)
    given = {each.conclusion: each for each in known}
    proofs = [given.get(part) or _signed(part, context) for part in conjuncts(instance.conclusion.args[0])]
    return tautology(right(instance), instance, *proofs)


def _law(premises: list[Term], conclusion: Term, *variables: Term) -> Theorem:
    return generalized(smt(implies(all_of(*premises), conclusion), "real", PATIENCE), *variables)


@cache
def _raising(n: int) -> Theorem:
    a, b = declare("a b")
    return _law([b >= 0, a**n <= b**n], a <= b, a, b)


@cache
def _tangent(m: int) -> Theorem:
    k, g, x, z = declare("k g x z")
    premises = [k >= 0, x >= 0, z >= 0, eq(g ** (m + 1), z * x**m)]
    return _law(premises, (m + 1) * k * g <= m * x + k ** (m + 1) * z, k, g, x, z)


@cache
def _closing(n: int, from_below: bool) -> Theorem:
    """From the sum of the tangent lines, at the best slope."""
    t, s, z, r = declare("t s z r")
    if from_below:
        tangents = (n + 1) * (r / s) * s <= n * t + (r / s) ** (n + 1) * z
        return _law([s > 0, r >= 0, r**n * z <= s ** (n + 1), tangents], r <= t, t, s, z, r)
    tangents = n * (s / r) * t <= (n - 1) * s + (s / r) ** n * z
    return _law([s > 0, r > 0, s ** (n - 1) * z <= r**n, tangents], t <= r, t, s, z, r)


def _by_raising(small: _Part, large: _Part, n: int, context: Context) -> Theorem:
    equations = [required(equal(part.term**n, part.power, context)) for part in (small, large)]
    raised = carry(_rational(small.power <= large.power, context), small.term**n <= large.term**n, *equations)
    return _applied(_raising(n), (small.term, large.term), context, raised)


def _by_weights(parts: list[_Part], bound: _Part, n: int, from_below: bool, context: Context) -> Theorem | None:
    with context.clock.paused():
        from stabproof.provers.squares.weights import proposed

    for weights in islice(proposed([each.power for each in parts], bound.power, n, from_below, context), _MOST_WEIGHTS):
        search = partial(attempt, _holder, parts, bound, weights, n, from_below)
        if (proof := context.limited(0.7 * context.remaining, search)) is not None:
            return proof
    return None


def _holder(
    parts: list[_Part], bound: _Part, weights: list[Term], n: int, from_below: bool, context: Context
) -> Theorem:
    m = n if from_below else n - 1
    pairs = list(zip(parts, weights, strict=True))
    rests = [factors_of(w ** (n + 1) / part.power if from_below else part.power / w**m).term for part, w in pairs]
    t, s, z, r = total(part.term for part in parts), total(weights), total(rests), bound.term

    def left_over(power: Term) -> Term:
        return power * z <= s ** (n + 1) if from_below else s ** (n - 1) * z <= power

    main = carry(
        _rational(left_over(bound.power), context), left_over(r**n), required(equal(r**n, bound.power, context))
    )
    k = context.fresh("#k", REAL, t, s, r)
    inside, lines = context.assuming(k >= 0), []
    for (part, weight), rest in zip(pairs, rests, strict=True):
        g, x = (weight, part.term) if from_below else (part.term, weight)
        equation = required(equal(g ** (m + 1), rest * x**m, context))
        lines.append(_applied(_tangent(m), (k, g, x, rest), inside, equation))
    g, x, slope = (s, t, r / s) if from_below else (t, s, s / r)
    added = weighted_sum((m + 1) * k * g <= m * x + k ** (m + 1) * z, (1,) * len(lines), *lines)
    at_best = _applied(generalize(discharge(added, k >= 0), k), (slope,), context)
    return _applied(_closing(n, from_below), (t, s, z, r), context, main, at_best)
