"""A goal about coordinates, with its words written out and each inner product as a sum over them."""

from __future__ import annotations

from stabproof.kernel.algebra import normalize
from stabproof.kernel.logic import unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.sums.rewriting import rewritten_within
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law
from stabproof.provers.methods import Method
from stabproof.provers.tactics import across, by_algebra, left, replacing, right, symmetric, transitive
from stabproof.terms.build import is_call, rational
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import VEC
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary.matrices import VECTOR_OF
from stabproof.vocabulary.norms import HADAMARD, NORM_1, NORM_P

_WORDS = (NORM_1, NORM_P, HADAMARD, VECTOR_OF)


def by_coordinates(goal: Term, context: Context) -> Theorem | None:
    present = operations(goal)
    has_coordinates = {"basis", "sum"} <= present or any(word.name in present for word in _WORDS)
    if goal.op not in RELATIONS or not has_coordinates or context.uses(Method.COORDINATES):
        return None
    change = _written_out(goal, context)
    if right(change) == goal:
        return None
    facts = [
        across(_written_out(fact.conclusion, context), fact)
        for fact in context.facts
        if fact.conclusion.op in RELATIONS and any(part.sort == VEC for part in subterms(fact.conclusion))
    ]
    proof = context.knowing(*facts).having_used(Method.COORDINATES, goal).prove(right(change))
    return None if proof is None else across(change, proof)


def _written_out(formula: Term, context: Context) -> Theorem:
    words = rewritten_within(formula, context, _meaning)
    return transitive(words, rewritten_within(right(words), context, _in_coordinates))


def _meaning(term: Term, context: Context) -> Theorem | None:
    return unfold(term) if any(is_call(term, word) for word in (NORM_1, NORM_P)) else None


def _in_coordinates(term: Term, context: Context) -> Theorem | None:
    if term.op == "pow" and term.args[0].op == "norm" and rational(term.args[1]) == 2:
        square = law("parseval", context, u=term.args[0].args[0], v=term.args[0].args[0])
        return transitive(by_algebra(term, left(square)), square)
    if term.op == "norm":
        return law("norm_by_coordinates", context, v=term.args[0])
    if term.op != "inner":
        return None
    if all(arg.op != "basis" for arg in term.args):
        return law("parseval", context, u=term.args[0], v=term.args[1])
    vector, axis = sorted(term.args, key=lambda arg: arg.op == "basis")
    made = [
        part for part in subterms(vector, under_binders=False) if is_call(part, VECTOR_OF) or is_call(part, HADAMARD)
    ]
    known = [_coordinate(part, axis.args[0], context) for part in made]
    if not known:
        return None
    expanded = normalize(term)
    values = [transitive(symmetric(normalize(left(each))), each) for each in known]
    return transitive(expanded, replacing(right(expanded), *values))


def _coordinate(vector: Term, index: Term, context: Context) -> Theorem:
    if is_call(vector, HADAMARD):
        return law("hadamard_coordinate", context, u=vector.args[0], v=vector.args[1], j=index)
    return law("coordinate_of", context, f=vector.args[0], n=vector.args[1], j=index)
