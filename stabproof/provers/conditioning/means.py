"""An expectation, plain or conditional, as a linear combination of the expectations of monomials.

The body is multiplied out. What is known comes out of each monomial, and so do a sum and the known side of an inner
product. A mean of vectors is taken coordinate by coordinate.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Protocol, Self

from stabproof.kernel import polynomials as poly
from stabproof.kernel.algebra import normalize, polynomial
from stabproof.kernel.logic import congruence, extensionality, generalize
from stabproof.kernel.polynomials import Monomial
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import monomial_term
from stabproof.provers.conditioning.knowledge import is_function
from stabproof.provers.conditioning.outcomes import Outcomes
from stabproof.provers.conditioning.sizes import size_of
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import law
from stabproof.provers.measure.finite_sums import summed
from stabproof.provers.measure.integrable import Integrable, combination, finite_value, granted, integrated
from stabproof.provers.steps import attempt, continued, inside, is_finite_sum, need, required, use
from stabproof.provers.tactics import assume, both, by_algebra, instance, left, reflexive, restate, right, transitive
from stabproof.terms.build import (
    DIM,
    ONE,
    ORIGIN,
    ZERO,
    basis,
    eq,
    inner,
    product_of,
    ranged,
    real,
    total,
)
from stabproof.terms.sorts import EXT, INT, OMEGA, VEC
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term, lam, make
from stabproof.terms.vocabulary import TOTAL_PROBABILITY
from stabproof.vocabulary.probability import CONDITIONAL_MEANS, MEANS

Parts = Sequence[tuple[Term, Term]]  # known factors, each with the monomial that it multiplies


class Setting(Protocol):
    """What the problem at hand adds to the algebra."""

    def tidied(self, body: Term, context: Context) -> Theorem:
        """body = the same, with the means inside it expanded and definitions put in."""

    def replaced(self, mean: Mean, unit: Term) -> Theorem | None:
        """Another value for the mean of a monomial, by the tower rule or by independence."""

    def of_term(self, given: Term, body: Term, context: Context) -> Theorem:
        """The conditional mean of one term of a sum, by the facts at its index."""

    def known_vector(self, mean: Mean, unit: Term) -> Term | None:
        """What a fact says that a finer conditional mean of this vector is."""


def chained(first: Theorem, *others: Theorem) -> Theorem:
    """Equations, each of which starts where the last ended, up to algebra."""
    for each in others:
        bridge = [by_algebra(right(first), left(each))] if right(first) != left(each) else []
        first = transitive(first, *bridge, each)
    return first


class Mean(ABC):
    def __init__(self, outcomes: Outcomes, context: Context, setting: Setting) -> None:
        self.outcomes, self.context, self.setting = outcomes, context, setting

    @abstractmethod
    def of(self, body: Term) -> Term:
        """The mean as an author writes it. That of a number may be infinite."""

    @abstractmethod
    def is_known(self, term: Term) -> bool: ...

    @abstractmethod
    def ordered(self, inequality: Theorem) -> Theorem:
        """of(a) <= of(b), from a <= b at the outcome."""

    @abstractmethod
    def same(self, equation: Theorem) -> Theorem: ...

    @abstractmethod
    def is_coarser(self, given: Term) -> bool:
        """Whether it conditions on less than this."""

    @abstractmethod
    def tower(self, body: Term, given: Term) -> Theorem:
        """of(E[body | given]) = of(body)."""

    @abstractmethod
    def _linear(self, parts: Parts, constant: Term) -> tuple[Term, Theorem]:
        """The combination, and the equation for its mean."""

    @abstractmethod
    def _summed(self, term: Term) -> Theorem: ...

    @abstractmethod
    def _inner(self, known: Term, vector: Term) -> Theorem: ...

    def value(self, body: Term) -> Term:
        mean = self.of(body)
        return real(mean) if mean.sort == EXT else mean

    def at(self, context: Context) -> Self:
        other = copy(self)
        other.context = context
        return other

    def expanded(self, body: Term) -> Theorem:
        self.context.check_time()
        tidy = self.setting.tidied(body, self.context)
        if body.sort == VEC:
            return self._of_vector(body, right(tidy))
        groups: dict[Monomial, list[Term]] = {}
        for monomial, coefficient in polynomial(right(tidy)).items():
            known, rest = self.split(monomial)
            groups.setdefault(rest, []).append(poly.as_term({known: coefficient}))
        constant = total(groups.pop((), []))
        whole, equation = self._linear([(total(each), monomial_term(unit)) for unit, each in groups.items()], constant)
        units = (found for unit in groups if (found := attempt(self._of_unit, unit)) is not None)
        value = continued(chained(self.same(chained(tidy, reflexive(whole))), equation), *units)
        return transitive(value, normalize(right(value)))

    def split(self, monomial: Monomial) -> tuple[Monomial, Monomial]:
        known = tuple(item for item in monomial if self.is_known(item[0].term))
        return known, tuple(item for item in monomial if item not in known)

    def _of_unit(self, unit: Monomial) -> Theorem | None:
        """value(unit) = something simpler."""
        term = monomial_term(unit)
        has_sum = any(map(is_finite_sum, subterms(term, under_binders=False)))
        found = (None if has_sum else self.setting.replaced(self, term)) or self._taken_apart(unit)
        if found is None:
            return None
        if left(found).sort != EXT:
            return chained(reflexive(self.value(term)), found)
        return chained(
            reflexive(self.value(term)),
            congruence(real(left(found)), real(right(found)), found),
            reflexive(right(found)),
        )

    def _taken_apart(self, unit: Monomial) -> Theorem | None:
        for atom, power in unit:
            part = atom.term
            others = monomial_term(tuple((each, n - (each is atom)) for each, n in unit if each is not atom or n != 1))
            if is_finite_sum(part) and power <= 2 and self.outcomes.point not in (part.args[1] + part.args[2]).free:
                index, body = self.context.opened(part.args[0], others, part)
                whole = ranged("sum", others * body, index, *part.args[1:])
                return chained(self.same(by_algebra(monomial_term(unit), whole)), self._summed(whole))
            if part.op != "inner" or power != 1:
                continue
            for known, vector in (part.args, part.args[::-1]):
                if is_finite_sum(vector):
                    function, low, high = vector.args
                    moved = instance("sums.inner", v=known, f=function, a=low, b=high)
                    outside = congruence(others * left(moved), others * right(moved), moved)
                    return chained(
                        self.same(chained(reflexive(monomial_term(unit)), outside)), self.expanded(right(outside))
                    )
            for known, vector in (part.args, part.args[::-1]):
                if self.is_known(known):
                    vector = vector if others == ONE else others * vector
                    return chained(
                        self.same(by_algebra(monomial_term(unit), inner(known, vector))), self._inner(known, vector)
                    )
        return None

    def _of_vector(self, body: Term, tidy: Term) -> Theorem:
        target = self._vector_value(tidy)
        if polynomial(target) == polynomial(self.of(body)):
            return reflexive(self.of(body))
        within = inside(ranged("sum", ZERO, self.context.fresh("i", INT), 1, DIM), self.context, body, target)
        there, axis = self.at(within.context), basis(within.point)
        value = there.expanded(inner(axis, body))
        pulled = there._inner(axis, body)
        each = chained(_reversed(pulled), value, need(within.context, eq(right(value), inner(axis, target))))
        each = restate(each, eq(inner(self.of(body), axis), inner(target, axis)))
        each = self.outcomes.throughout(within, both(assume(within.condition), each))
        return law("same_coordinates", self.context, each, u=self.of(body), v=target)

    def _vector_value(self, body: Term) -> Term:
        terms = []
        for monomial, coefficient in polynomial(body).items():
            known, rest = self.split(tuple(item for item in monomial if item[0].term.sort != VEC))
            vector = next(atom.term for atom, _ in monomial if atom.term.sort == VEC)
            if self.is_known(vector):
                value = (right(self.expanded(monomial_term(rest))) if rest else ONE) * vector
            elif is_finite_sum(vector):
                within = inside(vector, self.context, body)
                each = self.at(within.context)._vector_value(monomial_term(rest) * within.body)
                value = make("sum", within.function(each), *vector.args[1:])
            else:
                unit = product_of([*([monomial_term(rest)] if rest else []), vector])
                other = self.setting.known_vector(self, unit)
                value = self.of(unit) if other is None else self._vector_value(other)
            terms.append(poly.as_term({known: coefficient}) * value)
        return total(terms) if terms else ORIGIN


def _reversed(equation: Theorem) -> Theorem:
    return congruence(right(equation), left(equation), equation)


class Plain(Mean):
    def of(self, body: Term) -> Term:
        if body.sort == VEC:
            return MEANS[VEC](self.outcomes.function(body))
        return make("integ", lam(self.outcomes.point, body))

    def is_known(self, term: Term) -> bool:
        return self.outcomes.point not in term.free

    def ordered(self, inequality: Theorem) -> Theorem:
        if self.outcomes.is_sure(inequality):
            return integrated(self.outcomes.point, inequality)
        X, Y = (lam(self.outcomes.point, side) for side in inequality.conclusion.args)
        return law("surely_ordered", self.context, self.outcomes.surely(inequality), X=X, Y=Y)

    def same(self, equation: Theorem) -> Theorem:
        a, b = equation.conclusion.args
        if self.outcomes.is_sure(equation):
            return congruence(self.of(a), self.of(b), extensionality(generalize(equation, self.outcomes.point)))
        X, Y = (lam(self.outcomes.point, side) for side in (a, b))
        return law("surely_equal", self.context, self.outcomes.surely(equation), X=X, Y=Y)

    def is_coarser(self, given: Term) -> bool:
        return True

    def tower(self, body: Term, given: Term) -> Theorem:
        return law("tower", self.context, X=lam(self.outcomes.point, body), Z=given)

    def _finite(self, body: Term) -> Integrable:
        mean = self.of(body)
        known = granted(mean, self.context)
        if known is None and (size := size_of(body, self.outcomes.point, self.context)) is not None:
            known = finite_value(size)
        return Integrable(known or need(self.context, eq(mean, real(mean))))

    def _linear(self, parts: Parts, constant: Term) -> tuple[Term, Theorem]:
        mass = [(constant, Integrable(required(self.context.stated(TOTAL_PROBABILITY))))]
        whole = combination(OMEGA, [*((factor, self._finite(unit)) for factor, unit in parts), *mass])
        return whole.function(self.outcomes.point), whole.theorem

    def _summed(self, term: Term) -> Theorem:
        within = inside(term, self.context)
        return summed(Integrable(self.at(within.context).expanded(within.body)), within.point, *term.args[1:]).theorem

    def _inner(self, known: Term, vector: Term) -> Theorem:
        return law("mean_of_inner", self.context, U=self.outcomes.function(vector), v=known)


class Conditional(Mean):
    def __init__(self, outcomes: Outcomes, context: Context, setting: Setting, given: Term) -> None:
        super().__init__(outcomes, context, setting)
        self.given = given

    def of(self, body: Term) -> Term:
        function = self.outcomes.function(body)
        mean = (
            CONDITIONAL_MEANS[VEC](function, self.given)
            if body.sort == VEC
            else make("conditional", function, self.given)
        )
        return mean(self.outcomes.point)

    def is_known(self, term: Term) -> bool:
        return self.outcomes.point not in term.free or is_function(
            self.outcomes.function(term), self.given, self.context
        )

    def is_coarser(self, given: Term) -> bool:
        return not is_function(given, self.given, self.context) and is_function(self.given, given, self.context)

    def tower(self, body: Term, given: Term) -> Theorem:
        return self._law("conditional_tower", X=body, Y=given(self.outcomes.point))

    def _law(self, name: str, *known: Theorem, **values: Term) -> Theorem:
        functions = {key: value if key.islower() else lam(self.outcomes.point, value) for key, value in values.items()}
        return self.outcomes.holding(law(name, self.context, *known, Z=self.given, **functions))

    def ordered(self, inequality: Theorem) -> Theorem:
        return self._law(
            "conditional_ordered", self.outcomes.surely(inequality), X=left(inequality), Y=right(inequality)
        )

    def same(self, equation: Theorem) -> Theorem:
        a, b = equation.conclusion.args
        if self.outcomes.is_sure(equation):
            return congruence(self.of(a), self.of(b), extensionality(generalize(equation, self.outcomes.point)))
        return self._law("conditional_equal", self.outcomes.surely(equation), X=a, Y=b)

    def _linear(self, parts: Parts, constant: Term) -> tuple[Term, Theorem]:
        if constant == ZERO and parts and parts[0][0] == ONE:
            (_, whole), *parts = parts
            equation = reflexive(self.of(whole))
        else:
            whole, equation = constant, self._law("conditional_known", X=constant)
        for factor, unit in parts:
            step = self._law("conditional_linear", A=factor, X=unit, Y=whole)
            value = right(step).args[0] + right(equation)
            whole, equation = factor * unit + whole, transitive(step, congruence(right(step), value, equation))
        return whole, equation

    def _summed(self, term: Term) -> Theorem:
        within = inside(term, self.context)
        family = lam(self.outcomes.point, within.function(within.body))
        swap = self._law("conditional_sum", x=family, a=term.args[1], b=term.args[2])
        each = self.outcomes.throughout(within, self.setting.of_term(self.given, within.body, within.context))
        f, g = (within.function(side) for side in each.conclusion.args[0](within.point).args[1].args)
        return chained(swap, use("sums.termwise", self.context, each, f=f, g=g, a=term.args[1], b=term.args[2]))

    def _inner(self, known: Term, vector: Term) -> Theorem:
        return self._law("conditional_inner", U=vector, V=known)
