"""A rule for each operation that binds nothing: its value from the values of its arguments.

Numbers are Arb's balls, and vectors and matrices are matrices of balls. A rule raises `Undefined` where an author's
term has no value. Every search and every sampler computes with this table.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from flint import acb, arb, arb_mat

from stabproof.provers.numerics import arrays, quadrature
from stabproof.provers.numerics.quadrature import Undefined

_0, _1 = arb(0), arb(1)


def _divide(a: Any, b: arb) -> Any:
    if not b != 0 and b.is_finite():
        raise Undefined
    return a / b


def _log(a: arb) -> arb:
    if not a > 0 and a.is_finite():
        raise Undefined
    return a.log()


def _sqrt(a: arb) -> arb:
    if a < 0:
        raise Undefined
    return a.sqrt() if a > 0 else a.nonnegative_part().sqrt()


def _power(a: arb, b: arb) -> arb:
    if a > 0 or not a.is_finite():
        return a**b
    if b.contains_integer() and (n := b.unique_fmpz()) is not None:
        return _whole_power(a, int(n))
    if a < 0 or not b > 0:
        raise Undefined
    return _0.union(a.abs_upper() ** b)


def _whole_power(a: arb, n: int) -> arb:
    if n < 0:
        return _whole_power(_divide(_1, a), -n)
    if a != 0 or n == 0:
        return a**n
    return arb(0, a.abs_upper() ** n)


def _atanh(a: arb) -> arb:
    return _log(_divide(1 + a, 1 - a)) / 2


def _gamma(a: arb) -> arb:
    if not a > 0 and a.is_finite() and a.contains_integer():
        raise Undefined
    return a.gamma()


def _factorial(a: arb) -> arb:
    if a < 0:
        raise Undefined
    return (a + 1).gamma()


def _binomial(n: arb, k: arb) -> arb:
    return _factorial(n) * (k + 1).rgamma() * (n - k + 1).rgamma()


def _rounding(op: str) -> Callable[[arb], arb]:
    # A ball around an integer most likely is that integer.
    return lambda a: arb(n) if (n := a.unique_fmpz()) is not None else getattr(a, op)()


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: getattr(arb, op) for op in ("exp", "sin", "cos", "atan", "sinh", "cosh", "tanh", "erf", "erfc")},
    "add": operator.add,
    "mul": operator.mul,
    "neg": operator.neg,
    "abs": abs,
    "min": arb.min,
    "max": arb.max,
    "div": _divide,
    "log": _log,
    "sqrt": _sqrt,
    "pow": _power,
    "atanh": _atanh,
    "Gamma": _gamma,
    "factorial": _factorial,
    "binomial": _binomial,
    "floor": _rounding("floor"),
    "ceil": _rounding("ceil"),
    "tan": lambda a: _divide(a.sin(), a.cos()),
    "real": lambda a: a if a.mid().is_finite() else _0,
    "polygamma": lambda n, x: acb(x).polygamma(n).real,
    "inner": lambda u, v: (u.transpose() * v)[0, 0],
    "norm": lambda v: _sqrt((v.transpose() * v)[0, 0]),
    "matmul": operator.mul,
    "transpose": arb_mat.transpose,
    "trace": arb_mat.trace,
    "outer": lambda u, v: u * v.transpose(),
    "symmetrized": lambda a: (a + a.transpose()) / 2,
    "inverse": arrays.inverse,
    "det": lambda a, n: arrays.block(a, n).det(),
    "eigenvalue": arrays.eigenvalue,
    "spectral": arrays.spectral,
    "matpow": arrays.power,
    "derivative": quadrature.derivative,
    "pair": lambda first, second: (first, second),
    "first": operator.itemgetter(0),
    "second": operator.itemgetter(1),
    "index": arb,
}
