"""A first pass over the whole document, for what has to be known of its symbols before any step is read."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from stabproof.documents.classes import KINDS, Membership, classes_in
from stabproof.documents.facts import families, head_of
from stabproof.documents.formulas.brackets import has, split
from stabproof.documents.formulas.conditions import chain
from stabproof.documents.formulas.items import Item, Unreadable, spelling
from stabproof.documents.formulas.nodes import Node
from stabproof.documents.formulas.parser import IsCall, Parser
from stabproof.documents.formulas.rows import Clause, clauses_of
from stabproof.documents.outline import Directive, Maths, Sentence
from stabproof.documents.sentences import HYPOTHETICAL, cued
from stabproof.documents.usage import Usage, defined_constants, shape_key
from stabproof.errors import Place

_COMPLEX = re.compile(r"C_bb|\\sqrt \{\} \{- 1\}$")

_OF_OPERATORS = re.compile(
    r"definite\b|\b(hermitian|unitary|invertible|operators|operator on|a group|commut|be (\w+ )?(sub)?sets)"
)
_MATRIX_SET = re.compile(r"(M|S_bb|S_cal|G ?L|S ?O|S ?L|Mat|Sym)(_\w+)? ?[_^(]")


class Census:
    def __init__(self, entries: Sequence[Sentence | Directive]) -> None:
        self.usage = Usage()
        self.sides: dict[Maths, list[Node]] = {}
        self.explained: dict[str, list[Place]] = defaultdict(list)  # where the text defines a standard function
        self._classes: dict[tuple[str, str], list[Membership]] = defaultdict(list)  # by function and kind
        self._clauses: dict[Maths, list[Clause]] = {}
        for order, entry in enumerate(entries):
            if isinstance(entry, Sentence):
                self._count(entry)
                for said in classes_in(entry.parts) if entry.scope.kind != "definition" else ():
                    self._classify(*said, entry, order)

    def classes_of(self, name: str, order: int) -> Iterator[Membership]:
        """The classes of a function in the last section that speaks of them, up to this sentence."""
        lists = (self._classes.get((name, kind), []) for kind in KINDS)
        last = [said[at - 1] for said in lists if (at := bisect_right(said, order, key=lambda member: member.order))]
        return (member for member in last if member.section == max(other.section for other in last))

    def _classify(self, subject: Maths, kind: str, constant: Maths | None, sentence: Sentence, order: int) -> None:
        named = [side for clause in self.clauses_of(subject)[:1] for side in split(clause.sides[0], (":",))[:1]]
        values: list[Node | None] = [*self.sides[constant][-1:]] if constant else [None]
        for head in (head_of(node) for side in named for part in split(side, (",",)) for node in parsed(part)):
            is_gradient = head.text.startswith("grad_")
            if head.op == "sym" and values and (kind == "lipschitz" or not is_gradient):
                member = Membership(
                    "smooth" if is_gradient else kind, values[0], subject.start.place, order, sentence.section
                )
                self._classes[head.text.removeprefix("grad_"), member.kind].append(member)

    def _count(self, sentence: Sentence) -> None:
        usage = self.usage
        text = " ".join(part.lower() for part in sentence.parts if isinstance(part, str))
        usage.has_matrices |= bool(re.search(r"\bmatri(x|ces)\b", text))
        usage.has_other_norms |= bool(re.search(r"\b(dual|any|arbitrary|some|general|operator|be a) norm|normed", text))
        usage.has_other_logarithms |= bool(re.search(r"\blog.*\bbase\b|\bbase\b.*\blog|\bbits\b", text))
        usage.has_bracket_functions |= bool(re.search(r"\b(fractional|integer|integral) part", text))
        usage.has_independence |= bool(re.search(r"\b(independen|i ?i ?d\b)", text))
        for found in cued(sentence.parts):
            sides = self.sides[found.maths] = []
            if found.cue in ("define", "let"):
                spelt = {*text.split(), *(token.text.lstrip("\\") for token in found.maths.tokens[:6])}
                for name in spelt & {"erf", "erfc", "Gamma", "sinh", "cosh", "tanh"}:
                    self.explained[name].append(found.maths.start.place)
            for clause in self.clauses_of(found.maths):
                own = [node for side in clause.sides for part in split(side, (",",)) for node in parsed(part)]
                signs = [item.text for item in clause.relations]
                named = list(parsed(split(clause.sides[0], (":",))[0])) if signs[:1] == [r"\to"] else own[:1]
                for node in own:
                    usage.count(node)
                sides += own
                if "function" in found.properties or (signs[:1] == [r"\to"] and has(clause.sides[0], (":",))):
                    usage.functions |= families(*map(head_of, named), indices=False)
                elif signs and signs[0] in ("<", "<=", ">", ">="):
                    usage.values |= families(*own, indices=False)
                if "random" in found.properties or signs[:1] == [r"\sim"]:
                    usage.random |= families(*(own[:1] if signs else own), indices=False)
                if signs[:1] in ([":="], [r"\in"], [r"\sim"]) or (found.cue in HYPOTHETICAL or found.described):
                    usage.variables |= defined_constants(named)
                for part in conjuncts_of(clause, _always) if signs == [r"\in"] else ():
                    usage.has_matrices |= part.text == "matrix"
                    usage.matrices.update([shape_key(part.args[0])] if part.text == "matrix" else [])
                if "complex" in found.properties or _COMPLEX.match(spelling(clause.sides[-1])):
                    usage.complex |= families(*(own[:-1] if signs else own), indices=False)
                if not found.maths.environment and (_OF_OPERATORS.search(text) or _is_about_operators(clause)):
                    subjects = families(*(own[:-1] if signs else own), indices=False)
                    usage.operators |= {name for name in subjects if name[0].isupper() or "group" in text}
                if "matrix" in found.properties:
                    usage.matrices.update(map(shape_key, named))

    def clauses_of(self, maths: Maths) -> list[Clause]:
        if maths not in self._clauses:
            self._clauses[maths] = clauses_of(maths.tokens, maths.environment)
        return self._clauses[maths]


def conjuncts_of(clause: Clause, is_call: IsCall) -> list[Node]:
    """What a clause says, as a list of conjuncts. It is empty if the clause can't be read."""
    try:
        node = chain(Parser([], is_call, []), clause.sides, [item.text for item in clause.relations])
    except Unreadable:
        return []
    return list(_conjuncts(node))


def _is_about_operators(clause: Clause) -> bool:
    signs = {item.text for item in clause.relations}
    is_member = signs == {r"\in"} and bool(_MATRIX_SET.match(spelling(clause.sides[-1])))
    return is_member or any(sign.startswith((r"\succ", r"\prec")) for sign in signs)


def _always(head: Node, argument: Node) -> bool:
    return True


def parsed(items: Sequence[Item], is_call: IsCall = _always) -> Iterator[Node]:
    with suppress(Unreadable):
        yield Parser(items, is_call, []).whole()


def _conjuncts(node: Node) -> Iterator[Node]:
    if node.op == "and":
        for part in node.args:
            yield from _conjuncts(part)
    else:
        yield node
