"""What a formula speaks of, in the rough way that choosing premises needs."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from stabproof.kernel.algebra import polynomial
from stabproof.provers.context import Context
from stabproof.provers.matching import function_of
from stabproof.provers.numerics.finite import probe
from stabproof.provers.tactics import normal
from stabproof.terms.build import ONE, all_of, conjuncts, forall
from stabproof.terms.signature import BINDERS
from stabproof.terms.sorts import INT, OMEGA, REAL, VEC, within
from stabproof.terms.substitution import opened, operations
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import OUTCOME

_ANY = "·"  # the name of every bound variable
_MOST_MEMBERS = 3
_MOST_IN_MODELS = 0.3  # seconds, which the provers' clock does not count
_COSTLY = frozenset(("integ", "sum", "sup", "inf", "integral", "prod"))
_QUANTITIES = (BINDERS - {"forall", "has_integ"}) | {"norm", "inner", "trace", "call", "abs", "log", "exp", "sqrt"}


def names_of(term: Term) -> frozenset[Term]:
    return term.free - {OUTCOME}


def has_entropy(term: Term) -> bool:
    return any(name.startswith(("entropy({", "mutual_information(")) for name in operations(term))


def for_models(formulas: Iterable[Term], goal: Term) -> list[Term]:
    """Without what a finite model meets anyway: that its expectations exist, and are finite."""
    kept = [each for each in formulas if each.free and operations(each).isdisjoint(("has_integ", "oo"))]
    members = [each for each in kept if each.op == "apply" and each.args[1].sort == VEC][:_MOST_MEMBERS]
    general = [each for each in kept if each.op == "forall"]
    # A convex function is drawn whole, and would not lie above the planes that its subgradients give.
    supported = {name for each in general if _is_a_plane(said(each)) for name in said(each).args[1].free}
    kept = [each for each in kept if not (_is_convexity(said(each)) and said(each).free <= supported)]
    values = [part for part in _values_in(goal, *(each for each in kept if each.op == "eq")) if not part.args[1].loose]
    return [
        *kept,
        *(instance for each in general for instance in _at_members(each, members)),
        *(instance for each in general if (instance := _at_arguments(each, values)) != each),
    ]


def _is_a_plane(relation: Term) -> bool:
    return relation.op == "le" and relation.args[1].op == "apply" and "inner" in operations(relation.args[0])


def _is_convexity(formula: Term) -> bool:
    return formula.op == "call" and formula.data[0].name == "convex"


def _values_in(*terms: Term) -> Iterator[Term]:
    """The values of functions of a number or a vector, under binders too."""
    for term in terms:
        yield from [term] * (term.op == "apply" and term.sort == REAL and term.args[1].sort != OMEGA)
        yield from _values_in(*term.args)


def _at_arguments(formula: Term, values: Sequence[Term]) -> Term:
    """What is said of a function at all points, at those where the goal takes it. A model only samples others."""
    if formula.op != "forall":
        return formula
    point, body = opened(formula.args[0], values)
    if point.sort == INT:
        inside = _at_arguments(body, values)
        return formula if inside == body else forall(point, inside)
    functions = {function_of(part) for part in _values_in(body) if part.args[1] == point}
    places = (
        each.args[1] for each in values if function_of(each) in functions and within(each.args[1].sort, point.sort)
    )
    chosen = list(dict.fromkeys(places))[:_MOST_MEMBERS] if point.sort in (REAL, VEC) else []
    return all_of(*(_at_arguments(formula.args[0](each), values) for each in chosen)) if chosen else formula


def _at_members(formula: Term, memberships: Sequence[Term]) -> Iterator[Term]:
    """What is said of all the vectors of a set, at its known members. A model only samples others."""
    if formula.op == "forall" and formula.args[0].data == VEC:
        for each in (each for each in memberships if each.args[0].free <= formula.free):
            yield from _at_members(formula.args[0](each.args[1]), memberships)
    elif formula.op == "implies" and all(part in memberships for part in conjuncts(formula.args[0])):
        yield formula.args[1]


def outlook(goal: Term, context: Context) -> str:
    """Whether the goal holds or fails in the finite models of the facts that bear on it."""

    def probed() -> str:
        spent: list[float] = context.shared("time in models", list)
        if sum(spent) > _MOST_IN_MODELS + context.remaining / 4:
            return "unknown"
        near, started = about([goal, *(fact.conclusion for fact in context.focus)], context), time.process_time()
        with context.clock.paused():
            found = probe(for_models((each for each in near.formulas if said(each).op != "not"), goal), goal)
        spent.append(time.process_time() - started)
        return found

    return context.kept(("outlook", goal, context.focus), probed)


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


def arguments_of(term: Term) -> list[Term]:
    return [*arguments_of(term.args[0]), term.args[1]] if term.op == "apply" else []


def extrema_in(gap: Term) -> list[Term]:
    """The suprema and infima among its terms and their factors."""
    outer = (atom.term for monomial in polynomial(gap) for atom, _ in monomial)
    return list(
        dict.fromkeys(each.args[0] for each in outer if each.op == "real" and each.args[0].op in ("sup", "inf"))
    )


def applications(name: Term, term: Term) -> Iterator[Term]:
    """Where the variable stands in the term, each time with all its arguments."""
    if name in term.free:
        if function_of(term) == name:
            yield term
        else:
            yield from (each for arg in term.args for each in applications(name, arg))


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


def about(chosen: Sequence[Term], context: Context) -> Context:
    """Without the facts on terms that none of these formulas holds."""
    at_hand = frozenset[Term]().union(*map(atoms, chosen))
    names = frozenset[Term]().union(*map(names_of, chosen))
    averages = not operations(*chosen).isdisjoint(("integ", "Pr"))
    is_tail = "Pr" in operations(chosen[0]) or has_entropy(chosen[0])  # these rest on means that they do not show

    def bears(formula: Term) -> bool:
        if not formula.free:
            return averages or "integ" not in operations(formula)
        if formula.op == "call" or is_tail or (formula.op == "eq" and formula.args[1] == ONE):
            return not names.isdisjoint(formula.free)
        return all(is_among(atom, at_hand) or atom.op not in _COSTLY for atom in atoms(formula)) and (
            not names.isdisjoint(formula.free) or not atoms(formula)
        )

    return context.only(fact for fact in context.facts if fact in context.focus or bears(fact.conclusion))
