"""Extended series and integrals, whose bodies are non-negative and may be infinite: signs, linearity and order.

Each is an `integ` of its body cut off outside the range, so these laws need no convergence. They are derived once.
"""

from __future__ import annotations

from functools import cache, reduce
from typing import NamedTuple

from stabproof.kernel.axioms import axiom
from stabproof.kernel.linearity import as_one_integral
from stabproof.kernel.logic import discharge, extensionality, generalize, instantiate, instantiate_spaces, tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import PATIENCE, generalized, need, outermost, proves
from stabproof.provers.tactics import assume, both, carry, instance, left, reflexive, replacing, right, transitive
from stabproof.terms.build import ZERO, all_of, declare, eq, forall, implies, product_of
from stabproof.terms.sorts import EXT, INT, REAL, function, space
from stabproof.terms.tree import Term, lam, make, var

OPERATIONS = ("sum_ext", "integral_ext")


class _Range(NamedTuple):
    op: str
    point: Term
    low: Term
    high: Term

    @property
    def condition(self) -> Term:
        order = "le" if self.op == "sum_ext" else "lt"
        return all_of(make(order, self.low, self.point), make(order, self.point, self.high))

    @property
    def in_order(self) -> list[Term]:
        return [] if self.op == "sum_ext" else [self.low <= self.high]

    def over(self, body: Term) -> Term:
        return make(self.op, lam(self.point, body), self.low, self.high)

    def throughout(self, formula: Term) -> Term:
        return forall(self.point, implies(self.condition, formula))

    def everywhere(self, theorem: Theorem) -> Theorem:
        return generalize(discharge(theorem, self.condition), self.point)


def _follows(goal: Term, *facts: Theorem) -> Theorem:
    return smt(goal, "mixed", PATIENCE, *facts)


def _integrated(smaller: Term, larger: Term, point: Term, *facts: Theorem) -> Theorem:
    law = instance("measure.monotone", f=lam(point, smaller), g=lam(point, larger))
    return tautology(right(law), law, generalize(_follows(smaller <= larger, *facts), point))


def _as_integ(span: _Range, body: Term, *facts: Theorem) -> Theorem:
    """From facts at the point that make the body non-negative within the range."""
    f = lam(span.point, body)
    if span.op == "sum_ext":
        law = instance("sums.counting", f=f, low=span.low, high=span.high)
    else:
        law = instance("integrals.lebesgue", f=f, a=span.low, b=span.high)
    sign = generalize(_follows(implies(span.condition, body >= 0), *facts), span.point)
    return tautology(right(law), law, sign, *map(assume, span.in_order))


@cache
def _law(name: str, op: str) -> Theorem:
    """forall low, high, f, g, c: premises -> conclusion, for "sign", "order", "scale" and "add"."""
    x = var("x", INT if op == "sum_ext" else REAL)
    (f, g), c, span = declare("f g", function(x.sort, EXT)), var("c"), _Range(op, x, *declare("low high", EXT))
    pointwise = [f(x) >= 0, *{"order": [f(x) <= g(x)], "add": [g(x) >= 0]}.get(name, [])]
    premises = [*span.in_order, *map(span.throughout, pointwise), *([c >= 0] if name == "scale" else [])]
    facts = [instantiate(assume(each), x) if each.op == "forall" else assume(each) for each in premises]
    equations = [_as_integ(span, each(x), *facts) for each in ((f, g) if len(pointwise) == 2 else (f,))]
    bodies = [right(each).args[0](x) for each in equations]
    zero = instantiate_spaces(axiom("measure.zero"), ((space("S"), x.sort),))
    if name == "order":
        proof = _follows(span.over(f(x)) <= span.over(g(x)), *equations, _integrated(bodies[0], bodies[1], x, *facts))
    elif name == "sign":
        proof = _follows(span.over(f(x)) >= 0, *equations, zero, _integrated(ZERO, bodies[0], x, *facts))
    else:
        whole, body = (
            (c * span.over(f(x)), c * f(x)) if name == "scale" else (span.over(f(x)) + span.over(g(x)), f(x) + g(x))
        )
        change, merged = replacing(whole, *equations), _as_integ(span, body, *facts)
        one = as_one_integral(right(change), x)
        known = [zero]
        for each in bodies:
            known += [_integrated(ZERO, each, x, *facts), _integrated(-each, ZERO, x, *facts)]
            known.append(instance("measure.exists", f=lam(x, each)))
        total = tautology(right(one).args[1], one, _follows(left(one), *known))
        joint = left(total).args[0]
        same = extensionality(generalize(_follows(eq(right(merged).args[0](x), joint.args[0](x)), *facts), x))
        merged = carry(merged, eq(left(merged), joint), same)
        proof = transitive(change, _follows(eq(right(change), left(merged)), total, merged))
    return generalized(discharge(proof, all_of(*premises)), span.low, span.high, f, g, c)


def _applied(name: str, span: _Range, f: Term, g: Term, c: Term, context: Context, *known: Theorem) -> Theorem:
    law = instantiate(_law(name, span.op), span.low, span.high, lam(span.point, f), lam(span.point, g), c)
    others = [*span.in_order, *([c >= 0] if name == "scale" else [])]
    return tautology(right(law), law, *map(span.everywhere, known), *(need(context, each) for each in others))


class _Merged(NamedTuple):
    """A term equals one series or integral, whose body is non-negative at the point."""

    equation: Theorem
    body: Term
    sign: Theorem


def _merged(term: Term, span: _Range, context: Context) -> _Merged:
    """For a sum of non-negative multiples of series, or of integrals, over one range."""
    if term.op == span.op and term.args[1:] == (span.low, span.high):
        body = term.args[0](span.point)
        return _Merged(reflexive(term), body, _sign_of_body(body, span, context))
    wide = [arg for arg in term.args if outermost(arg, *OPERATIONS)]
    if term.op == "add" and len(wide) == len(term.args):
        whole = reduce(lambda a, b: _added(a, b, span, context), (_merged(each, span, context) for each in wide))
    elif len(wide) == 1 and (term.op == "mul" or (term.op == "div" and wide[0] == term.args[0])):
        factor = 1 / term.args[1] if term.op == "div" else product_of([arg for arg in term.args if arg != wide[0]])
        part = _merged(wide[0], span, context)
        law = _applied("scale", span, part.body, part.body, factor, context, part.sign)
        sign = _follows(factor * part.body >= 0, part.sign, need(context, factor >= 0))
        whole = _Merged(transitive(replacing(factor * wide[0], part.equation), law), factor * part.body, sign)
    else:
        raise Rejected("it is not a combination over one range")
    if left(whole.equation) == term:
        return whole
    signs = [need(context, each >= 0) for each in outermost(term, *OPERATIONS)]
    return whole._replace(equation=transitive(_follows(eq(term, left(whole.equation)), *signs), whole.equation))


def _added(a: _Merged, b: _Merged, span: _Range, context: Context) -> _Merged:
    law = _applied("add", span, a.body, b.body, ZERO, context, a.sign, b.sign)
    change = replacing(left(a.equation) + left(b.equation), a.equation, b.equation)
    return _Merged(transitive(change, law), a.body + b.body, _follows(a.body + b.body >= 0, a.sign, b.sign))


def _sign_of_body(body: Term, span: _Range, context: Context) -> Theorem:
    return proves(body >= 0, _within(span, context))


def _within(span: _Range, context: Context) -> Context:
    """The context that knows where the point lies. An infinite end says nothing, and would slow arithmetic."""
    bounds = (each for each in span.condition.args if all(side.free or side.sort != EXT for side in each.args))
    return context.kept(("within", span), lambda: context.assuming(*bounds)).changed(
        effort=context.effort, deadline=context.deadline, excluded=context.excluded, depth=context.depth
    )


def _range_of(goal: Term, context: Context) -> _Range:
    term = outermost(goal, *OPERATIONS)[0]
    return _Range(term.op, context.fresh("#k", term.args[0].data, goal), *term.args[1:])


def nonnegative(term: Term, context: Context) -> Theorem:
    span = _range_of(term, context)
    body = term.args[0](span.point)
    return _applied("sign", span, body, body, ZERO, context, _sign_of_body(body, span, context))


def by_order(goal: Term, context: Context) -> Theorem | None:
    """Compare two combinations over one range by their bodies."""
    if goal.op not in ("le", "eq") or not all(outermost(side, *OPERATIONS) for side in goal.args):
        return None
    span = _range_of(goal, context)
    small, large = (_merged(side, span, context) for side in goal.args)
    each = need(_within(span, context), make(goal.op, small.body, large.body), Effort.FULL)
    orders = [
        _applied("order", span, a.body, b.body, ZERO, context, a.sign, _follows(a.body <= b.body, each))
        for a, b in [(small, large), (large, small)][: 1 + (goal.op == "eq")]
    ]
    compared = _follows(make(goal.op, right(small.equation), right(large.equation)), both(*orders))
    return carry(compared, goal, small.equation, large.equation)
