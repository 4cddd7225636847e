"""Whether a series or an integral exists, where it has no closed form: by comparison with one that is known to."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import tautology
from stabproof.kernel.polynomials import as_term
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation import combining
from stabproof.provers.accumulation.analysis import identical, limit_at, limit_value, slope_at
from stabproof.provers.accumulation.combining import combination, itself
from stabproof.provers.accumulation.linear import by_monomial, pieces
from stabproof.provers.accumulation.majorants import dominated
from stabproof.provers.accumulation.products import tidy
from stabproof.provers.accumulation.sums.comparison import integral_test
from stabproof.provers.accumulation.values import existence_of, exists, value_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of
from stabproof.provers.steps import (
    Inside,
    decided,
    first,
    in_cases,
    inside,
    required,
    use,
)
from stabproof.provers.tactics import carry, instance, reflexive, restate
from stabproof.terms.build import MINUS_OO, ONE, OO, absolute, eq, sqrt, total
from stabproof.terms.sorts import EXT, INT
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, make


def find_existence(term: Term, context: Context) -> Theorem | None:
    """The search behind `values.existence_of`."""
    cheap = (_known, _by_routine_value, _in_order, _within_known, _linear, _dominated)
    costly = (_continuous, _integral_test, dominated, _by_value)
    return first((*cheap, *costly), term, context)


def _known(term: Term, context: Context) -> Theorem | None:
    wanted = normal_form(exists(term))
    for fact in context.facts:
        statement = fact.conclusion.args[0] if fact.conclusion.op == "not" else fact.conclusion
        if statement.op == wanted.op and normal_form(statement) == wanted:
            return restate(fact, exists(term) if statement == fact.conclusion else make("not", exists(term)))
    return context.quick(exists(term)) if any(each.op == "forall" for each in context.formulas) else None


def _by_value(term: Term, context: Context) -> Theorem:
    return required(value_of(term, context)).existence


def _by_routine_value(term: Term, context: Context) -> Theorem:
    """Without SymPy, which is slower than any comparison."""
    return _by_value(term, context.changed(effort=min(context.effort, Effort.STANDARD)))


def _converging(term: Term, context: Context) -> Theorem:
    found = required(existence_of(term, context))
    return tautology(exists(term), found)


def _in_order(term: Term, context: Context) -> Theorem | None:
    """An integral whose limits may be equal, or the other way round."""
    function, low, high = term.args
    if term.op != "integral" or context.quick(low < high):
        return None
    if (same := context.quick(eq(low, high))) is not None:
        empty = use("integrals.empty", context, a=low, f=function)
        return carry(tautology(empty.conclusion.args[0], empty), exists(term), same)
    if context.quick(high < low):
        turned = _converging(make("integral", function, high, low), context)
        return tautology(exists(term), turned, instance("integrals.reverse", f=function, a=low, b=high))
    condition = high < low if context.quick(high <= low) else low < high
    return in_cases(condition, exists(term), context, lambda _, case: _converging(term, case))


def _facts_like(term: Term, context: Context) -> list[Theorem]:
    return [fact for fact in context.facts if fact.conclusion.op == exists(term).op]


def _within_known(term: Term, context: Context) -> Theorem | None:
    """The same body over a larger range, or over a part of this one and the rest."""
    function, low, high = term.args
    for fact in _facts_like(term, context):
        other, start, end = fact.conclusion.args
        if other != function or (start, end) == (low, high):
            continue
        if term.op == "sum":
            if start.sort == low.sort == INT and end == high:
                middle = make("max", start, low)
                wholes = [(make("sum", function, each, high), middle) for each in (start, low)]
                laws = [combining.split(whole, point, context) for whole, point in wholes]
                laws += [use("sums.finite", context, f=function, a=each, b=middle) for each in (start, low)]
                return tautology(exists(term), fact, *laws)
        elif context.quick(start <= low) and context.quick(low <= high) and context.quick(high <= end):
            laws = [
                combining.split(make("integral", function, start, b), c, context) for b, c in ((end, high), (high, low))
            ]
            return tautology(exists(term), fact, *laws)
        elif start == low and context.quick(low <= end) and context.quick(end < high):
            rest = _converging(make("integral", function, end, high), context)
            return tautology(exists(term), fact, rest, combining.split(term, end, context))
    return None


def _linear(term: Term, context: Context) -> Theorem | None:
    """A multiple of a body, or a sum of bodies, for each of which it exists."""
    within = inside(term, context)
    x = within.point

    def is_part(part: Term) -> bool:
        moving = [arg for arg in part.args if x in arg.free]
        linear = (
            part.op in ("add", "neg")
            or (part.op in ("mul", "div") and moving == [moving[0]] and (part.op == "mul" or moving[0] == part.args[0]))
            if moving
            else False
        )
        return x in part.free and not linear

    found, constants = pieces(within.body, is_part)
    parts = [(piece.scale(ONE), piece.term) for piece in found] + ([(total(constants), ONE)] if constants else [])
    if not found or found[0].term == within.body:
        return _multiple_of_known(term, context)
    known = [
        (factor, itself(_converging(make(term.op, within.function(body), *term.args[1:]), context)))
        for factor, body in parts
    ]
    return combination(known, reflexive(within.body), within, context).existence


def _multiple_of_known(term: Term, context: Context) -> Theorem | None:
    within = inside(term, context)
    for fact in _facts_like(term, context):
        other = fact.conclusion.args[0](within.point)
        if fact.conclusion.args[1:] == term.args[1:] and within.point not in (factor := tidy(within.body / other)).free:
            same = identical(within.body, factor * other, within.context)
            return combination([(factor, itself(fact))], same, within, context).existence
    return None


def _dominated(term: Term, context: Context) -> Theorem | None:
    within = inside(term, context)
    for fact in _facts_like(term, context):
        function = fact.conclusion.args[0]
        if fact.conclusion.args[1:] != term.args[1:]:
            continue
        for factor in _factors(context):
            larger = factor * function(within.point)
            if (bound := decided(absolute(within.body) <= larger, within.context)) is not None:
                known = combination([(factor, itself(fact))], reflexive(larger), within, context).existence
                values = {"f": term.args[0], "g": within.function(larger)}
                return combining.law("dominated", term, context, known, within.everywhere(bound), **values)
    return None


def _factors(context: Context) -> Iterator[Term]:
    """1, and the constants that multiply or bound a function in a quantified fact."""
    yield ONE
    seen: set[Term] = {ONE}
    for fact in context.facts:
        for clause in clauses_of(fact):
            if (
                len(clause.variables) == 1
                and clause.conclusion.op in ("le", "lt")
                and clause.conclusion.args[1].sort != EXT
            ):
                for factor in map(as_term, by_monomial(clause.conclusion.args[1], clause.variables[0]).values()):
                    if factor not in seen:
                        seen.add(factor)
                        yield factor


def _continuous(term: Term, context: Context) -> Theorem | None:
    """A body that is an integrable weight times a smooth function with finite limits."""
    _, low, high = term.args
    within = inside(term, context)
    x = within.point
    if term.op != "integral" or context.effort < Effort.FULL or "apply" in operations(within.body):
        return None
    if low == MINUS_OO or high == OO:
        weights = [1 / (1 + x**2)]
    else:
        weights = [ONE, 1 / sqrt(x - low), 1 / sqrt(high - x)]
    return first([partial(_weighted, weight) for weight in weights], term, within, context)


def _weighted(weight: Term, term: Term, within: Inside, context: Context) -> Theorem:
    _, low, high = term.args
    x = within.point
    curve = within.function(within.body if weight == ONE else within.body * weight.args[1])
    ends = [limit_at(curve, low, "right", high, context), limit_at(curve, high, "left", low, context)]
    slope = slope_at(curve, x, within.context)
    known = [
        within.everywhere(slope),
        *ends,
        _converging(make("integral", within.function(weight), low, high), context),
    ]
    values = {"F": curve, "f": within.function(limit_value(slope)), "g": within.function(weight), "a": low, "b": high}
    product = use("integrals.bounded_factor", context, *known, r=limit_value(ends[0]), s=limit_value(ends[1]), **values)
    same = identical(within.body, curve(x) * weight, within.context)
    return combination([(ONE, itself(product))], same, within, context).existence


def _integral_test(term: Term, context: Context) -> Theorem | None:
    if term.op != "sum" or context.effort < Effort.FULL:
        return None
    return integral_test(term, context)
