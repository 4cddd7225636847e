"""Divergences between two Gaussians, replaced by their closed forms."""

from __future__ import annotations

from stabproof.kernel.logic import generalize, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.measure.known_integrals import evaluated
from stabproof.provers.measure.reading import divergence_of, mentions
from stabproof.provers.tactics import across, replacing, right, transitive
from stabproof.terms.build import declare, eq, exp, norm
from stabproof.terms.sorts import VEC
from stabproof.terms.substitution import operations, substitute, subterms
from stabproof.terms.tree import Definition, Term
from stabproof.terms.vocabulary import CHI2, DIVERGENCES, HELLINGER2, KL, NORMAL

_u, _v = declare("u v", VEC)
_d = norm(_u - _v) ** 2
FORMS = {KL: _d / 2, CHI2: exp(_d) - 1, HELLINGER2: 2 - 2 * exp(-_d / 8)}


def is_normal(term: Term) -> bool:
    return term.op == "call" and term.data[0].label == NORMAL.label


def closed_forms(*terms: Term) -> dict[Term, Term]:
    """The value, not yet proved, of each divergence between Gaussians in the terms."""
    return {
        part: substitute(FORMS[found], {_u: part.args[0].args[0], _v: part.args[1].args[0]})
        for part in subterms(*terms)
        if (found := divergence_of(part)) and found in FORMS and all(map(is_normal, part.args))
    }


def _equation(call: Term, context: Context) -> Theorem | None:
    definition = DIVERGENCES[call.data[0].name]
    derived: dict[Definition, Theorem] = context.shared("forms for Gaussians", dict)
    if definition not in derived:
        plain = context.blank()
        value = evaluated(definition(NORMAL(_u), NORMAL(_v)), plain)
        tidy = value and plain.prove(eq(right(value), FORMS[definition]), Effort.STANDARD)
        if value is None or tidy is None:
            return None
        derived[definition] = generalize(generalize(transitive(value, tidy), _v), _u)
    return instantiate(derived[definition], *(each.args[0] for each in call.args))


def by_closed_forms(goal: Term, context: Context) -> Theorem | None:
    if NORMAL.name not in operations(goal) or not closed_forms(goal):
        return None
    equations = [found for call in closed_forms(goal, *context.formulas) if (found := _equation(call, context))]
    change = replacing(goal, *equations)
    if closed_forms(right(change)):
        return None
    inner = context.only(across(replacing(fact.conclusion, *equations), fact) for fact in context.facts)
    if not mentions(right(change)):
        inner = inner.changed(effort=Effort.FULL)  # no other method on integrals has anything to add
    found = inner.prove(right(change))
    return None if found is None else across(change, found)
