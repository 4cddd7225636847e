"""Symmetries and values of the special functions, and the sum of two arctangents."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from stabproof.kernel.axioms import Axiom
from stabproof.kernel.evaluation import evaluate
from stabproof.kernel.logic import rewrite, tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.derived.steps import Derived, at, by_arithmetic, given, if_equal, restated
from stabproof.terms.build import PI, ZERO, all_of, declare, eq, sqrt
from stabproof.terms.tree import Operand, Term, make, num

x, y = declare("x y")
sin, cos, tan, atan, erf = (partial(make, name) for name in ("sin", "cos", "tan", "atan", "erf"))
_HALF = num(Fraction(1, 2))
_ANGLES: list[tuple[Operand, Operand, Operand]] = [
    (0, 0, 1),
    (PI / 6, _HALF, sqrt(3) / 2),
    (PI / 4, sqrt(2) / 2, sqrt(2) / 2),
    (PI / 3, sqrt(3) / 2, _HALF),
    (PI / 2, 1, 0),
    (PI, 0, -1),
]
_VALUES = all_of(*(all_of(eq(sin(angle), sine), eq(cos(angle), cosine)) for angle, sine, cosine in _ANGLES))


def _added(first: Term, second: Term) -> list[Theorem]:
    return [at(f"special.{name}_sum", x=first, y=second) for name in ("sin", "cos")]


def _right_angle() -> Theorem:
    """The values at half a right angle, and at its double."""
    quarter = tautology(eq(atan(1), PI / 4), at("special.atan_values"))
    facts = rewrite(at("special.atan", x=1), quarter), at("special.pythagoras", x=PI / 4), *_added(PI / 4, PI / 4)
    return by_arithmetic(all_of(*_VALUES.args[4:6], *_VALUES.args[8:10]), *facts, mode="real")


def _angles(statement: Axiom) -> Theorem:
    right = _right_angle()
    facts = [
        right,
        at("special.pythagoras", x=PI / 6),
        at("special.sin_positive", x=PI / 3),
        at("special.sin_positive", x=PI / 6),
    ]
    facts += [evaluate(PI > 0), *_added(PI / 6, PI / 6), *_added(PI / 3, PI / 6), *_added(PI / 2, PI / 2)]
    return by_arithmetic(statement.conclusion, *facts, mode="real")


def _atan_sum(statement: Axiom) -> Theorem:
    angle, ratio = atan(x) + atan(y), (x + y) / (1 - x * y)
    known = [given(statement), at("special.atan", x=x), at("special.atan", x=y)]
    facts = [*known, *_added(atan(x), atan(y)), at("special.tan", x=angle)]
    value = by_arithmetic(all_of(cos(angle) > 0, eq(tan(angle), ratio)), *facts, mode="real")
    right = _right_angle()
    ends = [tautology(part, right) for part in right.conclusion.args[2:]]
    facts = [*known, value, at("special.atan_tan", x=angle), if_equal(atan, tan(angle), ratio)]
    for past in (angle - PI / 2, -angle - PI / 2):  # past a right angle, the cosine would not be positive
        facts += [
            rewrite(at("special.cos_sum", x=past, y=PI / 2), *ends),
            at("special.sin_positive", x=past),
            if_equal(sin, past, ZERO),
        ]
    return by_arithmetic(statement.conclusion, *facts)


def _by_normal_form(statement: Axiom) -> Theorem:
    return restated(statement.conclusion)


def _empty_product(statement: Axiom) -> Theorem:
    return by_arithmetic(statement.conclusion, at("special.factorial", x=0), at("special.Gamma_values"))


LEMMAS = {
    "sin_odd": Derived(Axiom("The sine is odd", [], eq(sin(-x), -sin(x))), _by_normal_form),
    "cos_even": Derived(Axiom("The cosine is even", [], eq(cos(-x), cos(x))), _by_normal_form),
    "atan_odd": Derived(Axiom("The arctangent is odd", [], eq(atan(-x), -atan(x))), _by_normal_form),
    "erf_odd": Derived(Axiom("The error function is odd", [], eq(erf(-x), -erf(x))), _by_normal_form),
    "angles": Derived(Axiom("Values at the usual angles", [], _VALUES), _angles),
    "atan_sum": Derived(
        Axiom("A sum of arctangents", [x * y < 1], eq(atan(x) + atan(y), atan((x + y) / (1 - x * y)))), _atan_sum
    ),
    "factorial_zero": Derived(Axiom("The empty product", [], eq(make("factorial", 0), 1)), _empty_product),
}
