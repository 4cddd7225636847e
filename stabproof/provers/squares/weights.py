"""Weights for Hölder's inequality that leave a true inequality at sample points. Importing this loads NumPy.

A weight is a product of factors of its term, perhaps times or over a linear form. Where the terms are cyclic shifts of
one another, so are their weights, and all small linear forms are tried.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import gcd, prod
from typing import Any

import numpy as np

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.theorem import Rejected
from stabproof.provers.algebra.combination import gap_of
from stabproof.provers.algebra.fractions import factors_of
from stabproof.provers.context import Context
from stabproof.terms.build import ONE, product_of, total
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import operations, substitute, variables
from stabproof.terms.tree import Term

_OPERATIONS: dict[str, Any] = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: prod(parts),
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
    "sqrt": np.sqrt,
    "abs": np.abs,
}
_POINTS, _TIE = 1_200, 1e-9


def proposed(powers: Sequence[Term], bound: Term, n: int, from_below: bool, context: Context) -> Iterator[list[Term]]:
    """`powers` and `bound` are the n-th powers of the terms and of the other side. The simplest weights come first."""
    names = sorted(variables(*powers, bound), key=repr)
    if not 0 < len(names) <= 5 or any(name.sort != REAL for name in names):
        return
    with np.errstate(all="ignore"):
        at = _points(names, context)
        sizes, other = np.array([_value(each, at) for each in powers]), _value(bound, at)
    for weights in _candidates(powers, names, n):
        context.check_time()
        with np.errstate(all="ignore"):
            w = np.array([_value(each, at) for each in weights])
            if from_below:
                ratio = other * (w ** (n + 1) / sizes).sum(0) / w.sum(0) ** (n + 1)
            else:
                ratio = w.sum(0) ** (n - 1) * (sizes / w ** (n - 1)).sum(0) / other
        if (w > 0).all() and (ratio <= 1 + _TIE).all():
            yield weights


def _candidates(powers: Sequence[Term], names: list[Term], n: int) -> Iterator[list[Term]]:
    shifts = [dict(zip(names, names[count:] + names[:count], strict=True)) for count in range(len(names))]
    images = [normal_form(factors_of(substitute(powers[0], shift)).term) for shift in shifts]
    if not all(normal_form(each) in images for each in powers):
        yield [ONE] * len(powers)
        for least in (1, n):
            yield [product_of(base for base, k in factors_of(each).powers if k >= least) for each in powers]
        return
    chosen = [shifts[images.index(normal_form(each))] for each in powers]
    factors = factors_of(powers[0]).powers[:4]
    choices = [dict.fromkeys((0, 1 if k > 0 else -1, int(k / n), k // n)) for _, k in factors]
    bases = [
        (product_of(base**k for (base, _), k in zip(factors, counts, strict=True) if k), _cost(factors, counts, n))
        for counts in product(*choices)
    ]
    rows = [row for row in product(range(6 if len(names) < 4 else 3), repeat=len(names)) if gcd(*row) == 1]
    forms = [total(k * name for k, name in zip(row, names, strict=True) if k) for row in sorted(rows, key=sum)]
    for extras in ([ONE], forms, [1 / form for form in forms]):
        moved = [[substitute(extra, shift) for shift in chosen] for extra in extras]
        for base, _ in sorted(bases, key=lambda pair: pair[1]):
            own = [substitute(base, shift) for shift in chosen]
            yield from ([a * b for a, b in zip(own, each, strict=True)] for each in moved)


def _cost(factors: Sequence[tuple[Term, int]], counts: Sequence[int], n: int) -> int:
    """Roughly the degree of the common denominator that the weights leave."""
    return sum(
        len(repr(base)) * (max(k - (n + 1) * own, 0) + abs(own)) for (base, k), own in zip(factors, counts, strict=True)
    )


def _value(term: Term, at: dict[Term, Any]) -> Any:
    if term not in at:
        if term.op == "num":
            return np.full(len(next(iter(at.values()))), float(term.data))
        if term.op not in _OPERATIONS:
            raise Rejected("the term is not algebraic")
        value = _OPERATIONS[term.op](*(_value(arg, at) for arg in term.args))
        if term.op == "mul":
            return value
        at[term] = value
    return at[term]


def _points(names: list[Term], context: Context) -> dict[Term, Any]:
    """Positive points that meet the facts, many of them near ties and near the boundary, where bounds are tight."""
    random, shape = np.random.default_rng(0), (len(names), _POINTS)
    spread = random.choice([0.02, 0.2, 1, 3], _POINTS)
    points = np.exp(random.normal(size=shape) * spread) * np.where(random.random(shape) < 0.15, 1e-4, 1)
    points *= np.exp(random.normal(size=_POINTS))
    known = {*_OPERATIONS, "var", "num", "le", "lt", "eq"}
    facts = [
        each for each in context.formulas if gap_of(each) and each.free <= set(names) and operations(each) <= known
    ]

    def slack(fact: Term, where: Any) -> Any:
        return _value(fact.args[1] - fact.args[0], dict(zip(names, where, strict=True)))

    for fact in sorted(facts, key=lambda each: each.op == "eq"):
        low, high = np.full(_POINTS, -20.0), np.full(_POINTS, 20.0)
        start = np.sign(slack(fact, points * np.exp(low)))
        crossing = start != np.sign(slack(fact, points * np.exp(high)))
        for _ in range(55 * crossing.any()):
            middle = (low + high) / 2
            before = np.sign(slack(fact, points * np.exp(middle))) == start
            low, high = np.where(before, middle, low), np.where(before, high, middle)
        moved = crossing & ((fact.op == "eq") | (slack(fact, points) < 0))
        points = np.where(moved, points * np.exp(low), points)
    for fact in facts:
        gaps = slack(fact, points)
        points = points[:, (gaps > -_TIE) & ((gaps < _TIE) | (fact.op != "eq"))]
    if points.shape[1] < 20:
        raise Rejected("too few points meet the facts")
    return dict(zip(names, points, strict=True))
