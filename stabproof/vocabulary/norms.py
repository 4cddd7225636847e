"""The ℓp norms, any norm and its dual, projections, and Bregman divergences."""

from __future__ import annotations

from stabproof.terms.build import (
    DIM,
    OO,
    absolute,
    all_of,
    basis,
    declare,
    eq,
    exists,
    forall,
    implies,
    inner,
    norm,
    ranged,
    rational,
)
from stabproof.terms.sorts import BOOL, INT, REAL, VEC, function
from stabproof.terms.tree import Operand, Term, as_term, var
from stabproof.vocabulary.calculus import GRADIENT
from stabproof.vocabulary.defining import lazy, plain
from stabproof.vocabulary.matrices import coordinate
from stabproof.vocabulary.sets import max_over

(_u, _v, _w), _i, (_c, _p) = declare("u v w", VEC), var("i", INT), declare("c p")
_N, _f, _C = var("N", function(VEC, REAL)), var("f", function(VEC, REAL)), var("C", function(VEC, BOOL))
_size = absolute(coordinate(_v, _i))

NORM_1 = plain("norm({}, 1)", [_v], ranged("sum", _size, _i, 1, DIM))
NORM_OO = plain("norm({}, oo)", [_v], max_over(_i, all_of(_i >= 1, _i <= DIM), _size))
NORM_P = plain("norm({}, {})", [_v, _p], ranged("sum", _size**_p, _i, 1, DIM) ** (1 / _p), _p > 0)
HADAMARD = plain(
    "hadamard({}, {})", [_u, _v], ranged("sum", coordinate(_u, _i) * coordinate(_v, _i) * basis(_i), _i, 1, DIM)
)

_laws = all_of(
    forall([_u, _v], _N(_u + _v) <= _N(_u) + _N(_v)),
    forall([_c, _v], eq(_N(_c * _v), absolute(_c) * _N(_v))),
    exists(_c, forall(_v, norm(_v) <= _c * _N(_v))),  # in finitely many dimensions, the same as N(v) > 0 for v != 0
)
IS_NORM = plain("is_norm({})", [_N], _laws)
DUAL_NORM = plain("dual_norm({}, {})", [_N, _v], max_over(_u, _N(_u) <= 1, inner(_u, _v)), IS_NORM(_N))

IS_NEAREST = plain(
    "is_nearest({}, {}, {})", [_u, _C, _v], all_of(_C(_u), forall(_w, implies(_C(_w), norm(_u - _v) <= norm(_w - _v))))
)
# The nearest point is described by its coordinates, and has a value only where there is just one: nothing is chosen.
_described = ranged("sum", max_over(_u, IS_NEAREST(_u, _C, _v), coordinate(_u, _i)) * basis(_i), _i, 1, DIM)
_just_one = exists(_u, all_of(IS_NEAREST(_u, _C, _v), forall(_w, implies(IS_NEAREST(_w, _C, _v), eq(_w, _u)))))
PROJECTION = plain("projection({}, {})", [_C, _v], _described, _just_one)

BREGMAN = lazy("bregman({}, {}, {})", [_f, _u, _v], _f(_u) - _f(_v) - inner(GRADIENT(_f, _v), _u - _v))

is_norm, dual_norm, projection, hadamard = IS_NORM, DUAL_NORM, PROJECTION, HADAMARD


def lp_norm(vector: Term, exponent: Operand) -> Term:
    exponent = as_term(exponent)
    if exponent == OO:
        return NORM_OO(vector)
    value = rational(exponent)
    return NORM_1(vector) if value == 1 else norm(vector) if value == 2 else NORM_P(vector, exponent)


def bregman(f: Term, x: Term, y: Term, grad: Term | None = None) -> Term:
    """D_f(x, y). `grad` is a function that stands for the gradient of f, where the text has one."""
    return BREGMAN(f, x, y) if grad is None else f(x) - f(y) - inner(grad(y), x - y)
