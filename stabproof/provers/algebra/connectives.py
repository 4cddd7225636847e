"""Goals that are not comparisons of numbers: disjunctions, denials, existence, and equal functions."""

from __future__ import annotations

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import discharge, extensionality, tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.arithmetic import ask
from stabproof.provers.algebra.facts import visible
from stabproof.provers.context import Context, Effort
from stabproof.provers.matching import Pool, search, triggers
from stabproof.provers.methods import Method
from stabproof.provers.tactics import by_algebra, by_cases, exists_by, obtain, symmetric, transitive
from stabproof.terms.build import FALSE, ONE, ORIGIN, ZERO, all_of, conjuncts, eq, forall, implies, negation
from stabproof.terms.sorts import BOOL, is_number, within
from stabproof.terms.substitution import operations, variables
from stabproof.terms.tree import Term


def by_disjunct(goal: Term, context: Context) -> Theorem | None:
    """One side of `or`; or for a != b, a < b or b < a."""
    if goal.op == "or":
        # Of the ways in which a power has a value, the second mostly holds, and a strict sign is slow to fail.
        is_power = len(goal.args) == 3 and "floor" in operations(goal.args[2])
        for part in (goal.args[1], *goal.args[::2]) if is_power else goal.args:
            if (proof := context.prove(part)) is not None:
                return tautology(goal, proof)
    elif goal.op == "not" and context.effort > Effort.QUICK:
        denied = goal.args[0]
        if denied.op in ("eq", "le", "lt") and is_number(denied.args[0].sort):
            a, b = denied.args
            for part in {"eq": [b < a, a < b], "le": [b < a], "lt": [b <= a]}[denied.op]:
                if (proof := context.prove(part)) is not None:
                    return ask(goal, [proof], "linear", 1, context)
    return None


def by_logic(goal: Term, context: Context) -> Theorem | None:
    if goal.op == "or":
        denials = [negation(part) for part in goal.args[:-1]]
        proof = context.assuming(*denials).prove(goal.args[-1])
        for denial in denials:
            proof = None if proof is None else discharge(proof, denial)
        return None if proof is None else tautology(goal, proof)
    if goal.op == "not" and goal.args[0].op in ("and", "or", "implies", "not", "forall", "exists", "call"):
        proof = context.assuming(goal.args[0]).prove(FALSE)
        return None if proof is None else tautology(goal, discharge(proof, goal.args[0]))
    if goal.op == "exists":
        return _example(goal, context)
    if goal.op == "eq" and goal.args[0].sort == BOOL:
        proof = context.prove(all_of(implies(*goal.args), implies(*goal.args[::-1])))
        return None if proof is None else tautology(goal, proof)
    if goal.op == "eq" and goal.args[0].sort.kind == "function":
        x, _ = context.opened(goal.args[0], goal)
        proof = context.prove(forall(x, eq(goal.args[0](x), goal.args[1](x))))
        if proof is not None:
            same = extensionality(proof)
            ends = [by_algebra(side, end) for side, end in zip(goal.args, same.conclusion.args, strict=True)]
            return transitive(ends[0], same, symmetric(ends[1]))
    return None


def _example(goal: Term, context: Context) -> Theorem | None:
    unknown, body = context.opened(goal.args[0], goal)
    unknowns = frozenset([unknown])
    matched = search([*conjuncts(body), *triggers(body, unknowns)], unknowns, Pool(context.formulas))
    solved = [b for part in conjuncts(body) if part.op == "eq" for a, b in (part.args, part.args[::-1]) if a == unknown]
    at_hand = variables(goal, *context.formulas)
    candidates = [*solved, *(found.values[unknown] for found in matched if found.values), ONE, ZERO, ORIGIN, *at_hand]
    fitting = [
        each for each in dict.fromkeys(candidates) if within(each.sort, unknown.sort) and unknown not in each.free
    ]
    for value in fitting[:8]:
        if (proof := context.prove(goal.args[0](value), Effort.STANDARD)) is not None:
            return exists_by(goal, value, proof)
    return None


def by_existence(goal: Term, context: Context) -> Theorem | None:
    """Name what a fact says exists."""
    fact = next((fact for fact in context.facts if fact.conclusion.op == "exists"), None)
    if fact is None:
        return None
    variable, body = context.opened(fact.conclusion.args[0], goal)
    proof = context.only(each for each in context.facts if each is not fact).assuming(body).prove(goal)
    return None if proof is None else obtain(fact, variable, proof)


def by_splitting(goal: Term, context: Context) -> Theorem | None:
    """Cases on the first `if`, `abs`, `min` or `max` of the goal whose side is open, or on a fact with `or`."""
    conditions = [_corner(term) for term in visible([goal]) if term.op in ("ite", "abs", "min", "max")]
    conditions += [formula.args[0] for formula in context.formulas if formula.op == "or"]
    for condition in conditions:
        if context.has_used(Method.CASES, condition) or normal_form(condition).op in ("true", "false"):
            continue
        if context.quick(condition) is None and context.quick(negation(condition)) is None:
            inner = context.allowing(Method.SIMPLIFICATION).having_used(Method.CASES, condition)
            if_true = inner.assuming(condition).prove(goal)
            if_false = None if if_true is None else inner.assuming(negation(condition)).prove(goal)
            return None if if_true is None or if_false is None else by_cases(condition, if_true, if_false)
    return None


def _corner(term: Term) -> Term:
    return term.args[0] if term.op == "ite" else term.args[0] >= 0 if term.op == "abs" else term.args[0] <= term.args[1]
