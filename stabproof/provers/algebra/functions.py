"""Quantified facts on unknown functions, at the arguments that occur, where patterns match only up to arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice, product

from stabproof.kernel.logic import congruence, discharge, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.arithmetic import ask
from stabproof.provers.context import Context
from stabproof.provers.instances import Clause, clauses_of, plain_facts
from stabproof.provers.tactics import assume
from stabproof.terms.build import all_of, eq
from stabproof.terms.sorts import INT, REAL, within
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term

_MOST_INSTANCES, _MOST_PAIRS = 30, 60


def by_arguments_at_hand(goal: Term, context: Context) -> Theorem | None:
    clauses = [clause for fact in context.facts for clause in clauses_of(fact) if clause.variables]
    if not clauses or context.depth > 1:
        return None
    plain = plain_facts(context)
    formulas = [goal, *(fact.conclusion for fact in plain)]
    calls = list(_calls(*formulas))
    found = list(islice((each for clause in clauses for each in _instances(clause, calls)), _MOST_INSTANCES))
    if not found:
        return None
    pairs = [
        (a, b) for a, b in combinations(_calls(*formulas, *(each.conclusion for each in found)), 2) if a[0] == b[0]
    ]
    equalities = [_equal_values(a[0], a[1], b[1]) for a, b in pairs[:_MOST_PAIRS]]
    return ask(goal, [*plain, *found, *equalities], "real", context.remaining, context)


def _calls(*terms: Term) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """The function and the arguments of each application of a variable to numbers."""
    for term in subterms(*terms, under_binders=False):
        head, arguments = term, list[Term]()
        while head.op == "apply":
            head, argument = head.args
            arguments.insert(0, argument)
        if arguments and head.op == "var" and all(each.sort in (INT, REAL) for each in (term, *arguments)):
            yield head, tuple(arguments)


def _instances(clause: Clause, calls: list[tuple[Term, tuple[Term, ...]]]) -> Iterator[Theorem]:
    """A variable that is itself an argument takes each value that the function has in that place."""
    values: dict[Term, dict[Term, None]] = {variable: {} for variable in clause.variables}
    for (head, pattern), (other, arguments) in product(_calls(clause.conclusion), calls):
        for place, value in zip(pattern, arguments, strict=False):
            if head == other and place in values and within(value.sort, place.sort):
                values[place][value] = None
    return (instantiate(clause.theorem, *chosen) for chosen in product(*values.values()))


def _equal_values(head: Term, first: tuple[Term, ...], second: tuple[Term, ...]) -> Theorem:
    equations = [eq(a, b) for a, b in zip(first, second, strict=True) if a != b]
    return discharge(congruence(head(*first), head(*second), *map(assume, equations)), all_of(*equations))
