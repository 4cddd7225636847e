"""Comparisons that are linear in series or in integrals, point by point.

Ranges are cut until they agree, and the bodies over each are merged into one. That is compared with 0, with a constant,
or with the slope of what stands outside, seen as a function of where the range ends.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation import combining
from stabproof.provers.accumulation.analysis import limit_value, slope_at
from stabproof.provers.accumulation.combining import body_of, combination, itself, ordered
from stabproof.provers.accumulation.linear import line, numeral, pieces
from stabproof.provers.accumulation.values import Value, existence_of, exists, value_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import (
    Inside,
    added,
    attempt,
    decided,
    ending,
    inside,
    is_comparison,
    looks_false,
    proves,
    required,
    rewritten,
    use,
)
from stabproof.provers.tactics import left, reflexive, right, symmetric, transitive
from stabproof.terms.build import ONE, OO, ZERO, eq, total
from stabproof.terms.sorts import EXT, INT
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, make


def _is_part(term: Term) -> bool:
    return term.op == "integral" or (term.op == "sum" and term.args[1].sort == INT and term.args[2] == OO)


def _existing(term: Term, context: Context) -> Value:
    return itself(tautology(exists(term), required(existence_of(term, context))))


def by_points(goal: Term, context: Context) -> Theorem | None:
    if not is_comparison(goal):
        return None
    found, others = pieces(goal.args[1] - goal.args[0], _is_part)
    terms = list(dict.fromkeys(piece.term for piece in found))
    if not terms or len({term.op for term in terms}) > 1:
        return None
    if cuts := [each for term in terms if (each := attempt(_cut, term, terms, context)) is not None]:
        return rewritten(goal, cuts, context, proves)
    groups: dict[tuple[Term, ...], list[tuple[Term, Value]]] = {}
    for piece in found:
        groups.setdefault(piece.term.args[1:], []).append((piece.scale(ONE), _existing(piece.term, context)))
    rest, bounds = total(others), []
    for place, parts in enumerate(groups.values(), 1):
        bound = next(_bounds(parts, goal.op, rest, place == len(groups), context), None)
        if bound is None:
            return None
        bounds.append(bound)
        rest = rest + left(bound)
    closing = make(goal.op, ZERO, rest)
    if goal.op == "lt" and any(each.conclusion.op == "lt" for each in bounds):
        closing = rest >= 0
    return added(goal, *bounds, proves(closing, context))


def _cut(term: Term, terms: Sequence[Term], context: Context) -> Theorem | None:
    """The term in two halves, if another one starts or ends inside its range; or with its limits in order."""
    function, low, high = term.args
    if term.op == "integral" and not context.quick(low <= high) and context.quick(high <= low):
        turned = use(
            "integrals.reverse",
            context,
            _existing(make("integral", function, high, low), context).existence,
            f=function,
            a=low,
            b=high,
        )
        return tautology(right(turned), turned)
    for end in dict.fromkeys(end for other in terms for end in other.args[1:]):
        point = end if term.op == "integral" else normal_form(end - 1) if end.sort == INT else OO
        if end.sort != EXT and end not in (low, high) and context.quick(low <= end) and context.quick(end <= high):
            if context.quick(eq(end, low)) or context.quick(eq(end, high)):
                continue
            law = combining.split(term, point, context)
            equation = tautology(right(law).args[1], law, _existing(term, context).existence)
            head = right(equation).args[0]
            return ending(equation, head + make(term.op, function, end, high))
    return None


def _bounds(
    parts: Sequence[tuple[Term, Value]], op: str, rest: Term, last: bool, context: Context
) -> Iterator[Theorem]:
    """Lower bounds on a linear combination over one range or, for an equation, its value."""
    like = left(required(parts[0][1].equation))
    within = inside(like, context, rest, *(each for factor, value in parts for each in (factor, value.term)))
    body = total(factor * body_of(value, within.point) for factor, value in parts)
    for model, curve in _models(like, rest, within):
        step = make("eq" if op == "eq" else "le", model, body)
        if looks_false(step, within.context):
            continue
        known = attempt(_model_value, like, model, curve, within, context)
        if known is None or known.equation is None:
            continue
        if last and context.hopeless(make("le" if op == "lt" else op, ZERO, rest + known.term)):
            continue
        strict = (
            decided(model < body, within.context, Effort.FULL)
            if op == "lt" and like.op == "integral" and context.quick(like.args[1] < like.args[2])
            else None
        )
        each = strict or within.context.prove(step)
        if each is None:
            continue
        if op == "eq":
            yield transitive(symmetric(known.equation), required(combination(parts, each, within, context).equation))
            continue
        whole = combination(parts, reflexive(body), within, context)
        yield ordered(known, whole, within.everywhere(each), context)


def _models(like: Term, rest: Term, within: Inside) -> Iterator[tuple[Term, Term | None]]:
    """Bodies with which to compare, each with its antiderivative if that is at hand."""
    _, low, high = like.args
    x = within.point
    yield ZERO, None
    if EXT not in (low.sort, high.sort):
        yield -rest / (high - low), None
    for end, sign in ((low, 1), (high, -1)):
        for variable in end.free & rest.free if end.sort != EXT else ():
            shape = line(end, variable)
            if shape is not None and numeral(shape[1]) == 1 and variable.sort == x.sort:
                potential = sign * substitute(rest, {variable: x - shape[0]})
                if like.op == "sum":
                    yield substitute(potential, {x: x + 1}) - potential, None
                elif (slope := attempt(slope_at, within.function(potential), x, within.context)) is not None:
                    yield limit_value(slope), within.function(potential)


def _model_value(like: Term, model: Term, curve: Term | None, within: Inside, context: Context) -> Value | None:
    term = make(like.op, within.function(model), *like.args[1:])
    if curve is None:
        return value_of(term, context)
    from stabproof.provers.accumulation.integrals.exact import from_antiderivative

    return from_antiderivative(term, curve, within.everywhere(slope_at(curve, within.point, within.context)), context)
