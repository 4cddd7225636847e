"""For each operator, how a comparison of two of its terms comes from comparisons of their parts.

A rule raises `Rejected` where it does not apply, or where a part is not proved. To teach an operator its order, add
a rule to `RULES`, or a lemma to the library.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

from stabproof.kernel.logic import congruence, discharge, extensionality, generalize, tautology, unfold
from stabproof.kernel.signs import weighted_sum
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.laws import law
from stabproof.provers.context import Context
from stabproof.provers.matching import head
from stabproof.provers.order.pairing import factors, likeness, operands, paired, split
from stabproof.provers.order.shapes import by_shape
from stabproof.provers.sealed import is_sealed
from stabproof.provers.steps import first, inside, is_finite_sum, need, required, use
from stabproof.provers.tactics import (
    applied,
    assume,
    by_algebra,
    by_cases,
    carry,
    choice,
    instance,
    left,
    normal,
    reflexive,
    restate,
    right,
)
from stabproof.terms.build import ONE, ZERO, eq, finite, negation, product_of, rational, real, total
from stabproof.terms.sorts import EXT, MAT, VEC, is_number
from stabproof.terms.tree import Term, make

Descend = Callable[[Term, Context], Theorem]
_ALIKE = 1.45  # parts of this likeness are paired, even where others are left over


class NoRule(Rejected):
    """The two sides have nothing in common to take away."""


@dataclass(frozen=True)
class Comparison:
    """`low op high`. `descend` proves a comparison of parts."""

    op: str
    low: Term
    high: Term
    context: Context
    descend: Descend
    cautious: bool = False  # whether only those terms of two sums are paired that are much alike

    @property
    def goal(self) -> Term:
        return make(self.op, self.low, self.high)

    @property
    def is_finite(self) -> bool:
        return EXT not in (self.low.sort, self.high.sort)

    def part(self, low: Term, high: Term, context: Context | None = None, op: str | None = None) -> Theorem:
        return self.descend(make(op or self.op, low, high), context or self.context)

    def nonnegative(self, term: Term) -> Theorem:
        return need(self.context, term > 0 if self.op == "lt" else term >= 0)


def by_rule(step: Comparison) -> Theorem:
    low, high = step.low, step.high
    ops = {low.op, high.op}
    if "add" in ops and (step.is_finite or step.op != "eq"):
        return _sums(step)
    if ops & {"mul", "div"} and is_number(low.sort) and not (step.op == "eq" and not step.is_finite):
        return _products(step)
    if any(side.op == "call" and not is_sealed(side) for side in (low, high)):
        if step.op != "eq" or head(low) != head(high) or not step.is_finite:
            return _meanings(step)
    if head(low) != head(high) or len(low.args) != len(high.args) or not low.args:
        raise NoRule
    rule = RULES.get(low.op) if step.op != "eq" else _EQUAL_RULES.get(low.op, _arguments)
    if rule is None:
        raise NoRule
    return rule(step)


def _sums(step: Comparison) -> Theorem:
    """What is shared goes. The rest is compared in pairs, and what has no partner as a whole."""
    shared, lows, highs = split(operands(step.low, "add"), operands(step.high, "add"))
    pairs = paired(lows, highs)
    if step.op == "lt" or len(lows) != len(highs) or (step.cautious and len(lows) > 1):
        pairs = [pair for pair in pairs if step.op != "lt" and likeness(*pair) >= _ALIKE]
    rest = split(lows, [low for low, _ in pairs]).lows, split(highs, [high for _, high in pairs]).lows
    if not shared and not pairs:
        raise NoRule
    is_uneven = any(a.op == b.op == "sum" and a.args[1:] != b.args[1:] for a, b in pairs)
    if is_uneven and any(rest) and (step.cautious or step.op == "eq"):
        raise NoRule  # what is left over most likely makes up for the difference in their ranges
    zero = 0 * step.low if step.low.sort in (VEC, MAT) else ZERO
    pairs += [(total(rest[0] or [zero]), total(rest[1] or [zero]))] if any(rest) else []
    proofs = [step.part(*pair) for pair in pairs]
    if not step.is_finite:
        twins = [
            by_algebra(each, other) for each in shared for other in operands(step.high, "add") if _twin(each, other)
        ]
        return by_shape(step.goal, [*proofs, *twins], [*operands(step.low, "add"), *operands(step.high, "add")])
    if step.op == "eq":
        return restate(congruence(total(map(left, proofs)), total(map(right, proofs)), *proofs), step.goal)
    return weighted_sum(step.goal, (1,) * len(proofs), *proofs)


def _twin(first: Term, second: Term) -> bool:
    return first != second and EXT not in (first.sort, second.sort) and normal(first) == normal(second)


def _products(step: Comparison) -> Theorem:
    ours, theirs = factors(step.low), factors(step.high)
    shared, lows, highs = split(ours, theirs)
    if shared:
        proof = _scaled(step, product_of(shared), product_of(lows), product_of(highs))
    elif len(lows) == len(highs) == 1 and _are_reciprocals(*lows, *highs):
        proof = _reciprocals(step, *lows, *highs)
    elif 1 < len(lows) == len(highs) and step.op == "le":
        proof = reduce(partial(_multiplied, step), (step.part(*pair) for pair in paired(lows, highs)))
    else:
        raise NoRule
    if step.is_finite:
        return restate(proof, step.goal)
    parts = [each.args[1] if each.op == "div" and each.args[0] == ONE else each for each in (*ours, *theirs)]
    sides = zip(proof.conclusion.args, step.goal.args, strict=True)
    return carry(proof, step.goal, *(by_shape(eq(a, b), [], parts, "real") for a, b in sides if a != b))


def _scaled(step: Comparison, factor: Term, low: Term, high: Term) -> Theorem:
    if step.op == "eq":
        return congruence(factor * low, factor * high, step.part(low, high))
    falling = None if step.context.quick(factor >= 0) else step.context.quick(make(step.op, factor, 0))
    premises = [falling, step.part(high, low)] if falling else [step.nonnegative(factor), step.part(low, high)]
    return by_shape(make(step.op, factor * low, factor * high), premises, [factor, low, high], "real")


def _are_reciprocals(low: Term, high: Term) -> bool:
    return low.op == high.op == "div" and low.args[0] == high.args[0] == ONE


def _reciprocals(step: Comparison, low: Term, high: Term) -> Theorem:
    large, small = low.args[1], high.args[1]
    if step.op == "eq":
        return congruence(low, high, step.part(large, small))
    premises = [need(step.context, small > 0), step.part(small, large)]
    return by_shape(make(step.op, low, high), premises, [small, large], "real")


def _multiplied(step: Comparison, one: Theorem, other: Theorem) -> Theorem:
    """a*c <= b*d from a <= b and c <= d, by way of b*c or of a*d."""
    (a, b), (c, d) = one.conclusion.args, other.conclusion.args

    def by_way_of(x: Term, y: Term) -> Theorem:
        return by_shape(a * c <= b * d, [one, other, step.nonnegative(x), step.nonnegative(y)], [a, b, c, d], "real")

    return required(first([partial(by_way_of, b, c), partial(by_way_of, a, d)]))


def _negatives(step: Comparison) -> Theorem:
    a, b = step.low.args[0], step.high.args[0]
    proof = step.part(b, a)
    return restate(proof, step.goal) if step.is_finite else by_shape(step.goal, [proof], [a, b])


def _finite_part(term: Term) -> Term:
    return real(term) if term.sort == EXT else term


def _increasing(step: Comparison) -> Theorem:
    op, a, b = step.low.op, step.low.args[0], step.high.args[0]
    domain = {"log": [a > 0], "sqrt": [a >= 0], "abs": [a >= 0], "real": [finite(a), finite(b)]}.get(op, [])
    if op == "abs" and step.context.quick(a >= 0) is None:
        raise NoRule
    premises = [*(need(step.context, each) for each in domain), step.part(a, b)]
    if op in ("exp", "log", "sqrt"):
        premises.append(law(f"{op}_increasing", a=_finite_part(a), b=_finite_part(b)))
    return by_shape(step.goal, premises, [a, b])


def _powers(step: Comparison) -> Theorem:
    (a, m), (b, n), context = step.low.args, step.high.args, step.context
    if step.op == "lt" or EXT in (m.sort, n.sort):
        raise NoRule
    if m == n and not step.is_finite:
        premises = [need(context, a >= 0), need(context, m > 0), step.part(a, b)]
        premises.append(law("power_base", a=_finite_part(a), b=_finite_part(b), c=m))
        return by_shape(step.goal, premises, [a, b, m])
    if normal(m) == normal(n) and context.quick(m <= 0):
        premises = [need(context, b > 0), need(context, m <= 0), step.part(b, a)]
        return restate(applied(law("falling_power", a=b, b=a, c=m), *premises), step.goal)
    if normal(m) == normal(n):
        premises = [need(context, a >= 0), need(context, m >= 0), step.part(a, b)]
        return restate(applied(law("power_base", a=a, b=b, c=m), *premises), step.goal)
    if normal(a) != normal(b) or not step.is_finite or None not in (rational(m), rational(n)):
        raise NoRule
    if (large := context.prove(a >= 1)) is not None:
        premises = [large, step.part(m, n), law("power_exponent", a=a, b=m, c=n)]
    else:
        premises = [need(context, each) for each in (a >= 0, a <= 1, n >= 0)]
        premises += [step.part(n, m), law("power_exponent", a=a, b=n, c=m)]
    return restate(by_shape(a**m <= a**n, premises, [a, m, n]), step.goal)


def _extremes(step: Comparison) -> Theorem:
    _, lows, highs = split(step.low.args, step.high.args)
    proofs = [step.part(*pair) for pair in paired(lows, highs)]
    return by_shape(step.goal, proofs, [*step.low.args, *step.high.args])


def _choices(step: Comparison) -> Theorem:
    """Branch by branch; and one indicator is at most another if its condition implies the other's."""
    (test, *ours), (other, *theirs) = step.low.args, step.high.args
    if normal(test) != normal(other):
        if step.op == "eq":
            return _arguments(step)
        if ours != theirs:
            raise NoRule
        premises = [need(step.context, make("implies", test, other)), need(step.context, ours[1] <= ours[0])]
        return by_shape(step.goal, premises, [test, other, *ours])
    same, cases = by_algebra(test, other), []
    for case, a, b in zip((test, negation(test)), ours, theirs, strict=True):
        inner = step.part(a, b, step.context.assuming(case))
        picked = (
            tautology(eq(side, value), choice(side), assume(case), same)
            for side, value in ((step.low, a), (step.high, b))
        )
        cases.append(carry(inner, step.goal, *picked))
    return by_cases(test, *cases)


def _meanings(step: Comparison) -> Theorem:
    equations = [
        unfold(side) if side.op == "call" and not is_sealed(side) else reflexive(side) for side in step.goal.args
    ]
    return carry(step.part(right(equations[0]), right(equations[1])), step.goal, *equations)


def _finite_sums(step: Comparison) -> Theorem:
    (f, a, b), g = step.low.args, step.high.args[0]
    if not is_finite_sum(step.low) or step.op == "lt":
        raise NoRule
    if (normal(a), normal(b)) != tuple(map(normal, step.high.args[1:])):
        raise NoRule
    within = inside(step.low, step.context, step.high)
    each = within.everywhere(step.part(within.body, g(within.point), within.context))
    suffix = {VEC: "_vectors", MAT: "_matrices"}.get(step.low.sort, "")
    name = "sums.monotone" if step.op == "le" else f"sums.termwise{suffix}"
    return restate(use(name, step.context, each, f=f, g=g, a=a, b=b), step.goal)


def _integrals(step: Comparison) -> Theorem:
    from stabproof.provers.measure.pointwise import Pointwise

    f, g = step.low.args[0], step.high.args[0]
    if step.op == "lt" or f.data != g.data:
        raise NoRule
    x, body = step.context.opened(f, g)
    pointwise = make(step.op, body, g(x))
    at = Pointwise(step.context, x)
    if not at.may_hold(pointwise):
        raise Rejected("the integrands are not in that order")
    each = generalize(step.descend(pointwise, at.context_for(pointwise)), x)
    if step.op == "eq":
        return congruence(step.low, step.high, extensionality(each))
    return applied(instance("measure.monotone", f=f, g=g), each)


def _extrema(step: Comparison) -> Theorem:
    """The bounded side is compared at an arbitrary point of its set, which must lie in the other's."""
    op, is_sup = step.low.op, step.low.op == "sup"
    bounded, other = (step.low, step.high) if is_sup else (step.high, step.low)
    if step.op == "lt" or bounded.args[0].data != other.args[0].data:
        raise NoRule
    x = step.context.fresh("x", bounded.args[0].data, step.goal)
    member = bounded.args[1](x)
    there = step.context.assuming(member)
    reached = use(f"suprema.{op}_bound", there, f=other.args[0], inside=other.args[1], x=x)
    a, b, value = step.low.args[0](x), step.high.args[0](x), bounded.args[0](x)
    each = by_shape(value <= other if is_sup else other <= value, [step.part(a, b, there), reached], [a, b, other])
    best = instance(f"suprema.{op}_best", bound=other, f=bounded.args[0], inside=bounded.args[1])
    return applied(best, generalize(discharge(each, member), x))


def _arguments(step: Comparison) -> Theorem:
    """f(a) = f(b) from a = b, for any operation."""
    pairs = [(a, b) for a, b in zip(step.low.args, step.high.args, strict=True) if a != b]
    if any(a.op == b.op == "var" and a.sort.kind == "function" for a, b in pairs):
        raise NoRule
    return congruence(step.low, step.high, *(step.part(a, b) for a, b in pairs))


def _functions(step: Comparison) -> Theorem:
    if step.low.data != step.high.data:
        raise NoRule
    x, body = step.context.opened(step.low, step.high)
    return extensionality(generalize(step.part(body, step.high(x)), x))


Rule = Callable[[Comparison], Theorem]
RULES: dict[str, Rule] = {
    **dict.fromkeys(("exp", "log", "sqrt", "abs", "real", "floor", "ceil"), _increasing),
    **dict.fromkeys(("min", "max"), _extremes),
    **dict.fromkeys(("sup", "inf"), _extrema),
    "neg": _negatives,
    "pow": _powers,
    "ite": _choices,
    "sum": _finite_sums,
    "integ": _integrals,
}
_EQUAL_RULES: dict[str, Rule] = {"lam": _functions, "ite": _choices, "sum": _finite_sums, "integ": _integrals}
