"""Sharpness in the limit along an integer, such as that of 2 in a bound on a sum of T terms.

Limits are taken along the reals. So a sum gives way to an integral, and the claim is used at the next integer above.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from stabproof.kernel.evaluation import truth_of
from stabproof.kernel.logic import discharge, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.integrals.antiderivatives import antiderivative
from stabproof.provers.context import Context, Effort
from stabproof.provers.deriving.slopes import below_limit
from stabproof.provers.steps import generalized, is_finite_sum, need, outermost, required
from stabproof.terms.build import OO, all_of
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import replace, substitute
from stabproof.terms.tree import Term, lam, make, num

START = num(64)


def below_at_infinity(
    bound: Term, top: Term, bottom: Term, n: Term, claim_at: Callable[[Term, Context], Theorem], context: Context
) -> Theorem:
    """bound <= the limit of top/bottom, where the claim at an integer n gives bound <= top/bottom."""
    k, s, t = (
        context.fresh(name, sort, bound, top, bottom) for name, sort in (("#k", INT), ("#s", REAL), ("#u", REAL))
    )
    top, bottom = (substitute(each, {n: k}) for each in (top, bottom))
    far = context.assuming(START <= k)
    known, exact = far.knowing(claim_at(k, far)), top / bottom
    for term in filter(is_finite_sum, outermost(exact, "sum")):
        fits = (each for each in _integrals(term, far) if _is_below(exact, replace(exact, {term: each}), {k: START}))
        near = required(next(fits, None))
        known = known.knowing(
            need(far, near <= term if _is_below(near, term, {k: START}) else term <= near, Effort.FULL)
        )
        top, bottom = (replace(each, {term: near}) for each in (top, bottom))
    whole = generalized(discharge(need(known, bound <= top / bottom, Effort.FULL), START <= k), k)
    ratio = replace(top / bottom, {k: s})
    shifted = (
        replace(top, {k: a}) / replace(bottom, {k: b}) for a, b in ((t, t + 1), (t + 1, t), (t, t), (t + 1, t + 1))
    )
    above = (each for each in shifted if all(_is_below(ratio, each, {t: START, s: START + d}) for d in (0, 1)))
    envelope, between = required(next(above, None)), all_of(START <= t, t <= s, s <= t + 1)
    rounded = generalized(
        discharge(need(context.blank().assuming(between), ratio <= envelope, Effort.FULL), between), t, s
    )

    def bounded(goal: Term, point: Term, inside: Context) -> Theorem:
        integer = make("ceil", point)
        laws = instantiate(whole, integer), instantiate(rounded, point, integer)
        return need(inside.knowing(*(required(inside.discharged(each)) for each in laws)), goal)

    return below_limit(bound, lam(t, envelope), OO, START, "left", context, bounded)


def _integrals(term: Term, context: Context) -> Iterator[Term]:
    """For monotone terms, the sum lies between these two."""
    function, low, high = term.args
    k, x = context.fresh("#j", INT, term), context.fresh("#x", REAL, term)
    primitive = lam(x, required(antiderivative(replace(function(k), {k: x}), x, context.assuming(low <= x))))
    yield primitive(high + 1) - primitive(low)
    yield function(low) + primitive(high) - primitive(low)


def _is_below(first: Term, second: Term, point: dict[Term, Term]) -> bool:
    """Unless it plainly is not: an exact tie may be left open."""
    return truth_of(substitute(first <= second, point), 1, 128, 20_000) is not False
