"""A root of a transcendental term goes by squaring, before any expansion can spread it over its factors."""

from __future__ import annotations

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import tautology
from stabproof.kernel.signs import sign as by_signs
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import line
from stabproof.provers.algebra.laws import law
from stabproof.provers.calculus.monotone import nonnegative
from stabproof.provers.calculus.quotients import atoms, factored, grouped, is_algebraic
from stabproof.provers.calculus.regions import Region, Split
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.calculus.side_conditions import linear
from stabproof.provers.tactics import carry, parts_of, restate
from stabproof.terms.build import ONE
from stabproof.terms.tree import Term


def by_squaring(region: Region, goal: Term) -> Theorem | None:
    """For a goal whose gap is a*sqrt(u) + b, where a and b differ in sign. None if it is no such goal."""
    if goal.op not in ("le", "lt"):
        return None
    gap = gap_of(goal)
    for root in atoms(gap):
        if root.op == "sqrt" and _is_hard(region, root) and set(parts := grouped(gap, root.__eq__)) == {root, ONE}:
            weight, rest = parts[root], parts[ONE]
            sign, other = region.samples.sign(weight), region.samples.sign(rest)
            if sign is None or (other is None and region.samples.sign(weight**2 * root.args[0] - rest**2) != 1):
                raise Split(rest if sign else weight, weak=True)
            if sign and other != sign:
                return _squared(region, goal, root, weight, rest, sign)
    return None


def _is_hard(region: Region, root: Term) -> bool:
    """Whether the radicand is transcendental, or a multiple of a variable that a transcendental fact bounds."""
    factors = factored(root.args[0]).factors
    bounding = [gap_of(fact) for fact in region.facts if not is_algebraic(fact)]
    if any(x.op == "var" and line(gap, x) for x in factors for gap in bounding):
        return True
    return not all(factor.op == "exp" or is_algebraic(factor) for factor in factors)


def _squared(region: Region, goal: Term, root: Term, weight: Term, rest: Term, sign: int) -> Theorem:
    strict = goal.op == "lt"
    large, small = (weight * root, -rest) if sign > 0 else (rest, -weight * root)
    excess = normal_form(sign * (weight**2 * root.args[0] - rest**2))
    squares = region.need(nonnegative(excess, strict))
    above_zero, square, _ = parts_of(region.axiom("numbers.sqrt", x=root.args[0]))
    before, after = (nonnegative(sign * (weight**2 * each - rest**2), strict) for each in square.conclusion.args[::-1])
    squares = carry(restate(squares, before), after, square)
    positive = by_signs(large >= 0, region.need(weight >= 0), above_zero) if sign > 0 else region.need(large >= 0)
    step = parts_of(region.discharged(law("squares", a=small, b=large), positive))[strict]
    premise, conclusion = step.conclusion.args
    return linear(goal, tautology(conclusion, step, restate(squares, premise)))
