"""Looking inside terms, and putting terms into them. Nothing here can capture a variable."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from stabproof.terms.sorts import Sort, SortError, within
from stabproof.terms.tree import Term, transform, var, with_spaces


def subterms(*terms: Term, under_binders: bool = True) -> Iterator[Term]:
    """Each subterm once, parents first and from the left, but for those that use a variable bound above them."""
    seen: set[bytes] = set()
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        if term.key not in seen:
            seen.add(term.key)
            if not term.loose:
                yield term
            if under_binders or term.op != "lam":
                pending += reversed(term.args)


def operations(*terms: Term) -> frozenset[str]:
    """The operations that occur anywhere in the terms, and the names of the definitions that they call."""
    return frozenset[str]().union(*map(_operations, terms))


@lru_cache(maxsize=50_000)
def _operations(term: Term) -> frozenset[str]:
    own = frozenset((term.op, term.data[0].name) if term.op == "call" else (term.op,))
    return own.union(*map(_operations, term.args))


def variables(*terms: Term) -> list[Term]:
    """The free variables, in the order in which they first occur."""
    return [term for term in subterms(*terms) if term.op == "var"]


def fresh(name: str, sort: Sort, avoid: Iterable[Term]) -> Term:
    """A variable whose name is free in none of the terms."""
    taken = {variable.data for term in avoid for variable in term.free}
    while name in taken:
        name += "'"
    return var(name, sort)


def opened(function: Term, avoid: Iterable[Term] = ()) -> tuple[Term, Term]:
    """A fresh variable, and the function's value there."""
    name = function.hint if function.op == "lam" and function.hint else "x"
    variable = fresh(name, function.sort.parts[0], [function, *avoid])
    return variable, function(variable)


def replace(term: Term, changes: Mapping[Term, Term]) -> Term:
    """Replace all occurrences at once, outermost first."""
    if any(old.loose or new.loose for old, new in changes.items()):
        raise SortError("only whole terms can be replaced")
    return transform(term, lambda part, _: changes.get(part))


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Put values for free variables, all at once."""
    for variable, value in values.items():
        if variable.op != "var" or value.loose or not within(value.sort, variable.sort):
            raise SortError(f"`{variable}` must be {variable.sort}, not {value.sort}")
    names = frozenset(values)
    return transform(term, lambda part, _: part if names.isdisjoint(part.free) else values.get(part))


def at_call(call: Term, part: Term) -> Term:
    """A part of a definition (its meaning, body or domain) at the arguments of a call."""
    definition, sorts = call.data
    # Renamed first: two parameters of one name could otherwise meet at one sort.
    names = [var(f"#{number}", parameter.sort) for number, parameter in enumerate(definition.parameters)]
    spaces = dict(zip(definition.spaces, sorts, strict=True))
    renamed = with_spaces(substitute(part, dict(zip(definition.parameters, names, strict=True))), spaces)
    return substitute(renamed, {with_spaces(name, spaces): arg for name, arg in zip(names, call.args, strict=True)})


@lru_cache(maxsize=2_000)
def unfolded(call: Term) -> Term:
    """What a call of a definition equals."""
    return at_call(call, call.data[0].meaning)
