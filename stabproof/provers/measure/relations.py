"""Deciding a formula about integrals, expectations, probabilities or divergences.

First `table` gathers what is known of each integral, which may be enough for algebra. A comparison that is linear in
the integrals that may be infinite goes to `comparison`. Otherwise these integrals are taken to be finite, where
Cauchy-Schwarz and library lemmas help too, and the other cases are settled by showing which can't be infinite alone.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile

from stabproof.kernel.logic import discharge
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra import arithmetic
from stabproof.provers.algebra.routine import by_routine
from stabproof.provers.context import Context
from stabproof.provers.measure.comparison import compare
from stabproof.provers.measure.finite_sums import sums_as_columns
from stabproof.provers.measure.integrable import follows
from stabproof.provers.measure.known_integrals import Table
from stabproof.provers.measure.lemmas import lemma_instances
from stabproof.provers.measure.reading import integrals_in, linear_atoms, mentions, nonlinear_integrals
from stabproof.provers.measure.schwarz import by_schwarz
from stabproof.provers.tactics import across
from stabproof.terms.build import all_of, eq, real
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, is_number
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, make
from stabproof.terms.vocabulary import DISTRIBUTION

_Method = Callable[[Term, Table], Theorem | None]
_MOST_CASES = 6


def by_integration(goal: Term, context: Context) -> Theorem | None:
    if not mentions(goal) or goal.op in ("forall", "exists"):
        return None
    if goal.op == "call" and goal.data[0].label != DISTRIBUTION.label:
        return None  # an author's property comes back here in parts, once it is unfolded
    indexed = any(each.sort == INT for fact in context.formulas for each in fact.free)
    if indexed and (found := arithmetic.by_contradiction(goal, context)):
        return found  # an empty range of indices
    table = Table(goal, context)
    table.survey()
    found = _decide(table)
    return None if found is None else across(table.equation, found)


def _decide(table: Table) -> Theorem | None:
    if found := table.algebra.quick(table.goal):
        return found
    wrapped = [part.args[0] for part in subterms(*table.context.formulas) if part.op == "real"]
    if table.goal.op == "has_integ":
        table.bound(wrapped)
        table.show_existence([make("integ", table.goal.args[0])])
        if found := table.algebra.quick(table.goal):
            return found
    table.bound({*nonlinear_integrals(table.goal), *wrapped})
    table.show_existence(table.open[:])
    sums_as_columns(table)
    if _has_squares(table.goal, table):
        table.bound(integrals_in(table.goal))
    for method in (_by_algebra, _by_lemmas, _by_comparison, _with_all_finite, _by_any_method):
        if found := method(table.goal, table):
            return found
    return None


def _by_algebra(goal: Term, table: Table) -> Theorem | None:
    return by_routine(goal, table.algebra)


def _by_any_method(goal: Term, table: Table) -> Theorem | None:
    return table.algebra.prove_within(0.7 * table.context.remaining, goal) if table.known else None


def _by_comparison(goal: Term, table: Table) -> Theorem | None:
    if goal.op == "le" and (goal.args[0].op == "max" or goal.args[1].op == "min") and (found := _compared(goal, table)):
        return found
    nonlinear = [atom for atom in nonlinear_integrals(goal) if atom in table.open]
    return _by_cases(goal, table, nonlinear, _by_schwarz_or_comparison)


def _with_all_finite(goal: Term, table: Table) -> Theorem | None:
    if set(table.open) <= set(nonlinear_integrals(goal)):
        return None
    return _by_cases(goal, table, table.open, _by_schwarz_or_comparison)


def _by_lemmas(goal: Term, table: Table) -> Theorem | None:
    for instances in lemma_instances(table):
        wider = Table(goal, table.whole.knowing(*instances))
        wider.survey()
        wider.bound([part.args[0] for part in subterms(*wider.context.formulas) if part.op == "real"])
        found = _by_algebra(wider.goal, wider)
        if found is None and len(wider.known) > len(table.known):
            found = _by_cases(wider.goal, wider, wider.open, _compared)
        if found:
            return across(wider.equation, found)
    return None


def _by_schwarz_or_comparison(goal: Term, table: Table) -> Theorem | None:
    if not any(atom in table.open for atom in integrals_in(goal)) and _has_squares(goal, table):
        for x in table.variables():
            if found := by_schwarz(goal, table, x):
                return found
    return _compared(goal, table)


def _has_squares(goal: Term, table: Table) -> bool:
    """Whether an integral is under a root, a power or a product, or a fact bounds one by a square."""
    about = [fact for fact in table.context.formulas if fact.op in ("le", "lt", "eq") and mentions(fact)]
    return any(
        part.op in ("pow", "sqrt") or (part.op in ("mul", "div") and sum(map(mentions, part.args)) > 1)
        for part in subterms(goal, *about, under_binders=False)
    )


def _compared(goal: Term, table: Table) -> Theorem | None:
    if goal.op not in RELATIONS or not is_number(goal.args[0].sort):
        return None
    small, large = goal.args
    parts = []
    if goal.op == "eq":
        parts = [small <= large, large <= small]
    elif small.op in ("abs", "max") and mentions(small):
        sides = [small.args[0], -small.args[0]] if small.op == "abs" else small.args
        parts = [make(goal.op, side, large) for side in sides]
    elif large.op == "min" and mentions(large):
        parts = [make(goal.op, small, side) for side in large.args]
    if parts:
        proofs = list(takewhile(bool, (table.algebra.quick(part) or _compared(part, table) for part in parts)))
        return follows(goal, *filter(None, proofs)) if len(proofs) == len(parts) else None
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
    found = _by_algebra(inner.goal, inner) or method(inner.goal, inner)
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
    return by_routine(goal, table.algebra.knowing(*facts), 0.2)


def _finite_with_others(atom: Term, others: list[Term], table: Table) -> list[Theorem]:
    """What follows for this integral from the finiteness of the others."""
    if not others:
        return []
    inner = Table(eq(atom, real(atom)), table.whole.assuming(*others))
    inner.survey()
    inner.bound([atom])
    facts = [fact for fact in inner.whole.facts if atom in fact.conclusion.args]
    return [_conditional(fact, others) for fact in facts if not fact.hypotheses.isdisjoint(others)]
