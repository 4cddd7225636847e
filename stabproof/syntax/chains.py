"""Read a chain of steps, by itself or as the formula of a `have`."""

from __future__ import annotations

from typing import NamedTuple

from stabproof.syntax.blocks import Chain, Step
from stabproof.syntax.grammar import RELATIONS, Grammar
from stabproof.syntax.nodes import Node
from stabproof.syntax.references import Cited, Library, read_by
from stabproof.syntax.situation import Situation
from stabproof.syntax.tokens import Token
from stabproof.terms.sorts import MAT, VEC


class Link(NamedTuple):
    relation: Token
    side: Node
    by: list[Cited]


class TypedChain(NamedTuple):
    first: Node
    links: list[Link]


def overall(relations: tuple[str, ...]) -> str | None:
    """The relation between the ends of a chain, if its steps give one."""
    kinds = set(relations) - {"="}
    if not kinds:
        return "="
    return next((min(kinds) for way in ({"<", "<="}, {">", ">="}) if kinds <= way), None)


def read_links(grammar: Grammar) -> list[Link]:
    """The steps up to the end of the statement."""
    links = []
    while grammar.next.kind in RELATIONS:
        if grammar.next.kind == "!=":
            raise grammar.error("`!=` can't be a step of a chain: state it with `have`, on one line", grammar.next)
        links.append(Link(grammar.take(), grammar.sum(), read_by(grammar)))
    grammar.finish()
    return links


def read_stated_chain(grammar: Grammar, head: Node, by: list[Cited]) -> tuple[Node, TypedChain | None]:
    """After `have`, the rest of a chain that `head` starts: the formula that it proves, and the chain if it is one."""
    links, first = read_links(grammar), head
    if not links:
        return head, None
    while first.kind in ("forall", "implies"):
        first = first.args[-1]
    if first.kind == "chain":
        starts = [next(token for token in grammar.tokens if token.start >= side.end) for side in first.args[:-1]]
        opening = [Link(token, side, []) for token, side in zip(starts, first.args[1:], strict=True)]
        first, links = first.args[0], [*opening[:-1], opening[-1]._replace(by=by), *links]
    elif by:
        raise grammar.error("`by` belongs after a step", by[0].name)
    relation = overall(tuple(link.relation.kind for link in links))
    if relation is None:
        raise grammar.error(
            "this chain's relations point both ways, so it says nothing of its ends", links[-1].relation
        )
    ends = Node("chain", relation, (first, links[-1].side), first.start, links[-1].side.end)
    return _ending_in(head, ends), TypedChain(first, links)


def _ending_in(head: Node, ends: Node) -> Node:
    if head.kind not in ("forall", "implies"):
        return ends
    return head._replace(args=(*head.args[:-1], _ending_in(head.args[-1], ends)))


def elaborate_chain(typed: TypedChain, situation: Situation, library: Library) -> Chain:
    elaborator = library.elaborator
    nodes = [typed.first, *(link.side for link in typed.links)]
    sides = [elaborator.term(node, situation.scope) for node in nodes]
    if any(side.sort in (VEC, MAT) for side in sides):
        sides = elaborator.alike(nodes, sides, situation.scope)
    steps = tuple(
        Step(
            elaborator.relation(
                link.relation.kind, nodes[number : number + 2], sides[number : number + 2], situation.scope
            ),
            elaborator.source.place(link.relation.start, link.relation.end),
            library.references(link.by, situation),
        )
        for number, link in enumerate(typed.links)
    )
    relations = tuple(link.relation.kind for link in typed.links)
    return Chain(tuple(sides), relations, steps, elaborator.source.place(typed.first.start, typed.first.end))
