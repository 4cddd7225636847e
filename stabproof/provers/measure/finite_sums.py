"""A finite sum with symbolic limits is integrated term by term, if each term has a real integral."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from stabproof.kernel.logic import discharge, generalize, modus_ponens
from stabproof.provers.context import Effort
from stabproof.provers.measure.expansion import Monomial, as_sum, constant, expand, plus, scaled, times
from stabproof.provers.measure.integrable import Integrable, combination, with_value
from stabproof.provers.measure.multipliers import slope
from stabproof.provers.measure.reading import integrals_in, mentions
from stabproof.provers.methods import Method
from stabproof.provers.steps import is_finite_sum
from stabproof.provers.tactics import instance, symmetric, transitive
from stabproof.terms.build import all_of, eq, integ
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, lam


def summed(term: Integrable, index: Term, low: Term, high: Term) -> Integrable:
    """From the integral of each term, proved for an index in the range."""
    step = instance("measure.sum", f=lam(index, term.function), g=lam(index, term.value), high=high, low=low)
    each = generalize(discharge(term.theorem, all_of(low <= index, index <= high)), index)
    return Integrable(modus_ponens(step, each))


if TYPE_CHECKING:
    from stabproof.provers.measure.known_integrals import Table


def integral_of_sum(monomial: Monomial, variable: Term, outer: Table) -> list[Integrable]:
    """The integral of a monomial that is a sum, perhaps times other factors."""
    sums = [atom for atom, power in monomial if power == 1 and is_finite_sum(atom) and atom.sort == REAL]
    if len(sums) != 1 or any(variable in end.free for end in sums[0].args[1:]):
        return []
    context, (function, low, high) = outer.whole, sums[0].args
    # The table below takes up the integrals of the facts again, and this may be one of them.
    subject = lam(variable, as_sum({monomial: Fraction(1)}))
    if context.has_used(Method.LINEAR_SUMS, subject):
        return []
    context.check_time()
    context, others = context.having_used(Method.LINEAR_SUMS, subject), monomial - {(sums[0], 1)}
    index, body = context.opened(function, variable, *(atom for atom, _ in monomial))
    if others:
        body = as_sum({others: constant(1)[frozenset()]}) * body
    atom = integ(variable, body)
    table = type(outer)(atom, context.assuming(low <= index, index <= high))
    table.survey()
    table.bound(table.open)
    if table.goal.sort not in (INT, REAL):
        return []
    whole = summed(Integrable(table.equation), index, low, high)
    return [whole]


def sums_as_columns(table: Table) -> None:
    """Each sum of integrals in the goal is the integral of a sum."""
    values = {each.value for each in table.known}
    for term in subterms(table.goal, under_binders=False):
        if (
            is_finite_sum(term)
            and term.sort == REAL
            and mentions(term)
            and term not in values
            and (found := _as_integral(term, table))
        ):
            table.known.append(found)


def _as_integral(term: Term, outer: Table) -> Integrable | None:
    function, low, high = term.args
    index, body = outer.whole.opened(function, outer.goal, *outer.variables())
    table = type(outer)(body, outer.whole.assuming(low <= index, index <= high))
    table.survey()
    table.bound(integrals_in(table.goal))
    for x in table.variables()[:1]:
        columns = table.columns(x)
        weights = {each: slope(table.goal, each.value, table) for each in columns if mentions(each.value)}
        rest = plus(expand(table.goal), *(scaled(times(w, expand(each.value)), -1) for each, w in weights.items()))
        if rest and (mass := next(filter(table.is_mass, columns), None)):
            weights[mass] = rest
        whole = combination(x.sort, [(as_sum(weight), each) for each, weight in weights.items() if weight])
        if same := table.algebra.prove(eq(whole.value, table.goal), Effort.STANDARD):
            return summed(with_value(whole, transitive(same, symmetric(table.equation))), index, low, high)
    return None
