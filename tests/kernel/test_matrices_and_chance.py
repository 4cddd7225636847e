"""The normal form and the evaluator on matrices, conditioning, finite sets and derivatives.

The expected values are worked out by hand, or come from python-flint's own matrices.
"""

from fractions import Fraction
from functools import reduce
from operator import add, mul
from random import Random

import pytest
from flint import fmpq, fmpq_mat

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.evaluation import truth_of, value_of
from stabproof.syntax.claims import parse_given
from stabproof.terms.build import (
    DIM,
    IDENTITY,
    TRUE,
    ZERO_MATRIX,
    basis,
    declare,
    eq,
    identity,
    inner,
    ite,
    matrix,
    outer,
    trace,
    transpose,
    vector,
)
from stabproof.terms.claims import Witness
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import INT, MAT, OMEGA, VEC, SortError, function, points
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import lam, make, num, var

A, B = declare("A B", MAT)
u, v = declare("u v", VEC)
c = var("c")
SETTING = parse_given(["matrix A, B, C", "vector u, v, w", "integer n", "function f"])


def _drawn(random, sort, depth):
    """A random term, and how to compute it on matrices of flint's. A vector is a column, and a number 1 × 1."""
    if not depth:
        term = random.choice({"M": [A, B, IDENTITY, identity(2)], "V": [u, v], "R": [c, num(2)]}[sort])
        return term, lambda at: at[term]
    forms = {
        "M": [("MM", add, add), ("MM", lambda a, b: a @ b, mul), ("M", transpose, fmpq_mat.transpose)],
        "V": [("VV", add, add), ("MV", lambda a, b: a @ b, mul)],
        "R": [
            ("VV", inner, lambda a, b: a.transpose() * b),
            ("M", trace, lambda a: fmpq_mat([[sum(a[i, i] for i in range(3))]])),
        ],
    }
    forms["M"] += [
        ("VV", outer, lambda a, b: a * b.transpose()),
        ("M", lambda a: make("symmetrized", a), lambda a: (a + a.transpose()) / 2),
    ]
    sorts, build, compute = random.choice([*forms[sort], ("R" + sort, mul, lambda a, b: a[0, 0] * b)])
    parts = [_drawn(random, each, random.randrange(depth)) for each in sorts]
    return build(*(term for term, _ in parts)), lambda at: compute(*(value(at) for _, value in parts))


def _exact(table, sort):
    rows = [[Fraction(int(each.p), int(each.q)) for each in row] for row in table.tolist()]
    return matrix(rows) if sort == MAT else vector([row[0] for row in rows]) if sort == VEC else num(rows[0][0])


@pytest.mark.parametrize("sort", "MVR")
def test_a_product_its_normal_form_and_flint_agree(sort):
    random = Random(sort)
    for _ in range(25):
        term, compute = _drawn(random, sort, 4)
        shapes = {A: (3, 3), B: (3, 3), u: (3, 1), v: (3, 1), c: (1, 1)}
        at = {x: fmpq_mat(*shape, [random.randint(-3, 3) for _ in range(mul(*shape))]) for x, shape in shapes.items()}
        values = {x: _exact(table, x.sort) for x, table in at.items()}
        at |= {num(2): fmpq_mat([[2]]), IDENTITY: fmpq_mat(3, 3, [1, 0, 0, 0, 1, 0, 0, 0, 1])}
        at[identity(2)] = fmpq_mat(3, 3, [1, 0, 0, 0, 1, 0, 0, 0, 0])
        wanted = _exact(compute(at), term.sort)
        for form in (term, normal_form(term)):
            assert truth_of(eq(substitute(form, values), wanted), 3) is True, form


@pytest.mark.parametrize(
    "text",
    [
        "(A*B)*C = A*(B*C)",
        "(A*B)^T = B^T*A^T and (A^T)^T = A",
        "trace(A*B*C) = trace(C*A*B) and trace(A*B*C) = trace(C^T*B^T*A^T)",
        "u^T*A*B*v = v^T*B^T*A^T*u and inner(A*u, v) = inner(u, A^T*v)",
        "outer(u, v)*w = inner(v, w)*u and outer(u, v)*A = outer(u, A^T*v) and A*outer(u, v) = outer(A*u, v)",
        "trace(outer(u, v)) = inner(u, v) and outer(u, v)^T = outer(v, u)",
        "I*A = A and trace(I) = dim and A - A = 0 and identity(0)*A = 0",
        "identity(n)^T = identity(n) and symmetrized(A)^T = symmetrized(A)",
        "norm(A*u)^2 = u^T*A^T*A*u",
        "sum(2*A, k, 1, n) = 2*sum(1, k, 1, n)*A",
    ],
)
def test_the_normal_form_knows_the_laws_of_products(text):
    assert normal_form(SETTING.term(text)) == TRUE


@pytest.mark.parametrize(
    "text",
    [
        "A*B = B*A",
        "A^T = A",
        "trace(A*B*C) = trace(A*C*B)",
        "trace(A*B) = trace(A^T*B)",
        "u^T*A*v = v^T*A*u",
        "outer(u, v) = outer(v, u)",
        "identity(n)*A = A",
        "identity(1) = 0",
        "A*A^-1 = I",
    ],
)
def test_the_normal_form_knows_no_law_that_can_fail(text):
    assert normal_form(SETTING.term(text)) != TRUE


def test_words_are_written_with_few_transposes():
    assert "transpose" not in repr(normal_form(SETTING.term("u^T*A^T*B^T*v + trace(A^T*B^T) + v^T*A^T*u")))


@pytest.mark.parametrize(
    "op, arguments",
    [
        ("mul", (A, B)),
        ("mul", (A, u)),
        ("add", (A, u)),
        ("add", (A, c)),
        ("div", (c, A)),
        ("div", (A, B)),
        ("matmul", (u, A)),
        ("matmul", (A, c)),
        ("le", (A, B)),
        ("det", (A, c)),
        ("abs", (A,)),
        ("sum", (lam(var("k", INT), A), 1, make("oo"))),
        ("conditional", (lam(c, u), lam(c, c))),
        ("conditional", (lam(c, c), lam(u, u))),
    ],
)
def test_what_has_no_meaning_is_ill_sorted(op, arguments):
    with pytest.raises(SortError):
        make(op, *arguments)


MATRICES = {
    "A": matrix([[2, 1, 0], [1, 2, 0], [0, 0, 5]]),
    "B": matrix([[1, 2, 3], [0, 1, 4], [5, 6, 0]]),
    "C": matrix([[1, 1], [1, 1]]),
    "u": vector([3, -4]),
    "v": vector([1, 2, 2]),
    "w": basis(3),
}


def _closed(text):
    term = SETTING.term(text)
    return substitute(term, {x: MATRICES[x.data] for x in term.free})


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("det(A)", 15),
        ("det(A, 2)", 3),
        ("det(A, 1)", 2),
        ("det(A, 0)", 1),
        ("det(A, -1)", 1),
        ("det(A, 7)", 15),
        ("det(B)", 1),
        ("det(C, 2)", 0),
        ("inverse(C, 2)[1, 1]", 0),
        ("inverse(B)[1, 1] + 100*inverse(B)[3, 2]", 376),
        ("inverse(A, 2)[1, 2]", Fraction(-1, 3)),
        ("trace(inverse(A, 2))", Fraction(4, 3)),
        ("eigenvalue(A, 1) + 10*eigenvalue(A, 2) + 100*eigenvalue(A, 3)", 135),
        ("lambda_max(A, 2) + 10*lambda_min(A, 2)", 13),
        ("lambda_min(C) + 10*eigenvalue(C, 2) + 100*lambda_max(C)", 200),
        ("lambda_max([[0, 2], [0, 0]], 2)", 1),
        ("lambda_min(A/3)", Fraction(1, 3)),
        ("trace(matpow(A, 2)) + 100*trace(matpow(B, 0)) + 1000*matpow(B, 1)[1, 2]", 2335),
        ("trace(spectral(fun x: x^2, A))", 35),
        ("trace(spectral(fun x: x + 1, 2*I))", 9),
        ("spectral(fun x: x^2 + 1, C)[3, 3] + 10*spectral(fun x: x^2 + 1, C)[1, 2]", 21),
        ("trace(spectral(fun x: 1/x, A, 2))", Fraction(4, 3)),
        ("spectral(fun x: x, [[0, 2], [0, 0]], 2)[2, 1]", 1),
        ("trace(sqrt(2*C))", 2),
        ("operator_norm(A)", 5),
        ("frobenius_norm(C)", 2),
        ("weighted_norm(v, C)", 3),
        ("sum(outer(k*u, w), k, 1, 3)[2, 3] + trace(sum(A, k, 2, 1))", -24),
        ("(A/2 - B^T)[1, 3]", -5),
        ("norm(u, 1) + 10*norm(u, oo)", 47),
        ("prod(k, k, 2, 4) + prod(k, k, 1, 0)", 25),
        ("sum(k, k in {2, 5, -3}) + 100*card({})", 4),
        ("card({k in 1..9 : k = 2 or k > 7})", 3),
        ("card(union({1, 2}, {2, 40})) + 10*card(difference({1, 2}, {2, 40}))", 13),
        ("prod(k, k in {2, 5})", 10),
        ("argmax((k - 2)^2, k in {1, 2, 3}) + 10*argmin((k - 2)^2, k in {1, 2, 3})", 21),
        ("derivative(x^3, x, 2)", 12),
        ("derivative(if x > 0 then x else 2*x, x, -1/1000)", 2),
        ("derivative(sum(k*x, k, 1, 3) + sum(x, k, 1, 0), x, 1)", 6),
        ("derivative(det(A + x*I), x, 0)", 23),
        ("grad(fun vector y: y^T*B*y, v)[1]", 22),
        ("hessian(fun vector y: y[1]^2*y[2], v)[1, 2]", 2),
    ],
)
def test_a_value_is_exact(text, wanted):
    found = value_of(_closed(text), 3)
    assert found.exact == fmpq(Fraction(wanted).numerator, Fraction(wanted).denominator)


@pytest.mark.parametrize(
    "text, low, high",
    [
        ("lambda_max([[1, 1], [1, 0]], 2)", "1.61803398874989", "1.6180339887499"),
        ("lambda_min([[1, 1], [1, 0]], 2)", "-0.6180339887499", "-0.61803398874989"),
        ("eigenvalue([[pi, 0, 0], [0, 1, e], [0, e, 1]], 2)", "3.14159265358979", "3.1415926535898"),
        ("trace(sqrt(A))", "4.968118785", "4.968118786"),
    ],
)
def test_an_irrational_value_is_enclosed(text, low, high):
    term = _closed(text)
    assert truth_of(make("and", num(Fraction(low)) < term, term < Fraction(high)), 3) is True


@pytest.mark.parametrize("sign", [1, -1])
def test_the_error_of_rounded_entries_widens_an_eigenvalue(sign):
    tiny = sign * make("exp", -200)
    largest = make("eigenvalue", matrix([[tiny]]), 1, 1)
    assert truth_of(eq(largest, 0), 1, 64) is None
    assert truth_of(sign * largest <= make("exp", -201), 1, 256) is not True


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("psd(C) and pd(A) and pd(A - 5*outer(w, w), 2) and C <= 2*I and shape(C, 2, 2) and length(u, 2)", True),
        ("pd(C, 2) or pd(A, 2) or psd(B*B^T - I) or psd([[1, 1], [0, 1]]) or C <= I or length(v, 2)", False),
        ("A = B", False),
        ("[[0, 1], [0, 0]] = 0", False),
        ("[[0, 1], [-1, 0]] = 0", False),
        ("has_derivative(fun x: x^2, 3, 6)", True),
        ("has_derivative(fun x: x^2, 3, 5)", False),
        ("has_derivative(fun x: exp(x), 3, derivative(exp(x), x, 3))", True),
        ("has_derivative(fun x: abs(x), 0, 0)", None),
        ("has_derivative(fun x: if x >= 0 then x else 0, 0, 1)", None),
        ("has_derivative(fun x: if x <= 0 then x else 0, 0, 1)", None),
        ("has_derivative(fun x: sum(x, k, 1, floor(x)), 1, 1)", None),
        ("forall k in 1..3: v[k] >= 1", True),
        ("forall k in 1..3: v[k] < 2", False),
    ],
)
def test_a_formula_is_decided_only_where_that_is_sure(text, wanted):
    assert truth_of(_closed(text), 3) is wanted


@pytest.mark.parametrize(
    "text",
    [
        "eigenvalue(A, 0)",
        "eigenvalue(A, 3, 2)",
        "eigenvalue(A, 1, 4)",
        "eigenvalue(A, floor(log(0)))",
        "eigenvalue(A, 1, floor(log(0)))",
        "eigenvalue([[log(-1)]], 1, 1)",
        "eigenvalue([[exp(10^6)]], 1, 1)",
        "trace(matpow(A, -1))",
        "trace(spectral(fun x: x, [[sqrt(2), 0], [0, sqrt(2)]], 2))",
        "card({k in integer : k = 1 or k > 7})",
        "det(A, floor(sqrt(2)*sqrt(2)*pi/pi))",
    ],
)
def test_what_is_unspecified_or_out_of_reach_has_no_value(text):
    assert value_of(_closed(text), 3) is None


def test_without_a_dimension_no_matrix_has_a_value():
    assert [value_of(term) for term in (trace(IDENTITY), make("det", IDENTITY, 1), trace(ZERO_MATRIX))] == [None] * 3


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("inverse(A) + identity(0) + identity(3) + matpow(B, 0) + sqrt(C) + spectral(fun x: 1/x, A)", True),
        ("eigenvalue(A, 3) + lambda_max(A, 1) + det(C, 0) + prod(1/k, k, 1, 3) + sum(1/k, k in {1, 2})", True),
        ("trace(spectral(fun x: x, A, 1)) + trace(inverse(A, 0))", True),
        ("derivative(log(x), x, 1) + grad(fun vector y: 1/sum(exp(y[i]), i, 1, dim), v)[2]", True),
        ("inverse(C)", False),
        ("inverse(A, 4)", False),
        ("inverse(A, -1)", False),
        ("identity(4)", False),
        ("det(A, -1)", False),
        ("lambda_min(B)", False),
        ("eigenvalue(A, 0)", False),
        ("eigenvalue(A, 3, 2)", False),
        ("lambda_min(A, 4)", False),
        ("matpow(A, -1)", False),
        ("sqrt(-A)", False),
        ("spectral(fun x: 1/(x - 5), A)", False),
        ("spectral(fun x: 1/(x - 1), A)", False),
        ("spectral(fun x: x, B)", False),
        ("prod(1/k, k, 0, 3)", False),
        ("sum(1/k, k in {0, 2})", False),
        ("derivative(x, x, 1/0)", False),
        ("[1, 2, 3, 4]", False),
    ],
)
def test_where_a_term_has_a_value(text, wanted):
    assert truth_of(defined(_closed(text)), 3) is wanted


@pytest.mark.parametrize("text", ["derivative(x^2/x, x, 0)", "derivative(abs(x), x, 0)"])
def test_a_derivative_needs_a_value_nearby_and_a_slope(text):
    assert truth_of(defined(_closed(text)), 3, work=5_000) is not True


def test_sizes_that_are_always_in_range_need_no_condition():
    assert defined(make("det", A, DIM) + make("det", A, 0) + make("det", A, 1)) == TRUE


RANDOM = parse_given(["random X, Y, Z, W"])
OUTCOMES = points([Fraction(1, 8), Fraction(3, 8), Fraction(1, 8), Fraction(3, 8)])
TABLES = {"X": [0, 0, 1, 1], "Y": [1, 2, 1, 2], "Z": [1, 1, 0, 0], "W": [4, 0, 8, 16]}


def _on_four_outcomes(term):
    outcome = var("o", OUTCOMES)

    def table(values):
        return reduce(lambda rest, k: ite(eq(make("index", outcome), k), values[k], rest), range(3), num(values[3]))

    return Witness({x: lam(outcome, table(TABLES[x.data])) for x in term.free}, {OMEGA: OUTCOMES}).at(term)


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("E[W | X] = 1 + 13*X", True),
        ("E[W | X, Y] = W and E[W | 0] = 15/2 and E[E[W | Y]] = E[W]", True),
        ("E[W | X] = E[W]", False),
        ("E[W | X = 1] = 14 and Pr(Y = 2 | X) = 3/4 and Var(X) = 1/4 and Cov(X, Z) = -1/4", True),
        ("independent(X, Y) and independent(X, 1)", True),
        ("independent(X, Z)", False),
        ("independent(X, X*Y)", False),
        ("independent(X*Y, X)", False),
        ("independent(W, Z | X) and independent(X, Y | Z)", True),
        ("independent(W, Y | X)", False),
        ("independent((X, Z), Y) and independent(X, (Y, 1))", True),
        ("independent(X, 1 | (X, 1))", True),
        ("same_law(X, Z)", True),
        ("same_law(X, Y)", False),
        ("same_law(X, X*Y)", False),
        ("measurable(Z, X) and measurable(W, (X, Y))", True),
        ("measurable(Y, X)", False),
        ("0.693 < entropy(X) < 0.694 and abs(mutual_information(X, Y)) < 10^-9 and entropy(Z | X) < 10^-9", True),
    ],
)
def test_conditioning_on_a_finite_space(text, wanted):
    claim = RANDOM.claim(RANDOM.term(text))
    assert truth_of(_on_four_outcomes(claim.target), 1) is wanted


def test_a_conditional_mean_needs_a_finite_mean():
    assert defined(RANDOM.term("E[X | Y]")) == RANDOM.term("E[abs(X)] < oo")


def test_on_an_infinite_space_nothing_is_said_of_conditioning():
    X = var("X", function(INT, INT))
    constant = substitute(make("conditional", X, X)(0), {X: lam(var("k", INT), num(1))})
    assert value_of(constant, work=2_000) is None
