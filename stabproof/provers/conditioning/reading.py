"""Finding the means in a formula, and treating them as the atoms of arithmetic."""

from __future__ import annotations

from functools import lru_cache

from stabproof.kernel.algebra import normalize
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.abstraction import with_variables
from stabproof.provers.algebra.routine import by_routine
from stabproof.provers.context import Context
from stabproof.provers.instances import relevant
from stabproof.provers.measure.integrable import granted
from stabproof.provers.order.shapes import by_shape
from stabproof.provers.steps import (
    Search,
    is_comparison,
    is_finite_sum,
)
from stabproof.provers.tactics import (
    across,
    normal,
    replacing,
    right,
    transitive,
)
from stabproof.terms.build import ONE, ZERO, eq, is_call, ite
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, EXT, MAT, OMEGA, VEC
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary.probability import CONDITIONAL_MEANS, MEANS


def parts_of_mean(term: Term) -> tuple[Term, Term | None] | None:
    """The function that is averaged, and what is given."""
    if (term.op == "integ" and term.args[0].data == OMEGA) or is_call(term, MEANS[VEC]):
        return term.args[0], None
    if term.op == "apply" and (term.args[0].op == "conditional" or is_call(term.args[0], CONDITIONAL_MEANS[VEC])):
        return term.args[0].args[0], term.args[0].args[1]
    return None


@lru_cache(maxsize=20_000)
def has_mean(term: Term) -> bool:
    return (
        term.op == "conditional" or hides_mean(term) or parts_of_mean(term) is not None or any(map(has_mean, term.args))
    )


def conditionals_in(term: Term) -> list[Term]:
    return [part for part in subterms(term) if part.op == "apply" and parts_of_mean(part)]


def hides_mean(term: Term) -> bool:
    return term.op == "call" and term.sort != BOOL and has_mean(term.data[0].meaning)


def means_in(formula: Term) -> list[Term]:
    """Those under no binder, and the words that hide one."""
    return [part for part in subterms(formula, under_binders=False) if parts_of_mean(part) or hides_mean(part)]


def as_atoms(goal: Term, context: Context) -> Theorem | None:
    """The goal by arithmetic on the means as they are written, where those are known to be finite."""

    def finite(formula: Term) -> Theorem:
        atoms = (part for part in means_in(formula) if part.op == "integ")
        return replacing(formula, *(found for atom in atoms if (found := granted(atom, context))))

    change = finite(goal)
    if not is_comparison(right(change)):
        return None
    facts = (
        across(finite(fact.conclusion), fact) for fact in relevant(goal, context) if fact.conclusion.op in RELATIONS
    )
    proof = among_means(right(change), context.knowing(*facts), by_routine)
    return None if proof is None else across(change, proof)


def among_means(goal: Term, context: Context, search: Search) -> Theorem | None:
    """The goal, by a search in which each finite mean is a variable."""
    usable = (fact for fact in context.facts if is_comparison(fact.conclusion) or not has_mean(fact.conclusion))
    return with_variables(goal, context.only(usable), search, _is_atom)


def _is_atom(term: Term) -> bool:
    if is_finite_sum(term):
        return has_mean(term)
    return term.sort != EXT and parts_of_mean(term.args[0] if term.op == "real" else term) is not None


def with_indicators(equation: Theorem) -> Theorem:
    """A choice is written with indicators, and a power of an indicator is the indicator."""
    for is_changed in (_is_choice, _is_power):
        current = normal(right(equation))
        if changes := [_by_indicators(part) for part in subterms(current, under_binders=False) if is_changed(part)]:
            equation = transitive(equation, normalize(right(equation)), replacing(current, *changes))
    return equation


def _is_indicator(term: Term) -> bool:
    return term.op == "ite" and term.args[1:] == (ONE, ZERO)


def _is_choice(term: Term) -> bool:
    return term.op == "ite" and not _is_indicator(term) and term.sort not in (VEC, MAT, EXT, BOOL)


def _is_power(term: Term) -> bool:
    return term.op == "pow" and _is_indicator(term.args[0]) and term.args[1].op == "num" and term.args[1].data > 0


def _by_indicators(term: Term) -> Theorem:
    if term.op == "pow":
        return by_shape(eq(term, term.args[0]), [], term.args[0].args[:1], "real")
    test, then, otherwise = term.args
    return by_shape(eq(term, otherwise + ite(test, 1, 0) * (then - otherwise)), [], term.args, "real")
