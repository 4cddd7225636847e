"""Steps of a planned proof. Each raises `Rejected` if it fails, and `first` then turns to the next plan."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from stabproof.kernel.algebra import normal_form, normalize
from stabproof.kernel.logic import congruence, discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.tactics import (
    across,
    assume,
    by_algebra,
    by_cases,
    instance,
    left,
    replacing,
    restate,
    right,
    transitive,
)
from stabproof.terms.build import MINUS_OO, OO, TRUE, ZERO, all_of, conjuncts, negation, total
from stabproof.terms.sorts import EXT, INT, SortError
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Operand, Term, lam, make

Found = TypeVar("Found")
Search = Callable[[Term, Context], "Theorem | None"]
PATIENCE = 60_000  # milliseconds, for z3 on the small problems that are known to be easy
_RANGED = frozenset({"sum", "summable", "sum_ext", "integral", "integrable", "integral_ext"})


def required(found: Found | None) -> Found:
    if found is None:
        raise Rejected("a step of the plan failed")
    return found


def need(context: Context, goal: Term, effort: Effort = Effort.STANDARD) -> Theorem:
    if normal_form(goal) == TRUE:
        return tautology(goal, normalize(goal))
    return required(context.prove(goal, effort))


def attempt(plan: Callable[..., Found | None], *arguments: Any) -> Found | None:
    try:
        return plan(*arguments)
    except (Rejected, SortError):
        return None


def first(plans: Iterable[Callable[..., Found | None]], *arguments: Any) -> Found | None:
    """The result of the first plan that works on these arguments."""
    return next((found for plan in plans if (found := attempt(plan, *arguments)) is not None), None)


def generalized(theorem: Theorem, *variables: Term) -> Theorem:
    """Quantified over the variables, the first outermost."""
    for variable in reversed(variables):
        theorem = generalize(theorem, variable)
    return theorem


def remembered(context: Context, key: Any, compute: Callable[[], Found | None]) -> Found | None:
    """Compute once. What was found from fewer facts still holds."""
    earlier: Context | None = context
    while earlier is not None:
        known: Found | None = _memory(earlier).get(key)
        if known is not None:
            return known
        earlier = earlier.parent
    found = context.kept((key, context.effort, context.excluded), lambda: attempt(compute))
    _memory(context)[key] = found
    return found


def _memory(context: Context) -> dict[Any, Any]:
    return context.kept("ranged", dict)


def use(name: str, context: Context, /, *known: Theorem, **values: Operand) -> Theorem:
    """The conclusion of an axiom. Those of its premises that are not among `known` are proved."""
    law = instance(name, **values)
    if law.conclusion.op != "implies":
        return law
    given = {part: theorem for theorem in known for part in conjuncts(theorem.conclusion)}
    premises = [given[part] if part in given else need(context, part) for part in conjuncts(left(law))]
    return tautology(right(law), law, *premises)


@dataclass(frozen=True)
class Point:
    """An arbitrary point of a range, and the body there."""

    point: Term
    body: Term
    condition: Term

    def everywhere(self, theorem: Theorem) -> Theorem:
        """What was proved at this point, quantified as the axioms do it."""
        return generalize(discharge(theorem, self.condition), self.point)

    def at(self, theorem: Theorem) -> Theorem:
        """What holds everywhere, at this point."""
        return modus_ponens(instantiate(theorem, self.point), assume(self.condition))

    def function(self, body: Operand) -> Term:
        return lam(self.point, body)


@dataclass(frozen=True)
class Inside(Point):
    """The same, with the context that knows where the point lies."""

    context: Context

    def shown(self, formula: Term, effort: Effort = Effort.STANDARD) -> Theorem:
        return self.everywhere(need(self.context, formula, effort))


def inside(term: Term, context: Context, *avoid: Term) -> Inside:
    """Step into a sum, an integral, or a statement that one exists."""
    function, low, high = term.args
    whole = function.sort.parts[0] == INT
    point = context.fresh("#k" if whole else "#x", function.sort.parts[0], term, *avoid)
    ends = [low <= point, point <= high] if whole else [low < point, point < high]
    finite = [bound for bound, trivial in zip(ends, (low == MINUS_OO, high == OO), strict=True) if not trivial]
    condition = ends[0] if whole and high == OO else all_of(*ends)
    return Inside(point, function(point), condition, context.assuming(*finite))


def outermost(term: Term, *ops: str) -> list[Term]:
    """The subterms with these operations that lie under no binder."""
    return [part for part in subterms(term, under_binders=False) if part.op in ops]


def is_finite_sum(term: Term) -> bool:
    return term.op == "sum" and term.args[1].sort == term.args[2].sort == INT


def is_comparison(formula: Term) -> bool:
    """Whether it relates two finite numbers or two vectors."""
    return formula.op in ("le", "lt", "eq") and all(
        side.sort != EXT and side.sort.kind in ("integer", "real", "vector") for side in formula.args
    )


def is_inequality(formula: Term) -> bool:
    """Whether it orders two finite numbers."""
    return formula.op in ("le", "lt") and EXT not in (formula.args[0].sort, formula.args[1].sort)


def added(goal: Term, *theorems: Theorem) -> Theorem:
    """The comparison that comes of adding up the left sides and the right sides."""
    if goal.op == "eq":
        return restate(congruence(total(map(left, theorems)), total(map(right, theorems)), *theorems), goal)
    gaps = [restate(each, make(each.conclusion.op, ZERO, right(each) - left(each))) for each in theorems]
    return restate(sign(make(goal.op, ZERO, total(map(right, gaps))), *gaps), goal)


def scaled(inequality: Theorem, factor_sign: Theorem) -> Theorem:
    """0 <= c*(b - a), from a <= b and 0 <= c."""
    gap = restate(inequality, make(inequality.conclusion.op, ZERO, right(inequality) - left(inequality)))
    return sign(right(factor_sign) * right(gap) >= 0, gap, factor_sign)


def rewritten(goal: Term, equations: Iterable[Theorem], context: Context, search: Search) -> Theorem:
    """The goal, by a search for what the equations make of it."""
    change = replacing(goal, *equations)
    return across(change, required(search(right(change), context)))


def continued(equation: Theorem, *equations: Theorem) -> Theorem:
    """The equation, with its right side rewritten."""
    return transitive(equation, replacing(right(equation), *equations))


def ending(equation: Theorem, value: Term) -> Theorem:
    """The equation, with a right side of the same normal form."""
    return equation if right(equation) == value else transitive(equation, by_algebra(right(equation), value))


def in_cases(condition: Term, goal: Term, context: Context, search: Search, otherwise: Search | None = None) -> Theorem:
    if_true = required(search(goal, context.assuming(condition)))
    return by_cases(condition, if_true, required((otherwise or search)(goal, context.assuming(negation(condition)))))


def at_value(equation: Theorem, goal: Term, context: Context, search: Search) -> Theorem:
    """The goal, by a search in which the equation's left side is replaced in the facts too."""
    changes = [(replacing(fact.conclusion, equation), fact) for fact in context.facts]
    return rewritten(goal, [equation], context.only(across(*pair) for pair in changes), search)


def proves(goal: Term, context: Context) -> Theorem:
    """The search that hands a goal on, with all the effort that the context allows."""
    return need(context, goal, Effort.FULL)


def instead(goal: Term, context: Context) -> Theorem:
    """Hand on a goal that takes the place of the present one, and has fewer sums and integrals.

    Once the claim itself has none left, no effort is spared: else every routine method would fail on both forms first.
    """
    effort = Effort.FULL if is_claim(context) and operations(goal).isdisjoint(_RANGED) else context.effort
    return proves(goal, context.changed(effort=effort, depth=context.depth - 1))


def is_claim(context: Context) -> bool:
    """Whether the goal is a part of the claim, and not a subgoal of some method."""
    return context.depth <= 1 and not context.focus


def looks_false(goal: Term, context: Context) -> bool:
    """No sample point is found for facts about sums and integrals, and they seldom bear on a goal that has none.

    A routine look takes a quantified fact, such as that a body is defined, by its instances. A thorough one gives up.
    """
    if not operations(goal).isdisjoint(_RANGED):
        return context.hopeless(goal)
    simple = (fact for fact in context.facts if operations(fact.conclusion).isdisjoint(_RANGED))
    plain = context.kept("without ranges", lambda: context.only(simple))
    efforts = sorted({min(context.effort, Effort.STANDARD), context.effort})
    return any(plain.changed(effort=effort, deadline=context.deadline).hopeless(goal) for effort in efforts)


def decided(goal: Term, context: Context, effort: Effort = Effort.STANDARD) -> Theorem | None:
    """A proof of a formula that may well be false."""
    return context.quick(goal) or (None if looks_false(goal, context) else context.prove(goal, effort))
