"""What interval arithmetic shows of pi."""

from __future__ import annotations

from fractions import Fraction

from stabproof.kernel.axioms import Axiom
from stabproof.kernel.evaluation import evaluate
from stabproof.provers.derived.steps import Derived
from stabproof.terms.build import PI, all_of

_DIGITS = Axiom("The first digits of pi", [], all_of(PI > Fraction("3.14159265"), PI < Fraction("3.14159266")))
LEMMAS = {"pi": Derived(_DIGITS, lambda statement: evaluate(statement.conclusion))}
