"""What is known of a divergence's integrand for all positive densities. Each fact is proved once in a process."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from stabproof.kernel.logic import discharge, generalize, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.measure.reading import integrals_in
from stabproof.provers.measure.samples import Samples
from stabproof.terms.build import ZERO, all_of, declare
from stabproof.terms.sorts import SPACE
from stabproof.terms.substitution import replace
from stabproof.terms.tree import Definition, Term, var
from stabproof.terms.vocabulary import DIVERGENCES

_p, _q = declare("p q")
_POSITIVE = all_of(_p > 0, _q > 0)
_proved: dict[Term, Theorem] = {}


class Divergence(NamedTuple):
    """An integrand that is the definition's own, with two densities put for p and q."""

    definition: Definition
    p: Term
    q: Term


def _integrand(definition: Definition) -> Term:
    point = var("x", SPACE)
    [integral] = integrals_in(definition.meaning)
    first, second = definition.parameters
    return replace(integral.args[0](point), {first(point): _p, second(point): _q})


_INTEGRANDS = {definition: _integrand(definition) for definition in DIVERGENCES.values()}


@lru_cache(maxsize=1_000)
def recognised(body: Term) -> Divergence | None:
    for definition, pattern in _INTEGRANDS.items():
        found: dict[Term, Term] = {}
        if _fits(pattern, body, found):
            return Divergence(definition, found[_p], found[_q])
    return None


def _fits(pattern: Term, term: Term, found: dict[Term, Term]) -> bool:
    if pattern.op == "var":
        return found.setdefault(pattern, term) == term
    same_head = (pattern.op, pattern.data, len(pattern.args)) == (term.op, term.data, len(term.args))
    return same_head and all(_fits(a, b, found) for a, b in zip(pattern.args, term.args, strict=True))


def nonnegative(divergence: Divergence, context: Context) -> Theorem | None:
    """0 <= the integrand."""
    return _bound(ZERO, _INTEGRANDS[divergence.definition], divergence, context)


def below_sum(divergence: Divergence, context: Context) -> Theorem | None:
    """The integrand <= p + q, for the divergences that are bounded."""
    return _bound(_INTEGRANDS[divergence.definition], _p + _q, divergence, context)


def _bound(small: Term, large: Term, divergence: Divergence, context: Context) -> Theorem | None:
    goal = small <= large
    if goal not in _proved:
        if not Samples(_POSITIVE.args).allow(small, large):
            return None
        # Without the library, so that the theorem may be used in any later step.
        proof = Context(seconds=context.remaining).assuming(_POSITIVE).prove(goal)
        if proof is None:
            return None
        _proved[goal] = generalize(generalize(discharge(proof, _POSITIVE), _q), _p)
    return context.discharged(instantiate(_proved[goal], divergence.p, divergence.q), Effort.STANDARD)
