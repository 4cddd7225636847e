"""The side conditions that make up most of a proof by calculus. With a region's tidy facts they need little search."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.infinity import lower, lowered
from stabproof.kernel.signs import possible_signs, sign, stated_sign
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.tactics import TRUTH, across, assume, restate
from stabproof.terms.build import FALSE, TRUE, ZERO, ne
from stabproof.terms.sorts import EXT
from stabproof.terms.tree import Term, make

_PATIENCE = 2_000  # milliseconds, for problems that take z3 about one


def linear(goal: Term, *premises: Theorem) -> Theorem:
    return smt(goal, "linear", _PATIENCE, *premises)


def evident(facts: Sequence[Term], goal: Term) -> Theorem | None:
    """A comparison that follows from the facts by signs, perhaps after taking away a multiple of one of them."""
    if any(arg.sort == EXT for arg in goal.args):
        return across(lower(goal), TRUTH) if lowered(goal) == TRUE else None
    normal = normal_form(goal)
    known = {normal_form(fact): fact for fact in facts}
    if normal == TRUE or normal in known:
        return restate(TRUTH if normal == TRUE else assume(known[normal]), goal)
    if normal.op not in ("le", "lt", "not"):
        return None
    stated = {fact: found for fact in known if fact.free <= goal.free and (found := stated_sign(fact))}
    forms = [goal, normal]
    gap = normal.args[0].args[1] if normal.op == "not" else normal.args[1]
    for term, _ in stated.values():
        own, other = polynomial(gap), polynomial(term)
        if shared := next((monomial for monomial in other if monomial and monomial in own), None):
            multiple = poly.exact(own[shared] / other[shared]) * term
            rest = multiple + normal_form(gap - multiple)
            forms.append(ne(rest, 0) if normal.op == "not" else make(normal.op, ZERO, rest))
    for form in forms:
        wanted = stated_sign(form)
        if wanted and possible_signs(wanted[0], dict(stated.values())) <= wanted[1]:
            with suppress(Rejected):
                premises = list(stated)
                for premise in list(premises):
                    fewer = [each for each in premises if each != premise]
                    if possible_signs(wanted[0], dict(stated[each] for each in fewer)) <= wanted[1]:
                        premises = fewer
                return restate(sign(form, *(restate(assume(known[each]), each) for each in premises)), goal)
    return None


def routine(facts: Sequence[Term], goal: Term) -> Theorem | None:
    """What is evident, or follows by linear arithmetic."""
    proof = evident(facts, goal)
    if proof is None and normal_form(goal) != FALSE:
        with suppress(Rejected):
            return linear(goal, *map(assume, facts))
    return proof
