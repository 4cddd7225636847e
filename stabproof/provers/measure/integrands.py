"""A step that only changes integrands: equal ones anywhere in a term, or a smaller one for a larger.

Nothing need be known of the integrals themselves, so this is tried before they are surveyed.
"""

from __future__ import annotations

from stabproof.kernel.logic import congruence, extensionality, generalize, unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.measure.integrable import follows, integrated
from stabproof.provers.measure.pointwise import Pointwise
from stabproof.provers.measure.reading import EXTREMA, INTEGRALS, exposed, mentions
from stabproof.provers.tactics import across, reflexive, replacing, right, transitive
from stabproof.terms.tree import Term, make


def by_integrands(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("le", "eq") or not all(map(mentions, goal.args)):
        return None
    if (found := context.stated(right(exposed(goal)))) is not None:
        return across(exposed(goal), found)
    start = reflexive(goal)
    while calls := [side for side in right(start).args if side.op == "call"]:
        start = transitive(start, replacing(right(start), *map(unfold, calls)))
    small, large = right(start).args
    pairs = _differing(small, large) if goal.op == "eq" or small.op == "integ" else None
    if not pairs:
        return None
    proofs = []
    for first, second in pairs:
        if (found := _compared(goal.op, first, second, context)) is None:
            return None
        proofs.append(found)
    return across(start, congruence(small, large, *proofs) if goal.op == "eq" else proofs[0])


def by_common_factor(goal: Term, context: Context) -> Theorem | None:
    """c*A <= c*B from A <= B, for a non-negative c that holds no integral. A or B may be infinite."""
    if goal.op != "le" or not mentions(goal, INTEGRALS | EXTREMA):
        return None
    small, large = goal.args
    if small.op not in ("mul", "div") or _shape(small) != _shape(large):
        return None
    places = [place for place, part in enumerate(small.args) if part != large.args[place]]
    if len(places) != 1 or (small.op == "div" and places != [0]):
        return None
    [place] = places
    others = [*small.args[:place], *small.args[place + 1 :]]
    signs = [] if any(map(mentions, others)) else [context.quick(part >= 0) for part in others]
    if not signs or not all(signs) or (found := context.prove(small.args[place] <= large.args[place])) is None:
        return None
    return follows(goal, found, *filter(None, signs), mode="real")


def _differing(first: Term, second: Term) -> list[tuple[Term, Term]] | None:
    """The integrands in which two terms differ, if they differ in nothing else."""
    if first == second:
        return []
    if not first.args or first.op == "lam" or _shape(first) != _shape(second):
        return None
    if first.op == "integ":
        return [(first.args[0], second.args[0])] if first.args[0].data == second.args[0].data else None
    parts = [_differing(a, b) for a, b in zip(first.args, second.args, strict=True)]
    return None if None in parts else [pair for part in parts for pair in part or ()]


def _shape(term: Term) -> tuple[object, ...]:
    return term.op, term.data, len(term.args)


def _compared(op: str, first: Term, second: Term, context: Context) -> Theorem | None:
    """The equation between the functions, or the inequality between their integrals."""
    x, body = context.opened(first, second)
    at, pointwise = Pointwise(context, x), make(op, body, second(x))
    small, large = right(exposed(pointwise)).args
    if not at.is_opaque(small, large):
        samples = at.samples(small, large)
        if not samples.allow(small, large) or (op == "eq" and not samples.allow(large, small)):
            return None
    found = at.prove(pointwise, Effort.STANDARD, 1)
    if found is None:
        return None
    return extensionality(generalize(found, x)) if op == "eq" else integrated(x, found)
