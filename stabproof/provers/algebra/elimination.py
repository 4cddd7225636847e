"""Using a hypothesis as an author does: a multiple of it, with a sign, removes one atom from the goal."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from stabproof.kernel.signs import POSITIVE, sign, weighted_sum
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.combination import gap_of
from stabproof.provers.algebra.fractions import Field, equal
from stabproof.provers.algebra.signs import signs_of
from stabproof.provers.algebra.vectors import squared_bounds, squares_in
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import atoms, relevant
from stabproof.provers.methods import Method
from stabproof.provers.tactics import restate
from stabproof.terms.build import eq, inner
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, make

_MOST_USES = 6


def with_part(goal: Term, part: Theorem, rest: Term, context: Context) -> Theorem | None:
    """A comparison whose gap is `rest` plus a term that `part` says is not negative; `rest` is the new goal."""
    taken = part.conclusion.args[1]
    relation = "le" if part.conclusion.op == "lt" else goal.op
    same = equal(goal.args[1] - goal.args[0], rest + taken, context)
    proof = None if same is None else context.prove(make(relation, 0, rest))
    return None if same is None or proof is None else weighted_sum(goal, (-1, 1, 1), same, part, proof)


def by_elimination(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("le", "lt") or gap_of(goal) is None:
        return None
    if context.uses(Method.ELIMINATION) >= _MOST_USES:
        return None
    for fact, part, rest in islice(_choices(goal, context), 3):
        inner = context.having_used(Method.ELIMINATION, fact.conclusion)
        proof = inner.limited(0.6 * context.remaining, partial(with_part, goal, part, rest))
        if proof is not None:
            return proof
    return None


def _choices(goal: Term, context: Context) -> Iterator[tuple[Theorem, Theorem, Term]]:
    """A fact, the sign of its multiple, and what is left of the goal's gap: the shortest remainders first."""
    gap = goal.args[1] - goal.args[0]
    own = atoms(goal)
    present = {atom.term for monomial in gap_of(goal) or () for atom, _ in monomial}
    cited = {fact.conclusion for fact in context.focus}
    ranked: list[tuple[tuple[int, ...], Theorem, Term, Field, Any, Any]] = []
    facts = relevant(goal, context)[:30]
    for fact in (*facts, *squared_bounds(goal, facts, context)):
        other = gap_of(fact.conclusion)
        if other is None or len(other) < 2 or own.isdisjoint(atoms(fact.conclusion)):
            continue
        if context.has_used(Method.ELIMINATION, fact.conclusion):
            continue
        slack = fact.conclusion.args[1] - fact.conclusion.args[0]
        field = Field([gap, slack])
        ours, theirs = field.of(gap), field.of(slack)
        for place, atom in enumerate(field.atoms):
            if any(
                part.degrees()[place] != degree for part, degree in zip((*ours, *theirs), (1, 0, 1, 0), strict=True)
            ):
                continue
            top, bottom = ours[0].derivative(place) * theirs[1], theirs[0].derivative(place) * ours[1]
            rest = field.add(ours, (-top * theirs[0], bottom * theirs[1]))
            # A bound on a plain variable is more often a side condition than the point of the step.
            minor = atom.term.op == "var" and sum(map(bool, other)) == 1
            # A vector whose square is not in the gap can be made as long as one likes, so it has to go.
            forced = atom.term.op == "inner" and any(inner(v, v) not in present for v in atom.term.args)
            order = (fact.conclusion not in cited, not forced, minor, len(rest[0]) + len(rest[1]), len(ranked))
            ranked.append((order, fact, slack, field, field.lowest(top, bottom), rest))
    seen = set()
    for _, fact, slack, field, ratio, rest in sorted(ranked, key=lambda entry: entry[0]):
        multiplier, remainder = field.factors(*ratio).term, field.quotient(*rest)
        if remainder in seen or context.hopeless(remainder >= 0):
            continue
        seen.add(remainder)
        product = multiplier * slack
        if fact.conclusion.op == "eq":
            yield fact, sign(product >= 0, restate(fact, eq(0, slack))), remainder
            continue
        signs, premises = signs_of(multiplier, context, Effort.STANDARD)
        if -1 not in signs:
            strict = fact.conclusion.op == "lt" and 0 not in signs
            stated = restate(fact, make(fact.conclusion.op, 0, slack))
            yield fact, sign(product > 0 if strict else product >= 0, stated, *premises), remainder


def by_completing_squares(goal: Term, context: Context) -> Theorem | None:
    """A quadratic form in vectors: take out the square that holds all of one vector."""
    if goal.op not in ("le", "lt") or gap_of(goal) is None or operations(goal).isdisjoint(("inner", "norm")):
        return None
    for weight, vector, rest in islice(squares_in(goal.args[1] - goal.args[0]), 3):
        if not context.hopeless(rest >= 0) and (found := signs_of(weight, context, Effort.STANDARD)).signs == POSITIVE:
            return with_part(goal, sign(weight * inner(vector, vector) >= 0, *found.premises), rest, context)
    return None
