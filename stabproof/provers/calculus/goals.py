"""Which goals go to calculus.

Most goals that mention exp or log never get this far, so the methods are imported when one is first tried.
"""

from __future__ import annotations

from functools import partial

from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.methods import Method
from stabproof.provers.steps import outermost, proves, remembered, required, rewritten
from stabproof.provers.tactics import carry
from stabproof.terms.build import all_of, eq
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term

_HARD = ELEMENTARY - {"sqrt", "abs"} | {"pow"}
_PURE = ELEMENTARY | frozenset("var num pi e add mul neg div pow min max le lt eq not and".split())
_OPTIMISED = _PURE | {"inf", "sup", "lam", "bound", "true"}
_EARLY_SECONDS = 1.0


def by_calculus(goal: Term, context: Context) -> Theorem | None:
    from stabproof.provers.calculus import inequalities

    return inequalities.by_calculus(goal, context)


def by_calculus_early(goal: Term, context: Context) -> Theorem | None:
    """A short try on a claim of pure analysis, where rewriting would take longer to fail than calculus to succeed."""
    if context.depth > 1 or context.focus or goal.op not in ("le", "lt") or not 1 <= len(goal.free) <= 3:
        return None
    # Where the facts are few and pure too, the analysis may be in them.
    whole = all_of(goal, *context.formulas)
    formula = whole if len(whole.free) <= 3 and operations(whole) <= _PURE else goal
    if not operations(formula) <= _PURE or not any(
        part.args[-1].free for part in subterms(formula) if part.op in _HARD
    ):
        return None
    return context.limited(_EARLY_SECONDS, partial(by_calculus, goal))


def by_angles(goal: Term, context: Context) -> Theorem | None:
    if goal.op != "eq" and len(goal.free) == 1:
        return None
    from stabproof.provers.calculus import trigonometry

    return trigonometry.by_angles(goal, context)


def by_derivative(goal: Term, context: Context) -> Theorem | None:
    if goal.op != "has_derivative":
        return None
    from stabproof.provers.calculus.derivatives import derivative

    return _with_value(goal, derivative(context, *goal.args[:2]), context)


def by_slopes(goal: Term, context: Context) -> Theorem | None:
    from stabproof.provers.calculus import differentiating

    return differentiating.by_slopes(goal, context)


def by_constants(goal: Term, context: Context) -> Theorem | None:
    if (goal.args[0] if goal.op == "not" else goal).op != "exists":
        return None
    from stabproof.provers.calculus import growth

    return growth.without_constant(goal, context) if goal.op == "not" else growth.by_constants(goal, context)


def by_optimum(goal: Term, context: Context) -> Theorem | None:
    """An `inf` or `sup` of a formula in one real variable, which `derive` can find."""
    extrema = outermost(goal, "inf", "sup")
    if not extrema or any(each.args[0].data != REAL or not operations(each) <= _OPTIMISED for each in extrema):
        return None
    if goal.op != "eq" and context.effort < Effort.FULL:
        return None  # a mere bound seldom needs the optimum
    with context.clock.paused():
        from stabproof.provers.deriving.optima import optimised

    inner = context.without(Method.OPTIMISATION).changed(effort=Effort.FULL)
    values = [remembered(inner, ("optimum", each), partial(optimised, each, inner)) for each in extrema]
    return rewritten(goal, [required(each).equation for each in values], inner, proves)


def by_limit(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("limit_left", "limit_right"):
        return None
    from stabproof.provers.calculus.limits import limit

    return _with_value(goal, limit(context, goal.args[0], goal.args[1], goal.op.removeprefix("limit_")), context)


def _with_value(goal: Term, found: Theorem | None, context: Context) -> Theorem | None:
    """The goal, from a theorem that differs from it in the last argument at most."""
    same = None if found is None else context.prove(eq(found.conclusion.args[2], goal.args[2]))
    return None if found is None or same is None else carry(found, goal, same)
