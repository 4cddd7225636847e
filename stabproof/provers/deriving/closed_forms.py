"""Closed forms of sums, integrals and divergences: find one, tidy it, and decide the equation like any other claim."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from stabproof.kernel.evaluation import value_of
from stabproof.kernel.theorem import Lemma
from stabproof.kernel.verdicts import Verdict, judge
from stabproof.provers.accumulation.presenting import presentable
from stabproof.provers.accumulation.sums.factorials import reduced
from stabproof.provers.accumulation.values import equation_for
from stabproof.provers.algebra.rewriting import unfolding
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.context import Context
from stabproof.provers.decide import decide
from stabproof.provers.steps import attempt, outermost
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume, right
from stabproof.provers.task import Attempt, Task
from stabproof.terms.build import eq
from stabproof.terms.claims import Claim
from stabproof.terms.sorts import EXT
from stabproof.terms.substitution import operations, replace
from stabproof.terms.tree import Term, num
from stabproof.terms.vocabulary import DIVERGENCES

_RANGED = ("sum", "sum_ext", "integral", "integral_ext")
_OPEN = frozenset({*_RANGED, "integ", "inf", "sup", *DIVERGENCES})
_MEASURED = frozenset({"integ", *DIVERGENCES})


def closed_form(
    expression: Term, hypotheses: Sequence[Term], seconds: float, library: Mapping[str, Lemma]
) -> tuple[Term, Claim, Attempt] | None:
    """A value, the claim that the expression equals it, and what settles that claim.

    Where the expression has no value, or the hypotheses can't hold, the attempt shows that instead.
    """
    itself = Claim(tuple(hypotheses), eq(expression, expression))
    context = new_context(map(assume, itself.facts), seconds, library)
    values = context.limited(seconds / 2, lambda limited: values_of(expression, limited)) or []
    values = [value for value in values if _is_progress(expression, value)]
    for value in (*values, expression):
        claim = Claim(itself.hypotheses, eq(expression, value))
        found = decide(Task(claim, max(context.remaining, 0) * 0.6, library=library))
        verdict = None if found.theorem is None else judge(claim, found.theorem, found.witness)
        if verdict == Verdict.PROVED and value in values:
            return value, claim, found
        if verdict == Verdict.VACUOUS or (verdict == Verdict.UNDEFINED and value == expression):
            return value, claim, found
    return None


def _is_progress(expression: Term, value: Term) -> bool:
    """The input, however rearranged, is no answer."""
    return operations(value).isdisjoint(_OPEN) and not (operations(expression) - operations(value)).isdisjoint(
        _OPEN | {"call", "factorial", "binomial", "Gamma"}
    )


def _evaluated(parts: Sequence[Term]) -> dict[Term, Term]:
    """Those that are rational numbers, which exact arithmetic finds."""
    exact = {part: found.exact for part in parts if not part.free and (found := value_of(part)) is not None}
    return {part: num(Fraction(int(value.p), int(value.q))) for part, value in exact.items() if value is not None}


def _simplified(value: Term, context: Context) -> Term:
    value = right(reduced(value, context))
    return right(simplify(replace(value, _evaluated(outermost(value, "factorial"))), context))


def values_of(expression: Term, context: Context) -> list[Term]:
    """Closed forms, the tidiest first."""
    value = right(unfolding(expression, context))
    while parts := outermost(value, *_RANGED):
        equations = {part: found for part in parts if (found := attempt(equation_for, part, context)) is not None}
        values = {part: right(equation) for part, equation in equations.items()} or _evaluated(parts)
        if not values:
            return []
        value = replace(value, values)
    if not operations(value).isdisjoint(_MEASURED):
        from stabproof.provers.measure.known_integrals import evaluated

        if (found := attempt(evaluated, value, context)) is None:
            return []
        value = right(found)
    if value.sort == EXT:
        return [value]
    plain = attempt(_simplified, value, context)
    tidy = None if plain is None else attempt(presentable, plain, context)
    return list(dict.fromkeys(each for each in (tidy, value) if each is not None))
