"""The triangle, Cauchy-Schwarz and Jensen inequalities for finite sums, each derived by summing a termwise bound."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement

from stabproof.kernel.algebra import field, normal_form
from stabproof.kernel.logic import discharge, instantiate, modus_ponens
from stabproof.kernel.signs import sign
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.estimates import by_estimate
from stabproof.provers.accumulation.linear import line, numeral, pieces, sum_of
from stabproof.provers.accumulation.sums.telescoping import collapsed
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law
from stabproof.provers.steps import (
    PATIENCE,
    Inside,
    Point,
    attempt,
    generalized,
    inside,
    is_finite_sum,
    need,
    outermost,
    scaled,
)
from stabproof.provers.tactics import applied, assume, by_algebra, instance, left, restate, right
from stabproof.terms.build import ONE, ZERO, absolute, all_of, declare, exp, inner, norm, ranged
from stabproof.terms.sorts import INT, REAL, VEC, function
from stabproof.terms.substitution import fresh, replace, subterms
from stabproof.terms.tree import Term, lam, make, var


def _summed(within: Point, each: Theorem, low: Term, high: Term) -> Theorem:
    smaller, larger = map(within.function, each.conclusion.args)
    return applied(instance("sums.monotone", f=smaller, g=larger, a=low, b=high), within.everywhere(each))


@cache
def triangle_law(vectors: bool) -> Theorem:
    """forall f, a, b: the size of the sum is at most the sum of the sizes."""
    (a, b, k), f = declare("a b k", INT), var("f", function(INT, VEC if vectors else REAL))
    size = norm if vectors else absolute
    total = ranged("sum", f(k), k, a, b)
    within = Point(k, f(k), all_of(a <= k, k <= b))
    term = within.body
    if vectors:
        each = inner(total, term) <= norm(total) * norm(term)
        bounds = [smt(each, "linear", PATIENCE, instance("vectors.cauchy_schwarz", u=total, v=term))]
        bounds.append(smt(norm(term) >= 0, "linear", PATIENCE))
        facts = [instance("sums.inner", v=total, f=f, a=a, b=b), by_algebra(norm(total) ** 2, inner(total, total))]
    else:
        bounds, facts = [smt(each <= absolute(term), "linear", PATIENCE) for each in (term, -term)], []
    facts += [_summed(within, each, a, b) for each in bounds]
    goal = size(total) <= ranged("sum", size(f(k)), k, a, b)
    return generalized(smt(goal, "real", PATIENCE, *facts), f, a, b)


def by_triangle(goal: Term, context: Context) -> Theorem | None:
    """Bound the norm or the absolute value of a combination of sums by the sum of the sizes of the terms."""
    for size in outermost(goal, "norm", "abs"):
        found, others = pieces(size.args[0], is_finite_sum)
        limits = {tuple(map(normal_form, piece.term.args[1:])) for piece in found}
        if len(limits) != 1 or any(piece.term.sort != size.args[0].sort == VEC for piece in found):
            continue
        (low, high), k = limits.pop(), fresh("k", INT, [size])
        body = sum_of([piece.scale(piece.term.args[0](k)) for piece in found], size.args[0])
        bound = instantiate(triangle_law(size.op == "norm"), lam(k, body), low, high)
        if others:
            whole, rest = left(bound).args[0], sum_of(others, size.args[0])
            facts = [instance("vectors.triangle", u=whole, v=rest)] if size.op == "norm" else []
            split = smt(
                make(size.op, whole + rest) <= right(bound) + make(size.op, rest), "linear", PATIENCE, bound, *facts
            )
            bound = split
        if (proof := attempt(by_estimate, goal, size, restate(bound, size <= right(bound)), context)) is not None:
            return proof
    return None


def _dominated(m: Term, p: Term, q: Term) -> Term:
    return all_of(p >= 0, q >= 0, m**2 <= p * q)


@cache
def cauchy_schwarz_law() -> Theorem:
    """forall m, p, q, a, b: if each m(k)^2 <= p(k) q(k) with p, q >= 0, the same holds of the sums."""
    (a, b, k), (m, p, q), (s, t) = declare("a b k", INT), declare("m p q", function(INT, REAL)), declare("s t")
    middle, first, second = (ranged("sum", each(k), k, a, b) for each in (m, p, q))
    within = Point(k, m(k), all_of(a <= k, k <= b))
    i = within.point
    premise = make("forall", lam(i, make("implies", within.condition, _dominated(m(i), p(i), q(i)))))
    at_index = modus_ponens(instantiate(assume(premise), i), assume(within.condition))
    form = smt(2 * s * t * m(i) <= s**2 * p(i) + t**2 * q(i), "real", PATIENCE, at_index)
    summed = generalized(_summed(within, form, a, b), s, t)
    cases = [
        instantiate(summed, *pair)
        for pair in ((second, middle), (middle, first), (ONE, ONE), (ONE, -ONE), (ONE, ZERO), (ZERO, ONE))
    ]
    proof = smt(middle**2 <= first * second, "real", PATIENCE, *cases)
    return generalized(discharge(proof, premise), m, p, q, a, b)


def inequalities(goal: Term, sums: Sequence[Term], context: Context) -> list[Theorem]:
    """The instances of Cauchy-Schwarz and Jensen that fit these sums of numbers, which share a range."""
    within = inside(sums[0], context, goal, *sums)
    bodies = list({normal_form(body): body for each in sums for body in [each.args[0](within.point)]}.values())
    limits = sums[0].args[1:]
    found = [attempt(_cauchy_schwarz, triple, within, limits) for triple in _triples(bodies, within.point)]
    for outer in outermost(goal, "exp", "log", "sqrt", "pow", "div"):
        found += [attempt(_jensen, outer, body, within, limits) for body in bodies]
    facts = [each for each in found if each is not None]
    count = attempt(collapsed, make("sum", within.function(1), *limits), context) if facts else None
    return facts + ([] if count is None else [count])


def _triples(bodies: Sequence[Term], k: Term) -> Iterator[tuple[Term, Term, Term]]:
    for m in (*bodies, ONE):
        products = {each: norm(each.args[0]) * norm(each.args[1]) for each in outermost(m, "inner")}
        for p, q in combinations_with_replacement([ONE, *bodies], 2):
            if (k in m.free or m == ONE) and m not in (p, q):
                if any(attempt(field, each**2, p * q) for each in dict.fromkeys([m, replace(m, products)])):
                    yield m, p, q


def _cauchy_schwarz(triple: tuple[Term, Term, Term], within: Inside, limits: Sequence[Term]) -> Theorem:
    bound = instantiate(cauchy_schwarz_law(), *map(within.function, triple), *limits)
    return modus_ponens(bound, within.shown(left(bound).args[0](within.point).args[1]))


def _jensen(outer: Term, body: Term, within: Inside, limits: Sequence[Term]) -> Theorem | None:
    """The tangent to a function at a mean, taken at each term's argument, weighted as in the body, and summed."""
    place = int(outer.op == "div")
    mean = outer.args[place]
    if not any(map(is_finite_sum, outermost(mean, "sum"))) or mean.sort == VEC:
        return None
    for part in subterms(body, under_binders=False):
        same = part.op == outer.op and (outer.op != "pow" or part.args[1] == outer.args[1])
        if same and within.point in part.args[place].free:
            hole = fresh("y", REAL, [body])
            shape = line(replace(body, {part: hole * part.args[0] if place else hole}), hole)
            if shape is not None and shape[0] == ZERO:
                weight = need(within.context, shape[1] >= 0)
                each = scaled(_tangent(outer, part.args[place], mean, within.context), weight)
                return _summed(within, each, *limits)
    return None


def _tangent(outer: Term, x: Term, mean: Term, context: Context) -> Theorem:
    """The graph at x lies on one side of its tangent at the mean."""
    if outer.op == "exp":
        return scaled(instance("numbers.exp_tangent", x=x - mean), need(context, exp(mean) >= 0))
    if outer.op == "log":
        return law("log_below_tangent", context, x=x, c=mean)
    if outer.op == "pow" and numeral(outer.args[1]) == 2:
        return restate(sign((x - mean) ** 2 >= 0), 2 * mean * x - mean**2 <= x**2)
    if outer.op != "pow":
        return law("root_below_tangent" if outer.op == "sqrt" else "inverse_above_tangent", context, x=x, c=mean)
    p = outer.args[1]
    return law("power_below_tangent" if context.quick(p <= 1) else "power_above_tangent", context, x=x, c=mean, p=p)
