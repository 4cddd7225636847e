"""Induction on an integer that counts terms, factors or the steps of a recurrence.

In the step, sums lose their last term and powers and factorials their last factor, so that the hypothesis applies.
Between two products it is enough to compare the ratios of successive values, which are free of factorials.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import line, numeral
from stabproof.provers.accumulation.products import tidy
from stabproof.provers.accumulation.sums import ranges
from stabproof.provers.accumulation.sums.factorials import same_terms, stepped
from stabproof.provers.context import Context, Effort
from stabproof.provers.methods import Method
from stabproof.provers.steps import (
    attempt,
    continued,
    first,
    is_comparison,
    is_finite_sum,
    need,
    outermost,
    proves,
    required,
)
from stabproof.provers.tactics import (
    across,
    assume,
    by_algebra,
    by_induction,
    carry,
    left,
    reflexive,
    replacing,
    right,
    transitive,
)
from stabproof.terms.build import ONE, all_of, declare, eq, implies
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import operations, substitute, variables
from stabproof.terms.tree import Term, make

_Step = Callable[[Term, Term, Context], Theorem | None]


def by_induction_early(goal: Term, context: Context) -> Theorem | None:
    """Without sums, only by ratios: for the other steps on factorials, Stirling's series is the quicker way."""
    return _induction(_by_unfolding if outermost(goal, "sum") else _by_ratios, goal, context)


def by_induction_on_count(goal: Term, context: Context) -> Theorem | None:
    return _induction(_by_unfolding, goal, context)


def _induction(method: _Step, goal: Term, context: Context) -> Theorem | None:
    if not is_comparison(goal):
        return None
    plans = [partial(_from, method, n, start) for n in _counters(goal) for start in _starts(n, context)]
    return first(plans, goal, context.without(Method.INDUCTION))


def _counters(goal: Term) -> list[Term]:
    """The integer variables on which the goal depends by a recurrence."""
    places: list[Term] = []
    for part in outermost(goal, "sum", "pow", "factorial", "binomial", "apply"):
        if part.op == "sum":
            places += (
                [part.args[2]]
                if is_finite_sum(part) and operations(part.args[0]) & {"apply", "binomial", "factorial"}
                else []
            )
        else:
            places += part.args[1:] if part.op in ("pow", "apply") else part.args
    return [n for n in variables(*places) if n.sort == INT][:2]


def _starts(n: Term, context: Context) -> list[Term]:
    """The greatest numeral that the facts put below n, and any other term that they do."""
    bounds = []
    for fact in context.formulas:
        if fact.op in ("le", "lt") and all(side.sort == INT for side in fact.args):
            shape = line(fact.args[1] - fact.args[0], n)
            if shape is not None and numeral(shape[1]) == 1:
                bounds.append(normal_form(int(fact.op == "lt") - shape[0]))
    numerals = [each for each in bounds if not each.free]
    others = [each for each in bounds if each.free]
    return [*dict.fromkeys(others), *([max(numerals, key=lambda each: numeral(each) or 0)] if numerals else [])][:2]


def _from(method: _Step, n: Term, start: Term, goal: Term, context: Context) -> Theorem | None:
    """Induction on a new variable that runs from the start up to n, so that the facts about n stay in force."""
    m = context.fresh("#m", INT, goal, start)
    bounded = any(n in fact.free and (fact.op == "forall" or not _is_lower_bound(fact, n)) for fact in context.formulas)
    claim = substitute(goal, {n: m})
    known = context if bounded else context.only(fact for fact in context.facts if n not in fact.conclusion.free)
    stepping = known.assuming(start <= m, *([m + 1 <= n] if bounded else []))
    base = attempt(proves, substitute(goal, {n: start}), context)
    if base is None:
        return None
    step = attempt(method, claim, m, stepping)
    if step is None:
        return None
    formula = implies(m <= n, claim)
    hypothesis = modus_ponens(assume(formula), need(context.assuming(m + 1 <= n), m <= n, Effort.QUICK))
    step = discharge(modus_ponens(discharge(step, claim), hypothesis), m + 1 <= n)
    result = by_induction(m, formula, start, discharge(base, start <= n), step)
    at_end = instantiate(generalize(result, m), n)
    return tautology(goal, at_end, need(context, start <= n), need(context, n <= n))


def _is_lower_bound(fact: Term, n: Term) -> bool:
    if fact.op not in ("le", "lt") or any(side.sort != INT for side in fact.args):
        return False
    shape = line(fact.args[1] - fact.args[0], n)
    return shape is not None and (numeral(shape[1]) or 0) > 0


def _by_ratios(claim: Term, m: Term, context: Context) -> Theorem | None:
    if claim.op == "eq" or not outermost(claim, "factorial", "binomial") or outermost(claim, "sum", "apply"):
        return None
    steps = []
    for side in claim.args:
        following = substitute(side, {m: m + 1})
        change = stepped(eq(following, side), context)
        ratio = tidy(right(change).args[0] / right(change).args[1])
        if any(m in part.free for part in outermost(ratio, "factorial", "binomial")):
            return None
        steps.append((following, ratio, side))
    (_, slower, _), (_, faster, _) = steps
    if context.hopeless(slower <= faster):
        return None
    equations = []
    for following, ratio, side in steps:
        equations.append(same_terms(following, ratio * side, context))
    a, b, r, s = declare("a b r s")
    general = smt(
        implies(all_of(make(claim.op, a, b), b >= 0, r > 0, r <= s), make(claim.op, r * a, s * b)), "real", 60_000
    )
    for variable in (s, r, b, a):
        general = generalize(general, variable)
    law = instantiate(general, *claim.args, slower, faster)
    plain = stepped(claim.args[1] >= 0, context)
    premises = [
        assume(claim),
        across(plain, need(context, right(plain))),
        need(context, slower > 0),
        proves(slower <= faster, context),
    ]
    return carry(tautology(right(law), law, *premises), substitute(claim, {m: m + 1}), *equations)


def _by_unfolding(claim: Term, m: Term, context: Context) -> Theorem:
    both_claims = make("implies", claim, substitute(claim, {m: m + 1}))
    change = unfolded_once(both_claims, m, context)
    change = transitive(change, stepped(right(change), context))
    return modus_ponens(across(change, proves(right(change), context)), assume(claim))


def unfolded_once(term: Term, m: Term, context: Context) -> Theorem:
    """Each sum that ends one place after another, without its last term; and likewise for the powers in its body."""
    equation = reflexive(term)
    sums = [each for each in outermost(term, "sum") if is_finite_sum(each) and m in each.args[2].free]
    for _ in range(2):
        later = [
            each
            for each in outermost(right(equation), "sum")
            if is_finite_sum(each) and any(numeral(each.args[2] - other.args[2]) == 1 for other in sums)
        ]
        cuts = [ranges.split(each, each.args[2], context) for each in later]
        equation = continued(
            equation, *(continued(each, ranges.written_out(right(each).args[1], context)) for each in cuts)
        )
    moving = [each for each in outermost(right(equation), "sum") if is_finite_sum(each) and m in each.args[0].free]
    return continued(equation, *(ranges.with_body(each, context, _lowered) for each in moving))


def _lowered(body: Term, context: Context) -> Theorem:
    """q^(e + 1) = q * q^e, wherever e is at least 0."""
    equations = []
    for power in outermost(body, "pow"):
        base, exponent = power.args
        if exponent.sort == INT and exponent.free and context.quick(exponent >= 1):
            law = required(context.axiom("numbers.power_add", a=base, m=normal_form(exponent - 1), n=ONE))
            equations.append(transitive(by_algebra(power, left(law)), law))
    return replacing(body, *equations)
