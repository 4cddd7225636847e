"""The facts that bear on a goal: plain ones that share its atoms, and quantified ones at the terms that it holds.

Each fact is first flattened into clauses `forall variables. premises -> conclusion`, with properties unfolded.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens, tautology, unfold
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.matching import Found, Pool, match, search, triggers
from stabproof.provers.sealed import APART_GIVEN, MUTUALLY, is_sealed
from stabproof.provers.tactics import across, assume, parts_of
from stabproof.provers.task import FINITE_MEANS
from stabproof.terms.build import ONE, ZERO, all_of, conjuncts, implies
from stabproof.terms.definedness import holds
from stabproof.terms.signature import BINDERS, RELATIONS
from stabproof.terms.sorts import BOOL, INT, REAL, VEC, Sort
from stabproof.terms.substitution import fresh, operations, substitute
from stabproof.terms.tree import Term

_OPAQUE = BINDERS | {"var", "lam", "apply", "call", "first", "second", "index", "basis", "dim", "pi"}

# Sampling these costs more than the cheap provers that it would spare.
_COSTLY = BINDERS | {"call", "apply"}
_ALL_FINITE = holds(FINITE_MEANS)
_instance = lru_cache(maxsize=5_000)(instantiate)  # each side condition of a step asks for the same ones


class Clause(NamedTuple):
    theorem: Theorem
    variables: tuple[Term, ...]
    premise: Term
    conclusion: Term
    patterns: tuple[Term, ...]


@lru_cache(maxsize=5_000)
def clauses_of(fact: Theorem) -> tuple[Clause, ...]:
    if grants_finiteness(fact):
        return ()
    if not _is_nested(fact.conclusion):
        return (Clause(fact, (), all_of(), fact.conclusion, ()),)
    clauses = []
    for theorem, variables, premises in _leaves(fact, (), ()):
        conclusion, premise = theorem.conclusion, all_of(*premises)
        if premises:
            for each in reversed(premises):
                theorem = discharge(theorem, each)
            theorem = tautology(implies(premise, conclusion), theorem)
        used = tuple(variable for variable in variables if variable in theorem.conclusion.free)
        for variable in reversed(used):
            theorem = generalize(theorem, variable)
        unknowns = frozenset(used)
        patterns = triggers(conclusion, unknowns)
        covered = frozenset[Term]().union(*(pattern.free for pattern in patterns))
        patterns += [
            each for each in (*triggers(premise, unknowns), *conjuncts(premise)) if (each.free & unknowns) - covered
        ]
        clauses.append(Clause(theorem, used, premise, conclusion, tuple(patterns)))
    return tuple(clauses)


def grants_finiteness(fact: Theorem) -> bool:
    """That hypothesis is of no use to arithmetic. The provers for expectations ask for it."""
    return fact.conclusion == _ALL_FINITE


def _is_nested(formula: Term) -> bool:
    if formula.op == "implies":
        return _is_nested(formula.args[1])
    return formula.op in ("forall", "call") or (formula.op == "and" and any(map(_is_nested, formula.args)))


def _leaves(
    theorem: Theorem, variables: tuple[Term, ...], premises: tuple[Term, ...]
) -> Iterator[tuple[Theorem, tuple[Term, ...], tuple[Term, ...]]]:
    formula = theorem.conclusion
    if formula.op == "forall":
        # The mark keeps these names apart from any in a goal.
        variable = fresh(
            f"?{str(formula.args[0].hint).lstrip('?')}",
            formula.args[0].data,
            [formula, *variables, *theorem.hypotheses],
        )
        yield from _leaves(instantiate(theorem, variable), (*variables, variable), premises)
    elif formula.op == "implies":
        yield from _leaves(modus_ponens(theorem, assume(formula.args[0])), variables, (*premises, formula.args[0]))
    elif formula.op == "and":
        for part in parts_of(theorem):
            yield from _leaves(part, variables, premises)
    else:
        yield theorem, variables, premises
        if formula.op == "call" and (not is_sealed(formula) or formula.data[0].name in (MUTUALLY, APART_GIVEN)):
            yield from _leaves(across(unfold(formula), theorem), variables, premises)


@lru_cache(maxsize=30_000)
def atoms(term: Term) -> frozenset[Term]:
    """The variables and opaque terms that arithmetic sees in a term, in normal form."""
    if term.op == "provided":
        return atoms(term.args[0])
    if term.op not in _OPAQUE:
        return frozenset[Term]().union(*map(atoms, term.args))
    try:
        normal = normal_form(term)
        return frozenset([normal]) if normal.op == term.op else atoms(normal)
    except Rejected:
        return frozenset([term])


def _clauses(context: Context) -> list[Clause]:
    def ordered() -> list[Clause]:
        return [clause for fact in dict.fromkeys((*context.focus, *context.facts)) for clause in clauses_of(fact)]

    return context.kept(("clauses", context.focus), ordered)


def plain_facts(context: Context) -> list[Theorem]:
    """The facts without quantifiers in front, those inside properties included."""
    return [clause.theorem for clause in _clauses(context) if not clause.variables]


def instances(terms: Sequence[Term], context: Context, others: Sequence[Term] = ()) -> list[Theorem]:
    """Quantified facts at subterms of these terms, best matches first. A premise not proved at once stays in front."""
    quantified = [clause for clause in _clauses(context) if clause.variables]
    if not quantified:
        return []
    pool, quick = Pool(terms, others), context.effort == Effort.QUICK
    cited = {clause.theorem for fact in context.focus for clause in clauses_of(fact)}
    ranked: list[tuple[bool, int, float, int, Clause, Found]] = []
    for clause in quantified:
        unknowns = frozenset(clause.variables)
        patterns = [pattern for pattern in clause.patterns if pool.may_match(pattern, unknowns)]
        patterns = [pattern for pattern in patterns if not quick or pattern.op not in ("norm", "inner")]
        if not _speaks_of(clause, patterns) or len(unknowns.difference(*(each.free for each in patterns))) > (
            not quick
        ):
            continue
        context.check_time()
        matches = search(patterns, unknowns, pool, 8 if quick else 20)
        complete = [found for found in matches if len(found.values) == len(clause.variables)]
        if not quick:
            complete += _filled(matches, clause.variables, complete)
        for found in complete[: 6 if quick else 12]:
            present = [
                pool.weight(substitute(pattern, found.values)) > 0 for pattern in patterns if pattern.op == "apply"
            ]
            # A recurrence would otherwise be unrolled for ever: from t, to t - 1, and on.
            novel = any(value.op == "add" and not pool.weight(value) for value in found.values.values())
            if all(present) or (not quick and (not novel or clause.theorem in cited or context.effort == Effort.FULL)):
                ranked.append(
                    (clause.theorem not in cited, present.count(False), -found.score, len(ranked), clause, found)
                )
    theorems = []
    for *_, clause, found in sorted(ranked)[:40]:
        theorem = _instance(clause.theorem, *(found.values[variable] for variable in clause.variables))
        theorems.append(theorem if quick else _detached(theorem, context))
    return theorems


def instances_at(theorem: Theorem, unknowns: tuple[Term, ...], pattern: Term, term: Term) -> Iterator[Theorem]:
    """The theorem at each choice of all its unknowns that makes the pattern the term."""
    for values in match(pattern, term, frozenset(unknowns), {}):
        if len(values) == len(unknowns):
            yield instantiate(theorem, *(values[each] for each in unknowns))


def _speaks_of(clause: Clause, patterns: list[Term]) -> bool:
    """A fact about functions bears only on terms that hold one of them."""
    functions = {name for name in clause.theorem.conclusion.free if name.sort.kind == "function"}
    return any(not functions or not functions.isdisjoint(pattern.free) for pattern in patterns)


def _filled(matches: list[Found], variables: tuple[Term, ...], complete: list[Found]) -> list[Found]:
    """Matches that lack one variable, completed by a value that another variable of its sort has taken."""
    taken = dict.fromkeys(value for found in matches for value in found.values.values())
    seen, filled = [found.values for found in complete], []
    for found in matches:
        lacking = [variable for variable in variables if variable not in found.values]
        for value in taken if len(lacking) == 1 and found.anchored else ():
            values = {**found.values, lacking[0]: value}
            if value.sort == lacking[0].sort and value not in found.values.values() and values not in seen:
                seen.append(values)
                filled.append(found._replace(values=values))
    return filled[:4]


def _detached(theorem: Theorem, context: Context) -> Theorem:
    return context.discharged(theorem, Effort.QUICK) or theorem


def relevant(goal: Term, context: Context) -> list[Theorem]:
    """The facts that are joined to the goal by a chain of shared atoms, the nearest first."""
    goal = _subject(goal)
    quantified = any(clause.variables for clause in _clauses(context))
    effort = context.effort if quantified else min(context.effort, Effort.STANDARD)
    return context.kept(("relevant", goal, effort, context.focus), lambda: _relevant(goal, context))


def _subject(goal: Term) -> Term:
    """The same facts bear on each question about one term's sign."""
    relation = goal.args[0] if goal.op == "not" else goal
    if relation.op in RELATIONS and ZERO in relation.args:
        return relation.args[relation.args[0] == ZERO] >= 0
    return goal


def facts_on(atom: Term, context: Context) -> list[Theorem]:
    """The plain facts, and those short quantified ones that speak of this very term, with their premises proved."""
    found, pool = plain_facts(context), Pool([atom])
    for clause in _clauses(context):
        if clause.variables and len(atoms(clause.conclusion)) <= 3 and atom.op in operations(clause.conclusion):
            for each in search(clause.patterns, frozenset(clause.variables), pool, 4)[:2]:
                if len(each.values) == len(clause.variables):
                    if not atoms(substitute(clause.conclusion, each.values)).isdisjoint(atoms(atom)):
                        values = (each.values[variable] for variable in clause.variables)
                        found.append(_detached(_instance(clause.theorem, *values), context))
    return found


def sampled(goal: Term, context: Context) -> list[Theorem] | None:
    """The facts that a point must satisfy to show that the goal is not worth trying. None if no point could show it."""
    if context.effort < Effort.FULL and not _COSTLY.isdisjoint(operations(goal)):
        if context.effort == Effort.QUICK or context.depth <= 1 or "call" in operations(goal):
            return None
    if context.effort == Effort.QUICK and not _COSTLY.isdisjoint(operations(*context.formulas)):
        facts = relevant(goal, context)
        return facts if _COSTLY.isdisjoint(operations(*(fact.conclusion for fact in facts))) else None
    quantified = [variable for clause in _clauses(context) for variable in clause.variables]
    simple = context.effort == Effort.QUICK or all(atom.op == "var" for atom in atoms(goal))
    if simple and context.effort < Effort.FULL and quantified:
        facts = relevant(goal, context)
        # Making up functions of vectors costs more than the cheap provers that it would spare.
        names = goal.free.union(*(fact.conclusion.free for fact in facts))
        return None if any(name.sort.kind == "function" and _has_vectors(name.sort) for name in names) else facts
    return (
        None
        if any(variable.sort in (INT, REAL, VEC) for variable in quantified)
        else [fact for fact in context.facts if not grants_finiteness(fact)]
    )


def _has_vectors(sort: Sort) -> bool:
    return sort == VEC or any(map(_has_vectors, sort.parts))


def _relevant(goal: Term, context: Context) -> list[Theorem]:
    plain, quick = plain_facts(context), context.effort == Effort.QUICK
    near = _joined(goal, plain)
    near += [fact for fact in plain if _is_membership(fact.conclusion, goal) and fact not in near]
    cited = (
        []
        if quick
        else [clause.conclusion for fact in context.focus for clause in clauses_of(fact) if not clause.variables]
    )
    found = instances([goal], context, [*cited, *(fact.conclusion for fact in near if not _binds(fact.conclusion))])
    found += [] if quick else _anywhere(goal, context)
    if found:
        # An instance brings terms of its own, and premises, about which other facts may speak.
        brought = [
            each.conclusion.args[0] if quick else each.conclusion
            for each in found
            if not quick or each.conclusion.op == "implies"
        ]
        found += instances(brought, context.changed(effort=Effort.QUICK), [goal]) if brought else []
        near = _joined(goal, [*plain, *found])
    unique = {part.conclusion: part for fact in near for part in parts_of(fact if quick else _detached(fact, context))}
    return list(unique.values())


def _is_membership(formula: Term, goal: Term) -> bool:
    """Whether it puts a variable of the goal in a set, of whose members a quantified fact may speak."""
    return formula.op in ("apply", "call") and any(arg in goal.free and arg.sort in (INT, VEC) for arg in formula.args)


def _anywhere(goal: Term, context: Context) -> list[Theorem]:
    """For a goal on a constant alone: `forall x: abs(f(x)) <= C` shows C >= 0, whatever x is."""
    own = atoms(goal)
    if len(own) != 1:
        return []
    return [
        instantiate(clause.theorem, *(ONE if variable.sort == INT else variable for variable in clause.variables))
        for clause in _clauses(context)
        if clause.variables and own <= atoms(clause.conclusion) and len(atoms(clause.conclusion)) <= 3
    ]


@lru_cache(maxsize=5_000)
def _binds(formula: Term) -> bool:
    return formula.op in ("has_integ", "summable", "integrable") or "forall" in operations(formula)


def _joined(goal: Term, facts: list[Theorem]) -> list[Theorem]:
    reached = _linking(goal)
    if not reached:
        return facts
    chosen: list[Theorem] = []
    while True:
        touching = [fact for fact in facts if not reached.isdisjoint(atoms(fact.conclusion))]
        if not touching:
            return chosen
        chosen += touching
        facts = [fact for fact in facts if fact not in touching]
        reached = reached.union(*(_linking(fact.conclusion) for fact in touching))


@lru_cache(maxsize=10_000)
def _linking(formula: Term) -> frozenset[Term]:
    """A formula's atoms, and those in their arguments: f(i) and f(j) are equal where i = j."""
    found = atoms(formula)
    inside = (arg for atom in found if atom.op in ("apply", "call") for arg in atom.args if arg.sort != BOOL)
    return found.union(*(_linking(arg) for arg in inside if arg.op != "var" or arg.sort.kind != "function"))
