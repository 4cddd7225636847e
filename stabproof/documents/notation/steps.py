"""A step and its facts as terms. One `Reader` serves them all, so that a symbol is the same variable throughout."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from zlib import crc32

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, family_of, symbol
from stabproof.documents.model.facts import Context, Fact, InForce, Symbol
from stabproof.documents.model.paper import Paper, Relation
from stabproof.documents.notation import expectations
from stabproof.documents.notation.facts import Rule, driver_for, grounds, rule_of
from stabproof.documents.notation.names import APART, HOLES, name_text
from stabproof.documents.notation.reader import Driver, Misfit, Read, column, head_of
from stabproof.documents.notation.rules import RULES
from stabproof.documents.notation.setting import Setting, Trust
from stabproof.documents.notation.shapes import MATRIX, NUMBER, TRUTHS, VECTOR, Form, form_of
from stabproof.documents.notation.sorts import Solved, Sorts
from stabproof.documents.notation.symbols import is_an_entry
from stabproof.documents.prose import called
from stabproof.terms.sorts import BOOL
from stabproof.terms.substitution import substitute
from stabproof.terms.tree import Term, var
from stabproof.vocabulary.probability import closed, is_conditional

_MOST_READERS = 16
_UNNUMBERED = str.maketrans(dict.fromkeys(HOLES, HOLES[0]))
_Known = dict[Hashable, Rule]  # each fact's reading, by all that it rests on


class Notation:
    """The sorts of a paper's symbols, and a reader for each of its relations."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self._readers: dict[tuple[Relation, bool], Reader] = {}  # the last few
        self._known: _Known = {}

    @cached_property
    def sorts(self) -> Sorts:
        return Sorts(self.paper.symbols, self.paper.uses, "matrices" in self.paper.conventions)

    def sort_of(self, which: Symbol) -> Solved:
        return self.sorts.of(which)

    def reader(self, relation: Relation, generous: bool = True, facts: Sequence[InForce] = ()) -> Reader:
        """`facts` are any that will be read beside those of its context, as those of `from_proof` are."""
        if relation.formula is None:
            raise Unreadable(relation.problem)
        if (relation, generous) in self._readers and not facts:
            return self._readers[relation, generous]
        context = relation.context
        if facts:
            symbols = {name: each for held in facts for name, each in held.fact.symbols.items()} | {**context.symbols}
            context = Context((*context.facts, *facts), context.unread, symbols, context.conventions)
        if generous:
            reader = reader_of(self.sorts, relation.formula, context, relation.symbols, self._known)
        else:
            reader = self.reader(relation, True, facts).strictly()
        if not facts:
            self._readers = dict([*self._readers.items()][-_MOST_READERS:]) | {(relation, generous): reader}
        return reader


def reader_of(sorts: Sorts, goal: Node, context: Context, own: Mapping[str, Symbol], known: _Known) -> Reader:
    """In the first setting that the step's sorts fit. If there is none, the parts that don't fit are left opaque."""
    symbols, settings = {**context.symbols, **own}, []

    def read_in(setting: Setting, tolerant: bool) -> Reader:
        driver = Driver(setting, RULES, context.conventions, True)
        driver.tolerant = tolerant
        return Reader(driver, known)

    for trust in Trust:
        settings.append(Setting(sorts, goal, context.facts, symbols, trust))
        with suppress(Misfit):
            return read_in(settings[-1], tolerant=False)
    for setting in settings[:-1]:
        with suppress(Misfit):
            return read_in(setting, tolerant=True)
    return read_in(settings[-1], tolerant=True)


def _measured(setting: Setting) -> set[Form]:
    return {form_of(node.args[0]) for node in setting.own.nodes if node.op == "norm"}


class Reader:
    """Its methods raise `Unreadable`, with the reason, for what has no meaning as a term."""

    def __init__(self, driver: Driver, known: _Known) -> None:
        self._driver, self._setting, self._known = driver, driver.setting, known
        self._named: dict[str, Term] = {}
        self._own: _Known = {}
        self.has_misfits = driver.tolerant
        self._goal = self.formula(self._setting.goal)
        driver.tolerant = True

    def strictly(self) -> Reader:
        driver = Driver(self._setting, RULES, self._driver.conventions, False)
        driver.tolerant, driver.sizes = self.has_misfits, self._driver.sizes
        return Reader(driver, self._known)

    def _told_apart(self, read: Read, own: Collection[Term] = ()) -> Read:
        """A symbol that the step has at two sorts is two variables, which no witness may set apart."""
        free = sorted(read.term.free.difference(own), key=lambda each: each.key)
        clashes = [each for each in free if self._named.setdefault(each.data.translate(_UNNUMBERED), each) != each]
        if not clashes:
            return read
        others = {each: var(f"{each.data}{APART}{crc32(repr(each.sort).encode())}", each.sort) for each in clashes}
        axioms = tuple(substitute(axiom, others) for axiom in read.axioms)
        return read._replace(
            term=substitute(read.term, others), opaque=read.opaque.union(others.values()), axioms=axioms
        )

    def goal(self) -> Read:
        """The outcome is free in it, unless it is claimed only almost surely."""
        return self._goal

    def formula(self, node: Node) -> Read:
        driver = self._driver

        def build() -> Term:
            self._note_risks()
            term = column(driver.value(node, driver.top, as_formula=node.op in TRUTHS))
            return closed(term) if term.sort == BOOL and is_conditional(term) else term

        return self._told_apart(driver.read(build))

    def _note_risks(self) -> None:
        driver, setting = self._driver, self._setting
        typed = setting.goal.span.text if setting.goal.span else "["
        if "bracket functions" in driver.conventions and ("[" in typed or "\\{" in typed or "brac" in typed):
            driver.require("its brackets only group", "guess")
            driver.doubt("its brackets may stand for the integer or the fractional part")
        if any(convention.startswith("own ") for convention in driver.conventions):
            driver.require("its bars and brackets have their usual meaning", "guess")
            driver.doubt("the paper gives its bars or brackets a meaning of their own")
        if "other wedge" in driver.conventions and any(sign in typed for sign in ("wedge", "vee", "land", "lor")):
            driver.require("∧ and ∨ are the minimum and the maximum", "guess")
        self._note_transposes()
        for form in setting.own.forms if setting.trust != Trust.PAPER else ():
            said, shape = setting.said(form), setting.shapes.table.get(form, NUMBER)
            is_flattened = setting.solved(form[0]).shapes.get(form[1]) == MATRIX and shape in (NUMBER, VECTOR)
            if is_flattened and not said and not is_an_entry(driver, form):
                driver.require(f"{name_text(form[0])} is a {shape.name.lower()} here, and no matrix", "guess")
            if said and said != shape and not (form[0] == "e" and "e" in setting.habits.bases and shape == NUMBER):
                here, there = shape.name.lower(), said.name.lower()
                text = f"{name_text(form[0])} is a {here} here, though the text calls it a {there}"
                # What holds of vectors holds of numbers, but not the other way round.
                is_harmless = {said, shape} == {NUMBER, VECTOR} and not (said == VECTOR and setting.is_in_force(form))
                is_harmless = is_harmless and not (said == VECTOR and form in _measured(setting))
                is_harmless = is_harmless or (shape == NUMBER and is_an_entry(driver, form))
                driver.require(text, "standard" if is_harmless else "guess")
        expectations.grant_fixed_start(driver)

    def _note_transposes(self) -> None:
        driver, setting = self._driver, self._setting
        for node in filter(setting.shapes.transposes, setting.own.nodes):
            base = node.args[0]
            if base.op == "sym" and called.says(setting.called(family_of(base)), "^(be |is )?(an? |the )?row vectors?"):
                driver.require(f"{name_text(base.text)} is a column", "guess")
            if node.op == "pow" and base.text in setting.habits.powered and setting.shapes.of(base) == MATRIX:
                driver.require(f"the T above {name_text(base.text)} is a transpose, and no power", "guess")
                driver.doubt(f"the T above {name_text(base.text)} was read as a transpose")

    def value(self, node: Node) -> Read:
        """A row vector comes as its column."""
        return self._told_apart(self._driver.read(lambda: column(self._driver.value(node, self._driver.top))))

    def parts(self, node: Node) -> list[tuple[Node, Term]]:
        """Each node that is read, with its span, and its term, inner ones first. Bound variables are free in these."""
        self._driver.record = found = list[tuple[Node, Term]]()
        try:
            self.formula(node) if node.op == "rel" else self.value(node)
        finally:
            self._driver.record = None
        return found

    @staticmethod
    def closed(formula: Term) -> Term:
        """At every outcome, or almost surely if it holds a conditional expectation."""
        return closed(formula)

    def variable(self, name: str | Node) -> Term:
        """The variable of a symbol, before it is applied to anything."""
        return head_of(self.value(symbol(name) if isinstance(name, str) else name).term)

    def symbol_of(self, variable: Term) -> Symbol | None:
        return self._setting.symbols.get(self._driver.setting.sorts.owners.get(variable, ""))

    def fact(self, fact: Fact) -> Read:
        """One formula, which holds at every outcome and for all values of the fact's variables."""
        return self._told_apart(self._rule(fact, ()).whole)

    def rule(self, fact: Fact, general: Collection[str] = ()) -> Rule:
        """The same taken apart. `general` names more symbols, by family, that may be given any value."""
        rule = self._rule(fact, general)
        reads = [self._told_apart(read, rule.variables) for read in (*rule.conditions, rule.says)]
        return Rule(rule.variables, tuple(reads[:-1]), reads[-1])

    def _rule(self, fact: Fact, general: Collection[str]) -> Rule:
        driver = driver_for(self._driver, fact)
        key = fact, tuple(general), grounds(driver, fact)
        if (rule := self._known.get(key) or self._own.get(key)) is None:
            rule, is_particular = rule_of(driver, fact, general, driver is self._driver)
            (self._own if is_particular else self._known)[key] = rule
        return rule
