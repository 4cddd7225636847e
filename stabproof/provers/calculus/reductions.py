"""Ways to trade an inequality for another without differentiating, each with a cost.

Logarithms or exponentials of both sides; a split at a point of equality; and a far tail, where crude bounds are enough.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.signs import POSITIVE, possible_signs
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.laws import law
from stabproof.provers.calculus.monotone import nonnegative
from stabproof.provers.calculus.plans import Plan, splitting
from stabproof.provers.calculus.quotients import atoms, factored, grouped, is_algebraic
from stabproof.provers.calculus.ranges import bounds
from stabproof.provers.calculus.regions import Region
from stabproof.provers.calculus.roots import roots
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.calculus.side_conditions import linear
from stabproof.provers.calculus.stirling import by_stirling
from stabproof.provers.calculus.substitutions import substitutions
from stabproof.provers.tactics import normalized
from stabproof.terms.build import exp, log, product_of, rational, total
from stabproof.terms.substitution import operations, variables
from stabproof.terms.tree import Term


def reductions(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    for method in (_logarithms, _exponentials, substitutions, by_stirling, _points):
        yield from method(region, term, strict)


def _logarithms(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    chosen = [atom for atom in atoms(term) if atom.op in ("exp", "Gamma") and atom.free]
    groups = [product * coefficient for product, coefficient in grouped(term, chosen.__contains__).items()]
    if len(groups) < 2 or not all(is_algebraic(atom) for atom in atoms(term) if atom not in chosen):
        return
    nested = any(atom.op == "Gamma" or not is_algebraic(atom.args[0]) for atom in chosen)
    cost = (0.8 if nested else 2.2) if len(groups) == 2 else (4 if nested else 7)
    signs = [region.samples.sign(group) for group in groups]
    if None in signs:
        if len(groups) == 2:
            yield Plan(cost + 1, partial(splitting, groups[signs.index(None)]))
    elif 1 in signs and -1 in signs:
        large = total(group for group, sign in zip(groups, signs, strict=True) if sign == 1)
        yield Plan(cost, partial(_by_logarithms, region, term, strict, large))


def _by_logarithms(region: Region, term: Term, strict: bool, large: Term) -> Theorem:
    small = normal_form(large - term)
    signs = [region.strict_sign(side)[1] for side in (small, large)]
    logs = region.need(nonnegative(log(large) - log(small), strict))
    order = law("log_increasing", a=large, b=small) if strict else law("log_increasing", a=small, b=large)
    return linear(nonnegative(term, strict), logs, order, *signs)


def _exponentials(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    """A sum of whole multiples of logarithms is a product. That helps if it is then a polynomial, or a known fact."""
    groups = grouped(term, lambda atom: atom.op == "log" and bool(atom.free))
    powers = {
        product.args[0]: times
        for product, coefficient in groups.items()
        if product.op == "log" and (times := rational(coefficient)) and times.denominator == 1 and abs(times) <= 6
    }
    if not powers or len(term.free) == 1:
        return
    rest = normal_form(term - total(times * log(base) for base, times in powers.items()))
    excess = factored(exp(rest) * product_of(base**times for base, times in powers.items()) - 1)
    stated = {factor for fact in region.facts for factor in factored(gap_of(fact)).factors}
    unknown = [factor for factor in excess.factors if factor not in stated and not is_algebraic(factor)]
    if all(
        possible_signs(factor, {}) == POSITIVE or {atom.op for atom in atoms(factor)} == {"exp"} for factor in unknown
    ):
        yield Plan(0.1, partial(_by_exponentials, region, term, strict))


def _by_exponentials(region: Region, term: Term, strict: bool) -> Theorem:
    powers = region.need(nonnegative(exp(term) - 1, strict))
    return linear(nonnegative(term, strict), powers, normalized(law("exp_increasing", a=term, b=0)), normalized(powers))


def _points(region: Region, term: Term, strict: bool) -> Iterator[Plan]:
    samples = region.samples
    for x in variables(term):
        for root in roots(term, x, samples):
            if samples.sign(x - root) is None:
                yield Plan(3.2 if len(term.free) == 1 else 6, partial(splitting, x - root, False, True))
        crude = {"sin", "cos", "Gamma", "polygamma"} if len(term.free) == 1 else {"sin", "cos"}
        if any(x in atom.free and operations(atom) & crude for atom in atoms(term)):
            for side in (1, -1):
                far = next((far for far in (4, 16) if samples.sign(x - side * far) is None), None)
                if far and not bounds(region, x, side):
                    yield Plan(
                        (2.9 if len(term.free) == 1 else 7) + far / 40, partial(splitting, x - side * far, True, True)
                    )
