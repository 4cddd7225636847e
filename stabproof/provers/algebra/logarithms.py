"""Sums of products of powers, such as a tuned step size gives. Comparing two products is linear in their logarithms.

So linear arithmetic, told that the logarithm is increasing at each pair, finds which term bounds which in each case.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.arithmetic import ask
from stabproof.provers.algebra.facts import bounds_of_constants, visible
from stabproof.provers.algebra.laws import law
from stabproof.provers.algebra.signs import sign_fact
from stabproof.provers.algebra.simplifier import simplify
from stabproof.provers.context import Context
from stabproof.provers.instances import relevant
from stabproof.provers.matching import summands
from stabproof.provers.steps import is_inequality
from stabproof.terms.build import ZERO, log, product_of, rational
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.tree import Term

_MOST_PAIRS = 120
_PRODUCTS = frozenset({"var", "apply", "norm", "pi", "pow", "sqrt", "min", "max", "log"})


def by_logarithms(goal: Term, context: Context) -> Theorem | None:
    if not is_inequality(goal):
        return None
    facts = [fact for fact in relevant(goal, context) if _compares(fact.conclusion)]
    terms = visible([goal, *(fact.conclusion for fact in facts)])
    # z3 needs no help with whole powers and square roots, and logarithms are none with anything but products.
    if not any(term.op == "pow" for term in terms) or not _PRODUCTS.issuperset(term.op for term in terms):
        return None
    lows, highs = (_terms(side) for side in goal.args)
    pairs = [*product(lows, [each for high in highs for each in _shares(high)])]
    pairs += [(a, b) for fact in facts for a, b in product(*map(_options, fact.conclusion.args)) if ZERO not in (a, b)]
    pairs += [(a, b) for term in terms if term.op in ("min", "max") for a, b in product([term], term.args)]
    if len(pairs) > _MOST_PAIRS or not all(_is_positive(term, context) for term in (*lows, *highs)):
        return None
    positive = [term for term in dict.fromkeys(each for pair in pairs for each in pair) if _is_positive(term, context)]
    told = [*facts, *(simplify(log(term), context) for term in positive)]
    told += [found for term in positive if (found := sign_fact(term, context)) is not None]
    told += [law("log_increasing", a=a, b=b) for a, b in pairs if a in positive and b in positive]
    told += bounds_of_constants(visible([normal_form(each.conclusion) for each in told]))
    proof = ask(goal, told, "linear", 0.5, context)
    if proof is None and len(lows) == len(highs) == 1 and any(term.op == "pow" and term.args[1].free for term in terms):
        return ask(goal, told, "mixed", 0.1, context)
    return proof


def _compares(formula: Term) -> bool:
    return formula.op in ("le", "lt", "eq") and all(side.sort in (INT, REAL) for side in formula.args)


def _is_positive(term: Term, context: Context) -> bool:
    return context.quick(term > 0) is not None


def _terms(side: Term) -> list[Term]:
    return [each for term in summands(side) for each in _options(term)]


def _options(term: Term) -> list[Term]:
    """The term, or for `min` and `max` the terms that it may equal."""
    return [each for arg in term.args for each in _options(arg)] if term.op in ("min", "max") else [term]


def _shares(term: Term) -> Iterator[Term]:
    """A term on the larger side may have to bound several: itself, its half, and itself less its numeral."""
    yield term
    yield term / 2
    top = term.args[0] if term.op == "div" else term
    while top.op == "mul" and rational(top.args[0]) is None:
        top = top.args[0]
    if top.op == "mul" and (factor := rational(top.args[0])) and factor > 2:
        yield product_of([1 / factor, term])
