"""Everyday laws of exp, log, roots and powers, derived from the axioms when first used."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache

from stabproof.kernel.logic import congruence, discharge, generalize
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.tactics import assume, by_algebra, instance, specialize
from stabproof.terms.build import absolute, all_of, declare, eq, exp, implies, inner, log, ne, norm, sqrt
from stabproof.terms.sorts import VEC
from stabproof.terms.tree import Operand, Term

a, b, c = declare("a b c")
u, v = declare("u v", VEC)


@lru_cache(maxsize=5_000)
def law(name: str, /, **values: Operand) -> Theorem:
    """A law at these values, with its premises still in front."""
    return specialize(_general(name), values)


@cache
def _general(name: str) -> Theorem:
    premises, conclusion, mode, reasons = _LAWS[name]()
    theorem = smt(implies(all_of(*premises), conclusion), mode, 60_000, *reasons)
    for variable in sorted(theorem.conclusion.free, key=lambda each: each.data, reverse=True):
        theorem = generalize(theorem, variable)
    return theorem


def _inverse(x: Term) -> Theorem:
    return instance("numbers.exp_log", x=x)


def _order(x: Operand, y: Operand) -> list[Theorem]:
    return [instance("numbers.exp_increasing", x=x, y=y), instance("numbers.exp_increasing", x=y, y=x)]


def _power(base: Term, exponent: Term) -> list[Theorem]:
    """The power's value for a positive base, a zero base, and a zero exponent."""
    term = base**exponent
    return [
        instance("numbers.power", a=base, b=exponent),
        instance("numbers.zero_power", b=exponent),
        discharge(congruence(term, 0**exponent, assume(eq(base, 0))), eq(base, 0)),
        discharge(congruence(term, base**0, assume(eq(exponent, 0))), eq(exponent, 0)),
    ]


def _logs(x: Term, y: Term) -> Theorem:
    return law("log_increasing", a=x, b=y)


_Proof = tuple[list[Term], Term, str, list[Theorem]]
_LAWS: dict[str, Callable[[], _Proof]] = {
    "exp_increasing": lambda: (
        [],
        all_of(eq(exp(a) <= exp(b), a <= b), eq(exp(b) <= exp(a), b <= a)),
        "linear",
        _order(a, b),
    ),
    "log_increasing": lambda: (
        [a > 0, b > 0],
        all_of(eq(log(a) <= log(b), a <= b), eq(log(b) <= log(a), b <= a)),
        "linear",
        [_inverse(a), _inverse(b), *_order(log(a), log(b))],
    ),
    "log_tangent": lambda: (
        [a > 0],
        all_of(log(a) <= a - 1, implies(ne(a, 1), log(a) < a - 1)),
        "linear",
        [_inverse(a), instance("numbers.exp_tangent", x=log(a)), *_order(log(a), 0)],
    ),
    "log_against": lambda: (
        [a > 0],
        all_of(eq(log(a) <= b, a <= exp(b)), eq(b <= log(a), exp(b) <= a)),
        "linear",
        [_inverse(a), *_order(log(a), b)],
    ),
    "sqrt_increasing": lambda: (
        [a >= 0, b >= 0],
        all_of(eq(sqrt(a) <= sqrt(b), a <= b), eq(sqrt(b) <= sqrt(a), b <= a)),
        "real",
        [],
    ),
    "abs_is": lambda: ([b >= 0, eq(b**2, a**2)], eq(absolute(a), b), "real", []),
    "sqrt_is": lambda: ([b >= 0, eq(b**2, a)], eq(sqrt(a), b), "real", []),
    "sqrt_exponential": lambda: (
        [a > 0],
        eq(sqrt(a), exp(log(a) / 2)),
        "linear",
        [instance("numbers.sqrt", x=a), instance("numbers.power", a=a, b=Fraction(1, 2))],
    ),
    "squares": lambda: ([b >= 0], all_of(implies(a**2 <= b**2, a <= b), implies(a**2 < b**2, a < b)), "real", []),
    "square_increasing": lambda: ([a >= 0, a <= b], a**2 <= b**2, "real", []),
    "unit": lambda: ([eq(inner(u, u), 1)], eq(norm(u), 1), "real", [by_algebra(norm(u) ** 2, inner(u, u))]),
    "gram": lambda: (
        [],
        inner(u, v) ** 2 <= inner(u, u) * inner(v, v),
        "real",
        [instance("vectors.cauchy_schwarz", u=u, v=v), *(by_algebra(norm(w) ** 2, inner(w, w)) for w in (u, v))],
    ),
    "falling_power": lambda: (
        [a > 0, a <= b, c <= 0],
        b**c <= a**c,
        "real",
        [*_power(a, c), *_power(b, c), _logs(a, b), *_order(c * log(a), c * log(b))],
    ),
    "power_base": lambda: (
        [a >= 0, a <= b, c >= 0],
        a**c <= b**c,
        "real",
        [*_power(a, c), *_power(b, c), _logs(a, b), *_order(c * log(a), c * log(b))],
    ),
    "power_exponent": lambda: (
        [a >= 0, b <= c],
        all_of(implies(a >= 1, a**b <= a**c), implies(all_of(a <= 1, b >= 0), a**c <= a**b)),
        "real",
        [*_power(a, b), *_power(a, c), _logs(a, a**0), *_order(b * log(a), c * log(a)), *_order(c * log(a), 0)],
    ),
}
