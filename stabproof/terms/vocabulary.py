"""What the built-in words for distributions and probability mean. A distribution is its density."""

from __future__ import annotations

from stabproof.terms.build import DIM, PI, TRUE, absolute, all_of, eq, exp, forall, integ, ite, log, norm, real, sqrt
from stabproof.terms.definedness import define
from stabproof.terms.sorts import BOOL, OMEGA, REAL, SPACE, VEC, function
from stabproof.terms.tree import lam, var

_x, _P, _Q = var("x", SPACE), var("P", function(SPACE, REAL)), var("Q", function(SPACE, REAL))
_p, _q = _P(_x), _Q(_x)

DISTRIBUTION = define("distribution", [_P], all_of(forall(_x, _p > 0), eq(integ(_x, _p), 1)))
_both = all_of(DISTRIBUTION(_P), DISTRIBUTION(_Q))

# Adding q - p, which integrates to 0, makes the integrand non-negative, so KL always has a value in [0, oo].
KL = define("KL", [_P, _Q], integ(_x, _p * log(_p / _q) - _p + _q), _both)
TV = define("TV", [_P, _Q], real(integ(_x, absolute(_p - _q))) / 2, _both)
CHI2 = define("chi2", [_P, _Q], integ(_x, (_p - _q) ** 2 / _q), _both)
HELLINGER2 = define("hellinger2", [_P, _Q], real(integ(_x, (sqrt(_p) - sqrt(_q)) ** 2)), _both)
TRIANGULAR = define("triangular", [_P, _Q], real(integ(_x, (_p - _q) ** 2 / (_p + _q))), _both)
DIVERGENCES = {definition.name: definition for definition in (KL, TV, CHI2, HELLINGER2, TRIANGULAR)}

_mean, _y = var("mu", VEC), var("x", VEC)
NORMAL = define("Normal", [_mean], lam(_y, exp(-(norm(_y - _mean) ** 2) / 2 - DIM * log(2 * PI) / 2)), TRUE)

# A random symbol is a function of OUTCOME, and E[Y] is `integ(OUTCOME, Y)`.
# A claim about them assumes TOTAL_PROBABILITY.
OUTCOME = var("ω", OMEGA)
TOTAL_PROBABILITY = eq(integ(OUTCOME, 1), 1)
_event = var("A", function(OMEGA, BOOL))
PR = define("Pr", [_event], real(integ(OUTCOME, ite(_event(OUTCOME), 1, 0))), TRUE)
