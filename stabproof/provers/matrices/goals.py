"""Goals about matrices. An equation is reduced to 0, and any other goal to one about numbers."""

from __future__ import annotations

from stabproof.kernel.logic import congruence, tautology, unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import relevant
from stabproof.provers.matrices.comparisons import about_numbers, has_matrices
from stabproof.provers.matrices.knowledge import Knowledge
from stabproof.provers.matrices.rewriting import coefficients, is_array, letters_of, within, zero_of
from stabproof.provers.matrices.sums import vanishing_termwise
from stabproof.provers.methods import Method
from stabproof.provers.tactics import (
    by_algebra,
    left,
    normal,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import FALSE, ZERO, conjuncts, eq, identity, is_call, total
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import is_number
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary import matrices

_PROPERTIES = (matrices.PSD, matrices.PD, matrices.LOEWNER, matrices.SHAPE, matrices.LENGTH)
_MOST_CLEARED = 2  # inverses that an equation is multiplied through by
_DEEPEST = 12


def by_shape(goal: Term, context: Context) -> Theorem | None:
    """The side conditions of every step: shapes, and symmetry."""
    if is_call(goal, matrices.SHAPE, matrices.LENGTH):
        return by_matrices(goal, context)
    if goal.op != "eq" or not is_array(goal.args[0]):
        return None
    a, b = goal.args
    return by_matrices(goal, context) if b == zero_of(b) or (b in a.args and a.op in ("matmul", "transpose")) else None


def by_matrices(goal: Term, context: Context) -> Theorem | None:
    if context.uses(Method.MATRICES) >= _DEEPEST or context.has_used(Method.MATRICES, goal):
        return None
    context = context.having_used(Method.MATRICES, goal)
    if is_call(goal, *_PROPERTIES):
        return _by_meaning(goal, context)
    if context.depth > 2 and not any(map(is_array, subterms(goal))):
        return None
    core = goal.args[0] if goal.op == "not" else goal
    if core.op not in RELATIONS or not has_matrices([goal, *(each.conclusion for each in relevant(goal, context))]):
        return None
    if goal.op == "eq" and is_array(goal.args[0]):
        return _equation(goal, context)
    return about_numbers(goal, context) if is_number(core.args[0].sort) and normal(goal) != FALSE else None


def _by_meaning(goal: Term, context: Context) -> Theorem | None:
    """Each part of what a property means comes back here, with all the time: no other prover knows of it."""
    meaning, proofs = unfold(goal), []
    for part in conjuncts(right(meaning)):
        is_ours = is_call(part, *_PROPERTIES) or has_matrices([part])
        proof = context.stated(part) or (by_matrices(part, context) if is_ours else context.prove(part))
        if proof is None:
            return None
        proofs.append(proof)
    return tautology(goal, meaning, *proofs)


def _equation(goal: Term, context: Context) -> Theorem | None:
    a, b = goal.args
    knowledge = Knowledge(goal, context)
    zero = _vanishing(a - b, knowledge, _MOST_CLEARED * (context.effort > Effort.QUICK))
    zero = zero or vanishing_termwise(a - b, context)
    if zero is None and context.effort > Effort.QUICK and context.depth <= 3:
        knowledge.system.complete()
        zero = _vanishing(a - b, knowledge, _MOST_CLEARED)
    if zero is None:
        return None
    middle = congruence((a - b) + b, right(zero) + b, zero)
    return transitive(by_algebra(a, left(middle)), middle, by_algebra(right(middle), b))


def _vanishing(array: Term, knowledge: Knowledge, clearings: int) -> Theorem | None:
    """That the vector or matrix is 0: once reduced, each coefficient is; or it is 0 with an inverse multiplied away."""
    reduced = knowledge.system.reduced(array)
    parts = coefficients(right(reduced))
    zero = _by_coefficients(parts, array, knowledge.context)
    if zero is not None:
        return transitive(reduced, by_algebra(right(reduced), left(zero)), zero)
    for inverse, side in _outer_inverses(parts) if clearings else ():
        cleared = inverse.args[0] @ right(reduced) if side == "left" else right(reduced) @ inverse.args[0]
        if (zero := _vanishing(cleared, knowledge, clearings - 1)) is not None:
            back = within(zero, lambda gap, x=inverse, side=side: x @ gap if side == "left" else gap @ x)  # type: ignore[misc]
            # Regrouped, the inverse meets its matrix, though the rules might take the product apart otherwise.
            if (same := _undone(inverse, side, right(reduced), knowledge)) is not None:
                return transitive(reduced, symmetric(same), by_algebra(left(same), left(back)), back)
    return None


def _undone(inverse: Term, side: str, array: Term, knowledge: Knowledge) -> Theorem | None:
    """A^-1 A X = X, or the same from the right."""
    unit = inverse @ inverse.args[0] if side == "left" else inverse.args[0] @ inverse
    law = knowledge.context.stated(eq(unit, identity(inverse.args[1])))
    if law is None:
        return None
    before, after = (each @ array if side == "left" else array @ each for each in law.conclusion.args)
    first = congruence(before, after, law)
    ours, theirs = knowledge.system.reduced(right(first)), knowledge.system.reduced(array)
    return transitive(first, ours, symmetric(theirs)) if right(ours) == right(theirs) else None


def _by_coefficients(parts: dict[Term, Term], array: Term, context: Context) -> Theorem | None:
    proofs = []
    for times in sorted(parts.values(), key=lambda each: len(each.free)):
        if not times.free or (proof := context.prove(eq(times, 0), Effort.STANDARD)) is None:
            return None
        proofs.append(proof)
    whole, empty = (
        total([zero_of(array), *(ZERO * x if gone else c * x for x, c in parts.items())]) for gone in (0, 1)
    )
    return transitive(congruence(whole, empty, *proofs), by_algebra(empty, zero_of(array)))


def _outer_inverses(parts: dict[Term, Term]) -> list[tuple[Term, str]]:
    """The inverses at which a word starts or ends, the longest first."""
    found = []
    for atom in parts:
        words = (
            [letters_of(arg) for arg in atom.args] if atom.op == "outer" else [letters_of(atom), letters_of(atom)[::-1]]
        )
        for word, side in zip(words, ("left", "right"), strict=True):
            letter = word[0].args[0] if word and word[0].op == "symmetrized" else word[0] if word else atom
            found += [(letter, side)] * (letter.op == "inverse")
    return sorted(dict.fromkeys(found), key=lambda pair: -len(coefficients(pair[0].args[0])))[:3]
