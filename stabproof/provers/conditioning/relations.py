"""A formula about expectations, by their algebra.

The facts about single outcomes that bear on the goal are gathered first. Equations among them are put in. Every mean is
then expanded, and a monomial's plain mean is taken by way of a conditional one where a fact speaks of that. The other
facts are averaged. Arithmetic does the rest, with the means of monomials as its atoms.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from stabproof.kernel.algebra import normalize, polynomial
from stabproof.kernel.logic import congruence, unfold
from stabproof.kernel.polynomials import Monomial, as_term
from stabproof.kernel.signs import possible_signs, sign
from stabproof.kernel.theorem import Theorem
from stabproof.provers.accumulation.linear import monomial_term
from stabproof.provers.algebra.routine import by_routine
from stabproof.provers.conditioning.independence import by_independence
from stabproof.provers.conditioning.knowledge import is_symbol
from stabproof.provers.conditioning.means import Conditional, Mean, Plain, chained
from stabproof.provers.conditioning.outcomes import Outcomes
from stabproof.provers.conditioning.reading import (
    among_means,
    as_atoms,
    conditionals_in,
    has_mean,
    hides_mean,
    means_in,
    parts_of_mean,
    with_indicators,
)
from stabproof.provers.context import Context, Effort
from stabproof.provers.instances import clauses_of, instances, instances_at, plain_facts
from stabproof.provers.matching import function_of
from stabproof.provers.measure.reading import applied_to
from stabproof.provers.methods import Method
from stabproof.provers.sealed import is_sealed
from stabproof.provers.steps import (
    attempt,
    inside,
    is_comparison,
    is_finite_sum,
    need,
    required,
    scaled,
    use,
)
from stabproof.provers.tactics import (
    across,
    both,
    carry,
    left,
    normal,
    parts_of,
    reflexive,
    replacing,
    restate,
    right,
    symmetric,
    transitive,
)
from stabproof.terms.build import ONE, eq, is_call
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import BOOL, EXT, MAT, OMEGA, VEC
from stabproof.terms.substitution import operations, replace, subterms
from stabproof.terms.tree import Term, rebuild
from stabproof.vocabulary.probability import ALMOST_SURELY, MEANS

_MOST_FACTS = 16
_ROUNDS = 3  # of gathering facts, and of putting in equations


def by_means(goal: Term, context: Context) -> Theorem | None:
    is_sure = is_call(goal, ALMOST_SURELY)
    if not is_sure and not (goal.op in RELATIONS and goal.args[0].sort != BOOL and has_mean(goal)):
        return None
    if any(each.sort == OMEGA for each in goal.free):
        return None  # what holds almost surely need not hold at this outcome
    if context.has_used(Method.MEANS, goal):
        return None
    outcomes = Outcomes(context.without(Method.MEANS), goal)
    if not is_sure:
        proof = as_atoms(goal, outcomes.base) or _Problem(outcomes, goal).proof()
        return None if proof is None else outcomes.anywhere(proof)
    proof = _at_outcome(goal.args[0](outcomes.point), outcomes)
    return None if proof is None else restate(outcomes.surely(proof), goal)


def _at_outcome(goal: Term, outcomes: Outcomes) -> Theorem | None:
    if goal.op == "and":
        return both(*(required(_at_outcome(part, outcomes)) for part in goal.args))
    if not has_mean(goal) and not any(map(has_mean, outcomes.assumed)):
        return outcomes.context.prove(goal)
    return outcomes.context.quick(goal) or _Problem(outcomes, goal).proof()


class _Problem:
    """One relation, which may speak of the outcome."""

    def __init__(self, outcomes: Outcomes, goal: Term) -> None:
        self.outcomes, self.goal, self.point = outcomes, goal, outcomes.point
        self.context = outcomes.context
        self.equations: dict[Term, Theorem] = {}  # each solved for a random atom
        self.conditionals: dict[Term, Term] = {}  # those that the problem speaks of, and what each is given
        self.averaged: dict[tuple[Term | None, Term], None] = {}  # what is given, and the body, of each mean so far
        self._in_tower = self._is_of_a_term = False

    def proof(self) -> Theorem | None:
        pointwise = self._gathered()
        change = self.rewritten(self.goal, self.context)
        change = transitive(change, self._put_in(right(change)))
        own, is_local, about_means = list(self.averaged), self.point in self.goal.free, self._about_means()
        # Arithmetic can't use an equation between vectors, so a vector's mean is replaced by its value.
        values = (fact for fact in about_means if is_call(left(fact), MEANS[VEC]) and not has_mean(right(fact)))
        change = transitive(change, replacing(right(change), *values))
        goal = right(change)
        givens = list(dict.fromkeys(given for given, _ in own))
        start = context = (self.context if is_local else self.outcomes.base).without(Method.INTEGRATION)

        def rounds() -> Iterator[list[Theorem]]:
            local = [*pointwise, *self.equations.values()] if is_local else []
            yield [*local, *about_means, *self._averages(pointwise, givens, goal)]
            yield [
                found for each in dict.fromkeys([*own, *self._monomials(goal)]) if (found := attempt(self._sign, *each))
            ]
            for form in dict.fromkeys((self.goal, goal)):
                yield [found for given in givens[:1] if (found := attempt(self._merged, form, given))]

        proof = context.stated(goal)
        for number, facts in enumerate(rounds() if proof is None else ()):
            if facts or not number:
                context = context.knowing(*facts)
                if (proof := among_means(goal, context, by_routine)) is not None:
                    break
        if proof is None and any(is_finite_sum(part) and has_mean(part) for part in subterms(goal)):
            proof = self._termwise(goal, context)
        elif proof is None and (is_local or goal != self.goal or context.facts != start.facts):
            proof = among_means(goal, context, lambda plain, inner: inner.prove(plain))
        return None if proof is None else across(change, proof)

    def _termwise(self, goal: Term, context: Context) -> Theorem | None:
        """Each term of a sum of plain means may be a problem of this kind in its turn."""
        if self.point not in goal.free and not context.uses(Method.MEANS):
            context = context.allowing(Method.MEANS).having_used(Method.MEANS, goal)
        return context.prove(goal)

    def mean(self, given: Term | None, context: Context) -> Mean:
        return (
            Plain(self.outcomes, context, self) if given is None else Conditional(self.outcomes, context, self, given)
        )

    def _monomials(self, goal: Term) -> list[tuple[Term | None, Term]]:
        return [(found[1], found[0](self.point)) for part in means_in(goal) if (found := parts_of_mean(part))]

    def _bodies(self, formula: Term) -> Iterator[Term]:
        for part in subterms(formula, under_binders=False):
            if found := parts_of_mean(part):
                yield (body := found[0](self.point))
                yield from self._bodies(body)
            elif hides_mean(part):
                yield from (arg(self.point) for arg in part.args if arg.sort.parts[:1] == (OMEGA,))

    def _symbols(self, *terms: Term) -> set[Term]:
        """The random symbols, at their indices, that the terms hold outside and inside their means."""
        parts = subterms(*terms, *(body for term in terms for body in self._bodies(term)))
        named = (
            part
            for part in parts
            if is_symbol(part, self.point) and part.sort.kind != "function" and not has_mean(part)
        )
        return {normal(part) for part in named}

    def _gathered(self) -> list[Theorem]:
        """The facts at the outcome, with their means expanded. Those that solve for an atom become `equations`."""
        terms, found = [self.goal, *self._bodies(self.goal)], dict[Term, Theorem]()
        for _ in range(_ROUNDS):
            symbols, at_hand = self._symbols(*terms), _applications(*terms)
            near = self._facts(terms, symbols, self.context)
            for fact in (part for each in near for part in parts_of(each)):
                formula = fact.conclusion
                if formula.op in RELATIONS and self.point in formula.free and formula not in found:
                    if (
                        len(found) < _MOST_FACTS
                        and symbols & self._symbols(formula)
                        and self._is_near(formula, at_hand)
                    ):
                        found[formula] = fact
                        terms += [formula, *self._bodies(formula)]
        others = [fact for fact in found.values() if has_mean(fact.conclusion) or not self._defines(fact)]
        expanded = [self._expanded(fact) for fact in others]
        for formula in (*(fact.conclusion for fact in expanded), *self._bodies(self.goal)):
            parts = conditionals_in(formula if formula.sort == BOOL else right(self.rewritten(formula, self.context)))
            self.conditionals |= {normal(part): part.args[0].args[1] for part in parts}
        self.averaged.clear()
        others = [fact for fact in expanded if not self._solves(fact)]
        return [across(self._put_in(fact.conclusion), fact) for fact in others]

    def _facts(self, terms: Sequence[Term], symbols: set[Term], context: Context) -> list[Theorem]:
        """The plain facts and the quantified ones at these terms. One on means is taken at the symbols inside them."""
        found = [*plain_facts(context), *instances(terms, context.changed(effort=Effort.STANDARD))]
        for clause in (clause for fact in context.facts for clause in clauses_of(fact)):
            if clause.variables and has_mean(clause.conclusion):
                pairs = product(sorted(self._symbols(clause.conclusion), key=_key), sorted(symbols, key=_key))
                at = (each for pair in pairs for each in instances_at(clause.theorem, clause.variables, *pair))
                unique = {each.conclusion: each for each in at}.values()
                found += filter(None, (context.discharged(each, Effort.QUICK) for each in unique))
        return found

    def _is_near(self, formula: Term, at_hand: set[Term]) -> bool:
        """Whether a function that the problem has gets no new argument, which would unroll a recurrence for ever."""
        families = {family for each in at_hand if (family := function_of(each)).op == "var"}
        return not any(
            function_of(each) in families for each in _applications(formula, *self._bodies(formula)) - at_hand
        )

    def _defines(self, fact: Theorem) -> bool:
        if fact.conclusion.op != "eq" or (atom := normal(left(fact))) not in self._symbols(left(fact)):
            return False
        if atom in self.equations or atom in self._symbols(right(fact)):
            return False
        self.equations[atom] = chained(reflexive(atom), fact)
        return True

    def _solves(self, fact: Theorem) -> bool:
        """Whether the fact gives a conditional mean its value."""
        if fact.conclusion.op != "eq" or not is_comparison(fact.conclusion):
            return False
        gap = polynomial(left(fact) - right(fact))
        for monomial, weight in gap.items():
            atom = monomial_term(monomial)
            if atom in self.conditionals and atom not in self.equations:
                value = as_term({each: -times / weight for each, times in gap.items() if each != monomial}, atom.sort)
                if self.conditionals.keys().isdisjoint(subterms(value)):
                    self.equations[atom] = restate(fact, eq(atom, value))
                    return True
        return False

    def _expanded(self, fact: Theorem) -> Theorem:
        return across(self.rewritten(fact.conclusion, self.context), fact)

    def _about_means(self) -> list[Theorem]:
        """The facts on plain means that share a random symbol with the problem."""
        symbols = self._symbols(self.goal, *(each.conclusion for each in self.equations.values()))
        near = self._facts([self.goal], symbols, self.outcomes.base)
        chosen = {
            part.conclusion: part
            for fact in near
            for part in parts_of(fact)
            if self.point not in part.conclusion.free and operations(part.conclusion) & {"sum"} <= operations(self.goal)
            if part.conclusion.op in RELATIONS and "oo" not in (side.op for side in part.conclusion.args)
            if symbols & self._symbols(part.conclusion) or (not symbols and means_in(part.conclusion))
        }
        return [self._expanded(fact) for fact in list(chosen.values())[:_MOST_FACTS]]

    def rewritten(self, term: Term, context: Context) -> Theorem:
        """term = the same with each mean expanded, where its parts are integrable."""
        if not has_mean(term):
            return self._put_in(term)
        if (parts := parts_of_mean(term)) and (term.op != "apply" or term.args[1] == self.point):
            body = parts[0](self.point)
            self.averaged[parts[1], body] = None
            found = None if body.sort == MAT else attempt(self.mean(parts[1], context).expanded, body)
            return reflexive(term) if found is None else chained(reflexive(term), found)
        word = term.args[0] if term.op == "apply" else term
        if hides_mean(word) and not is_sealed(word):
            meaning = applied_to(unfold(word), term.args[1]) if word is not term else unfold(word)
            return transitive(meaning, self.rewritten(right(meaning), context))
        if is_finite_sum(term) and term.sort not in (VEC, MAT):
            return self._under_sum(term, context)
        if term.op == "lam" or term.sort.kind == "function":
            return reflexive(term)
        changes = [self.rewritten(arg, context) for arg in term.args]
        return congruence(term, rebuild(term, [right(each) for each in changes]), *changes)

    def _under_sum(self, term: Term, context: Context) -> Theorem:
        within, before = inside(term, context), dict(self.averaged)
        each = self.rewritten(within.body, within.context)
        self.averaged = before
        f, low, high = term.args
        same = self.outcomes.throughout(within, each)
        return use("sums.termwise", context, same, f=f, g=within.function(right(each)), a=low, b=high)

    def _put_in(self, term: Term) -> Theorem:
        equation = reflexive(term)
        for _ in range(_ROUNDS if self.point in term.free and term.sort.kind != "function" else 0):
            current = normal(right(equation))
            if not (present := [self.equations[part] for part in subterms(current) if part in self.equations]):
                break
            equation = transitive(equation, normalize(right(equation)), replacing(current, *present))
        return equation

    def tidied(self, body: Term, context: Context) -> Theorem:
        before = dict(self.averaged)
        equation = self.rewritten(body, context)
        self.averaged = before
        equation = transitive(equation, self._put_in(right(equation)))
        return equation if body.sort == VEC else with_indicators(equation)

    def replaced(self, mean: Mean, unit: Term) -> Theorem | None:
        if (found := by_independence(mean, unit)) is not None or self._in_tower:
            return found
        symbols = {part for part in subterms(unit, under_binders=False) if part in self._symbols(part)}
        for given in dict.fromkeys(z for atom, z in self.conditionals.items() if symbols & self._symbols(atom)):
            finer = self.mean(given, mean.context)
            if not mean.is_coarser(given) or not finer.split(next(iter(polynomial(unit))))[1]:
                continue
            value = finer.expanded(unit)
            if all(normal(part) in self.conditionals for part in conditionals_in(right(value))):
                self._in_tower = True
                value = transitive(value, self._put_in(right(value)))
                try:
                    return chained(symmetric(mean.tower(unit, given)), mean.same(value), mean.expanded(right(value)))
                finally:
                    self._in_tower = False
        return None

    def of_term(self, given: Term, body: Term, context: Context) -> Theorem:
        if self._is_of_a_term:  # the facts that it gathers may hold the same sum again
            return self.mean(given, context).expanded(body)
        inner = _Problem(self.outcomes, self.mean(given, context).of(body))
        inner._is_of_a_term = True
        inner.context, inner.equations, inner.conditionals = context, dict(self.equations), dict(self.conditionals)
        inner._gathered()
        value = inner.mean(given, context).expanded(body)
        return transitive(value, inner._put_in(right(value)))

    def known_vector(self, mean: Mean, unit: Term) -> Term | None:
        for given in dict.fromkeys(self.conditionals.values()):
            if (equation := self.equations.get(normal(self.mean(given, mean.context).of(unit)))) and mean.is_coarser(
                given
            ):
                return right(equation)
        return None

    def _averages(self, facts: Sequence[Theorem], givens: Sequence[Term | None], goal: Term) -> list[Theorem]:
        """The means of the facts that share a monomial with the goal, or with one of those; or of their multiples."""
        found: list[Theorem] = []
        for given in givens:
            mean, pending = self.mean(given, self.context), [each for each in facts if is_comparison(each.conclusion)]
            for _ in range(2):
                wanted = self._units(mean, goal, *(each.conclusion for each in found))
                for fact in pending[:]:
                    weights = self._weights(mean, fact, wanted)
                    found += filter(None, (attempt(self._average, mean, fact, weight) for weight in weights))
                    pending = [each for each in pending if each is not fact or not weights]
        return found

    def _units(self, mean: Mean, *formulas: Term) -> list[Monomial]:
        bodies = (parts[0](self.point) for part in subterms(*formulas) if (parts := parts_of_mean(part)))
        return [each for body in bodies if body.sort not in (EXT, MAT) for each in polynomial(body) if each]

    def _weights(self, mean: Mean, fact: Theorem, wanted: Sequence[Monomial]) -> list[Term]:
        if left(fact).sort == VEC:
            return []
        own = [rest for each in polynomial(right(fact) - left(fact)) if (rest := mean.split(each)[1])]
        vectors = {atom.term for each in wanted for atom, _ in each if atom.term.sort == VEC}
        if any(each in wanted or (each[0][0].term.op == "inner" and vectors & {*each[0][0].term.args}) for each in own):
            return [ONE]
        if not has_mean(fact.conclusion):
            return []
        divided = (_quotient(whole, part) for whole in wanted for part in own if has_mean(monomial_term(part)))
        return list(dict.fromkeys(each for each in divided if each is not None and each.sort != VEC))

    def _average(self, mean: Mean, fact: Theorem, weight: Term) -> Theorem:
        if fact.conclusion.op == "eq":
            averaged = mean.same(congruence(weight * left(fact), weight * right(fact), fact))
            bodies = [weight * side for side in fact.conclusion.args]
        else:
            weak = fact if fact.conclusion.op == "le" else need(self.context.only([fact]), left(fact) <= right(fact))
            product = scaled(weak, need(self.context, weight >= 0, Effort.QUICK))
            averaged, bodies = mean.ordered(product), list(product.conclusion.args)
        values = [
            chained(reflexive(side), mean.expanded(body))
            for side, body in zip(averaged.conclusion.args, bodies, strict=True)
        ]
        return carry(averaged, rebuild(averaged.conclusion, [right(each) for each in values]), *values)

    def _sign(self, given: Term | None, body: Term) -> Theorem | None:
        """That of a mean, which its expansion hides."""
        if body.sort in (VEC, MAT, EXT) or -1 in possible_signs(body, {}):
            return None
        return self._average(self.mean(given, self.context), sign(body >= 0), ONE)

    def _merged(self, goal: Term, given: Term | None) -> Theorem | None:
        """The mean of the goal with each of its means taken away, where that holds at the outcome."""
        if goal.op not in ("le", "eq") or goal.args[0].sort in (VEC, MAT):
            return None
        parts = {part: found for part in subterms(goal, under_binders=False) if (found := parts_of_mean(part))}
        bare = replace(goal, {part: found[0](self.point) for part, found in parts.items()})
        if goal == self.goal:
            proof = self.context.prove_within(0.4 * self.context.remaining, bare, Effort.STANDARD) if parts else None
        else:  # once the means are expanded, what is left is mostly a square
            proof = among_means(normal(bare), self.context.only([]), by_routine) if goal.op == "le" else None
        return (
            None
            if proof is None or not is_comparison(proof.conclusion)
            else self._average(self.mean(given, self.context), proof, ONE)
        )


def _applications(*terms: Term) -> set[Term]:
    return {normal(part) for part in subterms(*terms) if part.op == "apply" and part.sort.kind != "function"}


def _key(term: Term) -> bytes:
    return term.key


def _quotient(whole: Monomial, part: Monomial) -> Term | None:
    powers = dict(whole)
    if any(powers.get(atom, 0) < power for atom, power in part):
        return None
    return monomial_term(tuple((atom, n) for atom, power in whole if (n := power - dict(part).get(atom, 0))))
