"""A linear function of a finite sum of vectors or matrices is the sum of its values."""

from __future__ import annotations

from collections.abc import Callable

from stabproof.kernel.logic import congruence, generalize, instantiate, modus_ponens
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.steps import PATIENCE
from stabproof.provers.tactics import (
    assume,
    by_algebra,
    by_cases,
    by_induction,
    instance,
    left,
    replacing,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import eq, negation
from stabproof.terms.sorts import INT, MAT, VEC
from stabproof.terms.substitution import fresh
from stabproof.terms.tree import Term, lam, make

_SUFFIX = {VEC: "_vectors", MAT: "_matrices"}


def through_sum(linear: Callable[[Term], Term], whole: Term) -> Theorem:
    """linear(sum(f(k))) = sum(linear(f(k))), by induction on the upper limit."""
    f, low, high = whole.args
    k = fresh("k", INT, [linear(whole)])
    n = fresh("n", INT, [linear(whole)])
    g = lam(k, linear(f(k)))

    def claim(last: Term) -> Term:
        return eq(linear(make("sum", f, low, last)), make("sum", g, low, last))

    def law(name: str, function: Term, *known: Theorem, **values: Term) -> Theorem:
        found = instance(f"sums.{name}{_SUFFIX.get(function.sort.parts[1], '')}", f=function, **values)
        return (
            modus_ponens(found, smt(left(found), "linear", PATIENCE, *known))
            if found.conclusion.op == "implies"
            else found
        )

    def shown(last: Term, ours: Theorem, theirs: Theorem, *known: Theorem) -> Theorem:
        """From what each of the two sums equals."""
        first = congruence(linear(left(ours)), linear(right(ours)), ours)
        if known:
            middle = linear(right(ours).args[0]) + linear(right(ours).args[1])
            first = transitive(first, by_algebra(right(first), middle), replacing(middle, *known))
        return transitive(first, by_algebra(right(first), right(theirs)), symmetric(theirs))

    def empty(last: Term, *known: Theorem) -> Theorem:
        return shown(last, *(law("empty", each, *known, a=low, b=last) for each in (f, g)))

    def longer(function: Term) -> Theorem:
        split = law("split", function, assume(low - 1 <= n), a=low, b=n + 1, c=n)
        return transitive(split, replacing(right(split), law("single", function, a=n + 1)))

    step = shown(n + 1, longer(f), longer(g), assume(claim(n)))
    upward = by_induction(n, claim(n), low - 1, empty(low - 1), step)
    reached = low - 1 <= high
    usual = modus_ponens(instantiate(generalize(upward, n), high), assume(reached))
    return by_cases(reached, usual, empty(high, assume(negation(reached))))
