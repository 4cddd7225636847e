"""Where an author's term has a value, and what an author's formula says once that is counted in."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from stabproof.terms.build import (
    DIM,
    FALSE,
    MINUS_OO,
    ONE,
    OO,
    TRUE,
    ZERO,
    absolute,
    all_of,
    any_of,
    eq,
    exists,
    finite,
    forall,
    implies,
    is_integer,
    ite,
    negation,
    rational,
    real,
)
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.sorts import BOOL, EXT, INT, REAL
from stabproof.terms.substitution import at_call, fresh, opened
from stabproof.terms.tree import Definition, Operand, Term, as_term, lam, make


def define(name: str, parameters: Sequence[Term], body: Term, domain: Term | None = None) -> Definition:
    """A definition. A property is true only where its body is defined; any other call is defined where its body is."""
    if body.sort == BOOL:
        return Definition(name, tuple(parameters), body, holds(body), TRUE)
    return Definition(name, tuple(parameters), body, body, defined(body) if domain is None else domain)


def holds(formula: Term) -> Term:
    """The formula, with each relation in it also saying that its sides have values."""
    if formula.op == "and":
        return all_of(*map(holds, formula.args))
    if formula.op in ("or", "implies"):
        return make(formula.op, *map(holds, formula.args))
    if formula.op in ("forall", "exists"):
        variable, body = opened(formula.args[0])
        return make(formula.op, lam(variable, holds(body)))
    return all_of(defined(formula), formula)


@lru_cache(maxsize=20_000)
def defined(term: Term) -> Term:
    """The exact condition for every subterm to have a value. Connectives and `ite` are lazy, from the left."""
    op, args = term.op, term.args
    if op == "lam":
        variable, body = opened(term)
        return _everywhere(variable, TRUE, defined(body))
    if op in ("and", "or", "implies"):
        result = defined(args[-1])
        for arg in reversed(args[:-1]):
            result = all_of(defined(arg), implies(negation(arg) if op == "or" else arg, result))
        return result
    if op == "ite":
        return all_of(
            defined(args[0]), implies(args[0], defined(args[1])), implies(negation(args[0]), defined(args[2]))
        )
    if op == "provided":
        return all_of(defined(args[0]), holds(args[1]))
    if op in ("sum", "prod", "sum_ext", "summable", "integral", "integral_ext", "integrable"):
        return all_of(defined(args[1]), defined(args[2]), _over_range(term))
    if op in ("sup", "inf"):
        variable, body = opened(args[0], args)
        return all_of(defined(args[1]), _everywhere(variable, args[1](variable), defined(body)))
    if op in ("has_derivative", "limit_left", "limit_right"):
        return all_of(defined(args[1]), defined(args[2]), _near(op, args[0], args[1]))
    if op == "derivative":
        return all_of(defined(args[1]), _near("has_derivative", *args), make("has_derivative", *args, term))
    if op == "spectral":
        (x, body), i = opened(args[0]), fresh("i", INT, args)
        at_each = lam(x, defined(body))(make("eigenvalue", args[1], i, args[2]))
        return all_of(
            defined(make("eigenvalue", args[1], 1, args[2])), _everywhere(i, _in_order(1, i, args[2]), at_each)
        )
    if op == "call" and term.data[0].lazy:
        return defined(at_call(term, term.data[0].body))
    return all_of(*map(defined, args), _at_infinity(term), _domain(term))


def _domain(term: Term) -> Term:
    """The condition that the top operation puts on finite arguments."""
    first, last = (term.args[0], term.args[-1]) if term.args else (ZERO, ZERO)
    match term.op:
        case "div":
            return _nonzero(last)
        case "log":
            return _compare("lt", 0, first)
        case "sqrt":
            return _compare("le", 0, first)
        case "pow":
            whole = _whole(last)
            if whole == TRUE:
                return any_of(_compare("le", 0, last), _nonzero(first))
            nonnegative = all_of(_compare("le", 0, first), _compare("le", 0, last))
            if _compare("le", 0, last) == TRUE and whole == FALSE:
                return nonnegative
            return any_of(_compare("lt", 0, first), nonnegative, all_of(whole, _nonzero(first)))
        case "tan":
            return _nonzero(make("cos", first))
        case "atanh":
            return all_of(_compare("lt", -1, first), _compare("lt", first, 1))
        case "Gamma":
            return any_of(_compare("lt", 0, first), negation(_whole(first)))
        case "polygamma":
            return all_of(_compare("le", 0, first), _compare("lt", 0, last))
        case "factorial" | "binomial":
            return all_of(_whole(first), _whole(last), _compare("le", 0, first))
        case "basis":
            return all_of(_compare("le", 1, first), TRUE if rational(first) == 1 else first <= DIM)
        case "identity" | "det":
            return _in_order(0, last, DIM)
        case "inverse":
            return all_of(_in_order(0, last, DIM), _nonzero(make("det", first, last)))
        case "eigenvalue":
            return all_of(_in_order(1, term.args[1], last, DIM), eq(make("transpose", first), first))
        case "matpow":
            return _compare("le", 0, last)
        case "conditional":
            x, value = opened(first)
            return make("integ", lam(x, absolute(value))) < OO
        case "integ":
            return make("has_integ", first)
        case "call":
            return at_call(term, term.data[0].domain)
    return TRUE


def _at_infinity(term: Term) -> Term:
    """The condition that the top operation puts on infinite arguments."""
    args = term.args
    wide = [arg for arg in args if arg.sort == EXT]
    if not wide:
        return TRUE
    if term.op == "add" and len(wide) > 8:  # the same as below, without listing each pair
        return negation(all_of(*(any_of(*(eq(arg, end) for arg in wide)) for end in (OO, MINUS_OO))))
    if term.op == "add":
        clashes = (all_of(eq(a, OO), eq(b, MINUS_OO)) for i, a in enumerate(wide) for j, b in enumerate(wide) if i != j)
        return all_of(*map(negation, clashes))
    if term.op == "div":
        return any_of(finite(args[0]), finite(args[1]))
    if term.op == "pow":
        return all_of(finite(args[1]), any_of(finite(args[0]), all_of(eq(args[0], OO), _compare("le", 0, args[1]))))
    if term.op in (ELEMENTARY - {"exp", "log", "sqrt", "abs"}) | {"floor", "ceil", "real"}:
        return finite(args[0])
    return TRUE


def _over_range(term: Term) -> Term:
    function, low, high = term.args
    variable, body = opened(function, term.args)
    limits = TRUE
    if variable.sort == INT:
        inside = all_of(low <= variable, variable <= high)
        limits = all_of(*(any_of(negation(finite(end)), _whole(end)) for end in (low, high)))
    elif term.op == "integral_ext":
        inside, limits = all_of(low < variable, variable < high), _compare("le", low, high)
    else:
        forward = all_of(low < variable, variable < high)
        ordered = low == MINUS_OO or high == OO or _compare("le", low, high) == TRUE
        inside = forward if ordered else any_of(forward, all_of(high < variable, variable < low))
    pointwise = all_of(defined(body), body >= 0 if term.op.endswith("_ext") else TRUE)
    converges = TRUE
    if term.op == "integral" or (term.op == "sum" and EXT in (low.sort, high.sort)):
        converges = make("summable" if term.op == "sum" else "integrable", *term.args)
    return all_of(limits, _everywhere(variable, inside, pointwise), converges)


def _near(op: str, function: Term, centre: Term) -> Term:
    """The function is defined around the centre; for a limit, on that side of it."""
    variable, body = opened(function, [centre])
    radius = fresh("delta", REAL, [function, centre, variable])
    if op == "has_derivative":
        inside = absolute(variable - centre) < radius
    else:
        at, end = (variable, centre) if op == "limit_left" else (-variable, -centre)
        beyond = ite(eq(end, OO), 1 / radius, real(end) - radius) if end.sort == EXT else end - radius
        inside = all_of(beyond < at, at < end)
    nearby = _everywhere(variable, inside, defined(body))
    return TRUE if nearby == TRUE else exists(radius, all_of(radius > 0, nearby))


def _everywhere(variable: Term, inside: Term, condition: Term) -> Term:
    formula = implies(inside, condition)
    return forall(variable, formula) if variable in formula.free else formula


def _compare(op: str, left: Operand, right: Operand) -> Term:
    """A relation, decided at once between numerals, so that `x/2` and `x^2` carry no condition."""
    a, b = rational(as_term(left)), rational(as_term(right))
    if a is None or b is None:
        return make(op, left, right)
    return TRUE if getattr(operator, op)(a, b) else FALSE


def _in_order(*sizes: Operand) -> Term:
    pairs = pairwise(map(as_term, sizes))
    return all_of(*(_compare("le", a, b) for a, b in pairs if a != b and not (b == DIM and a in (ZERO, ONE))))


def _nonzero(term: Term) -> Term:
    return negation(_compare("eq", term, 0))


def _whole(term: Term) -> Term:
    value = rational(term)
    if value is not None:
        return TRUE if value.denominator == 1 else FALSE
    return is_integer(real(term) if term.sort == EXT else term)
