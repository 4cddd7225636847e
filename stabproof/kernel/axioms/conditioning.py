"""The two facts that define E[X | Z] on a probability space. It exists by the Radon–Nikodym theorem."""

from __future__ import annotations

from stabproof.kernel.axioms import Axiom
from stabproof.terms.build import OO, absolute, all_of, eq, forall, implies, integ
from stabproof.terms.sorts import OMEGA, REAL, function, space
from stabproof.terms.tree import Term, make, var
from stabproof.terms.vocabulary import OUTCOME, TOTAL_PROBABILITY

X, Y, Z = var("X", function(OMEGA, REAL)), var("Y", function(OMEGA, REAL)), var("Z", function(OMEGA, space("T")))
a, b, mean = OUTCOME, var("ω'", OMEGA), make("conditional", X, Z)


def _known(value: Term) -> Term:
    return forall([a, b], implies(eq(Z(a), Z(b)), eq(value(a), value(b))))


AXIOMS = {
    "measurable": Axiom("E[X | Z] is a function of Z", [], _known(mean)),
    "averaging": Axiom(
        "E[X | Z] has the averages of X against each function of Z",
        [TOTAL_PROBABILITY, integ(a, absolute(X(a))) < OO, integ(a, absolute(Y(a) * X(a))) < OO, _known(Y)],
        all_of(eq(integ(a, Y(a) * mean(a)), integ(a, Y(a) * X(a))), integ(a, absolute(Y(a) * mean(a))) < OO),
    ),
}
