"""Signs: of a product from those of its factors, and of a sum from those of its terms."""

from __future__ import annotations

from typing import NamedTuple

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.signs import ANY, NONNEGATIVE, NONZERO, POSITIVE, Signs, possible_signs, sign, stated_sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.tactics import restate
from stabproof.terms.build import ZERO, ne, rational
from stabproof.terms.sorts import INT, REAL
from stabproof.terms.tree import Term, make

_THROUGH = frozenset("mul div neg pow abs sqrt atan sinh tanh erf Gamma factorial".split())


class Signed(NamedTuple):
    """The signs that a term can have, and premises from which the kernel's `sign` finds the same."""

    signs: Signs
    premises: tuple[Theorem, ...] = ()


def signs_of(term: Term, context: Context, effort: Effort = Effort.QUICK) -> Signed:
    """What can be proved of a real term's sign, with this effort for each factor."""
    effort = min(effort, context.effort)
    return context.kept(("signs", term, effort), lambda: _signs_of(term, context, effort))


def _signs_of(term: Term, context: Context, effort: Effort) -> Signed:
    if term.sort not in (INT, REAL):
        return Signed(ANY)
    evident = possible_signs(term, {})
    if len(evident) == 1:
        return Signed(evident)
    if term.op in _THROUGH:
        found = _from(term, [each for arg in term.args for each in signs_of(arg, context, effort).premises])
        if found.signs != ANY:
            return found
        effort = Effort.QUICK
    for weak, strict in ((term >= 0, term > 0), (term <= 0, term < 0)):
        proof = context.quick(strict) or context.prove(weak, effort)
        if proof is not None:
            return _from(term, [context.prove(strict, effort) or proof])
    proof = context.quick(ne(term, 0))
    return _from(term, [] if proof is None else [proof])


def _from(term: Term, premises: list[Theorem]) -> Signed:
    known: dict[Term, Signs] = {}
    for premise in premises:
        stated = stated_sign(premise.conclusion)
        if stated is not None:
            known[stated[0]] = known.get(stated[0], ANY) & stated[1]
    return Signed(possible_signs(term, known), tuple(dict.fromkeys(premises)))


def sign_fact(term: Term, context: Context, effort: Effort = Effort.QUICK) -> Theorem | None:
    """The strongest comparison of the term with 0 that `signs_of` finds."""
    signs, premises = signs_of(term, context, effort)
    for formula in (term > 0, term < 0, term >= 0, term <= 0, ne(term, 0)):
        stated = stated_sign(formula)
        if stated is not None and signs <= stated[1]:
            return sign(formula, *premises)
    return None


def by_signs(goal: Term, context: Context) -> Theorem | None:
    """A comparison, from the sign of the difference of its sides: as written, then expanded."""
    relation = goal.args[0] if goal.op == "not" else goal
    if (
        relation.op not in ("le", "lt", "eq")
        or goal.op == "eq"
        or any(arg.sort not in (INT, REAL) for arg in relation.args)
    ):
        return None
    written = (
        [goal] if ZERO in relation.args else [make(goal.op, 0, goal.args[1] - goal.args[0])] if goal is relation else []
    )
    for form in dict.fromkeys([*written, normal_form(goal)]):
        stated = stated_sign(form)
        if stated is not None and (premises := _evidence(*stated, context)) is not None:
            return restate(sign(form, *premises), goal)
    return None


def _evidence(term: Term, wanted: Signs, context: Context) -> list[Theorem] | None:
    if possible_signs(term, {}) <= wanted:
        return []
    if term.op in _THROUGH:
        found = _from(term, [each for arg in term.args for each in signs_of(arg, context).premises])
        return list(found.premises) if found.signs <= wanted else None
    if term.op not in ("add", "min", "max"):
        return None
    allowed = NONNEGATIVE if wanted in (POSITIVE, NONZERO) else wanted | {0}
    if any((value := rational(arg)) is not None and (value > 0) - (value < 0) not in allowed for arg in term.args):
        if term.op == "add":
            return None
    premises: list[Theorem] = []
    for arg in term.args:
        found = signs_of(arg, context)
        if term.op == "add" and not found.signs <= allowed:
            return None
        premises += found.premises
    return premises if _from(term, premises).signs <= wanted else None
