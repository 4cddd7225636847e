"""Derivatives in a context, with those of unknown functions taken from its facts."""

from __future__ import annotations

from stabproof.kernel import derivatives as rules
from stabproof.kernel.logic import instantiate, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law
from stabproof.provers.steps import attempt, inside, is_finite_sum, required
from stabproof.provers.tactics import instance
from stabproof.terms.build import conjuncts
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, lam


def derivative(context: Context, function: Term, point: Term) -> Theorem | None:
    """`has_derivative(function, point, d)`, for a d that is not simplified."""
    x, body = context.opened(function, point)
    known = []
    for part in subterms(body, under_binders=False):
        if part.op in ("apply", "sum") and x in part.free and part.sort == REAL:
            if (found := attempt(_of_sum if part.op == "sum" else _of_unknown, context, x, part, point)) is not None:
                known.append(found)
    try:
        return context.discharged(rules.derivative(function, point, *known), context.effort)
    except Rejected:
        return None


def _of_sum(context: Context, x: Term, total: Term, point: Term) -> Theorem | None:
    if (direct := _stated(context, lam(x, total), point)) is not None or not is_finite_sum(total):
        return direct
    within = inside(total, context, x, point)
    each = required(derivative(within.context, lam(x, within.body), point))
    terms, slopes = within.function(lam(x, within.body)), within.function(each.conclusion.args[2])
    low, high = total.args[1:]
    return law("slope_of_sum", context, within.everywhere(each), f=terms, d=slopes, a=low, b=high, x=point)


def _of_unknown(context: Context, x: Term, call: Term, point: Term) -> Theorem | None:
    head, argument = call.args
    if (direct := _stated(context, lam(x, call), point)) is not None:
        return direct
    if x in head.free or argument == x or head.sort.parts[0] != REAL:
        return None
    inner, outer = (
        derivative(context, lam(x, argument), point),
        _stated(context, lam(x, head(x)), lam(x, argument)(point)),
    )
    if inner is None or outer is None:
        return None
    values = {
        "f": head,
        "g": lam(x, argument),
        "x": point,
        "c": inner.conclusion.args[2],
        "d": outer.conclusion.args[2],
    }
    return context.knowing(inner, outer).discharged(instance("calculus.chain", **values))


def _stated(context: Context, function: Term, point: Term) -> Theorem | None:
    """A fact, or an instance of one in a single variable, that gives this derivative."""
    for fact in context.facts:
        if fact.conclusion.op == "forall" and fact.conclusion.args[0].data == REAL:
            fact = instantiate(fact, point)
        formula = fact.conclusion.args[1] if fact.conclusion.op == "implies" else fact.conclusion
        for part in conjuncts(formula):
            if part.op == "has_derivative" and part.args[:2] == (function, point):
                if (proof := context.discharged(fact)) is not None:
                    return tautology(part, proof)
    return None
