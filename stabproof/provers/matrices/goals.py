"""Goals about matrices. An equation is reduced to 0, and any other goal to one about numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import congruence, unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import relevant
from stabproof.provers.matrices import forms
from stabproof.provers.matrices.knowledge import Knowledge
from stabproof.provers.matrices.rewriting import coefficients, is_array, letters_of, within, zero_of
from stabproof.provers.methods import Method
from stabproof.provers.tactics import (
    across,
    by_algebra,
    left,
    obtain,
    replacing,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import ZERO, eq, identity, is_call, total
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import MAT, is_number
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary import matrices
from stabproof.vocabulary.matrices import OPERATOR_NORM, pd

_PROPERTIES = (matrices.PSD, matrices.PD, matrices.LOEWNER, matrices.SHAPE, matrices.LENGTH)
_NORMS = (matrices.WEIGHTED_NORM, matrices.FROBENIUS_NORM)
_MOST_CLEARED = 2  # inverses that an equation is multiplied through by
_DEEPEST = 6


def by_matrices(goal: Term, context: Context) -> Theorem | None:
    if context.uses(Method.MATRICES) >= _DEEPEST or context.has_used(Method.MATRICES, goal):
        return None
    context = context.having_used(Method.MATRICES, goal)
    if is_call(goal, *_PROPERTIES):
        meaning = unfold(goal)
        proof = context.prove(right(meaning))
        return proof and across(meaning, proof)
    core = goal.args[0] if goal.op == "not" else goal
    if core.op not in RELATIONS or not _has_matrices([goal, *(each.conclusion for each in relevant(goal, context))]):
        return None
    if goal.op == "eq" and is_array(goal.args[0]):
        return _equation(goal, context)
    return _with_extremes(goal, _extremes(goal), [], context) if is_number(core.args[0].sort) else None


def _has_matrices(formulas: Sequence[Term]) -> bool:
    return any(part.sort == MAT for part in subterms(*formulas, under_binders=False))


def _equation(goal: Term, context: Context) -> Theorem | None:
    a, b = goal.args
    knowledge = Knowledge(goal, context)
    zero = _vanishing(a - b, knowledge, _MOST_CLEARED)
    if zero is None and context.depth <= 3:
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
    law = next((fact for fact in knowledge.facts if fact.conclusion == eq(unit, identity(inverse.args[1]))), None)
    if law is None:
        return None
    first = congruence(*(each @ array if side == "left" else array @ each for each in law.conclusion.args), law)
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


def _extremes(goal: Term) -> list[Term]:
    parts = subterms(goal, under_binders=False)
    return [part for part in parts if part.op == "eigenvalue" or is_call(part, OPERATOR_NORM)][:4]


def _with_extremes(goal: Term, extremes: Sequence[Term], found: list[Term], context: Context) -> Theorem | None:
    """Name a unit vector at which each eigenvalue and operator norm of the goal is attained."""
    if not extremes:
        return _about_numbers(goal, found, context)
    term = extremes[0]
    if term.op == "eigenvalue":
        existence = context.lemma("eigenvalue_attained", A=term.args[0], i=term.args[1], n=term.args[2])
    else:
        existence = context.lemma("operator_norm_attained", A=term.args[0])
    if existence is None:
        return _with_extremes(goal, extremes[1:], found, context)
    v, body = context.opened(existence.conclusion.args[0], goal)
    proof = _with_extremes(
        goal, extremes[1:], [*found, *(x for x in subterms(body) if x.op in ("inner", "norm"))], context.assuming(body)
    )
    return proof and obtain(existence, v, proof)


def _about_numbers(goal: Term, attained: Sequence[Term], context: Context) -> Theorem | None:
    knowledge = Knowledge(goal, context)
    for term in subterms(goal, under_binders=False):
        if term.op == "det" and (definite := context.prove(pd(*term.args), Effort.STANDARD)) is not None:
            knowledge.context = knowledge.context.knowing(definite)
            knowledge.learn(knowledge.lemma("det_positive", A=term.args[0], n=term.args[1]))
    numeric = [
        fact for fact in knowledge.facts if _is_numeric(fact.conclusion) and not _restates_order(fact.conclusion, goal)
    ]
    forms.learn_bounds(knowledge, [goal, *(fact.conclusion for fact in numeric)])
    change = _simplified(goal, knowledge)
    terms = [right(_without_norms(goal)), right(change), *attained]
    known = [across(_simplified(fact.conclusion, knowledge), fact) for fact in numeric]
    others = [fact for fact in context.facts if fact.conclusion.op == "forall"]
    plain = context.without(Method.LEMMAS)
    if "sum" not in operations(goal, *(fact.conclusion for fact in numeric)):
        plain, others = (
            plain.without(Method.MATRICES),
            [each for each in others if not _has_matrices([each.conclusion])],
        )
    for more, share in _rounds(knowledge, terms, [fact.conclusion for fact in known]):
        added = [across(_simplified(fact.conclusion, knowledge), fact) for fact in more]
        added = [fact for fact in added if normal_form(fact.conclusion).op != "true"]
        if added or share == _SHARES[0]:
            known += [*added, *_squares([right(change), *(fact.conclusion for fact in (*known, *added))], knowledge)]
            inner = plain.only([*known, *others]).having_used(Method.MATRICES, right(change))
            if (proof := inner.prove_within(min(share * context.remaining, _LONGEST), right(change))) is not None:
                return across(change, proof)
    return None


_SHARES = (0.1, 0.4, 0.7)
_LONGEST = 1.5


def _rounds(
    knowledge: Knowledge, terms: Sequence[Term], facts: Sequence[Term]
) -> Iterator[tuple[list[Theorem], float]]:
    """Ever more facts, each lot with its share of the time: none, those that are linear, and products."""
    atoms = forms.atoms_in(terms)
    yield list(forms.through_sums(forms.atoms_in(terms[:1]))), _SHARES[0]
    vectors = forms.vectors_in(terms, atoms)
    norms = [part.args[0] for part in subterms(terms[0], *facts, under_binders=False) if is_call(part, OPERATOR_NORM)]
    linear = [*forms.at_vectors(knowledge, vectors, norms), *forms.in_traces(knowledge, terms, atoms)]
    yield linear, _SHARES[1]
    yield list(forms.cauchy_schwarz(knowledge, vectors, set(forms.atoms_in([*terms[1:], *facts])))), _SHARES[2]


def _is_numeric(formula: Term) -> bool:
    if formula.op in RELATIONS:
        return is_number(formula.args[0].sort)
    return formula.op in ("not", "and", "or", "implies") and all(map(_is_numeric, formula.args))


def _restates_order(formula: Term, goal: Term) -> bool:
    """Whether it is the sign of an eigenvalue, as `psd` and `pd` state it, that the goal doesn't ask about."""
    return (
        formula.op in RELATIONS
        and formula.args[0] == ZERO
        and formula.args[1].op == "eigenvalue"
        and formula.args[1] not in subterms(goal)
    )


def _without_norms(formula: Term) -> Theorem:
    return replacing(
        formula, *(unfold(part) for part in subterms(formula, under_binders=False) if is_call(part, *_NORMS))
    )


def _simplified(formula: Term, knowledge: Knowledge) -> Theorem:
    first = _without_norms(formula)
    return transitive(first, knowledge.system.rewritten(right(first)))


def _squares(formulas: Sequence[Term], knowledge: Knowledge) -> Iterator[Theorem]:
    """The square of a norm is made of words that may be reducible, though those of its vector are not."""
    for part in subterms(*formulas, under_binders=False):
        if part.op == "norm" and right(square := knowledge.system.reduced(part**2)) != normal_form(part**2):
            yield square
