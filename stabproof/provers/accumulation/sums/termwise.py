"""Comparisons that are linear in finite sums, term by term.

The sums over one range are merged. What stands outside them is spread over the range as the steps of a potential G:
if each term obeys l(k) <= r(k) + G(k) - G(k - 1), the sums differ by at most G(last) - G(first - 1). With G = 0 this is
a termwise bound, with G linear a bound by the largest term, and with G the claimed bound itself it is an induction.
Where that fails, the ranges are first shifted, reversed, cut or swapped so that they agree.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import congruence
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.analysis import identical
from stabproof.provers.accumulation.linear import Piece, by_monomial, line, numeral, pieces, sum_of
from stabproof.provers.accumulation.products import tidy
from stabproof.provers.accumulation.sums import ranges
from stabproof.provers.accumulation.sums.telescoping import differences
from stabproof.provers.algebra.fractions import factors_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of
from stabproof.provers.steps import (
    Inside,
    added,
    at_value,
    attempt,
    in_cases,
    inside,
    is_comparison,
    is_finite_sum,
    outermost,
    proves,
    rewritten,
    use,
)
from stabproof.provers.tactics import by_algebra, carry, left, restate, right, transitive
from stabproof.terms.build import ONE, ZERO, eq, product_of, total
from stabproof.terms.sorts import INT, REAL, VEC
from stabproof.terms.substitution import opened, operations, substitute, subterms
from stabproof.terms.tree import Term, lam, make

_LONGEST_WRITTEN_OUT = 32
_EARLY_SECONDS = 1


class _Group(NamedTuple):
    """The two sides' terms over one range."""

    smaller: Term
    larger: Term


class _Share(NamedTuple):
    """What each term may be at most, the comparison that is then left of the goal, and how the steps telescope."""

    allowed: Term
    left_over: Term
    collapse: list[Theorem]


def by_terms_early(goal: Term, context: Context) -> Theorem | None:
    """A short try, before closed forms take the sums apart: sum against sum, or a hypothesis summed as it stands."""
    if not is_comparison(goal):
        return None
    found, outside = _sides(goal)
    if all(found) and not by_monomial(outside[1] - outside[0], ONE):
        return context.limited(_EARLY_SECONDS, partial(by_terms, goal))
    opaque = any("apply" in operations(piece.term) for side in found for piece in side)
    if opaque and "call" not in operations(*outside):  # a definition may hide another sum
        return context.changed(effort=Effort.QUICK).limited(_EARLY_SECONDS, partial(by_terms, goal))
    return None


def by_terms(goal: Term, context: Context) -> Theorem | None:
    found = [piece for side in _sides(goal)[0] for piece in side] if is_comparison(goal) else []
    sums = [piece.term for piece in found]
    if not sums or (context.effort < Effort.FULL and _is_nonlinear(goal, sums)):
        return None
    average = attempt(_common_weight, found, context)
    return _by_arranging(goal, sums, context) if average is None else _unweighted(goal, average, context)


def _is_nonlinear(goal: Term, sums: Sequence[Term]) -> bool:
    """Whether a sum over the same range stands under a root or the like, as in the classical inequalities."""
    limits = {each.args[1:] for each in sums}
    return any(part.args[1:] in limits for side in _sides(goal)[1] for part in outermost(side, "sum"))


def _common_weight(found: Sequence[Piece], context: Context) -> Theorem | None:
    """0 < w, for a factor w of every sum that depends on the limits, such as the 1/T of a mean."""
    limits = frozenset[Term]().union(*(end.free for piece in found for end in piece.term.args[1:]))
    if any(piece.term.sort == VEC or piece.scale(ONE).sort == VEC for piece in found):
        return None
    shared = set.intersection(*(set(factors_of(piece.scale(ONE)).powers) for piece in found))
    powers = [base**times for base, times in sorted(shared, key=repr) if not base.free.isdisjoint(limits)]
    return context.quick(product_of(powers) > 0) if powers else None


def _unweighted(goal: Term, positive: Theorem, context: Context) -> Theorem | None:
    weight, (found, outside) = right(positive), _sides(goal)
    sides = [
        total([*(_times(tidy(piece.scale(ONE) / weight), piece.term) for piece in side), tidy(rest / weight)])
        for side, rest in zip(found, outside, strict=True)
    ]
    plain = make(goal.op, *sides)
    proof = _by_arranging(plain, [piece.term for side in found for piece in side], context)
    if proof is None:
        return None
    slack = sides[1] - sides[0]
    gap = weight * slack
    same = identical(goal.args[1] - goal.args[0], gap, context.changed(effort=Effort.STANDARD))
    if goal.op == "eq":
        return restate(transitive(same, congruence(gap, weight * (sides[1] - sides[1]), proof)), goal)
    signed = sign(make(goal.op, ZERO, gap), restate(proof, make(goal.op, ZERO, slack)), positive)
    return restate(carry(signed, make(goal.op, ZERO, left(same)), same), goal)


def _times(factor: Term, term: Term) -> Term:
    return term if numeral(factor) == 1 else factor * term


def _by_arranging(goal: Term, sums: Sequence[Term], context: Context) -> Theorem | None:
    doubtful = [each for each in sums if not context.quick(each.args[1] <= each.args[2])]
    search = partial(_arranged, potentials=_potentials(goal))
    proof = search(goal, context)
    if proof is not None or not doubtful:
        return proof
    _, low, high = doubtful[0].args
    return in_cases(high < low, goal, context, partial(_when_empty, doubtful[0]), search)


def _when_empty(term: Term, goal: Term, context: Context) -> Theorem:
    _, low, high = term.args
    empty = [ranges.law("empty", each, context) for each in outermost(goal, "sum") if each.args[1:] == (low, high)]
    if high.op == "var" and (pinned := context.quick(eq(high, normal_form(low - 1)))) is not None:
        return rewritten(goal, empty, context, partial(at_value, pinned, search=proves))
    return rewritten(goal, empty, context, proves)


def _arranged(goal: Term, context: Context, potentials: Sequence[Term]) -> Theorem | None:
    seen: set[Term] = set()
    for equations in _arrangements(goal, context):
        changed = [each for each in equations if left(each) != right(each)]
        key = make("and", goal, goal, *(each.conclusion for each in changed))
        if key not in seen:
            seen.add(key)
            proof = attempt(rewritten, goal, changed, context, partial(_compared, potentials=potentials))
            if proof is not None:
                return proof
    return None


def _arrangements(goal: Term, context: Context) -> Iterator[list[Theorem]]:
    """Equations that put the sums of a goal in step with each other, the likeliest first."""
    sums = list(dict.fromkeys(piece.term for side in goal.args for piece in pieces(side, is_finite_sum)[0]))
    starts = list(dict.fromkeys(normal_form(end) for each in sums for end in (each.args[1], each.args[2] + 1)))
    special = [normal_form(j + step) for j in special_indices(goal, sums, context) for step in (0, 1)]

    def cut(points: list[Term]) -> list[Theorem]:
        return [ranges.cut(each, points, context) for each in sums]

    if special and "ite" in operations(*sums):  # a body picks out one index
        yield cut(starts + special)
    if len(starts) > 2:
        yield cut(starts)
    yield []
    _, low, high = sums[0].args
    alike = [each for each in sums[1:] if numeral(each.args[2] - each.args[1] - high + low) == 0]
    if moved := [each for each in alike if numeral(each.args[1] - low) != 0]:
        yield [ranges.shifted(each, each.args[1] - low, context) for each in moved]
    if normal_form(sums[0].args[0](high)) in map(normal_form, outermost(goal, sums[0].args[0](high).op)):
        special.append(normal_form(high))  # the last term also stands alone
    if special:
        yield cut(starts + special)
    for each in sums:
        if (swap := attempt(ranges.swapped, each, context)) is not None:
            yield [swap]
    if alike and _runs_backwards(sums):
        yield [ranges.turned(each, low, context) for each in alike]
    if goal.op != "eq":
        yield cut([*starts, normal_form(low + 1)])
    if all((count := ranges.length(each)) is not None and count <= _LONGEST_WRITTEN_OUT for each in sums):
        yield [ranges.written_out(each, context) for each in sums]


def _runs_backwards(sums: Sequence[Term]) -> bool:
    for each in sums:
        k, body = opened(each.args[0])
        for part in subterms(body):
            if part.op == "add" and part.sort == INT and (found := line(part, k)) and numeral(found[1]) == -1:
                return True
    return False


def special_indices(goal: Term, sums: Sequence[Term], context: Context) -> list[Term]:
    """The indices that a body or a hypothesis singles out, and those at which the goal holds a term of its own."""
    found: list[Term] = []
    singled = [(clause.premise, set(clause.variables)) for fact in context.facts for clause in clauses_of(fact)]
    heads: set[Term] = set()
    for each in sums:
        k, body = context.opened(each.args[0], goal)
        singled.append((body, {k}))
        heads |= {part.args[0] for part in subterms(body) if part.op == "apply" and part.args[1] == k}
    for formula, indices in singled:
        for part in subterms(formula):
            if part.op == "eq" and part.args[0].sort == part.args[1].sort == INT and indices & set(part.args):
                found += [side for side in part.args if indices.isdisjoint(side.free)]
    found += [part.args[1] for part in outermost(goal, "apply") if part.args[0] in heads and part.args[1].sort == INT]
    return list(dict.fromkeys(found))[:3]


def _sides(goal: Term) -> tuple[list[list[Piece]], list[Term]]:
    parts = [pieces(side, is_finite_sum) for side in goal.args]
    return [found for found, _ in parts], [sum_of(others, goal.args[0]) for _, others in parts]


def _potentials(goal: Term) -> list[Term]:
    """What stands outside the sums, as a function of where a range ends."""
    found, (smaller, larger) = _sides(goal)
    slack, result = larger - smaller, dict[Term, None]()
    if not by_monomial(slack, ONE):
        return []
    for piece in (*found[0], *found[1]):
        k, _ = opened(piece.term.args[0], [goal])
        _, low, high = piece.term.args
        weight = piece.scale(ONE) if piece.term.sort != VEC else ONE
        weight = weight if weight.sort in (INT, REAL) and not weight.free.isdisjoint(low.free | high.free) else ONE
        for end, index, side in ((high, k, 1), (low, k + 1, -1)):
            for n in end.free & (slack.free | weight.free):
                if n.sort == INT and (found_line := line(end, n)) and numeral(found_line[1]) == 1:
                    moved = substitute(slack if weight == ONE else slack / weight, {n: index - found_line[0]})
                    result[lam(k, side * weight * moved)] = None
        mean = slack / (high - low + 1)
        result[lam(k, k * (mean if mean.sort == VEC else tidy(mean)))] = None
    return list(result)[:4]


def _compared(goal: Term, context: Context, potentials: Sequence[Term]) -> Theorem | None:
    found, outside = _sides(goal)
    k = context.fresh("#k", INT, goal)
    bodies: dict[tuple[Term, ...], tuple[list[Term], list[Term]]] = {}
    for side, side_pieces in enumerate(found):
        for piece in side_pieces:
            limits = tuple(map(normal_form, piece.term.args[1:]))
            bodies.setdefault(limits, ([], []))[side].append(piece.scale(piece.term.args[0](k)))
    groups = [
        _Group(*(make("sum", lam(k, sum_of(terms, goal.args[0])), *limits) for terms in both))
        for limits, both in bodies.items()
    ]
    proofs = _spread(groups, make(goal.op, *outside), context, potentials)
    return None if proofs is None else added(goal, *proofs)


def _spread(groups: Sequence[_Group], rest: Term, context: Context, potentials: Sequence[Term]) -> list[Theorem] | None:
    """Comparisons that add up to the groups and the rest."""
    if not groups:
        proof = context.prove(rest)
        return None if proof is None else [proof]
    group, op, last = groups[0], "eq" if rest.op == "eq" else "le", len(groups) == 1
    within = inside(group.smaller, context, group.larger, rest, *potentials)
    options = list(_shares(group, rest, within, context, potentials))
    if last:
        # Those that leave nothing over come first.
        options.sort(key=lambda option: not _is_evident(option.left_over, context))
    for allowed, left_over, collapse in options:
        step = make(op, within.body, allowed)
        if within.context.hopeless(step) or (last and context.hopeless(left_over)):
            continue
        each_term = within.context.prove(step)
        others = None if each_term is None else _spread(groups[1:], left_over, context, potentials)
        if each_term is not None and others is not None:
            name = "monotone" if op == "le" else "termwise"
            summed = ranges.law(name, group.smaller, context, within.everywhere(each_term), g=within.function(allowed))
            return [summed, *others, *collapse]
    return None


def _is_evident(comparison: Term, context: Context) -> bool:
    gap = comparison.args[1] - comparison.args[0]
    return context.stated(comparison) is not None or (gap.sort != VEC and numeral(tidy(gap)) == 0)


def _shares(
    group: _Group, rest: Term, within: Inside, context: Context, potentials: Sequence[Term]
) -> Iterator[_Share]:
    _, low, high = group.smaller.args
    k, larger = within.point, group.larger.args[0](within.point)
    own, remainder = differences(within.body - larger, k)
    if not any(by_monomial(remainder, k)) and remainder.sort != VEC:
        own = own + k * remainder
    own = substitute(own, {k: k + 1})
    seen: set[Term] = set()
    for potential in (own, *(own + each(k) for each in potentials), ZERO, *(each(k) for each in potentials)):
        before = substitute(potential, {k: k - 1})
        if normal_form(potential - before) in seen or (potential.sort == VEC) != (own.sort == VEC):
            continue
        seen.add(normal_form(potential - before))
        if not by_monomial(potential - before, k):
            yield _Share(larger, rest, [])
        elif (collapse := attempt(ranges.telescoped, lam(k, before), low, high, context)) is not None:
            left_over = make(rest.op, rest.args[0] + right(collapse), rest.args[1])
            yield _Share(larger + (potential - before), left_over, [collapse])


def by_inner_products(goal: Term, context: Context) -> Theorem | None:
    """Take inner products inside sums of vectors, and make limits integers by sort."""
    loose = [each for each in outermost(goal, "sum") if REAL in (each.args[1].sort, each.args[2].sort)]
    if loose:
        return rewritten(goal, [ranges.with_whole_limits(each, context) for each in loose], context, proves)
    normal = normal_form(goal)
    equations = []
    for product in outermost(normal, "inner"):
        other, summed = sorted(product.args, key=is_finite_sum)
        if is_finite_sum(summed):
            function, low, high = summed.args
            law = use("sums.inner", context, v=other, f=function, a=low, b=high)
            equations.append(transitive(by_algebra(product, left(law)), law))
    return restate(rewritten(normal, equations, context, proves), goal) if equations else None
