"""The sign of a term that real arithmetic takes for an atom, by a rule for its operator.

`algebra.signs` works through sums and products of real numbers, and hands each such atom on to `by_operator`.
An operator with no rule here gets its sign from the library: from any lemma that compares it with 0.
"""

from __future__ import annotations

from collections.abc import Callable

from stabproof.kernel.logic import discharge, generalize, tautology, unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.lemmas.unasked import sign_by_lemmas
from stabproof.provers.order.shapes import by_shape, from_parts
from stabproof.provers.sealed import NORMS, is_sealed
from stabproof.provers.steps import need
from stabproof.provers.tactics import applied, assume, by_cases, carry, choice, instance, right
from stabproof.terms.build import MINUS_OO, ZERO, eq, negation
from stabproof.terms.signature import BINDERS
from stabproof.terms.sorts import EXT
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, make


def by_operator(goal: Term, context: Context) -> Theorem | None:
    if goal.op not in ("le", "lt") or ZERO not in goal.args:
        return None
    term = goal.args[goal.args[0] == ZERO]
    rule = _RULES.get(term.op)
    return None if rule is None else rule(goal, term, context)


def _is_nonnegative(goal: Term) -> bool:
    return goal.op == "le" and goal.args[0] == ZERO


def _of_sum(goal: Term, term: Term, context: Context) -> Theorem | None:
    from stabproof.provers.accumulation.sums.signs import sign_of_sum

    if goal.op == "lt" and goal.args[0] == ZERO and "radius({})" in operations(term):
        from stabproof.provers.sets.extrema import positive_sum

        return positive_sum(term, context)
    return sign_of_sum(goal, context)


def _of_series(goal: Term, term: Term, context: Context) -> Theorem | None:
    from stabproof.provers.accumulation.extended import nonnegative

    return nonnegative(term, context) if _is_nonnegative(goal) else None


def _of_binomial(goal: Term, term: Term, context: Context) -> Theorem | None:
    from stabproof.provers.accumulation.sums.binomials import sign_of_binomial

    return sign_of_binomial(goal, context)


def _of_integral(goal: Term, term: Term, context: Context) -> Theorem | None:
    from stabproof.provers.measure.bounds import sign_of_integral

    return sign_of_integral(term, context) if _is_nonnegative(goal) else None


def _of_extended(goal: Term, term: Term, context: Context) -> Theorem | None:
    """Arithmetic on terms that may be infinite: non-negative parts give a non-negative whole."""
    if not _is_nonnegative(goal) or all(arg.sort != EXT for arg in term.args):
        return None
    if term.op == "real" and term.args[0].op == "sup":
        return _of_finite_supremum(term, context)
    signed = () if term.op in ("exp", "abs") else term.args
    return from_parts(term, [need(context, arg >= 0, Effort.QUICK) for arg in signed])


def _of_finite_supremum(term: Term, context: Context) -> Theorem:
    """Over the empty set the supremum is -oo, and its real value 0."""
    (top,) = term.args
    function, inside = top.args
    x = context.fresh("x", function.data, term)
    there, negative = context.assuming(inside(x)), top < 0
    facts = [instance("suprema.sup_bound", f=function, inside=inside, x=x), need(there, function(x) >= 0, Effort.QUICK)]
    absurd = by_shape(
        function(x) <= MINUS_OO, [*facts, assume(inside(x)), assume(negative)], [function(x), top, inside(x)]
    )
    best = instance("suprema.sup_best", bound=MINUS_OO, f=function, inside=inside)
    bottom = discharge(applied(best, generalize(discharge(absurd, inside(x)), x)), negative)
    return by_shape(term >= 0, [bottom], [top])


def _of_choice(goal: Term, term: Term, context: Context) -> Theorem:
    test, *values = term.args
    cases = []
    for case, value in zip((test, negation(test)), values, strict=True):
        signed = need(
            context.assuming(case),
            make(goal.op, *(value if side == term else side for side in goal.args)),
            Effort.QUICK,
        )
        cases.append(carry(signed, goal, tautology(eq(term, value), choice(term), assume(case))))
    return by_cases(test, *cases)


def _of_infimum(goal: Term, term: Term, context: Context) -> Theorem | None:
    if not _is_nonnegative(goal):
        return None
    return context.axiom("suprema.inf_best", Effort.QUICK, bound=ZERO, f=term.args[0], inside=term.args[1])


def _of_call(goal: Term, term: Term, context: Context) -> Theorem | None:
    """A word is written out only if it is built in or accumulates: an author's formula is for `by_definitions`."""
    meaning = unfold(term)
    is_plain = "{" in term.data[0].name or term.sort == EXT or not BINDERS.isdisjoint(operations(right(meaning)))
    is_wanted = is_plain and goal.args[0] == ZERO and (not is_sealed(term) or term.data[0].name in NORMS)
    proof = context.quick(make(goal.op, ZERO, right(meaning))) if is_wanted else None
    return _by_library(goal, term, context) if proof is None else carry(proof, goal, meaning)


def _of_inner_product(goal: Term, term: Term, context: Context) -> Theorem | None:
    return _by_library(goal, term, context) if "matmul" in operations(term) else None


def _by_library(goal: Term, term: Term, context: Context) -> Theorem | None:
    return sign_by_lemmas(goal, context)


_RULES: dict[str, Callable[[Term, Term, Context], Theorem | None]] = {
    **dict.fromkeys(("add", "mul", "div", "min", "max", "sqrt", "exp", "abs", "real"), _of_extended),
    **dict.fromkeys(("sum_ext", "integral_ext"), _of_series),
    **dict.fromkeys(("prod", "trace", "det", "eigenvalue"), _by_library),
    "sum": _of_sum,
    "binomial": _of_binomial,
    "integ": _of_integral,
    "ite": _of_choice,
    "inf": _of_infimum,
    "call": _of_call,
    "inner": _of_inner_product,
}
