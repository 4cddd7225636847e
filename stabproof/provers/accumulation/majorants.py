"""Bounds on a sum or an integral without a closed form, from a simpler body that has one.

One part of the body is changed: frozen at an end of the range, a root or a logarithm replaced by a line, a factorial
by a power, a minimum by an argument. Samples say on which side of the old body the new one lies, if on either.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain, product
from math import ceil, floor

from stabproof.kernel.logic import tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation import combining
from stabproof.provers.accumulation.estimates import by_estimate, directions, promising, slope
from stabproof.provers.accumulation.linear import numeral
from stabproof.provers.accumulation.products import tidy
from stabproof.provers.accumulation.values import Value, existence_of, exists, value_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.methods import Method
from stabproof.provers.steps import (
    Inside,
    first,
    inside,
    is_finite_sum,
    looks_false,
    outermost,
    required,
    use,
)
from stabproof.provers.tactics import carry
from stabproof.terms.build import ONE, ZERO, absolute, all_of
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import EXT, INT, REAL
from stabproof.terms.substitution import operations, replace
from stabproof.terms.tree import Term, make

_OPAQUE = frozenset({"apply", "call", "sum", "integral", "integ"})
_CHANGED = ("min", "max", "factorial", "div", "mul", "sqrt", "log", "pow", "add")
_MOST_BODIES = 24
_SECONDS_EACH = 2


def _variants(part: Term, x: Term, term: Term) -> Iterator[Term]:
    _, low, high = term.args
    inner, ends = part.args[0], [end for end in (low, high) if end.sort != EXT]
    if part.op in ("min", "max", "add"):
        yield from part.args
    elif part.op == "factorial":
        yield make("factorial", x) if inner != x else make("factorial", low) * (low + 1) ** (x - low)
    elif part.op in ("mul", "div"):
        for place, end in product(range(len(part.args)), ends):
            yield make(part.op, *part.args[:place], replace(part.args[place], {x: end}), *part.args[place + 1 :])
    elif part.op == "sqrt":
        yield from (inner, (inner + 1) / 2)
    elif part.op == "log":
        yield inner - 1
    elif (power := numeral(part.args[1])) is not None and power.denominator != 1:
        yield from (inner ** whole(power) for whole in (ceil, floor))


def _bodies(term: Term, within: Inside) -> list[Term]:
    x, body = within.point, within.body
    if term.sort != REAL or not operations(body).isdisjoint(_OPAQUE):
        return []
    parts = (part for op in _CHANGED for part in reversed(outermost(body, op)) if x in part.free)
    changed = dict.fromkeys(replace(body, {part: each}) for part in parts for each in _variants(part, x, term))
    return [each for each in changed if each != body][:_MOST_BODIES]


def _tangents(goal: Term, term: Term, within: Inside, context: Context) -> Iterator[Term]:
    """Jensen's inequality for a root in the body: its tangent at the value for which the goal would be an equation."""
    factor = slope(goal, term)
    for root in outermost(within.body, "sqrt")[-1:] if factor is not None else ():
        weight = make(term.op, within.function(replace(within.body, {root: ONE})), *term.args[1:])
        mass = value_of(weight, context.changed(effort=Effort.STANDARD)) if within.point in root.free else None
        if mass is not None and mass.equation is not None:
            mean = tidy(replace(goal.args[0] - goal.args[1], {term: ZERO}) / required(factor) / mass.term)
            yield replace(within.body, {root: (root.args[0] / mean + mean) / 2})


def _closed(term: Term, other: Term, comparison: Term, within: Inside, context: Context) -> Value | None:
    """The value for the other body, if the comparison with it looks true."""
    if looks_false(all_of(defined(other), comparison), within.context):
        return None
    found = value_of(make(term.op, within.function(other), *term.args[1:]), context.changed(effort=Effort.STANDARD))
    return None if found is None or found.equation is None else found


def _throughout(comparison: Term, within: Inside) -> Theorem:
    """One hard comparison must leave time for the other bodies."""
    return within.everywhere(required(within.context.prove_within(_SECONDS_EACH, comparison)))


def dominated(term: Term, context: Context) -> Theorem | None:
    """That a series or an integral exists."""
    if context.effort < Effort.FULL or (term.op == "integral" and not context.quick(term.args[1] <= term.args[2])):
        return None
    within = inside(term, context)

    def by(other: Term) -> Theorem:
        known = required(_closed(term, other, absolute(within.body) <= other, within, context))
        bound = _throughout(absolute(within.body) <= other, within)
        f, g = term.args[0], within.function(other)
        return combining.law("dominated", term, context, known.existence, bound, f=f, g=g)

    return first(partial(by, other) for other in _bodies(term, within))


def by_majorant(goal: Term, context: Context) -> Theorem | None:
    plans = (
        partial(_bounded, term, upper)
        for term in outermost(goal, "sum", "integral")
        if term.op == "integral" or term.args[1].sort == INT
        for upper in directions(goal, term, context)
    )
    return first(plans, goal, context.without(Method.MAJORANT))


def _bounded(term: Term, upper: bool, goal: Term, context: Context) -> Theorem | None:
    within = inside(term, context, goal)

    def by(other: Term) -> Theorem | None:
        smaller, larger = (within.body, other) if upper else (other, within.body)
        known = required(_closed(term, other, smaller <= larger, within, context))
        if not promising(goal, term, known.term, context):
            return None
        each = _throughout(smaller <= larger, within)
        if is_finite_sum(term):
            f, g = within.function(smaller), within.function(larger)
            summed = use("sums.monotone", context, each, f=f, g=g, a=term.args[1], b=term.args[2])
            estimate = carry(summed, term <= known.term if upper else known.term <= term, required(known.equation))
        else:
            own = combining.itself(tautology(exists(term), required(existence_of(term, context))))
            estimate = combining.ordered(*((own, known) if upper else (known, own)), each, context)
        return by_estimate(goal, term, estimate, context)

    return first(partial(by, other) for other in chain(_tangents(goal, term, within, context), _bodies(term, within)))
