"""Read `define rate(T) = sqrt(8*T)` and `let d(t) = norm(w(t) - w'(t))`.

A definition is closed, and can be imported. An abbreviation may use what is in scope, and ends with its proof.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from stabproof.syntax.blocks import Let
from stabproof.syntax.claims import scope_for
from stabproof.syntax.elaboration import Elaborator
from stabproof.syntax.grammar import Grammar
from stabproof.syntax.nodes import Node, first_use
from stabproof.syntax.scope import Scope
from stabproof.syntax.situation import Situation
from stabproof.syntax.tokens import Token
from stabproof.terms.definedness import define
from stabproof.terms.tree import Definition, Term, lam
from stabproof.terms.vocabulary import OUTCOME

MAX_DEPTH = 1_000
MAX_GROWTH = 10_000


def read_definition(grammar: Grammar, definitions: Mapping[str, Definition]) -> tuple[Definition, str]:
    """A definition and its title."""
    name, binders, body, title = _equation(grammar)
    elaborator = Elaborator(grammar.source)
    own = {binder.text for binder in binders}
    if name.text not in own and (use := first_use(body, {name.text})):
        raise elaborator.error(f"`{name.text}` is defined by itself: a definition can't be circular", use)
    parameters, value = _function(elaborator, binders, body, scope_for(grammar.tokens, definitions))
    if strangers := value.free - set(parameters):
        use = first_use(body, {variable.data for variable in strangers})
        if use is None:
            raise elaborator.error("the body of a `define` can't be random: put it under `E[…]`, or use `let`", body)
        raise elaborator.error(f"`{use.text}` is not a parameter: the body of a `define` uses only its parameters", use)
    _check_size(value, name, grammar)
    return define(name.text, parameters, value), title


def read_let(grammar: Grammar, situation: Situation) -> tuple[Let, Situation]:
    name, binders, body, _ = _equation(grammar)
    elaborator = Elaborator(grammar.source)
    elaborator.require_free_name(Node("name", name.text, (), name.start, name.end))
    if name.text in situation.scope.variables:
        raise grammar.error(f"`{name.text}` is in use already: choose another name", name)
    if use := first_use(body, {name.text} - {binder.text for binder in binders}):
        raise elaborator.error(f"`{name.text}` is defined by itself: a `let` can't be circular", use)
    # The parameters are bound at once, so that they hide any variable of the same name.
    parameters, value = _function(elaborator, binders, body, situation.scope)
    for parameter in reversed([*[OUTCOME] * (OUTCOME in value.free), *parameters]):
        value = lam(parameter, value)
    _check_size(situation.expanded(value), name, grammar)
    variable, situation = situation.new_variable(name.text, value.sort)
    let = Let(variable, tuple(parameters), value, grammar.source.place(name.start, name.end))
    return let, situation.with_let(let)


def _equation(grammar: Grammar) -> tuple[Token, list[Node], Node, str]:
    name, binders = grammar.expect("name", "a name"), []
    if grammar.accept("("):
        binders = grammar.parameters()
        grammar.expect(")", "`,` or `)`")
    title = grammar.take().text if grammar.next.kind == "string" else ""
    if not grammar.accept(":="):
        grammar.expect("=", "`=` and the body")
    body = grammar.formula()
    grammar.finish()
    return name, binders, body, title


def _function(elaborator: Elaborator, binders: list[Node], body: Node, scope: Scope) -> tuple[list[Term], Term]:
    for binder in binders:
        if elaborator.declared_sort(binder, scope)[1]:
            raise elaborator.error("a parameter has a sort, but no condition", binder)
    bound, inner = elaborator.bind(binders, [body], scope)
    return [variable for variable, _ in bound], elaborator.term(body, inner)


def _check_size(value: Term, name: Token, grammar: Grammar) -> None:
    """Abbreviations that use each other can stand for far more than was typed."""
    depth, size = _written_out(value)
    if depth > MAX_DEPTH:
        raise grammar.error(f"written out, `{name.text}` is past the nesting limit of {MAX_DEPTH:,} levels", name)
    if size > MAX_GROWTH + 10 * len(grammar.tokens):
        raise grammar.error(f"written out, `{name.text}` is past the size limit of {MAX_GROWTH:,} symbols", name)


@lru_cache(maxsize=5_000)
def _written_out(term: Term) -> tuple[int, int]:
    """A term's depth and size, with those of the definitions that it calls."""
    parts = [_written_out(part) for part in (*term.args, *([term.data[0].body] if term.op == "call" else ()))]
    return 1 + max((depth for depth, _ in parts), default=0), 1 + sum(size for _, size in parts)
