"""Finite sets, as bounded predicates on the integers, and what is summed or sought over them.

Each function takes a variable, the condition on it that makes the set, and a body.
"""

from __future__ import annotations

from typing import NamedTuple

from stabproof.terms.build import (
    ONE,
    OO,
    ORIGIN,
    TRUE,
    ZERO,
    ZERO_MATRIX,
    absolute,
    all_of,
    declare,
    eq,
    floor,
    forall,
    implies,
    is_call,
    ite,
    real,
)
from stabproof.terms.definedness import define, defined
from stabproof.terms.sorts import BOOL, INT, MAT, REAL, VEC, function, space
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Operand, Term, as_term, lam, make, var
from stabproof.vocabulary.defining import lazy, plain

SET = function(INT, BOOL)
(_j, _k), _S, _f, _x = declare("j k", INT), var("S", SET), var("f", function(INT, REAL)), var("x")
_z, (_A, _B) = var("x", space("S")), declare("A B", function(space("S"), BOOL))

_reach = make("sup", lam(_k, absolute(_k)), _S)
FINITE_SET = plain("finite({})", [_S], _reach < OO)
# The largest size of a member, and 0 for the empty set.
RADIUS = plain("radius({})", [_S], floor(real(_reach)), FINITE_SET(_S))
SUBSET = plain("subset({}, {})", [_A, _B], forall(_z, implies(_A(_z), _B(_z))))
SIGN = plain("sign({})", [_x], ite(_x > 0, 1, ite(_x < 0, -1, 0)))
finite_set, radius, subset, sign = FINITE_SET, RADIUS, SUBSET, SIGN


def set_of(variable: Term, condition: Term) -> Term:
    """The predicate. Where the condition is `S(k)`, that is S itself."""
    is_named = condition.op == "apply" and condition.args[1] == variable and variable not in condition.args[0].free
    return condition.args[0] if is_named else lam(variable, condition)


def indicator(condition: Term) -> Term:
    return ite(condition, 1, 0)


def _over(op: str, index: Term, condition: Term, body: Term, neutral: Term) -> Term:
    reach = RADIUS(set_of(index, condition))
    return make(op, lam(index, ite(condition, body, neutral)), -reach, reach, hint="over")


def sum_over(index: Term, condition: Term, body: Operand) -> Term:
    """Of numbers, vectors or matrices."""
    body = as_term(body)
    return _over("sum", index, condition, body, {VEC: ORIGIN, MAT: ZERO_MATRIX}.get(body.sort, ZERO))


def product_over(index: Term, condition: Term, body: Operand) -> Term:
    return _over("prod", index, condition, as_term(body), ONE)


class OverSet(NamedTuple):
    variable: Term
    condition: Term
    body: Term


def over_set(term: Term) -> OverSet | None:
    """The parts of a `sum_over` or a `product_over`."""
    if term.op not in ("sum", "prod") or not is_call(term.args[2], RADIUS):
        return None
    index, body = opened(term.args[0], term.args)
    if body.op != "ite":
        return None
    parts = OverSet(index, body.args[0], body.args[1])
    return parts if term == (sum_over if term.op == "sum" else product_over)(*parts) else None


def cardinality(index: Term, condition: Term) -> Term:
    return sum_over(index, condition, 1)


def max_over(variable: Term, condition: Term, body: Operand) -> Term:
    """The supremum, over any sort. It has a value only where it is finite, so the set is not empty."""
    return real(make("sup", lam(variable, body), lam(variable, condition)))


def min_over(variable: Term, condition: Term, body: Operand) -> Term:
    return real(make("inf", lam(variable, body), lam(variable, condition)))


def _first_best(better: Term) -> Term:
    """Ties go to the least index, so that nothing is chosen."""
    return floor(min_over(_k, all_of(_S(_k), forall(_j, implies(_S(_j), better))), _k))


ARGMAX = lazy("argmax({}, {})", [_f, _S], _first_best(_f(_j) <= _f(_k)))
ARGMIN = lazy("argmin({}, {})", [_f, _S], _first_best(_f(_k) <= _f(_j)))
_weights = all_of(forall(_k, implies(_S(_k), _f(_k) >= 0)), eq(sum_over(_k, _S(_k), _f(_k)), 1))
SIMPLEX = define("simplex({}, {})", [_f, _S], _weights)


def argmax(index: Term, condition: Term, body: Operand) -> Term:
    return ARGMAX(lam(index, body), set_of(index, condition))


def argmin(index: Term, condition: Term, body: Operand) -> Term:
    return ARGMIN(lam(index, body), set_of(index, condition))


def simplex(index: Term, condition: Term, weight: Term) -> Term:
    """The weights on the set are not negative, and add up to 1."""
    return SIMPLEX(masked(index, condition, weight), set_of(index, condition))


def masked(index: Term, condition: Term, body: Term) -> Term:
    """The body as a function that has a value everywhere, if the body has one on the set."""
    if defined(body) == TRUE:
        return set_of(index, body)
    return lam(index, ite(condition, body, 0))
