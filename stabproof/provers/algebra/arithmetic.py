"""Handing a goal to z3, with the facts that bear on it."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.logic import tautology
from stabproof.kernel.signs import ANY
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.combination import by_combination, gap_of
from stabproof.provers.algebra.facts import about_atoms, visible
from stabproof.provers.algebra.products import multiples
from stabproof.provers.algebra.signs import sign_fact, signs_of
from stabproof.provers.algebra.vectors import about_products, directions, projections, squared_bounds
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import atoms, plain_facts, relevant
from stabproof.provers.methods import Method
from stabproof.provers.tactics import normal
from stabproof.terms.build import FALSE
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import EXT, INT, REAL
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term

_INTERPRETED = frozenset({"var", "sqrt", "abs", "min", "max", "apply"})
_OPAQUE = frozenset({"sum", "prod", "call", "apply", "inner", "real"})
_MOST_CALLS = 4
_SHALLOW = 20  # deeper down, a failure may come from the limit on depth


def ask(goal: Term, facts: Sequence[Theorem], mode: str, seconds: float, context: Context) -> Theorem | None:
    """One call of z3, on exactly these facts."""
    context.check_time()
    seconds, facts = min(seconds, context.remaining), list(dict.fromkeys(facts))
    limit = context.milliseconds(seconds)
    # z3 is stopped by the wall clock. If the machine was too busy to give it its CPU time, it runs again for longer.
    for _ in range(_MOST_CALLS):
        started, had = time.monotonic(), context.remaining
        try:
            return smt(goal, mode, limit, *facts)
        except Rejected:
            if 1000 * (time.monotonic() - started) < limit or had - context.remaining > 0.7 * seconds:
                return None
        limit *= 3
    return None


def linear(goal: Term, context: Context) -> Theorem | None:
    """Linear arithmetic over products of atoms, with the signs of those products."""
    facts = relevant(goal, context)
    if context.effort > Effort.QUICK:
        return _linear(goal, facts, context)
    # The cases of one search ask for the same signs again and again, and mostly in vain.
    in_vain: set[tuple[Term, frozenset[Term]]] = context.shared("in vain", set)
    question = goal, frozenset(fact.conclusion for fact in facts)
    if question in in_vain or (goal != FALSE and normal(goal) == FALSE):
        return None
    if _is_unconstrained(goal, facts):
        return None
    proof = None if _unbounded(goal, [*question[1]], context) else _linear(goal, facts, context)
    if proof is None and context.depth < _SHALLOW and context.remaining > 0.1:
        in_vain.add(question)
    return proof


def _linear(goal: Term, facts: list[Theorem], context: Context) -> Theorem | None:
    formulas = [goal, *(fact.conclusion for fact in facts)]
    if (proof := by_combination(goal, context, facts)) is not None:
        return proof
    extra = about_atoms(formulas, context, nonlinear=False)
    if context.effort > Effort.QUICK:
        facts = [*facts, *squared_bounds(goal, facts, context)]
        extra += multiples(goal, [*facts, *(each for each in extra if "norm" in operations(each.conclusion))], context)
    # The sign of each factor could come back here, and ask for the signs of all the others in turn.
    inner = context.without(Method.LINEAR) if context.effort == Effort.QUICK and len(atoms(goal)) == 1 else context
    products = _products(formulas)[:30] if context.effort > Effort.QUICK or goal.op != "eq" else []
    signs = [found for product in products if (found := sign_fact(product, inner)) is not None]
    return ask(goal, [*facts, *extra, *signs], "linear", 0.5, context)


def _is_unconstrained(goal: Term, facts: Sequence[Theorem]) -> bool:
    """Whether it asks for the sign of a product of opaque terms, of which no fact speaks. Signs have had their turn."""
    gap = gap_of(goal.args[0] if goal.op == "not" else goal)
    if gap is None or len(gap) != 1:
        return False
    parts = [atom.term.args[0] if atom.term.op == "abs" else atom.term for atom, _ in next(iter(gap))]
    is_opaque = all(part.op in _OPAQUE and any(arg.op != "basis" for arg in part.args) for part in parts)
    kinds = {_kind(part) for fact in facts for part in visible([fact.conclusion])} if is_opaque else set()
    return is_opaque and bool(parts) and kinds.isdisjoint(map(_kind, parts))


def _kind(term: Term) -> object:
    """Terms of one kind may turn out equal by what the facts say of their arguments."""
    if term.op in ("apply", "real"):
        return _kind(term.args[0])
    return "inner" if term.op in ("norm", "inner") else term if term.op == "var" else normal(term)


def _unbounded(goal: Term, formulas: list[Term], context: Context) -> bool:
    """Whether the goal holds a product that nothing keeps from making it false. That spares a call of z3."""
    gap = gap_of(goal.args[0] if goal.op == "not" else goal)
    if gap is None or any(
        "oo" in operations(formula) or part.sort == EXT for formula in formulas for part in (formula, *formula.args)
    ):
        return False
    bounded = {monomial for formula in (goal, *formulas) for monomial in _monomials(formula, formula is goal)}
    for monomial, coefficient in gap.items():
        term = poly.monomial_term(monomial)
        if monomial and monomial not in bounded and term.op in ("var", "mul", "div") and term.free:
            signs = signs_of(term, context).signs if term.op != "var" else ANY
            if (-1 if coefficient > 0 else 1) in signs and (goal.op != "not" or len(signs) == 3):
                return "norm" not in operations(goal)
    return False


def _monomials(formula: Term, nested_only: bool) -> Iterator[poly.Monomial]:
    """Those of each comparison in the formula, and of the arguments of its functions."""
    for part in subterms(formula, under_binders=False):
        if part.op in RELATIONS or part.op not in ("add", "mul", "neg", "div", "pow", "not", "and", "or", "implies"):
            if not (nested_only and part.op in RELATIONS and part in (formula, *formula.args)):
                yield from (each for arg in part.args if arg.sort in (INT, REAL) for each in polynomial(arg))


def _products(formulas: Sequence[Term]) -> list[Term]:
    """The monomials, other than single atoms, of those formulas that compare real numbers."""
    found: dict[Term, None] = {}
    for formula in formulas:
        relation = formula.args[0] if formula.op == "not" else formula
        if relation.op in RELATIONS and all(side.sort in (INT, REAL) for side in relation.args):
            gap = polynomial(relation.args[1] - relation.args[0])
            if len(gap) > 1 or formula is not formulas[0]:
                found.update(dict.fromkeys(map(poly.monomial_term, gap)))
    return [term for term in found if term.op in ("mul", "pow", "div", "sqrt")]


def nonlinear(goal: Term, context: Context, seconds: float = 0.15, extra: Sequence[Theorem] = ()) -> Theorem | None:
    """Real polynomial arithmetic. It tries few facts before many, as each new atom can make z3 much slower."""
    facts = relevant(goal, context)
    own = atoms(goal).union(*(atoms(fact.conclusion) for fact in extra))
    cited = own.union(*(atoms(fact.conclusion) for fact in context.focus))
    selections = [[fact for fact in facts if atoms(fact.conclusion) <= known] for known in (own, cited)]
    for chosen in dict.fromkeys(map(tuple, [*selections, facts])):
        formulas = [goal, *(fact.conclusion for fact in (*chosen, *extra))]
        told = [*chosen, *extra, *about_atoms(formulas, context, nonlinear=True)]
        terms = visible([goal, *(fact.conclusion for fact in told)])
        # Norms as mere numbers are much the easier, and often enough.
        vectors = [list(about_products(terms))] if directions(terms) else []
        for more in [[], *vectors]:
            if (proof := ask(goal, [*told, *more], "real", seconds, context)) is not None:
                return proof
    return None


def with_integers(goal: Term, context: Context, seconds: float = 0.1) -> Theorem | None:
    """Non-linear arithmetic that knows integers to be whole. Its search differs, so it settles some real goals too."""
    facts = relevant(goal, context)
    extra = about_atoms([goal, *(fact.conclusion for fact in facts)], context, nonlinear=True)
    return ask(goal, [*facts, *extra], "mixed", seconds, context)


def at_once(goal: Term, context: Context) -> Theorem | None:
    """A short try, on a small problem of arithmetic alone, which z3 mostly settles faster than any rewriting."""
    facts = relevant(goal, context)
    formulas = [goal, *(fact.conclusion for fact in facts)]
    terms = visible(formulas)
    if len(terms) > 10 or any(term.op not in _INTERPRETED or term.sort == EXT for term in terms):
        return None
    return ask(goal, facts, "real", 0.02, context)


def by_gram(goal: Term, context: Context) -> Theorem | None:
    """Polynomial arithmetic that knows each sum and difference of a few vectors to have a square of at least 0."""
    facts = relevant(goal, context)
    terms = visible([goal, *(fact.conclusion for fact in facts)])
    if not 2 <= len(directions(terms)) <= 4:
        return None
    told = [*facts, *about_products(terms, every_sum=True)]
    return (
        ask(goal, told, "mixed", context.remaining / 3, context)
        or ask(goal, told, "real", context.remaining / 2, context)
        or ask(goal, [*told, *projections(directions(terms))], "real", context.remaining, context)
    )


def at_length(goal: Term, context: Context) -> Theorem | None:
    return nonlinear(goal, context, context.remaining / 3) or with_integers(goal, context, context.remaining)


def by_contradiction(goal: Term, context: Context) -> Theorem | None:
    """Any goal, in a case that can't arise."""
    if normal_form(goal) == FALSE:
        return None
    absurd = context.kept("absurd", lambda: ask(FALSE, plain_facts(context), "linear", 0.2, context))
    return None if absurd is None else tautology(goal, absurd)
