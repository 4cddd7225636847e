"""Axioms on `sup` and `inf` over the points where a condition holds. Bounds and values lie in [-oo, oo]."""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms.build import forall, implies
from stabproof.terms.sorts import BOOL, EXT, function, space
from stabproof.terms.tree import make, var

S = space("S")
x, bound = var("x", S), var("bound", EXT)
f, inside = var("f", function(S, EXT)), var("inside", function(S, BOOL))
supremum, infimum = make("sup", f, inside), make("inf", f, inside)

AXIOMS = {
    "sup_bound": Axiom("A supremum is an upper bound", [inside(x)], f(x) <= supremum),
    "sup_best": Axiom(
        "A supremum is the least upper bound", [forall(x, implies(inside(x), f(x) <= bound))], supremum <= bound
    ),
    "inf_bound": Axiom("An infimum is a lower bound", [inside(x)], infimum <= f(x)),
    "inf_best": Axiom(
        "An infimum is the greatest lower bound", [forall(x, implies(inside(x), bound <= f(x)))], bound <= infimum
    ),
}
