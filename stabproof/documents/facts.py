"""What a document says, and the steps that it takes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Literal

from stabproof.documents.caveats import appeals_in, caveats_in, hints_in
from stabproof.documents.formulas.nodes import Node, family_of, free_symbols, walk
from stabproof.documents.outline import Maths, Scope, Sentence
from stabproof.errors import Place

Role = Literal["step", "definition", "assumption", "statement"]
_DENIAL = re.compile(
    r"contra|absurd|wrong|false|incorrect|mistake|fallacy|tempting|naive|not$|cannot|fail|or$|iff|equiv"
)


class Standing(Enum):
    HYPOTHESIS = auto()  # "Let", "where", a directive: a step that uses it is proved
    CLAIMED = auto()  # an earlier display, "we have": a step that uses it is assumed
    CONCLUSION = auto()  # of a result, or of "we want to show": never a fact for its own proof
    UNREAD = auto()  # it says something of its symbols, but not in a way that can be used
    MENTION = auto()  # it only names its symbols, or places other things relative to them


@dataclass(eq=False)
class Fact:
    """One formula, directive, or remark about some symbols."""

    standing: Standing
    place: Place
    scope: Scope
    order: int  # of its sentence or directive in the document
    formula: Node | None = None
    named: tuple[Node, ...] = ()  # without a formula: the symbols that it is about
    directive: str = ""  # the text after `given`
    spelt: tuple[str, ...] = ()  # the directive's name for each of `named`
    sentence: Sentence | None = None  # None for a directive
    cue: str = ""  # the kind of word that leads into it; see `sentences`
    trailing: bool = False  # it follows a display of its sentence, or the sentence starts with "Here"
    explains: bool = False  # it is given as the reason for the display before it
    qualifies: bool = False  # it follows another formula, as in "x_i > 0 for i < n"
    introduces: bool = False  # it brings in its symbols with no bound, as "let x be any number" does
    in_part: bool = False  # it is a condition of one of a statement's several claims
    number: int = 0  # its place among all the facts
    step: Relation | None = None
    links: tuple[Relation, ...] = ()  # if it relates the ends of a chain: that chain
    only_for: tuple[Relation, ...] = ()  # a condition inside a display holds for these alone

    @cached_property
    def symbols(self) -> frozenset[str]:
        return families(*self.named, *filter(None, [self.formula]))

    @cached_property
    def subjects(self) -> frozenset[str]:
        """The symbols that it introduces, defines or bounds."""
        if self.formula is None:
            return families(*map(head_of, self.named), indices=False)
        found = set()
        for part in self.formula.args if self.formula.op in ("and", "or") else (self.formula,):
            sides = part.args[:1] if part.op in ("is", "in") or part.text in ("=", ":=") else part.args
            found |= {family_of(head) for head in map(head_of, sides) if head.op == "sym"}
        return frozenset(found)

    @property
    def steps(self) -> tuple[Relation, ...]:
        """The steps that it rests on."""
        return (self.step,) if self.step else self.links

    @property
    def is_equation(self) -> bool:
        return self.formula is not None and self.formula.op == "rel" and self.formula.text in ("=", ":=")

    @cached_property
    def is_random(self) -> bool:
        return has_randomness(self.formula) if self.formula else bool(re.search(r"\b(E|Pr) *[\[(]", self.directive))


@dataclass(eq=False)
class Relation:
    """One relation of a display. `formula` is None if it could not be read, and `problem` then says why."""

    place: Place
    sign: str
    sentence: Sentence
    order: int
    formula: Node | None = None
    problem: str = ""
    role: Role = "step"
    first: bool = True  # of its chain
    alone: bool = True  # in its chain
    doubts: list[str] = field(default_factory=list)  # about how it was read
    caveats: list[str] = field(default_factory=list)  # words nearby that limit what it claims
    appeals: list[str] = field(default_factory=list)  # words nearby by which it rests on something said elsewhere
    hints: list[str] = field(default_factory=list)  # words nearby that may constrain symbols which nothing declares
    cites: tuple[str, ...] = ()  # the labels that its display or its sentence refers to
    fact: Fact | None = None

    @property
    def may_lean(self) -> bool:
        """Whether it may be assumed from earlier displays. A definition, an assumption or a statement never is."""
        return self.role == "step" or (self.role == "statement" and not self.first)

    def heed(self, parts: Sequence[str | Maths]) -> None:
        """Take note of the words beside it."""
        self.caveats += caveats_in(parts)
        self.appeals += appeals_in(parts)
        self.hints += hints_in(parts)

    @property
    def is_denied(self) -> bool:
        """Whether the words beside it may say that it is false, or only one of several alternatives."""
        return any(_DENIAL.match(words) for words in self.caveats)


@dataclass(eq=False)
class Display:
    place: Place
    label: str
    relations: list[Relation] = field(default_factory=list)
    skipped: bool = False


def families(*nodes: Node, indices: bool = True) -> frozenset[str]:
    if not indices:
        return frozenset(family_of(node) for node in nodes if node.op == "sym")
    return frozenset(family_of(symbol) for node in nodes for symbol in free_symbols(node))


def head_of(node: Node) -> Node:
    """The symbol that a side such as `f(x)` or `\\sigma^2` names. Any other side comes back as it is."""
    if node.op == "pow" and node.args[1] == Node("num", (), "2"):
        node = node.args[0]
    return node.args[0] if node.op == "call" else node


def is_name(node: Node) -> bool:
    """Whether a side is one that a definition could have on its left."""
    plain = node.op != "call" or all(arg.op in ("sym", "opaque", "num") for arg in node.args)
    return plain and head_of(node).op == "sym" and node.text != "variance"


def has_randomness(node: Node) -> bool:
    return any(part.op in ("expect", "prob") or part.text == "variance" for part in walk(node))


def root_of(family: str) -> str:
    """What is said of `f` bears on `f_t` and on its gradient."""
    return family.removeprefix("grad_").removeprefix("hessian_").rpartition("]")[2].rstrip("_").removesuffix("_sup")
