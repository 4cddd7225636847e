"""Where the search ends: z3 on a polynomial in the atoms, or Arb on a box."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.kernel.evaluation import enclose
from stabproof.kernel.logic import rewrite
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.linear import line
from stabproof.provers.algebra.arithmetic import ask, nonlinear
from stabproof.provers.calculus.quotients import is_algebraic
from stabproof.provers.calculus.ranges import bounds
from stabproof.provers.calculus.regions import Region
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.calculus.side_conditions import linear
from stabproof.provers.context import Effort
from stabproof.provers.tactics import assume, instance, parts_of, restate
from stabproof.terms.build import PI, all_of, implies, rational
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term, make

_PLAIN = frozenset("var num add mul neg div pow sqrt le lt eq not".split())


def by_polynomials(region: Region, goal: Term, seconds: float) -> Theorem:
    return region.once(("polynomials", goal, seconds), lambda: _by_polynomials(region, goal, seconds))


def _by_polynomials(region: Region, goal: Term, seconds: float) -> Theorem:
    if is_algebraic(goal):
        facts = [fact for fact in region.facts if is_algebraic(fact)]
        if operations(goal, *facts) <= _PLAIN:
            own = [fact for fact in facts if fact.free <= goal.free]
            for chosen in [own, facts] if own != facts else [own]:
                if proof := ask(goal, list(map(assume, chosen)), "real", seconds, region.context):
                    return proof
            if len(facts) == len(region.facts):
                raise Rejected("z3 does not find it")
    context = region.context.changed(effort=Effort.STANDARD)
    proof = nonlinear(goal, context, seconds, list(_circle(goal)))
    if proof is None:
        raise Rejected("the goal does not follow from what is known of its atoms")
    return proof


def _circle(goal: Term) -> Iterator[Theorem]:
    """What the axioms say at once of the sines and cosines in a goal."""
    for atom in subterms(goal, under_binders=False):
        x = atom.args[0] if atom.args else atom
        if atom.op in ("sin", "cos"):
            yield instance("special.pythagoras", x=x)
            yield instance("special.sin_positive", x=x) if atom.op == "sin" else _cosine_positive(x)


def _cosine_positive(x: Term) -> Theorem:
    """cos(x) is sin(pi/2 + x)."""
    facts = instance("special.sin_positive", x=PI / 2 + x), instance("special.sin_sum", x=PI / 2, y=x)
    plain = [rewrite(fact, *parts_of(instance("special.angles"))) for fact in facts]
    return linear(implies(all_of(-PI / 2 < x, x < PI / 2), make("cos", x) > 0), *plain)


def by_intervals(region: Region, goal: Term, work: int) -> Theorem:
    region.atlas.context.check_time()
    if "polygamma" in operations(goal) and not all(bounds(region, x, 1) for x in goal.free):
        raise Rejected("Arb's polygamma is slow on wide balls, and Stirling's bounds do better")
    box = [_as_bound(fact) for fact in region.facts if fact.op != "not"]
    return region.once(("intervals", goal, work), lambda: enclose(goal, work, *box))


def _as_bound(fact: Term) -> Theorem:
    """A fact in the form that gives a side of the box, if it has one."""
    if len(fact.free) == 1:
        (x,) = fact.free
        if (shape := line(gap_of(fact), x)) and (slope := rational(shape[1])):
            return restate(assume(fact), make(fact.op, *(-shape[0] / slope, x)[:: 1 if slope > 0 else -1]))
    return assume(fact)
