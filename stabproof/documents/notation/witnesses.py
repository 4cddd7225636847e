"""A witness in its paper's notation: the value of `w_t`, and not a table of w."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stabproof.documents.notation.names import APART
from stabproof.documents.notation.printing import text
from stabproof.documents.notation.reader import head_of
from stabproof.terms.build import DIM
from stabproof.terms.claims import Witness
from stabproof.terms.sorts import OMEGA, VEC
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, lam, num
from stabproof.terms.vocabulary import OUTCOME
from stabproof.vocabulary.values import Value, folded, value_of

_MOST_MEMBERS = 6


def witness_text(witness: Witness, terms: Sequence[Term] = ()) -> dict[str, str]:
    return {name: _written(value, of) for name, (value, of) in _entries(witness, terms).items()}


def witness_values(witness: Witness, terms: Sequence[Term] = ()) -> dict[str, Value]:
    """The values of the variables. A family or a function has those at which `terms` take it, if they take it."""
    return {name: value for name, (value, _) in _entries(witness, terms).items()}


def _entries(witness: Witness, terms: Sequence[Term]) -> dict[str, tuple[Value, Term]]:
    found: dict[str, tuple[Value, Term]] = {}
    parts = list(subterms(*terms))
    for variable in witness.values:
        if variable != OUTCOME and not variable.data.startswith(APART):
            for part in _uses(variable, parts, witness):
                whole = lam(OUTCOME, part) if OUTCOME in part.free else part
                found.setdefault(text(part), (value_of(witness.at(whole), witness), part))
    for part in parts:
        if part == DIM and part.hint:
            found.setdefault(part.hint, (num(witness.dimension), DIM))
    outcomes = witness.spaces.get(OMEGA)
    if outcomes and outcomes.weights:
        found["Pr"] = [num(weight) for weight in outcomes.weights], DIM
    return found


def _uses(variable: Term, parts: Sequence[Term], witness: Witness) -> Iterator[Term]:
    whole = [part for part in parts if part.sort.kind != "function" and head_of(part) == variable]
    whole = [part for part in whole if part.free - {OUTCOME} <= witness.values.keys()]
    is_bound_elsewhere = any(part.op == "lam" and variable in part.free and part.data != OMEGA for part in parts)
    if whole and not (is_bound_elsewhere and variable.sort.kind == "function"):
        yield from whole
        return
    indexed = variable.sort.kind == "function" and variable.sort.parts[0].kind == "integer"
    if not indexed:
        yield variable
        return
    sums = (part for part in parts if part.op in ("sum", "prod") and variable in part.free)
    ends = [folded(witness.at(end)) for part in sums for end in part.args[1:] if end.free <= witness.values.keys()]
    numbers = [int(end.data) for end in ends if end.op == "num"]
    if not numbers or max(numbers) - min(numbers) >= _MOST_MEMBERS:
        yield variable
        return
    yield from (variable(at) for at in range(min(numbers), max(numbers) + 1))
    yield from whole


def _written(value: Value, of: Term) -> str:
    """A vector is in round brackets. The rows of a matrix, and the values at each outcome, are in square ones."""
    if isinstance(value, Term):
        return text(value)
    is_vector = of.sort == VEC and all(isinstance(part, Term) for part in value)
    inside = ", ".join(_written(part, of) for part in value)
    return f"({inside})" if is_vector else f"[{inside}]"
