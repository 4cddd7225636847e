"""Deciding a formula about integrals, expectations, probabilities or divergences.

First `table` gathers what is known of each integral, which may be enough for algebra. A comparison that is linear in
the integrals that may be infinite goes to `comparison`. Otherwise these integrals are taken to be finite, where
Cauchy-Schwarz and library lemmas help too, and the other cases are settled by showing which can't be infinite alone.
"""

from __future__ import annotations

from collections.abc import Callable

from stabproof.kernel.logic import discharge
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.measure.comparison import compare
from stabproof.provers.measure.finite_sums import sums_as_columns
from stabproof.provers.measure.integrable import follows
from stabproof.provers.measure.lemmas import lemma_instances
from stabproof.provers.measure.reading import integrals_in, linear_atoms, mentions, nonlinear_integrals
from stabproof.provers.measure.schwarz import by_schwarz
from stabproof.provers.measure.table import Table
from stabproof.provers.tactics import across
from stabproof.terms.build import all_of, eq, real
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term

_Method = Callable[[Term, Table], Theorem | None]
_MOST_CASES = 6


def by_integration(goal: Term, context: Context) -> Theorem | None:
    if not mentions(goal) or goal.op in ("forall", "exists"):
        return None
    table = Table(goal, context)
    table.survey()
    found = _decide(table)
    return None if found is None else across(table.equation, found)


def _decide(table: Table) -> Theorem | None:
    if found := table.algebra.quick(table.goal):
        return found
    wrapped = [part.args[0] for part in subterms(*table.context.formulas) if part.op == "real"]
    unsure = [atom for atom in table.open if not table.exists(atom)]
    table.bound({*nonlinear_integrals(table.goal), *wrapped, *unsure})
    sums_as_columns(table)
    goal = table.goal
    if found := _by_algebra(goal, table):
        return found
    nonlinear = [atom for atom in nonlinear_integrals(goal) if atom in table.open]
    if nonlinear or not _is_linear(goal):
        if found := _by_lemmas(goal, table):
            return found
    if not nonlinear and (found := _compared(goal, table)):
        return found
    if nonlinear and set(nonlinear) != set(table.open) and (found := _by_cases(goal, table, nonlinear, _compared)):
        return found
    return _by_cases(goal, table, table.open, _with_all_finite) or (
        _by_lemmas(goal, table) if not nonlinear and _is_linear(goal) else None
    )


def _is_linear(goal: Term) -> bool:
    return not any(part.op in ("pow", "sqrt", "exp", "log") and mentions(part) for part in subterms(goal))


def _by_algebra(goal: Term, table: Table) -> Theorem | None:
    context = table.algebra
    if not mentions(goal):
        return context.limited(0.5 * context.remaining, lambda limited: limited.prove(goal))
    return context.limited(0.1 * context.remaining, lambda limited: limited.prove(goal, Effort.STANDARD))


def _by_lemmas(goal: Term, table: Table) -> Theorem | None:
    for instances in lemma_instances(table):
        wider = Table(goal, table.whole.knowing(*instances).changed(library={}))
        wider.survey()
        wider.bound(integrals_in(*(each.conclusion for each in instances)))
        found = _by_algebra(wider.goal, wider)
        if found is None and _is_linear(goal) != (goal.op == "le"):
            found = _by_cases(wider.goal, wider, wider.open, _compared)
        if found:
            return across(wider.equation, found)
    return None


def _with_all_finite(goal: Term, table: Table) -> Theorem | None:
    if found := _by_algebra(goal, table):
        return found
    for x in table.variables():
        if found := by_schwarz(goal, table, x):
            return found
    return _compared(goal, table)


def _compared(goal: Term, table: Table) -> Theorem | None:
    if goal.op not in ("le", "lt", "eq") or not all(
        side.sort.kind in ("integer", "real", "extended") for side in goal.args
    ):
        return None
    small, large = goal.args
    parts = []
    if goal.op == "eq":
        parts = [small <= large, large <= small]
    elif small.op == "abs" and mentions(small):
        parts = [type(goal).__le__(small.args[0], large), -small.args[0] <= large] if goal.op == "le" else []
    if parts:
        first = _compared(parts[0], table)
        second = first and _compared(parts[1], table)
        return follows(goal, first, second) if first and second else None
    wide = [atom for side in goal.args for atom in linear_atoms(side)]
    if any(atom.op != "integ" for atom in wide) or (wide and goal.op == "lt"):
        return None
    for x in [table.variable(wide[0].args[0].data)] if wide else table.variables():
        if found := compare(goal, table, x):
            return found
    return None


def _by_cases(goal: Term, table: Table, atoms: list[Term], method: _Method) -> Theorem | None:
    """The method where the atoms are finite, and algebra where one is not."""
    if not atoms:
        return method(goal, table)
    if len(atoms) > _MOST_CASES:
        return None
    finite = [eq(atom, real(atom)) for atom in atoms]
    inner = Table(goal, table.whole.assuming(*finite))
    inner.survey()
    inner.bound(nonlinear_integrals(inner.goal))
    found = method(inner.goal, inner)
    if found is None:
        return None
    facts = [_conditional(across(inner.equation, found), finite)]
    if found := _by_algebra_on_cases(goal, table, facts):
        return found
    for atom in atoms:
        facts += _finite_with_others(atom, [each for each in finite if each.args[0] != atom], table)
    return _by_algebra_on_cases(goal, table, facts)


def _conditional(theorem: Theorem, assumptions: list[Term]) -> Theorem:
    used = [each for each in assumptions if each in theorem.hypotheses]
    return discharge(theorem, all_of(*used)) if used else theorem


def _by_algebra_on_cases(goal: Term, table: Table, facts: list[Theorem]) -> Theorem | None:
    context = table.algebra.knowing(*facts)
    return context.limited(0.3 * context.remaining, lambda limited: limited.prove(goal, Effort.STANDARD))


def _finite_with_others(atom: Term, others: list[Term], table: Table) -> list[Theorem]:
    """What follows for this integral from the finiteness of the others."""
    if not others:
        return []
    inner = Table(eq(atom, real(atom)), table.whole.assuming(*others))
    inner.survey()
    inner.bound([atom])
    facts = [fact for fact in inner.whole.facts if atom in fact.conclusion.args]
    return [_conditional(fact, others) for fact in facts if not fact.hypotheses.isdisjoint(others)]
