"""Changing the order of integration for non-negative functions: over pairs, in iterated integrals, and with series."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from stabproof.kernel.logic import congruence, extensionality, generalize
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.measure.reading import exposed, integrals_in, mentions
from stabproof.provers.methods import Method
from stabproof.provers.tactics import (
    across,
    instance,
    left,
    parts_of,
    replacing,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import eq, integ
from stabproof.terms.sorts import Sort
from stabproof.terms.substitution import opened, replace, subterms
from stabproof.terms.tree import Term, lam, make, transform

_Changes = Callable[[Term, Context], Iterator[list[Theorem]]]


def by_tonelli(goal: Term, context: Context) -> Theorem | None:
    return _after(_exchanges, goal, context)


def by_swapping(goal: Term, context: Context) -> Theorem | None:
    """Any other iterated integral in the other order. That seldom helps, so it comes late."""
    return _after(partial(_swaps, promising=False), goal, context)


def _after(changes: _Changes, goal: Term, context: Context) -> Theorem | None:
    if not mentions(goal) or goal.op not in ("le", "lt", "eq"):
        return None
    start = exposed(goal)
    for equations in changes(right(start), context):
        changed = transitive(start, replacing(right(start), *equations))
        if found := context.without(Method.TONELLI).prove_within(0.6 * context.remaining, right(changed)):
            return across(changed, found)
    return None


def _exchanges(goal: Term, context: Context) -> Iterator[list[Theorem]]:
    atoms = integrals_in(goal)
    orders = [both for atom in atoms if atom.args[0].data.kind == "product" and (both := _iterated(atom, context))]
    if orders:
        # The outer variable should be one over which the goal's other integrals run.
        sorts = {atom.args[0].data for atom in atoms}
        for side in sorted((0, 1), key=lambda side: right(orders[0][side]).args[0].data not in sorts):
            yield [pair[side] for pair in orders]
    series = [part for part in subterms(goal, under_binders=False) if part.op == "sum_ext" and mentions(part.args[0])]
    if equations := [found for part in series if (found := _series(part, context))]:
        yield equations
    yield from _swaps(goal, context, promising=True)


def _swaps(goal: Term, context: Context, promising: bool) -> Iterator[list[Theorem]]:
    """A swap is promising if the goal has another iterated integral, over the same sorts in the other order."""
    orders = {atom: _order(atom) for atom in integrals_in(goal)}
    for atom, order in orders.items():
        opposite = any(other != atom and theirs == order[::-1] for other, theirs in orders.items())
        if len(order) == 2 and opposite == promising and (found := _swapped(atom, context)):
            yield [found]


def _order(atom: Term) -> list[Sort]:
    """The sort of the integral's variable, and of each integral inside that depends on it."""
    x, body = opened(atom.args[0])
    return [x.sort, *(each.args[0].data for each in integrals_in(body) if x in each.free)]


def _both_orders(x: Term, y: Term, body: Term, context: Context) -> list[Theorem]:
    """The integral over pairs equals each iterated one."""
    found = context.axiom("measure.tonelli", Effort.FULL, f=lam(x, lam(y, body)))
    return [] if found is None else parts_of(found)


def _iterated(atom: Term, context: Context) -> list[Theorem]:
    first, second = atom.args[0].data.parts
    x = context.fresh("x", first, atom)
    y = context.fresh("y", second, atom, x)
    both = make("pair", x, y)
    body = replace(atom.args[0](both), {make("first", both): x, make("second", both): y})
    orders = _both_orders(x, y, body, context)
    if not orders:
        return []
    z = context.fresh("z", both.sort, atom)
    whole = symmetric(instance("logic.pair", p=z))
    same = _same_integrand(atom, left(orders[0]), z, whole)
    return [transitive(same, order) for order in orders]


def _same_integrand(atom: Term, other: Term, z: Term, whole: Theorem) -> Theorem:
    pointwise = congruence(atom.args[0](z), other.args[0](z), whole)
    return congruence(atom, other, extensionality(generalize(pointwise, z)))


def _swapped(atom: Term, context: Context) -> Theorem | None:
    x, inner = context.opened(atom.args[0], atom)
    if not mentions(inner):
        return None
    nested = [each for each in integrals_in(right(exposed(inner))) if x in each.free]
    if len(nested) != 1:
        return None
    y = context.fresh("y", nested[0].args[0].data, atom, x)
    body = _inside(right(exposed(inner)), y)
    same = context.without(Method.TONELLI).prove(eq(atom, integ(x, integ(y, body))))
    orders = _both_orders(x, y, body, context) if same else []
    return transitive(same, symmetric(orders[0]), orders[1]) if same and orders else None


def _inside(term: Term, variable: Term) -> Term:
    """The term with each integral over the variable's sort replaced by its integrand, as if it were linear."""

    def visit(part: Term, _: int) -> Term | None:
        atom = part.args[0] if part.op == "real" else part
        if atom.op == "integ" and not atom.loose and atom.args[0].data == variable.sort:
            return atom.args[0](variable)
        return None

    return transform(term, visit)


def _series(term: Term, context: Context) -> Theorem | None:
    """A series of integrals is the integral of a series."""
    function, first, last = term.args
    index, body = context.opened(function, term)
    body = right(exposed(body))
    atoms = integrals_in(body)
    if not atoms:
        return None
    x = context.fresh("x", atoms[0].args[0].data, term, index)
    terms = lam(index, lam(x, _inside(body, x)))
    found = context.without(Method.TONELLI).axiom(
        "measure.series", Effort.FULL, f=terms, first=first, g=function, last=last
    )
    return None if found is None else symmetric(found)
