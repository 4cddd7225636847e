"""Which of a step's premises are worth a prover's time.

Every formula that a prover is given slows it, so a step is tried with a few small sets. They are chosen by what the
step changes: the symbols and terms that stand on one side only of its peeled core. Leaving a premise out can lose a
proof, but never gives a wrong one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from stabproof.provers.following.obligations import Offer, Trust
from stabproof.provers.matching import size
from stabproof.provers.tactics import normal
from stabproof.terms.signature import BINDERS, RELATIONS
from stabproof.terms.sorts import INT, OMEGA, REAL, VEC
from stabproof.terms.tree import Term, var
from stabproof.terms.vocabulary import OUTCOME

Plan = tuple[int, ...]
_SMALL = 9  # nodes of a sign or a range
_FEW, _MANY = 3, 7  # formulas of substance in a narrow plan and in a wide one


class Relevance:
    def __init__(self, goal: Term, core: Term, offers: Sequence[Offer]) -> None:
        self.goal, self.offers = goal, offers
        self.names = names_of(core) & goal.free
        self.atoms = atoms(core)
        left, right = core.args if core.op in RELATIONS else (core, core)
        self.changed_names = (names_of(left) ^ names_of(right)) & goal.free
        self.changed = atoms(left) ^ atoms(right)
        own = [at for at, offer in enumerate(offers) if not offer.beside]
        self.light = [at for at in own if _is_light(offers[at])]
        self.heavy = [at for at in own if at not in self.light]

    def plans(self) -> Iterator[Plan]:
        """From the narrowest to the widest. The first holds no formula of substance."""
        seen: set[Plan] = set()
        for chosen in self._choices():
            plan = self.completed(chosen)
            if plan not in seen:
                seen.add(plan)
                yield plan

    def _choices(self) -> Iterator[list[int]]:
        yield []
        sure = [at for at in self.heavy if self.offers[at].trust < Trust.GUESS]
        ranked = self._ranked(sure)
        if ranked and self.changed_names <= names_of(self.offers[ranked[0]].term):
            yield ranked[:1]
        named = [at for at in sure if self.offers[at].named][:_MANY]
        yield self._tidied([*named, *self._unfolding(self.changed_names, named, sure), *ranked[: 1 if named else 2]])
        near = [*named, *ranked[:_FEW]]
        yield self._tidied([*near, *self._unfolding(self.names, near, sure)])
        wide = [*named, *self._ranked(self.heavy)[:_FEW], *self._linked(near, self.heavy)][:_MANY]
        yield self._tidied([*wide, *self._unfolding(self.names, wide, self.heavy)])

    def _ranked(self, among: Iterable[int]) -> list[int]:
        worth = {at: self._worth(self.offers[at]) for at in among}
        return sorted((at for at in worth if worth[at] > 0), key=lambda at: (-worth[at], at))

    def _worth(self, offer: Offer) -> float:
        """How much of what the step changes it speaks of, less how much it says of other things."""
        names, own = names_of(offer.term), atoms(offer.term)
        if not names & self.names:
            return 0
        explains = _share(self.changed, own) + _share(self.changed_names, names) + 0.5 * _share(self.names, names)
        known = _share(own, self.atoms, 1) + _share(names, self.goal.free)
        return (explains + 0.1) * known**2 * (1.5 if offer.named else 1) * (1.2 if offer.trust == Trust.FIRM else 1)

    def _linked(self, chosen: Sequence[int], among: Sequence[int]) -> list[int]:
        """The chosen, and then those that say most of what these bring in."""
        terms = [self.offers[at].term for at in chosen]
        reached, own = self.goal.free.union(*map(names_of, terms)), self.atoms.union(*map(atoms, terms))

        def familiarity(at: int) -> float:
            term = self.offers[at].term
            return _share(atoms(term), own, 1) + _share(names_of(term), reached)

        others = sorted((at for at in among if at not in chosen and familiarity(at) > 1), key=familiarity, reverse=True)
        return [*chosen, *others]

    def _unfolding(self, names: Collection[Term], chosen: Sequence[int], among: Sequence[int]) -> list[int]:
        """The definitions of the names, and of whatever these and the chosen premises bring that the goal lacks."""
        found: list[int] = []
        wanted = set(names).union(*(names_of(self.offers[at].term) - self.goal.free for at in chosen))
        for _ in range(3):
            fresh = [at for at in among if at not in found and _subject(self.offers[at]) in wanted]
            found += fresh
            wanted = set().union(*(names_of(self.offers[at].term) - self.goal.free for at in fresh))
        return found[:_MANY]

    def _tidied(self, chosen: Iterable[int]) -> list[int]:
        """A symbol that stands in one premise alone can usually take a value that meets it, so that says nothing."""
        kept = list(dict.fromkeys(chosen))
        while True:
            uses = Counter(name for at in (*kept, *self.light) for name in names_of(self.offers[at].term))
            strays = {name for name, count in uses.items() if count == 1} - self.goal.free
            rest = [at for at in kept if self.offers[at].named or not _is_idle(self.offers[at], strays)]
            if len(rest) == len(kept):
                return kept
            kept = rest

    def completed(self, chosen: Sequence[int]) -> Plan:
        """With the signs, ranges, properties and side conditions of what they and the goal speak of."""
        terms = {self.goal, *(self.offers[at].term for at in chosen)}
        reached = frozenset[Term]().union(*map(names_of, terms))
        for _ in range(2):
            near = (names_of(self.offers[at].term) for at in self.light)
            reached = reached.union(*[names for names in near if names & reached and len(names - reached) <= 2])
        light = [at for at in self.light if names_of(self.offers[at].term) <= reached]
        sides = [at for at, offer in enumerate(self.offers) if not terms.isdisjoint(offer.beside)]
        return tuple(sorted({*chosen, *light, *sides}))


def _share(wanted: Collection[Term], found: Collection[Term], of_none: float = 0) -> float:
    return sum(each in found for each in wanted) / len(wanted) if wanted else of_none


def _is_light(offer: Offer) -> bool:
    """Whether it is a sign, a range or a property, which costs a prover little."""
    core = said(offer.term)
    if offer.lemma or (offer.trust == Trust.ASSERTED and core.op in RELATIONS and size(core) > _SMALL / 2):
        return False
    if core.op in ("and", "or", "not"):
        return size(core) <= 2 * _SMALL
    if core.op == "eq":
        return "floor" in (core.args[0].op, core.args[1].op)
    return core.op not in RELATIONS or size(core) <= _SMALL


def _is_idle(offer: Offer, strays: Collection[Term]) -> bool:
    own = [name for name in offer.term.free if name in strays]
    return bool(own) and (said(offer.term).op == "eq" or len(own) > 1 or own[0].sort not in (INT, REAL, VEC))


def said(formula: Term) -> Term:
    """What a formula says, without its quantifiers and conditions. It may hold their variables loose."""
    while formula.op in ("forall", "lam", "implies"):
        formula = formula.args[-1]
    return formula


def _subject(offer: Offer) -> Term | None:
    """The variable that an equation such as `f(x) = ...` gives."""
    core = said(offer.term)
    if core.op != "eq":
        return None
    head = core.args[0]
    while head.op in ("apply", "pow"):
        head = head.args[0]
    return head if head.op == "var" else None


def names_of(term: Term) -> frozenset[Term]:
    return term.free - {OUTCOME}


@lru_cache(maxsize=5_000)
def atoms(term: Term) -> frozenset[Term]:
    """The values of functions, the norms and the accumulations in a term. All bound numbers count as one."""
    if term.op == "lam":
        return atoms(term(OUTCOME if term.data == OMEGA else var("·", INT if term.data == REAL else term.data)))
    inside = frozenset[Term]().union(*map(atoms, term.args))
    is_value = term.op == "apply" and term.sort.kind != "function"
    if is_value or term.op in ("norm", "inner", "trace", "call", "abs", "log") or term.op in BINDERS - {"forall"}:
        return inside | {normal(term)}
    return inside
