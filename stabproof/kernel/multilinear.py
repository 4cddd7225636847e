"""The normal form of products of vectors and matrices.

A matrix atom is a word of matrices, or the outer product of two vector atoms. A vector atom is a word that ends in
a vector. Only single letters are transposed. Of the spellings of one inner product or trace, the least is taken.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import product
from math import prod

from flint import fmpq

from stabproof.kernel.polynomials import MOST_PRODUCTS, Monomial, Polynomial, add, atom, multiply, split
from stabproof.kernel.theorem import Rejected
from stabproof.terms.build import DIM, IDENTITY, inner, outer, trace, transpose
from stabproof.terms.sorts import VEC, is_number
from stabproof.terms.tree import Term


def multilinear(op: str, *arguments: Polynomial) -> Polynomial:
    """An operation that is linear in each argument, from its values at atoms."""
    groups: list[dict[Term, dict[Monomial, fmpq]]] = [{} for _ in arguments]
    for group, argument in zip(groups, arguments, strict=True):
        for monomial, coefficient in argument.items():
            scalar, ((direction, _),) = split(monomial, lambda term: is_number(term.sort))
            group.setdefault(direction.term, {})[scalar] = coefficient
    if prod(map(len, groups)) > MOST_PRODUCTS:
        raise Rejected("the expanded product is too long")
    return add(
        reduce(multiply, [scalars for _, scalars in each], MULTILINEAR[op](*[term for term, _ in each]))
        for each in product(*[group.items() for group in groups])
    )


def letters(word: Term) -> list[Term]:
    return [word.args[0], *letters(word.args[1])] if word.op == "matmul" else [] if word == IDENTITY else [word]


def joined(word: list[Term]) -> Term:
    return reduce(lambda rest, letter: letter @ rest, reversed(word)) if word else IDENTITY


def flipped(word: list[Term]) -> list[Term]:
    own = ("identity", "symmetrized")
    return [x.args[0] if x.op == "transpose" else x if x.op in own else transpose(x) for x in reversed(word)]


def _transposed(a: Term) -> Term:
    return outer(*reversed(a.args)) if a.op == "outer" else joined(flipped(letters(a)))


def _least(words: list[list[Term]]) -> list[Term]:
    return min(words, key=lambda word: (sum(x.op == "transpose" for x in word), [x.key for x in word]))


def _inner(u: Term, v: Term) -> Polynomial:
    (*left, first), (*right, last) = letters(u), letters(v)
    word = _least([[first, *flipped(left), *right, last], [last, *flipped(right), *left, first]])
    return atom(inner(word[0], joined(word[1:])))


def _matmul(a: Term, b: Term) -> Polynomial:
    if b.op == "outer":
        return multilinear("outer", _matmul(a, b.args[0]), atom(b.args[1]))
    if a.op != "outer":
        return atom(joined(letters(a) + letters(b)))
    u, v = a.args
    return (
        multiply(_inner(v, b), atom(u)) if b.sort == VEC else multilinear("outer", atom(u), _matmul(_transposed(b), v))
    )


def _trace(a: Term) -> Polynomial:
    if a.op == "outer":
        return _inner(*a.args)
    turns = [word[k:] + word[:k] for word in (letters(a), flipped(letters(a))) for k in range(len(word))]
    return atom(trace(joined(_least(turns))) if turns else DIM)


MULTILINEAR: dict[str, Callable[..., Polynomial]] = {
    "inner": _inner,
    "matmul": _matmul,
    "trace": _trace,
    "outer": lambda u, v: atom(outer(u, v)),
    "transpose": lambda a: atom(_transposed(a)),
}
