"""Quicker ways to the value of a built-in definition than through its meaning."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from flint import arb

from stabproof.provers.numerics.meters import Meter
from stabproof.provers.numerics.quadrature import Unknown
from stabproof.terms.build import exp, norm, sqrt
from stabproof.terms.tree import Term, make
from stabproof.terms.vocabulary import DIVERGENCES, NORMAL

_FARTHEST = 8  # member of a finite set that is looked for


def _radius(meter: Meter, members: Callable[[arb], float]) -> arb:
    if members(arb(_FARTHEST + 1)) > 0 or members(arb(-_FARTHEST - 1)) > 0:
        raise Unknown
    return arb(next((k for k in range(_FARTHEST, 0, -1) if members(arb(k)) > 0 or members(arb(-k)) > 0), 0))


# By the name of a word of `vocabulary`, which no user's name can equal. A rule takes the Meter and the values of the arguments.
RULES: dict[str, Callable[..., Any]] = {
    "radius({})": _radius,
    "finite({})": lambda _, members: -1.0 if any(members(arb(k)) > 0 for k in (-1000, 1000)) else 1.0,
}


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
