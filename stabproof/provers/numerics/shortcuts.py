"""Quicker ways to the value of a built-in definition than through its meaning."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from stabproof.terms.build import exp, norm, sqrt
from stabproof.terms.tree import Term, make
from stabproof.terms.vocabulary import DIVERGENCES, NORMAL

# By the definition's label. A rule takes the Meter and the values of the arguments.
RULES: dict[str, Callable[..., Any]] = {}


def closed_form(call: Term) -> Term | None:
    """A divergence in closed form, which spares the search a quadrature at every point."""
    if (name := call.data[0].name) not in DIVERGENCES:
        return None
    if any(arg.op != "call" or arg.data[0].label != NORMAL.label for arg in call.args):
        return None
    distance = norm(call.args[0].args[0] - call.args[1].args[0])
    return {
        "KL": distance**2 / 2,
        "TV": make("erf", distance / sqrt(8)),
        "chi2": exp(distance**2) - 1,
        "hellinger2": 2 - 2 * exp(-(distance**2) / 8),
    }.get(name)
