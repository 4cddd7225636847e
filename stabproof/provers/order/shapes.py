"""Laws of order for one operation. Each is proved for variables, which may be infinite, and then put to use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from stabproof.kernel.logic import instantiate
from stabproof.kernel.signs import sign
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.steps import generalized
from stabproof.provers.tactics import applied
from stabproof.terms.build import ZERO, all_of, rational
from stabproof.terms.sorts import EXT, INT, REAL
from stabproof.terms.substitution import replace
from stabproof.terms.tree import Term, make, var

_MILLISECONDS = 5_000  # for problems that take z3 a few


def by_shape(goal: Term, premises: Sequence[Theorem], parts: Iterable[Term], mode: str = "linear") -> Theorem:
    """The goal from the premises, by arithmetic that takes each of these parts for a variable."""
    opaque = dict.fromkeys(part for part in parts if rational(part) is None)
    names = {part: var(f"#{number}", REAL if part.sort == INT else part.sort) for number, part in enumerate(opaque)}
    general = replace(make("implies", all_of(*(premise.conclusion for premise in premises)), goal), names)
    return applied(instantiate(_law(general, tuple(names.values()), mode), *names), *premises)


def from_parts(term: Term, signs: Sequence[Theorem]) -> Theorem:
    """0 <= term, from the same for its arguments."""
    return (
        by_shape(ZERO <= term, signs, term.args, "real")
        if EXT in (each.sort for each in term.args)
        else sign(ZERO <= term, *signs)
    )


@lru_cache(maxsize=2_000)
def _law(formula: Term, names: tuple[Term, ...], mode: str) -> Theorem:
    return generalized(smt(formula, mode, _MILLISECONDS), *names)
