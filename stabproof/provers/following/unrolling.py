"""Unrolling a recursion: induction on the last index of a step's sum or product, with each part calculated."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import numeral
from stabproof.provers.accumulation.sums import ranges
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.parts import applications, arguments_of, subject_of
from stabproof.provers.following.reshaping import Change, rewritten
from stabproof.provers.instances import clauses_of
from stabproof.provers.steps import continued, is_finite_sum, need, required, use
from stabproof.provers.tactics import across, assume, by_algebra, by_induction, left, normal, right, transitive
from stabproof.terms.build import ONE, implies
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import operations, substitute, subterms, variables
from stabproof.terms.tree import Term

Solve = Callable[[Term, Context], Theorem | None]
_BASE = 0.5  # share of the time


class Unrolling(NamedTuple):
    """The goal speaks of one member of a sequence that a premise gives from the member before."""

    counter: Term
    start: Term

    def prove(self, goal: Term, solve: Solve, context: Context) -> Theorem:
        """On a new variable that runs up to the counter, so that the facts on the counter stay in force."""
        n, start = self
        reached = need(context, start <= n, Effort.QUICK)
        m = context.fresh("#m", INT, goal)
        claim, going = substitute(goal, {n: m}), context.assuming(start <= m, m + 1 <= n)
        formula = implies(m <= n, claim)
        so_far = modus_ponens(assume(formula), need(going, m <= n, Effort.QUICK))
        aside = [fact for fact in context.focus if _gives_a_constant(fact.conclusion, goal)]
        going = going.only([so_far, *(fact for fact in going.facts if fact not in aside)])
        going = going.changed(focus=(so_far, *(fact for fact in context.focus if fact not in aside)))
        first = _rewritten_in(substitute(goal, {n: start}), _emptied, context)
        base = across(first, required(solve(right(first), context.within(_BASE * context.remaining))))
        later = _rewritten_in(substitute(goal, {n: m + 1}), partial(_stepped_back, m), going)
        step = across(later, required(solve(right(later), going)))
        each = by_induction(m, formula, start, discharge(base, start <= n), discharge(step, m + 1 <= n))
        return tautology(goal, instantiate(generalize(each, m), n), reached, need(context, n <= n, Effort.QUICK))


def _gives_a_constant(premise: Term, goal: Term) -> bool:
    """As the definition of W_1 does. Only the first case needs it."""
    name = subject_of(premise)
    places = _places(name, goal) if name is not None else []
    return bool(places) and not any(place.free for place in places)


def _rewritten_in(term: Term, change: Change, context: Context) -> Theorem:
    return rewritten(term, change, lambda part: not operations(part).isdisjoint(("sum", "prod", "pow")), context)


def _emptied(term: Term, context: Context) -> Theorem | None:
    if (term.op != "prod" and not is_finite_sum(term)) or ranges.length(term) != 0:
        return None
    function, low, high = term.args
    if term.op == "prod":
        return use("sums.empty_product", context, f=function, a=low, b=high)
    return ranges.law("empty", term, context)


def _stepped_back(m: Term, term: Term, context: Context) -> Theorem | None:
    """A power, a product or a sum at m + 1, from the one at m."""
    if term.op not in ("pow", "prod", "sum") or term.args[-1].sort != INT or m in normal(term.args[-1] - m).free:
        return None
    if term.op == "pow":
        law = use("numbers.power_add", context, a=term.args[0], m=normal(term.args[1] - 1), n=ONE)
        return transitive(by_algebra(term, left(law)), law)
    function, low, high = term.args
    if term.op == "prod":
        return use("sums.last_factor", context, f=function, a=low, b=high)
    halves = ranges.split(term, high, context)
    earlier, last = right(halves).args
    equation = ranges.written_out(last, context)
    equation = transitive(equation, _rewritten_in(right(equation), _emptied, context))
    within = ranges.with_body(earlier, context, lambda body, at: _rewritten_in(body, partial(_stepped_back, m), at))
    return continued(halves, within, equation)


def unrollings(goal: Term, premises: Iterable[Theorem]) -> Iterator[Unrolling]:
    parts = list(subterms(goal, under_binders=False))
    for name in _recursive(premises):
        places = _places(name, goal)
        for place in (at for at in places if len(at.free) == 1):
            (n,) = place.free
            if n.sort != INT or numeral(place - n) is None or any(at != place and n in at.free for at in places):
                continue
            for whole in (part for part in parts if part.op in ("sum", "prod") and n not in part.args[1].free):
                if whole.args[2].sort == INT and numeral(whole.args[2] - n) is not None:
                    yield Unrolling(n, normal(whole.args[1] - 1 - whole.args[2] + n))
            if any(part.op == "pow" and n in part.args[1].free for part in parts):
                yield from (Unrolling(n, normal(at - place + n)) for at in places if not at.free)


def _recursive(premises: Iterable[Theorem]) -> Iterator[Term]:
    """The sequences of which a premise holds two neighbouring members, for all indices."""
    for clause in (each for fact in premises for each in clauses_of(fact)):
        for name in (each for each in variables(clause.conclusion) if each.sort.kind == "function"):
            places = _places(name, clause.conclusion)
            if any(normal(at + 1) in places and not at.free.isdisjoint(clause.variables) for at in places):
                yield name


def _places(name: Term, term: Term) -> list[Term]:
    """The indices at which the sequence is taken, but for bound ones."""
    found = (at for each in applications(name, term) for at in arguments_of(each))
    return list(dict.fromkeys(normal(at) for at in found if at.sort == INT and not at.loose))
