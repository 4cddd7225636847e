"""A polynomial whose coefficients are all positive once it is written in the differences of its ordered variables.

The coordinates are linear forms that the facts make non-negative. In the case that one of them is the least, it is
subtracted from the others, and so on until they are in order; then the same starts again. Rational points of equality
become corners of the cases. The cases are found with flint, and only then given to the kernel.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.polynomials import exact
from stabproof.kernel.signs import sign, weighted_sum
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.fractions import equal
from stabproof.provers.context import Context
from stabproof.provers.squares.systems import Fact, Poly, Product, System, factor
from stabproof.provers.steps import required
from stabproof.provers.tactics import assume, by_cases, carry, cut, restate, right
from stabproof.terms.build import ZERO, negation, total
from stabproof.terms.tree import Term, make, num

_MOST_COORDINATES, _MOST_CASES, _MOST_TERMS = 5, 120, 40_000


class _Case(NamedTuple):
    poly: Poly
    subcases: Mapping[int, _Case]  # by the coordinate that is the least


def by_ordering(system: System, context: Context, most_cases: int = _MOST_CASES) -> Theorem | None:
    for facts, poly in islice(_coordinates(system), 3):
        try:
            case = _cases(poly, (), [most_cases, _MOST_TERMS], context)
        except Rejected:
            continue
        target = make(system.goal.op, ZERO, system.term(system.gap))
        proof = _proof(case, target, [_stated(system, fact, context) for fact in facts], context)
        return system.concluded([factor(proof)], context)
    return None


def _stated(system: System, fact: Fact, context: Context) -> Theorem:
    term = system.term(fact.poly)
    signed = sign(make(fact.relation, ZERO, fact.product.term), *fact.product.premises)
    return carry(signed, make(fact.relation, ZERO, term), required(equal(fact.product.term, term, context)))


def _coordinates(system: System) -> Iterator[tuple[Sequence[Fact], Poly]]:
    """Facts that span the variables, and the gap as a homogeneous polynomial in them. The strongest come first."""
    used = [place for place, degree in enumerate(system.gap.degrees()) if degree > 0]
    linear = [
        fact
        for fact in system.facts
        if fact.relation != "eq"
        and fact.poly.total_degree() == 1
        and all(place in used for place, degree in enumerate(fact.poly.degrees()) if degree > 0)
    ]
    if system.vectors or not 0 < len(used) <= _MOST_COORDINATES:
        return
    linear.sort(key=lambda fact: -len(fact.poly))
    unit = Fact(system.ring.constant(1), "lt", Product())
    for chosen in islice(combinations(linear, len(used)), 40):
        polys = [system.gap, *(fact.poly for fact in chosen)]
        is_homogeneous = all(len({sum(each) for each in poly.monoms()}) == 1 for poly in polys)
        facts = chosen if is_homogeneous else (*chosen, unit)
        if (poly := _rewritten(system.gap, used, facts)) is not None:
            yield facts, poly


def _rewritten(gap: Poly, used: list[int], facts: Sequence[Fact]) -> Poly | None:
    count, degree = len(facts), gap.total_degree()
    monomials = [*(gap.context().gen(place).monomial(0) for place in used), (0,) * len(gap.degrees())][:count]
    matrix = fmpq_mat([[fact.poly[monomial] for monomial in monomials] for fact in facts])
    if matrix.det() == 0:
        return None
    ring: Any = fmpq_mpoly_ctx.get([f"u{n}" for n in range(count)], "lex")
    padded = {(*(each[place] for place in used), degree - sum(each))[:count]: value for each, value in gap.terms()}
    images = (sum(value * u for value, u in zip(row, ring.gens(), strict=True)) for row in matrix.inv().tolist())
    return ring.from_dict(padded).compose(*images)


def _cases(poly: Poly, unordered: tuple[int, ...], room: list[int], context: Context) -> _Case:
    """`room` counts down the cases and the terms that may yet be given to the kernel."""
    context.check_time()
    if all(value > 0 for value in poly.coeffs()):
        room[:] = room[0] - 1, room[1] - len(poly)
        if min(room) < 0:
            raise Rejected("too many cases")
        return _Case(poly, {})
    variables = poly.context().gens()
    room[1] -= 1 + len(poly) // 8
    if room[1] < 0 or room[0] <= 1 or _is_negative_at_corner(poly) or max(map(abs, poly.coeffs())) > fmpq(2) ** 400:
        raise Rejected("the cases do not end")
    unordered = unordered if len(unordered) > 1 else tuple(range(len(variables)))
    subcases = {}
    for least in unordered:
        others = tuple(place for place in unordered if place != least)
        images = (u + variables[least] if place in others else u for place, u in enumerate(variables))
        subcases[least] = _cases(poly.compose(*images), others, room, context)
    return _Case(poly, subcases)


def _is_negative_at_corner(poly: Poly) -> bool:
    degree, count = poly.total_degree(), len(poly.degrees())
    return any(poly[tuple(degree * (i == place) for i in range(count))] < 0 for place in range(count))


def _proof(case: _Case, target: Term, signs: list[Theorem], context: Context) -> Theorem:
    """`signs` says of each coordinate that it is not negative."""
    context.check_time()
    forms = [right(each) for each in signs]
    if not case.subcases:
        value = _horner(list(case.poly.terms()), forms)
        return restate(sign(make(target.op, ZERO, value), *signs), target)
    proofs = {}
    for least, subcase in case.subcases.items():
        moved = [
            assume(_above(form, forms[least])) if place in case.subcases and place != least else signs[place]
            for place, form in enumerate(forms)
        ]
        proofs[least] = _proof(subcase, target, moved, context)
    first, *rest = proofs
    return _whichever_is_least(proofs, forms, first, rest, {})


def _above(form: Term, least: Term) -> Term:
    return make("le", ZERO, normal_form(form - least))


def _whichever_is_least(
    proofs: Mapping[int, Theorem], forms: list[Term], least: int, rest: list[int], above: Mapping[int, Theorem]
) -> Theorem:
    """Compare the least so far with each of the rest. `above` puts the earlier ones above it."""
    if not rest:
        return cut(proofs[least], *above.values())
    following, condition = rest[0], _above(forms[rest[0]], forms[least])
    below = restate(assume(negation(condition)), forms[following] < forms[least])
    through = {
        place: weighted_sum(_above(forms[place], forms[following]), (1, 1), proof, below)
        for place, proof in above.items()
    }
    through[least] = weighted_sum(_above(forms[least], forms[following]), (1,), below)
    return by_cases(
        condition,
        _whichever_is_least(proofs, forms, least, rest[1:], {**above, following: assume(condition)}),
        _whichever_is_least(proofs, forms, following, rest[1:], through),
    )


def _horner(terms: list[tuple[Sequence[int], Any]], forms: Sequence[Term]) -> Term:
    """Nested, since the kernel expands that far faster than a sum of powers."""
    if not forms:
        return num(exact(terms[0][1]))
    value: Term | None = None
    for count in range(max(exponents[0] for exponents, _ in terms), -1, -1):
        level = [(exponents[1:], each) for exponents, each in terms if exponents[0] == count]
        parts: list[Term] = [] if value is None else [forms[0] * value]
        value = total(parts + ([_horner(level, forms[1:])] if level else []))
    return required(value)
