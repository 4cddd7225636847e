"""Rewriting under finite sums, where the index is known to lie in its range."""

from __future__ import annotations

from collections.abc import Callable

from stabproof.kernel.logic import congruence
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.sums.ranges import with_body
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of, instances_at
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
    clauses = [
        clause
        for fact in context.facts
        for clause in clauses_of(fact)
        if clause.variables and _defines(clause.conclusion) and function_of(clause.conclusion.args[0]) in goal.free
    ]
    if goal.op not in RELATIONS or not clauses or rounds == _MOST_ROUNDS:
        return None

    def value(term: Term, inner: Context) -> Theorem | None:
        for clause in clauses if term.op == "apply" else ():
            for theorem in instances_at(clause.theorem, clause.variables, clause.conclusion.args[0], term):
                if (equation := inner.discharged(theorem, Effort.QUICK)) is not None:
                    return restate(equation, eq(term, right(equation)))
        return None

    change = rewritten_within(goal, context, value)
    proof = None if right(change) == goal else context.having_used(Method.DEFINING, rounds).prove(right(change))
    return None if proof is None else across(change, proof)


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
