"""SymPy expressions as terms. The result means what the same words mean here: a reversed sum, for one, is 0."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions.matexpr import MatrixElement

from stabproof.errors import InputError
from stabproof.provers.symbolic.writing import CONSTANTS, FUNCTIONS
from stabproof.terms.build import MINUS_OO, ite, ne, product_of, provided, ranged, sqrt
from stabproof.terms.sorts import INT, REAL, SortError, function
from stabproof.terms.substitution import fresh
from stabproof.terms.tree import Term, lam, make, num, var

_OPERATIONS = {head: op for op, head in FUNCTIONS.items()}
_CONSTANTS = {value: make(op) for op, value in CONSTANTS.items()} | {-sympy.oo: MINUS_OO}
_DEEPEST = 100
_MOST_BITS = 33_220  # 10,000 digits


def from_sympy(expression: Any, variables: Mapping[Any, Term] | None = None) -> Term:
    """The expression or relation as a term.

    `variables` gives the terms for symbols and undefined functions, by the symbol or by its name. Any other symbol
    becomes a variable: an integer if SymPy holds it to be one, and otherwise real.
    """
    try:
        return _read(expression, dict(variables or {}), 0)
    except SortError as error:
        raise InputError(f"this SymPy expression is ill formed: {error}") from error


def assumptions_of(*expressions: Any, variables: Mapping[Any, Term] | None = None) -> list[Term]:
    """What the free symbols were created with (`positive=True` and the like), as hypotheses."""
    found = []
    for symbol in sorted(set().union(*(each.free_symbols for each in expressions)), key=sympy.default_sort_key):
        x = from_sympy(symbol, variables)
        signs = {
            "positive": x > 0,
            "negative": x < 0,
            "nonnegative": x >= 0,
            "nonpositive": x <= 0,
            "nonzero": ne(x, 0),
        }
        found += [formula for name, formula in signs.items() if getattr(symbol, f"is_{name}")][:1]
    return found


def _read(node: Any, known: dict[Any, Term], depth: int) -> Term:
    if not isinstance(node, sympy.Basic):
        raise InputError(f"expected a SymPy expression, not the {type(node).__name__} {node!r}")
    if depth > _DEEPEST:
        raise InputError(f"this expression is past the limit on nesting, which is {_DEEPEST}")

    def read(child: Any) -> Term:
        return _read(child, known, depth + 1)

    if node.is_Matrix or isinstance(node, sympy.Trace | sympy.Determinant | sympy.AppliedPredicate | MatrixElement):
        from stabproof.provers.symbolic.matrices import read_matrix, read_of_matrix

        found = read_of_matrix(node, read)
        return read_matrix(node, read) if found is None else found
    if node in _CONSTANTS:
        return _CONSTANTS[node]
    if node.is_Rational or node.is_Float:
        return _numeral(node)
    if node.is_Symbol:
        return known.get(node, known.get(node.name, var(_name(node), INT if node.is_integer else REAL)))
    if isinstance(node, sympy.Sum | sympy.Product | sympy.Integral):
        return _ranged(node, node.limits, known, depth)
    if isinstance(node, sympy.Derivative):
        return reduce(_derivative, (read(x) for x in node.variables), read(node.expr))
    if isinstance(node, sympy.sign):
        from stabproof.vocabulary.sets import sign

        return sign(read(node.args[0]))
    if isinstance(node, sympy.Piecewise):
        *earlier, (last, condition) = node.args
        result = read(last) if condition == sympy.true else provided(read(last), read(condition))
        for value, test in reversed(earlier):
            result = ite(read(test), read(value), result)
        return result
    if node.is_Mul or node.is_Pow:
        above, below = [], []
        for factor in sympy.Mul.make_args(node):
            base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
            if exponent.is_Rational and exponent.is_negative:
                below.append(_power(read(base), num(-Fraction(exponent.p, exponent.q))))
            elif factor.is_Rational and node.is_Mul:
                above += [read(sympy.Integer(factor.p))] if factor.p != 1 else []
                below += [read(sympy.Integer(factor.q))] if factor.q != 1 else []
            else:
                above.append(_power(read(base), read(exponent)) if factor.is_Pow else read(factor))
        negated = len(above) > 1 and above[0] == num(-1)
        top = -product_of(above[1:]) if negated else product_of(above)
        return top / product_of(below) if below else top
    if isinstance(node, sympy.Indexed):
        return _applied(str(node.base.label), [read(index) for index in node.indices], known, True)
    args = [read(arg) for arg in node.args]
    if isinstance(node, sympy.GreaterThan | sympy.StrictGreaterThan):
        return args[0] >= args[1] if isinstance(node, sympy.GreaterThan) else args[0] > args[1]
    if isinstance(node, sympy.Unequality):
        return ne(*args)
    if isinstance(node, sympy.log) and len(args) == 2:
        return make("log", args[0]) / make("log", args[1])
    if isinstance(node, sympy.loggamma):
        return make("log", make("Gamma", *args))
    if isinstance(node, sympy.UnevaluatedExpr):
        return args[0]
    if isinstance(node, AppliedUndef):
        return _applied(node.name, args, known, False)
    if node.func in _OPERATIONS:
        return make(_OPERATIONS[node.func], *args)
    raise InputError(f"SymPy's `{node if node.is_Atom else node.func.__name__}` has no counterpart here")


def _derivative(body: Term, variable: Term) -> Term:
    return make("derivative", lam(variable, body), variable)


def _name(symbol: Any) -> str:
    return f"{symbol.name}_{symbol.dummy_index}" if symbol.is_Dummy else str(symbol.name)


def _numeral(node: Any) -> Term:
    if node.is_Float:
        # Decimals are exact, so `0.1` is read by its digits and not as the nearest binary fraction.
        if node and abs(sympy.log(abs(node))) > 10_000 * sympy.log(10.0):
            raise InputError("this number is past the limit on a numeral, which is 10,000 digits")
        digits = repr(float(node)) if sympy.Float(float(node)) == node else str(node)
        return num(Fraction(digits), digits if node >= 0 else None)
    if max(node.p.bit_length(), node.q.bit_length()) > _MOST_BITS:
        raise InputError("this number is past the limit on a numeral, which is 10,000 digits")
    return num(Fraction(node.p, node.q))


def _power(base: Term, exponent: Term) -> Term:
    return base if exponent == num(1) else sqrt(base) if exponent == num(Fraction(1, 2)) else base**exponent


def _applied(name: str, args: list[Term], known: dict[Any, Term], indexed: bool) -> Term:
    if name in ("norm", "inner") and name not in known:
        return make(name, *args)
    return known.get(name, var(name, function(*[INT if indexed else REAL] * len(args), REAL)))(*args)


def _ranged(node: Any, limits: tuple[Any, ...], known: dict[Any, Term], depth: int) -> Term:
    """SymPy lists the limits of a nested sum or integral from the innermost out."""
    if not limits:
        return _read(node.function, known, depth + 1)
    if len(limits[-1]) != 3:
        raise InputError("an integral needs both of its limits")
    symbol, low, high = limits[-1]
    op, sort = (
        ("integral", REAL)
        if isinstance(node, sympy.Integral)
        else ("sum" if isinstance(node, sympy.Sum) else "prod", INT)
    )
    outer = [_read(other, known, depth) for other in node.free_symbols if other.is_Symbol]
    variable = fresh(symbol.name, sort, [*outer, *known.values()])
    body = _ranged(node, limits[:-1], known | {symbol: variable}, depth + 1)
    return ranged(op, body, variable, _read(low, known, depth + 1), _read(high, known, depth + 1))
