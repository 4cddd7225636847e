"""A search in which opaque terms are variables. Arithmetic is then much faster, and sample points can guide it."""

from __future__ import annotations

from collections.abc import Callable

from stabproof.kernel.logic import discharge, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.signs import sign_fact
from stabproof.provers.context import Context
from stabproof.provers.steps import Search, generalized, is_comparison
from stabproof.provers.tactics import applied, assume, normal, normalized, restate
from stabproof.terms.build import all_of
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import replace, subterms
from stabproof.terms.tree import Term


def with_variables(
    goal: Term, context: Context, search: Search, is_atom: Callable[[Term], bool], signed: bool = False
) -> Theorem | None:
    """Of the facts that hold such an atom, only comparisons are kept. If `signed`, so are the signs of the goal's."""

    def atoms_in(*formulas: Term) -> list[Term]:
        return [part for part in subterms(*map(normal, formulas), under_binders=False) if is_atom(part)]

    def holds_atom(formula: Term) -> bool:
        return any(is_atom(part) for part in subterms(formula))

    own = [atom for atom in atoms_in(goal) if atom.sort in (INT, REAL)] if signed else []
    about = [fact for fact in context.facts if is_comparison(fact.conclusion) and holds_atom(fact.conclusion)]
    about += filter(None, (sign_fact(atom, context) for atom in own))
    names: dict[Term, Term] = {}
    for atom in atoms_in(goal, *(fact.conclusion for fact in about)):
        names[atom] = context.fresh("#v", atom.sort, goal, *names.values())
    wanted = replace(normal(goal), names)
    if not names or not is_comparison(goal) or holds_atom(wanted):
        return search(goal, context)
    given = {replace(normal(fact.conclusion), names): fact for fact in about}
    others = (fact for fact in context.facts if not holds_atom(fact.conclusion))
    if (proof := search(wanted, context.only([*others, *map(assume, given)]))) is None:
        return None
    used = [premise for premise in given if premise in proof.hypotheses]
    general = instantiate(generalized(discharge(proof, all_of(*used)), *names.values()), *names)
    return restate(applied(general, *(normalized(given[premise]) for premise in used)), goal)
