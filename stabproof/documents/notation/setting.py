"""What is settled about the symbols of one step before any term is made: shapes, integers and indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property, lru_cache
from typing import NamedTuple

from stabproof.documents.formulas.nodes import BINDERS, Node, family_of, free_symbols, number, stem_of, walk
from stabproof.documents.model.facts import Fact, Given, InForce, Property, Symbol
from stabproof.documents.notation.shapes import NUMBER, UNKNOWN, Form, Shapes, Table, form_of, solve
from stabproof.documents.notation.sorts import Habits, Solved, Sorts, conjuncts, declarations
from stabproof.terms.sorts import Sort

_NOTHING = Solved({}, frozenset(), {}, None, False)
_ARITHMETIC = frozenset("add neg mul div pow fn norm inner transpose".split())
_FLOWING = frozenset("t s T S r u x y z".split())


class Trust(Enum):
    """A letter may be put to another use with no word said. So a step that doesn't fit its sorts gets its own."""

    PAPER = "all its uses"
    SAID = "what is said, and the step"
    STEP = "the step alone"


class Contents(NamedTuple):
    nodes: tuple[Node, ...]
    free: frozenset[str]
    operands: frozenset[str]  # the names of the plain symbols with which it computes
    binds: bool
    habits: Habits


@lru_cache(maxsize=20_000)
def contents(tree: Node) -> Contents:
    nodes = tuple(walk(tree))
    computing = (node for node in nodes if node.op in _ARITHMETIC or (node.op == "rel" and node.text[0] in "<>"))
    operands = frozenset(arg.text for node in computing for arg in node.args if arg.op == "sym" and not arg.args)
    free = frozenset(map(family_of, free_symbols(tree)))
    return Contents(nodes, free, operands, any(node.op in BINDERS for node in nodes), Habits(nodes))


def trees_of(fact: Fact) -> Iterator[Node]:
    says = fact.says
    if isinstance(says, Property):
        yield from (*says.subjects, *filter(None, [says.constant]))
    else:
        yield from (node for _, node in says.names) if isinstance(says, Given) else [says]
    for condition in fact.conditions:
        yield from trees_of(condition)


class Setting:
    def __init__(
        self, sorts: Sorts, goal: Node, facts: Sequence[InForce], symbols: Mapping[str, Symbol], trust: Trust
    ) -> None:
        self.sorts, self.goal, self.facts, self.symbols, self.trust = sorts, goal, facts, symbols, trust
        self.habits = sorts.habits
        self.trees = list(dict.fromkeys([goal, *(tree for fact, *_ in facts for tree in trees_of(fact))]))
        self.own = contents(goal)
        self.shapes = self._shapes()
        self.quantities = frozenset[str]().union(*(contents(tree).operands for tree in self.trees))
        self._local = [contents(tree).habits for tree in self.trees]
        self._general = {variable.text for fact, *_ in facts for variable in fact.variables}
        self.members: dict[str, Sort] | None = None  # of each named set, once `sets` has settled them
        self._needs: dict[str, frozenset[str]] = {}

    def solved(self, family: str) -> Solved:
        return self.sorts.of(self.symbols[family]) if family in self.symbols else _NOTHING

    def words(self, family: str) -> frozenset[str]:
        """What is said of `x` is said of `x_t` too, unless something else is."""
        return self.solved(family).words or self.solved(family.rstrip("_")).words

    def is_said(self, form: Form) -> bool:
        return form[0] in self.symbols and (self.symbols[form[0]].id, form[1]) in self.sorts.said

    def _shapes(self) -> Shapes:
        known = {(name, rest): shape for name in self.symbols for rest, shape in self.solved(name).shapes.items()}
        kept = known if self.trust == Trust.PAPER else filter(self.is_said, known) if self.trust == Trust.SAID else ()
        table: Table = {form: known[form] for form in kept}
        shapes = Shapes(table, lambda form: form, self.sorts.has_matrices)
        solve([(shapes, [self.goal])], table)
        table.update({form: shape for form, shape in known.items() if form not in table})
        self._from_plain_symbols(table)
        solve([(shapes, [self.goal, *(tree for tree in self.trees[1:] if contents(tree).binds)])], table)
        return shapes

    def _from_plain_symbols(self, table: Table) -> None:
        """With nothing else to tell, the iterate `x_t` has the shape of x. An `x_i` may well be a coordinate."""
        for node in (node for tree in self.trees for node in contents(tree).nodes):
            if node.op == "sym" and len(node.args) == 1 and form_of(node) not in table and (node.text, "") in table:
                if {part.text for part in free_symbols(node.args[0])} & {"t", "k"} and table[node.text, ""] != NUMBER:
                    table[form_of(node)] = table[node.text, ""]

    def needs(self, family: str) -> frozenset[str]:
        """All that the symbol is defined from, directly or not."""
        if family not in self._needs:
            found: dict[str, Symbol] = {}
            pending = list(self.solved(family).needs.items())
            while pending and len(found) < 200:
                name, other = pending.pop()
                if name not in found:
                    found[name] = other
                    pending += self.sorts.of(other).needs.items()
            self._needs[family] = frozenset(found)
        return self._needs[family]

    @cached_property
    def _indexed(self) -> set[str]:
        """The families whose subscript varies, or is a quantity. In the others it is a part of the name."""
        found = self.habits.indexed.union(*(habits.indexed for habits in self._local))
        for node in (node for tree in self.trees for node in contents(tree).nodes):
            if node.op == "sym" and any(self._varies(index) for index in node.args):
                found.add(family_of(node))
            elif node.op in ("sup", "inf", "argmin", "forall", "exists", "builder", "drawn"):
                found |= {family_of(part) for part in walk(node.args[1]) if node.args[0] in part.args}
        return found

    def _varies(self, index: Node) -> bool:
        return index.op == "sym" and (index.text in self._general or index.text in self.quantities & self._counters)

    @cached_property
    def _counters(self) -> frozenset[str]:
        return frozenset(self.habits.counters.union(*(habits.counters for habits in self._local)))

    def is_label(self, node: Node) -> bool:
        """Whether a symbol's subscript is only a part of its name, as those of `C_1` and `L_f` are."""
        if any(index.op not in ("sym", "num") or index.args for index in node.args):
            return False
        letters = [index for index in node.args if index.op == "sym"]
        if family_of(node) in self._indexed:
            return any(self._is_a_tag(index) for index in letters)
        return all(index.text not in self.quantities and index.text not in self._equated for index in letters)

    def _is_a_tag(self, index: Node) -> bool:
        is_used = index.text in self.quantities | self._equated or index.text in self._general
        return not is_used and index.text not in self._counters and stem_of(index.text)[0].isupper()

    @cached_property
    def _equated(self) -> frozenset[str]:
        relations = (node for tree in self.trees for node in contents(tree).nodes if node.op in ("rel", "in"))
        return frozenset(side.text for node in relations for side in node.args if side.op == "sym" and not side.args)

    @cached_property
    def integers(self) -> dict[str, bool]:
        """The symbols that are integers, and whether that is certain. Without it the step would have no meaning."""
        found = dict.fromkeys(self.whole_in(self.goal), True)
        for fact, standing, *_ in self.facts:
            variables = {variable.text for variable in fact.variables}
            said = (family_of(name) for name, word, _ in declarations(fact) if word == "integer" and name.op == "sym")
            used = (name for tree in trees_of(fact) for name in self.whole_in(tree))
            for name in {*(said if not fact.conditions or variables else ()), *used} - variables:
                if name not in self.own.free or (standing == "firm" and not fact.conditions):
                    found[name] = True
                elif standing != "guess":
                    found.setdefault(name, False)
        return found

    @cached_property
    def _fractions(self) -> frozenset[str]:
        """The symbols that are said to be real, or to lie below 1."""
        found = set()
        for fact, *_ in self.facts:
            found |= {name.text for name, word, _ in declarations(fact) if word == "real" and not name.args}
            for part in conjuncts(fact.says) if isinstance(fact.says, Node) else ():
                if part.op == "rel" and part.text in ("<", "<=") and part.args[1] == number(1):
                    found.add(part.args[0].text)
        return frozenset(found)

    def whole_in(self, tree: Node) -> Iterator[str]:
        """The symbols that must be integers for a tree to have a meaning."""
        for node in contents(tree).nodes:
            counts = (
                node.args[2:] if node.op in ("sum", "prod") else node.args[1:] if node.op in ("is", "entry") else ()
            )
            counts = node.args if node.text in ("factorial", "binomial", "range") and node.op != "sym" else counts
            for count in counts:
                names = list(_summands(count))
                if len(names) == 1 and names[0].op == "sym" and family_of(names[0]) in contents(tree).free:
                    yield family_of(names[0])
            if node.op == "sym" and node.args and not self.is_label(node) and self._is_discrete(node):
                names = [name for index in node.args for name in _summands(index) if self._may_count(name, node)]
                yield from (family_of(name) for name in names if family_of(name) in contents(tree).free)
            elif node.op == "pow" and node.args[0].op == "sym" and self.shapes.of(node.args[0]) > NUMBER:
                yield from (name.text for name in _summands(node.args[1]) if name.text in self._counters | {"t"})

    def _is_discrete(self, node: Node) -> bool:
        family = family_of(node)
        if any(family in habits.stepped for habits in self._local):
            return True
        return family not in self.habits.continuous or not any(part.text in _FLOWING for part in walk(*node.args))

    def _may_count(self, index: Node, node: Node) -> bool:
        if index.op != "sym" or self.shapes.of(index) not in (NUMBER, UNKNOWN):
            return False
        family = family_of(node)
        if any(family in habits.stepped for habits in self._local):
            return (
                bool(index.args) or index.text in self._counters or stem_of(index.text) in (*"abhpqrstT", "tau", "ell")
            )
        stepping = family in self.habits.stepped and index.text in ("t", "s", "T")
        return (stepping or stem_of(index.text) in self._counters) and index.text not in self._fractions


def _summands(node: Node) -> Iterable[Node]:
    """Those that are not whole numerals."""
    if node.op in ("add", "neg"):
        return [part for arg in node.args for part in _summands(arg)]
    return [] if node.op == "const" or (node.op == "num" and node.text.isdigit()) else [node]
