"""Fewer or plainer variables: one for two that enter only together, one for a logarithm, one cancelled by a fact."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import discharge, generalize, instantiate
from stabproof.kernel.signs import sign as by_signs
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.linear import line
from stabproof.provers.calculus.cases import solving
from stabproof.provers.calculus.monotone import nonnegative
from stabproof.provers.calculus.plans import Plan
from stabproof.provers.calculus.quotients import atoms, factored, is_algebraic
from stabproof.provers.calculus.ranges import substituting
from stabproof.provers.calculus.regions import Region
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.tactics import assume, carry, restate
from stabproof.terms.build import all_of, eq
from stabproof.terms.substitution import replace, substitute, subterms, variables
from stabproof.terms.tree import Term, rebuild


def substitutions(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    if len(term.free) > 1:
        for method in (_pairs, _names, _arguments, _cancellations):
            yield from method(region, term, strict)


def _pairs(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    """If moving two variables together only rescales the term, their quotient, product, sum or difference will do."""
    few = region.samples.few(5)
    t, step = region.fresh("u"), Fraction(1001, 1000)
    for y, x in permutations(variables(term), 2):
        shifted = few.moved(x, x * Fraction(1003, 1000)).moved(y, y * Fraction(998, 1000))
        flows = [(x * step**k, y * step, t * y**k, x / y**k) for k in (1, -1, 2, -2)]
        flows += [(x + k * (step - 1), y + (step - 1), t + k * y, x - k * y) for k in (1, -1)]
        for moved_x, moved_y, value, meaning in flows:
            here, there = (
                zip(each.moved(x, moved_x).moved(y, moved_y).values(term), each.values(term), strict=True)
                for each in (few, shifted)
            )
            changes = [a * d / (b * c) for (a, b), (c, d) in zip(here, there, strict=True)]
            changes = [change for change in changes if change.rad() < 1e-13]
            if len(changes) > 2 and all(abs(change - 1) < 1e-12 for change in changes):
                yield Plan(-0.5, partial(_by_substitution, region, nonnegative(term, strict), eq(x, value), t, meaning))
                return


def _by_substitution(region: Region, goal: Term, equation: Term, t: Term, meaning: Term) -> Theorem:
    if meaning.op == "div":
        region.strict_sign(meaning.args[1].args[0])
    proof = instantiate(
        generalize(discharge(substituting(region, goal, assume(equation), solving), equation), t), meaning
    )
    return region.discharged(proof, region.identity(*proof.conclusion.args[0].args))


def _names(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    """A logarithm is a variable of its own, if what it is taken of occurs nowhere else and only its sign matters."""
    v = region.fresh("v")
    for atom in subterms(term):
        if atom.op == "log" and atom.free and atom.free.isdisjoint((plain := replace(term, {atom: v})).free):
            facts = [replace(fact, {atom: v}) for fact in region.facts]
            facts = [fact for fact in facts if atom.free.isdisjoint(fact.free)]
            if sign := region.samples.sign(atom):
                facts.append(normal_form(nonnegative(sign * v, 0 not in region.samples.signs(atom))))
            named = region.atlas.region(facts, [plain])
            if named.samples.sign(plain) == 1:
                yield Plan(0.2, partial(_by_names, region, named, nonnegative(plain, strict), {v: atom}))
                return


def _arguments(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    """One function at two places: each place is a variable, and only their order and signs matter."""
    calls = atoms(term)
    if len(calls) == 2 and calls[0].op == calls[1].op and calls[0].op in ("polygamma", "erf", "erfc", "atan"):
        meanings = {region.fresh(name): call.args[-1] for name, call in zip("uv", calls, strict=True)}
        u, v = meanings
        if any(place.op != "var" for place in meanings.values()):
            plain = replace(
                term, {call: rebuild(call, [*call.args[:-1], x]) for call, x in zip(calls, (u, v), strict=True)}
            )
            signs = {gap: region.samples.signs(substitute(gap, meanings)) for gap in (u, v, u - v, -u, -v, v - u)}
            facts = [normal_form(nonnegative(gap, 0 not in seen)) for gap, seen in signs.items() if -1 not in seen]
            named = region.atlas.region(facts, [u, v])
            if named.samples.sign(plain) == 1:
                yield Plan(0.2, partial(_by_names, region, named, nonnegative(plain, strict), meanings))


def _by_names(region: Region, named: Region, goal: Term, meanings: dict[Term, Term]) -> Theorem:
    proof = named.need(goal)
    proof = discharge(proof, all_of(*(fact for fact in named.facts if fact in proof.hypotheses)))
    for name in reversed(meanings):
        proof = generalize(proof, name)
    return region.discharged(instantiate(proof, *meanings.values()))


def by_cancellation(region: Region, goal: Term) -> Theorem | None:
    """No plans are made for an algebraic goal, but a fact may cancel one of its variables too."""
    if goal.op in ("le", "lt") and len(goal.free) > 1 and is_algebraic(goal):
        for plan in _cancellations(region, normal_form(gap_of(goal)), goal.op == "lt"):
            with suppress(Rejected):
                return restate(plan.run(), goal)
    return None


def _cancellations(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    """Take away the multiple of a transcendental fact that cancels a variable. What is left needs that fact no more."""
    for fact in region.facts:
        if fact.op in ("le", "lt") and not is_algebraic(fact):
            gap = gap_of(fact)
            for x in variables(gap):
                if (own := line(term, x)) and (other := line(gap, x)):
                    weight = factored(own[1] / other[1]).term
                    rest = own[0] - weight * other[0]
                    wider = region.atlas.region((each for each in region.facts if each != fact), region.variables)
                    if region.samples.sign(weight) == 1 and wider.samples.sign(rest) == 1:
                        yield Plan(0.3, partial(_by_cancelling, region, wider, term, strict, weight, fact, rest))
                        return


def _by_cancelling(
    region: Region, wider: Region, term: Term, strict: bool, weight: Term, fact: Term, rest: Term
) -> Theorem:
    known = restate(assume(fact), nonnegative(gap_of(fact), fact.op == "lt"))
    remainder = wider.need(nonnegative(rest, strict and fact.op != "lt"))
    whole = weight * gap_of(fact) + rest
    proof = by_signs(nonnegative(whole, strict), known, region.strict_sign(weight)[1], remainder)
    return carry(proof, nonnegative(term, strict), region.identity(term, whole))
