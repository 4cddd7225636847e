"""Linearity, order and splitting, which series and integrals obey alike wherever they exist."""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.kernel.logic import tautology
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.values import Value, exists, stated
from stabproof.provers.context import Context
from stabproof.provers.steps import Inside, continued, ending, required, use
from stabproof.provers.tactics import carry, left, reflexive, right
from stabproof.terms.build import ONE, ZERO, negation, total
from stabproof.terms.tree import Term, make

_NAMES = {
    "sum": {"linear": "sums.linear_series", "monotone": "sums.monotone_series", "dominated": "sums.dominated"},
    "integral": {
        "linear": "integrals.linear",
        "monotone": "integrals.monotone",
        "dominated": "integrals.dominated",
        "strict": "integrals.strictly_monotone",
    },
}


def law(name: str, like: Term, context: Context, /, *known: Theorem, **values: Term) -> Theorem:
    """The axiom of this name, over the range of a series or an integral."""
    limits = {"a": like.args[1]} | ({"b": like.args[2]} if like.op == "integral" else {})
    return use(_NAMES[like.op][name], context, *known, **limits, **values)


def itself(existence: Theorem) -> Value:
    """What is known of a series or an integral of which only the existence is."""
    op = "sum" if existence.conclusion.op == "summable" else "integral"
    return Value(existence, reflexive(make(op, *existence.conclusion.args)))


def body_of(value: Value, point: Term) -> Term:
    return value.existence.conclusion.args[0](point)


def combination(parts: Sequence[tuple[Term, Value]], same: Theorem, within: Inside, context: Context) -> Value:
    """The value for a body that equals, as `same` says, this linear combination of bodies with known values."""
    *earlier, (s, last) = parts
    if len(earlier) > 1:
        body = total(factor * body_of(value, within.point) for factor, value in earlier)
        earlier = [(ONE, combination(earlier, reflexive(body), within, context))]
    r, first = earlier[0] if earlier else (ZERO, last)
    f, g = (body_of(value, within.point) for value in (first, last))
    known = (first.existence, last.existence, within.everywhere(ending(same, r * f + s * g)))
    functions = {name: within.function(body) for name, body in (("f", f), ("g", g), ("h", left(same)))}
    found = stated(law("linear", left(required(last.equation)), context, *known, r=r, s=s, **functions))
    equation = continued(required(found.equation), required(first.equation), required(last.equation))
    return Value(found.existence, equation if earlier else ending(equation, s * last.term))


def ordered(smaller: Value, larger: Value, pointwise: Theorem, context: Context) -> Theorem:
    """The two values are in the order of the bodies. `pointwise` is quantified over the range."""
    equations = [required(each.equation) for each in (smaller, larger)]
    f, g = (left(each).args[0] for each in equations)
    name = "strict" if pointwise.conclusion.args[0].args[0].args[1].op == "lt" else "monotone"
    found = law(name, left(equations[0]), context, smaller.existence, larger.existence, pointwise, f=f, g=g)
    return carry(found, make(found.conclusion.op, smaller.term, larger.term), *equations)


def halves(term: Term, point: Term) -> list[Term]:
    """The two parts. For a series, the point is the last index of the first."""
    function, low, high = term.args
    return [
        make(term.op, function, low, point),
        make(term.op, function, point + 1 if term.op == "sum" else point, high),
    ]


def split(term: Term, point: Term, context: Context) -> Theorem:
    """The whole exists if and only if both halves do, and is then their sum."""
    function, low, high = term.args
    if term.op == "sum":
        return use("sums.split_series", context, f=function, low=low, high=high, c=point)
    return use("integrals.split", context, f=function, a=low, b=high, c=point)


def joined(term: Term, point: Term, parts: Sequence[Value], context: Context) -> Value:
    """The value of the whole, from those of its `halves`."""
    facts = [split(term, point, context), *(part.existence for part in parts)]
    if any(part.equation is None for part in parts):
        return Value(tautology(negation(exists(term)), *facts))
    equation = tautology(right(facts[0]).args[1], *facts)
    return Value(tautology(exists(term), *facts), continued(equation, *(required(part.equation) for part in parts)))
