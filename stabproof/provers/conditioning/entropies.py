"""Relations between entropies and mutual informations, by Shannon's inequalities.

Each word is written as a sum of joint entropies, and each of those by the set of the variables in it. The elemental
inequalities between such sets, and those that independence adds, are offered to arithmetic as assumptions. Only the
ones that it used are then proved, from the library.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import combinations

from stabproof.kernel.logic import unfold
from stabproof.kernel.theorem import Theorem
from stabproof.provers.algebra.abstraction import with_variables
from stabproof.provers.algebra.arithmetic import ask
from stabproof.provers.algebra.routine import by_routine
from stabproof.provers.conditioning.knowledge import is_function
from stabproof.provers.conditioning.ranges import upper_end
from stabproof.provers.context import Context
from stabproof.provers.lemmas.laws import whole_law
from stabproof.provers.methods import Method
from stabproof.provers.steps import attempt, first, is_comparison, need, outermost, required
from stabproof.provers.tactics import across, assume, cut, parts_of, replacing, right
from stabproof.terms.build import ZERO, eq, is_call, log, ne
from stabproof.terms.sorts import INT, OMEGA, REAL
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term, lam
from stabproof.terms.vocabulary import INDEPENDENT, INDEPENDENT_GIVEN, PR
from stabproof.vocabulary import information
from stabproof.vocabulary.information import DISCRETE, ENTROPY
from stabproof.vocabulary.probability import together

_WORDS = (information.CONDITIONAL_ENTROPY, information.MUTUAL_INFORMATION, information.CONDITIONAL_INFORMATION)
_MOST_VARIABLES = 5
Group = frozenset[Term]  # random elements, at the outcome
_Offer = tuple[Term, Callable[[], Theorem]]


def by_entropies(goal: Term, context: Context) -> Theorem | None:
    if "fano" not in context.library or context.depth > 4:
        return None  # the laws' own proofs are checked without them
    shannon = _Shannon(context.without(Method.ENTROPY), context.fresh("ω", OMEGA, goal))
    if is_call(goal, DISCRETE):
        return shannon.discrete(goal.args[0](shannon.point))
    return shannon.proof(goal) if is_comparison(goal) else None


class _Shannon:
    def __init__(self, context: Context, point: Term) -> None:
        self.context, self.point = context, point

    def _group(self, *elements: Term) -> Group:
        parts = (self._group(*each.args) if each.op == "pair" else {each} for each in elements)
        return frozenset().union(*parts)

    def _joint(self, group: Group) -> Term:
        return together(*sorted(group, key=_key)) if group else ZERO

    def _entropy(self, group: Group) -> Term:
        return ENTROPY(lam(self.point, self._joint(group))) if group else ZERO

    def _law(self, name: str, *discrete: Term, **elements: Term) -> Theorem:
        values = {key: each if key.islower() else lam(self.point, each) for key, each in elements.items()}
        return whole_law(name, self.context, *map(self.discrete, discrete), **values)

    def _is_function(self, element: Term, of: Term) -> bool:
        return is_function(lam(self.point, element), lam(self.point, of), self.context)

    def discrete(self, element: Term) -> Theorem:
        goal = DISCRETE(lam(self.point, element))
        stated = [each.args[0](self.point) for each in self.context.formulas if is_call(each, DISCRETE)]

        def derived() -> Iterator[Theorem]:
            if element == ZERO:
                yield self._law("entropy_constant", X=element)
            if element.op == "pair":
                yield self._law("entropy_submodular", *element.args, X=element.args[0], Y=element.args[1], Z=ZERO)
            for finer in (each for each in stated if self._is_function(element, each)):
                yield self._law("entropy_monotone", finer, X=element, Y=finer)

        def found() -> Theorem | None:
            parts = (part for each in derived() for part in parts_of(each) if part.conclusion == goal)
            return self.context.quick(goal) or next(parts, None)

        return required(self.context.kept(goal, partial(first, [found])))

    def proof(self, goal: Term) -> Theorem | None:
        change = _in_entropies(goal)
        facts = [across(_in_entropies(fact.conclusion), fact) for fact in self.context.facts]
        stated = _entropies_in(right(change), *(fact.conclusion for fact in facts))
        elements = [each.args[0](self.point) for each in stated]
        apart = [
            each for each in self.context.formulas if is_call(each, INDEPENDENT) or is_call(each, INDEPENDENT_GIVEN)
        ]
        links = [[arg(self.point) for arg in each.args] for each in apart]
        variables = self._group(*elements, *(arg for link in links for arg in link))
        if not _entropies_in(right(change)) or len(variables) > _MOST_VARIABLES:
            return None
        offers = dict([*map(self._renamed, elements), *self._elemental(variables), *map(self._apart, links)])
        for one in (each for each in sorted(variables, key=_key) if each.sort == INT):
            offers.update(attempt(self._counted, one, variables) or ())
        offered = self.context.only([*facts, *map(assume, offers)])
        proof = required(with_variables(right(change), offered, _by_arithmetic, lambda term: is_call(term, ENTROPY)))
        return across(change, cut(proof, *(offers[each]() for each in offers if each in proof.hypotheses)))

    def _renamed(self, element: Term) -> _Offer:
        """The order and the brackets of a tuple don't matter."""
        joint = self._joint(self._group(element))
        same = eq(ENTROPY(lam(self.point, element)), ENTROPY(lam(self.point, joint)))
        return same, lambda: self._from(same, [element])

    def _from(self, formula: Term, elements: Iterable[Term], *laws: Theorem) -> Theorem:
        """By laws on the entropies of these elements, whichever way their tuples are written."""
        known = list(laws)
        for element in elements:
            if element == ZERO:
                known.append(self._law("entropy_constant", X=element))
            elif (joint := self._joint(self._group(element) - {ZERO})) != element:
                known += [self._law("entropy_monotone", b, X=a, Y=b) for a, b in ((element, joint), (joint, element))]
        return need(self.context.only(known), formula)

    def _elemental(self, variables: Group) -> Iterator[_Offer]:
        ordered = sorted(variables, key=_key)
        for one in ordered:
            yield self._below(variables - {one}, variables)
            for source in _subsets([each for each in ordered if each != one]):
                if 0 < len(source) <= 2 and self._is_function(one, self._joint(source)):
                    yield self._below(source | {one}, source)
        for one, other in combinations(ordered, 2):
            for given in _subsets([each for each in ordered if each not in (one, other)]):
                yield self._submodular(given | {one}, given | {other})

    def _below(self, coarse: Group, fine: Group) -> _Offer:
        formula, X, Y = self._entropy(coarse) <= self._entropy(fine), self._joint(coarse), self._joint(fine)
        return formula, lambda: self._from(formula, [X], self._law("entropy_monotone", Y, X=X, Y=Y))

    def _submodular(self, one: Group, other: Group) -> _Offer:
        formula = self._entropy(one | other) + self._entropy(one & other) <= self._entropy(one) + self._entropy(other)
        X, Y, Z = map(self._joint, (one, other, one & other))
        return formula, lambda: self._from(
            formula, [together(X, Y), Z], self._law("entropy_submodular", X, Y, X=X, Y=Y, Z=Z)
        )

    def _apart(self, link: list[Term]) -> _Offer:
        """Two elements are independent, or are so given a third."""
        sides = [together(each, *link[2:]) for each in link[:2]]
        elements = [*sides, together(*sides), *link[2:]]
        one, other, *rest = (self._entropy(self._group(each)) for each in elements)
        formula = one + other <= sum(rest, ZERO)
        name, values = "entropy_markov" if link[2:] else "entropy_independent", dict(zip("XYZ", link, strict=False))
        return formula, lambda: self._from(formula, elements, self._law(name, *elements, **values))

    def _counted(self, one: Term, variables: Group) -> list[_Offer]:
        """For values in 1..n: the bound log n, met if they are uniform, and Fano's inequality for each guess."""
        n = upper_end(lam(self.point, one), self.context)
        own = self._entropy(frozenset([one])) <= log(n)
        offers = [(own, lambda: self._from(own, [], self._law("entropy_below_log", one, X=one, n=n)))]
        if any(each.op == "forall" and PR.name in operations(each) for each in self.context.formulas):
            even = log(n) <= self._entropy(frozenset([one]))
            offers.append((even, lambda: self._from(even, [], self._law("entropy_uniform", X=one, n=n))))
        for guess in (each for each in sorted(variables - {one}, key=_key) if each.sort in (INT, REAL)):
            loss = log(2) + PR(lam(self.point, ne(guess, one))) * log(n)
            fano = self._entropy(frozenset([one, guess])) <= self._entropy(frozenset([guess])) + loss
            offers.append((fano, partial(self._by_fano, fano, one, guess, n)))
        return offers if n.sort == INT else []

    def _by_fano(self, formula: Term, one: Term, guess: Term, n: Term) -> Theorem:
        pair, name = together(one, guess), "fano" if guess.sort == INT else "fano_real"
        return self._from(formula, [pair], self._law(name, guess, pair, X=one, G=guess, n=n))


def _key(term: Term) -> bytes:
    return term.key


def _subsets(elements: list[Term]) -> Iterator[Group]:
    return (frozenset(each) for size in range(len(elements) + 1) for each in combinations(elements, size))


def _entropies_in(*formulas: Term) -> list[Term]:
    return list(dict.fromkeys(part for each in formulas for part in outermost(each, "call") if is_call(part, ENTROPY)))


def _in_entropies(formula: Term) -> Theorem:
    words = (part for part in outermost(formula, "call") if any(is_call(part, word) for word in _WORDS))
    return replacing(formula, *map(unfold, words))


def _by_arithmetic(goal: Term, context: Context) -> Theorem | None:
    """Linear arithmetic is given every fact, however far from the goal."""
    return ask(goal, context.facts, "linear", 0.5, context) or by_routine(goal, context) or context.prove(goal)
