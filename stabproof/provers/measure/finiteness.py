"""The quick facts on integrals, which definedness asks for: existence, finiteness, and that no sum is oo - oo."""

from __future__ import annotations

from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context
from stabproof.provers.measure import bounds
from stabproof.provers.measure.integrable import Integrable, existence, follows, granted
from stabproof.provers.measure.memo import recalled
from stabproof.provers.measure.reading import exposed, integrals_in, is_finiteness, mentions
from stabproof.provers.tactics import across, parts_of, right
from stabproof.terms.tree import Term


def by_finiteness(goal: Term, context: Context) -> Theorem | None:
    if not (is_finiteness(goal) and mentions(goal)):
        return None
    start = exposed(goal)
    found = _defined(right(start), context)
    return None if found is None else across(start, found)


def _defined(goal: Term, context: Context) -> Theorem | None:
    facts: list[Theorem] = []
    for atom in integrals_in(goal)[-1:] if goal.op == "has_integ" else integrals_in(goal):
        if (value := recalled(("value", atom), context) or granted(atom, context)) is not None:
            facts.append(existence(Integrable(value)) if goal.op == "has_integ" else value)
        elif goal.op == "has_integ" and (bound := recalled(("bound", atom.args[0], False), context)):
            facts += parts_of(bound)
        else:
            facts += bounds.of_nonnegative(atom.args[0], context)
    exact = [fact for fact in facts if fact.conclusion == goal]
    return exact[0] if exact else follows(goal, *facts) if facts else None
