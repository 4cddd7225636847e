"""A formula about a model, as one about its parameters alone.

Definitions are unfolded, vectors become coordinates, and whatever ranges over a finite space is written out.
What can't be treated so is left as it is, and later counts as unknown.
"""

from __future__ import annotations

from itertools import count

from stabproof.provers.numerics.models import points_of
from stabproof.provers.numerics.shortcuts import closed_form
from stabproof.terms.build import (
    FALSE,
    MINUS_OO,
    ONE,
    OO,
    TRUE,
    ZERO,
    all_of,
    any_of,
    eq,
    implies,
    ite,
    negation,
    product_of,
    provided,
    ranged,
    sqrt,
    total,
    vector,
)
from stabproof.terms.sorts import BOOL, INT, REAL, VEC, is_number
from stabproof.terms.substitution import unfolded
from stabproof.terms.tree import Term, lam, make, num, rebuild, var

_MOST_TERMS = 20_000


class TooLarge(Exception):
    """Written out, the formula would be too long to search."""


class Flattener:
    def __init__(self, dimension: int) -> None:
        self._axes = range(1, dimension + 1)
        self._done: dict[Term, Term] = {}
        self._numbers = count()

    def __call__(self, term: Term) -> Term:
        """For a number or a formula."""
        if not term.args:
            return num(len(self._axes)) if term.op == "dim" else term
        if term not in self._done:
            if len(self._done) > _MOST_TERMS:
                raise TooLarge
            self._done[term] = self._flat(self._head(term))
        return self._done[term]

    def _bound(self, function: Term) -> Term:
        return var(f"#b{next(self._numbers)}", function.data if function.data in (INT, REAL) else REAL)

    def _head(self, term: Term) -> Term:
        """With definitions unfolded at the top, and choices moved outside applications."""
        op, args = term.op, term.args
        if op == "call" and (closed := closed_form(term)) is not None:
            return closed
        if op == "call":
            return self._head(unfolded(term))
        if op == "ite" and (test := self(args[0])) in (TRUE, FALSE):
            return self._head(args[1] if test == TRUE else args[2])
        if op not in ("apply", "first", "second", "index"):
            return term
        head = self._head(args[0])
        if head.op == "ite":
            return ite(head.args[0], *(make(op, branch, *args[1:]) for branch in head.args[1:]))
        if head.op == "provided":
            return provided(make(op, head.args[0], *args[1:]), head.args[1])
        if head.op in ("pair", "point"):
            return num(head.data) if op == "index" else self._head(head.args[op == "second"])
        return self._head(head(args[1])) if head.op == "lam" else term

    def _flat(self, term: Term) -> Term:
        op, args = term.op, term.args
        if not args:
            return self(term)
        if op in ("inner", "norm"):
            pairs = [(self._coordinate(args[0], k), self._coordinate(args[-1], k)) for k in self._axes]
            if op == "norm" and len(pairs) == 1:
                return make("abs", pairs[0][0])
            square = _sum([a**2 if a == b != ZERO else _product([a, b]) for a, b in pairs])
            return square if op == "inner" else sqrt(square)
        if op == "eq" and not is_number(args[0].sort):
            return self._equal(*args)
        if op in ("forall", "exists", "integ", "has_integ", "sup", "inf"):
            return self._over(term)
        if any(arg.sort != BOOL and not is_number(arg.sort) and arg.op != "lam" for arg in args):
            return term
        parts = [self._function(arg) if arg.op == "lam" else self(arg) for arg in args]
        if op in ("and", "or", "not", "implies"):
            if op == "implies":
                return TRUE if parts[0] == FALSE else implies(*parts)
            return negation(*parts) if op == "not" else (all_of if op == "and" else any_of)(*parts)
        if op in ("eq", "le", "lt") and parts[0].op == parts[1].op == "num":
            a, b = parts[0].data, parts[1].data
            return TRUE if {"eq": a == b, "le": a <= b, "lt": a < b}[op] else FALSE
        if op == "mul" and ONE in parts:
            return product_of(part for part in parts if part != ONE)
        return parts[0] if op == "provided" and parts[1] == TRUE else rebuild(term, parts)

    def _function(self, function: Term) -> Term:
        x = self._bound(function)
        return lam(x, self(function(x)))

    def _equal(self, left: Term, right: Term) -> Term:
        sort = left.sort
        if sort == VEC:
            return all_of(*(self(eq(self._coordinate(left, k), self._coordinate(right, k))) for k in self._axes))
        if sort == BOOL:
            return self(all_of(make("implies", left, right), make("implies", right, left)))
        if sort.kind == "function":
            x = var(f"#b{next(self._numbers)}", sort.parts[0])
            return self(make("forall", lam(x, eq(left(x), right(x)))))
        views = {"points": ["index"], "product": ["first", "second"]}.get(sort.kind, [])
        return all_of(*(self(eq(make(op, left), make(op, right))) for op in views)) if views else eq(left, right)

    def _over(self, term: Term) -> Term:
        op, function = term.op, term.args[0]
        if op == "has_integ":
            return TRUE
        if found := points_of(function.data):
            values = [self(function(each)) for each, _ in found]
            if op == "integ":
                return total(_product([num(mass), value]) for (_, mass), value in zip(found, values, strict=True))
            if op in ("forall", "exists"):
                return (all_of if op == "forall" else any_of)(*values)
            tests, empty = [self(term.args[1](each)) for each, _ in found], MINUS_OO if op == "sup" else OO
            values = [v if test == TRUE else ite(test, v, empty) for test, v in zip(tests, values, strict=True)]
            return make("max" if op == "sup" else "min", values[0], *values)
        if function.data not in (INT, REAL, VEC) or (op in ("sup", "inf") and function.data == VEC):
            return term
        if op in ("sup", "inf"):
            return make(op, *map(self._function, term.args))
        names = [self._bound(function) for _ in (self._axes if function.data == VEC else [0])]
        body = self(function(vector(names) if function.data == VEC else names[0]))
        for x in names:
            if op == "integ":
                body = ranged("sum_ext" if x.sort == INT else "integral_ext", body, x, MINUS_OO, OO)
            elif x in body.free:
                body = make(op, lam(x, body))
        return body

    def _coordinate(self, term: Term, k: int) -> Term:
        term = self._head(term)
        op, args = term.op, term.args
        if op == "origin":
            return ZERO
        if op == "basis":
            return self(ite(eq(args[0], k), 1, 0))
        if op == "sum":
            x = self._bound(args[0])
            return make("sum", lam(x, self._coordinate(args[0](x), k)), self(args[1]), self(args[2]))
        if op not in ("add", "mul", "neg", "div", "ite", "provided"):
            return make("inner", term, make("basis", k))
        parts = [self._coordinate(arg, k) if arg.sort == VEC else self(arg) for arg in args]
        return _sum(parts) if op == "add" else _product(parts) if op == "mul" else make(op, *parts)


def _sum(parts: list[Term]) -> Term:
    return total(part for part in parts if part != ZERO)


def _product(parts: list[Term]) -> Term:
    return ZERO if ZERO in parts else product_of(part for part in parts if part != ONE)
