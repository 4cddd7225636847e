"""Provers for integrals over an interval."""

from __future__ import annotations

from stabproof.provers.context import Effort, Prover
from stabproof.provers.lazy import when

QUICK, STANDARD, FULL = Effort
_ANY = {"integral", "integrable", "integral_ext"}

PROVERS = [
    Prover("sign of an integral", when({"integral_ext"}, "accumulation.extended.by_sign"), QUICK, 3),
    Prover("pointwise comparison", when({"integral_ext"}, "accumulation.extended.by_order"), STANDARD, 13, share=0.7),
    Prover("antiderivative", when(_ANY, "accumulation.values.by_values"), STANDARD, 17, share=0.8),
    Prover(
        "convergence", when({"integrable", "integral_ext"}, "accumulation.values.by_existence"), STANDARD, 27, share=0.8
    ),
    Prover("pointwise comparison", when({"integral"}, "accumulation.pointwise.by_points"), STANDARD, 28),
    Prover("scaling", when({"integral"}, "accumulation.scaling.by_scaling"), FULL, 16),
    Prover("comparison with a simpler body", when({"integral"}, "accumulation.majorants.by_majorant"), FULL, 51),
]
