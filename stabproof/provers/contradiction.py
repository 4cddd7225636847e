"""A contradiction among the facts, where `false` as a goal gives the provers nothing to work on.

It holds no term that a quantified fact could be matched with, so each is taken at a few values of its own: 0, 1, and a
number beyond every constant of the facts, with both signs. A transcendental fact is denied, and that made the goal.
"""

from __future__ import annotations

from itertools import islice, product

from stabproof.kernel.logic import instantiate
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context
from stabproof.provers.instances import clauses_of
from stabproof.provers.methods import Method
from stabproof.terms.build import FALSE, ONE, ORIGIN, ZERO, absolute, basis, floor, negation, total
from stabproof.terms.signature import ELEMENTARY, RELATIONS
from stabproof.terms.sorts import INT, REAL, VEC, Sort
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term, make, var

_MOST_INSTANCES = 16  # of one fact
_ALGEBRAIC = RELATIONS | frozenset("var num add mul neg div sqrt abs min max not".split())
_ELEMENTARY = _ALGEBRAIC | ELEMENTARY | {"pow", "pi", "e"}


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
    context.notes.methods[theorem] = Method.INSTANCES
    return theorem


def by_denial(context: Context) -> Theorem | None:
    plain = [fact for fact in context.facts if operations(fact.conclusion) <= _ELEMENTARY]
    for fact in reversed(plain):
        formula = fact.conclusion
        if formula.op in RELATIONS and (not formula.free or not operations(formula) <= _ALGEBRAIC):
            others = context.only(each for each in plain if each is not fact)
            turned = make("lt" if formula.op == "le" else "le", *formula.args[::-1])
            denial = negation(formula) if formula.op == "eq" else turned
            if not others.hopeless(denial) and (proof := others.prove_within(context.remaining * 0.7, denial)):
                theorem = smt(FALSE, "linear", context.milliseconds(0.1), fact, proof)
                context.notes.methods[theorem] = context.notes.methods.get(proof, Method.CONTRADICTION)
                return theorem
    return None
