"""What is settled about the symbols of one step before any term is made: shapes, integers and indices."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from enum import Enum
from functools import cached_property
from typing import cast

from stabproof.documents.formulas.nodes import Node, family_of, is_letter, number, stem_of
from stabproof.documents.model.facts import InForce, Property, Symbol
from stabproof.documents.notation.habits import contents
from stabproof.documents.notation.shapes import (
    ARRAYS,
    MATRIX,
    NUMBER,
    UNKNOWN,
    VECTOR,
    Form,
    Shape,
    Shapes,
    Table,
    form_of,
)
from stabproof.documents.notation.sorts import Solved, Sorts, declarations, trees_of
from stabproof.documents.notation.voting import Voter, solve
from stabproof.documents.notation.words import SCALARS
from stabproof.terms.sorts import Sort

_NOTHING = Solved({}, frozenset(), {}, None, False)


class Trust(Enum):
    """A letter may be put to another use with no word said. So a step that doesn't fit its sorts gets its own."""

    PAPER = "all its uses"
    SAID = "what is said, and the step"
    ARRAYS = "its arrays, and the step"
    STEP = "the step alone"
    NUMBERS = "the step alone, where a vector that nothing shows to be one is a number"


class Setting:
    def __init__(
        self, sorts: Sorts, goal: Node, facts: Sequence[InForce], symbols: Mapping[str, Symbol], trust: Trust
    ) -> None:
        self.sorts, self.goal, self.facts, self.symbols, self.trust = sorts, goal, facts, symbols, trust
        self.habits = sorts.habits
        self.trees = list(dict.fromkeys([goal, *(tree for held in facts for tree in trees_of(held.fact))]))
        self.own = contents(goal)
        self.shapes = self._shapes()
        self.members: dict[str, Sort] | None = None  # of each named set, once `sets` has settled them

    def solved(self, family: str) -> Solved:
        return self.sorts.of(self.symbols[family]) if family in self.symbols else _NOTHING

    def words(self, family: str) -> frozenset[str]:
        """What is said of `x` is said of `x_t` too, unless something else is."""
        return self.solved(family).words or self.solved(family.rstrip("_")).words

    def called(self, family: str) -> tuple[str, ...]:
        return self.solved(family).called

    def said(self, form: Form) -> Shape:
        return self.sorts.said.get((self.symbols[form[0]].id, form[1]), UNKNOWN) if form[0] in self.symbols else UNKNOWN

    def is_said(self, form: Form) -> bool:
        return self.said(form) != UNKNOWN

    def is_in_force(self, form: Form) -> bool:
        """Whether what is said of its shape still holds at the step."""
        said = (each for held in self.facts if held.standing != "guess" for each in declarations(held.fact))
        return any(form_of(subject) == form and word.upper() == self.said(form).name for subject, word, _ in said)

    def _shapes(self) -> Shapes:
        known = {form: shape for tree in self.trees[:0:-1] for form, shape in self.sorts.bound.get(tree, {}).items()}
        known |= {(name, rest): shape for name in self.symbols for rest, shape in self.solved(name).shapes.items()}
        known |= self.sorts.bound.get(self.goal, {})
        self.entries = frozenset(self._entries(known))
        known |= dict.fromkeys(self.entries, NUMBER)
        table: Table = {form: shape for form, shape in known.items() if self._keeps(form, shape)}
        shapes = Voter(table, lambda form: form, self.sorts.has_matrices)
        self._from_plain_symbols(table)
        solve([(shapes, [self.goal])], table)
        if self.trust == Trust.NUMBERS:
            open_forms = (form for form in self.own.forms if form not in table and known.get(form) == VECTOR)
            table.update(dict.fromkeys((form for form in open_forms if form not in self._shown_as_vectors), NUMBER))
        table.update({form: shape for form, shape in known.items() if form not in table})
        shapes.forget()
        return shapes

    def _entries(self, known: Mapping[Form, Shape]) -> Iterator[Form]:
        """`W_{1,i}` is an entry if the paper compares `W_{1,1}` with a number, though its `W_{t,j}` is a matrix."""
        for form in (form for form in self.own.forms if form[1] == "ii" and known.get(form) == MATRIX):
            members = [node for node in self.own.nodes if node.op == "sym" and form_of(node) == form]
            if form[0] in self.symbols and all(any(index.op == "num" for index in each.args) for each in members):
                if not self.sorts.compared_with_numbers(self.symbols[form[0]]).isdisjoint(members):
                    yield form

    @cached_property
    def _shown_as_vectors(self) -> frozenset[Form]:
        """What a sure fact has in an inner product or a norm, or transposes."""
        trees = (tree for fact, standing, *_ in self.facts if standing != "guess" for tree in trees_of(fact))
        nodes = (node for tree in trees for node in contents(tree).nodes if node.op in ("inner", "norm", "transpose"))
        return frozenset(form_of(arg) for node in nodes for arg in node.args)

    def _keeps(self, form: Form, shape: Shape) -> bool:
        if self.trust == Trust.ARRAYS:
            is_plain = "(" in form[1] or stem_of(form[0]) in SCALARS
            return shape != NUMBER or is_plain or (self.is_said(form) and self.is_in_force(form))
        return self.trust == Trust.PAPER or (self.trust == Trust.SAID and self.is_said(form))

    def _from_plain_symbols(self, table: Table) -> None:
        """With nothing else to tell, the iterate `x_t` has the shape of x. An `x_i` may well be a coordinate."""
        for node in self.own.nodes:
            if node.op == "sym" and len(node.args) == 1 and form_of(node) not in table and (node.text, "") in table:
                if contents(node.args[0]).free & {"t", "k"} and table[node.text, ""] in ARRAYS:
                    table[form_of(node)] = table[node.text, ""]

    def with_symbols(self, symbols: Mapping[str, Symbol]) -> Setting:
        """The same, but that these names have other meanings."""
        other = copy(self)
        other.symbols = {**self.symbols, **symbols}
        table: Table = {form: shape for form, shape in self.shapes.table.items() if cast(Form, form)[0] not in symbols}
        table.update({(name, rest): shape for name in symbols for rest, shape in other.solved(name).shapes.items()})
        other.shapes = Shapes(table, self.shapes.key, self.sorts.has_matrices)
        return other

    def needs(self, family: str) -> frozenset[str]:
        """All that the symbol is defined from, directly or not."""
        return self.sorts.needs(self.symbols[family]) if family in self.symbols else frozenset()

    @cached_property
    def quantities(self) -> frozenset[str]:
        return frozenset[str]().union(*(contents(tree).operands for tree in self.trees))

    def whole_in(self, tree: Node) -> frozenset[str]:
        must, may = self.habits.whole_in(tree)
        names = must | (may - self._fractions) if may else must
        return frozenset(name for name in names if self._is_a_number(name))

    @cached_property
    def integers(self) -> dict[str, bool]:
        """The symbols that are integers, and whether that is certain. Without it the step would have no meaning."""
        must = self.habits.whole_in(self.goal)[0]
        found = {name: name in must or name not in self.own.operands for name in self.whole_in(self.goal)}
        for node in self.own.nodes:
            if node.op == "pow" and node.args[0].op in ("sym", "add") and self.shapes.of(node.args[0]) in ARRAYS:
                counters = (self.habits.counters | {"t"}) - {"T"} - self._fractions
                found |= dict.fromkeys(contents(node.args[1]).free & counters, True)
            elif node.op == "sym" and len(node.args) == 1 and self._is_a_coordinate(node):
                found |= dict.fromkeys({family_of(node.args[0])} & self.own.free, True)
        found |= dict.fromkeys(self._places(), True)
        for fact, standing, *_ in self.facts:
            said, used, customary = self.sorts.whole_in(fact)
            used -= self._fractions & self.own.operands
            for name in said | {name for name in used | (customary - self._fractions) if self._is_a_number(name)}:
                is_sure = name in said or name in used or name not in self.own.operands
                if name not in self.own.free or (standing == "firm" and not fact.conditions and is_sure):
                    found[name] = True
                elif standing != "guess":
                    found.setdefault(name, False)
        return found

    @cached_property
    def unnumbered(self) -> frozenset[str]:
        """The families that the step has both at an integer and at what may be none. Their indices are reals."""
        kinds: dict[tuple[str, int], set[bool]] = {}
        for node in (node for node in self.own.nodes if node.op == "sym"):
            for at, index in enumerate(node.args):
                free = contents(index).free & self.own.free
                is_whole = free <= self.integers.keys() and all(part.op != "div" for part in contents(index).nodes)
                kinds.setdefault((family_of(node), at), set()).add(is_whole)
        return frozenset(family for (family, _), found in kinds.items() if len(found) == 2)

    def is_defined(self, family: str) -> bool:
        """Whether a definition of it is in force."""
        held = (fact for fact, standing, *_ in self.facts if standing != "guess")
        return any(fact.origin in ("definition", "update rule") and family in fact.subjects for fact in held)

    def values_of(self, name: Node) -> list[Node]:
        """The right sides of its definitions that are in force."""
        facts = (fact for fact, standing, *_ in self.facts if standing != "guess" and not fact.conditions)
        held = (fact.says for fact in facts if fact.origin == "definition")
        equations = (says for says in held if isinstance(says, Node) and says.op == "rel" and says.text in ("=", ":="))
        return [says.args[1] for says in equations if says.args[0] == name]

    def coordinates_in(self, tree: Node) -> set[Node]:
        """The letters at which it takes a vector."""
        members = (node for node in contents(tree).nodes if node.op == "sym" and len(node.args) == 1)
        return {node.args[0] for node in members if self._is_a_coordinate(node)}

    def _places(self) -> Iterator[str]:
        """The b of `p(b)`, where `p(a)` is defined by the coordinate a of a vector."""
        for says in (fact.says for fact, *_ in self.facts if fact.origin == "definition" and self.own.calls):
            if isinstance(says, Node) and says.op == "rel" and (name := says.args[0]).op == "call":
                for call in (call for call in self.own.calls if call.args[0] == name.args[0]):
                    pairs = zip(name.args[1:], call.args[1:], strict=False)
                    yield from (b.text for a, b in pairs if is_letter(b.text) and a in self.coordinates_in(says))

    def _is_a_coordinate(self, node: Node) -> bool:
        is_letter = node.args[0].op == "sym" and node.args[0].text in tuple("abcijklrs")
        return is_letter and self.said((node.text, "")) == VECTOR and self.shapes.of(node) <= NUMBER

    def _is_a_number(self, name: str) -> bool:
        return self.shapes.table.get((name, ""), NUMBER) == NUMBER

    @cached_property
    def _fractions(self) -> frozenset[str]:
        """The symbols that are said to be real, or to lie below 1."""
        found = set()
        for says in (held.fact.says for held in self.facts):
            if isinstance(says, Property):
                found |= {name.text for name in says.subjects if says.word == "real" and not name.args}
            elif isinstance(says, Node) and says.args and says.args[0].op == "sym" and not says.args[0].args:
                if says.text == "real" or (says.text in ("<", "<=") and says.args[1] == number(1)):
                    found.add(says.args[0].text)
        return frozenset(found)
