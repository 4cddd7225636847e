"""Rewriting under finite sums, where the index is known to lie in its range."""

from __future__ import annotations

from collections.abc import Callable

from stabproof.kernel.logic import congruence
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.sums.ranges import with_body
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import Clause, clauses_of, instances_at
from stabproof.provers.matching import function_of
from stabproof.provers.methods import Method
from stabproof.provers.steps import attempt, is_finite_sum
from stabproof.provers.tactics import across, reflexive, restate, right, transitive
from stabproof.terms.build import eq
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL
from stabproof.terms.tree import Term, rebuild

Change = Callable[[Term, Context], Theorem | None]
_MOST_ROUNDS = 2


def by_defining_equations(goal: Term, context: Context) -> Theorem | None:
    """Put in, under the sums too, each function that a hypothesis `forall k: f(k) = …` gives by a formula."""
    rounds = context.uses(Method.DEFINING)
    if goal.op not in RELATIONS or goal.free.isdisjoint(_definitions(context)) or rounds == _MOST_ROUNDS:
        return None
    change = rewritten_within(goal, context, defined_value)
    proof = None if right(change) == goal else context.having_used(Method.DEFINING, rounds).prove(right(change))
    return None if proof is None else across(change, proof)


def defined_value(term: Term, context: Context) -> Theorem | None:
    """term = its value by such a hypothesis."""
    for clause in _definitions(context).get(function_of(term), ()) if term.op == "apply" else ():
        for theorem in instances_at(clause.theorem, clause.variables, clause.conclusion.args[0], term):
            if (equation := context.discharged(theorem, Effort.QUICK)) is not None:
                return restate(equation, eq(term, right(equation)))
    return None


def _definitions(context: Context) -> dict[Term, list[Clause]]:
    def gathered() -> dict[Term, list[Clause]]:
        found: dict[Term, list[Clause]] = {}
        for clause in (clause for fact in context.facts for clause in clauses_of(fact)):
            if clause.variables and _defines(clause.conclusion):
                found.setdefault(function_of(clause.conclusion.args[0]), []).append(clause)
        return found

    return context.kept("defining equations", gathered)


def _defines(formula: Term) -> bool:
    """A recurrence is no definition."""
    if formula.op != "eq" or formula.args[0].op != "apply" or formula.args[0].sort == BOOL:
        return False
    function = function_of(formula.args[0])
    return function.op == "var" and function not in formula.args[1].free and formula.args[1].op != "apply"


def rewritten_within(term: Term, context: Context, change: Change) -> Theorem:
    """term = the term after `change` wherever that gives an equation: from the top, and under finite sums too."""
    equation = attempt(change, term, context) or reflexive(term)
    current = right(equation)
    if is_finite_sum(current):
        return transitive(
            equation, with_body(current, context, lambda body, inner: rewritten_within(body, inner, change))
        )
    if not current.args or any(arg.op == "lam" for arg in current.args):
        return equation
    changes = [rewritten_within(arg, context, change) for arg in current.args]
    return transitive(equation, congruence(current, rebuild(current, [right(each) for each in changes]), *changes))
