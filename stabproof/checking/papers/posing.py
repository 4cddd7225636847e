"""A step and its premises, as an obligation for a worker."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from stabproof.checking.papers import guesses
from stabproof.checking.papers.premises import Support
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.model.facts import Fact, InForce
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import Notation
from stabproof.errors import InputError
from stabproof.provers.following.obligations import Obligation, Offer, Trust
from stabproof.provers.following.parts import said
from stabproof.terms.build import conjuncts
from stabproof.terms.definedness import defined
from stabproof.terms.sorts import SortError
from stabproof.terms.substitution import operations
from stabproof.terms.tree import Term

TRUST = {
    "firm": Trust.FIRM,
    "standard": Trust.STANDARD,
    "earlier": Trust.ASSERTED,
    "cited": Trust.ASSERTED,
    "guess": Trust.GUESS,
}
_CONVERGENCE = frozenset(("summable", "integrable", "integ"))
_ON_THE_LAST_DISPLAY = frozenset(("summing", "telescoping", "expectation"))
_FEW_FACTS = 12
_MISREAD = (Unreadable, InputError, SortError)


class Posed:
    """Raises `Unreadable` if the step has no meaning as a term. A `tree` stands in for the step's own formula."""

    def __init__(self, relation: Relation, notation: Notation, generous: bool = True, tree: Node | None = None) -> None:
        if relation.formula is None:
            raise Unreadable(relation.problem)
        self.relation = relation
        self.reader = notation.reader(relation, generous, relation.from_proof)
        self.goal = self.reader.goal() if tree is None else self.reader.formula(tree)
        self.is_about_infinity = guesses.is_about_infinity(self.goal.term)
        if self.goal.opaque and self.is_about_infinity:
            raise Unreadable("it asks whether an opaque term is finite")

    @cached_property
    def conditions(self) -> tuple[Term, ...]:
        """Where both sides are defined. One with no variable is not taken, and no more is the convergence at issue."""
        parts = (part for part in conjuncts(defined(self.goal.term)) if part.free)
        return tuple(part for part in parts if not (self.is_about_infinity and operations(part) & _CONVERGENCE))

    @cached_property
    def supports(self) -> list[Support]:
        """What a proof may use, the likeliest first."""
        relation = self.relation
        written, _ = self.read(self._facts())
        # A value that is not understood, such as a tuple with dots, gives a proof nothing.
        found = [each for each in written if not _is_idle(each, self.goal.opaque)]
        if not self.is_about_infinity:
            found += guesses.finiteness([self.goal.term, *(each.term for each in found)], relation.place)
        found += guesses.under_logarithms(self.goal.term, relation.place)
        found += guesses.limits(self.goal.term, written, relation.place)
        found += guesses.moduli(written, relation.place)
        found += (ranges := guesses.defined_members(self.goal.term, written, relation.place))
        found += guesses.indices(self.goal.term, [*written, *ranges], self.reader, relation.place)
        return [*found, *guesses.domains(self.goal.term, written, relation.place), *self.signs(written)]

    def signs(self, given: Sequence[Support]) -> list[Support]:
        return guesses.signs(self.goal, given, self.reader, self.relation)

    def read(self, facts: Iterable[InForce]) -> tuple[list[Support], list[InForce]]:
        """The facts that say something, and those that could not be read."""
        supports, unread = [], []
        for held in facts:
            fact, standing = held.fact, "guess" if held.fact.unread else held.standing
            try:
                read = self.reader.fact(fact)
            except _MISREAD:
                unread.append(held)
            else:
                parts = (read._replace(term=part) for part in conjuncts(read.term))
                supports += [Support(part, standing, fact.text, fact.place, fact, held.named) for part in parts]
        return supports, unread

    def _facts(self) -> list[InForce]:
        """Those in force. "Summing over t" and "taking expectations" name the formula that was displayed last."""
        relation = self.relation
        # The links before a step in its chain nearly never help, though they speak of the same things.
        chain = {link.index for link in _chain_to(relation) if link.role != "definition" or link is relation}
        facts = [
            held
            for held in (*relation.from_proof, *relation.context.facts)
            if chain.isdisjoint(held.fact.asserted_by) or _names_its_left_side(held.fact, relation)
        ]
        facts = [*_near(facts, relation), *guesses.independence(relation)]
        if not any(method.name in _ON_THE_LAST_DISPLAY for method in relation.methods):
            return facts
        start = relation.display.relations[0].index
        ends = (held.fact.asserted_by[-1] for held in facts if held.standing == "earlier" and held.fact.asserted_by)
        last = max((end for end in ends if end < start), default=None)
        return [held._replace(named=True) if held.fact.asserted_by[-1:] == (last,) else held for held in facts]

    def obligation(self, supports: Sequence[Support], seconds: float) -> Obligation:
        return Obligation(
            self.goal.term,
            self.conditions,
            self.goal.axioms,
            tuple(map(_offer, supports)),
            tuple(sorted({method.name for method in self.relation.methods})),
            seconds,
        )


def _near(facts: Sequence[InForce], relation: Relation) -> list[InForce]:
    """Reading a fact takes time, and a formula that is mostly about other symbols would never be chosen."""
    known = set(relation.symbols).union(*(held.fact.symbols for held in facts if held.named))
    for _ in range(2):
        known.update(*[held.fact.symbols for held in facts if _gives_a_value(held, known)])

    def is_near(held: InForce) -> bool:
        strangers = held.fact.symbols.keys() - known - {variable.text for variable in held.fact.variables}
        most = 0 if held.standing == "guess" else 2 if len(facts) > _FEW_FACTS else 4
        return len(strangers) <= most or held.standing == "firm"

    return list(filter(is_near, facts))


def _gives_a_value(held: InForce, known: Collection[str]) -> bool:
    defines = held.fact.origin in ("definition", "update rule") and held.standing != "guess"
    return defines and not held.fact.subjects.isdisjoint(known)


def _is_idle(support: Support, opaque: frozenset[Term]) -> bool:
    core = said(support.term)
    return core.op == "eq" and guesses.head_of(core.args[1]) in support.read.opaque - opaque


def _names_its_left_side(fact: Fact, step: Relation) -> bool:
    """In `R = a <= b`, the bound may be one on R."""
    says, links = fact.says, fact.asserted_by
    if not (step.previous and links[-1:] == (step.previous.index,) and isinstance(says, Node)):
        return False
    return (says.op, says.text) == ("rel", "=") and says.args[0].op in ("sym", "call") and not fact.variables


def _chain_to(link: Relation | None) -> Iterator[Relation]:
    while link:
        yield link
        link = link.previous


def _offer(support: Support) -> Offer:
    fact = support.fact
    return Offer(
        support.term,
        TRUST[support.standing],
        named=support.named,
        defines=fact is not None and fact.origin in ("definition", "update rule"),
        lemma=fact is not None and fact.origin == "conclusion" and support.term.op in ("forall", "implies"),
        axioms=support.read.axioms,
        beside=support.beside,
    )


def doubted(support: Support) -> Support:
    return replace(support, standing="guess")
