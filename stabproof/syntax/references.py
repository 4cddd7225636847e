"""Read what follows `by`: `by pinsker, smooth(v, w), tangent with x := 1 - t, y := 0`."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from stabproof.errors import InputError
from stabproof.syntax.blocks import Block, Define, Reference
from stabproof.syntax.elaboration import Elaborator
from stabproof.syntax.grammar import Grammar
from stabproof.syntax.nodes import Node
from stabproof.syntax.scope import VOCABULARY, Scope
from stabproof.syntax.situation import Situation
from stabproof.syntax.tokens import Token
from stabproof.terms.sorts import BOOL, OMEGA, Sort, spaces_in
from stabproof.terms.substitution import opened, unfolded
from stabproof.terms.tree import Term
from stabproof.terms.vocabulary import OUTCOME


class Cited(NamedTuple):
    """A reference as typed. A value without a name is for the next quantified variable."""

    name: Token
    values: list[tuple[Token | None, Node]]


def read_by(grammar: Grammar) -> list[Cited]:
    """The references, if `by` is next."""
    found: list[Cited] = []
    while grammar.accept("," if found else "by"):
        cited = Cited(grammar.expect("name", "the name of a result or a fact"), [])
        if grammar.accept("("):
            while not cited.values or grammar.accept(","):
                cited.values.append((None, grammar.formula()))
            grammar.expect(")")
        more = grammar.accept("with")
        while more:
            name = grammar.expect("name", "the name of a variable")
            grammar.expect(":=", "`:=` and a value")
            cited.values.append((name, grammar.formula()))
            more = grammar.ahead(2).kind == ":=" and grammar.accept(",")
        found.append(cited)
    return found


class Library:
    """What a block can cite. `pending` holds the names of the block itself and of those below it."""

    def __init__(
        self,
        elaborator: Elaborator,
        names: Mapping[str, Define | Block],
        pending: Mapping[str, int],
        axiom: Callable[[str], Term | None],
    ) -> None:
        self.elaborator, self.names, self.pending, self.axiom = elaborator, names, pending, axiom

    def references(self, cited: list[Cited], situation: Situation) -> tuple[Reference, ...]:
        return tuple(self._reference(each, situation) for each in cited)

    def _reference(self, cited: Cited, situation: Situation) -> Reference:
        name, place = cited.name.text, self.elaborator.source.place(cited.name.start, cited.name.end)
        if name in situation.facts:
            values = self._values(cited, situation.expanded(situation.facts[name]), situation, local=True)
            return Reference(name, "fact", place, values)
        if "." in name and (rule := self.axiom(name)) is not None:
            return Reference(name, "rule", place, self._values(cited, rule, situation), rule)
        is_let = situation.scope.variables.get(name) in situation.scope.lets
        if (is_let or name in VOCABULARY or isinstance(self.names.get(name), Define)) and not cited.values:
            return Reference(name, "definition", place)
        block = self.result(cited.name, situation)
        statement = block.claim.statement
        return Reference(name, "result", place, self._values(cited, statement, situation), statement, block)

    def result(self, token: Token, situation: Situation) -> Block:
        name, entry = token.text, self.names.get(token.text)
        if isinstance(entry, Block) and entry.kind not in ("erratum", "instance"):
            return entry
        if isinstance(entry, Block):
            message = f"`{name}` is an {entry.kind}, and nothing can cite one"
        elif entry is not None:
            message = f"`{name}` is a definition, not a result"
        elif name in self.pending and self.pending[name] < token.start:
            message = f"`{name}` cites itself: the citation is circular"
        elif name in self.pending:
            message = f"`{name}` comes later in the file: only an earlier result can be cited, so that none is circular"
        elif "." in name:
            message = f"there is no built-in axiom `{name}`"
        else:
            close = difflib.get_close_matches(name, [*situation.facts, *self.names], 1)
            advice = f"did you mean `{close[0]}`?" if close else "prove it above, or import its file"
            message = f"unknown name `{name}` after `by`: {advice}"
        raise self.elaborator.source.error(message, token.start, token.end)

    def _values(
        self, cited: Cited, statement: Term, situation: Situation, local: bool = False
    ) -> tuple[tuple[str, Term], ...]:
        if not cited.values:
            return ()
        sorts: dict[str, Sort] = {}
        for name, sort in _quantified(statement):
            sorts.setdefault(name, sort)
        # A fact's spaces are those of the block. A result's stand for any sorts.
        spaces = {each: each for sort in sorts.values() for each in spaces_in(sort)} if local else {}
        nodes: dict[str, Node] = {}
        for number, (token, node) in enumerate(cited.values):
            name = token.text if token else [*sorts, ""][min(number, len(sorts))]
            if token is None and not local:
                raise self.elaborator.error(f"name a result's variables: `{cited.name.text} with x := …`", node)
            if name not in sorts or name in nodes:
                listed = ", ".join(f"`{each}`" for each in sorts) or "none"
                fault = f"`{name}` has a value already" if name in nodes else "no variable takes this value"
                raise self.elaborator.error(f"{fault}: the variables of `{cited.name.text}` are {listed}", node)
            nodes[name] = node
        order = sorted(nodes, key=lambda name: (sorts[name].kind != "function", nodes[name].kind == "fun"))
        values = {name: self._value(nodes[name], situation.scope, sorts[name], spaces) for name in order}
        return tuple((name, values[name]) for name in nodes)

    def _value(self, node: Node, scope: Scope, sort: Sort, spaces: dict[Sort, Sort]) -> Term:
        """A random expression is a function of the outcome, where nothing else would make it a function."""
        unset = [source for source in _sources(sort) if source.kind == "space" and source not in spaces]
        if unset and OMEGA not in (spaces.get(source, source) for source in _sources(sort)):
            with suppress(InputError):  # it comes again below, unless the sort that is wanted mends it
                value = self.elaborator.term(node, scope)
                if OUTCOME in value.free and len(_sources(value.sort)) < len(_sources(sort)):
                    spaces[unset[0]] = OMEGA
        return self.elaborator.at_pattern(node, scope, sort, spaces)


def _sources(sort: Sort) -> list[Sort]:
    return [sort.parts[0], *_sources(sort.parts[1])] if sort.kind == "function" else []


def _quantified(formula: Term) -> Iterator[tuple[str, Sort]]:
    """The variables that a use of the formula may choose, but for the outcome."""
    if formula.op == "forall":
        function = formula.args[0]
        if function.data != OMEGA:
            yield function.hint or "x", function.data
        yield from _quantified(opened(function)[1])
    elif formula.op == "implies":
        yield from _quantified(formula.args[1])
    elif formula.op == "call" and formula.sort == BOOL:
        yield from _quantified(unfolded(formula))
    elif formula.op == "and":
        for part in formula.args:
            yield from _quantified(part)
