"""The Euclidean space. The normal form knows that `inner` is bilinear and symmetric, and gives norm(v)^2."""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms.build import DIM, absolute, basis, declare, eq, inner, ite, norm
from stabproof.terms.sorts import INT, VEC
from stabproof.terms.tree import var

u, v = declare("u v", VEC)
i, j = declare("i j", INT)
c = var("c")

AXIOMS = {
    "cauchy_schwarz": Axiom("The Cauchy–Schwarz inequality", [], absolute(inner(u, v)) <= norm(u) * norm(v)),
    "triangle": Axiom("The triangle inequality", [], norm(u + v) <= norm(u) + norm(v)),
    "norm_scale": Axiom("The norm of a multiple", [], eq(norm(c * u), absolute(c) * norm(u))),
    "basis": Axiom(
        "The basis is orthonormal",
        [i >= 1, i <= DIM, j >= 1, j <= DIM],
        eq(inner(basis(i), basis(j)), ite(eq(i, j), 1, 0)),
    ),
}
