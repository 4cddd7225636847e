"""Matrices. The normal form knows the laws of products, transposes, outer products and the trace.

Each is a textbook fact about real n × n matrices. Such a matrix is padded with zeros: `identity(n)` leaves it as it is.
"""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms import build
from stabproof.terms.build import DIM, all_of, declare, det, eq, forall, implies, inner, ne, outer, ranged
from stabproof.terms.sorts import INT, MAT, REAL, VEC, function
from stabproof.terms.tree import Operand, Term, lam, make

(A, B), (u, v), (i, j, k, n) = declare("A B", MAT), declare("u v", VEC), declare("i j k n", INT)
(c, x), (f, g) = declare("c x"), declare("f g", function(REAL, REAL))
unit, inverse, value, flipped = build.identity(n), build.inverse(A, n), build.eigenvalue(A, i, n), build.transpose(A)


def _fits(a: Term) -> Term:
    return all_of(eq(unit @ a, a), eq(a @ unit, a))


def _of(body: Operand) -> Term:
    return make("spectral", lam(x, body), A, n)


_SIZE, _IN_RANGE, _HAS_LENGTH = all_of(n >= 0, n <= DIM), all_of(i >= 1, i <= n), eq(unit @ v, v)
_SQUARE, _SYMMETRIC = [_SIZE, _fits(A)], [_SIZE, _fits(A), eq(flipped, A)]
_eigenvector = all_of(_HAS_LENGTH, eq(inner(v, v), 1), eq(A @ v, value * v))

AXIOMS = {
    "equal": Axiom("A matrix is what it does to vectors", [forall(v, eq(A @ v, B @ v))], eq(A, B)),
    "identity": Axiom("The basis spans", [_SIZE], eq(unit, ranged("sum", outer(*[build.basis(i)] * 2), i, 1, n))),
    "symmetrized": Axiom("The symmetric part", [], eq(make("symmetrized", A), (A + flipped) / 2)),
    "power_zero": Axiom("The power 0", [], eq(make("matpow", A, 0), build.IDENTITY)),
    "power_step": Axiom("The next power", [k >= 0], eq(make("matpow", A, k + 1), A @ make("matpow", A, k))),
    "inverse": Axiom(
        "The inverse",
        [*_SQUARE, ne(det(A, n), 0)],
        all_of(eq(A @ inverse, unit), eq(inverse @ A, unit), _fits(inverse)),
    ),
    "singular": Axiom(
        "A singular matrix has a kernel",
        [*_SQUARE, eq(det(A, n), 0)],
        build.exists(v, all_of(_HAS_LENGTH, eq(inner(v, v), 1), eq(A @ v, build.ORIGIN))),
    ),
    "det_product": Axiom("Determinants multiply", [*_SQUARE, _fits(B)], eq(det(A @ B, n), det(A, n) * det(B, n))),
    "det_transpose": Axiom("The determinant of the transpose", [], eq(det(flipped, n), det(A, n))),
    "det_scale": Axiom("The determinant of a multiple", [_SIZE], eq(det(c * A, n), c**n * det(A, n))),
    "det_rank_one": Axiom("A change of rank one", [], eq(det(unit + outer(u, v), n), 1 + inner(u, unit @ v))),
    "det_swap": Axiom("Sylvester's identity", [], eq(det(build.IDENTITY + A @ B), det(build.IDENTITY + B @ A))),
    "det_padding": Axiom("Padding with ones", _SQUARE, eq(det(A + build.IDENTITY - unit), det(A, n))),
    "ordered": Axiom(
        "Eigenvalues come in order", [_SIZE, _IN_RANGE, i <= j, j <= n], build.eigenvalue(A, j, n) <= value
    ),
    "eigenvector": Axiom("Each eigenvalue has a unit vector", [*_SYMMETRIC, _IN_RANGE], build.exists(v, _eigenvector)),
    "spectral_algebra": Axiom(
        "The spectral theorem: functions of a symmetric matrix add and multiply as functions do",
        _SYMMETRIC,
        all_of(
            eq(_of(x), A),
            eq(_of(c), c * unit),
            eq(_of(f(x) + g(x)), _of(f(x)) + _of(g(x))),
            eq(_of(f(x) * g(x)), _of(f(x)) @ _of(g(x))),
            eq(build.transpose(_of(f(x))), _of(f(x))),
        ),
    ),
    "spectral_values": Axiom(
        "The trace and the determinant, from the eigenvalues",
        _SYMMETRIC,
        all_of(
            eq(build.trace(_of(f(x))), ranged("sum", f(value), i, 1, n)),
            eq(det(_of(f(x)), n), ranged("prod", f(value), i, 1, n)),
        ),
    ),
    "spectral_order": Axiom(
        "Functions of a symmetric matrix are ordered as they are at its eigenvalues",
        [*_SYMMETRIC, forall(i, implies(_IN_RANGE, f(value) <= g(value)))],
        inner(v, _of(f(x)) @ v) <= inner(v, _of(g(x)) @ v),
    ),
}
