"""Closed forms for the zeros of a term in one variable: solved where that is easy, else guessed and tested.

They are only places to split a range, so nothing about them needs proof.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from stabproof.kernel.algebra import normal_form
from stabproof.provers.calculus.quotients import atoms, factored, grouped, is_algebraic
from stabproof.provers.calculus.samples import Samples
from stabproof.terms.build import EULER, ONE, PI, ZERO, exp, log, product_of, sqrt, total
from stabproof.terms.substitution import subterms, variables
from stabproof.terms.tree import Term, num

_USUAL = [ZERO, ONE, num(-1), num(Fraction(1, 2)), num(2), EULER, 1 / EULER, PI / 2, -PI / 2, PI, -PI]


def roots(term: Term, x: Term, samples: Samples) -> list[Term]:
    """Terms without x, defined at every sample, at which a factor of the term vanishes."""
    found: dict[Term, None] = {}
    for factor in factored(term).factors:
        if x in factor.free and factor.op != "exp":
            exact = [root for root in _solved(factor, x) if samples.finite(root)]
            if not is_algebraic(factor) or not exact:
                few = samples.few(3)
                guesses = [guess for guess in _guesses(factor, x) if few.moved(x, guess).vanishes(factor)]
                exact = guesses or exact
            found.update(dict.fromkeys(exact))
    return list(found)


def _guesses(term: Term, x: Term) -> Iterator[Term]:
    yield from _USUAL
    for other in variables(term):
        if other != x:
            yield from (other, -other, 1 - other, 1 / other)


@lru_cache(maxsize=2_000)
def _solved(term: Term, x: Term) -> tuple[Term, ...]:
    groups = grouped(term, lambda atom: x in atom.free)
    constant = groups.pop(ONE, ZERO)
    if set(groups) == {x, x**2}:
        a, b = groups[x**2], groups[x]
        return tuple((sign * sqrt(normal_form(b**2 - 4 * a * constant)) - b) / (2 * a) for sign in (1, -1))
    if len(groups) == 2 and constant == ZERO:
        (first, a), (second, b) = groups.items()
        if all(atom.op == "exp" for atom in atoms(first) + atoms(second)):
            groups, constant = {normal_form(first / second): a}, b
    if len(groups) == 1:
        ((product, coefficient),) = groups.items()
        return _inverted(product, factored(-constant / coefficient).term, x)
    if all(product.op == "log" for product in groups) and len(groups) == 2:
        (first, a), (second, b) = groups.items()
        if not factored(a + b).coefficient:
            return _solved(normal_form(first.args[0] - _exponential(-constant / a) * second.args[0]), x)
    powers = grouped(term, lambda atom: atom.op == "exp" and x in atom.free)
    if len(powers) == 2 and any(x in part.free for part in subterms(*powers) if part.op == "log"):
        # Two powers with one exponent: compare their logarithms.
        (first, a), (second, b) = powers.items()
        ratio = factored(-first * a / (second * b))
        logs = [times * log(factor) for factor, times in ratio.factors.items()]
        return _solved(normal_form(total([log(abs(ratio.coefficient)), *logs])), x)
    return ()


def _exponential(term: Term) -> Term:
    """exp of the term, with whole multiples of logarithms taken out as powers."""
    rest, powers = normal_form(factored(term).term), []
    for product, coefficient in grouped(rest, lambda _: True).items():
        if product.op == "log" and coefficient.data.denominator == 1:
            powers.append(product.args[0] ** coefficient)
            rest = rest - coefficient * product
    return normal_form(product_of([exp(rest), *powers]))


def _inverted(term: Term, value: Term, x: Term) -> tuple[Term, ...]:
    """The x at which the term has this value."""
    if term == x:
        return (value,)
    if term.op == "pow" and term.args[1] == num(2):
        insides = [sqrt(value), -sqrt(value)]
    elif term.op in ("exp", "log", "sqrt"):
        insides = [{"exp": log(value), "log": _exponential(value), "sqrt": value**2}[term.op]]
    else:
        return ()
    return tuple(root for inside in insides for root in _solved(normal_form(term.args[0] - inside), x))
