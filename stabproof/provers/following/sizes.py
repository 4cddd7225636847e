"""Bounds among the norms of a gap. Its products of norms tell how the author took a vector or a matrix apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, combinations, permutations, product
from operator import matmul, mul
from typing import NamedTuple

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import polynomial
from stabproof.kernel.signs import NONNEGATIVE, NONPOSITIVE, sign, weighted_sum
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.fractions import factors_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.following.signing import has_sign, is_operator_norm, signs_in
from stabproof.provers.following.supplying import Premise
from stabproof.provers.order.shapes import by_shape
from stabproof.provers.steps import need, required, scaled
from stabproof.provers.tactics import assume, by_algebra, carry, instance, normal, obtain, parts_of, restate, right
from stabproof.terms.build import ONE, absolute, inner, norm, product_of, total
from stabproof.terms.sorts import EXT, MAT, VEC, is_number
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term
from stabproof.vocabulary.matrices import OPERATOR_NORM

_MOST_SIZES, _MOST_PRODUCTS, _LONGEST = 6, 10, 5
_Word = tuple[Term, ...]  # factors whose product is a number, a vector or a matrix


class _Part(NamedTuple):
    times: Term
    word: _Word


def size_of(term: Term) -> Term:
    return norm(term) if term.sort == VEC else OPERATOR_NORM(term) if term.sort == MAT else absolute(term)


def among_sizes(gap: Term, context: Context) -> Iterator[Premise]:
    yield from _regrouped(gap)
    products = list(dict.fromkeys(_products(gap)))
    if len(products) > _MOST_PRODUCTS:
        return
    for whole in (factors[0] for factors in products if len(factors) == 1):
        words = (word for factors in products if factors != (whole,) for word in _words(factors, whole))
        if parts := _taken_apart(whole, list(dict.fromkeys(words))):
            yield Premise("le", _bound(parts, context) - size_of(whole), partial(_by_parts, whole, parts))
    for factors in (each for each in products if not any(is_number(x.sort) for x in each)):
        for word, times in product(_words(factors, ONE), (ONE, -ONE)):
            gap = _sizes(word) - times * _joined(word)
            yield Premise("le", gap, partial(_below_size, times * _joined(word), [_Part(times, word)]), 0.2)


def _regrouped(gap: Term) -> Iterator[Premise]:
    """The triangle inequality for two or three terms, however their insides are grouped."""
    sizes = [part for part in subterms(gap, under_binders=False) if part.op in ("norm", "abs") and part.sort != EXT]
    for whole in sizes if 2 < len(sizes) <= _MOST_SIZES else ():
        others = [size.args[0] for size in sizes if size is not whole and size.op == whole.op]
        for parts in chain(combinations(others, 2), combinations(others, 3)):
            for signs in product((1, -1), repeat=len(parts)):
                if not poly.add(map(poly.scale, map(polynomial, (*parts, *whole.args)), (*signs, -1))):
                    terms = [times * each for times, each in zip(signs, parts, strict=True)]
                    yield Premise("le", total(map(size_of, parts)) - whole, partial(triangle, terms))


def _products(gap: Term) -> Iterator[_Word]:
    """What each term of the gap takes the norms of, and each of those alone if all terms share the rest."""
    found = []
    for monomial in polynomial(gap):
        sized = (atom.term for atom, n in monomial for _ in range(int(n)) if _is_a_size(atom.term))
        if 0 < len(factors := [each.args[0] for each in sized]) <= _LONGEST:
            found.append(factors)
    shared = [each for each in found[0] if all(each in other for other in found)] if found else []
    for factors in found:
        yield tuple(factors)
        if shared and (rest := tuple(each for each in factors if each not in shared)):
            yield rest


def _is_a_size(term: Term) -> bool:
    return (term.op in ("norm", "abs") and term.sort != EXT) or is_operator_norm(term)


def _words(factors: _Word, like: Term) -> Iterator[_Word]:
    """The orders in which they have a product of that sort. The numbers of a vector are left to its multiplier."""
    numbers, matrices, vectors = ([x for x in factors if test(x.sort)] for test in (is_number, MAT.__eq__, VEC.__eq__))
    if not is_number(like.sort):
        if len(vectors) == (like.sort == VEC) and (matrices or vectors):
            yield from ((*order, *vectors) for order in permutations(matrices))
    elif len(vectors) == 2:
        ends = permutations(vectors) if matrices else [tuple(vectors)]
        yield from ((*numbers, u, *order, v) for u, v in ends for order in permutations(matrices))
    elif not (matrices or vectors):
        yield factors


def _joined(word: Sequence[Term]) -> Term:
    first, *rest = word
    if not rest:
        return first
    return (mul if is_number(first.sort) else inner if first.sort == VEC else matmul)(first, _joined(rest))


def _bound(parts: Sequence[_Part], context: Context) -> Term:
    return total(_weight(times, context) * _sizes(word) for times, word in parts)


def _sizes(word: Sequence[Term]) -> Term:
    return product_of(map(size_of, word))


def _by_direction(term: Term) -> dict[poly.Monomial, Term]:
    groups: dict[poly.Monomial, dict[poly.Monomial, object]] = {}
    for monomial, times in polynomial(term).items():
        scalar, direction = poly.split(monomial, lambda each: is_number(each.sort) != is_number(term.sort))
        groups.setdefault(direction, {})[scalar] = times
    return {direction: poly.as_term(times) for direction, times in groups.items()}  # type: ignore[arg-type]


def _taken_apart(whole: Term, words: Sequence[_Word]) -> list[_Part]:
    """As multiples of the words. Each is fixed in turn by a direction that no other has."""
    left, parts = {word: _by_direction(_joined(word)) for word in words}, []
    while rest := _by_direction(whole):
        own = (
            (word, direction, times)
            for word, directions in left.items()
            for direction, times in directions.items()
            if sum(direction in other for other in left.values()) == 1
        )
        if (found := next(own, None)) is None:
            return []
        word, direction, times = found
        del left[word]
        if direction in rest:
            parts.append(_Part(factors_of(rest[direction] / times).term, word))
            whole = normal(whole - parts[-1].times * _joined(word))
    return parts


def _weight(times: Term, context: Context) -> Term:
    signs = signs_in(times, context).signs
    return times if signs <= NONNEGATIVE else -times if signs <= NONPOSITIVE else absolute(times)


def triangle(terms: Sequence[Term], _: Context) -> Theorem:
    goal = size_of(total(terms)) <= total(map(size_of, terms))
    if terms[0].sort != VEC:
        return by_shape(goal, [], terms)
    steps = [instance("vectors.triangle", u=total(terms[:at]), v=terms[at]) for at in range(1, len(terms))]
    return weighted_sum(goal, (1,) * len(steps), *steps)


def _lemma(name: str, context: Context, **values: Term) -> list[Theorem]:
    return parts_of(required(context.lemma(name, Effort.STANDARD, **values)))


def of_word(word: Sequence[Term], context: Context) -> Theorem:
    """The size of a product that is a number or a vector is at most the product of the sizes."""
    first, *rest = word
    size, own = size_of(_joined(word)), size_of(first)
    if not rest:
        return required(context.stated(size <= own))
    value = own * size_of(_joined(rest))
    if first.sort == MAT:
        step = _lemma("operator_norm_bound", context, A=first, v=_joined(rest))[-1]
    else:
        step = need(context, size <= value) if first.sort == VEC else _by_squares(size, value, context)
    others = scaled(of_word(rest, context), required(has_sign(own >= 0, context)))
    return weighted_sum(size <= _sizes(word), (1, 1), step, others)


def _by_squares(size: Term, value: Term, context: Context) -> Theorem:
    premises = [sign(size >= 0), required(has_sign(value >= 0, context)), by_algebra(size**2, value**2)]
    return by_shape(size <= value, premises, [size, value], "real")


def of_square(word: Sequence[Term], context: Context) -> Theorem:
    bound = of_word(word, context)
    low, high = bound.conclusion.args
    return by_shape(low**2 <= high**2, [bound, sign(low >= 0)], [low, high], "real")


def _of_sum(parts: Sequence[_Part], context: Context) -> Theorem:
    terms = [times * _joined(word) for times, word in parts]
    steps = [triangle(terms, context)]
    for (times, word), term in zip(parts, terms, strict=True):
        weight = required(has_sign(_weight(times, context) >= 0, context))
        steps.append(_by_squares(size_of(term), right(weight) * size_of(_joined(word)), context))
        steps.append(scaled(of_word(word, context), weight))
    return weighted_sum(size_of(total(terms)) <= _bound(parts, context), (1,) * len(steps), *steps)


def _below_size(number: Term, parts: Sequence[_Part], context: Context) -> Theorem:
    below = by_shape(number <= absolute(number), [], [number])
    return weighted_sum(number <= _bound(parts, context), (1, 1), below, _of_sum(parts, context))


def _by_parts(whole: Term, parts: Sequence[_Part], context: Context) -> Theorem:
    """A matrix is taken at a unit vector at which it attains its norm."""
    if whole.sort != MAT:
        return _of_sum(parts, context)
    existence = _lemma("operator_norm_attained", context, A=whole)[-1]
    v = context.fresh("#v", VEC, whole, *(x for times, word in parts for x in (times, *word)))
    known = parts_of(assume(existence.conclusion.args[0](v)))
    unit, attained = (each for each in known if each.conclusion.op == "eq" and each.conclusion.args[0].op == "norm")
    bound = _of_sum([_Part(times, (*word, v)) for times, word in parts], context)
    sizes = _bound(parts, context)
    proof = carry(restate(bound, norm(whole @ v) <= sizes * norm(v)), size_of(whole) <= sizes * ONE, attained, unit)
    return obtain(existence, v, proof)
