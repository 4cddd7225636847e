"""Sums inside larger expressions and in hypotheses: arithmetic treats each as an atom, and is told facts about it.

The facts come in rounds, the cheapest first: counts, signs and how ranges fit together; then quantified hypotheses,
weighted and summed over the range; then the classical inequalities.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.polynomials import Monomial
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import by_monomial, monomial_term
from stabproof.provers.accumulation.sums import classical, ranges, termwise
from stabproof.provers.accumulation.sums.signs import sign_of_sum
from stabproof.provers.accumulation.sums.telescoping import collapsed
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import relevant
from stabproof.provers.methods import Method
from stabproof.provers.steps import (
    Inside,
    attempt,
    inside,
    is_comparison,
    is_finite_sum,
    need,
    outermost,
    scaled,
)
from stabproof.provers.tactics import across, left, replacing, restate, right
from stabproof.terms.build import ONE, eq
from stabproof.terms.sorts import VEC
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, make

_MOST_SUMMED = 12


def by_facts(goal: Term, context: Context) -> Theorem | None:
    if "sum" not in operations(goal, *context.formulas):
        return None
    near = [fact.conclusion for fact in relevant(goal, context) if fact.conclusion.op != "forall"]
    own = _sums_in([goal])
    totals = (each for each in context.formulas if each.op == "eq" and each.args[0].op == "sum")
    near += [each for each in totals if each.args[0].free <= goal.free]  # as that the weights add up to 1
    sums = _sums_in([goal, *near] if own else [each for each in context.formulas if is_comparison(each)])
    if not sums:
        return None
    plain = context.without(Method.SUM_FACTS, Method.TERMWISE, Method.TRIANGLE).changed(effort=Effort.STANDARD)
    written = [each for formula in (goal, *near) for each in outermost(formula, "sum") if is_finite_sum(each)]
    known: list[Theorem] = []
    for more in _rounds(goal, sums, list(dict.fromkeys(written)), context):
        if more:
            known += more
            if (proof := plain.knowing(*known).prove(goal)) is not None:
                return proof
    return None


def _sums_in(formulas: Sequence[Term]) -> list[Term]:
    found = (each for formula in formulas for each in outermost(normal_form(formula), "sum"))
    return list(dict.fromkeys(filter(is_finite_sum, found)))[:12]


def _rounds(goal: Term, sums: list[Term], written: list[Term], context: Context) -> Iterator[list[Theorem]]:
    fitted = _fitted(goal, sums, context)
    sums = list(dict.fromkeys([*sums, *_sums_in([each.conclusion for each in fitted])]))
    numbers = [each for each in dict.fromkeys([*sums, *written]) if each.sort != VEC]
    counts = [found for each in (*sums, *written) if (found := attempt(collapsed, each, context)) is not None]
    basic = [*fitted, *counts, *_signs(numbers, context)]
    summed = [fact for group in _by_range(sums) for fact in _summed_hypotheses(group, context)]
    famous = [fact for group in _by_range(numbers) for fact in classical.inequalities(goal, group, context)]
    yield basic + famous
    yield summed + _signs(
        [each for each in _sums_in([fact.conclusion for fact in summed]) if each not in sums], context
    )
    yield _pairs(written, context)


def _by_range(sums: Sequence[Term]) -> list[list[Term]]:
    groups: dict[tuple[Term, ...], list[Term]] = {}
    for each in sums:
        groups.setdefault(tuple(map(normal_form, each.args[1:])), []).append(each)
    return list(groups.values())


def _signs(sums: Sequence[Term], context: Context) -> list[Theorem]:
    found = (
        attempt(sign_of_sum, each > 0, quick)
        or attempt(sign_of_sum, each >= 0, quick)
        or attempt(sign_of_sum, each <= 0, quick)
        for quick in [context.changed(effort=Effort.QUICK)]
        for each in sums
        if each.sort != VEC
    )
    return [each for each in found if each is not None]


def _fitted(goal: Term, sums: Sequence[Term], context: Context) -> list[Theorem]:
    """Each sum, cut where another of the same body starts or ends, and around an index of special interest."""
    found = []
    for term in sums:
        starts = [end for each in sums if each.args[0] == term.args[0] for end in (each.args[1], each.args[2] + 1)]
        starts += [j + step for j in termwise.special_indices(goal, [term], context) for step in (0, 1)]
        equation = ranges.cut(term, dict.fromkeys(map(normal_form, starts)), context)
        found += [equation] if right(equation) != term else []
    return found


def _pairs(sums: Sequence[Term], context: Context) -> list[Theorem]:
    """Comparisons between any two of a few sums, as they were written."""
    real = [each for each in sums if each.sort != VEC][:4]
    claims = [a <= b for a in real for b in real if normal_form(a) != normal_form(b)]
    return [found for claim in claims if (found := attempt(termwise.by_terms, claim, context)) is not None]


def _summed_hypotheses(sums: Sequence[Term], context: Context) -> list[Theorem]:
    within = inside(sums[0], context, *sums)
    k = within.point
    bodies = [each.args[0](k) for each in sums]
    seeds = make("and", *(make("eq", body, body + body) for body in (*bodies, bodies[0])))
    facts = [each for each in relevant(seeds, within.context) if is_comparison(each.conclusion)]
    facts = [
        each
        for each in facts
        if any(part.op in ("apply", "call") and k in part.free for part in outermost(each.conclusion, "apply", "call"))
    ]
    facts += [square for each in facts if (square := attempt(_squared, each, bodies, within)) is not None]
    wanted = [monomial for body in bodies for monomial in by_monomial(body, k)]
    found = []
    for fact in facts:
        present = by_monomial(right(fact) - left(fact), k)
        weights = {
            weight: None
            for whole in wanted
            for part in present
            if part and (weight := _quotient(whole, part)) is not None
        }
        for weight in weights or [ONE]:
            if (total := attempt(_summed, fact, weight, sums[0], within, context)) is not None:
                found.append(total)
    return found[:_MOST_SUMMED]


def _squared(fact: Theorem, bodies: Sequence[Term], within: Inside) -> Theorem | None:
    """A bound on a norm or an absolute value, squared, if the square is what is summed."""
    size, bound = fact.conclusion.args
    if size.op not in ("norm", "abs"):
        return None
    square = by_monomial(size**2, within.point)
    present = {atom for body in bodies for monomial in by_monomial(body, within.point) for atom, _ in monomial}
    if not any(atom in present for monomial in square for atom, _ in monomial):
        return None
    return need(within.context.only([fact]), size**2 <= bound**2)


def _quotient(whole: Monomial, part: Monomial) -> Term | None:
    exponents = dict(whole)
    if any(exponents.get(atom, 0) < exponent for atom, exponent in part):
        return None
    exponents.update({atom: exponents[atom] - exponent for atom, exponent in part})
    weight = monomial_term(tuple(item for item in exponents.items() if item[1]))
    return None if weight.sort == VEC else weight


def _summed(fact: Theorem, weight: Term, like: Term, within: Inside, context: Context) -> Theorem:
    """A fact about each index, weighted and summed, with whatever telescopes collapsed."""
    gap, (_, low, high) = weight * (right(fact) - left(fact)), like.args
    total = make("sum", within.function(gap), low, high)
    if fact.conclusion.op == "eq":
        each = replacing(gap, fact)
        each = restate(each, eq(gap, 0 * gap))
        summed = ranges.law("termwise", total, context, within.everywhere(each), g=within.function(0 * gap))
    else:
        each = scaled(fact, need(within.context, weight >= 0, Effort.QUICK))
        summed = ranges.law("monotone", total, context, within.everywhere(each), f=within.function(0), g=total.args[0])
    collapse = attempt(collapsed, total, context)
    return summed if collapse is None else across(replacing(summed.conclusion, collapse), summed)
