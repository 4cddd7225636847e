"""Arithmetic on [-oo, oo], reduced to formulas about real numbers.

This file fixes what each operation does at infinity. Where an author's term has no value (`terms/definedness.py`),
the choice is arbitrary: oo - oo is oo, and oo/oo, sqrt(-oo) and log(-oo) are 0.
"""

from __future__ import annotations

from functools import lru_cache, reduce
from typing import NamedTuple

from stabproof.kernel.theorem import rule
from stabproof.terms.build import FALSE, MINUS_OO, OO, TRUE, ZERO, all_of, any_of, eq, ite, lt, negation, rational, real
from stabproof.terms.signature import CONNECTIVES, ELEMENTARY, RELATIONS
from stabproof.terms.sorts import EXT
from stabproof.terms.tree import Term, make, rebuild


class _Parts(NamedTuple):
    """When a term is oo, when it is -oo, and its value when it is neither."""

    top: Term
    bottom: Term
    value: Term

    @property
    def infinite(self) -> Term:
        return any_of(self.top, self.bottom)

    @property
    def real(self) -> Term:
        return (
            self.value
            if self.value.op == "real" and self.top == eq(self.value.args[0], OO)
            else _if(self.infinite, ZERO, self.value)
        )

    @property
    def positive(self) -> Term:
        return any_of(self.top, all_of(negation(self.bottom), _is_positive(self.value)))

    @property
    def opposite(self) -> _Parts:
        return _Parts(self.bottom, self.top, -self.value)


@rule
def lower(term: Term) -> Term:
    """A formula or real term equals one with each extended atom A only in `A = oo`, `A = -oo` and `real(A)`."""
    return eq(term, lowered(term))


@lru_cache(maxsize=20_000)
def lowered(term: Term) -> Term:
    op, args = term.op, term.args
    if term.sort == EXT or op in ("lam", "call", "apply") or not args:
        return term
    if all(arg.sort != EXT for arg in args):
        parts = [lowered(arg) for arg in args]
        if op in CONNECTIVES - {"implies"} and any(new != old for new, old in zip(parts, args, strict=True)):
            return negation(*parts) if op == "not" else (all_of if op == "and" else any_of)(*parts)
        return rebuild(term, parts)
    if op in RELATIONS:
        return _relation(op, _parts(args[0]), _parts(args[1]))
    if op == "div":
        return _quotient(_parts(args[0]), _parts(args[1])).value
    if op == "real":
        return _parts(args[0]).real
    if op in ELEMENTARY or op in ("floor", "ceil", "pow"):
        return make(op, *(_parts(arg).real for arg in args))
    return term


def _relation(op: str, a: _Parts, b: _Parts) -> Term:
    both_finite = all_of(negation(a.infinite), negation(b.infinite), make(op, a.value, b.value))
    if op == "eq":
        return any_of(all_of(a.top, b.top), all_of(a.bottom, b.bottom), both_finite)
    if op == "le":
        return any_of(a.bottom, b.top, both_finite)
    return any_of(all_of(a.bottom, negation(b.bottom)), all_of(b.top, negation(a.top)), both_finite)


def _parts(term: Term) -> _Parts:
    op = term.op
    if term.sort != EXT:
        return _Parts(FALSE, FALSE, lowered(term))
    if op == "oo":
        return _Parts(TRUE, FALSE, ZERO)
    if op == "provided":
        return _parts(term.args[0])
    if op == "ite":
        return _choose(lowered(term.args[0]), _parts(term.args[1]), _parts(term.args[2]))
    if op not in ("add", "mul", "neg", "div", "pow", "min", "max", "abs", "exp", "log", "sqrt"):
        return _Parts(eq(term, OO), eq(term, MINUS_OO), real(term))
    a, *others = args = [_parts(arg) for arg in term.args]
    if op == "add":
        top = any_of(*(arg.top for arg in args))
        bottom = all_of(negation(top), any_of(*(arg.bottom for arg in args)))
        return _Parts(top, bottom, make("add", *(arg.value for arg in args)))
    if op in ("min", "max"):
        return reduce(lambda x, y: _choose(_relation("le", x, y), *((x, y) if op == "min" else (y, x))), args)
    if op == "mul":
        return reduce(_product, args)
    if op == "neg":
        return a.opposite
    if op == "div":
        return _quotient(a, others[0])
    if op == "abs":
        return _Parts(a.infinite, FALSE, make("abs", a.value))
    if op == "pow":
        exponent = others[0].real
        return _Parts(all_of(a.top, _is_positive(exponent)), FALSE, a.real**exponent)
    return _Parts(a.top, FALSE, _if(a.bottom, ZERO, make(op, a.value)))


def _product(a: _Parts, b: _Parts) -> _Parts:
    # Where a factor is infinite and the product is not, the other factor is 0, and so is the value.
    infinite = any_of(a.infinite, b.infinite)
    a_up, a_down, b_up, b_down = a.positive, a.opposite.positive, b.positive, b.opposite.positive
    top = all_of(infinite, any_of(all_of(a_up, b_up), all_of(a_down, b_down)))
    return _Parts(top, all_of(infinite, any_of(all_of(a_up, b_down), all_of(a_down, b_up))), a.value * b.value)


def _quotient(a: _Parts, b: _Parts) -> _Parts:
    divisor = b._replace(top=FALSE, bottom=FALSE, value=b.real)
    return _product(a, divisor)._replace(value=a.value / divisor.value)


def _choose(test: Term, a: _Parts, b: _Parts) -> _Parts:
    top, bottom = (any_of(all_of(test, x), all_of(negation(test), y)) for x, y in zip(a[:2], b[:2], strict=True))
    return _Parts(top, bottom, _if(test, a.value, b.value))


def _if(test: Term, then: Term, otherwise: Term) -> Term:
    return then if test == TRUE else otherwise if test == FALSE else ite(test, then, otherwise)


def _is_positive(term: Term) -> Term:
    value = rational(term)
    return lt(0, term) if value is None else TRUE if value > 0 else FALSE
