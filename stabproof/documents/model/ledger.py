"""The state of the forward pass: the paper so far, the scope at hand, and the meaning of each letter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf

from stabproof.documents.formulas.nodes import Node, family_of
from stabproof.documents.model.facts import Fact, Given, Origin, Property, Standing, Symbol, Use
from stabproof.documents.model.names import families
from stabproof.documents.model.paper import Paper
from stabproof.documents.model.parsing import Formulas
from stabproof.documents.model.scopes import Clock, Entry, Hold, Scope, View
from stabproof.documents.notation import node_text
from stabproof.errors import Place


class Ledger:
    def __init__(self) -> None:
        self.paper, self.formulas, self.clock = Paper(), Formulas(), Clock()
        self.document = self.scope = Scope("document")
        self.last_shown = 0  # the time of the last display or claim
        self.formulas.declared = self._declared

    def _declared(self, name: str) -> str:
        return next((scope.declared[name] for scope in self.scope.chain if name in scope.declared), "")

    def view(self) -> View:
        return View(self.scope, self.clock())

    @contextmanager
    def clause(self) -> Iterator[Scope]:
        """A scope for the conditions of one formula."""
        outer = self.scope
        self.scope = inner = outer.inner("clause")
        yield inner
        self.scope = outer

    @contextmanager
    def at_home(self) -> Iterator[None]:
        """Back in the environment, from within a clause."""
        inner, self.scope = self.scope, self.scope.home
        yield
        self.scope = inner

    def add(self, entry: Entry, scope: Scope | None = None) -> Entry:
        return (scope or self.scope).add(entry, self.clock())

    def copy(self, entry: Entry, scope: Scope, standing: Standing, hold: Hold) -> Entry:
        """The same, said again in another scope."""
        return self.add(
            replace(entry, standing=standing, hold=hold, premises=(), aged=inf, lapsed=inf, ended=inf, outlived=inf),
            scope,
        )

    def symbols(self, names: Iterable[str], place: Place) -> dict[str, Symbol]:
        """A letter that nothing has introduced is the document's."""
        view, found = self.view(), {}
        for name in sorted(names):
            if (symbol := view.meaning(name)) is None:
                symbol = self._new(name, place)
                self.document.meanings[name].insert(0, (0, symbol))
            found[name] = symbol
        return found

    def _new(self, name: str, place: Place) -> Symbol:
        self.paper.symbols.append(symbol := Symbol(len(self.paper.symbols), name, place))
        return symbol

    def introduce(self, name: str, place: Place, is_new: bool) -> None:
        """Unless the letter `is_new`, it keeps the symbol that it has."""
        old = self.view().meaning(name)
        is_own = old is not None and not old.introduced and self.scope is self.document
        if old is None or (is_new and not is_own):
            symbol = self._new(name, place)
            symbol.shadows = old or self.symbols([name], place)[name] if self.scope is not self.document else old
            self.scope.meanings[name].append((self.clock(), symbol))
            old = symbol
        old.introduced = old.introduced or is_new

    def use(self, tree: Node, place: Place) -> dict[str, Symbol]:
        use = Use(tree, symbols := self.symbols(families(tree), place), place)
        self.paper.uses.append(use)
        for symbol in symbols.values():
            symbol.uses.append(use)
        return symbols

    def fact(
        self, says: Node | Property | Given, origin: Origin, text: str, place: Place, subjects: Iterable[Node]
    ) -> Fact:
        symbols = self.symbols(families(*nodes_of(says)), place)
        text = text or (node_text(says) if isinstance(says, Node) else text)
        named = frozenset(map(family_of, subjects))
        fact = Fact(says=says, origin=origin, text=text, place=place, symbols=symbols, subjects=named)
        for symbol in symbols.values():
            symbol.facts.append(fact)
        return fact


def nodes_of(says: Node | Property | Given) -> list[Node]:
    if isinstance(says, Property):
        return [*says.subjects, *filter(None, [says.constant])]
    return [says] if isinstance(says, Node) else [node for _, node in says.names]


def under(fact: Fact, variables: Iterable[Node], conditions: Iterable[Fact]) -> Fact:
    """The fact for all values of some more variables, and under some more conditions."""
    every, needed = tuple(dict.fromkeys((*fact.variables, *variables))), (*fact.conditions, *conditions)
    if len(every) == len(fact.variables) and len(needed) == len(fact.conditions):
        return fact
    symbols = {name: symbol for each in (*needed, fact) for name, symbol in each.symbols.items()}
    return replace(fact, variables=tuple(v for v in every if v.text in symbols), conditions=needed, symbols=symbols)
