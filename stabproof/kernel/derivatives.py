"""Derivatives, and finite limits, of terms that are built from smooth operations.

Both rules rest on one table, `_partials`: the open set on which an operation is smooth, and its partial derivatives
there. A subterm without the variable is a constant, whatever it holds. Any other that the table does not know needs a
premise. Ends of domains, infinite limits and unknown functions are left to `axioms/calculus.py`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from stabproof.kernel.theorem import Rejected, Theorem, rule
from stabproof.terms.build import (
    ONE,
    PI,
    ZERO,
    all_of,
    any_of,
    exp,
    implies,
    inner,
    ite,
    log,
    ne,
    product_of,
    rational,
    sqrt,
    total,
)
from stabproof.terms.sorts import EXT, INT, REAL, VEC, function, within
from stabproof.terms.substitution import opened, substitute
from stabproof.terms.tree import Term, make, num, rebuild

_Table = tuple[list[Term], list[Term]]


@rule
def derivative(curve: Term, point: Term, *known: Theorem) -> Term:
    """conditions -> has_derivative(curve, point, d). Each premise gives the derivative of a subterm at this point."""
    x, body = _opened(curve, point, known)
    given = _premises(known, "has_derivative", x, point)
    conditions: list[Term] = []

    @cache
    def slope(term: Term) -> Term | None:
        """None stands for zero, of numbers or of vectors."""
        if x not in term.free:
            return None
        if term in given or term == x:
            return given.get(term, ONE)
        op, args = term.op, term.args
        if op == "pow" and args[0].op == "norm" and rational(args[1]) == 2:
            return slope(inner(args[0].args[0], args[0].args[0]))  # smooth at the origin too
        needed, partials = _partials(term, x)
        moving = [(place, change) for place, arg in enumerate(args) if (change := slope(arg)) is not None]
        conditions.extend(needed)
        if op in ("inner", "norm"):
            return total(inner(partials[place], change) for place, change in moving)
        return total(_times(partials[place], change) for place, change in moving)

    found = slope(body)
    value = substitute(ZERO if found is None else found, {x: point})
    return implies(substitute(all_of(*conditions), {x: point}), make("has_derivative", curve, point, value))


@rule
def continuity(side: str, curve: Term, point: Term, *known: Theorem) -> Term:
    """conditions -> the limit is the value at the limits of the parts. Each premise gives a subterm's finite limit."""
    if side not in ("limit_left", "limit_right"):
        raise Rejected("a limit is from the left or from the right")
    x, body = _opened(curve, point, known)
    given = _premises(known, side, x, point)
    conditions: list[Term] = []

    @cache
    def limit(term: Term) -> Term:
        if x not in term.free:
            return term
        if term in given or term == x:
            if given.get(term, point).sort == EXT:
                raise Rejected("a part's limit must be finite")
            return given.get(term, point)
        _partials(term, x)
        value = rebuild(term, [limit(arg) for arg in term.args])
        if term.op not in ("abs", "min", "max", "norm"):
            # An exponent that moves is not an integer, even if its limit is.
            conditions.extend(_partials(value, x, term.op == "pow" and x in term.args[1].free)[0])
        return value

    value = limit(body)
    return implies(all_of(*conditions), make(side, curve, point, value))


def _opened(curve: Term, point: Term, known: Sequence[Theorem]) -> tuple[Term, Term]:
    if not within(curve.sort, function(REAL, REAL)):
        raise Rejected("expected a real function of a real variable")
    return opened(curve, [point, *(premise.conclusion for premise in known)])


def _premises(known: Sequence[Theorem], op: str, x: Term, point: Term) -> dict[Term, Term]:
    if any(premise.conclusion.op != op or premise.conclusion.args[1] != point for premise in known):
        raise Rejected(f"each premise must be a `{op}` at the same point")
    return {premise.conclusion.args[0](x): premise.conclusion.args[2] for premise in known}


def _times(first: Term, second: Term) -> Term:
    return second if first == ONE else first if second == ONE else first * second


def _partials(term: Term, x: Term, moving_exponent: bool = False) -> _Table:
    """Where the top operation is smooth, and its derivative in each argument. Of a vector argument, the gradient."""
    op, args = term.op, term.args
    if not args or not all(within(part.sort, REAL) or part.sort == VEC for part in (term, *args)):
        raise Rejected(f"this `{op}` is not an operation on finite numbers and vectors")
    u, v = args[0], args[-1]
    match op:
        case "add":
            return [], [ONE] * len(args)
        case "neg":
            return [], [num(-1)]
        case "mul":
            return [], [product_of(args[:place] + args[place + 1 :]) for place in range(len(args))]
        case "div":
            return [] if rational(v) else [ne(v, 0)], [1 / v, -(u / v**2)]
        case "inner":
            return [], [v, u]
        case "norm":
            return [term > 0], [u / term]
        case "pow":
            whole = rational(v)
            if not moving_exponent and whole is not None and whole.denominator == 1:
                return [] if whole >= 0 else [ne(u, 0)], [num(whole) * u ** num(whole - 1) if whole else ZERO, ZERO]
            if not moving_exponent and v.sort == INT and x not in v.free:
                return [any_of(v >= 0, ne(u, 0))], [v * u ** (v - 1), ZERO]
            return [u > 0], [v * term / u, term * log(u)]
        case "min" | "max" if len(args) == 2:
            first = u < v if op == "min" else v < u
            return [ne(u, v)], [ite(first, 1, 0), ite(first, 0, 1)]
        case "polygamma" if x not in u.free:
            return [u >= 0, v > 0], [ZERO, make(op, num(u.data + 1) if u.op == "num" else u + 1, v)]
    conditions, slope = _elementary(term, u)
    return conditions, [slope]


def _elementary(term: Term, u: Term) -> tuple[list[Term], Term]:
    match term.op:
        case "exp":
            return [], term
        case "log":
            return [u > 0], 1 / u
        case "sqrt":
            return [u > 0], 1 / (2 * term)
        case "abs":
            return [ne(u, 0)], u / term
        case "sin" | "sinh" | "cosh":
            return [], make({"sin": "cos", "sinh": "cosh", "cosh": "sinh"}[term.op], u)
        case "cos":
            return [], -make("sin", u)
        case "tan":
            return [ne(make("cos", u), 0)], 1 + term**2
        case "tanh":
            return [], 1 - term**2
        case "atan":
            return [], 1 / (1 + u**2)
        case "atanh":
            return [u > -1, u < 1], 1 / (1 - u**2)
        case "erf" | "erfc":
            return [], (2 if term.op == "erf" else -2) * exp(-(u**2)) / sqrt(PI)
        case "Gamma":
            return [u > 0], term * make("polygamma", 0, u)
    raise Rejected(f"`{term.op}` of the variable needs a premise")
