"""Every prover, with its rank and its share of the time; and the shares of the stages that decide a claim.

Provers are grouped by subject. A subject's modules are imported when a goal or a fact first holds one of its
operations, which keeps start-up short. To add a prover, add its row here and its name to `methods`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.methods import Method
from stabproof.provers.sealed import CONDITIONING, GRANTED, MEASURABLE, NORMS, SEALED, SETS
from stabproof.provers.steps import is_finite_sum
from stabproof.terms.signature import ELEMENTARY
from stabproof.terms.tree import Term

if TYPE_CHECKING:
    from stabproof.provers.accumulation.values import Value

QUICK, STANDARD, FULL = Effort
SURE = 4  # provers up to this rank are cheaper than a numerical look at the goal


class Shares:
    """The part of a claim's remaining time that each stage of `decide` may take, in their order."""

    CITED = 0.85
    QUICK_PROOF = 0.5
    EARLY_PROOF = 0.15  # for quantified hypotheses, where making up functions costs more than most routine proofs
    QUICK_LOOK = 0.15
    DOUBTING_LOOK = 0.6
    ROUTINE_PROOF = 0.4
    SECOND_LOOK = 0.02
    DENIAL = 0.3
    FULL_PROOF = 0.8
    ONLY_LOOK = 0.5  # the quick look, where no proof is wanted


class Prover(NamedTuple):
    """`attempt` runs for goals of at least this `effort`. Within an effort, provers run in order of `rank`."""

    method: Method
    attempt: Callable[[Term, Context], Theorem | None]
    effort: Effort
    rank: int
    share: float = 0.5  # the part of the remaining time that it may take
    again: bool = False  # for a STANDARD prover: whether to run it once more, with FULL effort for its subgoals
    on: frozenset[str] | None = None  # the operations of which the goal must hold one


def _of(operations: str) -> frozenset[str]:
    return frozenset(operations.split())


def _algebra() -> list[Prover]:
    from stabproof.provers.algebra import (
        arithmetic,
        combination,
        connectives,
        elimination,
        factors,
        fractions,
        functions,
        logarithms,
        powers,
        rewriting,
        roots,
        signs,
    )

    return [
        Prover(Method.COMBINATION, combination.by_combination, QUICK, 2),
        Prover(Method.MEANING, rewriting.by_spelling_out, QUICK, 3, on=SEALED),
        Prover(Method.SIGNS, signs.by_signs, QUICK, 5),
        Prover(Method.DISJUNCT, connectives.by_disjunct, QUICK, 8),
        Prover(Method.LINEAR, arithmetic.linear, QUICK, 10),
        Prover(Method.SIMPLIFICATION, rewriting.by_known_choices, STANDARD, 8, 0.7, on=_of("ite")),
        Prover(Method.POWERS, powers.by_order_of_bases, STANDARD, 15, 0.3, on=_of("pow")),
        Prover(Method.DEFINITIONS, rewriting.by_definitions, STANDARD, 16, 0.9, again=True),
        Prover(Method.POLYNOMIALS, arithmetic.at_once, STANDARD, 17),
        Prover(Method.ALGEBRA, fractions.by_identity, STANDARD, 18),
        Prover(Method.LINEAR, arithmetic.linear, STANDARD, 20),
        Prover(Method.CONTRADICTION, arithmetic.by_contradiction, STANDARD, 21),
        Prover(Method.LOGIC, connectives.by_logic, STANDARD, 22, 0.8, again=True),
        Prover(Method.SIGNS, signs.by_signs, STANDARD, 23),
        Prover(Method.LOGARITHMS, logarithms.by_logarithms, STANDARD, 23),
        Prover(Method.SUBSTITUTION, rewriting.by_substitution, STANDARD, 24, 0.6, again=True),
        Prover(Method.FACTORS, factors.by_factors, STANDARD, 32, 0.4),
        Prover(Method.SIMPLIFICATION, rewriting.by_simplification, STANDARD, 36),
        Prover(Method.SQUARING, factors.by_squares, STANDARD, 38),
        Prover(Method.COMPLETING_SQUARES, elimination.by_completing_squares, STANDARD, 39),
        Prover(Method.COMMON_ROOTS, roots.by_common_roots, STANDARD, 40, again=True),
        Prover(Method.POLYNOMIALS, partial(arithmetic.nonlinear, seconds=0.04), STANDARD, 41),
        Prover(Method.ELIMINATION, elimination.by_elimination, STANDARD, 42),
        Prover(Method.FINITENESS, rewriting.by_finiteness, STANDARD, 43, again=True),
        Prover(Method.MEANING, rewriting.by_meaning, STANDARD, 44, 0.9, again=True),
        Prover(Method.DISJUNCT, connectives.by_disjunct, STANDARD, 44, again=True),
        Prover(Method.EXISTENCE, connectives.by_existence, STANDARD, 45, again=True),
        Prover(Method.CASES, connectives.by_splitting, STANDARD, 46),
        Prover(Method.INTEGERS, arithmetic.with_integers, STANDARD, 47),
        Prover(Method.POLYNOMIALS, partial(arithmetic.nonlinear, seconds=0.25), STANDARD, 48),
        Prover(Method.FUNCTIONS, functions.by_arguments_at_hand, FULL, 53, 0.05),
        Prover(Method.GRAM, arithmetic.by_gram, FULL, 55, 0.2),
        Prover(Method.FACTORS, factors.by_factors, FULL, 73),
        Prover(Method.CASES, connectives.by_splitting, FULL, 74, 0.7),
        Prover(Method.SIMPLIFICATION, rewriting.by_simplification, FULL, 91),
        Prover(Method.SQUARING, factors.by_squares, FULL, 92),
        Prover(Method.ELIMINATION, elimination.by_elimination, FULL, 93),
        Prover(Method.POLYNOMIALS, arithmetic.at_length, FULL, 95, 0.7),
    ]


def _order() -> list[Prover]:
    from stabproof.provers.order import monotone, signs

    return [
        Prover(Method.SIGNS, signs.by_operator, QUICK, 3),
        Prover(Method.DESCENT, monotone.by_descent, STANDARD, 14, 0.4),
        Prover(Method.MONOTONICITY, monotone.by_monotonicity, STANDARD, 33, 0.3),
        Prover(Method.MONOTONICITY, monotone.by_monotonicity, FULL, 72),
    ]


def _lemmas() -> list[Prover]:
    from stabproof.provers.lemmas import unasked

    return [
        Prover(Method.LEMMAS, unasked.by_theorems, STANDARD, 9, 0.4),
        Prover(Method.LEMMAS, unasked.by_named_lemmas, STANDARD, 12, 0.6),
        Prover(Method.LEMMAS, unasked.by_lemmas_on_sums, STANDARD, 13, 0.4, on=_of("log")),
        Prover(Method.LEMMAS, unasked.by_specific_lemmas, STANDARD, 49, 0.8),
        Prover(Method.LEMMAS, unasked.by_any_lemmas, FULL, 56),
    ]


def _numerics() -> list[Prover]:
    from stabproof.provers.numerics.boxes import by_enclosure, by_evaluation

    return [
        Prover(Method.EVALUATION, partial(by_evaluation, bits=256, work=1_000), QUICK, 4),
        Prover(Method.INTERVALS, partial(by_enclosure, work=0), QUICK, 14),
        Prover(Method.PRECISE_EVALUATION, partial(by_evaluation, bits=4096, work=20_000), STANDARD, 22, again=True),
        Prover(Method.BISECTION, partial(by_enclosure, work=2_000), STANDARD, 46, again=True),
        Prover(Method.LONG_EVALUATION, partial(by_evaluation, bits=65536, work=1_000_000), FULL, 72),
        Prover(Method.TAYLOR, partial(by_enclosure, work=400_000), FULL, 75),
    ]


def _squares() -> list[Prover]:
    from stabproof.provers.squares import radicals, search

    return [
        Prover(Method.HOLDER, radicals.by_powers_early, STANDARD, 19, on=_of("sqrt pow abs")),
        Prover(Method.SQUARES, search.by_squares_early, STANDARD, 21),
        Prover(Method.SQUARES, search.by_squares, FULL, 49, 0.6),
        Prover(Method.HOLDER, radicals.by_powers, FULL, 50, 0.7, on=_of("sqrt pow abs")),
    ]


def _calculus() -> list[Prover]:
    from stabproof.provers.calculus import goals

    return [
        Prover(Method.DIFFERENTIATION, goals.by_derivative, STANDARD, 25, 0.9, again=True),
        Prover(Method.LIMITS, goals.by_limit, STANDARD, 25, 0.9, again=True),
        Prover(Method.CALCULUS, goals.by_calculus_early, STANDARD, 34, 0.7),
        Prover(Method.ANGLES, goals.by_angles, FULL, 54, 0.2, on=_of("sin cos tan atan")),
        Prover(Method.CALCULUS, goals.by_calculus, FULL, 55, 0.8),
    ]


def _analysis() -> list[Prover]:
    from stabproof.provers.calculus import goals

    return [
        Prover(Method.DIFFERENTIATION, goals.by_slopes, STANDARD, 9, 0.9, again=True),
        Prover(Method.OPTIMISATION, goals.by_optimum, STANDARD, 9, 0.9, again=True, on=_of("inf sup")),
        Prover(Method.GROWTH, goals.by_constants, STANDARD, 9, 0.9, again=True, on=_of("exists")),
    ]


def _sums() -> list[Prover]:
    from stabproof.provers.accumulation import extended, majorants, pointwise, scaling, values
    from stabproof.provers.accumulation.sums import (
        atoms,
        binomials,
        classical,
        closed,
        comparison,
        factorials,
        induction,
        rewriting,
        termwise,
    )

    sums, series, gamma = _of("sum"), _of("summable sum_ext"), _of("Gamma factorial binomial")
    return [
        Prover(Method.SERIES, extended.by_order, STANDARD, 13, 0.7, again=True, on=_of("sum_ext")),
        Prover(Method.DEFINING, rewriting.by_defining_equations, STANDARD, 14, 0.6, on=sums),
        Prover(Method.TERMWISE, termwise.by_terms_early, STANDARD, 15, 0.8, on=sums),
        Prover(Method.BINOMIALS, binomials.by_known_bounds, STANDARD, 22, again=True, on=_of("binomial")),
        Prover(Method.CLOSED_FORM, values.by_values, STANDARD, 23, 0.8, again=True, on=sums | series),
        Prover(Method.FACTORIALS, factorials.by_recurrence, STANDARD, 23, again=True, on=gamma),
        Prover(Method.CLOSED_FORM, closed.by_inner_values, STANDARD, 24, 0.8, on=sums),
        Prover(Method.INTEGRAL_TEST, comparison.by_integral_early, STANDARD, 24, on=sums),
        Prover(Method.CONVERGENCE, values.by_existence, STANDARD, 27, 0.8, again=True, on=series),
        Prover(Method.SERIES, pointwise.by_points, STANDARD, 28, on=sums),
        Prover(Method.TERMWISE, termwise.by_terms, STANDARD, 29, on=sums),
        Prover(Method.TRIANGLE, classical.by_triangle, STANDARD, 30, again=True, on=sums),
        Prover(Method.LINEAR_SUMS, termwise.by_inner_products, STANDARD, 36, again=True, on=sums),
        Prover(Method.SUM_FACTS, atoms.by_facts, STANDARD, 38),
        Prover(Method.SCALING, scaling.by_scaling, FULL, 16, on=sums),
        Prover(Method.INTEGRAL_TEST, comparison.by_integral, FULL, 50, 0.6, on=sums),
        Prover(Method.MAJORANT, majorants.by_majorant, FULL, 51, on=sums),
        Prover(Method.SERIES, pointwise.by_points, FULL, 52, on=sums),
        Prover(Method.TERMWISE, termwise.by_terms, FULL, 52, on=sums),
        Prover(Method.INDUCTION, induction.by_induction_early, FULL, 53, on=gamma | sums),
        Prover(Method.INDUCTION, induction.by_induction_on_count, FULL, 75, on=gamma | _of("pow apply")),
    ]


def _integrals() -> list[Prover]:
    from stabproof.provers.accumulation import extended, majorants, pointwise, scaling, values

    integrals, improper = _of("integral"), _of("integrable integral_ext")
    return [
        Prover(Method.POINTWISE, extended.by_order, STANDARD, 13, 0.7, again=True, on=_of("integral_ext")),
        Prover(Method.ANTIDERIVATIVE, values.by_values, STANDARD, 17, 0.8, again=True, on=integrals | improper),
        Prover(Method.CONVERGENCE, values.by_existence, STANDARD, 27, 0.8, again=True, on=improper),
        Prover(Method.POINTWISE, pointwise.by_points, STANDARD, 28, again=True, on=integrals),
        Prover(Method.SCALING, scaling.by_scaling, FULL, 16, on=integrals),
        Prover(Method.MAJORANT, majorants.by_majorant, FULL, 51, on=integrals),
    ]


def _measure() -> list[Prover]:
    from stabproof.provers.measure import (
        bounds,
        counting,
        densities,
        divergence_inequalities,
        finiteness,
        normals,
        relations,
        suprema,
        tonelli,
    )

    return [
        Prover(Method.INTEGRAND_SIGN, bounds.by_integrands_of_divergences, QUICK, 3),
        Prover(Method.INTEGRAND_SIGN, finiteness.by_finiteness, QUICK, 4),
        Prover(Method.DENSITY, densities.by_density, QUICK, 12),
        Prover(Method.UNION_BOUND, counting.by_counting, STANDARD, 13, 0.8),
        Prover(Method.GAUSSIANS, normals.by_closed_forms, STANDARD, 13, 0.9),
        Prover(Method.DIVERGENCES, divergence_inequalities.by_stones, STANDARD, 15, 0.9),
        Prover(Method.TONELLI, tonelli.by_tonelli, STANDARD, 15, 0.7),
        Prover(Method.DENSITY, densities.by_density, STANDARD, 16, 0.9, again=True),
        Prover(Method.INTEGRATION, relations.by_integration, STANDARD, 16, 0.8),
        Prover(Method.EXTREMA, suprema.by_extrema, STANDARD, 16, again=True),
        Prover(Method.TONELLI, tonelli.by_swapping, STANDARD, 30, 0.6),
    ]


def _matrices() -> list[Prover]:
    from stabproof.provers.matrices.goals import by_matrices, by_shape
    from stabproof.provers.matrices.moments import by_second_moments
    from stabproof.provers.matrices.positivity import by_positivity
    from stabproof.provers.matrices.tables import by_entries

    return [
        Prover(Method.POSITIVITY, by_positivity, QUICK, 1),
        Prover(Method.MATRICES, by_entries, STANDARD, 10, 0.8),
        Prover(Method.MATRICES, by_second_moments, STANDARD, 10, 0.8, on=_of("integ has_integ")),
        Prover(Method.MATRICES, by_shape, QUICK, 1),
        Prover(Method.MATRICES, by_matrices, STANDARD, 11, 0.9, again=True),
    ]


def _conditioning() -> list[Prover]:
    from stabproof.provers.conditioning import independence, knowledge, relations, sizes

    return [
        Prover(Method.MEASURABILITY, knowledge.by_measurability, QUICK, 1, on=frozenset([MEASURABLE])),
        Prover(Method.MEASURABILITY, knowledge.by_agreement, QUICK, 1),
        Prover(Method.INDEPENDENCE, independence.by_independent_parts, QUICK, 1),
        Prover(Method.INTEGRABILITY, sizes.by_form, STANDARD, 11, 0.95, on=_of("integ has_integ")),
        Prover(Method.MEANS, relations.by_means, STANDARD, 15, 0.8, again=True),
    ]


def _sets() -> list[Prover]:
    from stabproof.provers.sets import coordinates, extrema, ranges

    return [
        Prover(Method.SETS, ranges.by_finite_range, STANDARD, 10, on=SETS),
        Prover(Method.SETS, ranges.by_differing_ranges, STANDARD, 13, 0.8, on=SETS),
        Prover(Method.SETS, ranges.by_common_range, STANDARD, 28, 0.8, again=True, on=SETS),
        Prover(Method.COORDINATES, coordinates.by_coordinates, STANDARD, 15, 0.8, again=True),
        Prover(Method.ATTAINED, extrema.by_attaining, STANDARD, 15, 0.8, again=True),
    ]


def _concentration() -> list[Prover]:
    from stabproof.provers.concentration import moments, tails

    return [
        Prover(Method.MOMENTS, moments.by_moments, STANDARD, 8, 0.8, again=True, on=_of("sum sup")),
        Prover(Method.TAILS, tails.by_tails, STANDARD, 8, 0.9, again=True),
    ]


def _information() -> list[Prover]:
    from stabproof.provers.conditioning.entropies import by_entropies

    return [Prover(Method.ENTROPY, by_entropies, STANDARD, 11, 0.8, on=_INFORMATION)]


_INFORMATION = frozenset(
    ("discrete({})", "entropy({})", "entropy({} | {})", "mutual_information({}, {})", "mutual_information({}, {} | {})")
)
Subject = Callable[[], list[Prover]]
# The operations, and names of definitions, that call for each subject. None stands for any goal.
SUBJECTS: dict[Subject, frozenset[str] | None] = {
    _algebra: None,
    _numerics: None,
    _lemmas: None,
    _order: None,
    _squares: None,
    _calculus: ELEMENTARY | _of("pow binomial polygamma has_derivative limit_left limit_right"),
    _analysis: _of("derivative inf sup exists gradient") | {"grad({}, {})"},
    _sums: _of("sum summable sum_ext factorial binomial pow"),
    _matrices: _of("matmul transpose trace outer identity inverse det eigenvalue matpow")
    | {
        "psd({})",
        "pd({}, {})",
        "{} <= {}",
        "shape({}, {}, {})",
        "length({}, {})",
        "operator_norm({})",
        "frobenius_norm({})",
        "weighted_norm({}, {})",
    },
    _integrals: _of("integral integrable integral_ext"),
    _measure: _of("integ has_integ sup inf distribution KL TV chi2 hellinger2 triangular Pr"),
    _concentration: _of("Pr integ Var({})"),
    _conditioning: CONDITIONING | {"conditional", GRANTED},
    _information: _INFORMATION,
    _sets: SETS | NORMS | _of("basis sup inf"),
}
COMMON = _of("pow sqrt abs")  # most goals hold these, so they call for a subject only once cheaper methods have failed


def find_value(term: Term, context: Context) -> Value | None:
    if term.op == "integral":
        from stabproof.provers.accumulation.integrals.exact import integral_value

        return integral_value(term, context)
    from stabproof.provers.accumulation.sums import closed, series

    return (closed.finite_value if is_finite_sum(term) else series.series_value)(term, context)


def find_existence(term: Term, context: Context) -> Theorem | None:
    from stabproof.provers.accumulation import convergence

    return convergence.find_existence(term, context)
