"""Which of a step's premises are worth a prover's time.

Every formula that a prover is given slows it, so a step is tried with a few small sets. They are chosen by what the
step changes: the symbols and terms that stand on one side only of its peeled core. Leaving a premise out can lose a
proof, but never gives a wrong one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from stabproof.provers.following.obligations import Offer, Trust
from stabproof.provers.following.parts import atoms, has_entropy, is_among, names_of, said, subject_of
from stabproof.provers.matching import size
from stabproof.terms.build import ONE, ZERO, is_call
from stabproof.terms.signature import RELATIONS
from stabproof.terms.sorts import INT, REAL, VEC
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import PR

Plan = tuple[int, ...]
_SMALL = 9  # nodes of a sign or a range
_FEW, _MANY = 3, 6  # formulas of substance in a narrow plan and in a wide one
_MOST = 12
_ALL_SHORT = 5  # so few formulas of substance are all tried together


class Relevance:
    def __init__(self, goal: Term, core: Term, offers: Sequence[Offer]) -> None:
        self.goal, self.offers = goal, offers
        self.has_joint_laws, self.has_entropy = "joint" in operations(goal), has_entropy(goal)
        self.names, self.atoms = names_of(core) & goal.free, atoms(core)
        left, right = core.args if core.op in RELATIONS else (core, core)
        self.changed_names = (names_of(left) ^ names_of(right)) & goal.free
        self._own = names_of(left) - names_of(right), names_of(right) - names_of(left)
        self.changed = atoms(left) ^ atoms(right)
        own = [at for at, offer in enumerate(offers) if not offer.beside]
        self.light = [at for at in own if _is_light(offers[at])]
        self.heavy = [at for at in own if at not in self.light]

    def plans(self, trust: Trust) -> list[Plan]:
        """Of the offers up to this trust, from the narrowest to the widest. The first has no formula of substance."""
        among = [at for at in self.heavy if self.offers[at].trust <= trust]
        return list(dict.fromkeys(self.completed(chosen, trust) for chosen in self._choices(among)))

    def candidates(self, trust: Trust) -> list[int]:
        """The formulas of substance that may help, the likeliest first."""
        among = [at for at in self.heavy if self.offers[at].trust <= trust]
        chosen = [at for choice in self._choices(among) for at in choice]
        found = dict.fromkeys([*chosen, *self._definitions(self.names, among, depth=2)])
        return [at for at in found if self._is_of_use(at)][:_MOST]

    def _is_of_use(self, at: int) -> bool:
        """An equation seldom comes from inequalities."""
        is_bound = said(self.offers[at].term).op in ("le", "lt") and not self.offers[at].lemma
        return not (is_bound and self.goal.op == "eq" and len(self.heavy) > _ALL_SHORT)

    def defining(self, trust: Trust) -> list[int]:
        """The nearest equations for the symbols that the step changes, and for those that these bring in."""
        among = [at for at in self.heavy if self.offers[at].trust <= trust and not self.offers[at].lemma]
        among.sort(key=lambda at: not self.offers[at].defines)
        names = self.changed_names.union(*(names_of(atom) for atom in self.changed if atom.op == "apply"))
        found: dict[Term | None, int] = {}
        for _ in range(2):
            for at in among:
                if (name := subject_of(self.offers[at].term)) in names:
                    found.setdefault(name, at)
            names = self._brought(found.values())
        return sorted(found.values(), key=lambda at: len(self._names(at) - self.goal.free))[: _FEW + 1]

    def is_tied(self) -> bool:
        """Whether some sure premise speaks of each symbol that stands on one side only."""
        sure = [at for at in (*self.heavy, *self.light) if self.offers[at].trust < Trust.GUESS]
        return any(self._touches(self.offers[at]) for at in sure if at in self.heavy) and self.explains(tuple(sure))

    def is_short_and_random(self) -> bool:
        return len(self.heavy) <= _ALL_SHORT and not operations(self.goal).isdisjoint(("integ", "Pr"))

    def is_for_one_prover(self) -> bool:
        """A tail, an order of growth or a relation of entropies, with few premises. It needs them all, and its time."""
        is_a_tail = self.goal.op in ("le", "lt") and any(is_call(side, PR) for side in self.goal.args)
        return len(self.heavy) <= _ALL_SHORT and (is_a_tail or self.goal.op == "exists" or self.has_entropy)

    def next_best(self, chosen: Sequence[int], trust: Trust) -> list[int]:
        """The other candidates that speak of what the step changes, or of what the chosen bring in."""
        others = [at for at in self.candidates(trust) if at not in chosen]
        linked = self._linked(chosen, others)
        return [*linked, *(at for at in others if at not in linked and self._touches(self.offers[at]))]

    def explains(self, plan: Plan) -> bool:
        """False if each side has a symbol of its own, which no premise ties to another."""
        return not all(self._unexplained(plan))

    def is_loose(self, plan: Plan) -> bool:
        """Whether one side has such a function or vector. If the step holds at all, it drops a term of plain sign."""
        return any(name.sort not in (INT, REAL) for side in self._unexplained(plan) for name in side)

    def _unexplained(self, plan: Plan) -> list[frozenset[Term]]:
        tying = (at for at in plan if at in self.heavy or len(self._names(at)) > 1 or self.offers[at].term.op == "call")
        said_of = frozenset[Term]().union(*map(self._names, tying))
        return [side - said_of for side in self._own]

    def _choices(self, among: list[int]) -> Iterator[list[int]]:
        yield []
        defined = self.goal.free.union(*(self._names(at) for at in self._definitions(self.names, among, depth=2)))
        worth = {at: self._worth(self.offers[at], defined) for at in among}
        ranked = sorted((at for at in among if worth[at] > 0), key=lambda at: (-worth[at], at))
        if ranked and self.changed_names <= self._names(ranked[0]):
            yield ranked[:1]
        changed = self.changed_names.union(*(names_of(atom) for atom in self.changed if atom.op == "apply"))
        named = [at for at in among if self.offers[at].named and self._touches(self.offers[at])][:_MANY]
        near = self._tidied([*named, *ranked[: 1 if named else 2]], among)
        unexplained = self.changed_names.difference(*map(self._names, near))
        yield [*near, *self._definitions(unexplained | self._brought(near), among, depth=1)]
        wide = self._tidied([*named, *ranked[:_FEW], *self._linked([*named, *ranked[:2]], among)][:_MANY], among)
        yield [*wide, *self._definitions(changed | self._brought(wide), among, depth=3)]
        if len(among) <= _ALL_SHORT:
            yield self._tidied(
                [at for at in among if not self._names(at).isdisjoint(defined | self._brought(wide))], []
            )

    def _names(self, at: int) -> frozenset[Term]:
        return names_of(self.offers[at].term)

    def _brought(self, chosen: Iterable[int]) -> frozenset[Term]:
        return frozenset[Term]().union(*map(self._names, chosen)) - self.goal.free

    def _touches(self, offer: Offer) -> bool:
        """Whether it speaks of something that the step changes."""
        if offer.lemma or not (self.changed or self.changed_names):
            return offer.lemma or not names_of(offer.term).isdisjoint(self.names)
        own = atoms(offer.term)
        return not names_of(offer.term).isdisjoint(self.changed_names) or any(is_among(a, own) for a in self.changed)

    def _worth(self, offer: Offer, known: frozenset[Term]) -> float:
        """How much of what the step changes it speaks of, less how much it says of other things."""
        names, own = names_of(offer.term), atoms(offer.term)
        if not self._touches(offer) or len(names - known) > 1 + offer.named:
            return 0
        explains = _part(is_among(atom, own) for atom in self.changed) + _part(
            map(names.__contains__, self.changed_names)
        )
        whole = atoms(self.goal)
        familiar = _part((is_among(atom, whole) for atom in own), 1) + _part(map(self.goal.free.__contains__, names), 1)
        return (explains + 0.1) * familiar**2 * (1.5 if offer.named else 1) * (1.2 if offer.trust == Trust.FIRM else 1)

    def _linked(self, chosen: Sequence[int], among: Sequence[int]) -> list[int]:
        """The offers that speak of what the chosen bring in, and of little else."""
        whole = atoms(self.goal)
        brought = {atom for at in chosen for atom in atoms(self.offers[at].term) if not is_among(atom, whole)}
        new_names, reached = self._brought(chosen), whole | brought

        def familiarity(at: int) -> float:
            own, names = atoms(self.offers[at].term), self._names(at)
            if names.isdisjoint(new_names) and not any(is_among(atom, brought) for atom in own):
                return 0
            return _part((is_among(atom, reached) for atom in own), 1) - len(names - new_names - self.goal.free) / 3

        return sorted((at for at in among if at not in chosen and familiarity(at) > 0.6), key=familiarity, reverse=True)

    def _definitions(self, names: Collection[Term], among: Sequence[int], depth: int) -> list[int]:
        """The equations that give the names their values, and so on for what those bring in that the goal lacks."""
        found: list[int] = []
        for _ in range(depth):
            fresh = [at for at in among if at not in found and subject_of(self.offers[at].term) in names]
            # Of several for one name, the author's definition goes before what was derived from it.
            fresh.sort(key=lambda at: (len(self._names(at) - self.goal.free), not self.offers[at].defines))
            counts = Counter[Term | None]()
            for at in fresh:
                counts[subject := subject_of(self.offers[at].term)] += 1
                found += [at] * (counts[subject] <= 2)
            names = self._brought(fresh)
        return found[:_MANY]

    def _tidied(self, chosen: Iterable[int], definable: Sequence[int]) -> list[int]:
        """A symbol that stands in one premise alone can usually take a value that meets it, so that says nothing."""
        kept = list(dict.fromkeys(chosen))
        while True:
            beside = self._definitions(self._brought(kept), [at for at in definable if at not in kept], depth=1)
            uses = Counter(name for at in (*kept, *beside, *self.light) for name in self._names(at))
            strays = {name for name, count in uses.items() if count == 1} - self.goal.free
            rest = [at for at in kept if not _is_idle(self.offers[at], strays)]
            if len(rest) == len(kept):
                return kept
            kept = rest

    def completed(self, chosen: Sequence[int], trust: Trust) -> Plan:
        """With the signs, ranges, properties and side conditions of what they and the goal speak of."""
        terms = {self.goal, *(self.offers[at].term for at in chosen)}
        light = [at for at in self.light if self.offers[at].trust <= trust]
        reached = frozenset[Term]().union(*map(names_of, terms))
        for _ in range(2):
            near = (self._names(at) for at in light if self.offers[at].trust < Trust.GUESS)
            reached = reached.union(*[names for names in near if names & reached and len(names - reached) <= 1])
        offered = (at for at, offer in enumerate(self.offers) if offer.trust <= trust)
        sides = (at for at in offered if not terms.isdisjoint(self.offers[at].beside))
        return tuple(sorted({*chosen, *(at for at in light if self._names(at) <= reached), *sides}))


def _part(tests: Iterable[bool], of_none: float = 0) -> float:
    listed = list(tests)
    return sum(listed) / len(listed) if listed else of_none


def _is_light(offer: Offer) -> bool:
    """Whether it is a sign, a range or a property, which costs a prover little."""
    core = said(offer.term)
    if offer.lemma or (offer.term.op == "implies" and offer.trust == Trust.GUESS):
        return False
    if core.op in ("and", "or", "not"):
        return size(core) <= 2 * _SMALL
    if core.op == "eq":  # weights add up to 1, and a vector has zeros
        side, value = core.args
        is_a_zero = side.op == "inner" and side.args[1].op == "basis" and value == ZERO
        return is_a_zero or (side.op, value) == ("sum", ONE) or "floor" in operations(core)
    return core.op not in RELATIONS or size(core) <= _SMALL


def _is_idle(offer: Offer, strays: Collection[Term]) -> bool:
    own = [name for name in offer.term.free if name in strays]
    is_equation = said(offer.term).op == "eq"
    return bool(own) and not offer.lemma and (is_equation or len(own) > 1 or own[0].sort not in (INT, REAL, VEC))
