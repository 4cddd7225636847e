"""Which facts to read for a step: those of its context that bear on it, and two kinds of guess.

A guess can only add a way for the step to hold, or to be one edit from holding, which is as unlikely by chance as ever.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from stabproof.checking.findings.concordance import Concordance
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, replaced, stem_of
from stabproof.documents.model.facts import Fact, InForce
from stabproof.documents.model.paper import Paper, Relation

_MOST_ASSERTED, _MOST_GIVEN, _MOST_RECALLED = 10, 24, 4
_LEAST_SYMBOLS = 3  # of a bound that is known again by its shape alone
_DEFINING = ("definition", "update rule")


def chain_of(relation: Relation) -> Iterator[Relation]:
    first = relation
    while first.previous:
        first = first.previous
    link: Relation | None = first
    while link:
        yield link
        link = link.following


def claims_of(relation: Relation) -> Iterator[Node]:
    """Its own formula, and what its chain has shown by then."""
    links: list[Node] = []
    link: Relation | None = relation
    while link and link.formula and link.formula.op == "rel" and link.role != "assumption":
        links.append(link.formula)
        link = link.previous
    signs = {each.text for each in links} - {"="}
    yield from links[:1]
    if len(links) > 1 and len(signs) < 2:
        yield Node("rel", (links[-1].args[0], links[0].args[1]), min(signs, default="="))


def _families(tree: Node) -> set[str]:
    return set(map(family_of, free_symbols(tree))) - {"e", "pi"}


def _defined(fact: Fact) -> str:
    """The symbol that it gives a value, or nothing."""
    says = fact.says
    if not isinstance(says, Node) or (says.op, says.text) != ("rel", "="):
        return ""
    head = says.args[0].args[0] if says.args[0].op == "call" else says.args[0]
    return family_of(head) if head.op == "sym" else ""


class Memory:
    def __init__(self, paper: Paper) -> None:
        self.paper, self.concordance = paper, Concordance(paper)
        self._bearing: dict[int, list[InForce]] = {}

    @cached_property
    def _definitions(self) -> dict[str, list[Fact]]:
        found: dict[str, list[Fact]] = {}
        for fact in dict.fromkeys(fact for symbol in self.paper.symbols for fact in symbol.facts):
            if fact.origin in _DEFINING and isinstance(fact.says, Node) and (name := _defined(fact)):
                found.setdefault(name, []).extend([fact] * bool(_families(fact.says.args[1])))
        return found

    def bearing(self, relation: Relation) -> list[InForce]:
        """Those that are named, and the first that share a symbol with the step or with those."""
        if relation.index not in self._bearing:
            self._bearing[relation.index] = self._found(relation)
        return self._bearing[relation.index]

    def _found(self, relation: Relation) -> list[InForce]:
        # The links of its own chain would each make up for a slip in the line that they share.
        links = {link.index for link in chain_of(relation)}
        every = (*_bridges(relation), *_with_its_constant(relation), *relation.from_proof, *relation.context.facts)
        facts = [each for each in every if links.isdisjoint(each.fact.asserted_by)]
        facts += self._recalled(relation, facts)
        names = {*relation.symbols, *(name.removeprefix("grad_") for name in relation.symbols)}
        for _ in range(2):
            names |= {
                name
                for each in facts
                if each.fact.origin in _DEFINING and _defined(each.fact) in names
                for name in each.fact.symbols
            }
        asserted = [each for each in facts if each.fact.asserted_by and (each.named or names & set(each.fact.symbols))]
        asserted = sorted(asserted, key=lambda each: not each.named)[:_MOST_ASSERTED]
        names.update(name for each in asserted[:3] for name in each.fact.symbols)
        given = [
            each
            for each in facts
            if not each.fact.asserted_by and (each.named or names & set(each.fact.subjects or each.fact.symbols))
        ]
        given.sort(key=lambda each: each.standing == "guess" and not _defined(each.fact))
        kept = {each.fact for each in (*asserted, *given[:_MOST_GIVEN])}
        return list({each.fact: each for each in facts if each.fact in kept}.values())

    def _recalled(self, relation: Relation, facts: list[InForce]) -> list[InForce]:
        """For a symbol that only one side has and nothing in force defines, its nearest definition anywhere."""
        assert relation.formula is not None
        left, right = ({(family_of(node), node.args) for node in free_symbols(side)} for side in relation.formula.args)
        odd = {name for name, _ in left ^ right} - {_defined(each.fact) for each in facts}
        here = relation.place

        def distance(fact: Fact) -> tuple[bool, bool, int]:
            return fact.place.file != here.file, fact.place.line > here.line, abs(fact.place.line - here.line)

        found = []
        for name in sorted(odd):
            options = [fact for fact in self._definitions.get(name, ()) if fact.place[:2] != here[:2]]
            found += [
                InForce(fact, "guess") for fact in sorted(options, key=distance)[:1] if fact.says != relation.formula
            ]
        return found[:_MOST_RECALLED]


def conditions_of(result: Fact) -> list[Fact]:
    """If some were not understood, with what is assumed of its symbols from there on."""
    first = min((each.place[:2] for each in result.unread), default=result.place[:2])
    said = (fact for symbol in result.symbols.values() for fact in symbol.facts if fact.origin == "hypothesis")
    return list(
        dict.fromkeys([*result.conditions, *(fact for fact in said if first < fact.place[:2] < result.place[:2])])
    )


def _bridges(relation: Relation) -> Iterator[InForce]:
    """A proof often ends by bounding its result's quantity under another name, and that bound is taken for it."""
    tree = relation.formula
    if tree is None or tree.args[0].op in ("add", "mul", "div", "neg", "pow") or not relation.from_proof:
        return
    ends = [each for each in relation.from_proof if isinstance(each.fact.says, Node) and each.fact.asserted_by]
    if any(isinstance(each.fact.says, Node) and tree.args[0] in each.fact.says.args for each in ends):
        return
    reached = {each.fact.says.args[-1] for each in ends if isinstance(each.fact.says, Node)}
    ends.sort(key=lambda each: (each.fact.place[1:3], len(each.fact.asserted_by)), reverse=True)
    last = ends[0].fact.asserted_by[-1] if ends else None
    ends.sort(key=lambda each: isinstance(each.fact.says, Node) and tree.args[1] not in each.fact.says.args)
    for each in ends:
        says = each.fact.says
        assert isinstance(says, Node)
        if says.op == "rel" and says.text == tree.text != "=":
            is_last, is_whole = each.fact.asserted_by[-1] == last, says.args[0].op not in ("add", "mul", "div", "pow")
            is_alike = _families(says.args[1]) == _families(tree.args[1])
            is_large = len(_families(tree.args[1])) >= _LEAST_SYMBOLS or is_last
            if is_alike and is_large and (is_whole or (is_last and says.args[0] in reached)):
                symbols = {**relation.symbols, **each.fact.symbols}
                fact = replace(each.fact, says=says._replace(args=(tree.args[0], says.args[1])), symbols=symbols)
                yield each._replace(fact=fact, standing="guess", named=True)
                return


def is_a_constant(node: Node) -> bool:
    """Whether it is a letter that authors use for any number that will do."""
    return node.op == "sym" and stem_of(node.text) in ("c", "C") and all(each.op == "num" for each in node.args)


def _with_its_constant(relation: Relation) -> Iterator[InForce]:
    """The last bound that a proof has on its result's quantity, with the result's name for the constant in it."""
    tree = relation.formula
    for each in relation.from_proof if tree else ():
        says = each.fact.says
        if tree and isinstance(says, Node) and says.op == "rel" and says.args[0] == tree.args[0]:
            own, theirs = ({*filter(is_a_constant, free_symbols(formula))} for formula in (tree, says))
            if len(own) == len(theirs) == 1 and own != theirs:
                renamed = replaced(says, *theirs, *own)
                fact = replace(each.fact, says=renamed, symbols={**each.fact.symbols, **relation.symbols})
                yield each._replace(fact=fact, standing="guess", named=True)
            return
