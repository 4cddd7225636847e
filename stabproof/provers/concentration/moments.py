"""The mean of a squared sum whose terms are uncorrelated, and the mean of a maximum of sub-Gaussian terms."""

from __future__ import annotations

from stabproof.kernel.logic import discharge, generalize, unfold
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.concentration.spreads import CENTRED, SUBGAUSSIAN, Spreads, scaled_core, simplified
from stabproof.provers.conditioning.reading import has_mean
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law
from stabproof.provers.methods import Method
from stabproof.provers.steps import attempt, continued, inside, is_finite_sum, need, outermost, proves, rewritten
from stabproof.provers.tactics import across, left, normal, replacing, restate, right, transitive
from stabproof.terms.build import ONE, ZERO, conjuncts, eq, integ, is_call, norm, rational, real
from stabproof.terms.sorts import INT, OMEGA, VEC
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary.probability import IS_FILTRATION, MUTUALLY_INDEPENDENT, VARIANCE


def by_moments(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("le", "lt", "eq") or "maximal_inequality" not in context.library:
        return None
    point, context = context.fresh("ω", OMEGA, goal), context.without(Method.MOMENTS)
    words = replacing(goal, *(unfold(each) for each in outermost(goal, "call") if is_call(each, VARIANCE)))
    means = [each for each in outermost(right(words), "integ") if each.args[0].data == OMEGA]
    if values := [found for each in means if (found := attempt(_of_square, each, point, context))]:
        return across(words, rewritten(right(words), values, context, proves))
    return _of_maximum(goal, point, context) if goal.op != "eq" and goal.args[0] in means else None


def _of_square(mean: Term, point: Term, context: Context) -> Theorem | None:
    """Each term is centred at its mean, unless it is a martingale difference."""
    square = mean.args[0](point)
    if square.op != "pow" or rational(square.args[1]) != 2:
        return None
    term = square.args[0].args[0] if square.args[0].op == "norm" else square.args[0]
    factor, total = scaled_core(term, point)
    is_fair = any(is_call(each, IS_FILTRATION) for each in context.formulas)
    if not is_finite_sum(total) or not (
        is_fair or any(is_call(each, MUTUALLY_INDEPENDENT) for each in context.formulas)
    ):
        return None
    at, is_vector = inside(total, context, point), term.sort == VEC
    weight, core = (ONE, at.body) if is_fair else scaled_core(at.body, point)
    deviation = core if is_fair else core - Spreads(CENTRED, point).mean(core, at.context)
    variance = real(integ(point, (norm(deviation) if is_vector else deviation) ** 2))
    spreads = Spreads(CENTRED, point)
    stated = [variance.args[0]] if is_vector or is_fair else [variance.args[0], VARIANCE(lam(point, core))]
    bound = next((each for term in stated for each in spreads.bounds_on(term, at.context)), None)
    if bound is not None:
        variance = right(bound) if bound.conclusion.op == "eq" else variance if left(bound) == stated[0] else stated[-1]
        context = context.knowing(at.everywhere(bound))
    terms = make("sum", at.function(weight * deviation), *total.args[1:])
    if point in (shift := normal(term - factor * terms)).free:
        raise Rejected("the centre is random")
    values = {"X": lam(point, terms.args[0]), "v": at.function(weight**2 * variance), "u": shift, "c": factor}
    found = law(f"orthogonal_{'vectors' if is_vector else 'sum'}", context, a=total.args[1], b=total.args[2], **values)
    # A variance is taken about the mean of the sum, which is the sum of the means.
    plain = context.prove(eq(shift, ZERO)) if not is_vector and has_mean(shift) else None
    found = continued(restate(found, eq(mean, right(found))), plain or simplified(shift, context))
    return transitive(found, simplified(right(found), context))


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
