"""Functions with a proved real integral, and the derived rules that make more of them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from stabproof.kernel.axioms import axiom
from stabproof.kernel.logic import extensionality, generalize, instantiate_spaces, modus_ponens
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.tactics import applied, carry, instance, left, right, specialize
from stabproof.terms.build import ONE, eq, implies, integ
from stabproof.terms.sorts import EXT, Sort, function, space
from stabproof.terms.tree import Term, lam, make, var

# These small problems are decided at once. The limit is wall-clock time, so it leaves room for a busy machine.
_MILLISECONDS = 5_000


class Integrable(NamedTuple):
    """`theorem` is `integ(function) = value`, for a real value."""

    theorem: Theorem

    @property
    def function(self) -> Term:
        return left(self.theorem).args[0]

    @property
    def value(self) -> Term:
        return right(self.theorem)


def follows(goal: Term, *premises: Theorem, mode: str = "linear") -> Theorem:
    """The goal by arithmetic on [-oo, oo] from these premises alone. It raises `Rejected` otherwise."""
    return smt(goal, mode, _MILLISECONDS, *premises)


@cache
def zero(sort: Sort) -> Integrable:
    return Integrable(instantiate_spaces(axiom("measure.zero"), ((space("S"), sort),)))


def combination(sort: Sort, parts: Iterable[tuple[Term, Integrable]]) -> Integrable:
    """The sum of the functions, each times its coefficient."""
    result = zero(sort)
    for number, (coefficient, part) in enumerate(parts):
        if number == 0 and coefficient == ONE:
            result = part
            continue
        step = instance(
            "measure.linear", a=result.value, b=part.value, c=coefficient, f=result.function, g=part.function
        )
        result = Integrable(applied(step, result.theorem, part.theorem))
    return result


@cache
def _existence() -> Theorem:
    f, a = var("f", function(space("S"), EXT)), var("a")
    law = follows(implies(eq(make("integ", f), a), make("has_integ", f)), instance("measure.exists", f=f))
    return generalize(generalize(law, f), a)


def existence(known: Integrable) -> Theorem:
    """has_integ of the function."""
    return modus_ponens(specialize(_existence(), {"a": known.value, "f": known.function}), known.theorem)


def with_body(known: Integrable, variable: Term, equation: Theorem) -> Integrable:
    """The same integral, from `new body = its body` at the variable."""
    same = extensionality(generalize(equation, variable))
    return Integrable(carry(known.theorem, eq(integ(variable, left(equation)), known.value), same))


def with_value(known: Integrable, equation: Theorem) -> Integrable:
    """The same integral, from `its value = new value`."""
    return Integrable(carry(known.theorem, eq(left(known.theorem), right(equation)), equation))


def integrated(variable: Term, inequality: Theorem) -> Theorem:
    """integ(f) <= integ(g), from f <= g at the variable."""
    small, large = (lam(variable, side) for side in inequality.conclusion.args)
    return modus_ponens(instance("measure.monotone", f=small, g=large), generalize(inequality, variable))
