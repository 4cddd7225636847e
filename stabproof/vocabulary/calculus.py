"""Derivatives of given expressions, and orders of growth."""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.terms.build import DIM, TRUE, absolute, all_of, basis, declare, exists, forall, implies, outer, ranged
from stabproof.terms.sorts import INT, MAT, REAL, VEC, function
from stabproof.terms.substitution import fresh
from stabproof.terms.tree import Operand, Term, as_term, lam, make, var
from stabproof.vocabulary.defining import lazy
from stabproof.vocabulary.sets import set_of

(_i, _j), (_s, _t), _x, _X = declare("i j", INT), declare("s t"), var("x", VEC), var("X", MAT)
_f, _F = var("f", function(VEC, REAL)), var("f", function(MAT, REAL))


def derivative(variable: Term, body: Operand, at: Operand | None = None) -> Term:
    """Of a real term in a real variable. It has a value only where the term is differentiable."""
    return make("derivative", lam(variable, body), variable if at is None else at)


def _table(value: Term) -> Term:
    return ranged("sum", ranged("sum", value * outer(basis(_i), basis(_j)), _j, 1, DIM), _i, 1, DIM)


_partials = ranged("sum", derivative(_s, _f(_x + _s * basis(_i)), 0) * basis(_i), _i, 1, DIM)
_second = derivative(_s, derivative(_t, _f(_x + _s * basis(_i) + _t * basis(_j)), 0), 0)
GRADIENT = lazy("grad({}, {})", [_f, _x], _partials)
MATRIX_GRADIENT = lazy("grad({}, {})", [_F, _X], _table(derivative(_s, _F(_X + _s * outer(basis(_i), basis(_j))), 0)))
HESSIAN = lazy("hessian({}, {})", [_f, _x], _table(_second))


def gradient(variable: Term, body: Term, at: Term | None = None) -> Term:
    """The partial derivatives in the coordinates of a vector, or in the entries of a matrix."""
    definition = MATRIX_GRADIENT if variable.sort == MAT else GRADIENT
    return definition(set_of(variable, body), variable if at is None else at)


def hessian(variable: Term, body: Term, at: Term | None = None) -> Term:
    return HESSIAN(set_of(variable, body), variable if at is None else at)


def lesssim(left: Operand, right: Operand, variables: Sequence[Term], where: Term = TRUE) -> Term:
    """One constant serves for all values of the variables that meet the condition. It may depend on all others."""
    left, right = as_term(left), as_term(right)
    constant = fresh("C", REAL, [left, right, where, *variables])
    return exists(constant, all_of(constant > 0, forall(variables, implies(where, left <= constant * right))))


def big_o(left: Operand, right: Operand, growing: Sequence[Term], where: Term = TRUE) -> Term:
    """|left| <= C |right| once all the growing variables are large enough. C may depend on the other variables."""
    start = fresh("N", REAL, [as_term(left), as_term(right), where, *growing])
    large = all_of(*(start <= variable for variable in growing), where)
    return exists(start, lesssim(absolute(left), absolute(right), growing, large))


def big_omega(left: Operand, right: Operand, growing: Sequence[Term], where: Term = TRUE) -> Term:
    return big_o(right, left, growing, where)


def big_theta(left: Operand, right: Operand, growing: Sequence[Term], where: Term = TRUE) -> Term:
    return all_of(big_o(left, right, growing, where), big_omega(left, right, growing, where))
