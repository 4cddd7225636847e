"""The mean of a squared sum whose terms are uncorrelated, and the mean of a maximum of sub-Gaussian terms."""

from __future__ import annotations

from stabproof.kernel.logic import discharge, generalize, unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.routine import by_routine
from stabproof.provers.concentration.spreads import CENTRED, SUBGAUSSIAN, Spreads, scaled_core, simplified
from stabproof.provers.conditioning.reading import among_means, has_mean
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law
from stabproof.provers.methods import Method
from stabproof.provers.steps import (
    attempt,
    continued,
    inside,
    is_finite_sum,
    need,
    outermost,
    proves,
    rewritten,
    scaled,
    use,
)
from stabproof.provers.tactics import across, normal, replacing, restate, right, transitive
from stabproof.terms.build import ONE, ZERO, conjuncts, eq, integ, is_call, norm, rational, real
from stabproof.terms.sorts import INT, OMEGA, VEC
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary.probability import IS_FILTRATION, MUTUALLY_INDEPENDENT, VARIANCE
from stabproof.vocabulary.sets import set_of

_UNCORRELATED = (MUTUALLY_INDEPENDENT, IS_FILTRATION)


def by_moments(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("le", "lt", "eq") or "maximal_inequality" not in context.library:
        return None
    point, context = context.fresh("ω", OMEGA, goal), context.without(Method.MOMENTS)
    words = replacing(goal, *(unfold(each) for each in outermost(goal, "call") if is_call(each, VARIANCE)))
    means = [each for each in outermost(right(words), "integ") if each.args[0].data == OMEGA]
    if values := [found for each in means if (found := attempt(_of_square, each, point, context))]:
        known = context.knowing(*(bound for _, *bounds in values for bound in bounds))
        return across(words, rewritten(right(words), [each[0] for each in values], known, _by_arithmetic))
    return _of_maximum(goal, point, context) if goal.op != "eq" and goal.args[0] in means else None


def _by_arithmetic(goal: Term, context: Context) -> Theorem | None:
    return among_means(goal, context, by_routine) or context.prove(goal)


def _of_square(mean: Term, point: Term, context: Context) -> list[Theorem] | None:
    """The mean's value, and perhaps a bound on it. A term is centred, unless it is a martingale difference."""
    square = mean.args[0](point)
    if square.op != "pow" or rational(square.args[1]) != 2:
        return None
    term = square.args[0].args[0] if square.args[0].op == "norm" else square.args[0]
    factor, total = scaled_core(term, point)
    is_apart, is_fair = (any(is_call(each, word) for each in context.formulas) for word in _UNCORRELATED)
    if not is_finite_sum(total) or not (is_apart or is_fair):
        return None
    at, spreads, (a, b) = inside(total, context, point), Spreads(CENTRED, point), total.args[1:]
    weight, core = scaled_core(at.body, point) if is_apart else (ONE, at.body)
    deviation = core - spreads.mean(core, at.context) if is_apart else core
    size = integ(point, (norm(deviation) if term.sort == VEC else deviation) ** 2)
    variance, bound = real(size), next(spreads.bounds_on(size, at.context), None)
    if bound is None and is_apart and term.sort != VEC:
        bound = next(spreads.bounds_on(VARIANCE(set_of(point, core)), at.context), None)
        if bound is not None and bound.conclusion.op != "eq":
            centred = spreads.of(core, at.context)
            bound = need(at.context.only([centred.theorem]), size <= centred.size)
    if bound is not None and bound.conclusion.op == "eq":
        variance, bound = right(bound), None
    terms, v = at.function(weight * deviation), at.function(weight**2 * variance)
    shift = normal(term - factor * make("sum", terms, a, b))
    name = "orthogonal_vectors" if term.sort == VEC else "orthogonal_sum"
    found = law(name, context, X=lam(point, terms), v=v, u=shift, a=a, b=b, c=factor)
    # A variance is taken about the mean of the sum, which is the sum of the means.
    plain = context.prove(eq(shift, ZERO)) if term.sort != VEC and has_mean(shift) else None
    found = continued(restate(found, eq(mean, right(found))), plain or simplified(shift, context))
    value = transitive(found, simplified(right(found), context))
    if bound is None:
        return [value]
    each = scaled(need(at.context.knowing(bound), variance <= right(bound)), need(at.context, weight**2 >= 0))
    g = at.function(weight**2 * right(bound))
    order = use("sums.monotone", context, at.everywhere(restate(each, v(at.point) <= g(at.point))), f=v, g=g, a=a, b=b)
    return [value, across(replacing(order.conclusion, simplified(right(order), context)), order)]


def _of_maximum(goal: Term, point: Term, context: Context) -> Theorem | None:
    body = goal.args[0].args[0](point)
    top = body.args[0] if body.op == "real" else body
    if top.op != "sup" or top.args[0].data != INT:
        return None
    k, member = context.opened(top.args[0], goal, point)
    within = top.args[1](k)
    limits = [each.args for each in conjuncts(within) if each.op == "le" and k in each.args]
    ends = [[pair[side] for pair in limits if pair[1 - side] == k] for side in (0, 1)]
    if list(map(len, ends)) != [1, 1]:
        return None
    each = Spreads(SUBGAUSSIAN, point).of(member, context.assuming(within))
    if k in each.size.free or normal(each.centre) != ZERO:
        return None
    light = context.knowing(generalize(discharge(each.theorem, within), k))
    bound = law("maximal_inequality", light, X=lam(point, top.args[0]), v=each.size, a=ends[0][0], b=ends[1][0])
    rest = proves(make(goal.op, right(bound), goal.args[1]), context)
    return need(context.only([bound, rest]), goal)
