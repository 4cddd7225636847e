"""Limits at oo and -oo of a polynomial times a decaying exponential or Gaussian, as closed forms are full of them.

Since exp(-E/2) >= -E/2, both exp(E) and x*exp(E) are squeezed by a multiple of 1/x. That is proved once,
and x^n*exp(E) is the n-th power of x*exp(E/n).
"""

from __future__ import annotations

from functools import cache

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form
from stabproof.kernel.axioms import axiom
from stabproof.kernel.derivatives import continuity
from stabproof.kernel.logic import discharge, extensionality, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import by_monomial, coefficients, monomial_term
from stabproof.provers.calculus.limits import limit
from stabproof.provers.context import Context
from stabproof.provers.steps import PATIENCE, decided, outermost, required
from stabproof.provers.tactics import (
    applied,
    assume,
    both,
    by_algebra,
    carry,
    instance,
    left,
    parts_of,
    replacing,
    restate,
    right,
)
from stabproof.terms.build import MINUS_OO, ONE, OO, ZERO, absolute, all_of, conjuncts, declare, exp, total
from stabproof.terms.sorts import EXT, REAL
from stabproof.terms.tree import Term, lam, make


@cache
def _law(side: str, gaussian: bool) -> Theorem:
    """forall a, b: if E = a*t^2 + b*t falls to -oo, then exp(E) and t*exp(E) tend to 0."""
    a, b, t, y = declare("a b t y")
    point, sign = (OO, 1) if side == "left" else (MINUS_OO, -1)
    exponent, falls = (a * t**2 + b * t, a < 0) if gaussian else (b * t, sign * b < 0)
    rate, start = (ONE, 1 - (absolute(b) + 1) / a) if gaussian else (-sign * b, ONE)
    between = all_of(start < t, t < OO) if sign > 0 else all_of(MINUS_OO < t, t < -start)
    far = smt(start < sign * t, "linear", PATIENCE, assume(between))
    steep = smt(all_of(sign * t >= 1, exponent <= -rate * sign * t), "real", PATIENCE, far, assume(falls))
    u, v, c = declare("u v c")
    premise = all_of(c > 0, sign * t >= 1, y <= -c * sign * t, 1 - y / 2 <= v, make("eq", u * v * v, 1))
    width = 4 * sign / c**2 * (1 / t)
    general = smt(make("implies", premise, all_of(u >= 0, sign * t * u <= width, u <= width)), "real", PATIENCE)
    for variable in (c, y, v, u):
        general = generalize(general, variable)
    small, large = exp(exponent), exp(-exponent / 2)
    facts = [
        steep,
        assume(falls),
        instance("numbers.exp_tangent", x=-exponent / 2),
        by_algebra(small * large * large, ONE),
    ]
    law = instantiate(general, small, large, exponent, rate)
    parts = [
        restate(facts[3], part) if part.op == "eq" else smt(part, "linear", PATIENCE, *facts) for part in left(law).args
    ]
    bounds = modus_ponens(law, tautology(left(law), *parts))
    inverse = tautology(make(f"limit_{side}", lam(t, 1 / t), point, 0), axiom("calculus.ends"))
    edge = 4 * sign / rate**2 * (1 / t)
    edges = [continuity(f"limit_{side}", lam(t, each), point, inverse) for each in (-edge, edge)]
    edges = [restate(each, make(f"limit_{side}", *each.conclusion.args[:2], 0)) for each in edges]
    positive = smt(sign * t * small >= 0, "real", PATIENCE, smt(sign * t >= 1, "linear", PATIENCE, steep))
    limits = []
    for body in (small, t * small):
        squeezed = smt(all_of(-edge <= body, body <= edge), "linear", PATIENCE, bounds, positive)
        values = {
            "f": lam(t, body),
            "g": lam(t, -edge),
            "h": lam(t, edge),
            "L": ZERO,
            "a": point,
            "b": start if sign > 0 else -start,
        }
        squeeze = instance(f"calculus.{side}_squeeze", **values)
        in_order = smt(conjuncts(left(squeeze))[0], "linear", PATIENCE)
        limits.append(applied(squeeze, in_order, generalize(discharge(squeezed, between), t), *edges))
    return generalize(generalize(discharge(both(*limits), falls), b), a)


def limit_at_infinity(curve: Term, point: Term, side: str, other_end: Term, context: Context) -> Theorem:
    x = context.fresh("#x", REAL, curve, other_end)
    powers = [part for part in outermost(curve(x), "pow") if x in part.args[1].free and x not in part.args[0].free]
    laws = [context.axiom("numbers.power", a=part.args[0], b=part.args[1]) for part in powers]
    change = replacing(curve(x), *filter(None, laws))
    summands, known, others = [], [], []
    for monomial, factor in by_monomial(right(change), x).items():
        degree = int({atom.term: times for atom, times in monomial}.get(x, 0))
        rest = monomial_term(tuple(item for item in monomial if item[0].term != x))
        vanishing = _vanishing(rest, degree, x, side, context)
        if vanishing is None:
            others.append(poly.as_term(factor) * monomial_term(monomial))
        else:
            known.append(vanishing)
            summands.append(poly.as_term(factor) * vanishing.conclusion.args[0](x) ** max(degree, 1))
    if known and others and x in (remainder := total(others)).free:
        known.append(required(limit(context, lam(x, remainder), point, side, other_end)))
    if not known or known[-1].conclusion.args[2].sort == EXT:
        return required(limit(context, curve, point, side, other_end))
    found = continuity(f"limit_{side}", lam(x, total([*summands, total(others)])), point, *known)
    value = normal_form(found.conclusion.args[2])
    found = restate(found, make(f"limit_{side}", lam(x, right(change)), point, value))
    return carry(found, make(f"limit_{side}", curve, point, value), extensionality(generalize(change, x)))


def _vanishing(factor: Term, degree: int, x: Term, side: str, context: Context) -> Theorem | None:
    """That x*factor^(1/degree), or for degree 0 the factor itself, tends to 0."""
    exponentials = outermost(factor, "exp")
    shape = coefficients(exponentials[0].args[0], x) if exponentials and factor == exponentials[0] else None
    if shape is None or len(shape) not in (2, 3) or shape[0] != ZERO:
        return None
    _, b, a = (each / max(degree, 1) for each in [*shape, ZERO][:3])
    law = instantiate(_law(side, len(shape) == 3), a, b)
    falls = decided(left(law), context)
    return None if falls is None else parts_of(modus_ponens(law, falls))[degree > 0]
