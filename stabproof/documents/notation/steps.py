"""A step and its facts as terms. One `Reader` serves them all, so that a symbol is the same variable throughout."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from stabproof.documents.formulas.items import Unreadable
from stabproof.documents.formulas.nodes import Node, conjunction, family_of, free_symbols, symbol
from stabproof.documents.model.facts import Context, Fact, Given, InForce, Property, Symbol
from stabproof.documents.model.paper import Paper, Relation
from stabproof.documents.notation import properties, ranges
from stabproof.documents.notation.names import name_text
from stabproof.documents.notation.reader import Driver, Misfit, Read, Scope, Variables, column, head_of
from stabproof.documents.notation.rules import RULES
from stabproof.documents.notation.setting import Setting, Trust, contents, trees_of
from stabproof.documents.notation.shapes import ARRAYS, NUMBER, TRUTHS, form_of
from stabproof.documents.notation.sorts import Solved, Sorts, is_average
from stabproof.terms.build import TRUE, all_of, forall, implies
from stabproof.terms.sorts import BOOL, INT, REAL, Sort
from stabproof.terms.substitution import variables
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME
from stabproof.vocabulary.probability import closed, is_conditional


class Rule(NamedTuple):
    """For all values of the variables that meet the conditions, what it says holds."""

    variables: tuple[Term, ...]
    conditions: tuple[Read, ...]
    says: Read


class Notation:
    """The sorts of a paper's symbols, and a reader for each of its relations."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self._settings: dict[Relation, tuple[Setting, bool]] = {}

    @cached_property
    def sorts(self) -> Sorts:
        return Sorts(self.paper.symbols, self.paper.uses, "matrices" in self.paper.conventions)

    def sort_of(self, which: Symbol) -> Solved:
        return self.sorts.of(which)

    def reader(self, relation: Relation, generous: bool = True, facts: Sequence[InForce] = ()) -> Reader:
        """`facts` are any that will be read beside those of its context, as those of `from_proof` are."""
        if relation.formula is None:
            raise Unreadable(relation.problem)
        context = relation.context
        if facts:
            symbols = {name: each for held in facts for name, each in held.fact.symbols.items()} | {**context.symbols}
            context = Context((*context.facts, *facts), context.unread, symbols, context.conventions)
        settled = self._settings.get(relation) if not facts else None
        settled = settled or settle(self.sorts, relation.formula, context, relation.symbols)
        if not facts:
            self._settings[relation] = settled
        return Reader(settled[0], context, generous, tolerant=settled[1])


def settle(sorts: Sorts, goal: Node, context: Context, own: Mapping[str, Symbol]) -> tuple[Setting, bool]:
    """The first setting in which the step's sorts fit. If there is none, the parts that don't fit are left opaque."""
    symbols, settings = {**context.symbols, **own}, []
    for trust in Trust:
        settings.append(Setting(sorts, goal, context.facts, symbols, trust))
        with suppress(Misfit):
            Reader(settings[-1], context, generous=True, tolerant=False)
            return settings[-1], False
    for setting in settings:
        with suppress(Misfit):
            Reader(setting, context, generous=True, tolerant=True)
            return setting, True
    return settings[0], True


class Reader:
    """Its methods raise `Unreadable`, with the reason, for what has no meaning as a term."""

    def __init__(self, setting: Setting, context: Context, generous: bool, tolerant: bool) -> None:
        self._setting, self._context = setting, context
        self._driver = driver = Driver(setting, RULES, context.conventions, generous, Variables())
        driver.tolerant = tolerant
        self._goal = self.formula(setting.goal)
        driver.tolerant = True

    def goal(self) -> Read:
        """The outcome is free in it, unless it is claimed only almost surely."""
        return self._goal

    def formula(self, node: Node) -> Read:
        driver = self._driver

        def build() -> Term:
            self._note_risks()
            term = column(driver.value(node, driver.top, as_formula=node.op in TRUTHS))
            return closed(term) if term.sort == BOOL and is_conditional(term) else term

        return driver.read(build)

    def _note_risks(self) -> None:
        driver, setting = self._driver, self._setting
        if "bracket functions" in driver.conventions:
            driver.require("its brackets only group")
            driver.doubt("its brackets may stand for the integer or the fractional part")
        for node in setting.own.nodes if setting.trust == Trust.STEP else ():
            form = form_of(node)
            if setting.is_said(form) and setting.solved(form[0]).shapes[form[1]] != setting.shapes.of(node):
                shape = setting.shapes.of(node).name.lower()
                driver.doubt(f"{name_text(form[0])} was read as a {shape}, which is not what the text calls it")

    def value(self, node: Node) -> Read:
        """A row vector comes as its column."""
        return self._driver.read(lambda: column(self._driver.value(node, self._driver.top)))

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
        return self._setting.symbols.get(self._driver.variables.owners.get(variable, ""))

    def fact(self, fact: Fact) -> Read:
        """One formula, which holds at every outcome and for all values of the fact's variables."""
        rule = self.rule(fact)
        reads = (*rule.conditions, rule.says)
        term = implies(all_of(*(read.term for read in rule.conditions)), rule.says.term)
        term = closed(forall([name for name in rule.variables if name in term.free], term))
        return Read(
            term,
            tuple(dict.fromkeys(granted for read in reads for granted in read.granted)),
            frozenset[Term]().union(*(read.opaque for read in reads)),
            tuple(dict.fromkeys(axiom for read in reads for axiom in read.axioms)),
            tuple(dict.fromkeys(doubt for read in reads for doubt in read.doubts)),
        )

    def rule(self, fact: Fact, general: Collection[str] = ()) -> Rule:
        """The same taken apart. `general` names more symbols, by family, that may be given any value."""
        driver = self._driver_for(fact)
        names = dict.fromkeys([*map(family_of, fact.variables), *general])
        scope, families = driver.top, set()
        for name in names:
            if self._is_pinned(fact, name, names):
                continue
            if symbol(name) not in fact.variables and driver is self._driver and self._is_plain(driver, fact, name):
                own_term = self.value(symbol(name)).term
                scope = scope.binding(name, own_term) if own_term.op == "var" else scope
            elif self._is_plain(driver, fact, name):
                _, scope = ranges.bind(scope, symbol(name), self._sort(driver, fact, name))
            else:
                families |= {name, "grad_" + name}
        conditions = [self._says(driver, each, scope) for each in fact.conditions]
        says = self._says(driver, fact, scope)
        if OUTCOME not in says.term.free or any(map(is_average, contents(Node("form", tuple(trees_of(fact)))).nodes)):
            # "If X > 0 then E[X] > 0" is no claim about one outcome.
            *conditions, says = (read._replace(term=closed(read.term)) for read in (*conditions, says))
        terms = [read.term for read in (*conditions, says)]
        own = [each for each in variables(*terms) if driver.variables.owners.get(each) in families]
        # What the notation says of a variable, as that ∇f is the gradient of f, is a condition on its values.
        tied = [axiom for read in (*conditions, says) for axiom in read.axioms if not axiom.free.isdisjoint(own)]
        own += [each for each in variables(*tied) if driver.variables.owners.get(each) in families and each not in own]
        conditions, says = [_without(read, tied) for read in conditions], _without(says, tied)
        conditions += [Read(axiom) for axiom in dict.fromkeys(tied)]
        return Rule(
            (*(value for _, value in scope.bound), *own), tuple(read for read in conditions if read.term != TRUE), says
        )

    def _is_pinned(self, fact: Fact, name: str, names: Collection[str]) -> bool:
        """In "for λ > 0 let V = A + λI", V is the step's own only at the step's own λ."""
        setting = self._setting
        if name not in setting.symbols or fact.symbols.get(name, setting.symbols[name]) is not setting.symbols[name]:
            return False
        plain = {part.text for tree in trees_of(fact) for part in _operands(tree)} - set(names)
        return any(name in setting.needs(other) for other in plain)

    def _driver_for(self, fact: Fact) -> Driver:
        """A cited result has symbols of its own, whose letters the step may use for something else."""
        setting, driver = self._setting, self._driver
        is_known = all(tree in setting.trees for tree in trees_of(fact))
        if is_known and all(setting.symbols.get(name) is each for name, each in fact.symbols.items()):
            return driver
        symbols = {**setting.symbols, **fact.symbols}
        own = Setting(setting.sorts, setting.goal, [*setting.facts, InForce(fact, "cited")], symbols, setting.trust)
        own.shapes.table.update(
            {
                (name, rest): shape
                for name in fact.symbols
                if setting.symbols.get(name) is not symbols[name]
                for rest, shape in own.solved(name).shapes.items()
            }
        )
        own.shapes.forget()
        own.integers = {**own.integers, **setting.integers}
        other = Driver(own, RULES, driver.conventions, driver.generous, driver.variables)
        other.tolerant, other.sizes, other.top = True, driver.sizes, driver.top
        return other

    @staticmethod
    def _is_plain(driver: Driver, fact: Fact, name: str) -> bool:
        """Whether it stands for one value, and is no family, function, set or random variable."""
        nodes = [node for tree in trees_of(fact) for node in contents(tree).nodes]
        is_applied = any(node.op == "call" and node.args[0].text.removeprefix("grad_") == name for node in nodes)
        is_described = isinstance(fact.says, Property) and symbol(name) in fact.says.subjects
        is_random = bool(driver.top.outcomes) and driver.setting.solved(name).is_random
        shape = driver.shapes.of(symbol(name))
        return not (
            name.endswith("_") or is_applied or is_described or is_random or (shape > NUMBER and shape not in ARRAYS)
        )

    @staticmethod
    def _sort(driver: Driver, fact: Fact, name: str) -> Sort:
        conditions = [each.says for each in fact.conditions if isinstance(each.says, Node)]
        body = Node("form", tuple(trees_of(fact)))
        sort = ranges.variable_sort(driver, Node("forall", (symbol(name), body, conjunction(conditions))))
        words = {
            each.says.word
            for each in fact.conditions
            if isinstance(each.says, Property) and symbol(name) in each.says.subjects
        }
        return INT if sort == REAL and "integer" in words else sort

    def _says(self, driver: Driver, fact: Fact, scope: Scope) -> Read:
        def build() -> Term:
            says = fact.says
            if isinstance(says, Property):
                return closed(properties.said(driver, says, scope))
            if isinstance(says, Given):
                return closed(properties.directed(driver, says, fact.place, scope))
            term = driver.formula(says, scope)
            if says.op == "rel" and says.args[1].op == "argmin" and term.op == "eq" and term.args[1].op == "apply":
                term = all_of(term, ranges.optimality(*term.args))
            return term

        return driver.read(build)


def _operands(tree: Node) -> set[Node]:
    """The free symbols that have neither an index nor an argument."""
    heads = {node.args[0] for node in contents(tree).nodes if node.op == "call"}
    return {part for part in free_symbols(tree) if not part.args} - heads


def _without(read: Read, axioms: Collection[Term]) -> Read:
    return read._replace(axioms=tuple(axiom for axiom in read.axioms if axiom not in axioms))
