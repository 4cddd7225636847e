"""Comparing a sum or a series of a monotone function with its integral.

By the mean value theorem, F(k) - F(k - 1) lies between f(k) and f(k - 1), and those differences telescope.
The first terms are kept as they are, as many as the goal needs or as it takes for f to become monotone.
"""

from __future__ import annotations

from functools import cache, partial
from typing import NamedTuple

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import congruence, discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation import combining
from stabproof.provers.accumulation.analysis import has_slope, limit_value, slope_at
from stabproof.provers.accumulation.combining import itself, ordered
from stabproof.provers.accumulation.estimates import by_estimate, directions, promising
from stabproof.provers.accumulation.integrals.antiderivatives import antiderivative
from stabproof.provers.accumulation.sums import ranges
from stabproof.provers.accumulation.sums.series import from_partial_sums
from stabproof.provers.accumulation.values import Value, existence_of, exists, extended
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import (
    PATIENCE,
    decided,
    ending,
    first,
    generalized,
    in_cases,
    inside,
    is_claim,
    is_finite_sum,
    need,
    outermost,
    proves,
    remembered,
    required,
    rewritten,
    use,
)
from stabproof.provers.tactics import assume, both, cut, instance, left, obtain, parts_of, restate, right, transitive
from stabproof.terms.build import OO, absolute, all_of, declare, eq, forall, implies, negation, total
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import INT, REAL, function
from stabproof.terms.substitution import replace
from stabproof.terms.tree import Term, lam, make

_KEPT = (0, 1, 2, 3, 8)
_EARLY_SECONDS = 1.5


@cache
def _law() -> Theorem:
    """forall F, f, d, x: if F' = f and f' = d <= 0 on [x, x + 1], then f(x + 1) <= F(x + 1) - F(x) <= f(x)."""
    (big, f, d), (x, t, c) = declare("F f d", function(REAL, REAL)), declare("x t c")
    slopes = (make("has_derivative", big, t, f(t)), make("has_derivative", f, t, d(t)), d(t) <= 0)
    premise = forall(t, implies(all_of(x <= t, t <= x + 1), all_of(*slopes)))

    def conclusion(law: Theorem, *facts: Theorem) -> Theorem:
        order, throughout = left(law).args
        everywhere = generalize(
            smt(throughout.args[0](t), "linear", PATIENCE, instantiate(assume(premise), t), *facts), t
        )
        return tautology(right(law), law, smt(order, "linear", PATIENCE, *facts), everywhere)

    existence = conclusion(instance("calculus.mean_value", f=big, df=f, x=x, y=x + 1))
    middle = assume(existence.conclusion.args[0](c))
    falls = [
        conclusion(instance("calculus.nonincreasing", f=f, df=d, x=a, y=b), middle) for a, b in ((x, c), (c, x + 1))
    ]
    step = big(x + 1) - big(x)
    theorem = discharge(
        obtain(existence, c, smt(all_of(f(x + 1) <= step, step <= f(x)), "linear", PATIENCE, middle, *falls)), premise
    )
    return generalized(theorem, big, f, d, x)


class _Curves(NamedTuple):
    """A body as a function of a real variable, its antiderivative, and whether it ends up falling."""

    body: Term
    primitive: Term
    falling: bool

    def step(self, k: Term, upper: bool) -> Term:
        """The difference of the antiderivative that bounds the term at k."""
        return self.potential(k + 1, upper) - self.potential(k, upper)

    def potential(self, k: Term, upper: bool) -> Term:
        return self.primitive(k - 1 if upper == self.falling else k)


def _curves(term: Term, context: Context) -> _Curves | None:
    function, low, high = term.args
    k, x = context.fresh("#k", INT, term), context.fresh("#x", REAL, term)
    if k not in function(k).free or any(
        k in part.free for part in outermost(function(k), "apply", "sum", "factorial", "binomial")
    ):
        return None
    body = replace(function(k), {k: x})
    far = context.assuming(low + 3 <= x, *([] if high == OO else [x <= high]))
    slope = limit_value(slope_at(lam(x, body), x, far))
    falling = not far.hopeless(slope <= 0)
    if not falling and far.hopeless(slope >= 0):
        return None
    return _Curves(lam(x, body), lam(x, required(antiderivative(body, x, far))), falling)


def _each_term(term: Term, curves: _Curves, upper: bool, context: Context) -> Theorem:
    """Throughout the range of the sum, each term is bounded by its `step`."""
    within = inside(term, context)
    k, sign = within.point, 1 if curves.falling else -1
    t, start = within.context.fresh("#t", REAL, term), k - 1 if upper == curves.falling else k
    f, big = (lam(t, sign * each(t)) for each in (curves.body, curves.primitive))
    # The range of t is stated without k, so that the sign of the slope is a problem in one variable.
    low, high = (replace(start, {k: end}) for end in term.args[1:])
    span = all_of(normal_form(low) <= t, *([] if term.args[2] == OO else [t <= normal_form(high + 1)]))
    there = context.assuming(span)
    if there.hopeless(all_of(defined(f(t)), defined(big(t)))):
        raise Rejected("the integral has no value there")
    slope = slope_at(f, t, there)
    facts = both(has_slope(big, t, f(t), there), slope, required(decided(limit_value(slope) <= 0, there, Effort.FULL)))
    law = instantiate(_law(), big, f, lam(t, limit_value(slope)), start)
    near = left(law).args[0](t).args[0]
    facts = modus_ponens(discharge(facts, span), need(within.context.assuming(near), span, Effort.QUICK))
    bounds = modus_ponens(law, generalize(discharge(facts, near), t))
    step = curves.step(k, upper)
    return within.everywhere(
        restate(parts_of(bounds)[upper != curves.falling], within.body <= step if upper else step <= within.body)
    )


def _tail(term: Term, kept: int) -> Term:
    return make("sum", term.args[0], normal_form(term.args[1] + kept - 1) + 1, term.args[2])


def _telescoping_series(like: Term, curves: _Curves, upper: bool, context: Context) -> Value:
    k, n = (context.fresh(name, INT, like) for name in ("#k", "#n"))
    low = like.args[1]
    partial_sum = ranges.telescoped(lam(k, curves.potential(k, upper)), low, n, context.assuming(low <= n))
    return from_partial_sums(
        make("sum", left(partial_sum).args[0], low, OO), n, Value(partial_sum, partial_sum), context
    )


def integral_test(term: Term, context: Context) -> Theorem | None:
    """That a series of non-negative terms converges, or diverges, as the integral does."""
    if term.args[2] != OO or term.args[1].sort != INT or (curves := _curves(term, context)) is None:
        return None
    return first([partial(_tested, kept) for kept in (1, 3, 8)], term, curves, context)


def _tested(kept: int, term: Term, curves: _Curves, context: Context) -> Theorem:
    tail = _tail(term, kept)
    within = inside(tail, context)
    upper = _telescoping_series(tail, curves, True, context)
    known = upper if upper.equation is not None else _telescoping_series(tail, curves, False, context)
    bound = within.at(_each_term(tail, curves, upper.equation is not None, context))
    smaller, larger = bound.conclusion.args
    positive = required(decided(smaller >= 0, within.context, Effort.FULL))
    size = within.everywhere(smt(absolute(smaller) <= larger, "linear", PATIENCE, bound, positive))
    test = instance("sums.dominated", f=within.function(smaller), g=within.function(larger), a=tail.args[1])
    point = tail.args[1].args[0]
    facts = [
        combining.split(term, point, context),
        use("sums.finite", context, f=term.args[0], a=term.args[1], b=point),
    ]
    return tautology(exists(term) if known.equation else negation(exists(term)), test, size, known.existence, *facts)


def by_integral_early(goal: Term, context: Context) -> Theorem | None:
    """For a claim on one explicit sum this is the likeliest method, and termwise ones are slow to fail."""
    if not is_claim(context) or len(outermost(goal, "sum")) != 1:
        return None
    return context.changed(effort=Effort.FULL).limited(_EARLY_SECONDS, partial(by_integral, goal))


def by_integral(goal: Term, context: Context) -> Theorem | None:
    return first(
        (partial(_using, term, upper) for term in outermost(goal, "sum") for upper in directions(goal, term, context)),
        goal,
        context,
    )


def _using(term: Term, upper: bool, goal: Term, context: Context) -> Theorem | None:
    _, low, high = term.args
    if term.sort != REAL or low.sort != INT or not (high == OO or is_finite_sum(term)):
        return None
    curves = remembered(context, ("curves", term), lambda: _curves(term, context))
    plans = [
        partial(_series_bound if high == OO else _finite_bound, term, curves, upper, kept) for kept in _KEPT if curves
    ]
    if upper and high != OO:
        plans.insert(2, partial(_by_whole_series, term))
    if curves and high != OO and upper != curves.falling:
        plans.insert(2, partial(_without_last, term))
    return first(plans, goal, context)


def _head(term: Term, kept: int) -> Term:
    return total(term.args[0](normal_form(term.args[1] + place)) for place in range(kept))


def _series_bound(term: Term, curves: _Curves, upper: bool, kept: int, goal: Term, context: Context) -> Theorem | None:
    tail, whole = _tail(term, kept), required(existence_of(term, context))
    model = _telescoping_series(tail, curves, upper, context)
    bound = _head(term, kept) + model.term
    if not promising(goal, term, bound, context):
        return None
    law = combining.split(term, tail.args[1].args[0], context)
    own, halves = itself(tautology(exists(tail), law, whole)), tautology(right(law).args[1], law, whole)
    compared = ordered(*((own, model) if upper else (model, own)), _each_term(tail, curves, upper, context), context)
    equations = [halves, ranges.written_out(right(halves).args[0], context)]
    return by_estimate(goal, term, _estimate(term, bound, upper, compared, equations), context)


def _estimate(term: Term, bound: Term, upper: bool, compared: Theorem, equations: list[Theorem]) -> Theorem:
    return smt(term <= bound if upper else bound <= term, "linear", PATIENCE, compared, *equations)


def _finite_bound(term: Term, curves: _Curves, upper: bool, kept: int, goal: Term, context: Context) -> Theorem | None:
    tail, high = _tail(term, kept), term.args[2]
    start, k = tail.args[1], context.fresh("#k", INT, term)
    bound = normal_form(_head(term, kept) + curves.potential(high + 1, upper) - curves.potential(start, upper))
    long_enough = start <= high + 1
    if kept > 3 or not promising(goal, term, bound, context.assuming(long_enough)):
        return None

    def when_long(goal: Term, case: Context) -> Theorem:
        each = _each_term(tail, curves, upper, case)
        steps = ranges.telescoped(lam(k, curves.potential(k, upper)), start, high, case)
        f, g = (tail.args[0], left(steps).args[0]) if upper else (left(steps).args[0], tail.args[0])
        compared = ranges.law("monotone", tail, case, each, f=f, g=g)
        halves = ranges.split(term, start, case)
        equations = [steps, halves, ranges.written_out(right(halves).args[0], case)]
        return by_estimate(goal, term, _estimate(term, bound, upper, compared, equations), case)

    if context.quick(long_enough):
        return when_long(goal, context)
    return in_cases(long_enough, goal, context, when_long, partial(_when_short, term, kept - 1))


def _when_short(term: Term, count: int, goal: Term, context: Context) -> Theorem:
    """The goal, where the sum has at most this many terms."""
    _, low, high = term.args
    if count < 0:
        return rewritten(goal, [ranges.law("empty", term, context)], context, proves)
    exactly = eq(high, normal_form(low + count - 1))

    def when_exact(goal: Term, case: Context) -> Theorem:
        short = make("sum", term.args[0], *term.args[1:2], exactly.args[1])
        equation = transitive(congruence(term, short, assume(exactly)), ranges.written_out(short, case))
        return rewritten(goal, [equation], case, proves)

    if context.quick(exactly):
        return cut(when_exact(goal, context.assuming(exactly)), need(context, exactly))
    return in_cases(exactly, goal, context, when_exact, partial(_when_short, term, count - 1))


def _without_last(term: Term, goal: Term, context: Context) -> Theorem | None:
    """A body such as 1/sqrt(n + 1 - k) has no integral past its last term, so the sum is turned round."""
    _, body = context.opened(term.args[0], term)
    if not (term.args[2].free & body.free):
        return None
    turned = ranges.turned(term, term.args[1], context)
    plain = make("sum", normal_form(right(turned).args[0]), *right(turned).args[1:])
    if term.args[2].free & plain.args[0].free:
        return None
    return rewritten(goal, [ending(turned, plain)], context, proves)


def _by_whole_series(term: Term, goal: Term, context: Context) -> Theorem | None:
    """A sum of non-negative terms is at most its series."""
    function, low, high = term.args
    whole = make("sum", function, low, OO)
    if not high.free.isdisjoint(replace(goal, {term: whole}).free):
        return None
    existence = tautology(exists(whole), required(existence_of(whole, context)))
    within = inside(whole, context)
    positive = within.everywhere(required(decided(within.body >= 0, within.context, Effort.FULL)))
    extension = extended(make("sum_ext", *whole.args), existence, context.knowing(positive))
    least = use("sums.supremum", context, positive, f=function, a=low, bound=whole)
    every = tautology(right(least), least, smt(left(least), "linear", PATIENCE, extension))
    first_term, empty = instantiate(positive, low), instance("sums.empty", f=function, a=low, b=high)
    facts = [
        instantiate(every, high),
        instantiate(every, low),
        first_term,
        empty,
        instance("sums.single", f=function, a=low),
    ]
    return by_estimate(goal, term, smt(term <= whole, "linear", PATIENCE, *facts), context)
