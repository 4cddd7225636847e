"""What the derivations of the built-in lemmas share. The provers' tactics rest on those, so none is used here."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from stabproof.kernel.algebra import normalize
from stabproof.kernel.axioms import Axiom, axiom
from stabproof.kernel.logic import assume, congruence, discharge, generalize, instantiate, instantiate_spaces, tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.terms.build import all_of, eq, implies
from stabproof.terms.sorts import space
from stabproof.terms.tree import Operand, Term, as_term

_PATIENCE = 60_000  # milliseconds


class Derived(NamedTuple):
    """`proof` gives the statement's conclusion, and may assume its premises."""

    statement: Axiom
    proof: Callable[[Axiom], Theorem]


def closed(lemma: Derived) -> Theorem:
    statement = lemma.statement
    premise = all_of(*statement.premises)
    theorem = tautology(implies(premise, statement.conclusion), discharge(lemma.proof(statement), premise))
    for variable in sorted(theorem.conclusion.free, key=lambda each: each.data, reverse=True):
        theorem = generalize(theorem, variable)
    return theorem


def at(law: str | Theorem, /, **values: Operand) -> Theorem:
    """An axiom, or a closed lemma, at these values of all its variables."""
    return instantiate(axiom(law) if isinstance(law, str) else law, *(as_term(values[name]) for name in sorted(values)))


def given(statement: Axiom) -> Theorem:
    return assume(all_of(*statement.premises))


def restated(goal: Term, *theorems: Theorem) -> Theorem:
    """What follows by the connectives, once the goal and the theorems are in normal form."""
    return tautology(goal, normalize(goal), *theorems, *(normalize(each.conclusion) for each in theorems))


def by_arithmetic(goal: Term, *theorems: Theorem, mode: str = "linear") -> Theorem:
    return smt(goal, mode, _PATIENCE, *theorems)


def if_equal(function: Callable[[Term], Term], first: Term, second: Term) -> Theorem:
    """a = b implies f(a) = f(b)."""
    return discharge(congruence(function(first), function(second), assume(eq(first, second))), eq(first, second))


def meaning_of_exists(predicate: Term) -> Theorem:
    return instantiate(instantiate_spaces(axiom("logic.exists"), ((space("S"), predicate.data),)), predicate)
