"""Finite models: a value of the right shape for each symbol, so that a formula is tested in microseconds.

`clauses` gives each hypothesis to one variable, which is then computed from it or drawn within it. `worlds` draws
values as they are asked for, `draws` makes those that nothing constrains, and `classes` those of a named class.
A model steers a search or raises a warning. It proves nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from flint import ctx

from stabproof.provers.numerics.balls import TIE, UNDEFINED
from stabproof.provers.numerics.finite.clauses import Plan
from stabproof.provers.numerics.finite.draws import BITS, Regime
from stabproof.provers.numerics.finite.worlds import World
from stabproof.provers.numerics.quadrature import Undefined, Unknown
from stabproof.terms.tree import Term

__all__ = ["BITS", "Plan", "Regime", "World", "probe"]

_REGIMES = (
    Regime(1),
    Regime(2, signed=True),
    Regime(3, dimension=1, edge=2),
    Regime(4, signed=True, spread=2),
    Regime(5, dimension=1, signed=True, level=True),
    Regime(6, spread=3, edge=2, curvature=1),
)
_WORK = 4_000


def probe(hypotheses: Sequence[Term], goal: Term) -> Literal["holds", "fails", "unknown"]:
    """Whether the goal fails in a model of the hypotheses, or holds in all that were found. A few milliseconds."""
    plan, held = Plan(hypotheses, goal), False
    exhausted = 0
    with ctx.workprec(BITS):
        for regime in _REGIMES:
            world = World(plan, regime, _WORK)
            try:
                result = world.value(goal)
                is_exact = not world.meter.estimated
                if not world.is_model():
                    continue
            except (Undefined, Unknown, RecursionError):
                exhausted += world.meter.work < 0
                if exhausted == 2:
                    break
                continue
            if UNDEFINED < result < -TIE and is_exact:
                return "fails"
            held |= result > 0
    return "holds" if held else "unknown"
