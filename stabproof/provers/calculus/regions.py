"""Regions: sets of points given by comparisons, with samples to steer by and theorems already proved there.

A region assumes its facts. A theorem is brought from a smaller or simpler region by `cut`, with proofs of the facts
that it used. Methods raise `Rejected` where they fail, and `Split` where they need cases first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property

from stabproof.kernel.algebra import field, normal_form
from stabproof.kernel.logic import modus_ponens, tautology
from stabproof.kernel.signs import POSITIVE, possible_signs
from stabproof.kernel.theorem import Rejected, Theorem
from stabproof.provers.calculus.quotients import factored, is_algebraic
from stabproof.provers.calculus.roots import roots
from stabproof.provers.calculus.samples import Samples, drawn
from stabproof.provers.calculus.side_conditions import evident, routine
from stabproof.provers.context import Context
from stabproof.provers.tactics import assume, by_algebra, cut, instance
from stabproof.terms.build import TRUE, conjuncts
from stabproof.terms.sorts import REAL
from stabproof.terms.substitution import fresh, variables
from stabproof.terms.tree import Operand, Term


class Split(Exception):
    """The sign of a term must be known first.

    If `weak`, the case where it is zero can go with the others. If `whole`, its factors and roots won't do instead.
    """

    def __init__(self, term: Term, weak: bool = False, whole: bool = False) -> None:
        self.term, self.weak, self.whole = term, weak, whole


class Atlas:
    """What the regions of one search share. `decide` proves a comparison in a region."""

    def __init__(self, context: Context, decide: Callable[[Region, Term], Theorem]) -> None:
        self.context, self.decide = context, decide
        self._regions: dict[tuple[frozenset[Term], frozenset[Term]], Region] = {}
        self.proved: dict[object, list[Theorem]] = context.kept("calculus", dict)

    def region(self, facts: Iterable[Term], names: Iterable[Term]) -> Region:
        kept = tuple(fact for fact in dict.fromkeys(facts) if fact != TRUE)
        ordered = tuple(variables(*names, *kept))
        return self._regions.setdefault((frozenset(kept), frozenset(ordered)), Region(self, kept, ordered))


class Region:
    def __init__(self, atlas: Atlas, facts: tuple[Term, ...], names: tuple[Term, ...]) -> None:
        self.atlas, self.facts, self.variables = atlas, facts, names
        self.failed: dict[Term, int] = {}  # goals that a search of this breadth did not prove
        self._spent: set[object] = set()

    @cached_property
    def context(self) -> Context:
        return self.atlas.context.only(map(assume, self.facts))

    @cached_property
    def samples(self) -> Samples:
        return drawn(self.variables, self.facts)

    def assuming(self, *facts: Term) -> Region:
        return self.atlas.region((*self.facts, *facts), self.variables)

    def fresh(self, name: str, *avoid: Term) -> Term:
        return fresh(name, REAL, [*self.variables, *avoid])

    def routine(self, goal: Term) -> Theorem | None:
        return routine(self.facts, goal)

    def remembered(self, key: object, prove: Callable[[], Theorem]) -> Theorem:
        """A theorem is proved once for all the regions that have the facts that it used."""
        if (theorem := self.recalled(key)) is None:
            theorem = prove()
            self.atlas.proved.setdefault(key, []).append(theorem)
        return theorem

    def once(self, key: object, prove: Callable[[], Theorem]) -> Theorem:
        """For an attempt that a wider search would only repeat."""
        if key in self._spent:
            raise Rejected("this was tried before")
        self._spent.add(key)
        theorem = prove()
        self._spent.remove(key)
        return theorem

    def recalled(self, key: object) -> Theorem | None:
        return next((each for each in self.atlas.proved.get(key, ()) if each.hypotheses.issubset(self.facts)), None)

    def need(self, goal: Term, *known: Theorem) -> Theorem:
        """A proof of a comparison, or of a conjunction of them and of the known theorems."""
        for theorem in known:
            if theorem.conclusion == goal:
                return theorem
        if goal.op in ("and", "true"):
            return tautology(goal, *(self.need(part, *known) for part in conjuncts(goal)))
        return assume(goal) if goal in self.facts else self.remembered(goal, lambda: self.atlas.decide(self, goal))

    def discharged(self, theorem: Theorem, *known: Theorem) -> Theorem:
        if theorem.conclusion.op != "implies":
            return theorem
        return modus_ponens(theorem, self.need(theorem.conclusion.args[0], *known))

    def axiom(self, name: str, /, *known: Theorem, **values: Operand) -> Theorem:
        return self.discharged(instance(name, **values), *known)

    def identity(self, first: Term, second: Term) -> Theorem:
        """first = second, as rational functions."""
        if normal_form(first) == normal_form(second):
            return by_algebra(first, second)
        return self.discharged(field(first, second))

    def strict_sign(self, term: Term) -> tuple[int, Theorem]:
        """1 and `0 < term`, or -1 and `term < 0`."""
        sign = self.samples.sign(term)
        if sign and (proof := evident(self.facts, term > 0 if sign > 0 else term < 0)):
            return sign, proof
        if sign is None or self.touches_zero(term):
            raise Split(term)
        try:
            return sign, self.need(term > 0 if sign > 0 else term < 0)
        except Rejected:
            if not term.free or not is_algebraic(term):
                raise
        raise Split(term)

    def touches_zero(self, term: Term) -> bool:
        """Whether the term is seen to be zero somewhere, or to change sign."""
        if not term.free:
            return False
        gaps = [term] if is_algebraic(term) else [factor for factor in factored(term).factors if is_algebraic(factor)]
        if any(self.samples.sign(gap) is None or 0 in self.samples.signs(gap) for gap in gaps):
            return True
        factors = () if is_algebraic(term) else factored(term).factors
        hard = [each for each in factors if not is_algebraic(each) and possible_signs(each, {}) != POSITIVE]
        return any(
            self.holds(x, root) for each in hard for x in variables(each) for root in roots(each, x, self.samples)
        )

    def holds(self, x: Term, place: Term) -> bool:
        """Whether x can have this value. A place with a pole can lie on both sides of x, and never in its range."""
        if self.samples.sign(x - place) is not None and 0 not in self.samples.signs(x - place):
            return False
        moved = self.samples.moved(x, place)
        return any(
            map(all, zip([True] * moved.count, *(moved.meets(f) for f in self.facts if x in f.free), strict=True))
        )

    def importing(self, theorem: Theorem) -> Theorem:
        """A theorem of another region, whose facts follow from these."""
        foreign = sorted(theorem.hypotheses.difference(self.facts), key=lambda fact: fact.key)
        return cut(theorem, *map(self.need, foreign))
