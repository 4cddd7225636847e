"""Quicker ways to the value of a built-in definition than through its meaning."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from flint import arb

from stabproof.provers.numerics.comparing import equality
from stabproof.provers.numerics.meters import Meter
from stabproof.provers.numerics.quadrature import Unknown
from stabproof.terms.build import PI, exp, log, norm, sqrt
from stabproof.terms.sorts import VEC, Sort
from stabproof.terms.tree import Term, make
from stabproof.terms.vocabulary import DIVERGENCES, NORMAL

_FARTHEST = 8  # member of a finite set that is looked for


def _labels(meter: Meter, sort: Sort, *elements: Callable[[Any], Any]) -> list[int]:
    """For each element at each outcome, the place of the first of these values that is the same."""
    source, target = sort.parts
    values = [element(outcome) for element in elements for outcome, _ in meter.points(source)]
    return [next(k for k, other in enumerate(values) if equality(value, other, target, meter) > 0) for value in values]


def _independent(meter: Meter, sorts: Sequence[Sort], *elements: Callable[[Any], Any]) -> float:
    masses = [mass for _, mass in meter.points(sorts[0].parts[0])]
    first, second, *rest = (_labels(meter, sort, each) for sort, each in zip(sorts, elements, strict=True))
    given = rest[0] if rest else [0] * len(masses)

    def mass(*wanted: tuple[list[int], int]) -> arb:
        return sum((p for k, p in enumerate(masses) if all(each[k] == label for each, label in wanted)), arb(0))

    for a, b, c in product(set(first), set(second), set(given)):
        x, y, z = (first, a), (second, b), (given, c)
        if mass(x, y, z) * mass(z) != mass(x, z) * mass(y, z):
            return -1.0
    return 1.0


def _same_law(meter: Meter, sorts: Sequence[Sort], *elements: Callable[[Any], Any]) -> float:
    masses = [mass for _, mass in meter.points(sorts[0].parts[0])]
    pairs = list(zip(_labels(meter, sorts[0], *elements), [*masses, *(-mass for mass in masses)], strict=True))
    return -1.0 if any(sum(mass for own, mass in pairs if own == label) != 0 for label, _ in pairs) else 1.0


def _entropy(meter: Meter, sorts: Sequence[Sort], element: Callable[[Any], Any]) -> arb:
    pairs = list(zip(_labels(meter, sorts[0], element), meter.points(sorts[0].parts[0]), strict=True))
    masses = (sum((mass for own, (_, mass) in pairs if own == label), arb(0)) for label in dict(pairs))
    return -sum((mass * mass.log() for mass in masses), arb(0))


def _radius(meter: Meter, sorts: Sequence[Sort], members: Callable[[arb], float]) -> arb:
    if members(arb(_FARTHEST + 1)) > 0 or members(arb(-_FARTHEST - 1)) > 0:
        raise Unknown
    return arb(next((k for k in range(_FARTHEST, 0, -1) if members(arb(k)) > 0 or members(arb(-k)) > 0), 0))


# By the name of a word of `vocabulary`, which no user's name can equal.
# A rule takes the Meter, and the sorts and values of the arguments.
RULES: dict[str, Callable[..., Any]] = {
    "independent({}, {})": _independent,
    "independent({}, {} | {})": _independent,
    "same_law({}, {})": _same_law,
    "entropy({})": _entropy,
    "discrete({})": lambda meter, sorts, element: 1.0,
    "radius({})": _radius,
    "finite({})": lambda meter, sorts, members: -1.0 if any(members(arb(k)) > 0 for k in (-1000, 1000)) else 1.0,
}


def _is_on_the_line(law: Term) -> bool:
    return law.op == "call" and law.data[0].name == "Gaussian({}, {})" and law.args[0].sort != VEC


def closed_form(call: Term) -> Term | None:
    """A divergence in closed form, which spares the search a quadrature at every point."""
    name, laws = call.data[0].name, [arg.args for arg in call.args if _is_on_the_line(arg)]
    if name in ("KL", "relative_entropy({}, {})") and len(laws) == 2:
        (mean, variance), (other, spread) = laws
        return (log(spread / variance) + (variance + (mean - other) ** 2) / spread - 1) / 2
    if name == "density_entropy({})" and laws:
        return (log(2 * PI * laws[0][1]) + 1) / 2
    if name not in DIVERGENCES:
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
