"""Functions with a proved real integral, and the derived rules that make more of them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from stabproof.kernel.axioms import axiom
from stabproof.kernel.logic import discharge, extensionality, generalize, instantiate, instantiate_spaces, modus_ponens
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of, grants_finiteness
from stabproof.provers.tactics import (
    applied,
    assume,
    carry,
    instance,
    left,
    normal,
    parts_of,
    restate,
    right,
    specialize,
)
from stabproof.terms.build import ONE, OO, ZERO, absolute, eq, implies, integ, real
from stabproof.terms.sorts import EXT, INT, OMEGA, REAL, Sort, function, space
from stabproof.terms.substitution import opened, substitute, subterms
from stabproof.terms.tree import Term, lam, make, num, var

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


def granted(atom: Term, context: Context) -> Theorem | None:
    """That an expectation is its real value, where a fact says that it is integrable, or that all are."""
    return context.kept(("granted", atom), lambda: _granted(atom.args[0], context))


def _granted(function: Term, context: Context) -> Theorem | None:
    fact = context.kept("finite means", lambda: next((each for each in context.facts if grants_finiteness(each)), None))
    if function.sort.parts[1] == EXT:
        return None
    if fact is not None and function.data == OMEGA:
        return finite_value(parts_of(instantiate(fact, function))[-1])
    x, body = opened(function)
    if (known := stated_value(function, context)) is not None:
        return follows(eq(left(known.theorem), real(left(known.theorem))), known.theorem)
    proof = stated_size(integ(x, absolute(body)) < OO, context)
    return None if proof is None else finite_value(proof)


def stated_value(function: Term, context: Context) -> Integrable | None:
    """The real value that a fact gives to the integral, up to algebra."""

    def values() -> dict[Term, Theorem]:
        equations = (fact for fact in context.facts if fact.conclusion.op == "eq" and left(fact).op == "integ")
        return {normal(left(fact)): fact for fact in equations if right(fact).sort != EXT}

    whole = make("integ", function)
    fact = context.kept("values of integrals", values).get(normal(whole))
    return None if fact is None else Integrable(restate(fact, eq(whole, right(fact))))


def stated_size(size: Term, context: Context) -> Theorem | None:
    """That an integral is less than oo, where a fact or an instance of one says so."""
    if (proof := context.stated(size)) is not None:
        return proof
    indices = [part for part in subterms(size) if part.sort == INT]
    for clause in (clause for fact in context.facts for clause in clauses_of(fact)):
        if clause.conclusion.args[1:] == (OO,) and clause.variables and all(x.sort == INT for x in clause.variables):
            for values in islice(product(indices, repeat=len(clause.variables)), 16):
                if normal(substitute(clause.conclusion, dict(zip(clause.variables, values, strict=True)))) == normal(
                    size
                ):
                    if (proof := context.discharged(instantiate(clause.theorem, *values), Effort.QUICK)) is not None:
                        return restate(proof, size)
    return None


def finite_value(size: Theorem) -> Theorem:
    """integ(f) = real(integ(f)), from integ(abs(f)) < oo."""
    x, body = opened(left(size).args[0])
    return modus_ponens(specialize(_absolutely(), {"f": lam(x, body.args[0])}), size)


@cache
def _absolutely() -> Theorem:
    x, f = var("x", space("S")), var("f", function(space("S"), REAL))
    size, whole = integ(x, absolute(f(x))), integ(x, f(x))
    facts = [assume(size < OO), zero(x.sort).theorem, integrated(x, follows(ZERO <= absolute(f(x))))]
    opposite = combination(x.sort, [(num(-1), Integrable(follows(eq(size, real(size)), *facts)))])
    facts += [integrated(x, follows(f(x) <= absolute(f(x)))), integrated(x, follows(opposite.function(x) <= f(x)))]
    return generalize(discharge(follows(eq(whole, real(whole)), opposite.theorem, *facts), size < OO), f)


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
