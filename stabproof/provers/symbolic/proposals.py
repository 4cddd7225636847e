"""Antiderivatives and antidifferences that SymPy proposes, within a budget. The caller checks them."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any

import sympy

from stabproof.errors import InputError
from stabproof.provers.context import Context
from stabproof.provers.symbolic.reading import from_sympy
from stabproof.provers.symbolic.writing import to_sympy
from stabproof.terms.build import log
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.substitution import replace, subterms
from stabproof.terms.tree import Term

_MOST_SECONDS = 1.0


class _Stopped(BaseException):
    """Not an `Exception`, which SymPy would catch in places."""


def integrated(body: Term, x: Term, context: Context) -> Term | None:
    def integrate(expression: Any, symbol: Any) -> Any:
        if expression.is_rational_function(symbol):
            return sympy.integrate(sympy.apart(expression, symbol), symbol)
        from sympy.integrals.manualintegrate import manualintegrate

        return manualintegrate(expression, symbol)

    found = _proposed(integrate, body, x, context)
    if found is None:
        return None
    # SymPy's logarithm is complex, so it does not mind a negative argument.
    turned = {
        part: log(-part.args[0]) for part in subterms(found) if part.op == "log" and context.quick(part.args[0] < 0)
    }
    return replace(found, turned)


def antidifference(body: Term, k: Term, context: Context) -> Term | None:
    """F with F(k + 1) - F(k) equal to the body, by Gosper's algorithm."""

    def gosper(expression: Any, symbol: Any) -> Any:
        from sympy.concrete.gosper import gosper_term

        ratio = gosper_term(sympy.factor(expression), symbol)
        return None if ratio is None else sympy.factor(ratio * expression)

    return _proposed(gosper, body, k, context)


def _proposed(method: Callable[[Any, Any], Any], body: Term, variable: Term, context: Context) -> Term | None:
    parts = [part for part in subterms(body) if part.op in ("var", "apply", "call", "inner", "norm")]
    symbols = {
        part: sympy.Symbol(f"s{number}", real=True, positive=True if context.quick(part > 0) else None)
        for number, part in enumerate(parts)
        if part.sort in (INT, REAL) and (part == variable or variable not in part.free)
    }
    result = budgeted(lambda: method(to_sympy(body, evaluate=True, symbols=symbols), symbols[variable]), context)
    if result is None:
        return None
    generic = result.replace(lambda part: isinstance(part, sympy.Piecewise), lambda part: part.args[0][0])
    try:
        return from_sympy(generic, {symbol: part for part, symbol in symbols.items()})
    except InputError:
        return None


def budgeted(compute: Callable[[], Any], context: Context) -> Any:
    """What SymPy computes, or None if it gives up or takes too long."""
    deadline, calls = time.process_time() + min(_MOST_SECONDS, context.remaining / 2), [0]

    def watch(*_: Any) -> None:
        calls[0] += 1
        if calls[0] % 1024 == 0 and time.process_time() > deadline:
            raise _Stopped

    # SymPy has no time limit of its own, and a signal would reach only the main thread.
    previous = sys.gettrace()
    sys.settrace(watch)
    try:
        return compute()
    except (_Stopped, NotImplementedError, ValueError, TypeError, sympy.BasePolynomialError):
        return None
    finally:
        sys.settrace(previous)
