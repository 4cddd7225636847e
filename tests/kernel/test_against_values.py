"""The symbolic rules against mpmath's values, on random terms and at points that include 0 and the negatives.

Operations outside their domains get an arbitrary value, on which no rule may depend.
"""

import os
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product
from random import Random

import pytest

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.signs import possible_signs
from stabproof.provers.numerics.analysis import Inconclusive
from stabproof.provers.numerics.reference import Reference
from stabproof.terms.build import EULER, ORIGIN, PI, declare, eq, inner, ite, norm, provided, ranged
from stabproof.terms.sorts import INT, VEC
from stabproof.terms.tree import lam, make, num

SCALE = 100 if os.environ.get("STABPROOF_LONG_TESTS") else 1
x, y = declare("x y")
n, k = declare("n k", INT)
u, v = declare("u v", VEC)
NUMERALS = [num(Fraction(text)) for text in "0 1 -1 2 -2 12 1/2 -3/2 4/9".split()]
UNARY = "neg neg exp exp log log sqrt abs abs sin cos atan sinh cosh tanh erf floor ceil real".split()


def _vector(random, depth, leaves):
    if not depth or random.random() < 0.4:
        return random.choice([u, u, v, v, ORIGIN])
    first, other, factor = _vector(random, depth - 1, leaves), _vector(random, 0, leaves), _number(random, 0, leaves)
    return random.choice([first + other, first - other, factor * first, first / factor])


def _formula(random, depth, leaves):
    relation = make(random.choice(["le", "lt", "eq"]), _number(random, depth, leaves), _number(random, 0, leaves))
    if random.random() < 0.6:
        return relation
    op = random.choice(["not", "and", "or", "implies"])
    return make(op, relation, *[_formula(random, 0, leaves)] * (op != "not"))


def _number(random, depth, leaves):
    if not depth or random.random() < 0.1:
        return random.choice([*leaves, *leaves, EULER, *NUMERALS] if random.random() < 0.7 else leaves)
    first, luck = _number(random, depth - 1, leaves), random.random()
    if luck < 0.27:
        return make(random.choice(UNARY), first)
    if luck < 0.42:
        return first ** random.choice([*NUMERALS[:5], *NUMERALS[6:], 3, n, x])
    if luck < 0.5:
        a, b = _vector(random, depth - 1, leaves), _vector(random, depth - 1, leaves)
        return random.choice([inner(a, b), norm(a)])
    if luck < 0.55:
        return ranged("sum", _number(random, depth - 1, [*leaves, k]), k, random.choice([1, -n]), n)
    second = _number(random, depth - 1, leaves)
    if luck < 0.62:
        test, both = _formula(random, depth - 1, leaves), make("pair", first, second)
        return random.choice([ite(test, first, second), provided(first, test), make("second", both)])
    return make(random.choice("add add add mul mul mul div div min max".split()), first, second)


def _at(reference, term, *values):
    for variable in (v, u, n, y, x):
        term = lam(variable, term)
    result = reference.value(term)
    for value in values:
        result = result(tuple(map(reference.mp.mpf, value)) if isinstance(value, tuple) else reference.mp.mpf(value))
    return result


@pytest.mark.parametrize("seed", range(8))
def test_the_normal_form_has_the_value_of_the_term(seed):
    random, compared = Random(seed), 0
    for _ in range(30 * SCALE):
        term = random.choice([_number, _number, _number, _formula, _vector])(
            random, random.choice([2, 2, 3]), [x, y, n]
        )
        same = eq(term, normal_form(term))
        for _ in range(2):
            at = [*random.choices([0, 1, -1, 0.75, -2.5, 3], k=2), random.randint(-1, 3), (1, -2), (0.5, 3)]
            with suppress(Inconclusive):
                # A sum that cancels to 0 is exact in algebra, but may not be in floating point.
                references = (Reference(digits, 2, junk=-0.7) for digits in (30, 200))
                assert any(_at(reference, same, *at) or reference.absorbed for reference in references), (term, at)
                compared += 1
    assert compared >= 50


SIZES = {-1: [-0.5, -1, -2, -3], 0: [0], 1: [0.5, 1, 2, 3]}
SIGNS = [frozenset(chosen) for count in (1, 2, 3) for chosen in combinations((-1, 0, 1), count)]
EXACT = [
    *(make(op, x) for op in "neg abs exp cosh erfc atan sinh tanh erf".split()),
    *(make(op, x, y) for op in "add mul div min max".split()),
    *(x**power for power in (0, 1, 2, 3, -1, -2)),
    *(ite(n < 1, x, y), PI * x, num(Fraction(-1, 2)), num(0), num(Fraction(1, 2)), norm(n * u), inner(n * u, n * u)),
]
SAFE = [*(make(op, x) for op in "sqrt log sin floor Gamma factorial".split()), x**y, x**n, x ** Fraction(1, 2)]


@pytest.mark.parametrize("term", EXACT + SAFE, ids=repr)
def test_the_signs_of_a_term_are_those_that_its_values_have(term):
    seen = {}
    for junk in (-1.0, 0.0) if term in SAFE else (1.0,):
        reference = Reference(15, junk=junk)
        f, number = reference.value(lam(x, lam(y, lam(n, lam(u, term))))), reference.mp.mpf
        for first, second in product(SIZES, repeat=2):
            points = product(
                SIZES[first], SIZES[second][: 4 if y in term.free else 1], (0, 1, -1)[: 1 + 2 * (n in term.free)]
            )
            values = (f(number(a))(number(b))(number(m))((number(1),)) for a, b, m in points)
            seen.setdefault((first, second), set()).update((value > 0) - (value < 0) for value in values)
    for first, second in product(SIGNS, repeat=2):
        found, real = possible_signs(term, {x: first, y: second}), set().union(*map(seen.get, product(first, second)))
        assert found >= real if term in SAFE else found == real, (first, second)
