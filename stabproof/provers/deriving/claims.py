"""The claims that the answers of `derive`, `solve` and `best` make.

The parent builds them from a worker's answer with these same functions, so that no search can answer another question
than the one that was asked. This module loads no prover.
"""

from __future__ import annotations

from collections.abc import Sequence

from stabproof.terms.build import all_of, conjuncts, eq, forall, implies
from stabproof.terms.claims import Claim
from stabproof.terms.substitution import replace, subterms
from stabproof.terms.tree import Term, make, var


def related(left: Term, relation: str, right: Term) -> Term:
    return eq(left, right) if relation == "=" else left <= right if relation == "<=" else left >= right


def attainment(expression: Term, value: Term, points: Sequence[Term]) -> tuple[list[Term], Term]:
    """The variable of each `inf` and `sup`, outermost first; and that the points are allowed, and give the value."""
    names, allowed = [], []
    for point in points:
        extremum = next(part for part in subterms(expression, under_binders=False) if part.op in ("inf", "sup"))
        function, condition = extremum.args
        names.append(var(function.hint or "x", function.data))
        allowed.append(condition(point))
        expression = replace(expression, {extremum: function(point)})
    return names, all_of(*allowed, eq(expression, value))


def sufficiency(claim: Claim, condition: Term) -> Claim:
    return Claim((*claim.hypotheses, condition), claim.conclusion, claim.declared)


def necessity(claim: Claim, condition: Term) -> Claim:
    return Claim((*claim.hypotheses, claim.conclusion), condition, claim.declared)


def restriction(claim: Claim, constant: Term, value: Term | None, side: int) -> Claim:
    """That the claim holds for no allowed constant sharper than the value; or, without one, for none at all."""
    allowed = tuple(part for given in claim.hypotheses for part in conjuncts(given) if part.free == {constant})
    others = [variable for variable in claim.variables if variable != constant]
    statement = forall(others, implies(all_of(*claim.facts), claim.target))
    bound = constant < constant if value is None else value <= constant if side > 0 else constant <= value
    return Claim(allowed, make("implies", statement, bound))
