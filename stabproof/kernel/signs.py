"""The sign of a real term, from the signs of its parts, or as a weighted sum of known ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce

from stabproof.kernel.algebra import polynomial
from stabproof.kernel.polynomials import value_of
from stabproof.kernel.theorem import Rejected, Theorem, rule
from stabproof.terms.build import ZERO, rational, total
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, REAL, VEC
from stabproof.terms.tree import Term, num

Signs = frozenset[int]
ANY, POSITIVE, NONNEGATIVE = Signs({-1, 0, 1}), Signs({1}), Signs({0, 1})
NEGATIVE, NONPOSITIVE, NONZERO, NULL = Signs({-1}), Signs({-1, 0}), Signs({-1, 1}), Signs({0})


@rule
def sign(goal: Term, *premises: Theorem) -> Term:
    """A comparison with 0, from such comparisons for subterms."""
    known: dict[Term, Signs] = {}
    for premise in premises:
        term, signs = _required(premise.conclusion)
        known[term] = known.get(term, ANY) & signs
    term, wanted = _required(goal)
    if not possible_signs(term, known) <= wanted:
        raise Rejected("the sign does not follow from those of the parts")
    return goal


@rule
def weighted_sum(goal: Term, weights: tuple[int | Fraction, ...], *premises: Theorem) -> Term:
    """A comparison whose right side exceeds its left by a weighted sum of the same for the premises, and a constant."""
    formulas = [premise.conclusion for premise in premises]
    if goal.op not in ("le", "lt") or len(weights) != len(formulas):
        raise Rejected("expected a comparison, and one weight for each premise")
    parts, strict = [goal.args[1] - goal.args[0]], False
    for weight, formula in zip(weights, formulas, strict=True):
        if formula.op not in RELATIONS or formula.args[0].sort == VEC or (weight <= 0 and formula.op != "eq"):
            raise Rejected("each premise compares numbers, and only an equation may have a weight that is not positive")
        parts.append(num(weight) * (formula.args[0] - formula.args[1]))
        strict = strict or formula.op == "lt"
    slack = value_of(polynomial(total(parts)))
    if slack is None or slack < 0 or (slack == 0 and goal.op == "lt" and not strict):
        raise Rejected("the weighted sum of the premises does not give the goal")
    return goal


def _required(formula: Term) -> tuple[Term, Signs]:
    found = stated_sign(formula)
    if found is None:
        raise Rejected("expected a comparison of a real term with 0")
    return found


def stated_sign(formula: Term) -> tuple[Term, Signs] | None:
    """The term that the formula compares with 0, and the signs that it allows."""
    if formula.op == "not":
        found = stated_sign(formula.args[0])
        return None if found is None else (found[0], ANY - found[1])
    signs = {"le": NONNEGATIVE, "lt": POSITIVE, "eq": NULL}.get(formula.op)
    if signs is None or ZERO not in formula.args or any(arg.sort not in (INT, REAL) for arg in formula.args):
        return None
    left, right = formula.args
    return (right, signs) if left == ZERO else (left, Signs(-each for each in signs))


def possible_signs(term: Term, known: Mapping[Term, Signs]) -> Signs:
    found: dict[Term, Signs] = {}

    def visit(part: Term) -> Signs:
        if part not in found:
            found[part] = known.get(part, ANY) & _from_parts(part, visit) if part.sort in (INT, REAL) else ANY
        return found[part]

    return visit(term)


def _from_parts(term: Term, signs_of: Callable[[Term], Signs]) -> Signs:
    op = term.op
    if op == "num":
        return Signs({(term.data > 0) - (term.data < 0)})
    if op in ("pi", "e", "dim", "exp", "cosh", "erfc"):
        return POSITIVE
    if op == "norm" or (op == "inner" and term.args[0] == term.args[1]):
        return NONNEGATIVE
    if op == "ite":
        return signs_of(term.args[1]) | signs_of(term.args[2])
    if op not in ("real", "lam") and term.args and all(arg.sort in (INT, REAL) for arg in term.args):
        return _combine(term, [signs_of(arg) for arg in term.args])
    return ANY


def _combine(term: Term, parts: list[Signs]) -> Signs:
    op, first = term.op, parts[0]

    def fold(outcomes: Callable[[int, int], Signs]) -> Signs:
        return reduce(lambda left, right: Signs().union(*(outcomes(a, b) for a in left for b in right)), parts)

    if op == "add":
        return fold(lambda a, b: ANY if a * b < 0 else Signs({a or b}))
    if op in ("mul", "div"):
        return fold(lambda a, b: Signs({a * b}))
    if op in ("min", "max"):
        return fold(lambda a, b: Signs({min(a, b) if op == "min" else max(a, b)}))
    if op in ("neg", "abs"):
        return Signs(-each if op == "neg" else abs(each) for each in first)
    if op in ("atan", "sinh", "tanh", "erf") or (op == "sqrt" and first <= NONNEGATIVE):
        return first
    if (op == "Gamma" and first <= POSITIVE) or (op == "factorial" and first <= NONNEGATIVE):
        return POSITIVE
    if op == "pow":
        exponent = rational(term.args[1])
        if exponent is not None and exponent.denominator == 1:
            return Signs(each ** (2 - exponent.numerator % 2) for each in first) if exponent else POSITIVE
        if first <= NONNEGATIVE:
            return first | POSITIVE if 0 in parts[1] else first
        if term.args[1].sort == INT and 0 not in first:
            return NONZERO
    return ANY
