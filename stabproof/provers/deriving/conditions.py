"""Solving: a condition on one variable under which a claim holds.

Operations are taken off the unknown one by one, and the unknown is gathered where it occurs several times. All that is
exact. Failing that, a logarithm gives way to a tangent line, or each term of a sum gets an equal share of its bound;
the condition then only suffices. A sign that a step needs, and that the hypotheses don't give, joins the condition.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations
from typing import NamedTuple

import sympy

from stabproof.kernel.logic import congruence, discharge, tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.laws import law
from stabproof.provers.context import Context, Effort
from stabproof.provers.deriving.inverses import Shape, shape_of, step, steps
from stabproof.provers.deriving.notation import Expression, View, same, tidied
from stabproof.provers.steps import first, need, outermost, required, scaled
from stabproof.provers.tactics import (
    TRUTH,
    applied,
    assume,
    by_algebra,
    instance,
    left,
    replacing,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import ZERO, all_of, any_of, conjuncts, log, negation
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.tree import Term, make

_DEEPEST, _MOST_GATHERINGS = 40, 4


class Solution(NamedTuple):
    condition: Term
    forward: Theorem  # the condition implies the formula
    backward: Theorem | None  # and the other way round


class Solver(NamedTuple):
    x: Term
    context: Context
    may_assume: bool  # whether a sign that is not proved may be assumed, and so join the condition
    depth: int = 0
    gatherings: int = 0

    def solved(self, formula: Term) -> Solution:
        self.context.check_time()
        if self.depth > _DEEPEST:
            raise Rejected("too many steps")
        deeper = self._replace(depth=self.depth + 1)
        if self.x not in formula.free:
            return _unchanged(formula)
        if formula.op in ("and", "or"):
            return _joined(formula, [deeper.solved(part) for part in formula.args])
        if formula.op not in RELATIONS or any(side.sort not in (INT, REAL) for side in formula.args):
            raise Rejected("this is no relation between numbers")
        return required(first(deeper._plans(formula)))

    def _plans(self, formula: Term) -> Iterator[Callable[[], Solution]]:
        shape = shape_of(formula, self.x)
        if self.x not in shape.right.free:
            if shape.left == self.x:
                yield partial(self._finished, shape)
                return
            options = list(steps(shape, self.x))
            for solver in dict.fromkeys((False, self.may_assume)):
                if (found := first(partial(self._detached, each, solver) for each in options)) is not None:
                    yield partial(self._across, formula, found)
                    return
            if shape.left.op == "sqrt" and ">" in shape.sign:
                yield partial(self._by_squaring, shape)
                return
            if shape.left.op == "pow" and sum(self.x in each.free for each in shape.left.args) == 1:
                yield partial(self._as_exponential, formula, shape.left)
                return
        if self.gatherings < _MOST_GATHERINGS:
            gatherer = self._replace(gatherings=self.gatherings + 1)
            yield from gatherer._gatherings(formula, shape)

    def _finished(self, shape: Shape) -> Solution:
        change = tidied(shape.right, self.context)
        condition = shape.to(self.x, right(change))
        return _through(congruence(shape.formula, condition, change), _unchanged(condition))

    def _granted(self, premise: Term, may_assume: bool) -> Theorem:
        context = self.context
        if (
            proof := context.quick(premise) or (None if context.hopeless(premise) else context.prove_within(1, premise))
        ) is not None:
            return proof
        if not may_assume or self.x in premise.free or context.prove(negation(premise), Effort.STANDARD):
            raise Rejected("a sign is not known")
        return assume(premise)

    def _detached(self, implication: Theorem, may_assume: bool) -> Theorem:
        return applied(implication, TRUTH, *(self._granted(each, may_assume) for each in conjuncts(left(implication))))

    def _across(self, formula: Term, equivalence: Theorem) -> Solution:
        """The equivalence starts from the formula, up to algebra."""
        known = self.context.assuming(*(equivalence.hypotheses - set(self.context.formulas)))
        whole = (
            equivalence
            if left(equivalence) == formula
            else transitive(by_algebra(formula, left(equivalence)), equivalence)
        )
        return _through(whole, self._replace(context=known).solved(right(whole)))

    def _as_exponential(self, formula: Term, power: Term) -> Solution:
        base, exponent = power.args
        equation = self._detached(instance("numbers.power", a=base, b=exponent), self.may_assume)
        return self._across(formula, replacing(formula, equation))

    def _gatherings(self, formula: Term, shape: Shape) -> Iterator[Callable[[], Solution]]:
        """The relation is multiplied by something positive, and its terms are sorted by how they hold the unknown."""
        view = View(self.context, [self.x])
        x, gap = _in_inner_variable(view, view.of(shape.left - shape.right), view.of(self.x))
        parts = _by_kind(gap, x)
        common = sympy.denom(sympy.together(gap)).as_independent(x, as_Add=False)[1]
        inverses = sorted((1 / each for each in parts), key=lambda each: (sympy.denom(each) != 1, each == 1))
        scales = [common, *inverses, sympy.S.One]
        later = []
        for scale in dict.fromkeys(scales):
            if self.context.hopeless(view.term(scale) > 0) or not self.context.prove_within(
                0.2, view.term(scale) > 0, Effort.STANDARD
            ):
                continue
            kinds = _by_kind(sympy.cancel(gap * scale) if scale == common != 1 else gap * scale, x)
            bound = view.term(-kinds.pop(sympy.S.One, sympy.S.Zero))
            gathered = partial(self._gathered, formula, shape, view.term(scale), bound)
            terms = [(view.term(weight), view.term(kind)) for kind, weight in kinds.items()]
            if len(terms) == 1 and (scale != 1 or len(parts) > 1) and terms[0][1] != shape.left:
                yield partial(gathered, terms[0][0] * terms[0][1], self.solved_shape)
            for high, low in permutations(kinds, 2) if len(kinds) == 2 else ():
                square, linear = ((view.term(kinds[each]), view.term(each)) for each in (high, low))
                if high == low**2:
                    written = square[0] * linear[1] ** 2 + linear[0] * linear[1]
                    yield partial(gathered, written, partial(self._quadratic, square[0], *linear))
                elif low == sympy.log(x) ** 2 and bound == ZERO:
                    moved = partial(
                        self._gathered,
                        formula,
                        shape,
                        view.term(scale / kinds[low]),
                        view.term(-high * kinds[high] / kinds[low]),
                    )
                    later.append(partial(moved, linear[1], self._by_roots))
                elif low == sympy.log(x) and high.as_base_exp()[0] == x and shape.sign != "=":
                    written = linear[0] * linear[1] + square[0] * square[1]
                    later.append(
                        partial(
                            gathered,
                            written,
                            partial(self._by_tangent, *linear, *square, view.term(high.as_base_exp()[1])),
                        )
                    )
        if (
            self.x not in shape.right.free
            and shape.left.op in ("mul", "div")
            and any(self.x in each.free for each in outermost(shape.left, "exp", "pow") if self.x in each.args[-1].free)
        ):
            yield partial(self._by_logs, shape)
        yield from later
        if shape.left.op == "add" and self.x not in shape.right.free and shape.sign in ("<=", "<"):
            yield partial(self._by_shares, shape)

    def _by_logs(self, shape: Shape) -> Solution:
        equivalence = self._detached(step("logs", shape, shape.left), self.may_assume)
        solver, formula = self._replace(context=self.context.assuming(*equivalence.hypotheses)), right(equivalence)
        return _through(equivalence, required(first(solver._gatherings(formula, shape_of(formula, self.x)))))

    def _by_roots(self, shape: Shape) -> Solution:
        """A square on the left, and the unknown on both sides."""
        return self._across(shape.formula, self._detached(step("square", shape, shape.left.args[0]), False))

    def solved_shape(self, shape: Shape) -> Solution:
        return self.solved(shape.formula)

    def _gathered(
        self, formula: Term, shape: Shape, scale: Term, bound: Term, written: Term, then: Callable[[Shape], Solution]
    ) -> Solution:
        """`written - bound` is the relation's gap, times the scale."""
        gap = shape.left - shape.right
        scaling = symmetric(self._detached(step("times", Shape(gap, shape.sign, ZERO), gap, scale), False))
        rewriting = replacing(right(scaling), required(same(gap * scale, written - bound, self.context)))
        new = Shape(written, shape.sign, bound)
        ends = by_algebra(formula, left(scaling)), by_algebra(right(rewriting), new.formula)
        return _through(transitive(ends[0], scaling, rewriting, ends[1]), then(new))

    def _quadratic(self, a: Term, b: Term, u: Term, shape: Shape) -> Solution:
        """a*u^2 + b*u on the left. Unless u and the right side are positive, the square is completed."""
        formula = shape.formula
        if self.context.prove(a < 0, Effort.STANDARD):
            a, b = -a, -b
            shape = shape_of(shape.to(a * u**2 + b * u, -shape.right, True), self.x)
        names = ["quadratic", *["weak quadratic"] * (shape.sign in ("<=", ">"))]
        if (found := first(partial(self._detached, step(name, shape, u, a, b), False) for name in names)) is not None:
            return self._across(formula, found)
        square, bound = (
            (u + right(tidied(b / (2 * a), self.context))) ** 2,
            right(tidied(shape.right / a + b**2 / (4 * a**2), self.context)),
        )
        return _through(
            by_algebra(formula, shape.formula),
            self._gathered(shape.formula, shape, 1 / a, bound, square, self.solved_shape),
        )

    def _by_tangent(self, a: Term, logarithm: Term, weight: Term, power: Term, k: Term, shape: Shape) -> Solution:
        """a*log(x) + weight*x^k on the left. With log(z) <= z/2, the logarithm takes up half of the power."""
        context, slope = self.context, right(tidied(-a / (k * weight), self.context))
        z = power / slope
        context = context.knowing(self._granted(slope > 0, self.may_assume))
        tangent = tautology(
            log(z / 2) <= z / 2 - 1, self._replace(context=context)._detached(law("log_tangent", a=z / 2), False)
        )
        split = required(same(logarithm, (log(slope) + log(2) + log(z / 2)) / k, context))
        bound = need(context.only([tangent, need(context, log(2) <= 1)]), log(2) + log(z / 2) <= z / 2)
        size = a / k if "<" in shape.sign else -a / k
        stronger = shape.to(a / k * log(slope) + weight * power / 2, shape.right)
        halved = required(same(a / k * z, -weight * power, context))
        known = [
            assume(stronger),
            scaled(bound, self._granted(size >= 0, False)),
            halved,
            replacing(a * logarithm, split),
        ]
        forward = discharge(need(context.only(known), shape.formula), stronger)
        return _implied(forward, self._replace(context=context).solved(stronger))

    def _by_squaring(self, shape: Shape) -> Solution:
        """Enough for a root to pass a bound of either sign."""
        stronger = shape.to(shape.left.args[0], shape.right**2)
        root = tautology(shape.left >= 0, self._detached(instance("numbers.sqrt", x=shape.left.args[0]), False))
        squared = need(self.context.assuming(stronger), shape.to(shape.left**2, shape.right**2))
        ordered = law("squares", a=shape.right, b=shape.left)
        return _implied(discharge(tautology(shape.formula, ordered, root, squared), stronger), self.solved(stronger))

    def _by_shares(self, shape: Shape) -> Solution:
        summands = shape.left.args
        stronger = all_of(*(shape.to(each, shape.right / len(summands)) for each in summands))
        forward = discharge(need(self.context.only([assume(stronger)]), shape.formula), stronger)
        return _implied(forward, self.solved(stronger))


def _in_inner_variable(view: View, gap: Expression, x: Expression) -> tuple[Expression, Expression]:
    """Where one line a*x + b stands under roots or logarithms, that line is the variable. It, and the gap in it."""
    roots = (each.base for each in gap.atoms(sympy.Pow) if not each.exp.is_Integer)
    insides = (*roots, *(each.args[0] for each in gap.atoms(sympy.log)))
    lines = {part for each in insides for part in each.atoms(sympy.Add) if part.has(x) and not part.diff(x).has(x)}
    if len(lines) != 1:
        return x, gap
    (line,) = lines
    name = view.named(view.term(line))
    return name, gap.subs(line, name).subs(x, (name - line.subs(x, 0)) / line.diff(x))


def _by_kind(expression: Expression, x: Expression) -> dict[Expression, Expression]:
    """The coefficient of each function of x in a sum."""
    opened = expression.replace(
        lambda each: isinstance(each, sympy.log) and each.has(x), partial(sympy.expand_log, force=False)
    )
    kinds: dict[Expression, Expression] = {}
    for summand in sympy.Add.make_args(sympy.expand(opened, log=False, power_exp=False)):
        weight, kind = sympy.powsimp(sympy.factor_terms(summand), combine="exp").as_independent(x, as_Add=False)
        kinds[kind] = kinds.get(kind, 0) + weight
    return {kind: sympy.factor_terms(weight) for kind, weight in kinds.items() if weight != 0}


def _unchanged(formula: Term) -> Solution:
    itself = tautology(make("implies", formula, formula))
    return Solution(formula, itself, itself)


def _through(equivalence: Theorem, solution: Solution) -> Solution:
    formula, (condition, forward, backward) = left(equivalence), solution
    return Solution(
        condition,
        tautology(make("implies", condition, formula), equivalence, forward),
        backward and tautology(make("implies", formula, condition), equivalence, backward),
    )


def _implied(implication: Theorem, solution: Solution) -> Solution:
    forward = tautology(make("implies", solution.condition, right(implication)), implication, solution.forward)
    return Solution(solution.condition, forward, None)


def _joined(formula: Term, parts: list[Solution]) -> Solution:
    condition = (all_of if formula.op == "and" else any_of)(*(each.condition for each in parts))
    forward = tautology(make("implies", condition, formula), *(each.forward for each in parts))
    converses = [each.backward for each in parts if each.backward is not None]
    is_exact = len(converses) == len(parts)
    return Solution(
        condition, forward, tautology(make("implies", formula, condition), *converses) if is_exact else None
    )
