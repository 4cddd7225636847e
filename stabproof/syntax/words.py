"""The built-in functions of matrices, conditioning, sets, norms, information and calculus, as they are typed.

Any variable or definition of the user's hides one of the same name.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from stabproof.terms import build
from stabproof.terms.build import all_of, any_of, negation
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, REAL, VEC, Sort, function
from stabproof.terms.substitution import fresh, opened
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary import calculus, information, matrices, norms, probability, sets

ANY, SIZE, _SET = Sort("any"), Sort("size"), sets.SET
_SEQUENCE, FAMILY, _FUNCTION = function(INT, REAL), function(INT, ANY), function(VEC, REAL)


class Word(NamedTuple):
    """`takes` lists the sorts of the arguments. A last `SIZE` may be left out, and is then that of the matrix."""

    build: Callable[..., Term]
    takes: tuple[Sort, ...]
    random: bool = False  # whether it averages over the outcomes
    given: bool = False  # whether `| Z` may follow its arguments


def _indexed(word: Callable[..., Term]) -> Callable[..., Term]:
    """A word that takes an index and a body, as one that takes a function."""
    return lambda family, *rest: word(*opened(family, rest), *rest)


def _on_set(word: Callable[..., Term]) -> Callable[..., Term]:
    """A word that takes an index, a condition and bodies, as one that takes functions and then a set."""

    def apply(*functions: Term) -> Term:
        index = opened(functions[-1], functions)[0]
        return word(index, *(each(index) for each in (functions[-1], *functions[:-1])))

    return apply


def _pointwise(join: Callable[[Term, Term], Term]) -> Callable[[Term, Term], Term]:
    def apply(first: Term, second: Term) -> Term:
        member = fresh("k", first.sort.parts[0], [first, second])
        return lam(member, join(first(member), second(member)))

    return apply


def _mean(value: Term, given: Term | None = None) -> Term:
    if given is not None and given.sort == BOOL:
        return probability.on_event(value, given)
    return (probability.probability if value.sort == BOOL else probability.expectation)(value, given)


def _gradient(f: Term, at: Term) -> Term:
    return (calculus.MATRIX_GRADIENT if at.sort == MAT else calculus.GRADIENT)(f, at)


SETS = function(ANY, BOOL)
_DENSITY = function(ANY, REAL)
# A name with several entries has one for each number of arguments.
WORDS: dict[str, list[Word]] = {
    "transpose": [Word(build.transpose, (MAT,))],
    "trace": [Word(build.trace, (MAT,))],
    "outer": [Word(build.outer, (VEC, VEC))],
    "identity": [Word(build.identity, (INT,))],
    "det": [Word(build.det, (MAT, SIZE))],
    "inverse": [Word(build.inverse, (MAT, SIZE))],
    "eigenvalue": [Word(build.eigenvalue, (MAT, INT, SIZE))],
    "lambda_min": [Word(matrices.lambda_min, (MAT, SIZE))],
    "lambda_max": [Word(matrices.lambda_max, (MAT, SIZE))],
    "spectral": [Word(partial(make, "spectral"), (function(REAL, REAL), MAT, SIZE))],
    "matrix_power": [Word(matrices.matrix_power, (MAT, REAL, SIZE))],
    "matpow": [Word(partial(make, "matpow"), (MAT, INT))],
    "symmetrized": [Word(partial(make, "symmetrized"), (MAT,))],
    "symmetric": [Word(matrices.symmetric, (MAT,))],
    "psd": [Word(matrices.psd, (MAT,))],
    "pd": [Word(matrices.pd, (MAT, SIZE))],
    "shape": [Word(matrices.shape, (MAT, INT, INT))],
    "length": [Word(matrices.length, (VEC, INT))],
    "diag": [Word(matrices.diag, (VEC,))],
    "shift": [Word(matrices.SHIFT, (INT,))],
    "vector_of": [Word(matrices.VECTOR_OF, (_SEQUENCE, SIZE))],
    "matrix_of": [Word(matrices.MATRIX_OF, (function(INT, INT, REAL), INT, SIZE))],
    "operator_norm": [Word(matrices.operator_norm, (MAT,))],
    "frobenius_norm": [Word(matrices.frobenius_norm, (MAT,))],
    "nuclear_norm": [Word(matrices.nuclear_norm, (MAT,))],
    "weighted_norm": [Word(matrices.weighted_norm, (VEC, MAT))],
    "norm": [Word(norms.lp_norm, (VEC, EXT))],
    "hadamard": [Word(norms.hadamard, (VEC, VEC))],
    "is_norm": [Word(norms.is_norm, (_FUNCTION,))],
    "dual_norm": [Word(norms.dual_norm, (_FUNCTION, VEC))],
    "is_nearest": [Word(norms.IS_NEAREST, (VEC, function(VEC, BOOL), VEC))],
    "projection": [Word(norms.projection, (function(VEC, BOOL), VEC))],
    "bregman": [Word(norms.bregman, (_FUNCTION, VEC, VEC))],
    "grad": [Word(_gradient, (_DENSITY, ANY))],
    "hessian": [Word(calculus.HESSIAN, (_FUNCTION, VEC))],
    "sign": [Word(sets.sign, (REAL,))],
    "log2": [Word(information.log2, (EXT,))],
    "log10": [Word(lambda x: build.log(x) / build.log(10), (EXT,))],
    "indicator": [Word(sets.indicator, (BOOL,))],
    "finite": [Word(sets.finite_set, (_SET,))],
    "radius": [Word(sets.radius, (_SET,))],
    "card": [Word(_on_set(sets.cardinality), (_SET,))],
    "subset": [Word(sets.subset, (SETS, SETS))],
    "union": [Word(_pointwise(any_of), (SETS, SETS))],
    "intersection": [Word(_pointwise(all_of), (SETS, SETS))],
    "difference": [Word(_pointwise(lambda a, b: all_of(a, negation(b))), (SETS, SETS))],
    "argmax": [Word(sets.ARGMAX, (_SEQUENCE, _SET))],
    "argmin": [Word(sets.ARGMIN, (_SEQUENCE, _SET))],
    "simplex": [Word(_on_set(sets.simplex), (_SEQUENCE, _SET))],
    "E": [Word(_mean, (ANY,), random=True, given=True)],
    "Pr": [Word(_mean, (BOOL,), random=True, given=True)],
    "Var": [Word(probability.variance, (REAL,), random=True, given=True)],
    "Cov": [Word(probability.covariance, (ANY, ANY), random=True)],
    "almost_surely": [Word(probability.almost_surely, (BOOL,), random=True)],
    "measurable": [Word(probability.measurable, (ANY, ANY), random=True)],
    "filtration": [
        Word(lambda family: probability.filtration(probability.family_of(*opened(family))), (FAMILY,), True)
    ],
    "history": [Word(_indexed(probability.history), (FAMILY, INT, INT), random=True)],
    "independent": [
        Word(probability.independent, (ANY, ANY), random=True, given=True),
        Word(_indexed(probability.mutually_independent), (FAMILY, INT, INT), random=True),
    ],
    "same_law": [Word(probability.same_law, (ANY, ANY), random=True)],
    "has_density": [Word(probability.has_density, (ANY, _DENSITY), random=True)],
    "mass": [Word(information.mass, (ANY,), random=True)],
    "discrete": [Word(information.discrete, (ANY,), random=True)],
    "entropy": [Word(information.entropy, (ANY,), random=True, given=True)],
    "mutual_information": [Word(information.mutual_information, (ANY, ANY), random=True, given=True)],
    "density": [Word(information.density, (_DENSITY,))],
    "relative_entropy": [Word(information.relative_entropy, (_DENSITY, _DENSITY))],
    "total_variation": [Word(information.total_variation, (_DENSITY, _DENSITY))],
    "density_entropy": [Word(information.density_entropy, (_DENSITY,))],
    "entropy_over": [Word(information.ENTROPY_OVER, (_SEQUENCE, _SET))],
    "kl_over": [Word(information.KL_OVER, (_SEQUENCE, _SEQUENCE, _SET))],
    "Gaussian": [Word(information.gaussian, (ANY, ANY))],
}
OVER_SETS = {
    "sum": sets.sum_over,
    "prod": sets.product_over,
    "max": sets.max_over,
    "min": sets.min_over,
    "argmax": sets.argmax,
    "argmin": sets.argmin,
}
ORDERS = {
    "big_o": calculus.big_o,
    "big_omega": calculus.big_omega,
    "big_theta": calculus.big_theta,
    "lesssim": calculus.lesssim,
}
NAMES = frozenset((*WORDS, *OVER_SETS, *ORDERS, "derivative"))
