"""One relation of a paper as terms, with what it may rest on, and the trials of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import islice

from stabproof.checking.findings.atoms import certain
from stabproof.checking.findings.ends import lengths, summed, telescoped
from stabproof.checking.findings.grounds import Choice, Grounds
from stabproof.checking.findings.recalling import Memory, chain_of, conditions_of
from stabproof.checking.findings.sketching import Sketch
from stabproof.checking.findings.trials import GENERIC, Order, Sides, Trial
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols
from stabproof.documents.model.facts import Fact, InForce, Property
from stabproof.documents.model.paper import Relation
from stabproof.documents.notation import Notation
from stabproof.documents.notation.words import PARAMETERS
from stabproof.terms.sorts import BOOL, SortError, is_number
from stabproof.terms.substitution import subterms
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME

_MOST_DROPPING = 3
SIGNS = {"=": "=", "<=": "<=", "<": "<=", r"\preceq": "<=", r"\prec": "<="}
SIGNS |= {">=": ">=", ">": ">=", r"\succeq": ">=", r"\succ": ">="}
# For some relations by their index, a side as printed and as mended.
Mends = Mapping[int, tuple[Node, Node]]


def is_comparison(relation: Relation) -> bool:
    tree = relation.formula
    return tree is not None and tree.op == "rel" and tree.text in SIGNS


class Inspection:
    """It raises `Unreadable` if a side has no term. `mends` are taken to have been made to earlier relations.

    With no `notation` it reads the step as a sketch, and `full` is then the reading in real shapes, if there is one.
    """

    def __init__(
        self,
        notation: Notation | None,
        memory: Memory,
        relation: Relation,
        mends: Mends | None = None,
        full: Inspection | None = None,
    ) -> None:
        assert relation.formula is not None
        self.relation, self._mends = relation, mends or {}
        self.memory = memory
        self.tree = self._mended(relation.formula, [each.index for each in (relation.previous, relation) if each])
        self.is_sketch, self._full = notation is None, full
        self.reader = (
            notation.reader(relation, generous=True, facts=relation.from_proof)
            if notation
            else Sketch(
                self.tree, [says for each in memory.bearing(relation) if isinstance(says := each.fact.says, Node)]
            )
        )
        self.reads = [self.reader.value(side) for side in self.tree.args]
        left, right = (read.term for read in self.reads)
        if BOOL in (left.sort, right.sort) or (left.sort.kind == "function") != (right.sort.kind == "function"):
            raise Unreadable("its sides are not quantities")
        self.sides = Sides(left, SIGNS[self.tree.text], right)

    def between(self, left: Node, right: Node) -> Inspection | None:
        """Of two of its terms, under the same facts."""
        part = copy(self)
        for name in ("trials", "explanation"):
            vars(part).pop(name, None)
        terms = self.term(left), self.term(right)
        if terms[0] is None or terms[1] is None:
            return None
        part.tree, part.sides = self.tree._replace(args=(left, right)), Sides(terms[0], self.sides.sign, terms[1])
        return part

    @property
    def is_self_contained(self) -> bool:
        """Whether its sides have the same symbols, and it is more than a bound on one."""
        left, right = self.sides.left.free, self.sides.right.free
        return len(left ^ right) <= 1 and all(side.args for side in self.sides[::2])

    @cached_property
    def strays(self) -> frozenset[str]:
        """The symbols that stand once in its chain, and of which nothing in force speaks."""
        links = [link.formula for link in chain_of(self.relation) if link.formula]
        lines = [links[0].args[0], *(link.args[1] for link in links)]
        counts = Counter(family_of(node) for line in lines for node in free_symbols(line))
        own = {link.index for link in chain_of(self.relation)}
        facts = (each.fact for each in self.relation.context.facts if own.isdisjoint(each.fact.asserted_by))
        known = {name for fact in facts for name in fact.symbols}
        return frozenset(
            name
            for name, symbol in self.relation.symbols.items()
            if counts[name] == 1 and name not in known and not symbol.introduced
        )

    @cached_property
    def constants(self) -> list[Node]:
        """Those that words give to its functions, as L in "f is L-smooth"."""
        said = (each.fact.says for each in self.memory.bearing(self.relation))
        found = (each.constant for each in said if isinstance(each, Property) and each.constant)
        return [each for each in dict.fromkeys(found) if each.op == "sym"]

    def _mended(self, tree: Node, relations: list[int] | tuple[int, ...]) -> Node:
        changes = dict(self._mends[index] for index in relations if index in self._mends)
        return tree._replace(args=tuple(changes.get(arg, arg) for arg in tree.args)) if changes else tree

    def term(self, node: Node) -> Term | None:
        try:
            return self.reader.value(node).term
        except (Unreadable, SortError):
            return None

    def is_parameter(self, symbol: Node) -> bool:
        """Whether it is a plain number, which is the same in a sketch as in real shapes."""
        if symbol.args or not symbol.text.isalpha():
            return False
        term = self._full.term(symbol) if self._full else None
        return symbol.text in PARAMETERS if term is None else is_number(term.sort) and OUTCOME not in term.free

    def read(self, tree: Node) -> Sides | None:
        """The sides of an edited tree."""
        left, right = (
            term if new is old else self.term(new)
            for new, old, term in zip(tree.args, self.tree.args, self.sides[::2], strict=True)
        )
        return None if left is None or right is None else Sides(left, SIGNS[tree.text], right)

    @cached_property
    def _axioms(self) -> list[Term]:
        return list(dict.fromkeys(axiom for read in self.reads for axiom in read.axioms))

    @cached_property
    def grounds(self) -> Grounds:
        grounds, axioms = Grounds(), list(self._axioms)
        for source in self.memory.bearing(self.relation):
            fact = self._fact(source)
            with suppress(Unreadable, SortError):
                read = self.reader.fact(fact)
                grounds.add(read.term, source, fact.says if isinstance(fact.says, Node) else None)
                axioms += read.axioms
                for condition in conditions_of(fact) if source.named else ():
                    grounds.add_choice(self.reader.fact(condition).term, source)
        for axiom in dict.fromkeys(axioms):
            grounds.add(axiom)
        return grounds

    def _fact(self, source: InForce) -> Fact:
        fact = source.fact
        if isinstance(fact.says, Node) and (says := self._mended(fact.says, fact.asserted_by)) is not fact.says:
            return replace(fact, says=says)
        return fact

    @cached_property
    def trials(self) -> list[Trial]:
        """Up to the first in which the step holds."""
        if self.sides.sign == "=" and (bare := self._bare()):
            return [bare]
        trials: list[Trial] = []
        left, sign, right = self.sides
        is_algebra = sign == "=" and left.free == right.free and all(is_number(x.sort) for x in left.free)
        for choice in self.grounds.choices(left, right):
            if is_algebra and any(each.statement.formula.op != "eq" for each in choice.premises):
                continue  # a bound that is met with equality could only force a special case
            with suppress(SortError):
                if (trial := Trial(self.sides, self.grounds.bounds, choice)).is_whole:
                    trials.append(trial)
                    if trial.settles:
                        return trials
        for choice in islice((each.choice for each in trials[:] if self._may_drop(each)), _MOST_DROPPING):
            with suppress(SortError):
                premises = tuple(summed(each, *map(certain, self.sides[::2])) for each in choice.premises)
                trial = Trial(self.sides, self.grounds.bounds, Choice(choice.definitions, premises, drops=True))
                if trial.is_whole and trial.has_dropped and trial.is_near:
                    trials += [trial] * (trial.order(trial.sides, GENERIC[0]) != Order.VOID)
        return trials

    def _may_drop(self, trial: Trial) -> bool:
        """Whether it is an inequality whose premises have a norm that it lacks, or a sequence that telescopes."""
        formulas = [each.statement.formula for each in trial.choice.premises]
        if self.sides.sign == "=" or not formulas or trial.imbalance[0] > 1:
            return False
        sides = [certain(side) for side in self.sides[::2]]
        is_summed = any(part.op == "sum" for part in subterms(*sides))
        is_telescoped = is_summed and any(True for each in formulas for _ in telescoped(each))
        return is_telescoped or bool(lengths(formulas[0], *sides, *formulas[1:]))

    def _bare(self) -> Trial | None:
        """An identity needs no facts, and reading them is most of the cost."""
        grounds = Grounds()
        for axiom in self._axioms:
            grounds.add(axiom)
        with suppress(SortError):
            trial = Trial(self.sides, grounds.bounds, Choice())
            return trial if trial.holds(trial.sides) else None
        return None

    @cached_property
    def explanation(self) -> Trial | None:
        """A trial in which it holds."""
        return next((trial for trial in (*self.trials[-1:], *self.trials) if trial.explains), None)

    @property
    def is_settled(self) -> bool:
        return self.explanation is not None and self.explanation.settles

    @property
    def needs_no_sketch(self) -> bool:
        """Whether it is settled, or is of plain numbers already."""
        names = self.sides.left.free | self.sides.right.free
        is_plain = all(is_number(x.sort) for x in names) and not any(read.opaque for read in self.reads)
        return is_plain or self.is_settled

    def holds(self, tree: Node) -> bool:
        """Whether another tree holds in one of its trials, and is tight there."""
        if (sides := self.read(tree)) is None:
            return False
        for trial in self.trials:
            trial.refill()
        with suppress(SortError):
            return any(trial.fits(trial.posed(sides)) for trial in self.trials if trial.is_near)
        return False
