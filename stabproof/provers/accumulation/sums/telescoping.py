"""The part of a body that is a difference F(k + 1) - F(k) on its face.

A monomial whose atoms are those of another one, a few places on, is moved back one place at a time. What it
leaves behind is a difference. So `(k + 1)*a(k + 1) - k*a(k)` and `d(k + 1)/s(k) - d(k)/s(k - 1)` are both found.
"""

from __future__ import annotations

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form
from stabproof.kernel.polynomials import Monomial
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import by_monomial, monomial_term, sum_of
from stabproof.provers.accumulation.sums.ranges import telescoped
from stabproof.provers.context import Context
from stabproof.provers.steps import continued
from stabproof.provers.tactics import by_algebra, left
from stabproof.terms.substitution import opened, substitute
from stabproof.terms.tree import Term, lam, make

_FARTHEST = 3
_MOST_MOVES = 30


def differences(body: Term, k: Term) -> tuple[Term, Term]:
    """F(k) and the remainder, where the body is F(k + 1) - F(k) + the remainder."""
    parts: list[Term] = []
    for _ in range(_MOST_MOVES):
        groups = by_monomial(body, k)
        shapes = {_shape(monomial, k) for monomial in groups}
        movable = next((monomial for monomial in groups if _follows(monomial, shapes, k)), None)
        if movable is None:
            break
        term = poly.as_term(groups[movable]) * monomial_term(movable)
        parts.append(substitute(term, {k: k - 1}))
        body = normal_form(body - term + parts[-1])
    return normal_form(sum_of(parts, body)), body


def _shape(monomial: Monomial, k: Term) -> Monomial:
    return tuple(item for item in monomial if item[0].term != k)


def _follows(monomial: Monomial, shapes: set[Monomial], k: Term) -> bool:
    own = _shape(monomial, k)
    for places in range(1, _FARTHEST + 1):
        earlier = {_shape(each, k) for each in by_monomial(substitute(monomial_term(own), {k: k - places}), k)}
        if own not in earlier and earlier & shapes:
            return True
    return False


def collapsed(term: Term, context: Context) -> Theorem | None:
    """A finite sum, with the differences and the constants in its body summed. None if it has neither."""
    _, low, high = term.args
    k, body = opened(term.args[0], [term])
    potential, remainder = differences(body, k)
    constant = by_monomial(remainder, k).get(())
    if constant is not None:
        potential, remainder = potential + k * poly.as_term(constant), remainder - poly.as_term(constant)
    if k not in potential.free:
        return None
    collapse = telescoped(lam(k, potential), low, high, context)
    others = make("sum", lam(k, normal_form(remainder)), low, high)
    return continued(
        by_algebra(term, left(collapse) + others if by_monomial(remainder, k) else left(collapse)), collapse
    )
