"""A formula about a model, as one about its parameters alone.

Definitions are unfolded, vectors become coordinates, and whatever ranges over a finite space is written out.
What can't be treated so is left as it is, and later counts as unknown.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import count
from math import floor

from stabproof.provers.numerics.balls import TIE, UNDEFINED, Meter, compiled
from stabproof.provers.numerics.models import points_of
from stabproof.provers.numerics.quadrature import Undefined, Unknown, nearest
from stabproof.provers.numerics.shortcuts import RULES, closed_form
from stabproof.terms.build import (
    FALSE,
    MINUS_OO,
    ONE,
    OO,
    TRUE,
    ZERO,
    all_of,
    any_of,
    basis,
    conjuncts,
    eq,
    implies,
    inner,
    ite,
    negation,
    product_of,
    provided,
    ranged,
    rational,
    sqrt,
    total,
    vector,
)
from stabproof.terms.sorts import BOOL, INT, MAT, REAL, VEC, is_number
from stabproof.terms.substitution import opened, operations, unfolded
from stabproof.terms.tree import Term, lam, make, num, rebuild, var

_MOST_TERMS = 20_000
_LONGEST = 8  # sum that is written out
_ESTIMATED = frozenset("forall exists sup inf integ integral integral_ext sum sum_ext".split())


class TooLarge(Exception):
    """Written out, the formula would be too long to search."""


class Flattener:
    def __init__(self, dimension: int, in_tables: bool = False, on_grid: bool = False) -> None:
        """If all sequences are `in_tables`, which end in a constant, a few integers stand for all the rest."""
        self._axes, self._in_tables, self._on_grid = range(1, dimension + 1), in_tables, on_grid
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
            return term if term.data[0].name in RULES else self._head(unfolded(term))
        if op == "ite" and (test := self(args[0])) in (TRUE, FALSE):
            return self._head(args[1] if test == TRUE else args[2])
        if op not in ("apply", "first", "second", "index"):
            return term
        head = self._head(args[0])
        if head.op == "ite":
            return ite(head.args[0], *(make(op, branch, *args[1:]) for branch in head.args[1:]))
        if head.op == "provided":
            return provided(make(op, head.args[0], *args[1:]), head.args[1])
        if head.op == "conditional" and args[1].op == "point":
            return _conditional(head.args[0], head.args[1], args[1])
        if head.op in ("pair", "point"):
            return num(head.data) if op == "index" else self._head(head.args[op == "second"])
        return self._head(head(args[1])) if head.op == "lam" else term

    def _flat(self, term: Term) -> Term:
        op, args = term.op, term.args
        if not args:
            return self(term)
        if op == "call":
            return self._closed(term)
        if op in ("sum", "prod") and (indices := self._indices(*args[1:])) is not None:
            return (_sum if op == "sum" else _product)([self(args[0](k)) for k in indices])
        if op in ("inner", "norm", "eq") and not all(map(_is_entrywise, args)):
            return term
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
        if op in ("eq", "le", "lt") and (a := rational(parts[0])) is not None and (b := rational(parts[1])) is not None:
            return TRUE if {"eq": a == b, "le": a <= b, "lt": a < b}[op] else FALSE
        if op == "mul" and ZERO in parts and "provided" not in operations(term) and self._in_tables:
            return ZERO
        if op == "mul" and ONE in parts:
            return product_of(part for part in parts if part != ONE)
        return parts[0] if op == "provided" and parts[1] == TRUE else rebuild(term, parts)

    def _closed(self, term: Term) -> Term:
        """Its value, if it has no parameters and is an integer or plainly true or false."""
        if term.free or not operations(term).isdisjoint(_ESTIMATED):
            return term
        try:
            value = compiled(term)({None: Meter(2_000, _LONGEST, len(self._axes))})
        except (Undefined, Unknown):
            return term
        if term.sort == BOOL:
            return term if abs(value) in (TIE, -UNDEFINED) else TRUE if value > 0 else FALSE
        return num(nearest(value)) if term.sort == INT else term

    def _indices(self, low: Term, high: Term) -> range | None:
        first, last = (rational(self(end)) for end in (low, high))
        if first is None or last is None or last - first > _LONGEST or first.denominator * last.denominator > 1:
            return None
        return range(int(first), int(last) + 1)

    def _members(self, x: Term, condition: Term) -> range | None:
        """A few integers, among which are all that meet the condition or, in tables, enough of them."""
        ends: list[list[Fraction]] = [[], []]
        for part in conjuncts(condition):
            for place in (0, 1) if part.op in ("le", "lt") else ():
                if part.args[1 - place] == x and (end := rational(self(part.args[place]))) is not None:
                    ends[place].append(end)
        if all(ends) and min(ends[1]) - max(ends[0]) <= _LONGEST:
            return range(floor(max(ends[0])), floor(min(ends[1])) + 1)
        return range(-1, 5) if self._in_tables else None

    def _function(self, function: Term) -> Term:
        x = self._bound(function)
        return lam(x, self(function(x)))

    def _equal(self, left: Term, right: Term) -> Term:
        sort = left.sort
        if sort == VEC:
            pairs = [(self._coordinate(left, k), self._coordinate(right, k)) for k in self._axes]
            return all_of(*(self(eq(a, b)) for a, b in pairs if a != b or "div" in operations(a)))
        if sort == MAT:
            return all_of(*(self(eq(left @ basis(k), right @ basis(k))) for k in self._axes))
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
        found = points_of(function.data)
        if function.data == REAL and op == "forall" and self._on_grid:
            found = [(num(k), Fraction(1)) for k in range(4)]
        if function.data == INT and op != "integ":
            x = self._bound(function)
            body = term.args[-1](x)
            while op == body.op == "forall":
                body = opened(body.args[0])[1]
            members = self._members(x, body.args[0] if op == "forall" and body.op == "implies" else body)
            if members is not None and not members and op in ("forall", "exists"):
                return TRUE if op == "forall" else FALSE
            found = [(num(k), Fraction(1)) for k in members or ()]
        if found:
            values = [self(function(each)) for each, _ in found]
            if op == "integ":
                return total(_product([num(mass), value]) for (_, mass), value in zip(found, values, strict=True))
            if op in ("forall", "exists"):
                return (all_of if op == "forall" else any_of)(*values)
            tests, empty = [self(term.args[1](each)) for each, _ in found], MINUS_OO if op == "sup" else OO
            pairs = [(test, value) for test, value in zip(tests, values, strict=True) if test != FALSE]
            values = [value if test == TRUE else ite(test, value, empty) for test, value in pairs] or [empty]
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
        if op == "matmul" and args[1].op == "basis" and (column := rational(self(args[1].args[0])) or 0) in self._axes:
            return self._entry(args[0], k, int(column))
        if op == "sum" and (indices := self._indices(*args[1:])) is not None:
            return _sum([self._coordinate(args[0](each), k) for each in indices])
        if op == "sum":
            x = self._bound(args[0])
            return make("sum", lam(x, self._coordinate(args[0](x), k)), self(args[1]), self(args[2]))
        if op not in ("add", "mul", "neg", "div", "ite", "provided"):
            return make("inner", term, make("basis", k))
        parts = [self._coordinate(arg, k) if arg.sort == VEC else self(arg) for arg in args]
        return _sum(parts) if op == "add" else _product(parts) if op == "mul" else make(op, *parts)

    def _entry(self, term: Term, i: int, j: int) -> Term:
        term = self._head(term)
        op, args = term.op, term.args
        if op == "outer":
            return _product([self._coordinate(args[0], i), self._coordinate(args[1], j)])
        if op == "transpose":
            return self._entry(args[0], j, i)
        if op not in ("add", "mul", "neg", "div", "ite"):
            return inner(basis(i), term @ basis(j))
        parts = [self._entry(arg, i, j) if arg.sort == MAT else self(arg) for arg in args]
        return _sum(parts) if op == "add" else _product(parts) if op == "mul" else make(op, *parts)


def _is_entrywise(term: Term) -> bool:
    """Whether its entries are short to write. Products and inverses of matrices are left to the evaluator."""
    if term.sort not in (VEC, MAT):
        return True
    if term.op in ("inverse", "spectral", "matpow") or (term.op == "matmul" and term.args[1].op != "basis"):
        return False
    return all(map(_is_entrywise, term.args))


def _conditional(variable: Term, observed: Term, outcome: Term) -> Term:
    weights = [(each, ite(eq(observed(each), observed(outcome)), mass, 0)) for each, mass in points_of(outcome.sort)]
    return total(weight * variable(each) for each, weight in weights) / total(weight for _, weight in weights)


def _sum(parts: list[Term]) -> Term:
    return total(part for part in parts if part != ZERO)


def _product(parts: list[Term]) -> Term:
    return ZERO if ZERO in parts else product_of(part for part in parts if part != ONE)
