"""A theorem's derivation as plain JSON data, and its replay.

A certificate is a list of entries, each of which refers to earlier ones by position; the last is its content.
Replay goes through the term constructors and the rules, so damaged data can only fail, or prove something else.
"""

from __future__ import annotations

from fractions import Fraction
from importlib import import_module
from typing import Any

from stabproof.kernel.theorem import RULES, Rejected, Theorem
from stabproof.terms import sorts, tree
from stabproof.terms.sorts import Sort, SortError
from stabproof.terms.tree import Definition, Term

_BASIC = {sort.kind: sort for sort in (sorts.INT, sorts.REAL, sorts.EXT, sorts.BOOL, sorts.VEC, sorts.MAT)}


def _entry(item: Any) -> tuple[list[Any], tuple[Any, ...]]:
    """An item's own data, and the items that it is made of."""
    if isinstance(item, Theorem):
        return ["rule", item.rule], item.inputs
    if isinstance(item, Term):
        if item.op in ("var", "bound", "point"):
            return [item.op, item.data], (item.sort,)
        if item.op == "call":
            return ["call", None], (*item.data, *item.args)
        if item.op in ("num", "lam"):
            return [item.op, item.hint], (item.data, *item.args)
        return [">" if item.hint == ">" and item.op in ("le", "lt") else "op", item.op], item.args
    if isinstance(item, Definition):
        return ["definition", item.name], (item.parameters, item.body, item.meaning, item.domain, int(item.lazy))
    if isinstance(item, Sort):
        return ["sort", item.kind], (item.name, item.parts, item.weights)
    if isinstance(item, Fraction):
        return ["fraction", None], (item.numerator, item.denominator)
    if isinstance(item, int):
        return ["integer", hex(item)], ()
    if isinstance(item, tuple):
        return ["tuple", None], item
    if item is None or isinstance(item, str):
        return ["text", item], ()
    raise Rejected(f"a certificate can't hold a {type(item).__name__}")


def certificate_of(content: Any) -> list[list[Any]]:
    """The certificate of a theorem, or of a tuple of theorems, terms, sorts and plain values."""
    entries: list[list[Any]] = []
    places: dict[Any, int] = {}
    pending: list[Any] = [content]

    def identity(item: Any) -> Any:
        return (item.key, item.hint) if isinstance(item, Term) else (type(item), item)

    while pending:
        item = pending[-1]
        if identity(item) in places:
            pending.pop()
            continue
        head, parts = _entry(item)
        waiting = [part for part in parts if identity(part) not in places]
        if waiting:
            pending += waiting
        else:
            places[identity(item)] = len(entries)
            entries.append([*head, *(places[identity(part)] for part in parts)])
    return entries


def replay(certificate: Any) -> Any:
    """What the certificate holds, with each theorem in it checked again."""
    items: list[Any] = []
    try:
        for kind, data, *places in certificate:
            items.append(_build(kind, data, [items[place] for place in places]))
    except (SortError, TypeError, ValueError, LookupError, AttributeError, ArithmeticError, ImportError) as error:
        raise Rejected(f"the certificate is damaged: {error}") from error
    if not items:
        raise Rejected("the certificate is empty")
    return items[-1]


def _build(kind: str, data: Any, parts: list[Any]) -> Any:
    match kind, parts:
        case "op", _:
            return tree.make(data, *parts)
        case ">", _ if data in ("le", "lt"):  # written from right to left
            return tree.make(data, *parts, hint=">")
        case "rule", _:
            if data not in RULES:
                import_module(f"{__package__}.{data.rpartition('.')[0]}")
            return RULES[data](*parts)
        case "var", [Sort() as sort] if isinstance(data, str):
            return tree.var(data, sort)
        case "bound", [Sort() as sort] if isinstance(data, int):
            return tree.bound(data, sort)
        case "point", [Sort() as sort] if isinstance(data, int):
            return tree.point(sort, data)
        case "num", [Fraction() as value]:
            return tree.num(value)
        case "lam", [Sort() as sort, Term() as body]:
            return tree.abstraction(sort, body, str(data or "x"))
        case "call", [Definition() as definition, tuple() as spaces, *args] if all(
            isinstance(each, Sort) for each in spaces
        ):
            return tree.call(definition, spaces, tuple(args))
        case "definition", [tuple() as parameters, Term() as body, Term() as meaning, Term() as domain, lazy]:
            return Definition(str(data), parameters, body, meaning, domain, bool(lazy))
        case "sort", [str() as name, tuple() as inner, tuple() as weights]:
            return _sort(data, name, inner, weights)
        case "fraction", [int() as top, int() as bottom]:
            return Fraction(top, bottom)
        case "integer", []:
            return int(data, 16)
        case "tuple", _:
            return tuple(parts)
        case "text", [] if data is None or isinstance(data, str):
            return data
    raise Rejected(f"the certificate holds a malformed `{kind}` entry")


def _sort(kind: str, name: str, parts: tuple[Any, ...], weights: tuple[Any, ...]) -> Sort:
    match kind, parts:
        case "function" | "product", (Sort(), Sort()):
            return Sort(kind, parts)
        case "space", ():
            return sorts.space(name)
        case "points", ():
            return sorts.points(weights)
    return _BASIC[kind]
