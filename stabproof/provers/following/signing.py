"""The sign of a term, read off its form and the facts on its leaves. No solver is asked, so a failure is cheap."""

from __future__ import annotations

from functools import cache

from stabproof.kernel.logic import discharge, generalize, instantiate, modus_ponens, tautology
from stabproof.kernel.signs import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    possible_signs,
    sign,
    stated_sign,
    weighted_sum,
)
from stabproof.kernel.smt import smt
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.sums import ranges
from stabproof.provers.algebra.combination import by_combination
from stabproof.provers.algebra.signs import Signed
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import facts_on
from stabproof.provers.steps import PATIENCE, attempt, generalized, inside, is_finite_sum, required
from stabproof.provers.tactics import applied, assume, by_cases, carry, choice, instance, left, parts_of, restate
from stabproof.terms.build import ZERO, all_of, declare, eq, forall, implies, ne, negation, ranged
from stabproof.terms.sorts import INT, REAL, function
from stabproof.terms.tree import Term, lam, make, var
from stabproof.vocabulary.matrices import OPERATOR_NORM

_BRIEF = 0.04  # seconds for an operation that has no rule here
_THROUGH = frozenset("add mul div neg pow abs sqrt min max atan sinh tanh erf Gamma factorial".split())
_LEAVES = frozenset("var apply add norm inner".split())


def has_sign(goal: Term, context: Context) -> Theorem | None:
    """A comparison of a real term with 0."""
    stated = stated_sign(goal)
    if stated is None or not (found := signs_in(stated[0], context)).signs <= stated[1]:
        return None
    return sign(goal, *found.premises)


def signs_in(term: Term, context: Context) -> Signed:
    return context.kept(("plain signs", term), lambda: _signs_in(term, context))


def _signs_in(term: Term, context: Context) -> Signed:
    if term.sort not in (INT, REAL):
        return Signed(ANY)
    if len((found := _given(term, [])).signs) == 1:
        return found
    context.check_time()
    if term.op in _THROUGH:
        found = _given(term, [each for arg in term.args for each in signs_in(arg, context).premises])
    elif term.op not in _LEAVES and (known := attempt(_of_operation, term, context)) is not None:
        found = _given(term, [known])
    if len(found.signs) == 1:
        return found
    facts = facts_on(term, context) if term.op == "apply" else None
    for formula in (term > 0, term < 0, term >= 0, term <= 0, ne(term, 0)):
        wanted = required(stated_sign(formula))[1]
        if not found.signs <= wanted and len(found.signs & wanted) > (0 in wanted):
            if (proof := by_combination(formula, context, facts)) is not None:
                found = _given(term, [*found.premises, proof])
    return found


def _given(term: Term, premises: list[Theorem]) -> Signed:
    known = dict[Term, frozenset[int]]()
    for part, signs in (required(stated_sign(each.conclusion)) for each in premises):
        known[part] = known.get(part, ANY) & signs
    return Signed(possible_signs(term, known), tuple(dict.fromkeys(premises)))


def _of_operation(term: Term, context: Context) -> Theorem | None:
    if is_finite_sum(term):
        return _of_sum(term, context)
    if term.op == "ite":
        return attempt(_of_choice, term >= 0, term, context) or _of_choice(term <= 0, term, context)
    if is_operator_norm(term):
        parts = parts_of(required(context.lemma("operator_norm_squared", A=term.args[0])))
        return restate(next(each for each in parts if each.conclusion.op == "le"), term >= 0)
    return context.prove_within(_BRIEF, term >= 0, Effort.QUICK)


def is_operator_norm(term: Term) -> bool:
    return term.op == "call" and term.data[0].name == OPERATOR_NORM.name


def _of_choice(goal: Term, term: Term, context: Context) -> Theorem:
    test, *values = term.args
    cases = []
    for case, value in zip((test, negation(test)), values, strict=True):
        signed = has_sign(
            make(goal.op, *(value if side == term else side for side in goal.args)), context.assuming(case)
        )
        cases.append(carry(required(signed), goal, tautology(eq(term, value), choice(term), assume(case))))
    return by_cases(test, *cases)


def _of_sum(term: Term, context: Context) -> Theorem | None:
    (body, low, high), within = term.args, inside(term, context)
    found, zero = signs_in(within.body, within.context), within.function(ZERO)
    if found.signs <= NONNEGATIVE:
        each = within.everywhere(sign(within.body >= 0, *found.premises))
        if found.signs <= POSITIVE and (filled := by_combination(low <= high, context)) is not None:
            positive = within.everywhere(sign(within.body > 0, *found.premises))
            itself = required(context.stated(low <= low))
            first = applied(instantiate(positive, low), itself, filled)
            return weighted_sum(term > 0, (1, 1), first, below_sum(term, low, context, each, itself, filled))
        return restate(ranges.law("monotone", term, context, each, f=zero, g=body), term >= 0)
    if found.signs <= NONPOSITIVE:
        each = within.everywhere(sign(within.body <= 0, *found.premises))
        return restate(ranges.law("monotone", term, context, each, f=body, g=zero), term <= 0)
    return None


def below_sum(whole: Term, place: Term, context: Context, *premises: Theorem) -> Theorem:
    """The term at this place is at most the sum, given that none is negative and that the place is in the range."""
    with context.clock.paused():  # the law is derived once in a process
        law = _term_law()
    return applied(instantiate(law, *whole.args, place), *premises)


@cache
def _term_law() -> Theorem:
    (a, b, j, k), f = declare("a b j k", INT), var("f", function(INT, REAL))
    signs = forall(k, implies(all_of(a <= k, k <= b), f(k) >= 0))
    given = all_of(signs, a <= j, j <= b)
    facts = parts_of(assume(given))
    steps = [instance("sums.split", f=f, a=a, b=b, c=j), instance("sums.split", f=f, a=a, b=j, c=j - 1)]
    for low, high in ((a, j - 1), (j + 1, b)):
        ordered = instance("sums.monotone", f=lam(k, 0), g=f, a=low, b=high)
        each = smt(left(ordered).args[0](k), "mixed", PATIENCE, instantiate(facts[0], k), *facts[1:])
        steps.append(modus_ponens(ordered, generalize(each, k)))
    single = instance("sums.single", f=f, a=j)
    proof = smt(f(j) <= ranged("sum", f(k), k, a, b), "linear", PATIENCE, single, *steps, *facts[1:])
    return generalized(discharge(proof, given), f, a, b, j)
