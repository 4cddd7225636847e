"""Tuning: the value of an `inf` or `sup`, and where it is attained.

The candidates are the zeros of the derivative, the corners and the ends of the range; sampling drops the wrong ones.
Where the hypotheses leave open whether a zero lies in the range, the answer has two cases. A candidate is proved best
by the provers, or else by writing the derivative as a positive factor times a function that only rises.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, islice
from typing import NamedTuple

import sympy

from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.signs import sign
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.values import equation_for
from stabproof.provers.calculus.limits import limit
from stabproof.provers.context import Context, Effort
from stabproof.provers.deriving.notation import Expression, View, same, tidied
from stabproof.provers.deriving.slopes import below_limit, falls, rises
from stabproof.provers.measure.suprema import likely_points
from stabproof.provers.steps import attempt, continued, first, need, outermost, proves, required, use
from stabproof.provers.tactics import assume, by_cases, carry, reflexive, replacing, restate, right, transitive
from stabproof.terms.build import MINUS_OO, OO, ZERO, all_of, conjuncts, eq, ite, maximum, minimum, negation, real
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import EXT, REAL
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, lam

_MOST_PIECES = 6


class Optimum(NamedTuple):
    equation: Theorem  # a term equals its value
    points: tuple[Term, ...] | None  # for each `inf` or `sup`, outermost first; None if one is not attained


def optimised(term: Term, context: Context) -> Optimum:
    """The term with values for its extrema, and for the sums and integrals that have one."""
    found = [attempt(equation_for, part, context) for part in outermost(term, "sum", "integral")]
    equation = replacing(term, *filter(None, found))
    points: tuple[Term, ...] | None = ()
    while parts := outermost(right(equation), "inf", "sup"):
        inner = _Problem(parts[0], context).solved()
        equation = continued(equation, inner.equation)
        points = None if points is None or inner.points is None else (*points, *inner.points)
    return Optimum(equation, points)


class _Problem:
    """A `sup` is treated as the `inf` of the negative, which is the `cost`."""

    def __init__(self, extremum: Term, context: Context) -> None:
        self.extremum, self.context, self.is_inf = extremum, context, extremum.op == "inf"
        self.x, body = context.opened(extremum.args[0], extremum)
        self.range = extremum.args[1]
        self.inside = context.assuming(self.range(self.x))
        self.inner = optimised(body, self.inside)
        self.body = lam(self.x, right(self.inner.equation))
        if self.body(self.x).sort == EXT:
            raise Rejected("the body may be infinite")
        self.cost = self.body if self.is_inf else lam(self.x, -self.body(self.x))
        self.view = View(self.inside, [self.x])

    def solved(self) -> Optimum:
        if self.x.sort != REAL:
            points = (right(tidied(each, self.context)) for each in likely_points(self.extremum, self.context))
            return required(first(partial(self._attained, each) for each in points))
        turns, ends = list(self._turning_points()), list(self._ends())
        plans: list[Callable[[], Optimum]] = [partial(self._attained, each) for each in turns]
        plans += [partial(self._attained, end) for end, _, is_closed in ends if is_closed]
        plans += [
            partial(self._clamped, turn, end, side) for turn in turns for end, side, is_closed in ends if is_closed
        ]
        open_ends = [(end, side) for end, side, is_closed in ends if not is_closed]
        open_ends += [
            (end, side) for end, side in ((OO, "left"), (MINUS_OO, "right")) if all(side != each for _, each, _ in ends)
        ]
        plans += [partial(self._approached, end, side, ends) for end, side in open_ends]
        return required(first(plans))

    def _turning_points(self) -> Iterator[Term]:
        cost, x = self.view.of(self.cost(self.x)), self.view.of(self.x)
        pieces = list(islice(_pieces(cost, x), _MOST_PIECES))
        equations = [self._rising_part(each.diff(x)) for each in pieces] + [a - b for a, b in combinations(pieces, 2)]
        for equation in (each for each in dict.fromkeys(equations) if each.has(x)):
            for root in self.view.proposed(partial(_roots, equation, x)) or ():
                if (point := attempt(self.view.term, root)) is not None and not self._is_outside(point):
                    yield right(tidied(point, self.context))

    def _is_outside(self, point: Term) -> bool:
        return self.context.quick(negation(self.range(point))) is not None

    def _rising_part(self, slope: Expression) -> Expression:
        """The derivative without its factors that are positive."""
        factors = sympy.Mul.make_args(sympy.factor_terms(sympy.together(slope)))
        kept = (each for each in factors if not (each.is_positive or self._is_positive(self.view.term(each))))
        return sympy.powsimp(sympy.Mul(*kept))

    def _is_positive(self, term: Term) -> bool:
        return not self.inside.hopeless(term > 0) and bool(self.inside.prove_within(0.2, term > 0, Effort.STANDARD))

    def _ends(self) -> Iterator[tuple[Term, str, bool]]:
        """Each with the side from which it is approached, and whether it belongs to the range."""
        for bound in conjuncts(self.range(self.x)):
            if bound.op in RELATIONS - {"eq"}:
                low, high = bound.args
                if low.op == "abs" and low.args[0] == self.x:
                    yield from ((high, "left", bound.op == "le"), (-high, "right", bound.op == "le"))
                elif self.x in bound.args and self.x not in (end := low if high == self.x else high).free:
                    yield end, "right" if high == self.x else "left", bound.op == "le"

    def _at(self, point: Term, context: Context) -> Theorem:
        """The extremum equals the body's value at the point."""
        member = self.range(point)
        if context.hopeless(member):
            raise Rejected("the point is outside the range")
        context = context.knowing(proves(member, context))
        value = tidied(self.body(point), context)
        best = self._is_best(point, right(value), value, context.assuming(self.range(self.x)))
        there = transitive(self._inner_at(point, context), value)
        reached = carry(self._axiom("bound", context, x=point), self._ordered(self.extremum, right(value)), there)
        return need(
            context.only([self._bounded(best, right(value), context), reached]), eq(self.extremum, right(value))
        )

    def _ordered(self, better: Term, worse: Term) -> Term:
        return better <= worse if self.is_inf else worse <= better

    def _axiom(self, name: str, context: Context, *known: Theorem, **values: Term) -> Theorem:
        function, inside = self.extremum.args
        return use(f"suprema.{self.extremum.op}_{name}", context, *known, f=function, inside=inside, **values)

    def _inner_at(self, point: Term, context: Context) -> Theorem:
        general = instantiate(generalize(discharge(self.inner.equation, self.range(self.x)), self.x), point)
        return required(context.discharged(general))

    def _bounded(self, best: Theorem, value: Term, context: Context) -> Theorem:
        """The value bounds the extremum, from a proof that it bounds the body at x."""
        written = carry(best, self._ordered(value, self.extremum.args[0](self.x)), self.inner.equation)
        return self._axiom("best", context, generalize(discharge(written, self.range(self.x)), self.x), bound=value)

    def _is_best(self, point: Term, value: Term, equation: Theorem, context: Context) -> Theorem:
        goal = self._ordered(value, self.body(self.x))
        if context.hopeless(goal):
            raise Rejected("some other point is better")
        if (routine := context.prove_within(0.3, goal, Effort.STANDARD)) is not None:
            return routine
        sloped = context.limited(context.remaining / 2, partial(attempt, self._by_slope, point))
        if sloped is None:
            return required(context.prove_within(context.remaining / 2, goal))
        return carry(restate(sloped, self._ordered(self.body(point), self.body(self.x))), goal, equation)

    def _by_slope(self, point: Term, context: Context) -> Theorem:
        """cost(point) <= cost(x). The work is done at a variable, since the point may be a long term."""
        x, s = self.x, context.fresh("#s", REAL, self.extremum, self.x)
        slope = sympy.powsimp(self.view.of(self.cost(x)).diff(self.view.of(x)))
        for part in dict.fromkeys((self._rising_part(slope), slope)):
            gauge, weight = (
                lam(x, self.view.term(each)) for each in (part, sympy.powsimp(sympy.simplify(slope / part)))
            )
            sides = [attempt(self._on_side, gauge, weight, point, s, is_left, context) for is_left in (True, False)]
            if None not in sides:
                return by_cases(x <= point, *map(required, sides))
        raise Rejected("the derivative does not change its sign just once")

    def _on_side(self, gauge: Term, weight: Term, point: Term, s: Term, is_left: bool, context: Context) -> Theorem:
        x = self.x
        there = context.assuming(x <= point if is_left else negation(x <= point))
        if (empty := there.quick(eq(x, point))) is not None:
            goal = self.cost(point) <= self.cost(x)
            return carry(need(there, self.cost(x) <= self.cost(x)), goal, empty)
        premise = all_of(self.range(s), *((x <= s, gauge(s) <= 0) if is_left else (s <= x, gauge(s) >= 0)))

        def signed(goal: Term, t: Term, inside: Context) -> Theorem:
            low, high = (t, s) if is_left else (s, t)
            order = inside.quick(gauge(low) <= gauge(high)) or rises(gauge, low, high, inside, _if_plausible)
            product = weight(t) * gauge(t) if is_left else -(weight(t) * gauge(t))
            known = inside.knowing(order)
            signs = [
                need(known, gauge(t) <= 0 if is_left else gauge(t) >= 0, Effort.QUICK),
                proves(weight(t) >= 0, inside),
            ]
            return carry(sign(product <= 0, *signs), goal, required(same(goal.args[0], product, inside)))

        general = context.assuming(premise)
        proof = falls(self.cost, x, s, general, signed) if is_left else rises(self.cost, s, x, general, signed)
        vanishes = attempt(same, gauge(point), ZERO, context)
        instance = instantiate(generalize(discharge(proof, premise), s), point)
        return required(there.knowing(*filter(None, [vanishes])).discharged(instance, Effort.FULL))

    def _points(self, point: Term) -> tuple[Term, ...] | None:
        if self.inner.points is None:
            return None
        return point, *(right(tidied(substitute(each, {self.x: point}), self.context)) for each in self.inner.points)

    def _attained(self, point: Term) -> Optimum:
        return Optimum(self._at(point, self.context), self._points(point))

    def _clamped(self, turn: Term, end: Term, side: str) -> Optimum:
        """At the turning point if that lies in the range, and else at this end."""
        within = turn <= end if side == "left" else end <= turn
        inner = self._at(turn, self.context.assuming(within))
        outer = self._at(end, self.context.assuming(negation(within)))
        goal = eq(self.extremum, ite(within, right(inner), right(outer)))
        choice = use("logic.ite", self.context, a=right(inner), b=right(outer), c=within)
        cases = (
            carry(proof, goal, tautology(eq(goal.args[1], right(proof)), choice, assume(reason)))
            for proof, reason in ((inner, within), (outer, negation(within)))
        )
        return Optimum(by_cases(within, *cases), self._points((minimum if side == "left" else maximum)(turn, end)))

    def _approached(self, end: Term, side: str, ends: list[tuple[Term, str, bool]]) -> Optimum:
        """The limit at an end that the range lacks, if that is finite."""
        context = self.context
        opposite = [each for each, other, _ in ends if other != side]
        step = 1 if side == "right" else -1
        other = opposite[0] if opposite else ZERO if end.sort == EXT else end + step
        reached = required(limit(context, self.body, end, side, other)).conclusion.args[2]
        if reached.sort == EXT:
            raise Rejected("the limit is infinite")
        value = right(tidied(reached, context))
        if self.inside.hopeless(goal := self._ordered(value, self.body(self.x))):
            raise Rejected("some point is better than the limit")
        context = context.knowing(self._bounded(proves(goal, self.inside), value, context))

        def bounds(goal: Term, t: Term, inside: Context) -> Theorem:
            reached = self._axiom("bound", inside, x=t)
            written = carry(reached, self._ordered(self.extremum, self.body(t)), self._inner_at(t, inside))
            return need(inside.knowing(written), goal)

        sample = other - step if end.sort == EXT else (end + other) / 2
        context = context.knowing(self._axiom("bound", context, x=sample))
        bound = real(self.extremum) if self.is_inf else -real(self.extremum)
        level = context.fresh("#c", REAL, self.extremum)
        named = context.assuming(eq(level, bound))
        passed = discharge(below_limit(level, self.cost, end, other, side, named, bounds), eq(level, bound))
        passed = modus_ponens(instantiate(generalize(passed, level), bound), reflexive(bound))
        return Optimum(proves(eq(self.extremum, value), context.knowing(passed)), None)


def _if_plausible(goal: Term, _: Term, context: Context) -> Theorem | None:
    return None if context.hopeless(goal) else context.prove_within(1, goal)


def _pieces(expression: Expression, x: Expression) -> Iterator[Expression]:
    """The smooth functions that it is made of."""
    corners = [each for each in expression.atoms(sympy.Max, sympy.Min, sympy.Abs) if each.has(x)]
    if not corners:
        yield expression
        return
    corner = max(sorted(corners, key=sympy.default_sort_key), key=sympy.count_ops)
    for piece in corner.args if len(corner.args) > 1 else (corner.args[0], -corner.args[0]):
        yield from _pieces(expression.xreplace({corner: piece}), x)


def _roots(equation: Expression, x: Expression) -> list[Expression]:
    """An equation a*x^p = b*x^q is solved here, since SymPy gives up on it where the exponents are unknown."""
    terms = sympy.collect(sympy.powsimp(sympy.expand(equation, power_exp=False)), x, evaluate=False)
    shapes = [power.as_base_exp() if power != 1 else (x, 0) for power in terms]
    if (
        len(terms) == 2
        and x.is_positive
        and all(base == x for base, _ in shapes)
        and not any(c.has(x) for c in terms.values())
    ):
        (p, a), (q, b) = zip((count for _, count in shapes), terms.values(), strict=True)
        return [(-a / b) ** (1 / (q - p)) if sympy.S(q - p).is_positive else (-b / a) ** (1 / sympy.S(p - q))]
    equation = sympy.numer(sympy.together(equation))
    if equation.is_polynomial(x) and (degree := sympy.degree(equation, x)) >= 2:
        return (
            [root for part, _ in sympy.factor_list(equation, x)[1] for root in _low_roots(part, x)]
            if degree < 9
            else []
        )
    return [root for root in sympy.solve(equation, x, check=False) if not root.has(sympy.I)]


def _low_roots(polynomial: Expression, x: Expression) -> list[Expression]:
    """Of a line or a parabola. The formula divides by the leading coefficient only if that can't vanish."""
    c, b, a, *higher = sympy.Poly(polynomial, x).all_coeffs()[::-1] + [0] * 2
    if any(higher) or a == b == 0:
        return []
    if a == 0:
        return [-c / b]
    root = sympy.sqrt(sympy.factor(b**2 - 4 * a * c))
    return [(turn * root - b) / (2 * a) if a.is_nonzero else 2 * c / (turn * root - b) for turn in (1, -1)]
