"""A contradiction among quantified facts.

`false` holds no term that a fact could be matched with, so each is taken at a few values of its own: 0, 1, and a number
beyond every constant of the facts, with both signs.
"""

from __future__ import annotations

from itertools import islice, product

from stabproof.kernel.logic import instantiate
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context
from stabproof.provers.instances import clauses_of
from stabproof.terms.build import FALSE, ONE, ORIGIN, ZERO, absolute, basis, floor, total
from stabproof.terms.sorts import INT, REAL, VEC, Sort
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, var

_MOST_INSTANCES = 16  # of one fact


def by_instances(context: Context) -> Theorem | None:
    clauses = [clause for fact in context.facts for clause in clauses_of(fact)]
    if not any(clause.variables for clause in clauses):
        return None
    constants = [part for part in subterms(*context.formulas) if part.op in ("var", "num") and part.sort in (INT, REAL)]
    far = floor(total([2, *map(absolute, constants)]))

    def values(sort: Sort) -> list[Term]:
        if sort == VEC:
            return [ORIGIN, far * basis(1)]
        return [ZERO, ONE, far, -far] if sort in (INT, REAL) else [var("?", sort)]

    instances = []
    for clause in clauses:
        context.check_time()
        chosen = product(*(values(variable.sort) for variable in clause.variables))
        instances += [instantiate(clause.theorem, *each) for each in islice(chosen, _MOST_INSTANCES)]
    try:
        theorem = smt(FALSE, "linear", context.milliseconds(0.1), *instances)
    except Rejected:
        return None
    context.notes.methods[theorem] = "instances"
    return theorem
