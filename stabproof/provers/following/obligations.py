"""A step with all the premises that it may use, and what a search found. Both can be pickled."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from stabproof.kernel.theorem import Lemma, Theorem
from stabproof.terms.build import conjuncts
from stabproof.terms.claims import Claim
from stabproof.terms.definedness import holds
from stabproof.terms.tree import Term

AMPLE = 2  # seconds for a step, with which even an unlikely search is worth making


class Trust(IntEnum):
    """A proof is as good as its worst premise."""

    FIRM = 0
    STANDARD = 1
    ASSERTED = 2  # by the paper, earlier or in a result
    GUESS = 3


class Offer(NamedTuple):
    """One premise. Among offers of equal worth, the earlier is tried first."""

    term: Term
    trust: Trust
    named: bool = False  # the step's text gives it as a reason
    defines: bool = False  # it is an equation that says what its left side is
    lemma: bool = False  # it is applied by matching, and its hypotheses have to be proved
    axioms: tuple[Term, ...] = ()  # true by the meaning of its notation
    beside: tuple[Term, ...] = ()  # if any, it is only a side condition for whichever of these formulas is in use


@dataclass(frozen=True)
class Obligation:
    """`conditions` say where the goal's sides are defined, and `axioms` are true by the meaning of its notation."""

    goal: Term
    conditions: tuple[Term, ...] = ()
    axioms: tuple[Term, ...] = ()
    offers: tuple[Offer, ...] = ()
    methods: tuple[str, ...] = ()  # the arguments that the text names
    seconds: float = 10
    library: Mapping[str, Lemma] = field(default_factory=dict)

    @cached_property
    def target(self) -> Term:
        return holds(self.goal)

    def claim(self, used: Iterable[int]) -> Claim:
        offers = [self.offers[at] for at in used]
        axioms = (*self.axioms, *(axiom for offer in offers for axiom in offer.axioms))
        return Claim(tuple(dict.fromkeys((*(offer.term for offer in offers), *self.conditions, *axioms))), self.goal)

    def behind(self, theorem: Theorem, among: Iterable[int]) -> tuple[int, ...]:
        """The offers that give the theorem its hypotheses. Where two would do, it is the more trusted."""
        wanted = set(theorem.hypotheses).difference(*map(facts_of, (*self.conditions, *self.axioms)))
        ordered = sorted(among, key=lambda at: (self.offers[at].trust, self.offers[at].term not in wanted, at))
        used: list[int] = []
        for by_axioms in (False, True):
            for at in ordered:
                offer = self.offers[at]
                parts = [fact for term in (offer.term, *offer.axioms) for fact in facts_of(term)]
                if not wanted.isdisjoint(parts if by_axioms else facts_of(offer.term)):
                    used.append(at)
                    wanted.difference_update(parts)
        return tuple(sorted(used))


def facts_of(formula: Term) -> list[Term]:
    """What a proof may assume, given the formula."""
    return conjuncts(holds(formula))


class Unmet(NamedTuple):
    """A hypothesis of the lemma that is this offer, at the step's arguments, for which no proof was found."""

    offer: int
    hypothesis: Term
    denied: bool  # whether its opposite was proved


@dataclass(frozen=True)
class Following:
    """With a theorem, it is about `Obligation.claim(used)` with any `unmet` hypotheses added."""

    theorem: Theorem | None = None
    used: tuple[int, ...] = ()
    unmet: tuple[Unmet, ...] = ()
    method: str = ""
    blocked: str = ""
    needs: Term | None = None
    plausible: bool | None = None  # without a theorem: whether it held in the finite models of its premises
    contradictory: tuple[int, ...] | None = None  # premises that leave no case in which the sides are defined
    warnings: tuple[str, ...] = ()
    seconds: float = 0.0
