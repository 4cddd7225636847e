"""Undoing one operation on one side of a relation. Each step is an equivalence, by a law for variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from stabproof.kernel.logic import instantiate
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.laws import law
from stabproof.provers.steps import PATIENCE, generalized
from stabproof.terms.build import (
    ONE,
    absolute,
    all_of,
    any_of,
    declare,
    eq,
    exp,
    log,
    maximum,
    minimum,
    product_of,
    rational,
    sqrt,
    total,
)
from stabproof.terms.tree import Term, make

_TURNED = {"<=": ">=", ">=": "<=", "<": ">", ">": "<", "=": "="}


class Shape(NamedTuple):
    """A relation with the unknown on its left."""

    left: Term
    sign: str
    right: Term

    @property
    def formula(self) -> Term:
        if self.sign == "=":
            return eq(self.left, self.right)
        op = "le" if "=" in self.sign else "lt"
        return make(op, self.left, self.right) if "<" in self.sign else make(op, self.right, self.left, hint=">")

    def to(self, left: Term, right: Term, turned: bool = False) -> Term:
        return Shape(left, _TURNED[self.sign] if turned else self.sign, right).formula


def shape_of(relation: Term, x: Term) -> Shape:
    sign, (low, high) = {"le": "<=", "lt": "<", "eq": "="}[relation.op], relation.args
    return Shape(low, sign, high) if x in low.free else Shape(high, _TURNED[sign], low)


u, b, c, d = declare("u b c d")
_Law = tuple[list[Term], Term, Callable[[Shape], Term]]  # premises, the left side, and what the relation comes to


def _both(shape: Shape, first: Term, second: Term, is_greatest: bool) -> Term:
    return (all_of if ("<" in shape.sign) == is_greatest else any_of)(shape.to(first, b), shape.to(second, b))


def _root() -> Term:
    return (sqrt(d**2 + 4 * c * b) - d) / (2 * c)


_LAWS: dict[str, _Law] = {
    "plus": ([], u + c, lambda shape: shape.to(u, b - c)),
    "negative": ([], -u, lambda shape: shape.to(u, -b, True)),
    "times": ([c > 0], u * c, lambda shape: shape.to(u, b / c)),
    "times a negative": ([c < 0], u * c, lambda shape: shape.to(u, b / c, True)),
    "over": ([c > 0], u / c, lambda shape: shape.to(u, b * c)),
    "under": ([u > 0, b > 0], c / u, lambda shape: shape.to(u, c / b, True)),
    "exp": ([b > 0], exp(u), lambda shape: shape.to(u, log(b))),
    "log": ([u > 0], log(u), lambda shape: shape.to(u, exp(b))),
    "logs": ([u > 0, b > 0], u, lambda shape: shape.to(log(u), log(b))),
    "sqrt": ([u >= 0, b >= 0], sqrt(u), lambda shape: shape.to(u, b**2)),
    "square": ([u >= 0, b >= 0], u**2, lambda shape: shape.to(u, sqrt(b))),
    "any square": ([b >= 0], u**2, lambda shape: shape.to(absolute(u), sqrt(b))),
    "abs": ([], absolute(u), lambda shape: _both(shape, u, -u, True)),
    "max": ([], maximum(u, c), lambda shape: _both(shape, u, c, True)),
    "min": ([], minimum(u, c), lambda shape: _both(shape, u, c, False)),
    "quadratic": ([u >= 0, c > 0, b > 0], c * u**2 + d * u, lambda shape: shape.to(u, _root())),
    "weak quadratic": ([u >= 0, c > 0, b >= 0], c * u**2 + d * u, lambda shape: shape.to(u, _root())),
}
_REASONS: dict[str, Callable[[], Theorem]] = {
    "exp": lambda: law("log_against", a=b, b=u),
    "log": lambda: law("log_against", a=u, b=b),
    "logs": lambda: law("log_increasing", a=u, b=b),
}


@cache
def _general(name: str, sign: str) -> Theorem:
    premises, left, result = _LAWS[name]
    shape = Shape(left, sign, b)
    statement = make("implies", all_of(*premises), eq(shape.formula, result(shape)))
    reasons = [_REASONS[name]()] if name in _REASONS else []
    return generalized(smt(statement, "linear" if reasons else "real", PATIENCE, *reasons), u, b, c, d)


def step(name: str, shape: Shape, inner: Term, other: Term = ONE, third: Term = ONE) -> Theorem:
    """`premises -> (old = new)`, where the old relation is the shape's, up to algebra."""
    return instantiate(_general(name, shape.sign), inner, shape.right, other, third)


def steps(shape: Shape, x: Term) -> Iterator[Theorem]:
    """The ways to take the outermost operation off the left side, if the unknown is in only one of its arguments."""
    op, args = shape.left.op, shape.left.args
    moving, fixed = [each for each in args if x in each.free], [each for each in args if x not in each.free]
    if op in ("max", "min") and shape.sign != "=":
        yield step(op, shape, args[0], args[1] if len(args) == 2 else make(op, *args[1:]))
    elif op == "add" and fixed:
        yield step("plus", shape, total(moving), total(fixed))
    elif op == "mul" and fixed:
        yield from (step(name, shape, product_of(moving), product_of(fixed)) for name in ("times", "times a negative"))
    elif op == "div" and fixed == [args[1]]:
        yield from (step("over", shape, *args), step("times a negative", shape, args[0], 1 / args[1]))
    elif op == "div" and fixed:
        yield step("under", shape, args[1], args[0])
    elif op == "pow" and rational(args[1]) == 2:
        yield from (step(name, shape, args[0]) for name in ("square", "any square"))
    elif op in ("neg", "exp", "log", "sqrt") or (op == "abs" and shape.sign != "="):
        yield step("negative" if op == "neg" else op, shape, args[0])
