"""Goals for the kernel's two numerical rules: closed formulas, and formulas on the box that the facts give."""

from __future__ import annotations

from stabproof.kernel.evaluation import enclose, evaluate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.tactics import cut
from stabproof.terms.build import DIM
from stabproof.terms.signature import BINDERS
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term

_WORK_PER_SECOND = 80_000
_OPAQUE = BINDERS - {"sum"} | {"apply", "norm", "inner", "oo"}


def _affordable(work: int, context: Context) -> int:
    """The rules can't be interrupted, so they get no more work than there is time for."""
    return min(work, int(context.remaining * _WORK_PER_SECOND))


def is_analytic(formula: Term) -> bool:
    """Whether it holds an integral or a series."""
    used = operations(formula)
    return not used.isdisjoint(("integral", "integrable", "integral_ext", "Normal")) or {"sum", "oo"} <= used


def by_evaluation(goal: Term, context: Context, bits: int, work: int) -> Theorem | None:
    if goal.free:
        return None
    if is_analytic(goal):
        # An enclosure of an integral never shows an equation, and more digits cost too much to try before closed forms.
        if goal.op == "eq":
            return None
        bits = bits if context.effort == Effort.FULL else 64
    for fact in context.facts:
        formula = fact.conclusion
        if formula.op == "eq" and formula.args[0] == DIM and (size := formula.args[1]).op == "num":
            return cut(evaluate(goal, int(size.data), bits, _affordable(work, context)), fact)
    return evaluate(goal, 0, bits, _affordable(work, context))


def by_enclosure(goal: Term, context: Context, work: int) -> Theorem | None:
    """With no work given, it takes just enough for the whole box at once."""
    if not goal.free:
        return None
    premises = [fact for fact in context.facts if fact.conclusion.free and fact.conclusion.free <= goal.free]
    premises = [fact for fact in premises if operations(fact.conclusion).isdisjoint(("forall", "exists"))]
    if not operations(goal).isdisjoint(_OPAQUE) or any(x.sort not in (INT, REAL) for x in goal.free):
        # Only a bound on such a term can make it a side of the box.
        sides = {side for fact in premises for side in fact.conclusion.args}
        if not any(part in sides and part.op in _OPAQUE for part in subterms(goal)):
            return None
    if work and len(goal.free) > 4:
        return None
    work = work or 2 * sum(1 for _ in subterms(goal, *(fact.conclusion for fact in premises))) + 10
    return enclose(goal, _affordable(work, context), *premises)
