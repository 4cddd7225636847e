"""Witnesses as SymPy values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy

from stabproof.checking.witnesses import Value, arguments_and_body
from stabproof.provers.symbolic import to_sympy


class Values(dict[str, Any]):
    """Values by name. A SymPy symbol finds the value of its name, and a `MatrixSymbol` gets it as a matrix."""

    def __missing__(self, key: Any) -> Any:
        if isinstance(key, sympy.MatrixSymbol):  # without the zeros that pad it
            rows, columns = (int(size.subs({x: self[x] for x in size.free_symbols})) for size in key.shape)
            value = self[key.name]
            whole = sympy.Matrix(value if isinstance(value, list) else [value])
            return sympy.ImmutableMatrix((whole.T if key.rows == 1 else whole)[:rows, :columns])
        if isinstance(key, sympy.Symbol):
            return self[key.name]
        raise KeyError(key)


def values_of(named: Mapping[str, Value]) -> Values:
    return Values({name: _value(value) for name, value in named.items()})


def _value(value: Value) -> Any:
    if isinstance(value, list):
        return [_value(part) for part in value]
    arguments, body = arguments_and_body(value)
    expression = to_sympy(body, evaluate=True)
    return sympy.Lambda(tuple(map(to_sympy, arguments)), expression) if arguments else expression
