"""What a formula speaks of, in the rough way that choosing premises needs."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import lru_cache

from stabproof.provers.tactics import normal
from stabproof.terms.signature import BINDERS
from stabproof.terms.sorts import INT, OMEGA, REAL
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import OUTCOME

_ANY = "·"  # the name of every bound variable
_QUANTITIES = (BINDERS - {"forall", "has_integ"}) | {"norm", "inner", "trace", "call", "abs", "log", "exp", "sqrt"}


def names_of(term: Term) -> frozenset[Term]:
    return term.free - {OUTCOME}


def for_models(formulas: Iterable[Term]) -> list[Term]:
    """Without what a finite model meets anyway: that its expectations exist, and are finite."""
    return [each for each in formulas if each.free and operations(each).isdisjoint(("has_integ", "oo"))]


def said(formula: Term) -> Term:
    """What a formula says, without its quantifiers and conditions. It may hold their variables loose."""
    while formula.op in ("forall", "lam", "implies") or (
        formula.op == "call" and "almost_surely" in formula.data[0].name
    ):
        formula = formula.args[-1]
    return formula


def subject_of(formula: Term) -> Term | None:
    """The variable that an equation such as `f(x) = ...` gives."""
    core = said(formula)
    if core.op != "eq":
        return None
    head = core.args[0]
    while head.op in ("apply", "pow"):
        head = head.args[0]
    return head if head.op == "var" else None


@lru_cache(maxsize=5_000)
def atoms(term: Term) -> frozenset[Term]:
    """The values of functions, the norms and the accumulations in a term. All bound numbers count as one."""
    if term.op == "lam":
        return atoms(term(OUTCOME if term.data == OMEGA else var(_ANY, INT if term.data == REAL else term.data)))
    if term.op == "implies":
        return atoms(term.args[1])
    inside = frozenset[Term]().union(*map(atoms, term.args))
    is_value = term.op == "apply" and term.sort.kind != "function"
    return inside | {normal(term)} if is_value or term.op in _QUANTITIES else inside


def is_among(atom: Term, others: Collection[Term]) -> bool:
    """Whether it is one of them, or may be for some value of the bound variables of either."""
    if atom in others:
        return True
    outline, is_general = _outline(atom)
    return any(own == outline and (is_general or general) for own, general in map(_outline, others))


@lru_cache(maxsize=20_000)
def _outline(atom: Term) -> tuple[object, bool]:
    """Its operation with the functions in it, and whether it holds a bound variable."""
    head = atom
    while head.op == "apply":
        head = head.args[0]
    functions = frozenset(name for name in atom.free if name.sort.kind == "function" and name.data != _ANY)
    return head if atom.op == "apply" else (atom.op, functions), any(name.data == _ANY for name in atom.free)
