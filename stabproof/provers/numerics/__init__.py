"""Numerical methods: goals that intervals settle, witnesses, the second opinion, repairs and sharp constants."""

from __future__ import annotations

from functools import partial

from stabproof.provers.context import Effort, Prover
from stabproof.provers.numerics.boxes import by_enclosure, by_evaluation

PROVERS = [
    Prover("evaluation", partial(by_evaluation, bits=256, work=1_000), Effort.QUICK, 4),
    Prover("interval bounds", partial(by_enclosure, work=0), Effort.QUICK, 14),
    Prover("precise evaluation", partial(by_evaluation, bits=4096, work=20_000), Effort.STANDARD, 22),
    Prover("interval bisection", partial(by_enclosure, work=2_000), Effort.STANDARD, 46),
    Prover("long evaluation", partial(by_evaluation, bits=65536, work=1_000_000), Effort.FULL, 72),
    Prover("Taylor forms", partial(by_enclosure, work=400_000), Effort.FULL, 75),
]
