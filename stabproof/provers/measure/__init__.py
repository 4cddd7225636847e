"""Provers for integrals over any space: expectations, probabilities and divergences; and for suprema."""

from __future__ import annotations

from stabproof.provers.context import Effort, Prover
from stabproof.provers.measure import (
    counting,
    densities,
    divergence_inequalities,
    integrands,
    normals,
    pointwise,
    relations,
    signs,
    suprema,
    tonelli,
)

QUICK, STANDARD, FULL = Effort

PROVERS = [
    Prover("sign of the integrand", signs.by_sign_of_integrand, QUICK, 4),
    Prover(densities.NAME, densities.by_density, QUICK, 12),
    Prover(densities.NAME, densities.by_density, STANDARD, 16, share=0.9),
    Prover(counting.NAME, counting.by_counting, STANDARD, 13, share=0.8, again=False),
    Prover(normals.NAME, normals.by_closed_forms, STANDARD, 13, share=0.9, again=False),
    Prover(divergence_inequalities.NAME, divergence_inequalities.by_stones, STANDARD, 15, share=0.9, again=False),
    Prover("a common factor", integrands.by_common_factor, STANDARD, 14, share=0.8, again=False),
    Prover(integrands.NAME, integrands.by_integrands, STANDARD, 14, share=0.5, again=False),
    Prover(tonelli.NAME, tonelli.by_tonelli, STANDARD, 15, share=0.7, again=False),
    Prover(pointwise.ON_INTEGRALS, relations.by_integration, STANDARD, 16, share=0.8, again=False),
    Prover(tonelli.NAME, tonelli.by_swapping, STANDARD, 30, share=0.6, again=False),
    Prover(suprema.NAME, suprema.by_extrema, STANDARD, 16),
]
