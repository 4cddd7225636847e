"""Means that independence simplifies: a product of independent factors, and what is independent of the given."""

from __future__ import annotations

from collections.abc import Iterator

from stabproof.kernel.algebra import polynomial
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import monomial_term
from stabproof.provers.conditioning import knowledge
from stabproof.provers.conditioning.means import Conditional, Mean, chained
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import instances, plain_facts
from stabproof.provers.lemmas.laws import law
from stabproof.provers.tactics import by_algebra, left, parts_of, right
from stabproof.terms.build import inner, is_call
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, lam
from stabproof.terms.vocabulary import INDEPENDENT


def by_independence(mean: Mean, unit: Term) -> Theorem | None:
    context, point = mean.context, mean.outcomes.point

    def is_function(term: Term, of: Term) -> bool:
        return knowledge.is_function(lam(point, term), of, context)

    for fact in _independences(unit, context):
        (monomial,) = polynomial(unit)
        X, Y = fact.conclusion.args
        if isinstance(mean, Conditional):
            if is_function(unit, X) and is_function(mean.given(point), Y):
                found = law("conditional_independent", context, fact, W=lam(point, unit), X=X, Y=Y, Z=mean.given)
                return mean.outcomes.holding(found)
            continue
        ours = tuple(item for item in monomial if is_function(item[0].term, X))
        theirs = tuple(item for item in monomial if item not in ours)
        if ours and theirs and is_function(monomial_term(theirs), Y):
            a, b = monomial_term(ours), monomial_term(theirs)
            found = law("independent_product", context, fact, V=lam(point, a), W=lam(point, b), X=X, Y=Y)
            return chained(mean.same(by_algebra(unit, a * b)), found)
        if unit.op == "inner" and not ours:
            for u, v in (unit.args, unit.args[::-1]):
                if is_function(u, X) and is_function(v, Y):
                    U, V = map(mean.outcomes.function, (u, v))
                    found = law("independent_inner", context, fact, U=U, V=V, X=X, Y=Y)
                    return chained(mean.same(by_algebra(unit, inner(u, v))), found)
    return None


def _independences(unit: Term, context: Context) -> Iterator[Theorem]:
    """Each fact `independent(X, Y)`, both ways round."""
    if INDEPENDENT.name not in operations(*context.formulas) or "independent_product" not in context.library:
        return
    for fact in (*plain_facts(context), *instances([unit], context.changed(effort=Effort.STANDARD))):
        for part in parts_of(fact):
            if is_call(part.conclusion, INDEPENDENT):
                yield part
                yield law("independence_symmetric", context, part, X=left(part), Y=right(part))
