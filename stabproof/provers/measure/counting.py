"""Sums of indicators, which is what a union bound comes to at one outcome.

The number of events that happen is at least 1, or else none of them happens. The goal is proved in both cases.
"""

from __future__ import annotations

from stabproof.kernel.logic import discharge, generalize
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.provers.measure.integrable import follows
from stabproof.provers.methods import Method
from stabproof.provers.tactics import assume, by_cases, instance
from stabproof.terms.build import ONE, ZERO, all_of, negation
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import opened, subterms
from stabproof.terms.tree import Term, make


def by_counting(goal: Term, context: Context) -> Theorem | None:
    parts = list(subterms(goal, under_binders=False))
    count = next(filter(_is_count, parts), None)
    events = [part.args[0] for part in parts if part.op == "ite"]
    if goal.op != "le" or count is None or not events:
        return None
    inner = context.without(Method.UNION_BOUND)
    sign, many = inner.quick(count >= 0), count >= 1
    if_any = inner.assuming(many).quick(goal)
    none = _none_happens(count, negation(many), inner)
    if sign is None or if_any is None or none is None:
        return None
    nothing = inner.knowing(none)
    denials = [found for event in events if (found := _denied(event, nothing))]
    if_none = inner.knowing(sign, *denials).quick(goal) if denials else None
    return None if if_none is None else by_cases(many, if_any, if_none)


def _is_count(term: Term) -> bool:
    if term.op != "sum" or any(end.sort != INT for end in term.args[1:]):
        return False
    body = opened(term.args[0])[1]
    return body.op == "ite" and body.args[1:] == (ONE, ZERO)


def _denied(event: Term, context: Context) -> Theorem | None:
    if event.op != "lt":
        return context.prove(negation(event))
    found = context.prove(event.args[1] <= event.args[0])
    return None if found is None else follows(negation(event), found)


def _none_happens(count: Term, few: Term, context: Context) -> Theorem | None:
    """No event happens, assuming `few`: one that did would split the sum into 1 and two non-negative parts."""
    function, low, high = count.args
    k, body = context.opened(function, count)
    inside = all_of(low <= k, k <= high)
    signs = [context.quick(make("sum", function, *ends) >= 0) for ends in ((low, k - 1), (k + 1, high))]
    if not all(signs):
        return None
    pieces = [
        instance("sums.split", a=low, b=high, c=k, f=function),
        instance("sums.split", a=low, b=k, c=k - 1, f=function),
        instance("sums.single", a=k, f=function),
    ]
    denial = follows(negation(body.args[0]), assume(inside), assume(few), *pieces, *filter(None, signs))
    return generalize(discharge(denial, inside), k)
