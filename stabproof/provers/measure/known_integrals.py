"""What is known of the integrals in a goal and its facts: signs, existence, finiteness and values.

Integrals are taken up from the smallest. One with a real value becomes a column, which later ones and the
multipliers of `comparison` may combine, and the value replaces it in the goal and in the facts.
"""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction

from stabproof.kernel.algebra import normal_form
from stabproof.kernel.evaluation import evaluate
from stabproof.kernel.logic import congruence
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import instances
from stabproof.provers.measure import bounds
from stabproof.provers.measure.elimination import eliminate
from stabproof.provers.measure.expansion import Monomial, as_sum, expand
from stabproof.provers.measure.finite_sums import integral_of_sum
from stabproof.provers.measure.gaussians import gaussian_integrals
from stabproof.provers.measure.integrable import (
    Integrable,
    combination,
    existence,
    follows,
    granted,
    with_body,
    with_value,
)
from stabproof.provers.measure.memo import recalled, remember
from stabproof.provers.measure.pointwise import Pointwise
from stabproof.provers.measure.reading import exposed, integrals_in, mentions
from stabproof.provers.methods import Method
from stabproof.provers.tactics import (
    across,
    by_algebra,
    left,
    reflexive,
    replacing,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import ONE, ZERO, absolute, eq, integ, real
from stabproof.terms.sorts import EXT, REAL, Sort, within
from stabproof.terms.substitution import replace, subterms
from stabproof.terms.tree import Term, make, num

_MOST_FROM_FACTS = 8


class Table:
    """`goal` is the formula with the values put in, and `equation` says that it equals the original."""

    def __init__(self, goal: Term, context: Context) -> None:
        self.equation = exposed(goal)
        self.context = _with_facts_exposed(self.goal, context)
        self.known: list[Integrable] = []
        self.open: list[Term] = []  # the integrals that were taken up, and may be infinite
        self._variables: dict[Sort, Term] = {}
        self._pointwise: dict[Term, Pointwise] = {}
        self._signs: dict[Term, bool] = {}
        self._values: dict[Term, Theorem] = {}

    @property
    def goal(self) -> Term:
        return right(self.equation)

    @property
    def algebra(self) -> Context:
        """A context in which integrals are mere atoms."""
        return self.context.without(Method.INTEGRATION)

    @property
    def whole(self) -> Context:
        """With the equations for the values too, for a goal that holds the integrals themselves."""
        return self.context.knowing(*(each.theorem for each in self.known))

    def variable(self, sort: Sort) -> Term:
        if sort not in self._variables:
            self._variables[sort] = self.context.fresh("x", sort, self.goal, *self._variables.values())
        return self._variables[sort]

    def variables(self) -> list[Term]:
        """One for each sort that has columns, those of the goal's integrals first."""
        functions = [atom.args[0] for atom in integrals_in(self.goal)] + [each.function for each in self.known[::-1]]
        return [self.variable(sort) for sort in dict.fromkeys(function.data for function in functions)]

    def exists(self, atom: Term) -> bool:
        return self.algebra.stated(make("has_integ", atom.args[0])) is not None

    def at(self, variable: Term) -> Pointwise:
        if variable not in self._pointwise:
            self._pointwise[variable] = Pointwise(self.whole, variable)
        return self._pointwise[variable]

    def columns(self, variable: Term) -> list[Integrable]:
        return [each for each in self.known if each.function.data == variable.sort]

    def is_nonnegative(self, known: Integrable) -> bool:
        if known.function not in self._signs:
            self._signs[known.function] = bool(bounds.of_nonnegative(known.function, self.context))
        return self._signs[known.function]

    def is_mass(self, known: Integrable) -> bool:
        return known.value == ONE and self.is_nonnegative(known)

    def learn(self, *theorems: Theorem) -> None:
        self.context = self.context.knowing(*(across(self.valued(each.conclusion), each) for each in theorems))
        self._pointwise.clear()

    def valued(self, term: Term) -> Theorem:
        """term = the same with the known values put in."""
        equation = reflexive(term)
        while mentions(now := right(equation)) and replace(now, self._changes()) != now:
            equation = transitive(equation, replacing(now, *self._values.values()))
        return equation

    def _changes(self) -> dict[Term, Term]:
        return {old: right(equation) for old, equation in self._values.items()}

    def survey(self) -> None:
        """Take up each integral of the goal, and those of the facts that may bear on it."""
        done: set[Term] = set()
        while pending := [atom for atom in self._atoms() if atom not in done]:
            stated = {atom: found for atom in pending if (found := self._stated(atom))}
            atom = next(iter(stated), pending[0])
            if inside := [part for part in integrals_in(atom.args[0]) if part in pending]:
                atom = inside[0]
            done.add(atom)
            if known := stated.get(atom) or self._take_up(atom):
                self._settle(known)
            else:
                self.open.append(atom)
        for atom in reversed(self.open[:]):
            if known := self._finite(atom):
                self._settle(known)

    def bound(self, atoms: Collection[Term]) -> None:
        """Show as many of these integrals finite as domination can."""
        for _ in range(2):
            before = len(self.open)
            for atom in [atom for atom in self.open if atom in atoms]:
                self._dominate(atom)
            if len(self.open) == before:
                break
        self.survey_again()

    def show_existence(self, atoms: Collection[Term]) -> None:
        """A bound on one side is enough for an integral to exist."""
        for atom in atoms:
            x = self.variable(atom.args[0].data)
            if atom in self.open and not self.exists(atom) and (known := self.integral(atom.args[0](x), x)):
                self._settle(known)
            for upward in (False, True):
                if atom in self.open and not self.exists(atom):
                    self.learn(*bounds.dominated(atom.args[0], self, upward))

    def survey_again(self) -> None:
        """Putting a value for an inner integral makes the outer one a new atom."""
        for atom in self._atoms():
            if atom not in self.open and atom not in self._values:
                if known := self._stated(atom) or self._take_up(atom):
                    self._settle(known)
                else:
                    self.open.append(atom)

    def _dominate(self, atom: Term) -> None:
        x = self.variable(atom.args[0].data)
        body = atom.args[0](x)
        if known := self.integral(body, x):
            return self._settle(known)
        for upward in (True, False):
            if not self._implied(atom < make("oo") if upward else atom > -make("oo"), atom):
                self.learn(*bounds.dominated(atom.args[0], self, upward))
        if known := self._finite(atom):
            self._settle(known)
        return None

    def _atoms(self) -> list[Term]:
        wanted = integrals_in(self.goal)
        ground = [fact for fact in self.context.formulas if fact.op != "forall" and mentions(fact)]
        sorts = {atom.args[0].data for atom in wanted}
        others = [
            atom for atom in integrals_in(*ground) if atom not in wanted and (atom.args[0].data in sorts or not wanted)
        ]
        others.sort(
            key=lambda atom: (bool(atom.free) and atom.free.isdisjoint(self.goal.free), len(atom.free - self.goal.free))
        )
        return [*integrals_in(*others[:_MOST_FROM_FACTS]), *wanted]

    def _stated(self, atom: Term) -> Integrable | None:
        for fact in self.context.facts:
            formula = fact.conclusion
            if formula.op == "eq" and atom in formula.args:
                turned = fact if formula.args[0] == atom else symmetric(fact)
                value = right(turned)
                if within(value.sort, REAL) and (value == real(atom) or atom not in subterms(value)):
                    return Integrable(turned)
        return None

    def _take_up(self, atom: Term) -> Integrable | None:
        x = self.variable(atom.args[0].data)
        body = atom.args[0](x)
        if (value := recalled(("value", atom), self.context)) is not None and not mentions(right(value)):
            return Integrable(value)
        if known := self.integral(body, x):
            return known
        self.learn(*bounds.signed(atom.args[0], self.at(x)))
        return self._finite(atom)

    def _finite(self, atom: Term) -> Integrable | None:
        found = self._implied(eq(atom, real(atom)), atom) or granted(atom, self.context)
        return None if found is None else Integrable(found)

    def _implied(self, goal: Term, atom: Term) -> Theorem | None:
        normal = normal_form(atom)
        facts = [
            fact
            for fact in self.context.facts
            if fact.conclusion.op != "forall" and normal in map(normal_form, integrals_in(fact.conclusion))
        ]
        try:
            return follows(goal, *facts) if facts else None
        except Rejected:
            return None

    def _settle(self, known: Integrable) -> None:
        atom, value, function = left(known.theorem), known.value, known.function
        facts = [existence(known)]
        if value == real(atom):
            facts += bounds.of_nonnegative(function, self.context)
        remember(("value", atom), known.theorem, self.context)
        self.known.append(known)
        self.open = [each for each in self.open if each != atom]
        self._values[atom] = known.theorem
        self._values[real(atom)] = (
            reflexive(value)
            if value == real(atom)
            else transitive(congruence(real(atom), real(value), known.theorem), by_algebra(real(value), value))
        )
        self.equation = transitive(self.equation, self.valued(self.goal))
        kept = [fact for fact in self.context.facts if fact.conclusion != known.theorem.conclusion]
        self.context = self.context.only(across(self.valued(fact.conclusion), fact) for fact in kept)
        self.learn(*facts)

    def integral(self, body: Term, variable: Term) -> Integrable | None:
        """The integral of a linear combination of the columns, of Gaussians, and of finite sums of such."""
        columns = self.columns(variable)
        for known in columns:
            if known.function(variable) == body:
                return known
        if body.sort == EXT:
            return None
        if variable not in body.free:
            return self._constant(body, variable)
        weights, rest = eliminate(body, [each.function(variable) for each in columns], variable)
        if rest:
            for monomial in rest:
                if not (found := self._basic(monomial, variable)):
                    return None
                columns += found
            weights, rest = eliminate(body, [each.function(variable) for each in columns], variable)
        if rest:
            return None
        whole = combination(variable.sort, [(as_sum(w), each) for w, each in zip(weights, columns, strict=True) if w])
        same = self.at(variable).prove(eq(body, whole.function(variable)), Effort.STANDARD)
        if same is None:
            return None
        whole = with_body(whole, variable, same)
        tidy = self.algebra.quick(eq(whole.value, as_sum(expand(whole.value))))
        return whole if tidy is None else with_value(whole, tidy)

    def _constant(self, body: Term, variable: Term) -> Integrable | None:
        volumes = [each for each in self.columns(variable) if each.function(variable) == ONE] or _volume(variable)
        if not volumes and normal_form(body) != ZERO:
            return None
        whole = combination(variable.sort, [(body, each) for each in volumes[:1]])
        whole = with_body(whole, variable, by_algebra(body, whole.function(variable)))
        tidy = body if normal_form(whole.value) == normal_form(body) else whole.value
        return with_value(whole, by_algebra(whole.value, tidy))

    def _basic(self, monomial: Monomial, variable: Term) -> list[Integrable]:
        if not monomial:
            return _volume(variable)
        body = as_sum({monomial: Fraction(1)})
        for each in self.columns(variable):
            if each.function(variable) == absolute(body):
                return [bounds.from_size(each, body, variable)]
        return gaussian_integrals(monomial, variable) or integral_of_sum(monomial, variable, self)


def _volume(variable: Term) -> list[Integrable]:
    """The integral of 1 over a finite space."""
    if variable.sort.kind != "points":
        return []
    return [Integrable(evaluate(eq(integ(variable, 1), num(sum(variable.sort.weights))), 0, 64, 10_000))]


def _with_facts_exposed(goal: Term, context: Context) -> Context:
    """With definitions unfolded, and with the instances of quantified facts that speak of integrals."""
    general = [fact for fact in context.facts if fact.conclusion.op == "forall" and mentions(fact.conclusion)]
    found = instances([goal], context.changed(effort=Effort.STANDARD).without(Method.INTEGRATION)) if general else []
    near = [each for each in found if mentions(each.conclusion) and each.conclusion.op != "implies"]
    facts = context.knowing(*near[: _MOST_FROM_FACTS * 2]).facts
    return context.only(across(exposed(fact.conclusion), fact) for fact in facts)


def evaluated(term: Term, context: Context) -> Theorem | None:
    """term = a term without integrals."""
    table = Table(term, context)
    table.survey()
    return None if mentions(table.goal) else table.equation
