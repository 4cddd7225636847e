"""A linear function of a finite sum of vectors or matrices is the sum of its values."""

from __future__ import annotations

from collections.abc import Callable

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import congruence, generalize, instantiate, modus_ponens
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.derived import SUFFIXES
from stabproof.provers.matrices.rewriting import coefficients, letters_of, zero_of
from stabproof.provers.steps import PATIENCE, inside, use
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
from stabproof.terms.build import ONE, eq, negation, total
from stabproof.terms.sorts import INT
from stabproof.terms.substitution import fresh, replace, subterms
from stabproof.terms.tree import Term, lam, make


def through_sum(linear: Callable[[Term], Term], whole: Term) -> Theorem:
    """linear(sum(f(k))) = sum(linear(f(k))), by induction on the upper limit."""
    f, low, high = whole.args
    k = fresh("k", INT, [linear(whole)])
    n = fresh("n", INT, [linear(whole)])
    g = lam(k, linear(f(k)))

    def claim(last: Term) -> Term:
        return eq(linear(make("sum", f, low, last)), make("sum", g, low, last))

    def law(name: str, function: Term, *known: Theorem, **values: Term) -> Theorem:
        found = instance(f"sums.{name}{SUFFIXES.get(function.sort.parts[1], '')}", f=function, **values)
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


def as_sum(atom: Term) -> Theorem | None:
    """A word, an inner product or a trace that holds a sum once is a sum."""
    wholes = [each for letter in letters_of(atom) if (each := _unturned(letter)).op == "sum"]
    if len(wholes) != 1 or any(end.sort != INT for end in wholes[0].args[1:]):
        return None
    if sum(wholes[0] in subterms(letter) for letter in letters_of(atom)) > 1:
        return None
    return through_sum(lambda part: replace(atom, {wholes[0]: part}), wholes[0])


def _unturned(letter: Term) -> Term:
    return letter.args[0] if letter.op == "transpose" else letter


def vanishing_termwise(array: Term, context: Context) -> Theorem | None:
    """That a combination of sums over one range is 0, since that of their terms is."""
    parts = coefficients(array)
    laws = [law for atom in parts if (law := as_sum(atom)) is not None]
    if (
        not parts
        or len(laws) < len(parts)
        or len({normal_form(right(law).args[end]) for law in laws for end in (1, 2)}) > 2
    ):
        return None
    at = inside(right(laws[0]), context, array)
    body = total(times * right(law).args[0](at.point) for times, law in zip(parts.values(), laws, strict=True))
    if (each := at.context.prove(eq(body, zero_of(array)), Effort.STANDARD)) is None:
        return None
    low, high = right(laws[0]).args[1:]
    values = {"f": at.function(body), "g": at.function(zero_of(array)), "a": low, "b": high}
    zero = use(f"sums.termwise{SUFFIXES[array.sort]}", context, at.everywhere(each), **values)
    before, after = (
        total(c * side(law) for c, law in zip(parts.values(), laws, strict=True)) for side in (left, right)
    )
    pushed = congruence(before, after, *laws)
    start = transitive(by_algebra(array, left(pushed)), pushed, by_algebra(right(pushed), left(zero)))
    return transitive(start, zero, by_algebra(right(zero), zero_of(array)))


def last_term(longer: Term, shorter: Term, context: Context) -> Theorem | None:
    """The step between two sums of the same terms, of which one has one more."""
    if longer.op != "sum" or shorter.op != "sum":
        return None
    f, low, high = longer.args
    if (
        shorter.args[:2] != (f, low)
        or high.sort != INT
        or low.sort != INT
        or normal_form(high - shorter.args[2]) != ONE
    ):
        return None
    suffix = SUFFIXES[longer.sort]
    split = context.axiom(f"sums.split{suffix}", f=f, a=low, b=high, c=shorter.args[2])
    single = instance(f"sums.single{suffix}", f=f, a=high)
    if split is None:
        return None
    return transitive(
        split, by_algebra(right(split), shorter + left(single)), replacing(shorter + left(single), single)
    )
