"""The sort of each symbol of a paper, solved once, from what is said of it and from all its uses."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import NamedTuple

from stabproof.documents.formulas.nodes import UNMARKED, Node, family_of, free_symbols, number, stem_of, symbol
from stabproof.documents.model.facts import Fact, Given, Property, Symbol, Use
from stabproof.documents.notation.habits import Habits, contents
from stabproof.documents.notation.shapes import MATRIX, MATRIX_NORMS, NUMBER, Form, Shape, Table, form_of
from stabproof.documents.notation.voting import Voter, solve
from stabproof.documents.notation.words import FUNCTIONS, is_average, meaning_of
from stabproof.documents.prose import called
from stabproof.terms.tree import Term

_OF_MATRICES = ("symmetric", "positive semidefinite", "positive definite", "invertible", "orthogonal", "diagonal")
_SAID = {shape.name.lower(): shape for shape in Shape if shape} | dict.fromkeys((*_OF_MATRICES, "stochastic"), MATRIX)
_SAID |= {"real": NUMBER, "integer": NUMBER, "rademacher": NUMBER, "filtration": Shape.ALGEBRA}
_RANDOM = {
    *"random event independent centred rademacher measurable".split(),
    "identically distributed",
    "standard normal",
}
_CLASSES = ("convex", "concave", "strongly convex", "smooth", "lipschitz")
_IMAGINARY = Node("fn", (Node("neg", (number(1),)),), "sqrt")
_STATISTIC = "statistic|determination|adjusted|predictive|explained|goodness"
_SPREADS = frozenset("sigma varsigma tau nu zeta epsilon varepsilon s v S V".split())
_TIMES = frozenset("t n i j".split())
_EQUALS = ("=", ":=", "=:")


class Solved(NamedTuple):
    """What holds of a symbol wherever it stands."""

    shapes: Mapping[str, Shape]  # by form: "" alone, "i" with an index, "()" applied
    words: frozenset[str]  # all that is said of it
    needs: Mapping[str, Symbol]  # the symbols that its definitions use and its name doesn't show
    sources: frozenset[str] | None  # those that its definitions use outside every expectation, if it has any
    is_random: bool  # it is said to be, or is defined from one that is
    sets: tuple[Node, ...] = ()  # that it is said to lie in
    called: tuple[str, ...] = ()  # what else it is called, in words that were not understood


class Sorts:
    def __init__(self, symbols: Iterable[Symbol], uses: Iterable[Use], has_matrices: bool) -> None:
        self.uses = list(uses)
        self.said: Table = {}
        self.sizes: dict[Hashable, tuple[Node, ...]] = {}
        self._solved: dict[Symbol, Solved] = {}
        self._symbols = list(symbols)
        self._needs: dict[Symbol, frozenset[str]] = {}
        self._squares: dict[Symbol, bool] = {}
        self._whole: dict[Fact, tuple[frozenset[str], ...]] = {}
        self.owners: dict[Term, str] = {}  # the family of symbols for which a variable stands
        self.bound: dict[Node, dict[Form, Shape]] = {}  # the shapes of what is no symbol, in each use
        facts = list(dict.fromkeys(fact for each in self._symbols for fact in each.facts))
        whole: set[Hashable] = set()
        for fact in sorted(facts, key=lambda fact: (fact.is_doubted, isinstance(fact.says, Property))):
            self._declare(fact, whole)
        trees = list(dict.fromkeys(use.tree for use in self.uses))
        nodes = (node for tree in trees for node in contents(tree).nodes)
        self.has_matrices = has_matrices or MATRIX in self.said.values() or any(map(_tells_of_matrices, nodes))
        self.habits = Habits(
            trees, ((name, tree) for fact in facts for name in fact.variables for tree in trees_of(fact))
        )
        declared = (each for fact in facts for each in declarations(fact))
        self.habits.counts = {name.text for name, word, _ in declared if word == "integer" and not name.args}
        self.table: Table = dict(self.said)
        self._solve()

    def _declare(self, fact: Fact, whole: set[Hashable]) -> None:
        """A sort that is said of a function is that of its values. A count that is once `whole` stays a number."""
        for subject, word, sizes in declarations(fact):
            if word in _SAID and subject.op in ("sym", "call") and family_of(_head(subject)) in fact.symbols:
                if _SAID[word] > MATRIX and _is_computed_with(subject, fact.symbols[family_of(_head(subject))]):
                    continue  # as a distribution that is a vector of weights is
                if _SAID[word] > NUMBER and _is_a_second_use(subject, fact.symbols[family_of(_head(subject))]):
                    continue
                key = key_of(fact.symbols, None, form_of(subject))
                if fact.is_doubted and self.said.get(key, NUMBER) > NUMBER:
                    continue  # it may be of another setting, as in "with k outputs, b is a matrix"
                whole.update([key] * (word == "integer" and not subject.args and subject.text in _TIMES))
                self.said[key] = NUMBER if key in whole else max(_SAID[word], self.said.get(key, NUMBER))
                if sizes:
                    self.sizes.setdefault(key, sizes)

    def _solve(self) -> None:
        voters = [
            (Voter(self.table, partial(key_of, use.symbols, at), self.has_matrices), [use.tree])
            for at, use in enumerate(self.uses)
        ]
        solve(voters, self.table)
        solve(
            [(shapes, points) for (shapes, _), use in zip(voters, self.uses, strict=True) if (points := _points(use))],
            self.table,
        )
        # A letter that is introduced again, with nothing to tell its shape, most likely keeps it.
        self._forms: dict[int, dict[str, Shape]] = {}
        for key, shape in self.table.items():
            if isinstance(key, tuple) and len(key) == 2:
                self._forms.setdefault(key[0], {})[key[1]] = shape
            elif isinstance(key, tuple):
                self.bound.setdefault(self.uses[key[0]].tree, {})[key[1], key[2]] = shape
        self.bound |= {use.tree: {} for use in self.uses if use.tree not in self.bound}
        for each in self._symbols:
            if each.shadows:
                self._forms[each.id] = self._forms.get(each.shadows.id, {}) | self._forms.get(each.id, {})

    def of(self, which: Symbol) -> Solved:
        if which not in self._solved:
            words = {word for fact in which.facts for name, word, _ in declarations(fact) if _is_of(name, which)}
            drawn = any(_is_drawn(fact, which) for fact in which.facts)
            definitions = [found for fact in which.facts if (found := _needs(fact, which)) is not None]
            needs = {name: other for found in definitions for name, other in found[0].items()}
            needs |= which.varies_with | {name: each for fact in which.facts for name, each in _chosen_by(fact, which)}
            if any(isinstance(fact.says, Node) and fact.says.args[1:] == (_IMAGINARY,) for fact in which.facts):
                words.add("complex")
            is_random = drawn or not words.isdisjoint(_RANDOM)
            formulas = (fact.says for fact in which.facts if isinstance(fact.says, Node))
            sets = tuple(says.args[1] for says in formulas if says.op == "in" and _is_of(says.args[0], which))
            sources = frozenset(name for _, names in definitions for name in names) if definitions else None
            names = tuple(dict.fromkeys(which.called))
            solved = Solved(self._forms.get(which.id, {}), frozenset(words), needs, sources, is_random, sets, names)
            self._solved[which] = solved  # a definition may lead back to it
            if not is_random and any(self.of(needs[name]).is_random for name in sources or ()):
                self._solved[which] = solved._replace(is_random="constant" not in words)
        return self._solved[which]

    def is_a_value(self, which: Symbol) -> bool:
        """Whether it is anywhere added, compared or multiplied where it could not be applied."""
        trees = [contents(use.tree) for use in which.uses]
        if stem_of(which.name) in FUNCTIONS:  # the `f x` of a formula that has `f(x + y)` may be a call too
            trees = [tree for tree in trees if which.name not in tree.bracketed]
        return any(which.name in tree.values for tree in trees)

    def compared_with_numbers(self, which: Symbol) -> set[Node]:
        """The members of a family that are, or whose mean or power is, one side of a relation with a number."""
        found = set()
        for at, use in enumerate(self.uses):
            if use.tree.op == "rel" and use.symbols.get(which.name) is which:
                shapes = Voter(self.table, partial(key_of, use.symbols, at), self.has_matrices)
                member, other = use.tree.args
                while member.op in ("expect", "given", "pow"):
                    member = member.args[0]
                if family_of(member) == which.name and other.op != "num" and shapes.of(other) == NUMBER:
                    found.add(member)
        return found

    def has_a_named_square(self, which: Symbol) -> bool:
        if which not in self._squares:
            self._squares[which] = _has_a_named_square(which)
        return self._squares[which]

    def by_name(self, name: str) -> list[Solved]:
        """Each meaning that a letter has anywhere. A variable that is bound has none of its own."""
        return [self.of(each) for each in self._symbols if each.name.rstrip("_") == name]

    def needs(self, which: Symbol) -> frozenset[str]:
        """All that the symbol is defined from, directly or not."""
        if which not in self._needs:
            found: set[str] = set()
            pending = list(self.of(which).needs.items())
            while pending:
                name, other = pending.pop()
                if name not in found:
                    found.add(name)
                    further = self.of(other).needs.items()
                    # A counter in the definition of a family is nearly always one of its indices under another name.
                    is_a_family = name.endswith("_") or name in self.habits.heads
                    pending += (pair for pair in further if not (is_a_family and pair[0] in self.habits.counters))
            self._needs[which] = frozenset(found)
        return self._needs[which]

    def whole_in(self, fact: Fact) -> tuple[frozenset[str], ...]:
        """The symbols that a fact calls integers, those that it needs to be, and those that by custom are."""
        if fact not in self._whole:
            said = [family_of(name) for name, word, _ in declarations(fact) if word == "integer" and name.op == "sym"]
            used = [self.habits.whole_in(tree) for tree in trees_of(fact)]
            groups = (
                said if fact.variables or not fact.conditions else (),
                *(chain(*each) for each in zip(*used, strict=True)),
            )
            own = {variable.text for variable in fact.variables}
            self._whole[fact] = (*(frozenset(group) - own for group in groups), frozenset(), frozenset())[:3]
        return self._whole[fact]


def _points(use: Use) -> list[Node]:
    """With nothing else to tell, a convex or smooth function takes vectors. What holds of those holds of numbers."""
    calls = (
        call for call in contents(use.tree).calls if len(call.args) == 2 and family_of(call.args[0]) in use.symbols
    )
    return [Node("norm", call.args[1:]) for call in calls if _may_take_vectors(use.symbols[family_of(call.args[0])])]


def _may_take_vectors(function: Symbol) -> bool:
    is_on_the_line = any(said.word == "function" and said.constant for said in function.properties)
    return not is_on_the_line and any(said.word in _CLASSES for said in function.properties)


def _has_a_named_square(which: Symbol) -> bool:
    """Whether it has no use but as a square, which is defined or is an R², and is no variance or squared radius."""
    stem, trees = stem_of(which.name), [use.tree for use in which.uses]
    if stem in _SPREADS:
        return False
    squares: set[Node] = set()
    for tree in trees:
        nodes = contents(tree).nodes
        own = [node for node in nodes if node.op == "pow" and node.args[1] == number(2) and _is_of(node.args[0], which)]
        if len(own) < sum(node.op == "sym" and family_of(node) == which.name for node in nodes):
            return stem == "R" and called.says(which.called, _STATISTIC)
        squares.update(own)
    pairs = [tree.args for tree in trees if tree.op == "rel"]
    if any(_is_a_size(side) for pair in pairs for side in pair):
        return False
    is_defined = any(tree.op == "rel" and tree.text in _EQUALS and tree.args[0] in squares for tree in trees)
    return is_defined or not squares.isdisjoint(trees) or stem in ("R", "Q")


def _is_a_size(side: Node) -> bool:
    """Whether it is a squared norm, or a mean, a sum or a supremum of such."""
    if side.op in ("expect", "sup", "sum"):
        return _is_a_size(side.args[side.op != "expect"])
    return side.op == "pow" and side.args[0].op in ("norm", "abs")


def _is_computed_with(subject: Node, which: Symbol) -> bool:
    trees = (contents(use.tree).nodes for use in which.uses[:50])
    nodes = (node for tree in trees if symbol(UNMARKED) not in tree for node in tree)
    computing = (node for node in nodes if node.op in ("mul", "div", "fn", "inner", "transpose", "sum"))
    operands = (arg for node in computing for arg in (node.args if node.op != "sum" else node.args[1:]))
    return any(arg.op == subject.op and form_of(arg) == form_of(subject) for arg in operands)


def _is_a_second_use(subject: Node, which: Symbol) -> bool:
    """As the vector `f(t)` of all predictions at a time is, in a paper that mostly writes `f(x)`."""
    if subject.op != "call" or subject.args[1:] != (symbol("t"),):
        return False
    calls = (call for use in which.uses for call in contents(use.tree).calls if call.args[0] == subject.args[0])
    letters = [stem_of(call.args[1].text) for call in calls if len(call.args) == 2 and call.args[1].op == "sym"]
    return letters.count("x") > letters.count("t")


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


def trees_of(fact: Fact) -> Iterator[Node]:
    says = fact.says
    if isinstance(says, Property):
        yield from (*says.subjects, *filter(None, [says.constant]))
    else:
        yield from (node for _, node in says.names) if isinstance(says, Given) else [says]
    for condition in fact.conditions:
        yield from trees_of(condition)


def conjuncts(formula: Node) -> list[Node]:
    return [part for arg in formula.args for part in conjuncts(arg)] if formula.op == "and" else [formula]


def _head(node: Node) -> Node:
    return node.args[0] if node.op == "call" else node


def _is_of(subject: Node, which: Symbol) -> bool:
    return _head(subject).op == "sym" and family_of(_head(subject)).rstrip("_") == which.name.rstrip("_")


def _is_drawn(fact: Fact, which: Symbol) -> bool:
    parts = conjuncts(fact.says) if isinstance(fact.says, Node) else []
    return any(part.op == "rel" and part.text == r"\sim" and _is_of(part.args[0], which) for part in parts)


def _chosen_by(fact: Fact, which: Symbol) -> Iterator[tuple[str, Symbol]]:
    """A draw from `P_i`, or a member of `S_i`, is another for each i."""
    for part in conjuncts(fact.says) if isinstance(fact.says, Node) and fact.origin == "hypothesis" else ():
        if (part.op == "in" or part.text == r"\sim") and family_of(_head(part.args[0])) == which.name:
            for name in sorted(contents(part.args[1]).free - contents(part.args[0]).free):
                if name in fact.symbols:
                    yield name, fact.symbols[name]


def _needs(fact: Fact, which: Symbol) -> tuple[dict[str, Symbol], list[str]] | None:
    """If the fact defines the symbol: those that its name doesn't show, and those outside every expectation."""
    says = fact.says
    if not isinstance(says, Node) or says.op != "rel" or says.text not in _EQUALS:
        return None
    name, value = says.args[::-1] if says.text == "=:" else says.args
    if _head(name).op != "sym" or family_of(_head(name)) != which.name or fact.origin in ("assertion", "conclusion"):
        return None
    shown = {family_of(node) for node in (*free_symbols(name), *fact.variables)}
    entries = (node for node in free_symbols(value) if node.text == _head(name).text and not _head(name).args)
    shown |= {index.text for node in entries for index in node.args if index.text in tuple("ij")}  # `G = (G_{ij})`
    used = {family_of(node) for node in free_symbols(value)} - shown
    is_a_regression = value.op in ("expect", "prob") and value.args[0].op == "given" and not value.text
    is_a_regression = is_a_regression and name.op == "call" and set(value.args[0].args[1:]) <= set(name.args[1:])
    outside = {family_of(node) for node in free_symbols(without_averages(value)) if not is_a_regression} - shown
    needs = {family: fact.symbols[family] for family in sorted(used) if family in fact.symbols}
    return needs, [family for family in needs if family in outside]


def without_averages(node: Node) -> Node:
    """The tree with 0 for each plain expectation or probability."""
    if is_average(node) and node.args[0].op != "given" and (node.op == "call" or not node.text):
        return number(0)
    return node._replace(args=tuple(map(without_averages, node.args))) if node.args else node


def _tells_of_matrices(node: Node) -> bool:
    if node.op == "norm":
        return node.text in MATRIX_NORMS
    return node.op == "matrix" or node.text in (r"\preceq", r"\succeq") or meaning_of(node) in ("trace", "det")
