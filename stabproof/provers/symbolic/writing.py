"""Terms as SymPy expressions. What SymPy has no word for becomes an undefined function of the same name."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

import sympy
from sympy.logic.boolalg import BooleanFunction

from stabproof.terms.build import rational
from stabproof.terms.sorts import BOOL, is_number
from stabproof.terms.substitution import at_call, opened
from stabproof.terms.tree import Term

FUNCTIONS: dict[str, Any] = {
    **{
        name: getattr(sympy, name)
        for name in "exp log sin cos tan atan sinh cosh tanh atanh erf erfc factorial binomial floor polygamma".split()
    },
    "abs": sympy.Abs,
    "Gamma": sympy.gamma,
    "ceil": sympy.ceiling,
    "min": sympy.Min,
    "max": sympy.Max,
    "add": sympy.Add,
    "mul": sympy.Mul,
    "pow": sympy.Pow,
    "le": sympy.LessThan,
    "lt": sympy.StrictLessThan,
    "eq": sympy.Equality,
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "implies": sympy.Implies,
}
CONSTANTS: dict[str, Any] = {"pi": sympy.pi, "e": sympy.E, "oo": sympy.oo, "true": sympy.true, "false": sympy.false}
_RANGED = {"sum": sympy.Sum, "sum_ext": sympy.Sum, "integral": sympy.Integral, "integral_ext": sympy.Integral}
_RANGED["prod"] = sympy.Product
_REVERSED = {"le": sympy.GreaterThan, "lt": sympy.StrictGreaterThan}
_LARGEST_EVALUATED = 1000


def to_sympy(term: Term, *, evaluate: bool = False, symbols: Mapping[Term, Any] | None = None) -> Any:
    """The term as it stands or, with `evaluate`, after SymPy's automatic rewriting.

    A variable becomes a plain `Symbol` of its name, and a definition over numbers is unfolded.
    `symbols` gives other expressions for any subterms.
    """
    done: dict[Term, Any] = dict(symbols or {})

    def visit(part: Term) -> Any:
        if part not in done:
            done[part] = convert(part)
        return done[part]

    def convert(part: Term) -> Any:
        op, args = part.op, part.args
        if op in ("num", "point"):
            return sympy.Rational(part.data.numerator, part.data.denominator)
        if op == "var":
            return sympy.Symbol(part.data)
        if op in CONSTANTS:
            return CONSTANTS[op]
        if op in ("provided", "real"):
            return visit(args[0])
        if op == "lam":
            variable, body = opened(part, [term, *done])
            return sympy.Lambda(visit(variable), visit(body))
        if op in _RANGED:
            variable, body = opened(args[0], args)
            return _RANGED[op](visit(body), (visit(variable), visit(args[1]), visit(args[2])))
        if op == "call" and is_number(part.sort) and all(is_number(arg.sort) for arg in args):
            return visit(at_call(part, part.data[0].body))
        if op == "apply":
            head, arguments = part, []
            while head.op == "apply":
                head, argument = head.args
                arguments.append(argument)
            if head.op == "var":
                return _opaque(head.data, part.sort == BOOL)(*map(visit, reversed(arguments)))
        return _operation(part, [visit(arg) for arg in args], evaluate and not _explosive(part))

    return visit(term)


def _operation(term: Term, args: list[Any], evaluate: bool) -> Any:
    op = term.op
    if op == "neg":
        return -args[0] if args[0].is_Atom else sympy.Mul(-1, args[0], evaluate=evaluate)
    if op == "div":
        if args[0].is_Integer and args[1].is_Integer and args[1] != 0:
            return args[0] / args[1]
        inverse = sympy.Pow(args[1], -1, evaluate=evaluate)
        return inverse if args[0] == 1 else sympy.Mul(args[0], inverse, evaluate=evaluate)
    if op == "sqrt":
        return sympy.Pow(args[0], sympy.S.Half, evaluate=evaluate)
    if op == "ite" and term.sort != BOOL:
        return sympy.Piecewise((args[1], args[0]), (args[2], True), evaluate=evaluate)
    if op == "eq" and term.args[0].sort == BOOL:
        return sympy.Equivalent(*args, evaluate=False)
    if op == "not" and isinstance(args[0], sympy.Equality):
        return sympy.Unequality(*args[0].args, evaluate=False)
    if op in _REVERSED and term.hint == ">":
        return _REVERSED[op](args[1], args[0], evaluate=False)
    if op in FUNCTIONS:
        # SymPy would decide a relation in floating point.
        return FUNCTIONS[op](*args, evaluate=evaluate and term.sort != BOOL)
    name = term.data[0].name if term.op == "call" else op
    return _opaque(name, term.sort == BOOL)(*args) if args else sympy.Symbol(name)


@cache
def _opaque(name: str, is_formula: bool) -> Any:
    return type(name, (BooleanFunction,), {}) if is_formula else sympy.Function(name)


def _explosive(term: Term) -> bool:
    """Whether SymPy might try to write out a number such as 9^9^9."""
    if term.op not in ("pow", "factorial", "Gamma", "binomial"):
        return False
    size = term.args[-1]
    if size.free or (term.op == "pow" and rational(term) is not None):
        return False
    value = rational(size)
    return value is None or abs(value) > _LARGEST_EVALUATED
