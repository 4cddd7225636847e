"""What is known of a divergence's integrand for all positive densities. Each fact is proved once in a process."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

from stabproof.kernel.logic import generalize, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.measure.integrable import follows
from stabproof.provers.measure.reading import integrals_in
from stabproof.provers.measure.samples import Samples
from stabproof.provers.tactics import by_algebra, instance
from stabproof.terms.build import ONE, ZERO, all_of, declare, exp, implies, log, total
from stabproof.terms.sorts import SPACE
from stabproof.terms.substitution import replace, subterms
from stabproof.terms.tree import Definition, Term, var
from stabproof.terms.vocabulary import DIVERGENCES

_p, _q = declare("p q")
_POSITIVE = all_of(_p > 0, _q > 0)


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
    ours, theirs = pattern.args, _arguments(term, len(pattern.args))
    same_head = (pattern.op, pattern.data, len(ours)) == (term.op, term.data, len(theirs))
    return same_head and all(_fits(a, b, found) for a, b in zip(ours, theirs, strict=True))


def _arguments(term: Term, count: int) -> tuple[Term, ...]:
    """`a + b + c` is read as `(a + b) + c` where two arguments are wanted."""
    return (total(term.args[:-1]), term.args[-1]) if term.op == "add" and count == 2 else term.args


def nonnegative(divergence: Divergence, context: Context) -> Theorem | None:
    """0 <= the integrand."""
    return _bound(ZERO, _INTEGRANDS[divergence.definition], divergence, context)


def below_sum(divergence: Divergence, context: Context) -> Theorem | None:
    """The integrand <= p + q, for the divergences that are bounded."""
    return _bound(_INTEGRANDS[divergence.definition], _p + _q, divergence, context)


def _log_from_below(a: Term) -> Theorem:
    """1 - 1/a <= log(a), from the tangent of exp at -log(a)."""
    inverse = by_algebra(exp(-log(a)) * exp(log(a)), ONE)
    laws = [instance("numbers.exp_tangent", x=-log(a)), instance("numbers.exp_log", x=a)]
    return follows(implies(a > 0, a - 1 <= a * log(a)), inverse, *laws, mode="real")


def _bound(small: Term, large: Term, divergence: Divergence, context: Context) -> Theorem | None:
    law = _law(small, large)
    return None if law is None else context.discharged(instantiate(law, divergence.p, divergence.q), Effort.STANDARD)


@cache
def _law(small: Term, large: Term) -> Theorem | None:
    goal = small <= large
    if not Samples(_POSITIVE.args).allow(small, large):
        return None
    tangents = [_log_from_below(part.args[0]) for part in subterms(goal) if part.op == "log"]
    return generalize(generalize(follows(implies(_POSITIVE, goal), *tangents, mode="real"), _q), _p)
