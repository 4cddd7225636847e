"""What the built-in words for distributions and probability mean. A distribution is its density."""

from __future__ import annotations

from stabproof.terms.build import DIM, PI, TRUE, absolute, all_of, eq, exp, forall, integ, ite, log, norm, real, sqrt
from stabproof.terms.definedness import define
from stabproof.terms.sorts import BOOL, OMEGA, REAL, SPACE, VEC, function, space
from stabproof.terms.tree import Definition, lam, make, var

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

# The evaluator decides these three on a finite space. Each is linear in the indicator of each set that it quantifies.
_S, _T, _U = map(space, "STU")
_X, _X2, _Y, _Z = (var(name, function(OMEGA, sort)) for name, sort in (("X", _S), ("Y", _S), ("Y", _T), ("Z", _U)))
_A, _B = var("A", function(_S, BOOL)), var("B", function(_T, BOOL))
_events = [lam(OUTCOME, each) for each in (all_of(_A(_X(OUTCOME)), _B(_Y(OUTCOME))), _A(_X(OUTCOME)), _B(_Y(OUTCOME)))]
_joint, _first, _second = (make("conditional", lam(OUTCOME, ite(each(OUTCOME), 1, 0)), _Z)(OUTCOME) for each in _events)
_splits = eq(PR(_events[0]), PR(_events[1]) * PR(_events[2]))
_splits_given = forall([_A, _B], eq(integ(OUTCOME, ite(eq(_joint, _first * _second), 0, 1)), 0))
INDEPENDENT = define("independent({}, {})", [_X, _Y], forall([_A, _B], _splits))
INDEPENDENT_GIVEN = Definition("independent({}, {} | {})", (_X, _Y, _Z), _splits_given, _splits_given, TRUE)
SAME_LAW = define("same_law({}, {})", [_X, _X2], forall(_A, eq(PR(_events[1]), PR(lam(OUTCOME, _A(_X2(OUTCOME)))))))
