"""A step and the facts around it as terms, in the generous reading and in the strict one.

A fact is offered as it was written and, where that is what its author meant, for all values of a variable: one that
its sentence quantifies, one that a definition takes as its argument, or one that the step binds.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from stabproof.checking.papers.laws import laws_of, optimality
from stabproof.checking.papers.parts import core_of
from stabproof.documents import binding
from stabproof.documents.arrays import Algebra, summands, through
from stabproof.documents.facts import Fact, Relation, Standing, families, has_randomness, is_name
from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import BINDERS, Node, conjunction, free_symbols, relation, replaced, walk
from stabproof.documents.kinds import Kind
from stabproof.documents.meaning import Meaning, Read, Symbols
from stabproof.documents.paper import Paper
from stabproof.documents.sentences import has_range_in_words
from stabproof.documents.surroundings import Surroundings, surroundings_of
from stabproof.documents.symbols import settle
from stabproof.documents.usage import is_capital
from stabproof.errors import InputError
from stabproof.syntax.claims import parse_given
from stabproof.terms.build import MINUS_OO, OO, TRUE, all_of, conjuncts, eq, forall, implies
from stabproof.terms.claims import Claim
from stabproof.terms.definedness import defined, holds
from stabproof.terms.sorts import INT, REAL, VEC, SortError
from stabproof.terms.substitution import operations, substitute, subterms
from stabproof.terms.tree import Term, lam, var
from stabproof.terms.vocabulary import OUTCOME, TOTAL_PROBABILITY

_CONVERGENCE = frozenset(("summable", "integrable", "integ"))
_ARRAYS = ("vector", "matrix")
_OF_EVENTS = frozenset("probability event events given conditioned conditional conditioning".split())
_QUALIFIERS = frozenset("some exists exist there even odd except but large small enough most many almost".split())


@dataclass(frozen=True, eq=False)
class Premise:
    """A hypothesis of a claim. A step that uses one which is not `firm` is only assumed."""

    read: Read
    fact: Fact | None  # None for a guess, such as a sign left unsaid
    firm: bool
    form: int = 0  # which of the forms of its fact
    says: str = ""  # a guess in words, where its formula would not do
    needs: Term | None = None  # what has to be proved before a guess may be used

    @property
    def term(self) -> Term:
        return self.read.term

    @cached_property
    def parts(self) -> frozenset[Term]:
        return frozenset(conjuncts(holds(self.term)))


def guess(term: Term, says: str = "") -> Premise:
    """With words, a guess `A implies B` gives B once A is proved."""
    needs, term = term.args if says and term.op == "implies" else (None, term)
    return Premise(Read(term, (), (), ()), None, False, says=says, needs=needs)


@dataclass(frozen=True)
class Reading:
    goal: Read
    premises: tuple[Premise, ...]

    @cached_property
    def conditions(self) -> tuple[Term, ...]:
        """Where both sides are defined. One with no variable is not taken, and no more is the convergence at issue."""
        parts = (part for part in conjuncts(defined(self.goal.term)) if part.free)
        return tuple(part for part in parts if not (self.is_about_infinity and operations(part) & _CONVERGENCE))

    @property
    def is_about_infinity(self) -> bool:
        return any(side in (OO, MINUS_OO) for side in self.goal.term.args)

    def claim(self, premises: Sequence[Premise]) -> Claim:
        axioms = (axiom for read in (self.goal, *(premise.read for premise in premises)) for axiom in read.axioms)
        given = [premise.term for premise in premises]
        hypotheses = (*given, *self.conditions, *axioms, *laws_of(self.goal.term, *given))
        return Claim(tuple(dict.fromkeys(hypotheses)), self.goal.term)


class Problem:
    """Raises `Unreadable` if the step has no meaning as a term."""

    def __init__(self, step: Relation, goal: Node, paper: Paper) -> None:
        self.step, self.node, self.paper = step, goal, paper
        self.around: Surroundings = surroundings_of(step, paper)
        around, is_random = self.around, has_randomness(goal)
        firm, leaned = (
            [f for f in facts if is_random or not f.is_random] for facts in (around.hypotheses, around.leaned)
        )
        if not step.may_lean:
            leaned = [fact for fact in leaned if fact.is_equation][:4]  # they still tell its symbols' shapes
        self._facts = [*((fact, True) for fact in firm), *((fact, False) for fact in leaned)]
        # An old fact may use a letter for something of another shape, and must not make the step unreadable.
        directives = [fact for fact in firm if not fact.sentence]
        failures = []
        squares = [(firm, list[Fact](), True)] * any(map(is_capital, walk(goal)))
        for given, others, all_square in [(firm, leaned, False), (firm, [], False), *squares, (directives, [], False)]:
            self.symbols: Symbols = settle(goal, given, others, paper.usage, all_square)
            self._meaning = Meaning(self.symbols, generous=True)
            self.algebra = self._meaning.algebra
            try:
                self.generous = self._reading(self._meaning)
                self.overruled = [f for f in firm if f not in given and f.formula and f.formula.text in _ARRAYS]
                break
            except Unreadable as error:
                failures.append(error)
        else:
            raise failures[0]

    @cached_property
    def strict(self) -> Reading | None:
        try:
            return self._reading(Meaning(self.symbols, generous=False))
        except Unreadable:
            return None

    def term_of(self, node: Node) -> Term:
        """A formula or a number in the step's symbols, in the generous reading."""
        term = self._meaning.read(node, is_formula=node.op == "rel").term
        if node.op != "rel" and term.sort not in (INT, REAL):
            raise Unreadable("it is not a number")
        return term

    def _reading(self, meaning: Meaning) -> Reading:
        goal = meaning.read(self.node)
        if goal.opaque and Reading(goal, ()).is_about_infinity:
            raise Unreadable("it asks whether an opaque term is finite")
        premises: list[Premise] = []
        for fact, firm in self._facts:
            with suppress(Unreadable, InputError, SortError):
                forms = [*self._forms(fact, firm, meaning), *self._put_in(fact, firm, meaning)]
                for premise in (*forms, *_optima(forms)):
                    term = premise.term
                    if OUTCOME in term.free and self._is_an_event(fact):
                        continue
                    is_shadowed = OUTCOME in term.free and fact.sentence and fact.symbols & self.symbols.drawn
                    term = forall(OUTCOME, term) if OUTCOME in term.free else term
                    # Never assume the conclusion: "since a < b, we have a < b" proves nothing.
                    circular = fact.sentence is not None and fact.cue == "since" and term == goal.term
                    if core_of(term) != TRUE:
                        premises.append(
                            replace(
                                premise,
                                read=premise.read._replace(term=term),
                                firm=premise.firm and not (circular or is_shadowed),
                            )
                        )
        if self.symbols.usage.has_matrices:
            premises += _multiplied(goal.term, premises, meaning.algebra)
        return Reading(goal, tuple(premises))

    def _put_in(self, fact: Fact, firm: bool, meaning: Meaning) -> Iterator[Premise]:
        """Each side with an array's definition put in. The provers don't know that a matrix is linear."""
        if not (fact.is_equation and fact.formula and self.symbols.usage.has_matrices):
            return
        name, value = fact.formula.args
        bound = {node.args[0].text for node in walk(self.node) if node.op in BINDERS}
        kinds = self.symbols.kinds
        if name.op != "sym" or kinds.of(name) <= Kind.NUMBER or not bound.isdisjoint(fact.symbols):
            return
        if any(kinds.of(node) == Kind.MATRIX for node in walk(self.node, value)):
            for at, side in enumerate(self.node.args):
                if name in walk(side) and name != side:
                    with suppress(Unreadable):
                        yield Premise(
                            meaning.read(relation(side, "=", replaced(side, name, value))), fact, firm, 2 + at
                        )

    def _is_an_event(self, fact: Fact) -> bool:
        """Whether a fact about random symbols may hold only at some outcomes."""
        if fact.sentence is None or fact.symbols.isdisjoint(self.symbols.random - self.symbols.likely_constant):
            return False
        defines = fact.is_equation and fact.cue in ("let", "define")
        return fact.cue == "if" or not (defines or fact.sentence.words.isdisjoint(_OF_EVENTS))

    def _forms(self, fact: Fact, firm: bool, meaning: Meaning) -> Iterator[Premise]:
        ranges = binding.ranges_in(self.node)
        own = families(self.node)
        arguments = _arguments_in(fact)
        as_written = self._read(fact, meaning, {})
        beside = [
            other
            for other in (*self.around.hypotheses, *self.around.leaned, *self.around.unused)
            if other.order == fact.order and other.cue == "for"
        ]
        if fact.symbols.isdisjoint(ranges.keys() - own):
            # "f(x) = 1 for x > 0" says nothing of an x that is no longer known to be positive.
            lapsed = [other for other in beside if other.qualifies and other not in self.around.hypotheses]
            is_sure = all(other.subjects <= set("ijkst") or other.subjects.isdisjoint(fact.symbols) for other in lapsed)
            yield Premise(as_written, fact, firm and is_sure)
        if fact.formula is not None and fact.formula.op in ("is", "in") and not arguments:
            return
        quantified = arguments & {name for other in beside for name in other.subjects}
        defines = fact.is_equation and fact.formula is not None and is_name(fact.formula.args[0])
        if defines and fact.formula:
            quantified |= _arguments_in(replace(fact, formula=fact.formula.args[0])) & arguments
        general = sorted(quantified | (fact.symbols & ranges.keys() if arguments & ranges.keys() else set()))
        if not general or len(general) > 3 or not self._is_needed(fact, general):
            return
        bound = {name: self._variable(name, ranges, meaning) for name in general}
        guards = [
            other.formula for other in beside if other.formula and other is not fact and other.subjects & bound.keys()
        ]
        guards = [guard for guard in guards if not (guard.op == "in" and not firm)]
        if not guards:
            guards = [
                part for name in general if name in ranges and name not in quantified for part in _within(ranges[name])
            ]
        read, guard = self._read(fact, meaning, bound), meaning.read(conjunction(guards), bound)
        term = forall(list(bound.values()), implies(guard.term, read.term))
        # A hypothesis about `x_k` holds for all k only if the text says so, or defines it and has no k of its own.
        fixed = {
            name
            for other in self.around.hypotheses
            if other.cue != "for" and other.formula and other.formula.text != "constant"
            for name in other.subjects
        }
        is_function = defines and fact.formula is not None and fact.formula.args[0].op == "call"
        is_qualified = fact.sentence is not None and not fact.sentence.words.isdisjoint(_QUALIFIERS)
        is_qualified = is_qualified or any(other.standing == Standing.UNREAD for other in beside)
        said = not is_qualified and all(
            any(name in other.subjects for other in beside)
            or (name in ranges and name not in own | fixed and (defines or fact.sentence is None))
            for name in general
        )
        certain = firm and (said or (is_function and fact.cue in ("let", "define") and fixed.isdisjoint(general)))
        certain = certain and not (fact.sentence and has_range_in_words(fact.sentence.parts))
        yield Premise(read._replace(term=term, granted=(*read.granted, *guard.granted)), fact, certain, 1)

    def _is_needed(self, fact: Fact, general: Sequence[str]) -> bool:
        """Whether the step has a function of the fact at other arguments. Quantifiers slow the provers."""
        if not binding.ranges_in(self.node).keys().isdisjoint(general):
            return True
        written = set(walk(*filter(None, [fact.formula]), *fact.named))
        heads = {
            _head(node)
            for node in written
            if node.op in ("sym", "call") and not families(*node.args).isdisjoint(general)
        }
        return any(
            _head(node) in heads and node not in written for node in walk(self.node) if node.op in ("sym", "call")
        )

    def _variable(self, name: str, ranges: dict[str, Node], meaning: Meaning) -> Term:
        if name in ranges:
            return binding.variable_of(meaning, ranges[name])
        if self.symbols.kinds.of(Node("sym", (), name)) == Kind.VECTOR:
            return var(name, VEC)
        return var(name, INT if name in self.symbols.integers else REAL)

    def _read(self, fact: Fact, meaning: Meaning, bound: dict[str, Term]) -> Read:
        if fact.formula is not None:
            return meaning.read(fact.formula, bound)
        values: dict[Term, Term] = {}
        granted: list[str] = []
        for name, node in zip(fact.spelt, fact.named, strict=True):
            if f"{name}(" in fact.directive.replace(" (", "("):
                argument = Node("sym", (), "#")
                read = meaning.read(Node("call", (node, argument)), bound, is_formula=False)
                value = lam(var("#"), read.term)
            else:
                read = meaning.read(node, bound, is_formula=False)
                value = read.term
            value = lam(OUTCOME, value) if OUTCOME in value.free else value
            values[var(name, value.sort)] = value
            granted += read.granted
        setting = parse_given([fact.directive], [fact.place], variables=values)
        term = substitute(all_of(*setting.hypotheses), values)
        return Read(term, tuple(granted), (), (TOTAL_PROBABILITY,) * fact.is_random)


def _multiplied(goal: Term, premises: Sequence[Premise], algebra: Algebra) -> list[Premise]:
    """Each equation between vectors, times a matrix that stands before one of them in the step or in such another."""
    equations = [premise for premise in premises if premise.term.op == "eq" and premise.term.args[0].sort == VEC]
    products = [part for part in subterms(goal, *(premise.term for premise in equations)) if algebra.is_product(part)]
    found = []
    for premise in equations:
        vectors = {vector for _, vector in summands(premise.term.args[0])}
        matrices = dict.fromkeys(part.args[0] for part in products if part.args[1] in vectors)
        for number, matrix in enumerate(list(matrices)[:2]):
            term = eq(*(through(matrix, side) for side in premise.term.args))
            found.append(replace(premise, read=premise.read._replace(term=term), form=premise.form + 8 * (number + 1)))
    return found


def _optima(premises: Sequence[Premise]) -> Iterator[Premise]:
    for premise in premises:
        if (said := optimality(premise.term)) is not None:
            yield replace(premise, read=premise.read._replace(term=said), form=premise.form + 4)


def _arguments_in(fact: Fact) -> frozenset[str]:
    """The plain symbols that a fact uses in subscripts and as arguments."""
    nodes = walk(*filter(None, [fact.formula]), *fact.named)
    inside = (arg for node in nodes if node.op in ("sym", "call") for arg in node.args[node.op == "call" :])
    return (
        frozenset(s.text for arg in inside for s in free_symbols(arg) if not s.args and len(s.text) < 8) & fact.symbols
    )


def _head(node: Node) -> tuple[str, int]:
    return (node.args[0].text if node.op == "call" else node.text), len(node.args)


def _within(binder: Node) -> list[Node]:
    variable = binder.args[0]
    if binder.op in ("sup", "inf"):
        return [binder.args[2]]
    if binder.op == "over":
        return []
    return [relation(binder.args[2], "<=", variable), relation(variable, "<=", binder.args[3])]
