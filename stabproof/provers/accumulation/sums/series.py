"""Closed forms of series: the limit of the partial sums, the exponential series, and Euler's."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import permutations

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normal_form
from stabproof.kernel.derivatives import continuity
from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.analysis import limit_at, limit_being, limit_value
from stabproof.provers.accumulation.combining import combination, halves, joined
from stabproof.provers.accumulation.linear import by_monomial, line, monomial_term, numeral
from stabproof.provers.accumulation.products import tidy
from stabproof.provers.accumulation.sums.closed import geometric
from stabproof.provers.accumulation.sums.factorials import same_terms
from stabproof.provers.accumulation.values import Value, exists, stated, value_of
from stabproof.provers.algebra.laws import law
from stabproof.provers.context import Context
from stabproof.provers.steps import PATIENCE, Inside, decided, first, inside, outermost, required, use
from stabproof.provers.tactics import (
    assume,
    by_algebra,
    by_induction,
    instance,
    left,
    replacing,
    restate,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import MINUS_OO, ONE, OO, ZERO, absolute, declare, eq, negation, total
from stabproof.terms.sorts import EXT, INT, REAL
from stabproof.terms.substitution import replace, substitute
from stabproof.terms.tree import Term, lam, make, var


def series_value(term: Term, context: Context) -> Value | None:
    function, low, high = term.args
    if low == MINUS_OO and high == OO:
        return joined(term, ZERO, [required(value_of(half, context)) for half in halves(term, ZERO)], context)
    if low == MINUS_OO and high.sort == INT:
        return _through(use("sums.reverse_series", context, f=function, b=high), context)
    if high != OO or low.sort != INT:
        return None
    return first((_with_one_base, _known_series, _moments, _by_partial_sums, _large_terms), term, context)


def _through(sameness: Theorem, context: Context) -> Value:
    """The value of a series, from an axiom that it is the same as another."""
    equation = sameness.conclusion.args[1].args[1]
    other = required(value_of(equation.args[1], context))
    if other.equation is None:
        return Value(tautology(negation(exists(equation.args[0])), sameness, other.existence))
    facts = (sameness, other.existence)
    return Value(tautology(exists(equation.args[0]), *facts), transitive(tautology(equation, *facts), other.equation))


def _by_parts(term: Term, parts: Sequence[tuple[Term, Term]], same: Theorem, within: Inside, context: Context) -> Value:
    """For a body that equals, as `same` says, these multiples of bodies whose series converge."""
    values = [
        (factor, required(value_of(make("sum", within.function(body), *term.args[1:]), context)))
        for factor, body in parts
    ]
    return combination(values, same, within, context)


def _with_one_base(term: Term, context: Context) -> Value | None:
    """a^k * b^k as (a*b)^k, where a base may be 0 or negative."""
    within = inside(term, context)
    powers = [part for part in outermost(within.body, "pow") if within.point in part.args[1].free]
    for one, other in permutations(powers, 2):
        (a, n), b = one.args, other.args[0]
        if n == other.args[1] and n.sort == INT and within.point not in a.free | b.free and not context.quick(a > 0):
            law = instance("numbers.power_product", a=a, b=b, n=n)
            rest = replace(within.body, {one: ONE, other: ONE})
            same = transitive(by_algebra(within.body, rest * right(law)), replacing(rest * right(law), symmetric(law)))
            return _by_parts(term, [(ONE, right(same))], same, within, context)
    return None


def _moments(term: Term, context: Context) -> Value | None:
    """A polynomial in k times x^k/k!, such as a moment of Poisson's law: each factor k cancels against k!."""
    function, low, _ = term.args
    within = inside(term, context)
    k, groups = within.point, by_monomial(within.body, within.point)
    divisors = [part.args[0] for part in outermost(within.body, "factorial") if k in part.free]
    shape = line(divisors[0], k) if len(divisors) == 1 else None
    if shape is None or numeral(shape[1]) != 1 or not any(atom.term == k for each in groups for atom, _ in each):
        return None
    if shape[0] != ZERO:
        return _through(use("sums.shift_series", context, f=function, a=low, c=normal_form(-shape[0])), context)
    if len(groups) > 1:
        parts = [(poly.as_term(factor), monomial_term(monomial)) for monomial, factor in groups.items()]
        return _by_parts(term, parts, by_algebra(within.body, total(c * body for c, body in parts)), within, context)
    if numeral(low) == 0:
        return joined(term, ZERO, [required(value_of(half, context)) for half in halves(term, ZERO)], context)
    lowered = tidy(replace(within.body, {make("factorial", k): make("factorial", k - 1)}) / k)
    return _by_parts(term, [(ONE, lowered)], same_terms(within.body, lowered, within.context), within, context)


def _by_partial_sums(term: Term, context: Context) -> Value:
    function, low, _ = term.args
    n = context.fresh("#n", INT, term)
    return from_partial_sums(
        term, n, required(value_of(make("sum", function, low, n), context.assuming(low <= n))), context
    )


def from_partial_sums(term: Term, n: Term, partial: Value, context: Context) -> Value:
    """The series, from the closed form of its sum up to n, which may assume that n is in the range."""
    function, low, _ = term.args
    x, equation, onwards = context.fresh("#x", REAL, term, n), required(partial.equation), context.assuming(low <= n)
    closed = partial.term
    signed = [
        each for each in outermost(closed, "pow") if n in each.args[1].free and not decided(each.args[0] > 0, context)
    ]

    def concluded(name: str, bound: Term, facts: Sequence[Theorem], limit: Theorem, **values: Term) -> Theorem:
        mode = "real" if signed else "linear"
        each = smt(bound, mode, context.milliseconds(1), equation, *facts)
        every = generalize(discharge(each, low <= n), n)
        return use(name, context, every, limit, f=function, a=low, h=limit.conclusion.args[0], **values)

    if signed:
        value, majorant, facts = _majorised(closed, signed, onwards)
        limit = limit_being(limit_at(lam(x, replace(majorant, {n: x})), OO, "left", low, context), ZERO, context)
        size = continuity("limit_left", lam(x, absolute(limit.conclusion.args[0](x))), OO, limit)
    else:
        limit, facts = limit_at(lam(x, replace(closed, {n: x})), OO, "left", low, context), []
        value = limit_value(limit)
        if value.sort == EXT:
            if value != OO:
                limit = use("calculus.left_positive", context, limit, f=limit.conclusion.args[0], a=OO)
            return Value(
                concluded("sums.unbounded", limit.conclusion.args[0](n) <= absolute(left(equation)), [], limit)
            )
        size = continuity("limit_left", lam(x, absolute(limit.conclusion.args[0](x) - value)), OO, limit)
    size = limit_being(size, ZERO, context)
    return stated(
        concluded("sums.series", absolute(left(equation) - value) <= size.conclusion.args[0](n), facts, size, s=value)
    )


def _majorised(closed: Term, signed: Sequence[Term], context: Context) -> tuple[Term, Term, list[Theorem]]:
    """The limit where a base may be 0 or negative, a bound on the distance from it with a positive base, and why."""
    if len(signed) != 1:
        raise Rejected("more than one base may be negative")
    base, exponent = signed[0].args
    larger, hole = (1 + absolute(base)) / 2, var("#y")
    value, factor = required(line(replace(closed, {signed[0]: hole}), hole))
    grows = required(context.discharged(law("power_base", a=absolute(base), b=larger, c=exponent)))
    a, u, v = declare("a u v")
    product = smt(make("implies", absolute(u) <= v, absolute(a * u) <= absolute(a * v)), "real", PATIENCE)
    product = instantiate(generalize(generalize(generalize(product, v), u), a), factor, signed[0], larger**exponent)
    smaller = smt(left(product), "linear", PATIENCE, grows, size_of_power(signed[0], context))
    distance = by_algebra(absolute(closed - value), absolute(factor * signed[0]))
    return value, factor * larger**exponent, [modus_ponens(product, smaller), distance]


@cache
def _size_law() -> Theorem:
    q, n = var("q"), var("n", INT)
    claim = eq(absolute(q**n), absolute(q) ** n)
    steps = [instance("numbers.power_add", a=base, m=n, n=1) for base in (q, absolute(q))]
    step = smt(substitute(claim, {n: n + 1}), "real", PATIENCE, assume(claim), assume(n >= 0), *steps)
    return generalize(
        generalize(by_induction(n, claim, ZERO, by_algebra(absolute(q**0), absolute(q) ** 0), step), n), q
    )


def size_of_power(power: Term, context: Context) -> Theorem:
    """|q^n| = |q|^n."""
    return required(context.discharged(instantiate(_size_law(), *power.args)))


def _large_terms(term: Term, context: Context) -> Value | None:
    """Divergence, where no term is smaller than the first."""
    function, low, _ = term.args
    within, least = inside(term, context), absolute(function(low))
    powers = [
        part for part in outermost(within.body, "pow") if within.point in part.args[1].free and part.args[1].sort == INT
    ]
    if not powers or term.free or not decided(least > 0, context):
        return None
    sizes = [size_of_power(part, within.context) for part in powers]
    large = decided(least <= absolute(within.body), within.context.knowing(*sizes))
    return Value(use("sums.large_terms", context, within.everywhere(required(large)), f=function, a=low, r=least))


def _known_series(term: Term, context: Context) -> Value | None:
    """A multiple of the exponential series or of Euler's, shifted or without its first terms."""
    function, low, _ = term.args
    within = inside(term, context)
    k, groups = within.point, by_monomial(within.body, within.point)
    if len(groups) != 1:
        return None
    ((monomial, _),) = groups.items()
    below = [
        (atom.term.args[1], times)
        for atom, times in monomial
        if atom.term.op == "div" and atom.term.args[1].op != "pow"
    ]
    if len(below) != 1:
        return None
    divisor, times = below[0]
    shape = line(divisor.args[0] if divisor.op == "factorial" else divisor, k)
    if shape is None or numeral(shape[1]) != 1 or shape[0].sort != INT:
        return None
    if shape[0] != ZERO:
        return _through(use("sums.shift_series", context, f=function, a=low, c=normal_form(-shape[0])), context)
    if divisor.op == "factorial" and times == 1:
        rest = required(geometric(tuple(item for item in monomial if item[0].term != 1 / divisor), k))
        known = stated(instance("sums.exponential", x=rest[1]))
    elif divisor == k and times == 2 and len(monomial) == 1:
        known = stated(instance("sums.inverse_squares"))
    else:
        return None
    known = from_start(known, low, context)
    model = known.existence.conclusion.args[0]
    factor = tidy(replace(function(ZERO), {make("factorial", 0): ONE}) if times == 1 else function(ONE))
    same = same_terms(within.body, factor * model(k), within.context)
    return combination([(factor, known)], same, within, context)


def from_start(known: Value, low: Term, context: Context) -> Value:
    """A known series without its terms before this index."""
    function, start, _ = known.existence.conclusion.args
    if start == low:
        return known
    point = normal_form(low - 1)
    split = use("sums.split_series", context, f=function, low=start, high=OO, c=point)
    whole = tautology(split.conclusion.args[1].args[1], split, known.existence)
    head, tail = right(whole).args
    wanted = make("sum", function, low, OO)
    equation = restate(transitive(symmetric(required(known.equation)), whole), eq(wanted, known.term - head))
    return Value(restate(tautology(exists(tail), split, known.existence), exists(wanted)), equation)
