"""Entropy and divergences, in nats: of discrete random elements, of densities with zeros, and of weights on a set."""

from __future__ import annotations

from stabproof.terms.build import (
    DIM,
    OO,
    PI,
    absolute,
    all_of,
    declare,
    det,
    eq,
    exp,
    forall,
    inner,
    integ,
    inverse,
    ite,
    log,
    real,
    sqrt,
)
from stabproof.terms.sorts import INT, MAT, OMEGA, REAL, SPACE, VEC, function, space
from stabproof.terms.tree import Operand, Term, as_term, lam, var
from stabproof.terms.vocabulary import OUTCOME, PR
from stabproof.vocabulary.defining import lazy, plain
from stabproof.vocabulary.matrices import pd
from stabproof.vocabulary.probability import almost_surely, random, together
from stabproof.vocabulary.sets import SET, set_of, sum_over

_X, _Y, _Z = (var(name, function(OMEGA, space(sort))) for name, sort in ("XS", "YT", "ZU"))
_other = var("ω'", OMEGA)
_mass = PR(lam(_other, eq(_X(_other), _X(OUTCOME))))
_surprise = integ(OUTCOME, ite(_mass > 0, -log(_mass), 0))
MASS = plain("mass({})", [_X], lam(OUTCOME, _mass))
DISCRETE = plain("discrete({})", [_X], all_of(almost_surely(_mass > 0), _surprise < OO))
ENTROPY = plain("entropy({})", [_X], real(_surprise), DISCRETE(_X))


def _joint(*symbols: Term) -> Term:
    return ENTROPY(random(together(*(symbol(OUTCOME) for symbol in symbols))))


_two, _three = all_of(DISCRETE(_X), DISCRETE(_Y)), all_of(DISCRETE(_X), DISCRETE(_Y), DISCRETE(_Z))
CONDITIONAL_ENTROPY = plain("entropy({} | {})", [_X, _Y], _joint(_X, _Y) - _joint(_Y), _two)
MUTUAL_INFORMATION = plain("mutual_information({}, {})", [_X, _Y], _joint(_X) + _joint(_Y) - _joint(_X, _Y), _two)
_shared = _joint(_X, _Z) + _joint(_Y, _Z) - _joint(_X, _Y, _Z) - _joint(_Z)
CONDITIONAL_INFORMATION = plain("mutual_information({}, {} | {})", [_X, _Y, _Z], _shared, _three)


def mass(value: Term) -> Term:
    """The probability of the value that it takes, which is random in its turn."""
    return MASS(random(value))(OUTCOME)


def discrete(value: Term) -> Term:
    """It takes countably many values, almost surely, and its entropy is finite."""
    return DISCRETE(random(value))


def entropy(value: Term, given: Term | None = None) -> Term:
    return ENTROPY(random(value)) if given is None else CONDITIONAL_ENTROPY(random(value), random(given))


def mutual_information(first: Term, second: Term, given: Term | None = None) -> Term:
    if given is None:
        return MUTUAL_INFORMATION(random(first), random(second))
    return CONDITIONAL_INFORMATION(random(first), random(second), random(given))


_x, (_P, _Q) = var("x", SPACE), declare("P Q", function(SPACE, REAL))
_p, _q = _P(_x), _Q(_x)
DENSITY = plain("density({})", [_P], all_of(forall(_x, _p >= 0), eq(integ(_x, _p), 1)))
_both = all_of(DENSITY(_P), DENSITY(_Q))
# As in KL, adding q - p makes the integrand non-negative.
_gap = ite(eq(_p, 0), _q, ite(eq(_q, 0), OO, _p * log(_p / _q) - _p + _q))
RELATIVE_ENTROPY = plain("relative_entropy({}, {})", [_P, _Q], integ(_x, _gap), _both)
TOTAL_VARIATION = plain("total_variation({}, {})", [_P, _Q], real(integ(_x, absolute(_p - _q))) / 2, _both)
_spread = ite(eq(_p, 0), 0, -_p * log(_p))
DENSITY_ENTROPY = plain(
    "density_entropy({})", [_P], real(integ(_x, _spread)), all_of(DENSITY(_P), integ(_x, absolute(_spread)) < OO)
)
density, relative_entropy, total_variation, density_entropy = (
    DENSITY,
    RELATIVE_ENTROPY,
    TOTAL_VARIATION,
    DENSITY_ENTROPY,
)

_k, _S, (_f, _g) = var("k", INT), var("S", SET), declare("p q", function(INT, REAL))
ENTROPY_OVER = lazy(
    "entropy_over({}, {})", [_f, _S], -sum_over(_k, _S(_k), ite(eq(_f(_k), 0), 0, _f(_k) * log(_f(_k))))
)
_term = ite(eq(_f(_k), 0), 0, _f(_k) * log(_f(_k) / _g(_k)))
KL_OVER = lazy("kl_over({}, {}, {})", [_f, _g, _S], sum_over(_k, _S(_k), _term))


def entropy_over(index: Term, condition: Term, weight: Term) -> Term:
    """With 0 log 0 = 0."""
    return ENTROPY_OVER(set_of(index, weight), set_of(index, condition))


def kl_over(index: Term, condition: Term, first: Term, second: Term) -> Term:
    """A real number: it has no value where the second weight is 0 and the first is not."""
    return KL_OVER(set_of(index, first), set_of(index, second), set_of(index, condition))


(_mu, _y), _Sigma, (_m, _v, _t) = declare("mu x", VEC), var("Sigma", MAT), declare("mu v x")
_bell = exp(-inner(_y - _mu, inverse(_Sigma) @ (_y - _mu)) / 2 - (DIM * log(2 * PI) + log(det(_Sigma))) / 2)
GAUSSIAN = plain("Gaussian({}, {})", [_mu, _Sigma], lam(_y, _bell), pd(_Sigma))
REAL_GAUSSIAN = plain(
    "Gaussian({}, {})", [_m, _v], lam(_t, exp(-((_t - _m) ** 2) / (2 * _v)) / sqrt(2 * PI * _v)), _v > 0
)


def gaussian(mean: Operand, covariance: Operand) -> Term:
    """A density: on the reals, with this variance, or on the vectors."""
    return (GAUSSIAN if as_term(mean).sort == VEC else REAL_GAUSSIAN)(mean, covariance)


def log2(value: Operand) -> Term:
    return log(value) / log(2)
