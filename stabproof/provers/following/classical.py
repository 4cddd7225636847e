"""The inequalities that authors use without a word, at the terms that a step writes.

Multiplied out, a step no longer shows which sums its author had in mind. So these are read off it as it was typed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain, combinations, islice

from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens
from stabproof.kernel.signs import sign
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.sums.classical import cauchy_schwarz_law, triangle_law
from stabproof.provers.accumulation.sums.ranges import counted
from stabproof.provers.algebra.laws import law
from stabproof.provers.context import Context
from stabproof.provers.following.parts import extrema_in
from stabproof.provers.following.signing import below_sum
from stabproof.provers.following.sizes import of_square, of_word, size_of, triangle
from stabproof.provers.following.supplying import Premise, Show, stated
from stabproof.provers.matching import match, summands, triggers
from stabproof.provers.order.shapes import by_shape
from stabproof.provers.steps import PATIENCE, generalized, inside, is_finite_sum, need, required
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume, instance, left, normal, parts_of, right
from stabproof.terms.build import ONE, TRUE, conjuncts, declare, norm, product_of, ranged, rational, sqrt, total
from stabproof.terms.sorts import INT, REAL, VEC, function, is_number
from stabproof.terms.substitution import opened, subterms, variables
from stabproof.terms.tree import Term, lam, var

_Bound = tuple[Term, Callable[[Context], Theorem]]
_COST = 0.4
_MOST_TERMS = 4


def classical(sources: Iterable[Term]) -> Iterator[Premise]:
    for part in subterms(*sources, under_binders=False):
        if part.op in _BOUNDS and part.free and all(arg.sort in (INT, REAL, VEC) for arg in part.args):
            for bound, prove in _BOUNDS[part.op](part):
                yield Premise("le", bound.args[1] - bound.args[0], prove, _COST)


def among_sums(gap: Term, show: Show) -> Iterator[Premise]:
    """The triangle inequality for a sum; and a sum is at least any one of its terms, if none is negative."""
    parts = list(subterms(gap, under_binders=False))
    yield from classical(part for part in parts if part.op in ("norm", "abs") and is_finite_sum(part.args[0]))
    for whole in (part for part in parts if is_finite_sum(part) and part.sort != VEC and is_number(part.sort)):
        index, body = opened(whole.args[0], [gap])
        for member in triggers(body, frozenset([index]))[:1]:
            found = (match(member, part, frozenset([index]), {}) for part in parts if part.op == member.op)
            for place in islice(dict.fromkeys(each[index] for each in chain(*found) if each), 2):
                yield Premise("le", whole - whole.args[0](place), partial(_below_sum, whole, place, show), _COST)


def among_extrema(gap: Term, context: Context, show: Show) -> Iterator[Premise]:
    """A supremum is at least its body at each of the gap's variables that is known to lie in its set."""
    for extremum in extrema_in(gap):
        function, within = extremum.args
        for point in (each for each in variables(gap) if each.sort == function.data and each not in extremum.free):
            if all(each == TRUE or context.stated(each) for each in conjuncts(within(point))):
                yield from stated(instance(f"suprema.{extremum.op}_bound", f=function, inside=within, x=point), show)


def _below_sum(whole: Term, place: Term, show: Show, context: Context) -> Theorem:
    _, low, high = whole.args
    within = inside(whole, context, place)
    signs = within.everywhere(show(within.body >= 0, within.context))
    return below_sum(whole, place, context, signs, show(low <= place, context), show(place <= high, context))


def _known(theorem: Callable[[], Theorem], context: Context) -> Theorem:
    return required(context.discharged(theorem()))


def _evident(square: Term) -> _Bound:
    return square >= 0, partial(_known, partial(sign, square >= 0))


def _routine(bound: Term) -> _Bound:
    return bound, lambda context: need(context, bound)


def _of_sum(whole: Term, general: Callable[[bool], Theorem], context: Context) -> Theorem:
    with context.clock.paused():  # the law is derived once in a process
        theorem = general(whole.sort == VEC)
    return required(context.discharged(instantiate(theorem, *whole.args)))


def _of_size(size: Term) -> Iterator[_Bound]:
    """The triangle inequality."""
    (inner,), terms = size.args, summands(size.args[0])
    if is_finite_sum(inner):
        index, body = opened(inner.args[0], [inner])
        yield size <= ranged("sum", size_of(body), index, *inner.args[1:]), partial(_of_sum, inner, triangle_law)
    elif 1 < len(terms) <= _MOST_TERMS:
        yield size <= total(map(size_of, terms)), partial(triangle, terms)
    elif len(word := _word(inner)) > 1:
        yield size <= product_of(map(size_of, word)), partial(of_word, word)
    if size.op == "abs":
        yield from (_routine(side <= size) for side in (inner, -inner))
        if inner.op == "inner":
            yield _routine(size <= norm(inner.args[0]) * norm(inner.args[1]))


def _word(term: Term) -> list[Term]:
    return [term.args[0], *_word(term.args[1])] if term.op == "matmul" and term.sort == VEC else [term]


def _of_power(power: Term) -> Iterator[_Bound]:
    """A square is not negative, and that of a sum of n terms is at most n times the sum of theirs."""
    if rational(power.args[1]) != 2:
        return
    base = power.args[0].args[0] if power.args[0].op in ("norm", "abs") else power.args[0]
    if normal(power).op == "add":
        yield _evident(power)
    if len(word := _word(base)) > 1:
        yield power <= product_of(map(size_of, word)) ** 2, partial(of_square, word)
    if is_finite_sum(base):
        (index, body), (low, high) = opened(base.args[0], [base]), base.args[1:]
        squares = ranged("sum", size_of(body) ** 2, index, low, high)
        yield power <= (high + 1 - low) * squares, partial(_of_sum, base, _mean_square_law)
    elif 1 < len(terms := summands(base)) <= _MOST_TERMS:
        yield _evident(total(size_of(a - b) ** 2 for a, b in combinations(terms, 2)))


@cache
def _mean_square_law(vectors: bool) -> Theorem:
    """forall f, a, b with a <= b + 1: the square of the sum is at most the count times the sum of the squares."""
    (a, b, k), f = declare("a b k", INT), var("f", function(INT, VEC if vectors else REAL))
    size = size_of(f(k))
    schwarz = instantiate(cauchy_schwarz_law(), lam(k, size), lam(k, ONE), lam(k, size**2), a, b)
    schwarz = modus_ponens(schwarz, generalize(smt(left(schwarz).args[0](k), "real", PATIENCE), k))
    spread = instantiate(triangle_law(vectors), f, a, b)
    count = counted(a, b, new_context([assume(a <= b + 1)]))
    squares = ranged("sum", size**2, k, a, b)
    parts = [left(spread), right(spread), squares, left(count), a, b]
    goal = left(spread) ** 2 <= (b + 1 - a) * squares
    proof = by_shape(goal, [schwarz, spread, count, sign(left(spread) >= 0)], parts, "real")
    return generalized(discharge(proof, a <= b + 1), f, a, b)


def _of_inner(inner: Term) -> Iterator[_Bound]:
    u, v = inner.args
    if u == v:
        yield _evident(inner)
    else:
        yield from (_routine(side <= norm(u) * norm(v)) for side in (inner, -inner))


def _of_exponential(power: Term) -> Iterator[_Bound]:
    yield 1 + power.args[0] <= power, partial(_known, partial(instance, "numbers.exp_tangent", x=power.args[0]))


def _of_logarithm(value: Term) -> Iterator[_Bound]:
    def prove(context: Context) -> Theorem:
        return parts_of(_known(partial(law, "log_tangent", a=value.args[0]), context))[0]

    yield value <= value.args[0] - 1, prove


def _of_root(root: Term) -> Iterator[_Bound]:
    if 1 < len(terms := summands(root.args[0])) <= _MOST_TERMS and all(each.op != "neg" for each in terms):
        bound = root <= total(map(sqrt, terms))
        yield bound, lambda context: by_shape(bound, [need(context, each >= 0) for each in terms], terms, "real")


def _of_extreme(extreme: Term) -> Iterator[_Bound]:
    yield from (_routine(extreme <= each if extreme.op == "min" else each <= extreme) for each in extreme.args)


_BOUNDS: dict[str, Callable[[Term], Iterator[_Bound]]] = {
    "norm": _of_size,
    "abs": _of_size,
    "pow": _of_power,
    "inner": _of_inner,
    "exp": _of_exponential,
    "log": _of_logarithm,
    "sqrt": _of_root,
    "min": _of_extreme,
    "max": _of_extreme,
}
