"""Existence, choice between two values, and pairs."""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms.build import all_of, declare, eq, exists, forall, implies, ite, negation
from stabproof.terms.sorts import BOOL, function, product, space
from stabproof.terms.tree import make, var

_S, _T = space("S"), space("T")
a, b, x = declare("a b x", _S)
A, c, p = var("A", function(_S, BOOL)), var("c", BOOL), var("p", product(_S, _T))

AXIOMS = {
    "exists": Axiom(
        "Something has a property unless everything lacks it",
        [],
        eq(exists(x, A(x)), negation(forall(x, negation(A(x))))),
    ),
    "ite": Axiom(
        "A choice between two values",
        [],
        all_of(implies(c, eq(ite(c, a, b), a)), implies(negation(c), eq(ite(c, a, b), b))),
    ),
    "pair": Axiom("A pair is its two components", [], eq(make("pair", make("first", p), make("second", p)), p)),
}
