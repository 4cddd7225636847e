"""A question in which the claim or some hypotheses are SymPy objects. A symbol is the variable of the same name."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from stabproof.errors import InputError, Place
from stabproof.provers.symbolic import assumptions_of, from_sympy
from stabproof.syntax.claims import Setting, parse_given
from stabproof.terms.build import conjuncts, eq, floor, ne
from stabproof.terms.sorts import BOOL, Sort
from stabproof.terms.tree import Term

# To drop one of these would widen the claim, and a witness might then not be one.
_INEXPRESSIBLE = ("prime", "composite", "irrational", "transcendental", "imaginary", "infinite")


def read_mixed(
    formula: Any, given: list[Any], place: Place, sort: Sort | None
) -> tuple[Setting, Term, dict[Term, Any]]:
    # What SymPy found true from the symbols' assumptions adds nothing to those.
    given = [each for each in given if each is not sympy.true]
    objects = [_checked(each) for each in (formula, *given) if not isinstance(each, str)]
    symbols = _symbols(objects)
    setting = parse_given(
        [each for each in given if isinstance(each, str)],
        about=[formula] if isinstance(formula, str) else [],
        variables=map(from_sympy, symbols),
    )
    known = {symbol: _variable(symbol, setting) for symbol in symbols}
    named: dict[Any, Term] = {**setting.scope.variables, **known}
    stated = [from_sympy(each, named) for each in given if not isinstance(each, str)]
    if any(hypothesis.sort != BOOL for hypothesis in stated):
        raise InputError("a hypothesis is a relation, such as `x > 0`")
    implied = [*assumptions_of(*objects, variables=named), *(f for s, x in known.items() for f in _integrality(s, x))]
    hypotheses = (*implied, *setting.hypotheses, *(part for each in stated for part in conjuncts(each)))
    term = setting.term(formula, place, sort) if isinstance(formula, str) else from_sympy(formula, named)
    return replace(setting, hypotheses=hypotheses), term, {variable: symbol for symbol, variable in known.items()}


def _checked(formula: Any) -> Any:
    if isinstance(formula, bool) or formula is sympy.true or formula is sympy.false:
        # SymPy can be wrong here, and the relation is lost, so there is nothing left for the kernel to check.
        raise InputError(
            f"this relation was evaluated to {formula} before it could be checked; pass it as a string, "
            "or build it as `Le(left, right, evaluate=False)` (`Eq` for an equation)"
        )
    if not isinstance(formula, sympy.Basic):
        raise InputError(f"expected a string or a SymPy relation, not the {type(formula).__name__} {formula!r}")
    return formula


def _symbols(objects: list[Any]) -> list[Any]:
    found = sorted({s for each in objects for s in each.free_symbols if s.is_Symbol}, key=sympy.default_sort_key)
    found = [symbol for symbol in found if isinstance(symbol, sympy.Symbol)]
    names: set[str] = set()
    for symbol in found:
        if (name := from_sympy(symbol).data) in names:
            raise InputError(f"two different SymPy symbols are called `{name}`; create it once")
        names.add(name)
        strange = [word for word in _INEXPRESSIBLE if getattr(symbol, f"is_{word}")]
        strange += [f"not {word}" for word in ("commutative", "real") if getattr(symbol, f"is_{word}") is False]
        if strange:
            raise InputError(f"`{name}` is {strange[0]}, but a variable here is a real number or an integer")
    return found


def _variable(symbol: Any, setting: Setting) -> Term:
    own = from_sympy(symbol)
    return setting.scope.variables.get(own.data, own)


def _integrality(symbol: Any, x: Term) -> Iterator[Term]:
    if symbol.is_zero:
        yield eq(x, 0)
    elif symbol.is_even or symbol.is_odd:
        yield eq(x - 2 * floor(x / 2), int(bool(symbol.is_odd)))
    elif symbol.is_integer is False:
        yield ne(floor(x), x)
