"""The ranges of the bounded functions, for the polynomial solver."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from stabproof.kernel.signs import sign
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.tactics import instance, parts_of
from stabproof.terms.build import all_of, exp
from stabproof.terms.sorts import EXT
from stabproof.terms.tree import Term

_BOUNDED = frozenset(("sin", "cos", "tanh", "erf", "erfc", "atan"))


def ranges(terms: Iterable[Term]) -> Iterator[Theorem]:
    for term in terms:
        if term.op in _BOUNDED and term.free and term.args[0].sort != EXT:
            yield from _range(term)


@lru_cache(maxsize=1_000)
def _range(term: Term) -> list[Theorem]:
    x = term.args[0]
    if term.op == "atan":
        return [*parts_of(instance("special.atan", x=x))[:2], instance("numbers.pi")]
    if term.op in ("erf", "erfc"):
        return [instance("special.erf_range", x=x), *[instance("special.erfc", x=x)] * (term.op == "erfc")]
    if term.op == "tanh":
        known = instance("special.tanh", x=x), sign(exp(x) > 0), sign(exp(-x) > 0)
        return [smt(all_of(term > -1, term < 1), "real", 60_000, *known)]
    return [smt(all_of(term >= -1, term <= 1), "real", 60_000, instance("special.pythagoras", x=x))]
