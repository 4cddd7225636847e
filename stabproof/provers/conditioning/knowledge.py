"""What is known given Z: a term is measurable if it takes one value at any two outcomes at which Z does."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from stabproof.kernel.logic import congruence, discharge, extensionality, generalize, instantiate, tautology, unfold
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of, instances_at
from stabproof.provers.matching import head, match
from stabproof.provers.measure.reading import applied_to
from stabproof.provers.steps import attempt, first, generalized, inside, is_finite_sum, need, required, use
from stabproof.provers.tactics import (
    across,
    applied,
    assume,
    by_algebra,
    carry,
    cut,
    instance,
    left,
    reflexive,
    restate,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import FALSE, eq, is_call, negation
from stabproof.terms.sorts import INT, MAT, OMEGA, VEC
from stabproof.terms.substitution import opened, substitute
from stabproof.terms.tree import Term, lam, make
from stabproof.vocabulary.probability import HISTORY, IS_FILTRATION, MEASURABLE

_DEEPEST = 3  # facts, each resting on the next


def is_symbol(term: Term, outcome: Term) -> bool:
    """Whether it is a function at the outcome itself, and at other arguments that are not random."""
    if term.op != "apply":
        return False
    function, argument = term.args
    return (
        outcome not in function.free
        if argument == outcome
        else outcome not in argument.free and is_symbol(function, outcome)
    )


def is_function(value: Term, given: Term, context: Context) -> bool:
    """Whether the first random element is measurable with respect to the second."""
    goal = MEASURABLE(value, given)
    return context.kept(goal, lambda: attempt(by_measurability, goal, context)) is not None


def by_measurability(goal: Term, context: Context) -> Theorem | None:
    if not is_call(goal, MEASURABLE):
        return None
    value, given = goal.args
    meaning = unfold(goal)
    one = context.fresh("ω", OMEGA, goal)
    other = context.fresh("ω", OMEGA, goal, one)
    same = _Agreement(given, one, other).of(value(one), context, 0)
    return across(meaning, generalized(discharge(same, eq(given(one), given(other))), one, other))


def by_agreement(goal: Term, context: Context) -> Theorem | None:
    """Measurability as the axioms spell it: an equation between two outcomes, from another."""
    points = {each for each in goal.free if each.sort == OMEGA}
    if goal.op != "eq" or len(points) != 2:
        return None
    for fact in context.facts:
        if fact.conclusion.op == "eq" and points <= fact.conclusion.free:
            one, other = sorted(points, key=lambda each: each not in left(fact).free)
            return cut(_Agreement(lam(one, left(fact)), one, other).of(goal.args[0], context, 0), fact)
    return None


class _Agreement:
    """Equations between a term at one outcome and at another, assuming that what is given agrees at the two."""

    def __init__(self, given: Term, one: Term, other: Term) -> None:
        self.one, self.other = one, other
        self.observed = list(_components(assume(eq(given(one), given(other)))))

    def of(self, term: Term, context: Context, depth: int) -> Theorem:
        if self.one not in term.free:
            return reflexive(term)
        goal = eq(term, substitute(term, {self.one: self.other}))
        for each in self.observed:
            if any(True for _ in match(left(each), term, frozenset(), {})):
                return restate(each, goal)
        plans: list[Callable[[Term, Context, int], Theorem | None]]
        if is_symbol(term, self.one):
            plans = [self._conditional, self._earlier, self._stated, self._in_history, self._defined]
        else:
            plans = [self._by_parts, self._stated]
        return restate(required(first(plans, term, context, depth)), goal)

    def _by_parts(self, term: Term, context: Context, depth: int) -> Theorem:
        there = substitute(term, {self.one: self.other})
        if term.op == "lam":
            return extensionality(generalize(self.of((at := context.opened(term, there))[1], context, depth), at[0]))
        if is_finite_sum(term) and self.one not in term.args[1].free | term.args[2].free:
            within = inside(term, context, there)
            each = within.everywhere(self.of(within.body, within.context, depth))
            name = "sums.termwise" + {VEC: "_vectors", MAT: "_matrices"}.get(term.sort, "")
            return use(name, context, each, f=term.args[0], g=there.args[0], a=term.args[1], b=term.args[2])
        return congruence(term, there, *(self.of(arg, context, depth) for arg in term.args))

    def _through(self, measurable: Theorem, context: Context, depth: int) -> Theorem:
        """From `measurable(X, Y)`, where Y is known."""
        if depth == _DEEPEST:
            raise Rejected("the chain of facts is too long")
        law = instantiate(across(unfold(measurable.conclusion), measurable), self.one, self.other)
        return applied(law, self.of(measurable.conclusion.args[1](self.one), context, depth + 1))

    def _conditional(self, term: Term, context: Context, depth: int) -> Theorem | None:
        function = term.args[0]
        if function.op == "conditional":
            value, given = function.args
            law = instantiate(instance("conditioning.measurable", X=value, Z=given), self.one, self.other)
            return applied(law, self.of(given(self.one), context, depth))
        if function.op != "call" or is_call(function, HISTORY):
            return None
        here, there = (applied_to(unfold(function), point) for point in (self.one, self.other))
        return transitive(here, self.of(right(here), context, depth), symmetric(there))

    def _stated(self, term: Term, context: Context, depth: int) -> Theorem | None:
        for clause in (clause for fact in context.facts for clause in clauses_of(fact)):
            if is_call(clause.conclusion, MEASURABLE):
                for theorem in instances_at(
                    clause.theorem, clause.variables, clause.conclusion.args[0](self.one), term
                ):
                    if (fact := context.discharged(theorem, Effort.QUICK)) is not None:
                        if (found := attempt(self._through, fact, context, depth)) is not None:
                            return found
        return None

    def _earlier(self, term: Term, context: Context, depth: int) -> Theorem | None:
        """A σ-algebra of a filtration, where a later one is observed."""
        for fact in (fact for fact in context.facts if is_call(fact.conclusion, IS_FILTRATION)):
            growing = across(unfold(fact.conclusion), fact)
            index, member = opened(fact.conclusion.args[0], [term, *map(left, self.observed)])
            for now in _values(member(self.one), index, term):
                for later in (each for seen in self.observed for each in _values(member(self.one), index, left(seen))):
                    if (found := context.discharged(instantiate(growing, now, later), Effort.QUICK)) is not None:
                        return self._through(found, context, depth)
        return None

    def _in_history(self, term: Term, context: Context, depth: int) -> Theorem | None:
        """A variable whose history is observed, or a history of what is known."""
        if is_call(term.args[0], HISTORY):
            return self._of_history(term.args[0], context, depth)
        for seen in (each for each in self.observed if left(each).op == "apply"):
            if is_call(history := left(seen).args[0], HISTORY):
                index, member = opened(history.args[0], [term, history])
                for at in _values(member(self.one), index, term):
                    return context.discharged(instantiate(self._each_in(history, seen), at), Effort.QUICK)
        return None

    def _each_in(self, history: Term, seen: Theorem) -> Theorem:
        """That the two outcomes agree at each index: the other lies in its own class, and so in the first's."""
        own, ours = (applied_to(applied_to(unfold(history), point), self.other) for point in (self.other, self.one))
        trivial = across(by_algebra(right(own), make("true")), by_algebra(make("true"), make("true")))
        return across(ours, carry(across(own, trivial), left(ours), seen))

    def _of_history(self, history: Term, context: Context, depth: int) -> Theorem:
        """Its members agree. The last may do so for a reason of its own."""
        here, there = (applied_to(unfold(history), point) for point in (self.one, self.other))
        third, ours = context.opened(right(here), right(there))
        theirs, (family, _, high), k = right(there)(third), history.args, context.fresh("k", INT, history)
        within, is_last, member = ours.args[0](k).args[0], eq(high, k), family(k, self.one)
        goal, earlier = eq(member, family(k, self.other)), context.assuming(within, negation(is_last))
        last = carry(self.of(family(high, self.one), context.assuming(within), depth), goal, assume(is_last))
        others = attempt(self.of, member, earlier, depth) or need(earlier, FALSE, Effort.QUICK)
        same = tautology(goal, discharge(last, is_last), discharge(others, negation(is_last)))

        def implied(first: Term, second: Term) -> Theorem:
            at = carry(applied(instantiate(assume(first), k), assume(within)), second.args[0](k).args[1], same)
            return discharge(generalize(discharge(at, within), k), first)

        each = tautology(eq(ours, theirs), implied(ours, theirs), implied(theirs, ours))
        return transitive(here, extensionality(generalize(each, third)), symmetric(there))

    def _defined(self, term: Term, context: Context, depth: int) -> Theorem | None:
        """By an equation that holds at every outcome."""
        for clause in (clause for fact in context.facts for clause in clauses_of(fact)):
            if depth < _DEEPEST and clause.conclusion.op == "eq" and any(x.sort == OMEGA for x in clause.variables):
                pattern = clause.conclusion.args[0]
                here, there = (
                    next(instances_at(clause.theorem, clause.variables, pattern, each), None)
                    for each in (term, substitute(term, {self.one: self.other}))
                )
                if here and there and head(pattern) == "apply":
                    here, there = (required(context.discharged(each, Effort.QUICK)) for each in (here, there))
                    return transitive(here, self.of(right(here), context, depth + 1), symmetric(there))
        return None


def _components(same: Theorem) -> Iterator[Theorem]:
    yield same
    if left(same).op == "pair":
        for place, op in enumerate(("first", "second")):
            here, there = (by_algebra(side.args[place], make(op, side)) for side in same.conclusion.args)
            yield from _components(transitive(here, congruence(right(here), right(there), same), symmetric(there)))


def _values(pattern: Term, unknown: Term, term: Term) -> Iterator[Term]:
    return (values[unknown] for values in match(pattern, term, frozenset([unknown]), {}) if values)
