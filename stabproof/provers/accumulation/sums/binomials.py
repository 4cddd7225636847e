"""Binomial coefficients and their sums, by the library's binomial theorem and its classical bounds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import instantiate
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.estimates import by_estimate, directions, promising
from stabproof.provers.accumulation.linear import line, numeral
from stabproof.provers.accumulation.sums import ranges
from stabproof.provers.accumulation.sums.factorials import same_terms
from stabproof.provers.context import Context
from stabproof.provers.steps import (
    PATIENCE,
    Inside,
    first,
    generalized,
    inside,
    is_finite_sum,
    outermost,
    required,
)
from stabproof.provers.tactics import carry, instance, left, parts_of, restate, right
from stabproof.terms.build import EULER, ONE, ZERO, all_of, declare, eq, implies, product_of
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import replace
from stabproof.terms.tree import Term, make


@cache
def _sign_law() -> Theorem:
    n, k = declare("n k", INT)
    value = make("binomial", n, k)
    facts = [instance(f"special.{name}", n=n, k=k) for name in ("binomial", "binomial_outside")]
    for each in (n, k, n - k):
        facts += [instance("special.factorial", x=each), instance("special.Gamma_positive", x=each + 1)]
    signs = all_of(implies(n >= 0, value >= 0), implies(all_of(k >= 0, k <= n), value > 0))
    return generalized(smt(signs, "mixed", PATIENCE, *facts), n, k)


def sign_of_binomial(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("le", "lt") or goal.args[0] != ZERO or goal.args[1].op != "binomial":
        return None
    if any(arg.sort != INT for arg in goal.args[1].args):
        return None
    return context.discharged(parts_of(instantiate(_sign_law(), *goal.args[1].args))[goal.op == "lt"])


def _conclusion(name: str, context: Context, **values: Term) -> Theorem:
    return parts_of(required(context.lemma(name, **values)))[-1]


def _row(within: Inside) -> Term | None:
    """The n of the body's one coefficient binomial(n, k), where k is the index."""
    found = [part for part in outermost(within.body, "binomial") if within.point in part.free]
    if len(found) != 1 or found[0].args[1] != within.point or within.point in found[0].args[0].free:
        return None
    return found[0].args[0] if found[0].args[0].sort == INT else None


def whole_row(term: Term, context: Context) -> Theorem | None:
    """The value of a sum of c * binomial(n, k) * a^k * b^(n - k), perhaps times k, over k from 0 to n."""
    within = inside(term, context)
    k, n = within.point, _row(within)
    if n is None or numeral(term.args[1]) != 0 or numeral(term.args[2] - n) != 0:
        return None
    powers = [part for part in outermost(within.body, "pow") if k in part.args[1].free]
    a, b = (
        product_of([part.args[0] for part in powers if numeral(part.args[1] - exponent) == 0])
        for exponent in (k, n - k)
    )
    weight = normal_form(replace(within.body, dict.fromkeys([*powers, make("binomial", n, k)], ONE)))
    shape = line(weight, k)
    if k in weight.free and (shape is None or shape[0] != ZERO):
        return None
    known = _conclusion("binomial_theorem" if shape is None else "binomial_mean", context, a=a, b=b, n=n)
    factor = weight if shape is None else shape[1]
    model = factor * left(known).args[0](k)
    same = within.everywhere(same_terms(within.body, model, within.context))
    summed = restate(
        ranges.law("termwise", term, context, same, g=within.function(model)), eq(term, factor * left(known))
    )
    return carry(summed, eq(term, factor * right(known)), known)


def _bounds(term: Term, context: Context) -> Iterator[tuple[str, bool, Term, Term, Term]]:
    """Lemmas on the term: the name, whether it gives an upper bound, that bound, and the values of n and k."""
    if term.op == "binomial":
        n, k = term.args
        if n.sort == k.sort == INT:
            yield "binomial_lower", False, (n / k) ** k, n, k
            yield "binomial_upper", True, (EULER * n / k) ** k, n, k
            yield "binomial_below_row", True, 2**n, n, k
    elif is_finite_sum(term) and numeral(term.args[1]) == 0:
        within, k = inside(term, context), term.args[2]
        if (row := _row(within)) is not None and within.body.op == "binomial":
            yield "binomial_sum_upper", True, (EULER * row / k) ** k, row, k
            yield "binomial_sum_polynomial", True, (row + 1) ** k, row, k


def by_known_bounds(goal: Term, context: Context) -> Theorem | None:
    def by(name: str, term: Term, n: Term, k: Term) -> Theorem:
        return by_estimate(goal, term, _conclusion(name, context, n=n, k=k), context)

    return first(
        partial(by, name, term, n, k)
        for term in outermost(goal, "binomial", "sum")
        for name, upper, bound, n, k in _bounds(term, context)
        if name in context.library
        and upper in directions(goal, term, context)
        and promising(goal, term, bound, context)
    )
