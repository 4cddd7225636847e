"""Each built-in axiom, on concrete instances, by the mpmath evaluator.

Values are drawn by sort from pools that hold the edge cases: 0, negatives, infinities, poles, empty ranges. A search
with backtracking finds values that meet the premises, and an axiom for which it finds none fails its test. Where the
premises are too special for that, `INSTANCES` fixes some values. STABPROOF_LONG_TESTS=1 tries 30 times as many.
"""

import os
from fractions import Fraction
from functools import cache
from random import Random

import pytest

from stabproof.kernel.axioms import SUBJECTS, Axiom, axioms_of
from stabproof.provers.numerics.analysis import Inconclusive, NoValue
from stabproof.provers.numerics.reference import Reference
from stabproof.syntax.claims import parse_given
from stabproof.terms.build import (
    DIM,
    FALSE,
    ONE,
    OO,
    PI,
    TRUE,
    conjuncts,
    declare,
    eq,
    exp,
    ite,
    matrix,
    norm,
    sqrt,
    transpose,
    vector,
)
from stabproof.terms.sorts import BOOL, EXT, INT, MAT, OMEGA, REAL, VEC, points
from stabproof.terms.substitution import operations, substitute, subterms, variables
from stabproof.terms.tree import lam, make, num, point, spaces_of, var, with_spaces

SCALE = 30 if os.environ.get("STABPROOF_LONG_TESTS") else 1
SPACES = [points([1]), points([1, 1]), points([Fraction(1, 2), 2, 1])]
PROBABILITIES = [points([Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)]), points([Fraction(1, 4)] * 4)]
INTEGERS = [num(n) for n in (0, 1, -1, 2, 3, -2)]
REALS = [*INTEGERS[:4], num(Fraction(1, 2)), num(Fraction(-1, 2))]
CURVES = "0; 1; -1; x; -x; 2*x; x^2; abs(x); exp(x); exp(-x); -exp(-x); 1/x; -1/x^2; 1/x^2; 1/(1 + x^2); exp(-x^2)"
SEQUENCES = "0; 1; x; -x; x^2; (-1)^x; 1/x; 1/x^2; (1/2)^x; -(1/2)^abs(x); (1/3)^abs(x); 2*(1/2)^abs(x)"
PREDICATES = "x >= 0; x >= 1; x < 3; x != 2; x^2 >= 0; x < x"

# By axiom, with "left" and "right" alike: values for every other instance. The search finds the rest.
INSTANCES = {
    "calculus.lhopital_zero": ["f=sin(x); df=cos(x); g=2*x; dg=2; a=0; L=1/2", "f=x^2; df=2*x; g=x; dg=1; a=0; L=0"],
    "calculus.lhopital_infinite": ["f=2/x; df=-2/x^2; g=1/x; dg=-1/x^2; a=0; L=2"],
    "calculus.above": ["f=2/x^2; g=1/x^2; a=0"],
    "calculus.down_to": ["f=x^2; g=1/x; a=0; M=0; L=oo"],
    "calculus.up_to": ["f=-x^2; g=1/x; a=0; M=0; L=-oo"],
    "calculus.sum": ["f=1/x^2; g=exp(x); a=0; M=1"],
    "calculus.product": ["f=1/x^2; g=exp(x); a=0; M=1"],
    "calculus.mean_value": ["f=x^2; df=2*x; x=0; y=1"],
    "calculus.strictly_increasing": ["f=-1/x; df=1/x^2; a=0; b=oo; L=-oo; M=0"],
    "integrals.fundamental": ["F=-exp(-x); f=exp(-x); a=0; b=oo; r=-1; s=0"],
    "integrals.unbounded": ["F=log(x); f=1/x; a=0; b=1; A=-oo; B=0"],
    "integrals.substitution": ["F=1/x; f=-1/x^2; a=1; b=oo; A=1; B=0; g=x^2"],
    "integrals.strictly_monotone": ["f=x^2; g=x; a=0; b=1"],
    "matrices.eigenvector": ["A=[[2, 0], [0, -1]]; n=2", "A=[[3]]; n=1; i=1"],
    "measure.linear_change": ["A=[[-2]]"],
    "sums.series": ["f=(1/2)^x; h=1/(x + 1); a=0; s=2"],
    "sums.unbounded": ["f=1; h=x; a=1"],
}


@cache
def _functions(texts, source):
    x = var("x", source)
    setting = parse_given([], variables=[x])
    return [lam(x, setting.term(text)) for text in texts.split("; ")]


def draw(sort, random, dimension, depth=0):
    if sort in (INT, REAL, EXT):
        return random.choice(INTEGERS if sort == INT else REALS if sort == REAL else [*REALS, OO, OO, -OO])
    if sort == BOOL:
        return random.choice([TRUE, FALSE])
    if sort == VEC:
        return vector([random.choice(REALS) for _ in range(dimension)])
    if sort == MAT:  # often symmetric, singular or padded, since the premises ask for those
        size, rank = random.randint(1, dimension), random.choice([1, 2, 3])
        rows = [[random.choice(REALS) for _ in range(size)] for _ in range(size)]
        a = matrix(rows[:rank])
        return random.choice([a, a + transpose(a), transpose(a) @ a])
    if sort.kind == "points":
        return point(sort, random.randrange(len(sort.weights)))
    if sort.kind == "product":
        return make("pair", *(draw(part, random, dimension) for part in sort.parts))
    source, target = sort.parts
    if source in (INT, REAL) and target in (REAL, EXT, BOOL):
        texts = PREDICATES if target == BOOL else SEQUENCES if source == INT else CURVES
        return random.choice(_functions(texts, source))
    x = var(f"x{depth}", source)
    if source == VEC:
        return lam(x, random.choice([exp(-(norm(x) ** 2) / 2), norm(x) ** 2 * exp(-(norm(x) ** 2) / 2)]))
    index, count = (make("index", x), len(source.weights)) if source.kind == "points" else (x, 3)
    body = draw(target, random, dimension, depth + 1)
    for number in range(1, count):
        body = ite(eq(index, number), draw(target, random, dimension, depth + 1), body)
    return lam(x, body)


class _Closer(Reference):
    """Tries a quantifier at many more points, since a premise may hold at the usual few and still be false."""

    def _points(self, sort):
        return super()._points(sort) + [self.mp.mpf(n) / 64 for n in range(-200, 200) if sort == REAL]


class Trial:
    """The instances of one axiom, within a budget of evaluation."""

    def __init__(self, axiom, name=""):
        self.axiom, self.random = axiom, Random(name)
        self.fixed = INSTANCES.get(name.replace("left_", "").replace("right_", ""), [])
        self.integrates = "integ" in operations(axiom.formula)
        self.work, self.confirmed, self.violations = 0, set(), []

    def truth(self, formula, dimension, digits=20, evaluator=Reference):
        # Whatever an operation gives outside its domain, the axiom has to hold.
        reference = evaluator(digits, dimension, junk=self.junk, work=150_000)
        try:
            return bool(reference.value(formula))
        except (Inconclusive, NoValue):
            return None
        finally:
            self.work += 150_000 - reference.work + 10

    def run(self, turns=2_000):
        for turn in range(turns * SCALE):
            if self.violations or self.work > (4_000 if self.confirmed else 600_000) * SCALE:
                break
            if len(self.confirmed) >= 30 * SCALE or (self.confirmed and turn >= 60 * SCALE):
                break
            self.attempt(turn)
        return self

    def attempt(self, turn):
        random, formulas = self.random, [*self.axiom.premises, self.axiom.conclusion]
        spaces = {
            sort: random.choice(PROBABILITIES if sort == OMEGA else SPACES) for sort in sorted(spaces_of(*formulas))
        }
        *premises, conclusion = (with_spaces(formula, spaces) for formula in formulas)
        self.junk = random.choice([0.0, -2.5, 7.25])
        # An integral over the plane is slow.
        dimension = 1 if self.integrates and SCALE == 1 and DIM not in subterms(*formulas) else random.choice([1, 2])
        dimension += any(part.sort == MAT for part in subterms(*formulas)) and not self.integrates
        names, values = variables(*premises, conclusion), {}
        if self.fixed and turn % 2 == 0:
            given = dict(pair.split("=") for pair in self.fixed[turn // 2 % len(self.fixed)].split("; "))
            values = {x: _read(given[x.data], x.sort) for x in names if x.data in given}
        for premise in (part for each in premises for part in conjuncts(each)):
            new = [x for x in variables(premise) if x not in values]
            for _ in range(12 if new else 1):
                tried = values | {x: draw(x.sort, random, dimension) for x in new}
                if self.truth(substitute(premise, tried), dimension):
                    values = tried
                    break
            else:
                return
        extra = [PI, sqrt(2), num(-3), num(Fraction(5, 2)), num(10)]
        for x in names:
            if x not in values:
                values[x] = (
                    random.choice(extra) if x.sort == REAL and turn % 3 == 2 else draw(x.sort, random, dimension)
                )
        instance = substitute(conclusion, values)
        if (instance, dimension) not in self.confirmed:
            outcome = self.truth(instance, dimension)
            if outcome is False:
                outcome = self.truth(instance, dimension, 300)
            if outcome:
                self.confirmed.add((instance, dimension))
            elif outcome is False and conclusion.op != "exists":  # a few samples may miss the point that exists
                if all(self.truth(substitute(each, values), dimension, evaluator=_Closer) for each in premises):
                    self.violations.append((values, dimension, self.junk))


def _read(text, sort):
    return _functions(text, sort.parts[0])[0] if sort.kind == "function" else parse_given([]).term(text)


@pytest.mark.parametrize("name", [f"{subject}.{name}" for subject in SUBJECTS for name in axioms_of(subject)])
def test_axiom_holds_on_instances(name):
    subject, short = name.split(".")
    trial = Trial(axioms_of(subject)[short], name).run()
    assert trial.violations == []
    assert trial.confirmed, "no instance meets the premises and can be evaluated: add one to INSTANCES"


x, y = declare("x y")


@pytest.mark.parametrize(
    "wrong",
    [
        Axiom("Forgets zero", [], eq(x / x, 1)),
        Axiom("Forgets the domain", [], eq(sqrt(x) ** 2, x)),
        Axiom("Forgets the tie", [], 1 + x < exp(x)),
        Axiom("Forgets infinity", [], var("a", EXT) < var("a", EXT) + 1),
        Axiom("Forgets the empty sum", [], eq(make("sum", lam(var("k", INT), ONE), 1, var("n", INT)), var("n", INT))),
    ],
    ids=lambda axiom: axiom.title,
)
def test_a_false_axiom_is_caught(wrong):
    assert Trial(wrong).run().violations


def test_contradictory_premises_leave_an_axiom_unexercised():
    assert not Trial(Axiom("Empty", [x < y, y < x], eq(x, y))).run(50).confirmed
