"""The jobs behind `derive` and `solve`. Each gives terms, and the proofs of what `claims` says of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from stabproof.kernel.logic import modus_ponens
from stabproof.kernel.theorem import Lemma, Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.deriving import claims
from stabproof.provers.deriving.closed_forms import closed_form, values_of
from stabproof.provers.deriving.conditions import Solution, Solver
from stabproof.provers.deriving.inverses import Shape, shape_of
from stabproof.provers.deriving.notation import same, size, tidied
from stabproof.provers.deriving.optima import optimised
from stabproof.provers.deriving.recurrences import NeedsStart, unroll
from stabproof.provers.methods import Method
from stabproof.provers.numerics.witnesses import satisfy
from stabproof.provers.steps import attempt, continued, outermost, proves
from stabproof.provers.strategy import new_context
from stabproof.provers.tactics import assume, carry, cut, left, reflexive, right, symmetric, transitive
from stabproof.provers.task import Attempt
from stabproof.terms.build import TRUE, all_of, conjuncts, eq, maximum, minimum
from stabproof.terms.claims import Claim
from stabproof.terms.definedness import defined
from stabproof.terms.printing import to_text
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term


class Derived(NamedTuple):
    relation: str
    value: Term
    attempt: Attempt
    points: Sequence[Term] = ()
    attained: Attempt | None = None


class Solved(NamedTuple):
    condition: Term
    sufficient: Attempt
    necessary: Attempt | None


def derive(
    expression: Term, hypotheses: Sequence[Term], seconds: float, library: Mapping[str, Lemma]
) -> Derived | None:
    given = tuple(hypotheses)
    context = new_context(map(assume, Claim(given, TRUE).facts), seconds, library)
    try:
        for method in (_tuned, _unrolled, _substituted):
            if (
                found := context.limited(0.9 * context.remaining, partial(attempt, method, expression, given))
            ) is not None:
                return found
    except NeedsStart as missing:
        return Derived("=", expression, Attempt(blocked=f"to unroll it, add the hypothesis {to_text(missing.args[0])}"))
    closed = closed_form(expression, given, context.remaining, library)
    return None if closed is None else Derived("=", closed[0], closed[2])


def _concluded(formula: Term, given: tuple[Term, ...], method: str, context: Context, *known: Theorem) -> Attempt:
    """The formula with its conditions of definedness."""
    return Attempt(proves(Claim(given, formula).target, context.knowing(*known)), method=method)


def _defined_away(term: Term, context: Context) -> Theorem:
    """term = the same with each variable that a hypothesis defines replaced."""
    equations = [fact for fact in context.facts if fact.conclusion.op == "eq" and not _is_initial(fact.conclusion)]
    turned = (each if left(each).op == "var" else symmetric(each) for each in equations)
    definitions = {left(each): each for each in turned if left(each).op == "var" and left(each) not in right(each).free}
    result = reflexive(term)
    for _ in definitions:
        result = continued(result, *(each for name, each in definitions.items() if name in right(result).free))
    return result


def _is_initial(equation: Term) -> bool:
    """`a(0) = D` says what a(0) is, and does not define D."""
    return equation.args[0].op != "var" and "apply" in operations(equation.args[0])


def _shortened(equation: Theorem, context: Context) -> Theorem:
    return transitive(equation, tidied(right(equation), context))


def _tuned(expression: Term, given: tuple[Term, ...], context: Context) -> Derived | None:
    if not outermost(expression, "inf", "sup"):
        return None
    opened = _defined_away(expression, context)
    found = optimised(right(opened), context)
    equation = transitive(opened, found.equation)
    equation = equation if right(opened).op in ("inf", "sup") else _shortened(equation, context)
    value = right(equation)
    answer = Derived("=", value, _concluded(eq(expression, value), given, Method.OPTIMISATION, context, equation))
    if found.points is None:
        return answer
    attained = context.limited(context.remaining, partial(attempt, _attained, expression, value, found.points, given))
    return answer if attained is None else answer._replace(points=found.points, attained=attained)


def _attained(
    expression: Term, value: Term, points: Sequence[Term], given: tuple[Term, ...], context: Context
) -> Attempt:
    _, formula = claims.attainment(expression, value, points)
    opened = _defined_away(conjuncts(formula)[-1].args[0], context)
    reached = attempt(same, right(opened), value, context)
    return _concluded(formula, given, Method.SUBSTITUTION, context, *([transitive(opened, reached)] if reached else []))


def _unrolled(expression: Term, given: tuple[Term, ...], context: Context) -> Derived | None:
    if "apply" not in operations(expression) or (found := unroll(expression, context)) is None:
        return None
    change = _defined_away(found.value, context)
    if right(change) != found.value or not outermost(found.value, "pow", "max") or "sum" in operations(expression):
        change = _shortened(change, context)
    formula = claims.related(expression, found.relation, right(change))
    proof = _concluded(formula, given, Method.INDUCTION, context, carry(found.theorem, formula, change))
    return Derived(found.relation, right(change), proof)


def _substituted(expression: Term, given: tuple[Term, ...], context: Context) -> Derived | None:
    equation = _defined_away(expression, context)
    is_new = right(equation) != expression
    if not operations(expression).isdisjoint(("sum", "integral", "sum_ext", "integral_ext", "integ", "call")):
        if not is_new:
            return None
        for value in values_of(right(equation), context)[:1]:
            equation = transitive(equation, proves(eq(right(equation), value), context))
    equation = _shortened(equation, context)
    if not is_new and size(right(equation)) >= size(expression):
        return None
    return Derived(
        "=",
        right(equation),
        _concluded(equation.conclusion, given, Method.SUBSTITUTION if is_new else Method.ALGEBRA, context, equation),
    )


def solve(claim: Claim, x: Term, seconds: float, library: Mapping[str, Lemma]) -> Solved | None:
    context = new_context(map(assume, claim.facts), seconds, library)
    domain = context.assuming(defined(claim.conclusion))
    settings = [domain] if domain.quick(x > 0) else [domain, domain.assuming(x > 0)]
    for may_assume in (False, True):
        for setting in settings:
            found = setting.limited(0.6 * context.remaining, partial(attempt, _isolated, claim, x, may_assume))
            answer = found and context.limited(0.8 * context.remaining, partial(attempt, _answered, claim, x, found))
            if answer is not None:
                return answer
    return None


def _isolated(claim: Claim, x: Term, may_assume: bool, context: Context) -> Solution:
    return Solver(x, context, may_assume).solved(claim.conclusion)


def _answered(claim: Claim, x: Term, found: Solution, context: Context) -> Solved:
    core = _merged(found.condition, x, context)
    provisos: list[Term] = []
    owed = {part for each in found.forward.hypotheses for part in conjuncts(each)} - set(claim.facts)
    for premise in sorted(owed, key=lambda each: (x in each.free, size(each), repr(each))):
        if not context.assuming(core, *provisos).prove_within(1, premise):
            provisos.append(premise)
    condition = all_of(core, *provisos)
    stated = claims.sufficiency(claim, condition)
    inside = context.assuming(*stated.facts)
    if condition == claim.conclusion or inside.limited(1, partial(satisfy, stated)) is None:
        raise Rejected("the condition says nothing new, or is never met")
    return Solved(
        condition, _from(found.forward, stated, inside), _converse(found, claims.necessity(claim, condition), context)
    )


def _from(implication: Theorem, claim: Claim, context: Context) -> Attempt:
    """The claim, by an implication whose premise and own hypotheses follow from the claim's."""
    owed = [proves(each, context) for each in sorted(implication.hypotheses - set(claim.facts), key=repr)]
    reached = modus_ponens(cut(implication, *owed), proves(left(implication), context))
    return Attempt(proves(claim.target, context.knowing(reached)), method=Method.SOLVING)


def _converse(found: Solution, claim: Claim, context: Context) -> Attempt | None:
    if found.backward is None:
        return None
    return context.assuming(*claim.facts).limited(context.remaining / 2, partial(attempt, _from, found.backward, claim))


def _merged(condition: Term, x: Term, context: Context) -> Term:
    """Without the bounds that the hypotheses give, and with those on one side as one `max` or `min`."""
    groups: dict[str, list[Term]] = {}
    others = []
    for part in conjuncts(condition):
        if context.prove_within(0.3, part, Effort.STANDARD):
            continue
        if part.op in ("le", "lt") and x in part.args:
            shape = shape_of(part, x)
            groups.setdefault(shape.sign, []).append(shape.right)
        else:
            others.append(part)
    bounds = (
        Shape(x, sign, ends[0] if len(ends) == 1 else (minimum if "<" in sign else maximum)(*ends)).formula
        for sign, ends in sorted(groups.items(), reverse=True)
    )
    return all_of(*bounds, *others)
