"""A relation between numbers that are made of matrices.

Its words are reduced, and it gets ever more facts: none, those that are linear in its atoms, and then products.
Each inner product, trace, eigenvalue and the like then becomes a real variable, and the other provers finish.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import discharge, instantiate, modus_ponens, unfold
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.vectors import about_norms
from stabproof.provers.context import Context
from stabproof.provers.matrices import forms
from stabproof.provers.matrices.knowledge import Knowledge
from stabproof.provers.matrices.sums import as_sum
from stabproof.provers.methods import Method
from stabproof.provers.steps import generalized
from stabproof.provers.tactics import across, obtain, parts_of, replacing, right, transitive
from stabproof.terms.build import ZERO, is_call
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import MAT, REAL, VEC, is_number
from stabproof.terms.substitution import operations, replace, subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary.matrices import FROBENIUS_NORM, OPERATOR_NORM, WEIGHTED_NORM

_SHARES = (0.1, 0.4, 0.7)  # of the time, for each lot of facts
_LONGEST = 1.5  # seconds
_MOST_EXTREMES = 4


def has_matrices(formulas: Sequence[Term]) -> bool:
    return any(part.sort == MAT for part in subterms(*formulas, under_binders=False))


def about_numbers(goal: Term, context: Context) -> Theorem | None:
    parts = subterms(goal, under_binders=False)
    extremes = [part for part in parts if part.op == "eigenvalue" or is_call(part, OPERATOR_NORM)]
    if goal.op != "eq" and len(goal.args) == 2:  # an upper bound on the smaller side, or a lower one on the larger
        extremes = [each for each in extremes if not _only_bounds(each, goal)]
    return _attaining(goal, extremes[:_MOST_EXTREMES], [], context)


def _only_bounds(extreme: Term, goal: Term) -> bool:
    """Whether it is a largest value that stands on the larger side alone, and so is needed only as a bound."""
    is_largest = extreme.op == "call" or (extreme.args[1].data == 1 and extreme.args[2].data != 1)
    return is_largest and goal.args[0] != ZERO and extreme not in subterms(goal.args[0])


def _attaining(goal: Term, extremes: Sequence[Term], found: list[Term], context: Context) -> Theorem | None:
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
    proof = _attaining(goal, extremes[1:], [*found, *values], context.assuming(body))
    return proof and obtain(existence, v, proof)


def _compared(goal: Term, attained: Sequence[Term], context: Context) -> Theorem | None:
    knowledge = Knowledge(goal, context)
    for term in subterms(goal, under_binders=False):
        if term.op == "det" and knowledge.is_definite(*term.args):
            knowledge.learn(knowledge.lemma("det_positive", A=term.args[0], n=term.args[1]))
    known: dict[Term, Theorem] = {}
    for share, lot in zip(_SHARES, _lots(goal, attained, knowledge), strict=True):
        change = _simplified(goal, knowledge)
        added = [part for fact in lot for part in parts_of(across(_simplified(fact.conclusion, knowledge), fact))]
        added = [fact for fact in added if normal_form(fact.conclusion).op != "true"]
        added += _squares([right(change), *(fact.conclusion for fact in added)], knowledge)
        new = {fact.conclusion: fact for fact in added if fact.conclusion not in known}
        known |= new
        if new or share == _SHARES[0]:
            inner = context.without(Method.LEMMAS).within(min(share * context.remaining, _LONGEST))
            if (proof := inner.limited(_LONGEST, lambda each: _finished(right(change), known, each))) is not None:  # noqa: B023
                return across(change, proof)
    return None


def _lots(goal: Term, attained: Sequence[Term], knowledge: Knowledge) -> Iterator[list[Theorem]]:
    def numeric() -> list[Theorem]:
        return [
            fact for fact in knowledge.facts if _is_numeric(fact.conclusion) and not _is_order(fact.conclusion, goal)
        ]

    yield [*numeric(), *filter(None, map(as_sum, forms.atoms_in([right(_without_norms(goal))])))]
    facts = [fact.conclusion for fact in numeric()]
    knowledge.learn_order()
    forms.learn_bounds(knowledge, [] if _is_order(goal, ZERO) else [goal])
    forms.learn_bounds(knowledge, [each for each in facts if not set(attained).intersection(subterms(each))])
    terms = [right(_without_norms(goal)), *attained]
    reduced = [right(_simplified(each, knowledge)) for each in terms]
    atoms = forms.atoms_in(reduced)
    vectors = forms.vectors_in(terms, atoms)
    norms = [part.args[0] for part in subterms(goal, *facts, under_binders=False) if is_call(part, OPERATOR_NORM)]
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
