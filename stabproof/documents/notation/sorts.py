"""The sort of each symbol of a paper, solved once, from what is said of it and from all its uses."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from stabproof.documents.formulas.nodes import BINDERS, Node, family_of, free_symbols, number, walk
from stabproof.documents.model.facts import Fact, Property, Symbol, Use
from stabproof.documents.notation.shapes import MATRIX, MATRIX_NORMS, NUMBER, Form, Shape, Shapes, Table, form_of, solve
from stabproof.documents.notation.words import COUNTERS, is_information, meaning_of

_OF_MATRICES = ("symmetric", "positive semidefinite", "positive definite", "invertible", "orthogonal", "diagonal")
_SAID = {shape.name.lower(): shape for shape in Shape if shape} | dict.fromkeys((*_OF_MATRICES, "stochastic"), MATRIX)
_SAID |= {"real": NUMBER, "integer": NUMBER, "rademacher": NUMBER}
_RANDOM = ("random", "event", "independent", "identically distributed", "centred", "rademacher", "measurable")
_EQUALS = ("=", ":=", "=:")


class Solved(NamedTuple):
    """What holds of a symbol wherever it stands."""

    shapes: Mapping[str, Shape]  # by form: "" alone, "i" with an index, "()" applied
    words: frozenset[str]  # all that is said of it
    needs: Mapping[str, Symbol]  # the symbols that its definitions use and its name doesn't show
    sources: frozenset[str] | None  # those that its definitions use outside every expectation, if it has any
    is_random: bool  # it is said to be, or is defined from one that is


class Sorts:
    def __init__(self, symbols: Iterable[Symbol], uses: Iterable[Use], has_matrices: bool) -> None:
        self.uses = list(uses)
        self.said: Table = {}
        self.sizes: dict[Hashable, tuple[Node, ...]] = {}
        self._solved: dict[Symbol, Solved] = {}
        self._symbols = list(symbols)
        for fact in dict.fromkeys(fact for each in self._symbols for fact in each.facts):
            self._declare(fact)
        nodes = list(walk(*(use.tree for use in self.uses)))
        self.has_matrices = has_matrices or MATRIX in self.said.values() or any(map(_tells_of_matrices, nodes))
        self.habits = Habits(nodes)
        self.table: Table = dict(self.said)
        self._solve()

    def _declare(self, fact: Fact) -> None:
        """A sort that is said of a function is that of its values."""
        for subject, word, sizes in declarations(fact):
            if word in _SAID and subject.op in ("sym", "call") and family_of(_head(subject)) in fact.symbols:
                key = key_of(fact.symbols, None, form_of(subject))
                self.said[key] = max(_SAID[word], self.said.get(key, NUMBER))
                if sizes:
                    self.sizes.setdefault(key, sizes)

    def _solve(self) -> None:
        voters = [
            (Shapes(self.table, partial(key_of, use.symbols, at), self.has_matrices), [use.tree])
            for at, use in enumerate(self.uses)
        ]
        solve(voters, self.table)
        # A letter that is introduced again, with nothing to tell its shape, most likely keeps it.
        self._forms: dict[int, dict[str, Shape]] = {}
        for key, shape in self.table.items():
            if isinstance(key, tuple) and len(key) == 2:
                self._forms.setdefault(key[0], {})[key[1]] = shape
        for each in self._symbols:
            if each.shadows:
                self._forms[each.id] = self._forms.get(each.shadows.id, {}) | self._forms.get(each.id, {})

    def of(self, which: Symbol) -> Solved:
        if which not in self._solved:
            words = {word for fact in which.facts for name, word, _ in declarations(fact) if _is_of(name, which)}
            drawn = any(_is_drawn(fact, which) for fact in which.facts)
            definitions = [found for fact in which.facts if (found := _needs(fact, which)) is not None]
            needs = {name: other for found in definitions for name, other in found[0].items()}
            is_random = drawn or not words.isdisjoint(_RANDOM)
            sources = frozenset(name for _, names in definitions for name in names) if definitions else None
            solved = Solved(self._forms.get(which.id, {}), frozenset(words), needs, sources, is_random)
            self._solved[which] = solved  # a definition may lead back to it
            if not is_random and any(self.of(needs[name]).is_random for name in sources or ()):
                self._solved[which] = solved._replace(is_random="constant" not in words)
        return self._solved[which]


def key_of(symbols: Mapping[str, Symbol], place: object, form: Form) -> Hashable:
    """A bound variable, or anything else that is no symbol, has a shape only at its place."""
    family, rest = form
    return (symbols[family].id, rest) if family in symbols else (place, family, rest)


def declarations(fact: Fact) -> Iterator[tuple[Node, str, tuple[Node, ...]]]:
    """Each subject, the word that is said of it, and its sizes."""
    if isinstance(fact.says, Property):
        yield from ((subject, fact.says.word, ()) for subject in fact.says.subjects)
    elif isinstance(fact.says, Node):
        yield from ((part.args[0], part.text, part.args[1:]) for part in conjuncts(fact.says) if part.op == "is")


def conjuncts(formula: Node) -> list[Node]:
    return [part for arg in formula.args for part in conjuncts(arg)] if formula.op == "and" else [formula]


def _head(node: Node) -> Node:
    return node.args[0] if node.op == "call" else node


def _is_of(subject: Node, which: Symbol) -> bool:
    return _head(subject).op == "sym" and family_of(_head(subject)).rstrip("_") == which.name.rstrip("_")


def _is_drawn(fact: Fact, which: Symbol) -> bool:
    parts = conjuncts(fact.says) if isinstance(fact.says, Node) else []
    return any(part.op == "rel" and part.text == r"\sim" and _is_of(part.args[0], which) for part in parts)


def _needs(fact: Fact, which: Symbol) -> tuple[dict[str, Symbol], list[str]] | None:
    """If the fact defines the symbol: those that its name doesn't show, and those outside every expectation."""
    says = fact.says
    if not isinstance(says, Node) or says.op != "rel" or says.text not in _EQUALS:
        return None
    name, value = says.args[::-1] if says.text == "=:" else says.args
    if _head(name).op != "sym" or family_of(_head(name)) != which.name or fact.origin in ("assertion", "conclusion"):
        return None
    shown = {family_of(node) for node in (*free_symbols(name), *fact.variables)}
    used = {family_of(node) for node in free_symbols(value)} - shown
    outside = {family_of(node) for node in free_symbols(without_averages(value))} - shown
    needs = {family: fact.symbols[family] for family in sorted(used) if family in fact.symbols}
    return needs, [family for family in needs if family in outside]


def is_average(node: Node) -> bool:
    if node.op != "call":
        return node.op in ("expect", "prob")
    return node.args[0].text.lower() in ("var", "cov") or node.text == "variance" or is_information(node)


def without_averages(node: Node) -> Node:
    """The tree with 0 for each plain expectation or probability."""
    if is_average(node) and node.args[0].op != "given" and (node.op == "call" or not node.text):
        return number(0)
    return node._replace(args=tuple(map(without_averages, node.args))) if node.args else node


def _tells_of_matrices(node: Node) -> bool:
    if node.op == "norm":
        return node.text in MATRIX_NORMS
    return node.op == "matrix" or node.text in (r"\preceq", r"\succeq") or meaning_of(node) in ("trace", "det")


class Habits:
    """How the paper uses its letters, whichever symbols they stand for."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.counters = set(COUNTERS)  # letters that run through integers somewhere
        self.indexed: set[str] = set()  # families whose subscript varies
        self.stepped: set[str] = set()  # those whose subscript is summed over, or moves by a whole number
        self.continuous: set[str] = set()  # those whose subscript is a time that flows
        self.iterates: set[str] = set()  # names that have a superscript 0, and so are indexed from above
        self.numbered: set[str] = set()  # those that have a superscript 1, which nobody writes as a power
        self.variables: set[str] = set()  # names that have a subscript, or are bound
        self.random: set[str] = set()  # families that stand alone in an expectation
        self.conditioning: tuple[Node, Node] | None = None  # the t and the F_t of `E_t[.] = E[. | F_t]`
        self.has_other_norms = False
        for node in nodes:
            self.note(node)

    def note(self, node: Node) -> None:
        if node.op == "sym":
            self._symbol(node)
        elif node.op == "pow" and node.args[0].op == "sym" and node.args[1] == number(1):
            self.numbered.add(node.args[0].text)
        elif node.op == "norm":
            self.has_other_norms |= node.text in ("*", r"\star")
        elif node.op == "expect":
            inside = {family_of(part) for part in free_symbols(node.args[0]) if part.args or part.text not in "eijkt"}
            self.random |= inside if len(inside) == 1 else set()
        elif node.op == "rel" and node.text in _EQUALS and all(side.op == "expect" for side in node.args):
            short, long = node.args
            given = long.args[0]
            if len(short.args) == 2 and given.op == "given" and len(given.args) == 2 and short.args[0] == given.args[0]:
                self.conditioning = short.args[1], given.args[1]
        elif node.op in BINDERS or node.op == "derivative":
            self._binder(node)

    def _symbol(self, node: Node) -> None:
        if node.text.endswith("^0"):
            self.iterates.add(node.text[:-2])
        if node.args:
            self.variables.add(node.text)
            if "dot" in node.text:
                plain = node.text.replace("_ddot", "").replace("_dot", "")
                self.continuous |= {family_of(node), plain + "_"}
        for index in node.args:
            if index.op not in ("sym", "num", "opaque") or (index.op == "sym" and index.args):
                self.indexed.add(family_of(node))
            if index.op == "add" and index.args[0].op == "sym" and index.args[-1] in _STEPS:
                self.stepped.add(family_of(node))
                self.counters.add(index.args[0].text)

    def _binder(self, node: Node) -> None:
        variable, body = node.args[1::-1] if node.op == "derivative" else node.args[:2]
        self.variables.add(variable.text)
        own = {family_of(part) for part in walk(body) if part.op == "sym" and variable in part.args}
        if node.op in ("integral", "derivative") or node.text == "integral":
            self.continuous |= own
            self.indexed |= own
        elif node.op in ("sum", "prod"):
            self.stepped |= own
            self.indexed |= own
            self.counters |= {variable.text, *(limit.text for limit in node.args[2:] if limit.op == "sym")}
        elif node.op == "over":
            self.indexed |= own


_STEPS = (number(1), number(2), Node("neg", (number(1),)), Node("neg", (number(2),)))
