"""A series or an integral whose parameters all stand in one factor, perhaps once its range is stretched to (0, 1).

Without that factor it is a number, which can be enclosed. Entropy integrals are of this kind.
"""

from __future__ import annotations

from functools import partial

from stabproof.kernel import polynomials as poly
from stabproof.kernel.logic import tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.analysis import has_slope, identical, limit_at, limit_being
from stabproof.provers.accumulation.combining import body_of, combination, itself
from stabproof.provers.accumulation.estimates import by_estimate, directions, slope
from stabproof.provers.accumulation.linear import by_monomial, monomial_term, numeral
from stabproof.provers.accumulation.products import tidy
from stabproof.provers.accumulation.values import Value, exists, stated
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.context import Context
from stabproof.provers.steps import (
    Inside,
    first,
    inside,
    instead,
    is_comparison,
    is_finite_sum,
    outermost,
    proves,
    required,
    rewritten,
    use,
)
from stabproof.provers.tactics import right
from stabproof.terms.build import ONE, ZERO
from stabproof.terms.substitution import replace
from stabproof.terms.tree import Term, make


def by_scaling(goal: Term, context: Context) -> Theorem | None:
    terms = [term for term in outermost(goal, "integral", "sum") if term.free and not is_finite_sum(term)]
    return first([partial(_scaled, term) for term in terms if is_comparison(goal)], goal, context)


def _scaled(term: Term, goal: Term, context: Context) -> Theorem | None:
    function, low, high = term.args
    stretched = term.op == "integral" and numeral(low) == 0 and bool(high.free)
    if (low.free or high.free) and not (stretched and context.quick(high > 0)):
        return None
    ends = (ZERO, ONE) if stretched else (low, high)
    unit = inside(make(term.op, function, *ends), context, goal)
    plain = right(simplify(function(high * unit.point) if stretched else unit.body, unit.context))
    groups = by_monomial(plain, unit.point)
    if len(groups) != 1 or (body := monomial_term(next(iter(groups)))).free != {unit.point}:
        return None
    factor, number = poly.as_term(next(iter(groups.values()))), make(term.op, unit.function(body), *ends)
    known = itself(tautology(exists(number), proves(exists(number), context)))
    within = inside(term, context, goal)
    if stretched:
        factor, known = factor * high, _stretched(known, high, within, context)
    same = identical(within.body, factor * body_of(known, within.point), within.context)
    value = combination([(factor, known)], same, within, context)
    return rewritten(goal, [required(value.equation)], context, partial(_against_number, number))


def _stretched(known: Value, length: Term, within: Inside, context: Context) -> Value:
    """The integral of g(x/length)/length from 0 to the length, from that of g from 0 to 1."""
    curve = within.function(within.point / length)
    rate = within.everywhere(has_slope(curve, within.point, 1 / length, within.context))
    start = limit_being(limit_at(curve, ZERO, "right", length, context), ZERO, context)
    end = limit_being(limit_at(curve, length, "left", ZERO, context), ONE, context)
    values = {"F": curve, "f": within.function(1 / length), "g": known.term.args[0], "A": ZERO, "B": ONE}
    return stated(use("integrals.substitution", context, rate, start, end, known.existence, a=0, b=length, **values))


def _against_number(number: Term, goal: Term, context: Context) -> Theorem | None:
    """Compare it with the value at which the goal would be an equation, if the parameters cancel from that."""
    rest = replace(goal.args[1] - goal.args[0], {number: ZERO})
    edge = tidy(right(simplify(-rest / required(slope(goal, number)), context)))
    if edge.free or goal.op != "le":
        return instead(goal, context)
    estimate = proves(number <= edge if directions(goal, number, context)[0] else edge <= number, context)
    return by_estimate(goal, number, estimate, context)
