"""A formula that holds derivatives or gradients of given expressions: each is replaced by its value."""

from __future__ import annotations

from functools import partial

from stabproof.kernel.algebra import normalize, polynomial
from stabproof.kernel.logic import discharge, generalize, instantiate, unfold
from stabproof.kernel.polynomials import as_term
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.sums.rewriting import defined_value, rewritten_within
from stabproof.provers.algebra.rewriting import unfolding
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.calculus.derivatives import derivative
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law
from stabproof.provers.methods import Method
from stabproof.provers.steps import (
    attempt,
    first,
    inside,
    is_finite_sum,
    need,
    proves,
    remembered,
    required,
    rewritten,
    use,
)
from stabproof.provers.tactics import carry, normal, replacing, right, symmetric, transitive
from stabproof.terms.build import DIM, ONE, ORIGIN, ZERO, all_of, basis, eq, inner, is_call, total, transpose
from stabproof.terms.sorts import MAT, REAL, VEC
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary.calculus import GRADIENT


def by_slopes(goal: Term, context: Context) -> Theorem | None:
    if context.uses(Method.DIFFERENTIATION) > 2:
        return None
    if goal.op == "has_derivative" and goal.args[2] == make("derivative", *goal.args[:2]):
        slope = _slope(goal.args[0], goal.args[1], context)
        return carry(slope, goal, _value(slope, context))
    parts = (part for part in subterms(goal, under_binders=False) if part.op in ("derivative", "call", "apply"))
    equations = [found for part in parts if (found := attempt(_equation, part, context))]
    return rewritten(goal, equations, context.having_used(Method.DIFFERENTIATION, goal), proves) if equations else None


def _equation(term: Term, context: Context) -> Theorem | None:
    if term.op == "derivative":
        return _value(_slope(term.args[0], term.args[1], context), context)
    if is_call(term, GRADIENT):
        return _by_partials(term, context)
    for fact in context.facts if term.op == "apply" and term.sort == term.args[1].sort == VEC else ():
        stated = fact.conclusion
        if stated.op == "call" and stated.data[0].name == "gradient" and stated.args[1:] == term.args[:1]:
            if defined_value(stated.args[0](term.args[1]), context) is not None:
                value, lines = _along_lines(stated.args[0], term.args[1], context)
                return law(
                    "gradient_unique", context, fact, lines, f=stated.args[0], g=term.args[0], x=term.args[1], u=value
                )
    return None


def _value(slope: Theorem, context: Context) -> Theorem:
    function, point, value = slope.conclusion.args
    return use("calculus.value", context, slope, f=function, x=point, d=value)


def _slope(function: Term, point: Term, context: Context) -> Theorem:
    """`has_derivative(function, point, d)`."""
    plans = (partial(derivative, context, function, point), partial(_nearby, function, point, context))
    return required(remembered(context, ("slope", function, point), partial(first, plans)))


def _nearby(function: Term, point: Term, context: Context) -> Theorem:
    """By way of the function's formula. That may hold only between the point's bounds."""
    strict = [each.args for each in context.formulas if each.op == "lt"]
    low = next((small for small, large in strict if large == point), point - 1)
    high = next((large for small, large in strict if small == point), point + 1)
    t, body = context.opened(function, point, low, high)
    between = all_of(low < t, t < high)
    same = _written_out(body, context.assuming(between))
    if right(same) == body:
        raise Rejected("nothing more is known of the function")
    formula = lam(t, right(same))
    found = required(derivative(context, formula, point))
    values = {"f": function, "g": formula, "a": low, "x": point, "b": high, "d": found.conclusion.args[2]}
    return law("slope_nearby", context, generalize(discharge(same, between), t), found, **values)


def _written_out(body: Term, context: Context) -> Theorem:
    """With defined functions and inner derivatives put in. Products of matrices are multiplied out."""

    def value(term: Term, inner: Context) -> Theorem | None:
        return _equation(term, inner) if term.op == "derivative" else defined_value(term, inner)

    same = unfolding(body, context)
    for _ in range(2):
        same = transitive(same, rewritten_within(right(same), context, value))
    if any(part.sort == MAT for part in subterms(right(same))):
        same = transitive(same, unfolding(right(same), context))
        same = transitive(same, simplify(right(same), context))
        same = transitive(same, normalize(right(same)))
    return same


def _along_lines(function: Term, point: Term, context: Context) -> tuple[Term, Theorem]:
    """The gradient, and that the derivative in each direction is the inner product with it."""
    v, s = (context.fresh(name, sort, function, point) for name, sort in (("#v", VEC), ("#s", REAL)))
    found = _slope(lam(s, function(point + s * v)), ZERO, context)
    slope = found.conclusion.args[2]
    value = _representing(slope, v, context)
    same = transitive(normalize(slope), need(context, eq(normal(slope), inner(value, v))))
    return value, generalize(carry(found, make("has_derivative", *found.conclusion.args[:2], right(same)), same), v)


def _representing(linear: Term, v: Term, context: Context) -> Term:
    """The vector whose inner product with v is this term."""
    parts = []
    for monomial, weight in polynomial(linear).items():
        moving = [(atom.term, power) for atom, power in monomial if v in atom.term.free]
        if len(moving) != 1 or moving[0][1] != 1:
            raise Rejected("it is not linear")
        factor = as_term({tuple(item for item in monomial if v not in item[0].term.free): weight})
        parts.append(factor * _across(moving[0][0], v, context))
    return total(parts) if parts else ORIGIN


def _across(atom: Term, v: Term, context: Context) -> Term:
    if is_finite_sum(atom):
        k, body = context.opened(atom.args[0], atom)
        return make("sum", lam(k, _representing(body, v, context)), *atom.args[1:])
    fixed, moving = sorted(atom.args, key=lambda arg: v in arg.free) if atom.op == "inner" else (v, v)
    while moving.op == "matmul" and v not in moving.args[0].free:
        fixed, moving = transpose(moving.args[0]) @ fixed, moving.args[1]
    if moving != v or v in fixed.free:
        raise Rejected("it is not linear")
    return fixed


def _by_partials(term: Term, context: Context) -> Theorem:
    value, lines = _along_lines(term.args[0], term.args[1], context)
    meaning = unfold(term)
    within = inside(right(meaning), context, value)
    each = replacing(within.body, _value(instantiate(lines, basis(within.point)), context))
    terms = {"f": right(meaning).args[0], "g": within.function(right(each)), "a": ONE, "b": DIM}
    summed = use("sums.termwise_vectors", context, within.everywhere(each), **terms)
    return transitive(meaning, summed, symmetric(law("in_coordinates", context, v=value)))
