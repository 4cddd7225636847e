"""Signs: of a product from those of its factors, and of a sum from those of its terms."""

from __future__ import annotations

from typing import NamedTuple

from stabproof.kernel.algebra import normal_form, polynomial
from stabproof.kernel.signs import ANY, NONNEGATIVE, NONZERO, Signs, possible_signs, sign, stated_sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.combination import by_combination, gap_of
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import facts_on
from stabproof.provers.methods import Method
from stabproof.provers.tactics import restate
from stabproof.terms.build import ne
from stabproof.terms.sorts import INT, REAL, is_number
from stabproof.terms.substitution import variables
from stabproof.terms.tree import Term

_THROUGH = frozenset("mul div neg pow abs sqrt atan sinh tanh erf Gamma factorial".split())


class Signed(NamedTuple):
    """The signs that a term can have, and premises from which the kernel's `sign` finds the same."""

    signs: Signs
    premises: tuple[Theorem, ...] = ()


def signs_of(term: Term, context: Context, effort: Effort = Effort.QUICK) -> Signed:
    """What can be proved of a real term's sign, with this effort for each factor."""
    effort = min(effort, context.effort)
    return context.kept(
        ("signs", term, effort, Method.LINEAR in context.excluded), lambda: _signs_of(term, context, effort)
    )


def _signs_of(term: Term, context: Context, effort: Effort) -> Signed:
    if term.sort not in (INT, REAL):
        return Signed(ANY)
    evident = possible_signs(term, {})
    if len(evident) == 1:
        return Signed(evident)
    context.check_time()
    premises: list[Theorem] = []
    if term.op in _THROUGH or term.op in ("add", "min", "max"):
        inner = effort if term.op in _THROUGH else Effort.QUICK
        premises = [each for arg in term.args for each in signs_of(arg, context, inner).premises]
    found = _from(term, premises)
    if len(found.signs) == 1:
        return found
    comparisons = [term > 0, term < 0, term >= 0, term <= 0, ne(term, 0)]
    facts = facts_on(term, context) if term.op in ("apply", "norm", "inner") else None
    for formula in comparisons:
        if _narrows(formula, found) and (proof := by_combination(formula, context, facts)) is not None:
            found = _from(term, [*found.premises, proof])
    if term.op in _THROUGH or (
        effort == Effort.QUICK and (facts is not None or (term.op == "add" and not _is_linear(term)))
    ):
        return found
    if effort > Effort.QUICK and all(is_number(name.sort) for name in term.free):
        found = _from(term, [*found.premises, *signs_of(term, context).premises])
        context = _among_numbers(context)
    # The other provers are asked for the weak comparison first: where that fails, so does the strict one.
    for weak, strict in ((term >= 0, term > 0), (term <= 0, term < 0)):
        if _narrows(weak, found) and (proof := context.prove(weak, effort)) is not None:
            found = _from(term, [*found.premises, proof])
        if (
            not _narrows(weak, found)
            and _narrows(strict, found)
            and (proof := context.prove(strict, effort)) is not None
        ):
            found = _from(term, [*found.premises, proof])
    if found.signs == ANY and term.op != "add" and (proof := context.quick(ne(term, 0))) is not None:
        return _from(term, [proof])
    return found


def _among_numbers(context: Context) -> Context:
    """Without the facts on vectors and functions, but with the signs that they give to numbers.

    Sample points can then show that most questions about a sign are in vain.
    """

    def reduced() -> Context:
        facts = [fact for fact in context.facts if all(is_number(name.sort) for name in fact.conclusion.free)]
        if len(facts) == len(context.facts):
            return context
        others = [fact.conclusion for fact in context.facts if fact not in facts]
        signs = [sign_fact(name, context) for name in variables(*others) if name.sort in (INT, REAL)]
        return context.only([*facts, *filter(None, signs)])

    narrow = context.kept("among numbers", reduced)
    return narrow.changed(
        deadline=context.deadline, effort=context.effort, depth=context.depth, excluded=context.excluded
    )


def _narrows(formula: Term, found: Signed) -> bool:
    """Whether the comparison could be true, and is not known yet."""
    stated = stated_sign(formula)
    return stated is not None and not found.signs <= stated[1] and len(found.signs & stated[1]) > (0 in stated[1])


def _is_linear(term: Term) -> bool:
    return all(sum(abs(float(n)) for atom, n in monomial if atom.term.free) <= 1 for monomial in polynomial(term))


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
    if goal.op == "eq" or gap_of(relation) is None:
        return None
    for form in dict.fromkeys([goal, normal_form(goal)]):
        stated = stated_sign(form)
        if stated is not None and (premises := _evidence(*stated, context)) is not None:
            return restate(sign(form, *premises), goal)
    return None


def _evidence(term: Term, wanted: Signs, context: Context) -> list[Theorem] | None:
    if possible_signs(term, {}) <= wanted:
        return []
    if term.op not in _THROUGH and term.op not in ("add", "min", "max"):
        return None
    allowed = NONNEGATIVE if wanted == NONZERO else wanted | {0}
    premises: list[Theorem] = []
    for arg in sorted(term.args, key=lambda each: bool(each.free)):
        found = signs_of(arg, context, context.effort if term.op in _THROUGH else Effort.QUICK)
        if term.op == "add" and not found.signs <= allowed:
            return None
        premises += found.premises
    return premises if _from(term, premises).signs <= wanted else None
