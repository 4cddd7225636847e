"""Expectations, conditioning and independence.

The functions here take and give ordinary terms, in which `OUTCOME` may be free. What is conditioned on is a random
element of any sort. A σ-algebra is one too: that which is observed. A conditional expectation is fixed only almost
surely, so `closed` reads a formula that holds one in that sense.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce

from stabproof.terms.build import (
    DIM,
    all_of,
    basis,
    declare,
    eq,
    forall,
    implies,
    integ,
    ite,
    outer,
    ranged,
    real,
)
from stabproof.terms.definedness import define
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, OMEGA, REAL, VEC, Sort, function, space
from stabproof.terms.tree import Definition, Operand, Term, as_term, lam, make, var
from stabproof.terms.vocabulary import INDEPENDENT, INDEPENDENT_GIVEN, OUTCOME, PR, SAME_LAW
from stabproof.vocabulary.defining import plain
from stabproof.vocabulary.matrices import coordinate, entry
from stabproof.vocabulary.sets import indicator, set_of

SIGMA = function(OMEGA, space("Information"))
FILTRATION = function(INT, SIGMA)

_S, _T = space("S"), space("T")
_w, _other, (_i, _j, _low, _high) = OUTCOME, var("ω'", OMEGA), declare("i j lo hi", INT)
_A, _Z, _any = var("A", function(OMEGA, BOOL)), var("Z", function(OMEGA, _T)), var("X", function(OMEGA, _S))
_family = var("X", function(INT, OMEGA, _S))


def random(value: Operand) -> Term:
    """The term as a function of the outcome."""
    return set_of(OUTCOME, as_term(value))


def _symbols(sort: Sort) -> list[Term]:
    return declare("X Y", function(OMEGA, sort))


def _by_entries(value: Term, mean: Callable[[Term], Term]) -> Term:
    if value.sort == VEC:
        return ranged("sum", mean(coordinate(value, _i)) * basis(_i), _i, 1, DIM)
    row = ranged("sum", mean(entry(value, _i, _j)) * outer(basis(_i), basis(_j)), _j, 1, DIM)
    return ranged("sum", row, _i, 1, DIM)


def _mean_given(value: Term) -> Term:
    return make("conditional", lam(_w, value), _Z)(_w)


MEANS: dict[Sort, Definition] = {}
CONDITIONAL_MEANS: dict[Sort, Definition] = {}
for _sort in (VEC, MAT):
    _X = _symbols(_sort)[0]
    MEANS[_sort] = define("E[{}]", [_X], _by_entries(_X(_w), lambda value: real(integ(_w, value))))
    CONDITIONAL_MEANS[_sort] = define("E[{} | {}]", [_X, _Z], lam(_w, _by_entries(_X(_w), _mean_given)))


def expectation(value: Operand, given: Term | None = None) -> Term:
    """Of a number, a vector or a matrix. Only the plain expectation of a number may be infinite."""
    value = as_term(value)
    if given is None:
        return MEANS[value.sort](random(value)) if value.sort in MEANS else integ(_w, value)
    if value.sort in MEANS:
        return CONDITIONAL_MEANS[value.sort](random(value), random(given))(_w)
    value = make("real", value, hint="implicit") if value.sort == EXT else value
    return make("conditional", random(value), random(given))(_w)


def _finite_mean(value: Term, given: Term | None = None) -> Term:
    mean = expectation(value, given)
    return real(mean) if mean.sort == EXT else mean


def probability(event: Term, given: Term | None = None) -> Term:
    """`given` is a random element. For an event, see `on_event`."""
    return PR(random(event)) if given is None else expectation(indicator(event), given)


def on_event(value: Operand, event: Term) -> Term:
    """E[X | B], for an event of positive probability."""
    value = as_term(value)
    if value.sort == BOOL:
        return probability(all_of(value, event)) / probability(event)
    return expectation(indicator(event) * value) / probability(event)


def _centred(value: Term, given: Term | None = None) -> Term:
    return value - _finite_mean(value, given)


(_X, _Y), (_U, _V) = _symbols(REAL), _symbols(VEC)
VARIANCE = define("Var({})", [_X], _finite_mean(_centred(_X(_w)) ** 2))
CONDITIONAL_VARIANCE = define("Var({} | {})", [_X, _Z], lam(_w, _mean_given(_centred(_X(_w), _Z(_w)) ** 2)))
COVARIANCE = define("Cov({}, {})", [_X, _Y], _finite_mean(_centred(_X(_w)) * _centred(_Y(_w))))
COVARIANCE_MATRIX = define("Cov({}, {})", [_U, _V], expectation(outer(_centred(_U(_w)), _centred(_V(_w)))))


def variance(value: Term, given: Term | None = None) -> Term:
    return VARIANCE(random(value)) if given is None else CONDITIONAL_VARIANCE(random(value), random(given))(_w)


def covariance(first: Term, second: Term) -> Term:
    return (COVARIANCE_MATRIX if first.sort == VEC else COVARIANCE)(random(first), random(second))


ALMOST_SURELY = plain("almost_surely({})", [_A], eq(integ(_w, ite(_A(_w), 0, 1)), 0))
_determined = forall([_w, _other], implies(eq(_Z(_w), _Z(_other)), eq(_any(_w), _any(_other))))
MEASURABLE = plain("measurable({}, {})", [_any, _Z], _determined)
_growing = forall([_i, _j], implies(_i <= _j, MEASURABLE(_family(_i), _family(_j))))
IS_FILTRATION = plain("filtration({})", [_family], _growing)
# What X(lo), …, X(hi) show together: the set of the outcomes at which they have the same values.
_agree = forall(_i, implies(all_of(_low <= _i, _i <= _high), eq(_family(_i, _w), _family(_i, _other))))
HISTORY = plain("history({}, {}, {})", [_family, _low, _high], lam(_w, lam(_other, _agree)))
_each_new = INDEPENDENT(_family(_j), HISTORY(_family, _low, _j - 1))
_all_new = forall(_j, implies(all_of(_low < _j, _j <= _high), _each_new))
MUTUALLY_INDEPENDENT = plain("independent({}, {}, {})", [_family, _low, _high], _all_new)
_P, _B, _x = var("P", function(_S, REAL)), var("B", function(_S, BOOL)), var("x", _S)
_has_law = forall(_B, eq(PR(lam(_w, _B(_any(_w)))), integ(_x, ite(_B(_x), _P(_x), 0))))
HAS_DENSITY = plain("has_density({}, {})", [_any, _P], _has_law)


def almost_surely(formula: Term) -> Term:
    return ALMOST_SURELY(random(formula))


def measurable(value: Term, given: Term) -> Term:
    """The first is a function of the second. Of two σ-algebras, the first lies in the second."""
    return MEASURABLE(random(value), random(given))


def filtration(family: Term) -> Term:
    return IS_FILTRATION(family)


def together(*values: Term) -> Term:
    return reduce(lambda rest, value: make("pair", value, rest), reversed(values))


def family_of(index: Term, value: Term) -> Term:
    """The random terms, as a function of the index and then of the outcome."""
    family = set_of(index, random(value))
    return family if family.sort.parts[0] == index.sort else lam(index, random(value))


def history(index: Term, value: Term, low: Operand, high: Operand) -> Term:
    return HISTORY(family_of(index, value), low, high)(_w)


def independent(first: Term, second: Term, given: Term | None = None) -> Term:
    if given is None:
        return INDEPENDENT(random(first), random(second))
    return INDEPENDENT_GIVEN(random(first), random(second), random(given))


def mutually_independent(index: Term, value: Term, low: Operand, high: Operand) -> Term:
    return MUTUALLY_INDEPENDENT(family_of(index, value), low, high)


def same_law(first: Term, second: Term) -> Term:
    return SAME_LAW(random(first), random(second))


def has_density(value: Term, density: Term) -> Term:
    return HAS_DENSITY(random(value), density)


@lru_cache(maxsize=5_000)
def is_conditional(term: Term) -> bool:
    """Whether its value at the outcome rests on a version of a conditional expectation."""
    if OUTCOME not in term.free:
        return False
    return _conditions(term) if term.op == "apply" and term.args[1] == OUTCOME else any(map(is_conditional, term.args))


def _conditions(term: Term) -> bool:
    """Whether a conditional expectation occurs in the term, or in a definition that it calls."""
    return term.op == "conditional" or any(
        map(_conditions, (*term.args, *([term.data[0].meaning] if term.op == "call" else ())))
    )


def closed(formula: Term) -> Term:
    """What a formula about random symbols says: at every outcome, or almost surely if it holds a conditional mean."""
    if OUTCOME not in formula.free:
        return formula
    return almost_surely(formula) if is_conditional(formula) else forall(OUTCOME, formula)
