"""Provers for logic, arithmetic, roots, powers and vectors."""

from __future__ import annotations

from functools import partial

from stabproof.provers.algebra import (
    arithmetic,
    combination,
    connectives,
    elimination,
    fractions,
    logarithms,
    monotone,
    rewriting,
    roots,
    signs,
)
from stabproof.provers.context import Effort, Prover

QUICK, STANDARD, FULL = Effort

PROVERS = [
    Prover("linear combination", combination.by_combination, QUICK, 2),
    Prover("signs", signs.by_signs, QUICK, 5),
    Prover("one of the cases", connectives.by_disjunct, QUICK, 8),
    Prover("linear arithmetic", arithmetic.linear, QUICK, 10),
    Prover("algebra", fractions.by_identity, STANDARD, 18, again=False),
    Prover("definitions", rewriting.by_definitions, STANDARD, 16, share=0.9),
    Prover("linear arithmetic", arithmetic.linear, STANDARD, 20, again=False),
    Prover("contradiction", arithmetic.by_contradiction, STANDARD, 21, again=False),
    Prover("logic", connectives.by_logic, STANDARD, 22, share=0.8),
    Prover("polynomial arithmetic", arithmetic.at_once, STANDARD, 17, again=False),
    Prover("signs", signs.by_signs, STANDARD, 23, again=False),
    Prover("logarithms", logarithms.by_logarithms, STANDARD, 23, again=False),
    Prover("substitution", rewriting.by_substitution, STANDARD, 24, share=0.6),
    Prover("factors", monotone.by_factors, STANDARD, 32, share=0.4, again=False),
    Prover("monotonicity", monotone.by_monotonicity, STANDARD, 33, share=0.3, again=False),
    Prover("simplification", rewriting.by_simplification, STANDARD, 36, again=False),
    Prover("equal arguments", connectives.by_arguments, STANDARD, 37, share=0.3),
    Prover("squaring", monotone.by_squares, STANDARD, 38, again=False),
    Prover("completing the square", elimination.by_completing_squares, STANDARD, 39, again=False),
    Prover("common roots", roots.by_common_roots, STANDARD, 40),
    Prover("polynomial arithmetic", partial(arithmetic.nonlinear, seconds=0.04), STANDARD, 41, again=False),
    Prover("elimination", elimination.by_elimination, STANDARD, 42, again=False),
    Prover("cases on infinite values", rewriting.by_finiteness, STANDARD, 43),
    Prover("its definition", rewriting.by_meaning, STANDARD, 44, share=0.9),
    Prover("one of the cases", connectives.by_disjunct, STANDARD, 44),
    Prover("existence", connectives.by_existence, STANDARD, 45),
    Prover("cases", connectives.by_splitting, STANDARD, 46, again=False),
    Prover("integer arithmetic", arithmetic.with_integers, STANDARD, 47, again=False),
    Prover("polynomial arithmetic", partial(arithmetic.nonlinear, seconds=0.25), STANDARD, 48, again=False),
    Prover("Gram conditions", arithmetic.by_gram, FULL, 55, share=0.2),
    Prover("monotonicity", monotone.by_monotonicity, FULL, 72),
    Prover("factors", monotone.by_factors, FULL, 73),
    Prover("cases", connectives.by_splitting, FULL, 74, share=0.7),
    Prover("simplification", rewriting.by_simplification, FULL, 91),
    Prover("squaring", monotone.by_squares, FULL, 92),
    Prover("elimination", elimination.by_elimination, FULL, 93),
    Prover("polynomial arithmetic", arithmetic.at_length, FULL, 95, share=0.7),
]
