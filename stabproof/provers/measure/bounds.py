"""Signs and finiteness by domination: a function is compared with 0, or with a multiple of integrable ones."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens
from stabproof.kernel.signs import possible_signs
from stabproof.kernel.signs import sign as by_signs
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.measure import divergences
from stabproof.provers.measure.integrable import Integrable, combination, follows, integrated, zero
from stabproof.provers.measure.memo import memoised
from stabproof.provers.measure.pointwise import Pointwise
from stabproof.provers.measure.reading import exposed, mentions
from stabproof.provers.measure.samples import leaves
from stabproof.provers.order.shapes import from_parts
from stabproof.provers.steps import attempt, required
from stabproof.provers.tactics import applied, assume, both, carry, instance, left, parts_of, restate, right, specialize
from stabproof.terms.build import ONE, ZERO, absolute, all_of, declare, eq, forall, integ, real, total
from stabproof.terms.sorts import EXT, INT, REAL, function, space
from stabproof.terms.substitution import operations, subterms
from stabproof.terms.tree import Term, lam, make, num, var

if TYPE_CHECKING:
    from stabproof.provers.measure.known_integrals import Table

_S = space("S")
_POSITIVE_OPERATIONS = ("add", "mul", "div")


def nonnegative(body: Term, at: Pointwise) -> Theorem | None:
    """0 <= body, where that is routine."""
    if _has_signed_parts(body):
        found = attempt(_by_parts, body, at.context)
        if found is not None or at.context.effort < Effort.FULL:
            return found
    if not at.is_opaque(body) and not at.samples(body).allow(ZERO, body):
        return None
    return at.prove(ZERO <= body, Effort.STANDARD if at.is_opaque(body) else Effort.FULL, 0.2, seconds=1.5)


@lru_cache(maxsize=5_000)
def _has_signed_parts(term: Term) -> bool:
    if term.op in ("integ", "real") or divergences.recognised(term):
        return mentions(term) or term.op != "real"
    return term.op in _POSITIVE_OPERATIONS and any(map(_has_signed_parts, term.args))


def _by_parts(term: Term, context: Context) -> Theorem:
    divergence = divergences.recognised(term)
    if divergence is not None and "log" in operations(term):  # signs settle the others
        return restate(required(divergences.nonnegative(divergence, context)), ZERO <= term)
    if divergence is None and term.op in _POSITIVE_OPERATIONS and _has_signed_parts(term):
        return from_parts(term, [_by_parts(part, context) for part in term.args])
    return required(context.quick(ZERO <= term))


def by_integrands_of_divergences(goal: Term, context: Context) -> Theorem | None:
    """The sign of such an integrand, or of a sum or a product of them, which arithmetic would not see."""
    if (
        goal.op != "le"
        or goal.args[0] != ZERO
        or "log" not in operations(goal)
        or not any(map(divergences.recognised, subterms(goal, under_binders=False)))
    ):
        return None
    return _by_parts(goal.args[1], context)


def sign_of_integral(term: Term, context: Context) -> Theorem | None:
    written = exposed(term)
    facts = of_nonnegative(right(written).args[0], context)
    found = next((fact for fact in facts if fact.conclusion == (ZERO <= right(written))), None)
    return None if found is None else carry(found, ZERO <= term, written)


@cache
def _laws() -> tuple[Theorem, Theorem, Theorem]:
    """What follows for integ(f) from f >= 0, and from an integrable function below or above f."""
    f, g = declare("f g", function(_S, EXT))
    x, a = var("x", _S), var("a")
    whole, exists, known = integ(x, f(x)), instance("measure.exists", f=f), assume(eq(integ(x, g(x)), a))
    below, above = forall(x, g(x) <= f(x)), forall(x, f(x) <= g(x))
    opposite = combination(_S, [(num(-1), Integrable(known))])
    at_x = instantiate(assume(below), x)
    mirrored = integrated(x, follows(-f(x) <= opposite.function(x), at_x))
    results = [
        (below, a <= whole, [integrated(x, at_x), mirrored, opposite.theorem]),
        (above, whole <= a, [integrated(x, instantiate(assume(above), x))]),
    ]
    lower, upper = (
        _closed(follows(all_of(bound, make("has_integ", f)), exists, known, *steps), all_of(known.conclusion, premise))
        for premise, bound, steps in results
    )
    sign = forall(x, ZERO <= f(x))
    at_zero = applied(specialize(lower, {"a": ZERO, "f": f, "g": lam(x, 0)}), zero(_S).theorem, assume(sign))
    return _closed(follows(all_of(at_zero.conclusion, ZERO <= real(whole)), at_zero), sign), lower, upper


def _closed(theorem: Theorem, premise: Term) -> Theorem:
    theorem = discharge(theorem, premise)
    for variable in sorted(theorem.conclusion.free, key=lambda each: each.data, reverse=True):
        theorem = generalize(theorem, variable)
    return theorem


def _bounded(other: Integrable, inequality: Theorem, variable: Term, upward: bool) -> list[Theorem]:
    """A bound on the integral of f, and that it exists, from a comparison of f with an integrable function."""
    body = inequality.conclusion.args[not upward]
    law = specialize(_laws()[1 + upward], {"a": other.value, "f": lam(variable, body), "g": other.function})
    return parts_of(applied(law, other.theorem, generalize(inequality, variable)))


def of_nonnegative(integrand: Term, context: Context) -> list[Theorem]:
    """If the function is non-negative: so is its integral, which exists, and so is that integral's real value."""

    def search() -> Theorem | None:
        x, body = context.opened(integrand)
        is_evident = body.sort != EXT and -1 not in possible_signs(body, {})
        sign = by_signs(ZERO <= body) if is_evident else nonnegative(body, Pointwise(context, x))
        return None if sign is None else modus_ponens(specialize(_laws()[0], {"f": integrand}), generalize(sign, x))

    found = memoised(("sign", integrand), context, search)
    return [] if found is None else parts_of(found)


def signed(integrand: Term, at: Pointwise) -> list[Theorem]:
    """What the sign of the body says of its integral."""
    x, body = at.variable, integrand(at.variable)
    if facts := of_nonnegative(integrand, at.outer):
        return facts
    if body.sort != EXT and not at.is_opaque(body) and at.samples(body).allow(body, ZERO):
        if found := at.prove(body <= ZERO, Effort.STANDARD, 0.2):
            return _bounded(zero(x.sort), found, x, True)
    return []


def dominated(integrand: Term, table: Table, upward: bool) -> list[Theorem]:
    """A real bound on the function's integral, from above or from below, and that the integral exists."""
    x = table.variable(integrand.data)

    def search() -> Theorem | None:
        for bound, inequality in _comparisons(integrand(x), table, x, upward):
            if inequality is not None:
                return both(*_bounded(bound, inequality, x, upward))
        return None

    found = memoised(("bound", integrand, upward), table.whole, search, len(table.known))
    return [] if found is None else parts_of(found)


def from_size(size: Integrable, body: Term, variable: Term) -> Integrable:
    """A function is integrable if its absolute value is."""
    atom, opposite = integ(variable, body), combination(variable.sort, [(num(-1), size)])
    above = _bounded(size, follows(body <= size.function(variable)), variable, True)
    below = _bounded(opposite, follows(opposite.function(variable) <= body), variable, False)
    return Integrable(follows(eq(atom, real(atom)), *above, *below))


def _comparisons(body: Term, table: Table, x: Term, upward: bool) -> Iterator[tuple[Integrable, Theorem | None]]:
    at = table.at(x)

    def against(bound: Integrable) -> Term:
        return body <= bound.function(x) if upward else bound.function(x) <= body

    if upward and (divergence := divergences.recognised(body)):
        masses = [table.integral(density, x) for density in divergence[1:]]
        if masses[0] and masses[1] and (found := divergences.below_sum(divergence, at.context)):
            bound = combination(x.sort, [(ONE, masses[0]), (ONE, masses[1])])
            yield bound, restate(found, against(bound))
    if body.op == "add":
        # The terms without a known integral may all have the right sign.
        known = {term: table.integral(term, x) for term in body.args}
        rest = [term if not upward else -term for term in body.args if known[term] is None]
        if len(rest) < len(body.args) and (sign := nonnegative(total(rest), at)):
            bound = combination(x.sort, [(ONE, each) for term in body.args if (each := known[term])])
            yield bound, at.context.knowing(sign).quick(against(bound))
    for parts, factor in _ceilings(body if upward else -body, table, x) if body.sort != EXT else ():
        bound = combination(x.sort, [(factor if upward else -factor, _size(each, table)) for each in parts])
        yield bound, at.prove(against(bound), share=0.3, seconds=1)


def _size(known: Integrable, table: Table) -> Integrable:
    """The function if it is non-negative, and otherwise its absolute value."""
    if table.is_nonnegative(known):
        return known
    x = table.variable(known.function.data)
    below = modus_ponens(instance("measure.absolute", a=known.value, f=known.function), known.theorem)
    above = integrated(x, follows(ZERO <= absolute(known.function(x))))
    return Integrable(follows(eq(left(below), real(left(below))), below, above, zero(x.sort).theorem))


def _ceilings(body: Term, table: Table, variable: Term) -> Iterator[tuple[list[Integrable], Term]]:
    """Integrable functions and a factor, such that the body seems to be at most that multiple of their sizes."""
    at, known = table.at(variable), table.columns(variable)
    masses = [each for each in known if table.is_mass(each)]
    near: list[Integrable] = []
    for terms in ([body], at.facts_about(body)):
        varying = {leaf for term in terms for leaf in leaves(term) if variable in leaf.free}
        near += [
            each for each in known if each not in (*masses, *near) and varying & {*leaves(each.function(variable))}
        ]
    groups = [masses, *([each, *masses] for each in near[:4]), *([[*near, *masses]] if len(near) > 1 else [])]
    for group in filter(None, groups):
        bodies = [each.function(variable) for each in group]
        samples, whole = at.samples(body, *bodies), total(map(absolute, bodies))
        for factor in _factors([body, *bodies], at):
            if samples.allow(body, factor * whole):
                yield group, factor
                break


def _factors(bodies: list[Term], at: Pointwise) -> list[Term]:
    """Samples are of moderate size, so a large factor would hide that a function grows faster than its bound."""
    x = at.variable
    stated, own = (
        [leaf for term in terms if x in term.free for leaf in leaves(term) if x not in leaf.free]
        for terms in (at.facts_about(*bodies), bodies)
    )
    reach = total([1, *(absolute(leaf) for leaf in dict.fromkeys([*own, *stated]) if leaf.sort in (INT, REAL))])
    # A symbolic bound in a fact is seldom drawn large enough to rule out a numeral.
    return [*([] if stated and reach != ONE else [ONE, num(4)]), *([reach, 4 * reach**2] if reach != ONE else [])]
