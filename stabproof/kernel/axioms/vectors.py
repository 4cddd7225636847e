"""The Euclidean space. The normal form knows that `inner` is bilinear and symmetric, and gives norm(v)^2."""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms.build import DIM, ORIGIN, basis, declare, eq, inner, ite
from stabproof.terms.sorts import INT, VEC
from stabproof.terms.tree import var

v = var("v", VEC)
i, j = declare("i j", INT)

AXIOMS = {
    "definite": Axiom("Only the origin has length 0", [eq(inner(v, v), 0)], eq(v, ORIGIN)),
    "basis": Axiom(
        "The basis is orthonormal",
        [i >= 1, i <= DIM, j >= 1, j <= DIM],
        eq(inner(basis(i), basis(j)), ite(eq(i, j), 1, 0)),
    ),
}
