"""The signs that definitions and update rules give: weights that start positive and are multiplied stay positive.

Authors never say these, and nearly every inequality on such a sequence needs one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from stabproof.kernel.logic import discharge, instantiate, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.parts import applications, arguments_of
from stabproof.provers.following.reshaping import subject
from stabproof.provers.following.signing import has_sign
from stabproof.provers.instances import Clause, clauses_of
from stabproof.provers.matching import function_of
from stabproof.provers.steps import attempt, first, generalized, need, required
from stabproof.provers.tactics import assume, by_induction, carry, normal, restate, right
from stabproof.terms.build import ONE, ZERO, all_of, conjuncts, implies
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, make

_MOST_RULES, _DEEPEST = 10, 4
_EACH = 0.06  # seconds


def signs_by_definition(goal: Term, context: Context, premises: Sequence[Theorem]) -> list[Theorem]:
    """For the goal's symbols and those that define them. The context holds the plain signs and ranges."""
    rules = [
        clause
        for premise in premises
        for clause in clauses_of(premise)
        if subject(clause) is not None and clause.conclusion.args[0].sort in (INT, REAL)
    ]
    found: list[Theorem] = []
    for rule in list(_in_order(goal, rules, set(), _DEEPEST))[:_MOST_RULES]:
        if sign := context.knowing(*found).limited(_EACH, partial(attempt, _sign_of, rule)):
            found.append(sign)
    return found


def _in_order(term: Term, rules: Sequence[Clause], seen: set[Term], depth: int) -> Iterator[Clause]:
    """Each rule after those on which its sign depends, and a first value before the rule for the rest."""
    for name in dict.fromkeys(_signing(term)) if depth else ():
        if name not in seen:
            seen.add(name)
            own = sorted((each for each in rules if subject(each) == name), key=_is_recursive)
            for rule in own:
                yield from _in_order(rule.conclusion.args[1], rules, seen, depth - 1)
            yield from own


def _signing(term: Term) -> Iterator[Term]:
    """The symbols whose signs may matter."""
    if function_of(term).op == "var":
        yield function_of(term)
    elif term.op not in ("norm", "inner", "exp", "abs"):
        yield from (name for arg in term.args for name in _signing(arg))


def _is_recursive(rule: Clause) -> bool:
    return subject(rule) in rule.conclusion.args[1].free


def _sign_of(rule: Clause, context: Context) -> Theorem | None:
    named = rule.conclusion.args[0]
    plan = _by_recursion if _is_recursive(rule) else _by_value
    for op in ("lt", "le"):
        if not rule.variables and has_sign(make(op, ZERO, named), context) is not None:
            break
        if (found := attempt(plan, op, rule, context)) is not None:
            return found
    return None


def _at(op: str, rule: Clause, values: Sequence[Term], context: Context) -> Theorem:
    """The sign of the rule's left side at these values."""
    equation = required(context.discharged(instantiate(rule.theorem, *values), Effort.QUICK))
    signed = required(has_sign(make(op, ZERO, right(equation)), context))
    return carry(signed, make(op, ZERO, equation.conclusion.args[0]), equation)


def _closed(theorem: Theorem, conditions: Sequence[Term], variables: Sequence[Term]) -> Theorem:
    if conditions:
        whole = implies(all_of(*conditions), theorem.conclusion)
        for each in conditions:
            theorem = discharge(theorem, each)
        theorem = tautology(whole, theorem)
    return generalized(theorem, *variables)


def _opened(rule: Clause, context: Context) -> tuple[dict[Term, Term], list[Term]]:
    """New variables for the rule's own, and its conditions on them."""
    new: dict[Term, Term] = {}
    for each in rule.variables:
        new[each] = context.fresh(f"#{each.data.lstrip('?')}", each.sort, rule.theorem.conclusion, *new.values())
    conditions = conjuncts(substitute(rule.premise, new))
    return new, [each for each in conditions if not each.free.isdisjoint(new.values())]


def _by_value(op: str, rule: Clause, context: Context) -> Theorem:
    new, conditions = _opened(rule, context)
    values = [*new.values()]

    def under(*further: Term) -> Theorem:
        given = [*conditions, *further]
        return _closed(_at(op, rule, values, context.assuming(*given)), given, values)

    # What the rule speaks of may begin only at 1.
    unbounded = [n >= 1 for n in values if n.sort == INT and not any(_is_below(each, n) for each in conditions)]
    return (attempt(under) if unbounded else None) or under(*unbounded)


def _by_recursion(op: str, rule: Clause, context: Context) -> Theorem:
    """By induction on the one index in which the rule's two sides differ."""
    new, conditions = _opened(rule, context)
    named, value = substitute(rule.conclusion, new).args
    earlier = {normal(each) for each in applications(function_of(named), value) if not each.loose}
    for n, ahead in product((each for each in new.values() if each.sort == INT), (0, 1)):
        member = normal(substitute(named, {n: n - ahead}))
        if normal(substitute(named, {n: n - 1})) in earlier and n in arguments_of(member):
            values = [each + 1 - ahead if each == n else each for each in new.values()]
            ranges = [substitute(each, {n: n - ahead}) for each in conditions if not _is_below(each, n)]
            plans = (partial(_from, start, n, make(op, ZERO, member), ranges) for start in (ZERO, ONE))
            return generalized(required(first(plans, partial(_at, op, rule, values), context)), *new.values())
    raise Rejected("the rule is no recursion on an index")


def _is_below(condition: Term, n: Term) -> bool:
    return condition.op in ("le", "lt") and n in condition.args[1].free


def _from(
    start: Term, n: Term, sign: Term, ranges: Sequence[Term], step: partial[Theorem], context: Context
) -> Theorem:
    """The sign of each member from the start on, as far as the rule reaches."""
    ends = all_of(*(each for each in ranges if n in each.free))
    fixed = [each for each in ranges if n not in each.free]
    there, claim = context.assuming(*fixed), make("implies", ends, sign)
    base = required(has_sign(substitute(sign, {n: start}), there))
    later_ends, later_sign = substitute(claim, {n: n + 1}).args
    going = there.assuming(start <= n, later_ends)
    so_far = tautology(sign, assume(claim), need(going, ends, Effort.QUICK))
    climb = discharge(restate(step(going.knowing(so_far)), later_sign), later_ends)
    each = by_induction(n, claim, start, discharge(base, substitute(ends, {n: start})), climb)
    conditions = [*fixed, start <= n, *conjuncts(ends)]
    return _closed(tautology(sign, each, *map(assume, conditions)), conditions, [])
