"""Looking at the parts of a step's terms, those under sums and expectations included."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.theorem import Rejected
from stabproof.terms.build import forall
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Term


class Parts:
    """Every subterm of some terms. A bound variable appears as a free one of its own name."""

    def __init__(self, *terms: Term) -> None:
        self._found: dict[Term, None] = {}
        self._bound: dict[Term, None] = {}
        pending = list(reversed(terms))
        while pending:
            term = pending.pop()
            if term in self._found:
                continue
            self._found[term] = None
            if term.op == "lam":
                variable, body = opened(term)
                self._bound[variable] = None
                pending.append(body)
            else:
                pending += reversed(term.args)

    def __iter__(self) -> Iterator[Term]:
        return iter(self._found)

    def __contains__(self, term: Term) -> bool:
        return term in self._found

    def calls(self) -> Iterator[tuple[Term, list[Term]]]:
        """Each variable that is applied to all its arguments, and those."""
        return (applied(term) for term in self if term.op == "apply" and term.sort.kind != "function")

    def closed(self, formulas: Iterable[Term]) -> Iterator[Term]:
        """Each formula, for all values of the bound variables in it."""
        return (forall([name for name in self._bound if name in formula.free], formula) for formula in formulas)


def applied(term: Term) -> tuple[Term, list[Term]]:
    arguments: list[Term] = []
    while term.op == "apply":
        term, arguments = term.args[0], [term.args[1], *arguments]
    return term, arguments


def name_of(head: Term) -> str:
    return head.data if head.op == "var" else ""


def core_of(formula: Term) -> Term:
    """What a formula says, without its quantifiers and conditions. It may hold their variables loose."""
    while formula.op in ("forall", "lam", "implies"):
        formula = formula.args[-1]
    return formula


@lru_cache(maxsize=10_000)
def normal(term: Term) -> Term:
    try:
        return normal_form(term)
    except Rejected:
        return term
