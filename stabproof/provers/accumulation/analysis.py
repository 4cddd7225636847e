"""The identities, derivatives and limits with which a proposed closed form is checked."""

from __future__ import annotations

from stabproof.kernel.algebra import normal_form, normalize
from stabproof.kernel.derivatives import continuity, derivative
from stabproof.kernel.logic import congruence
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.decay import limit_at_infinity
from stabproof.provers.algebra.fractions import equal, factors_of
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.calculus.limits import limit
from stabproof.provers.context import Context
from stabproof.provers.steps import attempt, continued, need, outermost, required
from stabproof.provers.tactics import by_algebra, carry, restate, right, transitive
from stabproof.terms.build import ZERO, eq, exp
from stabproof.terms.sorts import EXT, VEC
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, make


def identical(first: Term, second: Term, context: Context) -> Theorem:
    """first = second, by the laws of fractions, powers and exponentials."""
    if normal_form(first) == normal_form(second):
        return by_algebra(first, second)
    if (found := equal(first, second, context)) is not None:
        return found
    if first.sort != VEC:
        gap = _merged(first - second, context)
        for _ in range(4):
            if (found := equal(right(gap), ZERO, context)) is not None:
                return restate(transitive(gap, found), eq(first, second))
            gap = transitive(gap, simplify(right(gap), context))
            gap = transitive(gap, _merged(right(gap), context))
    if context.hopeless(eq(first, second)):
        raise Rejected("the two terms differ")
    return need(context, eq(first, second))


def _merged(term: Term, context: Context) -> Theorem:
    """The normal form, with one spelling for exponentials whose arguments are equal as fractions."""
    normal, seen, equations = normalize(term), [ZERO], []
    for power in outermost(right(normal), "exp"):
        exponent = power.args[0]
        for other in seen:
            if not operations(exponent - other).isdisjoint({"div", "sqrt", "pow"}):
                gap = attempt(factors_of, exponent - other)
                if gap and not gap.coefficient and (same := equal(exponent, other, context)) is not None:
                    equations.append(congruence(power, exp(other), same))
                    break
        else:
            seen.append(exponent)
    return continued(normal, *equations)


def slope_at(curve: Term, point: Term, context: Context) -> Theorem:
    """has_derivative(curve, point, d), for the d that the rules give."""
    return required(context.discharged(derivative(curve, point)))


def has_slope(curve: Term, point: Term, wanted: Term, context: Context) -> Theorem:
    found = slope_at(curve, point, context)
    return carry(
        found, make("has_derivative", curve, point, wanted), identical(found.conclusion.args[2], wanted, context)
    )


def limit_at(curve: Term, point: Term, side: str, other_end: Term, context: Context) -> Theorem:
    """The limit from this side, "left" or "right", of a curve that is defined between the point and the other end."""
    if point.sort != EXT:
        continuous = attempt(continuity, f"limit_{side}", curve, point)
        if continuous is not None and continuous.conclusion.op != "implies":
            return continuous
        if continuous is not None and not context.hopeless(continuous.conclusion.args[0]):
            if (found := context.discharged(continuous)) is not None:
                return found
    if point.sort == EXT:
        return limit_at_infinity(curve, point, side, other_end, context)
    return required(limit(context, curve, point, side, other_end))


def limit_value(limit: Theorem) -> Term:
    return limit.conclusion.args[2]


def limit_being(limit: Theorem, value: Term, context: Context) -> Theorem:
    """The same limit, with its value spelt this way."""
    if limit_value(limit) == value:
        return limit
    goal = make(limit.conclusion.op, *limit.conclusion.args[:2], value)
    return carry(limit, goal, identical(limit_value(limit), value, context))
