"""Finding the integrals in a formula, also where a definition such as `KL` or `Pr` hides them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from stabproof.kernel.logic import unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.tactics import by_algebra, reflexive, replacing, right, transitive
from stabproof.terms.sorts import EXT
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, make, transform

INTEGRALS = frozenset(("integ", "has_integ"))
EXTREMA = frozenset(("sup", "inf"))


@lru_cache(maxsize=20_000)
def mentions(term: Term, operations: frozenset[str] = INTEGRALS) -> bool:
    """Whether one of the operations occurs in the term, or in a definition that it calls."""
    if term.op in operations or (term.op == "call" and mentions(term.data[0].meaning, operations)):
        return True
    return any(mentions(arg, operations) for arg in term.args)


@lru_cache(maxsize=2_000)
def exposed(term: Term, operations: frozenset[str] = INTEGRALS) -> Theorem:
    """term = the same with each definition unfolded that hides one of the operations."""
    equation = _without_conditions(term) if mentions(term, operations) else reflexive(term)
    while calls := [
        part for part in subterms(right(equation)) if part.op == "call" and mentions(part.data[0].meaning, operations)
    ]:
        equation = transitive(equation, replacing(right(equation), *map(unfold, calls)))
        equation = transitive(equation, _without_conditions(right(equation)))
    return equation


def _without_conditions(term: Term) -> Theorem:
    """A mixture carries the conditions on its weights, which keep it from being applied to a point."""

    def bare(part: Term, _: int) -> Term | None:
        return transform(part.args[0], bare) if part.op == "provided" else None

    plain = transform(term, bare)
    return reflexive(term) if plain == term else by_algebra(term, plain)


def integrals_in(*terms: Term) -> list[Term]:
    """The integrals that use no variable bound outside them, smallest first."""
    found = (make("integ", part.args[0]) for part in subterms(*terms) if part.op in INTEGRALS)
    return sorted(dict.fromkeys(found), key=size)


@lru_cache(maxsize=20_000)
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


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
