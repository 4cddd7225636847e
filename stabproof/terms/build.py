"""Short ways to write terms. Arithmetic, `<=`, `<` and application are Python's operators on `Term`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial

from stabproof.terms.sorts import EXT, INT, REAL, Sort
from stabproof.terms.tree import Definition, Operand, Term, abstraction, as_term, bound_in, lam, make, num, var

TRUE, FALSE, PI, EULER, OO, DIM, ORIGIN = map(make, ("true", "false", "pi", "e", "oo", "dim", "origin"))
ZERO, ONE = num(0), num(1)
MINUS_OO = -OO
IDENTITY, ZERO_MATRIX = make("identity", DIM), make("identity", 0)


def _operation(op: str) -> Callable[..., Term]:
    return partial(make, op)


eq, le, lt, ite, provided, real = map(_operation, ("eq", "le", "lt", "ite", "provided", "real"))
exp, log, sqrt, absolute, minimum, maximum = map(_operation, ("exp", "log", "sqrt", "abs", "min", "max"))
floor, inner, norm, basis = map(_operation, ("floor", "inner", "norm", "basis"))
transpose, trace, outer, identity = map(_operation, ("transpose", "trace", "outer", "identity"))


def det(matrix: Term, size: Operand = DIM) -> Term:
    return make("det", matrix, size)


def inverse(matrix: Term, size: Operand = DIM) -> Term:
    return make("inverse", matrix, size)


def eigenvalue(matrix: Term, number: Operand, size: Operand = DIM) -> Term:
    return make("eigenvalue", matrix, number, size)


def is_call(term: Term, *definitions: Definition) -> bool:
    """A name would not tell: a user's definition may have that of a built-in one."""
    return term.op == "call" and any(term.data[0].label == each.label for each in definitions)


def declare(names: str, sort: Sort = REAL) -> list[Term]:
    """`x, y = declare("x y")`."""
    return [var(name, sort) for name in names.split()]


def total(terms: Iterable[Operand]) -> Term:
    parts = list(terms)
    return make("add", *parts) if len(parts) > 1 else as_term(parts[0]) if parts else ZERO


def product_of(terms: Iterable[Operand]) -> Term:
    parts = list(terms)
    return make("mul", *parts) if len(parts) > 1 else as_term(parts[0]) if parts else ONE


def vector(coordinates: Sequence[Operand]) -> Term:
    return total(as_term(value) * basis(number) for number, value in enumerate(coordinates, 1))


def matrix(rows: Sequence[Sequence[Operand]]) -> Term:
    return total(outer(basis(number), vector(row)) for number, row in enumerate(rows, 1))


def _junction(op: str, unit: Term, absorbing: Term, formulas: Iterable[Term]) -> Term:
    parts = dict.fromkeys(part for formula in formulas for part in (formula.args if formula.op == op else (formula,)))
    parts.pop(unit, None)
    if absorbing in parts:
        return absorbing
    return make(op, *parts) if len(parts) > 1 else next(iter(parts), unit)


def all_of(*formulas: Term) -> Term:
    """A conjunction, flattened, without repeats or constants."""
    return _junction("and", TRUE, FALSE, formulas)


def any_of(*formulas: Term) -> Term:
    """A disjunction, flattened, without repeats or constants."""
    return _junction("or", FALSE, TRUE, formulas)


def negation(formula: Term) -> Term:
    if formula.op == "not":
        return formula.args[0]
    return FALSE if formula == TRUE else TRUE if formula == FALSE else make("not", formula)


def implies(premise: Term, conclusion: Term) -> Term:
    if premise == TRUE or conclusion == TRUE:
        return conclusion
    return make("implies", premise, conclusion)


def ne(left: Operand, right: Operand) -> Term:
    return make("not", eq(left, right))


def conjuncts(formula: Term) -> list[Term]:
    if formula.op == "and":
        return [part for arg in formula.args for part in conjuncts(arg)]
    return [] if formula == TRUE else [formula]


def forall(bound: Term | Sequence[Term], body: Term) -> Term:
    variables = [bound] if isinstance(bound, Term) else bound
    body = bound_in(variables, body)
    for variable in reversed(variables):
        body = make("forall", abstraction(variable.sort, body, variable.data))
    return body


def exists(variable: Term, body: Term) -> Term:
    return make("exists", lam(variable, body))


def integ(variable: Term, body: Operand) -> Term:
    """The integral over the whole of the variable's sort."""
    return make("integ", lam(variable, body))


def ranged(op: str, body: Operand, variable: Term, low: Operand, high: Operand) -> Term:
    """A `sum`, an `integral`, their `_ext` forms, `summable`, `integrable` or `prod`."""
    return make(op, lam(variable, body), low, high)


def finite(term: Term) -> Term:
    if term in (OO, MINUS_OO):
        return FALSE
    return all_of(term > MINUS_OO, term < OO) if term.sort == EXT else TRUE


def is_integer(term: Term) -> Term:
    return TRUE if term.sort == INT else eq(floor(term), term)


def rational(term: Term) -> Fraction | None:
    """The value of arithmetic on numerals, where it is defined, rational and short."""
    if term.op == "num":
        return Fraction(term.data)
    if term.op not in ("add", "mul", "neg", "div", "pow") or term.free:
        return None
    values = []
    for arg in term.args:
        if (value := rational(arg)) is None:
            return None
        values.append(value)
    first, last = values[0], values[-1]
    if term.op == "add":
        return sum(values, Fraction(0))
    if term.op == "mul":
        for value in values[1:]:
            first *= value
        return first
    if term.op == "neg":
        return -first
    if term.op == "div":
        return first / last if last else None
    size = max(first.numerator.bit_length(), first.denominator.bit_length()) * abs(last)
    return first ** int(last) if last.denominator == 1 and (first or last >= 0) and size <= 100_000 else None
