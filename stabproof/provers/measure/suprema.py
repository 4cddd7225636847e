"""Comparisons with `sup` and `inf`.

A supremum on the smaller side, or an infimum on the larger, is isolated, and the bound is proved at an arbitrary point
of its set. Any other is at least, or at most, its body at the points of the set that the problem mentions.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import modus_ponens
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.measure.expansion import UNIT, as_sum, by_variable, direction, expand
from stabproof.provers.measure.reading import EXTREMA, exposed, mentions
from stabproof.provers.methods import Method
from stabproof.provers.tactics import across, instance, right
from stabproof.terms.build import ORIGIN, ZERO, conjuncts, exp, inner, log, norm, product_of, rational, sqrt, total
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import REAL, VEC, within
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term

_MOST_POINTS = 6


def by_extrema(goal: Term, context: Context) -> Theorem | None:
    if not mentions(goal, EXTREMA) and not any(_extrema(fact) for fact in context.formulas):
        return None
    start = exposed(goal)
    context = context.only(across(exposed(fact.conclusion), fact) for fact in context.facts)
    found = _decide(right(start), context)
    return None if found is None else across(start, found)


def _extrema(term: Term) -> list[Term]:
    return [part for part in subterms(term) if part.op in EXTREMA] if mentions(term, EXTREMA) else []


def _decide(goal: Term, context: Context) -> Theorem | None:
    atoms = list(dict.fromkeys(atom for term in (goal, *context.formulas) for atom in _extrema(term)))[:6]
    context = context.knowing(*(found for atom in atoms for found in _at_points(atom, goal, context)))
    plain = context.without(Method.EXTREMA)
    if found := plain.prove_within(0.3 * context.remaining, goal, Effort.STANDARD if _extrema(goal) else None):
        return found
    facts = []
    for small, large in _comparisons(goal):
        for atom, bound in _isolated(small, large, context):
            if found := _best(atom, bound, context):
                facts.append(found)
                break
        else:
            # The other way round, the extremum must be reached, or passed, at some point.
            for atom, _ in _isolated(large, small, context):
                facts += _attained(atom, plain)
    return plain.knowing(*facts).prove(goal) if facts else None


def _comparisons(goal: Term) -> list[tuple[Term, Term]]:
    if goal.op not in RELATIONS:
        return []
    small, large = goal.args
    if goal.op == "eq":
        return [(small, large), (large, small)]
    return [(small.args[0], large), (-small.args[0], large)] if small.op == "abs" else [(small, large)]


def _at_points(atom: Term, goal: Term, context: Context) -> Iterator[Theorem]:
    """The extremum bounds its body at each term of the right sort that lies in the set."""
    function, inside = atom.args
    outside = [part for part in subterms(goal, under_binders=False) if part.op == "var"]
    applied = [part.args[1] for part in subterms(goal, *context.formulas) if part.op == "apply"]
    ends = [
        side
        for part in subterms(inside(context.fresh("x", function.data, atom)))
        for side in part.args
        if part.op in RELATIONS and side.free <= atom.free
    ]
    members = [part for fact in reversed(context.formulas) for part in subterms(fact) if part.op == "var"]
    at_hand = dict.fromkeys([*applied, *outside, *ends, *members, ZERO, ORIGIN])
    points = [each for each in at_hand if within(each.sort, function.data)]
    count = 0
    for point in points[: 4 * _MOST_POINTS]:
        if found := context.without(Method.EXTREMA).axiom(
            f"suprema.{atom.op}_bound", Effort.QUICK, f=function, inside=inside, x=point
        ):
            yield found
            if (count := count + 1) == _MOST_POINTS:
                return


def _attained(atom: Term, context: Context) -> Iterator[Theorem]:
    """The extremum bounds the body's value where it is likely to be reached."""
    function, inside = atom.args
    for point in islice(likely_points(atom, context), 1):
        if found := context.axiom(f"suprema.{atom.op}_bound", f=function, inside=inside, x=point):
            yield found


def likely_points(atom: Term, context: Context) -> Iterator[Term]:
    """Where a quadratic in the body is stationary; where a linear function is extreme on a ball."""
    x, body = context.opened(atom.args[0], atom)
    for part in subterms(body, under_binders=False) if x.sort in (REAL, VEC) else ():
        if part.sort != REAL or x not in part.free:
            continue
        parts = by_variable(expand(part), x)
        parts.pop(UNIT, None)
        square = parts.pop(frozenset([(inner(x, x), 1) if x.sort == VEC else (x, 2)]), None)
        slopes = [as_sum(w) * each for key, w in parts.items() if (each := direction(key, x)) is not None]
        if not slopes or len(slopes) < len(parts):
            continue
        slope = total(slopes)
        if square is not None:
            yield normal_form(-1 / (2 * as_sum(square)) * slope)
        for condition in conjuncts(atom.args[1](x)) if x.sort == VEC else ():
            if condition.op == "le" and condition.args[0] == norm(x):
                yield normal_form((1 if atom.op == "sup" else -1) * condition.args[1] / norm(slope) * slope)


def _best(atom: Term, bound: Term, context: Context) -> Theorem | None:
    """The supremum is at most the bound, or the infimum at least."""
    function, inside = atom.args
    step = instance(f"suprema.{atom.op}_best", bound=bound, f=function, inside=inside)
    premise = context.prove_within(0.8 * context.remaining, step.conclusion.args[0])
    return None if premise is None else modus_ponens(step, premise)


def _isolated(small: Term, large: Term, context: Context) -> Iterator[tuple[Term, Term]]:
    """Extrema, each with the bound on it that would give small <= large."""
    yield from _solved(small, large, True, context)
    yield from _solved(large, small, False, context)


def _solved(term: Term, bound: Term, below: bool, context: Context) -> Iterator[tuple[Term, Term]]:
    op, args = term.op, term.args
    if op == ("sup" if below else "inf"):
        yield term, bound
    for place, arg in enumerate(args):
        others = [*args[:place], *args[place + 1 :]]
        if op in EXTREMA or not mentions(arg, EXTREMA):
            continue
        if op == "add":
            yield from _solved(arg, bound - total(others), below, context)
        elif op == "neg":
            yield from _solved(arg, -bound, not below, context)
        elif op == "mul" or (op == "div" and place == 0):
            factor = product_of(others)
            negative = context.without(Method.EXTREMA).quick(factor <= 0) is not None
            yield from _solved(arg, bound / factor if op == "mul" else bound * factor, below != negative, context)
        elif op in ("real", "provided", "max", "min"):
            yield from _solved(arg, bound, below, context)
        elif op in _INVERSES:
            yield from _solved(arg, _INVERSES[op](bound), below, context)
        elif op == "pow" and place == 0 and rational(args[1]) == 2:
            yield from _solved(arg, sqrt(bound), below, context)


_INVERSES = {"exp": log, "log": exp, "sqrt": lambda bound: bound**2}
