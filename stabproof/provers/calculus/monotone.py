"""The step on which the search rests: a function that grows away from an end of a range is at least its limit there."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import ceil

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.derivatives import continuity, derivative
from stabproof.kernel.logic import discharge, generalize, instantiate, tautology
from stabproof.kernel.signs import sign as by_signs
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.approach import Approach
from stabproof.provers.calculus.asymptotics import Asymptotic
from stabproof.provers.calculus.quotients import factored, is_algebraic
from stabproof.provers.calculus.ranges import bounds, end, tidied, without
from stabproof.provers.calculus.regions import Region
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.calculus.side_conditions import linear
from stabproof.provers.tactics import assume, both, by_cases, carry, instance, restate
from stabproof.terms.build import ZERO, absolute, all_of, any_of, eq, negation
from stabproof.terms.sorts import EXT
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, lam, make, num


def nonnegative(term: Term, strict: bool) -> Term:
    return make("lt" if strict else "le", ZERO, term)


@lru_cache(maxsize=2_000)
def slope(term: Term, x: Term) -> Term:
    """The derivative, without its conditions."""
    formula = derivative(lam(x, term), x).conclusion
    return (formula.args[1] if formula.op == "implies" else formula).args[2]


def towards(x: Term, anchor: Term, side: int, part: Fraction) -> Term:
    """A point between x and the end of its range on this side, near the end if the part is small."""
    return x + side * (1 + absolute(x)) * (1 / part - 1) if anchor.sort == EXT else anchor + part * (x - anchor)


def through(region: Region, term: Term, strict: bool, scale: Term, rest: Term, prove: Callable[[], Theorem]) -> Theorem:
    """The sign of a term that is a positive scale times the rest, from the sign of the rest."""
    positive = region.strict_sign(scale)[1]
    product = by_signs(nonnegative(scale * rest, strict), positive, prove())
    return carry(product, nonnegative(term, strict), region.identity(term, scale * rest))


def _searching(region: Region, term: Term, strict: bool) -> Theorem:
    return region.need(nonnegative(term, strict))


def from_end(
    region: Region,
    term: Term,
    x: Term,
    side: int,
    strict: bool,
    then: Callable[[Region, Term, bool], Theorem] = _searching,
    turning: Term | None = None,
) -> Theorem:
    """0 <= term, or 0 < term, where it falls towards the lower (-1) or upper (1) end of x's range.

    `then` proves the sign of the derivative. Or `turning` is a decreasing term that has the derivative's sign, and the
    theorem assumes that x lies on this side of where it is zero.
    """
    anchor = end(region, x, side)
    inside = anchor < x if side < 0 else x < anchor
    closed = anchor.sort != EXT and (
        0 in region.samples.signs(x - anchor) or (not bounds(region, x, side)[anchor] and not region.routine(inside))
    )
    outer = region.assuming(inside) if closed else region
    rising = term if side < 0 else -term
    between = _between(outer, x, anchor, side)
    t = region.fresh("t")
    approach = Asymptotic(outer, t, anchor, -side, x)
    limit = _nearby(approach, term.free == {x}).find(substitute(rising, {x: t}), exact=closed)
    value = limit.conclusion.args[2] if side < 0 else -limit.conclusion.args[2]
    if value.sort == EXT:
        raise Rejected("the limit at the end is infinite")
    steep = strict and region.samples.vanishes(value)
    if steep and closed:
        raise Rejected("the end is a point of equality")
    base = region.importing(without(region, [x]).need(nonnegative(value, strict and not steep)))

    smooth = between.discharged(derivative(lam(x, rising), x))
    if turning is None:
        slopes = _carried(approach.near, both(smooth, then(between, smooth.conclusion.args[2], steep)), x, t)
    else:
        slopes = _before_the_turn(approach, between, smooth, -side * turning, steep)
    here = outer.discharged(continuity("limit_left" if side < 0 else "limit_right", lam(x, rising), x))
    ends = [(anchor, limit.conclusion.args[2]), (x, rising)][::-side]
    step = instance(
        "calculus.strictly_increasing" if steep else "calculus.increasing",
        **dict(zip("aLbM", [*ends[0], *ends[1]], strict=True)),
        f=lam(x, rising),
        df=lam(x, smooth.conclusion.args[2]),
    )
    throughout = approach.throughout(slopes)
    climb = outer.discharged(step, limit, here, throughout, approach.ordered)
    gain = restate(climb, nonnegative(term - value, steep))
    goal = nonnegative(term, strict)
    proof = restate(by_signs(nonnegative((term - value) + value, strict), gain, base), goal)
    if not closed:
        return proof
    at_end = linear(eq(x, anchor), assume(negation(inside)), region.need(make("le", *inside.args)))
    return by_cases(inside, proof, carry(restate(base, substitute(goal, {x: anchor})), goal, at_end))


def from_both_ends(region: Region, term: Term, x: Term, strict: bool, turning: Term) -> Theorem:
    """The same for a term that rises and then falls, as a concave one does."""
    cases = [nonnegative(-side * turning, False) for side in (-1, 1)]
    proofs = [from_end(region, term, x, side, strict, turning=turning) for side in (-1, 1)]
    return tautology(nonnegative(term, strict), linear(any_of(*cases)), *map(discharge, proofs, cases))


def _before_the_turn(approach: Approach, between: Region, smooth: Theorem, sign: Term, steep: bool) -> Theorem:
    """The derivative exists at t and is not negative, since a term with its sign is no less there than at x."""
    x, t, change = approach.other, approach.t, smooth.conclusion.args[2]
    premise = nonnegative(sign, steep)
    follows = through(between, change, steep, factored(change / sign).term, sign, lambda: assume(premise))
    there = _carried(approach.near, both(smooth, discharge(follows, premise)), x, t)
    gain = substitute(sign, {x: t}) - sign
    room = from_end(approach.near, gain, t, approach.side, steep)
    holds = by_signs(nonnegative(gain + sign, steep), room, assume(nonnegative(sign, False)))
    wanted = substitute(all_of(smooth.conclusion, nonnegative(change, steep)), {x: t})
    return tautology(wanted, there, restate(holds, substitute(premise, {x: t})))


def _nearby(approach: Approach, alone: bool) -> Approach:
    """Without parameters, what a limit needs near the point can be asked of a short range."""
    region, point, side = approach.region, approach.point, approach.side
    if not alone or point.free:
        return approach
    if point.sort == EXT:
        other = num(-side * max(64, ceil(min(map(float, region.samples.values(-side * approach.other))))))
    else:
        width = max(map(float, region.samples.values(side * (approach.other - point))))
        other = normal_form(point + side * Fraction(1, max(64, ceil(2 / width))))
    return Asymptotic(region.atlas.region([], []), approach.t, point, side, other)


def _between(region: Region, x: Term, anchor: Term, side: int) -> Region:
    """The facts that seem to stay true, strictly if they can, as x moves part of the way to the end."""
    moved = [region.samples.moved(x, towards(x, anchor, side, Fraction(part, 50))) for part in (1, 20, 45)]
    facts = [] if anchor.sort == EXT else [normal_form(anchor < x if side < 0 else x < anchor)]
    for fact in region.facts:
        if x not in fact.free:
            facts.append(fact)
        elif fact.op == "le" and is_algebraic(fact) and all(all(each.meets(gap_of(fact) > 0)) for each in moved):
            facts.append(normal_form(gap_of(fact) > 0))
        elif all(all(each.meets(fact)) for each in moved):
            facts.append(fact)
    return tidied(region.atlas.region(facts, region.variables))


def _carried(near: Region, theorem: Theorem, x: Term, t: Term) -> Theorem:
    """A theorem about x, said of a point t between x and the end."""
    used = sorted((fact for fact in theorem.hypotheses if x in fact.free), key=lambda fact: fact.key)
    general = instantiate(generalize(discharge(theorem, all_of(*used)), x), t)
    known = []
    for fact in used:
        if not is_algebraic(fact) and fact in near.facts and fact.op != "not":
            # Such a fact has no ends to compare t with, but it holds at t if it holds with more room there.
            gain = substitute(gap_of(fact), {x: t}) - gap_of(fact)
            if near.samples.sign(gain) == 1:
                room = by_signs(make(fact.op, 0, gain + gap_of(fact)), near.need(gain >= 0), assume(fact))
                known.append(restate(room, substitute(fact, {x: t})))
    return near.importing(near.discharged(general, *known))
