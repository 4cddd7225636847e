"""A question in which the claim or some hypotheses are SymPy objects. A symbol is the variable of the same name."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from stabproof.errors import InputError, Place
from stabproof.provers.symbolic import assumptions_of, from_sympy
from stabproof.provers.symbolic.matrices import shape_of, sizes_of
from stabproof.syntax.claims import Setting, parse_given
from stabproof.terms.build import conjuncts, eq, floor, forall, ne
from stabproof.terms.sorts import BOOL, Sort
from stabproof.terms.tree import Term

# To drop one of these would widen the claim, and a witness might then not be one.
_INEXPRESSIBLE = ("prime", "composite", "irrational", "transcendental", "imaginary", "infinite")
_SIGNS: dict[str, Callable[[Term], Term]] = {
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "nonnegative": lambda x: x >= 0,
    "nonpositive": lambda x: x <= 0,
    "nonzero": lambda x: ne(x, 0),
}


def read_mixed(
    formula: Any, given: list[Any], place: Place, sort: Sort | None
) -> tuple[Setting, Term, dict[Term, Any]]:
    # What SymPy found true from the symbols' assumptions adds nothing to those.
    given = [each for each in given if each is not sympy.true]
    objects = [_checked(each) for each in (formula, *given) if not isinstance(each, str)]
    arrays = sorted({each for part in objects for each in part.atoms(sympy.MatrixSymbol)}, key=sympy.default_sort_key)
    symbols = _symbols([*objects, *(sympy.Tuple(*each.shape) for each in arrays)])
    if len({each.name for each in (*arrays, *symbols)}) < len(arrays) + len(symbols):
        raise InputError("a SymPy matrix shares its name with another symbol; create each once")
    setting = parse_given(
        [each for each in given if isinstance(each, str)],
        about=[formula] if isinstance(formula, str) else [],
        variables=map(from_sympy, [*symbols, *arrays]),
        shapes={from_sympy(each): sizes_of(each, from_sympy) for each in arrays},
    )
    known = {symbol: _variable(symbol, setting) for symbol in symbols}
    named: dict[Any, Term] = {**setting.scope.variables, **known}
    stated = [from_sympy(each, named) for each in given if not isinstance(each, str)]
    if any(hypothesis.sort != BOOL for hypothesis in stated):
        raise InputError("a hypothesis is a relation, such as `x > 0`")
    implied = [*assumptions_of(*symbols, variables=named), *(f for s, x in known.items() for f in _integrality(s, x))]
    implied += [fact for each in arrays for fact in shape_of(each, from_sympy)]
    implied += _signs_of_functions(objects, named)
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
    labels = {base.label for each in objects for base in each.atoms(sympy.IndexedBase)}
    found = [symbol for symbol in found if isinstance(symbol, sympy.Symbol) and symbol not in labels]
    names: set[str] = set()
    for symbol in found:
        if (name := from_sympy(symbol).data) in names:
            raise InputError(f"two different SymPy symbols are called `{name}`; create it once")
        names.add(name)
        _require_real(symbol, name)
    return found


def _require_real(value: Any, name: str) -> None:
    strange = [word for word in _INEXPRESSIBLE if getattr(value, f"is_{word}")]
    strange += [f"not {word}" for word in ("commutative", "real") if getattr(value, f"is_{word}") is False]
    for word, narrower in (("complex", "real"), ("extended_real", "real"), ("rational", "integer")):
        strange += [word.replace("_", " ")] * bool(
            getattr(value, f"is_{word}") and not getattr(value, f"is_{narrower}")
        )
    if strange:
        raise InputError(f"`{name}` is {strange[0]}, but a variable here is a real number or an integer")


def _signs_of_functions(objects: list[Any], named: dict[Any, Term]) -> Iterator[Term]:
    """What each `Function` or `IndexedBase` was created with, which holds at all arguments."""
    seen: dict[str, Any] = {}
    values = {value for each in objects for value in each.atoms(AppliedUndef, sympy.Indexed)}
    for value in sorted(values, key=sympy.default_sort_key):
        head = value.base if isinstance(value, sympy.Indexed) else value.func
        if head.name in seen:
            if seen[head.name] != head:
                raise InputError(f"two different SymPy functions are called `{head.name}`; create it once")
            continue
        seen[head.name] = head
        _require_real(value, head.name)
        if value.is_integer is not None or value.is_zero:
            raise InputError(f"the values of `{head.name}` are restricted in more than their sign")
        if sign := next((sign for word, sign in _SIGNS.items() if getattr(value, f"is_{word}")), None):
            is_indexed = isinstance(value, sympy.Indexed)
            points = [sympy.Dummy("x", integer=is_indexed or None) for _ in value.args[is_indexed:]]
            anywhere = from_sympy(head[tuple(points)] if is_indexed else head(*points), named)
            yield forall(list(map(from_sympy, points)), sign(anywhere))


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
