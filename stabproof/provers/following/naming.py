"""A long random term that both sides share, and that the step never looks into, as one variable.

Markov's and Jensen's inequalities are used at terms such as exp(s*sum(...)), in which the provers would get lost.
"""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.kernel.logic import discharge, generalize, instantiate
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context
from stabproof.provers.following.signing import has_sign
from stabproof.provers.matching import size
from stabproof.provers.steps import Search, required
from stabproof.provers.tactics import applied, assume
from stabproof.terms.sorts import OMEGA, REAL, VEC, function
from stabproof.terms.substitution import opened, replace, subterms
from stabproof.terms.tree import Term, lam, rebuild

_LONG = 8  # nodes


def with_a_name(goal: Term, context: Context, search: Search) -> Theorem:
    """Raises `Rejected` if there is no such term, or no proof is found."""
    outcome = context.fresh("ω", OMEGA, goal)
    ours, theirs = (dict.fromkeys(_random_parts(side, outcome)) for side in goal.args)
    shared = max((part for part in ours if part in theirs), key=size, default=outcome)
    if size(shared) < _LONG:
        raise Rejected("the sides share no long random term")
    value, name = lam(outcome, shared), context.fresh("#Z", function(OMEGA, shared.sort), goal)
    hidden = {each for each in value.free if each.sort.kind == "function"}
    if not hidden.isdisjoint((short := _named(goal, value, name)).free):
        raise Rejected("its symbols stand elsewhere too")
    signs = (has_sign(each, context) for each in ((shared > 0, shared >= 0) if shared.sort == REAL else ()))
    facts = [*context.facts, *[generalize(each, outcome) for each in signs if each][:1]]
    known = {said: fact for fact in facts if hidden.isdisjoint((said := _named(fact.conclusion, value, name)).free)}
    proof = required(search(short, context.only(map(assume, known))))
    used = [each for each in known if each in proof.hypotheses]
    for each in reversed(used):
        proof = discharge(proof, each)
    proof = instantiate(generalize(proof, name), value)
    for each in used:
        proof = applied(proof, known[each])
    return proof


def _random_parts(side: Term, outcome: Term) -> Iterator[Term]:
    for binder in (part for part in subterms(side) if part.op == "lam" and part.data == OMEGA):
        parts = subterms(binder(outcome), under_binders=False)
        yield from (part for part in parts if outcome in part.free and part.sort in (REAL, VEC))


def _named(term: Term, value: Term, name: Term) -> Term:
    if not value.free <= term.free:
        return term
    if term.op != "lam":
        return rebuild(term, [_named(arg, value, name) for arg in term.args])
    point, body = opened(term, [name])
    body = replace(body, {value(point): name(point)}) if term.data == OMEGA else body
    return lam(point, _named(body, value, name))
