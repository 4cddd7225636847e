"""The library's lemmas that a prover is built on, applied at values that it gives."""

from __future__ import annotations

from stabproof.kernel.logic import cite, instantiate
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import grants_finiteness
from stabproof.provers.steps import need, required
from stabproof.provers.tactics import applied, left, parts_of, specialize
from stabproof.terms.build import OO, conjuncts
from stabproof.terms.substitution import opened
from stabproof.terms.tree import Operand, Term, lam


def law(name: str, context: Context, /, *known: Theorem, **values: Operand) -> Theorem:
    """What a lemma of the library finally asserts. Those of its hypotheses that are not `known` are proved."""
    return parts_of(whole_law(name, context, *known, **values))[-1]


def whole_law(name: str, context: Context, /, *known: Theorem, **values: Operand) -> Theorem:
    """The same, with every part of its conclusion."""
    with context.clock.paused():
        lemma = required(context.library.get(name))
    theorem = specialize(cite(*lemma), values)
    if theorem.conclusion.op == "implies":
        given = {each.conclusion: each for each in known}
        theorem = applied(theorem, *(given.get(part) or _premise(part, context) for part in conjuncts(left(theorem))))
    return theorem


def _premise(formula: Term, context: Context) -> Theorem:
    """Most say that something is integrable, which one hypothesis may grant at once."""
    size = formula.args[0] if formula.op == "lt" and formula.args[1] == OO else formula
    granting = next(filter(grants_finiteness, context.facts), None)
    if granting is not None and size.op in ("integ", "has_integ") and size.args[0].args[0].op == "abs":
        outcome, body = opened(size.args[0])
        return parts_of(instantiate(granting, lam(outcome, body.args[0])))[formula.op == "lt"]
    return need(context, formula, Effort.STANDARD)
