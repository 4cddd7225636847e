"""Provers for integrals over any space: expectations, probabilities and divergences; and for suprema."""

from __future__ import annotations

from stabproof.provers.context import Effort, Prover
from stabproof.provers.measure import pointwise, relations, signs, suprema, tonelli

PROVERS = [
    Prover("sign of the integrand", signs.by_sign_of_integrand, Effort.QUICK, 12),
    Prover(pointwise.ON_INTEGRALS, relations.by_integration, Effort.STANDARD, 30, share=0.8),
    Prover(suprema.NAME, suprema.by_extrema, Effort.STANDARD, 32),
    Prover(tonelli.NAME, tonelli.by_tonelli, Effort.STANDARD, 33, share=0.8),
]
