"""The sign of a finite sum whose terms have one sign.

It is strict if the first term is, or if the terms are weights with a positive total times positive values.
"""

from __future__ import annotations

from functools import cache, partial

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.products import tidy
from stabproof.provers.accumulation.sums import ranges
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import PATIENCE, added, first, generalized, inside, is_finite_sum, need, outermost
from stabproof.provers.tactics import assume, carry, instance, left, restate, right
from stabproof.terms.build import ZERO, all_of, declare, forall, implies, ranged
from stabproof.terms.sorts import INT, REAL, function
from stabproof.terms.tree import Term, lam, make


def sign_of_sum(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("le", "lt") or ZERO not in goal.args:
        return None
    upward = goal.args[0] == ZERO
    term = goal.args[upward]
    if not is_finite_sum(term):
        return None
    if goal.op == "le":
        return _weakly(term, upward, context)
    weighted = first([partial(_by_weights, each) for each in _totals(term, context) if upward], term, context)
    return weighted or _by_first_term(term, upward, context)


def _signed(op: str, value: Term, upward: bool) -> Term:
    return make(op, ZERO, value) if upward else make(op, value, ZERO)


def _weakly(term: Term, upward: bool, context: Context) -> Theorem:
    within = inside(term, context)
    each, zero = within.shown(_signed("le", within.body, upward)), within.function(0)
    f, g = (zero, term.args[0]) if upward else (term.args[0], zero)
    return restate(ranges.law("monotone", term, context, each, f=f, g=g), _signed("le", term, upward))


def _by_first_term(term: Term, upward: bool, context: Context) -> Theorem:
    body, low, high = term.args
    need(context, low <= high, Effort.QUICK)
    head = need(context, _signed("lt", body(low), upward))
    parts = ranges.cut(term, [normal_form(low + 1)], context)
    others = [_weakly(each, upward, context) for each in outermost(right(parts), "sum") if each.args[0] == body]
    return carry(added(_signed("lt", right(parts), upward), head, *others), _signed("lt", term, upward), parts)


def _totals(term: Term, context: Context) -> list[Term]:
    """The sums over the same range that a fact compares with a constant, and whose body is a factor of this one's."""
    k = context.fresh("#k", INT, term)
    factors = set(outermost(term.args[0](k), "apply"))
    return [
        side
        for fact in context.formulas
        if fact.op in ("eq", "le", "lt")
        for side in fact.args
        if side.op == "sum" and side != term and side.args[1:] == term.args[1:] and side.args[0](k) in factors
    ]


def _by_weights(total: Term, term: Term, context: Context) -> Theorem:
    within = inside(term, context)
    value = tidy(within.body / total.args[0](within.point))
    law = instantiate(_weighted_law(), total.args[0], within.function(value), *term.args[1:])
    each = within.shown(all_of(total.args[0](within.point) >= 0, value > 0))
    return restate(modus_ponens(modus_ponens(law, each), need(context, total > 0, Effort.QUICK)), term > 0)


@cache
def _weighted_law() -> Theorem:
    """forall w, v, a, b: if w >= 0 and v > 0 throughout, and the w have a positive sum, so have the w*v.

    No product exceeds their sum. So if that is not positive, no weight is.
    """
    (a, b, j, k), (w, v) = declare("a b j k", INT), declare("w v", function(INT, REAL))
    products, zero = lam(k, w(k) * v(k)), lam(k, 0)
    total, whole, inner = ranged("sum", w(k), k, a, b), make("sum", products, a, b), all_of(a <= j, j <= b)
    premise = forall(k, implies(all_of(a <= k, k <= b), all_of(w(k) >= 0, v(k) > 0)))

    def ordered(f: Term, g: Term, low: Term, high: Term, index: Term, *facts: Theorem) -> Theorem:
        law = instance("sums.monotone", f=f, g=g, a=low, b=high)
        each = smt(left(law).args[0](index), "mixed", PATIENCE, instantiate(assume(premise), index), *facts)
        return modus_ponens(law, generalize(each, index))

    parts = [
        instance("sums.split", f=products, a=a, b=b, c=j),
        instance("sums.split", f=products, a=a, b=j, c=j - 1),
        instance("sums.single", f=products, a=j),
        ordered(zero, products, a, j - 1, k, assume(inner)),
        ordered(zero, products, j + 1, b, k, assume(inner)),
    ]
    below = discharge(smt(products(j) <= whole, "linear", PATIENCE, assume(inner), *parts), inner)
    weightless = discharge(ordered(lam(k, w(k)), zero, a, b, j, below, assume(whole <= 0)), whole <= 0)
    positive = smt(whole > 0, "linear", PATIENCE, weightless, assume(total > 0))
    return generalized(discharge(discharge(positive, total > 0), premise), w, v, a, b)
