"""Proof by cases: on the sign of a term, and on the branches of abs, min and max."""

from __future__ import annotations

from contextlib import suppress

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import discharge, rewrite, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.linear import line
from stabproof.provers.calculus.expansion import expanded
from stabproof.provers.calculus.leaves import by_polynomials
from stabproof.provers.calculus.quotients import factored, is_algebraic
from stabproof.provers.calculus.ranges import substituting, tidied
from stabproof.provers.calculus.regions import Region, Split
from stabproof.provers.calculus.roots import roots
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.calculus.side_conditions import linear, routine
from stabproof.provers.context import Effort
from stabproof.provers.matching import size
from stabproof.provers.tactics import assume, carry, cut, right
from stabproof.terms.build import any_of, eq, ne, negation, rational
from stabproof.terms.substitution import replace, subterms, variables
from stabproof.terms.tree import Term, make


def by_sign_of(region: Region, goal: Term, split: Split) -> Theorem:
    term = normal_form(split.term if split.whole else _divider(region, split.term))
    cases = [normal_form(make("le" if split.weak else "lt", 0, sign * term)) for sign in (1, -1)]
    if not term.free or any(case in region.facts for case in cases):
        raise Rejected("the cases are those already taken")
    proofs = [_case(region, goal, case) for case in cases]
    if not split.weak:
        cases.append(eq(term, 0))
        proofs.append(region.routine(negation(cases[-1])) or discharge(on_surface(region, goal, cases[-1]), cases[-1]))
    return tautology(goal, linear(any_of(*cases)), *proofs)


def _case(region: Region, goal: Term, case: Term) -> Theorem:
    if 1 not in region.samples.signs(gap_of(case)):
        with suppress(Rejected):
            return region.need(negation(case))
    inner = region.assuming(case)
    return discharge(inner.importing(tidied(inner).need(goal)) if is_algebraic(case) else solving(inner, goal), case)


def _divider(region: Region, term: Term) -> Term:
    """A term, linear in a variable if that can be, whose sign goes towards fixing that of this one."""
    samples = region.samples
    factors = [factor for factor in factored(term).factors if factor.free and factor.op != "exp"]
    unsettled = [each for each in factors if samples.sign(each) is None] or list(filter(region.touches_zero, factors))
    factor = min(unsettled or factors or [term], key=lambda each: (not is_algebraic(each), size(each)))
    if _solution(factor) is not None:
        return factor
    gaps = [x - root for x in variables(factor) for root in roots(factor, x, samples)]
    return min((gap for gap in gaps if samples.sign(gap) is None or 0 in samples.signs(gap)), key=size, default=factor)


def _solution(term: Term, region: Region | None = None) -> Term | None:
    """`x = …` at the term's zeros. Given a region, x's coefficient may be any term that is not always zero there."""
    lines = [(x, shape) for x in variables(term) if (shape := line(term, x))]
    for x, (rest, slope) in sorted(lines, key=lambda each: size(each[1][1])):
        if rational(slope) or (region and region.samples.sign(slope) != 0):
            return eq(x, normal_form(factored(-rest / slope).term))
    return None


def on_surface(region: Region, goal: Term, equation: Term) -> Theorem:
    """The goal, assuming an equation too."""
    if (solved := _solved(region, equation)) is not None:
        divisors = [factor for factor, times in factored(right(solved)).factors.items() if times < 0]
        known = [region.context.assuming(equation).prove(ne(each, 0), Effort.STANDARD) for each in divisors]
        nonzero = list(filter(None, known))
        return cut(
            substituting(region.assuming(*(each.conclusion for each in nonzero)), goal, solved, solving), *nonzero
        )
    proof = region.context.assuming(equation).prove(goal, Effort.STANDARD)
    if proof is None:
        raise Rejected("the equation can't be solved for a variable")
    return proof


def on_boundary(region: Region, goal: Term) -> Theorem | None:
    """The goal, where the facts leave no room: one of their weak inequalities is an equation."""
    for fact in region.facts:
        if fact.op == "le" and region.samples.sign(gap_of(fact)) == 0 and _solution(gap_of(fact)) is not None:
            equation = eq(gap_of(fact), 0)
            with suppress(Rejected):
                pinned = by_polynomials(region, equation, 0.05)
                return cut(on_surface(region, goal, equation), pinned)
    return None


def _solved(region: Region, equation: Term) -> Theorem | None:
    gap = gap_of(equation)
    parts = factored(gap)
    solution = _solution(parts.keeping(lambda each: parts.factors[each] > 0 and bool(each.free)).term, region)
    if solution is None:
        return None
    return routine([equation], solution) or region.context.assuming(equation).prove(solution, Effort.STANDARD)


def solving(region: Region, goal: Term) -> Theorem:
    """The goal, in a region whose facts may be untidy or be equations. One that can't be solved is left out."""
    equations = [fact for fact in region.facts if fact.op == "eq"]
    plain = region.atlas.region((fact for fact in region.facts if fact.op != "eq"), region.variables)
    for equation in equations:
        if (proof := _solved(plain, equation)) is not None:
            others = region.atlas.region((fact for fact in region.facts if fact != equation), region.variables)
            return substituting(others, goal, proof, solving)
    facts = [_spelled_out(plain, fact) for fact in plain.facts]
    plain = region.atlas.region((fact.conclusion for fact in facts), region.variables)
    return cut(plain.importing(tidied(plain).need(goal)), *facts)


def _spelled_out(region: Region, fact: Term) -> Theorem:
    """The fact with the atoms that an expanded goal would have."""
    if not is_algebraic(fact) and region.samples.count:
        with suppress(Rejected, Split):
            return rewrite(
                assume(fact), *(expanded(region, side) for side in (fact.args[0] if fact.op == "not" else fact).args)
            )
    return assume(fact)


def by_branches(region: Region, goal: Term) -> Theorem | None:
    """The goal, by way of goals with one abs, min or max fewer. None if it has none."""
    corners = [term for term in subterms(goal) if term.op in ("abs", "min", "max")]
    if not corners:
        return None
    corner = min(corners, key=size)
    first, *others = corner.args
    second = -first if not others else others[0] if len(others) == 1 else make(corner.op, *others)
    lead = second - first if corner.op == "min" else first - second
    sign = region.samples.sign(lead)
    goals = [replace(goal, {corner: branch}) for branch in (first, second)]
    if (
        not is_algebraic(lead)
        and all(region.samples.sign(gap_of(each)) in (0, 1) for each in goals)
        and goal.op != "eq"
    ):
        either = linear(any_of(eq(corner, first), eq(corner, second)))
        options = zip(goals, either.conclusion.args, strict=True)
        return tautology(goal, either, *(discharge(carry(region.need(g), goal, assume(e)), e) for g, e in options))
    if sign is None:
        raise Split(right(expanded(region, lead)), weak=True)
    order = region.need(lead >= 0 if sign >= 0 else lead <= 0)
    return carry(region.need(goals[sign < 0]), goal, linear(eq(corner, (first, second)[sign < 0]), order))


def by_contraposition(region: Region, goal: Term) -> Theorem | None:
    """An algebraic goal that needs a transcendental fact: where the goal fails, so does the fact."""
    hard = [fact for fact in region.facts if fact.op in ("le", "lt") and not is_algebraic(fact)]
    if not hard or goal.op not in ("le", "lt") or not is_algebraic(goal):
        return None
    denial = normal_form(negation(goal))
    for fact in hard[:3]:
        rest = region.atlas.region((*(each for each in region.facts if each != fact), denial), region.variables)
        if rest.samples.sign(gap_of(fact)) == -1:
            with suppress(Rejected):
                opposite = solving(rest, normal_form(negation(fact)))
                return linear(goal, discharge(opposite, denial), assume(fact))
    return None
