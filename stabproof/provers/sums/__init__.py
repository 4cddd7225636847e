"""Provers for finite sums, series, factorials and binomial coefficients."""

from __future__ import annotations

from stabproof.provers.context import Effort, Prover
from stabproof.provers.ranged.lazy import when

QUICK, STANDARD, FULL = Effort
_SUM = {"sum"}

PROVERS = [
    Prover("sign of a sum", when(_SUM, "sums.atoms.sign_of_sum"), QUICK, 12),
    Prover("linearity of sums", when(_SUM, "sums.termwise.by_inner_products"), STANDARD, 36),
    Prover("termwise comparison", when(_SUM, "sums.termwise.by_terms"), STANDARD, 29, again=False),
    Prover("triangle inequality for sums", when(_SUM, "sums.classical.by_triangle"), STANDARD, 30),
    Prover("facts about sums", when(_SUM, "sums.atoms.by_facts", facts_too=True), STANDARD, 38, again=False),
    Prover("termwise comparison", when(_SUM, "sums.termwise.by_terms"), FULL, 56),
]
