"""Where something happens as one variable moves: a relation turns, a denominator vanishes, a function has a corner.

Each such place is an equation, solved for the variable by undoing operations, or as a linear or quadratic one.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from stabproof.terms.build import ONE, PI, ZERO, exp, log, product_of, rational, sqrt, total
from stabproof.terms.sorts import MAT, VEC
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, make

Equation = tuple[Term, Term]


def equations(formula: Term) -> Iterator[Equation]:
    for part in subterms(formula):
        op, args = part.op, part.args
        if not part.free:
            continue
        if op in ("le", "lt", "eq"):
            yield args[0], args[1]
        elif op in ("min", "max"):
            yield from combinations(args, 2)
        elif op in ("div", "log", "sqrt", "abs", "Gamma", "factorial"):
            yield args[-1], ZERO
        elif op == "pow" and not ((n := rational(args[1])) is not None and n.denominator == 1 and n >= 0):
            yield args[0], ZERO
        elif op == "tan":
            yield make("cos", args[0]), ZERO
        elif op == "atanh":
            yield args[0] ** 2, ONE


@lru_cache(maxsize=5_000)
def solutions(left: Term, right: Term, x: Term) -> tuple[Term, ...]:
    """Some values of x at which the sides may be equal."""
    if x not in left.free:
        return solutions(right, left, x) if x in right.free else ()
    if left == x and x not in right.free:
        return (right,)
    if left.sort in (VEC, MAT):
        return ()  # there is no dividing by a vector or a matrix
    moving = [arg for arg in left.args if x in arg.free]
    if x not in right.free and len(moving) == 1 and (steps := _undone(left, moving[0], right)):
        return tuple(found for step in steps for found in solutions(moving[0], step, x))
    if x not in right.free and (left.op in ("min", "max") or (left.op == "mul" and right == ZERO)):
        return tuple(found for part in moving for found in solutions(part, right, x))
    if left.op == "div" and x in left.args[1].free:
        return solutions(left.args[0], _times(right, left.args[1]), x)
    match _coefficients(left - right, x):
        case [c, b]:
            return (-c / b,)
        case [c, b, a] if c == ZERO:
            return ZERO, -b / a
        case [c, b, a]:
            root = sqrt(b**2 - 4 * a * c)
            return (root - b) / (2 * a), (-root - b) / (2 * a)
    return ()


def _undone(term: Term, inner: Term, value: Term) -> list[Term]:
    """What the one argument that moves can be, if the term has this value."""
    first, others = inner is term.args[0], [arg for arg in term.args if arg is not inner]
    match term.op:
        case "add":
            return [_plus(value, -total(others))]
        case "mul":
            return [ZERO if value == ZERO else value / product_of(others)]
        case "neg":
            return [value if value == ZERO else -value]
        case "div":
            return [_times(value, others[0]) if first else others[0] / value]
        case "pow" if first:
            n = rational(others[0])
            root = value if value == ZERO else sqrt(value) if n == 2 else value ** (1 / others[0])
            return [root, -root] if n and n.numerator % 2 == 0 and value != ZERO else [root]
        case "pow":
            return [log(value) / log(others[0])]
        case "abs":
            return [value] if value == ZERO else [value, -value]
        case "sqrt":
            return [value if value == ZERO else value**2]
        case "exp" | "log":
            return [log(value) if term.op == "exp" else exp(value)]
        case "provided" | "real" | "floor" | "ceil" if first:
            return [value]
        case "sin" | "tan" | "cos" if value == ZERO:
            return [PI / 2, -PI / 2, 3 * PI / 2] if term.op == "cos" else [ZERO, PI, -PI, 2 * PI]
        case "sin" | "cos" if (height := rational(value)) in (1, -1):
            return [height * PI / 2] if term.op == "sin" else [ZERO, 2 * PI] if height == 1 else [PI]
        case "sinh" | "tanh" | "atan" | "atanh" | "erf" if value == ZERO:
            return [ZERO]
    return []


def _plus(a: Term, b: Term) -> Term:
    return b if a == ZERO else a if b == ZERO else a + b


def _times(a: Term, b: Term) -> Term:
    return ZERO if ZERO in (a, b) else b if a == ONE else a if b == ONE else a * b


@lru_cache(maxsize=5_000)
def _coefficients(term: Term, x: Term) -> list[Term] | None:
    """Of a polynomial in x whose degree is at most 2, from the constant up."""
    if x not in term.free:
        return [term]
    if term == x:
        return [ZERO, ONE]
    op, args = term.op, term.args
    if op == "pow" and rational(args[1]) == 2:
        return _coefficients(args[0].args[0] if args[0].op == "sqrt" else args[0] * args[0], x)
    if op not in ("add", "mul", "neg", "div") or (op == "div" and x in args[1].free):
        return None
    result: list[Term] = []
    for arg in args[:1] if op == "div" else args:
        if (part := _coefficients(arg, x)) is None:
            return None
        if not result:
            result = part
        elif op == "add":
            padded = [[*each, ZERO, ZERO] for each in (result, part)]
            result = [_plus(padded[0][k], padded[1][k]) for k in range(max(len(result), len(part)))]
        elif len(result) + len(part) > 4:
            return None
        else:
            products = [ZERO] * (len(result) + len(part) - 1)
            for i, a in enumerate(result):
                for j, b in enumerate(part):
                    products[i + j] = _plus(products[i + j], _times(a, b))
            result = products
    if op in ("neg", "div"):
        return [c if c == ZERO else -c if op == "neg" else c / args[1] for c in result]
    return result
