"""Provers for finite sums, series, factorials and binomial coefficients."""

from __future__ import annotations

from stabproof.provers.context import Effort, Prover
from stabproof.provers.lazy import when

QUICK, STANDARD, FULL = Effort
_SUM, _ANY, _GAMMA = {"sum"}, {"sum", "summable", "sum_ext"}, {"Gamma", "factorial", "binomial"}

PROVERS = [
    Prover("sign of a sum", when(_SUM, "accumulation.sums.signs.sign_of_sum"), QUICK, 3),
    Prover("sign of a sum", when({"sum_ext"}, "accumulation.extended.by_sign"), QUICK, 3),
    Prover("signs", when({"binomial"}, "accumulation.sums.binomials.sign_of_binomial"), QUICK, 3),
    Prover("comparison of series", when({"sum_ext"}, "accumulation.extended.by_order"), STANDARD, 13, share=0.7),
    Prover(
        "termwise comparison",
        when(_SUM, "accumulation.sums.termwise.by_terms_early"),
        STANDARD,
        15,
        share=0.8,
        again=False,
    ),
    Prover("closed form", when(_ANY, "accumulation.values.by_values"), STANDARD, 23, share=0.8),
    Prover("closed form", when(_SUM, "accumulation.sums.closed.by_inner_values"), STANDARD, 24, share=0.8, again=False),
    Prover(
        "comparison with an integral",
        when(_SUM, "accumulation.sums.comparison.by_integral_early"),
        STANDARD,
        24,
        again=False,
    ),
    Prover("bounds on binomials", when({"binomial"}, "accumulation.sums.binomials.by_known_bounds"), STANDARD, 22),
    Prover("factorials", when(_GAMMA, "accumulation.sums.factorials.by_recurrence"), STANDARD, 23),
    Prover("linearity of sums", when(_SUM, "accumulation.sums.termwise.by_inner_products"), STANDARD, 36),
    Prover("termwise comparison", when(_SUM, "accumulation.sums.termwise.by_terms"), STANDARD, 29, again=False),
    Prover("triangle inequality for sums", when(_SUM, "accumulation.sums.classical.by_triangle"), STANDARD, 30),
    Prover(
        "facts about sums", when(_SUM, "accumulation.sums.atoms.by_facts", facts_too=True), STANDARD, 38, again=False
    ),
    Prover("convergence", when({"summable", "sum_ext"}, "accumulation.values.by_existence"), STANDARD, 27, share=0.8),
    Prover("comparison of series", when(_SUM, "accumulation.pointwise.by_points"), STANDARD, 28, again=False),
    Prover("comparison with an integral", when(_SUM, "accumulation.sums.comparison.by_integral"), FULL, 50, share=0.6),
    Prover("comparison of series", when(_SUM, "accumulation.pointwise.by_points"), FULL, 52),
    Prover("termwise comparison", when(_SUM, "accumulation.sums.termwise.by_terms"), FULL, 52),
    Prover("scaling", when(_SUM, "accumulation.scaling.by_scaling"), FULL, 16),
    Prover("comparison with a simpler body", when(_SUM, "accumulation.majorants.by_majorant"), FULL, 51),
    Prover("induction", when(_GAMMA | _SUM, "accumulation.sums.induction.by_induction_early"), FULL, 53),
    Prover("induction", when({"pow", "apply", *_GAMMA}, "accumulation.sums.induction.by_induction_on_count"), FULL, 75),
]
