"""Stirling's bounds in place of Gamma and its derivatives."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from stabproof.kernel.logic import tautology
from stabproof.kernel.signs import sign as by_signs
from stabproof.kernel.theorem import Theorem
from stabproof.provers.calculus.monotone import nonnegative, towards
from stabproof.provers.calculus.plans import Plan
from stabproof.provers.calculus.quotients import grouped
from stabproof.provers.calculus.ranges import bounds
from stabproof.provers.calculus.regions import Region
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.tactics import instance, restate
from stabproof.terms.build import ONE, total
from stabproof.terms.substitution import operations, variables
from stabproof.terms.tree import Term


def by_stirling(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    """Each log(Gamma) and polygamma gives way to a partial sum of its series, some whole steps further out."""
    groups = grouped(term, lambda atom: bool(atom.free and operations(atom) & {"Gamma", "polygamma"}))
    groups.pop(ONE, None)
    if not groups or not all(
        atom.op == "polygamma" or (atom.op, atom.args[0].op) == ("log", "Gamma") for atom in groups
    ):
        return
    ends = [(x, place) for x in variables(term) for side in (-1, 1) for place in bounds(region, x, side)]
    close = [region.samples.few(4).moved(x, towards(x, place, 0, Fraction(1, 10**15))) for x, place in ends]
    if region.touches_zero(term):
        return
    for terms, shift in ((0, 0), (2, 0), (0, 1), (2, 1), (2, 2)):
        gaps = []
        for atom, coefficient in groups.items():
            order, x = (0, atom.args[0].args[0]) if atom.op == "log" else (int(atom.args[0].data) + 1, atom.args[1])
            sign = region.samples.sign(coefficient)
            if not sign or order > 3:
                return
            # The axiom bounds -polygamma for odd orders, and its bounds are lower and upper in turn.
            upper = (sign < 0) != (order % 2 == 1)
            step = instance(f"special.stirling_{order}", x=x + shift)
            gaps.append((sign * coefficient, step, step.conclusion.args[1].args[terms + upper]))
        rest = term - total(weight * gap_of(bound) for weight, _, bound in gaps)
        if all(samples.sign(rest) in (0, 1) for samples in (*close, region.samples)):
            yield Plan(
                1.5 + (terms + shift) * (len(term.free) - 1), partial(_by_bounds, region, term, strict, rest, gaps)
            )
            return


def _by_bounds(region: Region, term: Term, strict: bool, rest: Term, gaps: list[tuple[Term, Theorem, Term]]) -> Theorem:
    known = [region.need(rest >= 0)]
    for weight, step, bound in gaps:
        known += [
            restate(tautology(bound, region.discharged(step)), gap_of(bound) > 0),
            region.need(nonnegative(weight, strict)),
        ]
    whole = rest + total(weight * gap_of(bound) for weight, _, bound in gaps)
    return restate(by_signs(nonnegative(whole, strict), *known), nonnegative(term, strict))
