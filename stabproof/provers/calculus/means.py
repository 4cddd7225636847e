"""A sum of products against one product, by the weighted means: Young's inequality, and the convexity of exp.

With weights w that add up to 1, each T is at least w*P*(1 + log(T/(w*P))). So the sum of the T is at least P if the sum
of the w*log(T/(w*P)) is not negative. The weights are chosen so that as many variables as possible cancel from that,
or, where P is a power of a sum, as the shares of that sum.
"""

from __future__ import annotations

from contextlib import suppress

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.signs import sign as by_signs
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.algebra.laws import law
from stabproof.provers.calculus.expansion import expanded
from stabproof.provers.calculus.quotients import factored, grouped, is_algebraic
from stabproof.provers.calculus.regions import Region
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.matching import summands
from stabproof.provers.tactics import carry, parts_of, restate, right
from stabproof.terms.build import ONE, ZERO, log, product_of, total
from stabproof.terms.substitution import operations, variables
from stabproof.terms.tree import Term

_MOST_TERMS = 5
_POWERS = frozenset("var num e pi add mul neg div pow sqrt exp le".split())


def by_means(region: Region, goal: Term) -> Theorem | None:
    if goal.op != "le" or len(goal.free) < 3 or is_algebraic(goal) or not operations(goal) <= _POWERS:
        return None
    product, large = goal.args
    terms = summands(large)
    if large.op == "mul" and large.args[-1].op == "add":
        terms = [product_of([*large.args[:-1], term]) for term in summands(large.args[-1])]
    if product.op == "add" or not 2 <= len(terms) <= _MOST_TERMS:
        return None
    if all(region.samples.sign(term) == 1 for term in (product, *terms)):
        with suppress(Rejected):
            return region.once(("means", goal), lambda: _by_means(region, goal, product, terms))
    return None


def _by_means(region: Region, goal: Term, product: Term, terms: list[Term]) -> Theorem:
    base = product.args[0] if product.op == "pow" else ONE
    if len(shares := summands(base)) == len(terms):
        weights = [share / base for share in shares]
    else:
        weights = _weights([right(expanded(region, log(term / product))) for term in terms])
    ratios = [term / (weight * product) for term, weight in zip(terms, weights, strict=True)]
    rest = total(weight * log(ratio) for weight, ratio in zip(weights, ratios, strict=True))
    if any(region.samples.sign(weight) != 1 for weight in weights) or region.samples.sign(rest) not in (0, 1):
        raise Rejected("the means lose too much")
    known = [region.strict_sign(term)[1] for term in (product, *weights)]
    gains = [ratio - 1 - log(ratio) for ratio in ratios]
    for ratio, gain in zip(ratios, gains, strict=True):
        known.append(restate(parts_of(region.discharged(law("log_tangent", a=ratio)))[0], gain >= 0))
    whole = product * (total(weight * gain for weight, gain in zip(weights, gains, strict=True)) + rest)
    proof = by_signs(whole >= 0, *known, region.need(rest >= 0))
    return restate(carry(proof, gap_of(goal) >= 0, region.identity(gap_of(goal), whole)), goal)


def _weights(logarithms: list[Term]) -> list[Term]:
    """A variable can cancel if each of these is linear in it, or each in its logarithm."""
    rows = [[ONE] * (len(logarithms) + 1)]
    for x in variables(*logarithms):
        groups = [grouped(each, lambda atom: x in atom.free) for each in logarithms]  # noqa: B023
        for form in (x, log(x)):
            if all(set(each) <= {form, ONE} for each in groups):
                rows.append([*(each.get(form, ZERO) for each in groups), ZERO])
    for column in range(len(logarithms)):
        pivot = next((row for row in rows[column:] if row[column] != ZERO), None)
        if pivot is None:
            raise Rejected("too few variables can cancel")
        rows.remove(pivot)
        pivot = [_lowest(entry / pivot[column]) for entry in pivot]
        rows = [[_lowest(a - row[column] * b) for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows.insert(column, pivot)
    return [row[-1] for row in rows[: len(logarithms)]]


def _lowest(term: Term) -> Term:
    parts = factored(normal_form(term))
    return parts.term if parts.coefficient else ZERO
