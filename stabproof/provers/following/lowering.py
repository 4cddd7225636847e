"""Real numbers in the place of expectations, suprema and divergences that are known to be finite."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of, instances_at
from stabproof.provers.measure.integrable import granted
from stabproof.provers.order.shapes import by_shape
from stabproof.provers.steps import required
from stabproof.provers.tactics import reflexive, replacing, restate
from stabproof.terms.build import conjuncts, eq, finite, real
from stabproof.terms.sorts import EXT
from stabproof.terms.substitution import operations, replace
from stabproof.terms.tree import Term

_ARITHMETIC = frozenset("add mul neg div pow min max abs exp log sqrt ite oo".split())
_BRIEF = 0.05


def lowered(term: Term) -> Term:
    return replace(term, changes) if (changes := {each: real(each) for each in _wide(term)}) else term


def lowering(term: Term, context: Context) -> Theorem:
    """term = lowered(term). Raises `Rejected` if some part is not seen to be finite."""
    equations = [as_real(each, context) for each in dict.fromkeys(_wide(term))]
    return replacing(term, *equations) if equations else reflexive(term)


def as_real(term: Term, context: Context) -> Theorem:
    """term = real(term)."""

    def equation() -> Theorem | None:
        if term.op == "integ" and (known := granted(term, context)) is not None:
            return restate(known, eq(term, real(term)))
        bounds = [_bound(each, context) for each in conjuncts(finite(term))]
        return by_shape(eq(term, real(term)), [*map(required, bounds)], [term]) if all(bounds) else None

    return required(context.kept(("as real", term), equation))


def _bound(goal: Term, context: Context) -> Theorem | None:
    known = context.stated(goal) or _as_an_instance(goal, context)
    return known or context.quick(goal) or context.prove_within(_BRIEF, goal, Effort.STANDARD)


def _as_an_instance(goal: Term, context: Context) -> Theorem | None:
    general = (fact for fact in context.facts if fact.conclusion.op == "forall" and "oo" in operations(fact.conclusion))
    for clause in (clause for fact in general for clause in clauses_of(fact)):
        for theorem in instances_at(clause.theorem, clause.variables, clause.conclusion, goal):
            if (found := context.discharged(theorem, Effort.QUICK)) is not None:
                return restate(found, goal)
    return None


def _wide(term: Term) -> Iterator[Term]:
    if term.sort == EXT and term.op not in _ARITHMETIC:
        yield term
    elif term.op != "lam" and not (term.op == "real" and term.args[0].op not in _ARITHMETIC):
        for arg in term.args:
            yield from _wide(arg)
