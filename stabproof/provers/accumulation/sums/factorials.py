"""Gamma, factorials and binomial coefficients.

All are written as factorials, and those whose arguments differ by an integer through the smallest of them.
What remains is bounded by Stirling's series.
"""

from __future__ import annotations

from fractions import Fraction

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.analysis import identical
from stabproof.provers.accumulation.linear import numeral
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import (
    attempt,
    continued,
    ending,
    in_cases,
    instead,
    outermost,
    proves,
    use,
)
from stabproof.provers.tactics import (
    across,
    by_algebra,
    instance,
    left,
    reflexive,
    replacing,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import PI, all_of, eq, sqrt
from stabproof.terms.sorts import INT
from stabproof.terms.tree import Term, make, num

OPERATIONS = ("Gamma", "factorial", "binomial")
_FARTHEST = 24


def reduced(term: Term, context: Context) -> Theorem:
    """The term or formula with as few different values of Gamma as the recurrence allows."""
    equation = replacing(
        term, *filter(None, (attempt(_binomial, part, context) for part in outermost(term, "binomial")))
    )
    values = {part: _argument(part) for part in outermost(right(equation), "Gamma", "factorial")}
    steps = []
    for part, argument in values.items():
        exact = numeral(argument)
        bases = [*values, make("factorial", 0), make("Gamma", Fraction(1, 2))]
        offsets = {base: gap for base in bases if (gap := numeral(argument - _argument(base))) is not None}
        usable = [base for base, gap in offsets.items() if gap.denominator == 1 and 0 <= gap <= _FARTHEST]
        base = max(reversed(usable), key=offsets.__getitem__, default=part)
        step = attempt(_stepped, part, base, int(offsets[base]), context)
        if step is not None and exact is not None:
            halves = instance("special.Gamma_values")
            known = tautology(eq(make("Gamma", Fraction(1, 2)), sqrt(PI)), halves), instance("special.factorial_zero")
            step = continued(step, *known)
        steps += [] if step is None else [step]
    return continued(equation, *steps)


def _argument(term: Term) -> Term:
    return term.args[0] if term.op == "Gamma" else term.args[0] + 1


def _as_gamma(term: Term, argument: Term) -> Theorem:
    same = instance("special.factorial", x=term.args[0]) if term.op == "factorial" else reflexive(term)
    return ending(same, make("Gamma", argument))


def _stepped(term: Term, base: Term, count: int, context: Context) -> Theorem:
    """The term, as a multiple of one whose argument is less by this count."""
    if term == base:
        return reflexive(term)
    start = _argument(base)
    equation = _as_gamma(term, normal_form(start + count))
    for place in range(count - 1, -1, -1):
        step = use("special.Gamma_step", context, x=normal_form(start + place))
        equation = continued(
            equation, transitive(by_algebra(make("Gamma", normal_form(start + place + 1)), left(step)), step)
        )
    return continued(equation, symmetric(_as_gamma(base, normal_form(start))))


def _binomial(term: Term, context: Context) -> Theorem | None:
    n, k = term.args
    if n.sort != INT or k.sort != INT:
        return None
    inside = context.axiom("special.binomial", Effort.QUICK, n=n, k=k)
    return inside or context.axiom("special.binomial_outside", Effort.QUICK, n=n, k=k)


def by_recurrence(goal: Term, context: Context) -> Theorem | None:
    """Cancel factorials against each other, where that leaves fewer of them."""
    change = reduced(goal, context)
    before, after = (outermost(each, *OPERATIONS) for each in change.conclusion.args)
    count = len(set(map(normal_form, after)))
    if count < sum(3 if part.op == "binomial" else 1 for part in set(map(normal_form, before))):
        return across(change, instead(right(change), context))
    for n, k in (
        part.args for part in after if part.op == "binomial" and part.args[0].sort == part.args[1].sort == INT
    ):
        if context.quick(n >= 0) and numeral(k) is not None:
            return in_cases(all_of(k >= 0, k <= n), goal, context, proves)
    return None


def same_terms(first: Term, second: Term, context: Context) -> Theorem:
    """first = second, for terms that hold factorials and whole powers at neighbouring indices."""
    change = stepped(eq(first, second), context)
    return across(change, identical(right(change).args[0], right(change).args[1], context))


def stepped(term: Term, context: Context) -> Theorem:
    """The term or formula with q^(n + 1) as q*q^n wherever both occur, and factorials likewise."""
    change = reduced(term, context)
    powers = [part for part in outermost(right(change), "pow") if part.args[1].sort == INT and part.args[1].free]
    equations = []
    for power in powers:
        base, exponent = power.args
        gaps = [
            numeral(exponent - other.args[1]) for other in powers if normal_form(other.args[0]) == normal_form(base)
        ]
        gap = max(each for each in gaps if each is not None)
        if gap > 0 and normal_form(power).op == "pow":
            law = context.axiom("numbers.power_add", a=base, m=normal_form(exponent - gap), n=num(gap))
            equations += [] if law is None else [transitive(by_algebra(power, left(law)), law)]
    return continued(change, *equations)
