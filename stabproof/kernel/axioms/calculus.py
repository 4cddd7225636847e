"""Derivatives and one-sided limits. `derivatives.py` has the rules for sums, products and the elementary functions.

Nothing lies to the right of oo, so every `limit_right` at oo is true, and so is every `limit_left` at -oo.
Each axiom `left_…` has a mirror image `right_…`. In those, b is any point on that side of a, and a premise about all t
between a and b says what holds near a.
"""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms.build import (
    MINUS_OO,
    OO,
    absolute,
    all_of,
    declare,
    eq,
    exists,
    exp,
    forall,
    implies,
    log,
    ne,
    sqrt,
)
from stabproof.terms.sorts import EXT, REAL, function
from stabproof.terms.tree import Operand, Term, lam, make

t, x, y, c, d = declare("t x y c d")
a, b, L, M = declare("a b L M", EXT)
f, g, h, df, dg = declare("f g h df dg", function(REAL, REAL))


def _slope(curve: Term, point: Term, value: Term) -> Term:
    return make("has_derivative", curve, point, value)


def _left(body: Term, point: Operand, value: Operand) -> Term:
    return make("limit_left", lam(t, body), point, value)


def _right(body: Term, point: Operand, value: Operand) -> Term:
    return make("limit_right", lam(t, body), point, value)


def _between(low: Term, high: Term, *formulas: Term) -> Term:
    return forall(t, implies(all_of(low < t, t < high), all_of(*formulas)))


_QUOTIENT = (f(t) - f(x)) / (t - x)


def one_sided(side: str) -> dict[str, Axiom]:
    limit, low, high = (_right, a, b) if side == "right" else (_left, b, a)

    def to(body: Term, value: Operand) -> Term:
        return limit(body, a, value)

    def near(*formulas: Term) -> Term:
        return all_of(low < high, _between(low, high, *formulas))

    slopes = near(_slope(f, t, df(t)), _slope(g, t, dg(t)), ne(dg(t), 0))
    ratio, rule = to(df(t) / dg(t), L), to(f(t) / g(t), L)
    return {
        "continuous": Axiom("A differentiable function is continuous", [_slope(f, x, d)], limit(f(t), x, f(x))),
        "quotient": Axiom("The derivative is a limit of quotients", [_slope(f, x, d)], limit(_QUOTIENT, x, d)),
        "identity": Axiom("The limit of the variable", [], to(t, a)),
        "order": Axiom("An inequality passes to the limit", [near(f(t) <= g(t)), to(f(t), L), to(g(t), M)], L <= M),
        "equal": Axiom("A limit depends only on nearby values", [near(eq(f(t), g(t))), to(g(t), L)], to(f(t), L)),
        "squeeze": Axiom("Squeeze", [near(g(t) <= f(t), f(t) <= h(t)), to(g(t), L), to(h(t), L)], to(f(t), L)),
        "above": Axiom("Above what grows without bound", [near(g(t) <= f(t)), to(g(t), OO)], to(f(t), OO)),
        "negative": Axiom("The limit of a negative", [to(-f(t), OO)], to(f(t), MINUS_OO)),
        "positive": Axiom("The limit of a negative", [to(f(t), MINUS_OO)], to(-f(t), OO)),
        "sum": Axiom("An infinite sum", [to(f(t), OO), to(g(t), M), M > MINUS_OO], to(f(t) + g(t), OO)),
        "product": Axiom("An infinite product", [to(f(t), OO), to(g(t), M), M > 0], to(f(t) * g(t), OO)),
        "pole": Axiom("One over zero", [near(f(t) > 0), to(f(t), 0)], to(1 / f(t), OO)),
        "root": Axiom("The root at zero", [near(f(t) >= 0), to(f(t), 0)], to(sqrt(f(t)), 0)),
        "power": Axiom("A power at zero", [near(f(t) >= 0), to(f(t), 0), to(g(t), c), c > 0], to(f(t) ** g(t), 0)),
        "down_to": Axiom("Composition", [near(f(t) > M), to(f(t), M), _right(g(t), M, L)], to(g(f(t)), L)),
        "up_to": Axiom("Composition", [near(f(t) < M), to(f(t), M), _left(g(t), M, L)], to(g(f(t)), L)),
        "lhopital_zero": Axiom("L'Hôpital's rule for 0/0", [slopes, to(f(t), 0), to(g(t), 0), ratio], rule),
        "lhopital_infinite": Axiom("L'Hôpital's rule at infinity", [slopes, to(absolute(g(t)), OO), ratio], rule),
    }


_ENDS = [a < b, _right(f(t), a, L), _left(f(t), b, M)]

AXIOMS = {
    "derivative": Axiom(
        "The derivative is the limit of quotients", [_left(_QUOTIENT, x, d), _right(_QUOTIENT, x, d)], _slope(f, x, d)
    ),
    "value": Axiom("The value of the derivative", [_slope(f, x, d)], eq(make("derivative", f, x), d)),
    "chain": Axiom("The chain rule", [_slope(g, x, c), _slope(f, g(x), d)], _slope(lam(t, f(g(t))), x, d * c)),
    "mean_value": Axiom(
        "The mean value theorem",
        [x < y, forall(t, implies(all_of(x <= t, t <= y), _slope(f, t, df(t))))],
        exists(c, all_of(x < c, c < y, eq(f(y) - f(x), df(c) * (y - x)))),
    ),
    "increasing": Axiom(
        "A function whose derivative is at least zero does not decrease",
        [*_ENDS, _between(a, b, _slope(f, t, df(t)), df(t) >= 0)],
        L <= M,
    ),
    "strictly_increasing": Axiom(
        "A function with a positive derivative increases",
        [*_ENDS, _between(a, b, _slope(f, t, df(t)), df(t) > 0)],
        L < M,
    ),
    "ends": Axiom(
        "The limits of the elementary functions",
        [],
        all_of(
            _left(1 / t, OO, 0),
            _right(1 / t, MINUS_OO, 0),
            _left(exp(t), OO, OO),
            _right(exp(t), MINUS_OO, 0),
            _left(log(t), OO, OO),
            _right(log(t), 0, MINUS_OO),
            _left(sqrt(t), OO, OO),
            _left(absolute(t), OO, OO),
            _right(absolute(t), MINUS_OO, OO),
        ),
    ),
    "mirror": Axiom("A limit from the right", [], eq(_right(f(t), a, L), _left(f(-t), -a, L))),
    "right_identity": one_sided("right")["identity"],
    **{f"left_{name}": axiom for name, axiom in one_sided("left").items()},
}
