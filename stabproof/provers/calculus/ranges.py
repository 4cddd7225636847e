"""The range of a variable in a region, and simpler regions that contain a given one.

The facts of a simpler region are guessed from samples. `Region.importing` proves those that a proof goes on to use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import combinations

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import tautology
from stabproof.kernel.signs import POSITIVE, possible_signs
from stabproof.kernel.theorem import Theorem
from stabproof.provers.calculus.quotients import Factored, factored
from stabproof.provers.calculus.regions import Region, Split
from stabproof.provers.calculus.roots import roots
from stabproof.provers.calculus.samples import gap_of
from stabproof.provers.tactics import assume, carry, cut, left, normalized, right
from stabproof.terms.build import FALSE, MINUS_OO, OO, TRUE, rational
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, make


def bounds(region: Region, x: Term, side: int) -> dict[Term, bool]:
    """The lower (-1) or upper (1) bounds that the facts put on x, and whether each is strict."""
    found: dict[Term, bool] = {}
    for fact in region.facts:
        if x in fact.free and fact.op != "not":
            for root in roots(gap_of(fact), x, region.samples):
                if region.samples.sign(root - x) == side:
                    root = normal_form(root)
                    found[root] = found.get(root, False) or fact.op == "lt"
    for first, second in combinations(list(found), 2):
        if sign := region.samples.sign(first - second):
            found.pop(first if sign == side else second, None)
    return found


def end(region: Region, x: Term, side: int) -> Term:
    """The lower (-1) or upper (1) end of x's range."""
    first, *others = bounds(region, x, side) or [OO if side > 0 else MINUS_OO]
    if others and region.samples.sign(first - others[0]) is None:
        raise Split(first - others[0], weak=True)
    return first


def without(region: Region, names: Iterable[Term]) -> Region:
    """The projection along these variables, by Fourier-Motzkin elimination."""
    for x in names:
        lows, highs = bounds(region, x, -1), bounds(region, x, 1)
        pairs = [make("lt" if lows[low] or highs[high] else "le", low, high) for low in lows for high in highs]
        kept = [fact for fact in region.facts if x not in fact.free]
        divisors = [each for end in (*lows, *highs) for each, times in factored(end).factors.items() if times < 0]
        kept += [sign * each > 0 for each in divisors if (sign := region.samples.sign(each))]
        region = _simplest(region, [*kept, *pairs], [other for other in region.variables if other != x])
    return region


def tidied(region: Region) -> Region:
    """The same points, described by the signs of irreducible factors."""
    return _simplest(region, region.facts, region.variables) if region.samples.count else region


def _simplest(region: Region, facts: Iterable[Term], names: Iterable[Term]) -> Region:
    kept = list(dict.fromkeys(normal_form(part) for fact in facts for part in _by_factors(region, fact)))
    for first, second in combinations([fact for fact in kept if fact.op in ("le", "lt")], 2):
        excess = rational(normal_form(gap_of(first) - gap_of(second)))
        weaker = first if excess is not None and (excess > 0 or (excess == 0 and first.op == "le")) else second
        if excess is not None and weaker in kept:
            kept.remove(weaker)
    return region.atlas.region(kept, names)


def _by_factors(region: Region, fact: Term) -> Iterator[Term]:
    if not fact.free:
        return
    parts = factored(gap_of(fact))
    sign, mixed = 1 if parts.coefficient > 0 else -1, {}
    for factor, times in parts.factors.items():
        own = region.samples.sign(factor)
        strict = fact.op != "le" or times < 0
        if not own and fact.op != "not" and times % 2:
            mixed[factor] = 1
        elif not own and strict:
            yield make("not", make("eq", factor, 0))
        elif own:
            sign *= own ** abs(times)
            if factor.free and possible_signs(factor, {}) != POSITIVE and (strict or times % 2):
                yield make("lt" if strict else "le", 0, own * factor)
    if mixed:
        yield make(fact.op, 0, Factored(Fraction(sign), mixed).term)


def substituting(region: Region, goal: Term, equation: Theorem, prove: Callable[[Region, Term], Theorem]) -> Theorem:
    """The goal, proved with a variable replaced by the right side of the equation."""
    change = {left(equation): right(equation)}
    facts = [normalized(carry(assume(fact), substitute(fact, change), equation)) for fact in region.facts]
    wanted = substitute(goal, change)
    for fact in facts:
        if fact.conclusion == FALSE:
            return tautology(goal, fact)
    names = [*(x for x in region.variables if x not in change), right(equation)]
    raw = region.atlas.region((fact.conclusion for fact in facts if fact.conclusion != TRUE), names)
    return carry(cut(prove(raw, wanted), *facts), goal, equation)
