"""Two ways to define a built-in word, beside `terms.definedness.define`."""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.terms.build import TRUE
from stabproof.terms.tree import Definition, Term


def plain(name: str, parameters: Sequence[Term], body: Term, domain: Term = TRUE) -> Definition:
    """A word that means its body as it stands, with no condition but `domain`."""
    return Definition(name, tuple(parameters), body, body, domain)


def lazy(name: str, parameters: Sequence[Term], body: Term) -> Definition:
    """A word that binds a variable: its argument needs a value only where the body uses it."""
    return Definition(name, tuple(parameters), body, body, TRUE, lazy=True)
