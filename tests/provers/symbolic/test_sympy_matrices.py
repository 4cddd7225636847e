"""SymPy's matrices, in and out."""

import pytest
import sympy
from sympy import Eq, Identity, MatrixSymbol, Q, Trace

import stabproof
from stabproof.errors import InputError
from stabproof.provers.symbolic import from_sympy
from stabproof.syntax.claims import parse_term

n, d = sympy.symbols("n d", integer=True)
A, B, X = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("X", n, d)
u, row, t = MatrixSymbol("u", n, 1), MatrixSymbol("r", 1, n), sympy.Symbol("t")
GIVEN = ["matrix(n, n) A, B", "matrix(n, d) X", "vector(n) u, r"]


@pytest.mark.parametrize(
    "expression, text",
    [
        (Trace(X.T * A * X), "trace(X^T*A*X)"),
        (sympy.Determinant(X.T * X), "det(X^T*X, d)"),
        (u.T * A * u, "inner(A^T*u, u)"),
        (u * row, "outer(u, r)"),
        (row * u, "inner(r, u)"),
        (t * A.inv(), "t*A^-1"),
        (A**2, "A*A"),
        (Identity(d), "identity(d)"),
        (X[0, 1], "X[1, 2]"),
        (u[1, 0], "u[2]"),
        (sympy.ImmutableMatrix([[1, t], [0, 2]]), "[[1, t], [0, 2]]"),
        (Q.positive_definite(A), "pd(A, n)"),
        (sympy.Derivative(t**2, t), "derivative(t^2, t)"),
        (sympy.Product(d, (d, 1, n)), "prod(k, k, 1, n)"),
    ],
)
def test_a_matrix_expression_is_the_term_that_would_be_typed(expression, text):
    assert from_sympy(expression) == parse_term(text, GIVEN)


def test_a_witness_has_the_shape_of_its_symbol():
    result = stabproof.prove(Eq(A * B, B * A))
    a, b = result.witness[A], result.witness[B]
    assert (result.verdict, a.shape) == ("refuted", (result.witness[n],) * 2)
    assert a * b != b * a


def test_text_may_speak_of_the_matrices_of_a_hypothesis():
    assert stabproof.prove("trace(A*B) = trace(B^T*A)", given=[Q.symmetric(A), Q.symmetric(B)]).verdict == "proved"


@pytest.mark.parametrize("expression", [Q.unitary(A), sympy.Adjoint(A), Identity(t)])
def test_what_has_no_counterpart_is_refused(expression):
    with pytest.raises(InputError):
        from_sympy(expression)
