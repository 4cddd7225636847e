"""Ways to make an irreducible transcendental polynomial simpler by differentiating it, each with a cost.

A form of the polynomial is what is left on dividing by the coefficient of one of its atoms, so that the derivative
loses that atom. The samples show how the derivative's sign runs, and so which plan can work: from one end, after a
split at its roots, from both ends where it rises and then falls, or on a short piece next to a difficult end.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.signs import POSITIVE, possible_signs
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.monotone import from_both_ends, from_end, nonnegative, slope, through, towards
from stabproof.provers.calculus.quotients import Factored, atoms, collected, common, factored, grouped, is_algebraic
from stabproof.provers.calculus.ranges import end
from stabproof.provers.calculus.regions import Region, Split
from stabproof.provers.calculus.roots import roots
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.matching import size
from stabproof.terms.build import ONE, total
from stabproof.terms.sorts import EXT
from stabproof.terms.substitution import subterms, variables
from stabproof.terms.tree import Term

_NO_PROGRESS = 1.5
_PRIMITIVES = ("log", "atan", "erf", "erfc", "polygamma")  # about one step from being algebraic


Resume: TypeAlias = "Callable[[Region], Iterator[Plan]]"


class Plan(NamedTuple):
    cost: float
    run: partial[Theorem]
    final: bool = False  # it leaves no subgoals
    resume: Resume | None = None  # how to go on in each case, should it call for cases


def splitting(term: Term, weak: bool = False, whole: bool = False) -> Theorem:
    raise Split(term, weak, whole)


def difficulty(region: Region, parts: Factored) -> float:
    """About how much work the sign of a product will take."""
    cost = 0.0
    for factor, times in parts.factors.items():
        count = len(polynomial(factor))
        if times % 2 == 0 or possible_signs(factor, {}) == POSITIVE:
            cost += 0.01 * count
        elif is_algebraic(factor):
            cost += min(1.5, 0.01 * count * len(factor.free) + 0.2 * sum(atom.op == "sqrt" for atom in atoms(factor)))
        elif factor.op != "exp" and not any(normal_form(sign * factor >= 0) in region.facts for sign in (1, -1)):
            cost += 0.05 * count + min(_height(factor, x) for x in factor.free)
    return cost


@lru_cache(maxsize=2_000)
def _height(term: Term, x: Term) -> float:
    """About how many derivatives in x leave a polynomial algebraic, with more for those that other variables need."""
    hard = [atom for atom in atoms(term) if not is_algebraic(atom)]
    own = [atom for atom in hard if x in atom.free]
    groups = grouped(term, own.__contains__)
    others = 0.5 * len(hard) if not own else 0.2 * (len(hard) - len(own))
    coefficients = [each for product, each in groups.items() if product != ONE]
    nested = sum(not is_algebraic(part) for atom in own for part in atom.args[-1:] if atom.op != "exp")
    if all(product == ONE or product.op in _PRIMITIVES for product in groups) and not nested:
        if all(x not in factored(each / coefficients[0]).term.free for each in coefficients[1:]):
            return 1.2 + others + (2 if not own else 0)
    degrees = [
        max(n for monomial in polynomial(term) for base, n in monomial if base.term == atom)
        for atom in own
        if atom.op != "exp"
    ]
    return len(groups) - 1 + 1.2 * float(sum(degrees)) + 1.5 * nested + others + 0.5


def by_derivatives(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    for x in variables(term):
        for scale in _scales(term, x):
            yield from along(region, term, strict, x, scale)


def along(region: Region, term: Term, strict: bool, x: Term, scale: Term) -> Iterator[Plan]:
    """The plans that differentiate the term, divided by the scale, in x."""
    region.atlas.context.check_time()
    resume = partial(along, term=term, strict=strict, x=x, scale=scale)
    try:
        for plan in _along(region, term, strict, x, scale):
            yield plan._replace(resume=resume)
    except Split as split:
        if scale == ONE:
            yield from _loosened(region, term, strict, x)
        yield Plan(6, partial(splitting, split.term, split.weak), resume=resume)
    except Rejected:
        return


def _loosened(region: Region, term: Term, strict: bool, x: Term) -> Iterator[Plan]:
    """Of two bounds on one side of x, one may be needless."""
    for fact in region.facts:
        if fact.free == {x}:
            wider = region.atlas.region((each for each in region.facts if each != fact), region.variables)
            if wider.samples.finite(term) and wider.samples.sign(term) == 1:
                yield Plan(1, partial(wider.need, nonnegative(term, strict)))
                return


def _scales(term: Term, x: Term) -> list[Term]:
    """What to divide by."""
    moving = [atom for atom in atoms(term) if x in atom.free]
    found = [Factored(Fraction(1), {})]
    if hard := [atom for atom in moving if not is_algebraic(atom) and atom.op != "exp"]:
        groups = grouped(term, hard.__contains__)
        coefficients = [factored(coefficient) for product, coefficient in groups.items() if product != ONE]
        found += [common(coefficients), *coefficients[:4]]
        for atom in hard[:3]:
            if set(alone := grouped(term, atom.__eq__)) == {atom, ONE}:
                found.append(factored(alone[atom]))
    if any(atom.op == "exp" for atom in moving):
        groups = grouped(term, lambda atom: atom.op == "exp" and x in atom.free)
        for product, coefficient in sorted(groups.items(), key=lambda item: size(item[1]))[:4]:
            found += [factored(product), factored(product * coefficient)]
    if x in moving and not all(map(is_algebraic, moving)):
        groups = grouped(term, lambda atom: atom == x)
        if set(groups) == {x, ONE}:
            found.append(factored(groups[x]))
    scales = (each.keeping(lambda factor: x in factor.free).term for each in found)
    return list({normal_form(scale): scale for scale in scales if normal_form(scale) != normal_form(term)}.values())


def _along(region: Region, term: Term, strict: bool, x: Term, scale: Term) -> Iterator[Plan]:
    samples = region.samples
    turn = samples.sign(scale)
    scale = -scale if turn == -1 else scale
    form = term if scale == ONE else _divided(term, scale, x)
    change = slope(form, x)
    parts = factored(change)
    cost = difficulty(region, parts) + (0 if is_algebraic(scale) else 0.2 + difficulty(region, factored(scale)) / 4)
    if difficulty(region, parts) >= difficulty(region, Factored(Fraction(1), {term: 1})) and size(parts.term) > size(
        term
    ):
        cost += _NO_PROGRESS
    direction = samples.sign(change)
    if turn is not None and direction is not None:
        for side in (-direction,) if direction else (-1, 1):
            anchor = end(region, x, side)
            run = partial(from_end, region, form, x, side, strict)
            plan = run if scale == ONE else partial(through, region, term, strict, scale, form, run)
            yield Plan(cost + _base_cost(region, form, x, anchor, side), plan)
        return
    mixed = parts.keeping(lambda factor: parts.factors[factor] % 2 == 1 and samples.sign(factor) is None)
    arched = turn is not None and _rises_then_falls(region, change, x)
    if arched:
        with suppress(Rejected, Split):
            yield from _arches(region, term, strict, x, scale, form, mixed.term)
    inner = [root for root in roots(scale * mixed.term, x, samples) if samples.sign(x - root) is None]
    inner = [root for root in inner if region.holds(x, root)]
    dividers = [x - root for root in inner]
    dividers += [factor for factor in mixed.factors if x not in factor.free]
    if len(term.free) > 1 and all(map(is_algebraic, mixed.factors)) and not dividers:
        dividers += list(mixed.factors)
    if dividers and _settle(region, dividers, change) and _settle(region, dividers, scale):
        tight = any(samples.only([0, samples.count - 1]).moved(x, root).vanishes(term) for root in inner)
        cost += 0.1 * len(dividers) + 0.02 * sum(map(size, dividers)) + (0 if tight else 1.5)
        yield Plan(cost, partial(splitting, min(dividers, key=size), False, True))
        return
    if not inner and len(term.free) > 1 and (edge := _edge(region, mixed.term, x)) is not None:
        yield Plan(cost + 1, partial(splitting, edge))
    if arched and len(mixed.factors) == 1 and is_algebraic(mixed.term):
        yield Plan(cost + 2, partial(splitting, mixed.term, True, True))
    for side in difficult_ends(region, term, x) if len(term.free) == 1 else []:
        if (place := short_of_change(region, x, side, change, scale)) is not None:
            yield Plan(cost + 3, partial(splitting, x - place, True, True))
            return


def _arches(region: Region, term: Term, strict: bool, x: Term, scale: Term, form: Term, mixed: Term) -> Iterator[Plan]:
    """The form rises and then falls if the part of its derivative that changes sign can be made monotone."""
    samples, change = region.samples, slope(form, x)
    ends = sum(_base_cost(region, form, x, end(region, x, side), side) for side in (-1, 1))
    plain = normal_form(mixed)
    for turning in [change, *(plain if each == ONE else _divided(plain, each, x) for each in _scales(plain, x))]:
        sign = samples.sign(change / turning)
        if sign and samples.sign(slope(turning, x)) == -sign:
            if any(samples.sign(factor) is None for factor in factored(change / turning).factors):
                continue
            run = partial(from_both_ends, region, form, x, strict, turning if sign > 0 else -turning)
            cost = 1.2 + ends + difficulty(region, factored(slope(turning, x))) + (0 if is_algebraic(scale) else 0.2)
            yield Plan(cost, run if scale == ONE else partial(through, region, term, strict, scale, form, run))
            return


def _divided(term: Term, scale: Term, x: Term) -> Term:
    """The quotient, as a sum in which the atoms that were to be isolated have constant coefficients."""
    divisor, parts = factored(scale), []
    hard = [atom for atom in atoms(term) if x in atom.free and not is_algebraic(atom) and atom.op != "exp"]
    inside = frozenset(subterms(scale))
    for product, coefficient in grouped(term, lambda atom: atom in hard and atom not in inside).items():
        quotient = factored(coefficient).over(divisor).term
        if x in quotient.free and any(atom.op == "exp" for atom in atoms(coefficient)) and len(polynomial(scale)) == 1:
            quotient = collected(normal_form(coefficient / scale), lambda atom: atom.op == "exp")
        parts.append(quotient if product == ONE else quotient * product)
    return total(parts)


def _base_cost(region: Region, form: Term, x: Term, anchor: Term, side: int) -> float:
    """Nothing where the end is a point of equality; more for a limit, and for another inequality in the parameters."""
    few = region.samples.few(4)
    plain = anchor.sort != EXT and few.moved(x, anchor).finite(form)
    close = few.moved(x, towards(x, anchor, side, Fraction(1, 10**15))).values(form)
    if any(value < -1e-6 for value in close):
        raise Rejected("the end lies outside the region")
    tight = all(not abs(value) > 1e-6 for value in close)
    given = {factor for fact in region.facts for factor in factored(gap_of(fact)).factors}
    stated = is_algebraic(anchor) or anchor.sort == EXT or not given.isdisjoint(_unsigned(x - anchor))
    return (0 if plain else 0.6) + (0 if stated else 1.5) + (0 if tight or form.free == {x} else 2.5)


def _unsigned(term: Term) -> set[Term]:
    return {factor for factor, times in factored(term).factors.items() if times > 0}


def _edge(region: Region, mixed: Term, x: Term) -> Term | None:
    """The gap of a weak fact, if it is only where that is zero that a root of the term has no value."""
    for fact in region.facts:
        if fact.op == "le" and 0 in (signs := region.samples.signs(gap_of(fact))):
            inside = region.samples.only([row for row, sign in enumerate(signs) if sign][::8])
            if len(roots(mixed, x, inside)) > len(roots(mixed, x, region.samples)):
                return gap_of(fact)
    return None


def _settle(region: Region, dividers: list[Term], term: Term) -> bool:
    """Whether the signs of the dividers fix that of the term."""
    seen: dict[tuple[int, ...], int] = {}
    rows = zip(region.samples.signs(term), *map(region.samples.signs, dividers), strict=True)
    return all(seen.setdefault(tuple(cell), sign) == sign for sign, *cell in rows if sign and all(cell))


def _rises_then_falls(region: Region, change: Term, x: Term) -> bool:
    samples = region.samples.few(24)
    signs = samples.signs(change)
    try:
        ends = {side: end(region, x, side) for side in (-1, 1)}
    except Split:
        return False
    for side, anchor in ends.items():
        for part in (Fraction(1, 50), Fraction(1, 2)):
            moved = samples.moved(x, towards(x, anchor, side, part)).signs(change)
            if any(before == -side == -after for before, after in zip(signs, moved, strict=True)):
                return False
    return True


def difficult_ends(region: Region, term: Term, x: Term) -> list[int]:
    """The sides on which intervals alone may not reach the end: it is infinite, singular, or a point of equality."""
    one = region.samples.few(1)
    ends = {side: end(region, x, side) for side in (-1, 1)}
    return [side for side, place in ends.items() if place.sort == EXT or one.moved(x, place).sign(term) != 1]


def short_of_change(region: Region, x: Term, side: int, *steady: Term) -> Fraction | None:
    """A simple number between which and the end on this side the terms keep their signs. None if they never change."""
    samples = region.samples
    rows = zip(map(float, samples.values(x)), *map(samples.signs, steady), strict=True)
    line = sorted((row for row in rows if all(row[1:])), reverse=side > 0)
    last = next((before[0] for before, after in pairwise(line) if before[1:] != after[1:]), None)
    if last is None:
        return None
    anchor = end(region, x, side)
    reach = side * (1 + abs(last)) if anchor.sort == EXT else float(samples.values(anchor)[0]) - last
    return _simplest(*sorted((last + reach / 10, last + reach / 2)))


def _simplest(low: float, high: float) -> Fraction:
    """A fraction with a small denominator in the range."""
    middle = Fraction((low + high) / 2)
    return next((near for bits in range(200) if low <= (near := middle.limit_denominator(2**bits)) <= high), middle)
