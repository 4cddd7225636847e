"""Replacing sums and integrals by closed forms, and statements that they exist by true or false."""

from __future__ import annotations

from typing import NamedTuple

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.logic import tautology
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.accumulation.linear import line, numeral
from stabproof.provers.context import Context, Effort
from stabproof.provers.steps import (
    attempt,
    decided,
    in_cases,
    instead,
    is_comparison,
    outermost,
    proves,
    remembered,
    required,
    rewritten,
    use,
)
from stabproof.provers.tactics import (
    assume,
    by_cases,
    carry,
    choice,
    left,
    restate,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import FALSE, OO, TRUE, all_of, any_of, eq, ite, negation
from stabproof.terms.sorts import EXT, VEC, within
from stabproof.terms.substitution import operations, substitute, variables
from stabproof.terms.tree import Term, make

_EXISTENCE = {"sum": "summable", "integral": "integrable"}
_ORDINARY = {"summable": "sum", "sum_ext": "sum", "integrable": "integral", "integral_ext": "integral"}


class Value(NamedTuple):
    """That a sum or an integral exists, and what it equals; or that it does not exist, and no equation."""

    existence: Theorem
    equation: Theorem | None = None

    @property
    def term(self) -> Term:
        return right(required(self.equation))


def exists(term: Term) -> Term:
    return make(_EXISTENCE[term.op], *term.args)


def ordinary(term: Term) -> Term:
    """The sum or the integral of which a term speaks."""
    return make(_ORDINARY.get(term.op, term.op), *term.args)


def stated(theorem: Theorem) -> Value:
    """From an axiom's conclusion that something exists and has a value."""
    return Value(*(tautology(part, theorem) for part in theorem.conclusion.args))


def value_of(term: Term, context: Context) -> Value | None:
    """A closed form of a sum or an integral, or a proof that it diverges."""

    def compute() -> Value | None:
        if term.sort != VEC and (given := _given(term, context) or _pinned(term, context)) is not None:
            return given
        return context.engine.value(term, context)

    return remembered(context, ("value", term), compute)


def existence_of(term: Term, context: Context) -> Theorem | None:
    """That the series or the integral exists, or that it does not."""
    return remembered(context, ("existence", term), lambda: context.engine.existence(term, context))


def _given(term: Term, context: Context) -> Value | None:
    """The value that the facts state."""
    facts = {fact.conclusion: fact for fact in context.facts}
    for formula, fact in facts.items():
        if formula.op == "eq" and formula.args[0] == term and operations(formula.args[1]).isdisjoint(_EXISTENCE):
            if term.op == "integral" and exists(term) in facts:
                return Value(facts[exists(term)], fact)
    return None


def _pinned(term: Term, context: Context) -> Value | None:
    """The value, after putting in what an equation among the facts says of a variable."""
    for fact in context.facts:
        if fact.conclusion.op == "eq" and (variable := left(fact)).op == "var" and variable in term.free:
            if not right(fact).free and within(right(fact).sort, variable.sort):
                value = required(value_of(substitute(term, {variable: right(fact)}), context))
                if value.equation is None:
                    return Value(carry(value.existence, negation(exists(term)), fact))
                return Value(
                    carry(value.existence, exists(term), fact), carry(value.equation, eq(term, value.term), fact)
                )
    return None


def _on_the_edge(condition: Term, context: Context) -> Context:
    """With the equation, solved for a variable, that may be all that is left once the condition is denied."""
    relation = condition.args[0] if condition.op == "not" else condition
    if not is_comparison(relation) or (edge := context.quick(eq(*relation.args))) is None:
        return context
    for variable in variables(relation):
        shape = line(relation.args[0] - relation.args[1], variable)
        if shape is not None and numeral(shape[1]):
            return context.knowing(restate(edge, eq(variable, normal_form(-shape[0] / shape[1]))))
    return context.knowing(edge)


def either(condition: Term, term: Term, context: Context) -> Value:
    """A value found in two cases: that of the first if it serves for both, and otherwise a choice between the two."""
    when, unless = context.assuming(condition), _on_the_edge(condition, context.assuming(negation(condition)))
    main, other = required(value_of(term, when)), required(value_of(term, unless))
    if main.equation is None or other.equation is None:
        if main.equation is not other.equation:
            raise Rejected("it exists in one case only")
        return Value(by_cases(condition, main.existence, other.existence))
    same = decided(eq(other.term, main.term), unless)
    if same is not None:
        equations = [main.equation, transitive(other.equation, same)]
    else:
        value = ite(condition, main.term, other.term)
        equations = [
            transitive(equation, symmetric(tautology(eq(value, right(equation)), choice(value), assume(case))))
            for equation, case in ((main.equation, condition), (other.equation, negation(condition)))
        ]
    return Value(by_cases(condition, main.existence, other.existence), by_cases(condition, *equations))


def settled(theorem: Theorem) -> Theorem:
    """`A = true` from A, or `A = false` from its negation."""
    denied = theorem.conclusion.op == "not"
    return tautology(eq(left(theorem), FALSE) if denied else eq(theorem.conclusion, TRUE), theorem)


def extended(term: Term, existence: Theorem, context: Context) -> Theorem:
    """An extended sum or integral equals the ordinary one, or oo, as the theorem says that that exists or not."""
    function, low, high = term.args
    if term.op == "sum_ext":
        law = use("sums.extended", context, f=function, low=low, high=high)
    else:
        law = use("integrals.extended", context, f=function, a=low, b=high)
    value = OO if existence.conclusion.op == "not" else right(law).args[1]
    chosen = tautology(eq(right(law), value), choice(right(law)), existence)
    return transitive(law, chosen)


def equation_for(term: Term, context: Context) -> Theorem | None:
    """What a sum, an integral, an extended one or a statement of existence comes to, by a closed form."""
    value = value_of(ordinary(term), context)
    if value is None:
        return None
    if term.op in _EXISTENCE:
        return value.equation
    if term.op in _EXISTENCE.values():
        return settled(value.existence)
    link = extended(term, value.existence, context)
    return link if value.equation is None else transitive(link, value.equation)


def by_values(goal: Term, context: Context) -> Theorem | None:
    # For mere existence, `by_existence` has cheaper methods than a thorough search for the value.
    routine = context.changed(effort=min(context.effort, Effort.STANDARD))
    found = (
        attempt(equation_for, term, routine if term.op in _EXISTENCE.values() else context)
        for term in outermost(goal, *_EXISTENCE, *_ORDINARY)
    )
    equations = [each for each in found if each is not None]
    return rewritten(goal, equations, context, _without_constants) if equations else None


def _without_constants(goal: Term, context: Context) -> Theorem:
    """The goal, once the `true` and `false` that stand in it are worked out."""
    if goal.op == "eq" and is_comparison(goal) and operations(goal).isdisjoint({*_EXISTENCE, "Gamma", "factorial"}):
        from stabproof.provers.accumulation.analysis import identical

        if (same := attempt(identical, *goal.args, context)) is not None:
            return same
    plain = _folded(goal)
    return tautology(goal, instead(plain, context))


def _folded(formula: Term) -> Term:
    if formula.op == "not":
        return negation(_folded(formula.args[0]))
    if formula.op in ("and", "or"):
        return (all_of if formula.op == "and" else any_of)(*map(_folded, formula.args))
    return formula


def by_existence(goal: Term, context: Context) -> Theorem | None:
    """Decide by comparison whether what has no closed form exists. An extended term is finite or not, case by case."""
    equations, undecided = [], []
    for term in outermost(goal, *_ORDINARY):
        existence = attempt(lambda each: existence_of(ordinary(each), context), term)
        if existence is None:
            undecided += [term] if term.sort == EXT and term.args[0].sort.parts[1] != EXT else []
        else:
            equations.append(extended(term, existence, context) if term.sort == EXT else settled(existence))
    if equations:
        return rewritten(goal, equations, context, _without_constants)
    return in_cases(exists(ordinary(undecided[-1])), goal, context, proves) if undecided else None
