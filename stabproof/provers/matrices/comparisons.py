"""A relation between numbers that are made of matrices.

Its words are reduced, and it gets ever more facts: none, those that are linear in its atoms, and then products.
Each inner product, trace, eigenvalue and the like then becomes a real variable, and the other provers finish.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from stabproof.kernel.algebra import normal_form, normalize
from stabproof.kernel.logic import discharge, instantiate, modus_ponens, unfold
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.vectors import about_norms
from stabproof.provers.context import Context
from stabproof.provers.matrices import forms
from stabproof.provers.matrices.determinants import about_determinants
from stabproof.provers.matrices.knowledge import Knowledge
from stabproof.provers.matrices.sums import as_sum
from stabproof.provers.methods import Method
from stabproof.provers.steps import continued, generalized, outermost
from stabproof.provers.tactics import across, left, obtain, parts_of, replacing, right, transitive
from stabproof.terms.build import ONE, ZERO, is_call
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import MAT, REAL, VEC, is_number
from stabproof.terms.substitution import operations, replace, subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary.matrices import FROBENIUS_NORM, MATRIX_SQRT, OPERATOR_NORM, WEIGHTED_NORM

_SHARES = (0.1, 0.4, 0.7)  # of the time, for each lot of facts
_LONGEST = 1.5  # seconds
_MOST_EXTREMES = 4

Attained = dict[Term, list[Term]]  # for an extreme value, the terms that hold its unit vector


def has_matrices(formulas: Sequence[Term]) -> bool:
    return any(part.sort == MAT for part in subterms(*formulas, under_binders=False))


def about_numbers(goal: Term, context: Context) -> Theorem | None:
    if (proof := _as_sums(goal, context) or _by_trace(goal, context)) is not None:
        return proof
    context = context.knowing(*_between_inverses(goal, context))
    extremes = list(dict.fromkeys(_to_attain(goal, None if ZERO in goal.args else True)))
    return _attaining(goal, extremes[:_MOST_EXTREMES], {}, context)


def _between_inverses(goal: Term, context: Context) -> list[Theorem]:
    """Where each side has one inverse, the larger matrix is likely to stand on the smaller side."""
    inverses = [outermost(side, "inverse") for side in goal.args] if goal.op == "le" and context.depth <= 2 else []
    if list(map(len, inverses)) != [1, 1] or inverses[0] == inverses[1]:
        return []
    (large, n), (small, _) = (each[0].args for each in inverses)
    law = context.limited(0.3 * context.remaining, lambda inner: inner.lemma("inverse_antitone", A=small, B=large, n=n))
    return [] if law is None else [law]


def _by_trace(goal: Term, context: Context) -> Theorem | None:
    """A bound on a determinant by a power, or on its logarithm by a multiple of one, from a bound on the trace."""
    if goal.op != "le" or "det" in operations(goal.args[1]):
        return None
    determinants = [part for part in subterms(goal.args[0], under_binders=False) if part.op == "det"]
    bounds = [part for part in subterms(goal.args[1], under_binders=False) if part.op in ("log", "pow")]
    for (a, n), bound in product((each.args for each in determinants[:1]), bounds):
        if bound.op == "log" or bound.args[1] == n:
            law = context.lemma("log_det_tangent" if bound.op == "log" else "det_trace", A=a, n=n, c=bound.args[0])
            if law is not None and (proof := context.knowing(law).quick(goal)) is not None:
                return proof
    return None


def _as_sums(goal: Term, context: Context) -> Theorem | None:
    """With each form and trace of a sum of matrices as a sum of numbers."""
    change = _without_norms(goal)
    laws = list(filter(None, map(as_sum, forms.atoms_in([right(change)]))))
    if not any(part.op == "sum" and part.sort == MAT for law in laws for part in subterms(left(law))):
        return None
    parts = (part for part in subterms(right(change), under_binders=False) if part.op in ("inner", "trace"))
    change = continued(continued(change, *map(normalize, parts)), *laws)
    proof = context.prove_within(0.9 * context.remaining, right(change))
    return proof and across(change, proof)


def _to_attain(term: Term, larger: bool | None) -> Iterator[Term]:
    """The least values that the goal would have large, and the largest that it would have small.

    Any other is needed only as a bound. `larger` is a guess at which way this part should go, or None for both.
    """
    if term.op == "eigenvalue" or is_call(term, OPERATOR_NORM):
        is_least = term.op == "eigenvalue" and term.args[1] == term.args[2]
        is_largest = term.op == "call" or term.args[1] == ONE
        yield from [term] * (larger is None or not (is_largest if larger else is_least))
    elif term.op != "lam":
        for place, arg in enumerate(term.args):
            turns = term.op == "neg" or (term.op, place) in (("le", 0), ("lt", 0), ("div", 1))
            yield from _to_attain(arg, None if larger is None or term.op in ("eq", "abs") else larger != turns)


def _attaining(goal: Term, extremes: Sequence[Term], found: Attained, context: Context) -> Theorem | None:
    """Name a unit vector at which each of these eigenvalues and operator norms is attained."""
    if not extremes:
        return _compared(goal, found, context)
    term = extremes[0]
    if term.op == "eigenvalue":
        existence = context.lemma("eigenvalue_attained", A=term.args[0], i=term.args[1], n=term.args[2])
    else:
        existence = context.lemma("operator_norm_attained", A=term.args[0])
    if existence is None:
        return _attaining(goal, extremes[1:], found, context)
    v, body = context.opened(existence.conclusion.args[0], goal)
    values = [part for part in subterms(body) if part.op in ("inner", "norm") and v in part.free]
    proof = _attaining(goal, extremes[1:], {**found, term: values}, context.assuming(body))
    return proof and obtain(existence, v, proof)


def _compared(goal: Term, attained: Attained, context: Context) -> Theorem | None:
    knowledge = Knowledge(goal, context)
    knowledge.learn(about_determinants(goal, knowledge))
    known: dict[Term, Theorem] = {}
    for share, lot in zip(_SHARES, _lots(goal, attained, knowledge), strict=True):
        change = _simplified(goal, knowledge)
        added = [part for fact in lot for part in parts_of(across(_simplified(fact.conclusion, knowledge), fact))]
        added = [fact for fact in added if normal_form(fact.conclusion).op != "true"]
        added += _squares([right(change), *(fact.conclusion for fact in added)], knowledge)
        new = {fact.conclusion: fact for fact in added if fact.conclusion not in known}
        known |= new
        if new or share != _SHARES[1] or goal.op == "eq":
            inner = context.without(Method.LEMMAS).within(min(share * context.remaining, _LONGEST))
            if (proof := inner.limited(_LONGEST, lambda each: _finished(right(change), known, each))) is not None:  # noqa: B023
                return across(change, proof)
    return None


def _lots(goal: Term, attained: Attained, knowledge: Knowledge) -> Iterator[list[Theorem]]:
    def numeric() -> list[Theorem]:
        return [
            fact for fact in knowledge.facts if _is_numeric(fact.conclusion) and not _is_order(fact.conclusion, goal)
        ]

    yield [*numeric(), *filter(None, map(as_sum, forms.atoms_in([right(_without_norms(goal))])))]
    facts = [fact.conclusion for fact in numeric()]
    if any(is_call(part, MATRIX_SQRT) for part in subterms(goal)):
        knowledge.system.complete()
    knowledge.learn_order()
    terms = [right(_without_norms(goal)), *(term for each in attained.values() for term in each)]
    unattained = [
        part for part in subterms(goal, *facts, under_binders=False) if part not in attained or goal.op == "eq"
    ]
    forms.learn_bounds(knowledge, unattained)
    forms.learn_traces(knowledge, goal, terms)
    reduced = [right(_simplified(each, knowledge)) for each in terms]
    atoms = forms.atoms_in(reduced)
    vectors = forms.vectors_in(terms, atoms)
    norms = [part.args[0] for part in unattained if is_call(part, OPERATOR_NORM)]
    linear = [*forms.at_vectors(knowledge, vectors, norms), *forms.in_traces(knowledge, terms, atoms)]
    lengths = [
        part
        for part in subterms(*terms, *facts, *(each.conclusion for each in linear), under_binders=False)
        if part.op == "norm"
    ]
    if goal.op in ("lt", "not"):
        linear += forms.strictly(knowledge, vectors)
    if any(part.op == "norm" for part in subterms(*reduced, under_binders=False)):
        own = [part for part in subterms(*terms, under_binders=False) if part.op in ("norm", "inner")]
        linear += about_norms([*own, *lengths], own, knowledge.context)
    yield [*numeric(), *linear]
    wanted = forms.atoms_in([*reduced, *(right(_simplified(each, knowledge)) for each in facts)])
    yield list(forms.cauchy_schwarz(knowledge, vectors, set(wanted)))


def _finished(goal: Term, known: dict[Term, Theorem], context: Context) -> Theorem | None:
    if "sum" in operations(goal) or any(part.op == "sum" and part.sort == REAL for part in subterms(*known)):
        general = [fact for fact in context.facts if fact.conclusion.op == "forall"]
        if has_matrices([goal]) or any(part.op == "sum" and part.sort == REAL for part in subterms(goal)):
            return context.only([*known.values(), *general]).having_used(Method.MATRICES, goal).prove(goal)
    names: dict[Term, Term] = {}
    for atom in subterms(goal, *known, under_binders=False):
        if atom.sort == REAL and any(arg.sort in (VEC, MAT) for arg in atom.args):
            names[atom] = context.fresh(f"#{len(names)}", REAL)
    facts = {replace(formula, names): fact for formula, fact in known.items()}
    proof = context.only([]).without(Method.MATRICES).assuming(*facts).prove(replace(goal, names))
    if proof is None:
        return None
    used = [formula for formula in facts if formula in proof.hypotheses]
    for formula in reversed(used):
        proof = discharge(proof, formula)
    proof = instantiate(generalized(proof, *names.values()), *names)
    for formula in used:
        proof = modus_ponens(proof, facts[formula])
    return proof


def _is_numeric(formula: Term) -> bool:
    if formula.op in RELATIONS:
        return is_number(formula.args[0].sort)
    return formula.op in ("not", "and", "or", "implies") and all(map(_is_numeric, formula.args))


def _is_order(formula: Term, goal: Term) -> bool:
    """Whether it is the sign of an eigenvalue, as `psd` and `pd` state it, that the goal doesn't ask about."""
    is_sign = formula.op in ("le", "lt") and formula.args[0] == ZERO and formula.args[1].op == "eigenvalue"
    return is_sign and formula.args[1] not in subterms(goal)


def _without_norms(term: Term) -> Theorem:
    norms = (part for part in subterms(term, under_binders=False) if is_call(part, WEIGHTED_NORM, FROBENIUS_NORM))
    return replacing(term, *map(unfold, norms))


def _simplified(term: Term, knowledge: Knowledge) -> Theorem:
    first = _without_norms(term)
    return transitive(first, knowledge.system.rewritten(right(first)))


def _squares(formulas: Sequence[Term], knowledge: Knowledge) -> Iterator[Theorem]:
    """What makes a norm more than a variable."""
    for part in subterms(*formulas, under_binders=False):
        if part.op == "norm":
            yield from (sign(part >= 0), knowledge.system.reduced(part**2))
