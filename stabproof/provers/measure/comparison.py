"""The one method for a comparison of affine combinations of integrals: integrate a pointwise inequality.

Each side becomes one integral plus a real constant. If `left <= right + h` holds at each point, for a combination h
of known integrals whose value is at most the difference of the constants, the comparison follows. No case is needed
for infinite integrals. `multipliers` guesses h.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from stabproof.kernel.linearity import as_one_integral
from stabproof.kernel.logic import generalize, modus_ponens
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.routine import by_routine
from stabproof.provers.measure.expansion import as_sum
from stabproof.provers.measure.integrable import Integrable, combination, follows, integrated, zero
from stabproof.provers.measure.known_integrals import Table
from stabproof.provers.measure.multipliers import Guess, Multipliers
from stabproof.provers.tactics import applied, carry, instance, left, parts_of, right
from stabproof.terms.build import ZERO
from stabproof.terms.tree import Term, lam

_MOST_PROOFS = 3


class _Side(NamedTuple):
    """`theorem` is `integ(body) + constant = the side`."""

    body: Term
    constant: Term
    theorem: Theorem


def _side(term: Term, table: Table, variable: Term) -> _Side | None:
    found = table.algebra.discharged(as_one_integral(term, variable))
    if found is None:
        return None
    equation = parts_of(found)[1]
    whole, constant = left(equation).args
    return _Side(whole.args[0](variable), constant, equation)


def compare(goal: Term, table: Table, variable: Term) -> Theorem | None:
    """A goal `L <= R`, or `L < R` between real terms, by integration over the variable's sort."""
    small, large = (_side(side, table, variable) for side in goal.args)
    if small is None or large is None:
        return None
    search = Multipliers(large.body - small.body, large.constant - small.constant, table, variable)
    tried = 0
    for guess in _promising(search, small.body, large.body):
        added = combination(variable.sort, [(as_sum(weight), each) for each, weight in guess.items() if weight])
        room = by_routine(added.value + small.constant <= large.constant, table.algebra)
        if room is None:
            continue
        if found := (_strictly if goal.op == "lt" else _weakly)(goal, (small, large), added, room, table):
            return found
        if (tried := tried + 1) == _MOST_PROOFS:
            break
    return None


def _promising(search: Multipliers, small: Term, large: Term) -> Iterator[Guess]:
    """The guesses that no sample contradicts; then, if the samples may have missed a fact, the best of the others."""
    at = search.table.at(search.x)
    terms = [small, large, search.slack, *(each.function(search.x) for each in search.columns)]
    samples = at.samples(*terms)
    doubtful: dict[Term, Guess] = {}
    for guess in chain(search.guesses(), search.tuned(samples)):
        at.context.check_time()
        if (whole := large + search.body(guess)) not in doubtful:
            doubtful[whole] = guess
            if samples.allow(small, whole):
                yield guess
    if at.is_opaque(*terms) or any(at.is_opaque(fact) for fact in at.facts_about(*terms)):
        shares = {whole: samples.failures(small, whole) for whole in list(doubtful)[:12]}
        yield from (doubtful[whole] for whole in sorted(shares, key=shares.__getitem__) if shares[whole])


def _weakly(goal: Term, sides: tuple[_Side, _Side], added: Integrable, room: Theorem, table: Table) -> Theorem | None:
    small, large = sides
    x = table.variable(added.function.data)
    bare = added.function(x) == ZERO
    pointwise = table.at(x).prove(small.body <= (large.body if bare else large.body + added.function(x)))
    if pointwise is None:
        return None
    steps = [integrated(x, pointwise), room]
    if not bare:
        shift = instance("measure.shift", c=added.value, f=lam(x, large.body), g=added.function)
        steps.append(modus_ponens(shift, added.theorem))
    return carry(follows(left(small.theorem) <= left(large.theorem), *steps), goal, small.theorem, large.theorem)


def _strictly(goal: Term, _: tuple[_Side, _Side], added: Integrable, room: Theorem, table: Table) -> Theorem | None:
    """Either some of the constant is left over, or the pointwise inequality is strict and the measure is not zero."""
    x = table.variable(added.function.data)
    if strict := by_routine(left(room) < right(room), table.algebra):
        if pointwise := table.at(x).prove(ZERO <= added.function(x)):
            return follows(goal, integrated(x, pointwise), zero(x.sort).theorem, added.theorem, strict)
    mass = next((each for each in table.columns(x) if table.is_mass(each)), None)
    if mass is None or (pointwise := table.at(x).prove(added.function(x) > 0)) is None:
        return None
    positive = instance("measure.positive", f=added.function, g=mass.function)
    nonzero = follows(left(mass.theorem) > 0, mass.theorem)
    return follows(goal, applied(positive, generalize(pointwise, x), nonzero), added.theorem, room)
