"""Finding the integrals in a formula, also where a definition such as `KL` or `Pr` hides them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from stabproof.kernel.logic import congruence, unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.matching import size
from stabproof.provers.sealed import is_sealed
from stabproof.provers.tactics import by_algebra, left, reflexive, replacing, right, transitive, under
from stabproof.terms.build import MINUS_OO, OO
from stabproof.terms.sorts import BOOL, EXT
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Definition, Term, make, rebuild
from stabproof.terms.vocabulary import DIVERGENCES, NORMAL

INTEGRALS = frozenset(("integ", "has_integ"))
EXTREMA = frozenset(("sup", "inf"))
_HIDING = frozenset(("call", "provided"))


@lru_cache(maxsize=20_000)
def mentions(term: Term, operations: frozenset[str] = INTEGRALS) -> bool:
    """Whether one of the operations occurs in the term, or in a definition that it calls."""
    if term.op in operations or (
        term.op == "call" and not is_sealed(term) and mentions(term.data[0].meaning, operations)
    ):
        return True
    return any(mentions(arg, operations) for arg in term.args)


@lru_cache(maxsize=10_000)
def exposed(term: Term) -> Theorem:
    """term = the same with definitions written out, under binders too, and mixtures without their conditions.

    `Normal` stays, and so does a property that says nothing of integrals.
    """
    if not mentions(term, _HIDING):
        return reflexive(term)
    if term.op == "lam":
        return under(term, lambda _, body: exposed(body))
    if term.op == "provided":
        return transitive(by_algebra(term, term.args[0]), exposed(term.args[0]))
    changes = [exposed(arg) for arg in term.args]
    if term.op == "apply" and right(changes[0]).op == "lam":
        reduced = applied_to(changes[0], term.args[1])
        return transitive(reduced, exposed(right(reduced)))
    current = congruence(term, rebuild(term, [right(each) for each in changes]), *changes)
    call = right(current)
    if call.op != "call" or is_sealed(call) or call.data[0].label == NORMAL.label:
        return current
    if call.sort == BOOL and not mentions(call.data[0].meaning, INTEGRALS | EXTREMA):
        return current
    meaning = unfold(call)
    return transitive(current, meaning, exposed(right(meaning)))


def applied_to(equation: Theorem, argument: Term) -> Theorem:
    """f(a) = the body of g at a, from f = g."""
    return replacing(left(equation)(argument), equation)


def integrals_in(*terms: Term) -> list[Term]:
    """The integrals that use no variable bound outside them, smallest first."""
    found = (make("integ", part.args[0]) for part in subterms(*terms) if part.op in INTEGRALS)
    return sorted(dict.fromkeys(found), key=size)


def linear_atoms(term: Term) -> Iterator[Term]:
    """The extended terms of which this one is an affine combination with real coefficients."""
    wide = [arg for arg in term.args if arg.sort == EXT]
    if term.sort != EXT:
        return
    if term.op in ("add", "neg", "provided") or (term.op == "mul" and len(wide) == 1):
        for arg in wide:
            yield from linear_atoms(arg)
    elif term.op == "div" and len(wide) == 1:
        yield from linear_atoms(term.args[0])
    else:
        yield term


def divergence_of(term: Term) -> Definition | None:
    """The built-in divergence that the term calls. A term from another process carries a copy of its definition."""
    found = DIVERGENCES.get(term.data[0].name) if term.op == "call" else None
    return found if found is not None and found.label == term.data[0].label else None


def is_finiteness(formula: Term) -> bool:
    """Whether it only says that integrals exist, or which of them may be infinite."""
    if formula.op in ("not", "and", "or"):
        return all(map(is_finiteness, formula.args))
    if formula.op in ("eq", "lt"):
        return not {OO, MINUS_OO}.isdisjoint(formula.args) or (
            formula.args[1].args == formula.args[:1] and formula.args[1].op == "real"
        )
    return formula.op == "has_integ"


def nonlinear_integrals(goal: Term) -> list[Term]:
    """The integrals that must have real values before the goal is a comparison of affine combinations."""
    if goal.op not in ("le", "eq"):
        return integrals_in(goal)
    atoms = {atom for side in goal.args for atom in linear_atoms(side)}
    if any(atom.op == "oo" for atom in atoms):
        return integrals_in(goal)
    rest = [part for side in goal.args for part in _outside(side, atoms)]
    return integrals_in(*rest, *(atom.args[0] if atom.op == "integ" else atom for atom in atoms))


def _outside(term: Term, atoms: set[Term]) -> Iterator[Term]:
    if term.sort != EXT:
        yield term
    elif term not in atoms:
        for arg in term.args:
            yield from _outside(arg, atoms)
