"""A witness as people write one: a vector as its coordinates, a matrix as its rows, a law as its probabilities."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from stabproof.terms.claims import Witness
from stabproof.terms.printing import to_text
from stabproof.terms.sorts import OMEGA
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term, num
from stabproof.vocabulary.values import Value as Value
from stabproof.vocabulary.values import folded, value_of

Text = str | list["Text"]


def plain(witness: Witness) -> dict[str, Value]:
    """Each variable's value by name. A function on a finite space is the list of its values."""
    values = {variable.data: value_of(value, witness) for variable, value in witness.values.items()}
    outcomes = witness.spaces.get(OMEGA)
    if outcomes and outcomes.weights:
        values.setdefault("Pr", [num(weight) for weight in outcomes.weights])
    return values


def in_notation(witness: Witness, terms: Sequence[Term]) -> dict[str, Value]:
    """The same by a paper's own names, such as `w_{t+1}`."""
    from stabproof.documents.notation import witness_values  # a claim alone needs no reader of papers

    return witness_values(witness, terms)


def printer(as_typed: bool) -> Callable[[Term], str]:
    if not as_typed:
        return to_text
    from stabproof.documents.notation import text

    return text


def written(value: Value, as_typed: bool = False) -> Text:
    """In the syntax of expressions, where a function is a term in its arguments, or in a paper's notation."""
    if isinstance(value, list):
        return [written(part, as_typed) for part in value]
    return printer(as_typed)(value if as_typed else arguments_and_body(value)[1])


def arguments_and_body(function: Term) -> tuple[list[Term], Term]:
    arguments: list[Term] = []
    while function.op == "lam":
        argument, function = opened(function, arguments)
        arguments.append(argument)
    return arguments, folded(function)
